"""Recent answers, so that a conversation's unchanged text is not paid for again on each turn."""

from collections import OrderedDict
from time import monotonic

from siderail.services.question import Answer

ENTRIES = 4096
LIFETIME = 600.0


class Cache:
    def __init__(self) -> None:
        self._entries: OrderedDict[bytes, tuple[float, Answer]] = OrderedDict()

    def get(self, key: bytes) -> Answer | None:
        entry = self._entries.pop(key, None)
        if entry is None or entry[0] < monotonic():
            return None
        self._entries[key] = entry
        return entry[1]

    def put(self, key: bytes, answer: Answer) -> None:
        self._entries[key] = monotonic() + LIFETIME, answer
        if len(self._entries) > ENTRIES:
            self._entries.popitem(last=False)
