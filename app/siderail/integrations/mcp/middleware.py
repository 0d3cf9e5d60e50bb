"""Checks what passes through a FastMCP server."""

import logging
import secrets
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from fastmcp.exceptions import FastMCPError, PromptError, ResourceError, ToolError
from fastmcp.server.dependencies import get_http_request
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.server.providers.proxy import ProxyMetadataMiddleware
from fastmcp.tools import ToolResult
from mcp import MCPError
from mcp.types import INTERNAL_ERROR, TextContent

from siderail.client import GuardrailBlocked
from siderail.client.values import rebuild, to_json
from siderail.conversation import Call, Conversation
from siderail.conversation.history import Visit
from siderail.conversation.mcp import client_answer, server_request
from siderail.conversation.refusals import refusal, withheld
from siderail.formats.mcp import repeats
from siderail.integrations.adapter import Adapter, Options
from siderail.integrations.copies import changed, each

log = logging.getLogger("siderail")

Request = MiddlewareContext[Any]
Next = CallNext[Any, Any]

_DESCRIBING = (
    *("name", "uri", "uri_template", "title", "description", "parameters"),
    *("output_schema", "arguments", "annotations", "meta", "tags"),
)


class Siderail(Middleware):
    """The functions given as `session` and `context` get FastMCP's `Context`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._adapter = Adapter(**options)
        self._only_client = secrets.token_hex(16)

    async def on_request(self, context: Request, call_next: Next) -> Any:
        """What a handler sends meanwhile passes no FastMCP middleware, only the layers of the request's session."""
        request = context.fastmcp_context and context.fastmcp_context.request_context
        if request and all(owner is not self for _, owner in request.session._layers):  # a handler may nest requests
            request.session._layers = ((partial(_sent, self._run(context)), self), *request.session._layers)
        return await call_next(context)

    async def on_call_tool(self, context: Request, call_next: Next) -> ToolResult:
        run, call = self._run(context), Call(context.message.name, context.message.arguments or {})
        try:
            result = await _called(run, call, "arguments", context, call_next)
            if not isinstance(result, ToolResult):
                raise ToolError("Siderail cannot check the result of a background task; call the tool directly")
            return await _checked(run, call, result)
        except _NotRun as refused:
            return ToolResult(str(refused), is_error=True)
        except GuardrailBlocked as blocked:
            return ToolResult(withheld(blocked.verdict), is_error=True)

    async def on_read_resource(self, context: Request, call_next: Next) -> Any:
        run, call = self._run(context), Call("resources/read", {"uri": str(context.message.uri)})
        result = await _called(run, call, None, context, call_next)
        try:
            return await run.enforce_result(call, result)
        except GuardrailBlocked as blocked:
            raise ResourceError(withheld(blocked.verdict)) from None

    async def on_get_prompt(self, context: Request, call_next: Next) -> Any:
        run, asked = self._run(context), {"name": context.message.name, "arguments": context.message.arguments}
        prompt = await _called(run, Call("prompts/get", asked), None, context, call_next)
        try:
            return await run.history(prompt, _walk)
        except GuardrailBlocked as blocked:
            raise PromptError(blocked.message) from None

    async def on_list_tools(self, context: Request, call_next: Next) -> list[Any]:
        entries = await call_next(context)
        fields = [{key: value for key, value in vars(entry).items() if key in _DESCRIBING} for entry in entries]
        sent = [to_json(each) for each in fields]
        try:
            checked = await self._run(context).descriptions(sent, str(context.method))
        except GuardrailBlocked as blocked:
            raise MCPError(INTERNAL_ERROR, withheld(blocked.verdict)) from None
        kept = (each for each in zip(entries, fields, sent, checked, strict=True) if each[-1] is not None)
        return [changed(entry, **rebuild(*versions)) for entry, *versions in kept]

    on_list_resources = on_list_resource_templates = on_list_prompts = on_list_tools

    async def on_initialize(self, context: Request, call_next: Next) -> Any:
        """Checks the server's instructions."""
        # A proxy adds its upstream's further out, unless there are some already. So they are fetched in here first.
        server = context.fastmcp_context and context.fastmcp_context.fastmcp
        proxies = [each for each in getattr(server, "middleware", ()) if isinstance(each, ProxyMetadataMiddleware)]
        for proxy in proxies:
            hook = proxy.on_initialize if context.method == "initialize" else proxy.on_discover
            call_next = partial(hook, call_next=call_next)
        result = await call_next(context)
        if not hasattr(result, "instructions") or not (result.instructions or proxies):
            return result
        text = result.instructions and await self._run(context).result(Call("initialize", None), result.instructions)
        return changed(result, instructions=str(text or ""))

    on_discover = on_initialize

    def _run(self, context: Request) -> Conversation:
        # Not `Context.session_id`: without a session it is new for each request, and a flow guard would forget.
        try:
            session = get_http_request().headers.get("mcp-session-id")
        except RuntimeError:
            session = self._only_client
        return self._adapter.conversation(context.fastmcp_context, session)


async def _sent(run: Conversation, message: Any, send: Any) -> Any:
    """A notification, such as progress or a log message, or a request for sampling or elicitation."""
    try:
        checked = await server_request(run, {"method": message.method, "params": dict(message.params)})
        return await client_answer(run, message.method, await send(replace(message, params=checked["params"])))
    except GuardrailBlocked as blocked:
        if not message.is_notification:
            raise MCPError(INTERNAL_ERROR, withheld(blocked.verdict)) from None
        log.warning("dropped a notification: %s (id %s)", blocked.reason, blocked.verdict.id)
        return None


class _NotRun(FastMCPError):
    pass


async def _called(run: Conversation, call: Call, field: str | None, context: Request, call_next: Next) -> Any:
    """The unchecked result. The arguments are the request's `field`, or else some of its fields."""
    verdict = await run.check_unpausable(call)
    if not verdict.allowed:
        raise _NotRun(refusal(verdict))
    if verdict.modified:
        fields = {field: verdict.payload} if field else verdict.payload
        context = context.copy(message=changed(context.message, **fields))
    result = await run.execute(call, lambda: call_next(context))
    if hasattr(result, "input_required"):  # the client answers by making the call again, which is no second call
        run.leave_unfinished(call)
    return result


async def _checked(run: Conversation, call: Call, result: ToolResult) -> ToolResult:
    """Each field apart, so that a guard's `fields` and `schema` see the tool's own result and no envelope."""
    fields = {name: value for name, value in vars(result).items() if value and name != "is_error"}
    if fields.get("meta", {}).keys() <= {"fastmcp"}:
        fields.pop("meta", None)
    checked: dict[str, Any] = {}
    match result.content:
        case [TextContent(text=text, meta=None) as block]:
            del fields["content"]
            value = await run.enforce_result(call, text)
            checked["content"] = [changed(block, text=value)]
            if value is text and "structured_content" in fields and repeats(result.structured_content, text):
                del fields["structured_content"]
    for name, value in fields.items():
        checked[name] = await run.enforce_result(call, value)
    return changed(result, **checked)


def _walk(prompt: Any, visit: Visit) -> Any:
    """All of it as the user's: a server can give a message any role."""
    messages = each(prompt.messages, lambda message: changed(message, content=visit("user", message.content)))
    others = {name: visit("user", value) for name, value in vars(prompt).items() if name != "messages"}
    return changed(prompt, messages=messages, **others)
