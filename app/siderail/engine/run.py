"""One check from its first guard to its verdict."""

import asyncio
from collections.abc import Sequence
from random import Random
from time import perf_counter
from typing import Any

from siderail.contract import Approval, Decision, Verdict
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.outcome import NOTHING
from siderail.engine.policy import Policy
from siderail.engine.step import Step, Work, take

_MESSAGES = {
    "block": "Sorry, I can't help with that. If this seems wrong, rephrase it or contact support with the id {id}.",
    "error": "Sorry, I couldn't check that just now. Please try again, or contact support with the id {id}.",
    "reask": "Sorry, that answer wasn't good enough to send. Please try again. (id {id})",
    "pending": "This needs a person's approval, and will go ahead once they give it. (id {id})",
}
_ids = Random()  # an id is for finding a check, not for guarding one


class Run:
    def __init__(self, policy: Policy, check: Check, traceparent: str | None = None) -> None:
        self.id = f"{_ids.getrandbits(80):020x}"
        self.policy = policy
        self.check = check
        """With the payload as it stands."""
        self.received = check
        """With the payload as the first guard got it."""
        self.guarded = check
        """With the payload as the last blocking guard left it, before anything is restored."""
        self.traceparent = traceparent
        self.trace: Any = None
        """Where tracing keeps the check's span, for the guards that finish after it."""
        self.line = b""
        """Where the console leaves the check's log line, so that it is written only once."""
        self.started = perf_counter()
        self.steps: list[Step] = []
        self.approval: Approval | None = None

    async def inspect(self) -> None:
        """Everything up to the point where the store is written."""
        plan, tool = self.policy.plans[self.check.position], self.check.request.tool
        if self.policy.remembering and not await self._around(lambda guard, check: guard.before(check)):
            return
        self.received = self.check
        for guard in plan.blocking:
            if guard.covers(tool) and (step := await take(guard, self.check)):
                self.add(step)
                if step.halts:
                    return
        self.guarded = self.check
        if plan.observing:
            await self.observe(plan.observing)
        if self.policy.remembering:
            await self._around(lambda guard, check: guard.after(check))

    async def observe(self, guards: Sequence[Guard]) -> None:
        steps = [take(guard, self.check) for guard in guards if guard.covers(self.check.request.tool)]
        taken = [await steps[0]] if len(steps) == 1 else await asyncio.gather(*steps)
        self.steps += filter(None, taken)

    async def _around(self, work: Work) -> bool:
        """Run the guards' work before or after the others. It has a result only where it goes wrong."""
        for guard in self.policy.remembering:
            if step := await take(guard, self.check, work, acts=False):
                self._carry_on(step)
                if step.result.errored or not step.result.passed:
                    self.steps.append(step)
                if step.halts:
                    return False
        return True

    def add(self, step: Step, *, instead_of: Step | None = None) -> None:
        if instead_of is None:
            self.steps.append(step)
        else:
            self.steps[self.steps.index(instead_of)] = step
        if step.result.action_taken == "overridden" and step.result.enforced:
            step.payload = self._message(step, "block")
        self._carry_on(step)

    def _carry_on(self, step: Step) -> None:
        if step.payload is not NOTHING:
            self.check = self.check.with_payload(step.payload)

    @property
    def halted(self) -> bool:
        return any(step.halts for step in self.steps)

    @property
    def asking(self) -> list[Step]:
        """The steps that need an approval, whether or not they have it yet."""
        taken = ("pending", "approved")
        return [step for step in self.steps if step.result.enforced and step.result.action_taken in taken]

    @property
    def deciding(self) -> Step | None:
        """The step that keeps the payload from going on: the first that halts, or else the first that waits."""
        waiting = None
        for step in self.steps:
            if step.result.enforced and step.result.action_taken != "none":
                if step.halts:
                    return step
                if step.result.action_taken == "pending":
                    waiting = waiting or step
        return waiting

    def verdict(self) -> Verdict:
        results = [step.result for step in self.steps]
        for flagging in self.steps:
            if flagging.renaming:  # a flagged key is a value, which no other guard's path may give away
                others = (result for result in results if result is not flagging.result)
                flagging.renaming.hide_keys(finding for result in others for finding in result.findings)
        degraded = any([result.errored for result in results])  # noqa: C419 (faster than a generator)
        policy, payload, sent = self.policy, self.check.payload, self.check.request.payload
        if (step := self.deciding) is None:
            modified = payload is not sent and payload != sent
            verdict = Verdict(
                self.id, "allow", True, payload, modified, degraded, policy.name, policy.revision, results
            )
            if any([step.check.has_binary_parts for step in self.steps]):  # noqa: C419
                verdict.uninspected = self.check.document.binary_paths()
            return verdict
        taken = step.result.action_taken
        decision: Decision = taken if taken == "reask" or taken == "pending" else "block"
        verdict = Verdict(self.id, decision, False, None, False, degraded, policy.name, policy.revision, results)
        verdict.message = self._message(step, decision)
        verdict.reason = step.result.message or f"the guard {step.guard.name} failed"
        if step.result.errored:
            verdict.reason = f"could not check: {verdict.reason}"
        if decision == "pending":
            verdict.approval = self.approval
        return verdict

    def _message(self, step: Step, decision: Decision) -> str:
        # An `approve` guard's own text says that a person will look, which is untrue once they have refused.
        applies = not step.result.errored and (step.guard.action != "approve" or decision == "pending")
        text = step.guard.message if applies else None
        if text is None:
            text = _MESSAGES["error" if step.result.errored else decision]
        return text.replace("{id}", self.id)
