"""Where a placeholder is part of a link. Its value would go to that link's host, with no click if it is an image.

Two kinds of link give nothing away: one that only mails or calls the value, and one that came with the value in it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from siderail.detectors.links.regions import link_regions
from siderail.engine.payload.rewrite import splice
from siderail.engine.payload.selection import NodeSpan, Selection

_LONGEST = 4096

# An HTTP library escapes a space in a URL, so such an argument is a link from end to end.
_WHOLE_LINK = re.compile(r"\s*[a-z][a-z\d+.-]*://", re.IGNORECASE)
_LINK_NAME = re.compile("url|uri|link|href|endpoint", re.IGNORECASE)

_URL = re.compile(r"""https?://[^\s"'<>()`]+""")
_OPENING = re.compile(r"""\]\(<?|<a\s+href=["']|[(<*_"'`]*""")
_CLOSING = "\"'`>)*_.,;:!?"
_DIRECT = re.compile(r"(?:mailto|tel):\[X+\](?:[?&](?:subject|body)=[\w%+.,!-]*)*", re.IGNORECASE)


@dataclass
class Link:
    text: str
    """The text that it is in."""
    start: int
    end: int
    """Its address, without the markup and the punctuation around it."""
    spans: list[NodeSpan]
    """Its placeholders."""
    is_direct: bool
    """Whether it is a `mailto:` or `tel:` whose whole target is its one placeholder."""

    def filled(self, values: Mapping[NodeSpan, str]) -> str | None:
        """The address with its placeholders' values, if all are known."""
        if self.end - self.start > _LONGEST or not all(span in values for span in self.spans):
            return None
        edits = ((span.start - self.start, span.end - self.start, values[span]) for span in self.spans)
        return splice(self.text[self.start : self.end], edits)


def links_around(selection: Selection, placeholders: Sequence[NodeSpan]) -> Iterator[Link]:
    for name, text, spans in _by_text(selection, placeholders):
        # Each in the one spelling that `link_regions` knows.
        plain = splice(text, ((start, end, f"[{'X' * (end - start - 2)}]") for _, _, start, end, _ in spans))
        regions = [(0, len(text))] if _LINK_NAME.search(name[-40:]) and _WHOLE_LINK.match(text) else link_regions(plain)
        for start, end, inside in _holding(regions, spans):
            opening = _OPENING.match(plain, start, end)
            start = opening.end() if opening else start
            end = start + len(plain[start:end].rstrip(_CLOSING))
            yield Link(text, start, end, inside, _DIRECT.fullmatch(plain, start, end) is not None)


def urls_around(selection: Selection, values: Sequence[NodeSpan]) -> Iterator[str]:
    """The web addresses that hold these values, before they are masked."""
    for _, text, spans in _by_text(selection, values):
        if "://" in text:
            for start, end, _ in _holding([url.span() for url in _URL.finditer(text)], spans):
                yield text[start:end].rstrip(_CLOSING)


def _by_text(selection: Selection, spans: Sequence[NodeSpan]) -> Iterator[tuple[str, str, list[NodeSpan]]]:
    """Each text with its key and its spans."""
    for (node, in_key), group in groupby(spans, lambda span: span[:2]):
        name = str(selection.document.names[node])
        yield name, name if in_key else selection.texts[node], list(group)


def _holding(regions: list[tuple[int, int]], spans: list[NodeSpan]) -> Iterator[tuple[int, int, list[NodeSpan]]]:
    """The regions in which spans start, with those spans."""
    edges = [edge for region in regions for edge in region]
    for index, inside in groupby(spans, lambda span: bisect_right(edges, span.start)):
        if index % 2:
            yield edges[index - 1], edges[index], list(inside)
