"""FastMCP middleware, for a server of your own or a proxy in front of someone else's."""

import json
import secrets
from functools import partial
from typing import Any, Unpack

from siderail.integrations._extras import extra

with extra("mcp"):
    from fastmcp.exceptions import FastMCPError, PromptError, ResourceError, ToolError
    from fastmcp.server.dependencies import get_http_request
    from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
    from fastmcp.server.providers.proxy import ProxyMetadataMiddleware
    from fastmcp.tools import ToolResult
    from mcp.types import TextContent

from siderail.client import GuardrailBlocked
from siderail.integrations._core import Guard, Options, Run
from siderail.integrations._history import Visit, changed, each
from siderail.integrations._mcp_listings import listed
from siderail.integrations._refusals import refusal, withheld

Request = MiddlewareContext[Any]
Next = CallNext[Any, Any]


class Siderail(Middleware):
    """The functions given as `session` and `context` get FastMCP's `Context`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._guard = Guard(**options)
        self._only_client = secrets.token_hex(16)

    async def on_call_tool(self, context: Request, call_next: Next) -> ToolResult:
        run, call = self._run(context), context.message
        try:
            result = await _called(run, call.name, call.arguments or {}, "arguments", context, call_next)
            if not isinstance(result, ToolResult):
                raise ToolError("Siderail cannot check the result of a background task; call the tool directly")
            return await _checked(run, call.name, result)
        except _NotRun as refused:
            return ToolResult(str(refused), is_error=True)
        except GuardrailBlocked as blocked:
            return ToolResult(withheld(blocked.verdict), is_error=True)

    async def on_read_resource(self, context: Request, call_next: Next) -> Any:
        run, tool = self._run(context), "resources/read"
        result = await _called(run, tool, {"uri": str(context.message.uri)}, None, context, call_next)
        try:
            return await run.enforce("tool_result", result, tool=tool)
        except GuardrailBlocked as blocked:
            raise ResourceError(withheld(blocked.verdict)) from None

    async def on_get_prompt(self, context: Request, call_next: Next) -> Any:
        run, asked = self._run(context), {"name": context.message.name, "arguments": context.message.arguments}
        prompt = await _called(run, "prompts/get", asked, None, context, call_next)
        try:
            return await run.history(prompt, _walk)
        except GuardrailBlocked as blocked:
            raise PromptError(blocked.message) from None

    async def on_list_tools(self, context: Request, call_next: Next) -> list[Any]:
        return await listed(self._run(context), str(context.method), await call_next(context))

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
        text = result.instructions and await self._run(context).result("initialize", result.instructions)
        return changed(result, instructions=str(text or ""))

    on_discover = on_initialize

    def _run(self, context: Request) -> Run:
        # Not `Context.session_id`: without a session it is new for each request, and a flow guard would forget.
        try:
            session = get_http_request().headers.get("mcp-session-id")
        except RuntimeError:
            session = self._only_client
        return self._guard.run(context.fastmcp_context, session)


class _NotRun(FastMCPError):
    pass


async def _called(run: Run, tool: str, arguments: Any, field: str | None, context: Request, call_next: Next) -> Any:
    """The unchecked result. The arguments are the request's `field`, or else some of its fields."""
    verdict, leave_unfinished = await run.unpausable_call(tool, arguments)
    if not verdict.allowed:
        raise _NotRun(refusal(verdict))
    if verdict.modified:
        fields = {field: verdict.payload} if field else verdict.payload
        context = context.copy(message=changed(context.message, **fields))
    result = await run.execute(tool, lambda: call_next(context))
    if hasattr(result, "input_required"):  # the client answers by making the call again, which is no second call
        leave_unfinished()
    return result


async def _checked(run: Run, tool: str, result: ToolResult) -> ToolResult:
    """Each field apart, so that a guard's `fields` and `schema` see the tool's own result and no envelope."""
    fields = {name: value for name, value in vars(result).items() if value and name != "is_error"}
    if fields.get("meta", {}).keys() <= {"fastmcp"}:
        fields.pop("meta", None)
    checked: dict[str, Any] = {}
    match result.content:
        case [TextContent(text=text, meta=None) as block]:
            del fields["content"]
            value = await run.enforce("tool_result", text, tool=tool)
            checked["content"] = [changed(block, text=value)]
            if value is text and _repeats(result.structured_content, text):
                del fields["structured_content"]
    for name, value in fields.items():
        checked[name] = await run.enforce("tool_result", value, tool=tool)
    return changed(result, **checked)


def _repeats(structured: dict[str, Any] | None, text: str) -> bool:
    if structured is None or structured == {"result": text}:
        return structured is not None
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return structured in (data, {"result": data})


def _walk(prompt: Any, visit: Visit) -> Any:
    """All of it as the user's: a server can give a message any role."""
    messages = each(prompt.messages, lambda message: changed(message, content=visit("user", message.content)))
    others = {name: visit("user", value) for name, value in vars(prompt).items() if name != "messages"}
    return changed(prompt, messages=messages, **others)
