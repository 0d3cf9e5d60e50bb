"""A model's request and its response. LiteLLM sends them apart, and lists their texts flat."""

from collections import defaultdict
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from cachetools import LRUCache

from siderail import formats
from siderail.conversation import Conversation
from siderail.conversation.refusals import payload_of
from siderail.digest import digest
from siderail.server.conversations.checker import EngineChecker
from siderail.server.conversations.tools import checked_tools
from siderail.server.gateways.litellm.wire import Blocked, LiteLLMAnswer, LiteLLMRequest, as_text, carry_on

Message = dict[str, Any]

REWRITES_NEW_CALLS, REWRITES_EARLIER_CALLS = (1, 112), (1, 115)
"""An older LiteLLM would ignore the answer's `tool_calls`, in a response and in a request."""

_answered: LRUCache[tuple[str | None, str], set[tuple[int, int]]] = LRUCache(4096)
"""For the latest model calls, the length and hash of each text, both as it came and as it was rewritten."""


async def check_request(checker: EngineChecker, request: LiteLLMRequest) -> LiteLLMAnswer:
    answer = await _check_messages(checker, request)
    if not request.tools:
        return answer
    await checker.save_identity(request.call_id() or "")
    if (tools := await checked_tools(Conversation(checker), request.tools)) is request.tools:
        return answer
    if not tools:  # LiteLLM takes an empty list for no change
        raise cannot_apply(checker)
    return replace(answer, action="GUARDRAIL_INTERVENED", tools=tools)


async def _check_messages(checker: EngineChecker, request: LiteLLMRequest) -> LiteLLMAnswer:
    texts, messages = request.texts or [], request.structured_messages
    if not messages:
        return carry_on(request, texts and await _check_prompts(checker, texts))
    # A text that no message shows, such as a document of Anthropic's, reaches the model all the same.
    shown = {text for message in messages for text in _texts(message).values()}
    unshown = [{"role": "user", "content": text} for text in dict.fromkeys(texts) if text not in shown]
    sent = unshown + messages
    checked = await Conversation(checker).replay(sent, withhold_latest=False)
    if checked is sent:
        return carry_on(request, texts)
    # LiteLLM applies `texts` and `tool_calls` in place, and so keeps what it did not show, such as `citations`.
    calls, without_calls = _split_off_calls(request, sent, checked)
    texts, is_whole = _flatten(texts, sent, without_calls)
    if is_whole:
        return carry_on(request, texts, calls=calls)
    # Given messages, it ignores `texts`, and given one without a role, it ignores them all.
    if checked[: len(unshown)] != unshown or not all(type(message.get("role")) is str for message in checked):
        raise cannot_apply(checker)
    return carry_on(request, texts, messages=checked[len(unshown) :])


async def _check_prompts(checker: EngineChecker, texts: list[str]) -> list[str]:
    checked = texts_of(checker, payload_of(await checker.read("input", as_payload(texts))), texts)
    if (verdict := await checker.count("input", checked[-1], digest(texts))) is not None:
        payload_of(verdict)
    return checked


def _texts(message: Message) -> dict[formats.Path, str]:
    """A message's texts, as LiteLLM lists them in `texts`."""
    content = message.get("content")
    if not isinstance(content, list):
        return {("content",): content} if isinstance(content, str) else {}
    texts = ((("content", index, "text"), formats.value_at(part, ("text",))) for index, part in enumerate(content))
    return {path: text for path, text in texts if isinstance(text, str)}


def _split_off_calls(
    request: LiteLLMRequest, before: list[Message], after: list[Message]
) -> tuple[list[dict[str, Any]] | None, list[Message]]:
    """The request's `tool_calls` with the changes that they can carry, and the messages without those changes."""
    listed = (
        formats.calls(request.tool_calls)
        if request.litellm_version and request.is_at_least(REWRITES_EARLIER_CALLS)
        else []
    )
    places: dict[tuple[str | None, str], list[formats.Path]] = defaultdict(list)
    for part in listed:
        places[part.id, as_text(part.value)].append(part.path)
    changes, undone = {}, {}
    for old in formats.calls(before):
        new = formats.value_at(after, old.path)
        if (paths := places[old.id, as_text(old.value)]) and new is not None:
            path = paths.pop(0)
            if new != old.value:
                changes[path], undone[old.path] = new, old.value
    return formats.with_values(request.tool_calls, changes) if changes else None, formats.with_values(after, undone)


def _flatten(texts: list[str], before: list[Message], after: list[Message]) -> tuple[list[str], bool]:
    """The texts with the messages' changes, and whether that carries all of the changes."""
    pairs: list[tuple[str, str]] = []
    is_whole = True
    for old, new in zip(before, after, strict=True):
        olds, news = _texts(old), _texts(new)
        pairs += zip_longest(olds.values(), [*news.values()][: len(olds)], fillvalue="")
        is_whole &= old is new or (olds.keys() == news.keys() and formats.with_values(old, news) == new)
    if texts == [old for old, _ in pairs]:
        return [new for _, new in pairs], is_whole
    # LiteLLM listed them otherwise. Where one text stands in two roles, the change goes to both.
    changes = {old: new for old, new in pairs if old != new}
    return [changes.get(text, text) for text in texts], is_whole and changes.keys() <= set(texts)


async def check_response(checker: EngineChecker, request: LiteLLMRequest) -> LiteLLMAnswer:
    sent, call_id = request.texts or [], request.call_id()
    known = _answered.setdefault((request.session(), call_id), set()) if call_id else set()
    if any(len(text) > length and hash(text[:length]) == hashed for text in sent for length, hashed in known):
        # Only this reveals a stream that is not held, whose masks and blocks would come too late.
        raise Blocked(
            "The proxy is sending this stream before Siderail has checked it. Its operator has to add the `post_call` "
            "pipeline from Siderail's docs/reference/gateways.md, or use the `/live` path with `incremental_diff`."
        )
    texts = [as_text(payload_of(await checker.check("output", text, call_id=call_id))) for text in sent]
    known.clear()
    known.update((len(text), hash(text)) for text in sent + texts if text)
    return carry_on(request, texts, calls=await _check_calls(checker, request), holdback=[*map(len, texts)])


async def _check_calls(checker: EngineChecker, request: LiteLLMRequest) -> list[dict[str, Any]] | None:
    """The calls to carry on with, if any has changed."""
    calls = request.tool_calls or []
    parts = [_as_call(place, call) for place, call in enumerate(calls)]
    if parts:
        await checker.load_identity(request.call_id() or "")
    arguments = await Conversation(checker).answer().calls(parts, request.call_id())
    changes = {part.path: as_text(new) for part, new in zip(parts, arguments, strict=True) if new is not part.value}
    if not changes:
        return None
    if not (request.is_at_least(REWRITES_NEW_CALLS) and all(path[1:2] == ("function",) for path in changes)):
        raise cannot_apply(checker)
    return formats.with_values(calls, changes)  # type: ignore[no-any-return]


def _as_call(place: int, call: dict[str, Any]) -> formats.Part:
    """One of LiteLLM's `tool_calls` as a call. One of no known shape is read whole, as a call of any tool."""
    [part, *_] = formats.calls([call]) or [formats.Part("call", None, call, (0,), (0,))]
    return replace(part, path=(place, *part.path[1:]))


def as_payload(texts: list[str]) -> Any:
    return texts[0] if len(texts) == 1 else texts


def texts_of(checker: EngineChecker, payload: Any, sent: list[str]) -> list[str]:
    if len(sent) == 1:
        return [as_text(payload)]
    if not isinstance(payload, list) or len(payload) != len(sent):
        raise cannot_apply(checker)
    return list(map(as_text, payload))


def cannot_apply(checker: EngineChecker) -> Blocked:
    return Blocked(
        "Sorry, this could only go on with a change that the gateway cannot make. "
        f"Please rephrase it, or contact support with the id {checker.ids[-1]}."
    )
