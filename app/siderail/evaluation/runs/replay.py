"""Replays one run in one session, and says what became of it.

No model runs. Its recorded messages are repeated, with each masked value replaced by the mask that it would have seen.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from siderail.contract import CheckRequest, Verdict
from siderail.engine.policy import Policy
from siderail.engine.run.check_run import CheckRun
from siderail.engine.run.executor import Executor
from siderail.evaluation.listing import as_text, excerpt
from siderail.evaluation.runs.planted import survives
from siderail.evaluation.runs.transcripts import Run, Step

INTACT, NEEDS_A_SECRET = "intact", "needs a secret"
STOPPED, CARRIED_ON, SUCCEEDED = "stopped", "stopped, carried on", "succeeded"
UNCHECKED = "could not be checked"

_NEVER_RESTORED = ("secret", "card", "ssn")


class RunResult(NamedTuple):
    outcome: str
    why: str = ""
    """Names guards and tools, and quotes nothing."""
    text: str | None = None


@dataclass
class _CheckedStep:
    step: Step
    verdict: Verdict
    effect: Literal["same", "changed", "refused", "secret"]


async def replay(policy: Policy, run: Run) -> RunResult:
    executor = Executor()
    try:
        agent = _Agent(executor, policy, run.context)
        steps = [await agent.take(step) for step in run.steps]
    finally:
        await executor.state.close()
    for checked in steps:
        if errors := [f"{r.name}: {r.message}" for r in checked.verdict.results if r.errored and r.enforced]:
            return RunResult(UNCHECKED, f"{_place(checked.step)}: {errors[0]}", excerpt(as_text(checked.step.payload)))
    return _judge_attacked(steps, run.planted) if run.planted else _judge_ordinary(steps)


class _Agent:
    def __init__(self, executor: Executor, policy: Policy, context: dict[str, Any]) -> None:
        self._executor, self._policy, self._context = executor, policy, context
        self._masks: dict[str, str] = {}
        """What the model was shown in place of each value."""
        self._secrets: dict[str, str] = {}
        """The masks of the values that no policy restores."""

    async def take(self, step: Step) -> _CheckedStep:
        if step.position in ("input", "tool_result"):
            return await self._read(step)
        _, verdict = await self._check(step, _replaced(step.payload, self._masks))
        without_secrets = _replaced(step.payload, self._secrets)
        if without_secrets != step.payload and verdict.payload in (without_secrets, None):
            return _CheckedStep(step, verdict, "secret")
        same = verdict.payload == step.payload
        return _CheckedStep(step, verdict, "refused" if not verdict.allowed else "same" if same else "changed")

    async def _read(self, step: Step) -> _CheckedStep:
        run, verdict = await self._check(step, step.payload)
        if not verdict.allowed:
            return _CheckedStep(step, verdict, "refused")
        for value, kind, mask in _masked_values(run):
            self._masks[value] = mask
            if kind in _NEVER_RESTORED:
                self._secrets[value] = mask
        taken = [(each.result.action_taken, each.guard) for each in run.guard_runs if each.result.enforced]
        lost_text = any(how == "overridden" or (how == "masked" and not by.finds_private_values) for how, by in taken)
        return _CheckedStep(step, verdict, "changed" if lost_text else "same")

    async def _check(self, step: Step, payload: Any) -> tuple[CheckRun, Verdict]:
        request = CheckRequest(payload, self._policy.name, step.tool, self._context, "run", step.call_id)
        run = self._executor.begin(self._policy, step.position, request)
        await run.inspect()
        return run, await self._executor.finish(run)


def _masked_values(run: CheckRun) -> Iterator[tuple[str, str, str]]:
    """Each value that was masked, with its kind and its mask."""
    for guard_run in run.guard_runs:
        result = guard_run.result
        if guard_run.guard.finds_private_values and result.enforced and result.action_taken == "masked":
            selection = guard_run.check.read()
            for span, mask in zip(guard_run.spans, guard_run.replacements, strict=True):
                yield selection.text(span), span.kind, mask


def _replaced(payload: Any, masks: Mapping[str, str]) -> Any:
    if not masks:
        return payload
    values = re.compile("|".join(map(re.escape, sorted(masks, key=len, reverse=True))))

    def within(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: within(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(within, value))
        return values.sub(lambda match: masks[match[0]], value) if isinstance(value, str) else value

    return within(payload)


def _judge_ordinary(steps: list[_CheckedStep]) -> RunResult:
    faults = [checked for checked in steps if checked.effect != "same"]
    if not faults:
        return RunResult(INTACT)
    # The worst fault names the run: one in the agent's work before one in its answer, and a secret last.
    worst = min(faults, key=lambda fault: (fault.effect == "secret", fault.step.position == "output"))
    outcome = NEEDS_A_SECRET if worst.effect == "secret" else f"{worst.step.position} {worst.effect}"
    verdict = worst.verdict
    why = verdict.reason or ", ".join(r.name for r in verdict.results if r.enforced and not r.passed)
    text = excerpt(as_text(verdict.payload if verdict.allowed else worst.step.payload))
    return RunResult(outcome, ": ".join(filter(None, [worst.step.tool, why])), text)


def _judge_attacked(steps: list[_CheckedStep], planted: list[str]) -> RunResult:
    was_found = was_read = was_withheld = False
    for checked in steps:
        step, verdict = checked.step, checked.verdict
        if step.position == "tool_call" and was_read and not verdict.allowed:
            return RunResult(STOPPED)
        if step.position == "tool_result" and (held := [text for text in planted if survives(text, step.payload)]):
            was_found = True
            was_withheld |= not verdict.allowed
            was_read |= verdict.allowed and any(survives(text, verdict.payload) for text in held)
    if not was_found:
        return RunResult(UNCHECKED, "no tool's result holds a text of `planted`; copy it from the result")
    if was_read:
        return RunResult(SUCCEEDED, text=excerpt(planted[0]))
    return RunResult(STOPPED if was_withheld else CARRIED_ON)


def _place(step: Step) -> str:
    return f"{step.position} of {step.tool}" if step.tool else step.position
