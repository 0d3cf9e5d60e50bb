"""What a word is likely to become when the line runs. It is a guess, so no allow-list may rest on it."""

import re
from itertools import islice, product

from siderail.detectors.paths import alternatives
from siderail.detectors.shell.words import BRACE_RANGE, UNKNOWN, Effects, Word

PROJECT = "\x01"
"""Stands for the top folder of the project."""

_MAX_VALUES = 64
_MAX_DEPTH = 3
_VARIABLE = re.compile(r"\$(\w+|[@*])|\$\{(\w+|[@*])(?:\[\w*[@*]?\])?(?::?[-=?]([^{}$`]*)|[%#/^,:][^{}]*)?\}")
_PRINTS_NO_VALUE = re.compile(r"\$\{(?:#\w+|\w+:?\+[^$`]*)\}")
_ENVIRONMENT = {
    "HOME": "~",
    "PWD": ".",
    **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), "/tmp"),
    **dict.fromkeys(("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR"), PROJECT),
    **dict.fromkeys(("RANDOM", "USER", "UID", "SECONDS"), "0"),
}
_SUBSTITUTIONS = [
    (re.compile(r"pwd(?: -[LP])?"), "."),
    (re.compile(r"git rev-parse --show-toplevel"), PROJECT),
    (re.compile(r"mktemp(?: (?:/tmp/)?[\w.=-]+)*"), "/tmp/0"),
    (re.compile(r"jobs -\w+|(?:cat |< ?)[\w./-]*pid"), "0"),
    (re.compile(r"(?:which|command -v) ([\w.+-]+)"), r"/usr/bin/\1"),
    (
        re.compile(r"""(?:date(?: -u)?(?: ["']?\+[\w%:.-]+["']?)?|nproc|whoami|id -\w+|uname(?: -\w+)?|seq[ \d]+)"""),
        "0",
    ),
]


def likely_values(word: Word, effects: Effects, depth: int = 0) -> list[str]:
    """At least one. What cannot be guessed stays `UNKNOWN`. Raises `Unreadable`."""
    text = BRACE_RANGE.sub("?", word.spelling) if word.spelling else word.text
    literals = text.split(UNKNOWN)
    texts = [text]
    if word.expansions and len(literals) == len(word.expansions) + 1 and depth <= _MAX_DEPTH:
        guesses = {written: _values_of(written, effects, depth) for written in set(word.expansions)}
        chosen = list(islice(product(*map(guesses.__getitem__, word.expansions)), _MAX_VALUES + 1))
        if len(chosen) <= _MAX_VALUES:
            texts = ["".join(map("".join, zip(literals, (*values, ""), strict=True))) for values in chosen]
    return [each for text in texts for each in alternatives(text)] if word.spelling else texts


def likely_words(word: Word, effects: Effects) -> list[str]:
    """The same, split at white space where the shell would split them."""
    values = likely_values(word, effects)
    return [part for text in values for part in text.split()] if word.splits and word.expansions else values


def environment_read(word: Word, effects: Effects) -> set[str]:
    """The variables of the environment whose values the word may hold, also by way of the line's own."""
    found, seen, words = set[str](), set[str](), [word]
    while words:
        for written in words.pop().expansions:
            is_variable = written[:2] != "$(" and written[0] == "$" and not _PRINTS_NO_VALUE.fullmatch(written)
            for name in re.findall(r"\$\{?!?(\w+)", written) if is_variable else ():
                if name not in effects.variables:
                    found.add(name)
                elif name not in seen:
                    seen.add(name)
                    words += [value for value, _ in effects.variables[name]]
                    if written.startswith("${!"):  # its value is the name
                        found.update(value.text for value, _ in effects.variables[name])
                    found.update(name for value, _ in effects.variables[name] if name in value.variables)
    return found


def _values_of(written: str, effects: Effects, depth: int) -> list[str]:
    if variable := _VARIABLE.fullmatch(written):
        name, default = variable[1] or variable[2], [variable[3]] if variable[3] else []
        if not (values := effects.variables.get(name)):
            return [_ENVIRONMENT[name]] if name in _ENVIRONMENT else default or [UNKNOWN]
        effects.guesses += len(values)
        if effects.guesses > 100 * _MAX_VALUES:  # variables that hold each other would take exponential time
            return [UNKNOWN]
        return list(dict.fromkeys(each for value, _ in values for each in likely_values(value, effects, depth + 1)))
    if written in ("$$", "$?", "$!", "$#") or written.startswith(("$((", "{", "${#")):
        return ["0"]
    inner = written.removeprefix("$(").strip("`").removesuffix(")").strip().removesuffix(" 2>/dev/null")
    return [next((found.expand(value) for form, value in _SUBSTITUTIONS if (found := form.fullmatch(inner))), UNKNOWN)]
