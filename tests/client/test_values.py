import datetime
import enum
import math
from collections import OrderedDict, defaultdict, namedtuple
from dataclasses import dataclass
from decimal import Decimal
from types import SimpleNamespace

import pydantic
import pytest

from siderail import Client
from tests.support.values import EMAIL

Pair = namedtuple("Pair", "left right")


class Colour(enum.Enum):
    RED = "red"


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    extra: object = None


class Person(pydantic.BaseModel, frozen=True, extra="allow"):
    mail: str
    note: Note | None = None


@pytest.mark.parametrize(
    "shape",
    [
        lambda text: [text, 1],
        lambda text: (text, [text]),
        lambda text: {text, "x"},
        lambda text: frozenset([text]),
        lambda text: Pair(text, None),
        lambda text: OrderedDict([(1, text), (text, 2), (Colour.RED, 3)]),
        lambda text: defaultdict(list, a=[text]),
        lambda text: Note(text),
        lambda text: Person(mail=text, note=Note(text), other=text),
        lambda text: SimpleNamespace(messages=[{"content": text}]),
        lambda text: text.encode(),
    ],
)
def test_a_mask_keeps_the_type_and_spares_the_original(sidecar, shape):
    original = shape(EMAIL)
    masked = Client(sidecar.url).enforce("tool_result", original)
    assert (masked, type(masked)) == (shape("[EMAIL]"), type(original))
    assert original == shape(EMAIL)


def test_untouched_values_keep_their_identity(sidecar):
    kept = [datetime.date(2026, 1, 2), Decimal("10.50"), Colour.RED, math.nan, b"\xff", Note("x"), 10**30, object()]
    client = Client(sidecar.url)
    assert client.enforce("tool_result", kept) is kept
    masked = client.enforce("tool_result", Note(EMAIL, [*kept, EMAIL]))
    assert all(before is after for before, after in zip(kept, masked.extra, strict=False))
    assert masked.extra[-1] == "[EMAIL]"


def test_what_cannot_be_read_whole_is_blocked(sidecar):
    loop = []
    loop.append(loop)
    for payload in (loop, iter([EMAIL]), {1: EMAIL, "1": "x"}):
        assert not Client(sidecar.url, on_error="allow").check("input", payload).allowed
