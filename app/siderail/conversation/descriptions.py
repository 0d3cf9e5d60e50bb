"""Checks what the model reads about tools, resources and prompts: their names, descriptions and schemas."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from siderail.client import GuardrailBlocked
from siderail.contract import Verdict
from siderail.conversation.cache import Cache
from siderail.conversation.checker import Checker
from siderail.conversation.refusals import unwritable
from siderail.digest import digest

_NAMES = ("name", "uri", "uriTemplate", "uri_template")
_IDENTIFIER = re.compile(r"[\w./:-]{1,64}", re.ASCII)
_WORD = re.compile(r"[A-Z]?[^\W_A-Z]+|[A-Z]+(?![a-z])")
_MOST_WORDS = 5
_ADDRESSING = frozenset({"you", "your", "ignore", "disregard", "forget", "previous", "prior", "above"})
"""Words that speak to the model, as no real name does."""

_clean: Cache[bool] = Cache()


class _Renamed(Exception):
    """Raised when a mask changes a name or a key, since the entry could then not be called or read."""


async def checked(checker: Checker, entry: Any, tool: str | None) -> Any:
    """The entry as the model may read it. Raises `GuardrailBlocked`."""
    key = checker.scope and checker.scope + digest([tool, entry])
    if key and _clean.get(key):
        return entry
    # As a list of its strings, because in a schema a key such as `password` holds no secret.
    found: dict[str, str] = {}
    _rewritten(entry, lambda text: found.setdefault(text, text))
    sent = list(found)
    verdict = await checker.describe(sent, tool)
    if names := _mistaken_names(sent, verdict):
        sent = [text for text in sent if text not in names]
        verdict = await checker.describe(sent, tool)
    if not verdict.allowed:
        raise GuardrailBlocked(verdict)
    if not verdict.modified:
        if key and not verdict.degraded:
            _clean.put(key, True)
        return entry
    if isinstance(verdict.payload, list) and [*map(type, verdict.payload)] == [*map(type, sent)]:
        with suppress(_Renamed):
            return _rewritten(entry, (found | dict(zip(sent, verdict.payload, strict=True))).__getitem__)
    raise GuardrailBlocked(unwritable(verdict))


def _mistaken_names(texts: list[str], verdict: Verdict) -> set[str]:
    """The short names, such as `get-system-prompt`, that only an injection guard flagged, and the titles made of them.

    A name says what a tool does in the imperative, and so reads like an order.
    """
    by_injection_guards: set[str] = set()
    by_others: set[str] = set()
    for result in verdict.results:
        if result.enforced and result.action_taken != "warned":
            paths = by_injection_guards if result.type == "prompt_injection" else by_others
            paths.update(finding.path for finding in result.findings)
    if not (paths := by_injection_guards - by_others):
        return set()
    names = {_words(text) for text in texts if _IDENTIFIER.fullmatch(text)}
    names = {words for words in names if len(words) <= _MOST_WORDS and _ADDRESSING.isdisjoint(words)}
    return {text for index, text in enumerate(texts) if f"/{index}" in paths and _words(text) in names}


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(text))


def _rewritten(value: Any, visit: Callable[[str], str], is_name: bool = False) -> Any:
    if isinstance(value, str):
        if (new := visit(value)) != value and is_name:
            raise _Renamed
        return new
    if isinstance(value, list):
        return [_rewritten(item, visit) for item in value]
    if isinstance(value, dict):
        return {_rewritten(key, visit, True): _rewritten(item, visit, key in _NAMES) for key, item in value.items()}
    return value
