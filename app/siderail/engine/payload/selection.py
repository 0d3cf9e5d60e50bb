"""The part of a document that a guard reads, and the way from a detector's spans back to it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress, count, islice, pairwise, starmap
from operator import itemgetter, le
from typing import NamedTuple

from propcache import cached_property

from siderail.detectors.span import Span
from siderail.engine.payload.document import ROOT, Document
from siderail.engine.payload.masks import outside_masks
from siderail.formats.shapes import LABELS

Scan = Callable[[Sequence[str]], Mapping[int, Sequence[Span]]]

BATCH = 20_000
"""Texts in one scan. More would take much memory, and one long call into C would hold up the event loop."""

_PAIR_NAMES = frozenset({"name", "Name", "key", "Key", "header", "label", "field", "ParameterKey"})
_FIRST_HALVES = _PAIR_NAMES | {0}
_LONGEST_LABEL = 200
_WIDEST_PAIR = 32  # members of an object that is a name and a value
_PAIR_VALUES = frozenset({"value", "Value", "values", "Values", "val", "ParameterValue"})
# A list of two field names is not a name and its value.
_NAME_LISTS = frozenset({"required", "enum", "fields", "columns", "keys", "scopes", "tags", "keywords"})


class NodeSpan(NamedTuple):
    """A span of one node's text, or of its key."""

    node: int
    in_key: bool
    start: int
    end: int
    kind: str


kind_of = itemgetter(4)
_new = tuple.__new__  # at half the cost of calling a named tuple's class


class Selection:
    def __init__(self, document: Document, nodes: set[int] | None = None, *, with_fixed: bool = False) -> None:
        """Text that must not be edited is left out, unless a guard that edits nothing asks for it."""
        self.document = document
        self.nodes = nodes
        """None for the whole document."""
        self.texts = document.texts
        """The strings and numbers that are read, by node."""
        self.keys = document.keys
        if nodes is not None:
            self.texts = {node: document.texts[node] for node in sorted(nodes) if node in document.texts}
            self.keys = [key for _, key in self._keyed()]
        if document.fixed and not with_fixed:
            self.texts = {node: text for node, text in self.texts.items() if node not in document.fixed}

    def _keyed(self) -> Iterable[tuple[int, str]]:
        """The members whose keys are read: those of the objects that are."""
        names, parents = self.document.names, self.document.parents
        nodes = self.nodes
        members = range(len(names)) if nodes is None else (n for n in sorted(nodes) if parents[n] in nodes)
        return ((node, name) for node in members if isinstance(name := names[node], str))

    def text(self, span: NodeSpan) -> str:
        """The value that a span covers."""
        whole = str(self.document.names[span.node]) if span.in_key else self.document.texts[span.node]
        return whole[span.start : span.end]

    def distinct(self) -> list[str]:
        """What `find` scans, where nothing is labelled and one batch will do."""
        return list(dict.fromkeys([*self.texts.values(), *self.keys]))

    def find(self, scan: Scan, labels: Mapping[int, str] | None = None, *, in_batches: bool = True) -> list[NodeSpan]:
        """Scan the distinct texts, a batch at a time. A labelled value is scanned as `label: value`."""
        texts = self.texts
        if len(self.document.values) == 1:  # one string
            whole = scan([texts[ROOT]]).get(0, ()) if texts else ()
            return [_new(NodeSpan, (ROOT, False, *span)) for span in outside_masks(texts[ROOT], whole)] if whole else []
        if len(texts) + len(self.keys) <= BATCH or not in_batches:
            return self.in_order(self._find(scan, texts, self.keys, self._keyed, labels or {}))
        spans: list[NodeSpan] = []
        for some in _batches(texts.items()):
            spans += self._find(scan, some, (), dict[int, str]().items, labels or {})
        for some in _batches(self._keyed()):
            spans += self._find(scan, {}, some.values(), some.items, {})
        return self.in_order(spans)

    @staticmethod
    def _find(
        scan: Scan,
        texts: Mapping[int, str],
        keys: Collection[str],
        keyed: Callable[[], Iterable[tuple[int, str]]],
        labels: Mapping[int, str],
    ) -> list[NodeSpan]:
        labelled = {node: f"{labels[node]}: {text}" for node, text in texts.items() if node in labels} if labels else {}
        distinct = list(dict.fromkeys([*texts.values(), *keys, *labelled.values()]))
        found = {distinct[at]: outside_masks(distinct[at], spans) for at, spans in scan(distinct).items() if spans}
        if not found:
            return []
        spans = [
            NodeSpan(node, False, start, end, kind)
            for node, text in texts.items()
            if text in found and node not in labelled
            for start, end, kind in found[text]
        ]
        for node, text in labelled.items():
            shift = len(text) - len(texts[node])
            shifted = ((max(start - shift, 0), end - shift, kind) for start, end, kind in found.get(text, ()))
            spans += [NodeSpan(node, False, start, end, kind) for start, end, kind in shifted if end > 0]
        if not found.keys().isdisjoint(keys):
            spans += [NodeSpan(node, True, *span) for node, key in keyed() for span in found.get(key, ())]
        return spans

    def in_order(self, spans: list[NodeSpan]) -> list[NodeSpan]:
        """Sorted as they are written."""
        if len(spans) < 2:
            return spans
        ranks = self.document.ranks

        def place(span: NodeSpan) -> int:
            return (2 * ranks[span.node] - span.in_key) << 32 | span.start

        is_sorted = len(spans) > BATCH and all(starmap(le, pairwise(map(place, spans))))  # needs no list of keys
        return spans if is_sorted else sorted(spans, key=place)

    def labelled(self, wanted: Callable[[str], bool]) -> dict[int, str]:
        """The nodes that a wanted name stands for: as their key, or as the first half of a pair."""
        names, pairs = self.document.names, self._pairs
        labels = {*self.document.keys, *pairs.values()}
        if not (labels := {label for label in labels if len(label) <= _LONGEST_LABEL and wanted(label)}):
            return {}
        keyed = {node: str(names[node]) for node in compress(count(), map(labels.__contains__, names))}
        return keyed | {node: label for node, label in pairs.items() if label in labels}

    @cached_property
    def _pairs(self) -> dict[int, str]:
        """For each possible name and value pair, the value's node and the name's text."""
        texts = self.document.texts
        firsts = [*compress(count(), map(_FIRST_HALVES.__contains__, self.document.names)), *self.document.options]
        return {second: texts[node] for node in firsts if node in texts for second in self._partners(node, texts[node])}

    def _partners(self, node: int, text: str) -> list[int]:
        names, parent = self.document.names, self.document.parents[node]
        siblings = self.document.children[parent]
        if names[node] in _PAIR_NAMES:
            return [sibling for sibling in siblings[:_WIDEST_PAIR] if names[sibling] in _PAIR_VALUES]
        if not isinstance(names[node], int) or node + 1 not in siblings:
            return []
        if text[:2] == "--":  # an option on a command line
            is_pair = "=" not in text and not self.document.texts.get(node + 1, "-").startswith("-")
        else:
            is_pair = len(siblings) == 2 and names[parent] not in _NAME_LISTS
        return [node + 1] if is_pair else []

    def prose(self) -> str:
        """The text as a person would read it: the strings in order, a line each, without ids and roles."""
        texts, names = self.texts, self.document.names
        return "\n".join(texts[node] for node in self.document.walk() if node in texts and names[node] not in LABELS)


def _batches(texts: Iterable[tuple[int, str]]) -> Iterator[dict[int, str]]:
    remaining = iter(texts)
    while batch := dict(islice(remaining, BATCH)):
        yield batch
