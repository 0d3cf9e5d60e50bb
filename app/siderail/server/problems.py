"""Refusals, as RFC 9457 problems that name the cause and quote nothing of the request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from http import HTTPStatus
from typing import Any

from starlette.responses import Response

from siderail import jsonio
from siderail.contract import Answer, StreamRequest

MEDIA_TYPE = "application/problem+json"

MEANINGS = {
    400: "The body is not JSON that can be read without doubt, or is nested deeper than 100 levels.",
    401: "The token is missing or wrong.",
    403: "The token is for another role. Or there is none, and the request is not from this machine's own programs.",
    404: "There is no such position, policy or approval.",
    408: "The request took too long to arrive.",
    409: "The approval was already decided otherwise.",
    413: "The body is over 10 MiB, or has over a million values.",
    422: "The request does not fit this description.",
    503: "The sidecar is overloaded or shutting down, or its store is down. See `Retry-After`.",
}


@dataclass
class Problem(Answer):
    """Why a request was refused (RFC 9457)."""

    type: str
    title: str
    status: int
    detail: str
    """The cause, and what to do about it. It quotes nothing of the request."""


class Refusal(Exception):
    def __init__(self, status: int, detail: str, headers: Mapping[str, str] | None = None) -> None:
        self.status = status
        self.detail = detail
        self.headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status, headers)

    def response(self) -> Response:
        problem = Problem("about:blank", HTTPStatus(self.status).phrase, self.status, self.detail)
        return Response(jsonio.dumps(problem), self.status, self.headers, MEDIA_TYPE)


def invalid(errors: Sequence[Any]) -> Refusal:
    """From pydantic's errors, whose own text can hold the input."""
    return Refusal(422, "; ".join(dict.fromkeys(map(_describe, errors[:5]))))


def _describe(error: Any) -> str:
    *steps, last = [step for step in error["loc"] if step != "body"] or ["the body"]
    within = "".join(f"{step}." for step in steps)
    if error["type"] in ("unexpected_keyword_argument", "extra_forbidden"):
        close = get_close_matches(str(last)[:50], [field.name for field in fields(StreamRequest)], 1, 0.75)
        hint = f" (did you mean `{close[0]}`?)" if close and close != [last] else ""
        return f"{within[:-1] or 'the body'} has a field that this route does not take{hint}"
    if error["type"] == "missing":
        return f"{within}{last} is required"
    if error["type"] in ("dataclass_type", "model_type", "model_attributes_type"):
        return f"{within}{last} should be a JSON object"
    return f"{within}{last}: {error['msg']}"


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's refusals, for the OpenAPI document."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": MEANINGS[status], "content": content} for status in sorted(statuses)}
