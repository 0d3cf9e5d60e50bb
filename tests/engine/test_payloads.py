import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from siderail import jsonio
from siderail.engine.payload.document import Document
from tests.support.policies import check, policy
from tests.support.values import CARD, EMAIL, IBAN, token

MASKS = policy({"type": "secrets", "action": "mask"}, {"type": "pii", "action": "mask"})
FINDS = policy({"type": "secrets"}, {"type": "pii"})
PLANTED = {EMAIL: "[EMAIL]", CARD: "[CARD]", IBAN: "[IBAN]", token(): "[SECRET]"}

filler = st.sampled_from(["é", "😀", "\ud83d", '"', "\\", "\n", "/", "~", "word", "中文", "{", "[", "\t", "m²"])
texts = st.lists(filler | st.sampled_from(list(PLANTED)), max_size=4).map(" , ".join)
scalars = st.none() | st.booleans() | st.integers(-999, 999) | st.sampled_from([0.5, 1e-7, 10**30 + 1]) | texts
payloads = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["a", "b/c", "~", "é", ""]), inner, max_size=3)
        | st.builds(
            json.dumps, st.lists(inner, max_size=3), ensure_ascii=st.booleans(), indent=st.sampled_from([None, 1])
        )
    ),
    max_leaves=8,
)


def masked(value):
    """What a mask should give, worked out another way. JSON escapes none of the planted values."""
    if isinstance(value, str):
        for planted, placeholder in PLANTED.items():
            value = value.replace(planted, placeholder)
        return value
    if isinstance(value, dict):
        return {key: masked(item) for key, item in value.items()}
    return list(map(masked, value)) if isinstance(value, list) else value


@given(payloads)
def test_a_mask_keeps_the_shape_leaves_no_finding_and_touches_nothing_else(payload):
    verdict = check(MASKS, payload)
    assert json.dumps(verdict.payload) == json.dumps(masked(payload))
    assert verdict.modified == (verdict.payload != payload)
    assert check(FINDS, verdict.payload).allowed


@given(payloads)
def test_each_finding_points_at_its_value(payload):
    [result] = check(policy({"type": "pii", "action": "warn"}), payload).results
    for finding in result.findings:
        value = payload
        for step in finding.path.split("/")[1:]:
            value = value[int(step) if isinstance(value, list) else step.replace("~1", "/").replace("~0", "~")]
        assert PLANTED[value[finding.start : finding.end]] == f"[{finding.kind.upper()}]"
    assert len(result.findings) == sum(json.dumps(payload).count(value) for value in (EMAIL, CARD, IBAN))


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ({EMAIL: 1, "lee@example.org": 2, "[EMAIL]": 3}, {"[EMAIL]#2": 1, "[EMAIL]#3": 2, "[EMAIL]": 3}),
        ({EMAIL: {EMAIL: EMAIL}}, {"[EMAIL]": {"[EMAIL]": "[EMAIL]"}}),
        ({"card": 4242424242424242, "total": 10.5}, {"card": "[CARD]", "total": 10.5}),
        (4242424242424242, "[CARD]"),
        ({"n": 4242424242424242.0, "phone": 2025550143.0}, {"n": "[CARD]", "phone": "[PHONE]"}),
        ('{"n":4242424242424242,"t":10.50, "x":NaN}', '{"n":"[CARD]","t":10.50, "x":NaN}'),
        ('{"a": "kim@example.net", "a": "x"}', '{"a": "[EMAIL]", "a": "x"}'),
        ('{"kim@example.net": 1, "lee@example.net": 2}', '{"[EMAIL]": 1, "[EMAIL]#2": 2}'),
        (r'["\u00e9\/\ud83d\ude00 dana\u0040example.com\n"]', r'["\u00e9\/\ud83d\ude00 [EMAIL]\n"]'),
        (json.dumps({"in": json.dumps([4242424242424242])}), json.dumps({"in": json.dumps(["[CARD]"])})),
        ('{"password": "a\\"b", "pin": -12}', '{"password": "[SECRET]", "pin": "[SECRET]"}'),
        (
            {"auth": {"basic": ["tulip"], "on": True}, "x": "tulip"},
            {"auth": {"basic": ["[SECRET]"], "on": True}, "x": "tulip"},
        ),
        ([["Authorization", "tulip"], ["Accept", "tulip"]], [["Authorization", "[SECRET]"], ["Accept", "tulip"]]),
        ({"name": "X-Api-Key", "value": "tulip"}, {"name": "X-Api-Key", "value": "[SECRET]"}),
        (["login", "--password", "tulip", "--verbose"], ["login", "--password", "[SECRET]", "--verbose"]),
        ({"required": ["password", "user"]}, {"required": ["password", "user"]}),
        ({"phone": "2025550143", "order_id": "2025550143"}, {"phone": "[PHONE]", "order_id": "2025550143"}),
        ({"phones": [2025550143]}, {"phones": ["[PHONE]"]}),
        ('{"broken": "kim@example.net', '{"broken": "[EMAIL]'),
    ],
)
def test_masks_in_structured_payloads(payload, expected):
    assert json.dumps(check(MASKS, payload).payload) == json.dumps(expected)


def test_a_placeholder_is_escaped_inside_json():
    guard = policy({"type": "pii", "action": "mask", "placeholder": '"\\'})
    inner = json.loads(check(guard, json.dumps([json.dumps([EMAIL, 4242424242424242])])).payload)[0]
    assert json.loads(inner) == ['"\\', '"\\']


def test_a_flagged_key_appears_as_its_placeholder():
    verdict = check(FINDS, {EMAIL: {"card": CARD}})
    assert [finding.path for finding in verdict.results[1].findings] == ["/[EMAIL]", "/[EMAIL]/card"]


def test_json_nested_in_strings_beyond_reason_is_still_read():
    payload = EMAIL
    for _ in range(12):
        payload = json.dumps([f" {payload} "])
    assert EMAIL not in check(MASKS, payload).payload
    assert EMAIL not in check(MASKS, "[" * 5000 + f'"{EMAIL}"' + "]" * 5000).payload


IMAGE = "iVBORw0KGgo" + "A" * 300 + "4242424242424242"


@pytest.mark.parametrize(
    ("part", "path"),
    [
        ({"type": "image_url", "image_url": {"url": f"data:image/png;base64,{IMAGE}"}}, "/0/image_url/url"),
        ({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": IMAGE}}, "/0/source/data"),
        ({"type": "input_audio", "input_audio": {"data": IMAGE, "format": "wav"}}, "/0/input_audio/data"),
        (json.dumps({"type": "image", "data": IMAGE}), "/0"),
    ],
)
def test_binary_parts_pass_and_are_reported(part, path):
    verdict = check(MASKS, [part, EMAIL])
    assert (verdict.payload, verdict.uninspected) == ([part, "[EMAIL]"], [path])


@pytest.mark.parametrize(
    "part", [f"data:image/png;base64,{IMAGE} {EMAIL}", {"type": "image", "data": f"{IMAGE} {EMAIL}"}]
)
def test_text_cannot_pose_as_an_image(part):
    verdict = check(MASKS, [part])
    assert EMAIL not in str(verdict.payload)
    assert verdict.uninspected == []


def test_many_images_below_a_long_key_give_a_short_verdict():
    payload = {"k" * 10_000: ["data:image/png;base64,AAAA"] * 2000}
    assert check(MASKS, payload).uninspected == [""]


def stop(**options):
    return policy({"type": "regex", "pattern": "stop", **options})


@pytest.mark.parametrize(
    ("payload", "decision", "degraded"),
    [
        ({"items": [{"note": "go"}, {"note": {"deep": "stop"}}]}, "block", False),
        ({"items": [{"note": "go", "stop": "stop"}], "note": "stop"}, "allow", False),
        ({"items": '[{"note": "stop"}]'}, "block", False),
        ('{"items": [{"note": "stop", "note": "go"}]}', "block", False),
        ({}, "allow", False),
        ('{"items": [', "block", True),
        ("items", "block", True),
        ({"items": '[{"note": '}, "block", True),
    ],
)
def test_fields_of_a_tool_call(payload, decision, degraded):
    verdict = check(stop(fields=["items.*.note"]), payload, "tool_call")
    assert (verdict.decision, verdict.degraded) == (decision, degraded)


def test_a_result_that_was_cut_off_hides_no_field():
    assert check(stop(fields=["body"]), '{"body": "stop', "tool_result").decision == "block"
    assert check(stop(fields=["body"]), "stop", "tool_result").allowed


def said(role, content):
    return {"role": role, "content": content}


RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": "stop"}


@pytest.mark.parametrize(
    ("options", "at", "payload", "blocked"),
    [
        ({"roles": ["user"]}, "input", [said("system", "stop"), said("developer", "stop"), said("user", "go")], False),
        ({"roles": ["user"]}, "input", [said("user", [{"type": "text", "text": "stop"}])], True),
        ({"roles": ["user"]}, "input", [said("user", [RESULT, {"type": "text", "text": "go"}])], False),
        ({"roles": ["tool"]}, "input", [said("user", [RESULT])], True),
        ({"roles": ["tool"]}, "input", [said("user", "go"), {"type": "function_call_output", "output": "stop"}], True),
        ({"roles": ["user"]}, "input", [said("narrator", "stop")], True),
        ({"roles": ["user"]}, "input", json.dumps([said("system", "stop")]), True),
        ({"roles": ["user"]}, "tool_result", [said("system", "stop")], True),
        ({"scope": "turn"}, "input", [said("user", "stop"), said("assistant", "stop"), said("user", "go")], False),
        ({"scope": "turn"}, "input", [said("assistant", "go"), said("user", "stop"), said("user", "go")], True),
        ({"scope": "turn"}, "input", [said("user", "stop"), said("assistant", "Sure:")], True),  # a prefill
        (
            {"scope": "turn"},
            "output",
            [said("assistant", "stop"), said("user", "stop"), said("assistant", "go")],
            False,
        ),
        ({"scope": "turn"}, "output", [said("user", "go"), said("assistant", "stop")], True),
        ({"scope": "turn"}, "output", [said("assistant", "stop"), {"type": "function_call", "name": "go"}], True),
    ],
)
def test_roles_and_scope(options, at, payload, blocked):
    assert check(stop(**options), payload, at).allowed != blocked


@pytest.mark.parametrize(
    "text", ["[10.50,1E3,0.1234567890123456789012345,123456789012345678901234567890]", '{"\\ud83d":["\\ud83d",1.10]}']
)
def test_json_is_written_back_as_it_came(text):
    assert jsonio.dumps(jsonio.loads(text)).decode() == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[NaN]", "NaN"),
        ("1e999", "out of range"),
        ('{"a": 1, "a": 2}', "repeats a key"),
        ("[" * 101 + "]" * 101, "deeper than 100"),
        ("[" * 50_000 + "]" * 50_000, "deeper than 100"),
        ("9" * 5000, "too many digits"),
        (b'"\xff"', "UTF-8"),
        ('"private', "character 0"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_doubtful_json_is_refused(text, cause):
    with pytest.raises(jsonio.BadJson, match=cause):
        jsonio.loads(text)


def test_long_paths_cannot_blow_up_the_verdict():
    verdict = check(MASKS, {"k" * 100_000: [EMAIL] * 1000})
    result = verdict.results[1]
    assert verdict.payload == {"k" * 100_000: ["[EMAIL]"] * 1000}
    assert (len(result.findings), result.metadata) == (100, {"unlisted_findings": 900})


def test_a_key_speaks_for_the_parts_of_its_value():
    payload = {"phone": {"number": "2025550143", "verified_at": 1767225600}}
    assert check(MASKS, payload).payload == {"phone": {"number": "[PHONE]", "verified_at": 1767225600}}


def test_an_anchored_pattern_matches_under_any_key():
    guard = policy({"type": "pii", "action": "mask", "patterns": {"ticket": r"^TK-\d+$"}})
    assert check(guard, {"order_id": "TK-1", "note": "TK-2"}).payload == {"order_id": "[TICKET]", "note": "[TICKET]"}


@pytest.mark.parametrize("item", ['["{}"]', '{{"{}": 1}}', '{{"to": "{}", "cc": "\\n{}"}}'])
def test_a_payload_of_many_batches_is_masked_whole(item, monkeypatch):
    monkeypatch.setattr("siderail.engine.payload.selection.BATCH", 7)
    payload = [item.format(*[f"u{n}@example.com"] * 2) for n in range(50)]
    verdict = check(MASKS, [*payload, {EMAIL: EMAIL}])
    assert verdict.payload == [*[item.format("[EMAIL]", "[EMAIL]")] * 50, {"[EMAIL]": "[EMAIL]"}]
    assert list(dict.fromkeys(f.path for f in verdict.results[1].findings))[:50] == [f"/{n}" for n in range(50)]


@pytest.mark.parametrize("table", ["tops", "ranks"])
def test_a_thread_at_work_on_one_document_does_not_hold_up_another(table):
    began, may_end = threading.Event(), threading.Event()

    class Slow(Document):
        def __getattribute__(self, name):
            if name == "parents" and threading.current_thread() is worker:
                began.set()
                may_end.wait(5)
            return super().__getattribute__(name)

    worker = threading.Thread(target=lambda: getattr(slow, table))
    slow = Slow(["a"])
    worker.start()
    began.wait(5)
    assert list(getattr(Document(["b", "c"]), table)) == [0, 1, 2]
    assert table not in vars(slow)
    may_end.set()
    worker.join()
