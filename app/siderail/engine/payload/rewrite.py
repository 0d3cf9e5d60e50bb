"""Replaces spans where they are, and says where that is in the payload as it was received."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import groupby, islice, pairwise, starmap
from operator import itemgetter, le
from typing import Any, NamedTuple

from siderail.contract import Finding
from siderail.engine.payload import embedded
from siderail.engine.payload.document import MAX_PATH_CHARACTERS, NOWHERE, ROOT, Document
from siderail.engine.payload.embedded import Numeral
from siderail.engine.payload.selection import NodeSpan
from siderail.formats.paths import pointer_step

MAX_FINDINGS = 100_000
_BY_PLACE = itemgetter(0, 1)
_START, _END = itemgetter(2), itemgetter(3)

Edit = tuple[int, int, str]
Slot = tuple[int, bool]
"""A node, and whether its key is meant rather than its value."""


def splice(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that are in order and do not overlap."""
    pieces: list[str] = []
    done = 0
    for start, end, replacement in edits:
        pieces += text[done:start], replacement
        done = end
    pieces.append(text[done:])
    return "".join(pieces)


class Rewrite:
    """Spans, in the order they are written, each with the text that replaces it.

    It works on one string of the payload at a time, so that a million of them need little memory.
    """

    def __init__(self, document: Document, spans: Sequence[NodeSpan], replacements: Sequence[str]) -> None:
        self._document = document
        self._spans = spans
        self._replacements = replacements
        self._keys: dict[int, str] = {}
        """The new name of each edited key of the payload itself."""
        self._suffixes: dict[int, str] = {}
        self._payload: Any = None
        if document.keys:
            self._rename_keys()

    def findings(self) -> list[Finding]:
        """The first `MAX_FINDINGS`, and fewer if their paths are long."""
        document = self._document
        if len(document.values) == 1:
            return [Finding(kind, "", start, end) for _, _, start, end, kind in self._spans[:MAX_FINDINGS]]
        findings, room = [], MAX_PATH_CHARACTERS
        for outer, spans in groupby(islice(self._spans, MAX_FINDINGS), lambda span: document.outermost(span.node)):
            path, sources = document.pointer(outer, self._keys), _Sources(document)
            for node, in_key, start, end, kind in spans:
                while document.holders[node] != NOWHERE:
                    start, end = sources.place((node, in_key), start, end)
                    node, in_key = document.holders[node], False
                findings.append(Finding(kind, path, start, end))
                if (room := room - len(path)) < 0:
                    return findings
        return findings

    def renaming(self) -> "Renaming | None":
        """The payload before and after its keys were edited, or None if none was."""
        return Renaming(self._document.values[ROOT], self.payload()) if self._keys else None

    def payload(self) -> Any:
        """A new payload that shares every untouched value with the old one."""
        if self._payload is None:
            self._payload = self._build()
        return self._payload

    def _build(self) -> Any:
        document, spans = self._document, self._spans
        if len(document.values) == 1:
            return splice(document.texts[ROOT], zip(map(_START, spans), map(_END, spans), self._replacements))  # noqa: B905
        copies: list[Any] = [None] * len(document.values)
        for node, indexes in self._by_string():
            text = self._replaced_once(node, indexes[0]) if len(indexes) == 1 else None
            if text is None:
                slots: dict[Slot, list[Edit]] = {}
                for index in indexes:
                    inner, in_key, start, end, _ = spans[index]
                    slots.setdefault((inner, in_key), []).append((start, end, self._replacements[index]))
                slots.pop((node, True), None)
                text = self._edited(node, slots) if slots else document.values[node]
            if node == ROOT:
                return text
            self._put(node, text, copies)
        return copies[ROOT] or document.values[ROOT]

    def _by_string(self) -> Iterator[tuple[int, list[int]]]:
        """Each edited node of the payload itself, with the indexes of the spans in it and in what it holds."""
        outermost = self._document.outermost
        outers = array("i", (outermost(span.node) for span in self._spans))
        indexes: Iterable[int] = range(len(outers))
        if not all(starmap(le, pairwise(outers))):
            indexes = sorted(indexes, key=outers.__getitem__)
        return ((outer, list(own)) for outer, own in groupby(indexes, outers.__getitem__))

    def _replaced_once(self, outer: int, index: int) -> str | None:
        """A shortcut for most strings: one span, in the string itself or in a literal that is easy to find."""
        document, replacement = self._document, self._replacements[index]
        node, in_key, start, end, _ = self._spans[index]
        if node == outer:
            return None if in_key else document.texts[node][:start] + replacement + document.texts[node][end:]
        if document.holders[node] != outer or node in self._suffixes:
            return None
        source: str = document.values[outer]
        at = embedded.only_literal(source, document.names[node] if in_key else document.values[node]) + 1
        return source[: at + start] + embedded.escape(replacement) + source[at + end :] if at else None

    def _put(self, node: int, value: Any, copies: list[Any]) -> None:
        """Set a value in the new payload. The containers above it are copied, with their new keys, on first use."""
        document, keys = self._document, self._keys
        parent = document.parents[node]
        if copies[parent] is None:
            old = document.values[parent]
            if keys and type(old) is dict:
                members = zip(document.children[parent], old.items(), strict=True)
                copies[parent] = {keys.get(child, key): item for child, (key, item) in members}
            else:
                copies[parent] = old.copy()
            if parent != ROOT:
                self._put(parent, copies[parent], copies)
        copies[parent][keys.get(node, document.names[node])] = value

    def _edited(self, outer: int, slots: dict[Slot, list[Edit]]) -> str:
        """The new text of one string. Each edit inside it becomes an edit of its holder, the innermost first."""
        document, sources = self._document, _Sources(self._document)
        waiting = [(-node, in_key) for node, in_key in slots]
        heapify(waiting)
        while True:
            negated, in_key = heappop(waiting)
            node = -negated
            edits = slots.pop((node, in_key))
            edits.sort(key=_BY_PLACE)
            if node == outer:
                return splice(document.texts.get(node) or document.values[node], edits)
            if in_key and node in self._suffixes:
                end = len(str(document.names[node]))
                edits.append((end, end, self._suffixes[node]))
            holder = document.holders[node]
            if (holder, False) not in slots:
                slots[holder, False] = []
                heappush(waiting, (-holder, False))
            slots[holder, False] += sources.lift((node, in_key), edits)

    def _rename_keys(self) -> None:
        """Keys that would collide get `#2`, `#3` and so on."""
        document, spans = self._document, self._spans
        parents, shared = document.parents, dict[str, str]()
        edited = sorted([i for i, span in enumerate(spans) if span.in_key], key=lambda i: parents[spans[i].node])
        for parent, indexes in groupby(edited, lambda index: parents[spans[index].node]):
            stems = {
                node: splice(str(document.names[node]), [(*spans[i][2:4], self._replacements[i]) for i in own])
                for node, own in groupby(indexes, lambda index: spans[index].node)
            }
            taken = {document.names[node] for node in document.children[parent] if node not in stems}
            copies: Counter[str] | None = None
            for node, stem in stems.items():
                key = stem
                while key in taken:
                    copies = Counter() if copies is None else copies
                    copies[stem] += 1
                    self._suffixes[node] = f"#{copies[stem] + 1}"
                    key = stem + self._suffixes[node]
                taken.add(key)
                if document.holders[node] == NOWHERE:
                    self._keys[node] = shared.setdefault(key, key)


class Renaming(NamedTuple):
    """A payload before and after some of its keys were replaced."""

    old: Any
    new: Any

    def hide_keys(self, findings: Iterable[Finding]) -> None:
        """Put the new keys into the paths of another guard's findings."""
        members: dict[int, dict[str, tuple[Any, Any]]] = {}
        for finding in findings:
            steps, (old, new) = finding.path.split("/"), self
            for index in range(1, len(steps)):
                if old is new or type(old) not in (dict, list):
                    break
                if id(old) not in members:
                    pairs = zip(old, new, strict=True) if type(old) is dict else enumerate(range(len(old)))
                    members[id(old)] = {pointer_step(pair[0]): pair for pair in pairs}
                if (keys := members[id(old)].get(steps[index])) is None:
                    break
                old, new, steps[index] = old[keys[0]], new[keys[1]], pointer_step(keys[1])
            finding.path = "/".join(steps)


class _Sources:
    """Where the values inside a string are written in the text of their holders."""

    __slots__ = ("_document", "_offsets", "_searched", "_tokens")

    def __init__(self, document: Document) -> None:
        self._document = document
        self._tokens: dict[Slot, tuple[int, int]] = {}
        self._offsets: dict[Slot, embedded.Offsets] = {}
        self._searched = False

    def place(self, slot: Slot, start: int, end: int) -> tuple[int, int]:
        """A range of a slot's text, as a range of its holder's. In a base64 file it is the whole string."""
        document = self._document
        holder = document.holders[slot[0]]
        source = document.values[holder]
        if holder in document.encodings:
            return 0, len(source)
        first, last = self._tokens.get(slot) or self._find_token(slot, holder)
        if last - first == len(self._text(slot)) + 2 * (source[first] == '"'):  # it has no escapes
            shift = first + (source[first] == '"')
            return shift + start, shift + end
        if slot not in self._offsets:
            self._offsets[slot] = embedded.Offsets(source, first, last)
        return self._offsets[slot][start], self._offsets[slot][end]

    def lift(self, slot: Slot, edits: list[Edit]) -> list[Edit]:
        """The edits of a slot's text, as edits of its holder's."""
        document = self._document
        value, holder = document.values[slot[0]], document.holders[slot[0]]
        if holder in document.encodings:
            return [(0, len(document.values[holder]), document.encodings[holder].write(splice(value, edits)))]
        escaped = [(start, end, embedded.escape(text)) for start, end, text in edits]
        if type(value) is Numeral and not slot[1]:  # a masked number becomes a string
            escaped = [(0, 0, '"'), *escaped, (len(value), len(value), '"')]
        return [(*self.place(slot, start, end), text) for start, end, text in escaped]

    def _text(self, slot: Slot) -> Any:
        return self._document.names[slot[0]] if slot[1] else self._document.values[slot[0]]

    def _find_token(self, slot: Slot, holder: int) -> tuple[int, int]:
        document = self._document
        names, values, source = document.names, document.values, document.values[holder]
        if not self._searched:  # only once, since each search reads the whole source
            self._searched = True
            if (at := embedded.only_literal(source, self._text(slot))) >= 0:
                self._tokens[slot] = at, at + len(self._text(slot)) + 2
                return self._tokens[slot]
        slots = []
        for node in document.walk(document.children.starts[holder], into_strings=False):
            if type(names[node]) is str:
                slots.append((node, True))
            if isinstance(values[node], str):
                slots.append((node, False))
        self._tokens.update(zip(slots, embedded.tokens(source), strict=True))
        return self._tokens[slot]
