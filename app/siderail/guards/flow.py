import time
from collections.abc import Awaitable
from functools import cached_property
from re import Pattern
from typing import Any, ClassVar

from pydantic import Field

from siderail.contract import Position
from siderail.engine.check import Check
from siderail.engine.guard import Guard, globs
from siderail.engine.options import Duration, Some, Text
from siderail.engine.outcome import PASSED, Outcome
from siderail.guards.support.prefetch import approval_records
from siderail.state.session import HistorySession
from siderail.state.state import Transaction

ANY_TOOL = ""
MAX_TOOLS = 256
"""Names kept for one session. Past that, the session counts as having read from any tool."""
_MAP = "flow"


class Flow(Guard):
    """Fails once the session has checked a result from one of the tools in `after`."""

    default_positions: ClassVar[tuple[Position, ...]] = ("tool_call",)
    ignores: ClassVar[tuple[str, ...]] = ("fields", "roles", "scope", "window")

    sources: Some[Text] = Field(alias="after")
    """Globs of the tools whose results make the session suspect."""
    keep: Duration = 30 * 86400
    """How long that is remembered after the last such result."""

    @property
    def tracks_results(self) -> bool:
        return True

    @property
    def fails_after_loss(self) -> bool:
        return True

    @property
    def needs_store(self) -> bool:
        return True

    @cached_property
    def _sources(self) -> Pattern[str]:
        return globs(self.sources)

    def _is_source(self, tool: str) -> bool:
        return tool == ANY_TOOL or self._sources.match(tool) is not None

    async def inspect(self, check: Check) -> Outcome:
        seen: list[str] = []
        if history := _history(check):
            seen += (await history.lookup({_MAP: None}))[_MAP]
        if check.request.session or not history:
            name, prefetch = check.transaction.name("flow", check.session), await approval_records(self, check)
            [marks] = await check.transaction.read(name, prefetch=prefetch, critical=True)
            seen += [tool for tool, expires in (marks or {}).items() if expires > time.time()]
        if any(map(self._is_source, seen)):
            return Outcome(False, "the session has read a result from " + " or ".join(self.sources))
        return PASSED

    def before(self, check: Check) -> Awaitable[Outcome] | None:
        tool = check.request.tool or ANY_TOOL
        return self._mark(check, tool) if check.position == "tool_result" and self._is_source(tool) else None

    async def _mark(self, check: Check, tool: str) -> Outcome:
        if history := _history(check):
            await history.add({_MAP: {tool: ""}}, self.keep)
            if not check.request.session:
                return PASSED
        name = check.transaction.name("flow", check.session)

        def decide(transaction: Transaction, marks: Any) -> None:
            marks, now = marks or {}, time.time()
            source = tool if tool in marks or len(marks) < MAX_TOOLS else ANY_TOOL
            if marks.get(source, 0) < now + self.keep * 0.99:
                marks[source] = now + self.keep
                lifetime = max(marks.values()) - now
                transaction.stage(name, marks, lifetime, transaction.group(check.session), critical_for=lifetime)

        await check.transaction.write_now([name], decide)
        return PASSED


def _history(check: Check) -> HistorySession | None:
    """Only a history's session holds marks. A stored session's maps could be lost without the store noticing."""
    return check.session_data if isinstance(check.session_data, HistorySession) else None
