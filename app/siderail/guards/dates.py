from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import cached_property

from siderail.detectors.claims.calendar import Calendar, Order
from siderail.detectors.custom.keywords import KeywordDetector
from siderail.detectors.scan.batching import scan_joined
from siderail.detectors.span import Span
from siderail.engine.check import Check
from siderail.engine.options import Some, Text
from siderail.engine.outcome import Outcome
from siderail.guards.base.claims import ClaimGuard

_EARLIEST_ZONE = timedelta(hours=14)
"""A day is in the future only until it has begun somewhere."""


class Dates(ClaimGuard):
    """Fails where a date does not exist, or is in the future in a sentence about the past."""

    order: Order | None = None
    """How to read 03/04/2026: day first or month first. By default a date passes if either reading does."""
    past_when: Some[Text] | None = None
    """Words that put their sentence in the past, such as `shipped`."""

    @cached_property
    def _calendar(self) -> Calendar:
        return Calendar(self.order)

    @cached_property
    def _past(self) -> KeywordDetector | None:
        return KeywordDetector({"past": self.past_when}) if self.past_when else None

    def prepare(self) -> None:
        _ = self._calendar, self._past, self._allowed

    def inspect(self, check: Check) -> Outcome:
        order = {"dmy": ", and write the day first", "mdy": ", and write the month first", None: ""}[self.order]
        reasons = {
            "impossible_date": f"a date does not exist; check it{order}",
            "future_date": "a date in the future is given for what has already happened; check it",
        }
        return self.judge(check, lambda texts: scan_joined(texts, self._spans), reasons)

    def _spans(self, text: str) -> Iterator[Span]:
        today = (datetime.now(UTC) + _EARLIEST_ZONE).date() if self._past else date.max
        mentions = list(self._calendar.mentions(text, unless_by=today))
        yield from (Span(start, end, "impossible_date") for start, end, exists, _ in mentions if not exists)
        future = [mention for mention in mentions if mention.earliest and mention.earliest > today]
        if future and self._past and (words := self._past.scan([text]).get(0)):
            ends = self._calendar.sentence_ends(text)
            past = {bisect_left(ends, word.start) for word in words}
            yield from (
                Span(start, end, "future_date") for start, end, *_ in future if bisect_left(ends, start) in past
            )
