import re
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Self

from siderail.contract import Position
from siderail.detectors.custom.passages import Passages
from siderail.detectors.scan.batching import scan_joined
from siderail.detectors.span import Span, merge
from siderail.detectors.text.regex import Regex, Subject
from siderail.engine.check import Check
from siderail.engine.guard import Guard
from siderail.engine.outcome import PASSED, Outcome
from siderail.guards.base.scanning import ALLOWED_TEXT, Allowed, allowed_passages
from siderail.guards.placeholders.partial import PARTIAL_MASK
from siderail.guards.placeholders.spelling import Mentions

REASON = (
    "an argument holds a mask such as [EMAIL] or [SECRET], whose value the tool cannot get; "
    "leave it out, or tell the user that this step needs the real value"
)


class MaskedValues(Guard):
    """Fails where a call holds one of the policy's masks, or a placeholder that was not restored."""

    default_positions: ClassVar[tuple[Position, ...]] = ("tool_call",)
    exception_list = ALLOWED_TEXT

    allow: list[Allowed] = []
    """Texts, in any letter case, and `{pattern: ...}` items. A mask inside a passage that one matches is excused."""

    _masking: Sequence[Guard] = ()

    def among(self, guards: Sequence[Guard]) -> Self:
        copy = self.changed()
        copy._masking = [guard for guard in guards if guard.action == "mask" and guard.blocking]
        for derived in ("_mentions", "_others"):
            vars(copy).pop(derived, None)
        return copy

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions([kind for guard in self._masking for kind in guard.kinds if _is_plain(guard, kind)])

    @cached_property
    def _others(self) -> Regex | None:
        """Masks of the policy's own design. One without letters, such as `***`, is too common to mean anything."""
        masks = {
            guard.placeholder_for(kind) for guard in self._masking for kind in guard.kinds if not _is_plain(guard, kind)
        }
        patterns = [re.escape(mask) for mask in masks if re.search(r"\w", mask) and re.search(r"[^\w\s]", mask)]
        patterns += [PARTIAL_MASK] * any(guard.leaves_partial_values for guard in self._masking)
        return Regex("|".join(patterns), capture=True) if patterns else None

    @cached_property
    def _passages(self) -> Passages:
        return allowed_passages(self.allow)

    def inspect(self, check: Check) -> Outcome:
        spans = self.read(check).find(self._scan)
        return Outcome(False, REASON, spans) if spans else PASSED

    def _scan(self, texts: Sequence[str]) -> dict[int, list[Span]]:
        found = {
            index: [span for span in spans if self._mentions.read(texts[index][span.start : span.end]).certain]
            for index, spans in self._mentions.scan(texts).items()
        }
        if others := self._others:
            more = scan_joined(texts, lambda text: (Span(*at, "placeholder") for at in others.spans(Subject(text))))
            found |= {index: merge(found.get(index, []) + spans) for index, spans in more.items()}
        if self.allow:
            found = {index: self._passages.outside(texts[index], spans) for index, spans in found.items()}
        return found


def _is_plain(guard: Guard, kind: str) -> bool:
    return guard.placeholder_for(kind) == f"[{kind.upper()}]"
