"""A response on its way to the client: the answer's texts and its new tool calls."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from siderail.engine import stream
from siderail.server.gateways.litellm.calls import check_calls
from siderail.server.gateways.litellm.exchange import Exchange, payload_of
from siderail.server.gateways.litellm.wire import LiteLLMAnswer, as_text, carry_on, name_in

_FIRST_ROUND = 256
"""Characters. A stream is first checked after a few chunks."""


async def check_response(exchange: Exchange, *, live: bool = False) -> LiteLLMAnswer:
    """With `live`, a text is expected to be the start of a stream."""
    request = exchange.request
    answers = [await _check_text(exchange, text, live) for text in request.texts or ()]
    calls = await check_calls(exchange, request.tool_calls) if request.tool_calls else None
    return carry_on(request, [text for text, _ in answers], calls=calls, holdback=[held for _, held in answers])


async def _check_text(exchange: Exchange, text: str, live: bool) -> tuple[str, int]:
    """The text to carry on with, and how much of its end to hold back.

    Nothing says whether more will follow, and the proxy holds nothing back at the end. So each answer has to be
    right both for a whole text and for the start of one.
    """
    question = exchange.question(text, call_id=exchange.request.litellm_call_id)
    verdict = await exchange.check(exchange.policy, "output", question)
    if not verdict.allowed and (verdict.degraded or not live):
        payload_of(verdict)
    early = live or _may_be_streamed(exchange, text)
    settled = await stream.settled(exchange.executor, exchange.policy, "output", question) if early else ""
    if verdict.allowed or settled is None:
        text = as_text(payload_of(verdict))
        return text, len(text) - (len(settled) if settled and text.startswith(settled) else 0)
    # Half of an allowed link is not allowed. The refusal is held back, and shows only if the text ends here.
    refusal = ("\n\n" if settled else "") + str(verdict.message)
    return settled + refusal, len(refusal)


def _may_be_streamed(exchange: Exchange, text: str) -> bool:
    """Finding what has settled costs more than the check, and most answers come whole. Holding all is always safe."""
    if any(guard.stream for guard in exchange.policy.plans["output"].blocking):
        return False  # a judge that reads by the sentence would be paid twice
    return next(_rounds(name_in(exchange.request.litellm_call_id))) > 0 or len(text) <= _FIRST_ROUND


@lru_cache(4096)
def _rounds(call_id: str | None) -> Iterator[int]:
    return count()
