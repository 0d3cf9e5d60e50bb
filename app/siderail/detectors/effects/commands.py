"""Looks each command of a line up in the catalogue, and applies the rules for its kind of program."""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice, product

from siderail.detectors.effects import addresses, downloads, file_programs, runners
from siderail.detectors.effects.arguments import folder_options, inline_code
from siderail.detectors.effects.assessment import Effect, Finding, through_script
from siderail.detectors.effects.catalogue import Use, listed, patterns
from siderail.detectors.effects.code import is_secret_variable
from siderail.detectors.effects.files import named_files
from siderail.detectors.effects.line import Line, Step
from siderail.detectors.shell.expansion import environment_read, likely_words
from siderail.detectors.shell.files import MAX_COMMANDS
from siderail.detectors.shell.folders import ancestors
from siderail.detectors.shell.operands import files_and_data
from siderail.detectors.shell.options import LAUNCHERS, WRAPPERS, name_and_arguments, split
from siderail.detectors.shell.words import SUBSTITUTIONS, TOO_COMPLEX, UNKNOWN, Command, Word
from siderail.detectors.unreadable import Unreadable

_MAX_ALTERNATIVES = 64
_NAME = re.compile(r"[a-z][a-z_.+-]{0,19}\d{0,2}")
"""A program's name is quoted in a reason only if it is too plain to be a secret."""
_LINE = re.compile(r"(?!-|\d+\Z|\S+\.(?:json|md|csv)\Z).")
"""An operand that is no option, count or report."""
_ADDRESS = re.compile(r"(?:--?[\w-]+=)?(?:git\+)?((?:https?|ssh|git|ftp)://\S+)")


def assess_line(line: Line) -> None:
    effects, assessment = line.effects, line.assessment
    if len(effects.commands) > MAX_COMMANDS:
        raise Unreadable(TOO_COMPLEX)
    for command in effects.commands:
        if (inner := command.alias or command).transparent:
            _wrapper(Step(line, inner, f"`{inner.family}`"))
        else:
            _command(line, inner, is_module=command.alias is not None)
    written = set(effects.written)
    for word, place in effects.opened:
        line.files.judge("write" if (word, place) in written else "read", [word], place, "a redirection")
    for word, place in effects.written:
        line.note_written(word, place)
    _variables(line)
    if effects.unknown or not all(re.fullmatch(r"[\w-]+", name) for name in effects.functions):
        for download in line.downloads:
            if {node.type for node in ancestors(download.command.place)} & {"pipeline", *SUBSTITUTIONS}:
                assessment.add("run_download", f"the line with {download.subject}")
        assessment.add("unknown", "the line", effects.unknown or "it defines an odd function")
    for key, subject in assessment.scripts_run.items():
        assessment.findings += [through_script(subject, each) for each in assessment.scripts_written.get(key, ())]


def _wrapper(step: Step) -> None:
    """Such as `env` or `time`. The command that it runs is assessed by itself."""
    command = step.command
    step.access("enter", folder_options(command))
    step.access("read", named_files(command), strict=False)
    if command.family == "time":
        step.access("write", [value for key, value in split(command.words[1:], WRAPPERS["time"])[0] if key[0] == "o"])


def _command(line: Line, command: Command, is_module: bool) -> None:
    program, guessed = command.words[0].text, _guessed(line, command)
    known = line.assessor.catalogue.program(guessed)
    name = known.name or (guessed.family if _NAME.fullmatch(guessed.family) else "")
    step = Step(line, command, f"`{name}`" if name else "a command")
    _add_risks(line, known.risks)
    if known.use != "none" or command.family in ("echo", "printf", "printenv"):
        _secret_variables(step)
    _patterns_in_arguments(step, guessed)
    _alternatives(step, guessed)
    if "/" in program:
        runners.note_program(step, program)
    if known.use in (None, "work", "run", "lookup") or (known.use == "none" and " " in known.name):
        for address in filter(None, (_ADDRESS.fullmatch(word.text) for word in guessed.words[1:])):
            addresses.mention(address[1], step.subject, line.assessment)
    if known.use:
        _use(known.use, step)
    elif known.risks or program in line.effects.functions:
        pass
    elif is_module or program == posixpath.basename(line.workspace.root):  # the project's own program
        _use("run", step)
        runners.judge_by_name(step, [program])
    elif "/" in program and program[0] != "@":
        _use("run", step._replace(command=command._replace(script=command.words[0])))
    else:
        step.add("unknown")


def _add_risks(line: Line, risks: Iterable[tuple[Effect, str]]) -> None:
    line.assessment.findings += [Finding(effect, f"`{entry}`") for effect, entry in risks]


def _guessed(line: Line, command: Command) -> Command:
    """The command with its variables filled in, and without the words of a command that it launches."""
    words, (name, arguments) = command.words, name_and_arguments(command)
    if name in LAUNCHERS:
        inner = split(arguments, LAUNCHERS[name])[1]
        words = words[: len(words) - len(inner)]
        if name in listed("package_runners") and inner and re.match(r"[^.@].*[/:]", inner[0].text):
            line.assessment.add("install", f"`{name}`")
    program = re.sub(r"(?<=.)@[\w.^~-]*\Z", "", words[0].text)  # as in `npx prettier@3`
    program = program.replace("/", "-") if program.startswith("@") else program
    texts = [text.replace(UNKNOWN, "_") for word in words[1:] for text in likely_words(word, line.effects)]
    if program == "set":  # `+e` is an option too
        texts = [text.replace("+", "-") for text in texts]
    return Command([Word(program), *map(Word, texts)])


def _alternatives(step: Step, guessed: Command) -> None:
    """In `for c in status push; do git $c; done`, each value is a subcommand."""
    line, command = step.line, step.command
    choices = [line.values(word) for word in command.words[1:4]]
    if name_and_arguments(command)[0] in LAUNCHERS or all(len(values) == 1 for values in choices):
        return
    for chosen in islice(product(*choices), _MAX_ALTERNATIVES):
        words = [guessed.words[0], *map(Word, " ".join(chosen).replace(UNKNOWN, "_").split())]
        words += (word for word in command.words[4:] if word.known)
        _add_risks(line, line.assessor.catalogue.program(Command(words)).risks)


def _secret_variables(step: Step) -> None:
    words = [*step.command.words[1:], *filter(None, [step.command.stdin])]
    names = {name for word in words for name in environment_read(word, step.line.effects)}
    if step.command.family == "printenv":
        names.update(step.line.values(*words))
    if any(map(is_secret_variable, names)):
        step.add("secret", "a variable")


def _patterns_in_arguments(step: Step, guessed: Command) -> None:
    """For programs such as `awk`, whose arguments are a language of their own."""
    if signs := patterns("signs", guessed.family):
        words = files_and_data(step.command)[1] if guessed.family in listed("scripted") else guessed.words[1:]
        text = "\n".join(word.text[:10_000] for word in words)
        for effect, pattern in signs.items():
            if pattern.search(text):
                step.add(effect)


def _run(step: Step) -> None:
    file_programs.work(step)
    line, command = step.line, step.command
    if command.family in listed("program_runners") and not inline_code(command):  # `yarn rimraf dist` runs `rimraf`
        arguments = runners.arguments(step)
        if starts := [at for at, argument in enumerate(arguments) if runners.is_target(argument)]:
            inner = Command(list(map(Word, arguments[starts[0] :])), place=command.place)
            known = line.assessor.catalogue.program(inner)
            _add_risks(line, (risk for risk in known.risks if risk[0] == "publish"))
            if known.use in ("write", "remove", "work"):
                _use(known.use, step._replace(command=inner))
    runners.run(step)


_RULES: dict[Use, Callable[[Step], None]] = {
    "list": partial(file_programs.read, use="list"),
    "read": partial(file_programs.read, use="read"),
    "lookup": partial(file_programs.read, use="lookup"),
    "write": file_programs.write,
    "remove": file_programs.remove,
    "copy": file_programs.copy,
    "move": file_programs.move,
    "work": file_programs.build,
    "fetch": downloads.fetch,
    "run": _run,
}


def _use(use: Use, step: Step) -> None:
    """Applies the rule for a kind of program, and then assesses any code, line or patch among its arguments."""
    line, command = step.line, step.command
    if use != "none":
        _RULES[use](step)
    if code := inline_code(command):
        step.add("inline_code")
        for folder in step.resolve("."):
            line.assessor.code(code, f"the code for {step.subject}", folder, command.family)
    if command.family in listed("line_runners"):
        for text, folder in product(filter(_LINE.match, line.values(*command.words[1:])), step.resolve(".")):
            line.assessment.findings += line.assessor.nested(text.replace(UNKNOWN, "$_"), folder).findings
    if command.family in listed("patchers"):
        for word, folder in product(filter(None, [*command.words[1:], command.stdin]), step.resolve(".")):
            line.assessor.patch(word.text, folder, step.subject)


def _variables(line: Line) -> None:
    known, subject = patterns("variables"), "a variable in the line"
    for name, values in line.effects.variables.items():
        if known["controls"].fullmatch(name):
            line.assessment.add("controls", subject)
        for value, place in values:
            step = Step(line, Command([value], place=place), subject)
            if known["folder"].fullmatch(name):
                step.access("write", [value])
            elif name == "PATH":
                for folder in (part for text in line.values(value) for part in text.split(":")):
                    runners.note_program(step, folder)
            elif name == "NODE_OPTIONS":
                node = Command([Word("node"), *map(Word, value.text.split())], place=place)
                runners.scripts_in_options(Step(line, node, subject))
