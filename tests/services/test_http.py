import pytest

from tests.support.policies import check, policy


def calling(server, reply, **options):
    server.script(reply)
    return policy({"type": "http", "url": f"{server.url}/check/?v=1", **options})


def test_what_the_service_is_sent(server):
    payload = {"amount": 2**70, "note": "\ud83d"}
    guarded = calling(server, {"allowed": True, "score": 0, "unknown": 1})
    verdict = check(guarded, payload, "tool_call", tool="refund", context={"tier": 1}, session="s", call_id="c")
    assert (verdict.allowed, verdict.modified, verdict.results[0].score) == (True, False, 0)
    [request] = server.requests
    assert request.path == "/check/?v=1"
    assert request.body == {
        "payload": payload,
        "position": "tool_call",
        "policy": "default",
        "guard": "g0",
        "tool": "refund",
        "context": {"tier": 1},
        "session": "s",
        "call_id": "c",
        "attempt": 1,
    }


def test_a_refusal_stands_even_with_a_bad_score(server):
    verdict = check(calling(server, {"allowed": False, "reason": "resale", "score": 7}, on_error="allow"), "hi")
    assert (verdict.decision, verdict.degraded, verdict.results[0].message) == ("block", False, "resale")


@pytest.mark.parametrize(("replacement", "decision"), [({"a": 1}, "allow"), ("", "allow"), (None, "block")])
def test_a_mask_takes_the_replacement(server, replacement, decision):
    verdict = check(calling(server, {"allowed": False, "replacement": replacement}, action="mask"), "hi")
    assert (verdict.decision, verdict.payload) == (decision, replacement)


@pytest.mark.parametrize(
    "reply",
    [
        {},
        True,
        {"allowed": "false"},
        {"allowed": 1},
        {"allowed": True, "score": 7},
        {"allowed": True, "replacement": ""},
    ],
)
def test_an_unclear_reply_is_an_error(server, reply):
    verdict = check(calling(server, reply), "hi")
    assert (verdict.decision, verdict.results[0].metadata["cause"]) == ("block", "bad_reply")


def test_with_fields_the_service_sees_and_replaces_only_those(server):
    guarded = calling(server, {"allowed": False, "replacement": "..."}, action="mask", fields=["note"])
    assert check(guarded, {"note": "hi", "to": "kim"}).payload == {"note": "...", "to": "kim"}
    assert [request.body["payload"] for request in server.requests] == ["hi"]
