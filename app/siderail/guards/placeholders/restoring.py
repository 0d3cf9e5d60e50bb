"""Turns placeholders back into values for tools and users, and masks those values again when they return."""

import re
from bisect import bisect_right
from collections.abc import Awaitable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import groupby
from typing import Literal

from pydantic import Field

from siderail.detectors.custom.known_values import ExactValues
from siderail.detectors.links.regions import link_regions
from siderail.engine.check import Check
from siderail.engine.guard import FieldPath
from siderail.engine.options import Options, Some, Text
from siderail.engine.outcome import PASSED, Outcome
from siderail.engine.payload.rewrite import Rewrite, splice
from siderail.engine.payload.selection import NodeSpan, Selection
from siderail.guards.placeholders.partial import DOTS, partly
from siderail.guards.placeholders.spelling import Mention, Mentions
from siderail.guards.placeholders.vault import Value, Vault, masked_in_this_check
from siderail.state.session import HistorySession, StoreFailed

UNKNOWN = (
    "an argument holds a mask, not a real value; copy a placeholder exactly as given, or ask the user for the value"
)
IN_LINK = "a placeholder cannot be part of a link; leave it out, or pass it as an argument of its own"

# An HTTP library escapes a space in a URL, so such an argument is a link from end to end.
_WHOLE_LINK = re.compile(r"\s*[a-z][a-z\d+.-]*://", re.IGNORECASE)
_LINK_NAME = re.compile("url|uri|link|href|endpoint", re.IGNORECASE)


class Restore(Options):
    output: bool = False
    """Give values back in the answer to the user, though never inside a link."""
    tools: Literal["all"] | dict[Text, Some[FieldPath]] = {}
    """For each tool, the arguments that get their values back. With `all`, every argument, but never inside a link."""
    origins: Some[Literal["input", "tool_result", "output"]] = Field(default=["input"], alias="from")
    """Where a value must have been seen for the output to get it back. `output` covers those that the model wrote."""
    others: Literal["placeholder", "partial"] = "placeholder"
    """What the output shows of the values that it does not get back. `partial` shows `d•••@example.com`."""

    def fields(self, tool: str | None) -> list[str] | None:
        """The arguments of a tool that are restored. None for all of them."""
        if self.tools == "all":
            return None if tool else []
        return [field for glob, some in self.tools.items() if tool and fnmatchcase(tool, glob) for field in some]


def for_tool(check: Check, restore: Restore, mentions: Mentions, vault: Vault | None) -> Awaitable[Outcome] | None:
    fields = restore.fields(check.request.tool)
    return None if fields == [] else _for_tool(check, fields, mentions, vault)


async def _for_tool(check: Check, fields: list[str] | None, mentions: Mentions, vault: Vault | None) -> Outcome:
    found = await check.compute(_Found, check, fields, mentions)
    if not found.mentions:
        return PASSED
    known = await vault.reveal(set(found.mentions.values())) if vault else {}
    for span, mention in found.mentions.items():
        # In any argument of any tool, `[EMAIL]` may be a template's blank. `masked_values` judges those.
        if mention.certain and mention not in known and (mention.digits or fields is not None):
            return Outcome(False, UNKNOWN)
        if fields is None and mention in known and span in found.in_links:
            return Outcome(False, IN_LINK)
    if vault:
        await vault.note_restored(known.values())
    check.run_cache.setdefault(Restore, set()).update(value.text for value in known.values())
    return await check.compute(found.replace, {mention: value.text for mention, value in known.items()}, True)


def just_restored(check: Check, restore: Restore, spans: Sequence[NodeSpan], values: Sequence[Value]) -> set[int]:
    """The indexes of the spans that `for_tool` put there."""
    if not (restored := check.run_cache.get(Restore)):
        return set()
    nodes = check.read(restore.fields(check.request.tool)).texts
    return {index for index, span in enumerate(spans) if span.node in nodes and values[index][1] in restored}


async def for_user(check: Check, restore: Restore, mentions: Mentions, vault: Vault, guard: str) -> Outcome:
    found = await check.compute(_Found, check, None, mentions)
    if not found.mentions:
        return PASSED
    shown: dict[Mention, str] = {}
    if restore.others == "partial":
        shown = {mention: DOTS for mention in found.mentions.values() if mention.certain and mention.digits}
    origins = {"input", *restore.origins} if restore.output else set()
    try:
        known = await vault.reveal(set(found.mentions.values()))
        allowed = {mention: value for mention, value in known.items() if value.seen_at & origins}
        await vault.note_restored(allowed.values())
    except StoreFailed:
        check.partial_outcomes[guard] = await check.compute(found.replace, shown, False)
        raise
    if restore.others == "partial":
        shown |= {mention: partly(value.text, "partial") for mention, value in known.items()}
    # A value in a link would be sent to that link's host, with no click if it is an image.
    return await check.compute(found.replace, shown | {mention: one.text for mention, one in allowed.items()}, False)


def from_model(check: Check, restore: Restore, vault: Vault) -> Awaitable[Outcome] | None:
    """Where restored values come back to the model: in such a tool's result, or in an earlier answer."""
    if check.position == "tool_result":
        returns = restore.tools == "all" or bool(restore.fields(check.request.tool))
    else:
        returns = check.position == "input" and check.is_chat
    return _from_model(check, vault) if returns else None


async def _from_model(check: Check, vault: Vault) -> Outcome:
    return await _mask_again(check, await vault.restored())


def from_history(check: Check) -> Awaitable[Outcome] | None:
    """A history that is its own session may hold values that only this check has come to know."""
    if isinstance(check.session_data, HistorySession) and check.is_chat and (values := masked_in_this_check(check)):
        return _mask_again(check, values)
    return None


async def _mask_again(check: Check, values: Mapping[str, str]) -> Outcome:
    if not values:
        return PASSED
    masked_in_this_check(check).update(values)
    return await check.compute(lambda: mask_by_text(check.read(roles=["assistant", "tool"]), values))


def mask_by_text(selection: Selection, values: Mapping[str, str]) -> Outcome:
    """Finds known values by their text alone: without the words around them, a detector may not know them."""
    placeholders = {text: name for name, text in values.items()}
    spans = selection.find(ExactValues(placeholders).scan)
    return _rewritten(selection, spans, [placeholders[selection.text(span)] for span in spans])


def _rewritten(selection: Selection, spans: list[NodeSpan], texts: list[str]) -> Outcome:
    return Outcome(True, replacement=Rewrite(selection.document, spans, texts).payload()) if spans else PASSED


class _Found:
    """The placeholders in a payload."""

    def __init__(self, check: Check, fields: list[str] | None, mentions: Mentions) -> None:
        self._selection = selection = check.read(fields)
        self.mentions = {span: mentions.read(selection.text(span)) for span in selection.find(mentions.scan)}
        self.in_links: set[NodeSpan] = set()
        for (node, in_key), group in groupby(self.mentions, lambda span: span[:2]):
            edges = self._link_edges(node, in_key, spans := list(group))
            self.in_links.update(span for span in spans if bisect_right(edges, span.start) % 2)

    def _link_edges(self, node: int, in_key: bool, spans: list[NodeSpan]) -> list[int]:
        name = str(self._selection.document.names[node])
        text = name if in_key else self._selection.texts[node]
        if _LINK_NAME.search(name[-40:]) and _WHOLE_LINK.match(text):
            return [0]
        # Each in the one spelling that `link_regions` knows.
        text = splice(text, ((start, end, f"[{'X' * (end - start - 2)}]") for _, _, start, end, _ in spans))
        return [edge for region in link_regions(text) for edge in region]

    def replace(self, texts: Mapping[Mention, str], in_links: bool) -> Outcome:
        spans = [span for span, mention in self.mentions.items() if mention in texts]
        spans = spans if in_links else [span for span in spans if span not in self.in_links]
        return _rewritten(self._selection, spans, [texts[self.mentions[span]] for span in spans])
