"""The embedded injection model's view of a payload, worked out once for all the guards that ask."""

import asyncio
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple, Self, TypeVar

from siderail.contract import Position
from siderail.detectors.custom.passages import Passages
from siderail.detectors.injection import InjectionModel, Passage
from siderail.detectors.injection.model import Screening
from siderail.detectors.masks import KINDS
from siderail.engine.check import Check
from siderail.engine.guard import Guard

T = TypeVar("T")
Scored = dict[int, list[Passage]]


class Excused(NamedTuple):
    """What is no evidence of an injection."""

    kinds: frozenset[str] = KINDS
    """Of masks."""
    allowed: Passages | None = None

    @classmethod
    def among(cls, guards: Sequence[Guard], allowed: Passages | None = None) -> Self:
        """With the masks that these guards make."""
        masking = [guard for guard in guards if guard.action == "mask"]
        masks = (guard.placeholder_for(kind) for guard in masking for kind in guard.kinds or [""])
        return cls(KINDS.union(mask.strip("[]") for mask in masks) - {""}, allowed or None)

    def blank(self, texts: Sequence[str]) -> Sequence[str]:
        return list(map(self.allowed.blank, texts)) if self.allowed else texts


BUILT_IN = Excused()


def passages(check: Check, texts: Sequence[str], position: Position, excused: Excused = BUILT_IN) -> Scored:
    """The passages of each text that score 0.1 or more, by the text's index.

    Raises `NeedsThread` rather than run the encoder on the event loop, so call it through `with_encoder`.
    """
    read, model = excused.blank(texts), InjectionModel.load()
    key = _key(read, position, excused)
    known: Scored | Screening | None = check.run_cache.get(key)
    if known is None:
        known = check.run_cache[key] = model.screen(read, position, excused.kinds)
    if isinstance(known, Screening):
        if known.doubts and _is_on_event_loop():
            raise NeedsThread
        known = check.run_cache[key] = model.conclude(known) if known.doubts else {}
    return known


def screen_at_once(wanted: Sequence[tuple[Check, Sequence[str]]], position: Position, excused: Excused) -> None:
    """Run the first stage for several checks, so that `passages` finds it done."""
    keys = ((check, _key(read := excused.blank(texts), position, excused), read) for check, texts in wanted)
    if new := [(check, key, read) for check, key, read in keys if key not in check.run_cache]:
        screenings = InjectionModel.load().screen_each([read for _, _, read in new], position, excused.kinds)
        for (check, key, _), screening in zip(new, screenings, strict=True):
            check.run_cache[key] = screening


def _key(texts: Sequence[str], position: Position, excused: Excused) -> tuple[Any, ...]:
    return InjectionModel, position, excused.kinds, *texts


class NeedsThread(Exception):
    """The first stage is done and cached, and has left the encoder something to read."""


async def with_encoder(check: Check, work: Callable[..., T], *args: Any) -> T:
    """`check.compute`, for work that calls `passages`."""
    try:
        return await check.compute(work, *args)
    except NeedsThread:
        return await in_thread(work, *args)


async def in_thread(work: Callable[..., T], *args: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(_thread(os.getpid()), work, *args)


@cache
def _thread(process: int) -> ThreadPoolExecutor:
    """One for each process, so that the encoder takes at most one core and never waits behind a large payload."""
    return ThreadPoolExecutor(1, "siderail-encoder")


def _is_on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
