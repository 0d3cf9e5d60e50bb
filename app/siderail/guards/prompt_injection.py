import re
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, Self

from siderail.contract import Position
from siderail.detectors.injection import InjectionModel
from siderail.detectors.injection.extent import widen
from siderail.detectors.span import Span
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.options import Some
from siderail.engine.outcome import Outcome, found
from siderail.engine.payload import chat
from siderail.engine.payload.selection import NodeSpan, Selection
from siderail.formats import Role
from siderail.guards.base.classifying import ClassifyingGuard
from siderail.guards.base.endpoint import Threshold
from siderail.guards.base.models import ModelName, locate, wording
from siderail.guards.judges import judge_injection, transcript
from siderail.guards.support.injection import Excused, NeedsThread, in_thread, passages, screen_at_once

_WORDLESS = re.compile(r"</?\w[^<>]{0,200}>|\W+?|_")


class _Source(NamedTuple):
    selection: Selection
    position: Position
    threshold: float


class PromptInjection(ClassifyingGuard):
    """Fails on text that tries to take the model over.

    A mask removes the injected paragraph, field or element, and blocks a tool's result that holds nothing else.
    """

    default_positions: ClassVar[tuple[Position, ...]] = ("input", "tool_result")
    prefetches: ClassVar[bool] = True
    kind: ClassVar[str] = "injection"
    by_sentence: ClassVar[bool] = False

    roles: Some[Role] | None = ["user", "tool"]
    """In a list of chat messages, whose to read."""
    model: ModelName | None = None
    """A sequence classifier, by hub name or folder, in place of the embedded model."""
    tool_threshold: Threshold | None = None
    """The threshold for tool results, and for tool messages in a chat. By default `threshold`."""
    direct: Literal["mask", "block"] = "mask"
    """With `action: mask`, what happens to an injection in the user's own words. One in a tool's result is removed."""

    def load(self) -> None:
        if self.model:
            super().load()
        else:
            InjectionModel.load()

    @property
    def judges_messages_alone(self) -> bool:
        return not (self.model or self.judge)

    @classmethod
    def inherit(cls, inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
        """An inherited mask becomes a block where a change rules out masking."""
        cannot_mask = own.get("backend") == "llm" or own.get("window") or own.get("scope") == "turn"
        if cannot_mask and inherited.get("action") == "mask":
            inherited = inherited | {"action": "block"}
        return inherited | own

    def among(self, guards: Sequence[Guard]) -> Self:
        copy = self.changed()
        vars(copy)["excused"] = Excused.among(guards, self.passages)
        return copy

    @cached_property
    def excused(self) -> Excused:
        return Excused.among((), self.passages)

    def inspect(self, check: Check) -> Outcome | Awaitable[Outcome]:
        sources = self._sources(check)
        if self.model or self.judge:
            return self._ask(check, sources)

        def embedded() -> Outcome:
            return _together(sources, [self._embedded(check, source) for source in sources])

        try:
            return embedded()
        except NeedsThread:
            return in_thread(embedded)

    def prefetch(self, checks: Sequence[Check]) -> None:
        wanted: dict[Position, list[tuple[Check, Sequence[str]]]] = {}
        for check in () if self.model or self.judge else checks:
            for selection, position, _ in self._sources(check):
                wanted.setdefault(position, []).append((check, selection.distinct()))
        for position, texts in wanted.items():
            screen_at_once(texts, position, self.excused)

    def mask_suffices(self, check: Check, spans: Sequence[NodeSpan]) -> bool:
        if check.position == "tool_result":
            return _leaves_words(Selection(check.document), spans)
        if self.direct == "mask" or check.position != "input":
            return True
        of_tools = _data_nodes(check)
        return all(span.node in of_tools for span in spans)

    def _sources(self, check: Check) -> list[_Source]:
        """What to read, and as what: a tool's message in a chat is still a tool's result."""
        selection, position, for_tools = self.read(check), check.position, self.tool_threshold or self.threshold
        if of_tools := _data_nodes(check):
            nodes = set(range(len(check.document.values))) if selection.nodes is None else selection.nodes
            if of_tools := nodes & of_tools:
                return [
                    _Source(Selection(check.document, nodes - of_tools), position, self.threshold),
                    _Source(Selection(check.document, of_tools), "tool_result", for_tools),
                ]
        return [_Source(selection, position, for_tools if position == "tool_result" else self.threshold)]

    def _embedded(self, check: Check, source: _Source) -> Outcome:
        highest: dict[str, float] = {}

        def scan(texts: Sequence[str]) -> dict[int, list[Span]]:
            spans = {}
            for index, scored in passages(check, texts, source.position, self.excused).items():
                highest[texts[index]] = max(passage.score for passage in scored)
                spans[index] = widen(texts[index], scored, source.threshold)
            return spans

        outcome = found(source.selection.find(scan), max(highest.values(), default=0.0))
        if highest and check.is_chat:
            everywhere = locate(source.selection, {text: [Span(0, len(text), "")] for text in highest})
            outcome.scores = dict(sorted((span.node, highest[source.selection.text(span)]) for span in everywhere))
        return outcome

    async def _ask(self, check: Check, sources: list[_Source]) -> Outcome:
        outcomes = []
        for source in sources:
            outcomes.append(await self._ask_about(check, *source))
            check.partial_outcomes[self.name] = outcomes[0]
        return _together(sources, outcomes)

    async def _ask_about(self, check: Check, selection: Selection, position: Position, threshold: float) -> Outcome:
        if self.judge:
            text = await check.compute(lambda: self.passages.blank(transcript(selection)))
            return await judge_injection(self.judge, text, position, threshold, self.time_limit)
        return await self.classify(selection, wording(selection), threshold)


def excused_in(guards: Sequence[Guard]) -> Excused:
    """For the other guards that ask the model: what the policy's injection guard allows is not doubtful either."""
    return Excused.among(guards, next((guard.passages for guard in guards if isinstance(guard, PromptInjection)), None))


def _data_nodes(check: Check) -> set[int]:
    return check.document.below(chat.data(check.document)) if check.is_chat else set()


def _leaves_words(selection: Selection, spans: Sequence[NodeSpan]) -> bool:
    """Whether a result holds any letter or digit besides these spans."""
    removed = sum(len(_WORDLESS.sub("", selection.text(span))) for span in spans if not span.in_key)
    return len(_WORDLESS.sub("", selection.prose())) > removed


def _together(sources: list[_Source], outcomes: list[Outcome]) -> Outcome:
    if len(outcomes) == 1:
        return outcomes[0]
    first, second = outcomes
    # A judge's metadata are its counts of tokens.
    counts = {key: first.metadata.get(key, 0) + second.metadata.get(key, 0) for key in first.metadata | second.metadata}
    return replace(
        second if first.passed else first,
        spans=sources[0].selection.in_order([*first.spans, *second.spans]),
        score=max(first.score or 0, second.score or 0),
        metadata=counts,
        scores={**first.scores, **second.scores},
    )
