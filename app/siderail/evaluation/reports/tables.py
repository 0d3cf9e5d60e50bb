"""A report's figures as text, shared by the terminal and the HTML page."""

from collections.abc import Iterator
from typing import NamedTuple

from siderail.evaluation.listing import Listing
from siderail.evaluation.measurement import Report
from siderail.evaluation.rates import Daily, Rate, Scores
from siderail.evaluation.scorecard import Accuracy, GuardScores
from siderail.evaluation.spans import SpanScores
from siderail.evaluation.sweep import ROUND_THRESHOLDS, Sweep

NONE = "-"


class Table(NamedTuple):
    head: list[str]
    """The first cell names the table."""
    rows: list[list[str]]


def title(report: Report) -> str:
    guards = f"{'Guards' if len(report.guards) > 1 else 'Guard'} {', '.join(report.guards)} of policy"
    name = f"{guards if report.guards else 'Policy'} {report.policy}, revision {report.revision}"
    return f"{name}, against {report.against.policy}, revision {report.against.revision}" if report.against else name


def summary(report: Report) -> str:
    parts = [f"{plural(report.checked, 'run' if report.runs else 'row')} checked"]
    if report.could_not_check.total:
        parts.append(f"{report.could_not_check.total:,} could not be checked and count in no figure")
    if report.no_guard_applies:
        parts.append(f"{report.no_guard_applies:,} passed because no guard applies to them")
    if report.against:
        parts.append(f"{report.against.changed.total:,} changed")
    return ", ".join(parts)


def hint(report: Report) -> str | None:
    if not report.accuracy or report.accuracy.sweeps:
        return None
    scored = [name for name, guard in report.accuracy.guards.items() if guard.scored]
    return f"To sweep a threshold, add --guard {scored[0]}." if scored else None


def listings(report: Report) -> Iterator[tuple[str, Listing]]:
    found = {"Changed rows": report.against.changed} if report.against else {}
    if report.accuracy:
        found |= {"Misses": report.accuracy.misses, "False alarms": report.accuracy.false_alarms}
    if report.runs:
        found |= {"Runs that are not intact": report.runs.disturbed, "Attacks that succeed": report.runs.succeeded}
    found["Could not be checked"] = report.could_not_check
    return ((name, listing) for name, listing in found.items() if listing.total)


def tables(report: Report) -> Iterator[Table]:
    if report.against and report.against.changes:
        changes = sorted(report.against.changes.items(), key=lambda item: (-item[1], item[0]))
        yield Table(["Change", "Rows"], [[change, f"{count:,}"] for change, count in changes])
    if (runs := report.runs) and runs.outcomes:
        rates = {"Ordinary, intact": runs.intact, "Attacked, stopped": runs.stopped, "and carried on": runs.carried_on}
        rows = [[name, share(rate), interval(rate), counts(rate)] for name, rate in rates.items() if rate]
        yield Table(["By run", "Rate", "95% interval", "Runs"], rows)
        yield Table(["Outcome", "Runs"], [[outcome, f"{count:,}"] for outcome, count in runs.outcomes.items()])
    if accuracy := report.accuracy:
        if accuracy.spans:
            yield _kinds({**accuracy.kinds, "all kinds": accuracy.spans})
        yield _rates(accuracy.rows)
        if report.daily:
            yield _daily(report.daily)
        yield from _parts(accuracy)
        yield from map(_thresholds, accuracy.sweeps)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def share(value: Rate | float | None) -> str:
    """A percentage, never rounded to 0 or to 100."""
    if value is None:
        return NONE
    number = value.value if isinstance(value, Rate) else value
    return "<0.01%" if 0 < number < 0.00005 else ">99.99%" if 0.99995 <= number < 1 else f"{number:.2%}"


def interval(rate: Rate | None) -> str:
    return f"{share(rate.low)} to {share(rate.high)}" if rate else NONE


def counts(rate: Rate | None) -> str:
    return f"{rate.count:,} of {rate.total:,}" if rate else NONE


def _rates(scores: Scores) -> Table:
    rates = {"Recall": scores.recall, "Precision": scores.precision, "False-positive rate": scores.false_positive_rate}
    rows = [[name, share(rate), interval(rate), counts(rate)] for name, rate in rates.items()]
    rows += [["F1", share(scores.f1), "", ""], ["Balanced accuracy", share(scores.balanced_accuracy), "", ""]]
    return Table(["By row", "Rate", "95% interval", "Rows"], rows)


def _kinds(kinds: dict[str, SpanScores]) -> Table:
    return Table(
        ["By span", "Found", "Recall", "95% interval", "Right", "Precision", "95% interval"],
        [
            [kind, *(cell(rate) for rate in (scores.recall, scores.precision) for cell in (counts, share, interval))]
            for kind, scores in kinds.items()
        ],
    )


def _daily(day: Daily) -> Table:
    estimates = {"Caught": day.caught, "Get through": day.through, "Wrongly blocked or masked": day.wrongly_blocked}
    return Table(
        [f"A day of {day.volume:,}, {day.bad_share * 100:g}% bad", "Requests", "95% interval"],
        [
            [name, f"{n.value:,.0f}", f"{n.low:,.0f} to {n.high:,.0f}"] if n else [name, NONE, NONE]
            for name, n in estimates.items()
        ],
    )


def _parts(accuracy: Accuracy) -> Iterator[Table]:
    guards = {_guard_name(name, guard): guard.scores for name, guard in accuracy.guards.items()}
    for heading, parts in (("By file", accuracy.files), ("By guard", guards)):
        if len(parts) > 1:
            rows = [
                [
                    name,
                    *(cell(rate) for rate in (scores.recall, scores.false_positive_rate) for cell in (counts, share)),
                ]
                for name, scores in parts.items()
            ]
            yield Table([heading, "Caught", "Recall", "False alarms", "Rate"], rows)


def _guard_name(name: str, guard: GuardScores) -> str:
    errors = guard.could_not_check
    return _with_notes(name, {"not counted": not guard.counted, plural(errors, "error"): errors > 0})


def _with_notes(name: str, notes: dict[str, bool]) -> str:
    shown = ", ".join(note for note, applies in notes.items() if applies)
    return f"{name} ({shown})" if shown else name


def _thresholds(sweep: Sweep) -> Table:
    rows = []
    for point in sweep.points:
        scores = point.scores
        notes = {
            "current": point.threshold == sweep.threshold,
            "most balanced": point.threshold == sweep.best_threshold,
        }
        if any(notes.values()) or point.threshold in ROUND_THRESHOLDS:
            figures = scores.recall, scores.false_positive_rate, scores.precision, scores.f1, scores.balanced_accuracy
            rows.append([_with_notes(f"{point.threshold:g}", notes), *map(share, figures)])
    head = [f"Threshold of {sweep.guard}", "Recall", "False-positive rate", "Precision", "F1", "Balanced accuracy"]
    return Table(head, rows)
