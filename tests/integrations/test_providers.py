"""The frameworks' real provider classes, streaming from an endpoint on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import agents
import pydantic_ai
import pytest
from openai import AsyncOpenAI, DefaultAsyncHttpxClient
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from siderail.integrations import openai_agents
from siderail.integrations.pydantic_ai import Siderail
from tests.integrations.drivers import tokens
from tests.support.values import CARD

CALL = {"index": 0, "id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
ANSWER = "Thank you for waiting while we looked into it. It is {}, as you can see for yourself."


@pytest.fixture
def provider():
    replies, bodies = [[{"tool_calls": [CALL]}], [{"content": token} for token in tokens(ANSWER.format(CARD))]], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["content-length"])).decode())
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for delta in [*replies.pop(0), {}]:
                choice = {"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}
                chunk = {"id": "r", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}
                usage = {} if delta else {"usage": {"prompt_tokens": 3, "completion_tokens": 2, "total_tokens": 5}}
                self.wfile.write(f"data: {json.dumps(chunk | usage)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url, http = f"http://127.0.0.1:{server.server_port}", DefaultAsyncHttpxClient(trust_env=False)
        yield AsyncOpenAI(base_url=url, api_key="none", http_client=http)
        server.shutdown()
    assert len(bodies) == 2 and "found [CARD]" in bodies[1] and CARD not in "".join(bodies)


def look():
    return f"found {CARD}"


async def test_openai_agents(sidecar, provider):
    model = agents.OpenAIChatCompletionsModel("m", provider)
    agent = agents.Agent("a", model=model, tools=[agents.function_tool(look)])
    result = await openai_agents.Siderail(url=sidecar.url).run_streamed(agent, CARD)
    events = [event.data async for event in result.stream_events() if event.type == "raw_response_event"]
    shown = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    assert shown == result.final_output == ANSWER.format("[CARD]")
    assert "4242 " not in repr(events) and result.context_wrapper.usage.total_tokens == 10


async def test_pydantic_ai(sidecar, provider):
    model = OpenAIChatModel("m", provider=OpenAIProvider(openai_client=provider))
    agent = pydantic_ai.Agent(model, tools=[look], capabilities=[Siderail(url=sidecar.url)])
    async with agent.run_stream(CARD) as result:
        shown = "".join([piece async for piece in result.stream_text(delta=True, debounce_by=None)])
    assert shown == ANSWER.format("[CARD]") and result.usage.total_tokens == 10
