"""What the types that can use any sequence classifier have in common."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from pydantic import ValidationInfo, field_validator

from siderail.detectors.custom.passages import Passages
from siderail.detectors.span import Span
from siderail.engine.offload import off_loop
from siderail.engine.options import Some, Text
from siderail.engine.outcome import Outcome, found
from siderail.engine.payload.selection import Selection
from siderail.guards.base.models import ModelGuard, locate, merged
from siderail.guards.base.scanning import ALLOWED_TEXT, Allowed, allowed_passages
from siderail.models.classifier import Classifier


class ClassifyingGuard(ModelGuard):
    can_mask: ClassVar[bool] = True
    kind: ClassVar[str]
    exception_list = ALLOWED_TEXT
    """Of its findings."""
    by_sentence: ClassVar[bool]

    labels: Some[Text] | None = None
    """The labels of `model` that count as bad. By default those named so, such as `toxic` or `INJECTION`."""
    allow: list[Allowed] = []
    """Texts, in any letter case, and `{pattern: ...}` items. The passages that they match are not scored."""

    @cached_property
    def passages(self) -> Passages:
        return allowed_passages(self.allow)

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier.load(str(self.model))

    @cached_property
    def _bad(self) -> list[int]:
        return self._classifier.bad_labels(self.labels)

    def load(self) -> None:
        _ = self._bad, self.passages

    async def classify(self, selection: Selection, texts: Sequence[str], threshold: float) -> Outcome:
        judged = await off_loop(lambda: list(map(self.passages.blank, texts))) if self.allow else texts
        scored = await self._classifier.score(judged, self._bad, by_sentence=self.by_sentence)
        spans = {
            texts[index]: [Span(start, end, self.kind) for start, end, score in passages if score >= threshold]
            for index, passages in scored.items()
        }
        highest = max((passage.score for passages in scored.values() for passage in passages), default=0.0)
        return found(merged(selection, locate(selection, spans)) if highest >= threshold else [], highest)

    @field_validator("labels")
    @classmethod
    def _of_a_model(cls, labels: list[str] | None, info: ValidationInfo) -> list[str] | None:
        if labels and (info.data.get("backend") == "llm" or info.data.get("model", "") is None):
            raise ValueError("only a local `model` has labels; name one, or remove the key")
        return labels
