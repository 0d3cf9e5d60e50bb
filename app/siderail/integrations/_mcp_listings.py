"""What an MCP server says of its tools, resources and prompts, which its clients put before the model."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from mcp import MCPError
from mcp.types import INTERNAL_ERROR
from pydantic import AnyUrl, BaseModel

from siderail.integrations._core import Run
from siderail.integrations._history import changed
from siderail.integrations._refusals import withheld

_NAMES = ("name", "uri", "uri_template")
_TEXTS = ("title", "description", "parameters", "output_schema", "arguments", "annotations", "meta", "tags")

log = logging.getLogger("siderail")


class _Renamed(Exception):
    """Under a masked name, nothing could be called or read."""


async def listed(run: Run, method: str, entries: Sequence[Any]) -> list[Any]:
    """Each is checked apart, as the list of its strings: in a schema, a key such as `password` holds no secret."""
    texts = list(map(_strings, entries))
    verdicts = await run.client.check_batch("tool_result", texts, tool=method, **run.options()) if texts else []
    kept = []
    for entry, sent, verdict in zip(entries, texts, verdicts, strict=True):
        if verdict.degraded and not verdict.allowed:  # a client would keep a short list as if it were the whole
            raise MCPError(INTERNAL_ERROR, withheld(verdict))
        got = verdict.payload
        if isinstance(got, list) and [*map(type, got)] == [*map(type, sent)]:
            with suppress(_Renamed):
                kept.append(_walk(entry, dict(zip(sent, got, strict=True)).__getitem__) if verdict.modified else entry)
                continue
        log.warning("%s leaves out an entry: %s (id %s)", method, verdict.reason or "it cannot be masked", verdict.id)
    return kept


def _strings(entry: Any) -> list[str]:
    found: dict[str, str] = {}
    _walk(entry, lambda text: found.setdefault(text, text))
    return list(found)


def _walk(entry: Any, visit: Callable[[str], str]) -> Any:
    def name(text: Any) -> Any:
        if isinstance(text, str | AnyUrl) and visit(str(text)) != str(text):
            raise _Renamed
        return text

    def value(item: Any) -> Any:
        match item:
            case str():
                return visit(item)
            case list() | set():
                return type(item)(map(value, item))
            case dict():
                return {name(key): value(each) for key, each in item.items()}
            case BaseModel():
                return changed(item, **{key: value(each) for key, each in vars(item).items()})
        return item

    fields = vars(entry)
    for key in _NAMES:
        name(fields.get(key))
    return changed(entry, **{key: value(fields[key]) for key in _TEXTS if key in fields})
