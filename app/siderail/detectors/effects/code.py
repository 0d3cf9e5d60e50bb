"""Signs of an effect in a program of another language. It is not parsed, so this stops mistakes and no more.

Each string becomes a numbered mark, so that a text which the code edits is not taken for code. Imported names are
spelled out and constant paths are joined. The patterns of the catalogue then find the calls that matter.
"""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from functools import cache

from siderail.detectors.effects.assessment import Effect
from siderail.detectors.effects.catalogue import data, patterns
from siderail.detectors.effects.workspace import Access
from siderail.detectors.secrets import is_secret_name

_LITERAL = re.compile(
    r"""(?P<prefix>\b[rbfRBF]{1,2})?
    (?: '''(?P<a>(?:\\.|(?!''')[^\\])*+)(?:'''|\Z) | \"\"\"(?P<b>(?:\\.|(?!\"\"\")[^\\])*+)(?:\"\"\"|\Z)
    | '(?P<c>(?:\\.|[^'\\\n])*+)'? | "(?P<d>(?:\\.|[^"\\\n])*+)"? | `(?P<backquoted>(?:\\.|[^`\\])*+)`? )
    | (?<!\S)(?:\#|//)\ [^\n]*+""",
    re.VERBOSE | re.DOTALL,
)
_INTERPOLATED = re.compile(r"(?<!\{)\{([^{}]{1,200})\}")
_STRING = r"\x02\d+\x03"
_MARK = re.compile(r"\x02(\d+)\x03")
_NAME = re.compile(r"(?<![\w.$\x02])\$?[A-Za-z_]\w*+")
_VALUE = rf"(?:{_STRING}|{_NAME.pattern})"
_LIST = r"\[[^\[\]]{0,1000}\]"
_PATH = re.compile(r"[\w~./*@+{}-]{1,300}")
_IMPORT = re.compile(r"\b(?:from ([\w.]{1,60}) )?import ([\w., ]{1,200})")
_BINDING = re.compile(
    rf"({_NAME.pattern})(?: ?= ?| (?:in|of) )({_VALUE}|{_LIST}|\([^()]{{0,1000}}\))(?= ?(?:[;:\n)\]]|\Z))"
)
_FUNCTION = re.compile(r"\b(?:def|function) (\w+)\((\w+)")
_CALL = re.compile(rf"({_NAME.pattern})\(\s*({_VALUE})")
_SUM = re.compile(rf"{_STRING}(?: ?[+/] ?{_STRING})+")
_FOLDS = 3
_RUN_BACKQUOTES = ("perl", "ruby", "php")


@cache
def _pattern(table: str, name: str) -> re.Pattern[str]:
    written: str = data()["code"][table][name]
    return re.compile(written.replace("STRING", _STRING).replace("VALUE", _VALUE).replace("LIST", _LIST), re.VERBOSE)


class Code:
    def __init__(self, text: str, language: str = "") -> None:
        self._literals: list[str] = []
        self._runs_backquotes = language in _RUN_BACKQUOTES
        bare = _LITERAL.sub(self._mark_literal, re.sub("[\x02\x03]", "", text))
        self._bare = _spell_out_imports(re.sub(r"[ \t]+", " ", bare))
        self._bare = _pattern("calls", "load").sub(self._module, self._bare)
        self._bare = _pattern("calls", "home").sub(self._home, self._bare)
        for _ in range(_FOLDS):
            self._fold()
        self._bound = self._bindings()

    def effects(self) -> Iterator[Effect]:
        yield from (effect for effect in data()["code"]["signs"] if _pattern("signs", effect).search(self._bare))
        names = [*self._given_to("variable"), *(found["name"] for found in self._calls("attribute"))]
        if any(map(is_secret_variable, names)):
            yield "secret"

    def commands(self) -> Iterator[str]:
        """The lines that it hands to a shell. One that is not written out is a variable."""
        calls = dict.fromkeys((call["value"] or "", call["rest"] or "") for call in self._calls("command"))
        for value, rest in calls:
            for each in self._bound.get(value, [value]):
                if _MARK.fullmatch(each) and not rest:
                    yield from self._strings(each)
                elif each[:1] in ("[", "(", "\x02"):
                    yield shlex.join(map(self._word, filter(str.strip, re.split(r"[][(),]", each + rest))))
                else:
                    yield "$_"

    def paths(self) -> Iterator[tuple[Access, str]]:
        accesses: tuple[Access, ...] = ("read", "enter", "write", "remove")
        for access in accesses:
            yield from ((access, text) for text in self._given_to(access) if _PATH.fullmatch(text))
        opened = (call for call in self._calls("open") if re.search("[wax+]", "".join(self._strings(call["mode"]))))
        written = self._values(call["value"] or call["other"] for call in opened)
        written += [text.lstrip("> ") for text in self._given_to("read") if text[:1] == ">"]  # Perl's mode
        yield from (("write", text) for text in written if _PATH.fullmatch(text))

    def _mark(self, text: str) -> str:
        self._literals.append(text)
        return f"\x02{len(self._literals) - 1}\x03"

    def _mark_literal(self, literal: re.Match[str]) -> str:
        if not literal.lastgroup:  # a comment
            return ""
        text, is_backquoted = literal[literal.lastgroup], literal.lastgroup == "backquoted"
        if is_backquoted and self._runs_backquotes:
            return f"system({self._mark(text)})"
        inner = _INTERPOLATED.findall(text) if is_backquoted or "f" in (literal["prefix"] or "").lower() else []
        # Only what reads the environment is kept of the code within a string.
        kept = (_LITERAL.sub(self._mark_literal, code) for code in inner if "env" in code)
        return self._mark(text) + "".join(f" {code} " for code in kept)

    def _module(self, load: re.Match[str]) -> str:
        """`require('node:https')` becomes `require:https`, and `__import__('os')` becomes `os`."""
        name = re.sub(r"[^\w.]", "_", self._strings(load[0])[0].removeprefix("node:")[:60])
        return name if "import_" in load[0] else f"require:{name}"

    def _home(self, found: re.Match[str]) -> str:
        return self._mark("~") if self._strings(found[0]) in ([], ["HOME"]) else found[0]

    def _fold(self) -> None:
        """Joins the strings of `a / 'b'`, `a + 'b'` and `join(a, 'b')`, where `a` has one value."""
        bound = self._bindings().items()
        constants = {name: values[0] for name, values in bound if len(values) == 1 and _MARK.fullmatch(values[0])}
        bare = re.sub(rf"{_NAME.pattern}(?= ?[+/,)])", lambda name: constants.get(name[0], name[0]), self._bare)
        bare = _pattern("calls", "path").sub(lambda call: re.sub(r",\s*", "/", call["parts"]), bare)
        self._bare = _SUM.sub(self._sum, bare)

    def _sum(self, found: re.Match[str]) -> str:
        total, *parts = self._strings(found[0])
        for operator, part in zip(re.findall("[+/]", found[0]), parts, strict=True):
            total = (total[:1000] + part[:1000]) if operator == "+" else posixpath.join(total[:1000], part[:1000])
        return self._mark(total)

    def _bindings(self) -> dict[str, list[str]]:
        """What each name is given by an assignment, by a loop, or as a function's first argument."""
        parameters = dict(_FUNCTION.findall(self._bare))
        passed = [(parameters[name], value) for name, value in _CALL.findall(self._bare) if name in parameters]
        bound: dict[str, list[str]] = {}
        for name, value in dict.fromkeys([*_BINDING.findall(self._bare), *passed]):
            if value != name:
                bound.setdefault(name, []).append(value)
        return bound

    def _calls(self, kind: str) -> Iterator[re.Match[str]]:
        return _pattern("calls", kind).finditer(self._bare)

    def _given_to(self, kind: str) -> list[str]:
        return self._values(value for call in self._calls(kind) for value in call.groups() if value)

    def _values(self, expressions: Iterable[str]) -> list[str]:
        """The strings in them, and in what their names are bound to."""
        waiting, seen, found = list(expressions), set[str](), list[str]()
        while waiting:
            if (expression := waiting.pop()) not in seen:
                seen.add(expression)
                found += self._strings(expression)
                waiting += self._bound.get(expression, [])
        return found

    def _strings(self, text: str) -> list[str]:
        return [self._literals[int(number)] for number in _MARK.findall(text)]

    def _word(self, item: str) -> str:
        return "python" if item.strip() == "sys.executable" else "".join(self._strings(item)) or "_"


def _spell_out_imports(bare: str) -> str:
    """After `from os import system as run`, `run` is `os.system`."""
    names = {}
    for module, imported in _IMPORT.findall(bare):
        for name, *alias in filter(None, map(str.split, imported.split(","))):
            if module or alias[:1] == ["as"]:
                names[alias[-1] if alias else name] = f"{module}.{name}".lstrip(".")
    bare = _IMPORT.sub(lambda line: "import " if line[1] else line[0], bare)
    return _NAME.sub(lambda name: names.get(name[0], name[0]), bare) if names else bare


def only_substitutes(text: str) -> bool:
    return _pattern("calls", "substitution").fullmatch(text) is not None


def is_secret_variable(name: str) -> bool:
    known = patterns("variables")
    return not known["plain"].fullmatch(name) and (is_secret_name(name) or known["secret"].fullmatch(name) is not None)
