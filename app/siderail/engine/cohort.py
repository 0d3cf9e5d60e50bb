"""Cohort scheduling: small checks that arrive together take each step together.

One check's code and tables do not fit in the processor's first cache, but one guard's do. So a worker under load gets
through more checks if each gives way to the others between guards.
"""

from asyncio import AbstractEventLoop, Future, get_running_loop, sleep
from collections.abc import Callable, Generator, Hashable
from contextlib import suppress
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypeVar

T = TypeVar("T")

LARGEST = 8 * 1024
"""Bytes. A larger check keeps the cache warm by itself."""
MAX_SIZE = 256 * 1024
"""Checks that are more than this together run one by one, so that load shedding sees what each costs."""
_LEAST = 2048  # what the smallest check counts as
_TURNS_AFTER = 5
"""Turns of the loop to wait after the cohort ahead. Its answers go out, and busy callers' next checks come in."""


@dataclass
class _Batch:
    items: list[Any]
    share: float = 0.0


class Cohort:
    """A member awaits it after each step."""

    def __init__(self) -> None:
        self.size = 0
        self.steps = 0
        self.waiting: list[Future[None]] = []
        """All members but the first, who wakes them."""
        self._batches: dict[Hashable, _Batch] = {}

    def __await__(self) -> Generator[None, None, None]:
        self.steps += 1
        yield  # as `asyncio.sleep(0)` does

    async def batch(self, key: Hashable, work: Callable[[list[T]], None], item: T) -> float:
        """One step in which `work` runs once, on the items of all who name this key. Returns one item's seconds.

        It is only a shortcut: where it fails, each member meets the error again by itself.
        """
        batch = self._batches.get(key) or self._batches.setdefault(key, _Batch([]))
        batch.items.append(item)
        await self
        if self._batches.get(key) is batch:
            del self._batches[key]
            if len(batch.items) > 1:
                started = perf_counter()
                with suppress(Exception):
                    work(batch.items)
                batch.share = (perf_counter() - started) / len(batch.items)
        return batch.share


class Cohorts:
    """Of one event loop."""

    _loop: AbstractEventLoop
    """Asking for it takes a system call."""

    def __init__(self) -> None:
        self._running, self._next = Cohort(), Cohort()

    async def join(self, size: int) -> Cohort | None:
        """Wait until the cohort ahead is done, or is itself waiting. None if the check is to run alone."""
        if size > LARGEST:
            return None
        cohort = self._next
        is_first = not cohort.size
        cohort.size += max(size, _LEAST)
        if is_first:
            await self._lead(cohort)
        else:
            cohort.waiting.append(Future(loop=self._loop))
            await cohort.waiting[-1]
        return cohort if cohort.waiting and cohort.size <= MAX_SIZE else None

    async def _lead(self, cohort: Cohort) -> None:
        ahead, turns, self._loop = self._running, 1, get_running_loop()
        try:
            while turns:
                steps = ahead.steps
                await sleep(0)
                turns = turns - 1 if ahead.steps == steps else _TURNS_AFTER
        finally:
            self._running, self._next = cohort, Cohort()
            for member in cohort.waiting:
                if not member.cancelled():
                    member.set_result(None)
        if cohort.waiting:
            await cohort  # the others wake in the next turn
