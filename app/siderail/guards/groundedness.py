from functools import cached_property
from typing import Any, ClassVar

from siderail.contract import Position
from siderail.engine.chat import Role, Scope
from siderail.engine.check import Check
from siderail.engine.document import Document
from siderail.engine.options import Some
from siderail.engine.outcome import Outcome
from siderail.engine.reading import Reading
from siderail.errors import CannotCheck
from siderail.guards._judging import judge_groundedness
from siderail.guards._shared.models import ModelGuard, ModelName
from siderail.models.entailment import Entailment


class Groundedness(ModelGuard):
    """Fails where `context.documents` do not support a sentence of the answer."""

    default_positions: ClassVar[tuple[Position, ...]] = ("output",)

    roles: Some[Role] | None = ["assistant"]
    """In a list of chat messages, whose to read."""
    scope: Scope = "turn"
    """In a list of chat messages, `all` also reads the earlier answers."""
    model: ModelName = "cross-encoder/nli-deberta-v3-xsmall"
    """An entailment (NLI) model, by hub name or folder."""

    @cached_property
    def _entailment(self) -> Entailment:
        return Entailment.load(self.model)

    def load(self) -> None:
        _ = self._entailment

    async def inspect(self, check: Check) -> Outcome:
        answer, documents = await check.compute(
            lambda: (self.read(check).prose(), _texts(check.context.get("documents")))
        )
        if self.judge:
            return await judge_groundedness(self.judge, answer, documents, self.threshold, self.time_limit)
        scores = await self._entailment.unsupported(answer, documents)
        score, unsupported = max(scores, default=0.0), sum(score >= self.threshold for score in scores)
        if not unsupported:
            return Outcome(True, score=score)
        return Outcome(False, f"the documents do not support {unsupported} of {len(scores)} statements", score=score)


def _texts(documents: Any) -> list[str]:
    """An object's text is all its strings and numbers, whatever a retriever calls them, but not its id."""
    items = documents if isinstance(documents, list) else [documents]
    texts = [item if isinstance(item, str) else Reading(Document(item)).prose() for item in items]
    if not any(text.strip() for text in texts):
        raise CannotCheck("bad_input", "the guard needs `context.documents` with their text, and the check has none")
    return texts
