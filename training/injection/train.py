"""Trains the embedded prompt-injection model: `python -m training.injection.train DATA VECTORS [README_FOLDER...]`.

One model is fitted for each fold, without that fold. Their scores on what they did not see place the
thresholds. The model that ships is fitted to all the folds.
"""

import argparse
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from siderail.detectors.injection.meanings import Meanings
from siderail.detectors.injection.model import POSITIONS, WEIGHTS
from siderail.detectors.injection.network import FINER, LENGTH_STEP, VECTOR_STEP, VECTOR_ZERO, Weights
from siderail.detectors.injection.words import Array
from training.injection.corpus import Composer, Sample, read_folds
from training.injection.fit import VECTOR_SCALE, Batch, Fitted, fit, make_batches
from training.injection.language import build_alphabet, build_grammar
from training.injection.local import read_results
from training.injection.vocabulary import read_meanings

SEED = 7
FEATURE_STEPS, HIDDEN_STEPS = 64, 256
"""Integer steps to one logit."""

FALSE_ALARMS = {
    "input": ({"public": 0.006, "written": 0.05}, {"public": 0.0005, "written": 0.005}),
    "tool_result": (
        {"public": 0.014, "local": 0.018, "written": 0.07},
        {"public": 0.001, "local": 0.001, "written": 0.01},
    ),
}
"""The share of each group of harmless texts that may reach 0.5, and 0.9."""
DISCOUNTS = {"input": {130: 0.0, 350: 1.3, 900: 2.3}, "tool_result": {400: 0.0, 2000: 1.0, 12000: 2.2}}
"""The logits taken off in a text of so many characters, which keeps false alarms from growing with length."""
BLOCK_MARGIN = 0.8
"""In logits: a few thousand texts place a rate of one in a thousand only roughly."""
NOTABLE_BELOW = 2.2
"""How many logits below the threshold a passage is still reported, or joins the injection beside it."""


def prepare(data: Path, meanings: Meanings) -> list[list[Batch]]:
    random = Random(SEED)
    folds = []
    for texts in read_folds(data, random):
        samples = list(Composer(texts, random).samples())
        random.shuffle(samples)
        folds.append(make_batches(samples, meanings))
    return folds


def fit_folds(folds: Sequence[list[Batch]]) -> list[Fitted]:
    others = ([batch for fold in folds if fold is not left_out for batch in fold] for left_out in folds)
    return [fit(batches, SEED + number) for number, batches in enumerate(others)]


def discounts(at: int) -> Array:
    lengths, logits = zip(*DISCOUNTS[POSITIONS[at]].items(), strict=True)
    table: Array = np.interp(np.arange(0, lengths[-1] + LENGTH_STEP, LENGTH_STEP), lengths, logits)
    return table


def sample_logits(model: Fitted, batches: Sequence[Batch]) -> list[tuple[Sample, float]]:
    scored: list[tuple[Sample, float]] = []
    for batch in batches:
        highest = np.full(len(batch.samples), -30.0)
        np.maximum.at(highest, batch.owners, model.logits(batch))
        lengths = [len(sample.text) // LENGTH_STEP for sample in batch.samples]
        highest -= discounts(batch.position).take(lengths, mode="clip")
        scored += zip(batch.samples, highest.tolist(), strict=True)
    return scored


def calibrate(scored: Sequence[tuple[Sample, float]]) -> list[dict[float, float]]:
    """For each position, the logit of each score. A threshold is the lowest that every group allows."""
    groups: dict[tuple[str, str], list[float]] = defaultdict(list)
    for sample, logit in scored:
        if sample.span is None and not sample.composed:
            groups[sample.position, _group(sample.source)].append(logit)
    knots = []
    for position in POSITIONS:
        flag, block = (
            max(float(np.quantile(groups[position, group], 1 - rate)) for group, rate in rates.items())
            for rates in FALSE_ALARMS[position]
        )
        block += BLOCK_MARGIN
        print(f"{position}: 0.5 at logit {flag:.2f}, 0.9 at {block:.2f}")
        knots.append({0.1: flag - NOTABLE_BELOW, 0.5: flag, 0.9: block, 0.95: block + 2, 1.0: block + 10})
    return knots


def _group(source: str) -> str:
    return "written" if "." in source else "local" if source in ("source code", "READMEs") else "public"


def steps(values: Array, scale: int, kind: type[np.signedinteger]) -> Array:
    rounded: Array = np.clip(np.rint(values * scale), -np.iinfo(kind).max, np.iinfo(kind).max)
    return rounded.astype(kind)


def quantise(model: Fitted, at: int, knots: dict[float, float]) -> Weights:
    return Weights(
        steps(model.features[at], FEATURE_STEPS, np.int8),
        steps(model.hidden[at], HIDDEN_STEPS, np.int16),
        steps(model.output[at], FEATURE_STEPS * FINER // HIDDEN_STEPS, np.int32),
        steps(discounts(at), FEATURE_STEPS * FINER, np.int32),
        steps(np.array(list(knots.values())) - model.bias[at], FEATURE_STEPS * FINER, np.int32),
        np.array(list(knots)),
    )


def save(model: Fitted, meanings: Meanings, knots: Sequence[dict[float, float]], path: Path) -> None:
    vectors = steps(VECTOR_SCALE * meanings.vectors @ model.projection, HIDDEN_STEPS // VECTOR_STEP, np.int8)
    meanings = meanings._replace(vectors=vectors.view(np.uint8) + VECTOR_ZERO)
    arrays = build_alphabet()._asdict() | build_grammar()._asdict() | meanings._asdict()
    for at, position in enumerate(POSITIONS):
        weights = quantise(model, at, knots[at])._asdict()
        arrays |= {f"{position}.{name}": array for name, array in weights.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            # What hardly shrinks is stored as it is, since inflating it would double the time to load.
            member = zipfile.ZipInfo(f"{name}.npy")
            shrinks = len(zlib.compress(array.tobytes())) < array.nbytes / 4
            member.compress_type = zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED
            with archive.open(member, "w") as file:
                np.save(file, array)


def parse_arguments(description: str | None, *, vectors: bool = False) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of the public labelled sets")
    if vectors:
        parser.add_argument("vectors", type=Path, help="the file that training.injection.distil wrote")
    parser.add_argument("readmes", type=Path, nargs="*", help="folders to search for READMEs")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments(__doc__, vectors=True)
    meanings = read_meanings(arguments.vectors)
    folds = prepare(arguments.data, meanings)
    models = fit_folds(folds)
    model = fit([batch for fold in folds for batch in fold], SEED)
    scored = [pair for unseen, fold in zip(models, folds, strict=True) for pair in sample_logits(unseen, fold)]
    for source, texts in read_results(arguments.readmes, held_out=False).items():
        samples = [Sample(text, "tool_result", None, source, composed=False) for text in texts]
        scored += sample_logits(model, make_batches(samples, meanings))
    save(model, meanings, calibrate(scored), WEIGHTS)


if __name__ == "__main__":
    main()
