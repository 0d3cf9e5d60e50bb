"""A command's words as its program would get them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

UNKNOWN = "\0"
"""Stands in a word for what is known only when the line runs."""
RETURN = "\ue000"
"""Stands for the CR of a CRLF, which is part of a word to bash and a space to the grammar."""
UNPARSABLE = "the command does not parse as bash; check its quotes and brackets, or write it more plainly"
SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
BRACE_RANGE = re.compile(r"\{\w++\.\.\w++(?:\.\.\d++)?\}")

TOO_DEEP = "the command is nested too deeply; split it up"
TOO_COMPLEX = "the command is too involved to check; split it up"
COMPUTED = "a command is computed when the line runs"

_SYSTEM = re.compile(r"(?:/usr(?:/local)?|/opt/homebrew)?/s?bin/(?=[^/]+\Z)")
_VERSION = re.compile(r"(?:(?<=python)|(?<=pip)|(?<=perl)|(?<=ruby)|(?<=php))[\d.]+\Z|\.exe\Z")
_ESCAPE = re.compile(r"\\\n|\\(.)", re.DOTALL)
_ESCAPE_IN_QUOTES = re.compile(r'\\\n|\\([$`"\\])')
_C_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|u[0-9a-fA-F]{1,4}|.)", re.DOTALL)
_C_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_VARIABLE = re.compile(r"\$\{?!?([\w@*]+)")
_EXPANSIONS = frozenset({"simple_expansion", "expansion", "command_substitution", "arithmetic_expansion"})


class Word(NamedTuple):
    text: str
    splits: bool = False
    """It may become several words, or none."""
    is_glob: bool = False
    spelling: str = ""
    """As a path, where that differs: with its braces, or as the pipe that `<(…)` stands for."""
    variables: tuple[str, ...] = ()
    """The variables that it reads."""
    expansions: tuple[str, ...] = ()
    """What each `UNKNOWN` was written as, such as `$HOME`."""

    @property
    def known(self) -> bool:
        return UNKNOWN not in self.text and not self.is_glob


ANY_WORDS = Word(UNKNOWN, splits=True)
Place = tuple[tuple[int, Node], ...]
"""Where something stands in a line: a script's number and a node in it, for each level of nesting such as `sh -c`."""


class Command(NamedTuple):
    words: list[Word]
    """The first is the program."""
    transparent: bool = False
    """It does nothing but run another command, which is listed too."""
    alias: "Command | None" = None
    """The same by another name, as `pytest` is to `python -m pytest`."""
    place: Place = ()
    stdin: Word | None = None
    """The text fed to it, where that is written in the line."""
    script: Word | None = None
    """The file that a shell or an interpreter runs."""
    code: Word | None = None
    """The program of another language that is written in the line."""

    @property
    def name(self) -> str:
        """The strict name, for allow-lists: `./ls` is not `ls`."""
        text = self.words[0].text
        return text[system.end() :] if (system := _SYSTEM.match(text)) else text

    @property
    def family(self) -> str:
        """The loose name, for deny-lists: `/opt/PIP3` is `pip`."""
        return _VERSION.sub("", self.words[0].text.rpartition("/")[2].lower())


@dataclass
class Effects:
    commands: list[Command] = field(default_factory=list)
    unknown: str | None = None
    """Why some command cannot be known before it runs."""
    redefines: bool = False
    """It changes what a command's name stands for, or what the command loads."""
    writes: bool = False
    """It writes a file other than through a command."""
    opened: list[tuple[Word, Place]] = field(default_factory=list)
    """The files of its redirections."""
    written: list[tuple[Word, Place]] = field(default_factory=list)
    """Those of them that it writes."""
    reads_input: bool = False
    """A file or a text is redirected into something."""
    variables: dict[str, list[tuple[Word, Place]]] = field(default_factory=dict)
    """The variables that the line sets, each with all its values."""
    functions: set[str] = field(default_factory=set)
    guesses: int = 0
    """How many values of its variables have been followed, which is limited."""


def source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def word(nodes: list[Node]) -> Word:
    """The word that these neighbouring nodes make."""
    text = bare = ""
    splits = False
    expansions: list[str] = []
    pieces = nodes[::-1]
    while pieces:
        node = pieces.pop()
        kind = node.type
        if kind == "string":
            text += _in_quotes(node)
            expansions += [source(child).strip() for child in node.children if child.type in _EXPANSIONS]
            splits |= any(
                child.type in ("expansion", "simple_expansion") and "@" in source(child) for child in node.children
            )
        elif kind == "raw_string":
            text += source(node)[1:-1]
        elif kind == "ansi_c_string":
            text += _C_ESCAPE.sub(_c_character, source(node)[2:-1])
        elif kind in _EXPANSIONS or kind == "brace_expression":
            text, splits = text + UNKNOWN, True
            expansions.append(source(node))
        elif kind in ("process_substitution", "array") or (kind == "$" and pieces):
            text += UNKNOWN
            expansions.append(source(node))
        elif node.children:
            pieces += node.children[::-1]
        else:
            text += _ESCAPE.sub(r"\1", source(node))
            bare += _ESCAPE.sub("", source(node))
    text = text.removesuffix(RETURN)
    braced = bare.partition("{")[2].rpartition("}")[0]
    is_glob = "*" in bare or "?" in bare or "]" in bare.partition("[")[2]
    variables = tuple(name for node in nodes for name in _VARIABLE.findall(source(node))) if UNKNOWN in text else ()
    if "," in braced or ".." in braced:
        return Word(text.partition("{")[0] + UNKNOWN, True, is_glob, text, variables, tuple(expansions))
    if len(nodes) == 1 and nodes[0].type == "process_substitution":
        return Word(text, splits, is_glob, "/dev/fd/0", (), tuple(expansions))
    return Word(text, splits, is_glob, "", variables, tuple(expansions))


def _in_quotes(node: Node) -> str:
    data, pieces, done = node.text or b"", [], 1
    for child in node.children:
        if child.type in _EXPANSIONS:
            # The grammar counts the white space before an expansion as part of it.
            start = child.end_byte - len((child.text or b"").lstrip())
            pieces.append(data[done : start - node.start_byte])
            done = child.end_byte - node.start_byte
    pieces.append(data[done:-1])
    return UNKNOWN.join(_ESCAPE_IN_QUOTES.sub(r"\1", piece.decode(errors="replace")) for piece in pieces)


def _c_character(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8) & 0xFF)
    return chr(int(code[1:], 16)) if len(code) > 1 else _C_LETTERS.get(code, UNKNOWN)
