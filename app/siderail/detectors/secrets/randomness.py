"""Tells generated strings from words and identifiers."""

import re
import string
import sys
from itertools import product
from operator import itemgetter

# The letters that commonly follow each letter in English words and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklortu d:adeilorsu e:abcdefgilmnpqrstvwxy f:aefilortu "
    "g:aehilnorsu h:aeiortu i:abcdefglmnoprstvxz j:eos k:eis l:adeilostuy m:abeimopsuy "
    "n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw p:aeiloprstuy q:u r:acdefgiklmnorstuvy s:acehiklopstuwy "
    "t:acdehiloprstuy u:abcdegilmnprst v:aeio w:aehinor x:ceipt y:opst z:e"
)
_WORD_PAIRS = frozenset(
    pair
    for letter, followers in (entry.split(":") for entry in _FOLLOWERS.split())
    for follower in followers
    for pair in (letter + follower, letter.upper() + follower, (letter + follower).upper())
)
_SIGNS = (string.ascii_letters + string.digits).encode()
# By the two bytes of a pair, read as one number.
_IS_ODD = bytearray(1 << 16)
for _pair in product(_SIGNS, repeat=2):
    _IS_ODD[int.from_bytes(_pair, sys.byteorder)] = bytes(_pair).decode() not in _WORD_PAIRS
_LONG_NUMBER = re.compile(r"[0-9a-f]{16}|[0-9A-F]{16}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-")
_DIGITS = re.compile(b"[0-9][0-9]+")
_ENOUGH = 64  # Characters; more would not change the answer.

LIKELY = 0.28
"""Few identifiers are odder than this, and hardly any generated string of 20 characters is less odd."""

CERTAIN = 0.4
"""For text with little else to say that it is a secret."""


def looks_random(text: str, threshold: float = LIKELY) -> bool:
    """Whether this share of neighbouring characters, or more, would be out of place in words."""
    text = text[-_ENOUGH:]
    if "xxxxxxxx" in text or "XXXXXXXX" in text or "0000000000000000" in text:
        return False
    letters = _DIGITS.sub(b"0", text.encode("ascii", "replace"))  # A number is as much at home in a name as in a token.
    padded = letters + b" " * (len(letters) % 2 + 1)  # An odd length, so a second copy has the other pairs.
    odd = sum(itemgetter(0, *memoryview(padded * 2).cast("H"))(_IS_ODD))
    return odd >= max(2, threshold * (len(letters) - 1)) or _LONG_NUMBER.search(text) is not None
