"""The values behind a session's placeholders: a map for each kind, keyed by digits and by where a value was seen."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from siderail.contract import POSITIONS, Position
from siderail.detectors.destinations import normal_form
from siderail.engine.check import Check
from siderail.guards.placeholders.spelling import DIGITS, Mention, digits_of
from siderail.state.session import HistorySession, Session, from_store

Value = tuple[str, str]
"""A kind in upper case, and a text."""

_RESTORED, _PUBLIC = "restored", "public"


@dataclass
class Stored:
    placeholder: str
    text: str
    seen_at: set[str]


def masked_in_this_check(check: Check) -> dict[str, str]:
    """The value of each placeholder that the check has put into its payload."""
    masked: dict[str, str] = check.run_cache.setdefault(Vault, {})
    return masked


@dataclass
class Vault:
    check: Check
    session: Session
    kinds: Sequence[str]
    keep: float
    deadline: float | None

    async def store(self, values: Iterable[tuple[Value, Position]], public: Iterable[Value]) -> dict[Value, str]:
        """Takes values with where they were seen, and gives each of a reversible kind its placeholder.

        It also renews the session's other values.
        """
        placeholders: dict[Value, str] = {}
        maps: dict[str, dict[str, str]] = {kind: {} for kind in self.kinds}

        def gather() -> dict[str, str]:
            for (kind, text), position in dict.fromkeys(values):
                if kind in self.kinds:
                    digits = digits_of(self.session.digest(f"{kind} {text}"))
                    placeholders[kind, text] = f"[{kind}_{digits}]"
                    maps[kind][f"{digits} {position}"] = text
            return {name: text for (_, text), name in placeholders.items()}

        masked = await self.check.compute(gather)
        if isinstance(self.session, HistorySession):  # it cannot know which of them earlier requests restored
            maps[_RESTORED] = masked
        if keys := dict.fromkeys(map(self._public_key, public), ""):
            maps[_PUBLIC] = keys
        if masked or keys:
            await self.session.add(maps, self.keep, self.deadline)
        masked_in_this_check(self.check).update(masked)
        return placeholders

    async def reveal(self, mentions: Collection[Mention]) -> dict[Mention, Stored]:
        """What the session knows of these mentions."""
        wanted: dict[str, list[str]] = {}
        for kind, digits, _ in mentions:
            for each in ([kind] if kind else self.kinds) if len(digits) == DIGITS else ():
                wanted.setdefault(each, []).extend(f"{digits} {position}" for position in POSITIONS)
        known: dict[str, Stored] = {}
        for kind, entries in (await self.session.lookup(wanted, self.deadline) if wanted else {}).items():
            for key, text in entries.items():
                digits, position = key.split()
                known.setdefault(digits, Stored(f"[{kind}_{digits}]", text, set())).seen_at.add(position)
        found = {mention: known[mention.digits] for mention in mentions if mention.digits in known}
        numbered = [mention for mention in mentions if mention.certain and 0 < len(mention.digits) < 9]
        if numbered and self.check.request.session:
            found |= await self._reveal_numbered(numbered)
        return found

    async def _reveal_numbered(self, mentions: list[Mention]) -> dict[Mention, Stored]:
        """Release 0.1 counted a session's values, as in `[EMAIL_1]`, and kept them in one record."""
        transaction, session = self.check.transaction, self.check.session
        [record] = await from_store(lambda: transaction.read(transaction.name("vault", session)), self.deadline)
        entries = record["entries"] if record else {}
        return {
            mention: Stored(name, entries[name]["value"], set(entries[name]["origins"]))
            for mention in mentions
            if (name := f"[{mention.kind}_{mention.digits}]") in entries
            and record["renewed"] + entries[name]["keep"] > time.time()
        }

    async def note_restored(self, values: Iterable[Stored]) -> None:
        if entries := {value.placeholder: value.text for value in values}:
            await self.session.add({_RESTORED: entries}, self.keep, self.deadline)

    async def restored(self) -> dict[str, str]:
        """The values that a tool or the user got back, by placeholder."""
        return dict((await self.session.lookup({_RESTORED: None}, self.deadline))[_RESTORED])

    async def everything(self) -> dict[str, str]:
        """All values, by placeholder."""
        maps = await self.session.lookup(dict.fromkeys(self.kinds), self.deadline)
        return {f"[{kind}_{key[:DIGITS]}]": text for kind, entries in maps.items() for key, text in entries.items()}

    async def public(self, values: Iterable[Value]) -> set[Value]:
        """The values that the session's system prompt gave, however they were spaced or capitalised there."""
        keys = await self.check.compute(lambda: {value: self._public_key(value) for value in values})
        found = await self.session.lookup({_PUBLIC: set(keys.values())}, self.deadline) if keys else {}
        return {value for value, key in keys.items() if key in found[_PUBLIC]}

    def _public_key(self, value: Value) -> str:
        return self.session.digest(f"public {normal_form(value[1])}").hex()
