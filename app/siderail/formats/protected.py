"""What a provider must get back exactly as it was: signed thinking, signatures, ids and attachments' addresses.

A value counts only where its format puts it, in a message of the role that writes it, and only if it looks like
what it claims to be. Nothing inside a text, a call's arguments or a tool's own JSON ever counts.
"""

import re
from collections.abc import Iterator
from typing import Any, Literal

from siderail.formats import shapes
from siderail.formats.paths import Path, value_at
from siderail.formats.reader import Part, message_parts, role_of

Protection = Literal["opaque", "fixed"]
"""`opaque`: an id or a signature, which holds no text. `fixed`: text that can be read and not edited."""

TOKEN = re.compile(r"[\w+/=.:|-]+", re.ASCII)
_ADDRESS = re.compile(r"(?:https?|s3|gs)://\S+", re.IGNORECASE)


def protected(message: dict[str, Any]) -> Iterator[tuple[Path, Protection]]:
    """The protected strings of one message. Only for messages that come from the application."""
    if len(message) == 2 and type(message.get("content")) is str and "role" in message:
        return
    by_model = role_of(message) == "assistant"
    if by_model:
        yield from _provider_fields(message, ())
    for part in message_parts(message):
        block = value_at(message, part.block)
        if part.kind == "thinking":
            if by_model and part.signed:
                yield from ((path, "fixed") for path in thoughts(part))
        elif part.kind == "result":
            yield from _tokens(block, part.block, shapes.RESULT_IDS)
            yield from attachments_of(part)
        elif part.kind in ("document", "other"):
            yield from _attachment(block, part.block)


def attachments_of(result: Part) -> Iterator[tuple[Path, Protection]]:
    """The addresses of the images and files among a result's blocks."""
    if type(result.value) is list and result.path[-1] in ("content", "output"):
        for index, block in enumerate(result.value):
            yield from _attachment(block, (*result.path, index))
    elif result.name == "computer" and result.path[-1] == "output":
        yield from _attachment(result.value, result.path)


def _attachment(block: Any, path: Path) -> Iterator[tuple[Path, Protection]]:
    if type(block) is not dict:
        return
    tag = block.get("type")
    for kind in [tag] if isinstance(tag, str) else block:
        for place in shapes.ATTACHMENTS.get(kind, ()):
            pattern = TOKEN if place[-1] == "file_id" else _ADDRESS
            if isinstance(value := value_at(block, place), str) and pattern.fullmatch(value):
                yield path + place, "fixed"


def _tokens(block: Any, path: Path, places: tuple[Path, ...]) -> Iterator[tuple[Path, Protection]]:
    for place in places:
        if place[0] in block and isinstance(value := value_at(block, place), str) and TOKEN.fullmatch(value):
            yield path + place, "opaque"


def _provider_fields(value: Any, path: Path) -> Iterator[tuple[Path, Protection]]:
    """The ids and signatures in the structure that the provider itself wrote around the model's words."""
    if type(value) is list and not (path and type(path[-1]) is int):
        for index, item in enumerate(value):
            yield from _provider_fields(item, (*path, index))
    elif type(value) is dict and len(path) < 10:
        encrypted = value.get("type") in shapes.ENCRYPTED_BLOCKS
        for key, item in value.items():
            if type(item) is not str:
                if key in shapes.STRUCTURE:
                    yield from _provider_fields(item, (*path, key))
            elif (key in shapes.TOKENS or (encrypted and key == "data")) and TOKEN.fullmatch(item):
                yield (*path, key), "opaque"


def thoughts(part: Part) -> Iterator[Path]:
    """Where a thinking part has its text."""
    if isinstance(part.value, str) and part.path[-1] != "data":
        yield part.path
    for key in ("summary", "content"):  # a reasoning item of the Responses API
        if type(blocks := value_at(part.value, (key,))) is list:
            yield from ((*part.path, key, index, "text") for index in range(len(blocks)))
