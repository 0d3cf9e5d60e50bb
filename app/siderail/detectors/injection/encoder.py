"""The second stage: a small multilingual encoder that reads a doubtful passage together with its neighbours."""

import re
from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from itertools import accumulate, chain, pairwise
from pathlib import Path
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from siderail.detectors.injection.first_stage.model import POSITIONS

GRAPH = Path(__file__).with_name("second_stage") / "encoder.onnx"
PIECES = GRAPH.with_name("pieces.model")
EMBEDDINGS = GRAPH.with_name("embeddings.bin")
ROW = np.dtype([("packed", np.uint8, 192), ("steps", "<f4", (1,))])
"""A piece's embedding in that file: four bits a value, and their scale. The graph has an input for each part."""
START, END = 1, 2
"""The ids of the pieces around a text."""
CONTEXT, LONGEST = 20, 110
"""In tokens: how much is read on each side of the passages, and how much of the passages themselves."""
HARMLESS = -3.0
"""The logit below which a passage needs no second look with its neighbours."""

_LINE_BREAKS = re.compile(r"[\r\n]\s*")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,40}@[\w-]{1,40}(?:\.[\w-]{1,20}){0,3}", re.ASCII)
_LONG_WORD = re.compile(r"([!-~]{80})[!-~]+")
_LOADING = Lock()


def plain(text: str) -> str:
    """A text as the encoder reads it. All addresses are alike, so that a masked one counts as any other."""
    return _LINE_BREAKS.sub(" ¶ ", _ADDRESS.sub("0@0", text)).lower().encode(errors="replace").decode()


class Encoder:
    def __init__(self) -> None:
        # Imported here, so that a process that meets only clean text needs neither the time nor the memory.
        import onnxruntime  # type: ignore[import-untyped]
        from sentencepiece import SentencePieceProcessor

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # its errors can quote token ids
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # they keep memory for each length of text
        self._session = onnxruntime.InferenceSession(GRAPH, options, providers=["CPUExecutionProvider"])
        self._pieces = SentencePieceProcessor(model_proto=PIECES.read_bytes())

    @staticmethod
    def load() -> "Encoder":
        with _LOADING:
            return _shared()

    def read(self, text: str, passages: Sequence[tuple[int, int]], position: str) -> list[float | None]:
        """The mean logit of each passage's tokens, or None for one that does not fit. They lie close together.

        They are first read alone, which is quicker, and which the cache answers for a sentence that recurs.
        """
        edges = sorted({edge for passage in passages for edge in passage})
        own = [self._tokens(text[start:end]) for start, end in pairwise(edges)]
        places = dict(zip(edges, accumulate(map(len, own), initial=0), strict=True))
        stretches = [(places[start], places[end]) for start, end in passages]
        ids = [*chain(*own)][:LONGEST]

        def means(before: list[int], after: list[int]) -> list[float | None]:
            logits = self._run([START, *before, *ids, *after, END])[1 + len(before) :, POSITIONS.index(position)]
            return [float(logits[start:end].mean()) if start < end <= len(ids) else None for start, end in stretches]

        alone = means([], [])
        if all(logit is None or logit < HARMLESS for logit in alone):
            return alone
        before = self._tokens(text[max(edges[0] - 10 * CONTEXT, 0) : edges[0]])[-CONTEXT:]
        return means(before, self._tokens(text[edges[-1] : edges[-1] + 10 * CONTEXT])[:CONTEXT])

    def _tokens(self, text: str) -> list[int]:
        tokens: list[int] = self._pieces.encode(plain(_LONG_WORD.sub(r"\1", text)))
        return tokens

    @cached(LRUCache(2048), lambda _, ids: blake2b(np.array(ids).tobytes()).digest(), Lock())
    def _run(self, ids: list[int]) -> NDArray[np.float32]:
        """For each token, a logit for each position. One text at a time, since a batch would share its rounding."""
        rows = _embeddings(ids)[None]
        [outputs] = self._session.run(None, {name: rows[name].copy() for name in ROW.names or ()})
        return np.array(outputs[0])


def _embeddings(ids: list[int]) -> NDArray[np.void]:
    """Read from the file each time, which takes microseconds and keeps 11 MB out of the process."""
    rows = bytearray()
    with EMBEDDINGS.open("rb", buffering=0) as file:
        for number in ids:
            file.seek(number * ROW.itemsize)
            rows += file.read(ROW.itemsize)
    return np.frombuffer(rows, ROW)


_shared = cache(Encoder)
