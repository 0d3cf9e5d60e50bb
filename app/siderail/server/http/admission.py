"""Load shedding: refuses at once what the sidecar could only answer late, or with too much memory."""

import asyncio
from collections import defaultdict
from time import monotonic, thread_time

from starlette.types import Receive

from siderail.caller import Usage, current_caller
from siderail.contract import MAX_BODY
from siderail.engine.offload import LARGE
from siderail.errors import Refusal
from siderail.server.http.access import Headers

MAX_REQUESTS = 4096
"""The most requests in flight in one worker."""
MAX_SHARE = 1024
"""The most single checks in flight for one caller and policy, so that a guard that hangs leaves room for others."""
MAX_BYTES = 32 * 2**20
"""The most bytes of large bodies in flight. Small ones are bounded by their number."""
RESERVE = 8 * 2**20
"""Extra bytes for bodies of up to an eighth of this, so that a few of the largest do not shut out a long chat."""
MAX_BURST = 1.0
"""Seconds of work that may arrive at once. More is an overload."""
MAX_LAG = 0.05
"""During an overload, the seconds of work accepted in each turn of the event loop, until a turn refuses nobody."""

Share = tuple[str, str | None]
"""A caller and a policy."""


class Admission:
    def __init__(self) -> None:
        self.requests = Usage()
        self.bytes = Usage()
        self._shares: defaultdict[Share, int] = defaultdict(int)
        self._allowance = MAX_BURST
        self._refused = False
        self._began = self._began_on_cpu = 0.0
        self._worked: defaultdict[str, float] = defaultdict(float)
        """Seconds for each caller in this turn of the loop."""
        self._last: tuple[str, float] | None = None

    async def keep_time(self) -> None:
        """Time the turns of the event loop. Inline checks never overlap, so their queue shows only as a longer turn."""
        while True:
            await asyncio.sleep(0.02)
            self._allowance = MAX_LAG if self._refused else MAX_BURST
            self._began, self._refused, self._last = 0.0, False, None
            self._worked.clear()

    def enter(self) -> None:
        if not self.requests.has_room(1, MAX_REQUESTS):
            raise _overloaded()
        self.requests.add(1)

    def leave(self, body: bytes) -> None:
        self.requests.add(-1)
        if len(body) > LARGE:
            self.bytes.add(-len(body))

    def pace(self) -> None:
        """Call it once the body is in, just before the work."""
        now, has_had_its_part = monotonic(), True
        if (caller := current_caller.get()).shares:
            if self._last:
                self._worked[self._last[0]] += now - self._last[1]
            self._last = caller.name, now
            has_had_its_part = self._worked[caller.name] > MAX_LAG / len(self._worked)
        if not self._began:
            self._began, self._began_on_cpu = now, thread_time()
        # The second clock is slower to read, and stands still while the process is paused, which is no overload.
        elif now - self._began > self._allowance and thread_time() - self._began_on_cpu > self._allowance:
            self._refused = True
            if has_had_its_part:
                raise _overloaded()

    def take_share(self, policy: str | None) -> Share:
        """All routes but the single check share None."""
        share = current_caller.get().name, policy
        if self._shares[share] >= MAX_SHARE:
            raise _overloaded()
        self._shares[share] += 1
        return share

    def return_share(self, share: Share) -> None:
        self._shares[share] -= 1

    async def read(self, receive: Receive, headers: Headers) -> bytes:
        """The body, which counts until `leave`."""
        if headers.get(b"content-encoding", b"identity") != b"identity":
            raise Refusal(400, "the body has a Content-Encoding; send it uncompressed")
        declared = headers.get(b"content-length")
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
                # A declared length is claimed at once, so that senders do not starve one another halfway.
                if size > LARGE and (claim := max(size, int(declared or 0))) > counted:
                    if size > MAX_BODY:
                        raise _too_large()
                    limit = MAX_BYTES + (RESERVE if claim <= RESERVE / 8 else 0)
                    if not self.bytes.has_room(claim - counted, limit, held=counted):
                        raise _overloaded()
                    self.bytes.add(claim - counted)
                    counted = claim
                if not message["more_body"]:
                    return b"".join(chunks)
        except BaseException:
            self.bytes.add(-counted)
            raise


def _too_large() -> Refusal:
    return Refusal(413, "the body is over 10 MiB; check the payload in parts")


def _overloaded() -> Refusal:
    return Refusal(503, "the sidecar is overloaded; try again, or give it more workers")
