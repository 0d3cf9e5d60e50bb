from typing import NamedTuple

misses = []


class Scale(NamedTuple):
    share: float
    """Of each trial's time or count."""
    timed: bool
    """Whether latencies are held to their limits, which takes an idle machine."""

    def within(self, measured, limit):
        """A miss goes into its table like any figure, and fails the run at the end."""
        if self.timed and measured > limit:
            misses.append(f"{measured:,.1f} is over its limit of {limit:,}")
        return measured


FULL, QUICK = Scale(1, timed=True), Scale(0.1, timed=False)
