"""Checks tool calls, and asks again for those that wait for a reviewer."""

from collections.abc import Sequence

from siderail.client.polling import ApprovalPoll
from siderail.contract import Verdict
from siderail.conversation.checker import Call, Checker
from siderail.conversation.refusals import flagged, type_checked

POLL_SECONDS = 1.0


async def judge(
    checker: Checker, calls: Sequence[Call], wait: float, resumed: bool = False
) -> list[tuple[Call, Verdict]]:
    """As `Checker.check_calls`, after up to `wait` seconds. `resumed` says that a reviewer may have decided already."""
    poll = ApprovalPoll(wait, POLL_SECONDS, resumed=resumed)
    verdicts: list[tuple[Call, Verdict]] = []
    for pause in poll:
        if pause:
            await checker.sleep(pause)
        for call, verdict in verdicts:
            call.approval = verdict.approval.id if verdict.approval else None
        (first, verdict), *others = await checker.check_calls(calls)
        if poll.accept(verdict):
            verdicts = [(first, poll.verdict), *others]
    # Only a mask can spoil the arguments. A placeholder is rightly restored in a key too.
    return [(call, type_checked(v, call.arguments) if flagged(v) else v) for call, v in verdicts]
