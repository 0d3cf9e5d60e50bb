"""One request for a model's reply, through as many attempts as its policy asks for."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

from aiohttp import ClientResponse

from siderail import formats, jsonio
from siderail.client import GuardrailBlocked
from siderail.engine.cohort import Cohorts
from siderail.engine.offload import LARGE, off_loop
from siderail.errors import Refusal
from siderail.formats.apis.base import Api, Draft, Json, Reader
from siderail.formats.apis.events import EventParser
from siderail.formats.apis.openai_responses import conversation_of
from siderail.server.proxy.caller import Caller
from siderail.server.proxy.checker import ProxyChecker
from siderail.server.proxy.choice import Choice
from siderail.server.proxy.stored import Thread
from siderail.server.proxy.telemetry import Timing
from siderail.server.proxy.unknown import UnknownEvents
from siderail.server.proxy.upstream import ProviderRefused, is_json, read_all, read_some, returned_headers, unreadable

T = TypeVar("T")

_MALFORMED = (ValueError, KeyError, IndexError, TypeError, AttributeError)
"""What reading a reply raises where it is not of the API's shape."""


class Exchange:
    def __init__(
        self,
        api: Api,
        checker: ProxyChecker,
        caller: Caller,
        ask: Callable[[Json], Awaitable[ClientResponse]],
        timing: Timing,
        *,
        streams: bool,
        wait: float,
        thread: Thread | None,
        cohorts: Cohorts,
    ) -> None:
        self.writer = api.writer() if streams else None
        self.id: str | None = None
        """The reply's id, once the caller has been told it. A stream keeps that of its first attempt."""
        self._api, self._checker, self._caller, self._ask, self._timing = api, checker, caller, ask, timing
        self._wait, self._thread, self._cohorts = wait, thread, cohorts
        self._envelope: Json = {}
        self._choices: dict[int, Choice] = {}
        self._unknown = UnknownEvents(api, self.writer, caller.pending)

    async def reply(self, request: Json) -> Json:
        """The checked reply. Of a stream, all but its end has been written."""
        again = await self._attempt(request, None)
        while again:
            choice = again.pop(0)
            retry = self._api.again(request, choice.answer.feedback)
            if self._thread and conversation_of(request):  # the provider has stored the request and the refused draft
                retry = self._thread.continued(self._api.again({**request, "input": []}, choice.answer.feedback[-1:]))
            again += await self._attempt(retry, choice)
        if self._timing.outcome == "allowed":
            await self._unknown.pass_on(self._checker)
        loose = self._api.envelope_text(self._envelope)
        try:
            envelope = await self._checker.with_checked("output", self._envelope, loose)
        except GuardrailBlocked:  # the reply is whole without them
            envelope = formats.without(self._envelope, loose)
        return self._joined(envelope)

    async def refusal(self, request: Json, blocked: GuardrailBlocked) -> Json:
        """The reply when the request is blocked."""
        self._envelope = self._api.envelope(request, self._checker.request_id)
        await self._start(self._envelope)
        self._refuse(self._choice(0), blocked)
        return self._joined(self._envelope)

    def _joined(self, envelope: Json) -> Json:
        for index, choice in self._choices.items():
            if choice.edited:
                envelope = self._api.edited(envelope, index)
        if self.id and "id" in envelope:
            envelope = {**envelope, "id": self.id}
        self.id = str(envelope.get("id"))
        return self._api.join(envelope, {index: choice.blocks for index, choice in self._choices.items()})

    def _choice(self, index: int) -> Choice:
        if index not in self._choices:
            out = self._caller.pending.append
            self._choices[index] = Choice(index, self._api, self._checker, self._wait, self.writer, out)
        return self._choices[index]

    async def _attempt(self, request: Json, retried: Choice | None) -> list[Choice]:
        """Ask the model once. Gives the choices that have to be asked for again."""
        self._caller.may_wait = False
        response = await self._ask(request)
        stopped: dict[Choice, GuardrailBlocked] = {}
        try:
            self._caller.headers = returned_headers(response)
            if response.status >= 400:
                raise ProviderRefused(response.status, await read_all(response, self._timing), response.content_type)
            if self.writer and not is_json(response):
                count = self._api.choice_count(request)
                envelope, choices = await self._read_stream(response, retried, stopped, count)
            else:
                envelope, choices = await self._read_whole(response, retried)
        finally:
            response.release()  # closes the connection if the reply is unfinished, which cancels the model's work
        self._envelope = envelope if retried is None else self._api.retried(self._envelope, retried.index, envelope)
        self._caller.may_wait = bool(self._wait)
        again = [choice for choice in choices if not await self._finish(choice, stopped.get(choice))]
        if self._thread:
            self._thread.note(envelope.get("id"), choices[0].draft.blocks, choices[0].blocks)
        return again

    async def _finish(self, choice: Choice, stopped: GuardrailBlocked | None) -> bool:
        """False if the model is to be asked again."""
        try:
            with choice.answer.attempt():
                if stopped:
                    raise stopped
                await choice.finish()
                return True
        except GuardrailBlocked as blocked:
            self._refuse(choice, blocked)
            return True
        choice.abandon()
        return False

    def _refuse(self, choice: Choice, blocked: GuardrailBlocked) -> None:
        verdict = blocked.verdict
        message = verdict.message or ""
        if verdict.approval and verdict.approval.id not in message:
            message += f" (approval {verdict.approval.id})"
        choice.refuse(message)
        self._envelope = self._api.refused(self._envelope, choice.index)
        self._timing.outcome = "pending" if verdict.approval else "blocked"

    async def _read_whole(self, response: ClientResponse, retried: Choice | None) -> tuple[Json, list[Choice]]:
        body = await read_all(response, self._timing)
        self._checker.cohort = await self._cohorts.join(len(body))
        try:
            reply = await off_loop(jsonio.loads, body) if len(body) > LARGE else jsonio.loads(body)
            if (
                reply.keys() <= {"error", "type", "user_id"} and "error" in reply
            ):  # some servers send it with status 200
                raise ProviderRefused(502, body, response.content_type)
            envelope, drafts = self._api.split(reply)
        except _MALFORMED:
            raise unreadable() from None
        await self._start(envelope)
        choices = [retried] if retried else [self._choice(index) for index in drafts]
        for choice, blocks in zip(choices, drafts.values(), strict=False):
            choice.begin(Draft(blocks, len(blocks)))
        if retried and not drafts:
            raise unreadable()
        return envelope, choices

    async def _read_stream(
        self, response: ClientResponse, retried: Choice | None, stopped: dict[Choice, GuardrailBlocked], count: int
    ) -> tuple[Json, list[Choice]]:
        """Passes on text as it is released. It stops early once all `count` choices are in `stopped`."""
        reader, parser, caller = self._api.reader(), EventParser(), self._caller
        choices: dict[int, Choice] = {}
        await caller.start_stream()
        while not reader.ended and len(stopped) < count:
            chunk = await read_some(response, self._timing)
            for event in _parsed(parser.feed, chunk or b"\n\n"):
                for index, text in () if reader.ended else _parsed(reader.read, event):
                    if type(text) is not str:
                        raise unreadable()
                    choice = choices.get(index) or await self._begin(reader, index, retried, choices)
                    try:
                        if choice not in stopped:
                            await choice.feed(text)
                    except GuardrailBlocked as blocked:
                        stopped[choice] = blocked
                if reader.unknown:
                    self._unknown.take(reader.unknown, may_write=self.id is not None)
            if caller.pending:
                await caller.flush()
            if not chunk:
                reader.close()
                if not reader.ended:
                    raise Refusal(502, "the provider's stream ended before the reply was complete")
        for index in sorted(reader.drafts.keys() - choices.keys()):
            await self._begin(reader, index, retried, choices)
        if reader.envelope is None or not choices:
            raise unreadable()
        return reader.envelope, [choices[index] for index in sorted(choices)]

    async def _begin(self, reader: Reader, index: int, retried: Choice | None, choices: dict[int, Choice]) -> Choice:
        if reader.envelope is None or (retried and choices):
            raise unreadable()
        await self._start(reader.envelope)
        choice = choices[index] = retried or self._choice(index)
        choice.begin(reader.drafts[index])
        return choice

    async def _start(self, envelope: Json) -> None:
        """Begin a stream, with the envelope's labels. Its text waits for the end, when it has been checked."""
        if self.writer and self.id is None:
            await self._caller.start_stream()
            labels = formats.without(envelope, {path[:1] for path in self._api.envelope_text(envelope)})
            self.id = str(labels.get("id") or "")
            self._caller.pending.insert(0, self.writer.start(labels))


def _parsed(read: Callable[[Any], Iterable[T]], source: Any) -> list[T]:
    try:
        return list(read(source))
    except _MALFORMED:
        raise unreadable() from None
