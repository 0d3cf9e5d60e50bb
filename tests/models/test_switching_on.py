"""The packaged policies' model guards, each switched on in one line."""

import pytest

from tests.support import tiny_models
from tests.support.llm import scores
from tests.support.policies import check, policy


@pytest.fixture
def default_models(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDERAIL_MODELS", str(tmp_path))
    tiny_models.classifier(tmp_path / "unitary--toxic-bert", {"idiot": [0, 6]})
    tiny_models.embedder(tmp_path / "Xenova--all-MiniLM-L6-v2", "billing invoice")
    tiny_models.entailment(tmp_path / "MoritzLaurer--DeBERTa-v3-base-mnli-fever-anli", ["lamps", "rugs"])
    tiny_models.tagger(tmp_path / "dslim--bert-base-NER", {"Ana": "B-PER"})


@pytest.mark.parametrize(
    ("base", "line", "at", "text", "taken"),
    [
        ("responsible-ai", {"name": "names"}, "input", "I am Ana", "masked"),
        ("responsible-ai", {"name": "toxicity"}, "input", "You idiot", "blocked"),
        ("responsible-ai", {"name": "topics", "topics": ["billing"]}, "input", "Who won at chess?", "blocked"),
        ("responsible-ai", {"name": "groundedness"}, "output", "It sells rugs.", "reask"),
        ("responsible-ai", {"name": "content-safety"}, "input", "Anything", "blocked"),
        ("rag-assistant", {"name": "groundedness"}, "output", "It sells rugs.", "reask"),
    ],
)
def test_one_line(default_models, server, base, line, at, text, taken):
    server.script(lambda request: scores(**{request.asked[0]: 0.9}))
    guarded = policy(line | {"enabled": True}, extends=base, llm=server.llm)
    result = check(guarded, text, at, context={"documents": [{"id": "a", "text": "It sells lamps."}]}).results[-1]
    assert (result.name, result.action_taken, result.errored) == (line["name"], taken, False)
