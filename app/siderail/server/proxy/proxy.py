"""Takes a request for a provider from its arrival to its answer."""

import re
from collections.abc import Mapping
from contextlib import nullcontext
from http import HTTPStatus
from typing import Any

from aiohttp import ClientResponse
from starlette.types import Receive, Scope, Send

from siderail import jsonio
from siderail.caller import Usage
from siderail.client import GuardrailBlocked
from siderail.engine.cohort import Cohorts
from siderail.engine.offload import LARGE, off_loop, turn
from siderail.errors import Refusal
from siderail.formats import value_at
from siderail.formats.apis import openai_responses
from siderail.formats.apis.base import BadRequest, Json, ProviderError, error_body
from siderail.server.http.access import Access
from siderail.server.http.problems import MEDIA_TYPE, internal_error
from siderail.server.proxy.caller import Caller
from siderail.server.proxy.checker import ProxyChecker, new_request_id
from siderail.server.proxy.exchange import Exchange
from siderail.server.proxy.request import checked_conversation, checked_embeddings, checked_request
from siderail.server.proxy.routes import ROUTES, Route, provider_of, route_for
from siderail.server.proxy.stored import Thread
from siderail.server.proxy.telemetry import ProxyTelemetry, Timing
from siderail.server.proxy.upstream import CREDENTIALS, ProviderRefused, Upstream, read_all, returned_headers
from siderail.server.sidecar import Sidecar
from siderail.validation import refusal_for

MAX_OPEN = 4096
"""The most requests in flight in one worker. They are counted apart from checks, so a slow provider starves no check.
"""
MAX_OPEN_BYTES = 128 * 2**20
_WHOSE = [("user",), ("safety_identifier",), ("metadata", "user_id"), ("previous_response_id",), ("conversation",)]
"""The fields of a request that tell its conversation from another with the same words."""
_SESSION = re.compile(rb"[^\x00-\x1f]{1,512}")


class Proxy:
    def __init__(self, sidecar: Sidecar, access: Access) -> None:
        settings = sidecar.settings
        self.sidecar, self.access = sidecar, access
        self.upstreams = {
            provider: Upstream(provider, url, key)
            for provider, url, key in (
                ("openai", settings.openai_upstream, settings.openai_key),
                ("anthropic", settings.anthropic_upstream, settings.anthropic_key),
            )
            if url
        }
        self.telemetry = ProxyTelemetry(
            sidecar.monitoring, [route.name for route in ROUTES.values() if route.asks_model]
        )
        self.open_requests, self.open_bytes = Usage(), Usage()
        self.requests, self.replies = Cohorts(), Cohorts()
        sidecar.on_stop.extend(upstream.close for upstream in self.upstreams.values())

    async def __call__(self, scope: Scope, receive: Receive, send: Send, policy: str | None, path: str) -> None:
        await _Request(self, scope, receive, send, policy, path).serve()


class _Request:
    def __init__(self, proxy: Proxy, scope: Scope, receive: Receive, send: Send, policy: str | None, path: str) -> None:
        self._proxy, self._scope, self._receive, self._policy, self._path = proxy, scope, receive, policy, path
        self._headers: dict[bytes, bytes] = dict(scope["headers"])
        self._id, self._timing = new_request_id(), Timing()
        self._caller = Caller(receive, send, self._id, self._timing)
        self._provider = provider_of(path, self._headers)
        self._name = "other"
        self._parent = self._headers.get(b"traceparent", b"").decode("latin-1")
        self._span = proxy.telemetry.child_of(self._parent)
        self._exchange: Exchange | None = None
        self._body, self._parsed = b"", None

    async def serve(self) -> None:
        proxy, timing = self._proxy, self._timing
        count = size = 0
        try:
            route = self._admit()
            await self._read()
            if not (
                proxy.open_requests.has_room(1, MAX_OPEN) and proxy.open_bytes.has_room(len(self._body), MAX_OPEN_BYTES)
            ):
                raise Refusal(
                    503, "too many requests wait for the provider; try again, or give the sidecar more workers"
                )
            proxy.open_requests.add(count := 1)
            proxy.open_bytes.add(size := len(self._body))
            with self._caller:
                await self._forward(route)
            if self._caller.hung_up:
                timing.outcome = "hung_up"
        except Exception as error:
            await self._fail(error)
        finally:
            self._exchange = None  # it refers to this request, and a cycle would stay until the next collection
            proxy.open_requests.add(-count)
            proxy.open_bytes.add(-size)
            proxy.telemetry.observe(self._name, self._id, timing, self._span, self._parent)

    def _admit(self) -> Route:
        headers, upstreams = self._headers, self._proxy.upstreams
        upstream = upstreams.get(self._provider)
        self._token = headers.get(b"x-siderail-token", b"").strip()
        if not self._token and upstream and upstream.key:
            self._token = next(
                (headers[name].split()[-1] for name in CREDENTIALS if headers.get(name, b"").strip()), b""
            )
        try:
            self._proxy.access.admit_caller({**headers, b"authorization": b"Bearer " + self._token})
        except Refusal as refusal:
            place = "the API key" if upstream and upstream.key else "the header X-Siderail-Token"
            raise Refusal(401, f"send a caller's token as {place}") if refusal.status == 401 else refusal from None
        route = route_for(self._scope["method"], self._path, self._provider)
        self._name = route.name
        if route.provider not in upstreams:
            raise Refusal(404, f"this route needs the sidecar to be started with --{route.provider}-upstream")
        self._upstream = upstreams[route.provider]
        return route

    async def _read(self) -> None:
        admission = self._proxy.sidecar.admission
        admission.enter()
        try:
            self._body = await admission.read(self._receive, self._headers)
            admission.pace()
        finally:
            admission.leave(self._body)

    async def _forward(self, route: Route) -> None:
        if route.name == "models":
            await self._relay(await self._ask(None))
            return
        runtime, body = self._proxy.sidecar.runtime, self._body
        policy = runtime.policy(self._policy)
        blocked, thread = None, None
        async with turn(body) if len(body) > LARGE else nullcontext():
            request = self._parsed = (
                await off_loop(_parse, body, "the body") if len(body) > LARGE else _parse(body, "the body")
            )
            if isinstance(route.api, openai_responses.Responses):
                thread = await Thread.of(runtime.state, policy, request)
            checker = ProxyChecker(
                runtime.executor,
                policy,
                session=self._session(),
                context=self._context(),
                owner="proxy",
                traceparent=self._span,
                exchange=thread.session if thread else None,
            )
            checker.request_id, checker.counts, checker.timing = self._id, route.asks_model, self._timing
            checker.cohort = await self._proxy.requests.join(len(body))
            checker.identity.facts.append([value_at(request, path) for path in _WHOSE])
            if thread:
                checker.budget_session, checker.identity.sessions = thread.budget_session, thread.approval_sessions
            try:
                checked = await self._checked(route, checker, request, thread)
            except GuardrailBlocked as error:
                blocked = error.with_traceback(None)  # which refers to this frame
            checker.cohort = None
        if not (route.api and route.asks_model):
            if blocked:
                self._timing.outcome = "blocked"
                raise Refusal(400, f"{blocked.verdict.message}")
            await self._relay(await self._ask(checked))
            return
        stores = thread and (request.get("store") is not False or openai_responses.conversation_of(request))
        exchange = self._exchange = Exchange(
            route.api,
            checker,
            self._caller,
            self._ask,
            self._timing,
            streams=bool(request.get("stream")),
            wait=self._proxy.sidecar.settings.approval_wait,
            thread=thread if stores else None,
            cohorts=self._proxy.replies,
        )
        reply = await (exchange.refusal(request, blocked) if blocked else exchange.reply(checked))
        if thread and stores:
            await thread.save(runtime.state, checker, openai_responses.conversation_of(request) or str(exchange.id))
        if exchange.writer:
            self._caller.pending.append(exchange.writer.end(reply))
            await self._caller.flush(last=True)
        else:
            await self._caller.answer(jsonio.dumps(reply))

    async def _checked(self, route: Route, checker: ProxyChecker, request: Json, thread: Thread | None) -> Json:
        if route.api is None:
            return await (checked_embeddings if route.name == "embeddings" else checked_conversation)(checker, request)
        if thread is None:
            return await checked_request(route.api, checker, request)
        return thread.continued(
            await checked_request(route.api, checker, request, openai_responses.call_items(thread.tools))
        )

    def _session(self) -> str | None:
        session = self._headers.get(b"x-siderail-session")
        if session and not _SESSION.fullmatch(session):
            raise Refusal(400, "X-Siderail-Session may have at most 512 characters")
        return session.decode(errors="replace") if session else None

    def _context(self) -> Json | None:
        context = self._headers.get(b"x-siderail-context")
        return _parse(context, "X-Siderail-Context") if context else None

    async def _ask(self, request: Json | None) -> ClientResponse:
        body = None if request is None else self._body if request is self._parsed else jsonio.dumps(request)
        headers = self._upstream.headers(self._scope["headers"], self._token)
        span = self._proxy.telemetry.child_of(self._span)
        return await self._upstream.send(self._path, self._scope["query_string"], headers, body, self._timing, span)

    async def _relay(self, response: ClientResponse) -> None:
        async with response:
            self._caller.headers = returned_headers(response)
            body = await read_all(response, self._timing)
        if response.status >= 400:
            self._timing.outcome = "provider_error"
        await self._caller.answer(body, response.status, response.content_type.encode())

    async def _fail(self, error: Exception) -> None:
        """End the answer with an error. Nothing that was held back is released."""
        caller, timing = self._caller, self._timing
        writer = self._exchange.writer if self._exchange and caller.status else None
        if isinstance(error, ProviderError) and writer:
            timing.outcome, ending = "provider_error", writer.other(error.event)
        elif isinstance(error, ProviderRefused):
            timing.outcome = "provider_error"
            if not writer:
                await caller.answer(error.body, error.status, error.media_type.encode())
                return
            ending = writer.error(f"the provider answered {error.status} when it was asked again")
        else:
            refusal = (
                Refusal(400, str(error)) if isinstance(error, BadRequest) else refusal_for(error) or internal_error()
            )
            if refusal.status in (502, 504):
                timing.outcome = "provider_error"
            elif timing.outcome != "blocked":
                timing.outcome = "refused"
                self._proxy.sidecar.monitoring.refused(refusal)
            if not writer:
                await self._refuse(refusal)
                return
            ending = writer.error(refusal.detail)
        caller.pending.append(ending)
        await caller.flush(last=True)

    async def _refuse(self, refusal: Refusal) -> None:
        """A problem as everywhere else, with the members that the provider's SDK reads."""
        status, detail = refusal.status, refusal.detail
        problem = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
        headers: Mapping[str, str] = {"retry-after": "1"} if status == 503 else refusal.headers or {}
        self._caller.headers += [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        body = jsonio.dumps(problem | error_body(self._provider, status, detail))
        await self._caller.answer(body, status, MEDIA_TYPE.encode())


def _parse(source: bytes, name: str) -> Any:
    try:
        value = jsonio.loads(source)
    except jsonio.BadJson as error:
        raise Refusal(
            413 if isinstance(error, jsonio.TooManyValues) else 400, f"{name} is not valid JSON: {error}"
        ) from None
    if type(value) is not dict:
        raise Refusal(400, f"{name} must be a JSON object")
    return value
