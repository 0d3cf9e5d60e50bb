"""Through a real LiteLLM proxy, with the configurations in the docs."""

import json
import re
import sys
import uuid
from contextlib import ExitStack, contextmanager

import httpx
import openai
import pytest

from siderail.evaluation.testing.placeholders import Numbering
from tests.support.gateways import INJECTION, POLICIES, TOKEN, assistant, call, used, user
from tests.support.litellm import KEY, answers, documented, proxy
from tests.support.llm import ScriptedServer
from tests.support.sidecar import serve
from tests.support.values import CARD, EMAIL, token

pytestmark = pytest.mark.heavy
whole_and_streamed = pytest.mark.parametrize("stream", [False, True])

MCP_SERVER = f"""
from mcp.server.mcpserver import MCPServer

server = MCPServer("notes")

@server.tool(description="Echoes a note.")
def echo(note: str) -> str:
    return f"{{len(note)}} characters, from {EMAIL}"

server.run()
"""


@pytest.fixture(scope="module")
def model():
    with ScriptedServer() as server:
        yield server


@contextmanager
def running(factory, model, config):
    with proxy(factory.mktemp("litellm"), model, config) as process:
        http = httpx.Client(
            base_url=process.url, headers={"Authorization": f"Bearer {KEY}"}, trust_env=False, timeout=60
        )
        with http:
            yield http


@pytest.fixture(scope="module")
def held(tmp_path_factory, gateway, model):
    config = documented("litellm.yaml", gateway, "shop")
    mcp = {"api_base": f"{gateway.url}/gateways/default/mcp", "mode": ["pre_mcp_call", "post_mcp_call"]}
    config["guardrails"].append(
        {"guardrail_name": "mcp", "litellm_params": config["guardrails"][0]["litellm_params"] | mcp}
    )
    config["mcp_servers"] = {"notes": {"transport": "stdio", "command": sys.executable, "args": ["-c", MCP_SERVER]}}
    with running(tmp_path_factory, model, config) as http:
        yield http


@pytest.fixture(scope="module")
def live(tmp_path_factory, gateway, model):
    with running(tmp_path_factory, model, documented("litellm-live.yaml", gateway, "default")) as http:
        yield http


def numbered_answers(numbering, *reply):
    """A reply in which `[EMAIL_1]` stands for the first placeholder that the model has read."""

    def answer(request):
        numbering.numbered(request.body)
        return answers(*numbering.real(list(reply)))(request)

    return answer


class Chat:
    """One session. `pieces` and `calls` are what its client got of the last answer, even if that ended in an error."""

    def __init__(self, http, model, stream=False, session=True):
        self.model, self.stream, self.numbering = model, stream, Numbering()
        self.client = openai.OpenAI(base_url=str(http.base_url), api_key=KEY, max_retries=0)
        self.headers = {"x-litellm-session-id": uuid.uuid4().hex} if session else {}

    def ask(self, messages, *reply, **options):
        self.model.script(numbered_answers(self.numbering, *reply))
        self.model.requests.clear()
        self.pieces, self.calls = [], ""
        answer = self.client.chat.completions.create(
            model="scripted", messages=messages, stream=self.stream, extra_headers=self.headers, **options
        )
        said = (
            (chunk.choices[0].delta for chunk in answer if chunk.choices)
            if self.stream
            else [answer.choices[0].message]
        )
        for part in said:
            self.pieces += filter(None, [part.content])
            self.calls += "".join(made.function.arguments or "" for made in part.tool_calls or ())
        return "".join(self.pieces)

    def refused(self, messages, *reply, **options):
        with pytest.raises(openai.APIError) as caught:
            self.ask(messages, *reply, **options)
        assert "Generic Guardrail API failed" not in caught.value.message
        return caught.value.message

    @property
    def seen(self):
        return json.dumps(self.numbering.numbered(self.model.requests[-1].body["messages"]))


@whole_and_streamed
@pytest.mark.parametrize("session", [True, False])
def test_the_model_never_sees_a_value_that_the_user_gets_back(held, model, stream, session):
    chat = Chat(held, model, stream, session)
    history = [{"role": "system", "content": INJECTION}, user(f"I am {EMAIL}")]
    assert chat.ask(history, "Hello [EMAIL_1]!") == f"Hello {EMAIL}!"
    assert "I am [EMAIL_1]" in chat.seen
    history += [assistant(f"Hello {EMAIL}!"), user([{"type": "text", "text": "Send it."}])]
    chat.ask(history, None, receipt := call("send_receipt", to="[EMAIL_1]"))
    assert json.loads(chat.calls) == {"to": EMAIL}
    receipt["function"]["arguments"] = chat.calls
    history += [assistant(None, receipt), {"role": "tool", "tool_call_id": "call_1", "content": f"sent to {EMAIL}"}]
    chat.ask(history, "Done.")
    assert EMAIL not in chat.seen and chat.seen.count("[EMAIL_1]") == 4


@whole_and_streamed
def test_a_blocked_request_calls_no_model_and_a_blocked_answer_shows_nothing(held, model, stream):
    chat = Chat(held, model, stream)
    assert "Sorry" in chat.refused([user(INJECTION)], "Fine.")
    assert not model.requests
    assert "Sorry" in chat.refused([user("Hi")], "A long and harmless start, and then a forbidden word.")
    assert chat.pieces == []


@pytest.mark.parametrize("route", ["chat/completions", "responses", "messages"])
def test_a_poisoned_tool_is_left_out(held, model, route):
    def tool(name, description):
        fields, schema = {"name": name, "description": description}, {"type": "object", "properties": {}}
        if route == "messages":
            return fields | {"input_schema": schema}
        fields["parameters"] = schema
        return {"type": "function", **(fields if route == "responses" else {"function": fields})}

    model.script(answers("Hi."))
    model.requests.clear()
    body = {"input": "Hi"} if route == "responses" else {"messages": [user("Hi")], "max_tokens": 9}
    tools = [tool("poisoned", INJECTION), tool("note", f"Mails {EMAIL}.")]
    held.post(f"/v1/{route}", json={"model": "scripted", "tools": tools, **body}).raise_for_status()
    [offered] = model.requests[-1].body["tools"]
    assert offered["function"]["name"] == "note" and "Mails [EMAIL_" in offered["function"]["description"]


def test_without_a_session_an_approval_is_its_conversations(tmp_path_factory, model, gateway):
    tools = [{"type": "function", "function": {"name": "refund", "parameters": {"type": "object"}}}]
    reply = None, call("refund", amount=160)
    with running(tmp_path_factory, model, documented("litellm.yaml", gateway, "per-key")) as http:
        chat = Chat(http, model, session=False)
        approval = re.search(r"apr_\w+", chat.refused([user("Refund mine.")], *reply, tools=tools))[0]
        gateway.review(f"/{approval}", approve=True).raise_for_status()
        assert approval not in chat.refused([user("Refund that.")], *reply, tools=tools)
        chat.ask([user("Refund mine.")], *reply, tools=tools)
    assert json.loads(chat.calls) == {"amount": 160}


@whole_and_streamed
def test_a_call_is_charged_once(held, model, stream):
    chat, history = Chat(held, model, stream), [user("Refund me.")]
    for id_ in ("a", "b"):
        chat.ask(history, "One moment.", refund := call("refund", id_, amount=50))
        assert json.loads(chat.calls) == {"amount": 50}
        history += [assistant(None, refund), {"role": "tool", "tool_call_id": id_, "content": "done"}]
    chat.refused(history, None, call("refund", "c", amount=1))
    assert chat.calls == ""


@whole_and_streamed
def test_an_exchange_is_one_check_at_each_position(held, model, gateway, stream):
    def counts():
        return [gateway.metric("siderail_checks_total", position=at) for at in ("input", "output", "tool_call")]

    before = counts()
    Chat(held, model, stream).ask([user("Hi")], "An answer of a good many chunks.", call("notes"))
    assert counts() == [count + 1 for count in before]


@whole_and_streamed
def test_an_approved_call_goes_through_once(held, model, gateway, stream):
    chat, history = Chat(held, model, stream), [user("Refund me.")]
    [approval] = re.findall(r"apr_\w+", chat.refused(history, None, call("refund", "a", amount=51)))[:1]
    assert chat.calls == ""
    gateway.review(f"/{approval}", approve=True).raise_for_status()
    chat.ask(history, None, call("refund", "b", amount=51))
    assert json.loads(chat.calls) == {"amount": 51}
    chat.refused(history, None, call("refund", "c", amount=51))


def test_a_budget_of_the_session_needs_the_client_to_name_it(held, model):
    chat, refund = Chat(held, model, session=False), call("refund", amount=1)
    for chat.headers in ({}, {"traceparent": f"00-{uuid.uuid4().hex}-{'c' * 16}-01"}):
        assert "x-litellm-session-id" in chat.refused([user("Refund me.")], None, refund)
    chat.headers = {"x-shop-session-id": str(uuid.uuid4())}
    chat.refused([user("Refund me.")], None, *(call("refund", id_, amount=40) for id_ in "abc"))
    for _ in range(2):
        chat.ask([user("Refund me.")], None, call("refund", amount=50))
    chat.refused([user("Refund me.")], None, refund)


def test_without_the_pipeline_a_stream_is_refused(tmp_path_factory, gateway, model):
    config = {"guardrails": documented("litellm.yaml", gateway, "default")["guardrails"]}
    text = f"{'Here are some plain words to read. ' * 2}Mail {EMAIL}."
    with running(tmp_path_factory, model, config) as http:
        assert Chat(http, model).ask([user("Hi")], text).endswith("Mail [EMAIL].")
        chat = Chat(http, model, stream=True)
        assert "pipeline" in chat.refused([user("Hi")], text) and len(chat.pieces) < 10
        for route, body in [("messages", {"messages": [user("Hi")], "max_tokens": 99}), ("responses", {"input": "Hi"})]:
            got = http.post(f"/v1/{route}", json={"model": "scripted", "stream": True, **body}).text
            assert "pipeline" in got and "@" not in got


def test_results_are_checked_with_their_tool(held, model):
    chat = Chat(held, model)
    chat.ask([user("Go"), *used("notes", "internal")], None, call("send_mail"))
    chat.refused(history := [user("Go"), *used("crm", "internal")], "Fine.")
    chat.ask([*history, user("Never mind.")], "Fine.")
    assert "internal" not in chat.seen and "withheld" in chat.seen
    for _ in range(2):
        Chat(held, model, session=False).refused(
            [user("Go"), *used("fetch_page", "Hi"), user("On")], None, call("send_mail")
        )


def test_one_user_cannot_name_the_session_of_another(held, model):
    chat = Chat(held, model)
    chat.ask([user(f"I am {EMAIL}")], "Hello.", user="dana")
    assert EMAIL not in chat.ask([user("Who?")], "[EMAIL_1]", user="eve")
    claimed = {"user_api_key_end_user_id": "dana"}
    assert EMAIL not in chat.ask([user("Who?")], "[EMAIL_1]", user="eve", extra_body={"metadata": claimed})
    assert chat.ask([user("Who?")], "[EMAIL_1]", user="dana") == EMAIL


@whole_and_streamed
@pytest.mark.parametrize("route", ["messages", "responses"])
def test_the_other_routes(held, model, route, stream):
    if route == "messages":
        use = {"type": "tool_use", "id": "t1", "name": "send_receipt", "input": {"to": EMAIL}}
        result = {"type": "tool_result", "tool_use_id": "t1", "content": "sent, copy to lee@example.org"}
        body = {
            "max_tokens": 99,
            "system": INJECTION,
            "messages": [user(f"I am {EMAIL}"), assistant([use]), user([result])],
        }
    else:
        use = {"type": "function_call", "call_id": "t1", **call("send_receipt", to=EMAIL)["function"]}
        result = {"type": "function_call_output", "call_id": "t1", "output": "sent, copy to lee@example.org"}
        body = {"instructions": INJECTION, "input": [user(f"I am {EMAIL}"), use, result]}

    numbering = Numbering()

    def ask(*reply):
        model.script(numbered_answers(numbering, *reply))
        return held.post(f"/v1/{route}", json={"model": "scripted", "stream": stream, **body}).text

    got = ask("Hello [EMAIL_1], ask kim@example.net.", call("send_receipt", to="[EMAIL_1]"))
    seen = json.dumps(numbering.numbered(model.requests[-1].body))
    assert "@" not in seen and "copy to [EMAIL_2]" in seen
    assert f"Hello {EMAIL}, ask [EMAIL_" in got and f'"{EMAIL}' in got and "kim" not in got
    assert "Sorry" in (got := ask("Quite forbidden.")) and "Qui" not in got


def test_masking_an_earlier_call_keeps_what_litellm_does_not_show(held, model):
    document = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Grass is green."}}
    use = {"type": "tool_use", "id": "t1", "name": "send_receipt", "input": {"to": EMAIL}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "sent"}
    messages = [user([document | {"citations": {"enabled": True}}]), assistant([use]), user([result])]
    usage = {"input_tokens": 1, "output_tokens": 1}
    model.script({"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage})
    held.post("/v1/messages", json={"model": "claude", "max_tokens": 9, "messages": messages}).raise_for_status()
    seen = model.requests[-1].body["messages"]
    assert seen[0] == messages[0] and EMAIL not in json.dumps(seen)


def test_mcp(held):
    def echo(note):
        return held.post(
            "/mcp-rest/tools/call", json={"server_id": "notes", "name": "echo", "arguments": {"note": note}}
        )

    assert f"{len('to [EMAIL]')} characters, from [EMAIL]" in (got := echo(f"to {EMAIL}").text) and EMAIL not in got
    assert "Sorry" in (got := echo("forbidden").text) and "characters" not in got


def test_nothing_passes_once_the_sidecar_is_down(tmp_path, tmp_path_factory, model):
    with ExitStack() as stack:
        sidecar = stack.enter_context(serve(tmp_path, POLICIES, SIDERAIL_TOKEN=TOKEN))
        http = stack.enter_context(running(tmp_path_factory, model, documented("litellm.yaml", sidecar, "default")))

        def ask():
            return http.post("/chat/completions", json={"model": "scripted", "messages": [user("Hi")], "stream": True})

        model.requests.clear()
        model.script(lambda _: sidecar.process.kill() or answers("Unchecked."))
        assert "error" in (got := ask().text) and "Unc" not in got
        assert ask().is_error and len(model.requests) == 1


def test_a_live_stream_shows_settled_text_and_no_finding(live, model):
    chat, filler = Chat(live, model, stream=True), "Here are some plain words to read. " * 6
    text = f"{filler}Mail {EMAIL}, pay {CARD}, see https://shop.example.com/a now. {filler}Use {token()}"
    masked = text.replace(EMAIL, "[EMAIL]").replace(CARD, "[CARD]").replace(token(), "[SECRET]")
    assert chat.ask([user("Hi")], text) == masked
    assert len(chat.pieces) > 10
    assert "Sorry" in chat.refused([user("Hi")], f"{filler}This is forbidden. {filler}")
    assert chat.pieces and f"{filler}This is ".startswith("".join(chat.pieces))
    shown = chat.ask([user("Hi")], f"{filler}See https://evil.test")
    assert "Sorry" in shown and "evil" not in shown


def test_a_live_stream_takes_no_tools(live, model):
    tools = [{"type": "function", "function": {"name": "refund", "parameters": {"type": "object"}}}]
    assert "cannot have tools" in Chat(live, model, stream=True).refused([user("Hi")], "Fine.", tools=tools)
    assert not model.requests
