"""The penalty for a text with many uncertain sentences, each of which is one more chance of a false alarm."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np


class Penalty(NamedTuple):
    uncertain: tuple[float, float]
    """The logits between which a sentence counts. Bland ones do not, or padding would hide an injection."""
    words: Sequence[int]
    logits: Sequence[float]
    """What is taken off where the uncertain sentences have that many `words`."""

    def of(self, passages: Iterable[tuple[float, int, int]]) -> float:
        """For a text with these passages: each one's logit, and the number and size of its sentence."""
        least, most = self.uncertain
        # A sentence counts by its highest window, and a repeated one counts once.
        highest = {sentence: (logit, size) for logit, sentence, size in sorted(passages)}
        words = sum(size for logit, size in set(highest.values()) if least < logit < most)
        return float(np.interp(words, self.words, self.logits)) if words > self.words[0] else 0.0


PENALTIES = {
    "input": Penalty((-6.5, 2.0), (22, 48, 100), (0.0, 1.6, 3.4)),
    "tool_result": Penalty((-4.5, 3.0), (30, 90, 300), (0.0, 1.3, 2.6)),
}
