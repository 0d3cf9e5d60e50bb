"""The words before a number, which say what it is or what it is not."""

import re
from collections.abc import Iterable

LETTER = r"[A-Za-z\x{C0}-\x{24F}\x{370}-\x{6FF}]"


def words(listing: str) -> list[str]:
    """Pattern fragments, one between each two spaces. A `~` stands for a space, `_`, `-` or nothing."""
    return [word.replace("~", "[ _-]?") for word in listing.split()]


def any_of(listing: str) -> str:
    return f"(?i:{'|'.join(words(listing))})"


def label(listing: str) -> str:
    """A pattern for any of the words, on its own or as part of a name such as `home_phone` or `homePhone`."""
    latin = [word for word in words(listing) if word[0].isascii()]
    other = [word for word in words(listing) if not word[0].isascii()]
    humps = "|".join(f"{word[0].upper()}(?i:{word[1:]})" for word in latin)
    # A lone `i` is no first half of a name: an iPhone is not a phone number.
    forms = [rf"(?:\b|_)(?i:{'|'.join(latin)})", f"[a-hj-z](?:{humps})", *(f"(?i:{word})" for word in other)]
    return f"(?:{'|'.join(forms)})"


_FILLER = any_of(
    "s numbers? num nums no nr nbr n[°ºo] nummer num[eé]ro value is was are my our your his her their the new "
    "home work office main primary secondary direct now e164 ist lautet est es [eéè] de du "
    "号码 號碼 号 號 是 为 為 番号 は 번호 는 은 номер"
)
_LINK = any_of("is are was at on to via under as ist unter est au es al [eéè] no op na по")
_MARK = r"""[ \t"'`:=#>*|(\[-]"""
_LEAD_IN = rf"""(?:["']\]|\]=|[.?)]|_?\d["']?[:=])?{_MARK}*(?:\r?\n{_MARK}*)?"""

NEXT = rf"(?:[ _./-]{{0,2}}{_FILLER})*{_LEAD_IN}"
"""What stands between a label and its value: `number is `, `": "`, `_no=`."""

LATER = rf"(?:(?:'s)?(?: {LETTER}+(?:'s)?){{0,4}} {_LINK}[ :]{_MARK}*|(?: {LETTER}+){{1,3}}: )"
"""A few words that lead on to a value: ` for the branch is `."""


def cued(listing: str, value: str) -> str:
    """A pattern for a value that one of the words introduces."""
    return f"{label(listing)}(?:{NEXT}|{LATER})({value})"


def ends_with(labels: Iterable[str]) -> re.Pattern[str]:
    """A test of what comes before a value, to be read backwards from it by `precedes`."""
    fillers = "|".join(
        word[::-1] for word in ("number", "numbers", "num", "no", "nr", "code", "is", "was", "of")
    )
    backwards = "|".join(word[::-1] for word in labels)
    return re.compile(
        rf"""[ \t"'`:=#>*_/(\[-]{{0,6}}(?:\.?(?i:{fillers})[ _-]?){{0,3}}"""
        rf"(?i:s?(?:{backwards}))(?:(?![A-Za-z])|(?<=[A-Z])(?=[a-z])|(?<=[^ -~]))"
    )


def precedes(test: re.Pattern[str], text: str, start: int) -> bool:
    return test.match(text[max(0, start - 40) : start][::-1]) is not None


OTHER_NUMBERS = (
    "id uid uuid guid pid txid order invoice inv receipt ticket case tracking shipment parcel awb ref reference "
    "confirmation booking reservation transaction txn trace span request job build run batch lot serial sn "
    "sku part item model product isbn issn ean upc gtin barcode imei iccid doi patent version rev revision "
    "timestamp ts time epoch created updated expires ms us ns nanos micros millis duration elapsed "
    "seq sequence offset size length bytes count total sum amount balance price seed nonce hash checksum crc "
    "inode cursor bestellnummer bestellung rechnung commande facture pedido factura ordine заказ 订单 订单号 单号 注文番号"
)
_OTHER_NUMBER = ends_with(OTHER_NUMBERS.split())


def names_something_else(text: str, start: int) -> bool:
    """Whether the number at `start` is labelled as an order, a time, a size or the like."""
    return precedes(_OTHER_NUMBER, text, start)
