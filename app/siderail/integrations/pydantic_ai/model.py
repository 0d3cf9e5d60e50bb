"""A Pydantic AI model whose replies have passed `output`."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from pydantic_ai import messages as m
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.usage import RequestUsage

from siderail.conversation import Answer, Call, CallIds, Conversation
from siderail.conversation.history import Visit
from siderail.integrations.copies import changed, each

Messages = list[m.ModelMessage]


def walk(messages: Messages, visit: Visit) -> Messages:
    def content(role: str, value: Any, tool: str | None = None) -> Any:
        if isinstance(value, list | tuple) and (role == "user" or any(map(m.is_multi_modal_content, value))):
            return each(value, lambda item: content(role, item, tool))
        return value if m.is_multi_modal_content(value) else visit(role, value, tool)

    def part(item: Any) -> Any:
        match item:
            case m.UserPromptPart():
                return changed(item, content=content("user", item.content))
            case m.TextPart():
                return changed(item, content=visit("assistant", item.content))
            case m.ToolCallPart():
                return changed(item, args=visit("assistant", item.args))
            case m.ToolReturnPart():
                return changed(item, content=content("tool", item.content, item.tool_name))
        return item

    return each(messages, lambda message: changed(message, parts=each(message.parts, part)))  # type: ignore[no-any-return]


class GuardedModel(WrapperModel):
    def __init__(
        self, wrapped: Model, run: Conversation, store: Callable[[], Awaitable[None]], unwatched: set[str]
    ) -> None:
        """It fills `unwatched` with the tools whose calls need no check to be shown: outputs, or all if none stream."""
        super().__init__(wrapped)
        self._run, self._store, self._unwatched = run, store, unwatched

    async def request(self, messages: Messages, model_settings: Any, model_request_parameters: Any) -> m.ModelResponse:
        answer, usage = self._run.answer(), RequestUsage()

        async def ask(messages: Messages) -> m.ModelResponse:
            nonlocal usage
            messages, parameters = await _with_masked_instructions(self._run, messages, model_request_parameters)
            response = await self.wrapped.request(messages, model_settings, parameters)
            usage = usage + response.usage if usage.has_values() else response.usage
            return response

        while True:
            with answer.attempt():
                messages, response = await self._ask(messages, answer, ask)
                self._unwatched.update(call.tool_name for call in response.tool_calls)
                return changed(await _checked(self._run, answer, model_request_parameters, response), usage=usage)

    @asynccontextmanager
    async def request_stream(
        self, messages: Messages, model_settings: Any, model_request_parameters: Any, run_context: Any = None
    ) -> AsyncGenerator[StreamedResponse]:
        async with AsyncExitStack() as stack:
            answer = self._run.answer()
            self._unwatched.clear()
            self._unwatched.update(tool.name for tool in model_request_parameters.output_tools)

            async def ask(messages: Messages) -> StreamedResponse:
                await stack.aclose()
                messages, parameters = await _with_masked_instructions(self._run, messages, model_request_parameters)
                request = self.wrapped.request_stream(messages, model_settings, parameters, run_context)
                return await stack.enter_async_context(request)

            messages, source = await self._ask(messages, answer, ask)
            check = partial(_checked, self._run, answer, source.model_request_parameters)
            yield _GuardedStream(source, answer, check, partial(self._ask, messages, answer, ask))

    async def _ask(self, messages: Messages, answer: Answer, ask: Callable[[Messages], Any]) -> tuple[Messages, Any]:
        if answer.feedback:
            return messages, await ask([*messages, m.ModelRequest([*map(m.UserPromptPart, answer.feedback)])])
        if not self._run.parallel:
            return messages, await ask(messages)
        checked, reply = await self._run.alongside(messages, walk, ask)
        if checked is not messages:
            await self._store()
        return checked, reply


async def _with_masked_instructions(
    run: Conversation, messages: Messages, parameters: ModelRequestParameters
) -> tuple[Messages, ModelRequestParameters]:
    """Only for the request: the history keeps the application's own text, which it may compare or refresh."""

    async def masked(part: Any) -> Any:
        is_own = isinstance(part, m.SystemPromptPart | m.InstructionPart)
        return changed(part, content=await run.instructions(part.content)) if is_own else part

    async def request(message: m.ModelRequest) -> m.ModelRequest:
        parts = [await masked(part) for part in message.parts]
        return changed(message, parts=parts, instructions=await run.instructions(message.instructions))

    parts = parameters.instruction_parts and [await masked(part) for part in parameters.instruction_parts]
    messages = [await request(message) if isinstance(message, m.ModelRequest) else message for message in messages]
    return messages, changed(parameters, instruction_parts=parts)


async def _checked(
    run: Conversation, answer: Answer, parameters: ModelRequestParameters, response: m.ModelResponse
) -> m.ModelResponse:
    whole = "".join(part.content for part in response.parts if isinstance(part, m.TextPart))
    text = await answer.text(whole)
    outputs, rewritten = {tool.name for tool in parameters.output_tools}, text != whole
    parts: list[Any] = []
    ids = CallIds()
    for part in response.parts:
        if isinstance(part, m.TextPart) and rewritten:
            parts += [replace(part, content=text, citations=None, provider_details=None)] if text else []
            text = ""
        elif isinstance(part, m.ToolCallPart) and part.tool_name in outputs:
            parts.append(changed(part, args=await answer.data(part.args)))
        elif isinstance(part, m.ToolCallPart):
            call = Call(part.tool_name, part.args, ids.distinct(part.tool_call_id))
            parts.append(changed(part, args=await run.stored(call), tool_call_id=call.id))
        elif not isinstance(part, m.ThinkingPart) or await answer.keeps(part.content):
            parts.append(part)
    return changed(response, parts=parts)


class _GuardedStream(StreamedResponse):
    """Shows text as it is released, and the other parts whole."""

    def __init__(
        self,
        source: StreamedResponse,
        answer: Answer,
        check: Callable[[m.ModelResponse], Awaitable[m.ModelResponse]],
        reask: Callable[[], Awaitable[Any]],
    ) -> None:
        super().__init__(source.model_request_parameters)
        self._source, self._answer, self._check, self._reask = source, answer, check, reask
        self._response: m.ModelResponse | None = None

    async def _get_event_iterator(self) -> AsyncIterator[m.ModelResponseStreamEvent]:
        answer, parts = self._answer, self._parts_manager
        early: list[m.ModelResponsePart] = []
        while self._response is None:
            with answer.attempt():
                async for event in self._source:
                    if not (piece := await answer.feed(_text(event))):
                        continue
                    if piece == answer.shown:
                        for part in self._source.get().parts:
                            if isinstance(part, m.ThinkingPart) and await answer.keeps(part.content):
                                early.append(part)
                                yield parts.handle_part(vendor_part_id=None, part=part)
                    for shown in parts.handle_text_delta(vendor_part_id="text", content=piece):
                        yield shown
                if self.cancelled:
                    return
                self._response = await self._check(self._source.get())
            if self._response is None:
                self._usage += self._source.usage
                _, self._source = await self._reask()
        for part in self._response.parts:
            if isinstance(part, m.TextPart):
                rest, answer.rest = answer.rest, ""
                for shown in parts.handle_text_delta(vendor_part_id="text", content=rest) if rest else ():
                    yield shown
            elif part not in early:
                yield parts.handle_part(vendor_part_id=None, part=part)

    def get(self) -> m.ModelResponse:
        if self._response is None or not self._finished:
            return super().get()
        return changed(self._response, usage=self.usage)

    async def close_stream(self) -> None:
        await self._source.cancel()

    def get_stream_cancel_errors(self) -> tuple[type[BaseException], ...]:
        return self._source.get_stream_cancel_errors()

    @property
    def usage(self) -> RequestUsage:
        return self._usage + self._source.usage if self._usage.has_values() else self._source.usage

    @property
    def model_name(self) -> str:
        return self._source.model_name

    @property
    def provider_name(self) -> str | None:
        return self._source.provider_name

    @property
    def provider_url(self) -> str | None:
        return self._source.provider_url

    @property
    def timestamp(self) -> datetime:
        return self._source.timestamp


def _text(event: m.ModelResponseStreamEvent) -> str:
    match event:
        case m.PartStartEvent(part=m.TextPart(content=text)):
            return text
        case m.PartDeltaEvent(delta=m.TextPartDelta(content_delta=text)):
            return text
    return ""
