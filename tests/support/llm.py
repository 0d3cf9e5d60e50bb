"""A scripted HTTP service on loopback: an OpenAI-compatible judge, or anything else that answers JSON.

with ScriptedServer() as server:
    server.script(says(score=0.9, verdict="fail"))
    check(policy({"type": "toxicity", "backend": "llm"}, llm=server.llm), "text")

A reply is a JSON value, a `Reply`, `HANG`, `DROP`, or a function from the `Request` to one of these.
"""

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()
"""Takes the request and never answers."""
DROP = object()
"""Closes the connection without an answer."""


@dataclass
class Reply:
    body: object = None
    """Bytes go as they are, anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Request:
    path: str
    headers: dict
    body: object
    """None for a GET."""
    at: float = field(default_factory=time.monotonic)

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def material(self):
        """What a judge was shown."""
        return self.body["messages"][-1]["content"]

    @property
    def asked(self):
        """The fields that a judge was asked for, after its reasoning."""
        return self.body["response_format"]["json_schema"]["schema"]["required"][1:]


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}


def says(reasoning="Because.", **fields):
    """A judge's well-formed reply."""
    return completion(json.dumps({"reasoning": reasoning, **fields}))


def scores(**given):
    """A judge that gives these scores, 0 for the others that it is asked for, and the verdict that fits."""

    def reply(request):
        fields = {name: given.get(name, 0) for name in request.asked if name != "verdict"}
        return says(**fields, verdict="fail" if max(fields.values()) > 0.5 else "pass")

    return reply


class ScriptedServer:
    def __init__(self):
        self.requests = []
        self.most_at_once = 0
        self.connections = set()
        self.port = 0
        self._replies = [Reply(status=404)]
        self._at_once = 0
        self._lock = threading.Lock()
        self._server = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def llm(self):
        return {"base_url": f"{self.url}/v1", "model": "judge"}

    def script(self, *replies):
        """One reply for each coming request. The last one repeats."""
        self._replies = list(replies)

    def start(self):
        """After `kill`, on the same port."""
        self._killed = threading.Event()
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.scripted = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def kill(self):
        """As if its process had died: open connections break, and new ones are refused."""
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None
            for connection in list(self.connections):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
            self._killed.set()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            while callable(reply):
                reply = reply(request)
            if reply is HANG:
                self._killed.wait()
            if reply is HANG or reply is DROP:
                return None
            reply = reply if isinstance(reply, Reply) else Reply(reply)
            self._killed.wait(reply.delay)
            return reply
        finally:
            with self._lock:
                self._at_once -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        connections = self.server.scripted.connections
        connections.add(self.connection)
        with suppress(OSError):
            super().handle()
        connections.discard(self.connection)

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.scripted.answer(Request(self.path, headers, json.loads(content or "null")))
        if reply is None:
            self.close_connection = True
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"content-length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass
