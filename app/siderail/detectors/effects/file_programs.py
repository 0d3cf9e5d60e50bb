"""The effects of programs that read, write, remove, copy, move or build files."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from siderail.detectors.effects.arguments import folder_options, option_values, path_operands
from siderail.detectors.effects.catalogue import Use, listed
from siderail.detectors.effects.files import named_files
from siderail.detectors.effects.line import Step
from siderail.detectors.shell.files import NO_FILE
from siderail.detectors.shell.folders import join
from siderail.detectors.shell.words import UNKNOWN, Word

_RECURSIVE = re.compile(r"-[a-zA-Z]*[rR][a-zA-Z]*|--r[a-z]*")
_SYMBOLIC = re.compile(r"-[a-qs-z]*s[a-qs-z]*")


def read(step: Step, use: Use) -> None:
    files, command, words = step.line.files, step.command, named_files(step.command)
    step.line.assessment.reads_outside_content |= use == "lookup"
    step.access("list" if use == "list" else "read", words, strict=use != "lookup")
    if command.family == "find":
        files.judge_names_sought(command, step.subject)
    elif use != "lookup" and all(word.text[:1] == "-" for word in words):
        files.judge_path("read" if command.family == "rg" else "list", ".", command.place, step.subject)


def write(step: Step) -> None:
    step.access("write", words := named_files(step.command))
    if step.command.family == "tee":
        for word in words:
            step.line.note_written(word, step.command.place)


def remove(step: Step) -> None:
    command = step.command
    is_recursive = command.family == "rimraf" or any(_RECURSIVE.fullmatch(word.text) for word in command.words[1:])
    for word in named_files(command):
        names = map(posixpath.basename, step.line.values(word))
        step.access("remove" if is_recursive or any(name in ("*", UNKNOWN) for name in names) else "write", [word])


def copy(step: Step) -> None:
    step.access("read", words := named_files(step.command))
    paths = [word for word in words if not word.text.startswith("-")]
    step.access("write", paths[-1:])
    step.access("write", _inside_folders(paths[-1:], paths[:-1]), strict=False)
    if any(re.match(r"[\w.@-]{2,}:", word.text) for word in paths):
        step.add("upload")


def move(step: Step) -> None:
    """Moving or linking a file out of the workspace counts as removing it."""
    line, command, words = step.line, step.command, named_files(step.command)
    sources = [word for word in words if not word.text.startswith("-")]
    targets = list(option_values(command, listed("options", "target"))) or sources[1:][-1:]
    sources = [word for word in sources if word not in targets]
    if command.family == "ln" and targets and any(_SYMBOLIC.fullmatch(word.text) for word in words):
        # A symbolic link is relative to its own folder.
        folder = posixpath.dirname(targets[0].text) if targets[0].known else ""
        sources = [word._replace(text=join(folder or ".", word.text)) if word.known else word for word in sources]
    step.access("write", [*sources, *targets])
    step.access("write", _inside_folders(targets, sources), strict=False)
    if any(line.workspace.is_scratch(path) for word in targets for path in line.files.paths(word, command.place)):
        step.access("remove", sources)


def work(step: Step) -> None:
    """The program reads its operands, and writes in its folder and where an option says."""
    step.access("read", path_operands(step.command), strict=False)
    step.access("enter", [Word("."), *folder_options(step.command)])
    step.access("write", option_values(step.command, listed("options", "output")))


def build(step: Step) -> None:
    """A build tool may also run or write any operand, so those outside the workspace must be libraries."""
    work(step)
    line, workspace = step.line, step.line.workspace
    for word in path_operands(step.command):
        text = "".join(line.values(word))
        if text[:1] == "-" or UNKNOWN in text or NO_FILE.fullmatch(text):
            continue
        for path in line.files.paths(word, step.command.place):
            if entry := workspace.scratch_entry(path):
                if word.text[:1] in "/" + UNKNOWN:
                    line.assessment.scratch_written.add(entry)
            elif not workspace.holds(path) and not any(fnmatchcase(path, glob) for glob in listed("libraries")):
                line.assessor.path("enter", path, path, step.subject)


def _inside_folders(folders: list[Word], sources: list[Word]) -> Iterator[Word]:
    """Copied or moved into a folder, a file keeps its name."""
    for folder in folders:
        if folder.known and (folder.text.endswith(("/", ".")) or len(sources) > 1):
            yield from (Word(posixpath.join(folder.text, posixpath.basename(word.text))) for word in sources)
