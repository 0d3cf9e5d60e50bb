"""Tells the scripts of `sed` that only edit and print from those that may run a command or open a file."""

import re

from siderail.detectors.shell.operands import operands
from siderail.detectors.shell.words import Command

# Versions of sed disagree on a delimiter between square brackets, so such a script is not plain.
_PATTERN = r"(?:\\.|\[\^?(?:\[:\w+:\]|(?!{0})[^\[\]\\\n])++\]|(?!{0})[^\\\[\n])*+{0}"
_PLAIN = re.compile(
    rf"""(?: [\s\d,$~+!;{{}}pPdDqnNgGhHxlI=] | /{_PATTERN.format("/")} | [aic](?:\\\n)?[^\\\n]*+
    | [:bt]\ ?\w*+(?![^;\n]) | [sy](?P<d>[/|\#,:@]){_PATTERN.format("(?P=d)")}
      (?:\\.|(?!(?P=d))[^\\\n])*+(?P=d) (?>[gpiI\d]*)(?![^\s;}}]) )*""",
    re.VERBOSE,
)


def is_plain(command: Command) -> bool:
    found = operands(command)
    scripts = [word for option, word in found if option in ("-e", "--expression", "pattern")]
    # A script may also come from a file, or under an abbreviated option.
    hidden = any(option in ("-f", "--file") or word.text.startswith(("--e", "--fi", "--l")) for option, word in found)
    return not hidden and all(word.known and _PLAIN.fullmatch(word.text) for word in scripts)
