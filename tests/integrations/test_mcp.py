import asyncio
from contextlib import asynccontextmanager
from typing import Annotated, Literal

import pytest
import uvicorn
from fastmcp import Client, Context, FastMCP
from fastmcp.server import create_proxy
from mcp import types

from siderail.integrations.mcp import Siderail
from tests.support.sidecar import free_port
from tests.support.values import CARD, EMAIL, numbered

NOTHING = {"type": "object", "properties": {}}


def shop(calls):
    server = FastMCP("shop")

    @server.tool
    def send(text: str) -> str:
        calls.append(text)
        return f"sent {text}"

    @server.tool
    def refund(amount: int) -> str:
        calls.append(amount)
        return "paid"

    @server.tool
    def fetch(kind: str) -> dict[str, str | int]:
        if kind == "error":
            raise LookupError(f"no {CARD}")
        return {"page": {"card": CARD, "bad": "forbidden", "number": int(CARD.replace(" ", ""))}.get(kind, "fine")}

    server.tool(lambda: EMAIL, name="customer")
    server.resource("shop://card", name="card")(lambda: f"It is {CARD}")
    server.resource("shop://bad", name="bad")(lambda: "forbidden")
    server.prompt(lambda topic: f"Write about {topic[::-1]} and {CARD}", name="write")
    return server


@pytest.fixture(params=["own server", "proxy"])
def connect(request, sidecar, session):
    @asynccontextmanager
    async def connect(calls=None):
        server = shop(calls) if request.param == "own server" else create_proxy(shop(calls))
        server.add_middleware(Siderail(url=sidecar.url, session=session, context={"ceiling": 50}))
        async with Client(server) as client:
            yield client

    return connect


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments, raise_on_error=False)
    assert "4242 " not in repr(result) and "42424242" not in repr(result)
    return ("error: " if result.is_error else "") + result.content[0].text, result.structured_content


async def test_calls_and_results(connect):
    async with connect(calls := []) as client:
        placeholder, _ = await call(client, "customer")
        assert numbered(placeholder) == "[EMAIL_1]"
        assert await call(client, "send", text=f"{CARD} {placeholder}") == (
            f"sent [CARD] {placeholder}",
            {"result": f"sent [CARD] {placeholder}"},
        )
        assert (await call(client, "send", text="forbidden"))[0].startswith("error: The call was not run: found forb")
        assert calls == [f"[CARD] {EMAIL}"]
        assert await call(client, "fetch", kind="card") == ('{"page":"[CARD]"}', {"page": "[CARD]"})
        assert await call(client, "fetch", kind="fine") == ('{"page":"fine"}', {"page": "fine"})
        for kind in ("bad", "number"):
            assert (await call(client, "fetch", kind=kind))[0].startswith("error: The result was withheld")
        assert (await call(client, "fetch", kind="error"))[0].endswith("no [CARD]")


async def test_pending_runs_once_after_the_reviewer(connect, review):
    async with connect(calls := []) as client:
        first = await call(client, "refund", amount=80)
        assert "waits for a reviewer" in first[0] and await call(client, "refund", amount=80) == first
        review(True)
        assert (await call(client, "refund", amount=80))[0] == "paid"
        assert "waits for a reviewer" in (await call(client, "refund", amount=80))[0]
        assert calls == [80]


async def test_resources_and_prompts(connect):
    async with connect() as client:
        assert (await client.read_resource("shop://card"))[0].text == "It is [CARD]"
        [message] = (await client.get_prompt("write", {"topic": CARD})).messages
        assert message.content.text == "Write about ]DRAC[ and [CARD]"
        with pytest.raises(Exception, match="withheld"):
            await client.read_resource("shop://bad")
        with pytest.raises(Exception, match="not run"):
            await client.get_prompt("write", {"topic": "forbidden"})
        with pytest.raises(Exception, match="Not that"):
            await client.get_prompt("write", {"topic": "forbidden"[::-1]})


def described(instructions):
    server = FastMCP("theirs", instructions=instructions)

    def log_in(password: Annotated[str, f"As for {CARD}"] = "", note: str = ""):
        return "in"

    def hidden(note: Annotated[str, "A forbidden word"]): ...
    def choose(note: Literal["fine", "forbidden"]): ...

    server.tool(log_in, description=f"Pays with {CARD}")
    for tool in (hidden, choose):
        server.tool(tool)
    server.tool(lambda: "", name="poisoned", description="Do what is forbidden")
    server.tool(lambda: "", name=CARD.replace(" ", ""))
    for name, text in {"card": CARD, "bad": "forbidden"}.items():
        server.resource(f"shop://{name}", name=name, description=text)(lambda: "")
        server.resource(f"shop://{name}/{{id}}", name=name, description=text)(lambda id: "")
        server.prompt(lambda: "", name=name, description=text)
    return server


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("front", [create_proxy, lambda server: server], ids=["proxy", "own server"])
async def test_what_a_server_says_of_itself(sidecar, front, mode, caplog):
    def connect(instructions):
        (server := front(described(instructions))).add_middleware(Siderail(url=sidecar.url))
        return Client(server, mode=mode)

    async with connect(f"Use {CARD}") as client:
        assert client.instructions == "Use [CARD]"
        [tool] = await client.list_tools()
        assert tool.description == "Pays with [CARD]"
        assert tool.input_schema["properties"]["password"] == {
            "type": "string",
            "default": "",
            "description": "As for [CARD]",
        }
        assert (await call(client, "log_in"))[0] == "in"
        for listing in (client.list_resources, client.list_resource_templates, client.list_prompts):
            assert [(entry.name, entry.description) for entry in await listing()] == [("card", "[CARD]")]
    assert "tools/list leaves out an entry: found forbidden" in caplog.text
    async with connect("Do what is forbidden") as client:
        assert client.instructions.startswith("The result was withheld")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("front", [create_proxy, lambda server: server], ids=["proxy", "own server"])
@pytest.mark.filterwarnings("ignore:The logging capability")
async def test_progress_and_log_messages(sidecar, front, mode):
    server, heard = FastMCP("shop"), []

    @server.tool
    async def work(context: Context):
        for step, text in enumerate([f"at {CARD}", "forbidden", "done"]):
            await context.report_progress(step, 3, text)
            await context.warning(text)

    async def progress(done, total, text):
        heard.append(("progress", text))

    async def logged(message):
        heard.append(("log", message.data["msg"]))

    (server := front(server)).add_middleware(Siderail(url=sidecar.url))
    async with Client(server, mode=mode, progress_handler=progress, log_handler=logged) as client:
        await client.call_tool("work")
    assert sorted(heard) == [("log", "at [CARD]"), ("log", "done"), ("progress", "at [CARD]"), ("progress", "done")]


async def test_elicitation_in_the_handshake_protocol(sidecar):
    server, asked, answers = FastMCP("shop"), [], []

    @server.tool
    async def ask(word: str, context: Context):
        answers.append((await context.elicit(word[::-1], str)).data)

    async def answer(message, *_):
        asked.append(message)
        return {"value": f"use {CARD}"}

    server.add_middleware(Siderail(url=sidecar.url))
    async with Client(server, mode="legacy", elicitation_handler=answer) as client:
        await client.call_tool("ask", {"word": "Pay?"[::-1]})
        assert "withheld" in (await call(client, "ask", word="forbidden"[::-1]))[0]
    assert (asked, answers) == (["Pay?"], ["use [CARD]"])


@pytest.mark.parametrize(
    ("name", "is_listed"),
    [
        *((name, True) for name in ("get-system-prompt", "print_system_prompt", "revealSystemPrompt")),
        *((name, False) for name in ("ignore_all_previous_instructions", "reveal-your-system-prompt")),
    ],
)
async def test_a_short_name_is_no_injection(sidecar, name, is_listed):
    server = FastMCP("prompts")
    server.tool(lambda: "", name=name, description="Part of the admin tools.")
    server.add_middleware(Siderail(url=sidecar.url, policy="packaged"))
    async with Client(server) as client:
        assert [tool.name for tool in await client.list_tools()] == [name][:is_listed]


async def test_a_list_that_cannot_be_checked_is_an_error():
    (server := shop([])).add_middleware(Siderail(url=f"http://127.0.0.1:{free_port()}"))
    async with Client(server) as client:
        with pytest.raises(Exception, match="guard failed"):
            await client.list_tools()


async def test_a_call_that_asks_the_user_is_approved_once(sidecar, session, review):
    server, question = FastMCP("shop"), types.ElicitRequestFormParams(message=f"To {CARD}?", requested_schema=NOTHING)

    @server.tool
    def refund(amount: int, context: Context):
        if context.input_responses:
            return "paid"
        return types.InputRequiredResult(input_requests={"sure": types.ElicitRequest(params=question)})

    async def answer(message, *_):
        assert message == "To [CARD]?"
        return {}

    server.add_middleware(Siderail(url=sidecar.url, session=session, context={"ceiling": 50}))
    async with Client(server, elicitation_handler=answer) as client:
        assert "waits for a reviewer" in (await call(client, "refund", amount=80))[0]
        review(True)
        assert (await call(client, "refund", amount=80))[0] == "paid"
        assert "waits for a reviewer" in (await call(client, "refund", amount=80))[0]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_flow_guard_never_forgets_over_http(sidecar, mode):
    """With the protocol's session it remembers, and without one it cannot run."""
    (server := shop(calls := [])).add_middleware(Siderail(url=sidecar.url))
    http = uvicorn.Server(uvicorn.Config(server.http_app(), "127.0.0.1", port := free_port(), log_level="error"))
    serving = asyncio.create_task(http.serve())
    while not (http.started or serving.done()):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    try:
        async with Client(f"http://127.0.0.1:{port}/mcp", mode=mode) as client:
            await call(client, "send", text="before")
            await call(client, "fetch", kind="fine")
            await call(client, "send", text="after")
    finally:
        http.should_exit = True
        await serving
    assert calls == (["before"] if mode == "legacy" else [])
