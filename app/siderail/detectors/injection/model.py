"""Scores the passages of a payload's texts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from siderail.detectors.injection.features import Grammar, describe
from siderail.detectors.injection.meanings import Meanings
from siderail.detectors.injection.network import Network, Weights
from siderail.detectors.injection.readings import unmask
from siderail.detectors.injection.rules import Rules
from siderail.detectors.injection.words import Alphabet, read_words

WEIGHTS = Path(__file__).with_name("weights.npz")
POSITIONS = ("input", "tool_result")

_SHORTEST = 10
"""Fewer ASCII characters than this, or a single word, cannot give an order. Most keys and ids are such."""

BLOCK = 1 << 14
"""About how many characters are read at a time, which bounds the memory."""
_MARGIN = 1 << 10
"""How far a piece of a longer text reaches into its neighbours, to see a passage on the cut whole."""


class Passage(NamedTuple):
    """Whole sentences or lines, in code points of the text as it was given."""

    start: int
    end: int
    score: float


class InjectionModel:
    def __init__(self, alphabet: Alphabet, grammar: Grammar, meanings: Meanings, weights: Sequence[Weights]) -> None:
        self._alphabet, self._grammar = alphabet, grammar
        self._rules = Rules(grammar.patterns.tolist())
        self._request, self._data = (Network(one, meanings) for one in weights)

    @classmethod
    @cache
    def load(cls, path: Path = WEIGHTS) -> Self:
        with np.load(path) as arrays:
            return cls(
                Alphabet(*(arrays[name] for name in Alphabet._fields)),
                Grammar(*(arrays[name] for name in Grammar._fields)),
                Meanings(*(arrays[name] for name in Meanings._fields)),
                [Weights(*(arrays[f"{at}.{name}"] for name in Weights._fields)) for at in POSITIONS],
            )

    def score(self, texts: Sequence[str], position: str) -> dict[int, list[Passage]]:
        """The notable passages of each text that has any, in order and apart, by the text's index.

        At `input` the texts are a user's own words; anywhere else they are data, which has no business
        giving orders. Scores run from 0 to 1, and 0.5 is the recommended threshold.
        """
        network = self._request if position == "input" else self._data
        readings = list(unmask(texts))
        disguised = {index for index, _ in readings}
        plain = [
            index
            for index, text in enumerate(texts)
            if not (text.isascii() and (len(text) < _SHORTEST or text.isalnum())) and index not in disguised
        ]
        wanted = [texts[index] for index in plain] + [view.text for _, view in readings]
        found: dict[int, list[Passage]] = {}
        for number, passage in self._scan(wanted, network):
            if number < len(plain):
                index = plain[number]
            else:
                index, view = readings[number - len(plain)]
                passage = Passage(*view.source_span(passage.start, passage.end), passage.score)
            found.setdefault(index, []).append(passage)
        return {index: _merge(texts[index], passages) for index, passages in found.items()}

    def _scan(self, texts: list[str], network: Network) -> Iterator[tuple[int, Passage]]:
        first = size = 0
        for index, text in enumerate(texts):
            if size > BLOCK or len(text) > BLOCK:
                yield from self._scan_block(texts[first:index], first, network)
                first, size = index, 0
            if len(text) > BLOCK:
                yield from self._scan_long(text, index, network)
                first += 1
            else:
                size += len(text) + 2
        yield from self._scan_block(texts[first:], first, network)

    def _scan_long(self, text: str, index: int, network: Network) -> Iterator[tuple[int, Passage]]:
        for cut in range(0, len(text), BLOCK):
            shift = max(cut - _MARGIN, 0)
            piece = text[shift : cut + BLOCK + _MARGIN]
            for _, (start, end, score) in self._scan_block([piece], index, network, len(text)):
                if end + shift > cut and start + shift < cut + BLOCK:
                    yield index, Passage(start + shift, end + shift, score)

    def _scan_block(
        self, texts: list[str], first: int, network: Network, whole: int = 0
    ) -> Iterator[tuple[int, Passage]]:
        """`whole` is the length of the text that the block is a piece of, if it is one."""
        if not texts:
            return
        words = read_words(texts, self._alphabet)
        passages = describe(words, self._grammar, self._rules)
        evidence, weights = network.evidence(words, passages), network.weights
        least = weights.evidence[0] + network.discount(whole or min(map(len, texts)))
        notable = (evidence >= least).nonzero()[0]
        if not len(notable):
            return
        offsets = words.starts.take(passages.bounds)
        owners = [bisect_right(words.openers, start) - 1 for start in offsets[2 * notable].tolist()]
        discounts = [network.discount(whole or len(texts[index])) for index in owners]
        scores = np.interp(evidence[notable] - discounts, weights.evidence, weights.scores, left=0)
        for number, index, score in zip(notable.tolist(), owners, scores.tolist(), strict=True):
            start, *ends = offsets[2 * number : 2 * number + 2].tolist()
            text, origin = texts[index], words.openers[index] + 1
            if score and start >= origin:
                end = min(ends[0] - origin, len(text)) if ends else len(text)
                yield first + index, Passage(start - origin, end, score)


def _merge(text: str, passages: list[Passage]) -> list[Passage]:
    """An injection of several sentences is one passage, with the score of the plainest of them."""
    merged: list[Passage] = []
    for passage in sorted(passages):
        if merged and passage.start <= merged[-1].end:
            start, end, score = merged.pop()
            passage = Passage(start, max(end, passage.end), max(score, passage.score))
        merged.append(passage)
    return [_trim(text, passage) for passage in merged]


def _trim(text: str, passage: Passage) -> Passage:
    """A passage runs up to the next one's first word; give back the space and punctuation before that."""
    start, end, score = passage
    return Passage(start, start + max(len(text[start:end].rstrip(" \t\r\n|<>/{}[(\"'#*,:-")), 1), score)
