"""The rows that a report points at. Only a bounded part of their text is kept."""

from dataclasses import dataclass, field, replace
from typing import Any

from siderail import jsonio
from siderail.detectors.span import Span
from siderail.evaluation.rows import Row

EXCERPT_LENGTH = 120
CONTEXT_LENGTH = 30


@dataclass(frozen=True)
class Entry:
    file: str
    line: int
    note: str
    text: str | None
    kind: str | None = None
    start: int | None = None
    end: int | None = None


@dataclass
class Listing:
    total: int = 0
    listed: list[Entry] = field(default_factory=list)


@dataclass(frozen=True)
class Lister:
    limit: int = 1000
    quotes: bool = True

    def add(self, listing: Listing, row: Row, note: str, text: str | None = None, span: Span | None = None) -> None:
        if len(listing.listed) >= self.limit:  # avoids building the excerpt
            listing.total += 1
        elif span is None:
            self.keep(listing, Entry(row.file, row.line, note, text or excerpt(as_text(row.payload))))
        else:
            start, end, kind = span
            before, after = row.payload[max(start - CONTEXT_LENGTH, 0) : start], row.payload[end : end + CONTEXT_LENGTH]
            text = f"{before}«{excerpt(row.payload[start:end])}»{after}"
            self.keep(listing, Entry(row.file, row.line, note, text, kind, start, end))

    def keep(self, listing: Listing, entry: Entry) -> None:
        listing.total += 1
        if len(listing.listed) < self.limit:
            listing.listed.append(entry if self.quotes else replace(entry, text=None))


def as_text(payload: Any) -> str:
    return payload if isinstance(payload, str) else jsonio.dumps(payload).decode()


def excerpt(text: str, start: int = 0, length: int = EXCERPT_LENGTH) -> str:
    before, after = "…" if start > 0 else "", "…" if start + length < len(text) else ""
    return before + text[start : start + length] + after
