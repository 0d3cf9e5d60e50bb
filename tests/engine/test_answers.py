"""Tool calls inside a whole answer are judged as calls."""

import json

import pytest

from siderail.engine.run.executor import Executor
from tests.support.policies import acheck, check, policy
from tests.support.values import CARD, EMAIL

CEILING = {"type": "rule", "tools": ["refund"], "require": "args.amount <= 50"}
BUDGET = {"type": "budget", "amount": "args.amount", "limit": 100, "per": "1h"}


def openai(*arguments, text=None):
    calls = [
        {"id": "c", "type": "function", "function": {"name": "refund", "arguments": json.dumps(one)}}
        for one in arguments
    ]
    return {"role": "assistant", "content": text, "tool_calls": calls}


SHAPES = [
    openai,
    lambda one: {"choices": [{"message": openai(one)}]},
    lambda one: [{"type": "function_call", "call_id": "c", "name": "refund", "arguments": json.dumps(one)}],
    lambda one: {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "refund", "input": one}]},
    lambda one: {"role": "model", "parts": [{"functionCall": {"name": "refund", "args": one}}]},
    lambda one: {"role": "assistant", "content": [{"toolUse": {"toolUseId": "c", "name": "refund", "input": one}}]},
]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_call_meets_the_tool_rules_and_not_the_outputs_masks(shape):
    guards = policy(CEILING, extends="default")
    assert check(guards, shape({"amount": 9000}), "output").decision == "block"
    verdict = check(guards, answer := shape({"amount": 20, "to": EMAIL}), "output")
    assert (verdict.payload, verdict.modified) == (answer, False)


async def test_the_text_is_masked_and_the_call_is_restored():
    guards, executor = policy(extends="default"), Executor()
    mask = (await acheck(guards, EMAIL, "input", executor, session="s")).payload
    verdict = await acheck(guards, openai({"to": mask}, text=f"{mask} {CARD}"), "output", executor, session="s")
    assert verdict.payload == openai({"to": EMAIL}, text=f"{EMAIL} [CARD]")


def test_a_finding_is_located_in_the_whole_answer():
    verdict = check(policy({"type": "pii", "positions": ["tool_call"]}), SHAPES[3]({"to": EMAIL}), "output")
    assert [finding.path for finding in verdict.results[-1].findings] == ["/content/0/input/to"]


def test_an_earlier_call_of_a_history_is_not_judged_again():
    history = [openai({"amount": 80}), {"role": "tool", "tool_call_id": "c", "content": "ok"}, openai({"amount": 20})]
    assert check(policy(CEILING), history, "output").allowed


def test_an_override_takes_the_calls_away():
    guards = policy({"type": "regex", "pattern": "bad", "action": "override", "message": "No."})
    assert check(guards, openai({"amount": 1}, text="bad"), "output").payload == "No."


async def test_the_calls_are_charged_all_or_none():
    guards, executor = policy(BUDGET), Executor()
    answers = [openai({"amount": 60}, {"amount": 61}), openai({"amount": 50}, {"amount": 50}), openai({"amount": 1})]
    allowed = [(await acheck(guards, answer, "output", executor, session="s")).allowed for answer in answers]
    assert allowed == [False, True, False]


@pytest.mark.parametrize("amounts", [[80], [80, 20, 90], [80, 80]])
async def test_the_answer_waits_until_each_call_is_approved_and_goes_ahead_once(amounts):
    guards, executor = policy(CEILING | {"action": "approve"}), Executor()
    answer, approval = openai(*({"amount": amount} for amount in amounts)), None
    for _ in range(sum(amount > 50 for amount in amounts)):
        verdict = await acheck(guards, answer, "output", executor, session="s", approval=approval)
        assert verdict.decision == "pending"
        await executor.approvals.decide(approval := verdict.approval.id, True)
    assert not await acheck(guards, answer, "output", executor, session="s")
    assert (await acheck(guards, answer, "output", executor, session="s", approval=approval)).payload == answer
    await acheck(guards, "done", "tool_result", executor, session="s", call_id="c")
    assert not await acheck(guards, answer, "output", executor, session="s", approval=approval)


async def approved(guards, executor, answer, **fields):
    """Approves each call of the answer, and gives the last approval's id."""
    verdict = await acheck(guards, answer, "output", executor, **fields)
    for review in (await executor.approvals.waiting())[0]:
        await executor.approvals.decide(review.id, True)
    return verdict.approval.id


@pytest.mark.parametrize("wrong", ["made up", "unknown", "of other calls", "of another session", "denied"])
async def test_only_one_of_its_own_approvals_resumes_an_answer(wrong):
    guards, executor = policy(CEILING | {"action": "approve"}), Executor()
    answer = openai({"amount": 80}, {"amount": 90})
    denied = (await acheck(guards, openai({"amount": 70}), "output", executor, session="s")).approval.id
    await executor.approvals.decide(denied, False)
    ids = {
        "made up": "yes",
        "unknown": "apr_" + "0" * 32,
        "of other calls": await approved(guards, executor, openai({"amount": 60}, {"amount": 61}), session="s"),
        "of another session": await approved(guards, executor, answer, session="other"),
        "denied": denied,
    }
    own = await approved(guards, executor, answer, session="s")
    assert (await acheck(guards, answer, "output", executor, session="s", approval=ids[wrong])).decision == "block"
    assert (await acheck(guards, answer, "output", executor, session="s", approval=own)).allowed


async def test_an_answer_whose_verdict_was_lost_is_a_retry_until_its_results_come():
    guards, executor, answer = (
        policy(CEILING | {"action": "approve"}),
        Executor(),
        openai({"amount": 80}, {"amount": 9}),
    )
    answer["tool_calls"][1]["id"] = "d"
    fields = {"session": "s", "approval": await approved(guards, executor, answer, session="s")}
    assert [(await acheck(guards, answer, "output", executor, **fields)).allowed for _ in range(2)] == [True, True]
    await acheck(guards, "done", "tool_result", executor, session="s", call_id="c")
    assert (await acheck(guards, answer, "output", executor, **fields)).decision == "block"
