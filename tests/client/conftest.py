import pytest

from tests.support.sidecar import serve

POLICIES = {
    "default": {
        "guards": [
            {"name": "pii", "type": "pii", "action": "mask"},
            {"name": "gate", "type": "regex", "pattern": "forbidden", "message": "Not that."},
            {"name": "review", "type": "regex", "pattern": "refund", "action": "approve"},
        ]
    },
    "vault": {
        "guards": [{"name": "pii", "type": "pii", "action": "mask", "reversible": True, "restore": {"output": True}}]
    },
}


@pytest.fixture(scope="session")
def sidecar(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("sidecar"), POLICIES, "--workers", 2) as running:
        yield running
