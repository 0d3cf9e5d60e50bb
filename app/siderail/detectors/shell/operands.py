"""Tells a command's words that may name a file from those that are a pattern, a message or a script."""

from collections.abc import Iterator
from typing import NamedTuple

from siderail.detectors.shell.options import (
    FIND_RUNS,
    GIT,
    INTERPRETERS,
    LAUNCHERS,
    SHELLS,
    WRAPPERS,
    name_and_arguments,
    split,
)
from siderail.detectors.shell.words import Command, Word


class Usage(NamedTuple):
    data: str = ""
    """The options whose value is no file."""
    files: str = ""
    """Those whose value is one. They matter only where a pattern may follow."""
    instead: str | None = None
    """Set where the first operand is a pattern or a script: the options that take its place."""


_GIT_DATA = "--author --date --format --grep --message --since --until"
_SEARCH = "-e -A -B -C -m --regexp --after-context --before-context --context --max-count"
_GREP = Usage(f"{_SEARCH} --exclude --exclude-dir", "-f --file --include --exclude-from", "-e -f --regexp --file")
_SCRIPT = Usage("-c -e -p --eval --print")
_USAGES = {
    "awk": Usage("-F -v -e", "-f --file", "-e -f --file"),
    "curl": Usage(
        "-A -H -X -e -m -r -w --connect-timeout --header --max-time --max-redirs --referer --request --retry"
        " --retry-delay --user-agent --write-out",
        "-D -c -o --cookie-jar --dump-header --output --output-dir",
    ),
    "cut": Usage("-d --delimiter --output-delimiter"),
    "date": Usage("-d --date"),
    "egrep": _GREP,
    "fgrep": _GREP,
    "find": Usage("-name -iname -path -ipath -wholename -regex -iregex -printf -perm"),
    "gh": Usage("-q -t -S --jq --json --search --template"),
    "git": Usage(_GIT_DATA),
    "git blame": Usage("-L"),
    "git commit": Usage(f"{_GIT_DATA} -m", "-F -t -C -c"),
    "git grep": _GREP,
    "git log": Usage(f"{_GIT_DATA} -S -G", "-L -O"),
    "git merge": Usage("-m"),
    "git stash": Usage("-m --message"),
    "git tag": Usage(f"{_GIT_DATA} -m", "-F"),
    "grep": _GREP,
    "jest": Usage("-t --testNamePattern"),
    "jq": Usage("--arg --argjson --indent", "-L --rawfile --slurpfile", "-f --from-file --rawfile --slurpfile"),
    "pytest": Usage("-k -m", "-c -o -p -W"),
    "rg": Usage(
        f"{_SEARCH} -r -t -T -M -j --replace --type --type-not --type-add --color --sort --max-depth",
        "-f -g --file --glob --iglob --ignore-file",
        "-e -f --regexp --file --files",
    ),
    "sed": Usage("-e -l --expression --line-length", "-f --file", "-e -f --expression --file"),
    "sort": Usage("-t --field-separator", "-o -T"),
    "vitest": Usage("-t --testNamePattern"),
    "wget": Usage("-T -U -t --header --timeout --tries --user-agent", "-O -P -o --directory-prefix --output-document"),
    "yq": Usage("-o -p", "--from-file", "--from-file"),
    **dict.fromkeys(INTERPRETERS, _SCRIPT),
}
_OPEN_NOTHING = frozenset(
    {":", "basename", "dirname", "echo", "export", "local", "printf", "read", "set", "test", "tr", "type", "which"}
)


def operands(command: Command) -> list[tuple[str, Word]]:
    """Each word with its option if that is in the program's usage, `pattern` if it is one, or else nothing."""
    usage, found = _usage(command), list[tuple[str, Word]]()
    valued, instead = f"{usage.data} {usage.files}".split(), (usage.instead or "").split()
    bare, has_pattern = list[int](), usage.instead is not None
    words, options_end = iter(own_words(command)), False
    for word in words:
        if word.text == "--" and not options_end:
            options_end = True
        elif not word.text and command.family == "sed":  # BSD's `sed -i ''`
            continue
        elif options_end or not word.text.startswith("-"):
            bare.append(len(found))
            found.append(("", word))
        else:
            # Some programs take abbreviated long options, and then it is unclear which word is the pattern.
            has_pattern &= not _is_abbreviated(word.text.partition("=")[0], valued + instead)
            for option, value in _options(word.text, valued + instead):
                has_pattern &= option not in instead
                if option in valued:
                    found.append((option, next(words, Word("")) if value is None else word._replace(text=value)))
                    break
            else:
                found.append(("", word))
    if has_pattern and bare:
        found[bare[0]] = "pattern", found[bare[0]][1]
    return found


def files_and_data(command: Command) -> tuple[list[Word], list[Word]]:
    """The words that may name a file, and the others."""
    command = command.alias or command
    data, files, others = {"pattern", *_usage(command).data.split()}, list[Word](), list[Word]()
    for option, word in operands(command):
        is_data = option in data or (command.family in _OPEN_NOTHING and not word.is_glob)
        (others if is_data else files).append(word)
    return files, others


def _usage(command: Command) -> Usage:
    rest = split(command.words[1:], GIT)[1] if command.family == "git" else []
    return (_USAGES.get(f"git {rest[0].text}") if rest else None) or _USAGES.get(command.family, Usage())


def _options(text: str, known: list[str]) -> Iterator[tuple[str, str | None]]:
    """The known options in a word, each with what follows it there."""
    name, equals, value = text.partition("=")
    if name.startswith("--") or text in known:
        if name in known:
            yield name, value if equals else None
    else:
        yield from (
            (f"-{letter}", text[at:] or None) for at, letter in enumerate(text[1:200], 2) if f"-{letter}" in known
        )


def _is_abbreviated(name: str, known: list[str]) -> bool:
    return name.startswith("--") and name not in known and any(option.startswith(name) for option in known)


def own_words(command: Command) -> list[Word]:
    """The arguments, without the words of a command that it runs. That command is listed by itself."""
    name, words = name_and_arguments(command)
    if syntax := WRAPPERS.get(name) or LAUNCHERS.get(name):
        return [value for _, value in split(words, syntax)[0]]
    if name == "eval" or (name in SHELLS and command.transparent):
        return []
    if name == "git":
        options, rest = split(words, GIT)
        return [*rest[1:], *(value for _, value in options)] if rest else words
    if name == "find":
        own, running = [], False
        for word in words:
            running = word.text not in (";", "+") if running else word.text in FIND_RUNS
            if not running:
                own.append(word)
        return own
    return words
