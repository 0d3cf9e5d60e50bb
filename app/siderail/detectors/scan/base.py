"""The base of the detectors that read through colour codes, line numbers, grep prefixes and diff markers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from siderail.detectors.span import Span, merge
from siderail.detectors.text.decorations import clear_of_decorations, undecorated
from siderail.detectors.text.view import View

_RETRIES = 8  # If no cut is found after so many, nothing is released yet.


class TextDetector(ABC):
    """Implements `Detector`. Subclasses see a decorated text without its decorations."""

    literal_kinds: frozenset[str] = frozenset()
    """Kinds that are also looked for in the text as given, since a user's pattern may aim at a decoration."""

    @abstractmethod
    def _scan(self, texts: Sequence[str]) -> dict[int, list[Span]]: ...

    @abstractmethod
    def _stable_length(self, text: str) -> int: ...

    def scan(self, texts: Sequence[str]) -> dict[int, list[Span]]:
        views: list[tuple[int, View]] = []
        for index, text in enumerate(texts):
            if ("\n" in text or "\x1b" in text or "\\" in text) and (forms := undecorated(text)):
                views += [(index, view) for view in forms]
        if not views:
            return self._scan(texts)
        decorated = {index for index, _ in views}
        skipped = () if self.literal_kinds else decorated
        found = self._scan(["" if index in skipped else text for index, text in enumerate(texts)])
        for index in decorated & found.keys():
            found[index] = [span for span in found[index] if span.kind in self.literal_kinds]
        for position, spans in self._scan([view.text for _, view in views]).items():
            index, view = views[position]
            in_source = [Span(*view.source_span(start, end), kind) for start, end, kind in spans]
            found[index] = merge(found.get(index, []) + in_source)
        return {index: spans for index, spans in sorted(found.items()) if spans}

    def stable_length(self, text: str) -> int:
        limit = clear_of_decorations(text, len(text))
        for _ in range(_RETRIES):
            head = text[:limit]
            cuts = [self._stable_length(head)]
            if views := undecorated(head):
                cuts += [view.source_span(cut := self._stable_length(view.text), cut)[0] for view in views]
            cut = min(cuts)
            limit = clear_of_decorations(text, cut, growing=False)
            if limit == cut and len(set(cuts)) == 1:
                return cut
        return 0
