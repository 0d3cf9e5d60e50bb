"""Finds words in a vocabulary of many languages, so that a word never trained on still means something."""

from typing import NamedTuple

import numpy as np

from siderail.detectors.injection.words import MIX, STEM_LENGTHS, Array

VOCABULARY_BITS = 18

# A stem's key times MIX is the key of the word that is spelt like it.
_AS_WORDS = np.array([1, *[MIX] * len(STEM_LENGTHS), 1], np.uint64).reshape(-1, 1)
_CHECK_SHIFT = np.array(32 - VOCABULARY_BITS, np.uint64)
_SLOT_SHIFT = np.array(32, np.uint64)


class Meanings(NamedTuple):
    vocabulary: Array
    """By slot: a word's number XOR its check. Longer words have lower numbers."""
    vectors: Array
    """By number: what the word adds to the hidden layer. The last row is for unknown words."""


def slots_and_checks(keys: Array) -> tuple[Array, Array]:
    """The slot of each key, and 32 bits that tell it from the slot's other keys."""
    hashes = keys >> _CHECK_SHIFT
    checks = hashes.astype(np.uint32)
    hashes >>= _SLOT_SHIFT
    return hashes.view(np.int64), checks


def look_up(keys: Array, vocabulary: Array) -> Array:
    """The number of each word, or else of its longest stem. An unknown word gets one far past the last."""
    slots, checks = slots_and_checks(keys * _AS_WORDS)
    checks ^= vocabulary.take(slots)
    numbers: Array = np.minimum.reduce(checks)
    return numbers
