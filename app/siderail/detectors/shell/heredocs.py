"""Here-documents, which the grammar ends in other places than bash does.

So each is cut out by bash's rule, and a redirection from a made-up file stands in its place.
"""

import re
import secrets
from typing import NamedTuple

from tree_sitter import Node

from siderail.detectors.shell.words import SUBSTITUTIONS, UNPARSABLE, source
from siderail.detectors.unreadable import Unreadable

_OPENING = re.compile(
    rb"""<<(-?)[ \t]*+((?:[^\s;&|<>()'"\\$`]|\\[\w!]|'[^'"\\\n]*+'|"[^'"\\\n$`]*+")++)(?=[\s;&|<>)])"""
)
_REST_OF_LINE = re.compile(rb"(?:[^\\\n]|\\.)*+\n", re.DOTALL)
_PLAIN_LINE = re.compile(rb"[^\n]*+\n")
_OWN_LINES = SUBSTITUTIONS | {"string", "raw_string", "ansi_c_string", "expansion", "arithmetic_expansion", "array"}


class Heredoc(NamedTuple):
    body: str
    expands: bool
    ends_at_bracket: bool


class Heredocs:
    def __init__(self) -> None:
        self._stem = secrets.token_hex(8)
        self._by_name: dict[str, Heredoc] = {}

    def of(self, redirect: Node) -> Heredoc | None:
        target = redirect.child_by_field_name("destination")
        return self._by_name.get(source(target)) if target else None

    def cut_first(self, data: bytes, nodes: list[Node]) -> bytes | None:
        """The script without its first here-document, if it has one."""
        operator = next((node for node in nodes if node.type in ("<<", "<<-") and _opens(node)), None)
        if operator is None:
            return None
        start = data.index(b"<<", operator.start_byte)
        opening = _OPENING.match(data, start)
        rest = opening and _REST_OF_LINE.match(data, opening.end())
        if not opening or not rest or re.search(rb"#.*\\\n", rest[0]):
            raise Unreadable(UNPARSABLE)
        heredoc, end = _body(data, opening, rest.end())
        name = f"{self._stem}_{len(self._by_name)}"
        self._by_name[name] = heredoc
        return b"%s<%s %s%s" % (data[:start], name.encode(), rest[0], data[end:])

    def confirm(self, data: bytes, nodes: list[Node], count: int) -> None:
        """Checks, once the script parses, that each was a redirection whose body began on the next line."""
        found = [(node, heredoc) for node in nodes if node.type == "file_redirect" and (heredoc := self.of(node))]
        if len(found) != count:
            raise Unreadable(UNPARSABLE)
        for node, heredoc in found:
            rest = _REST_OF_LINE.match(data, node.children_by_field_name("destination")[0].end_byte)
            around = _around(node)
            if not rest or _around(nodes[0].descendant_for_byte_range(rest.end() - 1, rest.end())) != around:
                raise Unreadable(UNPARSABLE)
            if heredoc.ends_at_bracket and not (around and around.type in SUBSTITUTIONS):
                raise Unreadable(UNPARSABLE)


def _opens(operator: Node) -> bool:
    return operator.parent is not None and operator.parent.type != "binary_expression"


def _body(data: bytes, opening: re.Match[bytes], position: int) -> tuple[Heredoc, int]:
    """The here-document that starts at a position, and where the script goes on."""
    delimiter = re.sub(rb"['\"\\]", b"", opening[2])
    expands, lines = delimiter == opening[2], list[bytes]()
    may_be_substituted = re.search(rb"[$<>]\(", data[: opening.start()])
    while found := (_REST_OF_LINE if expands else _PLAIN_LINE).match(data, position):
        line = (found[0].replace(b"\\\n", b"") if expands else found[0]).lstrip(b"\t" if opening[1] else b"")
        # In a substitution, a line that starts with the delimiter and holds a `)` ends it too.
        at_bracket = bool(may_be_substituted) and line.startswith(delimiter) and b")" in line
        if at_bracket or line == delimiter + b"\n":
            if at_bracket and not found[0].startswith(delimiter + b")"):
                break
            end = position + len(delimiter) if at_bracket else found.end()
            return Heredoc(b"".join(lines).decode(errors="replace"), expands, at_bracket), end
        lines.append(line)
        position = found.end()
    raise Unreadable("a here-document does not end; put its delimiter alone on a line")


def _around(node: Node | None) -> Node | None:
    """The nearest thing around a node in which a line break does not end the outer line."""
    while node is not None and node.type not in _OWN_LINES:
        node = node.parent
    return node
