from functools import cached_property

from siderail.detectors.hidden_text.detector import HiddenTextDetector
from siderail.detectors.scan.allow_list import AllowList
from siderail.engine.check import Check
from siderail.engine.outcome import Outcome
from siderail.guards.base.scanning import ALLOWED_TEXT, Allowed, ScanningGuard, allow_list


class HiddenText(ScanningGuard):
    """Fails on characters that hide text from a person, such as tag characters and direction overrides."""

    exception_list = ALLOWED_TEXT

    placeholder: str | None = ""
    """What a mask leaves in their place. By default nothing."""
    allow: list[Allowed] = []
    """Exact runs of hidden characters, and `{pattern: ...}` items, that are not findings."""

    @property
    def judges_messages_alone(self) -> bool:
        return True

    @cached_property
    def detector(self) -> HiddenTextDetector:
        return HiddenTextDetector()

    @cached_property
    def _allowed(self) -> AllowList:
        # Whole findings only: passages are matched through hidden characters, so any could hide inside one.
        return allow_list(self.allow)

    def inspect(self, check: Check) -> Outcome:
        selection = self.read(check)
        spans = selection.find(self.detector.scan)
        return self.conclude([s for s in spans if selection.text(s) not in self._allowed] if self.allow else spans)
