"""Checks sent at a steady rate, whether or not the earlier ones were answered, with every answer kept."""

import asyncio
import threading
from collections import Counter
from time import monotonic
from typing import NamedTuple

import orjson
import uvloop

from siderail.server.serve import allow_many_connections

BROKEN, UNREACHABLE = 0, -1
"""In place of a status: the connection ended before the answer, or could not be made."""
MAX_SECONDS = 180


class Answer(NamedTuple):
    sent: float
    seconds: float
    status: int
    outcome: object


def post(body, path="/check/input"):
    body = orjson.dumps(body)
    return b"POST %b HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n%b" % (path.encode(), len(body), body)


def get(path):
    return b"GET %b HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n" % path.encode()


def decision(_number, verdict):
    return verdict.get("decision")


class Traffic:
    """Runs in a thread, within `with`. `request(n)` gives the nth request, and `judge(n, json)` what to keep of a 200.

    A request that finds all `connections` busy is not sent.
    """

    def __init__(self, sidecar, rate, request, judge=decision, *, connections=2000, count=None, keep_alive=True):
        self.port, self.request, self.judge, self.keep_alive = sidecar.port, request, judge, keep_alive
        self.answers, self.idle, self.busy = [], [], 0
        self._rate, self._connections, self._count = rate, connections, count or rate * MAX_SECONDS
        self._stopping = False
        self._thread = threading.Thread(target=lambda: uvloop.run(self._run()), daemon=True)

    def __enter__(self):
        allow_many_connections()
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping = True
        self.finish()

    def finish(self):
        """Wait until `count` requests have been answered."""
        self._thread.join()

    async def _run(self):
        started, sent, skipped, opening = monotonic(), 0, 0, set()
        while not self._stopping and sent < self._count and monotonic() < started + MAX_SECONDS:
            due = min(int((monotonic() - started) * self._rate) + 1 - skipped, self._count) - sent
            room = min(due, self._connections - self.busy)
            for number in range(sent, sent + room):
                self.busy += 1
                if self.idle:
                    self.idle.pop().send(number, monotonic())
                else:
                    opening.add(task := asyncio.create_task(self._open(number, monotonic())))
                    task.add_done_callback(opening.discard)
            sent, skipped = sent + room, skipped + due - room
            await asyncio.sleep(0.001)
        deadline = monotonic() + 40
        while self.busy and monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        self.answers += [Answer(deadline, 40, BROKEN, None)] * self.busy
        for connection in list(self.idle):
            connection.transport.close()

    async def _open(self, number, sent):
        try:
            _, made = await asyncio.get_running_loop().create_connection(lambda: _Caller(self), "127.0.0.1", self.port)
        except OSError:
            self.note(sent, UNREACHABLE)
        else:
            made.send(number, sent)

    def note(self, sent, status, outcome=None):
        self.busy -= 1
        self.answers.append(Answer(sent, monotonic() - sent, status, outcome))

    def between(self, start=0, end=float("inf")):
        """The answers to requests that were both sent and answered in this time."""
        return [answer for answer in self.answers if start <= answer.sent and answer.sent + answer.seconds <= end]

    @property
    def statuses(self):
        return Counter(answer.status for answer in self.answers)

    @property
    def outcomes(self):
        return Counter(answer.outcome for answer in self.answers if answer.status == 200)

    def ms(self, quantile, status=200):
        times = sorted(answer.seconds for answer in self.answers if answer.status == status)
        return times[min(int(len(times) * quantile), len(times) - 1)] * 1000


class _Caller(asyncio.Protocol):
    number = None

    def __init__(self, traffic):
        self.traffic = traffic

    def connection_made(self, transport):
        self.transport = transport

    def send(self, number, sent):
        if self.transport.is_closing():
            self.traffic.note(sent, BROKEN)
            return
        self.number, self.sent, self.received = number, sent, b""
        self.transport.write(self.traffic.request(number))

    def data_received(self, data):
        self.received += data
        head, ended, body = self.received.partition(b"\r\n\r\n")
        if not ended or len(body) < int(head.partition(b"content-length: ")[2].partition(b"\r")[0]):
            return
        number, self.number, status = self.number, None, int(head[9:12])
        self.traffic.note(self.sent, status, self.traffic.judge(number, orjson.loads(body)) if status == 200 else None)
        if self.traffic.keep_alive and b"connection: close" not in head:
            self.traffic.idle.append(self)
        else:
            self.transport.close()

    def connection_lost(self, _error):
        if self.number is not None:
            self.traffic.note(self.sent, BROKEN)
        elif self in self.traffic.idle:
            self.traffic.idle.remove(self)
