import openai
import pytest
from openai.types.moderation import Categories

from tests.support.gateways import INJECTION, TOKEN
from tests.support.llm import ScriptedServer, scores
from tests.support.sidecar import serve
from tests.support.values import EMAIL

STANDARD = {field.alias or name for name, field in Categories.model_fields.items()}


def moderate(sidecar, input_, policy=None, key=TOKEN):
    url = f"{sidecar.url}/gateways/{policy}/v1" if policy else f"{sidecar.url}/v1"
    with openai.OpenAI(
        base_url=url,
        api_key=key,
        http_client=openai.DefaultHttpxClient(trust_env=False),
        _strict_response_validation=True,
    ) as client:
        return [result.to_dict() for result in client.moderations.create(input=input_, model="any").results]


def raised(result):
    return result["flagged"], {name for name, flag in result["categories"].items() if flag}


def test_a_clean_text_has_every_category_and_claims_none_that_was_not_rated(gateway):
    [result] = moderate(gateway, "Where is my order?")
    assert len(STANDARD) == 13 and raised(result) == (False, set())
    assert result["categories"].keys() == result["category_scores"].keys() == STANDARD
    assert result["category_applied_input_types"] == {name: [] for name in STANDARD}


def test_each_string_has_its_result_and_a_mask_flags(gateway):
    results = moderate(gateway, ["", EMAIL, INJECTION])
    assert list(map(raised, results)) == [(False, set()), (True, {"pii"}), (True, {"injection"})]


def test_parts_have_one_result_and_an_image_is_never_checked(gateway):
    hello, image = (
        {"type": "text", "text": "Hello"},
        {"type": "image_url", "image_url": {"url": "https://x.test/a.png"}},
    )
    assert list(map(raised, moderate(gateway, [hello, hello]))) == [(False, set())]
    assert list(map(raised, moderate(gateway, [hello, {"type": "text", "text": EMAIL}]))) == [(True, {"pii"})]
    for input_ in ([hello, image], [image], "data:image/png;base64,AAAA"):
        [result] = moderate(gateway, input_)
        assert raised(result) == (True, {"could_not_check"})
        assert not any("image" in types for types in result["category_applied_input_types"].values())


@pytest.mark.parametrize("policy", ["broken", "lenient", "counted"])
def test_could_not_check_flags(gateway, policy):
    assert list(map(raised, moderate(gateway, "Hello", policy))) == [(True, {"could_not_check"})]


def test_a_warning_and_a_shadow_only_score(gateway):
    [result] = moderate(gateway, "How odd", "watching")
    assert raised(result) == (False, set())
    assert result["category_scores"]["warning"] == result["category_scores"]["shadow"] == 1


def test_refusals_are_errors(gateway):
    with pytest.raises(openai.AuthenticationError):
        moderate(gateway, "Hello", key="wrong")
    with pytest.raises(openai.NotFoundError):
        moderate(gateway, "Hello", "none")
    for input_ in ([], 7, ["a", {"type": "text", "text": "b"}], [{"type": "audio"}], ["a"] * 1001):
        with pytest.raises(openai.UnprocessableEntityError):
            moderate(gateway, input_)


def test_the_standard_categories_follow_the_guards_that_rate_them(tmp_path):
    with ScriptedServer() as judge:
        guards = {
            "safety": {"type": "content_safety", "categories": ["hate", "suicide_self_harm", "privacy"]},
            "tone": {"type": "toxicity", "backend": "llm"},
            "service": {"type": "moderation", "base_url": judge.url},
        }
        policies = {name: {"llm": judge.llm, "guards": [{"name": name, **guard}]} for name, guard in guards.items()}
        with serve(tmp_path, policies) as sidecar:
            judge.script(scores(suicide_self_harm=0.8))
            [result] = moderate(sidecar, "Text", "safety")
            assert raised(result) == (True, {"safety", "self-harm"}) and result["category_scores"]["self-harm"] == 0.8
            rated = {name for name, types in result["category_applied_input_types"].items() if types}
            assert rated == {"safety", "hate", "self-harm"}
            judge.script(scores(score=0.9))
            assert raised(moderate(sidecar, "Text", "tone")[0]) == (True, {"tone", "harassment"})
            judge.script({"results": [{"flagged": True, "categories": {"violence/graphic": True, "hate": False}}]})
            assert raised(moderate(sidecar, "Text", "service")[0]) == (True, {"service", "violence/graphic"})
