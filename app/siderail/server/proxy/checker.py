"""The checks of one request through the proxy."""

from collections.abc import Mapping
from secrets import token_hex
from typing import Any

from siderail import formats
from siderail.client import GuardrailBlocked
from siderail.contract import Position, Verdict
from siderail.conversation import Call
from siderail.conversation.refusals import payload_of, unwritable
from siderail.engine.cohort import Cohort
from siderail.engine.policy import Policy
from siderail.engine.run.check_run import CheckRun
from siderail.server.conversations.checker import EngineChecker
from siderail.server.proxy.telemetry import Timing


class ProxyChecker(EngineChecker):
    request_id = ""
    """Also the id of the request's first check that a guard fails, which is the first to be recorded."""
    _has_named = False
    counts = True
    """False where no model is asked, so that budgets and windows stay as they are."""
    budget_session: str | None = None
    timing: Timing
    cohort: Cohort | None = None
    """That of the request while it is checked, and then that of a whole reply."""

    def begin(self, policy: Policy, position: Position, payload: Any, **fields: Any) -> CheckRun:
        run = super().begin(policy, position, payload, **fields)
        run.request_id, run.cohort = self.request_id, self.cohort
        return run

    async def finish(self, run: CheckRun) -> Verdict:
        if not self._has_named and not all([each.result.passed for each in run.guard_runs]):  # noqa: C419 (faster)
            run.id, self._has_named = self.request_id, True
        return await super().finish(run)

    async def count(self, position: Position, payload: Any, occasion: bytes, **fields: Any) -> Verdict | None:
        return await super().count(position, payload, occasion, **fields) if self.counts else None

    async def sleep(self, seconds: float) -> None:
        self.timing.waiting += seconds
        await super().sleep(seconds)

    def _session_for_budgets(self, call: Call) -> str | None:
        self.budget_session = self.budget_session or super()._session_for_budgets(call)
        return self.budget_session

    async def aside(self, position: Position, payload: Any, policy: Policy | None = None) -> Verdict:
        """Check a text that is not part of the conversation, with the guards that make sense for any text."""
        return await self.finish(await self.inspect(self.begin(policy or self.variants.locating, position, payload)))

    async def with_checked(self, position: Position, value: Any, texts: Mapping[formats.Path, Any]) -> Any:
        """The value with these of its members checked. Raises `GuardrailBlocked`."""
        if not texts:
            return value
        # Each keeps its key, which can mark it as a secret.
        verdict = await self.aside(position, [{str(path[-1]): text} for path, text in texts.items()])
        if not verdict.modified:
            payload_of(verdict)
            return value
        try:
            checked = {
                path: text for path, item in zip(texts, verdict.payload, strict=True) for (text,) in [item.values()]
            }
        except (AttributeError, TypeError, ValueError):  # an `override`
            raise GuardrailBlocked(unwritable(verdict)) from None
        return formats.with_values(value, checked)


def new_request_id() -> str:
    return token_hex(10)
