"""`siderail eval`: streams rows through a subject, and makes the report."""

import asyncio
import hashlib
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from siderail.evaluation.comparison import Comparison
from siderail.evaluation.gates import Gate, Limits
from siderail.evaluation.listing import Lister, Listing
from siderail.evaluation.rates import Daily, daily
from siderail.evaluation.records import Unusable
from siderail.evaluation.rows import Layout, Row
from siderail.evaluation.scorecard import Accuracy, Scorecard
from siderail.evaluation.subject import Judgement, Subject


@dataclass(frozen=True)
class DataFile:
    file: str
    rows: int
    sha256: str


@dataclass
class Report:
    """It holds no time and no id, so the same rows and revision give the same bytes."""

    policy: str
    revision: str
    guards: list[str]
    """Those that were named. Empty for the whole policy."""
    data: list[DataFile]
    checked: int = 0
    no_guard_applies: int = 0
    """Checked rows that passed because no guard runs at their position, or for their tool."""
    could_not_check: Listing = field(default_factory=Listing)
    accuracy: Accuracy | None = None
    daily: Daily | None = None
    against: Comparison | None = None
    gates: list[Gate] = field(default_factory=list)
    passed: bool = False


@dataclass
class Measurement:
    subject: Subject
    files: Sequence[Path]
    layout: Layout = field(default_factory=Layout)
    against: Subject | None = None
    kinds: frozenset[str] = frozenset()
    limits: Limits = field(default_factory=Limits)
    traffic: tuple[int, float] | None = None
    """Requests a day, and the share of them that are bad."""
    lister: Lister = field(default_factory=Lister)
    concurrency: int = 8

    async def run(self, progress: Callable[[int, int], None] = lambda done, total: None) -> Report:
        subject, other = self.subject, self.against
        if self.layout.labelled and not subject.counted:
            raise Unusable(f"no guard of {subject.policy.name} stops or changes anything; measure one with --guard")
        report = Report(subject.policy.name, subject.policy.revision, subject.named, self._survey())
        report.against = Comparison(other.policy.name, other.policy.revision) if other else None
        card = Scorecard(subject, self.kinds, self.lister) if self.layout.labelled else None
        total = sum(file.rows for file in report.data)

        def add(row: Row, judgements: list[Judgement]) -> None:
            self._add(report, card, row, judgements)
            progress(report.checked + report.could_not_check.total, total)

        await self._stream(add)
        if report.no_guard_applies == total:
            raise Unusable("no guard applies to any row; see that the rows' `position` and `tool` fit the policy")
        if card:
            report.accuracy = card.accuracy()
            report.daily = daily(report.accuracy.rows, *self.traffic) if self.traffic else None
        report.gates = self.limits.judge(report.accuracy, report.against, report.could_not_check.total)
        report.passed = report.checked > 0 and all(gate.passed for gate in report.gates)
        return report

    def _survey(self) -> list[DataFile]:
        """Read everything once, so that a bad last row does not waste an hour of a model's time."""
        found: dict[Path, DataFile] = {}
        positives = 0
        for file in self.files:
            if file.resolve() in found:
                raise Unusable(f"{file}: named twice, which would count its rows twice")
            rows = 0
            for row in self.layout.rows(file):
                rows += 1
                positives += bool(row.label)
            with file.open("rb") as stream:
                found[file.resolve()] = DataFile(str(file), rows, hashlib.file_digest(stream, "sha256").hexdigest())
        if self.layout.labelled and self.layout.positive and not positives:
            raise Unusable("no row has a label that --positive names; check its spelling")
        return list(found.values())

    async def _stream(self, add: Callable[[Row, list[Judgement]], None]) -> None:
        """Some rows are at work at once, and they are added in the order of the files."""
        subjects = [self.subject, *filter(None, [self.against])]

        async def judge(row: Row) -> tuple[Row, list[Judgement]]:
            row.position = row.position or self.subject.position
            return row, await asyncio.gather(*(subject.judge(row) for subject in subjects))

        at_work: deque[asyncio.Task[tuple[Row, list[Judgement]]]] = deque()
        try:
            for file in self.files:
                for row in self.layout.rows(file):
                    at_work.append(asyncio.create_task(judge(row)))
                    if len(at_work) >= self.concurrency:
                        add(*await at_work.popleft())
            while at_work:
                add(*await at_work.popleft())
        finally:
            for subject in subjects:
                await subject.close()

    def _add(self, report: Report, card: Scorecard | None, row: Row, judgements: list[Judgement]) -> None:
        own, other = judgements[0], judgements[-1]
        if own.error or other.error:
            self.lister.add(report.could_not_check, row, own.error or f"in the other version, {other.error}")
            return
        report.checked += 1
        report.no_guard_applies += not own.results and not other.results
        if card:
            card.add(row, own)
        if report.against:
            report.against.add(row, other, own, self.lister, whole=not self.subject.named)
