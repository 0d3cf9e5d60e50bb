"""The words before a number, which say what it is or what it is not."""

import re
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

LETTER = r"[A-Za-z\x{C0}-\x{24F}\x{370}-\x{6FF}]"


def words(listing: str) -> list[str]:
    """Pattern fragments, parted by white space. A `~` stands for a space, `_`, `-` or nothing."""
    return [word.replace("~", "[ _-]?") for word in listing.split()]


def any_of(listing: str) -> str:
    return f"(?i:{'|'.join(sorted(words(listing), reverse=True))})"  # RE2 shares sorted prefixes.


def label(listing: str) -> str:
    """A pattern for any of the words, on its own or as part of a name such as `home_phone` or `homePhone`."""
    latin = sorted(word for word in words(listing) if word[0].isascii())
    humps = "|".join(f"{word[0].upper()}(?i:{word[1:]})" for word in latin)
    other = [f"(?i:{word})" for word in words(listing) if not word[0].isascii()]
    # A lone `i` is no first half of a name: an iPhone is not a phone number.
    forms = [rf"(?:\b|_)(?i:{'|'.join(latin)})", f"[a-hj-z](?:{humps})", *other]
    return f"(?:{'|'.join(forms)})"


_FILLER = any_of("""
    like s numbers? num nums no nr nbr n[°ºo] nummer num[eé]ro value is was are my our your his her their the new
    home work office main primary secondary direct now e164 ist lautet est es [eéè] de du
    bancaire bancaria cr[eé]dito? d[eé]bito?
    numer numeru nummeret numarası nomor saya của tôi là
    号码 號碼 号 號 是 为 為 番号 は 번호 는 은 номер नंबर नम्बर رقم هو
""")
_LINK = any_of("is are was at on to via under as ist unter am est au le es al el il em [eéè] op na по")
_MARK = r"""[ \t"'`:=#>*|(\[—-]"""
_NEXT_CELL = r"</(?:t[dh]|dt|b|strong|label|span)>(?:\s*<(?:td|dd|span)>)?"
_CLOSING = (
    rf"""(?:{_NEXT_CELL}|["']\]|\]=|[.?)]| ?[._]{{2,}}| ?\([A-Za-z/. -]{{1,12}}\)|_?\d["']?[:=]|(?:;[A-Za-z=,"]+)+:)"""
)
_SPEAKER = "(?i:user|customer|caller|client|human):"
_LEAD_IN = rf"{_CLOSING}?{_MARK}*?(?:(?::\**\r?\n)?\r?\n(?:{_SPEAKER})?{_MARK}*?)?(?:[Ii]t(?:'s|’s| is) )?"

FILLERS = rf"""(?:(?:[ _./'’-]|\. |["']?:? ?[{{ ]["']?)?{_FILLER})*"""
"""What a label may go on with: ` number`, `_no`."""

NEXT = f"{FILLERS}{_LEAD_IN}"
"""What stands between a label and its value: `number is `, `": "`, `_no=`."""

_ASIDE = rf"(?: number)?,(?: {LETTER}+){{2,8}}, is "
LATER = (
    rf"(?:'s)?(?:(?: {LETTER}+(?:'s)?){{0,4}} {_LINK}[ :]{_MARK}*?|(?: number,?)?(?: {LETTER}+){{1,5}} ?: |{_ASIDE})"
)
"""A few words that lead on to a value: ` for the branch is `."""


def cued(listing: str, value: str) -> str:
    """A pattern for a value that one of the words introduces."""
    return f"{label(listing)}(?:{NEXT}|{LATER})({value})"


def mentioned(listing: str) -> str:
    """The sign of a cued rule. Counting the words after every cue in the first pass would multiply its states."""
    return rf"{label(listing)}(?:[\x00-@\[-`{{-~—’]|{_FILLER})"


def padded(value: str) -> str:
    """What a stream waits on for a cued value. The cue is context, as long as no padding pushes it out of reach."""
    return rf"(?:{_MARK}|\s)*(?:{value})"


def _backwards(plain_words: Iterable[str]) -> str:
    """In any letter case. `re` tries alternatives in turn, and is quick to skip those that start with a class."""
    by_letter = groupby(sorted(word[::-1] for word in plain_words), itemgetter(0))
    return "|".join(f"[{end}{end.upper()}](?i:{'|'.join(word[1:] for word in rest)})" for end, rest in by_letter)


class Label:
    """Plain words that may stand just before a value, looked for by reading backwards from it."""

    _FILLERS = _backwards(("number", "numbers", "num", "no", "nr", "id", "code", "is", "was", "of", "s"))
    _IDIOMS = _backwards(("in", "in that", "in which", "any", "to"))  # "In that case", "any time", "to order".

    def __init__(self, listing: str) -> None:
        self._match = re.compile(
            rf"""[ \t"'`:=#>*_/(\[-]{{0,6}}+(?:\.?(?:{self._FILLERS})[ _-]?){{0,3}}"""
            rf"(?:{_backwards(listing.split())})(?:(?![A-Za-z])|(?<=[A-Z])(?=[a-z])|(?<=[^ -~]))"
            rf"(?! (?:{self._IDIOMS})\b)"
        ).match

    def precedes(self, text: str, start: int) -> bool:
        return self._match(text[start - 40 if start > 40 else 0 : start][::-1]) is not None


_THINGS = """
    order invoice inv receipt ticket case tracking shipment parcel awb ref reference confirmation booking
    reservation transaction txn batch lot serial sn sku part item model product isbn issn ean upc gtin barcode
    po mpn pages imei iccid doi patent version rev revision build
    bestellnummer bestellung rechnung commande facture pedido factura ordine заказ 订单 订单号 单号 注文番号
"""
_MEASURES = """
    id uid uuid guid pid txid trace span job run session event correlation shard block blk seq sequence cursor
    timestamp ts time epoch created updated expires created_at updated_at ms ns nanos micros millis duration
    elapsed offset size length bytes count counter total sum amount balance price seed nonce hash checksum crc
    inode
"""
OTHER_LABELS = _THINGS + _MEASURES

names_a_thing = Label(_THINGS).precedes
"""Whether a number is labelled as that of an order, a part or the like. These come in every shape."""

names_something_else = Label(OTHER_LABELS).precedes
"""The same, or as an id, a time or a size, which are bare digits."""

_ONLY_MENTIONED = re.compile(r"\b(?:for|of|on|with) (?:th(?:e|is|at)|my|y?our) [a-z]+(?::| is| was) \Z")


def overrules_cue(text: str, start: int) -> bool:
    """Whether a nearer label takes a number from its cue: in `phone order 7`, not in `phone for this order: 7`."""
    return names_something_else(text, start) and not _ONLY_MENTIONED.search(text, max(0, start - 40), start)
