"""Searches the record, and verifies its chain."""

import asyncio
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Annotated, Any

import orjson
from pydantic import BeforeValidator

from siderail.contract import Answer, Decision, Position
from siderail.telemetry.record import entries
from siderail.telemetry.record.entries import Entry
from siderail.telemetry.record.storage import Storage

SEARCH_SECONDS = 3.0
"""After this long, a search returns what it has found and a cursor."""
MAX_PROBLEMS = 100

_ID = re.compile(r"[0-9a-f]{20}")
_EXACT = "caller", "revision", "position", "tool", "session", "decision", "approval", "event", "reviewer", "request"
_MOST_SEVERE_FIRST = ("block", "pending", "reask", "allow")

Moment = Annotated[datetime | None, BeforeValidator(lambda text: text and datetime.fromisoformat(text))]


@dataclass
class Filter:
    """An entry must match all that is given."""

    id: str | None = None
    """A verdict's id, or the proxy's `X-Siderail-Id`."""
    request: str | None = None
    caller: str | None = None
    policy: str | None = None
    revision: str | None = None
    position: Position | None = None
    tool: str | None = None
    session: str | None = None
    decision: Decision | None = None
    approval: str | None = None
    event: str | None = None
    reviewer: str | None = None
    guard: str | None = None
    """One that failed or could not run."""
    q: str | None = None
    """An id, guard, kind of finding, session, caller, tool or event: whole, in any letter case."""
    since: Moment = None
    until: Moment = None

    def needles(self) -> list[bytes]:
        """What a matching line must hold, in lower case. Most lines are ruled out by these, and never parsed."""
        wanted = [getattr(self, item.name) for item in fields(self)]
        return [orjson.dumps(text).lower() for text in wanted if isinstance(text, str) and text and text.isascii()]

    def matches(self, entry: Entry) -> bool:
        ids, flagged = (entry["id"], entry.get("request")), entries.flagged(entry)
        guards = [result["name"].casefold() for result in flagged]
        if (self.id and self.id not in ids) or (self.guard and self.guard.casefold() not in guards):
            return False
        if any((wanted := getattr(self, name)) and wanted != entry.get(name) for name in _EXACT):
            return False
        if self.policy and self.policy.casefold() != (entry.get("policy") or "").casefold():
            return False
        if self.since or self.until:
            at = datetime.fromisoformat(entry["time"])
            if not _aware(self.since or at) <= at <= _aware(self.until or at):
                return False
        if not self.q:
            return True
        kinds = [finding["kind"] for result in flagged for finding in result["findings"]]
        names = [*ids, *guards, *kinds, *map(entry.get, ("session", "caller", "tool", "event", "approval", "reviewer"))]
        return self.q.casefold() in [name.casefold() for name in names if name]


@dataclass
class Page(Answer):
    records: list[dict[str, Any]]
    """Newest first."""
    next: str | None = None
    """Send it as `cursor` for older entries. It can come with a short or empty page, after a long search."""


@dataclass
class Verification(Answer):
    intact: bool = True
    entries: int = 0
    blocks: int = 0
    last_block: int = 0
    link: str = ""
    """The keyed hash of the last block. Kept elsewhere, it shows a later rollback."""
    problems: list[str] = field(default_factory=list)


class Reader:
    """Every method raises `CannotCheck` or `TimeoutError` when the store fails."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    async def search(
        self,
        wanted: Filter,
        limit: int = 100,
        cursor: str | None = None,
        *,
        after: int = 0,
        only: Callable[[Entry], bool] = lambda entry: True,
    ) -> Page:
        """`after` leaves out the blocks up to that number, and `only` the entries that it does not take."""
        if not self._storage.exists:
            return Page([])
        chain, needles, found = await self._storage.chain(), wanted.needles(), _Merged()
        start, skipped = map(int, cursor.split(".")) if cursor else (None, 0)
        id_ = wanted.id or wanted.request or (wanted.q.lower() if wanted.q and _ID.fullmatch(wanted.q.lower()) else "")
        oldest = max(time.time() - self._storage.lifetime, _aware(wanted.since).timestamp() if wanted.since else 0)
        deadline, searched = time.monotonic() + SEARCH_SECONDS, False
        async for block in self._storage.walk(start, backwards=True, id_=id_, page=8 if not needles else 32):
            if block.number <= after or (id_ in found and found[id_]["event"] != "late_result"):
                break
            await asyncio.sleep(0)  # let checks in
            if time.monotonic() > deadline and not id_ and searched:
                return Page(found.entries(), f"{block.number}.0")
            searched = True
            if (text := chain.open(block)) is None:
                continue
            if block.header.time < oldest - 60:  # pods' clocks differ a little
                break
            for place, line in _newest_first(text, needles, skipped if block.number == start else 0):
                if wanted.matches(entry := entries.decode(line, chain.digest)) and only(entry):
                    if len(found) == limit and entry["id"] not in found:
                        return Page(found.entries(), f"{block.number}.{place}")
                    found.add(entry)
        return Page(found.entries())

    async def newest(self) -> int:
        """The number of the last block."""
        block = await anext(self._storage.walk(backwards=True, page=1), None) if self._storage.exists else None
        return block.number if block else 0

    async def get(self, id_: str) -> Entry | None:
        """For a proxied request whose first check has no entry, its most severe check. `checks` lists them all."""
        found = (await self.search(Filter(id=id_), 1000)).records if id_.isascii() and id_ else []
        of_request = [entry for entry in found if entry.get("request") == id_]
        deciding = min(of_request, key=lambda entry: _MOST_SEVERE_FIRST.index(entry["decision"]), default=None)
        entry = next((entry for entry in found if entry["id"] == id_), deciding)
        return {**entry, "checks": [each["id"] for each in of_request]} if entry and of_request else entry

    async def verify(self) -> Verification:
        from siderail.telemetry.record.chain import NO_LINK

        report = Verification()
        if not self._storage.exists:
            return report

        def problem(text: str) -> None:
            report.intact = False
            if len(report.problems) < MAX_PROBLEMS:
                report.problems.append(text)

        async def gap(first: int, last: int) -> None:
            """Unless the blocks were trimmed, which can happen while this runs."""
            now = chain.check(await self._storage.blocks.head())
            if (first := max(first, now.first if now else 1)) <= last:
                problem(f"block {first} is missing" if first == last else f"blocks {first} to {last} are missing")

        chain, signed = await self._storage.chain(), await self._storage.blocks.head()
        head, link = chain.check(signed), NO_LINK
        async for block in self._storage.walk():
            text = chain.open(block)
            if block.number != report.last_block + 1:
                await gap(report.last_block + 1, block.number - 1)
            elif text is not None and block.header.previous != link:
                problem(f"block {block.number} was not written after the block that stands before it")
            if text is None:
                problem(f"block {block.number} was edited or moved, or is under another key")
            report.entries += (text or b"").count(b"\n")
            report.blocks, report.last_block, link = report.blocks + 1, block.number, chain.link(block)
            if head and block.number == head.last and link != head.link and text is not None:
                problem(f"block {block.number} is not the one that the head names")
        now = chain.check(await self._storage.blocks.head())
        if now is None and (signed or report.blocks):
            problem("the head is missing or was edited, so the newest blocks may have been removed")
        elif now and now.last < report.last_block:
            problem("the head was replaced by an older one")
        elif head:
            await gap(report.last_block + 1, head.last)
        report.link = link.hex()
        return report


class _Merged(dict[str, Entry]):
    """By id. The results of guards that finished after the verdict are added to their check's entry."""

    def add(self, entry: Entry) -> None:
        if (other := self.get(entry["id"])) and other["event"] != entry["event"] == "check":
            entry["results"] += other["results"]
        elif other and entry["event"] == "late_result":
            entry = {**other, "results": other["results"] + entry["results"]}
        self[entry["id"]] = entry

    def entries(self) -> list[Entry]:
        return sorted(self.values(), key=lambda entry: datetime.fromisoformat(entry["time"]), reverse=True)


def _newest_first(text: bytes, needles: list[bytes], skipped: int) -> Iterator[tuple[int, bytes]]:
    """The lines that hold all the needles, each with the number of newer lines."""
    lowered = text.lower() if needles else text
    if all(needle in lowered for needle in needles):
        pairs = zip(reversed(text.splitlines()), reversed(lowered.splitlines()), strict=True)
        for place, (line, lower) in enumerate(pairs):
            if place >= skipped and all(needle in lower for needle in needles):
                yield place, line


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
