"""A request is freed as it ends. In a reference cycle it would wait for the garbage collector, which runs seldom."""

import time

import pytest

from tests.proxy.conftest import POLICIES, upstreams
from tests.proxy.test_forwarding import CHAT
from tests.support.sidecar import eventually, serve

CENSUS = """
import gc

def alive(payload, check):
    gc.disable()
    names = (type(each).__name__ for each in gc.get_objects() if str(type(each).__module__) in payload)
    return " ".join(sorted(set(names) - {"Proxy"})) or True
"""
MODULES = [f"siderail.server.proxy.{name}" for name in ("proxy", "caller", "exchange", "checker")]


@pytest.fixture(scope="module")
def counting(tmp_path_factory, provider):
    files = {**POLICIES, "census": "guards: [{name: g, type: code, function: 'census:alive'}]", "census.py": CENSUS}
    with serve(tmp_path_factory.mktemp("memory"), files, *upstreams(provider)) as sidecar:
        sidecar.check(MODULES, policy="census")
        yield sidecar


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("said", "seconds"), [("Hi", 0), ("Hi", 0.2), ("A zebra", 0)], ids=["quick", "slow", "blocked"]
)
def test_nothing_of_a_request_outlives_it(counting, provider, said, seconds, stream):
    provider.says(lambda _: time.sleep(seconds) or ["Hello."])
    request = {"messages": [{"role": "user", "content": said}], "stream": stream}
    assert counting.http.post(f"/gateways/shop{CHAT}", json=request).status_code == 200
    eventually(lambda: counting.check(MODULES, policy="census")["allowed"], 3)
