"""One HTTP exchange.

It uses httpx's transport without its client, which would keep cookies and log each URL. The connections belong
to the event loop rather than to a policy, so a reload leaves none behind and the loop's end closes them.
"""

import asyncio
import ipaddress
import logging
import ssl
from collections.abc import AsyncGenerator, Mapping
from contextlib import AsyncExitStack, aclosing
from functools import cache
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx

from siderail.errors import CannotCheck

MAX_REPLY = 16 * 2**20

# Its debug lines quote a reply's headers, and whatever it could not parse.
logging.getLogger("httpcore").setLevel(logging.INFO)

_HEADERS = {
    "content-type": "application/json",
    "accept": "application/json",
    "accept-encoding": "identity",  # a compressed reply has no size that can be bounded while it is read
    "user-agent": "siderail",
}
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=64)

_Pools = dict[tuple[str, str | None], httpx.AsyncHTTPTransport]
_loops: dict[asyncio.AbstractEventLoop, tuple[_Pools, AsyncGenerator[None, None]]] = {}


class Response(NamedTuple):
    status: int
    retry_after: str | None
    body: bytes


class NoAnswer(Exception):
    """The connection failed or broke. The message is the type of what went wrong."""


class Wire:
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        """Raises `ValueError` where no request could be sent."""
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL:
            raise ValueError("the URL is not valid") from None
        self._headers = httpx.Headers(_HEADERS | dict(headers))
        self._route = self._url.netloc.decode(), _proxy_for(self._url)
        try:
            _transport(self._route[1])  # also does the slow imports before the first check
        except (ImportError, ValueError, httpx.InvalidURL):
            raise ValueError("the proxy variables name no HTTP proxy; mend them, or add the host to NO_PROXY") from None

    async def send(self, content: bytes | None) -> Response:
        """A POST, or without content a GET."""
        pools = await _pools()
        if self._route not in pools:
            pools[self._route] = _transport(self._route[1])
        request = httpx.Request("POST" if content else "GET", self._url, headers=self._headers, content=content)
        body = bytearray()
        try:
            async with aclosing(await pools[self._route].handle_async_request(request)) as response:
                async for chunk in response.aiter_raw():
                    body += chunk
                    if len(body) > MAX_REPLY:
                        raise CannotCheck("bad_reply", f"the service's reply is over {MAX_REPLY >> 20} MiB")
        except (httpx.TransportError, OSError) as error:
            raise NoAnswer(type(error).__name__) from None
        return Response(response.status_code, response.headers.get("retry-after"), bytes(body))


def _proxy_for(url: httpx.URL) -> str | None:
    if _is_loopback(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _transport(proxy: str | None) -> httpx.AsyncHTTPTransport:
    return httpx.AsyncHTTPTransport(verify=_tls(), limits=_LIMITS, proxy=proxy)


async def _pools() -> _Pools:
    loop = asyncio.get_running_loop()
    if loop not in _loops:
        for closed in [other for other in list(_loops) if other.is_closed()]:
            _loops.pop(closed, None)
        _loops[loop] = {}, (keeper := _close_with(loop))
        await anext(keeper)
    return _loops[loop][0]


async def _close_with(loop: asyncio.AbstractEventLoop) -> AsyncGenerator[None, None]:
    """A loop closes its unfinished generators as it shuts down, which is the only hook that it offers."""
    try:
        yield
    finally:
        pools, _ = _loops.pop(loop, ({}, None))
        async with AsyncExitStack() as stack:
            for pool in pools.values():
                stack.push_async_callback(pool.aclose)
