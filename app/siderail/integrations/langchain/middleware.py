"""The hooks around a model call and a tool call, as middleware and as nodes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse, ModelResponse, hook_config
from langchain_core.messages import ToolMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt import ToolNode
from langgraph.runtime import get_runtime
from langgraph.types import Command, interrupt

from siderail.client import GuardrailBlocked
from siderail.conversation import Call, Conversation, finish
from siderail.conversation.refusals import refusal
from siderail.integrations.adapter import Adapter, Options
from siderail.integrations.copies import changed
from siderail.integrations.langchain.callbacks import answered, shown_tool
from siderail.integrations.langchain.graph import Graph, screened
from siderail.integrations.langchain.messages import marked, marks, messages_in, refused, walk, with_masked_instructions
from siderail.integrations.langchain.tool_node import Tools


class Siderail(AgentMiddleware[Any, Any, Any]):
    """The functions given as `session` and `context` get the run's `context`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._adapter = Adapter(**options)

    def create_agent(self, model: Any, tools: Any = None, *, middleware: Sequence[Any] = (), **options: Any) -> Graph:
        """LangChain's, screened, and with this as its first middleware."""
        return self.screened(create_agent(model, tools, middleware=[self, *middleware], **options))

    def screened(self, graph: Graph) -> Graph:
        """The same graph, with the `messages` of its input checked before it can store them."""
        return screened(self._adapter, graph)

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        return finish(_screen(self._run(state, blocking=True), state))

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        return await _screen(self._run(state), state)

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        return finish(_model_call(self._run(request.state, blocking=True), request, handler))

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        return await _model_call(self._run(request.state), request, handler)

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        return finish(_tool_call(self._run(request.state, blocking=True, may_start=False), request, handler))

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        return await _tool_call(self._run(request.state, may_start=False), request, handler)

    def model_node(self, model: Runnable[Any, Any]) -> Runnable[Any, Any]:
        """A node that gives the state's `messages` to `model`, and adds its reply."""
        return RunnableLambda(
            lambda state: finish(_node(self._run(state, blocking=True), state, model.invoke)),
            afunc=partial(self._async_node, model),
            name="model",
        )

    def tool_node(self, tools: Any, **options: Any) -> ToolNode:
        return Tools(tools, wrap_tool_call=self.wrap_tool_call, awrap_tool_call=self.awrap_tool_call, **options)

    async def _async_node(self, model: Runnable[Any, Any], state: Any) -> dict[str, Any]:
        return await _node(self._run(state), state, model.ainvoke)

    def _run(self, state: Any, blocking: bool = False, may_start: bool = True) -> Conversation:
        """Only a model's step starts a session. One for each tool call would forget the others."""
        thread = get_config().get("configurable", {}).get("thread_id")
        return self._adapter.conversation(
            get_runtime().context, thread, blocking=blocking, marks=marks(messages_in(state)), may_start=may_start
        )


async def _screen(run: Conversation, state: Any) -> dict[str, Any] | None:
    if run.parallel:
        return None
    try:
        masked = _masked(state["messages"], marked(run, await run.history(state["messages"], walk)))
    except GuardrailBlocked as blocked:
        return _ending(state, blocked)
    return {"messages": masked} if masked else None


async def _model_call(run: Conversation, request: Any, handler: Any) -> Any:
    async def ask(messages: list[Any]) -> Any:
        return await run.checker.done(handler(request.override(messages=messages)))

    tools = [await _with_checked_definition(run, tool) for tool in request.tools]
    request = request.override(tools=[tool for tool in tools if tool is not None])
    if request.system_message:
        request = request.override(system_message=await with_masked_instructions(run, request.system_message))
    messages, response = await answered(run, request.messages, ask)
    if isinstance(response, GuardrailBlocked):
        return ExtendedModelResponse(ModelResponse([]), Command(update=_ending(request.state, response)))
    masked = _masked(request.messages, messages)
    return ExtendedModelResponse(response, Command(update={"messages": masked})) if masked else response


async def _with_checked_definition(run: Conversation, tool: Any) -> Any:
    """None if the model may not read it. An MCP server's tool is known by its schema, which is plain JSON."""
    if not isinstance(schema := getattr(tool, "args_schema", None), dict):
        return tool
    checked = await run.tool(tool.name, tool.description, schema)
    return checked and changed(tool, description=checked[0], args_schema=checked[1])


async def _node(run: Conversation, state: Any, invoke: Callable[[Any], Any]) -> dict[str, Any]:
    async def ask(messages: list[Any]) -> ModelResponse[Any]:
        return ModelResponse([await run.checker.done(invoke(messages))])

    stored = messages_in(state)
    try:
        messages = stored if run.parallel else await run.history(stored, walk)
    except GuardrailBlocked as blocked:
        return {"messages": refused(stored, blocked)}
    messages, response = await answered(run, messages, ask)
    if isinstance(response, GuardrailBlocked):
        return {"messages": refused(stored, response)}
    return {"messages": [*_masked(stored, messages), *response.result]}


def _masked(stored: list[Any], checked: list[Any]) -> list[Any]:
    """The messages that changed. Each replaces the stored message of its id."""
    return [new for old, new in zip(stored, checked, strict=True) if new is not old]


def _ending(state: Any, blocked: GuardrailBlocked) -> dict[str, Any]:
    stale = {"structured_response": None} if "structured_response" in state else {}
    return {"messages": refused(state["messages"], blocked), "jump_to": "end", **stale}


async def _tool_call(run: Conversation, request: Any, handler: Any) -> Any:
    made = request.tool_call
    call = Call(made["name"], made["args"], made["id"])
    verdict = await run.check_call(call)
    if not run.wait and any(result.action_taken == "approved" for result in verdict.results):
        interrupt({"tool": call.tool})  # a replay: the answer to our pause must not answer a pause of the tool's own
    while verdict.approval:  # resuming the graph approves nothing: only the reviewer can
        interrupt({"approval": verdict.approval.id, "tool": call.tool, "message": verdict.message})
        verdict = await run.check_call(call, resumed=True)
    direct = getattr(request.tool, "return_direct", False)
    if not verdict.allowed:
        text = str(verdict.message) if direct else refusal(verdict)
        return ToolMessage(text, tool_call_id=call.id, name=call.tool, status="error")
    allowed = request.override(tool_call=changed(made, args=verdict.payload))

    async def execute() -> Any:
        result = await _result(run, call, await run.execute(call, lambda: handler(allowed), (GraphBubbleUp,)))
        if direct and isinstance(result, ToolMessage):
            return changed(result, content=await run.enforce("output", result.content))
        return result

    return await shown_tool(run, request, execute)


async def _result(run: Conversation, call: Call, result: Any) -> Any:
    """A tool may also answer with commands that hold its message, as a handoff does."""
    match result:
        case ToolMessage():
            artifact = result.artifact if result.artifact is None else await run.result(call, result.artifact)
            return changed(result, content=await run.result(call, result.content), artifact=artifact)
        case list():
            return [await _result(run, call, item) for item in result]
        case Command(update=dict({"messages": list(messages)}) as update):
            own = [await _result(run, call, each) if _answers(each, call) else each for each in messages]
            return replace(result, update={**update, "messages": own})
    return result


def _answers(message: Any, call: Call) -> bool:
    return getattr(message, "tool_call_id", None) == call.id
