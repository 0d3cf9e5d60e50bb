from typing import NamedTuple


class Scale(NamedTuple):
    share: float
    """Of each trial's time or count."""
    timed: bool
    """Whether latencies are held to their limits, which takes an idle machine."""

    def within(self, measured, limit):
        assert not self.timed or measured <= limit, f"{measured:.1f} is over the limit of {limit}"
        return measured


FULL, QUICK = Scale(1, timed=True), Scale(0.1, timed=False)
