"""Bash's syntax tree, from tree-sitter.

The grammar was made for editors, and reads some lines otherwise than bash does. Each known difference is
mended here, or makes the line unreadable.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from siderail.detectors.shell.words import source
from siderail.detectors.unreadable import Unreadable

BROKEN = "the command does not parse as bash; check its quotes and brackets, or write it more plainly"
SIMPLE = frozenset({"command", "declaration_command", "unset_command"})

_BASH = Language(tree_sitter_bash.language())
_ONE_LINE = frozenset({*SIMPLE, "file_redirect", "herestring_redirect", "redirected_statement", "concatenation"})
_LINE_BREAK = re.compile(rb"(?<!\\)\n")
_OPENS_COMMENT = re.compile(rb"(?:\A|(?<!\\)[ \t\n;&|(])#")
_C_STRING = re.compile(r"\$'(?:\\.|[^'\\])*+'", re.DOTALL)
_LONE_DOLLAR = re.compile(rb"\s*+(\$)[\s\\]")
_HEREDOC_FIRST = re.compile(rb"""(?<![<\\\d])(<<-? ?(['"]?)\w+\2)((?: [12]?>[>&]? ?[\w./-]++)++)(?= *[|&])""")
# Its recovery from an error takes time that grows with the square of the pipeline before it.
_MOST_PIPES = 4000


class Grammar:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        """The bytes that may yet be parsed: nested and mended scripts are parsed again."""

    def parse(self, data: bytes) -> Node:
        self._budget -= len(data) + 200
        if self._budget < 0 or data.count(b"|") > _MOST_PIPES:
            raise Unreadable("the command is too involved to check; split it up")
        return Parser(_BASH).parse(data).root_node

    def read(self, text: str) -> tuple[bytes, list[Node]]:
        """A script that means the same to bash and to the grammar, and its nodes."""
        data = _HEREDOC_FIRST.sub(rb"\3 \1", text.encode(errors="replace")) + b"\n"
        while True:
            root = self.parse(data)
            if root.has_error or b"$\\\n" in data:
                raise Unreadable(BROKEN)
            nodes = below(root)
            mends = dict(sorted(mend for node in nodes for mend in _mends(node, data)))
            if not mends:
                return data, nodes
            cuts = pairwise([0, *mends, None])
            data = b"".join(data[start:end] + (b"" if end is None else mends[end]) for start, end in cuts)


def _mends(node: Node, data: bytes) -> Iterator[tuple[int, bytes]]:
    """What to insert where, so that the grammar reads a node as bash does."""
    kind = node.type
    if kind in _ONE_LINE:
        for left, right in pairwise(child for child in node.children if child.type != "comment"):
            gap = data[left.end_byte : right.start_byte]
            if _LINE_BREAK.search(data, left.end_byte, right.start_byte + 1) or b"#" in gap:
                yield left.end_byte, b";"  # It has read on past the end of a line.
            elif b"-" in gap:
                yield left.end_byte + gap.index(b"-"), b"\\"  # It has dropped the dash of `python - <<EOF`.
    elif kind == "simple_expansion" and (lone := _LONE_DOLLAR.match(data, node.start_byte)):
        yield lone.start(1), b"\\"  # It takes what follows `$ ` for a variable's name.
    elif (kind == "ansi_c_string" and not _C_STRING.fullmatch(source(node))) or (
        kind == "comment" and not _OPENS_COMMENT.match(data, max(node.start_byte - 1, 0))
    ):
        raise Unreadable(BROKEN)


def is_ticked(node: Node) -> bool:
    return node.type == "command_substitution" and node.children[0].type != "$("


def below(root: Node) -> list[Node]:
    """In the order they are written, without the insides of those in which the grammar misses substitutions."""
    nodes, stack = [], [root]
    while stack:
        nodes.append(node := stack.pop())
        if node.type not in ("expansion", "heredoc_body") and not is_ticked(node):
            stack += node.children[::-1]
    return nodes


def heredoc(node: Node, data: bytes) -> tuple[str, bool]:
    """A here-document's body, and whether it is expanded. It must end where bash would end it."""
    parts = {child.type: child for child in node.children}
    start, end = parts["heredoc_start"], parts["heredoc_end"]
    delimiter = re.sub(r"['\"\\]", "", source(start))
    expands = delimiter == source(start)
    text = data[data.find(b"\n", start.end_byte) + 1 : data.find(b"\n", end.end_byte)].decode(errors="replace")
    lines = (text.replace("\\\n", "") if expands else text).split("\n")
    *body, last = [line.lstrip("\t") for line in lines] if "<<-" in parts else lines
    if delimiter in body or last.partition(")")[0] != delimiter or re.search(r"[;&|<>()]", delimiter):
        raise Unreadable(BROKEN)
    return text.rpartition("\n")[0], expands
