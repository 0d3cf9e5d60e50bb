from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.policies import write

WORD = {"name": "word", "type": "regex", "pattern": "bad"}
MASK = {"name": "pii", "type": "pii", "action": "mask"}
BUDGET = {"name": "budget", "type": "budget", "key": "context.user", "limit": 2, "per": "1h"}
MAIL = "ana@fastmail.com"


@pytest.fixture
def run(siderail):
    def run(guards, tests, *options, **head):
        content = tests if isinstance(tests, str) else {**head, "tests": tests}
        write(Path("p"), {"shop": {"guards": guards}, "shop.test.yaml": content})
        return siderail("test", "p", *options)

    return run


def case(payload, name="a case", /, **expect):
    return {"name": name, "payload": payload, "expect": expect}


@pytest.mark.parametrize(
    ("payload", "right", "wrong", "said"),
    [
        ("bad", {"decision": "block"}, {"decision": "allow"}, "expected allow, got block (word: "),
        (MAIL, {"payload": "[EMAIL]"}, {"payload": "x"}, '- "x"\n    + "[EMAIL]"'),
        ({"n": 1}, {"payload": {"n": 1}}, {"payload": {"n": True}}, '+   "n": 1'),
        (None, {"payload": None}, {"payload": ""}, "+ null"),
        (MAIL, {"modified": True}, {"modified": False}, "modified: expected false, got true"),
        ([MAIL], {"contains": "[EMAIL]"}, {"contains": [MAIL]}, "is not in"),
        ({"key": 'say "hi"'}, {"omits": "bye"}, {"omits": '"hi"'}, "is still in"),
        (MAIL, {"failed": "pii"}, {"failed": []}, "failed: expected [], got [pii]"),
        (MAIL, {"kinds": ["email"]}, {"kinds": ["card"]}, "kinds: expected [card], got [email]"),
        ("bad", {"guards": {"pii": "skipped"}}, {"guards": {"pii": "none"}}, "expected none, got skipped"),
        ("bad", {"message": "Sorry"}, {"reason": "nothing like it"}, "reason: expected"),
        ("fine", {"degraded": False, "failed": []}, {"degraded": True}, "but all ran"),
    ],
)
def test_each_expectation_can_pass_and_fail(run, payload, right, wrong, said):
    result = run([WORD, MASK], [case(payload, "right", **right), case(payload, "wrong", **wrong)])
    assert result.exit_code == 1
    assert said in result.stdout
    assert ": wrong\n" in result.stdout
    assert result.stdout.endswith("1 passed, 1 failed\n")


@pytest.mark.parametrize("expect", [{"omits": "bad"}, {"modified": False}, {"payload": None}])
def test_a_block_does_not_satisfy_what_is_expected_of_a_payload(run, expect):
    assert "expected allow, got block" in run([WORD], [case("bad", **expect)]).stdout


def test_a_block_by_error_passes_only_where_the_case_says_degraded(run):
    tests = [case({}, "plain", decision="block"), case({}, "says so", decision="block", degraded=True)]
    result = run([BUDGET], tests, defaults={"position": "tool_call"})
    assert ": plain\n  degraded: budget could not check" in result.stdout
    assert result.stdout.endswith("1 passed, 1 failed\n")


def test_steps_share_a_store_and_cases_do_not(run):
    steps = [
        {"payload": {}, "repeat": 2, "expect": {"decision": "allow"}},
        {"payload": {}, "expect": {"decision": "block"}},
        {"payload": {}, "context": {"user": "b"}, "expect": {"decision": "allow"}},
    ]
    tests = [{"name": name, "context": {"user": "a"}, "steps": steps} for name in ("one", "two")]
    assert run([BUDGET], tests, defaults={"position": "tool_call"}).stdout == "2 passed\n"
    steps[0]["repeat"] = 3
    assert "one (step 1, time 3 of 3)" in run([BUDGET], tests, defaults={"position": "tool_call"}).stdout


def test_a_reversible_mask_comes_back_in_its_own_session(run):
    steps = [
        {"payload": MAIL, "expect": {"payload": "[EMAIL_1]"}},
        {"position": "output", "payload": "[EMAIL_1]", "expect": {"payload": MAIL}},
        {"position": "output", "session": "other", "payload": "[EMAIL_1]", "expect": {"modified": False}},
    ]
    guard = MASK | {"reversible": True, "restore": {"output": True}}
    assert run([guard], [{"name": "round trip", "steps": steps}]).stdout == "1 passed\n"


@pytest.mark.parametrize(("review", "decision"), [("approved", "allow"), ("denied", "block"), ("pending", "pending")])
def test_a_step_can_answer_an_approval(run, review, decision):
    steps = [
        {"payload": "bad", "expect": {"decision": "pending"}},
        {"payload": "bad", "approval": review, "expect": {"decision": decision}},
    ]
    tests = [{"name": "asks", "position": "tool_call", "steps": steps}]
    assert run([WORD | {"action": "approve"}], tests).stdout == "1 passed\n"


def test_a_guard_that_is_not_waited_for_can_be_tested(run):
    guard = WORD | {"blocking": False, "wait": False}
    assert run([guard], [case("bad", decision="allow", failed=["word"])]).exit_code == 0


def test_values_are_built_at_run_time(run):
    guard = {"name": "shape", "type": "regex", "pattern": r"^key-[a-c7]{40} \{\{other\}\}$"}
    values = {"key": ["key-", {"random": 40, "alphabet": "a-c7"}]}
    assert run([guard], [case({"a": ["{{key}} {{other}}"]}, decision="block")], values=values).exit_code == 0


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("tests:\n- name: a\n  payload: x\n  expect: {}", ":4: expect: expects nothing"),
        ("tests:\n- name: a\n  payload: x\n  expect: {degraded: false, decision: null}", ":4: expect: expects nothing"),
        ("tests:\n- name: a\n  payload: x", ":2: `expect` is required"),
        ("tests:\n- name: a\n  payload: x\n  expect:\n    decison: block", ":5: unknown key `expect.decison`; did you"),
        ("tests:\n- name: a\n  payload: x\n  expect:\n    guards: {wrod: skipped}", ":5: the policy has no guard"),
        ("tests:\n- {name: a, payload: x, expect: {decision: block, omits: x}}", ":2: expect: only an allowed"),
        ("tests:\n- &a {name: a, payload: x, expect: {failed: []}}\n- *a", "the name `a` is used twice"),
        ("values:\n  k: x\ntests:\n- {name: a, payload: x, expect: {failed: []}}", ":2: `k` is never used"),
        ("tests:\n- {name: a, payload: x, approval: denied, expect: {failed: []}}", "answers an earlier step"),
        ("tests:\n- name: a\n  steps: []", ":3: steps: cannot be empty"),
        ("tests:\n- words", ":2: a case is a mapping"),
        ("tests: []", ":1: tests: cannot be empty"),
        ("", ":1: `tests` is required"),
        ("- name: a", ":1: a test file is a mapping"),
    ],
)
def test_a_problem_is_refused_with_its_line(run, text, problem):
    result = run([WORD], text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert problem in result.stderr


def test_no_tests_is_a_failure(siderail, run):
    assert siderail("test", write(Path("bare"), {"shop": {"guards": [WORD]}})).exit_code == 1
    assert run([WORD], [case("x", failed=[])], "-k", "other").exit_code == 1


def test_tests_without_their_policy_are_refused(siderail):
    folder = write(Path("p"), {"shop": {"guards": [WORD]}, "shpo.test.yml": {"tests": [case("x", failed=[])]}})
    assert "there is no policy `shpo`" in siderail("test", folder).stderr


def test_junit_is_well_formed_whatever_the_text(run):
    run([WORD], [case("x", "fine", failed=[]), case("<\x1b\ud83d>", "a <b> \x00", payload="y")], "--junit", "out/j.xml")
    root = ElementTree.parse("out/j.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == ("2", "1")
    assert [element.get("name") for element in root.iter("testcase")] == ["fine", r"a <b> \x00"]
    assert r'+ "<\u001b\ud83d>"' in root.find(".//failure").text
