"""Uvicorn's HTTP protocol, with the limits on slow and silent peers that it lacks."""

from asyncio import AbstractEventLoop, Transport
from time import monotonic
from typing import Any, cast

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from siderail.contract import MAX_BODY
from siderail.server.http.edge import Edge
from siderail.server.http.small_check import SmallCheck, is_small_and_plain

PATIENCE = 10.0
"""Seconds for a request to arrive, and one more for each `SLOWEST_RATE` bytes of it."""
SLOWEST_RATE = 256 * 1024
MAX_HEAD = 64 * 1024
_WATCH_EVERY = 2.0
_LAST_CALL = 0.25


class _BufferedTransport:
    """Sends an answer in one write, once the other requests of this turn of the loop have theirs.

    Uvicorn writes the head and the body apart and at once. Each write that wakes the caller costs as much as a clean
    check, and writes that follow one another wake it only once.
    """

    def __init__(self, transport: Transport, loop: AbstractEventLoop) -> None:
        self._transport = transport
        self._soon = loop.call_soon
        self._pieces: list[bytes] = []
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._pieces:
            self._soon(self.flush)
        self._pieces.append(data)

    def flush(self) -> None:
        data, self._pieces = b"".join(self._pieces), []
        if data and not self._transport.is_closing():
            self._transport.write(data)

    def close(self) -> None:
        self.flush()
        self._transport.close()


class Connection(HttpToolsProtocol):
    stopping = False
    """The process has stopped listening."""
    _began: float | None = None
    """When the request that is still arriving began."""
    _received = 0
    _in_head = True
    _unsent = 0
    _stalled = 0.0
    _idle = 0.0

    def connection_made(self, transport: Transport) -> None:  # type: ignore[override]
        self._buffered = _BufferedTransport(transport, self.loop)
        super().connection_made(cast(Transport, self._buffered))
        self._checks = cast(Edge, self.app).checks_at(self.server and self.server[1])
        self._began = monotonic()
        self._watch = self.loop.call_later(_WATCH_EVERY, self._enforce_timeouts)
        if self.stopping:  # accepted too late for uvicorn to tell it
            self.shutdown()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        if self._began is None:
            self._began = monotonic()
        try:
            self._parse(data)
        except (HttpParserError, HttpParserUpgrade):
            self.send_400_response("This is not a request that the sidecar can read. It speaks plain HTTP/1.1.")
        # The rest of a refused body is read for a while, or its sender would never see the refusal.
        if self._received > MAX_HEAD and (self._in_head or self._received > 8 * MAX_BODY):
            self.transport.abort()

    def _parse(self, data: bytes | memoryview) -> None:
        """Java's client offers an upgrade to HTTP/2, and the parser would skip the body. So the offer is cut out."""
        while data:
            try:
                self.parser.feed_data(data)
                return
            except HttpParserUpgrade as offer:
                data = memoryview(data)[offer.args[0] :]
            start = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
            headers = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
            self.parser = HttpRequestParser(self)
            self.parser.feed_data(b"\r\n".join([start, *headers, b"\r\n"]))

    def eof_received(self) -> bool:  # type: ignore[override]
        """A caller that has only finished sending still gets its verdict. Any other has hung up."""
        cycle = self.cycle
        is_checking = cycle and not (cycle.more_body or cycle.response_started) and self.url.startswith(b"/check/")
        if is_checking and self.scheme == "http":  # TLS has no half-closed connections
            cycle.keep_alive = False
            return True
        self._buffered.flush()  # the connection closes next
        return False

    def on_headers_complete(self) -> None:
        parser = self.parser
        if parser.should_upgrade():
            return
        self._in_head = False
        position = self._checks.get(self.url)
        is_next = self.cycle is None or self.cycle.response_complete
        if (
            position
            and is_next
            and parser.get_method() == b"POST"
            and is_small_and_plain(headers := dict(self.headers))
        ):
            keep_alive = parser.get_http_version() == "1.1" and parser.should_keep_alive()
            self.cycle = SmallCheck(self, position, headers, keep_alive and monotonic() < self.deadline)
        else:
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if self._in_head:
            return
        self._began, self._received, self._in_head = None, 0, True
        if type(self.cycle) is SmallCheck:
            self.cycle.more_body = False
            self._start_asgi_task(self.cycle, self.app)
        else:
            super().on_message_complete()

    def on_response_complete(self) -> None:
        """Skips the keep-alive timer that uvicorn sets after every answer: `_enforce_timeouts` covers that."""
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()
        self._idle = 0.0

    def _enforce_timeouts(self) -> None:
        is_idle = self._began is None and self.cycle.response_complete
        self._idle = self._idle + _WATCH_EVERY if is_idle else 0.0
        unsent = self.transport.get_write_buffer_size()
        self._stalled = self._stalled + _WATCH_EVERY if unsent and unsent == self._unsent else 0
        self._unsent = unsent
        late = self._began is not None and monotonic() - self._began > PATIENCE + self._received / SLOWEST_RATE
        if late or self._stalled >= PATIENCE:
            self.transport.abort()
        elif self._idle > self.timeout_keep_alive and not unsent:
            self.transport.close()
        else:
            self._watch = self.loop.call_later(_WATCH_EVERY, self._enforce_timeouts)

    def shutdown(self) -> None:
        """A request may be on its way to a connection that looks idle. Answer it, and close after."""
        self.retire(_LAST_CALL)
        self.loop.call_later(_LAST_CALL, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if not (self._in_head and self._received):
            super().shutdown()
