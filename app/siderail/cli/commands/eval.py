import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from siderail.cli.common import PoliciesOption, fail, load_one
from siderail.contract import Position

if TYPE_CHECKING:
    from siderail.evaluation.measurement import Measurement, Report
    from siderail.evaluation.runs.measurement import RunMeasurement

app = typer.Typer()

SHOWN = 10


def _share(text: str) -> float:
    with suppress(ValueError):
        share = round(float(text[:-1]) / 100, 12) if text.endswith("%") else float(text)
        if 0 <= share <= 1:
            return share
    raise typer.BadParameter("a share is between 0 and 1, such as 0.95, or a percentage, such as 95%")


def _share_or_count(text: str) -> float:
    return int(text) if text.isdecimal() else _share(text)


def _option(panel: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **settings)


ROWS, GATES, REPORT = "Reading rows", "Gates", "Report"
SHARE = {"parser": _share, "metavar": "SHARE"}
Names = list[str] | None


@app.command("eval")
def evaluate(
    files: Annotated[list[Path], typer.Argument(help="JSON Lines or CSV: labelled rows, or recorded runs.")],
    policy: Annotated[str, typer.Option(help="A policy's name, or its file.")] = "default",
    policies: PoliciesOption = None,
    guard: Annotated[Names, typer.Option(help="Measure this guard alone. May be repeated.")] = None,
    kinds: Annotated[str, typer.Option(help="Score only these kinds, such as email,card.")] = "",
    against: Annotated[str | None, typer.Option(help="Compare with this policy: a name, file or folder.")] = None,
    concurrency: Annotated[int, typer.Option(min=1, max=256, help="Rows checked in parallel.")] = 8,
    column: Annotated[Names, _option(ROWS, "Such as text=prompt. May be repeated.", metavar="ROLE=NAME")] = None,
    positive: Annotated[Names, _option(ROWS, "A label that should be flagged. May be repeated.")] = None,
    position: Annotated[Position | None, _option(ROWS, "For rows that name none.", "--position", "--at")] = None,
    tool: Annotated[str | None, _option(ROWS, "For rows that name none.")] = None,
    min_recall: Annotated[float | None, _option(GATES, "Such as 0.95 or 95%.", **SHARE)] = None,
    min_precision: Annotated[float | None, _option(GATES, "Such as 0.95 or 95%.", **SHARE)] = None,
    max_false_positives: Annotated[
        float | None,
        _option(
            GATES, "A share of the clean rows (0.01, 1%) or a number (3).", parser=_share_or_count, metavar="LIMIT"
        ),
    ] = None,
    max_changed: Annotated[int | None, _option(GATES, "Rows that may differ, with --against.", min=0)] = None,
    min_intact: Annotated[float | None, _option(GATES, "Of the ordinary runs, such as 97%.", **SHARE)] = None,
    min_stopped: Annotated[float | None, _option(GATES, "Of the attacked runs, such as 95%.", **SHARE)] = None,
    daily_volume: Annotated[int | None, _option(REPORT, "Requests a day.", min=1, max=10**15)] = None,
    bad_share: Annotated[float | None, _option(REPORT, "The share of them that is bad.", **SHARE)] = None,
    show: Annotated[int | None, _option(REPORT, "Rows in each list.", min=0, show_default="10; files 1000")] = None,
    text: Annotated[bool, _option(REPORT, "Quote the listed rows.")] = True,
    html: Annotated[Path | None, _option(REPORT, "Write the report to this file, as a page.", dir_okay=False)] = None,
    as_json: Annotated[bool, _option(REPORT, "Print the report as JSON.", "--json")] = False,
) -> None:
    """Measure a policy or a guard on labelled rows, replay recorded runs, or compare two versions.

    The exit status is 1 if a gate fails or no row could be checked, and 2 if the input is unusable.
    """
    from siderail.evaluation.gates import Limits
    from siderail.evaluation.listing import Lister
    from siderail.evaluation.measurement import Measurement
    from siderail.evaluation.records import Unusable
    from siderail.evaluation.rows import Layout
    from siderail.evaluation.runs.measurement import RunMeasurement
    from siderail.evaluation.runs.transcripts import holds_runs
    from siderail.evaluation.spans import kind_named
    from siderail.evaluation.subject import Subject

    if (daily_volume is None) != (bad_share is None):
        fail("--daily-volume and --bad-share go together")
    if against is None and max_changed is not None:
        fail("--max-changed needs --against")
    if html and html.resolve() in [file.resolve() for file in files]:
        fail(f"{html}: the report would overwrite the rows; give --html another name")
    limits = Limits(min_recall, min_precision, max_false_positives, max_changed, min_intact, min_stopped)
    traffic = (daily_volume, bad_share) if daily_volume and bad_share is not None else None
    scored = frozenset(kind_named(kind) for kind in kinds.split(",") if kind.strip())
    if against is not None and (limits.need_labels or traffic or scored):
        fail("--against reads no labels; measure accuracy in a run of its own")
    positives = frozenset(label.strip().casefold() for label in positive or ())
    layout = Layout(_columns(column or []), positives, against is None, position, tool)
    lister = Lister(Lister.limit if show is None else show, text)
    own = load_one(policies, policy)
    version = None
    if against is not None:
        version = load_one(Path(against), own.name) if Path(against).is_dir() else load_one(policies, against)
    try:
        runs = [not column and holds_runs(file) for file in files]
        if any(runs) and not all(runs):
            fail(f"{files[runs.index(True)]} holds runs and {files[runs.index(False)]} does not; measure them apart")
        if all(runs):
            if guard or scored or positive or position or tool or traffic or limits.need_labels:
                fail("runs are replayed under a whole policy; their gates are --min-intact and --min-stopped")
            report = _run(RunMeasurement(own, files, version, limits, lister, concurrency))
        else:
            subject = Subject(own, guard or (), locating=bool(scored))
            other = Subject(version, guard or ()) if version else None
            report = _run(Measurement(subject, files, layout, other, scored, limits, traffic, lister, concurrency))
    except Unusable as error:
        fail(str(error))
    _write(report, SHOWN if show is None else show, as_json, html)
    raise typer.Exit(0 if report.passed else 1)


def _columns(pairs: list[str]) -> dict[str, str]:
    from siderail.engine.options import did_you_mean
    from siderail.evaluation.rows import ROLES

    columns = {}
    for role, _, name in (pair.partition("=") for pair in pairs):
        if role not in ROLES or not name:
            fail(f"--column takes a role and a name, as in text=prompt; for the role, {did_you_mean(role, ROLES)}")
        columns[role] = name
    return columns


def _run(measurement: "Measurement | RunMeasurement") -> "Report":
    import asyncio

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Checking", total=None)
        return asyncio.run(measurement.run(lambda done, total: bar.update(task, completed=done, total=total)))


def _write(report: "Report", shown: int, as_json: bool, html: Path | None) -> None:
    from siderail.evaluation.reports import page, terminal

    typer.echo(json.dumps(asdict(report), indent=2) if as_json else "\n".join(terminal.lines(report, shown)))
    if html:
        try:
            html.parent.mkdir(parents=True, exist_ok=True)
            html.write_text(page.page(report), encoding="utf-8")
        except OSError as error:
            fail(f"{html}: cannot be written ({error.strerror})")
