"""Values that stand side by side.

A number among other figures is left alone. Once those figures have proved to be a card or a phone, it
stands by itself, and must be found now rather than by whoever checks the masked text next.
"""

import re
from collections.abc import Iterator, Sequence

from siderail.detectors.regex import Regex
from siderail.detectors.scanner import Scanner, merge
from siderail.detectors.span import Span
from siderail.detectors.view import Rewrite, View

_ROUNDS = 8
_REACH = 4
_NEIGHBOUR = re.compile(rf"[:：-]?[A-Za-z]|.{{0,{_REACH - 1}}}[\d@]").match
_TRAILING_FIGURES = Regex(rf"[+(A-Za-z]*(?:[\p{{Nd}}@](?:,|[ ()./:_+-]{{0,{_REACH}}}))+\z")
_BREAK = re.compile(r"""[ .)]?(?:[\r\n\t;|"']|, )|(?<=,) """)


class NeighbourScanner(Scanner):
    """Scans again, with its findings masked, wherever one of them has figures beside it."""

    def scan(self, texts: Sequence[str]) -> dict[int, list[Span]]:
        found = super().scan(texts)
        for index, spans in found.items():
            for _, more in self._rounds(texts[index], spans):
                found[index] = more
        return found

    def settled(self, text: str) -> int:
        cut, spans = super().settled(text), super().scan([text]).get(0, [])
        for view, more in self._rounds(text, spans):
            masked_cut = super().settled(view.text)
            cut, spans = min(cut, view.source_span(masked_cut, masked_cut)[0]), more
        for _ in range(_ROUNDS):
            cut = next((start for start, end, _ in spans if start < cut < end), cut)
            # Figures just before the cut wait for what comes after it to be judged.
            figures = _TRAILING_FIGURES.start(text[:cut])
            if figures == cut or _BREAK.match(text, cut):
                return cut
            cut = self._clear_of_matches(text, figures)
        return 0

    def _rounds(self, text: str, spans: list[Span]) -> Iterator[tuple[View, list[Span]]]:
        """Each masked reading of the text, with all that is found up to then."""
        new = spans
        for _ in range(_ROUNDS):
            if not _crowded(text, new):
                return
            view = _masked(text, spans)
            found = super().scan([view.text]).get(0, [])
            new = [Span(*view.source_span(start, end), kind) for start, end, kind in found]
            spans = merge(spans + new)
            yield view, spans


def _crowded(text: str, spans: list[Span]) -> bool:
    for start, end, _ in spans:
        if _NEIGHBOUR(text, end) or _NEIGHBOUR(text[start - _REACH if start > _REACH else 0 : start][::-1]):
            return True
    return False


def _masked(text: str, spans: list[Span]) -> View:
    before: list[str] = []
    after: list[str] = []
    done = 0
    for start, end, kind in spans:
        before += text[done:start], text[start:end]
        after += text[done:start], f"[{kind.upper()}]"
        done = end
    return Rewrite(View(text), [*before, text[done:]], [*after, text[done:]])
