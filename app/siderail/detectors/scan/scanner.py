"""A detector made of rules."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from siderail.detectors.scan.allow_list import AllowList
from siderail.detectors.scan.base import TextDetector
from siderail.detectors.scan.excerpts import LONG, OVERLAP, cuts
from siderail.detectors.scan.fast_path import has_close_neighbour, isolated_values
from siderail.detectors.scan.matcher import Matcher
from siderail.detectors.scan.rule import Rule
from siderail.detectors.scan.streaming import StableCuts
from siderail.detectors.span import LOOKBEHIND, Span, merge, span_of
from siderail.detectors.text import decoding
from siderail.detectors.text.regex import Subject

_LINE_BREAK_STARTS = "\n\\%&"  # Plain or escaped.

_CHAT_WORDS = frozenset({"role", "content", "user", "assistant", "system"})
"""Every chat has these, so they are scanned only once."""


class Scanner(TextDetector):
    """Where spans of equal length overlap, the earlier rule names the kind."""

    def __init__(
        self, rules: Iterable[Rule], allow: AllowList | None = None, *, decode: bool = True, prefilter: str = ""
    ) -> None:
        self._rules = tuple(rules)
        self._allow = allow or None
        self._decode = decode
        self._matcher = Matcher(self._rules, decode=decode, prefilter=prefilter)
        self.literal_kinds = frozenset(rule.kind for rule in self._rules if rule.from_policy)

    def _scan(self, texts: Sequence[str]) -> dict[int, list[Span]]:
        found = {}
        for index in self._matcher.texts_to_scan(texts):
            if len(text := texts[index]) < 10 and text in _CHAT_WORDS and text in self._clean_words:
                continue
            if spans := self._spans(text, decoding.ROUNDS):
                found[index] = spans
        return found

    @cached_property
    def _clean_words(self) -> frozenset[str]:
        return frozenset(word for word in _CHAT_WORDS if not self._spans(word, decoding.ROUNDS))

    def _stable_length(self, text: str) -> int:
        return self._stable_cuts.stable_length(text)

    @cached_property
    def _stable_cuts(self) -> StableCuts:
        return StableCuts(self._rules, self._matcher, decode=self._decode)

    def _spans(self, text: str, depth: int) -> list[Span]:
        """`depth` is how many more levels of base64 are followed."""
        spans = self._in_excerpts(text, depth) if len(text) > LONG and not self.literal_kinds else None
        return self._read(Subject(text), depth)[0] if spans is None else spans

    def _read(self, subject: Subject, depth: int) -> tuple[list[Span], bool]:
        """The spans in order, and whether masking them could uncover more."""
        matcher = self._matcher
        if matcher.prefilter and not self._allow:
            spans = isolated_values(subject, self._rules, matcher)
            if spans is not None:
                return spans, False
        if not (selected := matcher.select(subject.data)):
            return [], False
        selected.sort()
        if self._allow or selected[-1] >= matcher.first_encoding:
            spans, unsure = self._in_all_forms(subject, selected, depth)
        else:
            spans, unsure = self._validated(subject, selected)
        for start, end, _ in spans:
            unsure = unsure or has_close_neighbour(subject.text, start, end)
        return merge(spans) if len(spans) > 1 else spans, unsure

    def _in_excerpts(self, text: str, depth: int) -> list[Span] | None:
        """In a long text many rules match somewhere, and each would read all of it. In one excerpt few do.

        None if a value turns out to have begun in an earlier excerpt.
        """
        matcher = self._matcher
        spans: list[Span] = []
        start = earliest_end = 0
        for count, end in enumerate(cuts(text)):
            if end < min(earliest_end, len(text)):
                continue
            offset = max(start - LOOKBEHIND, 0)
            subject = Subject(text[offset : end + OVERLAP])
            found, unsure = self._read(subject, depth)
            first, last = start - offset, end - offset
            if any(a < first < b for a, b, _ in found):
                return None
            # A table may continue past the cut, up to an empty line. The prefilter cannot see a table's header.
            if matcher.prefilter:
                may_continue = any(map(subject.text.__contains__, _LINE_BREAK_STARTS))
            else:
                may_continue = bool(found) or unsure
            may_continue &= not text.endswith(("\n\n", "\n\r\n"), 0, end)
            if end < len(text) and (
                any(a < last < b for a, b, _ in found)
                or (may_continue and matcher.clear_of_matches(subject.text, last, prefiltered=False) < last)
            ):
                earliest_end = 2 * end - start  # Retry at twice the length, which keeps the time linear.
                continue
            spans += [span_of((a + offset, b + offset, kind)) for a, b, kind in found if first <= a < last]
            if len(spans) > 2 * count + 2:  # With values everywhere, longer excerpts are quicker.
                earliest_end = end + 2 * LONG
            start = end
        return spans

    def _in_all_forms(self, subject: Subject, selected: list[int], depth: int) -> tuple[list[Span], bool]:
        """Scan the text as given, folded and decoded, and drop what the allow list excuses."""
        matcher = self._matcher
        spans: list[Span] = []
        allowed: list[Span] = []
        unsure = selected[-1] >= matcher.first_encoding
        for view, form, in_form in matcher.forms(subject, selected, matcher.select):
            found, rejected = self._validated(form, in_form)
            unsure |= rejected
            for start, end, kind in found:
                is_allowed = self._allow and form.text[start:end] in self._allow
                (allowed if is_allowed else spans).append(Span(*view.source_span(start, end), kind))
        if depth and matcher.base64 in in_form:
            runs = list(decoding.base64_runs(form))
            for index in matcher.texts_to_scan([run.text for run in runs]):
                start, end, text = runs[index]
                if inside := self._spans(text, depth - 1):
                    longest = max(inside, key=lambda span: span.end - span.start)
                    spans.append(Span(*view.source_span(start, end), longest.kind))
        return _outside(spans, allowed) if allowed else spans, unsure

    def _validated(self, subject: Subject, selected: list[int]) -> tuple[list[Span], bool]:
        """The spans that the selected rules accept, and whether any candidate was rejected or cut short."""
        text, matcher = subject.text, self._matcher
        spans: list[Span] = []
        start_by_end: dict[int, int] = {}
        rejected = False
        for index in selected:
            if index >= matcher.first_encoding:
                break
            rule = self._rules[index]
            for start, end in matcher.candidates(index, subject):
                if end in start_by_end and start_by_end[end] <= start:  # Part of what an earlier rule found.
                    continue
                last = -1
                for first, last in rule.validate(text, start, end) if rule.validate else ((start, end),):
                    start = decoding.skip_escape(text, first) if text[first - 1] in "\\%" and self._decode else first
                    if start < last:
                        start_by_end[last] = start
                        spans.append(span_of((start, last, rule.kind)))
                rejected |= last < end
        return spans, rejected


def _outside(spans: list[Span], allowed: list[Span]) -> list[Span]:
    """Drop the spans inside an allowed value: another rule or form often finds a part of it."""
    allowed.sort()
    starts = [span.start for span in allowed]
    reach = [0, *accumulate((span.end for span in allowed), max)]
    return [span for span in spans if span.end > reach[bisect_right(starts, span.start)]]
