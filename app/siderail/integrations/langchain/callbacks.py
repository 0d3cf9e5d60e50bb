"""Keeps raw text out of LangChain's streams and traces.

Both are fed by callbacks, which fire inside a model or a tool, before any middleware. So those run with the
callbacks diverted, and a stand-in run tells the listeners what they may see.
"""

from collections.abc import Awaitable, Callable
from typing import Any
from uuid import uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessageChunk, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, LLMResult
from langchain_core.runnables.config import (
    get_async_callback_manager_for_config,
    get_callback_manager_for_config,
    var_child_runnable_config,
)
from langchain_core.tracers import LangChainTracer
from langgraph.config import get_config
from langgraph.constants import TAG_NOSTREAM

from siderail.client import GuardrailBlocked
from siderail.conversation import Answer, Conversation, finish
from siderail.integrations.copies import as_class, changed
from siderail.integrations.langchain.messages import checked, marked, walk, with_shown_calls, with_stored_calls

Ask = Callable[[list[Any]], Awaitable[Any]]


async def answered(run: Conversation, messages: list[Any], ask: Ask) -> tuple[list[Any], Any]:
    """The messages that the model answered and its checked response, or what blocked them in parallel mode."""
    config, answer = get_config(), run.answer()
    manager = _manager(run, config)
    # In parallel mode a reply may be to input that is then refused, so it is shown only whole.
    watched = any(map(_streams, manager.handlers))
    tap = (_StreamingTap if watched and not run.parallel else _Tap)(run, answer)
    token = var_child_runnable_config.set({**config, "callbacks": [tap, *_muted_tracers(manager)]})
    try:
        response = None
        if run.parallel:
            try:
                messages, response = await run.alongside(messages, walk, ask)
            except GuardrailBlocked as blocked:
                return messages, blocked
        if manager.handlers:
            [tap.listeners] = await run.checker.done(manager.on_chat_model_start({}, [messages], name="model"))
        while True:
            with answer.attempt():
                response = response or await ask([*messages, *map(HumanMessage, answer.feedback)])
                response = await checked(answer, response)
                break
            response = None
        [reply] = marked(run, [tap.identified(await with_stored_calls(run, response))])
        response.result[0] = reply
        # A call that has its receipt is a structured response, which has been checked.
        await tap.end(await with_shown_calls(run, reply) if watched and len(response.result) == 1 else reply)
        return messages, response
    except BaseException as error:
        if tap.listeners:
            await run.checker.done(tap.listeners.on_llm_error(error))
        raise
    finally:
        var_child_runnable_config.reset(token)


class _Tap(BaseCallbackHandler):
    raise_error = run_inline = True

    def __init__(self, run: Conversation, answer: Answer) -> None:
        self.listeners: Any = None
        self._run, self._answer = run, answer
        self._id, self._streamed = f"lc_run--{uuid4()}", False
        vars(self)["on_llm_new_token"] = (
            (lambda *a, **k: finish(self._token(*a, **k))) if run.checker.blocking else self._token
        )

    def on_chat_model_start(self, *_: Any, **__: Any) -> None:
        self._answer.restart()  # other middleware may try again, or try another model

    async def _token(self, token: Any, *, chunk: Any = None, tags: Any = None, **_: Any) -> None:
        if self.listeners and TAG_NOSTREAM not in (tags or ()):
            self._streamed = True
            if piece := await self._answer.feed(str(chunk.message.text) if chunk else token):
                await self._show(AIMessageChunk(content=piece, id=self._id))

    def identified(self, reply: Any) -> Any:
        """A stream shows a stored message only if it has shown none of its id."""
        return changed(reply, id=self._id) if self._streamed or not reply.id else reply

    async def end(self, reply: Any) -> None:
        if self._streamed:
            fields = {"tool_calls", "usage_metadata", "response_metadata"}
            last = {name: value for name, value in vars(reply).items() if name in fields}
            await self._show(AIMessageChunk(content=self._answer.rest, id=self._id, chunk_position="last", **last))
        if self.listeners:
            await self._run.checker.done(
                self.listeners.on_llm_end(LLMResult(generations=[[ChatGeneration(message=reply)]]))
            )

    async def _show(self, chunk: AIMessageChunk) -> None:
        await self._run.checker.done(
            self.listeners.on_llm_new_token(chunk.text, chunk=ChatGenerationChunk(message=chunk))
        )


class _StreamingTap(_Tap):
    """A model streams when a handler has these two methods."""

    def tap_output_iter(self, run_id: Any, output: Any) -> Any:
        return output

    tap_output_aiter = tap_output_iter


async def shown_tool(run: Conversation, request: Any, execute: Callable[[], Awaitable[Any]]) -> Any:
    """Run a tool behind a stand-in with its masked call and result. Tracers still see the runs inside it."""
    config, call, run_id = request.runtime.config, request.tool_call, uuid4()
    manager = _manager(run, config)
    if not manager.handlers:
        return await execute()
    listeners = []
    for is_stream in {_streams(handler) for handler in manager.handlers}:
        arguments = await run.shown(call["args"], call["id"]) if is_stream else call["args"]
        fields = {"name": call["name"], "inputs": arguments, "tool_call_id": call["id"], "run_id": run_id}
        start = _only(manager, is_stream).on_tool_start({"name": call["name"]}, str(arguments), **fields)
        listeners.append(await run.checker.done(start))
    inner, outer = _only(manager, False), config.copy()
    inner.handlers = _muted_tracers(manager)
    config.update(callbacks=inner, run_id=run_id)  # with the same id, the runs inside it are the stand-in's children
    token = var_child_runnable_config.set({**get_config(), "callbacks": inner})
    try:
        result = await execute()
    except BaseException as error:
        for listener in listeners:
            await run.checker.done(listener.on_tool_error(error, tool_call_id=call["id"]))
        raise
    finally:
        var_child_runnable_config.reset(token)
        config.clear()
        config.update(outer)
    for listener in listeners:
        await run.checker.done(listener.on_tool_end(result))
    return result


def _only(manager: Any, is_stream: bool) -> Any:
    """A copy with the handlers that feed streams, or with the others."""
    twin = manager.copy()
    for handler in manager.handlers:
        if _streams(handler) != is_stream:
            twin.remove_handler(handler)
    return twin


class _MutedTracer(LangChainTracer):
    ignore_llm = ignore_chat_model = ignore_chain = ignore_agent = ignore_retriever = ignore_retry = True


def _muted_tracers(manager: Any) -> list[Any]:
    """While LangSmith's tracing is on, LangChain adds a tracer to any run that has none."""
    return [as_class(_MutedTracer, handler) for handler in manager.handlers if isinstance(handler, LangChainTracer)]


def _manager(run: Conversation, config: Any) -> Any:
    return (get_callback_manager_for_config if run.checker.blocking else get_async_callback_manager_for_config)(config)


def _streams(handler: Any) -> bool:
    return hasattr(handler, "tap_output_iter")
