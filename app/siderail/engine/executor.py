"""The engine's front door: runs checks, and tells telemetry about them."""

import asyncio
from collections.abc import Sequence

from siderail import jsonio
from siderail.contract import CheckRequest, Position, Verdict
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.offload import LARGE, is_huge
from siderail.engine.policy import Policy
from siderail.engine.run import Run
from siderail.engine.settlement import settle
from siderail.engine.step import Step
from siderail.state.approvals import Approvals
from siderail.state.memory import Memory, Transaction

MAX_TRAILING = 256
"""Guards with `wait: false` that may be at work at once. A large payload counts as 32, a huge one as 128."""


class Observer:
    """Hears of each check. This one does nothing."""

    def checked(self, run: Run, verdict: Verdict) -> None:
        """A check has its verdict."""

    def trailed(self, run: Run, step: Step) -> None:
        """A guard that the verdict did not wait for has finished."""

    def dropped(self, run: Run, guard: Guard) -> None:
        """Such a guard did not run, because too many are at work."""


class Executor:
    """With no arguments it remembers in a scratch store, tells nobody, and lets approvals wait."""

    def __init__(
        self,
        memory: Memory | None = None,
        approvals: Approvals | None = None,
        observers: Sequence[Observer] = (),
    ) -> None:
        self.memory = memory or Memory.scratch()
        self.approvals = approvals or Approvals(self.memory)
        self._observers = observers
        self._trailing: dict[asyncio.Task[None], int] = {}

    def begin(
        self,
        policy: Policy,
        position: Position,
        request: CheckRequest,
        size: int | None = None,
        traceparent: str | None = None,
    ) -> Run:
        large = jsonio.is_over([request.payload, request.context], LARGE) if size is None else size > LARGE
        check = Check(request, position, policy.name, Transaction(self.memory), large)
        return Run(policy, check, traceparent)

    async def check(
        self,
        policy: Policy,
        position: Position,
        request: CheckRequest,
        size: int | None = None,
        traceparent: str | None = None,
    ) -> Verdict:
        """Run one check. `size` is about how many bytes the request has, where the caller knows."""
        run = self.begin(policy, position, request, size, traceparent)
        await run.inspect()
        return await self.finish(run)

    async def finish(self, run: Run) -> Verdict:
        if run.policy.remembering:
            await settle(run, self.approvals)
        verdict = await run.check.compute(run.verdict) if run.check.large else run.verdict()
        for observer in self._observers:
            observer.checked(run, verdict)
        if verdict.decision in ("allow", "pending"):
            for guard in run.policy.plans[run.check.position].trailing:
                self._trail(run, guard, verdict.allowed)
        return verdict

    async def drain(self) -> None:
        """Wait for the guards that the verdicts did not wait for."""
        await asyncio.gather(*self._trailing)

    def _trail(self, run: Run, guard: Guard, allowed: bool) -> None:
        if sum(self._trailing.values()) >= MAX_TRAILING:
            for observer in self._observers:
                observer.dropped(run, guard)
            return
        task = asyncio.create_task(self._run_trailing(run, guard, allowed))
        self._trailing[task] = 128 if is_huge() else 32 if run.check.large else 1
        task.add_done_callback(self._trailing.pop)

    async def _run_trailing(self, run: Run, guard: Guard, allowed: bool) -> None:
        check = run.guarded.with_payload(run.guarded.payload)
        check.memory = Transaction(self.memory)
        aside = Run(run.policy, check)
        await aside.observe([guard])
        if allowed:
            await settle(aside, self.approvals)
        for step in aside.steps:
            for observer in self._observers:
                observer.trailed(run, step)
