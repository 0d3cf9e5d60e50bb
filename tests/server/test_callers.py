"""Several teams on one sidecar."""

import asyncio
import secrets
import time
from contextlib import suppress

import pytest
import yaml

from siderail.caller import Caller, current_caller
from siderail.engine.run.executor import Executor, Observer
from siderail.errors import Refusal
from siderail.policy import PolicyError
from siderail.server.callers import Callers, hashed
from siderail.server.http import admission
from siderail.server.settings import Settings
from tests.support.policies import acheck, policy, write
from tests.support.provider import Provider
from tests.support.sidecar import cli, eventually, serve
from tests.support.values import EMAIL

GUARDS = [
    {"name": "pii", "type": "pii", "action": "mask", "reversible": True, "restore": {"output": True}},
    {"name": "review", "type": "rule", "tools": "refund", "require": "false", "action": "approve"},
    {"name": "calls", "type": "budget", "tools": "search", "limit": 1, "per": "1h"},
    {"name": "web", "type": "flow", "after": "fetch", "tools": "send"},
]
POLICIES = {name: {"guards": [guard | {"timeout": "20s"} for guard in GUARDS]} for name in ("shop", "lab", "both-1")}
TOKENS = {name: secrets.token_hex() for name in ("shop", "lab", "on-call")}


def entry(name, **keys):
    return {"name": name, "tokens": [hashed(TOKENS[name].encode())], **keys}


CALLERS = [entry("shop", policies=["shop", "both-*"]), entry("lab", policies=["lab", "BOTH-1"])]


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    home = tmp_path_factory.mktemp("fleet")
    write(home, {"callers": {"callers": [*CALLERS, entry("on-call", role="reviewer")]}})
    with serve(home, POLICIES, "--callers", home / "callers.yaml", SIDERAIL_REVIEWER_TOKEN="") as sidecar:
        yield sidecar


def send(sidecar, who, path, method="POST", **body):
    headers = {"Authorization": f"Bearer {TOKENS.get(who, who)}"}
    return sidecar.http.request(method, path, json=body or None, headers=headers)


@pytest.fixture
def check(fleet, request):
    def check(who, at, payload, **fields):
        fields = {"policy": "both-1", "session": request.node.name, **fields}
        return send(fleet, who, f"/check/{at}", payload=payload, **fields).json()

    return check


def test_a_caller_uses_only_its_own_policies_on_every_route(fleet):
    assert send(fleet, "lab", "/check/input", payload="hi").json()["policy"] == "lab"
    assert send(fleet, "lab", "/v1/moderations", input="hi").json()["model"] == "siderail/lab"
    for name in "lab", "LAB", "absent", "default":
        answers = [
            send(fleet, "shop", "/check/input", payload="hi", policy=name),
            send(fleet, "shop", "/check/input/stream", payload="hi", policy=name),
            send(fleet, "shop", "/check/input/batch", checks=[{"payload": "hi"}, {"payload": "hi", "policy": name}]),
            send(fleet, "shop", f"/gateways/{name}/v1/moderations", input="hi"),
        ]
        assert {answer.status_code for answer in answers} == {403}
    assert "lab" not in send(fleet, "shop", "/check/input", payload="hi", policy="both-2").json()["detail"]
    assert fleet.metric("siderail_caller_checks_total", caller="lab") >= 2


def test_only_a_callers_token_checks_and_only_a_reviewers_reviews(fleet):
    the_hash = hashed(TOKENS["shop"].encode())
    assert {send(fleet, who, "/check/input", payload="hi").status_code for who in ("on-call", "x", the_hash)} == {401}
    assert fleet.http.post("/check/input", json={"payload": "hi"}).status_code == 401
    assert [send(fleet, who, "/approvals", "GET").status_code for who in ("on-call", "shop", "x")] == [200, 403, 401]


def test_one_session_id_is_two_sessions(fleet, check, request):
    placeholder = check("shop", "input", EMAIL)["payload"]
    assert check("lab", "input", EMAIL)["payload"] != placeholder
    assert check("lab", "output", placeholder)["payload"] == placeholder
    check("shop", "tool_result", "a page", tool="fetch")
    assert [check(who, "tool_call", {}, tool="send")["allowed"] for who in ("lab", "shop")] == [True, False]
    assert [check(who, "tool_call", {}, tool="search")["allowed"] for who in ("shop", "lab", "lab")] == [
        True,
        True,
        False,
    ]
    for who, shown in ("lab", EMAIL), ("shop", placeholder):
        assert send(fleet, who, f"/sessions/{request.node.name}", "DELETE").status_code == 204
        assert check("shop", "output", placeholder)["payload"] == shown


def test_an_approval_is_its_callers_and_names_its_reviewer(fleet, check, request):
    id_ = check("shop", "tool_call", {}, tool="refund")["approval"]["id"]
    assert check("lab", "tool_call", {}, tool="refund")["approval"]["id"] != id_
    send(fleet, "on-call", f"/approvals/{id_}", approve=True, note="by phone")
    review = send(fleet, "on-call", f"/approvals/{id_}", "GET").json()
    assert (review["caller"], review["reviewer"], review["note"]) == ("shop", "on-call", "by phone")
    assert [check(who, "tool_call", {}, tool="refund", approval=id_)["allowed"] for who in ("lab", "shop")] == [
        False,
        True,
    ]
    send(fleet, "shop", f"/sessions/{request.node.name}", "DELETE")
    assert send(fleet, "on-call", f"/approvals/{id_}", "GET").status_code == 404


def test_a_token_is_rotated_and_a_reviewer_added_while_serving(tmp_path):
    def status(token):
        return send(sidecar, token, "/check/input", payload="hi").status_code

    file = write(tmp_path, {"callers": {"callers": CALLERS}}) / "callers.yaml"
    with serve(tmp_path, POLICIES, "--callers", file, SIDERAIL_REVIEWER_TOKEN="") as sidecar:
        assert send(sidecar, "lab", "/check/tool_call", payload={}, tool="refund").json()["decision"] == "block"
        made = cli("token", "shop", "--policy", "shop")
        file.write_text(f"callers:\n{made.stderr}{cli('token', 'anna', '--reviewer').stderr}")
        eventually(lambda: status(made.stdout.strip()) == 200)
        assert status("shop") == 401
        held = send(sidecar, made.stdout.strip(), "/check/tool_call", payload={}, tool="refund")
        assert held.json()["decision"] == "pending"
        file.write_text("callers: [")
        eventually(lambda: sidecar.metric("siderail_policy_stale"))
        assert status(made.stdout.strip()) == 200


@pytest.mark.parametrize(
    ("callers", "says"),
    [
        ([{"name": "a", "tokens": [TOKENS["shop"]]}], r"callers.yaml:4: .*should be `sha256:`"),
        ([{"name": "a", "tokens": [hashed(b"")]}], "empty text"),
        ([entry("shop"), entry("shop") | {"name": "b", "role": "reviewer"}], "`shop` has the same token"),
        ([entry("lab")], "`reviewer` has the same token"),
        ([entry("shop"), entry("on-call") | {"name": "Shop"}], "used twice"),
        ([entry("shop", role="reviewer", policies=["a"])], "remove `policies`"),
        ([entry("shop", role="reviwer")], "did you mean `reviewer`"),
        (None, "should be a list"),
    ],
)
def test_a_bad_file_is_refused_and_no_token_is_quoted(tmp_path, callers, says):
    (tmp_path / "callers.yaml").write_text(yaml.safe_dump({"callers": callers}))
    with pytest.raises(PolicyError, match=says) as caught:
        Callers(Settings(callers=tmp_path / "callers.yaml", reviewer_token=TOKENS["lab"]))
    assert TOKENS["shop"] not in str(caught.value)


async def test_a_caller_leaves_room_for_the_others(monkeypatch):
    monkeypatch.setattr(admission, "MAX_REQUESTS", 64)
    gate, body = admission.Admission(), bytes(10 * 2**20)

    async def receive():
        return {"type": "http.request", "body": body, "more_body": False}

    async def admitted(name, enter):
        current_caller.set(Caller(name, shares=True))
        count = 0
        with suppress(Refusal):
            while True:
                await enter()
                count += 1
        return count

    assert [await admitted(name, lambda: asyncio.sleep(0, gate.enter())) for name in "abc"] == [32, 16, 8]
    assert [await admitted(name, lambda: gate.read(receive, {})) for name in "ab"] == [2, 1]


async def test_in_an_overload_only_the_caller_that_causes_it_is_refused(monkeypatch):
    monkeypatch.setattr(admission, "MAX_BURST", 0.06)
    gate, started = admission.Admission(), time.thread_time()
    current_caller.set(Caller("busy", shares=True))
    with pytest.raises(Refusal):
        while time.thread_time() < started + 5:
            gate.pace()
    current_caller.set(Caller("quiet", shares=True))
    gate.pace()
    current_caller.set(Caller("busy", shares=True))
    with pytest.raises(Refusal):
        gate.pace()


async def test_one_callers_background_guards_do_not_crowd_out_anothers(monkeypatch):
    monkeypatch.setattr("siderail.engine.run.executor.MAX_BACKGROUND", 8)
    finished, observer = [], Observer()
    observer.finished_in_background = lambda run, _: finished.append(run.caller)
    executor, guards = Executor(observers=[observer]), policy({"type": "secrets", "blocking": False, "wait": False})
    for _ in range(2):
        for name in "a" * 9 + "b":
            current_caller.set(Caller(name, shares=True))
            await acheck(guards, "hi", "input", executor)
        await executor.drain()
    assert "".join(finished) == "aaaab" * 2


def test_the_proxy_keeps_callers_apart(tmp_path):
    def ask(who, text, prefix=""):
        body = {"model": "m", "messages": [{"role": "user", "content": text}]}
        headers = {"X-Siderail-Token": TOKENS[who], "X-Siderail-Session": "s"}
        return sidecar.http.post(f"{prefix}/v1/chat/completions", json=body, headers=headers)

    flags = "--callers", write(tmp_path, {"callers": {"callers": CALLERS}}) / "callers.yaml"
    with (
        Provider() as provider,
        serve(tmp_path, POLICIES, *flags, "--openai-upstream", f"{provider.url}/openai/v1") as sidecar,
    ):
        provider.says(["Noted."])
        assert ask("shop", EMAIL).is_success
        provider.says(*[[placeholder := provider.seen[-1].json["messages"][0]["content"]]] * 2)
        answers = [ask(who, "Who am I?").json()["choices"][0]["message"]["content"] for who in ("lab", "shop")]
        assert answers == [placeholder, EMAIL] != [EMAIL, EMAIL]
        assert ask("lab", "hi", "/gateways/shop").status_code == 403
