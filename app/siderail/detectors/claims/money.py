"""Amounts of money: a number next to a currency's symbol, code or name."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from babel.numbers import get_currency_name, get_currency_symbol

from siderail.detectors.claims import numbers
from siderail.detectors.claims.plain import LANGUAGES, lower
from siderail.detectors.regex import Regex, Subject

_REACH = 160
"""How far before its currency a number may start."""

_SYMBOLS = {
    "€": "EUR", "$": "USD", "£": "GBP", "¥": "JPY", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS",
    "₴": "UAH", "₦": "NGN", "₱": "PHP", "₫": "VND", "฿": "THB", "円": "JPY", "元": "CNY", "zł": "PLN", "kč": "CZK",
    "us$": "USD", "r$": "BRL", "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD", "hk$": "HKD",
    "s$": "SGD", "mx$": "MXN",
}  # fmt: skip
# Without those that are also words, such as ALL, TRY and PHP.
_CODES = "EUR USD GBP CHF JPY CNY INR CAD AUD NZD SEK NOK DKK PLN CZK HUF BRL MXN ZAR KRW SGD HKD AED ILS ARS CLP"
_NAMES = {
    "EUR": "euro euros евро",
    "USD": "dollar dollars dólar dólares dolares dollari dollaro bucks us-dollar",
    "GBP": "quid sterling sterline",
    "CHF": "franc francs franken francos franchi",
    "JPY": "yen yenes",
    "CNY": "yuan rmb",
    "INR": "rupee rupees rupien rupias",
    "MXN": "peso pesos",
    "SEK": "kr kronor kroner kronen",
    "PLN": "zloty złotych",
    "BRL": "reais",
}
_POUNDS = ("pound", "pounds", "pfund", "libra", "libras", "livres")
_CENTS = ("cent", "cents", "céntimos", "centimos", "centavos", "centimes", "centesimi", "pence", "¢")
# A currency's marks are also those of any other with such a word in its name.
_SHARED = {"USD": "dollar|peso", "MXN": "peso", "SEK": "kron", "CHF": "franc", "JPY": "yuan"}

_IN_CENTS = f"(?:{'|'.join(_CENTS)})(?![a-z])"
_THEN_CENTS = re.compile(rf"(?:,? (?:and|und|y|con|et|e))? (\d\d?) ?{_IN_CENTS}|(\d\d)(?![\d.,]?\d)")
_IS_CENTS = re.compile(rf"[ -]?{_IN_CENTS}")
_BEFORE_CURRENCY = re.compile(
    r"(?:[.,]-{1,2}|\+|(?:(?<=mio|mrd|tsd|mln)|(?<=mill))\.)?[\s*_(-]*+(?:(?:of|de|di|in|more|extra) |d['’])?"
    r"(?:(?:us|u\.s\.|american|canadian|australian|british|swiss|schweizer|japanese|indian|mexican) )?\Z"
)
_AFTER_CURRENCY = re.compile(r"(?:[.:](?= ))?[ *_]{0,4}[-+]?")
_RANGE = re.compile(r"-(?=\d)")
_PART_OF_ID = re.compile(r"(?:[a-z#]|[a-z]-|\d[/:]|\d{4}-\d\d-)\Z")
_NOT_MONEY = re.compile(r" ?%|[/:]\d|-\d\d-\d")
_WEIGHT = re.compile(r"weigh|wieg|gewicht|pesa|pèse")
_ID_WORD = re.compile(r"\b(?:order|invoice|ticket|no\.|nr\.|bestellung|rechnung|pedido|commande) \Z")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Amount(NamedTuple):
    start: int
    end: int
    value: Decimal
    currency: str | None
    """None for cents, which may be any currency's."""


class Money:
    """Knows the usual currencies, and every name of the `home` one. `$` is the home currency if that is a dollar."""

    def __init__(self, home: str | None) -> None:
        names = {name: code for code, words in _NAMES.items() for name in words.split()}
        if home in (None, "GBP"):
            names |= dict.fromkeys(_POUNDS, "GBP")
        else:
            names |= {"pounds sterling": "GBP", "british pounds": "GBP"}
        signs = _SYMBOLS | {code.lower(): code for code in _CODES.split()}
        if home:
            english = get_currency_name(home, locale="en").lower()
            shared = {code for code, stem in _SHARED.items() if re.search(stem, english)}
            for marks in (names, signs):
                marks |= {mark: home for mark, code in marks.items() if code in shared and not _is_exact(mark, code)}
            for language in LANGUAGES:
                signs[lower(get_currency_symbol(home, language)).text] = home
                names |= {get_currency_name(home, count, language).lower(): home for count in (1, 2)}
            names |= dict.fromkeys((english.split()[-1], english.split()[-1] + "s"), home)
            signs |= dict.fromkeys([home.lower(), *["rs"] * ("rupee" in english)], home)
        self._signs = signs
        self._currencies: dict[str, str | None] = {**dict.fromkeys(_CENTS), **names, **signs}
        longest_first = sorted(self._currencies, key=len, reverse=True)
        self._marks = Regex("|".join(rf"\Q{mark}\E" for mark in longest_first))

    def amounts(self, text: str) -> Iterator[Amount]:
        view = lower(text)
        text = view.text
        for start, end in self._marks.spans(Subject(text)):
            if _joined(text, start) or _joined(text, end):
                continue
            for first, last, value in self._around(text, start, end):
                yield Amount(*view.source_span(first, last), value, self._currencies[text[start:end]])

    def _around(self, text: str, start: int, end: int) -> Iterator[tuple[int, int, Decimal]]:
        mark = text[start:end]
        before = _number_before(text, start)
        after = None
        if mark in self._signs or mark == "euro":
            after = numbers.FIGURE.match(text, _skip(_AFTER_CURRENCY, text, end), end + _REACH)
        if after and (_NOT_MONEY.match(text, after.end()) or (mark == "euro" and _YEAR.fullmatch(after[0]))):
            after = None
        if before and after:
            # Between two numbers it goes with the one that it touches, or else with each that may be an amount.
            left = text[before[0] : start]
            if left[-1] != " ":
                after = after if after.start() == end and len(after[0]) > 2 else None
            elif (
                after.start() == end
                or _YEAR.fullmatch(left.strip())
                or _ID_WORD.search(text, max(0, before[0] - 12), before[0])
                or (left.strip().isdigit() and not after["digits"].isdigit())
            ):
                before = None
        if before and not (mark in _POUNDS and _WEIGHT.search(text, max(0, start - 40), end + 20)):
            first, value = before
            if mark in _CENTS:
                value /= 100
            elif cents := _IS_CENTS.match(text, end):
                value, end = value / 100, cents.end()
            elif cents := _THEN_CENTS.match(text, end):
                value, end = value + Decimal(cents[1] or cents[2]) / 100, cents.end()
            yield first, end, value
        if after:
            value = numbers.figure(after)
            if _RANGE.match(text, after.end()) and (upper := numbers.FIGURE.match(text, after.end() + 1, end + _REACH)):
                after, value = upper, max(value, numbers.figure(upper))
            yield start, after.end(), value


def _number_before(text: str, position: int) -> tuple[int, Decimal] | None:
    gap = _BEFORE_CURRENCY.search(text, max(0, position - 30), position)
    end = gap.start() if gap else position
    while gap and _joined(text, end) and end < position:  # The gap began inside a word, as `de` does in `milliarde`.
        gap = _BEFORE_CURRENCY.search(text, end + 1, position)
        end = gap.start() if gap else position
    if "\n" in text[end:position] and text[position] in _SYMBOLS:
        return None
    # Most numbers are short, and it takes time to read words.
    for reach in (32, _REACH):
        offset = max(0, end - reach)
        found = numbers.ending(text[offset:end])
        if not found or found[0] > 16 or not offset:
            break
    if not found:
        return None
    start, value = offset + found[0], found[1]
    if text[end - 1].isdigit() and _PART_OF_ID.search(text, max(0, start - 8), start):
        # In `A-12 100 €` the amount is 100.
        head, _, rest = text[start:end].partition(" ")
        found = numbers.ending(rest)
        return (start + len(head) + 1, found[1]) if found else None
    return start, value


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _joined(text: str, position: int) -> bool:
    """Whether letters of a script with spaces stand on both sides, other than the scale in `5keur`."""
    pair = text[max(0, position - 1) : position + 1]
    if len(pair) < 2 or not pair.isalpha() or max(pair) > "\u052f":
        return False
    return not (pair[0] in "km" and text[max(0, position - 2)].isdigit())


def _is_exact(mark: str, code: str) -> bool:
    return mark == code.lower() or mark.startswith(("us", "mx"))
