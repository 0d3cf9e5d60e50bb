"""The tool calls that a model proposes, and their approvals."""

import asyncio
from contextlib import suppress
from typing import Any

from siderail.contract import Verdict
from siderail.engine.guard import STORE_TIMEOUT
from siderail.engine.run import Run
from siderail.engine.step import Step
from siderail.errors import CannotCheck
from siderail.server.gateways.litellm.exchange import Exchange, payload_of
from siderail.server.gateways.litellm.variants import restores
from siderail.server.gateways.litellm.wire import as_text, function_of, name_in
from siderail.state.memory import Transaction


async def check_calls(exchange: Exchange, calls: list[dict[str, Any]]) -> list[dict[str, Any]] | None:
    """The calls to carry on with, if any has changed."""
    runs = []
    for call in calls:
        function = function_of(call)
        arguments = (function.get("arguments") or "{}") if function else call
        question = exchange.question(arguments, name_in(function.get("name")), name_in(call.get("id")))
        runs.append(run := await exchange.inspect(exchange.policy, "tool_call", question))
        if _is_rewritten(run) and not (_halts(run) or (question.tool and exchange.request.can_rewrite_calls())):
            _block_rewrite(run)
        if _halts(run):
            payload_of(await exchange.executor.finish(run))
    # One call that cannot go ahead stops them all, so none is charged until each has its approval.
    granted = [await _present_approval(exchange, run) for run in runs]
    waiting = [await _finish(exchange, run) for run, ready in zip(runs, granted, strict=True) if not ready]
    for verdict in waiting:
        payload_of(verdict)
    for run, ready in zip(runs, granted, strict=True):
        if ready:
            payload_of(await _finish(exchange, run))
    if not any(map(_is_rewritten, runs)):
        return None
    return [
        {**call, "function": {**function_of(call), "arguments": as_text(run.check.payload)}}
        if _is_rewritten(run)
        else call
        for call, run in zip(calls, runs, strict=True)
    ]


def _halts(run: Run) -> bool:
    return any(step.halts for step in run.steps)


def _is_rewritten(run: Run) -> bool:
    return bool(run.check.payload != run.check.request.payload)


def _block_rewrite(run: Run) -> None:
    """In the name of the guard that masked, or else of the one that restored."""
    step = next((step for step in run.steps if step.result.enforced and step.result.action_taken == "masked"), None)
    if step is None:
        run.steps.append(step := Step(next(guard for guard in run.policy.guards if restores(guard)), run.check))
    step.could_not_act(CannotCheck("bad_input", "LiteLLM rewrites only a named function's call, and only from 1.112"))


def _record_name(run: Run) -> str:
    """Asked again, the model makes the same call under a new id, so the id cannot be what finds the approval."""
    request = run.check.request
    return run.check.memory.name("asked", run.policy.name, request.session, request.tool, run.received.call)


async def _present_approval(exchange: Exchange, run: Run) -> bool:
    """Give the check the approval that this call has asked for before. False if the call still lacks one."""
    asking = {step.guard.name for step in run.steps if step.result.enforced and step.result.action_taken == "pending"}
    if not asking:
        return True
    with suppress(CannotCheck, TimeoutError):  # the check meets the same store, and reports it
        async with asyncio.timeout(STORE_TIMEOUT):
            [id_] = await run.check.memory.read(_record_name(run))
            review = await exchange.executor.approvals.get(id_) if id_ else None
        if review and review.status != "spent" and asking <= review.guards.keys():
            run.check.request.approval = review.id
            return review.status == "approved"
    return False


async def _finish(exchange: Exchange, run: Run) -> Verdict:
    """Also notes the approval that the call waits for. A caller with no session cannot claim one."""
    verdict, request = await exchange.executor.finish(run), run.check.request
    if (approval := verdict.approval) and approval.id != request.approval and request.session:
        name = _record_name(run)
        lifetime = max(step.guard.expires for step in run.steps)

        def note(memory: Transaction, _: Any) -> None:
            memory.stage(name, approval.id, lifetime, memory.group(request.session))

        async with asyncio.timeout(STORE_TIMEOUT):
            await run.check.memory.write_now([name], note)
    return verdict
