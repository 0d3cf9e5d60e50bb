"""Judges the calls of one reply together. The application runs all or none, so all or none are charged."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from siderail import jsonio
from siderail.contract import Verdict
from siderail.engine.run.check_run import CheckRun
from siderail.errors import CannotCheck
from siderail.state.approvals import Status
from siderail.state.state import Transaction
from siderail.state.store import STORE_TIMEOUT

if TYPE_CHECKING:
    from siderail.engine.run.executor import Executor

Begin = Callable[[Transaction], CheckRun]
"""Begins the check of one call."""


async def check_together(
    executor: "Executor",
    calls: Sequence[Begin],
    *,
    resume: bool | str,
    session_for_approval: Callable[[CheckRun], Awaitable[str]] | None = None,
) -> dict[int, Verdict]:
    """By place, the verdicts of all the calls, or else of those that stop them, a refusal first.

    With `resume`, approvals are spent once every call has its own. It is True, or the id of one of these approvals.
    """
    runs = await _inspect(executor, calls)
    if runs[-1].halted:
        return await _finish(executor, runs, [len(runs) - 1])
    asking = [place for place, run in enumerate(runs) if run.asking and not run.check.request.approval]
    if isinstance(resume, str) and await _status(executor, resume) not in ("pending", "approved"):
        for place in asking or [0]:  # it is refused, unless the call is a free retry
            runs[place].check.request.approval = resume
        return await _finish(executor, runs, dict.fromkeys([*asking, *range(len(runs))]))
    if not asking:
        return await _finish(executor, runs, range(len(runs)))
    asked, sessions = {}, {}
    for place in asking:
        request = runs[place].check.request
        sessions[place] = await session_for_approval(runs[place]) if session_for_approval else request.session
        # With no id it is never a retry, so this finds or makes its request and spends nothing.
        request.call_id, request.session = None, sessions[place]
        asked[place] = await executor.finish(runs[place])
    ids = {place: verdict.approval.id for place, verdict in asked.items() if verdict.approval}
    if len(ids) < len(asked):
        return dict(sorted(asked.items(), key=lambda item: item[0] in ids))
    is_foreign = isinstance(resume, str) and resume not in ids.values()
    waiting = {place: asked[place] for place, id_ in ids.items() if await _status(executor, id_) != "approved"}
    if (waiting or not resume) and not is_foreign:
        return waiting or asked
    runs = await _inspect(executor, calls)
    for place, run in enumerate(runs):
        if place in ids:
            run.check.request.approval, run.check.request.session = ids[place], sessions[place]
        for guard_run in run.asking if is_foreign else ():
            guard_run.block("the approval is for another call")
        if run.halted:
            return await _finish(executor, runs, [place])
    return await _finish(executor, runs, range(len(runs)))


async def _finish(executor: "Executor", runs: Sequence[CheckRun], places: Iterable[int]) -> dict[int, Verdict]:
    """Their verdicts, or only the first refusal, as when another request has used up a budget meanwhile."""
    verdicts = {}
    for place in places:
        verdicts[place] = await executor.finish(runs[place])
        if not verdicts[place].allowed:
            return {place: verdicts[place]}
    return dict(sorted(verdicts.items()))


async def _status(executor: "Executor", approval: str) -> Status | None:
    with suppress(CannotCheck, TimeoutError):
        async with asyncio.timeout(STORE_TIMEOUT):
            review = await executor.approvals.get(approval)
            return review.status if review else None
    return "pending"  # while the store is down


async def _inspect(executor: "Executor", calls: Sequence[Begin]) -> list[CheckRun]:
    """The runs up to the first that halts. A budget sees their sum, and charges none until that run is finished."""
    runs: list[CheckRun] = []
    held: Counter[bytes] = Counter()
    for begin in calls:
        runs.append(run := begin(runs[-1].check.transaction.following() if runs else Transaction(executor.state)))
        await run.inspect()
        if run.halted:
            break
        if run.asking:
            call = await run.check.compute(jsonio.canonical, [run.check.request.tool, run.received.call])
            run.check.transaction.repeat = held[call]
            held[call] += 1
        if len(runs) % 16 == 0:
            await asyncio.sleep(0)  # let other requests in
    return runs
