"""The Dockerfile's own steps, replayed in a scratch folder with this Python in the base image's place."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from siderail import Client
from tests.deploy.containers import ROOT, assignments, instructions, replace, run, started, status
from tests.support.sidecar import clean_environment, eventually, free_port
from tests.support.values import CARD

FOLDERS = ("/usr/src/siderail", "/opt/siderail", "/var/lib/siderail")
TOKEN = "caller-for-tests"


def copy_context(target):
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    assert [rule for rule in rules if not rule.startswith("!")] == ["*", "**/__pycache__"]
    for name in (rule[1:] for rule in rules if rule.startswith("!")):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, target)


def replay(root, **arguments):
    """The image's variables and its other settings. Only what the last stage copies is left in `root`."""
    files, settings = root / "files", {}
    (root / "bin").mkdir()
    (root / "bin/python").symlink_to(Path(sys.executable).resolve())
    dockerfile = replace((ROOT / "Dockerfile").read_text(), {folder: f"{files}{folder}" for folder in FOLDERS})
    for name, text in instructions(dockerfile):
        match name, text.split():
            case "FROM", _:
                env = {"PATH": f"{root}/bin{os.pathsep}{os.defpath}"}
                if files.exists():
                    files.rename(root / "earlier")
            case "ARG", _:
                env |= assignments(text, env) | arguments
            case "ENV", _:
                env |= assignments(text, env)
            case "WORKDIR", _:
                (folder := Path(text)).mkdir(parents=True)
            case "COPY", [".", "."]:
                copy_context(folder)
            case "COPY", ["--from=build", *_, source, target]:
                shutil.copytree(root / "earlier" / Path(source).relative_to(files), target, symlinks=True)
            case "RUN", _:
                run("sh", "-c", text, cwd=folder, env=clean_environment(**env))
            case _:
                assert name in ("USER", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT", "CMD"), f"{name} is not replayed"
                settings[name] = text
    shutil.rmtree(root / "earlier")
    return env, settings


@pytest.mark.heavy
def test_the_image_serves_and_reports_its_health(tmp_path):
    env, settings = replay(tmp_path)
    command, port = json.loads(settings["ENTRYPOINT"]) + json.loads(settings["CMD"]), free_port()
    env |= {"SIDERAIL_PORT": str(port), "SIDERAIL_TOKEN": TOKEN}

    def is_healthy():
        check = settings["HEALTHCHECK"].partition(" CMD ")[2]
        return subprocess.run(["sh", "-c", check], env=env, capture_output=True).returncode == 0

    assert not is_healthy()
    with started(command, env, {}) as process:
        url = f"http://127.0.0.1:{port}"
        eventually(lambda: status(f"{url}/readyz") == 200, 90)
        assert is_healthy()
        assert Client(url, token=TOKEN).enforce("input", CARD) == "[CARD]"
        process.terminate()
        process.wait(30)
    site = next(tmp_path.glob("files/opt/siderail/lib/*/site-packages"))
    installed = {path.stem.replace("-", "==").replace("_", "-").lower() for path in site.glob("*.dist-info")}
    unpinned = installed - set((ROOT / "constraints.txt").read_text().splitlines())
    assert [name.partition("==")[0] for name in unpinned] == ["siderail"], "pin the others in constraints.txt"


@pytest.mark.heavy
def test_extras_are_a_build_argument(tmp_path):
    env, _ = replay(tmp_path, EXTRAS="models")
    run("sh", "-c", "python -c 'import onnxruntime, tokenizers'", env=env)
