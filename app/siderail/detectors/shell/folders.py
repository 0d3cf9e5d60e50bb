"""The folders that a command may run in, after the `cd`s before it."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from siderail.detectors.shell.words import SUBSTITUTIONS, Command, Place, Word, source

MAX_FOLDERS = 32
CD_COMMANDS = ("cd", "pushd", "popd")

_SUBSHELLS = SUBSTITUTIONS | {"subshell"}
_REPEATED = frozenset({"for_statement", "c_style_for_statement", "while_statement", "function_definition"})


class ComputedPath(Exception):
    """A path is known only when the line runs."""


def ancestors(place: Place) -> Iterator[Node]:
    """The nodes that enclose a place, innermost first."""
    for _, node in reversed(place):
        while node.parent is not None:
            yield (node := node.parent)


def join(folder: str, path: str) -> str:
    return path if folder == "." or path.startswith("~") else posixpath.join(folder, path)


class Move:
    """A change of folder. It has surely happened only for what follows it in a chain of `&&`."""

    def __init__(self, command: Command) -> None:
        self.place = command.place
        self.target = next((word for word in command.words[1:] if not re.fullmatch(r"-[LPe@-]+", word.text)), Word("~"))
        nearest = next((node.type for node in ancestors(self.place) if node.type in _SUBSHELLS | _REPEATED), None)
        if command.family == "popd" or self.target.text[:1] in "-+" or nearest in _REPEATED:
            raise ComputedPath
        self._until = 0
        if self.target.known and self.place and source(self.place[-1][1]).startswith("cd "):
            for outer in ancestors(self.place[-1:]):
                if outer.type == "list" and any(child.type == "&&" for child in outer.children):
                    self._until = outer.end_byte
                # The grammar hangs the redirections and pipes of a chain's last command on the whole chain.
                elif outer.type not in ("redirected_statement", "pipeline") or not self._until:
                    break

    def is_before(self, place: Place) -> bool:
        return [node.start_byte for _, node in self.place] < [node.start_byte for _, node in place]

    def is_sure(self, place: Place) -> bool:
        return any(
            number == script and node.end_byte < other.start_byte < self._until
            for script, node in self.place[-1:]
            for number, other in place
        )


def folders_at(place: Place, moves: list[tuple[Move, list[str]]]) -> set[str]:
    """Each move comes with the paths that its target may be."""
    folders = {"."}
    for move, targets in moves:
        if move.is_before(place):
            moved = {join(folder, target) for folder in folders for target in targets}
            if move.is_sure(place):
                folders = moved
            else:  # a computed folder may also be the one where the line started
                folders |= moved if move.target.known else {*moved, "."}
            if len(folders) > MAX_FOLDERS:
                raise ComputedPath
    return folders
