"""Cuts a long text into overlapping excerpts, between sentences or at empty lines."""

import re
from collections.abc import Iterator

from siderail.detectors.span import LOOKBEHIND

LONG = 16 * 1024
_STEP = 4096
_AHEAD = 512
_NEAR = 1024
_PAUSE = re.compile(r"[.\n](?:(?<=[a-z]{3}\.)\s{1,2}(?=[A-Z][a-z]* [a-z])|(?<=\n)\r?\n)")


def excerpts(text: str) -> Iterator[tuple[int, int, int, int]]:
    """Stretches that cover the text, each with its context: (from, start, end, to). Logs and data stay whole."""
    start, position = 0, _STEP
    while position < len(text):
        if between := _PAUSE.search(text, position, position + _NEAR):
            yield max(start - LOOKBEHIND, 0), start, between.end(), between.end() + _AHEAD
            start = position = between.end()
        position += _STEP
    yield max(start - LOOKBEHIND, 0), start, len(text), len(text)
