"""Payloads that are large, made of tiny parts, or past the limits."""

import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from time import monotonic

import orjson

from benchmarks.speed import rig, texts
from benchmarks.survival.traffic import Traffic, get, post
from siderail.contract import MAX_BATCH, MAX_BODY

POLICIES = {
    "default": {"extends": "default"},
    "stuck": {"guards": [{"name": "stuck", "type": "code", "function": "checks:wait", "timeout": "1s"}]},
    "spinning": {"guards": [{"name": "stuck", "type": "code", "function": "checks:spin", "timeout": "1s"}]},
    "checks.py": """
import time

def wait(payload, check):
    time.sleep(600)

def spin(payload, check):
    while True:
        pass
""",
}
NEARLY_ALL = 9_900_000  # and under 10 MiB as JSON


def values(_rng, size):
    return [f"v{number:x}" for number in range(size // 10)]


def findings(_rng, size):
    return "".join(f"u{number:x}@ex.org " for number in range(size // 14))


def _body(make, size):
    return orjson.dumps({"payload": make(random.Random(0), size)})


def _send(sidecar, body, path="/check/tool_result"):
    """Seconds to the answer, which is not parsed, so that this process stays free to time others."""
    started = monotonic()
    response = sidecar.http.post(path, content=body)
    assert response.status_code == 200, response.text
    assert b'"degraded":true' not in response.content
    return monotonic() - started


def neighbours(scale):
    size, rng = int(NEARLY_ALL * min(scale.share * 3, 1)), random.Random(0)
    small, longer = (post({"payload": texts.with_findings(rng, length)}) for length in (2048, 60_000))
    batch = orjson.dumps({"checks": [{"payload": text} for text in texts.many(texts.prose, 2048, 2048 * MAX_BATCH)]})

    def sending(make, copies=1):
        body = _body(make, size)
        return lambda sidecar: list(ThreadPoolExecutor().map(_send, [sidecar] * copies, [body] * copies))

    def calling(policy, rate, count=None):
        def call(sidecar):
            with Traffic(sidecar, rate, lambda _: post({"payload": "x", "policy": policy}), count=count) as calls:
                time.sleep(2)
            assert set(calls.outcomes) == {"block"}

        return call

    burdens = {
        "10 MiB of prose": sending(texts.with_findings),
        "10 MiB of JSON records": sending(texts.records),
        "10 MiB as a million values": sending(values),
        "10 MiB as 700,000 findings": sending(findings),
        "Three times 10 MiB of prose": sending(texts.with_findings, 3),
        "Batches of 1,000 checks": lambda sidecar: [_send(sidecar, batch, "/check/input/batch") for _ in range(3)],
        "A `code` guard that waits for ever, 500 calls a second": calling("stuck", 500),
        "A `code` guard that loops for ever, one call": calling("spinning", 1, 1),
    }
    rows = []
    for name, burden in burdens.items():
        with rig.sidecar(POLICIES) as sidecar:
            _send(sidecar, _body(texts.with_findings, 60_000))  # patterns are compiled when they first match
            with (
                Traffic(sidecar, 200, lambda _: small) as smalls,
                Traffic(sidecar, 5, lambda _: longer) as longers,
                Traffic(sidecar, 20, lambda _: get("/readyz"), keep_alive=False) as probes,
            ):
                burden(sidecar)
            assert all(set(traffic.statuses) == {200} for traffic in (smalls, longers, probes))
            peak = rig.peak_mb(sidecar.process.pid)
            time.sleep(1.5)
            times = scale.within(smalls.ms(0.99), 100), probes.ms(0.99), longers.ms(0.5)
            rows.append((name, *times, peak, rig.resident_mb(sidecar.process.pid)))
    head = ["Beside", "2 KB checks, p99 ms", "`/readyz`, p99 ms", "60 KB checks, median ms", "Peak, MB", "After, MB"]
    return rig.table(head, rows)


def growth(scale):
    kinds = {"Prose": texts.with_findings, "JSON records": texts.records, "Tiny values": values, "Findings": findings}
    rows = []
    for name, make in kinds.items():
        size = int((1_400_000 if make is findings else 1_000_000) * min(scale.share * 3, 1))
        with rig.sidecar(POLICIES) as sidecar:
            _send(sidecar, _body(make, 50_000))
            rest, row = rig.resident_mb(sidecar.process.pid), []
            for body in _body(make, size // 10), _body(make, size):
                fastest = min(_send(sidecar, body) for _ in range(3))
                row += [fastest * 1000, rig.peak_mb(sidecar.process.pid) - rest]
        rows.append((name, *row, scale.within(row[2] / row[0], 20)))
    return rig.table(["Payload", "A tenth, ms", "A tenth, MB", "Whole, ms", "Whole, MB", "Ratio of times"], rows)


def exchange(port, head, pieces):
    """The status of the answer to a request that is sent without looking at it."""
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
        with suppress(ConnectionError):
            for piece in b"POST /check/input HTTP/1.1\r\nHost: 127.0.0.1\r\n%b\r\n\r\n" % head, *pieces:
                connection.sendall(piece)
        return int(connection.recv(12)[9:])


def _whole(payload):
    body = b'{"payload":%b}' % payload
    return b"Content-Length: %d" % len(body), [body]


def past_the_limits():
    """Each request's head and pieces, and the status that refuses it."""
    mebibyte, most = b"x" * 2**20, MAX_BODY - 100
    return {
        "50 MiB with `Content-Length`": (b"Content-Length: %d" % (50 * 2**20), [mebibyte] * 50, 413),
        "50 MiB in chunks": (b"Transfer-Encoding: chunked", [b"100000\r\n%b\r\n" % mebibyte] * 50, 413),
        "3 million `{}`": (*_whole(b"[%b{}]" % (b"{}," * (most // 3))), 413),
        "5 million numbers": (*_whole(b"[%b0]" % (b"0," * (most // 2))), 413),
        "5 million lists, 50 deep": (*_whole(b"[%b0]" % ((b"[" * 50 + b"]" * 50 + b",") * (most // 101))), 413),
        "100,000 unknown fields": (*_whole(b"0" + b"".join(b',"%d":0' % key for key in range(100_000))), 422),
        "Nested 100,000 deep": (*_whole(b"[" * 100_000 + b"]" * 100_000), 400),
        "An integer of 10 million digits": (*_whole(b"1" * most), 400),
    }


def refusals(scale):
    rows = []
    with rig.sidecar(POLICIES) as sidecar:
        rest = rig.peak_mb(sidecar.process.pid)
        for name, (head, pieces, status) in past_the_limits().items():
            started = monotonic()
            assert exchange(sidecar.port, head, pieces) == status, name
            took, grown = (monotonic() - started) * 1000, rig.peak_mb(sidecar.process.pid) - rest
            assert grown < 80, (name, grown)
            rows.append((name, str(status), scale.within(took, 1000), grown))
    return rig.table(["Body", "Status", "ms", "Peak so far above rest, MB"], rows)
