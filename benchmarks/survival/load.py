"""Too many checks: for a minute, for an instant, and for a long time."""

import random
import time
from time import monotonic

from benchmarks.speed import rig, texts
from benchmarks.survival.traffic import Traffic, get, post
from tests.support.values import EMAIL

GATE = {"name": "gate", "type": "regex", "pattern": "forbidden-word"}
POLICIES = {
    "default": {"extends": "default", "guards": [GATE]},
    "masking": {"guards": rig.MASKING},
    "remembering": {
        "guards": [
            {"name": "pii", "type": "pii", "action": "mask", "reversible": True, "restore": {"output": True}},
            {"name": "calls", "type": "budget", "positions": ["input"], "limit": 5, "per": "1h"},
            GATE | {"window": 2},
        ]
    },
}


def half_forbidden(size):
    """Odd requests must be blocked, and even ones must have an address masked."""
    text = texts.with_findings(random.Random(0), size)
    pair = [post({"payload": f"{text} {EMAIL}{ending}"}) for ending in ("", " forbidden-word")]

    def is_right(number, verdict):
        return verdict["decision"] == "block" if number % 2 else verdict["allowed"] and EMAIL not in verdict["payload"]

    return lambda number: pair[number % 2], is_right


def overload(scale):
    # Checks this heavy let one core offer ten times what the other can answer.
    checks, seconds = half_forbidden(32 * 1024), 60 * scale.share
    with rig.sidecar(POLICIES) as sidecar:
        with Traffic(sidecar, 100_000, *checks, connections=8) as steady:
            time.sleep(2)
        capacity = len(steady.answers) / 2
        with (
            Traffic(sidecar, 5, lambda _: get("/readyz"), keep_alive=False) as probes,
            Traffic(sidecar, capacity * 10, *checks, connections=4000) as flood,
        ):
            time.sleep(seconds)
            ended = monotonic()
        with Traffic(sidecar, capacity / 4, *checks) as after:
            time.sleep(1)
        peak = rig.peak_mb(sidecar.process.pid)
    assert set(flood.statuses) == {200, 503}, flood.statuses
    assert set(flood.outcomes) == set(after.outcomes) == {True}
    assert set(probes.statuses) == set(after.statuses) == {200}, (probes.statuses, after.statuses)
    assert peak < 400, peak
    rows = [
        ("Capacity, checks a second", capacity),
        ("Offered, a second", len(flood.answers) / seconds),
        ("Answered with a verdict, a second", flood.statuses[200] / seconds),
        ("Wrong verdicts", flood.outcomes[False]),
        ("Time to a 503, median ms", scale.within(flood.ms(0.5, 503), 250)),
        ("Time to a 503, p99 ms", flood.ms(0.99, 503)),
        ("Time to a verdict, median ms", flood.ms(0.5)),
        ("`/readyz` on a new connection, median ms", scale.within(probes.ms(0.5), 1000)),
        ("`/readyz` on a new connection, p99 ms", probes.ms(0.99)),
        ("Peak memory, MB", peak),
        ("From the flood's end until no check is refused, ms", (min(after.answers).sent - ended) * 1000),
    ]
    return rig.table(["Ten times the capacity", ""], rows)


def bursts(scale):
    rows = []
    with rig.sidecar(POLICIES) as sidecar:
        for count, label in ((1000, "2 KB"), (100, "32 KB")):
            with Traffic(sidecar, 10**9, *half_forbidden(texts.SIZES[label]), count=count) as burst:
                burst.finish()
            assert burst.statuses == {200: count}, burst.statuses
            assert burst.outcomes == {True: count}
            rows.append((f"{count:,} checks of {label}", burst.statuses[503], burst.ms(1)))
    return rig.table(["At the same instant, each on a new connection", "Refused", "Slowest, ms"], rows)


def endurance(scale):
    sentences, fifth = texts.many(texts.prose, 100, 100_000), int(100_000 * scale.share)
    rows = []

    def check(number):
        text = f"{sentences[number % len(sentences)]} x{number:x}q, user{number}@example.com"
        chat = [{"role": "user", "content": text}] if number % 2 else text
        policy = "remembering" if number % 25 == 0 else "default" if number % 25 == 1 else "masking"
        return post({"payload": chat, "session": f"s{number}", "policy": policy})

    with rig.sidecar(POLICIES) as sidecar:
        for done in range(0, 5 * fifth, fifth):
            with Traffic(sidecar, 10**6, lambda n, done=done: check(done + n), connections=64, count=fifth) as part:
                part.finish()
            assert part.statuses == {200: fifth}, part.statuses
            rows.append((done + fifth, rig.resident_mb(sidecar.process.pid)))
    assert scale.share < 1 or rows[-1][1] - rows[1][1] < 5, rows
    return rig.table(["Checks so far", "Memory, MB"], rows)
