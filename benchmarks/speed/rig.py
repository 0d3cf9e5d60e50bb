"""Servers on one core, the load on another, and tables."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from statistics import median

from tests.support.programs import is_listening
from tests.support.sidecar import clean_environment, eventually, free_port, serve

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"
SERVER_CORE, LOAD_CORE = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
MASKING = [{"name": "secrets", "type": "secrets", "action": "mask"}, {"name": "pii", "type": "pii", "action": "mask"}]
RULES = [
    "args.amount > 0",
    "args.amount <= context.ceiling",
    "args.order in context.orders",
    "args.currency == 'EUR'",
    "size(args.note) < 500",
]
POLICIES = {
    "default": {"extends": "default"},
    "masking": {"guards": MASKING},
    "rules": {"guards": [{"name": f"rule{n}", "type": "rule", "require": rule} for n, rule in enumerate(RULES)]},
}
_firsts = count(0, 300_000)  # each load counts from another number, so that it meets no text or session of the last


@cache
def peers_python():
    """The peers get an environment of their own, which is kept for the next run."""
    home = HERE.parents[1] / ".venv-peers"
    if not (home / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", "-r", HERE / "peers/requirements.txt"], check=True)
        (home / "installed").touch()
    return home / "bin/python"


def on_cores(*cores):
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


@contextmanager
def sidecar(policies=POLICIES, *flags, cores=(SERVER_CORE,), prefix=(), **env):
    command = [*prefix, *on_cores(*cores), sys.executable, "-m", "siderail"]
    with tempfile.TemporaryDirectory() as home, serve(Path(home), policies, *flags, command=command, **env) as running:
        yield running


@contextmanager
def peer(*command, core=SERVER_CORE):
    port = free_port()
    arguments = [*on_cores(core), *(str(part).format(port=port) for part in command)]
    process = subprocess.Popen(arguments, cwd=HERE / "peers", env=clean_environment())
    try:
        eventually(lambda: is_listening(port))
        process.url = f"http://127.0.0.1:{port}"
        yield process
    finally:
        process.terminate()
        process.wait()


def echo():
    return peer(sys.executable, "-m", "uvicorn", "echo:app", "--port", "{port}", "--log-level", "warning")


def presidio():
    options = ["--bind", "127.0.0.1:{port}", "--preload", "--log-level", "warning", "--no-control-socket"]
    return peer(peers_python(), "-m", "gunicorn", *options, "tuned_presidio:app")


def load(url, bodies, seconds=1, connections=16, pause_ms=0, headers=None):
    """wrk's rate and latencies. Each body holds "######" once."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("".join(json.dumps(body) + "\n" for body in bodies))
        file.flush()
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", HERE / "post.lua"]
        options += [f"-H{name}: {value}" for name, value in (headers or {}).items()]
        arguments = [file.name, str(pause_ms), str(next(_firsts))]
        output = subprocess.check_output([*on_cores(LOAD_CORE), "wrk", *options, url, "--", *arguments])
    measured = json.loads(output.splitlines()[-1])
    assert not measured["errors"], output
    return measured


def alternate(rounds, **contenders):
    """The median of each contender's measurements, taken in turns so that the machine's moods hit all alike."""
    taken = [{name: measure() for name, measure in contenders.items()} for _ in range(rounds)]
    return {name: median(turn[name] for turn in taken) for name in contenders}


def median_ms(function, inputs):
    """Wall time of one call."""
    times = []
    for item in inputs:
        started = time.perf_counter()
        function(item)
        times.append(time.perf_counter() - started)
    return median(times) * 1000


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def peak_mb(pid):
    """The most that a process has had resident."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def figure(value):
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1 else f"{value:.2g}"


def table(head, rows):
    lines = [head, ["---"] * len(head), *([figure(cell) for cell in row] for row in rows)]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def publish(parts, names, page, *arguments):
    """Run the named parts, or all, and write the table that each returns between its markers in the page, if any."""
    parts = {part.__name__: part for part in parts}
    if unknown := set(names) - parts.keys():
        sys.exit(f"unknown part {min(unknown)}; choose among {', '.join(parts)}")
    os.sched_setaffinity(0, {LOAD_CORE})
    for name in names or parts:
        made = parts[name](*arguments)
        print(f"{made}\n", flush=True)
        if page:
            place = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
            page.write_text(place.sub(f"\n{made}\n\n", page.read_text(), count=1))
