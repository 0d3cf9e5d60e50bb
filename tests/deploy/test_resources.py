"""Measures what the manifests' resource figures rest on. Run it with `-s` to see them."""

import json
import os
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from benchmarks.speed import rig, texts
from tests.deploy.containers import ROOT
from tests.support.programs import need
from tests.support.sidecar import serve

pytestmark = pytest.mark.heavy

LARGE = 9_900_000  # just under 10 MiB as JSON
PAYLOADS = {
    "prose with findings": texts.with_findings,
    "JSON records": texts.records,
    "nothing but findings": lambda rng, size: " ".join(
        f"{rng.getrandbits(32):08x}@example.com" for _ in range(size // 21)
    ),
    "short strings": lambda rng, size: [f"{rng.getrandbits(28):07x}" for _ in range(size // 11)],
}
POLICIES = {"default": {"extends": "default"}}


def budgets(kind):
    """In MiB, the smaller of the two variants'."""
    files = {"sidecar/sidecar.yaml": "initContainers", "shared/shared.yaml": "containers"}
    pods = {
        key: next(yaml.safe_load_all((ROOT / "deploy/kubernetes" / file).read_text())) for file, key in files.items()
    }
    sizes = [pod["spec"]["template"]["spec"][key][0]["resources"][kind]["memory"] for key, pod in pods.items()]
    return min(int(size[:-2]) * {"Mi": 1, "Gi": 1024}[size[-2:]] for size in sizes)


def peak_mib(sidecar):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{sidecar.process.pid}/status").read_text())[1]) // 1024


def cpu_seconds(sidecar):
    fields = Path(f"/proc/{sidecar.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def test_the_memory_request_covers_full_load(tmp_path):
    need("wrk")
    with serve(tmp_path, POLICIES) as sidecar:
        print(f"\nidle: {peak_mib(sidecar)} MiB")
        for kind in ("prose", "prose with findings"):
            bodies = [{"payload": f"###### {text}"} for text in texts.many(texts.KINDS[kind], 2048)]
            spent, checks = cpu_seconds(sidecar), sidecar.metric("siderail_checks_total")
            rig.load(f"{sidecar.url}/check/input", bodies, seconds=8, connections=64)
            each = (cpu_seconds(sidecar) - spent) / (sidecar.metric("siderail_checks_total") - checks)
            print(f"2 KB of {kind}: {peak_mib(sidecar)} MiB, {each * 1000:.2f} ms of CPU a check")
        assert peak_mib(sidecar) < budgets("requests")


@pytest.mark.parametrize("kind", PAYLOADS)
def test_the_memory_limit_covers_as_many_large_payloads_as_are_let_in(tmp_path, kind):
    payloads = [PAYLOADS[kind](random.Random(seed), LARGE) for seed in range(6)]
    bodies = [json.dumps({"payload": payload}, ensure_ascii=False).encode() for payload in payloads]
    with serve(tmp_path, POLICIES) as sidecar, ThreadPoolExecutor(len(bodies)) as pool:
        spent = cpu_seconds(sidecar)
        answers = list(
            pool.map(lambda body: sidecar.http.post("/check/tool_result", content=body, timeout=600), bodies)
        )
        assert sorted(answer.status_code for answer in answers) == [200] * 3 + [503] * 3
        each = (cpu_seconds(sidecar) - spent) / 3
        print(f"\n3 x 10 MiB of {kind}: {peak_mib(sidecar)} MiB, {each:.1f} s of CPU a check")
        assert peak_mib(sidecar) < budgets("limits")


@pytest.mark.parametrize("item", ['{{"e": "u{}@example.com"}}', '["{:x}@b.co"]', '{{"{:x}@b.co":1}}'])
def test_a_list_of_json_strings_with_an_address_each_takes_under_500_mib(tmp_path, item):
    count = LARGE // (len(json.dumps(item.format(500_000))) + 2)
    with serve(tmp_path, POLICIES) as sidecar:
        verdict = sidecar.check([item.format(number) for number in range(count)], "tool_result")
        print(f"\n{count:,} of {item}: {peak_mib(sidecar)} MiB")
        assert peak_mib(sidecar) < 500
    assert verdict["allowed"]
    assert "@" not in str(verdict["payload"])


def test_the_memory_limit_covers_the_worst_payload_known(tmp_path):
    with serve(tmp_path, POLICIES) as sidecar:
        verdict = sidecar.check([{f"{number:x}@b.co": 1} for number in range(524_000)], "tool_result")
        print(f"\n524,000 objects with an address as their key: {peak_mib(sidecar)} MiB")
        assert peak_mib(sidecar) < budgets("limits")
    assert verdict["allowed"]
