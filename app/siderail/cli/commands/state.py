from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from siderail.cli.common import fail

if TYPE_CHECKING:
    from siderail.state.state import State

T = TypeVar("T")

app = typer.Typer()
commands = typer.Typer(
    help="Manage the store. Give these the sidecar's --state and SIDERAIL_STATE_KEY.", no_args_is_help=True
)
app.add_typer(commands, name="state")

Location = Annotated[
    str | None,
    typer.Option(
        "--state", envvar="SIDERAIL_STATE", help="A folder, or a Redis URL.", show_default="~/.local/state/siderail"
    ),
]
_CONNECT_SECONDS = 5


@commands.command()
def status(location: Location = None) -> None:
    """Say whether the store takes writes, and whether it has lost data."""

    async def probe(state: "State") -> str | None:
        await state.probe()
        return state.loss

    if loss := _with_store(location, probe):
        fail(f"the store has lost data ({loss}); restore it, or run `siderail state accept-loss`", 1)
    typer.echo("the store takes writes, and no loss has been noticed")


@commands.command()
def accept_loss(location: Location = None) -> None:
    """Let budgets and flow rules run again after the store has lost data. What was lost is forgotten."""
    loss = _with_store(location, lambda state: state.marker.accept_loss())
    typer.echo(f"accepted the loss ({loss})" if loss else "no loss had been noticed; the store is accepted as it is")


@commands.command()
def new_key() -> None:
    """Print a key that can follow SIDERAIL_STATE_KEY. Nothing is changed."""
    from siderail.state.seal import successor
    from siderail.state.settings import secret

    if not (key := secret("SIDERAIL_STATE_KEY")):
        fail("set SIDERAIL_STATE_KEY to the key in use; a folder with its own key file needs only `rotate-key`")
    typer.echo(successor(key))


@commands.command()
def rotate_key(location: Location = None) -> None:
    """Encrypt the store with the new key, while sidecars serve from it.

    First give every sidecar the key from `new-key` as SIDERAIL_STATE_KEY, and the old one as
    SIDERAIL_STATE_PREVIOUS_KEY. A folder with its own key file needs no such step.
    """
    from siderail.state import rotation
    from siderail.state.settings import secret

    if secret("SIDERAIL_STATE_KEY") and not secret("SIDERAIL_STATE_PREVIOUS_KEY"):
        fail("set SIDERAIL_STATE_KEY to the key from `new-key`, and SIDERAIL_STATE_PREVIOUS_KEY to the old one")
    count = _with_store(location, rotation.rotate_key)
    typer.echo(f"encrypted {count} values anew; the previous key is no longer needed")


def _with_store(location: str | None, work: Callable[["State"], Awaitable[T]]) -> T:
    import asyncio
    import logging

    from siderail.errors import CannotCheck
    from siderail.state.settings import default_state, state_at

    async def run(state: "State") -> T:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await state.check_key()
            return await work(state)
        finally:
            await state.close()

    logging.getLogger("siderail").addHandler(logging.NullHandler())  # the command prints what would be logged
    try:
        state = state_at(location or default_state())
        if not state.exists:
            fail(f"there is no store in {state.folder}; give the sidecar's --state")
        return asyncio.run(run(state))
    except (ValueError, CannotCheck) as error:
        fail(str(error))
    except TimeoutError:
        fail("the store does not answer")
