"""Walks a line's syntax tree for its commands, assignments and redirections."""

import re
from itertools import count

from tree_sitter import Node

from siderail.detectors.shell.grammar import SIMPLE, Grammar, descendants, is_backquoted
from siderail.detectors.shell.heredocs import Heredoc
from siderail.detectors.shell.programs import Programs
from siderail.detectors.shell.words import (
    COMPUTED,
    RETURN,
    TOO_DEEP,
    UNKNOWN,
    UNPARSABLE,
    Effects,
    Place,
    Word,
    source,
    word,
)
from siderail.detectors.unreadable import Unreadable

MAX_LENGTH = 200_000

_CONTROL = re.compile(f"[\0-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f{RETURN}]|\r(?!\n)")
_REDIRECTS = frozenset({"file_redirect", "herestring_redirect"})
_SEQUENCES = frozenset({"list", "pipeline", "negated_command", "redirected_statement"})
_LITERALS = frozenset({"word", "regex", "extglob_pattern", "expansion"})
_ARITHMETIC = frozenset({"array", "arithmetic_expansion", "subscript", "c_style_for_statement"})
_NAMES_DESCRIPTOR = re.compile(rb"\{\w+\}[<>]")
_BASH_EXTENSIONS = {
    "ansi_c_string": re.compile(r"(?s).*\\'."),
    "arithmetic_expansion": re.compile(r"\$\[|\(\("),
    "compound_statement": re.compile(r"\(\("),
    "test_command": re.compile(r"(?s)\(\(|\[\[.*[|&<>\n]"),
}
_NO_FILE = re.compile(r"/dev/(?:null|stdout|stderr|tty|fd/[12])")
_SUBSTITUTION = re.compile(r"\\.|`(?P<backquoted>(?:\\.|[^`\\])*+)(?P<closed>`)?|(?P<open>\$(?:\\\n)*+\()", re.DOTALL)
_BACKQUOTED = re.compile(r"(?:\s*`(?:\\.|[^`\\])*+`)+", re.DOTALL)


def read(line: str | list[str], *, guess: bool = False) -> Effects:
    """A list is a program and its arguments, which no shell reads. Raises `Unreadable`.

    With `guess`, a program that a variable names is taken to be each value that the line has given the variable, and
    `$1` each first argument that the line's functions are called with.
    """
    text = line if isinstance(line, str) else " ".join(line)
    if not text.strip() or len(text) > MAX_LENGTH:
        raise Unreadable(f"a command must have between 1 and {MAX_LENGTH} characters")
    if _CONTROL.search(text):
        raise Unreadable("the command holds a control character; remove it")
    reader = _Reader(guess)
    try:
        if isinstance(line, str):
            reader.script(line.replace("\r", RETURN))
            if guess and (arguments := _function_arguments(reader.effects)):
                reader = _Reader(guess)
                reader.effects.variables = arguments
                reader.script(line.replace("\r", RETURN))
        else:
            reader.programs.run([Word(item) for item in line])
            if len(line[0].split()) > 1:  # No program is named so: the tool may take it for a list of lines.
                reader.script("\n".join(line))
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None
    return reader.effects


def _function_arguments(effects: Effects) -> dict[str, list[tuple[Word, Place]]]:
    """The values of `$1` and the like. None are known in a line that shifts or sets them."""
    found: dict[str, list[tuple[Word, Place]]] = {}
    for command in effects.commands if effects.functions else ():
        name, words = command.words[0].text, command.words[1:]
        has_operand = any(word.text[:1] not in "-+" or word.text == "--" for word in words[:1])
        if name == "shift" or (name == "set" and has_operand):
            return {}
        if name in effects.functions:
            expansions = tuple(each for word in words for each in word.expansions)
            whole = Word(" ".join(word.text for word in words), expansions=expansions)
            for key, value in (*zip("123456789", words, strict=False), ("@", whole), ("*", whole)):
                found.setdefault(key, []).append((value, command.place))
    return found


class _Reader:
    def __init__(self, guess: bool) -> None:
        self.effects = Effects()
        self.programs = Programs(self.effects, self.script, guess)
        self._grammar = Grammar(5 * MAX_LENGTH)
        self._numbers = count()

    def script(self, text: str) -> None:
        data, nodes = self._grammar.read(text)
        redirects: dict[int, list[Node]] = {}
        outer, number = self.programs.place, next(self._numbers)
        for node in nodes:
            kind, self.programs.place = node.type, (*outer, (number, node))
            if self.programs.in_sh and _differs_in_sh(node):
                self.effects.unknown = "`sh` may read the line otherwise than bash"
            if kind == "redirected_statement":
                own = [child for child in node.children if child.type in _REDIRECTS]
                redirects.setdefault(_last_command(node).id, [])[:0] = own
            elif kind in SIMPLE:
                self._command(node, redirects.pop(node.id, []), data)
            else:
                self._other(node, data)
        self.programs.place = outer
        if any(_arguments(redirect) for stray in redirects.values() for redirect in stray):
            raise Unreadable(UNPARSABLE)

    def _command(self, node: Node, redirects: list[Node], data: bytes) -> None:
        skipped = {"comment", *_REDIRECTS, *(["variable_assignment"] if node.type == "command" else [])}
        parts = [child for child in node.children if child.type not in skipped]
        stdin = None
        for redirect in [child for child in node.children if child.type in _REDIRECTS] + redirects:
            parts += _arguments(redirect)
            if source(redirect).lstrip("0").startswith("<"):
                stdin = _input(redirect, self._grammar.heredocs.of(redirect))
        if any(_NAMES_DESCRIPTOR.match(data, part.start_byte) for part in parts):  # The grammar takes it for a word.
            raise Unreadable(UNPARSABLE)
        self.programs.run(_words(parts, data), stdin)

    def _other(self, node: Node, data: bytes) -> None:
        kind = node.type
        if kind == "string_content":
            self._substitutions(source(node))
        elif kind in _ARITHMETIC or (kind == "compound_statement" and node.children[0].type == "(("):
            # Single quotes protect nothing here.
            quoted = (child for child in descendants(node) if child.type in ("raw_string", "ansi_c_string"))
            if any(re.search(r"\$\(|`", word([child]).text) for child in quoted):
                self.effects.unknown = COMPUTED
        elif kind in _LITERALS:
            self._substitutions(re.sub(r"[<>]\(", "$(", source(node)))
            if kind == "expansion" and "@P" in source(node):
                self.effects.unknown = "a variable is expanded as a prompt"
        elif is_backquoted(node):
            if not _BACKQUOTED.fullmatch(source(node).removeprefix("$")):
                raise Unreadable(UNPARSABLE)
            self._substitutions(source(node))
        elif kind == "variable_assignment":
            self.programs.assign(source(node.children[0]), word(node.children[2:]))
        elif kind == "for_statement":
            for value in node.children_by_field_name("value") or [node.children[1]]:
                self.programs.assign(source(node.children[1]), word([value]))
        elif kind == "function_definition":
            self.effects.redefines = True
            self.effects.functions.update(map(source, node.children_by_field_name("name")))
        elif kind == "test_command":
            self.programs.run([Word("test"), word(node.children[1:-1])])
            # Between single brackets these are the shell's own operators, and the grammar takes them for the test's.
            operators = {child.type for child in descendants(node)} if node.children[0].type == "[" else set()
            self.effects.writes |= not operators.isdisjoint({">", ">>", ">="})
            if not operators.isdisjoint({"|", "||", "&", "&&"}):
                raise Unreadable(UNPARSABLE)
        elif kind == "herestring_redirect":
            self.effects.reads_input = True
        elif kind == "file_redirect":
            if (heredoc := self._grammar.heredocs.of(node)) is None:
                self._redirect(node, data)
            else:
                self.effects.reads_input = True
                if heredoc.expands:
                    self._substitutions(heredoc.body)

    def _redirect(self, node: Node, data: bytes) -> None:
        operator = next(child.type for child in node.children if not child.is_named)
        for target in _words(node.children_by_field_name("destination"), data)[: not operator.endswith("-")]:
            self.effects.opened.append((target, self.programs.place))
            if ">" not in operator:
                self.effects.reads_input |= not target.spelling.startswith("/dev/fd/")
                self.effects.writes |= target.text.startswith(("/dev/tcp/", "/dev/udp/"))
            elif not (_NO_FILE.fullmatch(target.text) or (operator == ">&" and target.text.rstrip("-").isdigit())):
                self.effects.writes = True
                self.effects.written.append((target, self.programs.place))

    def _substitutions(self, text: str) -> None:
        """Reads the command substitutions in a text where the grammar may miss them."""
        position = 0
        while found := _SUBSTITUTION.search(text, position):
            position = found.end()
            if found["open"]:
                start = position
                while position := text.find(")", position) + 1:
                    line = f"v=$({text[start:position]}"
                    if not self._grammar.parse(line.encode(errors="replace")).has_error:
                        self.script(line)
                        break
                else:
                    raise Unreadable(UNPARSABLE)
            elif found["closed"]:
                self.script(re.sub(r"\\([$`\\])", r"\1", found["backquoted"]))
            elif found["backquoted"] is not None:
                raise Unreadable(UNPARSABLE)


def _differs_in_sh(node: Node) -> bool:
    """Whether a shell without bash's extensions would find other commands or redirections in it."""
    if node.type == "file_redirect":
        return source(node).startswith("&") and bool(_arguments(node))
    return node.type in _BASH_EXTENSIONS and _BASH_EXTENSIONS[node.type].match(source(node)) is not None


def _last_command(node: Node) -> Node:
    """The grammar hangs a command's redirections on the whole list that it ends."""
    while node.type in _SEQUENCES:
        node = node.children[0] if node.type == "redirected_statement" else node.children[-1]
    return node


def _arguments(redirect: Node) -> list[Node]:
    """The command's words that follow a redirection."""
    targets = redirect.children_by_field_name("destination")
    closes = any(child.type in (">&-", "<&-") for child in redirect.children)
    return targets[not closes :]


def _words(parts: list[Node], data: bytes) -> list[Word]:
    groups: list[list[Node]] = []
    for part in parts:
        if groups and not data[groups[-1][-1].end_byte : part.start_byte].replace(b"\\\n", b""):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [word(group) for group in groups]


def _input(redirect: Node, heredoc: Heredoc | None) -> Word | None:
    """The text that a redirection feeds in. That of a file counts as empty: files are not looked into."""
    if redirect.type == "herestring_redirect":
        return word([redirect.children[-1]])
    if heredoc:
        body = heredoc.body
        if not heredoc.expands:
            return Word(body)
        expansions = tuple(re.findall(r"(?<!\\)\$(?:\w+|\{\w+\})", body))
        body = re.sub(r"\\([$`\\])|\\\n|[$`]", lambda found: found[1] or (UNKNOWN if len(found[0]) == 1 else ""), body)
        return Word(body, expansions=expansions)
    target = word(redirect.children_by_field_name("destination")[:1])
    is_file = target.known and not target.text.startswith(("/dev/", "/proc/")) and "<&" not in source(redirect)
    return Word("") if is_file else None
