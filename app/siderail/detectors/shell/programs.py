"""Follows a command to the commands that it would run in turn."""

import re
from collections.abc import Callable
from itertools import takewhile

from siderail.detectors.shell import sed
from siderail.detectors.shell.expansion import likely_values
from siderail.detectors.shell.files import MAX_COMMANDS
from siderail.detectors.shell.options import (
    FIND_RUNS,
    GIT,
    INTERPRETERS,
    LAUNCHERS,
    SHELL_SYNTAX,
    SHELLS,
    WRAPPERS,
    Syntax,
    name_and_arguments,
    split,
)
from siderail.detectors.shell.words import (
    ANY_WORDS,
    COMPUTED,
    TOO_COMPLEX,
    TOO_DEEP,
    UNKNOWN,
    Command,
    Effects,
    Place,
    Word,
)
from siderail.detectors.unreadable import Unreadable

MAX_DEPTH = 16
_MAX_GUESSES = 8

_ASSIGNMENT = re.compile(r"([\w%\0]+)(?:\[[^=]*\])?\+?=(.*)", re.DOTALL)
_NAMES_A_COMMAND = re.compile(
    r"\w*(?:PAGER|EDITOR|ASKPASS)|VISUAL|BROWSER|PROMPT_COMMAND|GIT_(?:SSH|EXTERNAL_DIFF|\w+_COMMAND)|LESS(?:OPEN|CLOSE)"
)
_LOADS_CODE = re.compile(
    r"LD_PRELOAD|LD_AUDIT|DYLD_INSERT_\w+|BASH_(?:ENV|FUNC_.*|CMDS|ALIASES)|PS[04]|GIT_CONFIG_(?:PARAMETERS|KEY_\d+)"
)
_CHANGES_LOOKUP = re.compile(
    r"(?:CD)?PATH|HOME|SHELL|ZDOTDIR|XDG_CONFIG_HOME|SHELLOPTS|BASHOPTS|(?:DY)?LD_\w+|GCONV_PATH|GIT_(?:EXEC_PATH|CONFIG\w*|DIR)"
    r"|PYTHON(?:HOME|STARTUP|INSPECT)|PERL5\w+|RUBY(?:OPT|LIB)|\w*JAVA_\w*OPTIONS|RIPGREP_CONFIG_PATH|(?i:npm_config_\w+)"
    r"|RUSTC\w*|CARGO_\w+_RUNNER|GOFLAGS|MAKEFLAGS|MAKEFILES|TAR_OPTIONS|.*\0.*"
)
_NODE_LOADS = re.compile(r"(?:^|\s)(?:-r|--require|--import|--(?:experimental-)?loader)|\0")
_GIT_HARMLESS = re.compile(
    r"(?:user|color|advice|log|status|format|column|commit|init|i18n)\..*|core\.(?:quotepath|abbrev)"
)
_GIT_COMMAND = re.compile(r"pager\..*|.*\.(?:pager|editor|\w*command|cmd|external|textconv|fsmonitor|askpass|program)")
_READS_NAMES = frozenset({"export", "declare", "typeset", "local", "readonly", "read", "mapfile", "readarray", "unset"})
_KEYWORDS = frozenset({"{", "!", "if", "then", "elif", "else", "while", "until", "do", "}", "fi", "done", "esac"})
_CALLS_BACK = {"compgen": "CFW", "complete": "CFW", "mapfile": "C", "readarray": "C", "bind": "x", "fc": "es"}
_NOT_AS_IN_ENV = re.compile(r"[\\\n;&|<>()`]")
_OPTIONS_WITH_A_LINE = {
    "env": ("S", "split-string"),
    **dict.fromkeys(("su", "runuser", "script", "flock", "npx", "npm exec"), ("c", "command", "call")),
}
_INLINE = frozenset({"c", "e", "E", "p", "r", "eval", "print"})
_NO_PROGRAM = frozenset({"version", "help", "test", "V", "h"})
_STDIN = re.compile(r"-|.*/(?:stdin|fd/\d+)|[^/]*\0")

_PIPED = "a shell or an interpreter takes its program from a pipe or a substitution"


class Programs:
    def __init__(self, effects: Effects, script: Callable[[str], None], guess: bool) -> None:
        self._effects = effects
        self._guess = guess
        self._script = script
        self._depth = 0
        self.place: Place = ()
        self.in_sh = False

    def run(self, words: list[Word], stdin: Word | None = None) -> None:
        """`stdin` is the text fed to it, where that is written in the line."""
        if not words:
            return
        if self._guess and words[0].expansions:
            values = likely_values(words[0], self._effects)
            if len(values) <= _MAX_GUESSES and all(UNKNOWN not in value and value.strip() for value in values):
                if len(self._effects.commands) > MAX_COMMANDS:
                    raise Unreadable(TOO_COMPLEX)
                for value in values:
                    self.run([*map(Word, value.split() if words[0].splits else [value]), *words[1:]], stdin)
                return
        if words[0].splits or words[0].is_glob or UNKNOWN in words[0].text.rpartition("/")[2]:
            self._effects.unknown = COMPUTED
            return
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Unreadable(TOO_DEEP)
        self._effects.commands.append(self._follow(Command(words, place=self.place, stdin=stdin), stdin))
        self._depth -= 1

    def assign(self, name: str, value: Word) -> None:
        name = name.partition("[")[0]
        self._evaluated(value)
        if value.text:
            self._effects.variables.setdefault(name, []).append((value, self.place))
        if _NAMES_A_COMMAND.fullmatch(name):
            self._line([value])
        elif _LOADS_CODE.fullmatch(name):
            self._effects.unknown = "a variable makes programs load other code"
        elif _CHANGES_LOOKUP.fullmatch(name) or (name == "NODE_OPTIONS" and _NODE_LOADS.search(value.text)):
            self._effects.redefines = True

    def _evaluated(self, word: Word) -> None:
        """Bash runs a substitution in an array's items or subscript even where it came in quotes."""
        evaluated = word.text[1:] if word.text[:1] == "(" else word.text.partition("[")[2].rpartition("]")[0]
        if "$(" in evaluated or "`" in evaluated:
            self._effects.unknown = COMPUTED

    def _line(self, words: list[Word]) -> None:
        if all(word.known for word in words):
            self._script(" ".join(word.text for word in words))
        else:
            self._effects.unknown = COMPUTED

    def _follow(self, command: Command, stdin: Word | None) -> Command:
        name, arguments = name_and_arguments(command)
        wraps = False
        if name in WRAPPERS or name in LAUNCHERS:
            wraps = self._wrapper(name, arguments, stdin) and name in WRAPPERS
        elif name in SHELLS:
            outer, self.in_sh = self.in_sh, name in ("sh", "dash", "ash")
            command, self.in_sh = self._shell(command), outer
            wraps = command.transparent
        elif name in INTERPRETERS:
            return self._interpreter(command)
        elif name == "eval":
            self._line(arguments[bool(arguments) and arguments[0].text == "--" :])
            wraps = True
        elif name in ("source", "."):
            command = self._program(command, arguments[:1], is_shell=True)
        elif name == "find":
            self._find(arguments)
        elif name == "sed":
            self._effects.writes |= not sed.is_plain(command)
        elif name == "git":
            self._git(arguments)
        elif name == "jobs" and any(word.text.startswith("-") and "x" in word.text for word in arguments):
            self.run(split(arguments, Syntax())[1], stdin)
        elif name in _KEYWORDS:  # The grammar has misread the line.
            self._effects.unknown = COMPUTED
        else:
            self._builtin(name, arguments)
        return command._replace(transparent=wraps and "/" not in command.name)

    def _wrapper(self, name: str, arguments: list[Word], stdin: Word | None) -> bool:
        found, rest = split(arguments, WRAPPERS.get(name) or LAUNCHERS[name])
        options = dict(found)
        if name == "command" and options.keys() & {"v", "V"}:
            return False
        self._effects.writes |= name == "time" and bool(options.keys() & {"o", "output"})
        self._effects.reads_input |= name == "xargs" and bool(options.keys() & {"a", "arg-file"})
        if line := next((options[key] for key in _OPTIONS_WITH_A_LINE.get(name, ()) if key in options), None):
            line = ANY_WORDS if name == "env" and _NOT_AS_IN_ENV.search(line.text) else line
            self._line([Word("env"), line, *rest] if name == "env" else [line, *rest])
            return True
        for word in list(takewhile(lambda word: "=" in word.text and not word.splits, rest)):
            variable, _, value = rest.pop(0).text.partition("=")
            self.assign(variable, word._replace(text=value))
        if name == "xargs":
            rest = _with_input(rest or [Word("echo")], options)
        if name in ("watch", "ssh", "parallel"):
            self._line([*takewhile(lambda word: word.text != ":::", rest)])
        else:
            self.run(rest, stdin)
        if not rest and (name in ("su", "parallel") or (name in ("sudo", "doas") and options.keys() & {"s", "i"})):
            self._program(Command([], stdin=stdin), [], is_shell=True)
        return bool(rest)

    def _shell(self, command: Command) -> Command:
        arguments = command.words[1:]
        dashed = [word._replace(text="-" + word.text[1:]) if word.text[:1] == "+" else word for word in arguments]
        found, rest = split(dashed, SHELL_SYNTAX)
        options = dict(found)
        self._effects.redefines |= bool(options.keys() & {"rcfile", "init-file"})
        if "c" in options:
            self._line(rest[:1] or [ANY_WORDS])
            return command._replace(transparent=True)
        if options.keys() & {"version", "help"}:
            return command
        return self._program(command, [] if "s" in options else rest[:1], is_shell=True)

    def _interpreter(self, command: Command) -> Command:
        """The command with the module, the script or the code that it runs."""
        name, arguments = command.family, command.words[1:]
        syntax = INTERPRETERS[name]
        if name == "python":  # After `-m name`, the options are the module's.
            for index, word in enumerate(arguments[:8]):
                if module := re.fullmatch(r"-[bBdEIOqsSu]*m(.*)", word.text):
                    options, rest = split(arguments[:index], syntax)
                    words = ([Word(module[1])] if module[1] else []) + arguments[index + 1 :]
                    if words and not rest and "c" not in dict(options):
                        self._effects.unknown = self._effects.unknown if words[0].known else COMPUTED
                        return command._replace(alias=Command(words, place=command.place))
        options, rest = split(arguments, syntax)
        inline = [value for key, value in options if key in _INLINE and key in (*syntax.short, *syntax.long.split())]
        if any(value.text.strip() in (UNKNOWN, "-") for value in inline):
            self._effects.unknown = _PIPED
        elif inline:
            return command._replace(code=Word("\n".join(value.text for value in inline)))
        elif not dict(options).keys() & (_NO_PROGRAM if name == "python" else {*_NO_PROGRAM, "v"}):
            return self._program(command, rest[:1], is_shell=False)
        return command

    def _program(self, command: Command, file: list[Word], is_shell: bool) -> Command:
        """The command with its program, which is in a file or else comes on standard input."""
        stdin = command.stdin
        if file and not _STDIN.fullmatch(file[0].text):
            return command._replace(script=file[0])
        if self._guess and file and UNKNOWN not in "".join(likely_values(file[0], self._effects)) and file[0].variables:
            return command._replace(script=file[0])
        if stdin is None or (file and not file[0].known) or stdin.text.strip().startswith(UNKNOWN):
            self._effects.unknown = _PIPED
        elif is_shell:
            self._line([stdin._replace(is_glob=False)])
        else:
            return command._replace(code=stdin)
        return command

    def _find(self, arguments: list[Word]) -> None:
        self._effects.redefines |= any(word.splits and word.text[0] in "-\0" for word in arguments[1:])
        words = iter(arguments)
        for word in words:
            if word.text in FIND_RUNS:
                inner: list[Word] = []
                for part in words:
                    if part.text == ";" or (part.text == "+" and inner and inner[-1].text == "./" + UNKNOWN):
                        break
                    inner.append(part._replace(text=part.text.replace("{}", "./" + UNKNOWN)))
                self.run(inner)
            elif word.text in ("-name", "-iname", "-path", "-regex"):
                next(words, None)
            elif word.text == "-delete":
                self.run([Word("rm"), Word("./" + UNKNOWN)])
            elif word.text.startswith(("-fprint", "-fls")):
                self._effects.writes = True

    def _git(self, arguments: list[Word]) -> None:
        options, rest = split(arguments, GIT)
        for option, setting in options:
            key, _, value = setting.text.partition("=")
            key = key.lower()
            if option not in ("c", "config-env", "exec-path") or _GIT_HARMLESS.fullmatch(key):
                continue
            if key.startswith("alias.") or UNKNOWN in key:
                self._effects.unknown = COMPUTED
            elif option == "c" and _GIT_COMMAND.fullmatch(key):
                self._line([Word(value)])
            else:
                self._effects.redefines = True
        texts = [word.text for word in rest]
        if texts[:2] == ["bisect", "run"]:
            self.run(rest[2:])
        elif texts[:2] == ["submodule", "foreach"]:
            self._line(split(rest[2:], GIT)[1])
        for index, text in enumerate(texts):
            option, equals, value = text.partition("=")
            is_rebase_exec = texts[0] == "rebase" and text == "-x"
            if is_rebase_exec or option in ("--exec", "--upload-pack", "--receive-pack", "--extcmd"):
                self._line([Word(value)] if equals else rest[index + 1 : index + 2])
            self._effects.writes |= option == "--output"

    def _builtin(self, name: str, arguments: list[Word]) -> None:
        texts = [word.text for word in arguments]
        if name == "trap":
            self._line([word for word in arguments if not word.text.startswith("-")][: len(arguments) > 1])
        elif (name, *texts[:1]) in (("hash", "-p"), ("enable", "-f")) or (name == "alias" and "=" in "".join(texts)):
            self._effects.unknown = "the line gives a command another name"
        elif name in _CALLS_BACK and any(
            text[:1] in "-\0" and set(text) & {*_CALLS_BACK[name], UNKNOWN} for text in texts
        ):
            self._effects.unknown = COMPUTED
        elif name in _READS_NAMES or (name == "printf" and "".join(texts).startswith("-v")):
            self._effects.redefines |= name in ("declare", "typeset", "local") and "-n" in texts
            for word in arguments[: 2 if name == "printf" else None]:
                self._evaluated(word)
                if assignment := _ASSIGNMENT.fullmatch(word.text):
                    self.assign(
                        assignment[1], Word(assignment[2], variables=word.variables, expansions=word.expansions)
                    )
                else:
                    self.assign(word.text.removeprefix("-v"), Word("") if name in ("export", "unset") else ANY_WORDS)
        elif name in ("test", "let"):
            for word in arguments:
                self._evaluated(word)


def _with_input(words: list[Word], options: dict[str, Word]) -> list[Word]:
    """The command that xargs would run."""
    for key in ("I", "J", "i", "replace"):
        if key in options:
            return [word._replace(text=word.text.replace(options[key].text or "{}", UNKNOWN)) for word in words]
    return [*words, ANY_WORDS]
