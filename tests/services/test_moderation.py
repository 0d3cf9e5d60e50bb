import pytest

from tests.support.policies import check, policy, refusal


def rated(hate=0.1, violence=0.2, **changes):
    scores = {"hate": hate, "violence": violence, "illicit": 0}
    flags = {"hate": hate > 0.5, "violence": violence > 0.5, "illicit": None}
    return {"results": [{"flagged": any(flags.values()), "categories": flags, "category_scores": scores, **changes}]}


def moderated(server, reply, **options):
    server.script(reply)
    return policy({"type": "moderation", "base_url": f"{server.url}/v1", **options})


@pytest.mark.parametrize(
    ("reply", "options", "reason", "score"),
    [
        (rated(), {}, None, 0.2),
        (rated(hate=0.9), {}, "found hate", 0.9),
        (rated(hate=0.9), {"categories": "violence"}, None, 0.2),
        (rated(hate=0.9), {"threshold": 0.95}, None, 0.9),
        (rated(), {"threshold": 0.2}, "found violence", 0.2),
        (rated(violence=0.6), {"thresholds": {"hate": 0.1}}, "found hate, violence", 0.6),
        (rated(flagged=True), {}, "the endpoint flagged the text", None),
        ({"results": [{"flagged": False}]}, {}, None, None),
        ({"results": [{"categories": {"pii": True}}]}, {}, "found pii", None),
    ],
)
def test_what_fails(server, reply, options, reason, score):
    [result] = check(moderated(server, reply, **options), "text").results
    assert (result.passed, result.errored, result.message, result.score) == (reason is None, False, reason, score)


@pytest.mark.parametrize(
    ("reply", "options"),
    [
        ({"results": []}, {}),
        ({"results": [{}]}, {}),
        (rated(flagged="false"), {}),
        (rated(flagged=None), {}),
        (rated(hate=0.9, flagged=False), {}),
        (rated(hate=-1), {}),
        (rated(hate=float("nan")), {}),
        (rated(categories=["hate"]), {}),
        (rated(), {"categories": "haet"}),
        (rated(), {"categories": "illicit"}),
        (rated(), {"thresholds": {"haet": 0.1}}),
        (rated(category_scores={"hate": 0}), {"threshold": 0.5}),
        ({"results": [{"flagged": False}]}, {"threshold": 0.5}),
    ],
)
def test_an_unclear_reply_or_an_unrated_category_is_an_error(server, reply, options):
    [result] = check(moderated(server, reply, **options), "text").results
    assert (result.passed, result.metadata["cause"]) == (False, "bad_reply")


def test_the_end_of_a_long_text_is_sent(server):
    guarded = moderated(server, lambda request: rated(hate=int("rude" in request.body["input"])), model="m")
    assert not check(guarded, {"notes": ["Kind words. " * 2000, "rude"]}).allowed
    assert {(request.path, request.body["model"]) for request in server.requests} == {("/v1/moderations", "m")}


def test_there_is_no_default_endpoint():
    assert "`base_url` is required" in refusal({"type": "moderation"})
