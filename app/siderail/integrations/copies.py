"""Rewrites a framework's objects by copying them, and only where something changes."""

import copy
from collections.abc import Callable
from typing import Any, TypeVar

from siderail.conversation.history import Visit
from siderail.formats.shapes import MEDIA_BLOCKS

T = TypeVar("T")


def changed(original: T, **fields: Any) -> T:
    """A dict or an object with these fields: itself if it has them, and otherwise a copy."""
    held = original if isinstance(original, dict) else vars(original)
    if all(held.get(name) is value for name, value in fields.items()):
        return original
    twin = copy.copy(original)
    (twin if isinstance(twin, dict) else vars(twin)).update(fields)
    return twin


def as_class(kind: type, original: Any) -> Any:
    """A shallow copy that is an instance of `kind`."""
    twin = copy.copy(original)
    twin.__class__ = kind
    return twin


def each(items: Any, function: Callable[[Any], Any]) -> Any:
    """Like `map`, but it drops None, and returns the same list if nothing changed."""
    mapped = [function(item) for item in items]
    if all(new is old for new, old in zip(mapped, items, strict=True)):
        return items
    return [item for item in mapped if item is not None]


def blocks(content: Any, role: str, visit: Visit, tool: str | None = None) -> Any:
    """Walk content that is a string, or a list of strings and typed dicts."""
    if not isinstance(content, list):
        return visit(role, content, tool)

    def block(item: Any) -> Any:
        if isinstance(item, dict) and isinstance(item.get("text"), str):
            return changed(item, text=visit(role, item["text"], tool))
        if isinstance(item, dict) and (role == "assistant" or item.get("type") in MEDIA_BLOCKS):
            return item
        return visit("tool" if isinstance(item, dict) and item.get("type") == "tool_result" else role, item, tool)

    return each(content, block)
