"""Runs a case against a store of its own."""

from dataclasses import dataclass, replace
from time import perf_counter

from siderail.contract import CheckRequest
from siderail.engine.run.executor import Executor
from siderail.evaluation.testing.differences import differences
from siderail.evaluation.testing.placeholders import Numbering, without_digits
from siderail.evaluation.testing.suite import Case
from siderail.evaluation.variants import waiting_for_all


@dataclass
class Failure:
    line: int
    where: str
    """Which step and which repetition, where the case has several."""
    differences: list[str]


@dataclass
class CaseResult:
    case: Case
    failure: Failure | None
    seconds: float


async def run_case(case: Case) -> CaseResult:
    executor, started = Executor(), perf_counter()
    try:
        return CaseResult(case, await _first_failure(case, executor), perf_counter() - started)
    finally:
        await executor.state.close()


async def _first_failure(case: Case, executor: Executor) -> Failure | None:
    """Ends the case, since later steps would start from a state that it did not intend."""
    policy, asked, numbering = waiting_for_all(case.policy), None, Numbering()
    for number, (line, step) in enumerate(case.steps, 1):
        where = f"step {number}" if len(case.steps) > 1 else ""
        if step.approval and asked is None:
            return Failure(line, where, ["approval: no earlier step was pending"])
        if asked and step.approval in ("approved", "denied"):
            await executor.approvals.decide(asked, step.approval == "approved")
        request = CheckRequest(
            numbering.real(step.payload),
            policy.name,
            tool=step.tool,
            context=step.context,
            session=step.session,
            call_id=step.call_id,
            attempt=step.attempt,
            approval=asked if step.approval else None,
        )
        for time in range(1, step.repeat + 1):
            verdict = await executor.check(policy, step.position, request)
            asked = verdict.approval.id if verdict.approval else asked
            found = list(differences(step.expect, replace(verdict, payload=numbering.numbered(verdict.payload))))
            if found and len(case.steps) == 1:
                found = list(differences(step.expect, replace(verdict, payload=without_digits(verdict.payload))))
            if found:
                repetition = f"time {time} of {step.repeat}" if step.repeat > 1 else ""
                return Failure(line, ", ".join(filter(None, [where, repetition])), found)
    return None
