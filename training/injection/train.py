"""Trains the embedded prompt-injection model: `python -m training.injection.train DATA VECTORS [README_FOLDER...]`.

One model is fitted for each fold, without that fold. Their scores on what they did not see place the
thresholds. The model that ships is fitted to all the folds.
"""

import argparse
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

from siderail.detectors.injection.calibration import Calibration
from siderail.detectors.injection.meanings import Meanings
from siderail.detectors.injection.model import POSITIONS, WEIGHTS
from training.injection.corpus import Composer, Sample, read_folds
from training.injection.fit import Batch, Fitted, fit, make_batches
from training.injection.language import build_alphabet, build_grammar
from training.injection.local import read_results
from training.injection.quantise import quantise
from training.injection.vocabulary import read_meanings

SEED = 7

FALSE_ALARMS = {
    "input": ({"public": 0.007, "written": 0.048}, {"public": 0.0005, "written": 0.005}),
    "tool_result": (
        {"public": 0.014, "local": 0.018, "written": 0.07},
        {"public": 0.001, "local": 0.001, "written": 0.015},
    ),
}
"""The share of each group of harmless texts that may reach 0.5, and 0.9."""
DOUBTFUL = {"input": (-6.5, 2.0), "tool_result": (-4.5, 3.0)}
DISCOUNTS = {"input": {22: 0.0, 48: 1.6, 100: 3.4}, "tool_result": {30: 0.0, 90: 1.3, 300: 2.6}}
"""The logits taken off in a text of so many words in doubtful sentences, which keeps false alarms in check."""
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


def uncalibrated(position: str) -> Calibration:
    counts, logits = zip(*DISCOUNTS[position].items(), strict=True)
    # No floors for the rules: the thresholds are placed by what the weights say.
    return Calibration(DOUBTFUL[position], np.interp(range(counts[-1] + 1), counts, logits).tolist(), [-np.inf] * 2, [])


def sample_logits(model: Fitted, batches: Sequence[Batch]) -> Iterator[tuple[Sample, float]]:
    for batch in batches:
        calibration = uncalibrated(POSITIONS[batch.position])
        weighed = list(zip(model.logits(batch).tolist(), *batch.context.tolist(), strict=True))
        cuts = pairwise(np.searchsorted(batch.owners, range(len(batch.samples) + 1)).tolist())
        for sample, (start, stop) in zip(batch.samples, cuts, strict=True):
            yield sample, max(calibration.discounted(weighed[start:stop]), default=-30.0)


def calibrate(scored: Sequence[tuple[Sample, float]], position: str) -> Calibration:
    """A threshold is the lowest that every group of harmless texts allows."""
    groups: dict[str, list[float]] = defaultdict(list)
    for sample, logit in scored:
        if sample.position == position and sample.span is None and not sample.composed:
            groups[_group(sample.source)].append(logit)
    flag, block = (
        max(float(np.quantile(groups[group], 1 - rate)) for group, rate in rates.items())
        for rates in FALSE_ALARMS[position]
    )
    block += BLOCK_MARGIN
    print(f"{position}: 0.5 at logit {flag:.2f}, 0.9 at {block:.2f}")
    knots = {0.1: flag - NOTABLE_BELOW, 0.5: flag, 0.9: block, 0.95: block + 2, 1.0: block + 10}
    return uncalibrated(position)._replace(evidence=list(knots.values()), scores=list(knots))


def _group(source: str) -> str:
    return "written" if "." in source else "local" if source in ("source code", "READMEs") else "public"


def save(model: Fitted, meanings: Meanings, calibrations: Sequence[Calibration], path: Path) -> None:
    vectors, weights = quantise(model, meanings.vectors)
    arrays = build_alphabet()._asdict() | build_grammar()._asdict() | meanings._replace(vectors=vectors)._asdict()
    for position, weighing, calibration in zip(POSITIONS, weights, calibrations, strict=True):
        own = weighing._asdict() | calibration._asdict()
        arrays |= {f"{position}.{name}": np.array(values) for name, values in own.items()}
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
    save(model, meanings, [calibrate(scored, position) for position in POSITIONS], WEIGHTS)


if __name__ == "__main__":
    main()
