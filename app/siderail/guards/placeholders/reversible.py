"""The options of a mask that can be undone, and the placeholders that it gives out."""

from collections.abc import Awaitable, Sequence
from functools import cached_property
from typing import Any, Literal

from pydantic import ValidationInfo, field_validator

from siderail.contract import Position
from siderail.engine.check import Check
from siderail.engine.options import Duration, Some, Text
from siderail.engine.outcome import Outcome
from siderail.engine.payload import chat
from siderail.engine.payload.selection import NodeSpan, Selection
from siderail.formats import Role
from siderail.guards.base.scanning import ScanningGuard
from siderail.guards.placeholders import restoring, spelling
from siderail.guards.placeholders.partial import Style, partly
from siderail.guards.placeholders.restoring import Restore
from siderail.guards.placeholders.vault import Value, Vault
from siderail.state.session import MAX_ADDED, StoreFailed, too_many

_SOURCES: dict[Role | None, Position] = {"tool": "tool_result", "assistant": "output"}
"""A history at `input` also holds values that the user never gave."""


class ReversibleGuard(ScanningGuard):
    style: Style | None = None
    """For a permanent mask: `partial` leaves `d•••@example.com` or `•••4242`, and `last4` only the latter."""
    reversible: bool | Some[Text] = False
    """Keep the values for the session, behind placeholders such as `[EMAIL_482139075514]`. True, or a list of kinds."""
    restore: Restore | None = None
    """Where placeholders turn back into their values."""
    keep: Duration = 86400
    """How long the values are kept after the session last masked one."""
    store: Literal["required", "optional"] = "required"
    """With `optional`, a store that fails makes the masks permanent and the check degraded, whatever `on_error`."""
    public: list[Text] = []
    """Kinds that a system prompt may give out. They stay there, and with `reversible` in the session's answers."""

    @classmethod
    def inherit(cls, inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
        """A change that rules out reversing the mask also drops the inherited keys for it."""
        if own.get("action", "mask") != "mask" or own.get("placeholder") or own.get("reversible") is False:
            inherited = {key: value for key, value in inherited.items() if key not in ("reversible", "restore")}
        return inherited | own

    @field_validator("style")
    @classmethod
    def _has_one_look(cls, style: Style | None, info: ValidationInfo) -> Style | None:
        if style and info.data.get("placeholder") is not None:
            raise ValueError("`style` and `placeholder` both say what a mask leaves; remove one")
        return style

    @field_validator("reversible")
    @classmethod
    def _masks(cls, reversible: bool | list[str], info: ValidationInfo) -> bool | list[str]:
        if reversible and info.data.get("action", "mask") != "mask":
            raise ValueError("only a mask can be reversed; add `action: mask`")
        if reversible and info.data.get("placeholder") is not None:
            raise ValueError("a reversible placeholder is its kind and digits; remove `placeholder`")
        return reversible

    @field_validator("restore")
    @classmethod
    def _has_values(cls, restore: Restore | None, info: ValidationInfo) -> Restore | None:
        if restore and not info.data.get("reversible", True):
            raise ValueError("nothing is kept to restore; add `reversible: true`")
        return restore

    @cached_property
    def reversible_kinds(self) -> list[str]:
        chosen = self.kinds if self.reversible is True else self.reversible or ()
        return [kind.upper() for kind in self.kinds if kind in chosen]

    @property
    def restores(self) -> bool:
        return self.blocking and self.restore is not None and bool(self.reversible_kinds)

    @property
    def needs_store(self) -> bool:
        return bool(self.reversible_kinds) or super().needs_store

    @property
    def idle_without_session(self) -> bool:
        return self.window is None

    @property
    def leaves_partial_values(self) -> bool:
        return self.style is not None or (self.restore is not None and self.restore.others == "partial")

    @cached_property
    def time_limit(self) -> float | None:
        """Each round trip to the vault has a deadline of its own."""
        return super().time_limit if self.window or self.action == "approve" else self.timeout

    @property
    def judges_messages_alone(self) -> bool:
        return True

    def tolerates(self, error: BaseException) -> bool:
        return super().tolerates(error) or (self.store == "optional" and isinstance(error, StoreFailed))

    def vault(self, check: Check) -> Vault | None:
        if check.session_data is None or not (self.blocking and self.reversible_kinds):
            return None
        return Vault(check, check.session_data, self.reversible_kinds, self.keep, self.timeout)

    def placeholders(self, check: Check, spans: Sequence[NodeSpan]) -> Awaitable[list[str | None]] | None:
        vault = self.vault(check)
        return self._choose(check, spans, vault) if vault or self.style or (self.public and check.is_chat) else None

    async def _choose(self, check: Check, spans: Sequence[NodeSpan], vault: Vault | None) -> list[str | None]:
        if vault and len(spans) > MAX_ADDED:
            raise too_many("values")
        values, sources, staying = await check.compute(self._read, check, spans)
        given: dict[Value, str] = {}
        if vault:
            public = [values[index] for index in staying if check.position == "input"]
            if self.public and check.position == "output":
                known = await vault.public(value for value in values if value[0].lower() in self.public)
                staying.update(index for index, value in enumerate(values) if value in known)
            masked = ((value, sources[index]) for index, value in enumerate(values) if index not in staying)
            given = await vault.store(masked, public)

        def choose() -> list[str | None]:
            masks = (given.get(value) or self._permanent(*value) for value in values)
            return [None if index in staying else mask for index, mask in enumerate(masks)]

        return await check.compute(choose)

    def _read(self, check: Check, spans: Sequence[NodeSpan]) -> tuple[list[Value], list[Position], set[int]]:
        """Each span's value and source, and which stay: the system prompt's, and those that were just restored."""
        selection = Selection(check.document)
        values = [(span.kind.upper(), selection.text(span)) for span in spans]
        if check.is_chat and check.position == "input":
            roles = chat.roles_of(check.document, [span.node for span in spans])
            staying = {at for at, span in enumerate(spans) if roles[at] == "system" and span.kind in self.public}
            return values, [_SOURCES.get(role, "input") for role in roles], staying
        staying = restoring.just_restored(check, self.restore, spans, values) if self.restore else set()
        return values, [check.position] * len(spans), staying

    def _permanent(self, kind: str, text: str) -> str:
        return partly(text, self.style) if self.style else self.plain_placeholder(kind)

    @cached_property
    def _mentions(self) -> spelling.Mentions:
        return spelling.Mentions(self.reversible_kinds)

    def before(self, check: Check) -> Awaitable[Outcome] | None:
        if not (self.restore and self.restores):
            return None
        if check.position == "tool_call":
            return restoring.for_tool(check, self.restore, self._mentions, self.vault(check))
        return restoring.from_model(check, self.restore, vault) if (vault := self.vault(check)) else None

    def after(self, check: Check) -> Awaitable[Outcome] | None:
        if check.session_data is None or not (self.restore and (vault := self.vault(check))):
            return None
        if check.position == "output":
            return restoring.for_user(check, self.restore, self._mentions, vault, self.name)
        return restoring.from_history(check)

    def stable_length_after(self, text: str, position: Position) -> int:
        return spelling.stable_length(text) if position == "output" and self.restores else len(text)
