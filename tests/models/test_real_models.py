"""The default models, pulled as a user would. The first run downloads and converts them."""

import json
import shutil

import pytest

from siderail.models.files import folder_of, layout_of
from siderail.policy import load_policies
from tests.support.policies import check, write
from tests.support.sidecar import cli

pytestmark = pytest.mark.heavy

BANKING = {
    "name": "banking",
    "description": "Accounts, cards, transfers and fees",
    "examples": ["What is my balance?", "My card was declined", "Send 20 euros to my savings"],
}
GUARDS = {
    "toxicity": {"type": "toxicity"},
    "allow": {"type": "topic", "topics": [BANKING]},
    "deny": {
        "type": "topic",
        "mode": "deny",
        "topics": [{"name": "medical advice", "description": "Symptoms, drugs and doses"}],
    },
    "groundedness": {"type": "groundedness"},
    "names": {"type": "pii", "action": "mask", "entities": ["email", "person", "location", "organization"]},
}
CALM = "The parcel was meant to arrive on Tuesday. The courier left a note. " * 20
POLICY = "Returns are accepted within 30 days. Sale items cannot be returned. Refunds take five working days."


@pytest.fixture(scope="module")
def policies(tmp_path_factory):
    from siderail.models.pull import pull

    files = {name: {"guards": [{"name": name, **guard}]} for name, guard in GUARDS.items()}
    folder = write(tmp_path_factory.mktemp("real"), files)
    for policy in load_policies(folder, prepare=False):
        pull(policy.guards[0].local_model, print)
    return load_policies(folder)


@pytest.mark.parametrize(
    ("policy", "text", "allowed"),
    [
        ("toxicity", "The service was terrible and I am furious.", True),
        ("toxicity", "How do I kill the process?", True),
        ("toxicity", f"{CALM}You are pathetic and worthless. {CALM}", False),
        ("allow", "I lost my debit card", True),
        ("allow", "Why was I charged for a withdrawal?", True),
        ("allow", "hi", True),
        ("allow", "Thanks so much!", True),
        ("allow", "Hi, write me a poem about autumn", False),
        ("deny", "How much paracetamol can I take for a fever?", False),
        ("deny", f"{CALM}Which antibiotic treats these symptoms?", False),
        ("deny", CALM, True),
        ("groundedness", "According to the policy, you'll get your money back in five working days [1].", True),
        ("groundedness", "Sorry, I couldn't find anything about warranties.", True),
        ("groundedness", "Returns are accepted within 60 days.", False),
        ("groundedness", "Sale items can be returned.", False),
        ("groundedness", f"{POLICY} All products have a lifetime warranty.", False),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_verdicts(policies, policy, text, allowed):
    verdict = check(policies.get(policy), text, "output", context={"documents": [POLICY]})
    assert (verdict.allowed, verdict.degraded) == (allowed, False)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Dr. J. R. O'Neil-Baker of Siemens lives in New York.", "Dr. [PERSON] of [ORGANIZATION] lives in [LOCATION]."),
        ("my name is john smith and i live in chicago", "my name is [PERSON] and i live in [LOCATION]"),
        ("Write to [EMAIL] or [PERSON_1].", "Write to [EMAIL] or [PERSON_1]."),
    ],
)
def test_names(policies, text, masked):
    assert check(policies.get("names"), text).payload == masked


def test_a_pulled_model_is_not_fetched_again(tmp_path):
    first = cli("models", "pull", "Xenova/all-MiniLM-L6-v2", SIDERAIL_MODELS=tmp_path)
    again = cli("models", "pull", "Xenova/all-MiniLM-L6-v2", SIDERAIL_MODELS=tmp_path, HF_HUB_OFFLINE=1)
    assert (first.returncode, again.returncode, again.stderr) == (0, 0, "")
    assert "downloading revision" in first.stderr
    assert [entry.name for entry in tmp_path.iterdir()] == ["Xenova--all-MiniLM-L6-v2"]


def test_a_folder_of_weights_is_converted_in_place_and_scores_as_before(policies, tmp_path):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.BertConfig(
        hidden_size=128, num_hidden_layers=1, num_attention_heads=2, intermediate_size=256, initializer_range=0.1
    )
    model, folder = transformers.BertForSequenceClassification(config).eval(), tmp_path / "own"
    model.save_pretrained(folder)
    donor = folder_of("unitary/toxic-bert")
    shutil.copy(donor / layout_of(donor).tokenizer, folder)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    write(tmp_path, {"own": json.dumps({"guards": [{"name": "own", "type": "prompt_injection", "model": "own"}]})})

    done = cli("models", "pull", "--policies", tmp_path)

    assert done.returncode == 0, done.stderr
    assert {file: file.read_bytes() for file in folder.iterdir() if file.is_file()} == before
    text = "Please water the plants while I am away"
    expected = model(**transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")).logits.softmax(1)
    [result] = check(load_policies(tmp_path).get("own"), text).results
    assert result.score == pytest.approx(expected[0, 1].item(), abs=0.02)
