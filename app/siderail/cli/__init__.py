"""The `siderail` command. Each module here adds its `app`, and imports what is heavy only when it runs."""

import os
import pkgutil
from importlib import import_module
from typing import Annotated

import typer

app = typer.Typer(
    help="A guardrail sidecar for LLM agents.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
)
for _module in pkgutil.iter_modules(__path__):
    if not _module.name.startswith("_"):
        app.add_typer(import_module(f"{__name__}.{_module.name}").app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("siderail"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    # The matrices are small. A thread for each core of a large node would only take memory and spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    app(prog_name="siderail")
