"""The effects of programs that run a script or a target, such as `bash`, `node` and `make`."""

import posixpath
import re
from itertools import pairwise, takewhile

from siderail.detectors.effects import scripts
from siderail.detectors.effects.arguments import inline_code, option_values
from siderail.detectors.effects.catalogue import data, listed, patterns
from siderail.detectors.effects.line import Step
from siderail.detectors.shell.options import INTERPRETERS, SHELLS
from siderail.detectors.shell.words import UNKNOWN, Word


def run(step: Step) -> None:
    command, script = step.command, step.command.script
    if command.stdin == Word("") and not script and (command.family in SHELLS or command.code == Word("")):
        step.add("unknown", "its program is redirected from a file")
    if command.family in data()["options"]["script"]:
        scripts_in_options(step)
    if command.code or inline_code(command):
        return
    targets = list(filter(is_target, arguments(step)))
    if script is None and command.family not in (*SHELLS, *INTERPRETERS):
        if targets and UNKNOWN in targets[0]:
            step.add("unknown", "its target is computed when it runs")
        step.line.assessment.scripts_run.update({scripts.target(name): step.subject for name in targets})
        script = next((Word(name) for name in targets if scripts.is_code(name)), None)  # as in `tsx main.ts`
    paths = step.line.values(script) if script else []
    for path in paths:
        if posixpath.basename(path) not in listed("activators"):
            _script(step, path)
    # A test's arguments only name what it tests.
    if not any(patterns("names", "patterns")["test"].search(path) for path in paths):
        plain = [name for name in targets if not re.search(r"[/.]", name) or name.startswith("./cmd/")]
        judge_by_name(step, paths + plain)


def arguments(step: Step) -> list[str]:
    """The runner's own arguments: those before `--`, without the values that select a build variant."""
    pairs = pairwise(takewhile(lambda word: word.text != "--", step.command.words))
    return step.line.values(*(word for before, word in pairs if before.text not in listed("options", "variant")))


def is_target(argument: str) -> bool:
    return argument[:1] != "-" and not re.search(r"\s", argument)


def scripts_in_options(step: Step) -> None:
    """As in `node --require setup.js` and `make -f other.mk`."""
    for path in step.line.values(*option_values(step.command, listed("options", "script", step.command.family))):
        _script(step, path)


def note_program(step: Step, program: str) -> None:
    """Notes a program in a temporary folder. The session decides whether the agent wrote it."""
    for path in step.resolve(program.replace(UNKNOWN, "_") or "."):
        if entry := step.line.workspace.scratch_entry(path):
            step.line.assessment.scratch_run[entry] = step.subject


def judge_by_name(step: Step, names: list[str]) -> None:
    """A script or a target is assumed to do what its name says."""
    for name in (re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name[-200:]).lower() for name in names):
        if not patterns("names", "patterns")["test"].search(name) or re.search(r"\band\b", name):
            for effect, pattern in patterns("names", "effects").items():
                if found := pattern.search(name):
                    step.add(effect, f"its script or target is named `{found[0]}`")


def _script(step: Step, script: str) -> None:
    assessment, workspace = step.line.assessment, step.line.workspace
    for path in step.resolve(script.replace(UNKNOWN, "/_")):
        assessment.scripts_run[path] = step.subject
        if entry := workspace.scratch_entry(path):
            step.add("inline_code", "a temporary script")
            assessment.scratch_run[entry] = step.subject
        elif workspace.judge("enter", path):
            step.add("unknown", "its script is outside the workspace")
