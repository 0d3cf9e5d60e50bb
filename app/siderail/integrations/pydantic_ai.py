"""A capability for Pydantic AI."""

from dataclasses import dataclass
from typing import Any, Unpack

from siderail.integrations._extras import extra

with extra("pydantic-ai"):
    from pydantic_ai import ApprovalRequired, CallDeferred, RunContext, ToolFailed, ToolReturn
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.exceptions import SkipToolExecution, ToolFailedError, ToolRetryError
    from pydantic_ai.messages import ModelMessage, ToolCallPart
    from pydantic_ai.models import Model

from siderail.integrations._core import Guard, Options, Run
from siderail.integrations._history import changed
from siderail.integrations._pydantic_model import GuardedModel, walk
from siderail.integrations._refusals import refusal

_SIGNALS = (ApprovalRequired, CallDeferred, SkipToolExecution, ToolFailedError, ToolRetryError)


class Siderail(AbstractCapability[Any]):
    """The functions given as `session` and `context` get the run's `deps`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._guard = Guard(**options)

    async def for_run(self, ctx: RunContext[Any]) -> AbstractCapability[Any]:
        return _Guarding(self._guard.run(ctx.deps, ctx.conversation_id))


@dataclass
class _Guarding(AbstractCapability[Any]):
    run: Run

    async def process_history(self, ctx: RunContext[Any], messages: list[ModelMessage]) -> list[ModelMessage]:
        self._stored = ctx.messages
        return messages if self.run.guard.parallel else await self.run.history(messages, walk)

    def get_wrapper_model(self, model: Model) -> Model:
        """Streams are read from the model itself, before any hook sees the response."""
        return GuardedModel(model, self.run, self._store)

    async def _store(self) -> None:
        self._stored[:] = await self.run.history(self._stored, walk)

    async def wrap_tool_execute(self, ctx: RunContext[Any], *, call: ToolCallPart, args: Any, **rest: Any) -> Any:
        run, tool = self.run, call.tool_name
        verdict = await run.call(tool, args, call.tool_call_id, resumed=ctx.tool_call_approved)
        if verdict.approval:
            raise ApprovalRequired({"approval": verdict.approval.id, "message": verdict.message})
        if not verdict.allowed:
            raise ToolFailed(refusal(verdict))
        try:
            result = await run.execute(tool, lambda: rest["handler"](verdict.payload), _SIGNALS)
        except (ToolRetryError, ToolFailedError) as error:
            part: Any = error.tool_retry if isinstance(error, ToolRetryError) else error.tool_failed
            raise type(error)(changed(part, content=await run.result(tool, part.content))) from None
        if not isinstance(result, ToolReturn):
            return await run.result(tool, result)
        content = result.content and await run.result(tool, result.content)
        return changed(result, return_value=await run.result(tool, result.return_value), content=content)

    async def after_output_process(self, ctx: RunContext[Any], *, output_context: Any, output: Any) -> Any:
        """An output function's result is not the model's reply, which has been checked."""
        return await self.run.enforce("output", output) if output_context.has_function else output
