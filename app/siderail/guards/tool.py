import re
from functools import cached_property
from typing import ClassVar, Self

from pydantic import model_validator

from siderail.contract import Position
from siderail.engine.check import Check
from siderail.engine.guard import Guard, globs
from siderail.engine.options import Some, Text
from siderail.engine.outcome import PASSED, Outcome


class Tool(Guard):
    """Fails on a call of a tool that is not allowed, so that no tool passes only because no rule names it."""

    default_positions: ClassVar[tuple[Position, ...]] = ("tool_call",)
    ignores: ClassVar[tuple[str, ...]] = ("fields", "roles", "scope", "window")
    exception_list = "allow", "THE TOOL"

    allow: Some[Text] | None = None
    """Globs of the only tools that pass."""
    deny: Some[Text] | None = None
    """Globs of tools that fail, even if `allow` covers them."""

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if self.allow is None and self.deny is None:
            raise ValueError("no tool is named; give `allow`, `deny` or both")
        return self

    @cached_property
    def _lists(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        return globs(self.allow or ["*"]), globs(self.deny or [""])

    def inspect(self, check: Check) -> Outcome:
        if not (tool := check.request.tool):
            return Outcome(False, "the call names no tool, so it could be any")
        allowed, denied = self._lists
        if denied.match(tool):
            return Outcome(False, "this tool is not allowed")
        return PASSED if allowed.match(tool) else Outcome(False, "the policy does not know this tool")
