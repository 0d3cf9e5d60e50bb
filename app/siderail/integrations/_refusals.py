"""What the model reads in place of a tool's result."""

from typing import Any, TypeVar

from siderail.client.values import fingerprint
from siderail.contract import Verdict

K = TypeVar("K")
V = TypeVar("V")

NOT_RUN = "The call was not run: "
WITHHELD = "The result was withheld: "
REMEMBERED = 10_000

_issued: dict[str, bytes | None] = {}
"""Each refusal of this process, with the arguments that it first stood beside in a history."""


def refusal(verdict: Verdict) -> str:
    """For a call that may not run."""
    if verdict.approval:
        return f"{NOT_RUN}it waits for a reviewer ({verdict.approval.id}). Make the same call once they have approved."
    return _issue(NOT_RUN, verdict)


def withheld(verdict: Verdict) -> str:
    return _issue(WITHHELD, verdict)


def is_refusal(result: Any) -> bool:
    return isinstance(result, str) and result.startswith((NOT_RUN, WITHHELD))


def is_ours(text: str, arguments: Any) -> bool:
    call = fingerprint(arguments)
    if ours := _issued.get(text, b"unknown") in (None, call):
        _issued[text] = call
    return ours


def _issue(opening: str, verdict: Verdict) -> str:
    remember(_issued, text := f"{opening}{verdict.reason} (id {verdict.id}).", None)
    return text


def remember(known: dict[K, V], key: K, value: V) -> None:
    if len(known) >= REMEMBERED:
        known.clear()
    known[key] = value
