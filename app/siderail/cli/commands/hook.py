import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from siderail.cli.common import PoliciesOption, fail, load_one
from siderail.integrations.hooks import run
from siderail.integrations.hooks.install import edit, settings_file
from siderail.integrations.hooks.sidecar import Sidecar, Unreachable

app = typer.Typer()
hook = typer.Typer(help="Guard a coding agent through its hooks.", no_args_is_help=True)
app.add_typer(hook, name="hook")

AgentName = Annotated[Literal["claude-code", "codex", "cursor", "gemini"], typer.Argument(metavar="AGENT")]
Policy = Annotated[str, typer.Option(help="The policy's name.")]
Url = Annotated[str | None, typer.Option(help="A sidecar's URL.", show_default="SIDERAIL_URL, or a private sidecar")]
OnPending = Annotated[
    Literal["ask", "deny"], typer.Option(help="For a call that needs a person, if the agent can ask.")
]
User = Annotated[bool, typer.Option("--user/--project", help="For all your projects, or the one in this folder.")]


def _answer(
    policy: Policy = run.DEFAULT_POLICY,
    policies: PoliciesOption = None,
    url: Url = None,
    on_pending: OnPending = "ask",
    workspace: Annotated[Path | None, typer.Option(help="The project's folder.", show_default="the event's")] = None,
) -> None:
    """Only here for `--help`: `main` runs a hook before this module is loaded."""


for _name in run.AGENTS:
    hook.command(_name, help=f"Answer one event of {_name}, read from standard input.")(_answer)


@hook.command()
def install(
    agent: AgentName,
    user: User = False,
    policy: Policy = run.DEFAULT_POLICY,
    policies: PoliciesOption = None,
    url: Url = None,
    on_pending: OnPending = "ask",
    program: Annotated[
        str | None,
        typer.Option(help="The `siderail` to run, for settings that a team shares.", show_default="this one"),
    ] = None,
) -> None:
    """Add the hooks to the agent's settings. AGENT is claude-code, codex, cursor or gemini."""
    if url and not url.startswith(("http://", "https://")):
        fail("--url must look like http://127.0.0.1:8470")
    if Path(policy).suffix.lower() in (".yaml", ".yml"):
        policies, policy = Path(policy).parent, Path(policy).stem
    if not (url or os.environ.get("SIDERAIL_URL")):
        load_one(policies, policy)
    # Without -P, a `siderail` or `json.py` in the agent's folder would be imported.
    words = [*([program] if program else [sys.executable, "-P", "-m", "siderail"]), "hook", agent]
    words += ["--policy", policy] if policy != run.DEFAULT_POLICY else []
    words += run.agent_named(agent).options
    words += ["--on-pending", on_pending] if on_pending != "ask" else []
    words += ["--url", url] if url else ["--policies", str(policies.resolve())] if policies else []
    file, _ = _edit(agent, user, shlex.join(words) if os.name == "posix" else subprocess.list2cmdline(words))
    typer.echo(f"The hooks are in {file}. They apply from the agent's next start.")
    if agent == "codex":
        trust = settings_file(agent, None).with_name("config.toml")
        typer.echo(f"They are marked as trusted in {trust}. Codex reads a project's hooks once you trust the project.")
    for note in run.agent_named(agent).notes:
        typer.echo(note)


@hook.command()
def uninstall(agent: AgentName, user: User = False) -> None:
    """Remove the hooks from the agent's settings."""
    file, changed = _edit(agent, user, None)
    typer.echo(f"Removed the hooks from {file}." if changed else f"{file} has no hook of Siderail's.")


def _edit(agent: str, user: bool, command: str | None) -> tuple[Path, bool]:
    file = settings_file(agent, None if user else Path())
    try:
        return file, edit(agent, file, command)
    except ValueError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}")


@hook.command()
def approve(approval: Annotated[str, typer.Argument(metavar="ID", help="From the agent's refusal.")]) -> None:
    """Let a call that the private sidecar holds run once, for an agent that cannot ask."""
    from urllib.parse import quote

    from siderail.integrations.hooks import private

    if not sys.stdin.isatty():
        fail("a person approves a call; run this in a terminal")
    path = f"/approvals/{quote(approval, safe='')}"
    for address in private.running():
        sidecar = Sidecar(address["url"], token=address["reviewer_token"])
        try:
            review = sidecar.request(path)
        except Unreachable:
            continue
        typer.echo(f"{json.dumps(review['tool'])} {json.dumps(review['arguments'], indent=2)}")  # escapes included
        typer.confirm("Let this call run once?", abort=True)
        try:
            sidecar.request(path, {"approve": True})
        except Unreachable as error:
            fail(str(error))
        typer.echo("Approved. Tell the agent to repeat the call.")
        return
    fail("no private sidecar holds that call; let the agent try it again, and approve the id that it then gets")
