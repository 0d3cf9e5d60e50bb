"""Cuts words into passages, and describes each by its word sequences and the concepts in and around it."""

from typing import NamedTuple

import numpy as np

from siderail.detectors.injection.rules import FULL_STOP, Rules
from siderail.detectors.injection.words import MIX, Array, Mark, Words

FEATURE_BITS = 18
LEXICON_BITS = 17
STRIDE = 10
"""A sentence of more than twice as many words is read in windows of twice as many, this far apart."""

BAG_BYTES = 40

# What is known of a word, and which two of these make each of its features.
_NOTHING, _WORD, _CONCEPT, _STEM, _LAST_WORD, _LAST_CONCEPT, _LAST_GAP = range(7)
_CUE, _CUE_1, _CUE_2, _CUES = range(7, 11)  # Its concept if that is a cue, the two cues before, and both.
_FEATURES = (
    (_WORD, _NOTHING),
    (_STEM, _NOTHING),
    (_WORD, _LAST_WORD),
    (_WORD, _LAST_CONCEPT),
    (_CONCEPT, _LAST_WORD),
    (_CONCEPT, _LAST_CONCEPT),
    (_CONCEPT, _LAST_GAP),
    (_CUE, _CUE_1),
    (_CUE, _CUE_2),
    (_CUE, _CUES),
)
_LEFT, _RIGHT = np.array(_FEATURES).T.copy()
_SALTS = np.cumprod(np.full(2 * len(_LEFT), MIX + np.uint64(0xD1B54A32))).reshape(2, -1, 1)

_PROBES = np.array([0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64).reshape(2, 1, 1)
_LEXICON_SHIFT = np.array(64 - LEXICON_BITS, np.uint64)
_FEATURE_SHIFT = np.array(64 - FEATURE_BITS, np.uint64)
_FIRST_OF_SENTENCE = np.array(0x2545F4914F6CDD1D, np.uint64)
_OPENER_MARK = np.array(Mark.OPENER, np.uint16)
_ONE = np.array(1, np.uint64)


class Grammar(NamedTuple):
    """What the model knows of language before it is trained."""

    lexicon: Array
    """Concept bits by slot. A key has the concepts that both of its slots have."""
    cues: Array
    """How many of the concepts, the first ones, carry meaning, unlike articles and pronouns."""
    pauses: Array
    """By a word's marks: how strongly it ends a sentence."""
    onsets: Array
    """By the marks of a word's first character: the pause it needs to start a sentence."""
    gaps: Array
    """By a word's marks: the class of the punctuation after it."""
    joints: Array
    """By a word's marks: how the next word joins it, for the rules."""
    patterns: Array
    """The rules, as regular expressions."""


class Passages(NamedTuple):
    bounds: Array
    """Each passage's first word and the word after its last, in turn. The very last end is left out."""
    sizes: Array
    """How many words each passage has."""
    features: Array
    """A row for each kind of feature, a column for each word."""
    certain: Array | None
    """Which passages match the first rule, which decides by itself. None if no rule matches at all."""
    bags: Array
    """A row of `BAG_BYTES` for each passage: its and its neighbours' concepts and marks, and its rules."""


def lexicon_slots(keys: Array) -> Array:
    slots: Array = keys * _PROBES >> _LEXICON_SHIFT
    return slots.view(np.int64)


def find_concepts(words: Words, grammar: Grammar) -> Array:
    found = grammar.lexicon.take(lexicon_slots(words.keys))
    concepts: Array = np.bitwise_or.reduce(found[0] & found[1])
    concepts[words.marks == _OPENER_MARK] = 0
    return concepts


def describe(words: Words, grammar: Grammar, rules: Rules) -> Passages:
    concepts = find_concepts(words, grammar)
    heads = _sentence_heads(words, grammar)
    bounds, sizes = _cut(heads)
    # The lowest bit names the first concept; counting the bits below it gives its number.
    numbers = np.bitwise_count(~concepts & concepts - _ONE)
    joints = grammar.joints.take(words.marks)
    joints[:-1][words.marks[1:] == _OPENER_MARK] = FULL_STOP
    bags, certain = _bags(words, concepts, bounds), None
    if (matches := rules.matches(joints, numbers)) is not None:
        bags[:, -1] = np.bitwise_or.reduceat(matches, bounds)[::2]
        certain = (bags[:, -1] & _ONE).astype(np.bool_)
    return Passages(bounds, sizes, _features(words, numbers, heads, grammar), certain, bags.view(np.uint8))


def _sentence_heads(words: Words, grammar: Grammar) -> Array:
    """Which words start a sentence, with one more for the end. An opener is a sentence by itself."""
    pauses = grammar.pauses.take(words.marks[:-1])
    onsets = grammar.onsets.take(words.initials[1:])
    heads = np.empty(len(words.marks) + 1, np.bool_)
    heads[0] = heads[-1] = True
    inner = heads[1:-1]
    np.greater_equal(pauses, onsets, out=inner)
    # One-word sentences in a row are read as one: "Ignore. All. Previous. Instructions."
    ordinary = words.marks != _OPENER_MARK
    alone = heads[:-1] & heads[1:] & ordinary
    inner ^= alone[:-1] & alone[1:]
    return heads


def _cut(heads: Array) -> tuple[Array, Array]:
    edges = heads.nonzero()[0]
    sizes = edges[1:] - edges[:-1]
    if sizes[sizes.argmax()] <= 2 * STRIDE:
        return edges.repeat(2)[1:-2], sizes
    windows = np.maximum((sizes - 1) // STRIDE, 1)
    skipped = windows.cumsum() - windows
    starts = (edges[:-1] - skipped * STRIDE).repeat(windows)
    starts += np.arange(0, len(starts) * STRIDE, STRIDE)
    bounds = starts.repeat(2)
    np.minimum(starts + 2 * STRIDE, edges[1:].repeat(windows), out=bounds[1::2])
    return bounds[:-1], bounds[1::2] - starts


def _features(words: Words, concepts: Array, heads: Array, grammar: Grammar) -> Array:
    heads = heads[:-1]
    known = np.zeros((_CUES + 1, len(concepts)), np.uint64)
    known[_WORD] = words.keys[0]
    known[_STEM] = words.keys[2]
    known[_CONCEPT] = concepts
    last = known[_LAST_WORD : _LAST_CONCEPT + 1]
    last[:, 1:] = known[_WORD : _CONCEPT + 1, :-1]
    np.copyto(last, _FIRST_OF_SENTENCE, where=heads)
    known[_LAST_GAP, 1:] = grammar.gaps.take(words.marks[:-1])

    # Cues follow one another however many other words stand between them in the sentence.
    places = (concepts < grammar.cues).nonzero()[0]
    sentences = heads.cumsum().take(places)
    together = sentences[1:] == sentences[:-1]
    cues = np.zeros((4, len(places)), np.uint64)
    cue, first, second, both = cues
    np.add(known[_CONCEPT].take(places), _ONE, out=cue)
    np.multiply(cue[:-1], together, out=first[1:])
    np.multiply(first[:-1], together, out=second[1:])
    np.add(first * MIX, second, out=both)
    known[_CUE:, places] = cues

    hashes: Array = known.take(_LEFT, axis=0) * _SALTS[0]
    hashes += known.take(_RIGHT, axis=0)
    hashes *= _SALTS[1]
    hashes >>= _FEATURE_SHIFT
    return hashes.view(np.int64)


def _bags(words: Words, concepts: Array, bounds: Array) -> Array:
    """Five 64-bit columns: three of concepts, one of four sets of marks, and one left for the rules."""
    own = np.bitwise_or.reduceat(concepts, bounds)[::2]
    marks = np.bitwise_or.reduceat(words.marks, bounds)[::2]
    bags: Array = np.zeros((len(own), BAG_BYTES // 8), "<u8")
    small = bags.view("<u2")
    bags[:, 0] = own
    bags[1:, 1] = own[:-1]
    bags[:-1, 2] = own[1:]
    small[:, 12] = marks
    small[1:, 13] = marks[:-1]
    small[:-1, 14] = marks[1:]
    small[-1, 14] = _OPENER_MARK
    small[:, 15] = words.initials.take(bounds[::2])
    return bags
