"""Keeps the store from learning anything: names are keyed hashes, and values are encrypted."""

import hashlib
import hmac
import json
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from siderail import jsonio
from siderail.errors import CannotCheck

FORMAT = b"\x01"
"""The first byte of every record. Then come a 12-byte nonce and JSON under AES-256-GCM."""


class Seal:
    def __init__(self, key: str) -> None:
        self._naming = hmac.digest(key.encode(), b"siderail names", "sha256")
        self._cipher = AESGCM(hmac.digest(key.encode(), b"siderail values", "sha256"))

    def name(self, kind: str, *parts: Any) -> str:
        canonical = json.dumps(parts, sort_keys=True).encode()
        return f"{kind}:{hashlib.blake2b(canonical, key=self._naming, digest_size=16).hexdigest()}"

    def close(self, name: str, value: Any) -> bytes:
        nonce = os.urandom(12)
        return FORMAT + nonce + self._cipher.encrypt(nonce, jsonio.dumps(value), FORMAT + name.encode())

    def open(self, name: str, record: bytes) -> Any:
        if record[:1] != FORMAT:
            raise CannotCheck("store", "a stored record was written by a newer release; upgrade this one")
        try:
            return json.loads(self._cipher.decrypt(record[1:13], record[13:], FORMAT + name.encode()))
        except (InvalidTag, ValueError):
            message = "the store was written with another SIDERAIL_STATE_KEY; use that key or an empty store"
            raise CannotCheck("store", message) from None


def key_in(folder: Path) -> str:
    """The folder's own key, made on first use. Of workers that race, the first to link its file wins."""
    file = folder / "key"
    if not file.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(32))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, file)
    return file.read_text().strip()
