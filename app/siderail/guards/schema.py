from functools import cached_property
from typing import Any, ClassVar, NoReturn

import jsonschema_rs
from pydantic import Field, field_validator

from siderail import jsonio
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.outcome import PASSED, Outcome

_MAX_PROBLEMS = 5
_TEXT_KEYWORDS = frozenset({"minLength", "maxLength", "pattern"})


def _stay_local(uri: str) -> NoReturn:
    raise ValueError("a schema cannot refer to another file or address; copy the definition into `$defs`")


def compile_schema(schema: Any) -> jsonschema_rs.Validator:
    linear = jsonschema_rs.RegexOptions()
    return jsonschema_rs.validator_for(schema, retriever=_stay_local, validate_formats=True, pattern_options=linear)


def _describes_text(schema: Any) -> bool:
    """Whether a string is what the schema asks for, which is then taken as it is."""
    if not isinstance(schema, dict):
        return False
    if "type" in schema:
        return "string" in schema["type"]
    return (
        all(isinstance(choice, str) for choice in schema.get("enum", [schema.get("const")]))
        or not _TEXT_KEYWORDS.isdisjoint(schema)
        or any(_describes_text(branch) for keyword in ("anyOf", "oneOf") for branch in schema.get(keyword, ()))
    )


class Schema(Guard):
    """Fails where the payload, or the JSON in a string, does not fit a JSON Schema."""

    ignores: ClassVar[tuple[str, ...]] = ("window",)

    definition: Any = Field(alias="schema", json_schema_extra={"type": ["object", "boolean"]})
    """A JSON Schema with no remote references. `true` asks only for valid JSON."""

    @property
    def needs_structure(self) -> bool:
        return True

    @field_validator("definition")
    @classmethod
    def _is_a_schema(cls, definition: Any) -> Any:
        if not isinstance(definition, dict | bool):
            raise ValueError("a schema is a mapping, or `true` for any valid JSON")
        try:
            compile_schema(definition)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            raise ValueError(f"not a usable JSON Schema: {getattr(error, 'message', error)}") from None
        return definition

    @cached_property
    def validator(self) -> jsonschema_rs.Validator:
        return compile_schema(self.definition)

    def inspect(self, check: Check) -> Outcome:
        problems = [problem for value in self.arguments(check) for problem in self._problems(value)]
        return Outcome(False, "; ".join(list(dict.fromkeys(problems))[:_MAX_PROBLEMS])) if problems else PASSED

    def _problems(self, value: Any) -> list[str]:
        if isinstance(value, str) and not self._wants_text:
            try:
                held = jsonio.loads(value)
            except jsonio.BadJson as error:
                return [f"not valid JSON: {error}"]
            if not self.fields or isinstance(held, dict | list):  # to the tool, an argument "5" is no number
                value = held
        value = jsonio.plain(value)
        if self.validator.is_valid(value):
            return []
        errors = zip(self.validator.iter_errors(value), range(_MAX_PROBLEMS), strict=False)
        return [self._describe(error) for error, _ in errors]

    @cached_property
    def _wants_text(self) -> bool:
        return _describes_text(self.definition)

    def _describe(self, error: jsonschema_rs.ValidationError) -> str:
        """In the schema's words alone: the library's message quotes the value, and its path the keys."""
        *steps, keyword = error.schema_path or ["schema"]
        place = ".".join(str(step) for step in steps if step != "properties") or "the value"
        if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Required):
            return f"{place} lacks `{error.kind.property}`"
        rule = self.definition
        try:
            for step in error.schema_path:
                rule = rule[step]
        except (LookupError, TypeError):
            return f"{place} breaks `{keyword}`"
        return f"{place} breaks `{keyword}: {jsonio.dumps(rule).decode()[:120]}`"
