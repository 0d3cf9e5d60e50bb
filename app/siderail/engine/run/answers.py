"""Checks a whole answer that holds tool calls. Its text is an output, and each call is a check at `tool_call`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from siderail import formats
from siderail.contract import Position, Result, Verdict
from siderail.engine.outcome import NOTHING
from siderail.engine.run.check_run import CheckRun
from siderail.engine.run.together import check_together
from siderail.errors import CannotCheck
from siderail.state.state import Transaction

if TYPE_CHECKING:
    from siderail.engine.run.executor import Executor


def open_calls(payload: Any) -> list[formats.Part]:
    """The calls that are yet to run. In a history, those before the last request or result have had their turn."""
    calls: list[formats.Part] = []
    for part in formats.parts(payload):
        if part.kind == "call" and not part.hosted:
            calls.append(part)
        elif part.role in ("user", "tool") and not part.hosted:
            calls.clear()
    return calls


async def check_answer(executor: "Executor", whole: CheckRun, calls: list[formats.Part]) -> Verdict:
    """The verdict is that of the call that was refused, or else the text's. It lists the results of all."""
    request, session = whole.check.request, whole.check.session_data

    def begin(position: Position, transaction: Transaction | None = None, **fields: Any) -> CheckRun:
        part = replace(request, **fields)
        return executor.begin(whole.policy, position, part, None, whole.traceparent, session, transaction)

    emptied = {call.path: "{}" if isinstance(call.value, str) else {} for call in calls if call.value}
    text = begin("output", payload=formats.with_values(request.payload, emptied), approval=None)
    await text.inspect()
    left = [call.path for call in open_calls(text.check.payload)]
    if left and left != [call.path for call in calls]:
        rewriting = next(guard_run for guard_run in reversed(text.guard_runs) if guard_run.payload is not NOTHING)
        rewriting.could_not_act(CannotCheck("bad_input", "the rewrite moved the answer's tool calls"))
    if text.halted or not left:  # refused, or replaced by an answer that has no calls
        return await executor.finish(text)
    own, shared = (request.approval, None) if len(calls) == 1 else (None, request.approval)
    begins = [
        partial(begin, "tool_call", payload=call.value or {}, tool=call.name, call_id=id_, approval=own)
        for call, id_ in zip(calls, _distinct_ids(calls), strict=True)
    ]
    verdicts = await check_together(executor, begins, resume=shared or False)
    results = [guard_run.result for guard_run in text.guard_runs]
    for place, verdict in verdicts.items():
        results += [_within(calls[place], result) for result in verdict.results]
    first = next(iter(verdicts.values()))
    verdict = await executor.finish(text) if first.allowed else first
    degraded = any(result.errored for result in results)
    if not verdict.allowed:
        return replace(verdict, results=results, degraded=degraded)
    arguments = {
        call.path: verdicts[at].payload if verdicts[at].modified else call.value
        for at, call in enumerate(calls)
        if call.value or verdicts[at].modified
    }
    payload = formats.with_values(verdict.payload, arguments)
    uninspected = [formats.pointer(calls[at].path) + path for at in verdicts for path in verdicts[at].uninspected]
    verdict = replace(verdict, results=results, degraded=degraded, uninspected=verdict.uninspected + uninspected)
    return replace(verdict, payload=payload, modified=payload != request.payload)


def _within(call: formats.Part, result: Result) -> Result:
    start = formats.pointer(call.path)
    return replace(result, findings=[replace(finding, path=start + finding.path) for finding in result.findings])


def _distinct_ids(calls: list[formats.Part]) -> list[str | None]:
    """A second call with the same id is no retry of the first, so it gets none."""
    first = {call.id: call for call in reversed(calls)}
    return [call.id if first[call.id] is call else None for call in calls]
