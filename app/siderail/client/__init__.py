"""The logic is in `core`, which does no I/O. `Client` and `AsyncClient` only send what it asks them to."""

from siderail.client.callable_guard import CallableGuard
from siderail.client.core import CheckOptions, GuardrailBlocked
from siderail.client.shells import AsyncClient, Client

__all__ = ["AsyncClient", "CallableGuard", "CheckOptions", "Client", "GuardrailBlocked"]
