"""Judges the files that a command names, from the folders where it may run."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from propcache import cached_property

from siderail.detectors.effects.assessment import Assessment
from siderail.detectors.effects.catalogue import listed
from siderail.detectors.effects.route import Route
from siderail.detectors.effects.workspace import Access, Workspace
from siderail.detectors.shell.expansion import environment_read, likely_values, likely_words
from siderail.detectors.shell.files import MAX_PATHS, paths_in, word_sources
from siderail.detectors.shell.folders import ComputedPath
from siderail.detectors.shell.operands import files_and_data
from siderail.detectors.shell.words import TOO_COMPLEX, UNKNOWN, Command, Effects, Place, Word
from siderail.detectors.unreadable import Unreadable

_EXCLUDES = re.compile(r"(?:--?[\w-]+=|-g)?(?:!|:[!^]|:\(exclude\))|--exclude[\w-]*=")
_SELECTS = ("-name", "-iname", "-path", "-ipath", "-regex")
_NARROWS = (*_SELECTS, "-empty", "-newer", "-mmin", "-mtime", "-size")
_QUOTED = re.compile(r"""["']([^"'\s]+)["']""")

_Listed = tuple[Place, str, bool]
"""Where a listing program runs, a path that it names, and whether it lists all of that path."""


class Files:
    """The files of one line."""

    def __init__(self, effects: Effects, workspace: Workspace, start: str, assessment: Assessment) -> None:
        self._effects, self._workspace, self._start, self._assessment = effects, workspace, start, assessment
        self._folders: dict[tuple[Place, bool], set[str]] = {}
        self._count = 0

    def judge(self, access: Access, words: Iterable[Word], place: Place, subject: str, strict: bool = True) -> None:
        """Without `strict`, a path that cannot be guessed is passed over."""
        for word in words:
            for text in likely_words(word, self._effects):
                if _EXCLUDES.match(text):
                    continue
                if UNKNOWN not in text:
                    self._judge_text(access, text, place, subject)
                elif strict:
                    self._judge_computed(access, word, text, place, subject)

    def judge_names_sought(self, find: Command, subject: str) -> None:
        """`find / -name id_rsa` lists private files as `ls ~/.ssh` does."""
        selected = [word.text for word, _ in _selected(find) if word.known or word.is_glob]
        for folder, name in product(selected[:1], selected[1:]):
            self.judge_path("list", f"{folder.rstrip('/')}/{name}".replace(UNKNOWN, "_"), find.place, subject)

    def judge_path(self, access: Access, path: str, place: Place, subject: str) -> None:
        # If the `cd` of `cd build; rm -rf *` fails, everything goes.
        may_fail = access == "remove" and not path.strip("./*")
        for glob in self._workspace.likely_matches(path, access):
            for resolved in self.resolve(glob, place, may_fail):
                self._count += 1
                if self._count > MAX_PATHS:
                    raise Unreadable(TOO_COMPLEX)
                judge_resolved(access, resolved, subject, self._workspace, self._assessment)

    def resolve(self, path: str, place: Place, may_fail: bool = False) -> set[str]:
        if (key := (place, may_fail)) not in self._folders:
            self._folders[key] = {self._workspace.resolve(each, self._start) for each in self._route.folders_at(*key)}
        return {self._workspace.resolve(path, folder) for folder in self._folders[key]}

    def paths(self, word: Word, place: Place) -> set[str]:
        """Where the word may lead. What is computed is taken to lie outside the workspace."""
        texts = likely_words(word, self._effects)
        return {each for text in texts for each in self.resolve(text.replace(UNKNOWN, "/_"), place)}

    def _judge_text(self, access: Access, text: str, place: Place, subject: str) -> None:
        # What follows the dash of `-rf` is seldom a path, and never a folder that is removed.
        is_option = text[:1] == "-" and access == "remove"
        for path in paths_in(text):
            self.judge_path("write" if is_option else access, path, place, subject)

    def _judge_computed(self, access: Access, word: Word, text: str, place: Place, subject: str) -> None:
        """A computed path passes if a program that lists files gives it, and what that program names passes."""
        only_reads = access in ("list", "read")
        listed = self._located if only_reads else self._listed
        if access == "list" or (only_reads and (UNKNOWN not in text.rpartition("/")[2] or text[:2] == "-" + UNKNOWN)):
            self._judge_text(access, text.replace(UNKNOWN, "_"), place, subject)
        elif listed is None or environment_read(word, self._effects) or ".." in text.split("/"):
            self._assessment.add("unknown", subject, "a path is computed when it runs")
        else:
            each: Access = "write" if access == "remove" else access
            self._judge_text(each, text.replace(UNKNOWN, "_"), place, subject)
            for lister, path, is_whole in listed:
                self.judge_path(access if is_whole else each, path, lister, subject)

    @cached_property
    def _listed(self) -> list[_Listed] | None:
        return self._named_by(listed("listers"))

    @cached_property
    def _located(self) -> list[_Listed] | None:
        return self._named_by(listed("listers") + listed("locators"))

    def _named_by(self, programs: tuple[str, ...]) -> list[_Listed] | None:
        """What these programs list. None if the output of any other becomes a word."""
        try:
            sources = list(word_sources(self._effects))
        except ComputedPath:
            return None
        if any(command.family not in programs for command in sources):
            return None
        sources += [command for command in self._effects.commands if command.family in ("find", "fd")]
        return [
            (command.place, text, is_whole)
            for command in sources
            for word, is_whole in _selected(command)
            for text in likely_values(word, self._effects)
            if text and UNKNOWN not in text and not _EXCLUDES.match(text)
        ]

    @cached_property
    def _route(self) -> Route:
        return Route(self._effects.commands, self._targets)

    def _targets(self, move: Command) -> list[str]:
        words = [word for word in move.words[1:] if not word.text.startswith("-")]
        if not words:
            return ["~"] if move.family == "cd" and len(move.words) == 1 else ["."]
        # A folder that cannot be guessed lies outside the workspace, unless a listing program gives it.
        other = "_" if self._listed and not environment_read(words[0], self._effects) else "/_"
        return [text.replace(UNKNOWN, other) for text in likely_values(words[0], self._effects)]


def judge_resolved(access: Access, path: str, subject: str, workspace: Workspace, assessment: Assessment) -> None:
    if found := workspace.judge(access, path):
        assessment.add(found[0], subject, found[1])
    elif access == "write" and (entry := workspace.scratch_entry(path)):
        assessment.scratch_written.add(entry)


def named_files(command: Command) -> list[Word]:
    """The words that may name a file, without the values of `--exclude` and the like."""
    words = files_and_data(command)[0]
    excluded = {at + 1 for at, word in enumerate(words) if re.fullmatch(r"--exclude[\w-]*", word.text)}
    return [word for at, word in enumerate(words) if at not in excluded]


def _selected(command: Command) -> Iterator[tuple[Word, bool]]:
    if command.family == "echo":
        yield from ((word, True) for word in command.words[1:])
    elif command.code:
        yield from ((Word(text), False) for text in _QUOTED.findall(command.code.text))
    elif command.family == "find":
        texts = [word.text for word in command.words]
        is_whole = not any(text in _NARROWS for text in texts)
        yield from ((word, is_whole) for word in named_files(command) if word.text[:1] not in "-()!;+")
        for at, text in enumerate(texts[:-1]):
            if text in _SELECTS and texts[at - 1] not in ("-not", "!") and "-prune" not in texts[at + 2 :]:
                yield command.words[at + 1], False
    else:
        operands = [word for word in named_files(command) if not word.text.startswith("-")]
        is_whole = command.family == "ls" or [word.text for word in command.words[:2]] == ["git", "ls-files"]
        yield from ((word, is_whole) for word in operands or [Word(".")])
