import json

import pytest

from tests.support.policies import check, policy

ORDER = {
    "type": "object",
    "required": ["total"],
    "properties": {"total": {"type": "number", "maximum": 100}},
    "additionalProperties": {"type": "integer"},
}


@pytest.mark.parametrize(
    ("schema", "payload", "reason"),
    [
        (ORDER, {"total": 10**2}, None),
        (ORDER, '{"total": 10.50}', None),
        (ORDER, {}, "the value lacks `total`"),
        (ORDER, {"total": 10**30}, "total breaks `maximum: 100`"),
        (ORDER, {"total": 1, "private-key": "private-\ud83d"}, 'additionalProperties breaks `type: "integer"`'),
        (ORDER, '{"total": 900, "total": 1}', "not valid JSON: an object repeats a key"),
        (True, "[1]", None),
        (True, "private", "not valid JSON: Expecting value at character 0"),
        ({"type": "string", "maxLength": 3}, "123", None),
        ({"enum": ["yes", "no"]}, "yes", None),
        ({"maxLength": 5}, "hello", None),
        ({"pattern": "^a"}, "123", 'the value breaks `pattern: "^a"`'),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, "hello", None),
        ({"required": ["a"]}, "hello", "not valid JSON: Expecting value at character 0"),
    ],
)
def test_the_reason_speaks_only_of_the_schema(schema, payload, reason):
    verdict = check(policy({"type": "schema", "schema": schema}), payload)
    assert (verdict.reason, verdict.degraded) == (reason, False)


def test_fields_name_what_is_validated():
    guard = policy({"type": "schema", "schema": ORDER, "fields": ["orders.*"]})
    assert check(guard, {"orders": [{"total": 1}], "note": "x"}).allowed
    assert not check(guard, {"orders": [{"total": 1}, {}]}).allowed


@pytest.mark.parametrize("form", [dict, json.dumps])
@pytest.mark.parametrize(
    ("schema", "value", "allowed"),
    [
        (ORDER, {"total": 1.5}, True),
        (ORDER, '{"total": 1.5}', True),
        (ORDER, {"total": 101}, False),
        ({"type": "array", "items": {"type": "integer"}}, [1, 2], True),
        ({"type": "string"}, 5, False),
        ({"type": "integer"}, 5, True),
        ({"type": "integer"}, "5", False),
    ],
)
def test_a_field_keeps_its_type_however_the_arguments_are_sent(form, schema, value, allowed):
    verdict = check(policy({"type": "schema", "schema": schema, "fields": ["a"]}), form({"a": value}), "tool_call")
    assert (verdict.allowed, verdict.degraded) == (allowed, False)
