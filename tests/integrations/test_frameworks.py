"""What every framework's adapter does, in each way that the framework can run."""

from dataclasses import dataclass

import pytest
from opentelemetry import trace
from pydantic import BaseModel, computed_field

from siderail import AsyncClient, Client, GuardrailBlocked
from siderail.conversation.cache import Cache
from tests.integrations.drivers import PAUSED, SIGNATURE, LangChain, LangGraph, OpenAI, Pydantic, Receipt, Step
from tests.support.sidecar import eventually, free_port
from tests.support.values import CARD, EMAIL

WAYS = [
    *((OpenAI, mode) for mode in ("async", "sync", "stream")),
    *((LangChain, mode) for mode in ("async", "sync", "stream", "events")),
    *((LangGraph, mode) for mode in ("async", "stream")),
    *((Pydantic, mode) for mode in ("async", "stream", "events")),
]
PROSE = "Thank you for waiting while we looked into it. " * 4
FETCH = ("fetch", {})


@dataclass
class Note:
    text: str


class Halves(BaseModel):
    half: str = CARD[:9]

    @computed_field
    def card(self) -> str:
        return f"{self.half} {self.half}"


@pytest.fixture(params=WAYS, ids=lambda way: f"{way[0].__name__}-{way[1]}")
def start(request, sidecar, session):
    kind, mode = request.param

    def start(*script, **options):
        if options.get("structured") and kind is LangGraph:
            pytest.skip("a model node has no output type")
        return kind(mode, session, script, **{"url": sidecar.url, **options})

    return start


def refusal(agent, text):
    """A graph that is not screened has stored the request by then, so there the refusal is the answer."""
    if not getattr(agent, "screened", True):
        return agent.ask(text)
    with pytest.raises(GuardrailBlocked) as blocked:
        agent.ask(text)
    return blocked.value.message


def streams(agent):
    return agent.mode in ("stream", "events")


def test_masks_at_all_four_positions(start):
    script = Step(call=("send", {"text": f"pay {CARD}"})), f"{PROSE}It is {CARD}. {PROSE}", "Bye."
    agent = start(*script, returns={"card": CARD})
    assert agent.ask(f"Mine is {CARD}") == f"{PROSE}It is [CARD]. {PROSE}"
    assert agent.calls == [("send", "pay [CARD]")]
    if streams(agent):
        assert agent.shown == f"{PROSE}It is [CARD]. {PROSE}"
        assert len(agent.pieces) > 8, "the stream was held to its end"
    agent.ask("Thanks")
    assert "Mine is [CARD]" in agent.requests[0]
    assert f"Mine is {CARD}" not in (agent.checkpoints() if isinstance(agent, LangChain) else agent.stored())
    assert "4242 " not in "".join(agent.requests)
    assert "4242 " not in agent.stored()


def test_no_event_holds_a_raw_result_or_answer(start):
    agent = start(Step(call=FETCH), f"It is {CARD}.", returns=f"found {CARD}")
    agent.ask("Look")
    assert "found [CARD]" in agent.requests[1]
    assert "4242 " not in "".join(agent.events)


def test_calls_side_by_side_and_their_events(start, sidecar):
    calls = [("send", {"text": text}) for text in (f"pay {CARD}", "a forbidden word", "plain")]
    before = sidecar.metric("siderail_checks_total", position="output")
    agent = start(Step(call=calls), "Done.")
    assert agent.ask("Go") == "Done."
    assert sorted(agent.calls) == [("send", "pay [CARD]"), ("send", "plain")]
    # Each call once, however many events hold it. A graph's stream also shows the call as its history has masked it.
    checks = sidecar.metric("siderail_checks_total", position="output") - before
    assert checks in ((4, 5) if streams(agent) else (1,))
    if events := "".join(agent.notices or agent.events):
        assert "4242 " not in events and "forbidden word" not in events
        assert "pay [CARD]" in events and "plain" in events


def test_one_call_waits_and_those_beside_it_run_once(start, review):
    agent = start(Step(call=[("refund", {"amount": 80}), ("refund", {"amount": 20}), FETCH]), "Done.")
    assert agent.ask("Go") is PAUSED
    review(True)
    assert agent.resume() == "Done."
    assert sorted(agent.calls) == [("fetch",), ("refund", 20), ("refund", 80)]


@pytest.mark.parametrize(
    "result", [Receipt(note=CARD), Note(CARD), Halves(), [{"n": (CARD, None)}], CARD.encode()], ids=type
)
@pytest.mark.parametrize("kind", [OpenAI, LangChain, Pydantic])
def test_a_result_of_any_type(sidecar, session, kind, result):
    agent = kind("stream", session, [Step(call=FETCH), "Done."], returns=result, url=sidecar.url)
    agent.ask("Go")
    assert "[CARD]" in agent.requests[1] and CARD not in agent.requests[1] + agent.stored() + "".join(agent.events)


def test_a_blocked_request_calls_nothing_and_the_conversation_goes_on(start):
    agent = start("Hello.")
    assert refusal(agent, "something forbidden") == "Not that."
    assert (agent.requests, agent.calls) == ([], [])
    assert agent.ask("Hi") == "Hello."
    assert "something" not in agent.requests[0] + agent.stored()


def test_an_unreachable_sidecar_blocks(start):
    agent = start("Hello.", url=f"http://127.0.0.1:{free_port()}")
    assert "couldn't check" in refusal(agent, "Hi")
    assert agent.requests == []


def test_a_blocked_call_or_result_is_a_result(start):
    agent = start(Step(call=("send", {"text": "forbidden"})), Step(call=FETCH), "Sorry.", returns="forbidden page")
    assert agent.ask("Go") == "Sorry."
    assert agent.calls == [("fetch",)]
    assert "The call was not run: found forbidden" in agent.requests[1]
    assert "The result was withheld: found forbidden" in agent.requests[2]
    assert "page" not in agent.requests[2]


def test_a_refusal_from_another_process_is_checked_but_stops_nothing(start, monkeypatch):
    agent = start(Step(call=("send", {"text": "forbidden"})), "Sorry.", "Bye.")
    agent.ask("Go")
    monkeypatch.setattr("siderail.conversation.refusals._issued", Cache())
    assert agent.ask("Thanks") == "Bye."
    assert "[WITHHELD]" in agent.requests[2] and "forbidden" not in agent.requests[2]


def test_an_exception_is_checked_like_a_result(start):
    agent = start(Step(call=FETCH), Step(call=("send", {"text": "hi"})), "Sorry.", returns=LookupError(f"no {CARD}"))
    assert agent.ask("Go") == "Sorry."
    assert "no [CARD]" in agent.requests[1]
    assert "4242 " not in agent.stored() + "".join(agent.events)
    assert agent.calls == [("fetch",)], "the flow guard knows of the failed fetch"


def test_a_blocked_answer_is_never_shown(start):
    agent = start(f"{PROSE}That is forbidden. {PROSE}")
    with pytest.raises(GuardrailBlocked):
        agent.ask("Hi")
    assert "forbid" not in agent.shown + agent.stored()
    assert "is forbid" not in "".join(agent.events)


def test_reask(start):
    agent = start(f"{PROSE}We guarantee it.", "We will try.", "We guarantee.", "I guarantee.", policy="reasking")
    assert agent.ask("Hi") == "We will try."
    assert "Your answer was not delivered" in agent.requests[1]
    assert agent.shown == ("We will try." if streams(agent) else "")
    assert "guarantee" not in agent.stored()
    with pytest.raises(GuardrailBlocked, match="block"):
        agent.ask("Again")
    assert len(agent.requests) == 4


def test_override(start):
    agent = start("I swap it.", policy="overriding")
    assert refusal(agent, "swap") == "Swapped."
    assert agent.ask("Hi") == "Swapped."


def test_restored_values_reach_the_tool_and_the_user_but_never_the_model(start):
    agent = start(Step(call=("send", {"text": "[EMAIL_1]"})), "Sent to [EMAIL_1].", "Bye.", returns=f"to {EMAIL}")
    assert agent.ask(f"I am {EMAIL}") == f"Sent to {EMAIL}."
    assert agent.calls == [("send", EMAIL)]
    agent.ask("Thanks")
    assert "Sent to [EMAIL_1]." in agent.requests[2]
    assert EMAIL not in "".join(agent.requests)


def test_structured_output(start):
    script = Step(data={"note": f"{CARD} of [EMAIL_1]", "number": 7}), Step(data={"note": "Bye", "number": 0})
    agent = start(*script, structured=True)
    assert agent.ask(f"I am {EMAIL}") == Receipt(note=f"[CARD] of {EMAIL}", number=7)
    assert "4242 " not in agent.stored() + "".join(agent.events)
    agent.ask("Thanks")
    assert EMAIL not in agent.requests[1] and "4242 " not in agent.requests[1]


def test_a_mask_that_does_not_fit_the_output_type_delivers_nothing(start):
    agent = start(*[Step(data={"note": "", "number": int(CARD.replace(" ", ""))}) for _ in range(2)], structured=True)
    with pytest.raises(Exception, match=r"cannot take the rewrite|Invalid JSON|retries|validat") as raised:
        agent.ask("Hi")
    assert "42424242" not in str(raised.value) + "".join(agent.events)


@pytest.mark.parametrize("approve", [True, False])
def test_pending_pauses_the_run_and_needs_the_reviewer(start, review, approve):
    agent = start(Step(call=("refund", {"amount": 20})), Step(call=("refund", {"amount": 80})), "Done.")
    assert agent.ask("Refund") is PAUSED
    assert agent.calls == [("refund", 20)]
    review(approve)
    assert agent.resume() == "Done."
    assert agent.calls == [("refund", 20), ("refund", 80)][: 1 + approve]
    assert ("a reviewer denied the call" in agent.requests[2]) is not approve


def test_the_frameworks_own_approval_is_not_the_reviewers(start):
    agent = start(Step(call=("refund", {"amount": 80})), "Later.")
    assert agent.ask("Refund") is PAUSED
    assert agent.resume() is PAUSED or "waits for a reviewer" in agent.requests[1]
    assert agent.calls == []


def test_signed_thinking_stays_byte_for_byte_or_goes(start):
    thought = "Let me  think\u00a0of [EMAIL_1]. "
    agent = start(Step(f"{PROSE}{CARD}", thought=thought), Step("Fine.", thought=f"It is {CARD}."), "Bye.")
    for text in (f"I am {EMAIL}", "And?", "Thanks"):
        agent.ask(text)
    assert repr(thought) in agent.requests[2] and agent.requests[2].count(SIGNATURE) == 1
    assert CARD not in agent.requests[2] + agent.stored() + "".join(agent.events)


def test_parallel_mode_calls_the_model_but_no_tool_and_shows_nothing(start, session):
    script = Step(PROSE, call=FETCH), "To the raw text.", "To the mask."
    agent = start(*script, parallel=True, session=session)
    if isinstance(agent, OpenAI):
        del agent.run_options["session"]
    if isinstance(agent, LangChain):  # with a store, the check would come first
        agent.unscreen()
    assert refusal(agent, "forbidden") == "Not that."
    assert (len(agent.requests), agent.calls, agent.shown) == (1, [], "")
    assert agent.ask(f"Mine is {CARD}") == "To the mask."
    assert "Mine is [CARD]" in agent.requests[-1] and CARD not in agent.stored()


def test_guard_spans_sit_in_the_agents_trace(start, collector, session):
    collector.posts.clear()
    parent = trace.SpanContext(int(session, 16), 7, False, trace.TraceFlags(1))
    with trace.use_span(trace.NonRecordingSpan(parent)):
        start(Step(call=FETCH), "Done.").ask("Go")

    def positions():
        spans = [span for span in collector.spans() if span.trace_id.hex() == session]
        return {pair.value.string_value for span in spans for pair in span.attributes if "position" in pair.key}

    eventually(lambda: positions() == {"input", "tool_call", "tool_result", "output"}, 5)


KINDS = [OpenAI, LangChain, LangGraph, Pydantic]


@pytest.mark.parametrize("kind", KINDS)
def test_without_a_session_id_tools_and_users_get_real_values_in_later_runs_too(sidecar, kind):
    script = "Noted.", Step(call=("send", {"text": "[EMAIL_1]"})), "Sent to [EMAIL_1]."
    agent = kind("async", None, script, url=sidecar.url, policy="packaged")
    agent.ask(f"I am {EMAIL}")
    assert agent.ask("Send it to me.") == f"Sent to {EMAIL}."
    assert agent.calls == [("send", EMAIL)] and EMAIL not in "".join(agent.requests)

    stranger = kind("async", None, ["Noted.", "It is [EMAIL_1]."], url=sidecar.url, policy="packaged")
    stranger.numbering = agent.numbering
    stranger.ask("Hi")
    assert EMAIL not in stranger.ask("Whose is it?")


def test_a_history_from_outside_names_no_session_and_its_results_still_count(sidecar, session):
    [masked] = sidecar.check([EMAIL], session=session)["payload"]
    agent = OpenAI("async", None, [Step(call=("send", {"text": "Hi"})), f"It is {masked}."], url=sidecar.url)
    made = {"type": "function_call", "call_id": "c", "name": "fetch", "arguments": "{}"}
    agent.items = [made | {"provider_data": {"siderail_session": session}}]
    agent.items.append({"type": "function_call_output", "call_id": "c", "output": "a page"})
    assert EMAIL not in agent.ask("Go on.")
    assert agent.calls == [] and "has read a result from fetch" in agent.requests[1]


@pytest.mark.parametrize("kind", [OpenAI, LangChain, Pydantic])
def test_the_instructions_own_address_reaches_the_user(sidecar, session, kind):
    options = {"url": sidecar.url, "policy": "packaged", "instructions": "Complaints go to help@shop.example.com."}
    agent = kind("async", session, ["Write to help@shop.example.com."], **options)
    assert agent.ask("How do I complain?") == "Write to help@shop.example.com."


@pytest.mark.parametrize("kind", KINDS)
def test_an_earlier_message_that_is_now_blocked_does_not_end_the_conversation(sidecar, session, kind):
    policy = {"policy": "reasking"}
    agent = kind("async", session, [Step(call=FETCH), "Noted.", "Hello."], returns="a forbidden page", url=sidecar.url)
    agent.guard._adapter._policy = policy
    agent.ask("a forbidden wish")
    policy["policy"] = "default"
    assert agent.ask("Hi") == "Hello."
    assert "forbidden" not in agent.requests[2]


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("kind", [LangChain, LangGraph, Pydantic])  # the Agents SDK itself refuses a repeated id
def test_a_repeated_call_id_is_charged_each_time(sidecar, session, kind, together):
    refund = ("refund", {"amount": 50})
    steps = [Step(call=[refund] * 3, same_id="call_0")] if together else [Step(call=refund, same_id="call_0")] * 3
    agent = kind("async", session, [*steps, "Done."], url=sidecar.url, policy="budgeted")
    agent.ask("Go")
    assert agent.calls == [("refund", 50)] * 2


@pytest.mark.parametrize("kind", KINDS)
def test_no_record_holds_a_raw_call_though_the_tool_gets_it(sidecar, session, kind):
    calls = [("send", {"text": "lee@example.org"}), ("send", {"text": "a forbidden word"})]
    agent = kind("stream", session, [Step(call=calls), "Done."], url=sidecar.url)
    agent.ask("Go")
    assert agent.calls == [("send", "lee@example.org")]
    record = agent.checkpoints() if isinstance(agent, LangChain) else agent.stored()
    record += agent.result.to_state().to_string() if kind is OpenAI else ""
    assert "lee@" not in record and "forbidden word" not in record


@pytest.mark.parametrize("kind", [OpenAI, LangChain, Pydantic])
def test_a_masked_call_resumes_in_another_process(sidecar, session, review, kind, monkeypatch):
    agent = kind("async", session, [Step(call=("send", {"text": EMAIL})), "Done."], url=sidecar.url, policy="asking")
    assert agent.ask("Go") is PAUSED and EMAIL not in agent.stored()
    review(True)
    monkeypatch.setattr("siderail.conversation.conversation._originals", Cache())
    agent.resume()
    assert agent.calls == [("send", EMAIL)]


@pytest.mark.parametrize("client", [Client, AsyncClient])
@pytest.mark.parametrize(("kind", "mode"), [(OpenAI, "sync"), (LangChain, "sync"), (Pydantic, "stream")])
def test_a_client_in_this_process(client, kind, mode, session):
    script = Step(call=("send", {"text": "[EMAIL_1]"})), "Sent to [EMAIL_1]."
    agent = kind(mode, session, script, client=client.local())
    assert agent.ask(f"I am {EMAIL}") == f"Sent to {EMAIL}."
    assert agent.calls == [("send", EMAIL)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_placeholder_is_restored_before_its_parameters_type_refuses_it(sidecar, session, kind):
    script = [Step(call=("mail", {"to": "[EMAIL_1]"})), "Done."]
    agent = kind("async", session, script, returns=f"sent to {EMAIL}", url=sidecar.url, policy="packaged")
    agent.ask(f"I am {EMAIL}")
    assert agent.calls == [("mail", EMAIL)] and EMAIL not in "".join(agent.requests)
