"""Refuses quickly what the sidecar could only answer late, or with too much memory."""

import asyncio
from time import monotonic

from starlette.types import Receive

from siderail.contract import MAX_BODY
from siderail.engine.check import LARGE
from siderail.server.problems import Refusal

MAX_REQUESTS = 1024
"""Under way at once, in one worker."""
MAX_BYTES = 32 * 2**20
"""Of large bodies under way at once. Small ones are bounded by their number."""
MAX_LAG = 0.05
"""Seconds of requests that may queue up in one turn of the event loop."""
_BURST = 256  # so many are always let in, so that one pause of the process refuses nobody


class Admission:
    def __init__(self) -> None:
        self.requests = 0
        self.bytes = 0
        self._ticked = monotonic()
        self._arrivals = 0

    async def keep_time(self) -> None:
        """Checks that run inline never overlap, so their queue shows only in how late this wakes."""
        while True:
            await asyncio.sleep(0.02)
            self._ticked, self._arrivals = monotonic(), 0

    def enter(self) -> None:
        self._arrivals += 1
        if self.requests >= MAX_REQUESTS or (self._arrivals > _BURST and monotonic() - self._ticked > MAX_LAG):
            raise _overloaded()
        self.requests += 1

    def leave(self, body: bytes) -> None:
        self.requests -= 1
        self.bytes -= _weight(len(body))

    async def read(self, receive: Receive, declared: bytes | None) -> bytes:
        """The body, which counts until `leave`."""
        if declared and int(declared) > MAX_BODY:
            raise _too_large()
        chunks, size, counted = [], 0, 0
        try:
            while True:
                message = await receive()
                if message["type"] != "http.request":
                    raise Refusal(408, "the connection closed before the body was complete")
                chunks.append(message["body"])
                size += len(message["body"])
                if size > LARGE:
                    # A declared length is claimed at once, so that senders do not starve one another halfway.
                    claim = max(size, int(declared or 0))
                    self.bytes, counted = self.bytes + claim - counted, claim
                    if size > MAX_BODY:
                        raise _too_large()
                    if self.bytes > MAX_BYTES:
                        raise _overloaded()
                if not message["more_body"]:
                    return b"".join(chunks)
        except BaseException:
            self.bytes -= counted
            raise


def _weight(size: int) -> int:
    return size if size > LARGE else 0


def _too_large() -> Refusal:
    return Refusal(413, "the body is over 10 MiB; check the payload in parts")


def _overloaded() -> Refusal:
    return Refusal(503, "the sidecar is overloaded; try again, or give it more workers")
