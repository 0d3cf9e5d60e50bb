"""Where the work on large payloads is done, so that small checks neither wait for it nor run out of memory.

There are two lanes, so that a long chat does not queue behind a 10 MiB dump. Each has one thread, since more would only
take the GIL from the event loop, and a budget, since a payload at work takes up to forty times its bytes.
"""

import asyncio
import ctypes
import gc
import sys
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from siderail.contract import MAX_BODY

T = TypeVar("T")

LARGE = 48 * 1024
"""Bytes of payload from which the work leaves the event loop. Below it, a thread costs more than it saves."""
HUGE = 2**20
"""The weight from which a body takes the second lane."""
VALUE_WEIGHT = 10
"""One JSON value takes about as much time and memory as this many bytes of the worst text."""
_QUIET = 0.5


def _give_memory_back() -> None:
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc keeps what a thread has freed


class _Lane:
    def __init__(self, name: str) -> None:
        self.thread = ThreadPoolExecutor(1, name)
        self._room = MAX_BODY
        self._queue: deque[tuple[int, asyncio.Event]] = deque()
        self._tidying: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def place(self, weight: int) -> AsyncIterator[None]:
        """First come, first served, so that light bodies cannot starve a heavy one."""
        ticket = _, called = weight, asyncio.Event()
        self._queue.append(ticket)
        try:
            self._call_next()
            await called.wait()
            yield
        finally:
            if called.is_set():
                self._room += weight
            else:
                self._queue.remove(ticket)
            self._call_next()

    def tidy_soon(self) -> None:
        if self._tidying:
            self._tidying.cancel()
        self._tidying = asyncio.get_running_loop().call_later(_QUIET, self._tidy)

    def _tidy(self) -> None:
        if self._room == MAX_BODY:
            self.thread.submit(_give_memory_back)

    def _call_next(self) -> None:
        while self._queue and self._queue[0][0] <= self._room:
            weight, called = self._queue.popleft()
            self._room -= weight
            called.set()


_large, _huge = _Lane("siderail-large"), _Lane("siderail-huge")
_lane = ContextVar("lane", default=_large)


@asynccontextmanager
async def turn(body: bytes) -> AsyncIterator[None]:
    """Wait until there is room to work on a large body. Within this, `off_loop` uses that body's lane."""
    values = sum(map(body.count, b",:[{"))  # at most
    weight = min(max(len(body), VALUE_WEIGHT * values), MAX_BODY)
    lane = _huge if weight > HUGE else _large
    async with lane.place(weight):
        token = _lane.set(lane)
        try:
            yield
        finally:
            _lane.reset(token)
            if lane is _huge:
                _huge.tidy_soon()


def is_huge() -> bool:
    return _lane.get() is _huge


async def off_loop(function: Callable[..., T], *args: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(_lane.get().thread, function, *args)
