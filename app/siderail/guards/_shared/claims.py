"""What the types that compare an answer with the truth have in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar

from siderail.contract import Position
from siderail.detectors.scanner import merge
from siderail.detectors.span import Span
from siderail.engine.check import Check
from siderail.engine.outcome import PASSED, Outcome
from siderail.guards._shared.scanning import ScanningGuard


class ClaimGuard(ScanningGuard):
    """Has no detector of its own, since what counts as a finding depends on the check."""

    default_positions: ClassVar[tuple[Position, ...]] = ("output",)

    def judge(self, check: Check, spans: Callable[[str], Iterable[Span]], reasons: Mapping[str, str]) -> Outcome:
        """Fails if any text has spans, with the reason for each of their kinds."""

        def scan(texts: Sequence[str]) -> dict[int, list[Span]]:
            return {index: found for index, text in enumerate(texts) if (found := merge(spans(text)))}

        hits = self.read(check).find(scan)
        return Outcome(False, "; ".join({reasons[hit.kind]: None for hit in hits}), hits) if hits else PASSED

    def prepare(self) -> None:
        pass

    def settled(self, text: str) -> int | None:
        return None
