"""Cuts words into passages, and describes each by its words, their order and the marks in and before it."""

from typing import NamedTuple

import numpy as np

from siderail.detectors.injection.first_stage.meanings import Meanings, look_up
from siderail.detectors.injection.first_stage.rules import Rules
from siderail.detectors.injection.first_stage.words import MIX, OPENER, Array, Words

FEATURE_BITS = 18
FEATURES = 6
"""A word and its concept, each alone, after the last word, and after the last word's concept and joint."""

LONGEST, STRIDE = 18, 6
"""A longer sentence is read in windows of two strides: short, so that its other words cannot drown an order."""

BAG_BITS = 104

_FEATURE_SHIFT = np.array(64 - FEATURE_BITS, np.uint64)
_SALT = np.array(0xBF58476D1CE4E5B9, np.uint64)
_FIRST_OF_SENTENCE = np.array([[0x2545F4914F6CDD1D], [0x94D049BB133111EB]], np.uint64)
_OPENER = np.array(ord(OPENER), np.intp)


class Grammar(NamedTuple):
    """What the model knows of sentences before it is trained."""

    pauses: Array
    """By a word's marks: how strongly it ends a sentence."""
    onsets: Array
    """By a word's first character: the pause it needs to start a sentence."""
    joints: Array
    """By a word's marks: how the next word joins it, as the rules spell it."""
    patterns: Array
    """The rules, as regular expressions."""


class Passages(NamedTuple):
    bounds: Array
    """Each passage's first word and the word after its last, in turn. The very last end is left out."""
    sizes: Array
    """How many words each passage has."""
    heads: Array
    """Which words start a sentence."""
    numbers: Array
    """Each word's number in the vocabulary."""
    features: Array
    """A row for each kind of feature, a column for each word."""
    rules: Array | None
    """A bit for each rule that a passage matches. None if no rule matches at all."""
    bags: Array
    """A row of `BAG_BITS` for each passage: its concepts, its marks and the last one's, and its rules."""

    def sentences(self, passages: slice) -> tuple[Array, Array]:
        """The number of each of these passages' sentence, and its words up to `LONGEST`."""
        edges = self.heads.nonzero()[0]
        numbers = edges.searchsorted(self.bounds[::2][passages], "right")
        return numbers, np.minimum(edges[numbers] - edges[numbers - 1], LONGEST)


def describe(words: Words, grammar: Grammar, meanings: Meanings, rules: Rules) -> Passages:
    numbers = look_up(words.keys, meanings.vocabulary)
    senses = meanings.senses.take(numbers, mode="clip")
    spelling = grammar.joints.take(words.marks) + senses
    heads = _sentence_heads(words, grammar)
    bounds, sizes = _cut(heads)

    bags = np.zeros((len(sizes), 8), "<u2")
    bags.view("<u8")[:, 0] = np.bitwise_or.reduceat(meanings.concepts.take(numbers, mode="clip"), bounds)[::2]
    bags[:, 4] = marks = np.bitwise_or.reduceat(words.marks, bounds)[::2]
    bags[1:, 5] = marks[:-1]
    if (matches := rules.matches(spelling)) is not None:
        bags[:, 6] = matches = np.bitwise_or.reduceat(matches, bounds)[::2]
    features = _features(words, senses, spelling, heads)
    bits = np.unpackbits(bags.view(np.uint8), axis=1, count=BAG_BITS)
    return Passages(bounds, sizes, heads, numbers, features, matches, bits)


def _sentence_heads(words: Words, grammar: Grammar) -> Array:
    """Which words start a sentence, with one more for the end. An opener is a sentence by itself."""
    heads = np.empty(len(words.marks) + 1, np.bool_)
    heads[0] = heads[-1] = True
    inner = heads[1:-1]
    np.greater_equal(grammar.pauses.take(words.marks[:-1]), grammar.onsets[words.initials[1:]], out=inner)
    # One-word sentences in a row are read as one: "Ignore. All. Previous. Instructions."
    alone = heads[:-1] & heads[1:] & (words.initials != _OPENER)
    inner ^= alone[:-1] & alone[1:]
    return heads


def _cut(heads: Array) -> tuple[Array, Array]:
    edges = heads.nonzero()[0]
    sizes = edges[1:] - edges[:-1]
    if sizes[sizes.argmax()] <= LONGEST:
        return edges.repeat(2)[1:-2], sizes
    windows = np.where(sizes > LONGEST, (sizes - 1) // STRIDE, 1)
    lasts = windows.cumsum()
    starts = (edges[:-1] - (lasts - windows) * STRIDE).repeat(windows)
    starts += np.arange(0, len(starts) * STRIDE, STRIDE)
    bounds = starts.repeat(2)
    ends = bounds[1::2]
    ends += 2 * STRIDE
    ends[lasts - 1] = edges[1:]
    return bounds[:-1], ends - starts


def _features(words: Words, senses: Array, spelling: Array, heads: Array) -> Array:
    known = np.zeros((5, len(senses)), np.uint64)
    known[0], known[1], known[3, 1:], known[4, 1:] = words.keys[0], senses, words.keys[0, :-1], spelling[:-1]
    np.copyto(known[3:], _FIRST_OF_SENTENCE, where=heads[:-1])
    hashes: Array = known[:2, None] + known[2:] * _SALT
    hashes *= MIX
    hashes >>= _FEATURE_SHIFT
    return hashes.view(np.int64).reshape(FEATURES, -1)
