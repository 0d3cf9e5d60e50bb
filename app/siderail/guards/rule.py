from typing import ClassVar

from siderail.contract import Position
from siderail.engine.cel import Condition
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.outcome import PASSED, Outcome


class Rule(Guard):
    """Fails where a CEL condition is false. A missing field or a wrong type is an error."""

    default_positions: ClassVar[tuple[Position, ...]] = ("tool_call",)
    ignores: ClassVar[tuple[str, ...]] = ("fields", "roles", "scope", "window")

    require: Condition
    """What must be true, such as `args.amount <= context.ceiling`."""

    def inspect(self, check: Check) -> Outcome:
        return PASSED if self.require.holds(check) else Outcome(False, f"{self.require} must hold, and does not")
