"""Runs rows through what is being measured: a policy, or some of its guards."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from siderail.contract import POSITIONS, CheckRequest, Result
from siderail.detectors.span import Span
from siderail.engine.options import did_you_mean
from siderail.engine.policy import Policy
from siderail.engine.run.executor import Executor
from siderail.evaluation.offsets import located
from siderail.evaluation.records import Unusable
from siderail.evaluation.rows import Row
from siderail.evaluation.spans import kind_named
from siderail.evaluation.variants import never_halting, side_by_side, waiting_for_all


@dataclass
class Judgement:
    results: list[Result]
    """The result of every guard that ran."""
    failed: list[Result]
    """The results of the counted guards that flagged the row."""
    error: str | None
    """Why the row could not be checked."""
    spans: list[Span]
    """In the row's own text, if it has labelled spans."""
    outcome: str
    """Such as `allow`, `masked` or `block`."""
    carried: Any
    """What else two versions must agree on: the payload, or where the named guards found something."""


class Subject:
    def __init__(self, policy: Policy, guards: Sequence[str] = (), *, locating: bool = False) -> None:
        """With `locating`, rows count by their findings, as rows with labelled spans always do."""
        names = [guard.name for guard in policy.guards]
        for name in guards:
            if name not in names:
                raise Unusable(f"the policy {policy.name} has no guard `{name}`; {did_you_mean(name, names)}")
        self.named = list(dict.fromkeys(guards))
        self.policy = waiting_for_all(side_by_side(policy, guards) if guards else policy)
        self.counted = {g.name for g in self.policy.guards if guards or (g.blocking and g.action != "warn")}
        """A warning or a shadow guard lets the row through, so it counts only where it is named."""
        self._locating = locating
        self._locator = self.policy if guards else never_halting(self.policy)
        self._in_sessions = Executor()
        self._session_lock = asyncio.Lock()
        used = {each for guard in self.policy.guards if guard.name in self.counted for each in guard.positions or ()}
        self.position = next((position for position in POSITIONS if position in used), POSITIONS[0])
        """The position of rows that name none."""

    async def judge(self, row: Row) -> Judgement:
        """Rows with a session share a store, in order. Any other has its own, so that rows are independent."""
        if row.session and self.policy.stateful:
            async with self._session_lock:
                return await self._judge(row, self._in_sessions)
        executor = Executor()
        try:
            return await self._judge(row, executor)
        finally:
            await executor.state.close()

    async def close(self) -> None:
        await self._in_sessions.state.close()

    async def _judge(self, row: Row, executor: Executor) -> Judgement:
        policy = self._locator if self._locating or row.spans is not None else self.policy
        request = CheckRequest(row.payload, policy.name, row.tool, row.context, row.session or "row")
        run = executor.begin(policy, row.position or self.position, request)
        await run.inspect()
        verdict = await executor.finish(run)
        results = verdict.results
        errors = [f"{r.name}: {r.message}" for r in results if r.errored and (r.enforced or self.named)]
        failed = [result for result in results if not result.passed and result.name in self.counted]
        guard_runs = located(row.payload, run.guard_runs) if row.spans is not None else ()
        spans = {
            Span(start, end, kind_named(kind))
            for guard_run, found in guard_runs
            if guard_run.guard.name in self.counted
            for start, end, kind in found
        }
        carried: Any
        if self.named:
            outcome = "+".join(sorted({result.action_taken for result in failed})) or "allow"
            carried = {result.name: result.findings for result in failed if result.action_taken == "masked"}
        else:
            overridden = any(result.action_taken == "overridden" for result in failed)
            outcome = "overridden" if overridden else "masked" if verdict.modified else "allow"
            outcome = outcome if verdict.allowed else verdict.decision
            carried = verdict.payload
            if overridden and isinstance(carried, str):
                carried = carried.replace(verdict.id, "{id}")
        return Judgement(results, failed, "; ".join(errors) or None, sorted(spans), outcome, carried)
