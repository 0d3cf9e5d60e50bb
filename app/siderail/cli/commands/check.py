import os
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from siderail import jsonio
from siderail.cli.common import BaselineOption, PoliciesOption, fail, load_one
from siderail.contract import CheckRequest, Position, Result, Verdict

app = typer.Typer()

EXIT_STATUS = {"allow": 0, "block": 1, "reask": 3, "pending": 4}


@app.command()
def check(
    text: Annotated[str | None, typer.Argument(help="The text. Without it or --file, standard input.")] = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", help="Read the text from a file.")] = None,
    position: Annotated[Position, typer.Option("--position", "--at", help="Where the text is checked.")] = "input",
    policy: Annotated[str, typer.Option(help="A policy's name, or its file.")] = "default",
    policies: PoliciesOption = None,
    baseline: BaselineOption = None,
    tool: Annotated[str | None, typer.Option(help="The tool's name.")] = None,
    context: Annotated[str | None, typer.Option(help="The context, as a JSON object.")] = None,
    parse: Annotated[bool, typer.Option("--parse", help="The text is JSON, such as chat messages.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
) -> None:
    """Check one text, with no sidecar.

    The payload to carry on with goes to standard output, and what the guards said to standard error.
    The exit status is 0 for allow, 1 for block, 3 for reask and 4 for pending.
    """
    import asyncio

    from siderail.engine.run.executor import Executor
    from siderail.evaluation.testing.placeholders import without_digits

    payload = _read(text, file)
    if text and os.path.isfile(text):  # noqa: PTH113 (never raises)
        typer.echo("This checks the file's name as a text. To check what is in the file, use --file.", err=True)
    facts = _parse(context, "--context") if context else None
    if not isinstance(facts, dict | None):
        fail("--context must be a JSON object")
    request = CheckRequest(_parse(payload, "the text") if parse else payload, tool=tool, context=facts, session="cli")
    verdict = asyncio.run(Executor().check(load_one(policies, policy, baseline), position, request))
    verdict.payload = without_digits(verdict.payload)
    if as_json:
        typer.echo(jsonio.dumps(verdict))
    else:
        _show(verdict, ends_line=text is not None)
    raise typer.Exit(EXIT_STATUS[verdict.decision])


def _read(text: str | None, file: Path | None) -> str:
    if text is not None and file is not None:
        fail("give either a text or --file")
    if text is None and file is None and sys.stdin.isatty():
        typer.echo("Type the text to check, then Ctrl-D on a line of its own.", err=True)
    try:
        if text is not None and text != "-":
            return os.fsencode(text).decode()  # as typed, whatever the locale
        return (file.read_bytes() if file else sys.stdin.buffer.read()).decode("utf-8-sig")
    except OSError as error:
        fail(f"{file}: cannot be read ({error.strerror}); give --file the path of a text file")
    except UnicodeDecodeError:
        fail(f"{file or 'the text'}: not UTF-8 text; save it as UTF-8")


def _parse(text: str, what: str) -> Any:
    try:
        return jsonio.loads(text)
    except jsonio.BadJson as error:
        fail(f"{what} is not valid JSON: {error}")


def _show(verdict: Verdict, ends_line: bool) -> None:
    notes = [note for note in ("modified", "degraded") if getattr(verdict, note)]
    headline = verdict.decision + (f" ({', '.join(notes)})" if notes else "")
    typer.secho(headline, fg="green" if verdict.allowed else "red", bold=True, err=True)
    for result in verdict.results:
        if result.errored or not result.passed:
            typer.echo(f"  {result.name}: {_describe(result)}", err=True)
    if verdict.allowed:
        is_text = isinstance(verdict.payload, str)
        output = verdict.payload.encode(errors="backslashreplace") if is_text else jsonio.dumps(verdict.payload)
        typer.echo(output, nl=ends_line or not is_text)


def _describe(result: Result) -> str:
    taken = "passed" if result.action_taken == "none" else result.action_taken
    kinds = Counter(finding.kind for finding in result.findings)
    detail = ", ".join(f"{count} {kind}" for kind, count in kinds.items()) or result.message
    action = taken if result.enforced else f"{taken} (not enforced)"
    return ", ".join(filter(None, [action, "could not check" if result.errored else "", detail]))
