"""Finds values that are known beforehand, by exact match."""

from collections.abc import Iterable, Sequence

from ahocorasick_rs import AhoCorasick, MatchKind
from propcache import cached_property

from siderail import jsonio
from siderail.detectors.span import Span

_FEW = 200  # up to so many plain searches are quicker than building the automaton


class ExactValues:
    def __init__(self, values: Iterable[str]) -> None:
        self._values = list(values)

    @cached_property
    def _matcher(self) -> AhoCorasick:
        return AhoCorasick(list(map(jsonio.plain, self._values)), MatchKind.LeftmostLongest)

    def scan(self, texts: Sequence[str]) -> dict[int, list[Span]]:
        if len(self._values) * len(texts) <= _FEW and not any(
            value in text for text in texts for value in self._values
        ):
            return {}
        return {index: spans for index, text in enumerate(texts) if (spans := self._spans(text))}

    def _spans(self, text: str) -> list[Span]:
        found = self._matcher.find_matches_as_indexes(jsonio.plain(text))
        return [Span(start, end, "") for _, start, end in found if not _within_word(text, start, end)]


def _within_word(text: str, start: int, end: int) -> bool:
    """Whether the match is part of a longer word or number, as `Ann` is of `Annual`."""
    edges = (text[max(start - 1, 0) : start + 1], text[end - 1 : end + 1])
    return any(len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit()) for pair in edges)
