"""An Agents SDK model whose requests have passed `input`, and whose replies `output`."""

import json
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, aclosing
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import agents
from agents import Model, ModelProvider, ModelResponse, Usage, UserError
from openai.types.responses import ResponseOutputText

from siderail import formats, jsonio
from siderail.client.values import to_json
from siderail.conversation import Call, Conversation
from siderail.conversation.cache import Cache
from siderail.conversation.history import Visit
from siderail.integrations.adapter import SESSION_MARK, mark_of
from siderail.integrations.copies import blocks, changed
from siderail.integrations.openai_agents.events import Events, text_of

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
    run: Conversation
    answered: bool = False
    """The model's last reply called no tool."""
    calls: dict[str, Any] = field(default_factory=dict)
    """This run's calls as they are stored, by id. The SDK itself refuses an id that is used twice."""


current: ContextVar[Turn | None] = ContextVar("siderail", default=None)
sessions: Cache[str] = Cache()
"""By response id, for a run whose history stays with the provider."""


def walk(items: Any, visit: Visit) -> Any:
    if isinstance(items, str):
        return visit("user", items)
    plain = [item if isinstance(item, dict) else item.model_dump(exclude_unset=True) for item in items]
    changes = {}
    for part in formats.parts(plain):
        is_read = part.kind in ("text", "refusal", "call", "result") and not part.hosted
        if is_read and (new := blocks(part.value, part.role or "user", visit, part.name)) is not part.value:
            changes[part.path] = new
    return formats.with_values(plain, changes) if changes else items


def marks(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        data = item.get("provider_data") if isinstance(item, dict) else getattr(item, "provider_data", None)
        yield formats.value_at(data, (SESSION_MARK,))


def parsed(arguments: str) -> Any:
    """With exact numbers, so that a reviewer approves the very amount that the tool gets."""
    try:
        return json.loads(arguments or "{}", parse_float=Decimal)
    except ValueError:
        return arguments


def dumped(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else jsonio.dumps(to_json(arguments)).decode()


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
                response.output = await request.checked(response.output, response.response_id)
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
                            output = await request.checked(event.response.output or done, event.response.id)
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
        self.answer, self._turn = turn.run.answer(), turn
        for tool in self.arguments["tools"]:
            hosted = isinstance(tool, agents.ShellTool) and tool.executor is None
            if isinstance(tool, _LOCAL_TOOLS) and not hosted and not hasattr(tool, GUARDED):
                raise UserError(f"Siderail cannot guard the tool {tool.name!r}; make it a function tool of an Agent")

    async def send(self, ask: Callable[[Any], Any]) -> Any:
        run, items = self._turn.run, self.arguments["input"]
        if self.answer.feedback:
            return await ask([*items, *({"role": "user", "content": text} for text in self.answer.feedback)])
        self.arguments["system_instructions"] = await run.instructions(self.arguments.get("system_instructions"))
        if run.parallel:
            self.arguments["input"], reply = await run.alongside(items, walk, ask)
            return reply
        self.arguments["input"] = await run.history(items, walk)
        return await ask(self.arguments["input"])

    async def checked(self, output: list[Any], response_id: str | None) -> list[Any]:
        whole = "".join(text_of(item) for item in output if item.type == "message")
        text = await self.answer.text(whole)
        items, placed, mark = [], False, mark_of(self._turn.run)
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
            elif item.type == "function_call":
                item = await self._stored(item)
            if mark and item.type in ("message", "function_call"):
                item = item.model_copy(update={"provider_data": (getattr(item, "provider_data", None) or {}) | mark})
            items.append(item)
        if mark and response_id:
            sessions.put(response_id, mark[SESSION_MARK])
        self._turn.answered = not any(item.type == "function_call" for item in items)
        return items

    async def _stored(self, call: Any) -> Any:
        arguments = parsed(call.arguments)
        stored = await self._turn.run.stored(Call(call.name, arguments, call.call_id))
        if stored is not arguments or not call.arguments:  # the SDK would pause for an empty string
            call = changed(call, arguments=dumped(stored))
        self._turn.calls[call.call_id] = call
        return call

    async def _checked_refusal(self, part: Any) -> Any:
        """A model's refusal can repeat what it was asked."""
        is_safe = part.type != "refusal" or await self.answer.keeps(part.refusal)
        return part if is_safe else changed(part, refusal="The model declined to answer.")
