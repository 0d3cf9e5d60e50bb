"""What is wrong with a file, and where."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from siderail.engine.options import did_you_mean

Location = tuple[str | int, ...]

_PLAIN_WORDS = {
    "string_type": "should be text; put it in quotes",
    "list_type": "should be a list",
    "dict_type": "should be a mapping",
    "model_type": "should be a mapping",
    "bool_parsing": "should be true or false",
    "bool_type": "should be true or false",
    "int_type": "should be a whole number",
    "int_parsing": "should be a whole number",
    "float_type": "should be a number",
    "float_parsing": "should be a number, such as 0.5",
    "too_short": "cannot be empty",
}


class Problem(NamedTuple):
    file: Path
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.line else f"{self.file}: {self.message}"


class PolicyError(Exception):
    """Every problem that was found, a line each."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems), key=lambda problem: (problem.file, problem.line or 0, problem.message))
        super().__init__("\n".join(map(str, self.problems)))


def explain(error: ValidationError, model: type[BaseModel]) -> Iterator[tuple[Location, str]]:
    """Pydantic's errors in a policy author's words."""
    for detail in error.errors():
        # Pydantic adds steps of its own, in brackets, for the branches of a union.
        location = tuple(step for step in detail["loc"] if not re.search(r"[\[(]", str(step)))
        yield location, _explain(detail, location, model)


def _explain(detail: ErrorDetails, location: Location, model: type[BaseModel]) -> str:
    keys = [step for step in location if isinstance(step, str)]
    kind, value, key = detail["type"], detail["input"], ".".join(keys)
    if kind == "extra_forbidden":
        return f"unknown key `{key}`; {did_you_mean(keys[-1], keys_of(model, nested=len(keys) > 1))}"
    if kind == "missing":
        return f"`{key}` is required"
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", detail["ctx"]["expected"])
        message = f"`{value}` is not known; {did_you_mean(value, choices)}"
    elif kind == "string_pattern_mismatch":
        message = f"`{value}` must match {detail['ctx']['pattern']}" if value.strip() else "cannot be blank"
    else:
        message = _PLAIN_WORDS.get(kind) or detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{key}: {message}" if key else message


def keys_of(model: type[BaseModel], nested: bool = False) -> set[str]:
    if not nested:
        return {field.alias or name for name, field in model.model_fields.items()}
    definitions = model.model_json_schema().get("$defs", {})
    return {key for definition in definitions.values() for key in definition.get("properties", ())}
