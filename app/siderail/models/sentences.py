"""Where the sentences of a text are."""

import re
from collections.abc import Iterator

_END = re.compile(r"""[.!?]["'”’)\]]{0,2}(?=\s)|[。！？\n]""")
# An initial, a title or an item's number ends in a full stop too.
_NO_END = re.compile(
    r"(?:\b(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Jr|Sr|No|Sen|Rep|Gov|Gen|Lt|Sgt|Inc|Ltd|Co|vs|approx"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^\s*\d{1,2})\.$"
)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each, without the space around it."""
    start = 0
    for match in _END.finditer(text):
        end = match.end()
        if match[0] != "." or not _NO_END.search(text[max(start, end - 12) : end]):
            yield from _trimmed(text, start, end)
            start = end
    yield from _trimmed(text, start, len(text))


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if kept := text[start:end].lstrip():
        yield end - len(kept), end - len(kept) + len(kept.rstrip())
