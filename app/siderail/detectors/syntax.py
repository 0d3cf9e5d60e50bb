"""What a pattern's own text tells: whether RE2 takes it, and how its matches begin."""

import re

from siderail.detectors.regex import Regex

_TOKEN = re.compile(
    r"""
    \\Q(?P<quoted>.*?)(?:\\E|\Z)
    | (?P<structure>\(\?[a-zA-Z-]*[:)] | \(\?P?<\w+> | [()|*+?] | \{\d+(?:,\d*)?\})
    | \[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]])*\]
    | \\(?:[pPx]\{[^}]*\}|[pP].|x..|[0-7]{1,3}|.)
    | .
    """,
    re.VERBOSE | re.DOTALL,
)

_HINTS = (
    (r"\(\?<?[=!]", "look-ahead and look-behind are not supported; match the neighbours too, or use \\b"),
    (r"\\[1-9]|\(\?P=|\\[kg]", "back-references are not supported; write the alternatives out"),
    (r"\\Z", "write \\z or $ for the end of the text"),
    (r"\\[uU]", "write the character itself, or its code as \\x{20AC}"),
    (r"\(\?>|[*+?}]\+", "atomic groups and possessive repeats are not needed; use the plain forms"),
    (r"repetition size|too large|repetition operator: \{", "keep counted repeats under 1000, or use + or *"),
    (r"perl operator", "the flags are i, m, s and U"),
)


def checked(pattern: str) -> Regex:
    """A policy author's pattern, or a ValueError that says what to change."""
    try:
        return Regex(pattern)
    except ValueError as error:
        cause = str(error)
    hints = (hint for sign, hint in _HINTS if re.search(sign, cause))
    hint = next(hints, "put a backslash before a special character that stands for itself")
    raise ValueError(f"not a valid RE2 pattern ({cause}): {hint}")


def or_beginning(pattern: str) -> str:
    """A pattern that matches what `pattern` does, and any beginning of that which the text's end cuts off.

    Each step of the pattern may meet the end of the text instead of what it asks for.
    """
    return f"(?:{_TOKEN.sub(_or_end, pattern)})"


def _or_end(token: re.Match[str]) -> str:
    if token["structure"]:
        return "(?:" if token[0].endswith(">") else token[0]
    if token["quoted"] is not None:
        return "".join(f"(?:\\x{{{ord(char):x}}}|\\z)" for char in token["quoted"])
    return f"(?:{token[0]}|\\z)"
