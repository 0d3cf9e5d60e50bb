"""Ends a check that remembers: approvals are spent and budgets charged together, or not at all."""

import asyncio

from siderail.engine.guard import STORE_TIMEOUT
from siderail.engine.run import Run
from siderail.engine.step import Step, take
from siderail.errors import CannotCheck
from siderail.state.approvals import Approvals, Call, Refused


async def settle(run: Run, approvals: Approvals) -> None:
    if (step := run.deciding) is not None and step.halts:
        return
    memory = run.check.memory
    if not (memory.staged or step or run.check.request.approval):
        return
    limits = [step.guard.time_limit or 0 for step in run.steps if step.guard.remembers]
    try:
        async with asyncio.timeout(max(limits, default=STORE_TIMEOUT)), memory.turn():
            while await _approve(run, approvals) and not await memory.commit():
                await _judge_again(run, memory.owners)
    except (CannotCheck, TimeoutError) as error:
        asking = run.asking
        for step in run.steps:
            if step in asking:
                step.could_not_act(error)
            elif step.guard.name in memory.owners:
                _not_remembered(step, error)


def _not_remembered(step: Step, error: Exception) -> None:
    """`on_error: allow` excuses the failed write, and not what the guard has already found."""
    found = step.result.passed, step.result.action_taken
    step.could_not_run(error)
    if step.result.passed:
        step.result.passed, step.result.action_taken = found


async def _approve(run: Run, approvals: Approvals) -> bool:
    """Ask for an approval or stage its spending. Says whether the check now ends as `allow`."""
    if run.halted:
        return False
    request, asking = run.check.request, run.asking
    # A denied or spent approval blocks even where no guard would ask any more.
    answerable = asking or [step for step in run.steps if step.guard.action == "approve" and step.result.enforced]
    if not asking and not (request.approval and answerable):
        return True
    call = Call(
        policy=run.policy.name,
        request=request,
        arguments=run.received.call,
        shown=run.check.call,
        guards={step.guard.name: step.result.message for step in asking},
        lifetime=min(step.guard.expires for step in answerable),
    )
    try:
        run.approval = await approvals.seek(run.check.memory, call)
    except Refused as refusal:
        answerable[0].block(str(refusal))
        for step in asking:
            step.block(str(refusal))
        return False
    except (CannotCheck, asyncio.CancelledError) as error:
        if not asking:
            answerable[0].could_not_act(error if isinstance(error, CannotCheck) else TimeoutError())
        raise
    for step in asking:
        step.result.action_taken = "pending" if run.approval else "approved"
    return run.approval is None


async def _judge_again(run: Run, owners: set[str]) -> None:
    """Another check got to the store first, so the guards that count on it look again."""
    for step in [step for step in run.steps if step.guard.name in owners]:
        if again := await take(step.guard, step.check):
            run.add(again, instead_of=step)
