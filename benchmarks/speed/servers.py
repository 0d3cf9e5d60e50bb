"""Requests a second under wrk, beside the echo and tuned Presidio."""

import random
import tempfile
import time
from functools import partial
from statistics import median

from benchmarks.speed import chart, rig, texts
from tests.support.collector import Receiver
from tests.support.programs import Redis

ROUNDS = 15


def bodies(make, size, **fields):
    return [{"payload": "###### " + text, **fields} for text in texts.many(make, size - 7, total=size * 1000)]


def in_new_sessions(make, size):
    """The counter goes into the session, so every value that is found has to be stored."""
    return [{"payload": text, "session": "######"} for text in texts.many(make, size, total=size * 1000)]


def rate(server, bodies, path="/check/input", connections=16):
    return rig.load(server.url + path, bodies, connections=connections)["rate"]


def throughput():
    columns = {
        f"{size}, {name}": (make, texts.SIZES[size])
        for size in ("200 B", "2 KB")
        for name, make in (("clean", texts.prose), ("findings", texts.with_findings))
    }
    names = {
        "echo": "FastAPI echo",
        "masking": "Siderail, `secrets` and `pii`",
        "default": "Siderail, default policy",
        "sqlite": "Siderail, default, a session on SQLite",
        "redis": "Siderail, default, a session on Redis",
        "presidio": "Presidio, tuned",
    }
    with (
        rig.echo() as echo,
        rig.sidecar() as sidecar,
        rig.presidio() as presidio,
        tempfile.TemporaryDirectory() as folder,
        Redis(folder) as redis,
        rig.sidecar(SIDERAIL_STATE=redis.url, SIDERAIL_STATE_KEY="k" * 32) as on_redis,
    ):
        rates = {
            column: rig.alternate(
                ROUNDS,
                echo=partial(rate, echo, bodies(*work)),
                masking=partial(rate, sidecar, bodies(*work, policy="masking")),
                default=partial(rate, sidecar, bodies(*work)),
                sqlite=partial(rate, sidecar, in_new_sessions(*work)),
                redis=partial(rate, on_redis, in_new_sessions(*work)),
                presidio=partial(rate, presidio, bodies(*work)),
            )
            for column, work in columns.items()
        }
        blocked = sidecar.metric("siderail_checks_total", decision="block") / sidecar.metric("siderail_checks_total")
        assert not sidecar.metric("siderail_degraded_checks_total") + on_redis.metric("siderail_degraded_checks_total")
        assert blocked < 0.05, "a check that is blocked ends early, which would flatter the rate"
    chart.draw({column: {names[key]: value for key, value in rates[column].items()} for column in list(columns)[2:]})
    rows = [
        [name, *(f"{cells[key]:,.0f} ({cells[key] / cells['echo']:.2f})" for cells in rates.values())]
        for key, name in names.items()
    ]
    return rig.table(["Requests a second (ratio to the echo)", *columns], rows)


def by_connections():
    work = {
        f"{name}, {kind}": bodies(make, 2048, policy=policy)
        for name, policy in (("`secrets` and `pii`", "masking"), ("default", "default"))
        for kind, make in (("clean", texts.prose), ("findings", texts.with_findings))
    }
    rows = []
    with rig.echo() as echo, rig.sidecar() as sidecar:
        for count in (1, 64):
            checks = {name: partial(rate, sidecar, some, connections=count) for name, some in work.items()}
            rates = rig.alternate(ROUNDS, echo=partial(rate, echo, work["default, clean"], connections=count), **checks)
            rows.append([str(count), *(f"{rates[name] / rates['echo']:.2f}" for name in work)])
    return rig.table(["Connections", *work], rows)


def under_load():
    clean, rng = bodies(texts.prose, 2048, policy="masking"), random.Random(0)
    calls = [
        {"payload": {"order": "A-7781", "amount": rng.randint(1, 50), "currency": "EUR", "note": "######"}}
        | {"policy": "rules", "tool": "refund", "context": {"ceiling": 50, "orders": ["A-7781", "A-7790"]}}
        for _ in range(1000)
    ]
    both = (rig.SERVER_CORE, rig.LOAD_CORE)
    with (
        Receiver() as collector,
        rig.echo() as echo,
        rig.sidecar() as plain,
        rig.sidecar(SIDERAIL_RECORD="off") as unrecorded,
        rig.sidecar(OTEL_EXPORTER_OTLP_ENDPOINT=collector.url) as traced,
        rig.sidecar(rig.POLICIES, "--workers", 2, cores=both) as two,
    ):
        default, flagged = bodies(texts.prose, 2048), bodies(texts.with_findings, 2048, policy="masking")
        rates = rig.alternate(
            ROUNDS,
            echo=partial(rate, echo, calls, "/check/tool_call"),
            rules=partial(rate, plain, calls, "/check/tool_call"),
            recorded=partial(rate, plain, flagged),
            unrecorded=partial(rate, unrecorded, flagged),
            plain=partial(rate, plain, clean),
            traced=partial(rate, traced, clean),
            one=partial(rate, plain, default),
            two=partial(rate, two, default),
        )
        assert plain.metric("siderail_checks_total", policy="rules", decision="block") == 0
        halves = [
            (name, rig.load(plain.url + "/check/input", work, 5, 64, round(64 / (full / 2) * 1000)))
            for name, work, full in (
                ("`secrets` and `pii`", clean, rates["plain"]),
                ("default policy", default, rates["one"]),
            )
        ]
    rows = [
        [
            "A tool call through five rules",
            f"{rates['rules']:,.0f} a second, {rates['rules'] / rates['echo']:.2f} of the echo's rate",
        ],
        *(
            [
                f"Half load, {name}",
                f"p50 {half['p50']:.2f} ms and p99 {half['p99']:.2f} ms at {half['rate']:,.0f} a second",
            ]
            for name, half in halves
        ),
        [
            "Tracing every check (three spans)",
            f"{rates['traced']:,.0f} a second, {1e6 / rates['traced'] - 1e6 / rates['plain']:.0f} µs more a check",
        ],
        ["The record, with findings in every text", f"{1 - rates['recorded'] / rates['unrecorded']:.0%} of the rate"],
        [
            "A second worker, default policy",
            f"{rates['two'] / rates['one']:.2f} times the rate, sharing its core with wrk",
        ],
    ]
    return rig.table(["2 KB of clean prose, unless a tool call", "Measured"], rows)


def footprint():
    def start(policies):
        started = time.perf_counter()
        with rig.sidecar(policies) as sidecar:
            seconds = time.perf_counter() - started
            rate(sidecar, bodies(texts.with_findings, 2048))
            return seconds, rig.resident_mb(sidecar.process.pid)

    setups = {"`secrets` and `pii`": {"default": {"guards": rig.MASKING}}, "All packaged policies": None}
    rows = [
        [name, *map(median, zip(*(start(policies) for _ in range(3)), strict=True))]
        for name, policies in setups.items()
    ]
    return rig.table(["Serving", "Seconds to ready", "MB resident after load"], rows)
