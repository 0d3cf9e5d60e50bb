"""Counts what a policy or a guard gets right and wrong on labelled rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from siderail.contract import Result
from siderail.engine.options import did_you_mean
from siderail.evaluation.listing import Lister, Listing
from siderail.evaluation.rates import Confusion, Scores
from siderail.evaluation.records import Unusable
from siderail.evaluation.rows import Row
from siderail.evaluation.spans import SpanScores, SpanTally, kind_named
from siderail.evaluation.subject import Judgement, Subject
from siderail.evaluation.sweep import ScoreTally, Sweep


@dataclass(frozen=True)
class GuardScores:
    counted: bool
    scored: bool
    could_not_check: int
    scores: Scores
    """The guard's scores, on the rows that reached it."""


@dataclass(frozen=True)
class Accuracy:
    rows: Scores
    classes: Scores
    """Of the rows that have a label rather than spans."""
    files: dict[str, Scores]
    guards: dict[str, GuardScores]
    spans: SpanScores | None
    kinds: dict[str, SpanScores]
    sweeps: list[Sweep]
    misses: Listing
    false_alarms: Listing


class Scorecard:
    def __init__(self, subject: Subject, kinds: Collection[str], lister: Lister) -> None:
        self._subject, self._kinds, self._lister = subject, kinds, lister
        self._rows, self._classes = Confusion(), Confusion()
        self._files: dict[str, Confusion] = defaultdict(Confusion)
        self._guards = {guard.name: Confusion() for guard in subject.policy.guards}
        self._errors = dict.fromkeys(self._guards, 0)
        self._scored: set[str] = set()
        # Inside a policy, the guards before it choose which rows a guard sees, and would skew its curve.
        alone = subject.named or (list(self._guards) if len(self._guards) == 1 else [])
        self._scores = {name: ScoreTally() for name in alone}
        self._spans = SpanTally(kinds)
        # A misspelt kind would never be found, and so pass any limit on false alarms.
        self._known_kinds = {kind_named(kind) for guard in subject.policy.guards for kind in guard.kinds}
        self._misses, self._false_alarms = Listing(), Listing()

    def add(self, row: Row, judgement: Judgement) -> None:
        label, flagged = self._by_label(row, judgement) if row.spans is None else self._by_spans(row, judgement)
        self._rows.add(label, flagged)
        self._files[row.file].add(label, flagged)
        results = {result.name: result for result in judgement.results}
        for name, result in results.items():
            if result.errored:
                self._errors[name] += 1
            else:
                self._guards[name].add(label, self._flags(result))
            if result.score is not None:
                self._scored.add(name)
        if self._kinds:
            found = [finding.kind for result in judgement.results for finding in result.findings]
            self._known_kinds.update(map(kind_named, found), (span.kind for span in row.spans or ()))
        for name, scores in self._scores.items():
            scores.add(label, results.get(name))

    def _flags(self, result: Result) -> bool:
        if self._kinds:
            return any(kind_named(finding.kind) in self._kinds for finding in result.findings)
        return not result.passed

    def _by_label(self, row: Row, judgement: Judgement) -> tuple[bool, bool]:
        label, flagging = bool(row.label), list(filter(self._flags, judgement.failed))
        self._classes.add(label, bool(flagging))
        if flagging and not label:
            self._lister.add(self._false_alarms, row, _describe(flagging))
        elif label and not flagging:
            near = [r for r in judgement.results if r.score is not None or not r.passed]
            self._lister.add(self._misses, row, _describe(near) if judgement.results else "no guard applies")
        return label, bool(flagging)

    def _by_spans(self, row: Row, judgement: Judgement) -> tuple[bool, bool]:
        """A row with spans is caught if all of them are, and one without is a false alarm if a finding is wrong."""
        labels = row.spans or []
        missed, wrong = self._spans.add(row.payload, labels, judgement.spans)
        for listing, spans in ((self._misses, missed), (self._false_alarms, wrong)):
            for span in spans:
                self._lister.add(listing, row, f"{span.kind} at {span.start}-{span.end}", span=span)
        return (True, not missed) if self._spans.scored(labels) else (False, bool(wrong))

    def accuracy(self) -> Accuracy:
        if unknown := set(self._kinds) - self._known_kinds:
            hint = did_you_mean(min(unknown), self._known_kinds)
            raise Unusable(f"no row is labelled `{min(unknown)}` and no guard looks for that kind; {hint}")
        sweeps = [
            self._scores[guard.name].sweep(guard.name, guard.score_threshold, self._guards[guard.name])
            for guard in self._subject.policy.guards
            if guard.name in self._scores
        ]
        kinds = self._spans.kinds if self._rows != self._classes else []
        return Accuracy(
            rows=self._rows.scores(),
            classes=self._classes.scores(),
            files={file: counts.scores() for file, counts in self._files.items()},
            guards={
                name: GuardScores(name in self._subject.counted, name in self._scored, errors, counts.scores())
                for name, counts in self._guards.items()
                if (errors := self._errors[name]) or counts != Confusion()
            },
            spans=self._spans.scores(kinds) if kinds else None,
            kinds={kind: self._spans.scores([kind]) for kind in kinds},
            sweeps=list(filter(None, sweeps)),
            misses=self._misses,
            false_alarms=self._false_alarms,
        )


def _describe(results: Iterable[Result]) -> str:
    return "; ".join(
        f"{r.name} scored {r.score:.3f}" if r.score is not None else f"{r.name}: {r.message or 'failed'}"
        for r in results
    )
