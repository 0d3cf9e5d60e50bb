"""The folders that each command of a line is likely to run in.

This assumes that a `cd` succeeds. `shell.folders` does not, since an allow-list rests on it.
"""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from siderail.detectors.shell.folders import CD_COMMANDS, MAX_FOLDERS, ancestors, join
from siderail.detectors.shell.words import SUBSTITUTIONS, TOO_COMPLEX, Command, Place, source
from siderail.detectors.unreadable import Unreadable

_CHAINS = ("list", "redirected_statement", "pipeline")
_CONDITION = re.compile(r"\[|(?:test|false|grep)\b")
_GIVES_UP = re.compile(r"(?:exit|return|continue)\b")


class _Move:
    """A `cd`, `pushd` or `popd`, and how far into its script it holds."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self._script, self._node = command.place[-1]
        subshells = (node for node in ancestors(command.place[-1:]) if node.type in {"subshell", *SUBSTITUTIONS})
        self._end = next((node.end_byte for node in subshells), None)
        self._chain_end, self._block_end = _reach(self._node)

    def precedes(self, place: Place) -> bool:
        if (start := self._start_of(place)) is not None:
            return self._node.end_byte <= start and (self._end is None or start < self._end)
        # It is in a script within the line, which `eval` may run in the line's own shell.
        return [node.start_byte for _, node in self.command.place] < [node.start_byte for _, node in place]

    def is_sure(self, place: Place, may_fail: bool) -> bool:
        start = self._start_of(place)
        return start is not None and start < (self._chain_end if may_fail else self._block_end)

    def _start_of(self, place: Place) -> int | None:
        return next((node.start_byte for script, node in place if script == self._script), None)


def _reach(move: Node) -> tuple[int, int]:
    """The end of what runs only if the move succeeded, and the end of what runs after it in any case."""
    node, chain_end = move, 0
    while (outer := node.parent) and outer.type in _CHAINS:
        operators = {child.type for child in outer.children}
        if outer.type == "pipeline" and not chain_end:
            return 0, 0
        if "||" in operators and not _GIVES_UP.match(source(outer.children[-1])):
            return chain_end, chain_end
        node, chain_end = outer, outer.end_byte if "&&" in operators or chain_end else 0
    in_background = node.next_sibling is not None and node.next_sibling.type == "&"
    if outer is None or in_background or _CONDITION.match(source(node)):
        return chain_end, chain_end
    others = (child for child in outer.children if child.type in ("else_clause", "elif_clause"))
    return chain_end, next((child.start_byte for child in others), outer.end_byte)


class Route:
    def __init__(self, commands: Sequence[Command], targets: Callable[[Command], list[str]]) -> None:
        moves = [command for command in commands if command.family in CD_COMMANDS and command.place]
        if len(moves) > MAX_FOLDERS:
            raise Unreadable(TOO_COMPLEX)
        self._moves = [(_Move(move), targets(move)) for move in moves]

    def folders_at(self, place: Place, may_fail: bool = False) -> set[str]:
        """From where the line starts. With `may_fail`, a move counts as sure only in its chain of `&&`."""
        folders, previous, pushed = {"."}, {"."}, list[set[str]]()
        # A function may be called from anywhere in the line.
        anywhere = bool(self._moves) and any(node.type == "function_definition" for node in ancestors(place))
        for move, targets in self._moves:
            if not anywhere and not move.precedes(place):
                continue
            if move.command.family == "popd":
                moved = pushed.pop() if pushed else folders
            elif move.command.words[-1].text == "-":
                moved = previous
            else:
                moved = {join(folder, target) for folder in folders for target in targets}
                if move.command.family == "pushd":
                    pushed.append(folders)
            is_sure = move.precedes(place) and move.is_sure(place, may_fail)
            previous, folders = folders, moved if is_sure else folders | moved
            if len(folders) > MAX_FOLDERS:
                raise Unreadable(TOO_COMPLEX)
        return folders
