"""Real agents, set up by `siderail hook install` alone. Each would run every command without the hook."""

import subprocess
import sys

import pytest

from tests.support.coding_agents import TOKEN, Codex, Gemini
from tests.support.llm import ScriptedServer
from tests.support.policies import write
from tests.support.sidecar import eventually

pytestmark = pytest.mark.heavy


@pytest.fixture
def set_up(home, tmp_path, policies):
    def set_up(kind, *options):
        (workspace := tmp_path / "shop").mkdir()
        (workspace / "notes.txt").write_text(f"The key is {TOKEN}, as agreed.\n")
        agent = kind(home, workspace, model)
        install = [sys.executable, "-m", "siderail", "hook", "install", agent.name, "--policies", policies]
        subprocess.run([*install, *options], cwd=workspace, env=agent.env, check=True)
        return agent

    with ScriptedServer() as model:
        yield set_up


@pytest.mark.parametrize("scope", ["--project", "--user"])
@pytest.mark.parametrize("kind", [Codex, Gemini])
def test_allowed_masked_denied_and_held(set_up, kind, scope):
    agent = set_up(kind, scope, *(["--on-pending", "deny"] if kind is Gemini and sys.platform != "linux" else []))
    printed, results = agent.run("Tidy up.", ["touch made", "cat notes.txt", "touch forbidden", "touch risky"])
    assert len(results) == 4, printed
    assert {path.name for path in agent.workspace.glob("[!.]*")} == {"made", "notes.txt"}
    assert "The key is [SECRET], as agreed." in results[1]
    assert "Siderail" in results[2]
    assert "siderail hook approve" in results[3]
    assert TOKEN not in str([request.body for request in agent.model.requests])


@pytest.mark.parametrize("kind", [Codex, Gemini])
def test_a_prompt_with_a_secret_never_reaches_the_model(set_up, kind):
    agent = set_up(kind)
    printed, _ = agent.run(f"Log in with {TOKEN}.", [])
    assert "blocked" in printed.lower()
    assert TOKEN not in str([request.body for request in agent.model.requests])


def test_gemini_asks_the_person_at_the_terminal(set_up):
    agent = set_up(Gemini)
    agent.script(["touch risky"])
    with agent.in_terminal("Tidy up.") as (screen, press):
        eventually(lambda: "Allow once" in screen(), 90)
        assert "Siderail: found" in screen()
        assert not (agent.workspace / "risky").exists()
        press("\r")
        eventually(lambda: screen() and (agent.workspace / "risky").exists())


def test_codex_cannot_move_its_workspace_by_choosing_a_folder(set_up, policies, tmp_path):
    rule = {"name": "inside", "type": "rule", "require": "context.cwd.startsWith(context.workspace)"}
    write(policies, {"coding-agent": {"guards": [rule]}})
    agent = set_up(Codex)
    agent.run("Tidy up.", [{"cmd": "touch made", "workdir": str(folder)} for folder in (agent.workspace, tmp_path)])
    assert [(folder / "made").exists() for folder in (agent.workspace, tmp_path)] == [True, False]
