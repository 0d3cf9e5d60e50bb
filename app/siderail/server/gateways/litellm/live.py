"""Chat completions whose text is shown while it streams. What the proxy cannot make safe in that mode is refused."""

from siderail.server.gateways.litellm.exchange import Blocked, Exchange
from siderail.server.gateways.litellm.from_model import check_response
from siderail.server.gateways.litellm.to_model import check_request
from siderail.server.gateways.litellm.wire import LiteLLMAnswer

_USE_THE_OTHER = "Use a model or a key whose guardrail has Siderail's ordinary LiteLLM path."


async def check_live(exchange: Exchange) -> LiteLLMAnswer:
    request = exchange.request
    if request.tools or (request.input_type == "response" and request.tool_calls):
        raise Blocked(f"A live stream cannot have tools, as their calls are sent unchecked. {_USE_THE_OTHER}")
    if "output" in exchange.variants.counting:
        raise Blocked(f"A live stream would count many times in the policy's window or budget. {_USE_THE_OTHER}")
    return await (check_request(exchange) if request.input_type == "request" else check_response(exchange, live=True))
