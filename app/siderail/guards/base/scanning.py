"""What the types that run a detector over the payload's text have in common."""

from collections.abc import Awaitable, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Discriminator, Tag

from siderail.detectors.custom.passages import Passages
from siderail.detectors.scan.allow_list import AllowList
from siderail.detectors.span import Detector, Span
from siderail.detectors.text.regex_syntax import checked
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.options import Options, Text
from siderail.engine.outcome import Outcome
from siderail.engine.payload.selection import NodeSpan, Scan, Selection


def _compiles(pattern: str) -> str:
    checked(pattern)
    return pattern


Pattern = Annotated[Text, AfterValidator(_compiles)]
"""A regular expression that RE2 takes."""


class AllowPattern(Options):
    pattern: Pattern
    """A regular expression, in RE2's syntax."""


def _form(entry: Any) -> str:
    return "(pattern)" if isinstance(entry, dict | AllowPattern) else "(value)"


Allowed = Annotated[Annotated[Text, Tag("(value)")] | Annotated[AllowPattern, Tag("(pattern)")], Discriminator(_form)]
ALLOWED_TEXT = "allow", "THE EXACT TEXT THAT IS FINE"


def _split(entries: Sequence[Allowed]) -> tuple[list[str], list[str]]:
    return [e for e in entries if isinstance(e, str)], [e.pattern for e in entries if not isinstance(e, str)]


def allow_list(entries: Sequence[Allowed]) -> AllowList:
    """The entries as whole values."""
    return AllowList(*_split(entries))


def allowed_passages(entries: Sequence[Allowed]) -> Passages:
    """The entries as passages of a longer text."""
    return Passages(*_split(entries))


class ScanningGuard(Guard):
    can_mask: ClassVar[bool] = True

    placeholder: str | None = None
    """What a mask leaves in place of a finding, with `{kind}` for its kind. By default `[{kind}]`."""

    @cached_property
    def detector(self) -> Detector:
        raise NotImplementedError

    def prepare(self) -> None:
        _ = self.detector

    def inspect(self, check: Check) -> Outcome | Awaitable[Outcome]:
        return self.conclude(self.read(check).find(self.detector.scan))

    def placeholder_for(self, kind: str) -> str:
        if self.placeholder is None:
            return super().placeholder_for(kind)
        return self.placeholder.replace("{kind}", kind.upper())

    def stable_length(self, text: str) -> int | None:
        return self.detector.stable_length(text)


class PassageGuard(ScanningGuard):
    """A type whose findings are ordinary words, so that the words around one can excuse it.

    `pii` and `secrets` take whole values only: a pattern such as `.*@example.com` must not excuse a card before it.
    """

    exception_list = ALLOWED_TEXT

    allow: list[Allowed] = []
    """Texts, in any letter case, and `{pattern: ...}` items. A finding inside a passage that one matches is excused."""

    @cached_property
    def _allowed(self) -> tuple[AllowList, Passages]:
        return allow_list(self.allow), allowed_passages(self.allow)

    def prepare(self) -> None:
        _ = self.detector, self._allowed

    def inspect(self, check: Check) -> Outcome | Awaitable[Outcome]:
        return self.conclude(self.find(self.read(check), self.detector.scan))

    def find(self, selection: Selection, scan: Scan) -> list[NodeSpan]:
        """What `scan` finds and `allow` does not excuse."""
        if not self.allow:
            return selection.find(scan)
        values, passages = self._allowed

        def unexcused(text: str, spans: Sequence[Span]) -> list[Span]:
            return [span for span in passages.outside(text, spans) if text[span.start : span.end] not in values]

        return selection.find(lambda texts: {at: unexcused(texts[at], spans) for at, spans in scan(texts).items()})

    def stable_length(self, text: str) -> int | None:
        cut = self.detector.stable_length(text)
        return self._allowed[1].stable_length(text, cut, self.detector.scan) if self.allow else cut
