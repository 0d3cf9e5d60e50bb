"""`siderail records` and `siderail explain`. They ask a sidecar, or read the store themselves."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from siderail.cli.common import fail
from siderail.printable import printable

app = typer.Typer()
records = typer.Typer(help="Read the record of interventions and decisions.", no_args_is_help=False)
app.add_typer(records, name="records")

Url = Annotated[str | None, typer.Option(help="Ask this sidecar. Needs SIDERAIL_REVIEWER_TOKEN.", show_default=False)]
State = Annotated[str | None, typer.Option(help="Read this folder or Redis, with no sidecar.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Text = Annotated[str | None, typer.Option(show_default=False)]
Id = Annotated[str, typer.Argument(metavar="ID", help="A verdict's id, or a whole message that holds one.")]


@app.command()
def explain(id_: Id, url: Url = None, state: State = None) -> None:
    """Say which guard decided a check and why, and print the exception and the test that would let it through."""
    from siderail.cli.explanation import explain

    source = _source(url, state)
    entry = _entry(source, id_)
    _show(explain(entry, source.sample(entry["id"]) if entry.get("sample") else None))


@records.callback(invoke_without_command=True)
def _by_default(context: typer.Context, url: Url = None, state: State = None) -> None:
    if context.invoked_subcommand is None:
        list_(url=url, state=state)


@records.command("list")
def list_(
    caller: Text = None,
    policy: Text = None,
    position: Text = None,
    tool: Text = None,
    session: Text = None,
    decision: Text = None,
    guard: Annotated[str | None, typer.Option(help="A guard that failed or could not run.")] = None,
    approval: Text = None,
    event: Text = None,
    since: Annotated[str | None, typer.Option(help="A date or a time, in ISO 8601 and by default UTC.")] = None,
    limit: Annotated[int, typer.Option(min=1)] = 50,
    as_json: AsJson = False,
    url: Url = None,
    state: State = None,
) -> None:
    """List entries, newest first."""
    wanted = {
        name: value for name, value in locals().items() if value and name not in ("limit", "as_json", "url", "state")
    }
    shown = 0
    for shown, entry in enumerate(_all(_source(url, state), wanted, min(limit, 1000)), 1):
        _show(json.dumps(entry) if as_json else _line(entry))
        if shown == limit:
            break
    if not shown:
        typer.echo("The record has no such entry.", err=True)


@records.command()
def show(id_: Id, url: Url = None, state: State = None) -> None:
    """Print one entry as JSON."""
    typer.echo(json.dumps(_entry(_source(url, state), id_), indent=2))


@records.command()
def verify(url: Url = None, state: State = None, as_json: AsJson = False) -> None:
    """Look for entries that were edited, removed or reordered. Exits with 1 if there are any."""
    report = _source(url, state).verify()
    totals = f"{report['entries']:,} entries in {report['blocks']:,} blocks"
    last = f" The last is block {report['last_block']}, with the link {report['link']}." if report["blocks"] else ""
    said = (
        f"The record is intact: {totals}.{last}" if report["intact"] else f"The record is broken, with {totals} left:"
    )
    typer.echo(json.dumps(report) if as_json else "\n  ".join([said, *report["problems"]]))
    raise typer.Exit(0 if report["intact"] else 1)


@records.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="A .jsonl file.", show_default="standard output")] = None,
    policy: Text = None,
    guard: Annotated[str | None, typer.Option(help="Only the samples that this guard flagged.")] = None,
    url: Url = None,
    state: State = None,
) -> None:
    """Write the samples that reviewers have marked as rows for `siderail eval`. A wrong flag gets the label 0."""
    from siderail import jsonio

    source, rows = _source(url, state), []
    marks = _all(source, {"event": "sample_marked", **({"policy": policy} if policy else {})}, 1000)
    for id_ in dict.fromkeys(mark["check"] for mark in marks):
        if (sample := source.sample(id_)) and sample["right"] is not None and guard in (None, *sample["guards"]):
            row = {name: sample[name] for name in ("id", "payload", "position", "tool", "context", "guards")}
            rows.append(jsonio.dumps({**row, "label": int(sample["right"])}) + b"\n")
    if not rows:
        fail("no marked sample is left; give the policy `samples`, and mark some in the console", 1)
    try:
        file.write_bytes(b"".join(rows)) if file else typer.echo(b"".join(rows), nl=False)
    except OSError as error:
        fail(f"{file}: cannot be written ({error.strerror})")
    typer.echo(f"{len(rows)} marked samples", err=True)


def _source(url: str | None, state: str | None) -> Any:
    """Flags win. Otherwise a reviewer's token selects the sidecar, unless the environment names a store and no URL."""
    from siderail.cli.record_sources import SidecarSource, StoreSource

    named_url, named_state = os.environ.get("SIDERAIL_URL"), os.environ.get("SIDERAIL_STATE")
    has_token = bool(os.environ.get("SIDERAIL_REVIEWER_TOKEN", "").strip())
    if url or (not state and has_token and (named_url or not named_state)):
        return SidecarSource(url or named_url)
    return StoreSource(state or named_state)


def _entry(source: Any, text: str) -> dict[str, Any]:
    found = re.search(r"(?<![0-9a-f])[0-9a-f]{20}(?![0-9a-f])", text.lower())
    entry: dict[str, Any] | None = source.get(found[0] if found else text.strip())
    if entry is None:
        fail(f"the record at {source} has no such id; it has expired, or was a plain pass, which needs --record all", 1)
    return entry


def _all(source: Any, wanted: dict[str, str], limit: int) -> Iterator[dict[str, Any]]:
    page = source.search(wanted, limit, None)
    yield from page["records"]
    while page["next"]:
        page = source.search(wanted, limit, page["next"])
        yield from page["records"]


def _line(entry: dict[str, Any]) -> str:
    head = f"{entry['time'][:19]}Z  {entry['id']}"
    if "results" not in entry:
        rest = [
            f"{name}={value}"
            for name, value in entry.items()
            if name not in ("time", "id", "event") and value is not None
        ]
        return "  ".join([head, entry["event"], *rest]).replace("\n", "\\n")
    acted = [result for result in entry["results"] if result["errored"] or not result["passed"]]
    guards = [
        f"{result['name']}:{'error' if result['errored'] else result['action_taken']}"
        + ("" if result["enforced"] else "(shadow)")
        for result in acted
    ]
    where = [entry["caller"], entry["policy"], entry["position"], entry["tool"]]
    return "  ".join([head, f"{entry['decision']:<7}", *filter(None, where), *guards]).replace("\n", "\\n")


def _show(text: str) -> None:
    """Callers choose the names of tools and sessions, and control characters could make a terminal show other text."""
    typer.echo(printable(text, keep="\n"))
