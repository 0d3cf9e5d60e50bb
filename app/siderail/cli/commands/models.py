import logging
from pathlib import Path
from typing import Annotated

import typer

from siderail.cli.common import UNUSABLE, PoliciesOption, fail, load

app = typer.Typer()
models = typer.Typer(help="Local models for the guards that need one.", no_args_is_help=True)
app.add_typer(models, name="models")


@models.command()
def pull(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[MODEL]...", help="Hub names or folders.", show_default="what the policies need"),
    ] = None,
    policies: PoliciesOption = None,
) -> None:
    """Fetch models, and convert those that have no ONNX file, so that serving needs no network."""
    from siderail.models import files
    from siderail.models.pull import pull

    logging.basicConfig(level=logging.WARNING)  # or else the quantiser's import turns on every library's chatter
    if names:
        try:
            needed = [files.resolve(name, Path.cwd()) for name in names]
        except ValueError as error:
            fail(str(error))
    else:
        guards = (guard for policy in load(policies, prepare=False) for guard in policy.guards)
        needed = [guard.local_model for guard in guards if guard.local_model]
    if not needed:
        where = policies or "the packaged policies (name yours with --policies)"
        typer.echo(f"No guard that is switched on in {where} needs a local model.")
    failed = False
    for name in dict.fromkeys(needed):

        def say(message: str, name: str = name) -> None:
            typer.echo(f"{name}: {message}", err=True)

        try:
            typer.echo(f"{name}: ready in {pull(name, say)}")
        except ValueError as error:
            say(str(error))
            failed = True
    if failed:
        raise typer.Exit(UNUSABLE)
