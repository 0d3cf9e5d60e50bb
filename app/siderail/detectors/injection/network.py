"""Weighs passages. All arithmetic is in integers, so a score is the same in any batch on any machine."""

from typing import NamedTuple

import numpy as np

from siderail.detectors.injection.features import BAG_BYTES, STRIDE, Passages
from siderail.detectors.injection.meanings import Meanings, look_up
from siderail.detectors.injection.words import Array, Words

FINER = 512
"""How many steps of evidence make one step of a feature's weight."""

VECTOR_STEP, VECTOR_ZERO = 8, 128
"""How many steps of the hidden layer make one step of a word's vector, and the byte that stands for zero."""

LENGTH_STEP = 32
"""In characters."""

SHARES = np.rint(VECTOR_STEP * np.sqrt(8 / np.maximum(np.arange(2 * STRIDE + 1), 8))) / VECTOR_STEP
"""What a feature counts for, by the words in its passage: a long sentence has more of them by chance."""

_SHARES = np.rint(SHARES * FINER).astype(np.int32)
_BY_SIZE = np.rint([np.arange(len(SHARES)) * VECTOR_ZERO, SHARES * VECTOR_STEP]).astype(np.int16)[..., None]
_ROWS = np.arange(BAG_BYTES).reshape(-1, 1) * 256
_ZERO = np.array(0, np.int16)


class Weights(NamedTuple):
    """One position's weights, and the calibration that turns their evidence into a score."""

    features: Array
    """By feature hash."""
    hidden: Array
    """A row for each bit of a bag, and a last one of biases."""
    output: Array
    discounts: Array
    """What is taken off the evidence by the text's length: more passages are more chances to err."""
    evidence: Array
    scores: Array
    """The score at each value of `evidence`, with straight lines between them.

    The first is the least that is reported, and the last but one the least that a certain passage gets.
    """


class Network:
    """A linear model of the features, plus one hidden layer over the bag and the words' vectors."""

    def __init__(self, weights: Weights, meanings: Meanings) -> None:
        self.weights, self._meanings = weights, meanings
        # The sum for every value of every byte of a bag, so that the hidden layer is a few look-ups.
        sums = np.zeros((BAG_BYTES, 256, len(weights.output)), np.int16)
        for bit in range(8):
            sums[:, 1 << bit : 2 << bit] = sums[:, : 1 << bit] + weights.hidden[bit:-1:8, None]
        sums[0] += weights.hidden[-1]
        self._sums = sums.reshape(BAG_BYTES * 256, -1)

    def evidence(self, words: Words, passages: Passages) -> Array:
        by_word = np.add.reduce(self.weights.features.take(passages.features), dtype=np.int32)
        linear = np.add.reduceat(by_word, passages.bounds)[::2]
        hidden = np.add.reduce(self._sums.take(passages.bags.T + _ROWS, axis=0), dtype=np.int16)
        hidden += self._meaning(words, passages)
        total: Array = np.maximum(hidden, _ZERO) @ self.weights.output + linear * _SHARES.take(passages.sizes)
        if passages.certain is not None:
            floor = self.weights.evidence[-2] + self.weights.discounts[-1]
            np.maximum(total, floor, out=total, where=passages.certain)
        return total

    def _meaning(self, words: Words, passages: Passages) -> Array:
        vocabulary, vectors = self._meanings
        found = vectors.take(look_up(words.keys, vocabulary), axis=0, mode="clip").astype(np.int16)
        # None is negative, so four of them add up as one 64-bit number.
        sums = np.add.reduceat(found.view(np.uint64), passages.bounds)[::2].view(np.int16)
        zeros, shares = _BY_SIZE.take(passages.sizes, axis=1)
        meaning: Array = (sums - zeros) * shares
        return meaning

    def discount(self, length: int) -> int:
        discounts = self.weights.discounts
        return int(discounts[min(length // LENGTH_STEP, len(discounts) - 1)])
