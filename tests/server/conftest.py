import pytest

from tests.support.sidecar import serve

POLICIES = {
    "default": {
        "guards": [
            {"name": "secrets", "type": "secrets", "action": "mask"},
            {"name": "pii", "type": "pii", "action": "mask"},
            {"name": "gate", "type": "regex", "pattern": "forbidden", "severity": "high"},
        ]
    },
    "review": {"guards": [{"name": "review", "type": "regex", "pattern": "refund", "action": "approve"}]},
    "broken": {"guards": [{"name": "crash", "type": "code", "function": "checks:crash", "on_error": "allow"}]},
    "slow": {"guards": [{"name": "slow", "type": "code", "function": "checks:slow"}]},
    "checks.py": """
import pathlib, time

def crash(payload, check):
    raise RuntimeError(payload)

def slow(payload, check):
    pathlib.Path("started").touch()
    time.sleep(0.5)
    return True
""",
}


@pytest.fixture(scope="session")
def policies():
    return POLICIES


@pytest.fixture(scope="session")
def sidecar(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("sidecar"), POLICIES, SIDERAIL_TOKEN="caller-for-tests") as running:
        yield running


@pytest.fixture(scope="session")
def tokenless(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("tokenless"), POLICIES, SIDERAIL_REVIEWER_TOKEN="") as running:
        yield running
