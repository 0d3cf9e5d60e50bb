"""A graph whose input is checked before it starts. LangGraph saves and streams the input before any node runs."""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.runnables import ensure_config
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from siderail.conversation import Conversation, finish
from siderail.integrations.adapter import Adapter
from siderail.integrations.copies import as_class, changed
from siderail.integrations.langchain.messages import marked, marks, messages_in, walk, with_shown_calls

Graph = CompiledStateGraph[Any, Any, Any, Any]


def screened(adapter: Adapter, graph: Graph) -> Graph:
    """A subclass, so that it stays a graph to LangGraph, also through `with_config`."""

    class Screened(CompiledStateGraph[Any, Any, Any, Any]):
        def invoke(self, input: Any, config: Any = None, **options: Any) -> Any:
            call = _Invocation(adapter, self, config, options, blocking=True)
            return call.graph.invoke(finish(call.input(input)), config, **options)

        async def ainvoke(self, input: Any, config: Any = None, **options: Any) -> Any:
            call = _Invocation(adapter, self, config, options, blocking=False)
            return await call.graph.ainvoke(await call.input(input), config, **options)

        def stream(self, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
            call = _Invocation(adapter, self, config, options, blocking=True)
            with closing(call.graph.stream(finish(call.input(input)), config, **options)) as chunks:
                for chunk in chunks:
                    yield finish(call.shown(chunk))

        async def astream(self, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
            call = _Invocation(adapter, self, config, options, blocking=False)
            async with aclosing(call.graph.astream(await call.input(input), config, **options)) as chunks:
                async for chunk in chunks:
                    yield await call.shown(chunk)

    return as_class(Screened, graph)  # type: ignore[no-any-return]


class _Invocation:
    def __init__(self, adapter: Adapter, graph: Graph, config: Any, options: dict[str, Any], *, blocking: bool) -> None:
        self.graph = as_class(CompiledStateGraph, graph)
        given = {**(graph.config or {}).get("configurable", {}), **ensure_config(config)["configurable"]}
        context = options.get("context")
        if isinstance(context, dict) and graph.context_schema:
            context = graph.context_schema(**context)
        self._is_nested = "__pregel_task_id" in given
        """Inside another graph, the input has been stored already, and what comes out is that graph's state."""
        self._open = partial(adapter.conversation, context, given.get("thread_id"), blocking=blocking)

    async def input(self, state: Any) -> Any:
        if self._is_nested:
            return state
        if isinstance(state, Command):
            return replace(state, update=await self.input(state.update))
        given = messages_in(state) or []
        messages = convert_to_messages(given if isinstance(given, list) else [given])
        self._run = run = self._open(marks=marks(messages), may_start=True)
        if run.parallel and not self.graph.checkpointer:
            return state
        checked = marked(run, await run.history(messages, walk))
        return state if checked is messages else changed(state, messages=checked)

    async def shown(self, chunk: Any) -> Any:
        return chunk if self._is_nested else await _shown(self._run, chunk)


async def _shown(run: Conversation, value: Any) -> Any:
    """The graph has yet to run the calls in these very messages, so the stream gets copies."""
    if type(value) is dict:
        return {key: await _shown(run, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)([await _shown(run, item) for item in value])
    return await with_shown_calls(run, value) if type(value) is AIMessage else value
