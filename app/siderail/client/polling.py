"""When to check a pending call again, and what each answer means. The caller sleeps and sends."""

from collections.abc import Iterator
from time import monotonic

from siderail.client.verdicts import Failure, degraded
from siderail.contract import Verdict

_TRANSIENT_CAUSES = ("timeout", "store", "unavailable")


class ApprovalPoll:
    """
    for pause in poll:
        sleep(pause)
        poll.accept(check(approval=poll.approval))
    """

    verdict: Verdict

    def __init__(self, timeout: float, interval: float, approval: str | None = None, resumed: bool = False) -> None:
        """With `resumed` or an `approval`, the call has waited before, and a reviewer may have decided already."""
        self.approval = approval
        """The id to send with the next check. None once the call no longer waits."""
        self._deadline, self._interval = monotonic() + timeout, interval
        self._resumed, self._is_first = resumed or approval is not None, True

    def __iter__(self) -> Iterator[float]:
        """The seconds to sleep before each check."""
        is_unsent = self._resumed and self.approval is None
        yield 0
        if is_unsent and self.approval:  # the first check only found the approval
            yield 0
        while self.approval and (left := self._deadline - monotonic()) > 0:
            yield min(self._interval, left)

    def accept(self, verdict: Verdict) -> bool:
        """Whether this is now the call's verdict. An outage neither approves nor denies a call that waits."""
        is_first, self._is_first = self._is_first, False
        if not _is_outage(verdict):
            self.verdict, self.approval = verdict, verdict.approval.id if verdict.approval else None
        elif not is_first:
            return False
        elif self._resumed and verdict.allowed:  # `on_error="allow"` must not stand in for the reviewer
            self.verdict = degraded(Failure("the approval could not be looked up"), None, verdict.policy, "block")
        else:
            self.verdict = verdict
        return True


def _is_outage(verdict: Verdict) -> bool:
    blocking = [result for result in verdict.results if result.enforced and result.action_taken == "blocked"]
    return verdict.unchecked or any(result.metadata.get("cause") in _TRANSIENT_CAUSES for result in blocking)
