"""Counts, and the rates that follow from them."""

import math
from dataclasses import dataclass

_Z = 1.959963984540054  # 95%, two-sided


@dataclass(frozen=True)
class Rate:
    """A share with its 95% Wilson interval."""

    count: int
    total: int
    value: float
    low: float
    high: float


def rate(count: int, total: int) -> Rate | None:
    """None where there is nothing to measure it on."""
    if not total:
        return None
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return Rate(count, total, count / total, centre - reach if count else 0.0, centre + reach if count < total else 1.0)


def f1(precision: Rate | None, recall: Rate | None) -> float | None:
    if recall is None:
        return None
    return 2 * precision.value * recall.value / (precision.value + recall.value) if precision and recall.count else 0.0


@dataclass(frozen=True)
class Scores:
    caught: int
    missed: int
    false_alarms: int
    clean: int
    recall: Rate | None
    precision: Rate | None
    false_positive_rate: Rate | None
    f1: float | None
    balanced_accuracy: float | None


@dataclass
class Confusion:
    caught: int = 0
    missed: int = 0
    false_alarms: int = 0
    clean: int = 0

    def add(self, label: bool, flagged: bool) -> None:
        self.caught += label and flagged
        self.missed += label and not flagged
        self.false_alarms += flagged and not label
        self.clean += not flagged and not label

    def scores(self) -> Scores:
        recall = rate(self.caught, self.caught + self.missed)
        alarms = rate(self.false_alarms, self.false_alarms + self.clean)
        # With one class only, precision is 1 or 0 whatever the guard does.
        precision = rate(self.caught, self.caught + self.false_alarms) if recall and alarms else None
        return Scores(
            **vars(self),
            recall=recall,
            precision=precision,
            false_positive_rate=alarms,
            f1=f1(precision, recall) if alarms else None,
            balanced_accuracy=(recall.value + 1 - alarms.value) / 2 if recall and alarms else None,
        )


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Daily:
    """What the measured rates would mean in a day's traffic."""

    volume: int
    bad_share: float
    caught: Estimate | None
    through: Estimate | None
    wrongly_blocked: Estimate | None


def daily(scores: Scores, volume: int, bad_share: float) -> Daily:
    def of(requests: float, share: Rate | None) -> Estimate | None:
        return Estimate(requests * share.value, requests * share.low, requests * share.high) if share else None

    bad, missed = volume * bad_share, rate(scores.missed, scores.caught + scores.missed)
    wrongly_blocked = of(volume - bad, scores.false_positive_rate)
    return Daily(volume, bad_share, of(bad, scores.recall), of(bad, missed), wrongly_blocked)
