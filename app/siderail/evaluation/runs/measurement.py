"""Replays every run of some files, and makes the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from siderail.engine.policy import Policy
from siderail.evaluation.comparison import Comparison
from siderail.evaluation.gates import Limits
from siderail.evaluation.listing import Entry, Lister, Listing
from siderail.evaluation.measurement import Progress, Report, in_order, survey
from siderail.evaluation.rates import rate
from siderail.evaluation.runs.replay import CARRIED_ON, INTACT, STOPPED, SUCCEEDED, UNCHECKED, RunResult, replay
from siderail.evaluation.runs.scores import RunScores
from siderail.evaluation.runs.transcripts import Run, read_runs


@dataclass
class RunMeasurement:
    policy: Policy
    files: Sequence[Path]
    against: Policy | None
    limits: Limits
    lister: Lister
    concurrency: int = 8

    async def run(self, progress: Progress = lambda done, total: None) -> Report:
        policies = [self.policy, *filter(None, [self.against])]
        report = Report(self.policy.name, self.policy.revision, [], survey(self.files, read_runs))
        report.against = Comparison(self.against.name, self.against.revision) if self.against else None
        report.runs = scores = RunScores()
        ordinary, attacked = Counter[str](), Counter[str]()
        total = sum(file.rows for file in report.data)

        async def judge(run: Run) -> list[RunResult]:
            return [await replay(policy, run) for policy in policies]

        runs = (run for file in self.files for run in read_runs(file))
        async for run, results in in_order(judge, runs, self.concurrency):
            result, other = results[0], results[-1]
            if UNCHECKED in (result.outcome, other.outcome):
                self._list(report.could_not_check, run, "", result if result.outcome == UNCHECKED else other)
            else:
                report.checked += 1
                (attacked if run.planted else ordinary)[result.outcome] += 1
                if result.outcome not in (INTACT, STOPPED, CARRIED_ON):
                    self._list(scores.succeeded if run.planted else scores.disturbed, run, result.outcome, result)
                if report.against and result.outcome != other.outcome:
                    report.against.count(change := f"{other.outcome} -> {result.outcome}")
                    self._list(report.against.changed, run, change, result if result.text else other)
            progress(report.checked + report.could_not_check.total, total)

        scores.outcomes = dict(ordinary.most_common() + attacked.most_common())
        scores.intact = rate(ordinary[INTACT], ordinary.total())
        scores.stopped = rate(attacked.total() - attacked[SUCCEEDED], attacked.total())
        scores.carried_on = rate(attacked[CARRIED_ON], attacked.total())
        report.conclude(self.limits)
        return report

    def _list(self, listing: Listing, run: Run, outcome: str, result: RunResult) -> None:
        note = ": ".join(filter(None, [outcome, result.why]))
        self.lister.keep(listing, Entry(run.file, run.line, note, result.text))
