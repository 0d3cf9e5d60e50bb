"""`fields`, `roles` and `scope` on the guards that judge values."""

import json

import pytest

from tests.support.policies import check, policy

FUNCTIONS = {
    "checks.py": """
from siderail import GuardVerdict

def show(payload, check): return repr(payload)
def kind(payload, check): return "bad" not in str(payload)
def hide(payload, check): return "bad" not in str(payload) or GuardVerdict(False, "bad", replacement={"gone": 1})
def shout(payload, check): return GuardVerdict(False, "quiet", replacement=payload.upper())
"""
}
CHAT = [
    {"role": "system", "content": "bad"},
    {"role": "user", "content": "a bad start"},
    {"role": "assistant", "content": None, "tool_calls": []},
    {"role": "user", "content": [{"type": "tool_result", "content": "bad"}, {"type": "text", "text": "hi"}]},
]


def function(name, **options):
    return policy({"type": "code", "function": f"checks:{name}", **options}, files=FUNCTIONS)


@pytest.mark.parametrize("form", [dict, json.dumps])
@pytest.mark.parametrize("value", ["text", 5, 1.5, None, {"b": [1, {"c": '{"d":  1}'}]}, '{"b":  1}'], ids=repr)
def test_a_function_gets_the_fields_value(form, value):
    assert check(function("show", fields=["a"]), form({"a": value, "z": 0}), "tool_call").reason == repr(value)


@pytest.mark.parametrize(
    ("payload", "allowed"),
    [({"a": ["ok", "bad"]}, False), ({"a": ["ok"], "z": "bad"}, True), ({"z": "bad"}, True), ('{"a": ["ok"', False)],
)
def test_every_value_is_judged_and_nothing_else(payload, allowed):
    assert check(function("kind", fields=["a.*"]), payload, "tool_call").allowed is allowed


@pytest.mark.parametrize("form", [dict, json.dumps])
def test_a_replacement_goes_where_the_value_was(form):
    verdict = check(function("hide", fields=["a.*"], action="mask"), form({"a": ["bad", 2, ["bad"]], "z": "bad"}))
    assert verdict.payload == form({"a": [{"gone": 1}, 2, {"gone": 1}], "z": "bad"})


@pytest.mark.parametrize("payload", [{"a": ["x", 5]}, '{"a": ["x"], "z": 1, "z": 2}'], ids=str)
def test_what_was_found_never_passes_unmasked(payload):
    assert check(function("shout", fields=["a.*"], action="mask", on_error="allow"), payload).decision == "block"


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ({"roles": ["user"]}, False),
        ({"roles": ["user"], "scope": "turn"}, True),
        ({"roles": ["tool"], "scope": "turn"}, False),
        ({"roles": ["assistant"]}, True),
        ({"roles": ["assistant"], "fields": ["*.content"]}, True),
        ({"roles": ["tool"], "fields": ["*.content"]}, False),
        ({"roles": ["system"], "fields": ["*.content"]}, False),
    ],
)
def test_roles_choose_what_a_function_is_asked_about(options, allowed):
    assert check(function("kind", **options), CHAT).allowed is allowed
    assert not check(function("kind", **options | {"fields": None}), CHAT, "tool_result").allowed


def test_one_function_serves_text_and_chat():
    guard = function("shout", roles=["user"], action="mask")
    assert check(guard, "hi").payload == "HI"
    assert check(guard, CHAT[:2]).payload == [CHAT[0], {"role": "user", "content": "A BAD START"}]


@pytest.mark.parametrize(("answer", "allowed"), [("{}", True), ("[]", False)])
def test_a_schema_validates_the_turns_answer(answer, allowed):
    guard = policy({"type": "schema", "schema": {"type": "object"}, "scope": "turn"})
    assert check(guard, [*CHAT, {"role": "assistant", "content": answer}], "output").allowed is allowed


@pytest.mark.parametrize("form", [dict, json.dumps])
@pytest.mark.parametrize(
    ("prices", "outcome"), [([1, 5], (True, False)), ([1, 6], (False, False)), ([], (False, True))]
)
def test_a_rule_holds_for_each_value_and_still_sees_all_the_arguments(form, prices, outcome):
    guard = policy({"type": "rule", "fields": ["prices.*"], "require": "payload <= args.most"})
    verdict = check(guard, form({"prices": prices, "most": 5}), "tool_call")
    assert (verdict.allowed, verdict.degraded) == outcome
