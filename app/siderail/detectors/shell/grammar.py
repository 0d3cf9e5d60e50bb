"""Bash's syntax tree, from tree-sitter.

The grammar was made for editors, and reads some lines otherwise than bash does. Each known difference is
repaired here, or makes the line unreadable.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from siderail.detectors.shell.heredocs import Heredocs
from siderail.detectors.shell.words import TOO_COMPLEX, UNPARSABLE, source
from siderail.detectors.unreadable import Unreadable

SIMPLE = frozenset({"command", "declaration_command", "unset_command"})

_BASH = Language(tree_sitter_bash.language())
_ONE_LINE = frozenset({*SIMPLE, "file_redirect", "herestring_redirect", "redirected_statement", "concatenation"})
_LINE_BREAK = re.compile(rb"(?<!\\)\n")
_OPENS_COMMENT = re.compile(rb"(?:\A|(?<!\\)[ \t\n;&|(])#")
_C_STRING = re.compile(r"\$'(?:\\.|[^'\\])*+'", re.DOTALL)
_LONE_DOLLAR = re.compile(rb"\s*+(\$)[\s\\]")
_ESCAPE_IN_WORD = re.compile(rb"(?<=[^\s;&|<>(])\\([\t -~]|[\xc0-\xff][\x80-\xbf]+)")
_BRACKETS_APART = re.compile(rb"[][{}](?=\s+[][{}])")
_GOES_ON = re.compile(rb"[^\s;&|<>)\\]|\\[^\n]")
_IN_GAP = re.compile(rb"(?P<joint>(?<!\s)\\\n)|\\\n|\\(?P<space>[ \t])|(?P<lost>\S)")
_BEFORE_COMPOUND = re.compile(
    rb"""(?: ! | time(?:[ \t]+-p)?(?:[ \t]+--)? | coproc(?:[ \t]+\w+(?![ \t]+(?:!|time|coproc|function)))?? ) [ \t]+
    (?= \( | (?:[{!]|\[\[|if|for|while|until|case|select|function|time|coproc)\s )""",
    re.VERBOSE,
)
_DOUBTFUL = frozenset({"!", "[", "[[", "ansi_c_string", "comment", "simple_expansion", "test_command"})
_VALUES = frozenset({"variable_assignment", "herestring_redirect"})
_TEXT = frozenset({"string", "expansion"})
# Its recovery from an error takes time that grows with the square of the pipeline before it.
_MAX_PIPES = 4000


class Grammar:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        """The bytes that may yet be parsed: nested and repaired scripts are parsed again."""
        self.heredocs = Heredocs()

    def parse(self, data: bytes) -> Node:
        self._budget -= len(data) + 200
        if self._budget < 0 or data.count(b"|") > _MAX_PIPES:
            raise Unreadable(TOO_COMPLEX)
        return Parser(_BASH).parse(data).root_node

    def read(self, text: str) -> tuple[bytes, list[Node]]:
        """A script that means the same to bash and to the grammar, and its nodes."""
        data, heredocs = text.encode(errors="replace") + b"\n", 0
        while True:
            nodes = descendants(self.parse(data))
            if b"<<" in data and (shorter := self.heredocs.cut_first(data, nodes)):
                data, heredocs = shorter, heredocs + 1
                continue
            if nodes[0].has_error or b"$\\\n" in data:
                raise Unreadable(UNPARSABLE)
            # Gaps are repaired last: the other repairs change where they lie.
            repairs = sorted(each for node in nodes for each in _repairs(node, data)) or sorted(
                _gap_repairs(nodes, data)
            )
            if not repairs:
                if any(node.type in _VALUES and _GOES_ON.match(data, node.end_byte) for node in nodes):
                    raise Unreadable(UNPARSABLE)
                if heredocs:
                    self.heredocs.confirm(data, nodes, heredocs)
                return data, nodes
            pieces, done = list[bytes](), 0
            for start, end, repaired in repairs:
                if start >= done:
                    pieces += data[done:start], repaired
                    done = end
            data = b"".join(pieces) + data[done:]


def _repairs(node: Node, data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """What to put in place of which stretch, so that the grammar reads a node as bash does."""
    kind = node.type
    if kind in ("command", "negated_command") and (keyword := _BEFORE_COMPOUND.match(data, node.start_byte)):
        yield *keyword.span(), b""  # It takes the `{` of `time { a; }` for an argument.
    elif kind in _ONE_LINE:
        for left, right in pairwise(child for child in node.children if child.type != "comment"):
            gap = data[left.end_byte : right.start_byte]
            if _LINE_BREAK.search(data, left.end_byte, right.start_byte + 1) or b"#" in gap:
                yield left.end_byte, left.end_byte, b";"  # It has read on past the end of a line.
    elif kind == "word":
        if escape := _ESCAPE_IN_WORD.match(data, node.start_byte):
            yield *escape.span(), b'"\'"' if escape[1] == b"'" else b"'%s'" % escape[1]  # It ends a word there.
        for bracket in _BRACKETS_APART.finditer(data, node.start_byte, node.end_byte):
            yield bracket.end(), bracket.end(), b"''"  # It takes `] ]` for one word.
    elif kind in ("simple_expansion", "translated_string") and (lone := _LONE_DOLLAR.match(data, node.start_byte)):
        yield *lone.span(1), b"\\$"  # It takes what follows `$ ` for a part of it.
    elif kind in _DOUBTFUL and _is_misread(node, data):
        raise Unreadable(UNPARSABLE)


def _is_misread(node: Node, data: bytes) -> bool:
    if node.type == "comment":
        return not _OPENS_COMMENT.match(data, max(node.start_byte - 1, 0))
    if node.type == "ansi_c_string":
        return not _C_STRING.fullmatch(source(node))
    if node.type == "simple_expansion":  # Bash nests the quotes in "$$(…)", though it runs nothing there.
        return data[node.end_byte - 2 : node.end_byte + 1] in (b"$$(", b"$${", b"$$[")
    if node.type == "test_command":  # It may take the `>(` of a substitution for a comparison.
        signs = (child for child in descendants(node) if child.type in ("<", ">"))
        return data[node.start_byte] == ord("[") and any(data[sign.end_byte] == ord("(") for sign in signs)
    is_keyword = node.parent is not None and node.parent.type in ("test_command", "negated_command")
    return is_keyword and data[node.end_byte] not in b" \t\n("  # `[[a` and `!a` are programs' names to bash.


def _gap_repairs(nodes: list[Node], data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The same, for what the grammar has skipped as white space."""
    whole = [node.byte_range for node in nodes if not node.child_count or node.type in _TEXT or is_backquoted(node)]
    done = 0
    for start, end in [*whole, (len(data), len(data))]:
        for found in _IN_GAP.finditer(data, done, start) if data[done:start].strip() else ():
            if found["lost"]:
                raise Unreadable(UNPARSABLE)
            if found.lastgroup:
                yield *found.span(), b"'%s'" % found["space"] if found["space"] else b""
        done = max(done, end)


def is_backquoted(node: Node) -> bool:
    return node.type == "command_substitution" and node.children[0].type != "$("


def descendants(root: Node) -> list[Node]:
    """In the order they are written, without the insides of those in which the grammar misses substitutions."""
    nodes, stack = [], [root]
    while stack:
        nodes.append(node := stack.pop())
        if node.type != "expansion" and not is_backquoted(node):
            stack += node.children[::-1]
    return nodes
