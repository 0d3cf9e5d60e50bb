import random

import pytest

from siderail import formats

ARGS = {"order": "A-1"}
TEXT = '{"order": "A-1"}'
CHAT_CALL = {"id": "c", "type": "function", "function": {"name": "refund", "arguments": TEXT}}

EXCHANGES = {
    "openai": [
        {"role": "assistant", "content": None, "tool_calls": [CHAT_CALL]},
        {"role": "tool", "tool_call_id": "c", "content": "done"},
    ],
    "openai functions": [
        {"role": "assistant", "function_call": {"name": "refund", "arguments": TEXT}},
        {"role": "function", "name": "refund", "content": "done"},
    ],
    "responses": [
        {"type": "function_call", "call_id": "c", "name": "refund", "arguments": TEXT},
        {"type": "function_call_output", "call_id": "c", "output": [{"type": "input_text", "text": "done"}]},
    ],
    "responses custom": [
        {"type": "custom_tool_call", "call_id": "c", "name": "refund", "input": TEXT},
        {"type": "custom_tool_call_output", "call_id": "c", "output": "done"},
    ],
    "anthropic": [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "refund", "input": ARGS}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "done"}]},
    ],
    "gemini": [
        {"role": "model", "parts": [{"functionCall": {"name": "refund", "args": ARGS}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "refund", "response": "done"}}]},
    ],
    "gemini snake case": [
        {"role": "model", "parts": [{"text": None, "function_call": {"name": "refund", "args": ARGS}}]},
        {"role": "user", "parts": [{"function_response": {"name": "refund", "response": "done"}}]},
    ],
    "bedrock": [
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "c", "name": "refund", "input": ARGS}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "c", "content": [{"json": "done"}]}}]},
    ],
    "ollama": [
        {"role": "assistant", "tool_calls": [{"function": {"name": "refund", "arguments": ARGS}}]},
        {"role": "tool", "tool_name": "refund", "content": "done"},
    ],
}


@pytest.mark.parametrize("chat", EXCHANGES.values(), ids=EXCHANGES)
def test_a_result_is_linked_to_its_call(chat):
    call, result = formats.parts(chat)
    assert (call.kind, call.role, call.name) == ("call", "assistant", "refund")
    assert call.value in (ARGS, TEXT)
    assert formats.value_at(chat, call.path) == call.value
    assert (result.kind, result.role, result.name, result.value) == ("result", "tool", "refund", "done")
    assert result.call is call
    assert formats.results(formats.with_values(chat, {result.path: "new"}))[0].value == "new"
    assert formats.calls(formats.without(chat, [call.block])) == []


@pytest.mark.parametrize(
    "answer",
    [
        {"choices": [{"message": EXCHANGES["openai"][0]}]},
        {"output": [{"type": "reasoning", "summary": []}, EXCHANGES["responses"][0]]},
        {"type": "message", **EXCHANGES["anthropic"][0]},
        EXCHANGES["anthropic"][0]["content"],
        [CHAT_CALL],
        {"candidates": [{"content": EXCHANGES["gemini"][0]}]},
        {"output": {"message": EXCHANGES["bedrock"][0]}},
        {"message": EXCHANGES["ollama"][0]},
    ],
)
def test_calls_are_found_in_whole_answers(answer):
    (call,) = formats.calls(answer)
    assert call.name == "refund"
    assert formats.value_at(answer, call.path) in (ARGS, TEXT)


def test_a_hosted_call_is_not_the_applications():
    item = {"type": "mcp_call", "id": "m", "name": "search", "arguments": "{}", "output": "found"}
    assert formats.calls([item]) == []
    assert [(part.name, part.value, part.hosted) for part in formats.results([item])] == [("search", "found", True)]


def test_a_built_in_tool_of_the_future_is_still_a_call():
    item = {"type": "teleport_call", "call_id": "c", "to": "Mars"}
    assert [(part.name, part.value) for part in formats.calls({"output": [item]})] == [("teleport", item)]


def test_repeated_ids_are_paired_in_order():
    def reply(*names):
        calls = [{"id": "0", "type": "function", "function": {"name": name, "arguments": "{}"}} for name in names]
        return {"role": "assistant", "tool_calls": calls}

    result = {"role": "tool", "tool_call_id": "0", "content": "x"}
    chat = [reply("a", "b", "unanswered"), result, result, reply("c"), result]
    assert [part.name for part in formats.results(chat)] == ["a", "b", "c"]


def test_a_change_shares_what_it_does_not_touch():
    chat = EXCHANGES["anthropic"]
    changed = formats.with_values(chat, {(1, "content", 0, "content"): "new"})
    assert changed[0] is chat[0]
    assert chat[1]["content"][0]["content"] == "done"


def test_any_json_can_be_read_and_rewritten():
    rng = random.Random(1)
    words = [*formats.shapes.BLOCKS, *formats.shapes.WRAPPED, *formats.shapes.ITEMS, *formats.shapes.ROLES]
    keys = ["role", "type", "content", "parts", "tool_calls", "output", "id", "name"] * 8 + words

    def value(depth):
        roll = rng.random()
        if depth == 0 or roll < 0.3:
            return rng.choice([None, 1, True, "", *words])
        if roll < 0.55:
            return [value(depth - 1) for _ in range(rng.randrange(3))]
        return {rng.choice(keys): value(depth - 1) for _ in range(rng.randrange(4))}

    for _ in range(5000):
        chat = [{"role": rng.choice(["user", "tool", "model"]), rng.choice(keys): value(4)}, {"type": value(0)}]
        for part in formats.parts(chat):
            if part.value:
                assert formats.value_at(formats.with_values(chat, {part.path: "new"}), part.path) == "new"


def test_a_turn_starts_with_a_reply_and_a_prefill_starts_none():
    user, reply = {"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}
    call, result = {"type": "function_call", "call_id": "c"}, {"type": "function_call_output", "call_id": "c"}
    chat = [user, reply, call, result, reply, user, reply]
    assert formats.replies(chat) == [range(1, 3), range(4, 5), range(6, 7)]
    assert formats.turns(chat) == [range(1), range(1, 4), range(4, 7)]
