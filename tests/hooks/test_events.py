"""Each agent's events, through the command and a real sidecar."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.coding_agents import POLICY, TOKEN
from tests.support.llm import Reply, ScriptedServer
from tests.support.sidecar import cli, free_port, serve

AGENTS = ["claude-code", "codex", "cursor", "gemini"]
POLICIES = {
    "coding-agent": POLICY,
    "packaged": (Path(__file__).parents[2] / "policies" / "coding-agent.yaml").read_text(),
}
CALL_EVENTS = {"claude-code": "PreToolUse", "codex": "PreToolUse", "gemini": "BeforeTool"}


@pytest.fixture(scope="module")
def sidecar(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("hooks"), POLICIES, SIDERAIL_TOKEN="t") as sidecar:
        yield sidecar


def hook(url, agent, name, *options, env=None, **fields):
    event = json.dumps({"hook_event_name": name, "session_id": "s", "cwd": "/shop", **fields}).encode()
    done = cli("hook", agent, *options, stdin=event, SIDERAIL_URL=url, SIDERAIL_TOKEN="t", **env or {})
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def call(url, agent, command, *options):
    """The decision in the agent's own field, or None, and the whole answer as text."""
    if agent == "cursor":
        answer = hook(url, agent, "beforeShellExecution", *options, command=command)
    else:
        answer = hook(url, agent, CALL_EVENTS[agent], *options, tool_name="Bash", tool_input={"command": command})
    field = {"cursor": "permission", "gemini": "decision"}.get(agent)
    decision = answer.get(field) if field else answer.get("hookSpecificOutput", {}).get("permissionDecision")
    return decision, json.dumps(answer)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_call_passes_is_asked_about_or_is_denied(sidecar, agent):
    assert call(sidecar.url, agent, "ls") == (None, "{}")
    assert call(sidecar.url, agent, "risky")[0] == ("deny" if agent == "codex" else "ask")
    decision, answer = call(sidecar.url, agent, "forbidden")
    assert (decision, "Siderail: found text" in answer) == ("deny", True)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_call_is_never_changed_silently_or_run_without_its_mask(sidecar, agent):
    decision, answer = call(sidecar.url, agent, f"echo {TOKEN}")
    assert (decision, "echo [SECRET]" in answer) == (("deny", False) if agent in ("codex", "cursor") else ("ask", True))
    assert call(sidecar.url, agent, f"risky {TOKEN}")[0] == "deny"


@pytest.mark.parametrize(("agent", "options"), [("codex", []), ("gemini", ["--on-pending=deny"])])
def test_where_nobody_can_be_asked_a_reviewer_lets_the_call_run_once(sidecar, agent, options):
    command = f"risky {agent} once"
    decision, answer = call(sidecar.url, agent, command, *options)
    [held] = [each for each in sidecar.review().json()["approvals"] if each["arguments"] == {"command": command}]
    assert (decision, held["id"] in answer) == ("deny", True)
    sidecar.review(f"/{held['id']}", approve=True)
    assert [call(sidecar.url, agent, command, *options)[0] for _ in range(2)] == [None, "deny"]


def test_claude_code_gets_a_result_back_in_its_own_shape(sidecar):
    def output(content, tool="Read"):
        response = {"type": "text", "file": {"content": content, "numLines": 1}}
        answer = hook(sidecar.url, "claude-code", "PostToolUse", tool_name=tool, tool_response=response)
        return answer and answer["hookSpecificOutput"]["updatedToolOutput"]

    assert output("plain") == {}
    assert output(f"a {TOKEN}") == {"type": "text", "file": {"content": "a [SECRET]", "numLines": 1}}
    assert output("forbidden") == {"type": "text", "file": {"content": "[WITHHELD]", "numLines": 1}}
    assert output("forbidden", "mcp__docs__read") == [{"type": "text", "text": "[WITHHELD]"}]
    failed = hook(sidecar.url, "claude-code", "PostToolUseFailure", tool_name="Bash", error=f"bad key {TOKEN}")
    assert failed["continue"] is False


@pytest.mark.parametrize(
    ("agent", "name", "response", "decision"),
    [
        ("codex", "PostToolUse", f"a {TOKEN}", "block"),
        ("gemini", "AfterTool", {"llmContent": f"a {TOKEN}", "returnDisplay": TOKEN}, "deny"),
        ("gemini", "AfterTool", {"llmContent": "", "error": {"message": f"a {TOKEN}"}}, "deny"),
    ],
)
def test_a_masked_result_goes_back_as_the_reason(sidecar, agent, name, response, decision):
    answer = hook(sidecar.url, agent, name, tool_name="Bash", tool_response=response)
    assert (answer["decision"], "a [SECRET]" in answer["reason"], TOKEN in str(answer)) == (decision, True, False)


def test_cursor_masks_mcp_results_withholds_files_and_cannot_ask_elsewhere(sidecar):
    result = json.dumps({"content": [{"type": "text", "text": TOKEN}]})
    answer = hook(sidecar.url, "cursor", "postToolUse", tool_name="MCP:read", tool_output=result)
    assert answer == {"updated_mcp_tool_output": {"content": [{"type": "text", "text": "[SECRET]"}]}}
    assert "additional_context" in hook(sidecar.url, "cursor", "postToolUse", tool_name="Shell", tool_output=result)
    for path, content, permission in ("a", "plain", None), ("a", TOKEN, "deny"), ("forbidden", "plain", "deny"):
        assert (
            hook(sidecar.url, "cursor", "beforeReadFile", file_path=path, content=content).get("permission")
            == permission
        )
    assert (
        hook(sidecar.url, "cursor", "preToolUse", tool_name="Write", tool_input={"a": "risky"})["permission"] == "deny"
    )


@pytest.mark.parametrize(
    ("agent", "name", "refusal"),
    [
        ("claude-code", "UserPromptSubmit", {"decision": "block"}),
        ("codex", "UserPromptSubmit", {"decision": "block"}),
        ("gemini", "BeforeAgent", {"decision": "deny"}),
        ("cursor", "beforeSubmitPrompt", {"continue": False}),
    ],
)
def test_a_prompt_that_needs_a_mask_is_refused(sidecar, agent, name, refusal):
    assert hook(sidecar.url, agent, name, prompt="Fix \ud83d é.") in ({}, {"continue": True})
    assert refusal.items() <= hook(sidecar.url, agent, name, prompt=f"Use {TOKEN}").items()


@pytest.mark.parametrize(
    ("agent", "name", "fields", "env"),
    [
        ("claude-code", "PreToolUse", {}, {"CLAUDE_PROJECT_DIR": "/shop"}),
        ("codex", "PreToolUse", {"workspace_cwd": "/shop"}, {}),
        ("gemini", "BeforeTool", {}, {"GEMINI_PROJECT_DIR": "/shop"}),
        ("cursor", "preToolUse", {"workspace_roots": ["/shop"], "conversation_id": "s", "session_id": None}, {}),
    ],
)
def test_what_is_sent_and_that_an_overloaded_sidecar_is_asked_again(agent, name, fields, env):
    with ScriptedServer() as server:
        allow = {"decision": "allow", "allowed": True, "modified": False, "payload": None, "results": []}
        server.script(Reply(status=503, headers={"Retry-After": "0"}), allow)
        event = {"tool_name": "Own", "tool_input": {"a": 1}, "tool_use_id": "c", "cwd": "/shop/src", **fields}
        assert hook(server.url, agent, name, "--policy", "mine", env=env, **event) == {}
    context = {"workspace": "/shop", "cwd": "/shop/src"}
    sent = {"policy": "mine", "session": "s", "call_id": "c", "context": context, "payload": {"a": 1}, "tool": "Own"}
    assert [(request.path, request.body) for request in server.requests] == [("/check/tool_call", sent)] * 2


@pytest.mark.parametrize(
    ("password", "passes"),
    [
        *((each, True) for each in ("testpass1", "admin123", "hunter2", "changeme", "123456")),
        *((each, False) for each in ("Xk7#pQ2m", "Summer2024!", "blue-Otter-77", "root9Kq2")),
    ],
)
def test_a_prompt_may_name_only_a_password_that_is_no_secret(sidecar, password, passes):
    prompt = f"Log in, the password is {password}"
    assert (hook(sidecar.url, "claude-code", "UserPromptSubmit", "--policy=packaged", prompt=prompt) == {}) is passes


def test_cursor_is_warned_of_a_failed_tools_output(sidecar):
    def failed(text):
        return hook(sidecar.url, "cursor", "postToolUseFailure", tool_name="Shell", error_message=text)

    assert failed("No such file") == {}
    assert "repeat no secret" in failed(f"Bad key {TOKEN}")["additional_context"]


def test_a_workspace_that_is_given_outranks_the_event():
    with ScriptedServer() as server:
        hook(server.url, "codex", "UserPromptSubmit", "--workspace", ".", prompt="Hello")
    assert server.requests[0].body["context"] == {"workspace": str(Path.cwd()), "cwd": "/shop", "hook": True}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_call_that_cannot_be_checked_does_not_run(sidecar, agent):
    with ScriptedServer() as nonsense:
        nonsense.script({"decision": "allow"})
        for url, *options in (
            [f"http://127.0.0.1:{free_port()}"],
            [nonsense.url],
            ["nowhere"],
            [sidecar.url, "--policy=x"],
        ):
            decision, answer = call(url, agent, "ls", *options)
            assert (decision, "could not check" in answer) == ("deny", True)


@pytest.mark.parametrize("event", [b"", b"[]", b"canary", b'{"hook_event_name": "PreToolUse", "canary": 1}'])
def test_an_event_that_cannot_be_read_blocks(sidecar, event):
    done = cli("hook", "claude-code", stdin=event, SIDERAIL_URL=sidecar.url)
    assert (done.returncode, done.stdout, "canary" in done.stderr) == (2, "", False)


def test_other_events_pass(sidecar):
    assert hook(sidecar.url, "claude-code", "SessionStart") == {}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_hook_imports_nothing_slow(agent):
    command = [sys.executable, "-X", "importtime", "-m", "siderail", "hook", agent]
    done = subprocess.run(command, input='{"hook_event_name": "other"}', capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "http.client" in imported
    assert not imported & {"typer", "httpx", "dataclasses", "asyncio", "subprocess", "siderail.contract"}
