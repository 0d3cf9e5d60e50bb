"""The effects of `curl`, `wget`, `git clone` and the like."""

import posixpath
import re

from siderail.detectors.effects import addresses, file_programs
from siderail.detectors.effects.catalogue import listed, patterns
from siderail.detectors.effects.line import Step
from siderail.detectors.shell.operands import operands
from siderail.detectors.shell.words import UNKNOWN, Word

_SCP_STYLE = re.compile(r"(?:[\w.-]+@)?([\w-]+(?:\.[\w-]+)+):(?!//)(.*)", re.DOTALL)
_REMOTE_NAME = re.compile(r"-\w*O\w*")


def fetch(step: Step) -> None:
    line, command = step.line, step.command
    line.downloads.append(step)
    is_git, urls = command.family == "git", []
    for option, word in operands(command):
        if option in listed("options", "download"):
            if word.text != "-":
                step.access("write", [word])
            line.note_written(word, command.place)
        elif UNKNOWN in (text := "".join(values := line.values(word))) and option != "-w":
            step.add("upload", "it sends what is computed when it runs")
        elif not option and text[:1] != "-":
            remotes = [_SCP_STYLE.sub(r"ssh://\1/\2", each) if is_git else each for each in values]
            if not is_git or "://" in remotes[0]:
                urls += remotes
            else:
                step.access("write", [word])
        elif option in ("-H", "--header") and not patterns("options", "patterns")["plain_header"].fullmatch(text):
            step.add("upload", "a header")
    if is_git:
        file_programs.work(step)
    saves = not is_git and (command.family == "wget" or any(_REMOTE_NAME.fullmatch(w.text) for w in command.words))
    for url in urls:
        addresses.fetch(url, step.subject, line.assessment)
        if saves:
            line.note_written(Word(posixpath.basename(url.partition("?")[0]) or "_"), command.place)
