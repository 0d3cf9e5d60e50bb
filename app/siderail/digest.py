"""Keys for caches that must hold no text."""

import os
from hashlib import blake2b
from typing import Any

from siderail import jsonio

_KEY = os.urandom(32)  # so that a hash cannot be matched against guesses


def digest(value: Any) -> bytes:
    """The same for the same JSON, within one process."""
    return blake2b(jsonio.dumps(value), key=_KEY, digest_size=24).digest()
