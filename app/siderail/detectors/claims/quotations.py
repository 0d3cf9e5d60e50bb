"""Quotations, and whether a source has them."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from siderail.detectors.claims.plain import rendered
from siderail.detectors.unreadable import Unreadable

MAX_WORK = 500_000_000
"""The quotations that are looked up, times the characters of source."""

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_ELISION = rf"(?:\d\ds?|tis|twas|em|til|till|cause|bout|n|s|t|ne|nen)(?!{_LETTER})"
# Each branch stops at the next mark that could open it again, so the search is linear.
_QUOTATION = re.compile(
    rf"""
      ```(?:[^`]|`(?!``))*+``` | `[^`\n]++`  # code
    | ="[^"\n]*+" | ='[^'\n]*+' | \]\([^\s()\]]++\ "[^"\n]*+"\)  # markup
    | ""(?!\w)
    | (?<!{_LETTER})["＂](?!\s*+["＂]) ((?:[^"＂“”\n]|“[^"“”]*+”|\n(?!\s*\n))++) ["＂”]
    | „([^„“”"]++)[“”"] | “((?:[^“”"]|“[^“”]*+”|"[^"“”]*+"(?=[^“”"]*+”))++)[”"] | (?<!\S)”([^“”\n]++)”
    | «([^«»]++)» | (?<!\S)»(?!\s)([^«»]++)«
    | ‹([^‹›]++)› | (?<!\S)›(?!\s)([^‹›]++)‹ | 「([^「」]++)」 | 『([^『』]++)』 | 〝([^〝〞〟]++)[〞〟]
    | (?<![\w=])&quot;((?:(?!&quot;).)++)&quot;
    | (?<![^\s(\[:—*_{_UNSPACED}])['‘‚](?!\s|(?i:{_ELISION}))
      ((?:[^'‘’‚\n]|\n(?!\s*\n)|(?<={_LETTER})['’](?={_LETTER}))++) (?<!\s)['’‘]""",
    re.VERBOSE,
)
_OPENERS = "\"＂“”„«»‹›「『〝'‘‚&"
_OPENER = re.compile(f"[{_OPENERS}]")
_START = re.compile(rf"[{_OPENERS}`=\]]")  # Quicker to look for than the whole.
_OMISSION = re.compile(r"\[\d+\]|[\[(]\s?(?:\.\s?\.\s?\.|sic)\s?[\])]|\.\s?\.\s?\.+")
_CHANGED_CASE = re.compile(r"\[(\w)\](?=\w)")
_MARKUP = re.compile(r"\]\([^\s()\]]*+\)|\n[ \t]*+[-•#]++ ")  # a link's address, a bullet
_HYPHEN = re.compile(r"(?<=[^\W\d])-\s*+(?=[^\W\d])")
# Quotation marks and Markdown's emphasis are no tokens. A number is one, so "3" is not found in "30" or "3.5".
_TOKEN = re.compile(rf"""\d+(?:[.,]\d+)*|[^\W\d_{_UNSPACED}가-힣]+|-(?!-)|[^\s"'“”„«»‹›‘’‚ʼ「」『』*_`>\[\]-]""")
_ENDS = " .,;:!?。、"


class Quotation(NamedTuple):
    start: int
    end: int
    text: str


def words_in(text: str) -> int:
    return len(re.findall(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+", text))


def may_quote(texts: Sequence[str]) -> Iterator[int]:
    return compress(count(), map(_OPENER.search, texts))


def quotations(text: str) -> Iterator[Quotation]:
    position = 0
    while start := _START.search(text, position):
        match = _QUOTATION.match(text, start.start())
        position = (match or start).end()
        if match and match.lastindex:
            yield Quotation(*match.span(), match[match.lastindex])


def _tokens(text: str) -> str:
    return " ".join(_TOKEN.findall(_HYPHEN.sub("", _MARKUP.sub(" ", text).casefold().replace("—", " - "))))


class Sources:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [f" {_tokens(rendered(text).text)} " for text in texts]
        self._size = sum(len(text) + 200 for text in self._texts)
        self._work = 0

    def have(self, quotation: str) -> bool:
        """Whether one source has its pieces in order. Raises `Unreadable` past `MAX_WORK`."""
        pieces = _OMISSION.split(_CHANGED_CASE.sub(r"\1", rendered(quotation).text))
        wanted = [f" {tokens} " for piece in pieces if (tokens := _tokens(piece).strip(_ENDS))]
        self._work += self._size
        if self._work > MAX_WORK:
            raise Unreadable("there are too many quotations for so much source; quote less")
        return not wanted or any(_in_order(wanted, text) for text in self._texts)


def _in_order(pieces: list[str], text: str) -> bool:
    position = 0
    for piece in pieces:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece) - 1
    return True
