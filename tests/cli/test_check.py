import json

import pytest

from tests.support.policies import write
from tests.support.sidecar import cli
from tests.support.values import CARD, EMAIL


def test_the_payload_goes_to_standard_output_and_the_rest_to_standard_error():
    done = cli("check", f"Card {CARD}")
    assert (done.returncode, done.stdout, done.stderr) == (
        0,
        "Card [CARD]\n",
        "allow (modified)\n  pii: masked, 1 card\n",
    )


def test_a_file_or_standard_input_keeps_its_line_ends(tmp_path):
    content = f"\ufeffto {EMAIL}\r\né\r\n".encode()
    (tmp_path / "note.txt").write_bytes(content)
    assert (
        cli("check", "--file", tmp_path / "note.txt").stdout
        == cli("check", stdin=content).stdout
        == "to [EMAIL]\r\né\r\n"
    )
    assert "use --file" in cli("check", tmp_path / "note.txt").stderr


@pytest.mark.parametrize(
    ("action", "at", "status", "decision"),
    [("block", "input", 1, "block"), ("reask", "output", 3, "reask"), ("approve", "tool_call", 4, "pending")],
)
def test_the_exit_status_follows_the_decision(tmp_path, action, at, status, decision):
    write(tmp_path, {"mine": {"guards": [{"name": "g", "type": "regex", "pattern": "x", "action": action}]}})
    done = cli("check", "x", "--policy", tmp_path / "mine.yaml", "--position", at, "--json")
    assert (done.returncode, json.loads(done.stdout)["decision"]) == (status, decision)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["x", "--policy", "defualt"], "did you mean `default`"),
        (["--file", "absent.txt"], "No such file"),
        (["{", "--parse"], "not valid JSON"),
        ([], "not UTF-8"),
    ],
)
def test_unusable_input_is_said_plainly(arguments, says):
    done = cli("check", *arguments, stdin=b"\xff")
    assert (done.returncode, says in done.stderr) == (2, True)


def test_validate_lists_policies_or_problems(tmp_path):
    write(tmp_path, {"good": "guards:\n  - {name: g, type: secrets}\n"})
    assert cli("validate", tmp_path).stdout.startswith("good: 1 guard, revision ")
    write(tmp_path, {"bad": "guards:\n  - {name: g, type: secret}\n"})
    done = cli("validate", tmp_path)
    assert (done.returncode, done.stderr) == (
        1,
        f"{tmp_path}/bad.yaml:2: unknown type `secret`; did you mean `secrets`?\n",
    )
    assert cli("validate", tmp_path / "good.yaml").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["check", "--policy", "shop", "hi"], "its folder as --policies"),
        (["check", "--policies", "{}/shop.yaml", "hi"], "give the folder that holds it"),
        (["check", "--file", "{}/absent.txt"], "give --file the path"),
        (["validate", "{}/shop.test.yaml"], "run `siderail test "),
        (["validate", "{}/shop.txt"], "name it like shop.yaml"),
    ],
)
def test_a_mistake_is_told_what_to_do(tmp_path, arguments, advice):
    for name in "shop.yaml", "shop.test.yaml", "shop.txt":
        (tmp_path / name).write_text("extends: default")
    done = cli(*(argument.format(tmp_path) for argument in arguments))
    assert done.returncode == 2 and advice in done.stderr
