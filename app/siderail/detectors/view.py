"""A rewritten copy of a text that can say where each of its stretches came from."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate


class View:
    """A text as it was given. Rewrites stack on top of it."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """The shortest stretch of the original that gave rise to `text[start:end]`."""
        return start, end

    def head(self, length: int) -> "View":
        """The first characters alone."""
        return Rewrite(self, [self.text[:length]], [self.text[:length]])

    def rewrite(self, pattern: re.Pattern[str], replace: Callable[[str], str]) -> "View":
        """Replace each match of a pattern whose only group is the whole match."""
        before = pattern.split(self.text)
        found = before[1::2]
        replacements = {piece: replace(piece) for piece in set(found)}
        if all(old == new for old, new in replacements.items()):
            return self
        after = before.copy()
        after[1::2] = map(replacements.__getitem__, found)
        return Rewrite(self, before, after)


class Rewrite(View):
    """Another view, cut into pieces: even ones are kept, odd ones are replaced as a whole."""

    __slots__ = ("_after", "_base", "_before", "_offsets")

    def __init__(self, base: View, before: Sequence[str], after: Sequence[str]) -> None:
        self.text = "".join(after)
        self._base, self._before, self._after = base, before, after
        self._offsets: tuple[list[int], list[int]] | None = None

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        first = self._origin(start)[0]
        return self._base.source_span(first, self._origin(end - 1)[1] if end > start else first)

    def _origin(self, index: int) -> tuple[int, int]:
        if self._offsets is None:  # Most views hold no finding and are never asked.
            self._offsets = _starts(self._before), _starts(self._after)
        old, new = self._offsets
        if index >= len(self.text):
            return old[-1], old[-1]
        piece = bisect_right(new, index) - 1
        if piece % 2:
            return old[piece], old[piece + 1]
        position = old[piece] + index - new[piece]
        return position, position + 1


def _starts(pieces: Sequence[str]) -> list[int]:
    return list(accumulate(map(len, pieces), initial=0))
