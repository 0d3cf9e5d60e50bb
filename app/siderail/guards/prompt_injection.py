from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from siderail.contract import Position
from siderail.detectors.injection.model import InjectionModel, Passage
from siderail.detectors.span import Span
from siderail.engine.chat import Role, is_chat
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.options import Some
from siderail.engine.outcome import Outcome, found
from siderail.engine.reading import Reading

Threshold = Annotated[float, Field(gt=0, le=1)]


class PromptInjection(Guard):
    """Fails on text that tries to take the model over: an override, or an instruction planted in data."""

    default_positions: ClassVar[tuple[Position, ...]] = ("input", "tool_result")
    can_mask: ClassVar[bool] = True

    roles: Some[Role] | None = ["user", "tool"]
    """In a list of chat messages, whose to read."""
    threshold: Threshold = 0.5
    """It fails at or above this score."""
    tool_threshold: Threshold | None = None
    """The threshold for tool results, and for tool messages in a chat. By default `threshold`."""

    def prepare(self) -> None:
        InjectionModel.load()

    def placeholder_for(self, kind: str) -> str:
        return "[INJECTION]"

    def inspect(self, check: Check) -> Outcome:
        hits, scores = [], [0.0]
        for reading, position in self._sources(check):
            threshold = (position == "tool_result" and self.tool_threshold) or self.threshold

            def scan(texts: Sequence[str], at: Position = position, least: float = threshold) -> dict[int, list[Span]]:
                scored = _scored(check, texts, at)
                scores.extend(passage.score for passages in scored.values() for passage in passages)
                return {
                    index: [Span(start, end, "injection") for start, end, score in passages if score >= least]
                    for index, passages in scored.items()
                }

            hits += reading.find(scan)
        return found(reading.in_order(hits), max(scores))

    def _sources(self, check: Check) -> list[tuple[Reading, Position]]:
        """What to read, and as what: a tool's message in a chat is still a tool's result."""
        reading = self.read(check)
        if not is_chat(check.payload, check.position):
            return [(reading, check.position)]
        nodes = set(range(len(check.document.values))) if reading.nodes is None else reading.nodes
        # Naming no role selects the messages whose role cannot be told.
        of_tools = nodes & (check.read(roles=["tool"]).nodes or set()) - (check.read(roles=[]).nodes or set())
        if not of_tools:
            return [(reading, check.position)]
        document = check.document
        return [(Reading(document, nodes - of_tools), check.position), (Reading(document, of_tools), "tool_result")]


def _scored(check: Check, texts: Sequence[str], position: Position) -> dict[int, list[Passage]]:
    """Guards that differ only in their thresholds score a payload once."""
    key = (InjectionModel, position, *texts)
    scored: dict[int, list[Passage]] | None = check.notes.get(key)
    if scored is None:
        scored = check.notes[key] = InjectionModel.load().score(texts, position)
    return scored
