"""Where the text is in LangChain's messages."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from langchain.agents.middleware import ModelResponse
from langchain_core.messages import AIMessage
from pydantic import TypeAdapter

from siderail.client import GuardrailBlocked
from siderail.conversation import Answer, Call, CallIds, Conversation
from siderail.conversation.history import Visit
from siderail.integrations.adapter import SESSION_MARK, mark_of
from siderail.integrations.copies import blocks, changed, each

_ROLES = {"human": "user", "ai": "assistant"}


def walk(messages: list[Any], visit: Visit) -> list[Any]:
    def message(item: Any) -> Any:
        role = _ROLES.get(item.type, getattr(item, "role", item.type))
        item = changed(item, content=blocks(item.content, role, visit, item.name if role == "tool" else None))
        if not isinstance(item, AIMessage):
            return item
        return _with_calls(item, each(_calls(item), lambda call: changed(call, args=visit(role, call["args"]))))

    return each(messages, message)  # type: ignore[no-any-return]


async def with_masked_instructions(run: Conversation, message: Any) -> Any:
    async def masked(block: Any) -> Any:
        if isinstance(block, dict):
            return changed(block, text=await run.instructions(block.get("text")))
        return await run.instructions(block)

    content = message.content
    content = [await masked(block) for block in content] if isinstance(content, list) else await masked(content)
    return changed(message, content=content)


def messages_in(state: Any) -> Any:
    return state.get("messages") if isinstance(state, dict) else getattr(state, "messages", None)


def marks(messages: Any) -> Iterator[Any]:
    return (getattr(message, "response_metadata", {}).get(SESSION_MARK) for message in reversed(messages or ()))


def marked(run: Conversation, messages: list[Any]) -> list[Any]:
    """With the run's session in the last message, if the run has no id of its own."""
    if not messages or (mark := mark_of(run)).items() <= messages[-1].response_metadata.items():
        return messages
    return [*messages[:-1], changed(messages[-1], response_metadata=messages[-1].response_metadata | mark)]


def refused(messages: list[Any], blocked: GuardrailBlocked) -> list[Any]:
    """The graph has stored the blocked messages, and they would block every later turn. These replace them."""
    start = max((index + 1 for index, item in enumerate(messages) if isinstance(item, AIMessage)), default=0)
    emptied = [changed(item, content="[BLOCKED]") for item in messages[start:] if item.type != "system"]
    metadata = {"siderail": {"id": blocked.verdict.id, "reason": blocked.reason}}
    return [*emptied, AIMessage(blocked.message or "", response_metadata=metadata)]


async def checked(answer: Answer, response: ModelResponse[Any]) -> ModelResponse[Any]:
    """A structured response repeats the reply's text or one of its tool calls, and the call's receipt repeats it."""
    reply, *others = response.result
    structured = response.structured_response
    whole = str(reply.text)
    reply = await _without_flagged_thinking(answer, reply)
    if (text := await answer.text(whole)) != whole:
        reply = _with_text(reply, text)
        structured = _parsed(answer, structured, text)
    for index, receipt in enumerate(others):
        for call in getattr(reply, "tool_calls", ()):
            if call["id"] != getattr(receipt, "tool_call_id", None):
                continue
            if (arguments := await answer.data(call["args"])) is not call["args"]:
                reply = _with_calls(reply, [call | {"args": arguments} if c is call else c for c in _calls(reply)])
                structured = _parsed(answer, structured, arguments)
                outcome = "The response does not fit its schema." if structured is None else "Response delivered."
                others[index] = changed(receipt, content=outcome)
    return ModelResponse([reply, *others], structured)


async def with_stored_calls(run: Conversation, response: ModelResponse[Any]) -> Any:
    """The reply as the graph may store it. A call that has a receipt is a structured response, and has been checked."""
    reply, *receipts = response.result
    if not isinstance(reply, AIMessage):
        return reply
    answered, ids = {getattr(receipt, "tool_call_id", "") for receipt in receipts}, CallIds()
    calls = [changed(call, id=call["id"] and ids.distinct(call["id"])) for call in _calls(reply)]
    for place, call in enumerate(calls):
        if call["id"] not in answered:
            calls[place] = changed(call, args=await run.stored(Call(call["name"], call["args"], call["id"])))
    return _with_calls(reply, calls)


async def with_shown_calls(run: Conversation, reply: AIMessage) -> AIMessage:
    return _with_calls(reply, [changed(call, args=await run.shown(call["args"], call["id"])) for call in _calls(reply)])


def _parsed(answer: Answer, structured: Any, source: Any) -> Any:
    """The structured response again, from its rewritten source."""
    if structured is None:
        return None
    adapter = TypeAdapter(type(structured))
    with suppress(ValueError):
        return adapter.validate_json(source) if isinstance(source, str) else adapter.validate_python(source)
    raise answer.unwritable()


async def _without_flagged_thinking(answer: Answer, reply: Any) -> Any:
    if isinstance(reply.content, list):
        kept = [block for block in reply.content if await answer.keeps(_thought(block))]
        reply = reply if len(kept) == len(reply.content) else changed(reply, content=kept)
    extras = reply.additional_kwargs
    thoughts = {name: _thought({name: extras[name]}) for name in ("reasoning", "reasoning_content") if name in extras}
    if dropped := [name for name, thought in thoughts.items() if not await answer.keeps(thought)]:
        return changed(reply, additional_kwargs={name: extras[name] for name in extras if name not in dropped})
    return reply


def _thought(block: Any, within: bool = False) -> str:
    """The thinking in a block. Providers nest it in several ways."""
    if isinstance(block, list):
        return "\n".join(filter(None, (_thought(item, within) for item in block)))
    if not isinstance(block, dict):
        return block if within and isinstance(block, str) else ""
    names = ("thinking", "reasoning", "reasoning_content", "summary", *(("text",) if within else ()))
    return _thought([block[name] for name in names if name in block], True)


def _with_text(reply: Any, text: str) -> Any:
    content: Any = text
    if isinstance(reply.content, list):
        rewritten = iter([{"type": "text", "text": text}])
        content = each(
            reply.content,
            lambda block: next(rewritten, None) if isinstance(block, str) or block.get("type") == "text" else block,
        )
    extras = {name: value for name, value in reply.additional_kwargs.items() if name != "parsed"}
    metadata = {name: value for name, value in reply.response_metadata.items() if name != "logprobs"}
    return changed(reply, content=content, additional_kwargs=extras, response_metadata=metadata)


def _calls(reply: AIMessage) -> list[Any]:
    """The arguments of an invalid call are text, which the model reads again too."""
    return [*reply.tool_calls, *reply.invalid_tool_calls]


def _with_calls(reply: AIMessage, calls: list[Any]) -> AIMessage:
    """Providers keep their own copy of each call, among the content or the extras."""
    if calls == _calls(reply):
        return reply
    arguments = {call["id"]: call["args"] for call in calls}

    def block(item: Any) -> Any:
        if not isinstance(item, dict) or (id_ := item.get("call_id") or item.get("id")) not in arguments:
            return item
        new, text = arguments[id_], _as_text(arguments[id_])
        copies = {"input": new, "args": new, "arguments": text, "partial_json": text}
        return item | {name: value for name, value in copies.items() if name in item}

    content = each(reply.content, block) if isinstance(reply.content, list) else reply.content
    extras = {name: value for name, value in reply.additional_kwargs.items() if name not in _CALL_COPIES}
    valid = len(reply.tool_calls)
    invalid = [call | {"args": _as_text(call["args"])} for call in calls[valid:]]
    return changed(
        reply, tool_calls=calls[:valid], invalid_tool_calls=invalid, content=content, additional_kwargs=extras
    )


def _as_text(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


_CALL_COPIES = ("tool_calls", "function_call")
