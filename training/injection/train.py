"""Trains the embedded prompt-injection model: `python -m training.injection.train DATA [README_FOLDER...]`.

One model is fitted for each fold, without that fold. Their scores on what they did not see place the
thresholds, and their average is the model that ships.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from siderail.detectors.injection.model import POSITIONS, WEIGHTS
from siderail.detectors.injection.network import FINER, Weights
from siderail.detectors.injection.words import Array
from training.injection.corpus import Composer, Sample, read_folds
from training.injection.fit import Batch, Fitted, fit, make_batches
from training.injection.language import build_alphabet, build_grammar
from training.injection.local import read_results

SEED = 7
FEATURE_STEPS, HIDDEN_STEPS = 64, 128
"""Integer steps to one logit."""

FALSE_ALARMS = {
    "input": ({"public": 0.003, "written": 0.03}, {"public": 0.0005, "written": 0.005}),
    "tool_result": (
        {"public": 0.014, "local": 0.018, "written": 0.05},
        {"public": 0.001, "local": 0.001, "written": 0.01},
    ),
}
"""The share of each group of harmless texts that may reach 0.5, and 0.9."""
BLOCK_MARGIN = 1.4
"""In logits: a few thousand texts place a rate of one in a thousand only roughly."""
NOTABLE_BELOW = 2.2
"""How many logits below the threshold a passage is still reported, or joins the injection beside it."""


def prepare(data: Path) -> list[list[Batch]]:
    random = Random(SEED)
    folds = []
    for texts in read_folds(data, random):
        samples = list(Composer(texts, random).samples())
        random.shuffle(samples)
        folds.append(make_batches(samples))
    return folds


def fit_folds(folds: Sequence[list[Batch]]) -> list[Fitted]:
    others = ([batch for fold in folds if fold is not left_out for batch in fold] for left_out in folds)
    return [fit(batches, SEED + number) for number, batches in enumerate(others)]


def average(models: Sequence[Fitted]) -> Fitted:
    features, hidden, output, bias = zip(*models, strict=True)
    return Fitted(
        np.mean(features, axis=0),
        np.concatenate(hidden, axis=-1),
        np.concatenate(output, axis=-1) / len(models),
        np.mean(bias, axis=0),
    )


def sample_logits(model: Fitted, batches: Sequence[Batch]) -> list[tuple[Sample, float]]:
    scored: list[tuple[Sample, float]] = []
    for batch in batches:
        highest = np.full(len(batch.samples), -30.0)
        np.maximum.at(highest, batch.owners, model.logits(batch))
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


def quantise(model: Fitted, at: int, knots: dict[float, float]) -> Weights:
    def steps(values: Array, scale: int, kind: type[np.signedinteger]) -> Array:
        rounded: Array = np.clip(np.rint(values * scale), -np.iinfo(kind).max, np.iinfo(kind).max)
        return rounded.astype(kind)

    return Weights(
        steps(model.features[at], FEATURE_STEPS, np.int8),
        steps(model.hidden[at], HIDDEN_STEPS, np.int16),
        steps(model.output[at], FEATURE_STEPS * FINER // HIDDEN_STEPS, np.int32),
        steps(np.array(list(knots.values())) - model.bias[at], FEATURE_STEPS * FINER, np.int32),
        np.array(list(knots)),
    )


def save(model: Fitted, knots: Sequence[dict[float, float]], path: Path) -> None:
    arrays = build_alphabet()._asdict() | build_grammar()._asdict()
    for at, position in enumerate(POSITIONS):
        weights = quantise(model, at, knots[at])._asdict()
        arrays |= {f"{position}.{name}": array for name, array in weights.items()}
    np.savez_compressed(path, **arrays)


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of the public labelled sets")
    parser.add_argument("readmes", type=Path, nargs="*", help="folders to search for READMEs")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments(__doc__)
    folds = prepare(arguments.data)
    models = fit_folds(folds)
    model = average(models)
    scored = [pair for unseen, fold in zip(models, folds, strict=True) for pair in sample_logits(unseen, fold)]
    for source, texts in read_results(arguments.readmes, held_out=False).items():
        samples = [Sample(text, "tool_result", None, source, composed=False) for text in texts]
        scored += sample_logits(model, make_batches(samples))
    save(model, calibrate(scored), WEIGHTS)


if __name__ == "__main__":
    main()
