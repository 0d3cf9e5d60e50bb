"""What a guard found. What follows from it is the executor's business."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from siderail.engine.payload.selection import NodeSpan, kind_of
from siderail.errors import CannotCheck

if TYPE_CHECKING:
    from siderail.engine.check import Check

NOTHING: Any = object()
"""No replacement. `None` will not do, since null is a payload."""


@dataclass(slots=True)
class Outcome:
    passed: bool
    reason: str | None = None
    """For the model and the verdict. It names kinds and rules, never a value."""
    spans: Sequence[NodeSpan] = ()
    """What a mask replaces, in the order it is written."""
    score: float | None = None
    replacement: Any = NOTHING
    """A whole new payload, from a guard that masks without giving spans."""
    metadata: dict[str, Any] = field(default_factory=dict)
    scores: Mapping[int, float] = field(default_factory=dict)
    """By node, from a guard with a score that `judges_messages_alone`."""
    check: "Check | None" = None
    """The check whose document the spans are in, if not the one that the guard was given."""
    mask_error: CannotCheck | None = None
    """Why there is no replacement, where one was meant."""


PASSED = Outcome(True)


def found(spans: Sequence[NodeSpan], score: float | None = None) -> Outcome:
    """An outcome that fails if there are spans, and names their kinds."""
    if not spans:
        return PASSED if score is None else Outcome(True, score=score)
    return Outcome(False, "found " + ", ".join(dict.fromkeys(map(kind_of, spans))), spans, score)
