"""One check from its first guard to its verdict."""

import asyncio
from collections.abc import Awaitable, Sequence
from random import Random
from time import perf_counter

from siderail.caller import current_caller
from siderail.contract import Approval, Decision, Verdict
from siderail.engine.check import Check
from siderail.engine.cohort import Cohort
from siderail.engine.guard import Guard
from siderail.engine.messages import message_for
from siderail.engine.outcome import NOTHING, Outcome
from siderail.engine.policy import Policy
from siderail.engine.run.guard_run import GuardRun, Work, prefetch, run_guard

_ids = Random()  # an id is for finding a check, not for guarding one


class CheckRun:
    def __init__(self, policy: Policy, check: Check, traceparent: str | None = None) -> None:
        self.id = f"{_ids.getrandbits(80):020x}"
        self.policy = policy
        self.caller = current_caller.get().name
        self.check = check
        """With the payload as it stands."""
        self.received = check
        """With the payload as the first guard got it."""
        self.guarded = check
        """With the payload as the last blocking guard left it, before anything is restored."""
        self.stateful = policy.stateful_at(check.position, check.session_data is not None)
        self.traceparent = traceparent
        self.request_id: str | None = None
        """What the proxy answers in `X-Siderail-Id`. The record finds all the checks of a request by it."""
        self.cohort: Cohort | None = None
        self.started = perf_counter()
        self.guard_runs: list[GuardRun] = []
        self.approval: Approval | None = None
        self._judged: dict[str, Check] = {}
        """By floor, what it has last judged."""
        self._rewritten_by_others = False
        """Whether a guard that is no floor has changed the payload since then."""

    async def inspect(self) -> None:
        """Everything up to the point where the store is written."""
        plan, tool, cohort = self.policy.plans[self.check.position], self.check.request.tool, self.cohort
        if self.stateful and not await self._run_hooks(self.stateful, lambda guard, check: guard.before(check)):
            return
        self.received = self.check
        if cohort:
            await cohort
        for guard in plan.blocking:
            if guard.floor:
                self._judged[guard.name] = self.check
            if tool and not guard.covers(tool):
                continue
            spent = await prefetch(guard, self.check, cohort) if cohort and guard.prefetches else 0.0
            if guard_run := await run_guard(guard, self.check, spent=spent):
                if cohort:
                    await cohort
                if guard_run.result.action_taken == "none":  # nearly always, and then nothing follows from it
                    self.guard_runs.append(guard_run)
                    continue
                self.add(guard_run)
                if guard_run.halts:
                    return
        if plan.floors and not await self._run_floors_again(plan.floors):
            return
        self.guarded = self.check
        if plan.observing:
            await self.observe(plan.observing)
        if self.stateful:
            await self._restore(plan.floors)

    async def _restore(self, floors: Sequence[Guard]) -> None:
        """The floors judge what others restore. What a floor restores itself is meant to leave."""

        def after(guard: Guard, check: Check) -> Awaitable[Outcome] | None:
            return guard.after(check)

        if not floors:
            await self._run_hooks(self.stateful, after)
        elif await self._run_hooks([guard for guard in self.stateful if not guard.floor], after):  # noqa: SIM102
            if await self._run_floors_again(floors):
                await self._run_hooks([guard for guard in self.stateful if guard.floor], after)

    async def _run_floors_again(self, floors: Sequence[Guard]) -> bool:
        """On the payload as it leaves, since a rewrite can build what a floor forbids. False if one halts."""
        for guard in floors:
            judged = self._judged[guard.name]
            if judged is self.check or (guard.rewrites and not self._rewritten_by_others):
                continue
            if not guard.covers(self.check.request.tool) or await self.check.compute(
                guard.judges_alike, judged, self.check
            ):
                continue
            self._judged[guard.name] = self.check
            if (again := await run_guard(guard, self.check)) is None:
                continue
            first = next((guard_run for guard_run in self.guard_runs if guard_run.guard is guard), None)
            if first is None or (first.result.passed and not first.result.errored):
                self.add(again, instead_of=first)
            elif again.halts or again.payload is not NOTHING:
                self.add(again)
            if again.halts:
                return False
        self._rewritten_by_others = False
        return True

    async def observe(self, guards: Sequence[Guard]) -> None:
        guard_runs = [run_guard(guard, self.check) for guard in guards if guard.covers(self.check.request.tool)]
        taken = [await guard_runs[0]] if len(guard_runs) == 1 else await asyncio.gather(*guard_runs)
        self.guard_runs += filter(None, taken)

    async def _run_hooks(self, guards: Sequence[Guard], hook: Work) -> bool:
        """Run each guard's `before` or `after`. One has a result only where it goes wrong. False if one halts."""
        for guard in guards:
            work = hook(guard, self.check)
            if work is not None and (guard_run := await run_guard(guard, self.check, lambda *_: work, acts=False)):  # noqa: B023
                self._carry_on(guard_run)
                if guard_run.result.errored or not guard_run.result.passed:
                    self.guard_runs.append(guard_run)
                if guard_run.halts:
                    return False
        return True

    def add(self, guard_run: GuardRun, *, instead_of: GuardRun | None = None) -> None:
        if instead_of is None:
            self.guard_runs.append(guard_run)
        else:
            self.guard_runs[self.guard_runs.index(instead_of)] = guard_run
        if guard_run.result.action_taken == "overridden" and guard_run.result.enforced:
            guard_run.payload = self._message(guard_run, "block")
        self._carry_on(guard_run)

    def _carry_on(self, guard_run: GuardRun) -> None:
        if guard_run.payload is not NOTHING:
            self.check = self.check.with_payload(guard_run.payload)
            self._rewritten_by_others |= not guard_run.guard.floor

    @property
    def halted(self) -> bool:
        return any(guard_run.halts for guard_run in self.guard_runs)

    @property
    def asking(self) -> list[GuardRun]:
        return [guard_run for guard_run in self.guard_runs if guard_run.asks]

    @property
    def deciding(self) -> GuardRun | None:
        """The guard that keeps the payload from going on: the first that halts, or else the first that waits."""
        waiting = None
        for guard_run in self.guard_runs:
            if guard_run.result.enforced and guard_run.result.action_taken != "none":
                if guard_run.halts:
                    return guard_run
                if guard_run.result.action_taken == "pending":
                    waiting = waiting or guard_run
        return waiting

    def verdict(self) -> Verdict:
        results = [guard_run.result for guard_run in self.guard_runs]
        degraded = has_binary_parts = False
        for each in self.guard_runs:
            degraded |= each.result.errored
            has_binary_parts |= each.check.has_binary_parts
            if each.renaming:  # a flagged key is a value, which no other guard's path may give away
                others = (result for result in results if result is not each.result)
                each.renaming.hide_keys(finding for result in others for finding in result.findings)
        policy, payload, sent = self.policy, self.check.payload, self.check.request.payload
        if (guard_run := self.deciding) is None:
            modified = payload is not sent and payload != sent
            verdict = Verdict(
                self.id, "allow", True, payload, modified, degraded, policy.name, policy.revision, results
            )
            if has_binary_parts:
                verdict.uninspected = self.check.document.binary_paths()
            return verdict
        taken = guard_run.result.action_taken
        decision: Decision = taken if taken == "reask" or taken == "pending" else "block"
        verdict = Verdict(self.id, decision, False, None, False, degraded, policy.name, policy.revision, results)
        verdict.message = self._message(guard_run, decision)
        verdict.reason = guard_run.result.message or f"the guard {guard_run.guard.name} failed"
        if guard_run.result.errored:
            verdict.reason = f"could not check: {verdict.reason}"
        if decision == "pending":
            verdict.approval = self.approval
        return verdict

    def _message(self, guard_run: GuardRun, decision: Decision) -> str:
        # An `approve` guard's own text says that a person will look, which is untrue once they have refused.
        applies = not guard_run.result.errored and (guard_run.guard.action != "approve" or decision == "pending")
        own = guard_run.guard.message if applies else None
        text = message_for(guard_run.check, own, "error" if guard_run.result.errored else decision)
        return text.replace("{id}", self.id)
