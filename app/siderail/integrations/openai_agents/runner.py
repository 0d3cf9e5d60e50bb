"""`Runner`, guarded.

The SDK's own guardrails cannot rewrite, and fire for the first and last agent only. So each agent that a run can
reach has its model, tools and handoffs wrapped in place. The wrappers do nothing outside a guarded run.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from agents import (
    Agent,
    FunctionTool,
    GuardrailFunctionOutput,
    Handoff,
    Model,
    OutputGuardrail,
    RunConfig,
    RunContextWrapper,
    RunInputQueue,
    Runner,
    RunResult,
    RunResultStreaming,
    RunState,
    ToolGuardrailFunctionOutput,
    ToolOutputGuardrail,
    get_current_span,
)
from agents.tool import get_function_tool_origin
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_function_tool_approval

from siderail.client import GuardrailBlocked
from siderail.contract import Verdict
from siderail.conversation import Call, Conversation, finish
from siderail.conversation.refusals import flagged, is_refusal, payload_of, refusal, unwritable
from siderail.integrations.adapter import Adapter, Options, blocking
from siderail.integrations.openai_agents.events import shown_events
from siderail.integrations.openai_agents.model import (
    GUARDED,
    GuardedProvider,
    Turn,
    current,
    dumped,
    guarded_model,
    marks,
    parsed,
    sessions,
    walk,
)


class Siderail:
    """The functions given as `session` and `context` get the run's `context`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._adapter = Adapter(**options)

    async def run(self, agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        with self._guarding(agent, input, options) as turn:
            return await Runner.run(agent, await _screened(turn.run, input), **options)

    async def run_streamed(self, agent: Agent[Any], input: Any, **options: Any) -> RunResultStreaming:
        """Awaited, unlike the SDK's: the input is checked before the agent starts."""
        with self._guarding(agent, input, options) as turn:
            result = Runner.run_streamed(agent, await _screened(turn.run, input), **options)
        vars(result)["stream_events"] = partial(shown_events, turn.run, result.stream_events)
        return result

    def run_sync(self, agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        with self._guarding(agent, input, options) as turn:
            return Runner.run_sync(agent, finish(_screened(blocking(turn.run), input)), **options)

    @contextmanager
    def _guarding(self, agent: Agent[Any], input: Any, options: dict[str, Any]) -> Iterator[Turn]:
        config = options.get("run_config") or {}
        config = RunConfig(**config) if isinstance(config, dict) else config
        options["run_config"] = replace(
            config,
            model=guarded_model(config.model),
            model_provider=GuardedProvider(config.model_provider),
            output_guardrails=[*(config.output_guardrails or ()), OutputGuardrail(_tool_output, "siderail")],
        )
        context, store = options.get("context"), options.get("session")
        session = store.session_id if store is not None else options.get("conversation_id") or config.group_id
        _wrap(agent, set())
        history = [] if isinstance(input, str) else input
        if isinstance(input, RunState):
            _wrap(input._current_agent, set())
            context = input._context if context is None else context
            history = [item for response in input._model_responses for item in response.output]
        host = context.context if isinstance(context, RunContextWrapper) else context
        # A new session would not know what a history that stays with the provider holds.
        previous = options.get("previous_response_id")
        known = [sessions.get(previous), *marks(reversed(history))]
        run = self._adapter.conversation(host, session, marks=known, may_start=not previous)
        run.parallel &= store is None  # the SDK stores the input before it calls the model
        if config.input_queue is not None:
            _guard_queue(blocking(run), config.input_queue)
        token = current.set(turn := Turn(run))
        try:
            yield turn
        finally:
            current.reset(token)


async def _screened(run: Conversation, input: Any) -> Any:
    return input if run.parallel or isinstance(input, RunState) else await run.history(input, walk)


def _guard_queue(run: Conversation, queue: RunInputQueue) -> None:
    """The SDK stores a queued message before any model reads it, so it is checked as it is added."""

    def checked(text: Any) -> Any:
        return finish(run.history(text, walk)) if isinstance(text, str) else text

    queue._messages[:] = map(checked, queue._messages)
    vars(queue)["add_input"] = lambda text: RunInputQueue.add_input(queue, checked(text))


def _wrap(agent: Any, seen: set[int]) -> None:
    if not isinstance(agent, Agent) or id(agent) in seen:
        return
    seen.add(id(agent))
    if isinstance(agent.model, Model) and (model := guarded_model(agent.model)) is not agent.model:
        object.__setattr__(agent, "model", model)
    if "get_all_tools" not in vars(agent):
        vars(agent)["get_all_tools"] = partial(_all_tools, agent)
    for target in agent.handoffs:
        if isinstance(target, Handoff):
            if not hasattr(target, GUARDED):
                target.on_invoke_handoff = partial(_hand_off, target.tool_name, target.on_invoke_handoff)
                setattr(target, GUARDED, True)
            _wrap(target._agent_ref and target._agent_ref(), seen)
        _wrap(target, seen)
    for tool in agent.tools:
        _wrap(getattr(tool, "_agent_instance", None), seen)


async def _all_tools(agent: Agent[Any], run_context: RunContextWrapper[Any]) -> list[Any]:
    """These include the tools of the agent's MCP servers."""
    tools = await type(agent).get_all_tools(agent, run_context)
    if (turn := current.get()) is None:
        return tools
    guarded = [_guarded_tool(turn, tool) if isinstance(tool, FunctionTool) else tool for tool in tools]
    return [tool for tool in guarded if await _check_definition(turn.run, tool)]


async def _check_definition(run: Conversation, tool: Any) -> bool:
    """Masks the definition of an MCP server's tool, and says whether the model may read it."""
    origin = get_function_tool_origin(tool) if isinstance(tool, FunctionTool) else None
    if origin is None or origin.type != "mcp":
        return True
    if checked := await run.tool(tool.name, tool.description, tool.params_json_schema):
        tool.description, tool.params_json_schema = checked
    return checked is not None


async def _hand_off(name: str, invoke: Any, context: RunContextWrapper[Any], arguments: str) -> Any:
    if (turn := current.get()) and (data := parsed(arguments)):
        id_ = next((call.call_id for call in reversed(turn.calls.values()) if call.name == name), None)
        arguments = dumped(payload_of(await turn.run.check_call(Call(name, data, id_))))
    _wrap(agent := await invoke(context, arguments), set())
    return agent


def _guarded_tool(turn: Turn, tool: FunctionTool) -> FunctionTool:
    guarded, run = copy.copy(tool), turn.run
    invoke = guarded.on_invoke_tool
    decided: dict[str, Verdict] = {}

    async def needs_approval(context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        exact = parsed(turn.calls[call_id].arguments) if call_id in turn.calls else arguments
        verdict = await run.check_call(Call(tool.name, exact, call_id))
        if verdict.decision == "pending":
            return True
        if verdict.allowed and tool.needs_approval is not False:
            own = await evaluate_function_tool_approval(tool, context, dumped(verdict.payload), call_id)
            if own.outcome == "require_approval":
                return True
        decided[call_id] = verdict
        return False

    async def on_invoke_tool(context: ToolContext[Any], arguments: str) -> Any:
        call = Call(tool.name, parsed(arguments), context.tool_call_id)
        if (verdict := decided.pop(context.tool_call_id, None)) is None:
            verdict = await run.check_call(call, resumed=True)
        if not verdict.allowed:
            return refusal(verdict)
        if verdict.payload != call.arguments:
            context.tool_arguments = arguments = dumped(verdict.payload)
        result = await run.result(call, await run.execute(call, lambda: invoke(context, arguments)))
        if (span := get_current_span()) and span.error:  # the SDK has put an exception's raw text there
            span.set_error({"message": span.error["message"], "data": {"tool_name": tool.name}})
        return result

    guarded.needs_approval, guarded.on_invoke_tool = needs_approval, on_invoke_tool
    if tool.output_json_schema is not None:
        guarded.tool_output_guardrails = [*(tool.tool_output_guardrails or ()), ToolOutputGuardrail(_rejection)]
    setattr(guarded, GUARDED, True)
    return guarded


def _rejection(data: Any) -> ToolGuardrailFunctionOutput:
    """Only a rejection may differ from the tool's output schema."""
    if is_refusal(data.output):
        return ToolGuardrailFunctionOutput.reject_content(data.output)
    return ToolGuardrailFunctionOutput.allow()


async def _tool_output(_: Any, agent: Agent[Any], output: Any) -> GuardrailFunctionOutput:
    """With `tool_use_behavior`, a tool's result can be the answer. The SDK cannot rewrite it here."""
    if (turn := current.get()) and agent.tool_use_behavior != "run_llm_again" and not turn.answered:
        verdict = await turn.run.checker.check("output", output)
        if flagged(verdict):
            raise GuardrailBlocked(unwritable(verdict) if verdict.allowed else verdict)
    return GuardrailFunctionOutput(None, tripwire_triggered=False)
