"""The part of a document that a guard reads, and the way from a detector's spans back to it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from siderail.detectors.span import Span
from siderail.engine.document import Document

Scan = Callable[[Sequence[str]], Mapping[int, Sequence[Span]]]

_PAIR_NAMES = frozenset({"name", "Name", "key", "Key", "header", "label", "field"})
_PAIR_VALUES = frozenset({"value", "Value", "values", "Values", "val"})
# A list of two field names is not a name and its value.
_NAME_LISTS = frozenset({"required", "enum", "fields", "columns", "keys", "scopes", "tags", "keywords"})
_STRUCTURE = frozenset({"role", "type", "id", "tool_call_id", "tool_use_id", "call_id", "signature"})


class Hit(NamedTuple):
    """A span of one node's text, or of its key."""

    node: int
    in_key: bool
    start: int
    end: int
    kind: str


class Reading:
    def __init__(self, document: Document, nodes: set[int] | None = None) -> None:
        self.document = document
        self.nodes = nodes
        """None for the whole document."""
        self.texts = document.texts
        """The strings and numbers that are read, by node."""
        self.keys = document.keys
        if nodes is not None:
            self.texts = {node: document.texts[node] for node in sorted(nodes) if node in document.texts}
            self.keys = [key for _, key in self._keyed()]

    def _keyed(self) -> Iterable[tuple[int, str]]:
        """The members whose keys are read: those of the objects that are."""
        names, parents = self.document.names, self.document.parents
        nodes = self.nodes
        members = range(len(names)) if nodes is None else (n for n in sorted(nodes) if parents[n] in nodes)
        return ((node, name) for node in members if isinstance(name := names[node], str))

    def text(self, hit: Hit) -> str:
        """The value that a hit covers."""
        whole = str(self.document.names[hit.node]) if hit.in_key else self.document.texts[hit.node]
        return whole[hit.start : hit.end]

    def find(self, scan: Scan, labels: Mapping[int, str] | None = None) -> list[Hit]:
        """Scan each distinct text once. A labelled value is scanned as `label: value`."""
        texts = self.texts
        if labels:
            texts = texts | {node: f"{labels[node]}: {texts[node]}" for node in labels if node in texts}
        distinct = list(dict.fromkeys([*texts.values(), *self.keys]))
        scanned = scan(distinct)
        if not scanned:
            return []
        found = {distinct[index]: spans for index, spans in scanned.items()}
        hits = []
        for node, text in texts.items():
            if text in found:
                shift = len(text) - len(self.texts[node])
                for start, end, kind in found[text]:
                    if end > shift:
                        hits.append(Hit(node, False, max(start - shift, 0), end - shift, kind))
        if not found.keys().isdisjoint(self.keys):
            hits += [Hit(node, True, *span) for node, key in self._keyed() for span in found.get(key, ())]
        return self.in_order(hits)

    def in_order(self, hits: list[Hit]) -> list[Hit]:
        """Sorted as they are written."""
        if len(hits) < 2 or not self.document.children:
            return sorted(hits)
        rank = self.document.rank
        return sorted(hits, key=lambda hit: (rank[hit.node], not hit.in_key, hit.start))

    def labelled(self, wanted: Callable[[str], bool]) -> dict[int, str]:
        """The nodes that a wanted name stands for: as their key, or as the first half of a pair."""
        document = self.document
        if not document.children:
            return {}
        keys = {key for key in set(document.keys) if wanted(key)}
        found = {node: str(name) for node, name in enumerate(document.names) if name in keys} if keys else {}
        names = document.names
        for node, text in document.texts.items():
            name = names[node]
            if (name == 0 or name in _PAIR_NAMES or text[:2] == "--") and len(text) < 80:
                partners = self._partners(node, text)
                if partners and wanted(text):
                    found.update(dict.fromkeys(partners, text))
        return found

    def _partners(self, node: int, text: str) -> list[int]:
        names, parent = self.document.names, self.document.parents[node]
        siblings = self.document.children[parent]
        if names[node] in _PAIR_NAMES:
            return [sibling for sibling in siblings if names[sibling] in _PAIR_VALUES]
        if not isinstance(names[node], int) or node + 1 not in siblings:
            return []
        if text[:2] == "--":  # an option on a command line
            is_pair = "=" not in text and not self.document.texts.get(node + 1, "-").startswith("-")
        else:
            is_pair = len(siblings) == 2 and names[parent] not in _NAME_LISTS
        return [node + 1] if is_pair else []

    def prose(self) -> str:
        """The text as a person would read it: the strings in order, a line each, without ids and roles."""
        document = self.document
        nodes = sorted(self.texts, key=document.rank.__getitem__)
        return "\n".join(self.texts[node] for node in nodes if document.names[node] not in _STRUCTURE)
