"""Findings against labelled spans. What counts is that the value is hidden, whatever kind it is taken for."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from siderail.detectors.span import Span
from siderail.evaluation.rates import Rate, f1, rate

_OTHER_NAMES = {
    "credit_card": "card",
    "email_address": "email",
    "government_id": "national_id",
    "iban_code": "iban",
    "ip_address": "ip",
    "phone_number": "phone",
    "us_ssn": "ssn",
}


def kind_named(name: str) -> str:
    """Our name for a kind that public sets call otherwise."""
    name = name.strip().lower()
    return _OTHER_NAMES.get(name, name)


@dataclass(frozen=True)
class SpanScores:
    recall: Rate | None
    """Labelled spans whose letters and digits are all covered by findings."""
    precision: Rate | None
    """Findings that overlap a labelled span."""
    same_kind_precision: Rate | None
    """Findings that overlap a labelled span of their own kind."""
    f1: float | None


class SpanTally:
    def __init__(self, kinds: Collection[str]) -> None:
        """Only these kinds are scored, if any are given."""
        self._kinds = kinds
        self._labelled: Counter[str] = Counter()
        self._found: Counter[str] = Counter()
        self._findings: Counter[str] = Counter()
        self._right: Counter[str] = Counter()
        self._same_kind: Counter[str] = Counter()

    def scored(self, spans: Iterable[Span]) -> list[Span]:
        return [span for span in spans if not self._kinds or span.kind in self._kinds]

    def add(self, text: str, labels: list[Span], findings: list[Span]) -> tuple[list[Span], list[Span]]:
        """Gives the labelled spans that were missed, and the findings that are wrong."""
        covered, labelled = _marks(text, findings), _marks(text, labels)
        missed, wrong = [], []
        for span in self.scored(labels):
            inside = range(span.start, span.end)
            found = all(covered[at] for at in [at for at in inside if text[at].isalnum()] or inside)
            self._labelled[span.kind] += 1
            self._found[span.kind] += found
            missed += [] if found else [span]
        findings = self.scored(findings)
        own = {kind: _marks(text, [s for s in labels if s.kind == kind]) for kind in {span.kind for span in findings}}
        for span in findings:
            right = 1 in labelled[span.start : span.end]
            self._findings[span.kind] += 1
            self._right[span.kind] += right
            self._same_kind[span.kind] += 1 in own[span.kind][span.start : span.end]
            wrong += [] if right else [span]
        return missed, wrong

    @property
    def kinds(self) -> list[str]:
        return sorted({*self._labelled, *self._findings, *self._kinds})

    def scores(self, kinds: Collection[str]) -> SpanScores:
        def share(part: Counter[str], whole: Counter[str]) -> Rate | None:
            return rate(sum(part[kind] for kind in kinds), sum(whole[kind] for kind in kinds))

        recall, precision = share(self._found, self._labelled), share(self._right, self._findings)
        return SpanScores(recall, precision, share(self._same_kind, self._findings), f1(precision, recall))


def _marks(text: str, spans: Iterable[Span]) -> bytearray:
    marks = bytearray(len(text))
    for start, end, _ in spans:
        marks[start:end] = b"\1" * (end - start)
    return marks
