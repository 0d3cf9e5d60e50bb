"""The two ways to wait for what `core` asks."""

import asyncio
import os
import ssl
import time
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Iterable, Iterator
from functools import cached_property
from typing import Any, Generic, Self, TypeVar, Unpack

import httpx

from siderail.client.core import CheckOptions, Core, Operation, enforced
from siderail.client.streaming import OpenStream, Stream
from siderail.client.verdicts import OnError
from siderail.contract import Position, Verdict
from siderail.loopback import is_loopback

T = TypeVar("T")
Owner = TypeVar("Owner")
Pool = TypeVar("Pool")


class _Shell(Generic[Owner, Pool]):
    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        policy: str = "default",
        on_error: OnError = "block",
        timeout: float = 30,
    ) -> None:
        """`url` and `token` default to SIDERAIL_URL and SIDERAIL_TOKEN.

        `on_error` is what an unreachable sidecar means. `timeout` is the seconds to wait for its answer.
        """
        self._core = Core(url, token, policy, on_error, timeout)
        self._pools: dict[Owner, Pool] = {}

    @cached_property
    def _http_options(self) -> dict[str, Any]:
        url = self._core.url
        options: dict[str, Any] = {"trust_env": not is_loopback(url.host)}
        # httpx can strand a connection when a call is cancelled, and with a limit those would add up to an outage.
        options["limits"] = httpx.Limits(max_connections=None, max_keepalive_connections=20)
        if url.scheme == "http":  # loading certificates that it will not use would take 20 ms
            options["verify"] = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return options


class Client(_Shell[int, httpx.Client]):
    """Safe to share between threads and across a fork. Keep one, so that it keeps its connections."""

    def check(self, position: Position, payload: Any, **options: Unpack[CheckOptions]) -> Verdict:
        """A sidecar that cannot be reached gives a degraded verdict, not an exception."""
        return self._run(self._core.check(position, payload, options))

    def enforce(self, position: Position, payload: T, **options: Unpack[CheckOptions]) -> T:
        """The payload to carry on with, or raises `GuardrailBlocked`."""
        return enforced(self.check(position, payload, **options))  # type: ignore[no-any-return]

    def check_batch(
        self, position: Position, payloads: Iterable[Any], **options: Unpack[CheckOptions]
    ) -> list[Verdict]:
        """A verdict for each payload, in order."""
        return self._run(self._core.batch(position, payloads, options))

    def wait_for_approval(
        self, payload: Any, *, timeout: float = 3600, interval: float = 1, **options: Unpack[CheckOptions]
    ) -> Verdict:
        """Check a tool call and, while it is pending, ask again. After `timeout` seconds it is still pending."""
        return self._run(self._core.wait(payload, options, timeout, interval))

    def stream(self, position: Position, chunks: Iterable[str], **options: Unpack[CheckOptions]) -> Iterator[str]:
        """Only text that is safe to show. A block raises `GuardrailBlocked`."""
        stream = self.open_stream(position, **options)
        for chunk in chunks:
            if piece := stream.feed(chunk):
                yield piece
        if piece := stream.finish():
            yield piece

    def open_stream(self, position: Position, **options: Unpack[CheckOptions]) -> OpenStream[str]:
        """`stream`, for text that is pushed to you."""
        return OpenStream(Stream(self._core, position, options), self._run)

    def erase_session(self, session: str) -> None:
        """Raises `ConnectionError` if it was not erased."""
        self._run(self._core.erase(session))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _http(self) -> httpx.Client:
        """Connections belong to a process. On one that it shared after a fork, it could read another's verdict."""
        process = os.getpid()
        return self._pools.get(process) or self._pools.setdefault(process, httpx.Client(**self._http_options))

    def _run(self, operation: Operation[T]) -> T:
        reply: Any = None
        while True:
            try:
                wanted = operation.send(reply)
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            if not isinstance(wanted, httpx.Request):
                time.sleep(wanted)
                continue
            try:
                reply = self._http.send(wanted)
            except httpx.HTTPError as error:
                reply = error


class AsyncClient(_Shell[asyncio.AbstractEventLoop, httpx.AsyncClient]):
    """`Client`, for asyncio."""

    async def check(self, position: Position, payload: Any, **options: Unpack[CheckOptions]) -> Verdict:
        return await self._run(self._core.check(position, payload, options))

    async def enforce(self, position: Position, payload: T, **options: Unpack[CheckOptions]) -> T:
        return enforced(await self.check(position, payload, **options))  # type: ignore[no-any-return]

    async def check_batch(
        self, position: Position, payloads: Iterable[Any], **options: Unpack[CheckOptions]
    ) -> list[Verdict]:
        return await self._run(self._core.batch(position, payloads, options))

    async def wait_for_approval(
        self,
        payload: Any,
        *,
        timeout: float = 3600,  # noqa: ASYNC109 (it gives a verdict, where `asyncio.timeout` would raise)
        interval: float = 1,
        **options: Unpack[CheckOptions],
    ) -> Verdict:
        return await self._run(self._core.wait(payload, options, timeout, interval))

    async def stream(
        self, position: Position, chunks: AsyncIterable[str] | Iterable[str], **options: Unpack[CheckOptions]
    ) -> AsyncIterator[str]:
        stream = self.open_stream(position, **options)
        async for chunk in chunks if isinstance(chunks, AsyncIterable) else _as_async(chunks):
            if piece := await stream.feed(chunk):
                yield piece
        if piece := await stream.finish():
            yield piece

    def open_stream(self, position: Position, **options: Unpack[CheckOptions]) -> OpenStream[Awaitable[str]]:
        return OpenStream(Stream(self._core, position, options), self._run)

    async def erase_session(self, session: str) -> None:
        await self._run(self._core.erase(session))

    async def aclose(self) -> None:
        if pool := self._pools.pop(asyncio.get_running_loop(), None):
            await pool.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    @property
    def _http(self) -> httpx.AsyncClient:
        """Connections belong to an event loop, and programs call `asyncio.run` more than once."""
        loop = asyncio.get_running_loop()
        if loop not in self._pools:
            self._pools = {other: pool for other, pool in self._pools.items() if not other.is_closed()}
            self._pools[loop] = httpx.AsyncClient(**self._http_options)
        return self._pools[loop]

    async def _run(self, operation: Operation[T]) -> T:
        reply: Any = None
        while True:
            try:
                wanted = operation.send(reply)
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            try:
                reply = await (self._http.send(wanted) if isinstance(wanted, httpx.Request) else asyncio.sleep(wanted))
            except httpx.HTTPError as error:
                reply = error


async def _as_async(chunks: Iterable[str]) -> AsyncIterator[str]:
    for chunk in chunks:
        yield chunk
