import pytest

from tests.support.policies import check, policy

CEILING = policy({"type": "rule", "require": "args.amount <= context.ceiling"})


def refund(payload):
    return check(CEILING, payload, "tool_call", context={"ceiling": 50})


@pytest.mark.parametrize("payload", [{"amount": 49.5}, {"amount": 50}, '{"amount": 10}'], ids=str)
def test_within_the_rule(payload):
    assert refund(payload).allowed


def test_the_reason_is_the_rule_and_the_message_is_not():
    verdict = refund({"amount": 8123})
    assert (verdict.decision, verdict.degraded) == ("block", False)
    assert "args.amount <= context.ceiling" in verdict.reason
    assert "8123" not in verdict.reason
    assert "ceiling" not in verdict.message


@pytest.mark.parametrize(
    "payload",
    [{}, [], None, {"amount": "9"}, {"amount": True}, '{"amount": 9', '{"amount": NaN}', '{"amount": 90, "amount": 5}'],
    ids=str,
)
def test_doubtful_arguments_are_errors(payload):
    verdict = refund(payload)
    assert (verdict.decision, verdict.degraded) == ("block", True)


def test_a_rule_about_an_unnamed_tool_asks_for_the_name():
    verdict = check(policy({"type": "rule", "require": "tool != 'wipe'"}), {}, "tool_call")
    assert verdict.decision == "block" and "the check has no `tool`" in verdict.reason


def test_a_rule_that_would_loop_too_long_says_so():
    verdict = check(policy({"type": "rule", "require": "args.all(n, n > 0)"}), [1] * 10_001, "tool_call")
    assert verdict.degraded and "10,000 items" in verdict.reason
