from typing import Annotated, Any
from urllib.parse import quote

import typer

from siderail import jsonio
from siderail.caller import DEFAULT_CALLER
from siderail.cli.common import fail
from siderail.printable import printable

app = typer.Typer()
approvals = typer.Typer(help="Review the calls that wait for a person. Needs SIDERAIL_REVIEWER_TOKEN.")
app.add_typer(approvals, name="approvals")

Url = Annotated[str | None, typer.Option(envvar="SIDERAIL_URL", help="The sidecar.", show_default="the local one")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the API's answer.")]
Id = Annotated[str, typer.Argument(metavar="ID")]
Note = Annotated[str | None, typer.Option(help="Why, for whoever reads the approval later.")]


@approvals.callback(invoke_without_command=True)
def _by_default(context: typer.Context, url: Url = None) -> None:
    if context.invoked_subcommand is None:
        list_(url)


@approvals.command("list")
def list_(url: Url = None, as_json: AsJson = False) -> None:
    """List the waiting calls, the most urgent first."""
    queue = _call(url, "")
    if as_json:
        typer.echo(jsonio.readable(queue, ascii_only=True))
        return
    for review in queue["approvals"]:
        typer.echo(_describe(review))
    shown, total = len(queue["approvals"]), queue["total"]
    typer.echo(f"{total} waiting" + (f", of which these are the first {shown}" if shown < total else ""))


@approvals.command()
def show(id_: Id, url: Url = None, as_json: AsJson = False) -> None:
    """Show one call, decided or not."""
    review = _call(url, id_)
    typer.echo(jsonio.readable(review, ascii_only=True) if as_json else _describe(review))


@approvals.command()
def approve(id_: Id, url: Url = None, note: Note = None) -> None:
    """Let a call go ahead, once."""
    typer.echo(_describe(_call(url, id_, {"approve": True, "note": note})))


@approvals.command()
def deny(id_: Id, url: Url = None, note: Note = None) -> None:
    """Refuse a call."""
    typer.echo(_describe(_call(url, id_, {"approve": False, "note": note})))


def _call(url: str | None, id_: str, ruling: dict[str, Any] | None = None) -> Any:
    from siderail.cli.reviewer import Reviewer

    status, answer = Reviewer(url).request(f"/approvals/{quote(id_, safe='')}" if id_ else "/approvals", body=ruling)
    if status >= 400:
        fail(str(answer.get("detail")), 1)
    return answer


def _describe(review: dict[str, Any]) -> str:
    reasons = "; ".join(f"{guard}: {reason}" if reason else guard for guard, reason in review["guards"].items())
    lines = [
        f"{review['id']}  {review['status']}, expires {review['expires_at']}",
        f"  call     {review['tool'] or '(unnamed tool)'} {jsonio.readable(review['arguments'])}",
        f"  session  {review['session'] or '(none)'}",
        f"  policy   {review['policy']}",
        f"  held by  {reasons}",
    ]
    if review["caller"] != DEFAULT_CALLER.name:
        lines.append(f"  caller   {review['caller']}")
    if review["context"]:
        lines.append(f"  context  {jsonio.readable(review['context'])}")
    if review["reviewer"]:
        lines.append(f"  reviewer {review['reviewer']}" + (f": {review['note']}" if review["note"] else ""))
    # An agent wrote this text, and control characters could make the terminal show another call.
    return "\n".join(map(printable, lines))
