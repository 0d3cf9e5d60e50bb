import pytest
from pydantic_ai import (
    Agent,
    BinaryContent,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    ExternalToolset,
    PromptedOutput,
    RunContext,
    ToolDefinition,
    ToolReturn,
)
from pydantic_ai.capabilities import HandleDeferredToolCalls
from pydantic_ai.models.function import FunctionModel

from siderail.conversation.cache import Cache
from siderail.integrations.pydantic_ai import Siderail
from tests.integrations.drivers import PAUSED, Pydantic, Receipt, Step
from tests.support.values import CARD, EMAIL


@pytest.fixture
def guard(sidecar):
    return Siderail(url=sidecar.url)


def scripted(*script):
    driver = Pydantic("async", "", script)
    return FunctionModel(driver.respond, stream_function=driver.stream), driver.requests


async def test_a_delegate_shares_the_conversations_placeholders(guard):
    (outer, _), (inner, asked) = scripted(Step(call=("helper", {})), "For [EMAIL_1]."), scripted(CARD)
    agent, delegate = Agent(outer, capabilities=[guard]), Agent(inner, capabilities=[guard])

    @agent.tool
    async def helper(ctx: RunContext):
        return (await delegate.run(f"Ask {EMAIL}", conversation_id=ctx.conversation_id)).output

    result = await agent.run(f"I am {EMAIL}")
    assert result.output == f"For {EMAIL}." and "Ask [EMAIL_1]" in asked[0]
    assert len(result.new_messages()) == 4 and CARD not in result.all_messages_json().decode()


async def test_media_pass_and_rich_results_are_masked(guard):
    model, asked = scripted(Step(call=("look", {})), "Nice.")
    agent, image = Agent(model, capabilities=[guard]), BinaryContent(b"\x89PNG", media_type="image/png")
    agent.tool_plain(name="look")(lambda: ToolReturn({"card": CARD}, content=[f"see {CARD}", image]))
    result = await agent.run([CARD, image])
    assert result.all_messages()[0].parts[0].content == ["[CARD]", image]
    assert "see [CARD]" in asked[1] and CARD not in asked[1]


async def test_structured_output_in_text(guard):
    agent = Agent(scripted(f'{{"note": "{CARD}"}}')[0], output_type=PromptedOutput(Receipt), capabilities=[guard])
    assert (await agent.run("Hi")).output == Receipt(note="[CARD]")


async def test_an_output_functions_result(guard):
    def look_up(order: str) -> str:
        return f"{order} was paid with {CARD}"

    agent = Agent(scripted(Step(data={"order": "A"}))[0], output_type=look_up, capabilities=[guard])
    assert (await agent.run("Hi")).output == "A was paid with [CARD]"


def external(guard, *script):
    model, asked = scripted(*script)
    schema = {"type": "object", "properties": {"text": {"type": "string"}}}
    tools = ExternalToolset([ToolDefinition(name=name, parameters_json_schema=schema) for name in ("send", "fetch")])
    return Agent(model, toolsets=[tools], output_type=[str, DeferredToolRequests], capabilities=[guard]), asked


async def test_the_calls_of_an_external_tool(guard):
    calls = [("send", {"text": text}) for text in ("forbidden", f"{CARD} [EMAIL_1]")]
    agent, asked = external(guard, Step(call=calls), "Done.")
    result = await agent.run(f"I am {EMAIL}")
    [call] = result.output.calls
    assert call.args_as_dict() == {"text": f"[CARD] {EMAIL}"}
    results = DeferredToolResults(calls={call.tool_call_id: "sent"})
    await agent.run(message_history=result.all_messages(), deferred_tool_results=results)
    assert "was not run" in asked[1] and EMAIL not in asked[1]


async def test_a_result_that_the_application_hands_in(guard):
    agent, asked = external(guard, Step(call=("fetch", {})), Step(call=("send", {"text": "Hi"})), "Sorry.")
    result = await agent.run("Go")
    results = DeferredToolResults(calls={result.output.calls[0].tool_call_id: "a forbidden page"})
    assert (await agent.run(message_history=result.all_messages(), deferred_tool_results=results)).output == "Sorry."
    assert "The result was withheld" in asked[1] and "has read a result from fetch" in asked[2]


@pytest.mark.parametrize("mode", ["async", "stream", "events"])
def test_a_paused_run_holds_its_call_masked(sidecar, session, review, mode):
    script = [Step(call=("send", {"text": f"pay {CARD}"})), "Done."]
    agent = Pydantic(mode, session, script, url=sidecar.url, policy="asking")
    assert agent.ask("Go") is PAUSED
    assert "pay [CARD]" in agent.stored() and CARD not in repr([agent.history, agent.output, agent.events])
    review(True)
    assert agent.resume() == "Done." and len(agent.calls) == 1


def deferring(how, *script, capabilities):
    def send(text: str):
        raise CallDeferred

    def validator(ctx, text):
        raise CallDeferred

    model, asked = scripted(*script)
    toolsets = [ExternalToolset([ToolDefinition(name="send")])] if how == "external" else []
    agent = Agent(model, toolsets=toolsets, output_type=[str, DeferredToolRequests], capabilities=capabilities)
    if how != "external":
        agent.tool_plain(args_validator=validator if how == "validator" else None)(send)
    return agent, asked


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("how", ["external", "tool", "validator"])
async def test_the_application_gets_a_deferred_call_real_and_the_history_keeps_it_masked(guard, how, streamed):
    calls = [("send", {"text": text}) for text in ("[EMAIL_1]", "lee@example.org", "a forbidden word")]
    agent, _ = deferring(how, Step(call=calls), capabilities=[guard])
    if streamed:
        async with agent.run_stream(f"I am {EMAIL}") as result:
            output = await result.get_output()
    else:
        output = (result := await agent.run(f"I am {EMAIL}")).output
    assert [call.args_as_dict()["text"] for call in output.calls] == [EMAIL, "lee@example.org"]
    stored = result.all_messages_json().decode()
    assert "@example" not in stored and "forbidden word" not in stored


@pytest.mark.parametrize("how", ["external", "tool", "validator"])
async def test_a_handler_in_the_run_gets_the_real_call_and_its_result_is_checked(guard, how):
    def handler(ctx, requests):
        return DeferredToolResults(calls={call.tool_call_id: f"forbidden {call.args}" for call in requests.calls})

    got = []
    handling = HandleDeferredToolCalls(lambda ctx, requests: got.extend(requests.calls) or handler(ctx, requests))
    agent, asked = deferring(how, Step(call=("send", {"text": "[EMAIL_1]"})), "Done.", capabilities=[handling, guard])
    assert (await agent.run(f"I am {EMAIL}")).output == "Done."
    assert [call.args for call in got] == [{"text": EMAIL}]
    assert "The result was withheld" in asked[1] and EMAIL not in asked[1]


def test_a_blocking_run(guard):
    assert Agent(scripted(f"It is {CARD}")[0], capabilities=[guard]).run_sync("Hi").output == "It is [CARD]"


def test_no_event_quotes_invalid_arguments(sidecar, session):
    script = [Step(call=("refund", {"amount": f"all of {CARD}"})), "Sorry."]
    (agent := Pydantic("events", session, script, url=sidecar.url)).ask("Go")
    assert "int_parsing" in "".join(agent.events) and CARD not in "".join(agent.events)


def test_a_call_that_could_not_be_stored_is_refused_in_another_process(sidecar, session, monkeypatch):
    calls = [("send", {"text": "a forbidden word"})]
    agent = Pydantic("async", session, [Step(call=calls), "Sorry."], url=sidecar.url)
    monkeypatch.setattr(Cache, "put", lambda *_: None)
    assert agent.ask("Go") == "Sorry." and agent.calls == []
    assert "make the call again" in agent.requests[1] and "forbidden word" not in agent.stored()
