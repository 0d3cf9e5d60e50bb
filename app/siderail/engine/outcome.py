"""What a guard found. What follows from it is the executor's business."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from siderail.engine.reading import Hit

NOTHING: Any = object()
"""No replacement. `None` will not do, since null is a payload."""


@dataclass(slots=True)
class Outcome:
    passed: bool
    reason: str | None = None
    """For the model and the verdict. It names kinds and rules, never a value."""
    hits: Sequence[Hit] = ()
    """What a mask replaces, in the order it is written."""
    score: float | None = None
    replacement: Any = NOTHING
    """A whole new payload, from a guard that masks by other means than hits."""
    metadata: dict[str, Any] = field(default_factory=dict)


PASSED = Outcome(True)


def found(hits: Sequence[Hit], score: float | None = None) -> Outcome:
    """Fails if there are hits, and names their kinds."""
    if not hits:
        return PASSED if score is None else Outcome(True, score=score)
    return Outcome(False, "found " + ", ".join({hit.kind: None for hit in hits}), hits, score)
