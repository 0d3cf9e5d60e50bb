"""Reads a message, a list of messages, or a whole request or response as a flat list of parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from siderail.formats import shapes
from siderail.formats.paths import Path, value_at
from siderail.formats.shapes import Kind, Role, Shape


@dataclass(slots=True)
class Part:
    """One text, call, result, document or thought. A block of no known shape is `other`, and its value is the block."""

    kind: Kind
    role: Role | None
    value: Any
    """The text, a call's arguments (an object, or a string as the provider wrote it), or a result's content."""
    path: Path
    """The value's path. Pass it to `with_values` to rewrite the part."""
    block: Path
    """The whole block's path. Pass it to `without` to remove the part."""
    id: str | None = None
    """A call's id, also on its result. Providers repeat ids or leave them out, so never use one as a key."""
    name: str | None = None
    """The tool's name, or a document's title."""
    hosted: bool = False
    """The provider ran the tool, and the application never does."""
    signed: bool = False
    """The provider refuses the block if it is edited."""
    call: "Part | None" = None
    """The call that a result answers, if the payload holds it."""


def is_chat(payload: Any) -> bool:
    """Whether the payload is a list of messages."""
    return type(payload) is list and {*map(type, payload)} == {dict} and any(map(_is_message, payload))


def _is_message(value: dict[str, Any]) -> bool:
    return "role" in value or ("type" in value and bool(_item_shapes(value)))


def _item_shapes(item: dict[str, Any]) -> tuple[Shape, ...]:
    """A built-in tool that is newer than `shapes` is still known by its suffix, so that its calls are judged."""
    tag = _tag(item) or ""
    if tag in shapes.ITEMS:
        return shapes.ITEMS[tag]
    if tag.endswith("_call_output"):
        return (Shape("result", ("output",), ("call_id",)),)
    return (
        (Shape("call", (), ("call_id",), tag.removesuffix("_call")),)
        if tag.endswith("_call") and "call_id" in item
        else ()
    )


def _tag(block: dict[str, Any]) -> str | None:
    return _string(block.get("type"))


def _string(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None


def role_of(message: dict[str, Any]) -> Role | None:
    """Who wrote a message, or None if that is not known. A result inside it has its own role: see `parts`."""
    if "role" in message:
        return shapes.ROLES.get(str(message["role"]).lower())
    if known := _item_shapes(message):
        return "tool" if known[0].kind == "result" else "assistant"
    return None


def messages(payload: Any) -> list[tuple[Path, dict[str, Any]]]:
    """The messages in a payload, with their paths. Empty if it is of no known format."""
    if is_chat(payload):
        return [((index,), message) for index, message in enumerate(payload)]
    if type(payload) is not dict:
        return []
    if _is_message(payload):
        return [((), payload)]
    found = (found for envelope in shapes.ENVELOPES if envelope[0] in payload for found in _follow(payload, envelope))
    return [(path, message) for path, message in found if _is_message(message) or "parts" in message]


def _follow(value: Any, steps: tuple[str, ...], path: Path = ()) -> Iterator[tuple[Path, dict[str, Any]]]:
    if not steps:
        if type(value) is dict:
            yield path, value
    elif steps[0] == "*":
        for index, item in enumerate(value if type(value) is list else ()):
            yield from _follow(item, steps[1:], (*path, index))
    elif type(value) is dict:
        yield from _follow(value.get(steps[0]), steps[1:], (*path, steps[0]))


def parts(payload: Any) -> list[Part]:
    """Every part of every message, in order. Each result is linked to its call and takes that call's name."""
    if found := messages(payload):
        every = [part for path, message in found for part in message_parts(message, path)]
    elif type(payload) is list:  # the blocks of one message, or its `tool_calls`
        every = [part for index, block in enumerate(payload) for part in _block_parts(block, None, (index,))]
    else:
        return []
    _link(every)
    return every


def calls(payload: Any) -> list[Part]:
    """The calls that the application is asked to run."""
    return [part for part in parts(payload) if part.kind == "call" and not part.hosted]


def results(payload: Any) -> list[Part]:
    """The results of all tools, hosted ones too."""
    return [part for part in parts(payload) if part.kind == "result"]


def message_parts(message: dict[str, Any], path: Path = ()) -> Iterator[Part]:
    """The parts of one message, not yet linked to those of others."""
    role = role_of(message)
    if len(message) == 2 and type(text := message.get("content")) is str and role in ("user", "assistant", "system"):
        yield Part("text", role, text, (*path, "content"), (*path, "content"))  # most messages
        return
    if "role" not in message and "parts" not in message:
        yield from _item_parts(message, role, path)
        return
    if role == "tool" and "parts" not in message:
        result = _part(Shape("result", ("content",), ("tool_call_id",), ("name",)), message, role, path, path)
        result.name = result.name or _string(message.get("tool_name"))
        yield result
        return
    for key, value in message.items():
        at = (*path, key)
        if type(value) is list and key in shapes.MESSAGE_LISTS:
            for index, block in enumerate(value):
                yield from _block_parts(block, role, (*at, index))
        elif key in shapes.BLOCK_LISTS and value is not None:
            yield from _block_parts(value, role, at)
        elif value and key in shapes.MEMBERS:
            yield _part(shapes.MEMBERS[key], value, role, at, at)


def _item_parts(item: dict[str, Any], role: Role | None, path: Path) -> list[Part]:
    found = [_part(shape, item, role, path, path) for shape in _item_shapes(item) or [Shape("other", ())]]
    return [part for part in found if value_at(item, part.path[len(path) :]) is not None] or found[:1]


def _block_parts(block: Any, role: Role | None, path: Path) -> list[Part]:
    if type(block) is not dict:
        return [Part("text" if isinstance(block, str) else "other", role, block, path, path)]
    tag = _tag(block) or ""
    if shape := shapes.BLOCKS.get(tag, shapes.BLOCKS["tool_result"] if tag.endswith("_tool_result") else None):
        return [_part(shape, block, role, path, path)]
    found = [
        _part(shapes.WRAPPED[key], value, role, (*path, key), path)
        for key, value in block.items()
        if key in shapes.WRAPPED and value is not None
    ]
    for part in found:
        part.id = part.id or _string(block.get("id"))
        if part.kind == "text" and block.get("thought") is True:
            part.kind, part.signed = "thinking", bool(block.get("thoughtSignature") or block.get("thought_signature"))
    return found or [Part("other", role, block, path, path)]


def _part(shape: Shape, source: Any, role: Role | None, path: Path, block: Path) -> Part:
    value = value_at(source, shape.content)
    part = Part(shape.kind, role, value, path + shape.content, block, hosted=shape.hosted)
    if shape.kind != "call" and shape.kind != "result" and shape.kind != "document":
        part.signed = shape.signature is not None and bool(value_at(source, shape.signature))
        if shape.kind != "thinking" and not isinstance(value, str):
            return Part("other", role, source, path, block)
        return part
    if type(source) is not dict or type(value_at(source, shape.content[:-1])) is not dict:
        return Part("other", role, source, path, block)
    part.id = _string(value_at(source, shape.id)) if shape.id else None
    part.name = _string(value_at(source, shape.name)) if isinstance(shape.name, tuple) else shape.name
    if shape.kind == "call" and value is None:
        part.value = {}
    elif shape.kind == "result":
        part.role = "tool"
        if key := _only_key(value):
            part.value, part.path = value[0][key], (*part.path, 0, key)
    return part


def _only_key(content: Any) -> str | None:
    """A result that is one block of text or JSON counts as that text or JSON, so that `fields` can address it."""
    if type(content) is not list or len(content) != 1 or type(content[0]) is not dict:
        return None
    keys = content[0].keys() - {"type", "cache_control", "prompt_cache_breakpoint"}
    return keys.pop() if keys in ({"text"}, {"json"}) else None


def _link(every: list[Part]) -> None:
    """A result answers the earliest open call with its id, or without ids its name, in the latest reply to have one."""
    waiting: dict[tuple[str | None, str | None], list[Part]] = {}
    answered = False
    reply: set[tuple[str | None, str | None]] = set()
    for part in every:
        key = (part.id, None if part.id else part.name)
        if part.kind == "call":
            if answered:
                answered, reply = False, set()
            if key not in reply:
                reply.add(key)
                waiting[key] = []
            waiting[key].append(part)
        elif part.kind == "result":
            answered = True
            if queue := waiting.get(key):
                part.call = queue.pop(0) if len(queue) > 1 else queue[0]
                part.name = part.call.name or part.name
