import pytest

from tests.support.gateways import POLICIES, TOKEN
from tests.support.sidecar import serve


@pytest.fixture(scope="session")
def gateway(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("gateway"), POLICIES, SIDERAIL_TOKEN=TOKEN) as running:
        yield running
