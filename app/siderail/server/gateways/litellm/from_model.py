"""A response on its way to the client: the answer's texts and its new tool calls."""

from collections import OrderedDict

from siderail.server.gateways.litellm.calls import check_calls
from siderail.server.gateways.litellm.exchange import Blocked, Exchange, payload_of
from siderail.server.gateways.litellm.wire import LiteLLMAnswer, as_text, carry_on, name_in

REMEMBERED = 4096

_answered: OrderedDict[tuple[str | None, str], set[tuple[int, int]]] = OrderedDict()
"""For the latest model calls, the length and hash of each text, both as it came and as it was rewritten."""


async def check_response(exchange: Exchange) -> LiteLLMAnswer:
    request = exchange.request
    sent = request.texts or []
    known = _known_starts(exchange)
    if any(len(text) > length and hash(text[:length]) == digest for text in sent for length, digest in known):
        # Nothing else gives a stream away that is not held, and its masks and blocks would come too late.
        raise Blocked(
            "The proxy is sending this stream before Siderail has checked it. Its operator has to add the `post_call` "
            "pipeline from Siderail's docs/gateways.md, or use the `/live` path with `incremental_diff`."
        )
    texts = [
        as_text(payload_of(await exchange.check(exchange.policy, "output", exchange.answer(text)))) for text in sent
    ]
    known.clear()
    known.update((len(text), hash(text)) for text in sent + texts if text)
    calls = await check_calls(exchange, request.tool_calls) if request.tool_calls else None
    return carry_on(request, texts, calls=calls, holdback=[*map(len, texts)])


def _known_starts(exchange: Exchange) -> set[tuple[int, int]]:
    if not (call_id := name_in(exchange.request.litellm_call_id)):
        return set()
    if len(_answered) >= REMEMBERED:
        _answered.popitem(last=False)
    return _answered.setdefault((exchange.session, call_id), set())
