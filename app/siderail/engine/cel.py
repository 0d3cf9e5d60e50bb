"""CEL expressions, compiled when the policy loads."""

import re
from functools import cache
from typing import Any

from pydantic_core import CoreSchema, core_schema

from siderail import jsonio
from siderail.engine.check import Check
from siderail.errors import CannotCheck

_VARIABLES = {
    "payload": lambda check: check.payload,
    "args": lambda check: check.args,
    "tool": lambda check: check.request.tool,
    "position": lambda check: check.position,
    "context": lambda check: check.context,
}


@cache
def _environment() -> Any:
    from cel_expr_python import cel

    return cel.NewEnv(variables=dict.fromkeys(_VARIABLES, cel.Type.DYN))


class Expression:
    """Usable as the type of a guard's option."""

    def __init__(self, source: str) -> None:
        self.source = source
        try:
            self._program = _environment().compile(source)
        except RuntimeError as error:
            cause = str(error).splitlines()[0].rpartition("<input>:")[2]
            raise ValueError(f"not valid CEL, at {cause}") from None
        self._variables = [name for name in _VARIABLES if re.search(rf"\b{name}\b", source)]

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())

    def value(self, check: Check) -> Any:
        data = check.notes.setdefault(Expression, {})
        for name in self._variables:
            if name not in data:
                data[name] = jsonio.plain(_VARIABLES[name](check))
        result = self._program.eval(data=data)
        if result.type().name() == "ERROR":
            raise CannotCheck("bad_input", "a field of the expression is missing or has the wrong type")
        return result.plain_value()


class Condition(Expression):
    def holds(self, check: Check) -> bool:
        value = self.value(check)
        if not isinstance(value, bool):
            raise CannotCheck("bad_input", "the condition is neither true nor false")
        return value
