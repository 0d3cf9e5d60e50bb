"""An Agents SDK model whose requests have passed `input`, and whose replies `output`."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import agents
from agents import Model, ModelProvider, ModelResponse, Usage, UserError
from openai.types.responses import ResponseOutputText

from siderail.integrations._answer import Answer
from siderail.integrations._core import Run
from siderail.integrations._history import Visit, blocks, changed, each
from siderail.integrations._openai_events import Events, text_of

GUARDED = "_siderail"
_LOCAL_TOOLS = (
    agents.FunctionTool,
    agents.CustomTool,
    agents.ShellTool,
    agents.LocalShellTool,
    agents.ApplyPatchTool,
    agents.ComputerTool,
)
_ENDS = ("response.completed", "response.incomplete", "response.failed")


@dataclass
class Turn:
    run: Run
    parallel: bool
    answered: bool = False
    """The model's last reply called no tool."""


current: ContextVar[Turn | None] = ContextVar("siderail", default=None)


def walk(items: Any, visit: Visit) -> Any:
    def item(fields: Any) -> Any:
        if not isinstance(fields, dict):
            dumped = fields.model_dump(exclude_unset=True)
            return fields if (walked := item(dumped)) is dumped else walked
        if "role" in fields:
            return changed(fields, content=blocks(fields.get("content"), fields["role"], visit))
        if fields.get("type") == "function_call":
            return changed(fields, arguments=visit("assistant", fields["arguments"], fields["call_id"]))
        if fields.get("type") == "function_call_output":
            return changed(fields, output=blocks(fields["output"], "tool", visit, fields.get("call_id")))
        return fields

    return visit("user", items) if isinstance(items, str) else each(items, item)


def guarded_model(model: Any) -> Any:
    return GuardedModel(model) if isinstance(model, Model) and not isinstance(model, GuardedModel) else model


class GuardedProvider(ModelProvider):
    def __init__(self, provider: ModelProvider) -> None:
        self._provider = provider

    def get_model(self, model_name: str | None) -> Any:
        return guarded_model(self._provider.get_model(model_name))


@Model.register
class GuardedModel:
    """Not a subclass, so that every other method is the wrapped model's own."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_model"), name)

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        if (turn := current.get()) is None:
            return await self._model.get_response(*args, **kwargs)
        request, usage = _Request(turn, args, kwargs), Usage()

        async def ask(items: Any) -> ModelResponse:
            response = await self._model.get_response(**request.arguments | {"input": items})
            usage.add(response.usage)
            return response

        while True:
            with request.answer.attempt():
                response: ModelResponse = await request.send(ask)
                response.output = await request.checked(response.output)
                response.usage = usage if usage.requests > response.usage.requests else response.usage
                return response

    def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        if (turn := current.get()) is None:
            return self._model.stream_response(*args, **kwargs)
        return self._stream(_Request(turn, args, kwargs))

    async def _stream(self, request: "_Request") -> AsyncIterator[Any]:
        """Shows text as it is released, and the other items whole at the end."""
        answer, events = request.answer, Events()
        async with AsyncExitStack() as stack:

            async def ask(items: Any) -> tuple[Any, Any]:
                await stack.aclose()
                source: Any = self._model.stream_response(**request.arguments | {"input": items})
                if hasattr(source, "aclose"):
                    await stack.enter_async_context(aclosing(source))
                return source, await anext(source, None)

            while True:
                with answer.attempt():
                    source, event = await request.send(ask)
                    done: list[Any] = []
                    while event is not None:
                        shown: list[Any] = []
                        if event.type == "response.output_text.delta":
                            shown = events.text(event.item_id, event.output_index, await answer.feed(event.delta))
                        elif event.type == "response.output_item.done":
                            done.append(event.item)
                        elif event.type in _ENDS:
                            output = await request.checked(event.response.output or done)
                            event.response = changed(event.response, output=output)
                            shown = [*events.end(output, answer.rest), event]
                        elif event.type == "error" or (event.type == "response.created" and not answer.feedback):
                            shown = [event]
                        for each_shown in shown:
                            yield events.numbered(each_shown)
                        event = await anext(source, None)
                    return


class _Request:
    def __init__(self, turn: Turn, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        names = ("system_instructions", "input", "model_settings", "tools", "output_schema", "handoffs", "tracing")
        self.arguments = dict(zip(names, args, strict=False)) | kwargs
        self.answer, self._turn = Answer(turn.run), turn
        for tool in self.arguments["tools"]:
            hosted = isinstance(tool, agents.ShellTool) and tool.executor is None
            if isinstance(tool, _LOCAL_TOOLS) and not hosted and not hasattr(tool, GUARDED):
                raise UserError(f"Siderail cannot guard the tool {tool.name!r}; make it a function tool of an Agent")

    async def send(self, ask: Callable[[Any], Any]) -> Any:
        run, items = self._turn.run, self.arguments["input"]
        if self.answer.feedback:
            return await ask([*items, *({"role": "user", "content": text} for text in self.answer.feedback)])
        if self._turn.parallel:
            self.arguments["input"], reply = await run.alongside(items, walk, ask)
            return reply
        self.arguments["input"] = await run.history(items, walk)
        return await ask(self.arguments["input"])

    async def checked(self, output: list[Any]) -> list[Any]:
        whole = "".join(text_of(item) for item in output if item.type == "message")
        text = await self.answer.text(whole)
        items, placed = [], False
        for item in output:
            if item.type == "message" and text != whole:
                if placed:
                    continue
                part = ResponseOutputText(type="output_text", text=text, annotations=[])
                item, placed = changed(item, content=[part]), True
            elif item.type == "message" and any(part.type == "refusal" for part in item.content):
                item = changed(item, content=[await self._checked_refusal(part) for part in item.content])
            elif item.type == "reasoning":
                if not await self.answer.keeps("\n".join(part.text for part in (*item.summary, *(item.content or ())))):
                    # The item stays, as OpenAI wants it before the next. With `content`, the rest is its signature.
                    encrypted = None if item.content else item.encrypted_content
                    item = changed(item, summary=[], content=None, encrypted_content=encrypted)
            elif item.type == "function_call" and not item.arguments:
                item = changed(item, arguments="{}")  # the SDK would pause for arguments that it cannot parse
            items.append(item)
        self._turn.answered = not any(item.type == "function_call" for item in items)
        return items

    async def _checked_refusal(self, part: Any) -> Any:
        """A model's refusal can repeat what it was asked."""
        is_safe = part.type != "refusal" or await self.answer.keeps(part.refusal)
        return part if is_safe else changed(part, refusal="The model declined to answer.")
