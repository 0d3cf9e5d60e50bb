import re
from collections.abc import Awaitable, Sequence
from functools import cached_property
from typing import Self

from pydantic import field_validator, model_validator

from siderail.detectors.links.detector import KIND, LinkDetector
from siderail.detectors.links.hosts import HostList, Hosts
from siderail.detectors.links.prose import refuses_argument
from siderail.engine.check import Check
from siderail.engine.options import Some, Text
from siderail.engine.outcome import PASSED, Outcome
from siderail.engine.payload.selection import NodeSpan, Selection
from siderail.guards.base.arguments import quoted
from siderail.guards.base.scanning import ScanningGuard

_ADDRESS_KEY = re.compile(
    r"(?:(?:\A|[_-])(?i:ur[li]|host(?:name)?|endpoint|href|link|website|webhook)|U(?:r[li]|R[LI])|Host)s?\Z"
)
_DOTTED = re.compile(r"[^\s@/]+\.[^\s@.]+(?:/\S*)?")


class Urls(ScanningGuard):
    """Fails where a URL's parsed host is not allowed. A mask removes the link or image, and a link's words stay."""

    exception_list = "allow", "THE HOST"

    allow: list[Text] | None = None
    """The only hosts that may be linked: `example.com`, `*.example.com` or `10.0.0.0/8`. An empty list allows none."""
    deny: Some[Text] | None = None
    """Hosts that may not be linked, even if `allow` covers them."""

    @field_validator("allow", mode="before", json_schema_input_type=list[str] | str | None)
    @classmethod
    def _one_is_a_list(cls, allow: object) -> object:
        return [allow] if isinstance(allow, str) else allow

    @field_validator("allow", "deny")
    @classmethod
    def _are_hosts(cls, entries: list[str] | None) -> list[str] | None:
        HostList(entries or ())
        return entries

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if self.allow is None and self.deny is None:
            raise ValueError("no host is named; give `allow`, `deny` or both")
        return self

    @cached_property
    def detector(self) -> LinkDetector:
        return LinkDetector(Hosts(self.allow, self.deny))

    def inspect(self, check: Check) -> Outcome:
        selection = self.read(check)
        spans = selection.find(self.detector.scan)
        if check.position == "tool_call" and (whole := self._arguments(selection)):
            spans = [span for span in spans if span.in_key or span.node not in whole]
            spans = selection.in_order(
                spans + [NodeSpan(node, False, 0, len(selection.texts[node]), KIND) for node in whole]
            )
        if not spans:
            return PASSED
        advice = f"use only {quoted(self.allow)}" if self.allow else "leave it out"
        return Outcome(False, f"found a url that is not allowed; {advice}", spans)

    def _arguments(self, selection: Selection) -> set[int]:
        """The values that are, as a whole, an address that is not allowed."""
        document, refused = selection.document, set()
        for node, text in selection.texts.items():
            name = document.names[node]
            name = document.names[document.parents[node]] if isinstance(name, int) else name
            is_address = _ADDRESS_KEY.search(str(name)[-20:]) or (self.fields and _DOTTED.fullmatch(text[:2000]))
            if refuses_argument(text, self.detector.hosts, bool(is_address)):
                refused.add(node)
        return refused

    def placeholders(self, check: Check, spans: Sequence[NodeSpan]) -> Awaitable[Sequence[str]]:
        document, placeholder = check.document, self.placeholder_for(KIND)

        def replacement(span: NodeSpan) -> str:
            text = str(document.names[span.node]) if span.in_key else document.texts[span.node]
            return self.detector.replacement(text, span.start, span.end, placeholder)

        return check.compute(lambda: list(map(replacement, spans)))
