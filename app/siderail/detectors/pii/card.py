"""Payment card numbers: Luhn, at a length that the issuer uses."""

import re

from siderail.detectors.pii.boundaries import (
    AS_FLOAT,
    GROUP,
    LOOKAHEAD,
    START,
    continues,
    digits_of,
    numbers_follow,
    unit_follows,
)
from siderail.detectors.pii.cues import (
    WORDS,
    any_of,
    cue_hint,
    cued,
    labelled_as_item,
    labelled_otherwise,
    overrules_cue,
    stream_pattern,
)
from siderail.detectors.pii.derived import in_columns, in_words
from siderail.detectors.scan.rule import CONTEXT, Ranges, Rule

LABELS = WORDS["card"]

_ISSUED = "|".join(
    (
        r"4\d{12}(?:\d{3}){0,2}",  # Visa
        r"(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}",  # Mastercard
        r"3[47]\d{13}",  # American Express
        r"3(?:0[0-59]|[689]\d)\d{11}(?:\d\d)?",  # Diners Club
        r"35(?:2[89]|[3-8]\d)\d{12,15}|35\d{14}|(?:1800|2131)\d{11}",  # JCB
        r"(?:6011|64[4-9]\d|6[25]\d\d|81[0-7]\d|220[0-5])\d{12,15}",  # Discover, UnionPay, Mir
        r"(?:5[06-8]\d\d|6[037]\d\d|82\d\d|8600|9792|9860)\d{12}",  # Maestro, Elo, RuPay, Troy and others
    )
)
# Ranges so wide that only a cue tells them from other numbers.
_RARE = r"(?:5[06-9]|6\d|06)\d{10,17}|1\d{14}|3[0689]\d{12,17}"
_COMMON_NUMBER = re.compile(_ISSUED)
_ANY_NUMBER = re.compile(f"{_ISSUED}|{_RARE}")

_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")
_PLAIN_VALUES = bytes.maketrans(b"0123456789", bytes(range(10)))
_DOUBLED_VALUES = bytes.maketrans(b"0123456789", _DOUBLED[48:58].translate(_PLAIN_VALUES))
_IBAN_BEFORE = re.compile(r"\b[A-Za-z]{2}[0-9]{2}(?:[ -](?:[A-Z]{4}|[0-9A-Z]{0,3}[0-9]))*[ -]\Z")
_PRINTED = re.compile(r"\d{4}(?:[ ./_+-]+\d{4}){3}(?:[ +-]+\d{3})?|\d{4}[ +-]+\d{6}[ +-]+\d{4,5}")
_IN_A_ROW = re.compile(r"[ -]*(\d{4}(?:[ -]+\d{4}){3}|\d{4}[ -]+\d{6}[ -]+\d{4,5})(?: \d{3})?\b")
_MACHINE_WRITTEN = re.compile(r"(?:=|\d:\d\d|\d bytes).*\Z|\": ?\[?\Z|\d,\s*\Z|[\[(]\s*\Z|_-?\Z")
_PATH_SIGN_OR_ROW = re.compile(r"(?:[A-Za-z]/|[=\[(,_\s]-|(?: \d+){3} )\Z")
_PAYMENT = re.compile(r"(?<!\[)card|pay|paid|charge|bill", re.IGNORECASE)
_ROW_ABOVE = re.compile(r"\d +\d+\r?\n *\Z")
_ROW_BELOW = re.compile(r" *\r?\n *\d+ +\d")
_ROW = re.compile(r"[0-9]{4} +[0-9]{4} +[0-9]{4} +[0-9]{4}(?: +[0-9]+)*")
_ROW_START = re.compile(r"([0-9]{4} +[0-9]{4} +[0-9]{4} +[0-9]{4}).*")
_LABEL = re.compile(rf"(?<![\[\w])(?:{any_of(LABELS)})s?(?![a-z])")
_CODE_CUE_BEFORE = re.compile(rf"{any_of(WORDS['card_security_code'])}.{{0,16}}\Z")
_CARD_BEFORE = re.compile(r"\b[Cc]ard\b|\d{4}[ -]?\d{4}[ -]?\d{4}|\d{6}[ -]\d{5}")
_TABLE_HEIGHT = 5  # Rows. Fewer may be a card beside mistyped ones.
_TABLE_ROW = 9 * 5  # Characters. So many groups are a row of a table, where some would pass Luhn by chance.


def passes_luhn(digits: str) -> bool:
    data = digits.encode()
    return (sum(data[-1::-2] + data[-2::-2].translate(_DOUBLED)) - 48 * len(data)) % 10 == 0


def _is_card(value: str, numbers: re.Pattern[str]) -> bool:
    digits = digits_of(value)
    return numbers.fullmatch(digits) is not None and passes_luhn(digits)


def _cards_in(text: str, start: int, end: int, *, cued: bool) -> Ranges:
    """The cards in a run of digit groups, each from the start of a group to the end of one."""
    groups = [group.span() for group in GROUP.finditer(text, start, end)]
    if continues(text, end):
        groups.pop()
    first = 0
    while first < len(groups):
        begin, size, stops = groups[first][0], 0, []
        any_grouping = cued and first == 0
        reach = 19 if any_grouping else 5 if groups[first][1] - begin == 4 else 1
        for index, (left, right) in enumerate(groups[first : first + reach], first):
            size += right - left
            if size > 19:
                break
            if size >= 12:
                stops.append((size != 16 or text[right : right + 1] == "-", -size, index))
        # Sixteen digits first: what follows them after a space is more often a security code than part of the number.
        for _, _, last in sorted(stops):
            value = text[begin : groups[last][1]]
            if _is_card(value, _ANY_NUMBER if any_grouping else _COMMON_NUMBER) and (
                any_grouping or first == last or _PRINTED.fullmatch(value)
            ):
                yield begin, groups[last][1]
                first = last
                break
        first += 1


def _validate_bare(text: str, start: int, end: int) -> Ranges:
    digits = text[start:end].removesuffix(".0")
    if not passes_luhn(digits) or continues(text, end) or labelled_otherwise(text, start):
        return
    before = text[max(0, start - CONTEXT) : start]
    # Few cards have these lengths, but times in milliseconds and 64-bit ids do.
    ambiguous = len(digits) not in (14, 15, 16) and (_MACHINE_WRITTEN.search(before) or digits.endswith("000"))
    if not (ambiguous or _PATH_SIGN_OR_ROW.search(before[-40:])) or _PAYMENT.search(before):
        yield start, end


def _validate_rows(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The match starts with what stands before the numbers, and continues through the rows of a table."""
    while text[start] not in "0123456789":
        start += 1
    if text.find("\n", start, end) < 0:
        return _validate_grouped(text, start, end)
    if _passes_by_chance(text, start, end):
        last_row = text.rfind("\n", start, end)
        if len(text[last_row:end].split()[-1]) == 4:
            return []
        start = last_row  # it only begins like the others
    return [card for row in _ROW.finditer(text, start, end) for card in _validate_grouped(text, *row.span())]


def _passes_by_chance(text: str, start: int, end: int) -> bool:
    """Whether a table is one of other numbers. One row in ten passes Luhn by chance, and in a list of cards all do."""
    words = set(text[start:end].encode().translate(None, b"0123456789").split())
    if _LABEL.search(f"{text[max(0, start - CONTEXT) : start]} {b' '.join(words).decode()}"):
        return False
    rows = _ROW_START.findall(text, start, end)
    passing = [row.replace(" ", "") for row, total in zip(rows, _luhn_sums(rows), strict=True) if not total % 10]
    cards = [digits for digits in passing if _COMMON_NUMBER.fullmatch(digits)]
    if any(len({card[:4], card[4:8], card[8:12], card[12:]}) <= 2 for card in cards):  # as test cards repeat theirs
        return False
    return len(cards) <= min(len(rows) / 3, len(rows) / 10 + 1.2 * len(rows) ** 0.5)  # four standard deviations


def _luhn_sums(rows: list[str]) -> bytes:
    """For rows of sixteen digits, all at once: each column is a long integer with a byte for each row."""
    digits = "".join(rows).encode().translate(None, b" ")
    doubled, plain = digits.translate(_DOUBLED_VALUES), digits.translate(_PLAIN_VALUES)
    columns = (int.from_bytes((plain if column % 2 else doubled)[column::16]) for column in range(16))
    return sum(columns).to_bytes(len(rows))


def _validate_grouped(text: str, start: int, end: int) -> list[tuple[int, int]]:
    above = start - 32 if start > 32 else 0
    if text[start - 1 : start] == " " and text[start - 2 : start - 1].isalnum() and _in_iban(text, above, start):
        return []
    if end - start <= 19 and not continues(text, end):
        is_card = _is_card(text[start:end], _COMMON_NUMBER)
        if _PRINTED.fullmatch(text, start, end):
            return [(start, end)] if is_card else []
        if is_card:
            return [] if _among_numbers(text, start, end) or labelled_as_item(text, start) else [(start, end)]
    if (
        end - start >= _TABLE_ROW
        or _ROW_BELOW.match(text, end, end + LOOKAHEAD)
        or _ROW_ABOVE.search(text, above, start)
    ):
        return _cards_in_a_row(text, start, end)
    return [] if labelled_otherwise(text, start) else list(_cards_in(text, start, end, cued=False))


def _cards_in_a_row(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """In a table, only cards that follow one another from the row's start, or one with its date and code."""
    cards = []
    while (card := _IN_A_ROW.match(text, start, end)) and _is_card(card[1], _COMMON_NUMBER):
        cards.append(card.span(1))
        start = card.end()
    return cards if len(cards) > 1 or end - start <= len(" 1229 123") else []


def _in_iban(text: str, above: int, start: int) -> bool:
    return not text[start - 3 : start - 1].islower() and _IBAN_BEFORE.search(text, above, start) is not None


def _among_numbers(text: str, start: int, end: int) -> bool:
    return text[max(0, start - 3) : start].rstrip()[-1:].isdigit() or numbers_follow(text, end)


def _validate_cued(text: str, start: int, end: int) -> Ranges:
    if not overrules_cue(text, start):
        yield from _cards_in(text, start, end, cued=True)


def _validate_code(text: str, start: int, end: int) -> Ranges:
    """A "security code" may be of any kind, so it counts only after a card."""
    before = text[max(0, start - CONTEXT) : start]
    is_cued = _CODE_CUE_BEFORE.search(before) or _CARD_BEFORE.search(before)
    if is_cued and not (continues(text, end) or unit_follows(text, end)):
        yield start, end


_GAP = "(?: - |  ?|[+-])"
_NEXT_DIGIT = r"(?:(?:[ ._-]|  | ?\r?\n)?\d)"
_GROUPED = (
    rf"(?:(?:[2-689]\d{{3}}|1800){_GAP}\d{{4}}{_GAP}\d{{4}}{_GAP}\d{{1,7}}|3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}"
    r"|4\d{3}(?:[ -]\d{3}){3}|4\d{3}[ -]\d{4}[ -]\d{5})"
)
_GROUPS = r"\d{4}(?: +\d{4}){3,}"
_NEXT_ROW = rf"(?:[ ,;][ -/:-~]{{0,12}})?\r?\n(?:[ -/:-~]{{0,12}}(?:\d{{1,3}}[:.)]?)?[ |\t])? *{_GROUPS}"
_TABLE = rf"{_GROUPS}(?:{_NEXT_ROW}){{{_TABLE_HEIGHT - 1},}}(?: \d{{1,7}})*\b"
"""Rows of four-digit numbers, each perhaps between short labels. They are judged together."""
# Neither two capitals and two digits, nor a group of four that follows them.
_NO_IBAN_BEFORE = (
    r"(?:^|[^0-9 ]|(?:^|[^0-9 ]|(?:^|\D)\d(?:\d\d)?|(?:^|[^0-9A-Z]|(?:^|[^A-Z]|[A-Z]{2})[A-Z])\d\d|\d{5}) +)"
)

_IN_TEXT = (
    Rule(
        "card in groups",
        "card",
        rf"{START}(?:{_TABLE}|(?:\d{{4}}{_GAP})*{_GROUPED}(?:{_GAP}\d{{3,7}})*(?:[ -]\d\d?\b)?"
        r"|\d{4}(?:[./_]\d{4}){3}|[2-6]\d{7} \d{8}|62\d{4} \d{13})",
        _validate_rows,
        hint=rf"{_NO_IBAN_BEFORE}\d{{4}}[ ./_+-]+\d{{3,}}[ ./_+-]+\d{{3}}|\d{{6}} \d{{8}}",
        lookahead=LOOKAHEAD,
    ),
    Rule(
        "card without separators",
        "card",
        rf"(?:{START}|%B)((?:{_ISSUED}){AS_FLOAT})\b",
        _validate_bare,
        hint=r"\d{13}",
        lookahead=LOOKAHEAD,
    ),
    Rule(
        "card after a cue",
        "card",
        cued(LABELS, rf"_?\d{_NEXT_DIGIT}{{11,}}"),
        _validate_cued,
        hint=cue_hint(LABELS),
        stream_pattern=stream_pattern(rf"_?\d{_NEXT_DIGIT}{{11,18}}"),
        lookahead=LOOKAHEAD,
    ),
)
_CODE_CUE = any_of(f"{WORDS['card_security_code']} {WORDS['card_security_code_after_card']}")
SECURITY_CODE = (
    rf"(?:(?:^|[^A-Za-z]|\\[nrt]){_CODE_CUE}|[a-z]C[Vv][CVcv]2?)"
    r"""(?:(?: ?(?i:code|number))?["']?(?: is| ist| est| es)?[ :=#"'(|*-]{1,5})?(\d{3,4})\b"""
)
_SECURITY_CODE = Rule("card security code", "card", SECURITY_CODE, _validate_code, LOOKAHEAD)
RULES = (*_IN_TEXT, in_columns(_IN_TEXT, LABELS), in_words(_IN_TEXT), _SECURITY_CODE)
