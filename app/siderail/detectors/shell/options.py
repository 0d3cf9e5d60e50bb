"""Facts about programs' options."""

from typing import NamedTuple

from siderail.detectors.shell.words import ANY_WORDS, Command, Word


class Syntax(NamedTuple):
    short: str = ""
    """The letters of the options that take a value."""
    long: str = ""
    """The names of those that do, with spaces between."""
    operands: int = 0
    """How many operands come before the command that it runs."""
    takes_dash: bool = False
    """A lone `-` is an option."""


WRAPPERS = {
    "builtin": Syntax(),
    "busybox": Syntax(),
    "caffeinate": Syntax("tw"),
    "command": Syntax(),
    "coproc": Syntax(),
    "env": Syntax("uCSPa", "unset chdir split-string argv0", takes_dash=True),
    "exec": Syntax("a"),
    "ionice": Syntax("cn", "class classdata"),
    "nice": Syntax("n", "adjustment"),
    "noglob": Syntax(),
    "nohup": Syntax(),
    "setsid": Syntax(),
    "stdbuf": Syntax("ioe", "input output error"),
    "taskset": Syntax(operands=1),
    "time": Syntax("fo", "format output"),
    "timeout": Syntax("ks", "kill-after signal", 1),
    "unbuffer": Syntax(),
    "watch": Syntax("nq", "interval equexit"),
    "xargs": Syntax("adEIJLnPs", "arg-file delimiter max-args max-procs max-chars process-slot-var"),
}
"""They run a command and add no power to it."""

LAUNCHERS = {
    "bundle exec": Syntax(),
    "bunx": Syntax("p", "package"),
    "chroot": Syntax("", "userspec groups", 1),
    "chrt": Syntax(operands=1),
    "conda run": Syntax("np", "name prefix cwd"),
    "doas": Syntax("uC"),
    "docker exec": Syntax("euw", "env env-file user workdir", 1),
    "fakeroot": Syntax(),
    "flock": Syntax("wEc", "timeout conflict-exit-code command", 1),
    "kubectl exec": Syntax("cn", "container namespace context", 1),
    "ltrace": Syntax("eoups"),
    "npm exec": Syntax("cw", "package call workspace"),
    "npx": Syntax("pc", "package call"),
    "nsenter": Syntax("tSG", "target setuid setgid"),
    "parallel": Syntax("jnNSaIP", "jobs max-args sshlogin arg-file"),
    "perf record": Syntax("eFop"),
    "perf stat": Syntax("eorp"),
    "pipenv run": Syntax(),
    "pkexec": Syntax("", "user"),
    "pnpm exec": Syntax(),
    "poetry run": Syntax(),
    "runuser": Syntax("ucgGs", "user command group shell", takes_dash=True),
    "script": Syntax("c", "command", 1),
    "ssh": Syntax("BbcDEeFIiJLlmOopQRSWw", operands=1),
    "strace": Syntax("aebEIoOpPsSuX"),
    "su": Syntax("cgGs", "command group shell", 1, takes_dash=True),
    "sudo": Syntax(
        "CDghpRrtTUu", "close-from chdir group host prompt chroot role type command-timeout other-user user"
    ),
    "systemd-run": Syntax("pEuM", "property setenv unit machine"),
    "unshare": Syntax("RwSG", "root wd setuid setgid"),
    "uv run": Syntax("pw", "with python project directory package extra group env-file with-requirements"),
    "uvx": Syntax("pw", "from with python"),
    "valgrind": Syntax(),
}
"""They run a command as someone else, somewhere else or after fetching it, so they count as commands too."""

SHELLS = frozenset({"sh", "bash", "rbash", "dash", "ash", "zsh", "ksh", "mksh", "csh", "tcsh", "fish"})
SHELL_SYNTAX = Syntax("oO", "rcfile init-file")

INTERPRETERS = {
    "python": Syntax("cmWX"),
    "node": Syntax("epr", "eval print require import input-type"),
    "nodejs": Syntax("epr", "eval print require import input-type"),
    "perl": Syntax("eEIM"),
    "ruby": Syntax("eIr"),
    "php": Syntax("rdf"),
    "lua": Syntax("el"),
    "osascript": Syntax("el"),
    "pwsh": Syntax("c"),
    "powershell": Syntax("c"),
}
"""They run other languages, which are not read."""

GIT = Syntax("Cc", "git-dir work-tree namespace config-env attr-source")
FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")


def name_and_arguments(command: Command) -> tuple[str, list[Word]]:
    """The name of a launcher such as `uv run` has two words."""
    name, arguments = command.family, command.words[1:]
    if arguments and (longer := f"{name} {arguments[0].text}") in LAUNCHERS:
        return longer, arguments[1:]
    return name, arguments


def split(words: list[Word], syntax: Syntax) -> tuple[list[tuple[str, Word]], list[Word]]:
    """The leading options, without dashes and with their values, and the words after them."""
    options: list[tuple[str, Word]] = []
    rest, operands = words[::-1], syntax.operands
    while rest:
        word = rest.pop()
        text = word.text
        if word.splits or (word.is_glob and text[0] == "-"):
            return options, [word, *rest[::-1]]
        if text == "--":
            return options, rest[::-1][operands:]
        if text.startswith("--"):
            name, equals, value = text[2:].partition("=")
            # A long option may be abbreviated.
            valued = next((long for long in syntax.long.split() if long.startswith(name)), None)
            options.append((valued or name, rest.pop() if valued and not equals and rest else Word(value)))
        elif text.startswith("-") and (text != "-" or syntax.takes_dash):
            for index, letter in enumerate(text[1:], 2):
                takes = letter in syntax.short
                options.append((letter, rest.pop() if takes and rest and not text[index:] else Word(text[index:])))
                if takes:
                    break
        elif operands:
            operands -= 1
        else:
            return options, [word, *rest[::-1]]
        if options and options[-1][1].splits:
            return options, [ANY_WORDS]
    return options, []
