"""Patterns over a text's concepts, such as an override, then "previous", then "instructions"."""

from collections.abc import Sequence

import numpy as np

from siderail.detectors.injection.words import Array
from siderail.detectors.regex import Regex, RegexSet

FIRST_CONCEPT = 32
"""Each word is two bytes: how it joins the one before (below this), and its concept (from this on)."""
FULL_STOP = 3

# The states of one automaton for all rules multiply: it fills 30 MB and keeps building more on new text.
_GROUPS = 10


class Rules:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._groups = [RegexSet(patterns[first::_GROUPS]) for first in range(_GROUPS)]
        self._each = [Regex(pattern) for pattern in patterns]

    def matches(self, joints: Array, concepts: Array) -> Array | None:
        """For each word, a bit for each rule with a match that ends there. None if there is no match."""
        spelling = np.empty(2 * len(concepts) + 1, np.uint8)
        spelling[0], spelling[2::2], spelling[1::2] = FULL_STOP, joints, concepts + FIRST_CONCEPT
        spelling[-1] = FULL_STOP
        data = spelling.tobytes()
        matching = [
            first + _GROUPS * number for first, group in enumerate(self._groups) for number in group.matching(data)
        ]
        if not matching:
            return None
        bits = np.zeros(len(concepts), np.uint64)
        for rule in matching:
            lasts = [-1]
            while (end := self._each[rule].search(data, 2 * lasts[-1] + 2)[1]) > 0:
                lasts.append(end // 2 - 1)
            bits[lasts[1:]] |= np.uint64(1 << rule)
        return bits
