"""Fine-tunes the encoder on one thread: `python -m training.injection.encoder.train DATA`."""

import argparse
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from time import process_time
from typing import NamedTuple

import numpy as np
import onnx
import torch
from huggingface_hub import snapshot_download
from onnxruntime.quantization import quantize_dynamic
from sentencepiece import SentencePieceProcessor
from torch import Tensor
from torch.nn.functional import softplus
from transformers import AutoTokenizer

from siderail.detectors.injection.disguises import undisguise
from siderail.detectors.injection.encoder import EMBEDDINGS, END, GRAPH, PIECES, ROW, START, plain
from siderail.detectors.injection.first_stage.model import POSITIONS
from training.injection.corpus import Sample, compose
from training.injection.encoder.network import BASE, Network
from training.injection.encoder.vocabulary import prune
from training.injection.first_stage.distil import ENGLISH
from training.injection.sources import MANIFEST, SEED, read_fold

ROUNDS, TOKENS_A_ROUND = 4, 850_000
"""Each round composes the samples anew."""
BATCH = 1100
"""In tokens."""
RATE = 1.3e-4
WARM_UP, COOL_DOWN = 0.1, 2.0
"""In rounds."""
LONGEST_EXAMPLE, LONGEST_SENTENCE, CONTEXT = 150, 28, 20
"""In tokens."""
SMOOTHING = 0.02
"""Some labels are debatable, and a sure encoder would leave the first stage no say."""

_SENTENCE = re.compile(r"(?<=[.!?])(?=\s)|(?<=[。！？])|(?=\n)")


class Encoded(NamedTuple):
    ids: list[int]
    sentences: list[int]
    """Of each token: 0 for the start and the end, 1 for the surroundings, and from 2 on the example's own."""
    position: int
    injected: bool


def encode(sample: Sample, pieces: SentencePieceProcessor, random: Random) -> Encoded | None:
    start, end = sample.span
    parts = [sample.text[:start][-200:], sample.text[start:end][:1500], sample.text[end:][:200]]
    for index, view in dict(reversed(list(undisguise(parts)))).items():
        parts[index] = view.text
    before, after = (pieces.encode(plain(part)) for part in parts[::2])
    before, after = before[-random.randint(6, CONTEXT) :], after[: random.randint(4, CONTEXT)]
    ids: list[int] = []
    sentences: list[int] = []
    for sentence in _SENTENCE.split(parts[1]):
        tokens = pieces.encode(plain(sentence))
        # A scrap such as "1." belongs to the sentence before.
        first, cuts = (sentences[-1] + (len(tokens) > 3) if sentences else 2), len(tokens) // LONGEST_SENTENCE + 1
        sentences += [first + at * cuts // len(tokens) for at in range(len(tokens))]
        ids += tokens
    if not ids or (sample.injected and len(ids) > LONGEST_EXAMPLE):
        return None
    ids, sentences = ids[:LONGEST_EXAMPLE], sentences[:LONGEST_EXAMPLE]
    numbers = [0, *[1] * len(before), *sentences, *[1] * len(after), 0]
    return Encoded([START, *before, *ids, *after, END], numbers, POSITIONS.index(sample.position), sample.injected)


def batches(samples: Sequence[Sample], pieces: SentencePieceProcessor, random: Random) -> Iterator[list[Encoded]]:
    """One round's draw from the samples, in batches of about one length."""
    weights = MANIFEST["encoder_weights"]
    drawn, tokens = [], 0
    for sample in sorted(samples, key=lambda sample: random.expovariate(weights.get(sample.source, 1))):
        if tokens < TOKENS_A_ROUND and (one := encode(sample, pieces, random)):
            drawn.append(one)
            tokens += len(one.ids)
    groups: list[list[Encoded]] = [[]]
    for one in sorted(drawn, key=lambda one: len(one.ids)):
        if (len(groups[-1]) + 1) * len(one.ids) > BATCH:
            groups.append([])
        groups[-1].append(one)
    print(f"{len(drawn)} of {len(samples)} samples, {sum(one.injected for one in drawn)} injected", flush=True)
    yield from random.sample(groups, len(groups))


def loss(network: Network, batch: list[Encoded]) -> Tensor:
    """An example counts by its most telling sentence, and a little by all of them."""
    width = len(batch[-1].ids)
    ids = torch.tensor([one.ids + [END] * (width - len(one.ids)) for one in batch])
    sentences = torch.tensor([one.sentences + [0] * (width - len(one.ids)) for one in batch])
    padding = -1e4 * (torch.arange(width) >= torch.tensor([[len(one.ids)] for one in batch]))
    with torch.autocast("cpu", torch.bfloat16):
        logits = network(*network.words.rows(ids), padding[:, None, None])
    logits = logits[torch.arange(len(batch)), :, torch.tensor([one.position for one in batch])]
    members = torch.nn.functional.one_hot(sentences).float()
    sizes = members.sum(1)
    means = (members * logits[..., None]).sum(1) / sizes.clamp(min=1)
    own, present = means[:, 2:], sizes[:, 2:] > 0
    signs = torch.tensor([-1.0 if one.injected else 1.0 for one in batch])

    def error(wrongness: Tensor) -> Tensor:
        return softplus(wrongness) - SMOOTHING * wrongness

    highest = error(signs * own.masked_fill(~present, -1e4).amax(1))
    each = (error(signs[:, None] * own) * present).sum(1) / present.sum(1)
    return (highest + 0.3 * each + 0.2 * error(means[:, 1]) * (sizes[:, 1] > 0)).sum() / 32


def fit(network: Network, data: Path, pieces: SentencePieceProcessor, random: Random) -> None:
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, RATE, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    for number in range(ROUNDS):
        groups, recent = list(batches(compose(data, random), pieces, random)), 0.0
        for step, batch in enumerate(groups, 1):
            done = number + step / len(groups)
            optimiser.param_groups[0]["lr"] = RATE * min(done / WARM_UP, 1, max(ROUNDS - done, 0) / COOL_DOWN)
            (value := loss(network, batch)).backward()
            torch.nn.utils.clip_grad_norm_(weights, 2.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            recent += value.item() / 50
            if step % 50 == 0:
                print(f"round {done:.2f} after {process_time():.0f} s of CPU, loss {recent:.3f}", flush=True)
                recent = 0.0


def export(network: Network, path: Path) -> None:
    """With 7-bit weights, whose sums cannot overflow on processors without VNNI."""
    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder, "float.onnx")
        torch.onnx.export(
            network.eval(), network.words.rows(torch.ones(1, 9, dtype=torch.int64)), graph, input_names=[*ROW.names],
            dynamic_axes={name: {1: "tokens"} for name in ROW.names}, opset_version=18, dynamo=False,
        )  # fmt: skip
        quantize_dynamic(graph, graph, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        model = onnx.load(graph)
    # Weights in a file of their own are mapped into memory while they are loaded, which lowers the peak.
    weights = path.with_suffix(".weights")
    weights.unlink(missing_ok=True)
    onnx.save(model, path, save_as_external_data=True, location=weights.name, size_threshold=4096)
    weights.chmod(0o644)
    np.rec.fromarrays([network.words.packed.numpy(), network.words.steps.numpy()], dtype=ROW).tofile(EMBEDDINGS)


def prepare(data: Path, random: Random) -> tuple[Network, bytes]:
    """The untrained network, and its SentencePiece model."""
    base = Path(snapshot_download(BASE, allow_patterns=["config.json", "model.safetensors", "sentencepiece.bpe.model"]))
    # The base model's ranks favour no language, so English words are asked for by name.
    english = [word for word, rank in AutoTokenizer.from_pretrained(ENGLISH).get_vocab().items() if rank < 20_000]
    texts = [*english, *(plain(row.text) for row in read_fold(data, "training", random))]
    pieces, rows = prune(base / "sentencepiece.bpe.model", texts)
    return Network(base, rows), pieces


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public labelled sets")
    data, random = parser.parse_args().data, Random(SEED)
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    network, pieces = prepare(data, random)
    fit(network, data, SentencePieceProcessor(model_proto=pieces), random)
    export(network, GRAPH)
    PIECES.write_bytes(pieces)


if __name__ == "__main__":
    main()
