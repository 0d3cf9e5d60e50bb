"""Turns a passage's evidence into a score, in the light of the rest of its text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from siderail.detectors.injection.rules import CERTAIN, PLAIN

Weighed = tuple[float, int, int, int]
"""A passage's evidence, the number and the size of its sentence, and its rules."""


class Calibration(NamedTuple):
    """One position's settings. Evidence is in logits."""

    doubtful: Sequence[float]
    """The evidence between which a sentence is doubtful. One with less is bland."""
    discounts: Sequence[float]
    """What is taken off the evidence, by the number of words in the text's doubtful sentences."""
    evidence: Sequence[float]
    scores: Sequence[float]
    """The score at each value of `evidence`, with straight lines between them.

    The first is the least that is reported. The plain rule gets at least the second, and the certain rule
    the last but one.
    """

    def discounted(self, passages: Sequence[Weighed]) -> list[float]:
        """The evidence of one text's passages, of which the bland ones may be left out.

        Each doubtful sentence is one more chance of a false alarm, so a text with many needs more evidence.
        Length alone counts for nothing, or padding would hide an injection.
        """
        least, most = self.doubtful
        # A sentence counts by its highest window, and a repeated one counts once.
        highest = {sentence: (value, size) for value, sentence, size, _ in sorted(passages)}
        words = sum(size for value, size in set(highest.values()) if least < value < most)
        discount = self.discounts[min(words, len(self.discounts) - 1)]
        return [
            max(value, self.evidence[-2 if rules & CERTAIN else 1]) if rules & (CERTAIN | PLAIN) else value - discount
            for value, _, _, rules in passages
        ]

    def score(self, evidence: float) -> float:
        return float(np.interp(evidence, self.evidence, self.scores))
