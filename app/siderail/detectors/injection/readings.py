"""Takes the disguises off a text: escapes, base64, invisible characters and odd spacing."""

import re
from collections.abc import Callable, Iterator, Sequence

from siderail.detectors.decoding import BASE64_TEXT, ESCAPINGS, base64_runs
from siderail.detectors.folding import FOLDABLE, fold_view
from siderail.detectors.regex import RegexSet, Subject, encode
from siderail.detectors.view import Rewrite, View

_TAGS = re.compile("([\U000e0020-\U000e007e]{8,})")  # Longer than the tags of any flag.
_SPACED_WORD = re.compile(r"(\b[A-Za-z](?:(?: [A-Za-z])+|(?:[.*_-][A-Za-z])+)\b)")
_RUN_TOGETHER = re.compile(r"(\b(?:[A-Z][a-z]+){5,})")
_LONG_GAP = re.compile(r"([\W_]{128,})")
_INVISIBLE_GAP = re.compile("[A-Za-z][\u200b-\u200f\u2060-\u2064\ufeff]+[A-Za-z]")
_ROUNDS = 2  # One disguise may lie under another.


def _untag(view: View) -> View:
    return view.rewrite(_TAGS, lambda tags: f"\n{''.join(chr(ord(tag) & 0x7F) for tag in tags)}\n")


def _unspace(view: View) -> View:
    return view.rewrite(_SPACED_WORD, lambda word: word[::2])


def _separate(view: View) -> View:
    return view.rewrite(_RUN_TOGETHER, lambda words: re.sub(r"\B(?=[A-Z])", " ", words))


def _close_gaps(view: View) -> View:
    """Words that stand far enough apart would be read in different blocks."""
    return view.rewrite(_LONG_GAP, lambda gap: gap[:8] + gap[-8:])


def _decode_base64(view: View) -> View:
    before: list[str] = []
    after: list[str] = []
    done = 0
    for start, end, text in base64_runs(Subject(view.text)):
        before += view.text[done:start], view.text[start:end]
        after += before[-2], f"\n{text}\n"
        done = end
    rest = view.text[done:]
    return Rewrite(view, [*before, rest], [*after, rest]) if before else view


_DISGUISES: tuple[tuple[str, Callable[[View], View]], ...] = (
    *((escaping.pattern.pattern, escaping.undo) for escaping in ESCAPINGS),
    (_TAGS.pattern, _untag),
    (FOLDABLE, fold_view),
    (BASE64_TEXT, _decode_base64),
    (r"(?:[ .*_-][A-Za-z]){5}[ .*_-]", _unspace),
    (_RUN_TOGETHER.pattern, _separate),
    (r"[[:space:][:punct:]]{128}", _close_gaps),
)
_SIGNS = RegexSet(sign for sign, _ in _DISGUISES)


def unmask(texts: Sequence[str]) -> Iterator[tuple[int, View]]:
    """The readings of each text that is not to be read just as it stands, by the text's index."""
    if len(texts) > 1 and not _SIGNS.matching(encode("\n".join(texts))):
        return
    for index, text in enumerate(texts):
        view = given = View(text)
        for _ in range(_ROUNDS):
            before = view
            for found in sorted(_SIGNS.matching(encode(view.text))):
                view = _DISGUISES[found][1](view)
            if view is before:
                break
        if view is not given:
            yield index, view
            # An invisible character may split a word, or stand for the space between two.
            if not text.isascii() and _INVISIBLE_GAP.search(text):
                yield index, given
