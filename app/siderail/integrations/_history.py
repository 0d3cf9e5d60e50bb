"""A framework's messages as a list of OpenAI-shaped ones, and back.

An adapter only says where the text is: its `walk` passes each piece to `visit`, and builds the messages again from
what comes back. Ids, signatures, thinking and media are never visited, so they cannot change.
"""

import copy
from collections.abc import Callable, Iterator
from typing import Any, Generic, Protocol, TypeVar

from siderail.integrations._refusals import NOT_RUN, is_ours, is_refusal

T = TypeVar("T")
M = TypeVar("M")

PORTION = 2**21
"""Characters. Even at four bytes each, they are within a request's limit."""


class Visit(Protocol):
    def __call__(self, role: str, content: Any, call_id: str | None = None) -> Any: ...


Walk = Callable[[M, Visit], M]


class History(Generic[M]):
    def __init__(self, messages: M, walk: Walk[M]) -> None:
        self._messages, self._walk = messages, walk
        self._pieces: list[Any] = []
        self._places: dict[int, dict[str, Any]] = {}
        self._calls: dict[str, int] = {}
        self.doubtful: list[int] = []
        """Refused calls that this process does not know: another pod's, or forged. They are checked like the rest."""
        walk(messages, self._note)
        self.chat = list(self._places.values())

    def _note(self, role: str, content: Any, call_id: str | None = None) -> Any:
        place = len(self._pieces)
        self._pieces.append(content)
        if content is not None and not (isinstance(content, str) and not content):
            self._places[place] = {"role": role, "content": content}
        if call_id and role == "assistant":
            self._calls[call_id] = place
        elif role == "tool" and is_refusal(content):
            self._note_refusal(place, self._calls.get(call_id or ""))
        return content

    def _note_refusal(self, place: int, call: int | None) -> None:
        """What stopped one call, or the reason that names it, must not go on to stop the whole conversation."""
        places = [place] if call is None else [call, place]
        if not is_ours(self._pieces[place], None if call is None else self._pieces[call]):
            self.doubtful += places
            return
        for known in places if self._pieces[place].startswith(NOT_RUN) else [place]:
            self._places.pop(known, None)

    def without_doubtful(self) -> M:
        for place in self.doubtful:
            piece = self._pieces[place]
            self._pieces[place] = "The call was refused." if is_refusal(piece) else "{}" if type(piece) is str else {}
        return self._rebuilt()

    def takes(self, chat: Any) -> bool:
        return isinstance(chat, list) and [*map(_keys, chat)] == [*map(_keys, self.chat)]

    def rewritten(self, chat: list[dict[str, Any]]) -> M:
        for place, message in zip(self._places, chat, strict=True):
            self._pieces[place] = message["content"]
        return self._rebuilt()

    def _rebuilt(self) -> M:
        pieces = iter(self._pieces)
        return self._walk(self._messages, lambda role, content, call_id=None: next(pieces))


def portions(chat: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    start = size = 0
    for place, message in enumerate(chat):
        length = len(str(message["content"]))
        if size and size + length > PORTION:
            yield chat[start:place]
            start, size = place, 0
        size += length
    yield chat[start:]


def changed(original: T, **fields: Any) -> T:
    """A dict or an object with these fields: itself if it has them, and otherwise a copy."""
    held = original if isinstance(original, dict) else vars(original)
    if all(held.get(name) is value for name, value in fields.items()):
        return original
    twin = copy.copy(original)
    (twin if isinstance(twin, dict) else vars(twin)).update(fields)
    return twin


def each(items: Any, function: Callable[[Any], Any]) -> Any:
    """`map` that drops None, and gives back the same list if it changed nothing."""
    mapped = [function(item) for item in items]
    if all(new is old for new, old in zip(mapped, items, strict=True)):
        return items
    return [item for item in mapped if item is not None]


def blocks(content: Any, role: str, visit: Visit, call_id: str | None = None) -> Any:
    """Walk content that is a string, or a list of strings and typed dicts."""
    if not isinstance(content, list):
        return visit(role, content, call_id)

    def block(item: Any) -> Any:
        if isinstance(item, dict) and isinstance(item.get("text"), str):
            return changed(item, text=visit(role, item["text"], call_id))
        if isinstance(item, dict) and (role == "assistant" or item.get("type") in _MEDIA):
            return item
        return visit("tool" if isinstance(item, dict) and item.get("type") == "tool_result" else role, item, call_id)

    return each(content, block)


_MEDIA = ("image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file")


def _keys(message: Any) -> Any:
    return isinstance(message, dict) and message.keys()
