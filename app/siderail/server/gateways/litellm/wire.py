"""What a LiteLLM proxy sends and takes back."""

import re
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, Any, Literal

from pydantic import Field

from siderail import jsonio
from siderail.contract import Answer

_IDENTITY = {
    "key_hash": "user_api_key_hash",
    "key_alias": "user_api_key_alias",
    **{name: f"user_api_key_{name}" for name in ("user_id", "user_email", "end_user_id")},
    **{name: f"user_api_key_{name}" for name in ("team_id", "team_alias", "org_id")},
}
_SESSION_HEADER = re.compile(r"x-litellm-trace-id|(x-(.+-)?)?session[-_]id", re.IGNORECASE)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FIRST_ERROR = Field(fail_fast=True)


class Blocked(Exception):
    """The message is for LiteLLM's client."""


@dataclass
class LiteLLMRequest:
    """One check of LiteLLM's generic guardrail API. Fields that are not listed here are ignored."""

    __pydantic_config__ = {"use_attribute_docstrings": True}

    input_type: Literal["request", "response"]
    """Before or after the model."""
    texts: Annotated[list[str], _FIRST_ERROR] | None = None
    """Every text, without its role."""
    structured_messages: Annotated[list[dict[str, Any]], _FIRST_ERROR] | None = None
    """On a request, the history as OpenAI chat messages."""
    tool_calls: Annotated[list[dict[str, Any]], _FIRST_ERROR] | None = None
    """On a request, the history's calls. On a response, the new ones."""
    tools: Annotated[list[dict[str, Any]], _FIRST_ERROR] | None = None
    """The definitions of the tools."""
    request_data: dict[str, Any] | None = None
    """Who LiteLLM knows the caller to be. It becomes the `context`."""
    request_headers: dict[str, Any] | None = None
    """The client's headers. `x-litellm-session-id` and `traceparent` are read."""
    litellm_call_id: str | None = None
    litellm_trace_id: str | None = None
    """Names the session where `x-litellm-session-id` does not."""
    litellm_version: str | None = None

    def header(self, name: str) -> str | None:
        values = (value for key, value in (self.request_headers or {}).items() if key.lower() == name)
        return next((value for value in values if isinstance(value, str) and value != "[present]"), None)

    def context(self) -> dict[str, Any]:
        """Never `additional_provider_specific_params`, in which LiteLLM lets its client's values win."""
        known = self.request_data or {}
        return {name: known[key] for name, key in _IDENTITY.items() if known.get(key) is not None}

    def session(self) -> str | None:
        chosen = self.header("x-litellm-session-id") or self.litellm_trace_id
        return self.session_named(chosen) if chosen else None

    def call_id(self) -> str | None:
        return name_in(self.litellm_call_id)

    def session_lasts(self) -> bool:
        """Given no id, LiteLLM makes up a UUID for the one request, or takes the id of the client's trace."""
        names = [name.lower() for name in self.request_headers or ()]
        if any(map(_SESSION_HEADER.fullmatch, names)):
            return self.session() is not None
        id_ = self.litellm_trace_id or ""
        return bool(id_) and not _UUID.fullmatch(id_) and not ("traceparent" in names and len(id_) == 32)

    def session_named(self, chosen: str | None) -> str:
        """Clients choose their ids, so each caller has its own. None names one that is the caller's as a whole."""
        owner = map(self.context().get, ("key_hash", "user_id", "end_user_id"))
        return "litellm-" + sha256(jsonio.dumps([*owner, chosen])).hexdigest()

    def is_at_least(self, version: tuple[int, int]) -> bool:
        """A LiteLLM that names no version counts as the latest."""
        numbers = (self.litellm_version or "").split(".")[:2]
        if not all(number.isdecimal() and len(number) < 9 for number in numbers):
            return True
        return tuple(map(int, numbers)) >= version


@dataclass
class LiteLLMAnswer(Answer):
    """What LiteLLM is to do. A replacement is null where nothing in it has changed."""

    action: Literal["NONE", "GUARDRAIL_INTERVENED", "BLOCKED"]
    blocked_reason: str | None = None
    """Text for the end user."""
    texts: list[str] | None = None
    tool_calls: list[dict[str, Any]] | None = None
    structured_messages: list[dict[str, Any]] | None = None
    """Only for a change that `texts` cannot carry."""
    stream_holdback_chars: list[int] | None = None
    """For each text of a response, how much of its end could still change if more follows."""
    tools: list[dict[str, Any]] | None = None
    """The definitions that the model may read."""


def carry_on(
    request: LiteLLMRequest,
    texts: list[str],
    *,
    calls: list[dict[str, Any]] | None = None,
    messages: list[dict[str, Any]] | None = None,
    holdback: list[int] | None = None,
) -> LiteLLMAnswer:
    changed = texts if texts != (request.texts or []) else None
    action: Literal["NONE", "GUARDRAIL_INTERVENED"] = "GUARDRAIL_INTERVENED" if changed or calls or messages else "NONE"
    return LiteLLMAnswer(action, None, changed, calls, messages, holdback)


def name_in(value: Any) -> str | None:
    """A tool's name or a call's id, within the limit that a check puts on them."""
    return value if isinstance(value, str) and 0 < len(value) <= 512 else None


def as_text(payload: Any) -> str:
    """A function of the user's may put any JSON in a text's place."""
    return payload if isinstance(payload, str) else jsonio.dumps(payload).decode()
