"""Reversible masks, on both back ends. `[EMAIL_1]` stands for the first placeholder of its kind."""

import asyncio
import json
import re

import pytest

from siderail.contract import CheckRequest
from siderail.engine.run.executor import Executor
from siderail.evaluation.testing.placeholders import Numbering
from siderail.state.session import HistorySession
from siderail.state.state import State
from tests.support.policies import acheck, policy, refusal
from tests.support.values import EMAIL

LEE = "lee@example.org"
DEFAULT = policy(extends="default")


def reversible(**options):
    restore = {"output": True, "tools": {"send": ["to"]}, **options.pop("restore", {})}
    return policy({"type": "pii", "action": "mask", "reversible": True, "restore": restore, **options})


@pytest.fixture
def through(executor):
    numbering = Numbering()

    async def payload(guards, payload, at="input", **fields):
        verdict = await acheck(guards, numbering.real(payload), at, executor, **{"session": "s", **fields})
        return numbering.numbered(verdict.payload)

    payload.digits = lambda numbered: re.search(r"\d+", numbering.real(numbered))[0]
    return payload


async def test_one_placeholder_for_each_value_and_session(through):
    guards = reversible()
    assert await through(guards, [{"a": [EMAIL]}, LEE, EMAIL]) == [{"a": ["[EMAIL_1]"]}, "[EMAIL_2]", "[EMAIL_1]"]
    assert await through(guards, LEE, "tool_result") == "[EMAIL_2]"
    assert await through(guards, LEE, session="other") == "[EMAIL_3]"
    assert await through(guards, "[EMAIL_1]", "output", session="other") == "[EMAIL_1]"
    assert await through(guards, LEE, session=None) == "[EMAIL]"


async def test_a_pod_with_another_store_gives_the_same_placeholder_and_never_another_value(key):
    first, second = (Executor(State(None, key)) for _ in range(2))
    mask = (await acheck(DEFAULT, EMAIL, "input", first, session="s")).payload
    assert re.fullmatch(r"\[EMAIL_\d{12}\]", mask)
    await acheck(DEFAULT, LEE, "input", second, session="s")
    assert not await acheck(DEFAULT, {"to": mask}, "tool_call", second, session="s", tool="send")
    assert (await acheck(DEFAULT, f"Sent to {mask}.", "output", second, session="s")).payload == "Sent to •••."
    assert (await acheck(DEFAULT, EMAIL, "input", second, session="s")).payload == mask


async def test_a_session_has_no_limit_on_its_values(through):
    addresses = [f"user{number}@example.com" for number in range(2500)]
    masks = await through(DEFAULT, addresses, "tool_result", tool="contacts")
    assert masks == [f"[EMAIL_{number}]" for number in range(1, 2501)]
    assert await through(DEFAULT, {"to": masks}, "tool_call", tool="send") == {"to": addresses}


async def test_past_the_limit_of_one_check_the_verdict_says_so(executor, monkeypatch):
    monkeypatch.setattr("siderail.guards.placeholders.reversible.MAX_ADDED", 1)
    verdict = await acheck(DEFAULT, [EMAIL, LEE], "input", executor, session="s")
    assert (verdict.payload, verdict.degraded) == (["[EMAIL]"] * 2, True)
    assert "in parts" in (await acheck(reversible(), [EMAIL, LEE], "input", executor, session="s")).reason


async def test_a_tool_gets_values_only_in_the_named_fields(through):
    guards = reversible()
    await through(guards, EMAIL)
    arguments = {"to": "[EMAIL_1]", "note": f"[EMAIL_1] {EMAIL}"}
    assert await through(guards, arguments, "tool_call", tool="send") == {"to": EMAIL, "note": "[EMAIL_1] [EMAIL_1]"}
    assert await through(guards, '{"to": "[EMAIL_1]"}', "tool_call", tool="send") == json.dumps({"to": EMAIL})
    for tool in ("fetch", None):
        assert await through(guards, {"to": "[EMAIL_1]"}, "tool_call", tool=tool) == {"to": "[EMAIL_1]"}
    for unknown in ("[EMAIL_9]", "[EMAIL]"):
        assert await through(guards, {"to": unknown}, "tool_call", tool="send") is None


@pytest.mark.parametrize(
    "spelling",
    [
        r"[EMAIL\_{}]",
        r"\[EMAIL\_{}\]",
        "EMAIL_{}",
        "email_{}",
        "[email_{}]",
        "[Email {}]",
        "[EMAIL: {}]",
        "【EMAIL_{}】",
        "{}",
    ],
)
async def test_a_respelled_placeholder_counts_as_written(through, spelling):
    await through(DEFAULT, EMAIL)
    written = spelling.format(through.digits("[EMAIL_1]"))
    assert await through(DEFAULT, {"to": written}, "tool_call", tool="send") == {"to": EMAIL}
    assert await through(DEFAULT, f"Sent to {written}.", "output") == f"Sent to {EMAIL}."
    if spelling != "{}":
        assert await through(DEFAULT, {"to": spelling.format("9" * 12)}, "tool_call", tool="send") is None


@pytest.mark.parametrize("session", ["s", None])
@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("[EMAIL]", False),
        (r"KEY=\[SECRET\]", False),
        ("paid with [CARD].", False),
        ("[PHONE_123]", False),
        ("d•••@example.com", False),
        ("•••4242", False),
        ("frame[email], [secret] and email_2", True),
        ("order 123456789012, card •••• 4242", True),
        ("[TODO] EMAIL_HOST", True),
    ],
)
async def test_no_tool_gets_a_mask(through, text, allowed, session):
    assert await through(DEFAULT, {"a": text}, "tool_call", tool="t", session=session) == (
        {"a": text} if allowed else None
    )


async def test_a_templates_blank_can_be_allowed_in_calls(through):
    pii = {"type": "pii", "action": "mask", "positions": ["input"], "reversible": True, "restore": {"tools": "all"}}
    guards = policy({"type": "masked_values", "allow": ["Write to [EMAIL]"]}, pii)
    texts = "Write to [EMAIL].", "Write to [EMAIL] or [PHONE].", "Write to [EMAIL_123456789012]."
    assert [await through(guards, text, "tool_call", tool="save") for text in texts] == [texts[0], None, None]


async def test_a_policys_own_masks_are_kept_from_tools_too(through):
    pii = {"type": "pii", "action": "mask", "positions": ["input"]}
    guards = policy(
        {"type": "masked_values"}, pii | {"patterns": {"ticket": r"TK-\d+"}}, pii | {"placeholder": "<{kind}>"}
    )
    outcomes = [await through(guards, text, "tool_call") for text in ("[TICKET]", "<CARD>", "[SECRET]")]
    assert outcomes == [None, None, "[SECRET]"]


async def test_restoring_does_not_depend_on_the_guards_positions(through):
    guards = reversible(positions=["input"])
    await through(guards, EMAIL)
    assert await through(guards, {"to": "[EMAIL_1]"}, "tool_call", tool="send") == {"to": EMAIL}
    assert await through(guards, "Sent to [EMAIL_1].", "output") == f"Sent to {EMAIL}."


async def test_the_user_gets_back_only_their_own_values_unless_the_policy_says(through):
    await through(reversible(), f"{EMAIL}, +44 20 7946 0958", "tool_result")
    assert await through(reversible(), "[EMAIL_1]", "output") == "[EMAIL_1]"
    assert await through(reversible(restore={"from": ["tool_result"]}), "[EMAIL_1]", "output") == EMAIL
    partial = reversible(restore={"others": "partial"})
    assert await through(partial, f"[EMAIL_1] [PHONE_1] {LEE}", "output") == "d•••@example.com •••0958 l•••@example.org"


async def test_in_a_history_only_the_users_own_values_count_as_input(through):
    result = {"type": "tool_result", "tool_use_id": "c", "content": LEE}
    history = [
        {"role": "assistant", "content": "kim@example.net"},
        {"role": "user", "content": [result, {"type": "text", "text": EMAIL}]},
    ]
    await through(reversible(), history)
    assert await through(reversible(), "[EMAIL_1] [EMAIL_2] [EMAIL_3]", "output") == f"[EMAIL_1] [EMAIL_2] {EMAIL}"


@pytest.mark.parametrize(("style", "address"), [("partial", "d•••@example.com"), ("last4", "•••")])
async def test_a_permanent_mask_can_leave_part_of_a_value(through, style, address):
    guards = policy({"type": "pii", "action": "mask", "style": style})
    masked = await through(guards, f"{EMAIL}, 4242 4242 4242 4242, DE89 3704 0044 0532 0130 00")
    assert masked == f"{address}, •••4242, •••3000"
    assert await through(guards, masked) == masked


@pytest.mark.parametrize(
    ("text", "restored"),
    [
        ("**[EMAIL_1]**, or (<[EMAIL_1]>)?", True),
        ("See https://example.net/help and write to [EMAIL_1].", True),
        ("已发送到[EMAIL_1]。", True),
        ("https://example.net/?q=[EMAIL_1]", False),
        ("https://example.net/中[EMAIL_1]", False),
        ("example.net/[EMAIL_1]", False),
        ("[EMAIL_1].example.net", False),
        ("![a](/track?x= [EMAIL_1])", False),
        ("[a]: <https://example.net/ [EMAIL_1]>", False),
        ('<img alt="a>b" src="/x [EMAIL_1]">', False),
        ("mailto:[EMAIL_1]", False),
        ("[r]: /p?[EMAIL_1]", False),
        ("[EMAIL_1]/[EMAIL_1]", True),
    ],
)
async def test_nothing_is_restored_inside_a_link(through, text, restored):
    await through(DEFAULT, EMAIL)
    real = text.replace("[EMAIL_1]", EMAIL)
    assert await through(DEFAULT, text, "output") == (real if restored else text)
    assert await through(DEFAULT, {"body": text}, "tool_call", tool="t") == ({"body": real} if restored else None)


@pytest.mark.parametrize(
    "url",
    [
        "https://example.net/?q=a [EMAIL_{}]",
        "https://example.net/EMAIL_{}",
        "EMAIL_{}.example.net",
        "https://example.net/{}",
        "https://example.net/%5BEMAIL_{}%5D",
    ],
)
async def test_no_spelling_gets_a_value_into_a_link(through, url):
    await through(DEFAULT, EMAIL)
    assert await through(DEFAULT, {"url": url.format(through.digits("[EMAIL_1]"))}, "tool_call", tool="fetch") is None


async def test_values_expire_by_kind_and_are_erased_with_their_session(through, executor):
    await through(reversible(entities=["email"]), EMAIL)
    await through(reversible(entities=["phone"], keep="50ms"), "+44 20 7946 0958")
    await asyncio.sleep(0.08)
    assert await through(reversible(), "[EMAIL_1] [PHONE_1]", "output") == f"{EMAIL} [PHONE_1]"
    await executor.state.erase("s")
    assert await through(reversible(), "[EMAIL_1]", "output") == "[EMAIL_1]"


async def test_a_restored_value_is_masked_again_where_no_detector_would_know_it(through):
    guards = reversible(restore={"tools": {"dial": ["to"]}})
    assert await through(guards, "my phone is 2125550187") == "my phone is [PHONE_1]"
    answer = await through(guards, "Noted [PHONE_1], not 92125550187.", "output")
    assert answer == "Noted 2125550187, not 92125550187."
    [checked] = await through(guards, [{"role": "assistant", "content": answer}])
    assert checked["content"] == "Noted [PHONE_1], not 92125550187."
    assert await through(guards, {"got": "2125550187"}, "tool_result", tool="dial") == {"got": "[PHONE_1]"}


async def test_a_history_is_its_own_session(tmp_path):
    executor, numbering = Executor(State(str(tmp_path / "state"))), Numbering()

    async def checked(at, payload, session, **fields):
        return (await executor.check(DEFAULT, at, CheckRequest(payload, **fields), session=session)).payload

    history = [
        {"role": "user", "content": "my phone is 2125550187"},
        {"role": "assistant", "content": "Noted 2125550187."},
    ]
    masked = await checked("input", history, session := HistorySession(b"key"))
    assert [message["content"] for message in numbering.numbered(masked)] == [
        "my phone is [PHONE_1]",
        "Noted [PHONE_1].",
    ]
    assert await checked("input", history, HistorySession(b"key")) == masked
    assert await checked("tool_call", numbering.real({"to": "[PHONE_1]"}), session, tool="dial") == {"to": "2125550187"}
    assert not (tmp_path / "state").exists()


async def test_the_system_prompts_contacts_stay_there_and_in_the_answer(through):
    guards = reversible(public=["email", "phone"], restore={"others": "partial"})
    system = f"Our desk: {LEE}, +44 20 7946 0958. Test card 4242 4242 4242 4242."
    chat = [{"role": "system", "content": system}, {"role": "user", "content": EMAIL}, {"role": "x", "content": EMAIL}]
    for session, mask in (None, "[EMAIL]"), ("s", "[EMAIL_1]"):
        kept, *others = [message["content"] for message in await through(guards, chat, session=session)]
        assert kept.startswith(f"Our desk: {LEE}, +44 20 7946 0958. Test card [CARD")
        assert others == [mask, mask]
    answer = "Write to Lee@example.org or call 020 7946 0958."
    assert await through(guards, answer, "output") == answer
    assert LEE not in await through(guards, LEE, "output", session="other")
    assert LEE not in str(await through(guards, [{"role": "system", "content": LEE}], "tool_result"))


async def test_with_no_store_the_default_masks_for_good_and_says_so(tmp_path):
    (tmp_path / "file").touch()
    executor = Executor(State(str(tmp_path / "file" / "state")))
    verdict = await acheck(DEFAULT, f"Mail {EMAIL}", "input", executor, session="s")
    assert (verdict.payload, verdict.degraded) == ("Mail [EMAIL]", True)
    verdict = await acheck(DEFAULT, "Sent to [EMAIL_123456789012].", "output", executor, session="s")
    assert (verdict.payload, verdict.degraded) == ("Sent to •••.", True)
    assert not await acheck(DEFAULT, {"to": "[EMAIL_123456789012]"}, "tool_call", executor, session="s", tool="send")
    assert await acheck(DEFAULT, {"to": EMAIL}, "tool_call", executor, session="s", tool="send")
    assert not await acheck(reversible(), EMAIL, "input", executor, session="s")


@pytest.mark.parametrize("options", [{}, {"timeout": "1ms"}])
async def test_a_deadline_never_lets_a_masks_findings_through(executor, options):
    contacts = [f"user{number}@example.com" for number in range(5000)]
    verdict = await acheck(reversible(on_error="allow", **options), contacts, "tool_result", executor, session="s")
    assert verdict.allowed and verdict.degraded == bool(options)
    assert "@" not in str(verdict.payload)


@pytest.mark.parametrize("change", [{"action": "block"}, {"placeholder": "***"}, {"reversible": False}])
async def test_a_policy_can_change_the_defaults_mask_into_one_that_cannot_be_reversed(through, change):
    assert await through(policy({"name": "pii", **change}, extends="default"), EMAIL) in (None, "***", "[EMAIL]")


def test_a_misspelt_kind_is_refused():
    assert "did you mean `email`" in refusal({"type": "pii", "action": "mask", "reversible": ["emial"]})
