"""Checks as the server runs them, but against a scratch store and with every guard heard out."""

from siderail.contract import CheckRequest, Position, Verdict
from siderail.engine.executor import Executor
from siderail.engine.policy import Policy
from siderail.engine.run import Run


def waiting_for_all(policy: Policy) -> Policy:
    """The same policy, with a result also from the guards that a verdict does not wait for."""
    guards = [guard if guard.wait else guard.model_copy(update={"wait": True}) for guard in policy.guards]
    return Policy(policy.name, policy.revision, guards)


async def run_check(executor: Executor, policy: Policy, at: Position, request: CheckRequest) -> tuple[Run, Verdict]:
    run = executor.begin(policy, at, request)
    await run.inspect()
    return run, await executor.finish(run)
