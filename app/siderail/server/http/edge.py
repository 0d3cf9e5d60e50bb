"""What every request passes before FastAPI: access, limits and the reading of its body.

A single check is answered from here. FastAPI's routing and validation would cost more than the check.
"""

import re
from collections.abc import Awaitable, Mapping
from typing import TYPE_CHECKING

from pydantic import TypeAdapter
from starlette.types import ASGIApp, Receive, Scope, Send

from siderail import jsonio
from siderail.contract import POSITIONS, CheckRequest, Position
from siderail.engine.cohort import Cohort, Cohorts
from siderail.engine.offload import LARGE, off_loop, turn
from siderail.errors import Refusal
from siderail.server.http.access import OPERATIONS, Access, Headers
from siderail.server.http.problems import internal_error
from siderail.server.sidecar import Sidecar
from siderail.validation import parse, refusal_for

if TYPE_CHECKING:
    from siderail.server.proxy.proxy import Proxy

_PROXIED = re.compile(r"(?:/gateways/(?P<policy>[^/]+))?(?P<path>/v1/(?!moderations$).*)")
_CHECKS = {f"/check/{position}": position for position in POSITIONS}
_CHECK_URLS = {path.encode(): position for path, position in _CHECKS.items()}
_validate = TypeAdapter(CheckRequest).validator.validate_python


class Edge:
    def __init__(self, app: ASGIApp, sidecar: Sidecar) -> None:
        self._app = app
        self.refuse = sidecar.refuse
        self._runtime = sidecar.runtime
        self._access = Access(sidecar.callers)
        self._admission = sidecar.admission
        self._cohorts = Cohorts()
        self._ops_port = sidecar.settings.ops_port
        self._proxy: Proxy | None = None
        if sidecar.settings.openai_upstream or sidecar.settings.anthropic_upstream:
            from siderail.server.proxy import proxy  # aiohttp is slow to import

            self._proxy = proxy.Proxy(sidecar, self._access)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (path := scope["path"]) in OPERATIONS:
            await self._app(scope, receive, send)
            return
        try:
            if self._ops_port and scope["server"][1] == self._ops_port:
                raise Refusal(404, "this port serves only /healthz, /readyz and /metrics")
            if self._proxy and (proxied := _PROXIED.fullmatch(path)):
                await self._proxy(scope, receive, send, proxied["policy"], proxied["path"])
                return
            headers = dict(scope["headers"])
            self._access.admit(path, headers)
            if scope["query_string"] and scope["method"] == "POST" and path.startswith("/check/"):
                raise Refusal(422, "a check takes no query; put `policy` and the other fields in the body")
            self._admission.enter()
            body = b""
            try:
                body = await self._admission.read(receive, headers)
                self._admission.pace()
                if scope["method"] == "POST" and (position := _CHECKS.get(path)):
                    work = self._answer(position, headers, body, send)
                else:
                    work = self._route({**scope, "body": body}, receive, send)
                await (work if len(body) <= LARGE else _in_turn(body, work))
            finally:
                self._admission.leave(body)
        except Refusal as refusal:
            await self.refuse(refusal)(scope, receive, send)

    def checks_at(self, port: int | None) -> Mapping[bytes, Position]:
        """The URLs that a connection to this port may bring to `check_small`."""
        return {} if port == self._ops_port else _CHECK_URLS

    async def check_small(self, position: Position, headers: Headers, body: bytes) -> bytes:
        """The verdict, as JSON. Raises `Refusal`."""
        self._access.admit_caller(headers)
        self._admission.enter()
        try:
            cohort = await self._cohorts.join(len(body))
            self._admission.pace()
            return await self._check(position, headers, body, cohort)
        finally:
            self._admission.leave(body)

    async def _answer(self, position: Position, headers: Headers, body: bytes, send: Send) -> None:
        verdict = await self._check(position, headers, body, None)
        head = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(verdict))]
        await send({"type": "http.response.start", "status": 200, "headers": head})
        await send({"type": "http.response.body", "body": verdict})

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        share = self._admission.take_share(None)
        try:
            await self._app(scope, receive, send)
        finally:
            self._admission.return_share(share)

    async def _check(self, position: Position, headers: Headers, body: bytes, cohort: Cohort | None) -> bytes:
        large, parent = len(body) > LARGE, headers.get(b"traceparent")
        try:
            request = _validate(await off_loop(parse, body, 1) if large else parse(body, 1))
            policy = self._runtime.policy(request.policy)
            traceparent = parent.decode("latin-1") if parent else None
            share = self._admission.take_share(policy.name)
            try:
                verdict = await self._runtime.executor.check(
                    policy, position, request, len(body), traceparent, None, cohort
                )
            finally:
                self._admission.return_share(share)
            return await off_loop(jsonio.dumps, verdict) if large else jsonio.dumps(verdict)
        except Exception as error:
            raise refusal_for(error) or internal_error() from None


async def _in_turn(body: bytes, work: Awaitable[None]) -> None:
    async with turn(body):
        await work
