from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Any, ClassVar

from siderail.detectors.scan.allow_list import AllowList
from siderail.detectors.secrets import SecretDetector, is_secret_name, is_secret_value
from siderail.detectors.secrets.structure import MARKERS, SAMPLE_KEYS, is_about_secret, is_schema, only_shares_name
from siderail.engine.check import Check
from siderail.engine.outcome import Outcome, found
from siderail.engine.payload.document import Document
from siderail.engine.payload.embedded import Members
from siderail.engine.payload.rewrite import Rewrite
from siderail.engine.payload.selection import NodeSpan, Selection
from siderail.guards.base.scanning import ALLOWED_TEXT, Allowed, ScanningGuard, allow_list


class Secrets(ScanningGuard):
    """Fails on tokens, private keys, passwords, and any value below a key with a secret's name."""

    finds_private_values: ClassVar[bool] = True
    exception_list = ALLOWED_TEXT

    allow: list[Allowed] = []
    """Exact values, and `{pattern: ...}` items, that are not findings."""

    @property
    def kinds(self) -> list[str]:
        return ["secret"]

    @cached_property
    def allowed(self) -> AllowList:
        return allow_list(self.allow)

    @property
    def judges_messages_alone(self) -> bool:
        return True

    @cached_property
    def detector(self) -> SecretDetector:
        return SecretDetector(self.allowed) if self.allow else _plain_detector()

    def inspect(self, check: Check) -> Outcome:
        return found(self.find(self.read(check)))

    def find(self, selection: Selection) -> list[NodeSpan]:
        spans = selection.find(self.detector.scan)
        document = selection.document
        if len(document.values) == 1:
            return spans
        holders = [*_holding(document, selection.labelled(is_secret_name)), *_marked(document)]
        if not holders:
            return spans
        below = document.below(holders)
        whole = {
            node: NodeSpan(node, False, 0, len(text), "secret")
            for node, text in selection.texts.items()
            if node in below and is_secret_value(text) and text not in self.allowed
            if not is_about_secret(text, str(document.names[node]))
        }
        return selection.in_order([*whole.values(), *(span for span in spans if span.in_key or span.node not in whole)])


def _holding(document: Document, named: Mapping[int, str]) -> Iterator[int]:
    """Of the nodes with a secret's name, those that hold a secret."""

    def members(node: int) -> dict[str, Any]:
        return document.members(node) if type(document.values[node]) in (dict, Members) else {}

    for node, name in named.items():
        parent = document.parents[node]
        inside, within = members(node), str(document.names[parent])
        if is_schema(inside, within):
            yield from (part for part in document.below([node]) if document.names[part] in SAMPLE_KEYS)
        elif not only_shares_name(name, inside or document.values[node], members(parent), within):
            yield node


def _marked(document: Document) -> Iterator[int]:
    """The members that only a sibling marks as secret, as in AWS Systems Manager and Kubernetes."""
    if not MARKERS.keys().isdisjoint(document.texts.values()):
        for node, text in document.texts.items():
            if text in MARKERS and document.names[node] in ("Type", "type", "kind"):
                siblings = document.children[document.parents[node]]
                yield from (sibling for sibling in siblings if document.names[sibling] in MARKERS[text])


@cache
def _plain_detector() -> SecretDetector:
    """Most policies have several of these guards, and they can share their automata."""
    return SecretDetector(AllowList())


def redact(payload: Any) -> Any:
    """The payload with its secrets masked."""
    guard, document = Secrets(name="redact", type="secrets"), Document(payload)
    spans = guard.find(Selection(document))
    return (
        Rewrite(document, spans, [guard.placeholder_for(span.kind) for span in spans]).payload() if spans else payload
    )
