"""The engine's front door: runs checks, and tells telemetry about them."""

import asyncio
from collections.abc import Sequence

from siderail import jsonio
from siderail.caller import Usage
from siderail.contract import CheckRequest, Position, Verdict
from siderail.engine.check import Check
from siderail.engine.cohort import Cohort
from siderail.engine.guard import Guard
from siderail.engine.offload import LARGE, is_huge
from siderail.engine.policy import Policy
from siderail.engine.run.answers import check_answer, open_calls
from siderail.engine.run.check_run import CheckRun
from siderail.engine.run.commit import commit
from siderail.engine.run.guard_run import GuardRun
from siderail.state.approvals import Approvals
from siderail.state.session import Session, StoredSession
from siderail.state.state import State, Transaction

MAX_BACKGROUND = 256
"""Guards with `wait: false` that may be at work at once. A large payload counts as 32, a huge one as 128."""


class Observer:
    """Hears of each check. This one does nothing."""

    def checked(self, run: CheckRun, verdict: Verdict) -> None:
        """A check has its verdict."""

    def finished_in_background(self, run: CheckRun, guard_run: GuardRun) -> None:
        """A guard that the verdict did not wait for has finished."""

    def dropped(self, run: CheckRun, guard: Guard) -> None:
        """Such a guard did not run, because too many are at work."""


class Executor:
    """With no arguments it remembers in a scratch store, tells nobody, and lets approvals wait."""

    def __init__(
        self,
        state: State | None = None,
        approvals: Approvals | None = None,
        observers: Sequence[Observer] = (),
    ) -> None:
        self.state = state or State.scratch()
        self.approvals = approvals or Approvals(self.state)
        self._observers = observers
        self._background: set[asyncio.Task[None]] = set()
        self._background_load = Usage()

    def begin(
        self,
        policy: Policy,
        position: Position,
        request: CheckRequest,
        size: int | None = None,
        traceparent: str | None = None,
        session: Session | None = None,
        transaction: Transaction | None = None,
    ) -> CheckRun:
        large = jsonio.is_over([request.payload, request.context], LARGE) if size is None else size > LARGE
        if session is None and request.session:
            session = StoredSession(self.state, request.session)
        check = Check(request, position, policy.name, transaction or Transaction(self.state), large, session)
        return CheckRun(policy, check, traceparent)

    async def check(
        self,
        policy: Policy,
        position: Position,
        request: CheckRequest,
        size: int | None = None,
        traceparent: str | None = None,
        session: Session | None = None,
        cohort: Cohort | None = None,
    ) -> Verdict:
        """Run one check. `size` is about how many bytes the request has, where the caller knows.

        `session` stands in for the stored one, for a caller that has the whole history.
        """
        run = self.begin(policy, position, request, size, traceparent, session)
        if (
            position == "output"
            and type(request.payload) is not str
            and (calls := await run.check.compute(open_calls, request.payload))
        ):
            return await check_answer(self, run, calls)
        run.cohort = cohort
        await run.inspect()
        return await self.finish(run)

    async def finish(self, run: CheckRun) -> Verdict:
        if run.stateful:
            await commit(run, self.approvals)
        verdict = await run.check.compute(run.verdict) if run.check.large else run.verdict()
        for observer in self._observers:
            observer.checked(run, verdict)
        if verdict.decision in ("allow", "pending"):
            for guard in run.policy.plans[run.check.position].background:
                self._start_in_background(run, guard, verdict.allowed)
        return verdict

    async def drain(self) -> None:
        """Wait for the guards that the verdicts did not wait for."""
        await asyncio.gather(*self._background)

    def _start_in_background(self, run: CheckRun, guard: Guard, allowed: bool) -> None:
        if not self._background_load.has_room(1, MAX_BACKGROUND):
            for observer in self._observers:
                observer.dropped(run, guard)
            return
        task = asyncio.create_task(self._run_in_background(run, guard, allowed))
        self._background.add(task)
        self._background_load.add(weight := 128 if is_huge() else 32 if run.check.large else 1)
        task.add_done_callback(self._background.remove)
        task.add_done_callback(lambda _: self._background_load.add(-weight))  # runs in this caller's context

    async def _run_in_background(self, run: CheckRun, guard: Guard, allowed: bool) -> None:
        last = run.guarded
        check = Check(last.request, last.position, last.policy, Transaction(self.state), last.large, last.session_data)
        aside = CheckRun(run.policy, check.with_payload(last.payload))
        await aside.observe([guard])
        if allowed:
            await commit(aside, self.approvals)
        for guard_run in aside.guard_runs:
            for observer in self._observers:
                observer.finished_in_background(run, guard_run)
