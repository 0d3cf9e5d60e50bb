"""FastMCP middleware, for a server of your own or a proxy in front of someone else's."""

import json
import secrets
from typing import Any, Unpack

from siderail.integrations._extras import extra

with extra("mcp"):
    from fastmcp.exceptions import PromptError, ResourceError, ToolError
    from fastmcp.server.dependencies import get_http_request
    from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
    from fastmcp.tools import ToolResult
    from mcp.types import TextContent

from siderail.client import GuardrailBlocked
from siderail.integrations._core import Guard, Options, Run
from siderail.integrations._history import Visit, changed, each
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
        verdict = await run.call(call.name, call.arguments or {}, None)
        if not verdict.allowed:
            return ToolResult(refusal(verdict), is_error=True)
        if verdict.modified:
            context = context.copy(message=changed(call, arguments=verdict.payload))
        result = await run.execute(call.name, lambda: call_next(context))
        if not isinstance(result, ToolResult):
            raise ToolError("Siderail cannot check the result of a background task; call the tool directly")
        try:
            return await _checked(run, call.name, result)
        except GuardrailBlocked as blocked:
            return ToolResult(withheld(blocked.verdict), is_error=True)

    async def on_read_resource(self, context: Request, call_next: Next) -> Any:
        run, tool = self._run(context), "resources/read"
        verdict = await run.call(tool, {"uri": str(context.message.uri)}, None)
        if not verdict.allowed:
            raise ResourceError(refusal(verdict))
        if verdict.modified:
            context = context.copy(message=changed(context.message, **verdict.payload))
        result = await run.execute(tool, lambda: call_next(context))
        try:
            return await run.enforce("tool_result", result, tool=tool)
        except GuardrailBlocked as blocked:
            raise ResourceError(withheld(blocked.verdict)) from None

    async def on_get_prompt(self, context: Request, call_next: Next) -> Any:
        run = self._run(context)
        prompt = await run.execute("prompts/get", lambda: call_next(context))
        try:
            return await run.history(prompt, _walk)
        except GuardrailBlocked as blocked:
            raise PromptError(blocked.message) from None

    def _run(self, context: Request) -> Run:
        # Not `Context.session_id`: without a session it is new for each request, and a flow guard would forget.
        try:
            session = get_http_request().headers.get("mcp-session-id")
        except RuntimeError:
            session = self._only_client
        return self._guard.run(context.fastmcp_context, session)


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
    messages = each(prompt.messages, lambda message: changed(message, content=visit(message.role, message.content)))
    return changed(prompt, messages=messages)
