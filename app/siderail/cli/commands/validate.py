from pathlib import Path
from typing import Annotated

import typer

from siderail.cli.common import BaselineOption, fail, load

app = typer.Typer()


@app.command()
def validate(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="A policy folder, or one file of it.")],
    baseline: BaselineOption = None,
) -> None:
    """Load policies as the sidecar would, and list every problem with its file and line.

    The exit status is 1 if there is a problem.
    """
    from siderail.policy.folder import YAML, is_hidden, is_test

    folder, only = (path.parent, path.stem) if path.is_file() else (path, None)
    if only and is_test(path):
        fail(f"{path}: holds tests, not a policy; run `siderail test {path}`")
    if only and (path.suffix.lower() not in YAML or is_hidden(path)):
        fail(f"{path}: is not named as a policy; name it like shop.yaml or shop.yml")
    policies = load(folder, only=only, baseline=baseline, status=1)
    for note in policies.notes:
        typer.echo(note._replace(message=f"note: {note.message}"))
    for policy in policies:
        guards = "1 guard" if len(policy.guards) == 1 else f"{len(policy.guards)} guards"
        typer.echo(f"{policy.name}: {guards}, revision {policy.revision}")
