"""Stands in for a container engine: the image's settings, and a container's command run as a process on loopback."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from string import Template

import httpx

from tests.support.programs import need

ROOT = Path(__file__).parents[2]


def run(program, *arguments, **options):
    """Its output. It must succeed."""
    done = subprocess.run([need(str(program)), *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_env(folder):
    run("sh", ROOT / "deploy/make-env.sh", cwd=folder)
    return dict(line.split("=") for line in (folder / ".env").read_text().splitlines())


def instructions(dockerfile):
    lines = re.sub(r"^#.*\n|\\\n", "", dockerfile, flags=re.MULTILINE).splitlines()
    return [tuple(line.split(None, 1)) for line in lines if line]


def assignments(text, env):
    return dict(Template(word).substitute(env).split("=", 1) for word in shlex.split(text))


def image():
    """The last stage's instructions by name, with the `siderail` under test on its path."""
    last = dict(instructions((ROOT / "Dockerfile").read_text()))
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return last | {"ENV": assignments(last["ENV"], path) | path, "ENTRYPOINT": json.loads(last["ENTRYPOINT"])}


def replace(text, places):
    """Whole words only, since a random secret can hold the digits of a port."""
    pattern = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", lambda found: str(places[found[0]]), text)


@contextmanager
def started(command, env, places):
    """`places` moves the container's folders, addresses and ports to ones that the test owns."""
    places = {"0.0.0.0": "127.0.0.1", **places}
    env = {name: value if name == "PATH" else replace(value, places) for name, value in env.items()}
    process = subprocess.Popen([replace(word, places) for word in command], env=env, cwd="/")
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def status(url, **options):
    """None if nothing listens there."""
    try:
        return httpx.request(
            "POST" if "json" in options else "GET", url, trust_env=False, verify=False, **options
        ).status_code
    except httpx.TransportError:
        return None
