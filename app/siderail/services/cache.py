"""Recent answers, so that a conversation's unchanged text is not paid for again on each turn."""

import hashlib
import secrets
from collections import OrderedDict
from time import monotonic
from typing import Any

from siderail import jsonio
from siderail.services.question import Answer

ENTRIES = 4096
LIFETIME = 600.0


class Cache:
    def __init__(self) -> None:
        # With a secret in the hash, a guess at a short text cannot be tried against a stored key.
        self._secret = secrets.token_bytes(32)
        self._entries: OrderedDict[bytes, tuple[float, Answer]] = OrderedDict()

    def key(self, *parts: Any) -> bytes:
        return hashlib.blake2b(jsonio.dumps(parts), key=self._secret, digest_size=24).digest()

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
