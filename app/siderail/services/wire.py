"""One HTTP exchange, on httpx's transport without its client, which would keep cookies and log each URL."""

import ipaddress
import logging
from collections.abc import Mapping
from contextlib import aclosing
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx

from siderail.errors import CannotCheck
from siderail.services.connections import Route, borrow

MAX_REPLY = 16 * 2**20

# Its debug lines quote a reply's headers, and whatever it could not parse.
logging.getLogger("httpcore").setLevel(logging.INFO)

_HEADERS = {
    "content-type": "application/json",
    "accept": "application/json",
    "accept-encoding": "identity",  # a compressed reply has no size that can be bounded while it is read
    "user-agent": "siderail",
}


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
        self._route = Route(self._url.scheme, self._url.netloc, _proxy_for(self._url))
        try:
            self._route.transport()  # connects to nothing, and does the slow imports before the first check
        except (ImportError, ValueError, httpx.InvalidURL):
            raise ValueError("the proxy variables name no HTTP proxy; mend them, or add the host to NO_PROXY") from None
        except OSError:
            raise ValueError("the certificates that SSL_CERT_FILE names cannot be read; mend or unset it") from None

    async def send(self, content: bytes | None) -> Response:
        """A POST, or without content a GET."""
        request = httpx.Request("POST" if content else "GET", self._url, headers=self._headers, content=content)
        body = bytearray()
        try:
            async with borrow(self._route) as line, aclosing(await line.handle_async_request(request)) as response:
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
