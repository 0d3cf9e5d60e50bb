"""Checks the text that an MCP server sends, and what a client answers it. Each function raises `GuardrailBlocked`."""

from collections.abc import Callable
from typing import Any

from siderail.conversation.checker import Call
from siderail.conversation.conversation import Conversation
from siderail.conversation.refusals import payload_of, type_checked
from siderail.formats import mcp

Fields = dict[str, Any]
Fits = Callable[[Fields], bool]


async def from_server(conversation: Conversation, call: Call, fields: Fields, fits: Fits = lambda _: True) -> Fields:
    """A result, an error, or the parameters of a request or a notification. It counts as a result of `call`.

    `fits` says whether structured content fits the tool's output schema.
    """
    checked, rest = dict(fields), {key: value for key, value in fields.items() if not mcp.is_protocol(key)}
    if (text := mcp.lone_text(rest.get("content"))) is not None:
        del rest["content"]
        checked["content"] = [{"type": "text", "text": (new := await conversation.enforce_result(call, text))}]
        if new is text and mcp.repeats(rest.get("structuredContent"), text):
            rest.pop("structuredContent", None)
    if "structuredContent" in rest:
        checked["structuredContent"] = await _structured(conversation, call, rest.pop("structuredContent"), fits)
    for key in [key for key in rest if key in mcp.DATA]:
        checked[key] = await conversation.enforce_result(call, rest.pop(key))
    for key in [key for key in rest if key in ("_meta", "task", "result", "error") and isinstance(rest[key], dict)]:
        checked[key] = await from_server(conversation, call, rest.pop(key))
    if isinstance(rest.get("inputRequests"), dict):
        requests = rest.pop("inputRequests")
        checked["inputRequests"] = {key: await server_request(conversation, each) for key, each in requests.items()}
    if rest := {key: value for key, value in rest.items() if value and not isinstance(value, int | float)}:
        checked |= await conversation.description(rest, call.tool)
    return checked


async def _structured(conversation: Conversation, call: Call, content: Any, fits: Fits) -> Any:
    """A mask may change a key, or turn a number into text, as long as the client will still accept the result."""
    verdict = await conversation.check_result(call, content)
    typed = type_checked(verdict, content)
    is_accepted = typed is not verdict and isinstance(verdict.payload, dict) and fits(verdict.payload)
    return payload_of(verdict if is_accepted else typed)


async def server_request(conversation: Conversation, request: Any) -> Any:
    """One for sampling, elicitation or roots, or a notification."""
    if not (isinstance(request, dict) and isinstance(params := request.get("params"), dict)):
        return request
    checked = await from_server(conversation, Call(method := str(request.get("method")), None), params)
    if method == "elicitation/create":
        # A person reads these, and needs the real values. A mask would break the link.
        checked |= {key: params[key] for key in ("url",) if key in params}
        if checked.get("message") != params.get("message"):
            checked["message"] = await conversation.enforce("output", checked["message"])
    return request | {"params": checked}


async def client_answer(conversation: Conversation, method: str | None, answer: Any) -> Any:
    """What the model or the user answered a server goes to that server, so it is checked like a call's arguments."""
    if not (isinstance(answer, dict) and answer.get("content")):
        return answer
    return answer | {"content": payload_of(await conversation.check_unpausable(Call(method, answer["content"])))}
