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
"""The most values in a file, with its aliases expanded."""

# YAML 1.2's plain scalars. In PyYAML's own, `no` is false, `1:30` is 90 and `017` is 15.
_SCALARS: list[tuple[re.Pattern[str], Callable[[str], Any]]] = [
    (re.compile(r"|~|null|Null|NULL"), lambda _: None),
    (re.compile(r"true|True|TRUE|false|False|FALSE"), lambda text: text[0] in "tT"),
    (re.compile(r"-?(0|[1-9][0-9]{0,99})"), int),
    (re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?"), float),
]

_ODD_SPACE = "[\u00a0\u2000-\u200b\u202f\u3000\ufeff]"
_ODD_SPACE_ADVICE = "a no-break or invisible space stands where YAML needs a plain one; type it again"

# Valid YAML that does not mean what its author meant. Each is matched on an unquoted value or key.
_COMMON_MISTAKES = [
    (re.compile(rf"(-|[\w-]+:)?{_ODD_SPACE}"), _ODD_SPACE_ADVICE),
    (
        re.compile("[“‘„].*[”’“]$"),
        "curly quotes are not quotes to YAML; use straight ones, or put them inside straight ones",
    ),
]
_ACCIDENTAL_COMMENT = re.compile(r" #[\d\\\[(]")

_SYNTAX_ADVICE = {
    "'\\t'": "indent with spaces, not tabs",
    "escape": "put a pattern in single quotes",
    "'`'": "remove the Markdown fence, or put the value in quotes",
    "mapping values are not allowed": "check the indentation, and put a value that holds `: ` in quotes",
    "cannot start any token": "put the value in quotes",
    "alias": "put a value that starts with `*` in quotes",
    "expected <block end>": "check the indentation, and put a value that starts with a quote or a bracket in quotes",
}


class Source:
    """One file. `data` is None if it could not be read, and `problems` then says why."""

    def __init__(self, file: Path, content: bytes) -> None:
        self.file = file
        self.problems: list[Problem] = []
        self.data: Any = None
        self._lines: dict[Location, int] = {}
        self._count = 0
        try:
            roots = [root for root in yaml.compose_all(content, yaml.BaseLoader) if root.value != ""]
            if len(roots) > 1:
                self._note(roots[1], "a second YAML document starts here; remove the `---`, or give it its own file")
            else:
                self.data = self._value(roots[0], ()) if roots else {}
        except yaml.MarkedYAMLError as error:
            self._syntax_error(error)
        except yaml.reader.ReaderError as error:
            self._unreadable(error, content)
        except (RecursionError, OverflowError, ValueError):
            cause = f"nested too deeply, over {MAX_VALUES} values with its aliases, or a `\\U` escape is no character"
            self.problems.append(Problem(file, None, cause))

    def line(self, location: Location) -> int:
        """The line of a location, or of its closest ancestor in the file."""
        while location and location not in self._lines:
            location = location[:-1]
        return self._lines.get(location, 1)

    def problem(self, location: Location, message: str) -> Problem:
        return Problem(self.file, self.line(location), message)

    def report(self, location: Location, message: str) -> None:
        self.problems.append(self.problem(location, message))

    def validate(self, model: type[M], data: Any, at: Location = (), context: Any = None) -> M | None:
        try:
            return model.model_validate(data, context=context)
        except ValidationError as error:
            for location, message in explain(error, model):
                self.report(at + location, message)
            return None

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> None:
        message = ", ".join(filter(None, [error.context, error.problem]))
        advice = [advice for sign, advice in _SYNTAX_ADVICE.items() if sign in message][:1]
        line = None
        if mark := error.problem_mark:
            line = mark.line + 1
            for number, text in list(enumerate(str(mark.buffer).splitlines(), 1))[max(line - 2, 0) : line]:
                if re.match(rf"[ -]*([\w-]+:)?{_ODD_SPACE}", text.removeprefix("\ufeff")):
                    line, advice = number, [_ODD_SPACE_ADVICE]
                    break
        self.problems.append(Problem(self.file, line, "; ".join([f"not valid YAML: {message}", *advice])))

    def _unreadable(self, error: yaml.reader.ReaderError, content: bytes) -> None:
        if error.encoding == "unicode" and error.character:
            before = content.decode(errors="replace")[: error.position]
            message = f"holds the control character U+{error.character:04X}; write it as an escape in double quotes"
        else:
            before = content[: error.position].decode(errors="replace")
            message = f"not plain UTF-8 text ({error.reason}); save it as UTF-8"
        self.problems.append(Problem(self.file, before.count("\n") + 1, message))

    def _note(self, node: yaml.Node, message: str) -> None:
        self.problems.append(Problem(self.file, node.start_mark.line + 1, message))

    def _value(self, node: yaml.Node, at: Location) -> Any:
        self._count += 1
        if self._count > MAX_VALUES:
            raise OverflowError
        self._lines.setdefault(at, node.start_mark.line + 1)
        # The parser drops a lone `!`, which would turn the condition `! args.ok` into its opposite.
        if node.tag.startswith("!") or _after(node.start_mark) == "!":
            tag = node.tag if node.tag.startswith("!") else "!"
            self._note(node, f"YAML reads `{tag}` as a tag; put the value in quotes")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, at)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*at, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode) and node.style is None:
            for pattern, convert in _SCALARS:
                if pattern.fullmatch(node.value):
                    return convert(node.value)
            if _ACCIDENTAL_COMMENT.match(_after(node.end_mark, 3)):
                self._note(node, "` #` starts a comment; put the value in quotes, or a space after the `#`")
        return self._text(node)

    def _text(self, node: yaml.Node) -> str:
        text: str = node.value
        if isinstance(node, yaml.ScalarNode) and node.style is None:
            for pattern, advice in _COMMON_MISTAKES:
                if pattern.match(text):
                    self._note(node, advice)
        # JSON writers escape an emoji as two halves, which the parser leaves apart.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def _mapping(self, node: yaml.MappingNode, at: Location) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                self._note(key, "a key must be text; put it in quotes")
            elif key.value == "<<" and key.style is None:
                for part in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if isinstance(part, yaml.MappingNode):
                        merged = self._value(part, at) | merged
                    else:
                        self._note(key, "`<<` merges mappings only")
            elif (name := self._text(key)) in own:
                self._note(key, f"the key `{name}` is repeated; keep one")
            else:
                self._lines[*at, name] = key.start_mark.line + 1
                own[name] = self._value(value, (*at, name))
        return merged | own


def _after(mark: Any, length: int = 1) -> str:
    """The file's text from a mark on."""
    return str(mark.buffer[mark.pointer : mark.pointer + length])
