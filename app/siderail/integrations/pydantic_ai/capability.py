"""A capability for Pydantic AI."""

import re
from collections.abc import AsyncIterator
from contextlib import aclosing
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Unpack

from pydantic import ValidationError
from pydantic_ai import ApprovalRequired, CallDeferred, DeferredToolRequests, RunContext, ToolFailed, ToolReturn
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import SkipToolExecution, ToolFailedError, ToolRetryError
from pydantic_ai.messages import DeferredToolRequestsEvent, ModelMessage, ToolCallPart, ToolReturnPart
from pydantic_ai.models import Model
from pydantic_ai.tools import ToolDefinition

from siderail.client.values import to_json
from siderail.conversation import Call, Conversation
from siderail.conversation.conversation import NOT_STORED
from siderail.conversation.refusals import is_refusal, refusal
from siderail.integrations.adapter import Adapter, Options
from siderail.integrations.copies import changed
from siderail.integrations.pydantic_ai.model import GuardedModel, walk

_PLACEHOLDER = re.compile(r"[A-Z]_\d+\]")
_SIGNALS = (ApprovalRequired, CallDeferred, SkipToolExecution, ToolFailedError, ToolRetryError)


class Siderail(AbstractCapability[Any]):
    """The functions given as `session` and `context` get the run's `deps`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._adapter = Adapter(**options)

    async def for_run(self, ctx: RunContext[Any]) -> AbstractCapability[Any]:
        return _Guarding(self._adapter.conversation(ctx.deps, ctx.conversation_id))


@dataclass
class _Guarding(AbstractCapability[Any]):
    run: Conversation
    _allowed: dict[str, Call] = field(default_factory=dict)
    """The calls that were checked before their validation."""
    _answered: set[str] = field(default_factory=set)
    """The calls whose results have been checked."""
    _unwatched: set[str] = field(default_factory=set)
    """The tools whose calls events may show as they are."""

    has_wrap_run_event_stream = False  # or every run would stream
    _screens_request_input = True  # so that a message queued during the check waits for the next

    async def process_history(self, ctx: RunContext[Any], messages: list[ModelMessage]) -> list[ModelMessage]:
        self._stored = ctx.messages
        parts = [await self._handed_in(ctx, part) for part in messages[-1].parts]
        if any(new is not old for new, old in zip(parts, messages[-1].parts, strict=True)):
            messages = [*messages[:-1], changed(messages[-1], parts=parts)]
        return messages if self.run.parallel else await self.run.history(messages, walk)

    async def _handed_in(self, ctx: RunContext[Any], part: Any) -> Any:
        """The result of a deferred call comes from the application, past the hooks of a tool's execution."""
        if not (isinstance(part, ToolReturnPart) and part.outcome in ("success", "failed")):
            return part
        outputs = {tool.name for tool in getattr(ctx.model_request_parameters, "output_tools", ())}
        if part.tool_call_id in self._answered or part.tool_name in outputs or is_refusal(part.content):
            return part
        self._answered.add(part.tool_call_id)
        return changed(part, content=await self.run.result(Call(part.tool_name, None, part.tool_call_id), part.content))

    async def prepare_tools(self, ctx: RunContext[Any], tool_defs: list[ToolDefinition]) -> list[ToolDefinition]:
        """Checks the definitions of MCP servers' tools, which are known by the keys of their metadata."""
        kept = []
        for tool in tool_defs:
            if not {"meta", "annotations"} <= (tool.metadata or {}).keys():
                kept.append(tool)
            elif checked := await self.run.tool(tool.name, tool.description, tool.parameters_json_schema):
                kept.append(changed(tool, description=checked[0], parameters_json_schema=checked[1]))
        return kept

    def get_wrapper_model(self, model: Model) -> Model:
        """Streams are read from the model itself, before any hook sees the response."""
        return GuardedModel(model, self.run, self._store, self._unwatched)

    async def _store(self) -> None:
        self._stored[:] = await self.run.history(self._stored, walk)

    async def wrap_run_event_stream(self, ctx: RunContext[Any], *, stream: Any) -> AsyncIterator[Any]:
        async with aclosing(stream):
            async for event in stream:
                if isinstance(event, DeferredToolRequestsEvent):
                    requests = event.requests
                    shown = {
                        kind: [await self._shown(call) for call in getattr(requests, kind)]
                        for kind in ("calls", "approvals")
                    }
                    validated = {id_: await self.run.shown(args, id_) for id_, args in requests.validated_args.items()}
                    yield changed(event, requests=changed(requests, validated_args=validated, **shown))
                elif isinstance(part := getattr(event, "part", None), ToolCallPart | ToolReturnPart):
                    yield changed(event, part=await self._shown(part))
                else:
                    yield event

    async def _shown(self, part: ToolCallPart | ToolReturnPart) -> Any:
        if part.tool_name in self._unwatched:
            return part
        if isinstance(part, ToolCallPart):
            return changed(part, args=await self.run.shown(part.args, part.tool_call_id))
        if part.tool_call_id in self._answered or is_refusal(part.content):
            return part
        # A validation error quotes the arguments, and a result that was handed in is checked only after its event.
        return changed(part, content=await self.run.shown(part.content, part.tool_call_id))

    async def wrap_tool_validate(self, ctx: RunContext[Any], *, call: ToolCallPart, args: Any, **rest: Any) -> Any:
        """Validates the arguments that the model wrote, which the history holds masked.

        A placeholder is no valid `EmailStr`, so such a call is checked first. It then cannot pause for a reviewer.
        """
        self._allowed.pop(call.tool_call_id, None)  # of an earlier call with this id, which never ran
        stored, call = call, changed(call, args=self.run.original(Call(call.tool_name, args, call.tool_call_id)))
        try:
            if call.args != NOT_STORED:  # which `check_unpausable` refuses
                return await rest["handler"](call.args)
        except ValidationError as error:
            inputs = str(
                [detail["input"] for detail in error.errors() if detail["loc"] and detail["type"] != "missing"]
            )
            if rest["tool_def"].kind != "function" or not _PLACEHOLDER.search(inputs):
                raise
        except Exception as error:  # the tool's validator may defer the call, which then never reaches execution
            if isinstance(getattr(error, "deferral", None), CallDeferred):
                await self._check_deferred(ctx, stored, call.args_as_dict())
            raise
        verdict = await self.run.check_unpausable(made := Call(call.tool_name, call.args_as_dict()))
        if not verdict.allowed:
            raise ToolFailed(refusal(verdict))
        validated = await rest["handler"](verdict.payload)
        self._allowed[call.tool_call_id] = made
        return validated

    async def after_tool_validate(self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: Any, args: Any) -> Any:
        return await self._check_deferred(ctx, call, args) if tool_def.kind == "external" else args

    async def _check_deferred(self, ctx: RunContext[Any], call: ToolCallPart, args: Any) -> Any:
        """A call that the application is to run. It cannot pause for a reviewer."""
        verdict = await self.run.check_unpausable(Call(call.tool_name, args))
        if not verdict.allowed:
            raise ToolFailed(refusal(verdict))
        self._hand_over(ctx, call, verdict.payload)
        return verdict.payload

    def _hand_over(self, ctx: RunContext[Any], call: ToolCallPart, args: Any) -> None:
        """The application gets this very part, so it takes the real arguments, and the history a masked copy."""
        self._answered.discard(call.tool_call_id)  # its result is yet to be checked
        if (real := to_json(args)) != call.args_as_dict():
            for message in ctx.messages:
                if any(part is call for part in message.parts):
                    message.parts = [copy(part) if part is call else part for part in message.parts]  # type: ignore[assignment]
            call.args = real

    async def handle_deferred_tool_calls(self, ctx: RunContext[Any], *, requests: DeferredToolRequests) -> None:
        """The run is about to pause, and the application may store these requests."""
        for call in requests.approvals:
            if self.run.original(Call(call.tool_name, call.args, call.tool_call_id)) is not call.args:
                requests.validated_args.pop(call.tool_call_id, None)

    async def wrap_tool_execute(self, ctx: RunContext[Any], *, call: ToolCallPart, args: Any, **rest: Any) -> Any:
        run = self.run
        if (made := self._allowed.pop(call.tool_call_id, None)) is None:
            made = Call(call.tool_name, args, call.tool_call_id)
            verdict = await run.check_call(made, resumed=ctx.tool_call_approved)
            if verdict.approval:
                raise ApprovalRequired({"approval": verdict.approval.id, "message": verdict.message})
            if not verdict.allowed:
                raise ToolFailed(refusal(verdict))
            args = verdict.payload
        self._answered.add(call.tool_call_id)
        try:
            result = await run.execute(made, lambda: rest["handler"](args), _SIGNALS)
        except CallDeferred:
            self._hand_over(ctx, call, args)
            raise
        except (ToolRetryError, ToolFailedError) as error:
            part: Any = error.tool_retry if isinstance(error, ToolRetryError) else error.tool_failed
            raise type(error)(changed(part, content=await run.result(made, part.content))) from None
        if not isinstance(result, ToolReturn):
            return await run.result(made, result)
        content = result.content and await run.result(made, result.content)
        return changed(result, return_value=await run.result(made, result.return_value), content=content)

    async def after_output_process(self, ctx: RunContext[Any], *, output_context: Any, output: Any) -> Any:
        """An output function's result is not the model's reply, which has been checked."""
        return await self.run.enforce("output", output) if output_context.has_function else output
