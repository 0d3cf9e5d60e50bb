"""A graph whose input is checked before it starts. LangGraph saves and streams the input before any node runs."""

import copy
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.runnables import ensure_config
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from siderail.integrations._core import Guard, Run, finish
from siderail.integrations._history import changed
from siderail.integrations._langchain_messages import walk, with_shown_calls

Graph = CompiledStateGraph[Any, Any, Any, Any]


def screened(guard: Guard, graph: Graph) -> Graph:
    """A subclass, so that it stays a graph to LangGraph, also through `with_config`."""

    class Screened(CompiledStateGraph[Any, Any, Any, Any]):
        def invoke(self, input: Any, config: Any = None, **options: Any) -> Any:
            call = _Call(guard, self, config, options, blocking=True)
            return call.graph.invoke(finish(call.input(input)), config, **options)

        async def ainvoke(self, input: Any, config: Any = None, **options: Any) -> Any:
            call = _Call(guard, self, config, options, blocking=False)
            return await call.graph.ainvoke(await call.input(input), config, **options)

        def stream(self, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
            call = _Call(guard, self, config, options, blocking=True)
            with closing(call.graph.stream(finish(call.input(input)), config, **options)) as chunks:
                for chunk in chunks:
                    yield finish(call.shown(chunk))

        async def astream(self, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
            call = _Call(guard, self, config, options, blocking=False)
            async with aclosing(call.graph.astream(await call.input(input), config, **options)) as chunks:
                async for chunk in chunks:
                    yield await call.shown(chunk)

    return _as(Screened, graph)  # type: ignore[no-any-return]


def _as(kind: type, graph: Graph) -> Any:
    twin = copy.copy(graph)
    twin.__class__ = kind
    return twin


class _Call:
    def __init__(self, guard: Guard, graph: Graph, config: Any, options: dict[str, Any], *, blocking: bool) -> None:
        self.graph = _as(CompiledStateGraph, graph)
        given = {**(graph.config or {}).get("configurable", {}), **ensure_config(config)["configurable"]}
        context = options.get("context")
        if isinstance(context, dict) and graph.context_schema:
            context = graph.context_schema(**context)
        # Inside another graph, the input has been stored, and what comes out is that graph's state.
        nested = "__pregel_task_id" in given
        self._run = None if nested else guard.run(context, given.get("thread_id"), blocking=blocking)
        self._checks_first = not guard.parallel or bool(graph.checkpointer)

    async def input(self, state: Any) -> Any:
        if isinstance(state, Command):
            return replace(state, update=await self.input(state.update))
        given = state.get("messages") if isinstance(state, dict) else getattr(state, "messages", None)
        if not (given and self._run and self._checks_first):
            return state
        messages = convert_to_messages(given if isinstance(given, list) else [given])
        checked = await self._run.history(messages, walk)
        return state if checked is messages else changed(state, messages=checked)

    async def shown(self, chunk: Any) -> Any:
        return await _shown(self._run, chunk) if self._run else chunk


async def _shown(run: Run, value: Any) -> Any:
    """A chunk's replies are the graph's own, whose calls are yet to run, so it gets copies."""
    if type(value) is dict:
        return {key: await _shown(run, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)([await _shown(run, item) for item in value])
    return await with_shown_calls(run, value) if type(value) is AIMessage else value
