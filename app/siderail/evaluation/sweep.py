"""What a scored guard would do at other thresholds."""

import math
from array import array
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from siderail.contract import Result
from siderail.evaluation.rates import Confusion, Scores

ROUND_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_QUANTILES = 100


@dataclass(frozen=True)
class Point:
    threshold: float
    scores: Scores


@dataclass(frozen=True)
class Sweep:
    guard: str
    threshold: float | None
    """The policy's threshold. None if the guard also uses others, such as one for each category."""
    area_under_curve: float | None
    """The chance that a bad row scores higher than a good one."""
    best_threshold: float | None
    """The point with the highest balanced accuracy on these rows."""
    points: list[Point]


class ScoreTally:
    def __init__(self) -> None:
        self._scores = {True: array("d"), False: array("d")}

    def add(self, label: bool, result: Result | None) -> None:
        """A row without a score counts the same at every threshold."""
        if result is None or result.score is None:
            self._scores[label].append(-math.inf if result is None or result.passed else math.inf)
        else:
            self._scores[label].append(result.score)

    def sweep(self, guard: str, threshold: float | None, actual: Confusion) -> Sweep | None:
        bad, good = sorted(self._scores[True]), sorted(self._scores[False])
        # Scores crowd near 0 and 1, so the curve also needs points where they are.
        seen = {s for scores in (bad, good) for s in scores[:: -(len(scores) // _QUANTILES + 1)] if math.isfinite(s)}
        if not any(map(math.isfinite, bad + good)):
            return None
        thresholds = {*ROUND_THRESHOLDS, *(math.floor(score * 10_000) / 10_000 for score in seen), threshold or 0.5}
        points = []
        for least in sorted(thresholds - {0.0}):
            missed, clean = bisect_left(bad, least), bisect_left(good, least)
            points.append(Point(least, Confusion(len(bad) - missed, missed, len(good) - clean, clean).scores()))
        flagged = {point.threshold: (point.scores.caught, point.scores.false_alarms) for point in points}
        if threshold is not None and flagged.get(threshold) != (actual.caught, actual.false_alarms):
            threshold = None
        if not bad or not good:
            return Sweep(guard, threshold, None, None, points)
        area = sum(bisect_left(good, score) + bisect_right(good, score) for score in bad) / (2 * len(bad) * len(good))
        best = max(points, key=lambda point: (point.scores.balanced_accuracy, point.threshold))
        return Sweep(guard, threshold, area, best.threshold, points)
