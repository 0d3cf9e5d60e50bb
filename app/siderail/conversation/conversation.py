"""The checks around one step of an agent, in the order that they happen."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from secrets import token_hex
from types import NoneType
from typing import Any, TypeVar

from siderail.client import GuardrailBlocked
from siderail.client.values import fingerprint, same_types
from siderail.contract import Position, Verdict
from siderail.conversation import descriptions
from siderail.conversation.answer import Answer
from siderail.conversation.approvals import judge
from siderail.conversation.cache import Cache
from siderail.conversation.checker import NO_CALL, Call, Checker, finish
from siderail.conversation.history import History, Walk
from siderail.conversation.refusals import as_block, flagged, is_refusal, payload_of, type_checked, withheld
from siderail.conversation.replay import Message, Replay

T = TypeVar("T")
M = TypeVar("M")

NOT_STORED = {"siderail": "These arguments were not stored."}

log = logging.getLogger("siderail")

_instructions: Cache[str] = Cache(2**24, seconds=300, size_of=lambda text: len(text) + 500)
"""By session, the system prompts as they were masked."""
_tools: Cache[Any] = Cache(seconds=300)
"""By session, the definitions of tools as they were checked. An empty one is left out."""
_unfinished: Cache[str] = Cache()
"""The ids of the calls that are to be made again."""
_shown: Cache[Any] = Cache()
"""The arguments that stream events show, cached because a call is in several events. None if they are unchanged."""
_originals: Cache[Any] = Cache()
"""The arguments of the calls that a framework holds masked."""


class Conversation:
    def __init__(self, checker: Checker, *, wait: float = 0, parallel: bool = False, is_new: bool = False) -> None:
        """A call waits `wait` seconds for its reviewer. `is_new` says that the session has not seen the history."""
        self.checker, self.wait = checker, wait
        self.parallel = parallel
        """Whether the model is to be asked `alongside` the check of its input."""
        self._is_new = is_new
        self._cleared: list[Message] = []

    # What the model reads.

    async def replay(self, messages: list[Message], *, withhold_latest: bool = True) -> list[Message]:
        """A provider's messages as the model may see them: the same list if nothing changed.

        A blocked result is withheld. Without `withhold_latest`, one that ends the history raises `GuardrailBlocked`.
        """
        self.checker.history = messages
        return await Replay(self.checker, messages, withhold_latest).checked() if messages else messages

    async def history(self, messages: M, walk: Walk[M]) -> M:
        """A framework's messages as the model may see them: the same object if nothing changed."""
        history = History(messages, walk)
        if history.pieces == self._cleared:
            return messages
        for piece in history.pieces if self._is_new else ():  # or a `flow` guard would not know of these
            if piece["role"] == "tool" and not is_refusal(piece["content"]):
                piece["content"] = await self.result(Call(piece.get("name"), None), piece["content"])
        await history.check(self.checker)
        self._cleared, self._is_new = history.pieces, False
        return history.rebuilt()

    async def instructions(self, text: T) -> T | str:
        """The application's own system prompt, masked. The session learns the addresses that it may give out.

        It is never blocked, since a prompt may well name what it forbids.
        """
        if not (text and isinstance(text, str)):
            return text
        if (masked := _instructions.get(key := self._key(None, text))) is None:
            verdict = await self.checker.check("input", chat := [{"role": "system", "content": text}])
            if verdict.degraded:
                payload_of(verdict)
            masked = verdict.payload[0]["content"] if verdict.allowed and same_types(chat, verdict.payload) else text
            if self.checker.session and not verdict.degraded:
                _instructions.put(key, masked)
        return text if masked == text else masked

    async def alongside(self, messages: M, walk: Walk[M], ask: Callable[[M], Awaitable[T]]) -> tuple[M, T]:
        """Ask the model while the history is checked. If that needed a mask, the model is asked again."""
        if self.checker.blocking:
            with ThreadPoolExecutor(1) as pool:
                future = pool.submit(copy_context().run, finish, self.history(messages, walk))
                reply = await ask(messages)
                checked = future.result()
        else:
            task = asyncio.create_task(self.history(messages, walk))
            task.add_done_callback(lambda task: task.cancelled() or task.exception())  # if the model fails first
            reply = await ask(messages)
            checked = await task
        return checked, reply if checked is messages else await ask(checked)

    async def descriptions(self, entries: Sequence[Any], tool: str = "tools/list") -> list[Any]:
        """Definitions of tools as the model may read them, with None for each that it may not.

        If one cannot be checked, this raises `GuardrailBlocked`, as a short list would be taken for the whole.
        """
        checked = []
        for entry in entries:
            try:
                checked.append(await self.description(entry, tool))
            except GuardrailBlocked as blocked:
                if blocked.verdict.degraded:
                    raise
                log.warning("%s leaves out an entry: %s (id %s)", tool, blocked.reason, blocked.verdict.id)
                checked.append(None)
        return checked

    async def tool(self, name: str, description: str | None, schema: Any) -> tuple[Any, Any] | None:
        """The description and the schema of someone else's tool as the model may read them, or None if it may not."""
        entry = {"name": name, "description": description, "schema": schema}
        if (checked := _tools.get(key := self._key(name, entry))) is None or not self.checker.session:
            [checked] = await self.descriptions([entry])
            _tools.put(key, checked or {})
        return (checked["description"], checked["schema"]) if checked else None

    async def description(self, entry: Any, tool: str | None) -> Any:
        return await descriptions.checked(self.checker, entry, tool)

    # What the model writes.

    def answer(self) -> Answer:
        return Answer(self.checker, self.wait)

    async def enforce(self, position: Position, payload: T, **fields: Any) -> T:
        """The payload, rewritten but of the same types. Otherwise raises `GuardrailBlocked`."""
        verdict = await self.checker.check(position, payload, **fields)
        return payload_of(type_checked(verdict, payload))  # type: ignore[no-any-return]

    async def stored(self, call: Call) -> Any:
        """A new call's arguments for the framework to store: masked, as the model will read them on its next step.

        `check_call` gets the model's own back, as long as it runs in this process.
        """
        arguments = masked = call.arguments
        if not _is_empty(arguments):
            verdict = await self.checker.check("input", chat := [{"role": "assistant", "content": arguments}])
            if verdict.allowed and same_types(chat, verdict.payload):
                masked = verdict.payload[0]["content"]
            elif verdict.degraded or any(result.findings for result in verdict.results):
                masked = NOT_STORED
        if masked is arguments:
            _originals.pop(self._key(call.id, masked))  # providers reuse ids
        else:
            _originals.put(self._key(call.id, masked), arguments)
        return masked

    def original(self, call: Call) -> Any:
        """The arguments that the model wrote, for a call that is `stored`."""
        return _originals.get(self._key(call.id, call.arguments), call.arguments)

    async def shown(self, arguments: T, call_id: str | None) -> T:
        """A call's arguments for a stream's events, which users see: checked at `output`, and emptied if that fails."""
        if _is_empty(arguments):
            return arguments
        if (shown := _shown.get(key := self._key(call_id, arguments), _shown)) is _shown:
            verdict = await self.checker.check("output", arguments)
            shown = verdict.payload if flagged(verdict) else None
            if not verdict.allowed or type(shown) not in (type(arguments), NoneType):
                shown = "{}" if isinstance(arguments, str) else {}
            _shown.put(key, shown)
        return arguments if shown is None else shown

    # Tools that run one by one.

    async def check_call(self, call: Call, *, resumed: bool = False) -> Verdict:
        """The tool has to get the verdict's `payload`. `resumed`: the run has paused for this call."""
        arguments = self.original(call)
        if arguments == NOT_STORED:
            lost = Verdict(token_hex(10), "block", False, None, False, False, "", "", [])
            return as_block(lost, "its arguments held text that may not be stored, so make the call again")
        [(_, verdict)] = await judge(self.checker, [Call(call.tool, arguments, call.id)], self.wait, resumed)
        return verdict

    async def check_unpausable(self, call: Call) -> Verdict:
        """Check a call for a host that cannot pause and has no call ids. Repeating a pending call resumes it."""
        earlier = _unfinished.pop(self._key(call.tool, call.arguments))
        call.id = earlier or token_hex(16)
        verdict = await self.check_call(call, resumed=bool(earlier))
        if verdict.approval or (verdict.unchecked and not verdict.allowed):
            self.leave_unfinished(call)
        return verdict

    def leave_unfinished(self, call: Call) -> None:
        """Treat the next identical call as this one again. Anything checked before then is not its result."""
        _unfinished.put(self._key(call.tool, call.arguments), str(call.id))
        call.id = NO_CALL

    async def check_result(self, call: Call, result: Any) -> Verdict:
        """This also ends the call, so that the same id and arguments are no longer a free retry."""
        return await self.checker.check("tool_result", result, tool=call.tool, call_id=call.id)

    async def enforce_result(self, call: Call, result: T) -> T:
        """The result, rewritten but of the same types. Otherwise raises `GuardrailBlocked`."""
        return await self.enforce("tool_result", result, tool=call.tool, call_id=call.id)

    async def result(self, call: Call, result: Any) -> Any:
        """What the model may read of a result."""
        verdict = await self.check_result(call, result)
        return verdict.payload if verdict.allowed else withheld(verdict)

    async def execute(self, call: Call, invoke: Callable[[], Any], signals: tuple[type[Exception], ...] = ()) -> Any:
        """Run a tool, and check the text of its exception like a result. `signals` are the framework's own."""
        try:
            return await self.checker.done(invoke())
        except signals:
            raise
        except Exception as error:
            text = str(error)
            if (checked := await self.result(call, text)) == text:
                raise
            substitute = _reworded(error, str(checked))
        raise substitute from None  # outside the handler, so that it holds no reference to the original

    def _key(self, name: str | None, arguments: Any) -> tuple[Any, ...]:
        return self.checker.session, name, fingerprint(arguments)


def _is_empty(arguments: Any) -> bool:
    return not arguments or arguments == "{}"


def _reworded(error: Exception, text: str) -> Exception:
    """The exception with another text, of the same type if possible, so that the application's handlers match."""
    with suppress(Exception):
        if str(twin := type(error)(text)) in (text, repr(text)):
            return twin
    return RuntimeError(text)
