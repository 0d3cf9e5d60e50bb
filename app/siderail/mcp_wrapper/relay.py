"""Pairs requests with their answers, and decides what each side gets."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from siderail import jsonio
from siderail.client import GuardrailBlocked
from siderail.conversation import Call, Conversation
from siderail.conversation import mcp as checks
from siderail.conversation.cache import Cache
from siderail.conversation.refusals import NOT_RUN, refusal, withheld
from siderail.formats import mcp, value_at
from siderail.formats.mcp import Message
from siderail.mcp_wrapper.pins import Pins
from siderail.mcp_wrapper.wire import Server, log

_CHANGED = "its definition has changed, and a person has to accept that; they can see it with `siderail mcp changes`"
_UNSAFE = "its definition did not pass the policy"
_ENVELOPE = ("jsonrpc", "id", "method", "params")


@dataclass
class _Pending:
    request: Message
    call: Call


class Relay:
    def __init__(
        self, server: Server, to_client: Callable[[Message], None], conversation: Conversation, pins: Pins, wait: float
    ) -> None:
        self._server, self._to_client, self._conversation, self._pins = server, to_client, conversation, pins
        self._waiting = Conversation(conversation.checker, wait=wait)
        self._pending: dict[Any, _Pending] = {}
        """The client's requests that the server has yet to answer, by id."""
        self._held: dict[Any, asyncio.Task[None]] = {}
        """Those that wait for a reviewer."""
        self._asked: dict[Any, Message] = {}
        """The server's requests that the client has yet to answer."""
        self._methods: Cache[str] = Cache()
        """The methods of the stateless generation's requests for input, by their key."""
        self._tasks: Cache[Call] = Cache()
        self._withheld: dict[str, str] = {}
        """The tools that the client was not shown, with the reason."""
        self._output_schemas: dict[str | None, Any] = {}
        self._can_notify = False

    # From the client.

    async def from_client(self, message: Message) -> None:
        method, id_ = message.get("method"), message.get("id")
        if method is None:
            await self._answer_server(message)
        elif "id" not in message:
            await self._notify_server(message)
        elif id_ in self._pending or id_ in self._held:
            self._to_client(mcp.error(message, "A request with this id is still open.", -32600))
        elif method in mcp.CALLS:
            await self._call(message, self._conversation)
        else:
            self._can_notify |= method == "initialize"
            task = str(value_at(message, ("params", "taskId")))
            unknown = Call(None if method.startswith("tasks/") else method, None)
            await self._request(message, self._tasks.get(task, unknown))

    async def _notify_server(self, message: Message) -> None:
        if message["method"] in mcp.CALLS:  # without an id it has no answer, but a lax server would still run it
            return
        if message["method"] == "notifications/cancelled":
            id_ = value_at(message, ("params", "requestId"))
            if not isinstance(id_, str | int):
                return
            self._pending.pop(id_, None)
            if held := self._held.pop(id_, None):
                held.cancel()
                return
        await self._server.send(message)

    async def _call(self, request: Message, conversation: Conversation) -> None:
        call = Call(*mcp.call_of(request))
        if request["method"] == "tools/call" and (reason := self._why_withheld(str(call.tool))):
            self._to_client(mcp.failure(request, f"{NOT_RUN}{reason}."))
            return
        verdict = await conversation.check_unpausable(call)
        if verdict.approval and self._waiting.wait and conversation is not self._waiting:
            self._held[request["id"]] = asyncio.create_task(self._call(request, self._waiting))
            return
        self._held.pop(request["id"], None)
        if verdict.allowed:
            await self._request(mcp.with_arguments(request, verdict.payload) if verdict.modified else request, call)
        else:
            self._to_client(mcp.failure(request, refusal(verdict)))

    def _why_withheld(self, tool: str) -> str | None:
        if self._pins.has_changed(tool):
            return _CHANGED
        return _UNSAFE if self._withheld.get(tool) == _UNSAFE else None

    async def _request(self, request: Message, call: Call) -> None:
        if isinstance(answers := value_at(request, ("params", "inputResponses")), dict):
            try:
                checked = {
                    key: await checks.client_answer(self._conversation, self._methods.get(key), answer)
                    for key, answer in answers.items()
                }
            except GuardrailBlocked as blocked:
                self._to_client(mcp.failure(request, refusal(blocked.verdict)))
                return
            request = request | {"params": request["params"] | {"inputResponses": checked}}
        self._pending[request["id"]] = _Pending(request, call)
        await self._server.send(request)

    async def _answer_server(self, answer: Message) -> None:
        if (request := self._asked.pop(answer.get("id"), None)) is None:
            return
        try:
            if "result" in answer:
                answer["result"] = await checks.client_answer(self._conversation, request["method"], answer["result"])
        except GuardrailBlocked as blocked:
            answer = mcp.error(request, withheld(blocked.verdict))
        await self._server.send(answer)

    # From the server.

    async def from_server(self, message: Message) -> None:
        if "method" in message:
            await self._pass_on({key: message[key] for key in _ENVELOPE if key in message})
        elif pending := self._pending.pop(message.get("id"), None):  # any other answer would be read unchecked
            self._to_client(await self._answer(pending, message))

    async def _pass_on(self, request: Message) -> None:
        try:
            checked = await checks.server_request(self._conversation, request)
        except GuardrailBlocked as blocked:
            log.warning("dropped a message of the server's: %s (id %s)", blocked.reason, blocked.verdict.id)
            if "id" in request:
                await self._server.send(mcp.error(request, "The request did not pass the client's policy."))
            return
        if "id" in request:
            self._asked[request["id"]] = request
        self._to_client(checked)

    async def _answer(self, pending: _Pending, answer: Message) -> Message:
        request, call = pending.request, pending.call
        kind = "error" if "error" in answer else "result"
        fields = answer[kind]
        self._note_unfinished(call, fields)
        try:
            if kind == "error":
                text = await self._conversation.enforce_result(call, str(fields.get("message", "")))
                checked = await checks.from_server(self._conversation, call, fields | {"message": ""}) | {
                    "message": text
                }
            elif request["method"] in mcp.LISTS:
                checked = await self._listing(request["method"], fields)
            elif "instructions" in fields and request["method"] in ("initialize", "server/discover"):
                checked = await self._greeting(fields)
            else:
                fits = partial(_fits, self._output_schemas.get(call.tool))
                checked = await checks.from_server(self._conversation, call, fields, fits)
        except GuardrailBlocked as blocked:
            return mcp.failure(request, withheld(blocked.verdict))
        return {"jsonrpc": "2.0", "id": request["id"], kind: checked}

    def _note_unfinished(self, call: Call, result: Message) -> None:
        if isinstance(task := value_at(result, ("task", "taskId")) or result.get("taskId"), str) and call.id:
            self._tasks.put(task, call)
        if result.get("resultType") == "input_required" and call.id:
            self._conversation.leave_unfinished(call)  # the client answers by repeating the call
        for key, request in asked.items() if isinstance(asked := result.get("inputRequests"), dict) else ():
            self._methods.put(key, str(value_at(request, ("method",))))

    async def _greeting(self, result: Message) -> Message:
        """Blocked instructions are replaced, and the connection goes on."""
        call = Call("initialize", None)
        checked = await checks.from_server(self._conversation, call, result | {"instructions": None})
        text = result["instructions"] and await self._conversation.result(call, result["instructions"])
        return checked | {"instructions": str(text or "")}

    async def _listing(self, method: str, result: Message) -> Message:
        key = mcp.LISTS[method]
        entries = [entry for entry in result[key] if isinstance(entry, dict)] if type(result.get(key)) is list else []
        shown = await self._conversation.descriptions(entries, method)
        if key == "tools":
            names = [str(tool.get("name")) for tool in entries]
            reasons = {name: _UNSAFE for name, checked in zip(names, shown, strict=True) if checked is None}
            reasons |= {name: _UNSAFE for name, count in Counter(names).items() if count > 1}  # one pin fits only one
            for name, tool in zip(names, entries, strict=True):
                self._withheld.pop(name, None)
                self._output_schemas[name] = tool.get("outputSchema")
                if not self._pins.admits(tool):
                    reasons.setdefault(name, _CHANGED)
                    log.warning("the tool %a is withheld: %s", name[:100], _CHANGED)
            self._withheld |= reasons
            shown = [None if name in reasons else tool for name, tool in zip(names, shown, strict=True)]
        checked = await checks.from_server(self._conversation, Call(method, None), result | {key: None})
        return checked | {key: [entry for entry in shown if entry is not None]}

    async def watch_pins(self) -> None:
        """Tell the client to list the tools again once a person has accepted a change."""
        while True:
            await asyncio.sleep(1)
            changed = [name for name, reason in self._withheld.items() if reason == _CHANGED]
            for name in (accepted := [name for name in changed if not self._pins.has_changed(name)]):
                del self._withheld[name]
            if accepted and self._can_notify:
                self._to_client({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})


def _fits(schema: Any, content: Message) -> bool:
    from siderail.guards.schema import compile_schema  # slow to import, and seldom needed

    try:
        return compile_schema(schema or True).is_valid(jsonio.plain(content))
    except Exception:  # the server's schema is not one, or refers to another file
        return False
