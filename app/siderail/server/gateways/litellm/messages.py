"""The way between chat messages and the flat list of their texts."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from siderail.server.gateways.litellm.wire import function_of, name_in

Message = dict[str, Any]


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)


def texts_of(message: Message) -> list[str]:
    """As the proxy lists them in `texts`."""
    content = message.get("content")
    if isinstance(content, list):
        return [part["text"] for part in content if _is_text(part)]
    return [content] if isinstance(content, str) else []


def _without_texts(message: Message) -> Message:
    content = message.get("content")
    if isinstance(content, list):
        return {**message, "content": [{**part, "text": ""} if _is_text(part) else part for part in content]}
    return {**message, "content": ""} if isinstance(content, str) else message


def result_in(message: Message) -> Any:
    """A lone text part counts as its text, so that `fields` finds the JSON in it."""
    content = message.get("content")
    return content[0]["text"] if isinstance(content, list) and len(content) == 1 and _is_text(content[0]) else content


def with_result(message: Message, result: Any) -> Message:
    if isinstance(result, str) and result_in(message) is not message.get("content"):
        return {**message, "content": [{**message["content"][0], "text": result}]}
    return {**message, "content": result}


def tool_names(messages: list[Message], calls: Iterable[Any]) -> list[str | None]:
    """For each message, the tool that it would be a result of. Some models use an id again in a later turn."""
    names: dict[str | None, str | None] = {}

    def note(calls: Iterable[Any]) -> None:
        names.update({name_in(c.get("id")): name_in(function_of(c).get("name")) for c in calls if isinstance(c, dict)})
        names.pop(None, None)

    note(calls)
    found = []
    for message in messages:
        if isinstance(made := message.get("tool_calls"), list):
            note(made)
        found.append(names.get(name_in(message.get("tool_call_id"))) or name_in(message.get("name")))
    return found


def flatten(texts: list[str], before: list[Message], after: list[Message]) -> tuple[list[str], bool]:
    """The texts with the messages' changes, and whether that carries all of the changes."""
    pairs: list[tuple[str, str]] = []
    whole = True
    for old, new in zip(before, after, strict=True):
        olds = texts_of(old)
        if old is new:
            pairs += zip(olds, olds, strict=True)
        else:
            pairs += zip_longest(olds, texts_of(new)[: len(olds)], fillvalue="")
            whole = whole and _without_texts(old) == _without_texts(new)
    if texts == [old for old, _ in pairs]:
        return [new for _, new in pairs], whole
    # The proxy listed them otherwise. Where one text stands in two roles, the change goes to both.
    changes = {old: new for old, new in pairs if old != new}
    return [changes.get(text, text) for text in texts], whole and changes.keys() <= set(texts)
