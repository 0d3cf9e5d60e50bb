from collections.abc import Awaitable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self, get_args

from pydantic import Field, ValidationInfo, field_validator, model_validator

from siderail.detectors.pii import PiiDetector
from siderail.engine.check import Check
from siderail.engine.guard import SERVICE_TIMEOUT
from siderail.engine.options import did_you_mean
from siderail.engine.outcome import Outcome, found
from siderail.engine.payload.selection import NodeSpan, Selection
from siderail.guards.base.models import ModelName, merged
from siderail.guards.base.scanning import ALLOWED_TEXT, Allowed, Pattern, allow_list
from siderail.guards.placeholders.reversible import ReversibleGuard

if TYPE_CHECKING:
    from siderail.guards.support.names import Names

Entity = Literal[
    "email", "phone", "card", "iban", "ssn", "ip", "national_id", "address", "date_of_birth", "bank_account",
    "person", "location", "organization",
]  # fmt: skip
_PARTS = frozenset({"number", "value", "home", "work", "office", "primary", "e164"})
_NEED_A_MODEL = ("person", "location", "organization")


class Pii(ReversibleGuard):
    """Fails on personal data."""

    finds_private_values: ClassVar[bool] = True
    exception_list = ALLOWED_TEXT

    patterns: dict[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")], Pattern] = {}
    """Kinds of your own, each with its regular expression."""
    entities: list[Entity] = ["email", "phone", "card", "iban", "ssn"]
    """What to look for. `person`, `location` and `organization` need a local model, and the rest only rules."""
    allow: list[Allowed] = []
    """Exact values, and `{pattern: ...}` items, that are not findings."""
    model: ModelName = "dslim/bert-base-NER"
    """The token classifier for names, by hub name or folder."""

    @field_validator("entities")
    @classmethod
    def _scans_for_something(cls, entities: list[Entity], info: ValidationInfo) -> list[Entity]:
        if not entities and not info.data.get("patterns", True):
            raise ValueError("the guard scans for nothing; name an entity or add `patterns`")
        return entities

    @model_validator(mode="after")
    def _names_kinds(self) -> Self:
        """A kind need not be among the `entities`, since a policy may narrow those and inherit the rest."""
        known = {*get_args(Entity), *self.patterns}
        for kind in [*(self.reversible if isinstance(self.reversible, list) else ()), *self.public]:
            if kind not in known:
                raise ValueError(f"there is no kind `{kind}`; {did_you_mean(kind, known)}")
        return self

    @field_validator("model")
    @classmethod
    def _has_work(cls, model: str, info: ValidationInfo) -> str:
        if set(info.data.get("entities", _NEED_A_MODEL)).isdisjoint(_NEED_A_MODEL):
            raise ValueError("no entity needs a model; add `person`, `location` or `organization` to `entities`")
        return model

    @property
    def kinds(self) -> Sequence[str]:
        return [*self.entities, *self.patterns]

    @cached_property
    def _finds_names(self) -> bool:
        return not set(self.entities).isdisjoint(_NEED_A_MODEL)

    @property
    def local_model(self) -> str | None:
        return self.model if self._finds_names else None

    @cached_property
    def time_limit(self) -> float | None:
        return (self.timeout or SERVICE_TIMEOUT) if self.local_model else super().time_limit

    @cached_property
    def detector(self) -> PiiDetector:
        by_rules = [entity for entity in self.entities if entity not in _NEED_A_MODEL]
        return PiiDetector(by_rules, self.patterns, allow_list(self.allow))

    @cached_property
    def _names(self) -> "Names":
        from siderail.guards.support.names import Names  # which brings numpy

        return Names(self.model, [kind for kind in _NEED_A_MODEL if kind in self.entities], allow_list(self.allow))

    def prepare(self) -> None:
        super().prepare()
        if self.local_model:
            _ = self._names

    @property
    def judges_messages_alone(self) -> bool:
        # With the model down, the rules' findings must cover the whole chat and not only its new messages.
        return not self._finds_names

    def stable_length(self, text: str) -> int | None:
        # Any later word can change what the model makes of an earlier one.
        return None if self._finds_names else super().stable_length(text)

    def inspect(self, check: Check) -> Outcome | Awaitable[Outcome]:
        selection = self.read(check)
        spans = selection.find(self.detector.scan, cues := self._cues(selection))
        if cues and self.patterns:  # An anchored pattern needs the value without its label.
            own = [span for span in selection.find(self.detector.scan) if span.kind in self.patterns]
            spans = merged(selection, spans + own)
        outcome = found(spans)
        if not self._finds_names:
            return outcome
        check.partial_outcomes[self.name] = outcome
        return self._with_names(check, selection, spans)

    async def _with_names(self, check: Check, selection: Selection, spans: list[NodeSpan]) -> Outcome:
        names = await self._names.find(check, selection)
        return found(await check.compute(merged, selection, spans + names))

    def _cues(self, selection: Selection) -> dict[int, str]:
        """A key such as `phone` or `order_id` says what its value is, or each item of its list."""
        if len((document := selection.document).values) == 1:
            return {}
        cues = selection.labelled(self.detector.is_cue)
        for node, cue in [(node, cues[node]) for node in cues if node in document.children]:
            if type(document.values[node]) is list:
                cues.update(dict.fromkeys(document.children[node], cue))
            else:  # `phone: {number: ...}`, but not `phone: {verified_at: ...}`
                parts = ((part, document.names[part]) for part in document.children[node])
                cues.update({part: f"{cue} {name}" for part, name in parts if name in _PARTS})
        return cues
