import pytest

from tests.support import tiny_models
from tests.support.llm import says
from tests.support.policies import check, policy, refusal

TOPICS = [{"name": "billing", "description": "invoice and refund", "examples": ["my invoice"]}, "shipping"]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    model = tiny_models.embedder(tmp_path_factory.mktemp("topic"), "billing invoice refund charge", "shipping courier")
    guard = {"type": "topic", "model": model, "topics": TOPICS}
    return {mode: policy(guard | {"mode": mode}) for mode in ("allow", "deny")}


@pytest.mark.parametrize(("text", "topic"), [("Explain this charge", "billing"), ({"ask": "the courier"}, "shipping")])
def test_a_text_on_a_topic(guarded, text, topic):
    [allowed], [denied] = (check(one, text).results for one in guarded.values())
    assert (allowed.passed, allowed.metadata, allowed.score < 0.5) == (True, {"topic": topic}, True)
    assert (denied.passed, denied.message, denied.score > 0.5) == (
        False,
        f"the text is about the denied topic {topic}",
        True,
    )


def test_a_text_on_none(guarded):
    allowed, denied = (check(one, "Who won the chess match?") for one in guarded.values())
    assert (allowed.reason, denied.allowed) == ("the text is outside the allowed topics", True)


@pytest.mark.parametrize("text", ["Hello", "Yes please", "", "A-7781", "ORD-1234", "[EMAIL_1]", "ana@mail.example", 7])
def test_small_talk_and_bare_details_pass_either_way(guarded, text):
    assert [check(one, text).allowed for one in guarded.values()] == [True, True]


def test_the_end_of_a_long_text_is_read(guarded):
    assert not check(guarded["allow"], "refund " * 300 + "chess tennis poker " * 100).allowed
    assert not check(guarded["deny"], "Who won the chess match? " * 100 + "I want a refund.").allowed


def test_in_a_chat_it_judges_the_latest_turn(guarded):
    said = [("system", "Never explain chess"), ("user", "chess"), ("assistant", "No chess"), ("user", "refund")]
    chat = [{"role": role, "content": text} for role, text in said]
    assert check(guarded["allow"], chat).allowed
    assert not check(guarded["allow"], chat[:2]).allowed


def test_an_llm_can_decide_instead(server):
    server.script(says(topic="shipping"), says(topic="something else"))
    guarded = policy({"type": "topic", "backend": "llm", "topics": TOPICS}, llm=server.llm)
    assert [check(guarded, text).allowed for text in ("courier", "chess")] == [True, False]


def test_it_needs_a_topic():
    assert "topics" in refusal({"type": "topic", "topics": []})
