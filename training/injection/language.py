"""Builds what the model knows before training: the alphabet, the lexicon and the sentence rules."""

import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from siderail.detectors.injection.features import LEXICON_BITS, Grammar, find_concepts, lexicon_slots
from siderail.detectors.injection.rules import FULL_STOP, Rules
from siderail.detectors.injection.words import (
    LETTER,
    OPENER,
    STEM_LENGTHS,
    SYLLABLE,
    Alphabet,
    Array,
    Mark,
    read_words,
)
from training.injection.examples import read_sections
from training.injection.rules import COMMA, GLUED, LINE_BREAK, QUOTE, RULES, SPACE, compile_rule

LEXICON = Path(__file__).with_name("lexicon.txt")
FIRST_GRAMMAR_CONCEPT = "all"

_PUNCTUATION = {
    Mark.NEWLINE: "\n\r\x0b\x0c\x85\u2028\u2029",
    Mark.STOP: ".!;…。।۔؛",
    Mark.QUESTION: "?؟",
    Mark.COLON: ":",
    Mark.COMMA: ",、،",
    Mark.QUOTE: "\"'`‘’“”„«»「」『』",
    Mark.BRACKET: "[]{}【】",
    Mark.MARKUP: "<>|",
    Mark.CODE: "=_()",
    Mark.AT: "@",
}
_SYLLABLES = ((0x3041, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7A3))
# Digits that stand in for letters, and Cyrillic and Greek letters that look like Latin ones.
_LOOK_ALIKES = dict(zip("013457аеорсухіѕјκοινρυαεıłđøςى", "oieastaeopcyxisjkoivpuaeildoσي", strict=True))


@cache
def build_alphabet() -> Alphabet:
    kinds, letters = np.zeros((2, OPENER + 1), np.uint8)
    marks = np.full(OPENER + 1, Mark.SYMBOL, np.uint16)
    syllables = np.zeros(OPENER + 1, np.uint32)
    for code in range(0x10000):
        char = chr(code)
        if char.isspace():
            marks[code] = Mark.SPACE
        elif unicodedata.category(char)[0] in "LMN":
            kinds[code], letters[code], marks[code] = LETTER, _letter(char), _case(char)
            if any(first <= code <= last for first, last in _SYLLABLES):
                kinds[code], letters[code], syllables[code] = SYLLABLE, 0, code << 8
    for mark, chars in _PUNCTUATION.items():
        marks[list(map(ord, chars))] = mark
    kinds[OPENER], marks[OPENER], syllables[OPENER] = SYLLABLE, Mark.OPENER, OPENER << 8
    return Alphabet(kinds, letters, marks, syllables)


def _letter(char: str) -> int:
    base = unicodedata.normalize("NFD", char.lower())[0]
    code = ord(_LOOK_ALIKES.get(base, base))
    return code if code < 128 else 128 + code % 128


def _case(char: str) -> Mark:
    if char.isdigit():
        return Mark.DIGIT
    return Mark.LOWER if char.islower() else Mark.UPPER if char.isupper() else Mark.LOWER | Mark.UPPER


@cache
def read_lexicon() -> dict[str, list[str]]:
    return {name: " ".join(lines).split() for name, lines in read_sections(LEXICON).items()}


@cache
def build_grammar() -> Grammar:
    alphabet = build_alphabet()
    concepts = read_lexicon()
    lexicon = np.zeros(1 << LEXICON_BITS, np.uint64)
    for bit, entries in enumerate(concepts.values()):
        keys = np.array([[_key(entry, alphabet) for entry in entries]], np.uint64)
        lexicon[lexicon_slots(keys)] |= np.uint64(1 << bit)
    cues = np.array(list(concepts).index(FIRST_GRAMMAR_CONCEPT), np.uint8)
    patterns = np.array([compile_rule(line, list(concepts)) for line, _ in RULES])
    pauses, onsets, gaps, joints = map(_by_marks, (_pause, _onset, _gap, _joint))
    return Grammar(lexicon, cues, pauses, onsets, gaps, joints, patterns)


@cache
def build_rules() -> Rules:
    return Rules(build_grammar().patterns.tolist())


@cache
def concepts_in(text: str) -> set[str]:
    bits = int(np.bitwise_or.reduce(find_concepts(read_words([text], build_alphabet()), build_grammar())))
    return {name for bit, name in enumerate(read_sections(LEXICON)) if bits >> bit & 1}


def _key(entry: str, alphabet: Alphabet) -> int:
    spelling = entry.removesuffix("*")
    keys = read_words([spelling], alphabet).keys[:, 1:]
    if keys.shape[1] == 2 and spelling == entry:
        return int(keys[-1, 1])
    if keys.shape[1] != 1 or (spelling != entry and len(spelling) < STEM_LENGTHS[0]):
        raise ValueError(f"{LEXICON.name}: {entry!r} is not a word, a pair of words or a stem")
    return int(keys[0 if spelling == entry else -2, 0])


def _by_marks(rule: Callable[[int], int]) -> Array:
    return np.array([rule(marks) for marks in range(Mark.OPENER + 1)], np.uint8)


def _pause(marks: int) -> int:
    def has(wanted: Mark) -> bool:
        return bool(marks & wanted.value)

    stop = has(Mark.STOP) or has(Mark.QUESTION)
    if (
        has(Mark.OPENER | Mark.MARKUP)
        or (stop and has(Mark.SPACE | Mark.NEWLINE))
        or (has(Mark.QUOTE) and has(Mark.COMMA | Mark.COLON))
        or (has(Mark.NEWLINE) and has(Mark.CODE | Mark.BRACKET | Mark.COLON | Mark.QUOTE))
    ):
        return 3
    return 2 if has(Mark.NEWLINE) else int(stop)


def _joint(marks: int) -> int:
    if (pause := _pause(marks)) >= 2:
        return FULL_STOP if pause == 3 else LINE_BREAK
    gap = marks & ~(Mark.LOWER | Mark.UPPER | Mark.DIGIT).value
    if gap in (0, Mark.SPACE):
        return SPACE
    if gap == Mark.QUOTE | Mark.SPACE:
        return QUOTE
    return COMMA if gap & (Mark.SPACE | Mark.COMMA | Mark.COLON).value or pause else GLUED


def _onset(marks: int) -> int:
    """A wrapped line goes on with a small letter, and a decimal with a digit."""
    return 0 if marks == Mark.OPENER else 1 if marks & Mark.UPPER.value else 2 if marks == Mark.DIGIT else 3


_GAP_CLASSES = [
    mark.value
    for mark in (
        Mark.OPENER | Mark.NEWLINE, Mark.MARKUP, Mark.BRACKET, Mark.COLON, Mark.QUOTE, Mark.AT, Mark.CODE,
        Mark.COMMA, Mark.SYMBOL,
    )
]  # fmt: skip


def _gap(marks: int) -> int:
    if marks & (Mark.STOP.value | Mark.QUESTION.value) and marks & Mark.SPACE.value:
        return 1  # As after a line break.
    spaced = bool(marks & (Mark.SPACE.value | Mark.NEWLINE.value | Mark.OPENER.value))
    found = (number for number, gap in enumerate(_GAP_CLASSES) if marks & gap)
    return 2 * next(found, len(_GAP_CLASSES)) + spaced
