"""Siderail's Python client. Importing it loads none of the server's libraries."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from siderail.contract import Approval, Finding, GuardVerdict, Result, Verdict

if TYPE_CHECKING:
    from siderail.client import AsyncClient, CallableGuard, Client, GuardrailBlocked

__all__ = [
    "Approval",
    "AsyncClient",
    "CallableGuard",
    "Client",
    "Finding",
    "GuardVerdict",
    "GuardrailBlocked",
    "Result",
    "Verdict",
]


def __getattr__(name: str) -> Any:
    """The server lives in this package too, and has no need of the client's HTTP library."""
    if name not in __all__:
        raise AttributeError(f"module 'siderail' has no attribute {name!r}")
    return getattr(import_module("siderail.client"), name)
