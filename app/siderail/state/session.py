"""What guards keep about one conversation, in named maps that only grow.

Adding to a map needs no read and cannot conflict, so the checks of a session never wait for each other.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from hashlib import blake2b
from itertools import islice
from typing import Protocol, TypeVar

from propcache import cached_property

from siderail.caller import current_caller
from siderail.errors import CannotCheck
from siderail.state.state import State, Transaction
from siderail.state.store import STORE_TIMEOUT, Store

T = TypeVar("T")

Maps = Mapping[str, Mapping[str, str]]
Wanted = Mapping[str, Collection[str] | None]
"""The keys to look up in each map. None asks for all of them."""

MAX_ADDED = 100_000
"""What one check may add to a session. It bounds that check's time and memory."""
_BATCH = 2000
"""Entries in one round trip, so that a large payload neither holds up the event loop nor misses the deadline."""


class StoreFailed(CannotCheck):
    """The store could not be used, as opposed to a payload that could not be read."""


def too_many(what: str) -> StoreFailed:
    return StoreFailed("bad_input", f"a session takes at most {MAX_ADDED:,} {what} at once; check the payload in parts")


class Session(Protocol):
    def digest(self, text: str) -> bytes:
        """Keyed, and the same for the same session and text on every pod that has the key."""

    async def add(self, maps: Maps, lifetime: float, deadline: float | None = None) -> None:
        """Add the keys that are new, and keep these maps for at least `lifetime`. Keys are stored in the clear."""

    async def lookup(self, wanted: Wanted, deadline: float | None = None) -> Maps:
        """Of each map, the wanted entries that it has."""


def _digest(key: bytes, text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), key=key, digest_size=16).digest()


class HistorySession:
    """Lives in memory, for a caller that has the whole history and checks it again to fill a new one."""

    def __init__(self, key: bytes) -> None:
        """The same key, of at most 64 bytes, gives the same placeholders."""
        self._key = key
        self._maps: dict[str, dict[str, str]] = {}

    def copy(self) -> "HistorySession":
        copy = HistorySession(self._key)
        copy._maps = {name: entries.copy() for name, entries in self._maps.items()}
        return copy

    def digest(self, text: str) -> bytes:
        return _digest(self._key, text)

    async def add(self, maps: Maps, lifetime: float, deadline: float | None = None) -> None:
        for name, entries in maps.items():
            known = self._maps.setdefault(name, {})
            known.update({key: value for key, value in entries.items() if key not in known})

    async def lookup(self, wanted: Wanted, deadline: float | None = None) -> Maps:
        maps = ((name, keys, self._maps.get(name, {})) for name, keys in wanted.items())
        return {
            name: known.copy() if keys is None else {key: known[key] for key in keys if key in known}
            for name, keys, known in maps
        }


class StoredSession:
    """Lives in the store, with its values encrypted. `deadline` is in seconds, for each round trip."""

    def __init__(self, state: State, id_: str) -> None:
        self._state, self._id = state, id_
        self._caller = current_caller.get().name

    @cached_property
    def _group(self) -> str:
        """Names the session's maps, and erasing the session erases them."""
        return self._hash("session")

    @cached_property
    def _key(self) -> bytes:
        return self._hash("digest").encode()  # never stored, or it would let a reader of the store test guesses

    def _hash(self, purpose: str) -> str:
        try:
            return Transaction(self._state, self._caller).name(purpose, self._id)
        except CannotCheck as error:
            raise StoreFailed(error.cause, str(error)) from None

    def digest(self, text: str) -> bytes:
        return _digest(self._key, text)

    async def add(self, maps: Maps, lifetime: float, deadline: float | None = None) -> None:
        group, seal = self._group, self._state.seal
        if not self._state.is_open:  # opening it tells which key to encrypt with
            await self._call(lambda _: self._state.check_key(), deadline)
        entries = ((f"{group}:{name}", key, value) for name, some in maps.items() for key, value in some.items())
        batch: dict[str, dict[str, bytes]] = {f"{group}:{name}": {} for name in maps}
        while True:
            for name, key, value in islice(entries, _BATCH):
                batch.setdefault(name, {})[key] = seal.close(f"{name}:{key}", value)
            if not batch:
                return
            await self._call(lambda store: store.add(batch, lifetime, group), deadline)  # noqa: B023
            batch = {}

    async def lookup(self, wanted: Wanted, deadline: float | None = None) -> Maps:
        group, seal = self._group, self._state.seal
        rest = {f"{group}:{name}": None if keys is None else list(keys) for name, keys in wanted.items()}
        found: dict[str, dict[str, str]] = {name: {} for name in rest}
        while rest:
            batch = {name: keys and keys[:_BATCH] for name, keys in rest.items()}
            for name, entries in (await self._call(lambda store: store.lookup(batch), deadline)).items():  # noqa: B023
                found[name].update({key: seal.open(f"{name}:{key}", value) for key, value in entries.items()})
            rest = {name: keys[_BATCH:] for name, keys in rest.items() if keys and len(keys) > _BATCH}
        return dict(zip(wanted, found.values(), strict=True))

    async def _call(self, work: Callable[[Store], Awaitable[T]], deadline: float | None) -> T:
        async def with_checked_key() -> T:
            await self._state.check_key()
            return await work(self._state.store)

        return await from_store(with_checked_key, deadline)


async def from_store(work: Callable[[], Awaitable[T]], deadline: float | None) -> T:
    """One round trip. Raises `StoreFailed`."""
    try:
        async with asyncio.timeout(deadline or STORE_TIMEOUT):
            return await work()
    except (CannotCheck, TimeoutError) as error:
        failure = CannotCheck.of(error)
        raise StoreFailed(failure.cause, str(failure)) from None
