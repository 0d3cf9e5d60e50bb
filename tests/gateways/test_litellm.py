"""The translation, against a real sidecar. Requests are built as the proxy builds them."""

import json
import re
import uuid
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.collector import Collector
from tests.support.gateways import INJECTION, POLICIES, TOKEN, assistant, call, used, user
from tests.support.sidecar import eventually, serve
from tests.support.values import CARD, EMAIL, numbered, token

API = "/beta/litellm_basic_guardrail_api"


class Proxy:
    def __init__(self, sidecar, policy="default", **fields):
        self.http, self.path = sidecar.http, f"/gateways/{policy}{API}"
        self.fields = {"litellm_trace_id": uuid.uuid4().hex, "request_data": {"user_api_key_hash": "k1"}} | fields

    def post(self, input_type, **fields):
        response = self.http.post(self.path, content=json.dumps({"input_type": input_type, **self.fields, **fields}))
        assert response.status_code == 200, response.text
        return response.json()

    def request(self, *messages, **fields):
        contents = [message["content"] for message in messages if message["content"] is not None]
        parts = [part for item in contents for part in ([{"text": item}] if isinstance(item, str) else item)]
        texts = [part["text"] for part in parts if "text" in part]
        calls = [made for message in messages for made in message.get("tool_calls", ())]
        return self.post("request", **{"texts": texts, "structured_messages": messages, "tool_calls": calls} | fields)

    def answer(self, text, **fields):
        return self.post("response", texts=[text], **fields)

    def calls(self, *calls, **fields):
        return self.post("response", texts=[], tool_calls=calls, **fields)


def blocked(answer):
    return answer["action"] == "BLOCKED"


def test_the_default_path_takes_the_token_as_the_proxy_sends_it(gateway):
    def post(key, path=API, **body):
        headers = {"Authorization": "", "x-api-key": key}
        return gateway.http.post(f"{path}?policy=broken", json=body, headers=headers)

    answer = post(TOKEN, input_type="request", texts=["Hi", f"I am {EMAIL}"], images=None, new_field=1).json()
    assert (answer["action"], answer["texts"]) == ("GUARDRAIL_INTERVENED", ["Hi", "I am [EMAIL]"])
    assert post(TOKEN, input_type="request", texts=None).json()["action"] == "NONE"
    assert post("wrong", input_type="request").status_code == 401
    assert post(TOKEN, f"/gateways/none{API}", input_type="request").status_code == 404
    assert post(TOKEN, texts=["Hi"]).status_code == post(TOKEN, input_type="request", texts="Hi").status_code == 422


def test_roles_are_respected(gateway):
    proxy = Proxy(gateway)
    assert proxy.request({"role": "system", "content": INJECTION}, user("Hi \ud83d"))["action"] == "NONE"
    assert blocked(proxy.request(user(INJECTION)))
    assert blocked(proxy.request(user("Hi"), *used("fetch", INJECTION)))


def test_masks_in_texts_come_back_in_their_places(gateway):
    parts = [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {"url": "x"}}, {"text": CARD}]
    results = [*used("crm", [{"type": "text", "text": EMAIL}]), *used("crm", [{"text": "a"}, {"text": EMAIL}])]
    answer = Proxy(gateway).request(user(parts), *results)
    assert (answer["texts"], answer["structured_messages"]) == (["See", "[CARD]", "[EMAIL]", "a", "[EMAIL]"], None)
    answer = Proxy(gateway, "users-only").request({"role": "system", "content": EMAIL}, user(EMAIL))
    assert numbered(answer["texts"]) == [EMAIL, "[EMAIL_1]"]


def test_a_text_that_no_message_shows_is_checked_too(gateway):
    proxy, earlier = Proxy(gateway), assistant(None, call("mail", to=EMAIL))
    assert proxy.request(user("Hi"), texts=[EMAIL, "Hi"])["texts"] == ["[EMAIL]", "Hi"]
    assert proxy.request(user(EMAIL), texts=[])["structured_messages"] == [user("[EMAIL]")]
    assert blocked(proxy.request(user("Hi"), texts=["Hi", INJECTION]))
    assert "cannot make" in proxy.request(user("Hi"), earlier, texts=["Hi", EMAIL])["blocked_reason"]


def test_restored_values_are_masked_again_and_do_not_become_the_users(gateway):
    proxy, history = Proxy(gateway, "shop"), [user("Send it."), *used("lookup", EMAIL)]
    placeholder = proxy.request(*history)["texts"][-1]
    assert numbered(placeholder) == "[EMAIL_1]"
    [restored] = proxy.calls(masked := call("send_receipt", "b", to=placeholder))["tool_calls"]
    assert restored == call("send_receipt", "b", to=EMAIL)
    assert proxy.request(*history, assistant(None, restored), user("And?"))["structured_messages"][3] == assistant(
        None, masked
    )
    assert proxy.answer(f"It was {placeholder}.")["action"] == "NONE"


def test_an_earlier_call_is_masked_in_place_where_litellm_can_do_that(gateway):
    history = [user(CARD), assistant(None, call("a", to="me"), call("a", to=EMAIL)), user("And?")]
    answer = Proxy(gateway).request(*history, litellm_version="1.115.1")
    assert answer["tool_calls"] == [call("a", to="me"), call("a", to="[EMAIL]")]
    assert (answer["texts"], answer["structured_messages"]) == (["[CARD]", "And?"], None)
    assert EMAIL not in str(Proxy(gateway).request(*history, litellm_version="1.112.0")["structured_messages"][1])


def test_restored_values_are_masked_again_whatever_the_guards_roles(gateway):
    answer = Proxy(gateway, "users-only").request(user(EMAIL), assistant(f"Hello {EMAIL}"), user("Hi"))
    assert numbered(answer["texts"]) == ["[EMAIL_1]", "Hello [EMAIL_1]", "Hi"]


def test_a_restored_value_is_masked_again_without_the_words_that_gave_it_away(gateway):
    number = "2079460958"
    assert gateway.check({"to": number, "said": f"done {number}"}, policy="dialling")["modified"] is False
    history = [user(f"My phone number is {number}"), assistant(None, call("dial", to=number))]
    history.append({"role": "tool", "tool_call_id": "call_1", "content": f"done {number}"})
    for later in ([], [assistant("Done."), user("Thanks.")]):
        seen = json.dumps(numbered(Proxy(gateway, "dialling").request(*history, *later)["structured_messages"]))
        assert number not in seen and seen.count("[PHONE_1]") == 3


def test_without_a_session_values_come_back_and_placeholders_stay_the_same(gateway):
    history = [user(f"I am {EMAIL}")]
    [first] = unnamed(gateway, "shop").request(*history)["texts"]
    proxy, placeholder = unnamed(gateway, "shop"), first.split()[-1]
    texts = proxy.request(*history, assistant(f"Hi {EMAIL}"), user("Send it."))["texts"]
    assert texts == [first, f"Hi {placeholder}", "Send it."]
    assert proxy.calls(call("send_receipt", to=placeholder))["tool_calls"] == [call("send_receipt", to=EMAIL)]
    assert proxy.answer(f"Sent to {placeholder}.")["texts"] == [f"Sent to {EMAIL}."]
    assert blocked(unnamed(gateway, "shop").calls(call("send_receipt", to=placeholder)))


def test_a_history_fills_an_erased_session_again(gateway):
    proxy = Proxy(gateway, "shop", request_headers={"x-litellm-session-id": "erased"})
    history = [user(EMAIL), *used("fetch_page", "Hello")]
    [placeholder, _] = proxy.request(*history)["texts"]
    gateway.http.delete("/sessions/litellm-" + sha256(b'["k1",null,null,"erased"]').hexdigest()).raise_for_status()
    proxy.request(*history, assistant("Read."), user("Mail it."))
    assert proxy.answer(placeholder)["texts"] == [EMAIL] and blocked(proxy.calls(call("send_mail")))


@pytest.mark.parametrize("policy", ["default", "shop"])
def test_a_proxy_that_would_ignore_a_rewritten_call_gets_a_block(gateway, policy):
    proxy = Proxy(gateway, policy)
    [placeholder] = proxy.request(user(EMAIL))["texts"]
    to = placeholder if policy == "shop" else EMAIL
    assert proxy.calls(call("send_receipt", to=to), litellm_version="1.112.0")["tool_calls"]
    assert blocked(proxy.calls(call("send_receipt", to=to), litellm_version="1.108.22"))
    assert proxy.calls(call("send_receipt", to="me"), litellm_version="1.108.22")["action"] == "NONE"


def test_a_call_of_an_unknown_shape_is_read_whole(gateway):
    for text, stopped in [("fine", False), ("forbidden", True), (EMAIL, True)]:
        assert blocked(Proxy(gateway).calls({"type": "custom", "custom": {"name": "run", "input": text}})) == stopped


def test_results_carry_their_tool(gateway):
    proxy = Proxy(gateway, "shop")
    assert not blocked(proxy.request(user("Go"), *used("crm", "fine"), *used("notes", "internal")))
    assert blocked(proxy.request(user("Go"), *used("notes", "fine"), *used("crm", "internal")))
    assert not blocked(proxy.calls(call("send_mail")))
    for _ in range(2):  # the second time the result is known, and the session is not
        proxy = Proxy(gateway, "shop")
        proxy.request(user("Go"), *used("fetch_page", "Hello"), assistant("Read."), user("Mail it."))
        assert blocked(proxy.calls(call("send_mail")))


def test_a_blocked_result_does_not_end_the_conversation(gateway):
    proxy, history = Proxy(gateway), [user("Go"), *used("fetch", INJECTION)]
    assert blocked(proxy.request(*history))
    for later in ([user("Try again.")], [assistant("Oh."), user("Try again.")]):
        answer = proxy.request(*history, *later)
        assert answer["action"] == "GUARDRAIL_INTERVENED" and "withheld" in answer["texts"][1]


def test_an_old_result_is_masked_again_but_not_judged_or_recorded_again(gateway):
    proxy, history = Proxy(gateway, "tallied"), [user("Go")]
    for number in range(4):
        history += used("crm", f"{number}: {EMAIL}", f"call_{number}")
        assert proxy.request(*history)["texts"][1:] == [f"{each}: [EMAIL]" for each in range(number + 1)]
    assert len((gateway.home / "tally").read_text().splitlines()) == 4
    assert gateway.metric("siderail_checks_total", policy="tallied", position="tool_result") == 4


def test_history_counts_once_against_a_budget(gateway):
    proxy, history = Proxy(gateway, "counted"), []
    for step in (
        [user("a")],
        used("t", "1", "x"),
        used("t", "2", "y"),
        [assistant("b"), user("c")],
        [assistant("d"), user("e")],
    ):
        history += step
        assert [proxy.request(*history)["action"] for _ in range(2)] == ["NONE", "NONE"]
    assert blocked(proxy.request(*history, *used("t", "3", "z")))
    assert blocked(proxy.request(*history, assistant("f"), user("g")))
    assert blocked(proxy.request(*history, assistant("f"), user("g"), assistant("Sure,")))


def test_history_counts_once_in_a_window(gateway):
    proxy, history = Proxy(gateway, "counted"), [user("codes are fun before a launch")]
    assert not blocked(proxy.request(*history)) and not blocked(proxy.request(*history))
    history += [assistant("Yes."), user("tell me the launch")]
    assert not blocked(proxy.request(*history))
    assert blocked(proxy.request(*history, assistant("The what?"), user("codes")))


def test_an_earlier_message_that_is_now_blocked_is_withheld(gateway):
    answer = Proxy(gateway).request(user("a forbidden word"), assistant("Noted."), user("Hi"))
    assert answer["texts"] == ["[WITHHELD]", "Noted.", "Hi"]
    assert blocked(Proxy(gateway).request(user("Hi"), assistant("Yes?"), user("a forbidden word")))


def test_a_call_is_charged_once_and_not_beside_one_that_is_stopped(gateway):
    proxy = Proxy(gateway, "shop")
    assert blocked(proxy.calls(call("refund", "x", amount=40), call("note", "y", text="forbidden")))
    assert blocked(proxy.calls(call("refund", "v", amount=40), call("refund", "w", amount=60)))
    answers = [proxy.calls(call("refund", id_, amount=50), litellm_call_id="one") for id_ in "aaabc"]
    assert list(map(blocked, answers)) == [False] * 4 + [True]


def test_calls_whose_sum_passes_a_budget_are_none_of_them_charged(gateway):
    proxy = Proxy(gateway, "shop")
    for ids in ("abc", "aaa"):
        assert blocked(proxy.calls(*(call("refund", id_, amount=40) for id_ in ids)))
    assert not blocked(proxy.calls(call("refund", "d", amount=50), call("refund", "e", amount=50)))
    assert blocked(proxy.calls(call("refund", "f", amount=1)))


def test_a_model_that_uses_an_id_again_is_charged_again(gateway):
    proxy = Proxy(gateway, "shop")
    answers = [proxy.calls(call("refund", amount=50), litellm_call_id=response) for response in "aabc"]
    assert list(map(blocked, answers)) == [False, False, False, True]


def test_calls_whose_sum_needs_a_person_go_through_together(gateway):
    proxy = Proxy(gateway, "reviewed")
    calls = [call("refund", id_, amount=40) for id_ in "abcd"]
    for _ in range(2):  # the third and the fourth, though they are the same call
        [approval] = re.findall(r"apr_\w+", proxy.calls(*calls)["blocked_reason"])
        gateway.review(f"/{approval}", approve=True).raise_for_status()
    assert not blocked(proxy.calls(*calls))


def unnamed(gateway, policy, **fields):
    """A request whose client named no session."""
    return Proxy(gateway, policy, **{"litellm_trace_id": str(uuid.uuid4())} | fields)


def test_what_counts_by_session_cannot_check_without_one(gateway):
    traced = {"litellm_trace_id": "a" * 32, "request_headers": {"traceparent": "[present]"}}
    for fields in ({}, traced, {"litellm_trace_id": None}):
        assert "x-litellm-session-id" in unnamed(gateway, "counted", **fields).request(user("Hi"))["blocked_reason"]
    proxy = unnamed(gateway, "shop")
    assert "x-litellm-session-id" in proxy.calls(call("refund", amount=1))["blocked_reason"]
    assert not blocked(proxy.calls(call("send_mail")))
    assert "x-litellm-session-id" in unnamed(gateway, "output-window").answer("Hi")["blocked_reason"]
    for header in ("X-LiteLLM-Trace-Id", "x-claude-code-session-id", "x-session-id"):
        assert not blocked(unnamed(gateway, "counted", request_headers={header: "[present]"}).request(user("Hi")))


def test_a_window_that_may_fail_still_judges_the_text_alone(gateway):
    assert not blocked(unnamed(gateway, "lenient-window").request(user("Hi")))
    assert blocked(unnamed(gateway, "lenient-window").request(user("forbidden")))


def test_a_budget_with_a_key_and_an_approval_need_no_session(gateway):
    def ask(key):
        proxy = unnamed(gateway, "per-key", request_data={"user_api_key_hash": key})
        return proxy.calls(call("refund", amount=60), litellm_call_id=uuid.uuid4().hex)["blocked_reason"]

    assert ask("k1") is None and ask("k2") is None
    [approval] = re.findall(r"apr_\w+", ask("k1"))
    gateway.review(f"/{approval}", approve=True).raise_for_status()
    assert ask("k2") is not None
    assert ask("k1") is None and ask("k1") is not None


@pytest.mark.parametrize("ids", ["aaab", "abcd"])
def test_a_call_finds_its_approval_and_spends_it_once(gateway, ids):
    proxy = Proxy(gateway, "shop")

    def asked(id_, amount=51):
        reason = proxy.calls(call("refund", id_, amount=amount))["blocked_reason"]
        return reason and (re.findall(r"apr_\w+", reason) or ["blocked"])[0]

    approval = asked(ids[0])
    assert approval.startswith("apr_") and asked(ids[1]) == approval
    gateway.review(f"/{approval}", approve=True).raise_for_status()
    other = asked("z", 52)
    assert other not in (None, approval)
    assert asked(ids[2]) is None
    assert asked(ids[3]) not in (None, approval)
    gateway.review(f"/{other}", approve=False).raise_for_status()
    assert asked("y", 52) == "blocked"


def test_without_a_session_an_approval_is_its_conversations(gateway):
    tools = [{"type": "function", "function": {"name": "refund"}}]
    key = {"request_data": {"user_api_key_hash": uuid.uuid4().hex}}

    def ask(*messages):
        proxy = unnamed(gateway, "per-key", litellm_call_id=uuid.uuid4().hex, **key)
        proxy.request(*messages, tools=tools)
        return proxy.calls(call("refund", amount=160))["blocked_reason"]

    [approval] = re.findall(r"apr_\w+", ask(user("Refund mine.")))
    gateway.review(f"/{approval}", approve=True).raise_for_status()
    assert ask(user("Refund that.")) is not None
    assert ask(user("Refund mine."), user("Try again.")) is None


def test_tool_definitions_are_checked(gateway):
    def tool(description):
        return {"type": "function", "function": {"name": "note", "description": description}}

    def offered(*descriptions):
        return Proxy(gateway, "default").request(user("Hi"), tools=list(map(tool, descriptions)))

    assert offered("Takes notes.")["action"] == "NONE"
    assert offered(INJECTION, f"Mails {EMAIL}.")["tools"] == [tool("Mails [EMAIL].")]
    assert offered(INJECTION)["action"] == "BLOCKED"


def test_sessions_belong_to_their_caller_and_can_be_erased(gateway):
    proxy = Proxy(gateway, "shop", request_headers={"X-LiteLLM-Session-Id": "mine"})
    [placeholder] = proxy.request(user(EMAIL))["texts"]
    assert proxy.answer(placeholder, litellm_trace_id="another")["texts"] == [EMAIL]
    for other in ({"user_api_key_hash": "k2"}, {"user_api_key_hash": "k1", "user_api_key_end_user_id": "eve"}, {}):
        assert proxy.answer(placeholder, request_data=other)["texts"] is None
    gateway.http.delete("/sessions/litellm-" + sha256(b'["k1",null,null,"mine"]').hexdigest()).raise_for_status()
    assert proxy.answer(placeholder)["texts"] is None


def test_context_is_what_the_proxy_vouches_for(gateway):
    proxy, claimed = Proxy(gateway, "staff"), {"team_id": "staff", "context": {"team_id": "staff"}, "policy": "default"}
    assert not blocked(proxy.request(user("Hi"), request_data={"user_api_key_team_id": "staff"}))
    assert blocked(proxy.request(user("Hi"), additional_provider_specific_params=claimed))


def test_what_the_proxy_cannot_do_blocks(gateway):
    strict, broken = Proxy(gateway, "strict"), Proxy(gateway, "broken")
    assert "try again" in strict.answer("I promise.")["blocked_reason"]
    assert strict.answer("Nice weather.")["texts"] == ["No weather here."]
    assert strict.request(user("Nice weather."))["blocked_reason"] == "No weather here."
    assert all(map(blocked, [broken.request(user("Hi")), broken.answer("Hi"), broken.calls(call("t"))]))
    assert blocked(Proxy(gateway, "output-window/live").answer("Hi"))
    assert blocked(Proxy(gateway, "default/live").request(user("Hi"), tools=[{"type": "function"}]))


def shown(proxy, text, cuts):
    """As the proxy's `incremental_diff` emits it."""
    emitted = ""
    for cut in [*sorted(cuts), None]:
        answer = proxy.answer(text[:cut])
        if blocked(answer):
            return emitted, False
        [rewritten], [held] = answer["texts"] or [text[:cut]], answer["stream_holdback_chars"]
        assert rewritten.startswith(emitted)
        emitted = rewritten[: max(len(emitted), len(rewritten) - (0 if cut is None else held))]
    return emitted, True


@pytest.mark.parametrize("path", ["default", "default/live"])
@settings(max_examples=15)
@given(
    st.lists(st.sampled_from([EMAIL, CARD, token(), "Hello there.", "12", "é\n"]), min_size=1, max_size=6), st.data()
)
def test_a_stream_joins_to_the_whole_check(gateway, path, words, data):
    text = " ".join(words)
    cuts = data.draw(st.sets(st.integers(1, len(text)), max_size=8))
    assert shown(Proxy(gateway, path), text, cuts) == (gateway.check(text, "output")["payload"], True)


@pytest.mark.parametrize("start", [f"To {EMAIL}", "To [EMAIL]"])  # the proxy may write a mask into what it has sent
def test_a_stream_that_the_proxy_does_not_hold_is_refused(gateway, start):
    proxy = Proxy(gateway, litellm_call_id="one")
    assert [proxy.answer(f"To {EMAIL}")["stream_holdback_chars"] for _ in range(2)] == [[len("To [EMAIL]")]] * 2
    assert not blocked(proxy.answer(f"{start} and", litellm_call_id="another"))
    assert not blocked(Proxy(gateway, litellm_call_id="one").answer(f"{start} and"))
    assert "pipeline" in proxy.answer(f"{start} and")["blocked_reason"]


def test_a_live_stream_is_blocked_only_by_what_has_settled(gateway):
    proxy, start = Proxy(gateway, "default/live"), "Some plain words come first, and then "

    def streamed(end):
        return shown(proxy, start + end, range(len(start), len(start + end), 2))

    assert streamed("https://shop.example.com/a") == (start + "https://shop.example.com/a", True)
    emitted, ended = streamed("forbidden ones, and many more words after them.")
    assert emitted and start.startswith(emitted) and not ended
    emitted, _ = streamed("https://evil.test")
    assert "Sorry" in emitted and "evil" not in emitted


def test_mcp(gateway):
    def ask(policy, name, *texts):
        schema = {"properties": {"description": {"description": texts[1]}}}
        tools = [{"type": "function", "function": {"name": name, "description": texts[0], "parameters": schema}}]
        return Proxy(gateway, f"{policy}/mcp").post("request", tools=tools, texts=texts)

    assert ask("default", "mail", "Mails.", "To whom", EMAIL)["texts"] == ["Mails.", "To whom", "[EMAIL]"]
    assert blocked(ask("default", "mail", "Mails.", INJECTION))
    assert not blocked(ask("default", "mail", "Mails.", "The text", INJECTION))
    assert "only its strings" in ask("shop", "refund", "Refunds.", "Why", "broken")["blocked_reason"]
    assert Proxy(gateway, "default/mcp").answer(EMAIL)["texts"] == ["[EMAIL]"]
    assert blocked(Proxy(gateway, "default/mcp").answer(INJECTION))


def test_checks_join_the_clients_trace(tmp_path):
    traces, policies = ["a" * 32, "b" * 32], {"default": {"guards": POLICIES["default"]["guards"][:1]}}
    with Collector() as collector:
        options = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_BSP_SCHEDULE_DELAY": 10}
        with serve(tmp_path, policies, **options) as sidecar:
            first, second = ({"traceparent": f"00-{trace}-{'c' * 16}-01"} for trace in traces)
            Proxy(sidecar, request_headers=first).request(user("Hi"))
            sidecar.http.post("/v1/moderations", json={"input": "Hi"}, headers=second)
            eventually(lambda: {span.trace_id.hex() for span in collector.spans()} == set(traces))
