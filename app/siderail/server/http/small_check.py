"""A small check, taken from the parser to the edge. ASGI's scope and messages would add a tenth to a clean one."""

from asyncio import Event
from typing import Any, cast

from starlette.responses import Response
from starlette.types import Receive, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from siderail.contract import Position
from siderail.engine.cohort import LARGEST
from siderail.server.http.access import Headers
from siderail.server.http.edge import Edge
from siderail.server.http.problems import internal_error
from siderail.validation import refusal_for

_ANSWER = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%b"


def is_small_and_plain(headers: Headers) -> bool:
    """Whether the body can be gathered before the request is admitted, and needs no reply before it is sent."""
    length = headers.get(b"content-length")
    return (
        length is not None and int(length) <= LARGEST and not (b"content-encoding" in headers or b"expect" in headers)
    )


class SmallCheck(RequestResponseCycle):
    """It starts once its body is in. Uvicorn still writes any answer but the usual one."""

    # What uvicorn's own cycle sets for each request.
    scope: Any = {"type": "http", "method": "POST"}
    default_headers = []
    message_event = Event()
    body: Any = b""
    more_body = True
    disconnected = response_started = response_complete = waiting_for_100_continue = access_log = False
    chunked_encoding = None
    expected_content_length = 0

    def __init__(self, connection: HttpToolsProtocol, position: Position, headers: Headers, keep_alive: bool) -> None:
        self.transport, self.flow = connection.transport, connection.flow
        self.on_response = connection.on_response_complete
        self.keep_alive = keep_alive
        self._position, self._headers = position, headers

    async def run_asgi(self, edge: Edge) -> None:  # type: ignore[override]
        try:
            verdict = await edge.check_small(self._position, self._headers, self.body)
        except Exception as error:
            await self._respond(edge.refuse(refusal_for(error) or internal_error()))
        else:
            if self.keep_alive and not (self.flow.write_paused or self.disconnected):
                self.transport.write(_ANSWER % (len(verdict), verdict))
                self.response_started = self.response_complete = True
                self.on_response()
            else:
                await self._respond(Response(verdict, media_type="application/json"))
        finally:
            del self.body, self.on_response  # the connection keeps its last cycle
            if not self.response_complete:
                self.transport.close()

    async def _respond(self, response: Response) -> None:
        await response(self.scope, cast(Receive, self.receive), cast(Send, self.send))
