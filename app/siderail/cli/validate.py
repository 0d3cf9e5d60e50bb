from pathlib import Path
from typing import Annotated

import typer

from siderail.cli._shared import load

app = typer.Typer()


@app.command()
def validate(path: Annotated[Path, typer.Argument(metavar="DIR", help="A policy folder, or one file of it.")]) -> None:
    """Load policies as the server would, and list every problem with its file and line."""
    folder, only = (path.parent, path.stem) if path.is_file() else (path, None)
    policies = list(load(folder, only=only, status=1))
    for policy in policies:
        count = len(policy.guards)
        typer.echo(f"{policy.name}: {count} guard{'s' * (count != 1)}, revision {policy.revision}")
    if not policies:
        raise typer.BadParameter("a policy file ends in .yaml or .yml")
