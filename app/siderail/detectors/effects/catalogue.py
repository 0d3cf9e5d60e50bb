"""Looks programs and tools up in catalogue.toml, and in a policy's additions to it."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from importlib.resources import files
from itertools import product
from typing import Any, Literal, NamedTuple, cast, get_args

from siderail.detectors.effects.assessment import Effect
from siderail.detectors.shell import Command, Entry

Use = Literal["none", "list", "read", "copy", "move", "write", "remove", "work", "run", "fetch", "lookup"]
"""What a harmless program does with its operands. catalogue.toml explains each."""
ProgramKind = Literal[Use, Effect]
ToolKind = Literal["none", "shell", "list", "read", "search", "write", "patch", "fetch", "web_search", "lookup", Effect]

EFFECTS: tuple[Effect, ...] = get_args(Effect)
_GLOB = re.compile(r"[*?[]")


@cache
def data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text(encoding="utf-8"))


@cache
def listed(*keys: str) -> tuple[str, ...]:
    """A list of the catalogue. Commas and line breaks separate its items."""
    value: Any = data()
    for key in keys:
        value = value[key]
    return tuple(item.strip() for item in re.split("[,\n]", value) if item.strip())


@cache
def patterns(*keys: str) -> dict[Any, re.Pattern[str]]:
    """A table of regular expressions in the catalogue. Empty if there is none."""
    table = data()
    for key in keys:
        table = table.get(key, {})
    return {name: re.compile(pattern) for name, pattern in table.items()}


class _Rule:
    """One entry with its kind. Raises ValueError."""

    def __init__(self, words: Sequence[str], kind: ProgramKind, is_own: bool) -> None:
        self.entry, self.kind, self.is_own = Entry(" ".join(words)), kind, is_own
        self.program = words[0].rpartition("/")[2].lower()
        self._is_whole = words[-1] == "$"
        self._words = [word for word in words if word != "$"]
        self._fixed = [word for word in self._words if word[0] == "-" or not _GLOB.search(word)]
        self.name = " ".join(self._fixed)
        self.rank = is_own, not _GLOB.search(self.program), len(set(self._words) - {"*"}), len(self._words)
        self._subcommand = next((word for word in self._words[1:2] if word[0] != "-" and word in self._fixed), None)

    def matches(self, command: Command, texts: set[str]) -> bool:
        if self._subcommand and self._subcommand not in texts:  # a prefilter
            return False
        return self.entry.surely_matches(command) if self._is_whole else self.entry.may_match(command)

    def is_overridden_by(self, harmless: "_Rule") -> bool:
        """`git restore --staged` overrides `git restore`. A policy's own entry also overrides an equal one."""
        is_longer = len(harmless._words) > len(self._fixed) or harmless.is_own > self.is_own
        return is_longer and set(self._fixed) <= set(harmless._words)


class Known(NamedTuple):
    use: Use | None
    """None if no harmless entry matches."""
    name: str
    """The name of the entry that gave the use."""
    risks: list[tuple[Effect, str]]
    """With the name of each entry."""


def rules(programs: Mapping[Any, Sequence[str]], is_own: bool) -> Iterator[_Rule]:
    """`git stash drop|clear` stands for two. Raises ValueError."""
    for kind, entries in programs.items():
        for entry in entries:
            for words in product(*(filter(None, word.split("|")) for word in entry.split())):
                yield _Rule(words, kind, is_own)


@cache
def _packaged_rules() -> list[_Rule]:
    return list(rules({kind: listed("programs", kind) for kind in data()["programs"]}, is_own=False))


class Catalogue:
    def __init__(self, programs: Mapping[Any, Sequence[str]], tools: Mapping[Any, Sequence[str]]) -> None:
        self._own_programs, self._own_tools = programs, tools

    @cached_property
    def _rules(self) -> dict[str, list[_Rule]]:
        """By program. Those whose program is a glob are under the empty name."""
        by_program: dict[str, list[_Rule]] = {"": []}
        for rule in (*rules(self._own_programs, is_own=True), *_packaged_rules()):
            by_program.setdefault("" if _GLOB.search(rule.program) else rule.program, []).append(rule)
        return by_program

    @cached_property
    def _tools(self) -> list[tuple[str, ToolKind]]:
        tables = self._own_tools, {kind: listed("tools", kind) for kind in data()["tools"]}
        return [(glob, kind) for table in tables for kind, globs in table.items() for glob in globs]

    def prepare(self) -> None:
        _ = self._rules, self._tools

    def tool(self, name: str) -> ToolKind:
        """The first entry that matches decides, and a policy's own come first."""
        name = name[:200]
        found = (kind for glob, kind in self._tools if glob == name or ("*" in glob and fnmatchcase(name, glob)))
        return next(found, "unknown")

    def program(self, command: Command) -> Known:
        """For a command whose words are all known."""
        texts = {word.text for word in command.words}
        names = {command.family, command.words[0].text.rpartition("/")[2].lower(), ""}
        candidates = (rule for name in sorted(names) for rule in self._rules.get(name, ()))
        matching = [rule for rule in candidates if rule.matches(command, texts)]
        harmless = [rule for rule in matching if rule.kind not in EFFECTS]
        risky = [rule for rule in matching if rule.kind in EFFECTS and not any(map(rule.is_overridden_by, harmless))]
        risks = [(cast(Effect, rule.kind), rule.name) for rule in risky]
        best = max(harmless, key=lambda rule: rule.rank, default=None)
        return Known(cast(Use, best.kind), best.name, risks) if best else Known(None, "", risks)
