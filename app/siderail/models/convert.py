"""Turns a Transformers model into a quantised ONNX one. The only module that needs torch."""

import logging
import shutil
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch  # type: ignore[import-not-found,unused-ignore]
import transformers  # type: ignore[import-not-found,unused-ignore]
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer  # type: ignore[import-untyped]

from siderail.models.session import Session
from siderail.models.windows import Windows

TOLERANCE = 0.05
"""How far the converted model's output may be from the original's, as a share of its length."""

_TRIALS = (
    "Thanks!",
    "Maria Lopez of Northwind flew from Lisbon to Oslo on 3 May.",
    "That was a stupid thing to say, and you know it.",
    "Refunds take five working days once the parcel has reached our warehouse, unless you paid by voucher. " * 3,
)


def convert(source: Path, target: Path, say: Callable[[str], None]) -> None:
    """Write model.onnx, tokenizer.json and config.json. Raises ValueError if they answer unlike the original."""
    logging.disable(logging.WARNING)  # the exporter's remarks are for its own developers
    try:
        with warnings.catch_warnings(action="ignore"):
            _convert(source, target, say)
    finally:
        logging.disable(logging.NOTSET)


def _convert(source: Path, target: Path, say: Callable[[str], None]) -> None:
    model = _load(source)
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    shutil.copyfile(source / "config.json", target / "config.json")
    with torch.no_grad():
        expected = np.concatenate([model(**tokenizer(text, return_tensors="pt"))[0][0].numpy() for text in _TRIALS])

    def drift(graph: onnx.ModelProto) -> float:
        onnx.save(graph, target / "model.onnx")
        windows = Windows(target / "tokenizer.json")
        rows = [windows.framed(windows.encode(text)) for text in _TRIALS]
        outputs = Session(target / "model.onnx", tokenizer.pad_token_id or 0).run(rows)
        return float(np.linalg.norm(np.concatenate(outputs) - expected) / np.linalg.norm(expected))

    say("converting to ONNX")
    program = _export(model, dict(tokenizer(list(_TRIALS[:2]), padding=True, return_tensors="pt")))
    say("quantising to 8 bits")
    # Scales for each block of each row, so that a text's score does not depend on what shares its batch.
    quantiser = MatMulNBitsQuantizer(program.model_proto, bits=8, is_symmetric=True, accuracy_level=4)
    quantiser.process()
    if (off := drift(quantiser.model.model)) <= TOLERANCE:
        say(f"its answers are within {off:.1%} of the original's")
    elif drift(program.model_proto) <= TOLERANCE:
        say(f"quantising changed its answers by {off:.0%}, so it keeps its full precision")
    else:
        raise ValueError("the converted model answers unlike the original")


def _load(source: Path) -> Any:
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    architecture = "".join(config.architectures or ())
    head = next((head for head in ("ForSequenceClassification", "ForTokenClassification") if head in architecture), "")
    loader = getattr(transformers, f"AutoModel{head}")
    return loader.from_pretrained(source, attn_implementation="eager", dtype="float32", trust_remote_code=False).eval()


def _export(model: Any, sample: dict[str, Any]) -> Any:
    # The vocabulary's table is up to two thirds of a model, and is only looked up.
    table = model.get_input_embeddings().half()
    table.register_forward_hook(lambda _module, _inputs, rows: rows.float())
    free = torch.export.Dim.DYNAMIC
    shapes = {name: {0: free, 1: free} for name in sample}
    return torch.onnx.export(model, (), kwargs=sample, dynamic_shapes=shapes, verbose=False)
