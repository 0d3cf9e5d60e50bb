"""A payload as a table: one row for each value at any depth, also inside strings of JSON and base64 text files.

Rows are in breadth-first order and held in parallel lists, so building and searching them is mostly the work of C
loops, and a row takes few bytes. A row's number is its *node*. A string that holds JSON or a text file is a *holder*:
its only child is the value that it holds.
"""

from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from propcache import cached_property

from siderail import formats
from siderail.detectors.text.regex import Regex
from siderail.engine.payload import embedded
from siderail.engine.payload.embedded import Members, Numeral
from siderail.errors import CannotCheck
from siderail.formats import media
from siderail.formats.paths import pointer_step
from siderail.formats.protected import Protection, protected
from siderail.jsonio import MAX_VALUES, count_values

ROOT = 0
NOWHERE = -1
MAX_EMBEDDING = 8
"""JSON in a string in JSON in a string, and so on. Deeper than this it is read as plain text."""
MAX_PATH_CHARACTERS = 10_000_000
"""The most characters in one list of paths. With many values below one long key, a verdict would otherwise grow
quadratically.
"""
_NOTABLE = embedded.OPENERS | {"d", "-"}  # how JSON, a data URL and an option start
_COUNT_FIRST = 10_000  # JSON with more characters is counted before it is parsed
_WORDS = Regex(r"(?:(?:[A-Za-z][a-z]+|[A-Z]{2,})[-_+/\r\n]+){7}|(?:[A-Z][a-z]{2,}){12}")
"""A sentence written in the alphabet of base64. Random data holds one about once in 100 GB."""
_SMALL_NUMBERS = tuple(map(str, range(1000)))  # shared, since each takes 50 bytes
_CACHED_OBJECTS = 10_000
_CONTAINERS = (dict, list, Members)
_EMPTY: dict[type, Any] = {list: [], Members: Members()}


class Children(Mapping[int, range]):
    """The children of each container and holder. A dict of ranges would take forty times the memory."""

    __slots__ = ("_values", "starts")

    def __init__(self, values: list[Any], starts: Iterable[int] = ()) -> None:
        self._values = values
        self.starts = array("i", starts)
        """A node's children run from its own entry to the next one."""

    def __contains__(self, node: Any) -> bool:
        return bool(self.starts[node] != self.starts[node + 1]) or type(self._values[node]) in _CONTAINERS

    def __getitem__(self, node: int) -> range:
        children = range(self.starts[node], self.starts[node + 1])
        if not children and node not in self:
            raise KeyError(node)
        return children

    def __iter__(self) -> Iterator[int]:
        return filter(self.__contains__, range(len(self._values)))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return ROOT in self


class Document:
    # Defaults for a plain text, the most common payload. A document with more rows makes its own.
    parents = array("i", (NOWHERE,))
    holders = array("i", (NOWHERE,))
    """The nearest holder that each node is inside."""
    children = Children([""], (1, 1))

    def __init__(
        self, payload: Any, *, as_text: bool = False, items: Collection[int] | None = None, vouched: bool = False
    ) -> None:
        """With `items`, a list's other items get a row and are not opened.

        `vouched` says that the application wrote the payload's outer structure, so its roles and blocks are real.
        """
        self.values: list[Any] = [payload]
        self.names: list[str | int | None] = [None]
        """Each node's key or index in its parent."""
        self.texts: dict[int, str] = {}
        """The strings and numbers to read."""
        self.keys: list[str] = []
        self.binary: list[int] = []
        self.fixed: set[int] = set()
        """Texts that must not be edited, such as signed thinking."""
        self.encodings: dict[int, media.Encoding] = {}
        """The encoding of each string that holds a text file."""
        self.options: list[int] = []
        """Strings such as `--password`."""
        self._embedded = 0
        if as_text or (type(payload) is str and payload[:1] not in _NOTABLE):
            self.texts[ROOT] = payload
        else:
            self.parents, self.holders, self.children = self.parents[:], self.holders[:], Children(self.values)
            self._lay_out(items, _protections(payload, items) if vouched and type(payload) is not str else {})

    def _lay_out(self, only: Collection[int] | None, protections: dict[int, dict[Any, Protection]]) -> None:
        values, names, texts = self.values, self.names, self.texts
        file_keys, add_start = media.KEYS, self.children.starts.append
        closed = set() if only is None else {index + 1 for index in range(len(values[ROOT])) if index not in only}
        file_lists: set[int] = set()
        for node, value in enumerate(values):  # grows as containers are opened
            add_start(len(values))
            if node in closed:
                continue
            kind = type(value)
            if kind is str:
                if value[:1] in _NOTABLE or names[node] in file_keys or (file_lists and type(names[node]) is int):
                    self._add_string(node, value, self.parents[node] in file_lists)
                else:
                    texts[node] = value
            elif kind is dict:
                if protections and id(value) in protections:
                    closed.update(self._protect(len(values), value, protections[id(value)]))
                self.keys += value
                self._open(node, value, value.values())
            elif kind is Numeral:
                texts[node] = value
            elif kind is list:
                if names[node] in media.LISTS:
                    file_lists.add(node)
                self._open(node, range(len(value)), value)
            elif kind is Members:
                keys, items = zip(*value, strict=True) if value else ((), ())
                self.keys += keys
                self._open(node, keys, items)
            elif value is not None and kind is not bool:
                texts[node] = _SMALL_NUMBERS[value] if kind is int and 0 <= value < 1000 else repr(value)
        add_start(len(values))

    def _open(self, node: int, names: Iterable[str | int | None], items: Collection[Any]) -> None:
        count, holder = len(items), self.holders[node]
        self.values += items
        self.names += names if count < 100_000 else (name for name in names)  # lets other threads run
        self.parents.fromlist([node] * count)
        self.holders.fromlist([holder] * count)
        if holder != NOWHERE:
            self._embedded += count
            self._check_room(0)
            if self.parents[node] == holder:  # its rows have all that it holds, so only its type is kept
                self.values[node] = _EMPTY[type(self.values[node])]

    def _hold(self, node: int, value: Any) -> None:
        self.values.append(value)
        self.names.append(None)
        self.parents.append(node)
        self.holders.append(node)

    def _check_room(self, count: int) -> None:
        if self._embedded + count > MAX_VALUES:
            raise CannotCheck("bad_input", f"strings hold JSON with over {MAX_VALUES:,} values; check them in parts")

    def _protect(self, first: int, members: dict[str, Any], protections: dict[Any, Protection]) -> Iterator[int]:
        """Note an object's protected members, and yield their nodes, which are not to be opened."""
        for node, (key, value) in enumerate(members.items(), first):
            if key in protections and type(value) is str:
                if protections[key] == "fixed":
                    self.fixed.add(node)
                    self.texts[node] = value
                yield node

    def _add_string(self, node: int, text: str, in_file_list: bool) -> None:
        if text.startswith("--"):
            self.options.append(node)
        can_hold = self.holders[node] == NOWHERE or sum(1 for _ in self._holders_of(node)) < MAX_EMBEDDING
        if can_hold and text[:1] in embedded.OPENERS:
            if len(text) > _COUNT_FIRST and embedded.starts_json(text):
                self._check_room(count_values(text))
            if (value := embedded.parse(text)) is not None:
                self._hold(node, value)
                return
        elif can_hold and (file := media.read_file(text, "binary" if in_file_list else self._declared_type(node))):
            if file.text is not None:
                self.encodings[node] = file.encoding
                self._hold(node, file.text)
                return
            if not _spells_words(text):
                self.binary.append(node)
                if len(text) >= media.SHORT:
                    return
        self.texts[node] = text

    def _declared_type(self, node: int) -> str | None:
        name, parent = self.names[node], self.parents[node]
        if name not in media.KEYS:
            return None
        outer = self.parents[parent]
        in_object = outer != NOWHERE and type(self.values[outer]) in (dict, Members)
        return media.declared_type(str(name), self.members(parent), self.members(outer) if in_object else {})

    def members(self, node: int) -> dict[str, Any]:
        """An object's members. Where a key repeats, the last value counts."""
        value = self.values[node]
        if type(value) is dict:
            return value
        if node not in self._members:
            if len(self._members) > _CACHED_OBJECTS:
                self._members.clear()
            first, last = self.children.starts[node : node + 2]
            self._members[node] = dict(zip(map(str, self.names[first:last]), self.values[first:last], strict=True))
        return self._members[node]

    @cached_property
    def _members(self) -> dict[int, dict[str, Any]]:
        return {}

    def _holders_of(self, node: int) -> Iterator[int]:
        while (node := self.holders[node]) != NOWHERE:
            yield node

    def is_holder(self, node: int) -> bool:
        return type(self.values[node]) is str and node in self.children

    def outermost(self, node: int) -> int:
        """The node itself, or the string of the payload that it is written in."""
        while (holder := self.holders[node]) != NOWHERE:
            node = holder
        return node

    @cached_property
    def tops(self) -> list[int]:
        """For each node, the item or member of the payload itself that it is in."""
        tops: list[int] = []
        for node, parent in enumerate(self.parents):
            tops.append(node if parent <= ROOT else tops[parent])
        return tops

    @cached_property
    def ranks(self) -> "array[int]":
        """For each node, its place in the order in which the payload is written."""
        parents, count = self.parents, len(self.parents)
        ranks = array("i", [1]) * count  # at first, the size of each subtree
        for node in range(count - 1, ROOT, -1):
            ranks[parents[node]] += ranks[node]
        ranks[ROOT], last, rank = 0, NOWHERE, 0
        for node in range(1, count):
            if parents[node] != last:
                last = parents[node]
                rank = ranks[last] + 1
            ranks[node], rank = rank, rank + ranks[node]
        return ranks

    def opened(self, node: int) -> int:
        """The node, or the value that its string holds."""
        while self.is_holder(node):
            node = self.children.starts[node]
        return node

    def node_at(self, path: formats.Path, node: int = ROOT) -> int:
        """The node that a path of the payload itself leads to."""
        for step in path:
            children = self.children[node]
            node = children[step] if type(step) is int else self.names.index(step, children.start, children.stop)
        return node

    def descend(self, node: int, step: str) -> list[int]:
        """The members or items of a node that one step of a dotted path names."""
        children = self.children.get(self.opened(node), ())
        if "*" in step:
            return [child for child in children if fnmatchcase(str(self.names[child]), step)]
        return [child for child in children if str(self.names[child]) == step]

    def below(self, roots: Iterable[int]) -> set[int]:
        """These nodes and all that they contain."""
        found: set[int] = set()
        level, starts = list(roots), self.children.starts
        while level:
            found.update(level)
            level = [child for node in level for child in range(starts[node], starts[node + 1]) if child not in found]
        return found

    def walk(self, node: int = ROOT, *, into_strings: bool = True) -> Iterator[int]:
        """A node and all that it contains, in the order they are written."""
        stack, starts = [node], self.children.starts
        while stack:
            node = stack.pop()
            yield node
            if starts[node] != starts[node + 1] and (into_strings or type(self.values[node]) is not str):
                stack += range(starts[node + 1] - 1, starts[node] - 1, -1)

    def branches(self, nodes: Iterable[int]) -> dict[int, list[int]]:
        """The ways down to these nodes, as each container's children on them. A shared stretch is walked once."""
        parents = self.parents
        branches: dict[int, list[int]] = {}
        seen = {ROOT}
        for node in nodes:
            while node not in seen:
                seen.add(node)
                branches.setdefault(parents[node], []).append(node)
                node = parents[node]
        return branches

    def pointer(self, node: int, renamed: dict[int, str] | None = None) -> str:
        """The JSON Pointer of a node of the payload itself."""
        path = ""
        while node != ROOT:
            path = "/" + pointer_step(renamed[node] if renamed and node in renamed else self.names[node]) + path
            node = self.parents[node]
        return path

    def binary_paths(self) -> list[str]:
        """The paths of the binary parts. If they are too long to list, the payload's own path stands for them."""
        paths, room = [], MAX_PATH_CHARACTERS
        for node in dict.fromkeys(map(self.outermost, self.binary)):
            paths.append(self.pointer(node))
            if (room := room - len(paths[-1])) < 0:
                return [""]
        return paths


def _protections(payload: Any, items: Collection[int] | None) -> dict[int, dict[Any, Protection]]:
    """The protected members of each object, by the object's identity."""
    found: dict[int, dict[Any, Protection]] = {}
    messages = [pair[1] for pair in formats.messages(payload)] if items is None else [payload[i] for i in items]
    for message in messages:
        for path, protection in protected(message):
            found.setdefault(id(formats.value_at(message, path[:-1])), {}).setdefault(path[-1], protection)
    return found


def _spells_words(text: str) -> bool:
    """Whether a model could read this "base64" as it stands. A flat colour only repeats a few letters."""
    data, end = text.encode(), 0
    while (found := _WORDS.search(data, end))[0] >= 0:
        start, end = found
        if len(set(data[start:end])) > 9:
            return True
    return False
