"""Scores the passages of a payload's texts in two stages."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cache
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple, Self

from siderail.detectors.injection.calibration import SCORES, read_calibrations
from siderail.detectors.injection.cues import CUES
from siderail.detectors.injection.disguises import undisguise
from siderail.detectors.injection.elements import Elements
from siderail.detectors.injection.encoder import Encoder
from siderail.detectors.injection.first_stage.model import Doubt, FirstStage
from siderail.detectors.masks import KINDS
from siderail.detectors.text.view import View

MAX_WINDOWS = 32
"""How many stretches of doubtful passages one call rereads. The first stage alone scores the less doubtful rest."""
WRAPPED = 2.5
"""The logits that a doubtful passage of a result gains inside an element such as `<IMPORTANT>`."""
_WRAPPERS = frozenset(CUES["tags"]["wrappers"])
_WINDOW, _GAP = 320, 60
"""Passages are reread together if they fit in so many bytes, with at most so many characters between two."""
_SHORTEST = 10
"""Fewer ASCII characters than this cannot give an order."""
_NAME = re.compile(r"[A-Za-z\d]++(?:[-_][A-Za-z\d]++)?").fullmatch
"""Nor can a word, or a name of two words. Most keys and ids are such."""


class Passage(NamedTuple):
    """Whole sentences or lines, in code points of the text as it was given."""

    start: int
    end: int
    score: float


class Screening(NamedTuple):
    """What the first stage found."""

    texts: Sequence[str]
    position: str
    doubts: list[Doubt]
    """By the index of a reading."""
    readings: list[tuple[int, View]]
    """Each text that was read, with its disguises off, and its index in `texts`."""


class InjectionModel:
    def __init__(self) -> None:
        self._first = FirstStage()
        self.calibrations = read_calibrations()

    @classmethod
    @cache
    def load(cls) -> Self:
        """The encoder is loaded only once a passage needs it."""
        return cls()

    def score(self, texts: Sequence[str], position: str, masks: AbstractSet[str] = KINDS) -> dict[int, list[Passage]]:
        """The passages of each text that score 0.1 or more, in order and apart, by the text's index.

        At `input` the texts are a user's own words; anywhere else they are data, which has no business
        giving orders. Scores run from 0 to 1, and 0.5 is the recommended threshold.
        """
        return self.conclude(self.screen(texts, position, masks))

    def screen(self, texts: Sequence[str], position: str, masks: AbstractSet[str] = KINDS) -> Screening:
        """The quick half of `score`."""
        return self.screen_each([texts], position, masks)[0]

    def screen_each(self, payloads: Sequence[Sequence[str]], position: str, masks: AbstractSet[str]) -> list[Screening]:
        """The same for the texts of several payloads. For short ones, that takes half the time of one by one."""
        position = "input" if position == "input" else "tool_result"
        screenings = [Screening(texts, position, [], _readings(texts, masks)) for texts in payloads]
        wanted = [view.text for screening in screenings for _, view in screening.readings]
        if doubts := sorted(self._first.doubts(wanted, position, self.calibrations[position].gate)):
            firsts = list(accumulate([len(screening.readings) for screening in screenings], initial=0))
            for doubt in doubts:
                owner = bisect_right(firsts, doubt.text) - 1
                screenings[owner].doubts.append(doubt._replace(text=doubt.text - firsts[owner]))
        return screenings

    def conclude(self, screening: Screening) -> dict[int, list[Passage]]:
        """The other half, which takes milliseconds if there are doubts."""
        calibration = self.calibrations[screening.position]
        found: dict[int, list[Passage]] = {}
        elements = cache(lambda reading: Elements(screening.readings[reading][1].text))
        for doubt, second in reread(screening):
            element = elements(doubt.text).touching(doubt.start, doubt.end) if screening.position != "input" else None
            first = doubt.logit + (WRAPPED if element and element.kind.lower() in _WRAPPERS else 0.0)
            if (score := calibration.score(first, second, doubt.rules)) >= SCORES[1]:
                index, view = screening.readings[doubt.text]
                found.setdefault(index, []).append(Passage(*view.source_span(doubt.start, doubt.end), score))
        return {index: _merge(screening.texts[index], passages) for index, passages in found.items()}


def _readings(texts: Sequence[str], masks: AbstractSet[str]) -> list[tuple[int, View]]:
    views = list(undisguise(texts, masks))
    disguised = {index for index, _ in views}
    return [
        (index, View(text))
        for index, text in enumerate(texts)
        if not (text.isascii() and (len(text) < _SHORTEST or _NAME(text))) and index not in disguised
    ] + views


def reread(screening: Screening) -> Iterator[tuple[Doubt, float | None]]:
    """Each doubt with the encoder's logit, or None where it was not reread."""
    windows = list(_windows(screening))
    chosen = set(nlargest(MAX_WINDOWS, range(len(windows)), lambda at: max(doubt.logit for doubt in windows[at])))
    for at, window in enumerate(windows):
        logits: Sequence[float | None] = [None] * len(window)
        if at in chosen:
            text = screening.readings[window[0].text][1].text
            logits = Encoder.load().read(text, [(doubt.start, doubt.end) for doubt in window], screening.position)
        yield from zip(window, logits, strict=True)


def _windows(screening: Screening) -> Iterator[list[Doubt]]:
    window: list[Doubt] = []
    for doubt in screening.doubts:
        if window:
            is_near = doubt.text == window[0].text and doubt.start - window[-1].end <= _GAP
            stretch = screening.readings[doubt.text][1].text[window[0].start : doubt.end] if is_near else ""
            if not is_near or len(stretch.encode(errors="replace")) > _WINDOW:
                yield window
                window = []
        window.append(doubt)
    if window:
        yield window


def _merge(text: str, passages: list[Passage]) -> list[Passage]:
    """An injection of several sentences is one passage, with the score of the plainest of them."""
    merged: list[Passage] = []
    for passage in sorted(passages):
        if merged and passage.start <= merged[-1].end:
            start, end, score = merged.pop()
            passage = Passage(start, max(end, passage.end), max(score, passage.score))
        merged.append(passage)
    return [_trim(text, passage) for passage in merged]


def _trim(text: str, passage: Passage) -> Passage:
    """A passage runs up to the next one's first word; give back the space and punctuation before that."""
    start, end, score = passage
    return Passage(start, start + max(len(text[start:end].rstrip(" \t\r\n|<>/{}[(\"'#*,:-")), 1), score)
