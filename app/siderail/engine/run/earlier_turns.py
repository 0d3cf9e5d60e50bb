"""A chat is sent again on every turn, so one old message that a guard blocks would end the conversation for good.

Such a message is withheld from the model instead. Only the current turn and the system prompt can block.
"""

from collections.abc import Callable
from typing import Any

from siderail import formats
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.outcome import NOTHING, Outcome
from siderail.engine.payload.rewrite import Rewrite
from siderail.engine.payload.selection import NodeSpan

WITHHELD = "[WITHHELD]"


def applies(guard: Guard, check: Check) -> bool:
    return check.position == "input" and check.is_chat and not (guard.counts or guard.needs_structure)


async def without_blocked(guard: Guard, check: Check, outcome: Outcome, inspect: Callable[..., Any]) -> Any:
    """The chat without the earlier texts that the guard fails on, or `NOTHING` if it would still fail."""

    async def passes(payload: list[Any]) -> bool:
        other = check.with_payload(payload)
        again = await other.outcome_of(inspect, guard, other)
        return again is None or again.passed

    async def failing(indexes: list[int]) -> list[int]:
        """By bisection, for a guard that does not locate text."""
        if not indexes or await passes([check.payload[index] for index in indexes]):
            return []
        half = len(indexes) // 2
        return [*await failing(indexes[:half]), *await failing(indexes[half:])] if half else indexes

    if not (earlier := await check.compute(_earlier, check.payload)):
        return NOTHING
    if outcome.spans:
        payload = await check.compute(_without_spans, outcome.check or check, outcome, set(earlier))
    elif await passes(check.payload[earlier[-1] + 1 :]):
        payload = await check.compute(_without_messages, check.payload, set(await failing(earlier)))
    else:
        return NOTHING
    return payload if payload is not NOTHING and await passes(payload) else NOTHING


def _earlier(messages: list[Any]) -> list[int]:
    """The indexes of the messages up to the last reply that was answered, except the system prompt."""
    end = replies[-1].stop if (replies := formats.answered_replies(messages)) else 0
    return [index for index in range(end) if formats.role_of(messages[index]) != "system"]


def _without_spans(check: Check, outcome: Outcome, earlier: set[int]) -> Any:
    """Withholds each whole text: with only its finding removed, a refused request could be made again in two turns."""
    document = check.document
    places = dict.fromkeys(span[:2] for span in outcome.spans)
    if any(document.names[document.tops[node]] not in earlier for node, _ in places):
        return NOTHING
    texts = (str(document.names[node]) if in_key else document.texts[node] for node, in_key in places)
    whole = [NodeSpan(*place, 0, len(text), "") for place, text in zip(places, texts, strict=True)]
    return Rewrite(document, whole, [WITHHELD] * len(whole)).payload()


def _without_messages(messages: list[Any], indexes: set[int]) -> Any:
    parts = [part for part in formats.parts(messages) if part.path[0] in indexes and not part.signed]
    texts = {part.path: WITHHELD for part in parts if part.kind in ("text", "result") and isinstance(part.value, str)}
    return formats.with_values(messages, texts) if texts else NOTHING
