"""Cuts long prose into overlapping excerpts, between its sentences."""

import re
from collections.abc import Iterator

from siderail.detectors.span import LOOKBEHIND

LONG = 16 * 1024
_STEP = 4096
_AHEAD = 512
_NEAR = 1024
_BETWEEN_SENTENCES = re.compile(r"\.(?<=[a-z]{3}\.)\s{1,2}(?=[A-Z][a-z]* [a-z])")


def excerpts(text: str) -> Iterator[tuple[int, int, int, int]]:
    """Stretches that cover the text, each with its context: (from, start, end, to). What is not prose is not cut."""
    start, position = 0, _STEP
    while position < len(text):
        if between := _BETWEEN_SENTENCES.search(text, position, position + _NEAR):
            yield max(start - LOOKBEHIND, 0), start, between.end(), between.end() + _AHEAD
            start = position = between.end()
        position += _STEP
    yield max(start - LOOKBEHIND, 0), start, len(text), len(text)
