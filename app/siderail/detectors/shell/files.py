"""The files that a line names, from the folder where it starts."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from siderail.detectors.paths import alternatives
from siderail.detectors.shell.folders import CD_COMMANDS, MAX_FOLDERS, ComputedPath, Move, ancestors, folders_at, join
from siderail.detectors.shell.operands import files_and_data
from siderail.detectors.shell.words import (
    BRACE_RANGE,
    SUBSTITUTIONS,
    TOO_COMPLEX,
    UNKNOWN,
    Command,
    Effects,
    Place,
    Word,
)
from siderail.detectors.unreadable import Unreadable

MAX_COMMANDS = 500
MAX_PATHS = 20_000

NO_FILE = re.compile(r"/dev/(?:null|stdin|stdout|stderr|tty|fd/\d)|(?!file:)[a-z][\w+.-]+://.*")
# Where a path may start within a word: `--file=a`, `HEAD:a`, `@a`, `-fa`, `-xf.a`.
_INNER_STARTS = re.compile(r"[=@]|:(?!//)|\A-\w|(?<=\A-\w)\w++(?=[./~])")
_READ_INPUT = frozenset({"xargs", "parallel", "read", "mapfile", "readarray"})
_LISTS = re.compile(
    r"""(?: ls | find | fd | pwd | git\ (?:ls-files|ls-tree|rev-parse|merge-base|describe)
    | (?:git\ grep|e?grep|rg)\ (?:.*\ )?(?:-[a-zA-Z]*[lL][a-zA-Z]*|--files[\w-]*) | git\ .*\ --name-only )(?:\ |\Z)""",
    re.VERBOSE,
)
_FILTERS = frozenset({"grep", "head", "tail", "sort", "uniq"})


class Named(NamedTuple):
    path: str
    is_glob: bool


def files(effects: Effects) -> set[Named]:
    """Raises `ComputedPath` and `Unreadable`."""
    moves = [command for command in effects.commands if command.family in CD_COMMANDS]
    if len(effects.commands) > MAX_COMMANDS or len(moves) > MAX_FOLDERS:
        raise Unreadable(TOO_COMPLEX)
    route = [(move, [path for path, _ in _paths(move.target)]) for move in map(Move, moves)]
    found, folders = set[Named](), dict[Place, set[str]]()
    for word, place in _words(effects) + [(move.target, move.place) for move, _ in route]:
        if set(word.variables) - {"PWD", *effects.variables}:
            raise ComputedPath
        folders[place] = folders.get(place) or folders_at(place, route)
        found |= {Named(join(folder, path), is_glob) for path, is_glob in _paths(word) for folder in folders[place]}
        if len(found) > MAX_PATHS:
            raise Unreadable(TOO_COMPLEX)
    return found


def _words(effects: Effects) -> list[tuple[Word, Place]]:
    """The words that may name a file. A computed path must come from a listing or from a word of the line."""
    named, data = list(effects.opened), [value for values in effects.variables.values() for value in values]
    for command in effects.commands:
        for words, kept in zip(files_and_data(command), (named, data), strict=True):
            kept += [(word, command.place) for word in words]
    if effects.unknown:
        raise ComputedPath
    if all(UNKNOWN not in (word.spelling or word.text) for word, _ in named):
        return named
    if not all(map(_lists_files, word_sources(effects))):
        raise ComputedPath
    return named + data


def word_sources(effects: Effects) -> Iterator[Command]:
    """The commands whose output may become a word."""
    commands = effects.commands
    reader = max((at for at, command in enumerate(commands) if command.family in _READ_INPUT), default=-1)
    prints_to_variable = any(command.family == "printf" and "-v" in _line(command) for command in commands)
    if (reader >= 0 and effects.reads_input) or prints_to_variable:
        raise ComputedPath
    for at, command in enumerate(commands):
        kinds = {node.type for node in ancestors(command.place)}
        is_piped = at < reader and "pipeline" in kinds and command.place[:1] != commands[reader].place[:1]
        # A script within anything but a command is a substitution that was read apart.
        is_substituted = kinds & SUBSTITUTIONS or any(node.type != "command" for _, node in command.place[:-1])
        if (is_piped or is_substituted) and not command.transparent:
            yield command


def _lists_files(command: Command) -> bool:
    if command.name in _FILTERS and all(re.fullmatch(r"-.*|\d+", word.text) for word in files_and_data(command)[0]):
        return True
    return _LISTS.match(_line(command)) is not None


def _line(command: Command) -> str:
    return " ".join(word.text for word in command.words)[:2000]


def _paths(word: Word) -> Iterator[Named]:
    for written in alternatives(BRACE_RANGE.sub(UNKNOWN, word.spelling)) if word.spelling else [word.text]:
        if UNKNOWN in written and (UNKNOWN * 2 in written or ".." in written.split("/")):
            raise ComputedPath
        # What is computed may be any name, or any part of one.
        text = "/".join("." if part == UNKNOWN else part.replace(UNKNOWN, "*") for part in written.split("/"))
        yield from (Named(path, word.is_glob or UNKNOWN in written) for path in paths_in(text))


def paths_in(text: str) -> Iterator[str]:
    """The word itself, and each path that may start inside it."""
    for start in 0, *(found.end() for found in islice(_INNER_STARTS.finditer(text), 8)):
        if (path := text[start:]) and not NO_FILE.fullmatch(path):
            yield path
