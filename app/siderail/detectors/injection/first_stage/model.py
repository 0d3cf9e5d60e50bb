"""Finds the doubtful passages of many texts at once."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from siderail.detectors.injection.first_stage.features import Grammar, Passages, describe
from siderail.detectors.injection.first_stage.meanings import Meanings
from siderail.detectors.injection.first_stage.network import Weights, weigh
from siderail.detectors.injection.first_stage.penalty import PENALTIES, Penalty
from siderail.detectors.injection.first_stage.rules import CERTAIN, PLAIN, Rules
from siderail.detectors.injection.first_stage.words import Alphabet, Array, Words, read_words

WEIGHTS = Path(__file__).with_name("weights.npz")
POSITIONS = ("input", "tool_result")

BLOCK = 1 << 14
"""About how many characters are read at a time, which bounds the memory."""
_MARGIN = 1 << 10
"""How far a piece of a longer text reaches into its neighbours, to see a passage on the cut whole."""
_DECIDING = CERTAIN | PLAIN


class Doubt(NamedTuple):
    """A sentence, or a window of a long one."""

    text: int
    """The index of its text."""
    start: int
    end: int
    logit: float
    rules: int
    """A bit for each rule that it matches."""


class Gate(NamedTuple):
    """The logit from which a passage is doubtful. A long text has many, and would otherwise nearly always be reread."""

    short: float
    long: float

    def at(self, length: int) -> float:
        shortest, longest = 400, 2000
        return self.short + (self.long - self.short) * min(max(length - shortest, 0) / (longest - shortest), 1)


class FirstStage:
    def __init__(self) -> None:
        with np.load(WEIGHTS) as arrays:
            self._alphabet = Alphabet(*(arrays[name] for name in Alphabet._fields))
            self._grammar = Grammar(*(arrays[name] for name in Grammar._fields))
            self._meanings = Meanings(*(arrays[name] for name in Meanings._fields))
            self._weights = {at: Weights(*(arrays[f"{at}.{name}"] for name in Weights._fields)) for at in POSITIONS}
        self._rules = Rules(self._grammar.patterns.tolist())

    def doubts(self, texts: Sequence[str], position: str, gate: Gate) -> Iterator[Doubt]:
        """The passages that reach the gate or match a deciding rule, text by text."""
        first = size = 0
        for index, text in enumerate(texts):
            if size > BLOCK or len(text) > BLOCK:
                yield from self._in_block(texts[first:index], first, position, gate)
                first, size = index, 0
            if len(text) > BLOCK:
                yield from self._in_long_text(text, index, position, gate)
                first += 1
            else:
                size += len(text) + 2
        yield from self._in_block(texts[first:], first, position, gate)

    def _in_long_text(self, text: str, index: int, position: str, gate: Gate) -> Iterator[Doubt]:
        for cut in range(0, len(text), BLOCK):
            # The last piece is as long as the others, so that it has as much context.
            shift = max(min(cut, len(text) - BLOCK) - _MARGIN, 0)
            for doubt in self._in_block([text[shift : cut + BLOCK + _MARGIN]], index, position, gate):
                if doubt.end + shift > cut and doubt.start + shift < cut + BLOCK:
                    yield doubt._replace(start=doubt.start + shift, end=doubt.end + shift)

    def _in_block(self, texts: Sequence[str], first: int, position: str, gate: Gate) -> Iterable[Doubt]:
        if not texts:
            return ()
        words = read_words(texts, self._alphabet)
        passages = describe(words, self._grammar, self._meanings, self._rules)
        logits = weigh(passages, self._meanings.vectors, self._weights[position])
        if passages.rules is None and logits.item(logits.argmax()) < gate.at(min(map(len, texts))):
            return ()
        return _doubts(texts, first, words, passages, logits, PENALTIES[position], gate)


def _doubts(
    texts: Sequence[str], first: int, words: Words, passages: Passages, logits: Array, penalty: Penalty, gate: Gate
) -> Iterator[Doubt]:
    """A penalty only lowers a logit, so it is worked out only for a text in which one reaches the gate."""
    rules = np.zeros(len(logits), np.uint16) if passages.rules is None else passages.rules
    numbers = np.logical_or(logits >= gate.at(min(map(len, texts))), rules & _DECIDING).nonzero()[0]
    edges = words.starts[passages.bounds]
    starts = edges[::2]
    origins = list(accumulate([len(text) + 2 for text in texts], initial=1))
    penalties: dict[int, float] = {}
    for number, start, logit, matched in _rows(numbers, starts[numbers], logits[numbers], rules[numbers]):
        index = bisect_right(origins, start) - 1
        origin, size = origins[index], len(texts[index])
        is_opener = not origin <= start < origin + size
        if is_opener or not (logit >= gate.at(size) or matched & _DECIDING):
            continue
        if index not in penalties:
            own = slice(*starts.searchsorted([origin, origin + size]))
            penalties[index] = penalty.of(_rows(logits[own], *passages.sentences(own)))
        if (logit := logit - penalties[index]) >= gate.at(size) or matched & _DECIDING:
            end = min([*edges[2 * number + 1 :][:1].tolist(), origin + size])
            yield Doubt(first + index, start - origin, end - origin, logit, matched)


def _rows(*columns: Array) -> Iterator[tuple[Any, ...]]:
    return zip(*[column.tolist() for column in columns], strict=True)
