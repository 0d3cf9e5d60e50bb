"""CEL expressions, compiled when the policy loads."""

import re
from collections.abc import Callable
from typing import Any, ClassVar

from pydantic import BeforeValidator
from pydantic_core import CoreSchema, core_schema

from siderail import jsonio
from siderail.contract import TOOL_POSITIONS
from siderail.engine.check import Check
from siderail.errors import CannotCheck

_VARIABLES: dict[str, Callable[[Check], Any]] = {
    "payload": lambda check: check.payload,
    "args": lambda check: check.args,
    # An unnamed tool could be any, so it is null, and to compare it with a name is an error.
    "tool": lambda check: (check.request.tool or None) if check.position in TOOL_POSITIONS else "",
    "position": lambda check: check.position,
    "context": lambda check: check.context,
}
_MISSING = re.compile(r'(?:Key not found in map|no_such_field|no_such_key) : "?([^"]*)')

OR_NUMBER = BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value, str | float)
"""For an option that takes CEL or a plain number."""


def _readable(value: Any) -> Any:
    """CEL's binding would cut a string short at a NUL."""
    kind = type(value)
    if kind is dict:
        return {_readable(key): _readable(item) for key, item in value.items()}
    if kind is list:
        return [_readable(item) for item in value]
    return jsonio.plain(value.replace("\0", "\ufffd") if kind is str else value)


class Expression:
    """Usable as the type of a guard's option."""

    gives: ClassVar[tuple[str, ...]] = ()
    """The CEL types that will do. Any, if empty."""
    wanted: ClassVar[str] = ""

    def __init__(self, source: str) -> None:
        from siderail.engine.cel.program import Program  # slow to import, and many policies have no CEL

        self.source = source
        self._program = program = Program(source, tuple(_VARIABLES))
        if self.gives and not program.result_type.startswith(("dyn", *self.gives)):
            raise ValueError(f"the expression gives a value of type {program.result_type}; it must give {self.wanted}")
        self.reads_payload = not {"payload", "args"}.isdisjoint(program.variables)

    def __str__(self) -> str:
        return f"`{' '.join(self.source.split())}`"

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())

    def value(self, check: Check) -> Any:
        data = check.cache.setdefault(Expression, {})
        for name in self._program.variables:
            if name not in data:
                data[name] = _readable(_VARIABLES[name](check))
        try:
            result = self._program.eval(data=data)
        except RuntimeError as error:
            if "Iteration budget" not in str(error):
                raise
            raise CannotCheck("bad_input", f"{self} would loop over 10,000 items or more; send fewer at once") from None
        value = result.plain_value()
        if type(value) is str and result.type().name() == "ERROR":
            if "tool" in self._program.variables and data["tool"] is None and not _MISSING.search(value):
                raise CannotCheck("bad_input", f"{self} needs the tool's name, and the check has no `tool`")
            raise CannotCheck("bad_input", self._explain(value))
        return value

    def _explain(self, error: str) -> str:
        """CEL's own words quote values, so only what the policy spells out is passed on."""
        if not (missing := _MISSING.search(error)):
            return f"a value in {self} has the wrong type or is out of range"
        paths = sorted(path for path in self._program.fields if path.rpartition(".")[2] == missing[1])
        return " or ".join(f"`{path}`" for path in paths) + " is missing" if paths else f"a field of {self} is missing"

    def _mistyped(self) -> CannotCheck:
        return CannotCheck("bad_input", f"{self} must give {self.wanted}")


class Condition(Expression):
    gives = ("bool",)
    wanted = "true or false, as a comparison does"

    def holds(self, check: Check) -> bool:
        value = self.value(check)
        if type(value) is not bool:
            raise self._mistyped()
        return value


class Number(Expression):
    gives = ("int", "uint", "double")
    wanted = "a number"

    def number(self, check: Check) -> float:
        value: float = self.value(check)
        if type(value) not in (int, float):
            raise self._mistyped()
        return value


class Ids(Expression):
    gives = ("list", "map")
    wanted = "a list of ids, as `context.orders.map(order, order.id)` does"

    def ids(self, check: Check) -> set[str]:
        """The value as a set of ids. A map gives its keys, and 7, 7.0 and "7" are one id."""
        ids = self.value(check)
        if not isinstance(ids, list | dict) or any(type(item) not in (str, int, float) for item in ids):
            raise self._mistyped()
        return {str(int(item) if type(item) is float and item.is_integer() else item) for item in ids}


class Texts(Expression):
    gives = ("string", "list", "map")
    wanted = "a text or a list of texts"

    def texts(self, check: Check) -> list[str]:
        """Every string in the value, at any depth."""
        values = [self.value(check)]
        if not isinstance(values[0], str | list | dict):
            raise self._mistyped()
        for value in values:  # grows as containers are opened
            if isinstance(value, list | dict):
                values += value.values() if isinstance(value, dict) else value
        return [value for value in values if isinstance(value, str)]
