"""Where the value after a secret's name ends, and whether it is data or only code or talk."""

import re
from typing import NamedTuple

from siderail.detectors.secrets.names import Holds, holds
from siderail.detectors.secrets.randomness import CERTAIN, looks_random
from siderail.detectors.secrets.values import SCHEME, fits, is_generated

Stretch = tuple[int, int] | None

QUOTED = "(?P<value>{})".format("|".join(rf"{q}(?:[^{q}\\\n]|\\[^\n])+" for q in "\"'`"))
"""A string from its opening quote on. The closing one may have been cut off."""

# ASCII and the alphabets that use spaces, less quotes, `=`, `:` and the backslash.
_PLAIN = r"[!#-&(-9;<>-\[\]-_a-~À-ԯ]"
_PIECE = rf"(?:{_PLAIN}|\\[a-mo-qsu-zA-Z0-9\\]|[\"'`][A-Za-z0-9])"
BARE = rf"(?P<value>{_PLAIN}{_PIECE}*(?:[=:]{{1,3}}{_PIECE}*){{0,8}})"
"""A value without quotes. It passes few `=` and `:`, so that a chain of names is read in linear time."""


class Found(NamedTuple):
    """A secret's name and what follows it."""

    opener: str
    """The character before the name."""
    name: str
    sort: Holds
    rest: re.Match[str]


_SCHEME = re.compile(f"{SCHEME} +")
# The quote closed a string instead of opening one: `"password=" + pw + "&"`.
_BETWEEN_STRINGS = re.compile(r"[,;)\]}]+(?: |$)|[+.,]\$?[\w.()\[\]]*[+.,]$|[,:]$|\)[.;,)]")
_CALL_THAT_SETS = re.compile(r"(?:^|\.)(?:set|with)_?[A-Za-z_]+$")


def read_quoted(found: Found) -> Stretch:
    start, end = found.rest.span("value")
    text, link, sort = found.rest.string, found.rest["link"], found.sort
    start += 1
    if scheme := _SCHEME.match(text, start, end):
        start, sort = scheme.end(), Holds.KEY
    value = text[start:end]
    if _BETWEEN_STRINGS.match(value):
        return None
    # A list of names, a call or a sentence ties a string to the name less firmly than an assignment.
    if link == "(":
        loose = not _CALL_THAT_SETS.search(found.name)
    else:
        loose = link.rstrip().endswith(",") or (link == " " and not found.name.isupper())
    if loose and not _is_chosen(value) and not is_generated(value):
        return None
    return (start, end) if fits(value, found.name, sort) else None


_NEXT_FIELD = re.compile(r"[;&,|](?:amp;)?[A-Za-z_][a-zA-Z_.-]*[=:]|</[A-Za-z]|<br")
_NEXT_PARAMETER = re.compile(r"[&#>]|</")
_REFERENCE = re.compile(
    r"[&*!@$(\[{<+~-]{0,3}(?P<path>[A-Za-z_]\w*+(?:(?:\??\.|->|::|/)[A-Za-z_$]\w*+)*+)"
    r"(?:(?P<call>[!?]?[(\[<{])|[!?*&)\]}>,;:]*$|[,;)|])"
)
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}


def read_bare(found: Found) -> Stretch:
    rest, name = found.rest, found.name
    link, after = rest["link"], rest["after"]
    start, end = rest.span("value")
    in_query = link == "=" and found.opener in ("?", "&")
    if following := (_NEXT_PARAMETER if in_query else _NEXT_FIELD).search(rest.string, start, end):
        end = following.start()
    written = rest.string[start:end]
    value = _trimmed(written)
    sort = found.sort
    # Environment files, options and connection strings hold no expressions.
    is_data = bool(rest["scheme"]) or in_query or link == ":-"
    if link == "=" and not written.endswith((",", ")")):
        is_data |= name.isupper() or name.startswith("-") or found.opener == ";"
    if rest["scheme"]:
        sort = Holds.KEY
    if not fits(value, name, sort):
        return None
    ends_line = value == written and after.strip() in ("", "#")
    if _is_code(written, plain_word_is_data=is_data or (ends_line and " =" not in link and value.islower())):
        return None
    return start, start + len(value)


def _is_code(value: str, *, plain_word_is_data: bool) -> bool:
    """Whether a value without quotes is an expression, a type or the first word of a sentence."""
    reference = _REFERENCE.match(value)
    if reference is None:
        return not plain_word_is_data and not _is_chosen(value) and not value.isdigit() and not is_generated(value)
    path = reference["path"]
    if len(value) >= 8 and _is_jumble(value):
        return False
    if reference["call"] or not path.replace("_", "").isalnum():
        return True
    if _is_chosen(_trimmed(value)):
        return False
    return not plain_word_is_data or "_" in path or holds(path) is not None


def _is_jumble(value: str) -> bool:
    """Whether the letters and digits of a value, read across its punctuation, are no words."""
    return (
        looks_random(value, 0.5)
        or (value.isalnum() and looks_random(value, CERTAIN))
        or (len(value) >= 20 and looks_random(value, CERTAIN))
    )


_TECHNICAL = re.compile(
    r"(?i)(?:base|utf|sha|md|aes|rsa|pkcs|pbkdf|argon|iso|rfc|[uif]|u?int|float|str|bytes|x|v|ipv|oauth|latin)"
    r"[#_-]?\d+(?:$|[_-])|\d+(?:-\d+)?-?[a-z]+$|[\w.+-]+@[\w-]+\.[a-z]|[A-Za-z_]*(?:pass|pw|key|secret|token)[a-z_]*\d$"
)
_CHOSEN = re.compile(r"(?=.*[^\W\d_])(?:.*\d|.*\w[!@#$%^&*+]+\w|[A-Z]\w+[!#$]$)")
_NAME_WITH_NUMBER = re.compile(r"[A-Za-z]+\d{0,3}(?:[A-Z][a-z]{2,}|[_.][A-Za-z]{2,}\d?)+")


def _is_chosen(value: str) -> bool:
    """Whether a value mixes letters with digits or symbols, as passwords do and words do not."""
    return (
        len(value) >= 5
        and _CHOSEN.match(value) is not None
        and not _TECHNICAL.match(value)
        and not _NAME_WITH_NUMBER.fullmatch(value)
    )


def _trimmed(value: str) -> str:
    """A value without the punctuation that closes what is around it."""
    value = value.rstrip(",;.:")
    unopened = "".join(closer for closer, opener in _CLOSERS.items() if opener not in value)
    return value.rstrip(",;.:" + unopened)


def read_word(found: Found) -> Stretch:
    """The value of an element or an option. After an option, a plain word may be the sentence going on."""
    value = found.rest["value"]
    if found.rest["link"].isspace():
        value = _trimmed(value)
        if value.startswith("--") or not (_is_chosen(value) or (len(value) >= 8 and is_generated(value))):
            return None
    start = found.rest.start("value")
    return (start, start + len(value)) if fits(value, found.name, found.sort) else None


_SOMETHING_ELSE = re.compile(
    r"(?i)\b(?:commit|hash|sha\d*|digest|checksum|fingerprint|id|uuid|request|named?|address|contract)\b"
)
_TIED = re.compile(r"(?:^| is| was|:) ?$|[^ -~]")
_QUOTES = "\"'`*"


def read_prose(found: Found) -> Stretch:
    link, written = found.rest["link"], found.rest["value"]
    opened = written.lstrip(_QUOTES)
    value = _trimmed(_trimmed(opened.rstrip("?")).rstrip(_QUOTES))
    if _SOMETHING_ELSE.search(link) or not fits(value, found.name, found.sort):
        return None
    tied = _TIED.search(link)
    if found.sort is not Holds.PASSWORD:
        is_secret = is_generated(value) and (tied or value.lower() != value) and not value.startswith("0x")
    elif value.isdigit():
        is_secret = bool(link.strip()) or found.name.isupper()
    else:
        is_secret = not _is_code(value, plain_word_is_data=False)
    start = found.rest.end("value") - len(opened)
    return (start, start + len(value)) if is_secret else None
