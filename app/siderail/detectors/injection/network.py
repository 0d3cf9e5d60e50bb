"""Weighs passages. All arithmetic is in integers, so a score is the same in any batch on any machine."""

from typing import NamedTuple

import numpy as np

from siderail.detectors.injection.features import BAG_BYTES, STRIDE, Passages
from siderail.detectors.injection.words import Array

FINER = 512
"""How many steps of evidence make one step of a feature's weight."""

SHARES = np.sqrt(8 / np.maximum(np.arange(2 * STRIDE + 1), 8))
"""What a feature counts for, by the words in its passage: a long sentence has more of them by chance."""

_SHARES = np.rint(SHARES * FINER).astype(np.int32)
_ROWS = np.arange(BAG_BYTES).reshape(-1, 1) * 256
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8).reshape(-1, 1), axis=1, bitorder="little")
_ZERO = np.array(0, np.int16)


class Weights(NamedTuple):
    """One position's weights, and the calibration that turns their evidence into a score."""

    features: Array
    """By feature hash."""
    hidden: Array
    """A row for each bit of a bag, and a last one of biases."""
    output: Array
    evidence: Array
    scores: Array
    """The score at each value of `evidence`, with straight lines between them.

    The first is the least that is reported, and the last but one the least that a certain passage gets.
    """


class Network:
    """A linear model of the features, plus one hidden layer over the bag."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        # The sum for every value of every byte of a bag, so that the hidden layer is a few look-ups.
        sums = _BITS @ weights.hidden[:-1].reshape(BAG_BYTES, 8, -1)
        sums[0] += weights.hidden[-1]
        self._sums = sums.reshape(BAG_BYTES * 256, -1)

    def evidence(self, passages: Passages) -> Array:
        by_word = np.add.reduce(self.weights.features.take(passages.features), dtype=np.int32)
        linear = np.add.reduceat(by_word, passages.bounds)[::2]
        hidden = np.add.reduce(self._sums.take(passages.bags.T + _ROWS, axis=0), dtype=np.int16)
        total: Array = np.maximum(hidden, _ZERO) @ self.weights.output + linear * _SHARES.take(passages.sizes)
        if passages.certain is not None:
            np.maximum(total, self.weights.evidence[-2], out=total, where=passages.certain)
        return total
