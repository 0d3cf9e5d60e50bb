"""The connection to the application, for as long as its request takes."""

import asyncio
from time import monotonic
from types import TracebackType
from typing import Self

from starlette.types import Receive, Send

from siderail.formats.apis.events import KEEP_ALIVE
from siderail.server.proxy.telemetry import Timing

Headers = list[tuple[bytes, bytes]]

KEEP_ALIVE_SECONDS = 5.0
_WATCH_AFTER = 0.05  # a task for each request would cost a quick one a tenth of its time

_JSON = (b"content-type", b"application/json")
_EVENTS = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-cache"), (b"x-accel-buffering", b"no")]


class Caller:
    """Within `with`, a caller who hangs up cancels the work, and one who waits long is sent keep-alives."""

    def __init__(self, receive: Receive, send: Send, request_id: str, timing: Timing) -> None:
        self.headers: Headers = []
        """The provider's headers, to be sent with the answer."""
        self.status = 0
        """Set once the answer has begun."""
        self.hung_up = False
        self.may_wait = False
        """Whether a whole answer may begin early, with blank space before its JSON."""
        self.pending: list[bytes] = []
        """What the next `flush` sends."""
        self._receive, self._send, self._timing = receive, send, timing
        self._id = (b"x-siderail-id", request_id.encode())
        self._filler = b" "
        self._written = monotonic()
        self._timer: asyncio.TimerHandle | None = None
        self._watcher: asyncio.Task[None] | None = None

    def __enter__(self) -> Self:
        self._timer = asyncio.get_running_loop().call_later(_WATCH_AFTER, self._start_watching, asyncio.current_task())
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> bool:
        self._stop_watching()
        if self.hung_up and kind is asyncio.CancelledError and (task := asyncio.current_task()):
            return task.uncancel() == 0
        return False

    def _start_watching(self, work: asyncio.Task[None] | None) -> None:
        if work:
            self._watcher = asyncio.create_task(self._watch(work))

    def _stop_watching(self) -> None:
        for waiting in (self._timer, self._watcher):
            if waiting:
                waiting.cancel()
        self._timer = self._watcher = None  # both refer to this caller

    async def _watch(self, work: asyncio.Task[None]) -> None:
        while True:
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS / 2):
                    if (await self._receive())["type"] == "http.disconnect":
                        break
            except TimeoutError:
                if (self.status or self.may_wait) and monotonic() - self._written > KEEP_ALIVE_SECONDS / 2:
                    await self._start(200, [_JSON])
                    self.pending.append(self._filler)
                    await self.flush()
        self.hung_up = True
        work.cancel()

    async def _start(self, status: int, own: Headers) -> None:
        if not self.status:
            self.status, names = status, dict(own)
            headers = [*own, self._id, *(header for header in self.headers if header[0] not in names)]
            await self._send({"type": "http.response.start", "status": status, "headers": headers})

    async def _write(self, data: bytes, more: bool = True) -> None:
        self._written = monotonic()
        await self._send({"type": "http.response.body", "body": data, "more_body": more})
        if (waited := monotonic() - self._written) > 0.001:
            self._timing.waiting += waited

    async def answer(self, body: bytes, status: int = 200, media_type: bytes = _JSON[1]) -> None:
        self._stop_watching()
        await self._start(status, [(b"content-type", media_type), (b"content-length", b"%d" % len(body))])
        await self._write(body, more=False)

    async def start_stream(self) -> None:
        self._filler = KEEP_ALIVE
        await self._start(200, _EVENTS)

    async def flush(self, last: bool = False) -> None:
        data = b"".join(self.pending)
        self.pending.clear()
        if last:
            self._stop_watching()
        await self._write(data, more=not last)
