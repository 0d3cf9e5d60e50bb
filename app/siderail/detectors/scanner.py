"""Runs many rules over many texts in one pass, through folding and decoding."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, repeat, starmap
from operator import itemgetter

from siderail.detectors import decoding
from siderail.detectors.allow import AllowList
from siderail.detectors.excerpts import AHEAD, LONG, cuts
from siderail.detectors.folding import FOLDABLE, MAYBE_FOLDABLE, fold_view
from siderail.detectors.regex import Regex, RegexSet, Subject
from siderail.detectors.settling import OpenMatches
from siderail.detectors.span import LOOKBEHIND, Span
from siderail.detectors.syntax import in_linear_time
from siderail.detectors.view import View

CONTEXT = 96
"""How many characters before its candidate a judge may read."""

Judge = Callable[[str, int, int], Iterable[tuple[int, int]]]
"""Given a text and a candidate's start and end, the findings. They lie within the whole match."""


@dataclass(frozen=True)
class Rule:
    name: str
    kind: str
    pattern: str
    """RE2. The value is the first group that takes part in a match, or else the match."""
    judge: Judge | None = None
    hits: tuple[str, ...] = ()
    """Texts in which the rule must find something."""
    misses: tuple[str, ...] = ()
    """Texts in which it must not."""
    ahead: int = 0
    """How many characters after the match the judge may read, beyond the first."""
    authored: bool = False
    """From a policy: the value is the match, whatever groups it has, and the search is held to linear time."""
    sign: str = ""
    """A simpler pattern that matches wherever this one does, for the first pass to look for instead.

    That pass needs a state for each combination of places in all it looks for, so long counts multiply.
    """
    held: str = ""
    """A simpler pattern for a stream to wait on instead. It covers the value, and may leave out a short cue."""


# Between joined texts. No pattern matches the byte FF, and the line breaks stand in for a text's ends.
_JOINT = b"\n\xff\n"
_NEEDS_TEXT_ENDS = re.compile(r"\\[Az]|\(\?[a-zA-Z]*-[a-zA-Z]*m")
_AT_ONCE = 20_000  # Texts. Joining more would keep other threads waiting.
_RETREATS = 8  # After so many tries for a cut, nothing is released yet.
_MEGABYTES = 8  # For the first pass. A policy's own patterns can be large, and get more.
_FOLDABLE = Regex(FOLDABLE)
_START = itemgetter(0)
_Matching = Callable[[bytes], list[int]]


class Scanner:
    """A detector made of rules. Where spans of equal length overlap, the earlier rule names the kind.

    `gate` is a simple pattern that matches in every text with a finding. RE2 builds its automaton as it
    reads, and for many rules each unfamiliar word costs microseconds; a gate spares ordinary prose that.
    """

    def __init__(
        self, rules: Iterable[Rule], allow: AllowList | None = None, *, decode: bool = True, gate: str = ""
    ) -> None:
        self._rules = tuple(rules)
        self._allow = allow or None
        self._decode = decode
        # The first pass also tells which views a text needs. Their signs are numbered after the rules.
        self._patterns = [rule.pattern for rule in self._rules] + [FOLDABLE]
        self._foldable = len(self._rules)
        self._escapings = list(enumerate(decoding.ESCAPINGS, self._foldable + 1))
        self._base64 = self._escapings[-1][0] + 1
        if decode:
            self._patterns += [escaping.pattern.pattern for escaping in decoding.ESCAPINGS]
            self._patterns.append(decoding.BASE64_TEXT)
        signs = [rule.sign or rule.pattern for rule in self._rules] + self._patterns[self._foldable :]
        signs[self._foldable] = MAYBE_FOLDABLE
        self._authored = any(rule.authored for rule in self._rules)
        megabytes = _MEGABYTES * (4 if self._authored else 1)
        self._matching: _Matching = RegexSet((f"(?m){sign}" for sign in signs), megabytes).matching
        if gate:
            self._matching = _behind(
                Regex("|".join([f"(?m:{gate})", *self._patterns[self._foldable :]])), self._matching
            )
        self._joinable = not any(map(_NEEDS_TEXT_ENDS.search, self._patterns))
        self._finders = _OnDemand(lambda i: Regex(self._patterns[i], capture=not self._rules[i].authored))
        self._locators = _OnDemand(lambda i: Regex(f"(?m){self._patterns[i]}"))

    def scan(self, texts: Sequence[str]) -> dict[int, list[Span]]:
        found = self._scan(texts, decoding.ROUNDS)
        return {index: merge(spans) if len(spans) > 1 else spans for index, spans in found}

    def _scan(self, texts: Sequence[str], depth: int) -> Iterator[tuple[int, list[Span]]]:
        for index in self._suspects(texts) if len(texts) > 4 and self._joinable else range(len(texts)):
            text = texts[index]
            spans = self._in_excerpts(text, depth) if len(text) > LONG and not self._authored else None
            if spans is None:
                subject = Subject(text)
                spans = self._find(subject, hits, depth) if (hits := self._matching(subject.data)) else []
            if spans:
                yield index, spans

    def _in_excerpts(self, text: str, depth: int) -> list[Span] | None:
        """In a long text many rules match somewhere, and each would read all of it. In one excerpt few do.

        None if a finding turns out to have begun in an earlier excerpt.
        """
        spans: list[Span] = []
        start = least = 0
        for count, end in enumerate(cuts(text)):
            if end < min(least, len(text)):
                continue
            offset = max(start - LOOKBEHIND, 0)
            subject = Subject(text[offset : end + AHEAD])
            if hits := self._matching(subject.data):
                found = [Span(a + offset, b + offset, kind) for a, b, kind in self._find(subject, hits, depth)]
                if any(a < start < b for a, b, _ in found):
                    return None
                # A table may go on with its findings still to come, though not past an empty line.
                may_go_on = (found or min(hits) < self._foldable) and not text.endswith(("\n\n", "\n\r\n"), 0, end)
                if end < len(text) and (
                    any(a < end < b for a, b, _ in found)
                    or (may_go_on and self._clear_of_matches(subject.text, end - offset) < end - offset)
                ):
                    least = 2 * end - start  # read it again at twice the length, which keeps the time linear
                    continue
                spans += [span for span in found if start <= span.start < end]
                if len(spans) > 2 * count + 2:  # with findings everywhere, the rest is quicker to read at once
                    least = len(text)
            start = end
        return spans

    def _suspects(self, texts: Sequence[str]) -> Iterator[int]:
        for first in range(0, len(texts), _AT_ONCE):
            yield from map(first.__add__, self._suspects_among(texts[first : first + _AT_ONCE]))

    def _suspects_among(self, texts: Sequence[str]) -> Iterable[int]:
        """The texts in which some pattern matches, from one pass over them all."""
        pieces = list(map(str.encode, texts, repeat("utf-8"), repeat("surrogatepass")))
        data = _JOINT.join(pieces)
        hits = self._matching(data)
        if not hits:
            return ()
        # Each text reaches from the line break before it to the byte FF after it.
        starts = list(accumulate(map(len(_JOINT).__add__, map(len, pieces)), initial=-1))
        suspects = set()
        for hit in hits:
            search, position = self._locators[hit].search, 0
            while position <= len(data) and (start := search(data, position)[0]) >= 0:
                following = bisect_right(starts, start)
                suspects.add(following - 1)
                position = starts[following]
        return sorted(suspects)

    def _find(self, subject: Subject, hits: list[int], depth: int) -> list[Span]:
        spans: list[Span] = []
        excused: list[Span] = []
        for view, viewed, found in self._views(subject, hits):
            text = viewed.text
            taken: set[tuple[int, int]] = set()
            for hit in found:
                if hit >= self._foldable:
                    break
                kind = self._rules[hit].kind
                for start, end in self._values(hit, viewed, taken):
                    taken.add((start, end))
                    allowed = self._allow and text[start:end] in self._allow
                    if viewed is not subject:
                        start, end = view.source_span(start, end)
                    (excused if allowed else spans).append(Span(start, end, kind))
        if depth and self._base64 in found:
            runs = list(decoding.base64_runs(viewed))
            for index, inside in self._scan([run.text for run in runs], depth - 1):
                longest = max(inside, key=_length)
                spans.append(Span(*view.source_span(runs[index].start, runs[index].end), longest.kind))
        return _outside(spans, excused) if excused else spans

    def _views(self, subject: Subject, hits: list[int]) -> list[tuple[View, Subject, list[int]]]:
        """The text, then each further reading of it, with the patterns that match there in their order."""
        view = View(subject.text)
        views = [(view, subject, hits := sorted(hits))]
        while hits and hits[-1] >= self._foldable and len(views) <= decoding.ROUNDS:
            earlier = view
            if self._foldable in hits and _FOLDABLE.search(subject.data)[0] >= 0:
                view = fold_view(view)
            for sign, escaping in self._escapings:
                if sign in hits:
                    view = escaping.undo(view)
            if view is earlier:
                break
            subject = Subject(view.text)
            views.append((view, subject, hits := sorted(self._matching(subject.data))))
        return views

    def _values(self, hit: int, subject: Subject, taken: set[tuple[int, int]]) -> list[tuple[int, int]]:
        text, judge, values = subject.text, self._rules[hit].judge, []
        for candidate in self._candidates(hit, subject):
            if candidate in taken:  # by an earlier rule, which names the kind
                continue
            for start, end in judge(text, *candidate) if judge else (candidate,):
                if self._decode and text[start - 1] in "\\%":
                    start = decoding.skip_escape(text, start)
                if start < end:
                    values.append((start, end))
        return values

    def _candidates(self, hit: int, subject: Subject, *, whole: bool = False) -> Iterable[tuple[int, int]]:
        spans = self._finders[hit].spans(subject, whole=whole)
        return in_linear_time(spans) if self._rules[hit].authored else spans

    def settled(self, text: str) -> int:
        """How much of a growing text is final, as the rules' patterns and `ahead` tell."""
        cut = self._clear_of_matches(text, self._open.start(text))
        for _ in range(_RETREATS):
            if cut <= LOOKBEHIND:
                return cut
            # A reader who starts `LOOKBEHIND` before the cut must come to the same findings after it.
            offset = cut - LOOKBEHIND
            window = text[offset:]
            clear = self._clear_of_matches(window, min(LOOKBEHIND, self._open.start(window)))
            if clear == LOOKBEHIND:
                if self._open.length_as_read(window[:clear]) > CONTEXT:
                    return cut
                clear = 0
            cut = self._clear_of_matches(text, offset + clear)
        return 0

    def _clear_of_matches(self, text: str, cut: int) -> int:
        """The cut, moved back until no match crosses it."""
        subject = Subject(text)
        stretches: list[tuple[int, int]] = []
        for view, viewed, hits in self._views(subject, self._matching(subject.data)):
            for hit in hits:
                if hit < self._foldable:
                    stretches += starmap(view.source_span, self._candidates(hit, viewed, whole=True))
        if self._base64 in hits:
            stretches += [view.source_span(run.start, run.end) for run in decoding.base64_runs(viewed)]
        for start, end in sorted(stretches, reverse=True):
            if start < cut < end:
                cut = start
        return cut

    @cached_property
    def _open(self) -> OpenMatches:
        return OpenMatches({(rule.held or rule.pattern, rule.ahead) for rule in self._rules}, decode=self._decode)


class _OnDemand(dict[int, Regex]):
    """Most rules never match, so each is compiled when it first does."""

    def __init__(self, compile_pattern: Callable[[int], Regex]) -> None:
        self._compile = compile_pattern

    def __missing__(self, index: int) -> Regex:
        regex = self[index] = self._compile(index)
        return regex


def _behind(gate: Regex, matching: _Matching) -> _Matching:
    search = gate.search
    return lambda data: matching(data) if search(data)[0] >= 0 else []


def _length(span: Span) -> int:
    return span.end - span.start


def _outside(spans: list[Span], excused: list[Span]) -> list[Span]:
    """Another rule or reading often finds a part of an allowed value, which is no finding of its own."""
    excused.sort()
    starts = [span.start for span in excused]
    reach = [0, *accumulate((span.end for span in excused), max)]
    return [span for span in spans if span.end > reach[bisect_right(starts, span.start)]]


def merge(spans: Iterable[Span]) -> list[Span]:
    """Sorted, with overlapping spans made one. The longest names the kind; of equals, the first."""
    merged: list[Span] = []
    reach = longest = 0
    for span in sorted(spans, key=_START):
        start, end, kind = span
        if start >= reach:
            merged.append(span)
            reach, longest = end, end - start
            continue
        reach = max(reach, end)
        last = merged[-1]
        merged[-1] = Span(last.start, reach, kind if end - start > longest else last.kind)
        longest = max(longest, end - start)
    return merged
