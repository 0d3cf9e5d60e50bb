"""YAML read strictly, keeping the line of every value."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from siderail.policy.problems import Location, Problem, explain

M = TypeVar("M", bound=BaseModel)

MAX_VALUES = 200_000
"""With aliases expanded."""

# YAML 1.2's plain scalars. In PyYAML's own, `no` is false, `1:30` is 90 and `017` is 15.
_SCALARS: list[tuple[re.Pattern[str], Callable[[str], Any]]] = [
    (re.compile(r"|~|null|Null|NULL"), lambda _: None),
    (re.compile(r"true|True|TRUE|false|False|FALSE"), lambda text: text[0] in "tT"),
    (re.compile(r"-?(0|[1-9][0-9]{0,99})"), int),
    (re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?"), float),
]


class Source:
    """One file. `data` is None if it could not be read, and `problems` then says why."""

    def __init__(self, file: Path, content: bytes) -> None:
        self.file = file
        self.problems: list[Problem] = []
        self.data: Any = None
        self._lines: dict[Location, int] = {}
        self._count = 0
        try:
            root = yaml.compose(content, yaml.BaseLoader)
            self.data = {} if root is None else self._value(root, ())
        except yaml.MarkedYAMLError as error:
            self._syntax_error(error)
        except yaml.reader.ReaderError as error:
            line = content[: error.position].count(b"\n") + 1
            self.problems.append(Problem(file, line, f"not plain UTF-8 text ({error.reason}); save it as UTF-8"))
        except (RecursionError, OverflowError):
            self.problems.append(
                Problem(file, None, f"nested too deeply, or over {MAX_VALUES} values with its aliases")
            )

    def line(self, location: Location) -> int:
        """The line of the nearest place that the file has."""
        while location and location not in self._lines:
            location = location[:-1]
        return self._lines.get(location, 1)

    def report(self, location: Location, message: str) -> None:
        self.problems.append(Problem(self.file, self.line(location), message))

    def validate(self, model: type[M], data: Any, at: Location = (), context: Any = None) -> M | None:
        try:
            return model.model_validate(data, context=context)
        except ValidationError as error:
            for location, message in explain(error, model):
                self.report(at + location, message)
            return None

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> None:
        message = ", ".join(filter(None, [error.context, error.problem]))
        if "'\\t'" in message:
            message += "; indent with spaces, not tabs"
        elif "escape" in message:
            message += "; put a pattern in single quotes"
        line = error.problem_mark.line + 1 if error.problem_mark else None
        self.problems.append(Problem(self.file, line, f"not valid YAML: {message}"))

    def _value(self, node: yaml.Node, at: Location) -> Any:
        self._count += 1
        if self._count > MAX_VALUES:
            raise OverflowError
        self._lines.setdefault(at, node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, at)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*at, index)) for index, item in enumerate(node.value)]
        if node.tag.startswith("!"):
            self.report(at, f"YAML reads `{node.tag}` as a tag; put the value in quotes")
        if isinstance(node, yaml.ScalarNode) and node.style is None:
            for pattern, convert in _SCALARS:
                if pattern.fullmatch(node.value):
                    return convert(node.value)
        return node.value

    def _mapping(self, node: yaml.MappingNode, at: Location) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                self.problems.append(Problem(self.file, line, "a key must be text; put it in quotes"))
            elif key.value == "<<" and key.style is None:
                for part in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if isinstance(part, yaml.MappingNode):
                        merged = self._value(part, at) | merged
                    else:
                        self.problems.append(Problem(self.file, line, "`<<` merges mappings only"))
            elif key.value in own:
                self.problems.append(Problem(self.file, line, f"the key `{key.value}` is repeated; keep one"))
            else:
                self._lines[*at, key.value] = line
                own[key.value] = self._value(value, (*at, key.value))
        return merged | own
