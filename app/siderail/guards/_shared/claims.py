"""What the types that compare an answer with the truth have in common."""

from collections.abc import Mapping
from typing import ClassVar

from siderail.contract import Position
from siderail.detectors.scanner import merge
from siderail.engine.check import Check
from siderail.engine.outcome import PASSED, Outcome
from siderail.engine.reading import Scan
from siderail.guards._shared.scanning import ScanningGuard


class ClaimGuard(ScanningGuard):
    """Has no detector of its own, since what counts as a finding depends on the check."""

    default_positions: ClassVar[tuple[Position, ...]] = ("output",)

    def judge(self, check: Check, scan: Scan, reasons: Mapping[str, str]) -> Outcome:
        """Fails if any text has spans, with the reason for each of their kinds."""
        hits = self.read(check).find(lambda texts: {index: merge(spans) for index, spans in scan(texts).items()})
        return Outcome(False, "; ".join({reasons[hit.kind]: None for hit in hits}), hits) if hits else PASSED

    def prepare(self) -> None:
        pass

    def settled(self, text: str) -> int | None:
        return None
