from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from siderail.detectors.pii import PiiDetector
from siderail.engine.check import Check
from siderail.engine.outcome import Outcome, found
from siderail.engine.reading import Reading
from siderail.guards._reversible import ReversibleGuard
from siderail.guards._scanning import Allowed, Pattern, allow_list

Entity = Literal[
    "email", "phone", "card", "iban", "ssn", "ip", "national_id", "address", "date_of_birth", "bank_account"
]


class Pii(ReversibleGuard):
    """Fails on personal data."""

    patterns: dict[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")], Pattern] = {}
    """Kinds of your own, each with its regular expression."""
    entities: list[Entity] = ["email", "phone", "card", "iban", "ssn"]
    """What to look for."""
    allow: list[Allowed] = []
    """Exact values, and `{pattern: ...}` items, that are not findings."""

    @field_validator("entities")
    @classmethod
    def _scans_for_something(cls, entities: list[Entity], info: ValidationInfo) -> list[Entity]:
        if not entities and not info.data.get("patterns", True):
            raise ValueError("the guard scans for nothing; name an entity or add `patterns`")
        return entities

    @property
    def kinds(self) -> Sequence[str]:
        return [*self.entities, *self.patterns]

    @cached_property
    def detector(self) -> PiiDetector:
        return PiiDetector(self.entities, self.patterns, allow_list(self.allow))

    def inspect(self, check: Check) -> Outcome:
        reading = self.read(check)
        return found(self.without_restored(check, reading.find(self.detector.scan, self._cues(reading))))

    def _cues(self, reading: Reading) -> dict[int, str]:
        """A key such as `phone` or `order_id` says what its value is, or each item of its list."""
        cues, document = reading.labelled(self.detector.is_cue), reading.document
        for node, cue in list(cues.items()):
            if type(document.values[node]) is list:
                cues.update(dict.fromkeys(document.children[node], cue))
        return cues
