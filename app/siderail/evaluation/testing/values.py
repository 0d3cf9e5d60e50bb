"""Token-like values that are put together at run time, so that no test file holds a credential."""

import re
from collections.abc import Callable, Mapping
from random import Random
from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag, field_validator

from siderail.engine.options import Options, Some


class RandomPart(Options):
    random: int = Field(ge=1, le=1_000_000)
    """How many characters."""
    alphabet: str = Field(default="A-Za-z0-9", min_length=1)

    @field_validator("alphabet")
    @classmethod
    def _has_letters(cls, alphabet: str) -> str:
        if not _letters(alphabet):
            raise ValueError("a range runs upwards, such as a-f")
        return alphabet


def _letters(alphabet: str) -> str:
    return re.sub(r"(\w)-(\w)", lambda ends: "".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))), alphabet)


def _form(part: Any) -> str:
    return "(drawn)" if isinstance(part, dict) else "(text)"


ValueName = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")]
Parts = Some[Annotated[Annotated[str, Tag("(text)")] | Annotated[RandomPart, Tag("(drawn)")], Discriminator(_form)]]

_REFERENCE = re.compile(r"\{\{([\w-]+)\}\}")


class Values:
    def __init__(self, recipes: Mapping[str, list[str | RandomPart]]) -> None:
        self._built = {name: _build(name, parts) for name, parts in recipes.items()}
        self.unused = set(recipes)

    def fill(self, data: Any) -> Any:
        """Put each value in place of its `{{name}}`. Other braces are text, as in a template."""
        return with_texts(data, lambda text: _REFERENCE.sub(self._look_up, text))

    def _look_up(self, reference: re.Match[str]) -> str:
        self.unused.discard(reference[1])
        return self._built.get(reference[1], reference[0])


def _build(name: str, parts: list[str | RandomPart]) -> str:
    draw = Random(name).choices  # the same in every run
    return "".join(
        part if isinstance(part, str) else "".join(draw(_letters(part.alphabet), k=part.random)) for part in parts
    )


def with_texts(data: Any, change: Callable[[str], str]) -> Any:
    """A copy with each string and key changed."""
    if isinstance(data, str):
        return change(data)
    if isinstance(data, dict):
        return {with_texts(key, change): with_texts(item, change) for key, item in data.items()}
    return [with_texts(item, change) for item in data] if isinstance(data, list) else data
