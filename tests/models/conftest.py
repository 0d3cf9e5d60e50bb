import pytest

from tests.support import tiny_models
from tests.support.llm import ScriptedServer


@pytest.fixture(scope="session")
def rude(tmp_path_factory):
    logits = {"idiot": [0, 6], "silly": [0, 0.4], "broken": [0, float("inf")]}
    return tiny_models.classifier(tmp_path_factory.mktemp("rude"), logits)


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        yield scripted
