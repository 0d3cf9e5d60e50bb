from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from siderail.cli.common import BaselineOption, fail

if TYPE_CHECKING:
    from siderail.evaluation.testing.runner import CaseResult

app = typer.Typer()


@app.command()
def test(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="A policy folder, or one file of it.")],
    baseline: BaselineOption = None,
    only: Annotated[str, typer.Option("--only", "-k", help="Run the cases whose name holds this text.")] = "",
    junit_file: Annotated[Path | None, typer.Option("--junit", help="Write JUnit XML to this file.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List the cases that pass, too.")] = False,
) -> None:
    """Run the cases in each POLICY.test.yaml against its policy.

    The exit status is 0 if all pass, 1 if one fails or there are none, and 2 if a file has problems.
    """
    import asyncio

    from siderail.evaluation.testing.junit import junit
    from siderail.evaluation.testing.runner import run_case
    from siderail.evaluation.testing.suite import find_cases
    from siderail.policy import PolicyError

    try:
        cases = [case for case in find_cases(path, baseline) if only.casefold() in case.name.casefold()]
    except PolicyError as error:
        fail(str(error))
    if not cases:
        hint = f"no case's name holds `{only}`" if only else "write them beside the policy, as in default.test.yaml"
        fail(f"{path}: no tests found; {hint}", 1)
    results = []
    with asyncio.Runner() as runner:
        for case in cases:
            results.append(runner.run(run_case(case)))
            _show(results[-1], verbose)
    failed = sum(result.failure is not None for result in results)
    summary = f"{len(results) - failed} passed" + (f", {failed} failed" if failed else "")
    typer.secho(summary, fg="red" if failed else "green", bold=True)
    if junit_file:
        try:
            junit_file.parent.mkdir(parents=True, exist_ok=True)
            junit_file.write_bytes(junit(results))
        except OSError as error:
            fail(f"{junit_file}: cannot be written ({error.strerror})")
    raise typer.Exit(1 if failed else 0)


def _show(result: "CaseResult", verbose: bool) -> None:
    case, failure = result.case, result.failure
    if failure:
        where = f" ({failure.where})" if failure.where else ""
        typer.echo(f"{typer.style('FAIL', fg='red', bold=True)} {case.file}:{failure.line}: {case.name}{where}")
        typer.echo(indent("\n".join(failure.differences), "  "))
    elif verbose:
        typer.echo(f"{typer.style('ok', fg='green')}   {case.file}:{case.line}: {case.name}")
