"""Checks a text that arrives in pieces.

The enforced guards form a pipeline: each passes on what can no longer become one of its findings, and
holds the rest. These early steps only decide what is safe to show. The final step is an ordinary check
of the whole text: it gives the verdict, runs the non-blocking guards, and is the one that is counted.
"""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from siderail.contract import Position, StreamAnswer, StreamRequest
from siderail.detectors.span import LOOKBEHIND
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.outcome import NOTHING, Outcome, found
from siderail.engine.payload import embedded
from siderail.engine.policy import Policy
from siderail.engine.run.check_run import CheckRun
from siderail.engine.run.executor import Executor
from siderail.engine.run.guard_run import GuardRun, inspect, run_guard
from siderail.engine.stream.cursor import MAX_LENGTH, BadCursor, Buffer, Cursor, CursorSeal
from siderail.errors import CannotCheck

MAX_HELD = 8192
"""The most characters that a guard may hold back. One that needs more holds the rest of the stream, which bounds the
cost of a step.
"""

_PROCESS_SEAL = CursorSeal()
_SENTENCES = re.compile(r""".*(?:[.!?]["'”’)\]]*\s|[。！？\n])""", re.DOTALL)


class _Hold(Exception):
    """Raised when a guard needs the whole text, so nothing more is released before the final step."""


async def advance(
    executor: Executor,
    policy: Policy,
    position: Position,
    request: StreamRequest,
    traceparent: str | None = None,
    seal: CursorSeal = _PROCESS_SEAL,
) -> StreamAnswer:
    """One step. Raises `BadCursor`."""
    cursor = seal.open(request.cursor) if request.cursor else Cursor(policy.revision)
    run = executor.begin(policy, position, request, traceparent=traceparent)
    answer = await step(executor, run, cursor, request.final)
    if answer.verdict is None:
        answer.cursor = seal.close(cursor)
        if len(answer.cursor) > MAX_LENGTH:  # many guards, each with much held
            answer.cursor = seal.close(replace(cursor, buffers=[], hold=True))
    return answer


async def step(executor: Executor, run: CheckRun, cursor: Cursor, final: bool) -> StreamAnswer:
    """The same, for a caller in this process, which keeps the cursor. It is updated in place."""
    if final:
        return await _finish(executor, run, cursor)
    try:
        release = await _preview(run, cursor, run.check.payload)
    except _Hold:
        cursor.buffers, cursor.hold = [], True
        return StreamAnswer("", hold=True)
    if run.guard_runs:
        return StreamAnswer("", verdict=await executor.finish(run))
    cursor.released.add(release)
    return StreamAnswer(release)


async def safe_prefix(run: CheckRun) -> str | None:
    """What may be shown of a text that could still grow, for a caller that carries no cursor.

    None if it is blocked however it goes on. This is no check, and is not counted as one.
    """
    try:
        release = await _preview(run, Cursor(run.policy.revision), run.check.payload)
    except _Hold:
        return ""
    return None if run.guard_runs else release


async def _finish(executor: Executor, run: CheckRun, cursor: Cursor) -> StreamAnswer:
    if not cursor.received.begins(run.check.payload):
        raise BadCursor("the final step takes the whole text, which starts with what the earlier steps sent")
    await run.inspect()
    text = run.check.payload
    if run.deciding is None and not (isinstance(text, str) and cursor.released.begins(text)):
        _block_for_mismatch(run)
    verdict = await executor.finish(run)
    return StreamAnswer(verdict.payload[cursor.released.length :] if verdict.allowed else "", verdict=verdict)


def _block_for_mismatch(run: CheckRun) -> None:
    """The released pieces would differ from the checked payload, so the stream must not end as allowed."""
    enforced = [guard_run for guard_run in run.guard_runs if guard_run.result.enforced]
    if not enforced:
        raise BadCursor("the policy changed during the stream; check the whole text again")
    guard_run = next((guard_run for guard_run in reversed(enforced) if guard_run.payload is not NOTHING), enforced[-1])
    if guard_run.result.action_taken == "overridden":
        guard_run.block()
    else:
        guard_run.could_not_act(
            CannotCheck("bad_input", "the whole text reads differently from the part already shown")
        )


async def _preview(run: CheckRun, cursor: Cursor, chunk: str) -> str:
    """The next text that is safe to show. A guard that halts the stream is left in `run.guard_runs`."""
    policy, check = run.policy, run.check
    needs_store_first = check.position != "output" and run.stateful
    if cursor.hold or cursor.revision != policy.revision or check.position == "tool_call" or needs_store_first:
        raise _Hold
    stages = _stages(run)
    cursor.buffers = cursor.buffers or [Buffer() for _ in stages]
    if len(cursor.buffers) != len(stages):
        raise BadCursor("the cursor is from a stream with another policy, position or tool")
    text = cursor.receive(chunk)
    for (guard, stage), buffer in zip(stages, cursor.buffers, strict=True):
        if not text:
            break
        buffer.held += text
        # A string of JSON is read as JSON, which takes all of it.
        text = "" if not buffer.passed and embedded.could_become_json(buffer.held) else await stage(run, guard, buffer)
        if len(buffer.held) > MAX_HELD:
            raise _Hold
    return text


def _stages(run: CheckRun) -> list[tuple[Guard, Callable[[CheckRun, Guard, Buffer], Awaitable[str]]]]:
    """In the order of a whole check, where the floors judge again what has been rewritten after them."""
    plan, tool = run.policy.plans[run.check.position], run.check.request.tool
    guards = [guard for guard in plan.blocking if guard.covers(tool)]
    restoring = [guard for guard in run.stateful if guard.restores and not guard.floor]
    others_rewrite = bool(restoring) or any(guard.rewrites and not guard.floor for guard in guards)
    last_rewrite = max((place for place, guard in enumerate(guards) if guard.rewrites), default=0)
    again = [
        floor
        for floor in plan.floors
        if floor.covers(tool) and (others_rewrite or (not floor.rewrites and floor in guards[:last_rewrite]))
    ]
    return [
        *((guard, _judge) for guard in guards),
        *((guard, _restore) for guard in run.stateful if not guard.floor),
        *((guard, _judge) for guard in again),
        *((guard, _restore) for guard in run.stateful if guard.floor),
    ]


async def _judge(run: CheckRun, guard: Guard, buffer: Buffer) -> str:
    cut, start = await run.check.compute(_cut, guard, buffer)
    if cut <= 0:
        return ""
    if start is None:
        text, start = buffer.held[:cut], 0
        guard_run = await run_guard(guard, run.check.with_text(text))
    else:
        text = buffer.context + buffer.held
        guard_run = await run_guard(guard, run.check.with_text(text), partial(_stable_part, start, start + cut))
    if guard_run is not None and _halts(run, guard_run, buffer, start):
        return ""
    return _release(buffer, cut, guard_run, start, len(text))


def _cut(guard: Guard, buffer: Buffer) -> tuple[int, int | None]:
    """How much of the held text can be judged, and how much context goes before it: None for a sentence."""
    if guard.fields or guard.window or (guard.when is not None and guard.when.reads_payload):
        raise _Hold
    by_sentence = guard.stream == "sentence"
    if guard.action in ("override", "reask") and not by_sentence:
        raise _Hold
    if (stable_length := guard.stable_length(buffer.context + buffer.held)) is not None:
        return stable_length - len(buffer.context), len(buffer.context)
    if not by_sentence:
        raise _Hold
    sentences = _SENTENCES.match(buffer.held)
    is_complete = sentences and sentences[0].strip() and not guard.spans_sentences(sentences[0])
    return sentences.end() if sentences and is_complete else 0, None


async def _stable_part(start: int, end: int, guard: Guard, check: Check) -> Outcome | None:
    outcome = await check.outcome_of(inspect, guard, check)
    if outcome is None or outcome.passed:
        return outcome
    spans = [span._replace(start=max(span.start, start)) for span in outcome.spans if start < span.end <= end]
    return replace(outcome, spans=spans) if spans else found(spans)


def _halts(run: CheckRun, guard_run: GuardRun, buffer: Buffer, start: int) -> bool:
    if guard_run.result.action_taken == "overridden":
        if not buffer.passed:
            raise _Hold
        guard_run.block()  # what has been shown cannot be replaced
    if guard_run.halts:
        for finding in guard_run.result.findings:
            finding.start += buffer.passed - start
            finding.end += buffer.passed - start
        run.guard_runs.append(guard_run)
    elif guard_run.result.errored:
        raise _Hold  # the final check tries again, and reports the error if it recurs
    return guard_run.halts


async def _restore(run: CheckRun, guard: Guard, buffer: Buffer) -> str:
    cut = guard.stable_length_after(buffer.held, run.check.position)
    guard_run = await run_guard(
        guard, run.check.with_text(buffer.held[:cut]), lambda _, check: guard.after(check), acts=False
    )
    if guard_run is not None and _halts(run, guard_run, buffer, 0):
        return ""
    return _release(buffer, cut, guard_run, 0, cut)


def _release(buffer: Buffer, cut: int, guard_run: GuardRun | None, start: int, length: int) -> str:
    """Move `cut` characters out of the buffer. They stood at `start` in a text of `length` that the step saw."""
    judged, buffer.held = buffer.held[:cut], buffer.held[cut:]
    buffer.passed += cut
    buffer.context = (buffer.context + judged)[-LOOKBEHIND:]
    if guard_run is None or guard_run.payload is NOTHING:
        return judged
    if not isinstance(guard_run.payload, str):
        raise _Hold
    return guard_run.payload[start : len(guard_run.payload) - (length - start - cut)]
