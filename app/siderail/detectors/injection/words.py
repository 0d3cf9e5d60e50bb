"""Splits texts into words with array operations only, so that no Python runs per word."""

from collections.abc import Sequence
from enum import IntFlag, auto
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Mark(IntFlag):
    """What a character is. A word's marks are those of its letters and of the gap that follows it."""

    LOWER = auto()
    UPPER = auto()
    DIGIT = auto()
    SPACE = auto()
    NEWLINE = auto()
    STOP = auto()
    QUESTION = auto()
    COLON = auto()
    COMMA = auto()
    QUOTE = auto()
    BRACKET = auto()
    MARKUP = auto()
    CODE = auto()
    SYMBOL = auto()
    AT = auto()
    OPENER = auto()


OPENER = 0x20000
"""The code of the made-up word that opens each text and keeps it apart from the one before.

The alphabet ends here: higher code points are read as the one below it, a gap.
"""

GAP, LETTER, SYLLABLE = 0, 1, 2
"""Kinds of character. A syllable (Chinese, Japanese, Korean) is a word by itself."""

STEM_LENGTHS = (4, 5, 6, 7, 8)
MIX = np.array(0x9E3779B97F4A7C15, np.uint64)

_LONGEST = 16
_FIRST_BYTES = np.array([(1 << 8 * min(size, 8)) - 1 for size in range(_LONGEST + 1)], np.uint64)
_NEXT_BYTES = np.array([(1 << 8 * max(size - 8, 0)) - 1 for size in range(_LONGEST + 1)], np.uint64)
_STEM_BYTES = _FIRST_BYTES[list(STEM_LENGTHS), None]
# Operands are arrays because NumPy converts a Python number anew on every call.
_LETTER = np.array(LETTER, np.uint8)
_OPENER_MARK = np.array(Mark.OPENER, np.uint16)
_CASES = np.array(Mark.LOWER | Mark.UPPER, np.uint16)
_HAS_LETTER = np.array([0, 1, 1, 1], np.intp)
_LAST_CODE = np.array(OPENER - 1, np.intp)
_PADDING = " " * _LONGEST


class Alphabet(NamedTuple):
    """Tables by code point."""

    kinds: Array
    letters: Array
    """One byte for all forms of a letter: either case, accented, a look-alike or a digit in its place."""
    marks: Array
    syllables: Array
    """What tells a syllable from the others, which one byte cannot."""


class Words(NamedTuple):
    """The words of some texts, in order. Offsets count in the texts joined, each behind its opener."""

    openers: list[int]
    starts: Array
    keys: Array
    """A row for the whole word, one for each stem length, and one for the pair it ends."""
    marks: Array
    initials: Array
    """The marks of each word's first character."""


def read_words(texts: Sequence[str], alphabet: Alphabet) -> Words:
    # A space before each opener, so that every text ends as the last one does.
    joined = f"  {'  '.join(texts)}{_PADDING}"
    padded = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)
    np.minimum(padded, _LAST_CODE, out=padded)
    codes = padded[1:]
    openers = list(accumulate([len(text) + 2 for text in texts[:-1]], initial=0))
    codes.put(openers, OPENER)

    kinds = alphabet.kinds.take(padded)
    letters = kinds & _LETTER
    starts = (kinds[1:] > letters[:-1]).nonzero()[0]
    sizes = (kinds[:-1] > letters[1:]).nonzero()[0] - starts
    marks = alphabet.marks.take(codes)
    gathered = np.minimum(np.bitwise_or.reduceat(marks, starts), _OPENER_MARK)

    # Eight letters are one integer: a view that advances a byte at a time reads them in place.
    eights = np.ndarray((len(codes) - 7,), "<u8", alphabet.letters.take(codes), strides=(1,))
    sizes *= _HAS_LETTER.take(gathered & _CASES)  # All numbers are one word.
    first = eights[starts] & _FIRST_BYTES.take(sizes, mode="clip")
    rest = eights[8:][starts] & _NEXT_BYTES.take(sizes, mode="clip")
    first += alphabet.syllables.take(codes.take(starts))

    keys = np.zeros((len(STEM_LENGTHS) + 2, len(starts)), np.uint64)
    whole = keys[0]
    np.multiply(first + rest * MIX, MIX, out=whole)
    np.bitwise_and(first, _STEM_BYTES, out=keys[1:-1])
    np.add(whole[:-1] * MIX, whole[1:], out=keys[-1, 1:])
    return Words(openers, starts, keys, gathered, marks.take(starts))
