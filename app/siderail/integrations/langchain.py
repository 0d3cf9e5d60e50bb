"""Guarded LangChain agents, the middleware in them, and nodes for a LangGraph graph of your own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from siderail.integrations._extras import extra

with extra("langchain"):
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
from siderail.integrations._core import Guard, Options, Run, finish
from siderail.integrations._history import changed
from siderail.integrations._langchain_messages import refused, walk
from siderail.integrations._langchain_model import answered, shown_tool
from siderail.integrations._langgraph_graph import Graph, screened
from siderail.integrations._langgraph_tools import Tools
from siderail.integrations._refusals import refusal


class Siderail(AgentMiddleware[Any, Any, Any]):
    """The functions given as `session` and `context` get the run's `context`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._guard = Guard(**options)

    def create_agent(self, model: Any, tools: Any = None, *, middleware: Sequence[Any] = (), **options: Any) -> Graph:
        """LangChain's, screened, and with this as its first middleware."""
        return self.screened(create_agent(model, tools, middleware=[self, *middleware], **options))

    def screened(self, graph: Graph) -> Graph:
        """The same graph, with the `messages` of its input checked before it can store them."""
        return screened(self._guard, graph)

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        return finish(_screen(self._run(blocking=True), state))

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        return await _screen(self._run(), state)

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        return finish(_model_call(self._run(blocking=True), request, handler))

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        return await _model_call(self._run(), request, handler)

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        return finish(_tool_call(self._run(blocking=True), request, handler))

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        return await _tool_call(self._run(), request, handler)

    def model_node(self, model: Runnable[Any, Any]) -> Runnable[Any, Any]:
        """A node that gives the state's `messages` to `model`, and adds its reply."""
        return RunnableLambda(
            lambda state: finish(_node(self._run(blocking=True), state, model.invoke)),
            afunc=partial(self._async_node, model),
            name="model",
        )

    def tool_node(self, tools: Any, **options: Any) -> ToolNode:
        return Tools(tools, wrap_tool_call=self.wrap_tool_call, awrap_tool_call=self.awrap_tool_call, **options)

    async def _async_node(self, model: Runnable[Any, Any], state: Any) -> dict[str, Any]:
        return await _node(self._run(), state, model.ainvoke)

    def _run(self, blocking: bool = False) -> Run:
        thread = get_config().get("configurable", {}).get("thread_id")
        return self._guard.run(get_runtime().context, thread, blocking=blocking)


async def _screen(run: Run, state: Any) -> dict[str, Any] | None:
    if run.guard.parallel:
        return None
    try:
        masked = _masked(state["messages"], await run.history(state["messages"], walk))
    except GuardrailBlocked as blocked:
        return _ending(state, blocked)
    return {"messages": masked} if masked else None


async def _model_call(run: Run, request: Any, handler: Any) -> Any:
    async def ask(messages: list[Any]) -> Any:
        return await run.done(handler(request.override(messages=messages)))

    messages, response = await answered(run, request.messages, ask)
    if isinstance(response, GuardrailBlocked):
        return ExtendedModelResponse(ModelResponse([]), Command(update=_ending(request.state, response)))
    masked = _masked(request.messages, messages)
    return ExtendedModelResponse(response, Command(update={"messages": masked})) if masked else response


async def _node(run: Run, state: Any, invoke: Callable[[Any], Any]) -> dict[str, Any]:
    async def ask(messages: list[Any]) -> ModelResponse[Any]:
        return ModelResponse([await run.done(invoke(messages))])

    stored = state["messages"] if isinstance(state, dict) else state.messages
    try:
        messages = stored if run.guard.parallel else await run.history(stored, walk)
    except GuardrailBlocked as blocked:
        return {"messages": refused(stored, blocked)}
    messages, response = await answered(run, messages, ask)
    if isinstance(response, GuardrailBlocked):
        return {"messages": refused(stored, response)}
    return {"messages": [*_masked(stored, messages), *response.result]}


def _masked(stored: list[Any], checked: list[Any]) -> list[Any]:
    """Each replaces the stored message of its id."""
    return [new for old, new in zip(stored, checked, strict=True) if new is not old]


def _ending(state: Any, blocked: GuardrailBlocked) -> dict[str, Any]:
    stale = {"structured_response": None} if "structured_response" in state else {}
    return {"messages": refused(state["messages"], blocked), "jump_to": "end", **stale}


async def _tool_call(run: Run, request: Any, handler: Any) -> Any:
    call = request.tool_call
    tool = call["name"]
    verdict = await run.call(tool, call["args"], call["id"])
    if not run.guard.wait and any(result.action_taken == "approved" for result in verdict.results):
        interrupt({"tool": tool})  # a replay: the answer to our pause must not answer a pause of the tool's own
    while verdict.approval:  # resuming the graph approves nothing: only the reviewer can
        interrupt({"approval": verdict.approval.id, "tool": tool, "message": verdict.message})
        verdict = await run.call(tool, call["args"], call["id"], resumed=True)
    direct = getattr(request.tool, "return_direct", False)
    if not verdict.allowed:
        text = str(verdict.message) if direct else refusal(verdict)
        return ToolMessage(text, tool_call_id=call["id"], name=tool, status="error")
    allowed = request.override(tool_call=call | {"args": verdict.payload}) if verdict.modified else request

    async def execute() -> Any:
        result = await _result(run, call, await run.execute(tool, lambda: handler(allowed), (GraphBubbleUp,)))
        if direct and isinstance(result, ToolMessage):
            return changed(result, content=await run.enforce("output", result.content))
        return result

    return await shown_tool(run, request, execute)


async def _result(run: Run, call: Any, result: Any) -> Any:
    """A tool may also answer with commands that hold its message, as a handoff does."""
    tool = call["name"]
    match result:
        case ToolMessage():
            artifact = result.artifact if result.artifact is None else await run.result(tool, result.artifact)
            return changed(result, content=await run.result(tool, result.content), artifact=artifact)
        case list():
            return [await _result(run, call, item) for item in result]
        case Command(update=dict({"messages": list(messages)}) as update):
            own = [await _result(run, call, each) if _answers(each, call) else each for each in messages]
            return replace(result, update={**update, "messages": own})
    return result


def _answers(message: Any, call: Any) -> bool:
    return bool(getattr(message, "tool_call_id", None) == call["id"])
