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
    ],
)
def test_the_reason_speaks_only_of_the_schema(schema, payload, reason):
    verdict = check(policy({"type": "schema", "schema": schema}), payload)
    assert (verdict.reason, verdict.degraded) == (reason, False)


def test_fields_name_what_is_validated():
    guard = policy({"type": "schema", "schema": ORDER, "fields": ["orders.*"]})
    assert check(guard, {"orders": [{"total": 1}], "note": "x"}).allowed
    assert not check(guard, {"orders": [{"total": 1}, {}]}).allowed
