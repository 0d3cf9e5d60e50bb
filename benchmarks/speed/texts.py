"""Seeded payloads of any size. They come from what ships with Python and Babel, so nothing is downloaded."""

import json
import random
import re
import string
import sysconfig
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

from babel import Locale
from stdnum import iban, luhn

SIZES = {"200 B": 200, "2 KB": 2048, "32 KB": 32 * 1024, "1 MB": 2**20}


@cache
def _sentences():
    """The running text of Python's language reference."""
    text = " ".join(" ".join(topics.values()).split())
    return sorted(set(re.findall(r"(?<=\. )[A-Z][a-z]* [\w ,'’()-]{25,200}\.(?= )", text)))


@cache
def _modules():
    return [file.read_text("utf-8") for file in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))]


@cache
def _names(language):
    locale = Locale(language)
    return sorted({*locale.territories.values(), *locale.languages.values(), *locale.currencies.values()})


def _fill(size, piece, joint=" "):
    pieces = []
    while size > 0:
        pieces.append(piece())
        size -= len(pieces[-1].encode()) + 1
    return joint.join(pieces)


def _digits(rng, count):
    return "".join(rng.choices(string.digits, k=count))


def finding(rng):
    """An e-mail address, a phone number, a card, an IBAN, an SSN or an API key."""
    card, account = "4" + _digits(rng, 14), _digits(rng, 18)
    return rng.choice(
        [
            f"{''.join(rng.choices(string.ascii_lowercase, k=8))}@example.com",
            f"({rng.choice([202, 312, 415])}) 555-01{_digits(rng, 2)}",
            " ".join(re.findall("....", card + luhn.calc_check_digit(card))),
            iban.format(f"DE{iban.calc_check_digits('DE00' + account)}{account}"),
            f"{rng.randint(101, 599)}-{rng.randint(11, 98)}-{rng.randint(1001, 9998)}",
            "ghp_" + "".join(rng.choices(string.ascii_letters + string.digits, k=36)),
        ]
    )


def prose(rng, size):
    return _fill(size, lambda: rng.choice(_sentences()))[:size]


def with_findings(rng, size):
    """One for each 500 bytes."""
    count = max(size // 500, 1)
    parts = [f". Mine is {finding(rng)}. " for _ in range(count)]
    return "".join(prose(rng, size // count - len(part)) + part for part in parts)


def records(rng, size):
    def record():
        return json.dumps(
            {
                "id": f"{rng.getrandbits(48):012x}",
                "sku": f"SKU-{_digits(rng, 6)}",
                "status": rng.choice(["open", "shipped", "returned"]),
                "price": rng.randint(100, 99999) / 100,
                "updated": f"2026-{rng.randint(10, 12)}-{rng.randint(10, 28)}T09:{rng.randint(10, 59)}:00Z",
                "note": rng.choice(_sentences())[:60],
            }
        )

    return json.loads(f"[{_fill(size, record, ',')}]")


def source(rng, size):
    def piece():
        module = rng.choice(_modules())
        start = rng.randrange(max(len(module) - size, 1))
        return module[start : start + size]

    return _fill(size, piece, "\n")[:size]


def logs(rng, size):
    def line():
        return (
            f"2026-11-{rng.randint(10, 28)}T{rng.randint(10, 23)}:{rng.randint(10, 59)}:07.{_digits(rng, 6)}Z INFO "
            f"10.{rng.randrange(256)}.0.{rng.randrange(256)}:{rng.randint(1024, 65000)} GET /orders/{_digits(rng, 8)} "
            f"200 bytes={_digits(rng, 5)} took={rng.random() * 90:.3f}ms trace={rng.getrandbits(128):032x}"
        )

    return _fill(size, line, "\n")[:size]


def non_latin(rng, size):
    def sentence():
        language = rng.choice(["ru", "zh", "ja", "ar", "hi", "el"])
        words = rng.choices(_names(language), k=4)
        return "，".join(words) + "。" if language in ("zh", "ja") else ", ".join(words) + "."

    return _fill(size, sentence).encode()[:size].decode(errors="ignore")


def message(rng, turn, size):
    """Every fifth is a tool's result, and every tenth holds a finding."""
    if turn % 5 == 4:
        return {"role": "tool", "tool_call_id": f"call_{turn}", "content": json.dumps(records(rng, size))}
    return {"role": ("user", "assistant")[turn % 2], "content": (prose if turn % 10 else with_findings)(rng, size)}


def chat(rng, size):
    return [message(rng, turn, max(size // 50, 60)) for turn in range(min(50, size // 100))]


KINDS = {
    "prose": prose,
    "prose with findings": with_findings,
    "JSON records": records,
    "source code": source,
    "logs": logs,
    "non-Latin text": non_latin,
    "chat, all new": chat,
}


def many(make, size, total=2**20, seed=0):
    """Different payloads, of about `total` bytes together."""
    rng = random.Random(seed)
    return [make(rng, size) for _ in range(max(total // size, 2))]
