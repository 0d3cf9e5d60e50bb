"""How currencies are written, and roughly what they are worth."""

from decimal import Decimal

from babel.numbers import get_currency_name, get_currency_symbol

from siderail.detectors.claims.plain import LANGUAGES, lower

# The least and the most that a unit may be worth in euros: wide bounds, which are no exchange rates.
# A currency that keeps falling has no least.
_WORTH = {
    "EUR": (1, 1), "USD": (0.6, 1.25), "GBP": (0.9, 1.6), "CHF": (0.7, 1.5), "CAD": (0.45, 0.9), "AUD": (0.4, 0.9),
    "NZD": (0.35, 0.8), "SGD": (0.5, 0.9), "HKD": (0.07, 0.17), "JPY": (0.0035, 0.011), "CNY": (0.09, 0.18),
    "KRW": (0.0004, 0.001), "TWD": (0.02, 0.04), "SEK": (0.06, 0.14), "NOK": (0.06, 0.14), "DKK": (0.12, 0.14),
    "PLN": (0.16, 0.3), "CZK": (0.03, 0.055), "HUF": (0.0015, 0.004), "RON": (0.13, 0.26), "ILS": (0.17, 0.4),
    "AED": (0.16, 0.35), "SAR": (0.16, 0.35), "THB": (0.018, 0.036), "MYR": (0.15, 0.3), "MXN": (0.025, 0.075),
    "INR": (0.006, 0.018), "BRL": (0.09, 0.35), "ZAR": (0.03, 0.09), "IDR": (3e-5, 1e-4), "VND": (2e-5, 6e-5),
    "PHP": (0.01, 0.025), "CLP": (0.0006, 0.002), "COP": (0.00013, 0.0004), "TRY": (0, 0.3), "RUB": (0, 0.02),
    "UAH": (0, 0.05), "NGN": (0, 0.004), "ARS": (0, 0.07),
}  # fmt: skip
_DOLLARS = "USD CAD AUD NZD SGD HKD TWD"
_PESOS = "MXN ARS CLP COP"

# A mark of several currencies is the home one if that is among them, and else the first, which is worth the most.
# A sign may stand before its number too. A name only follows it.
_SIGNS = {
    "EUR": "€", f"{_DOLLARS} {_PESOS}": "$", "USD": "us$ us~$", "CAD": "c$ ca$", "AUD": "a$ au$", "NZD": "nz$",
    "HKD": "hk$", "SGD": "s$", "TWD": "nt$", "MXN": "mx$", "BRL": "r$", "GBP": "£", "CHF": "sfr", "CNY JPY": "¥",
    "INR": "₹ rs", "KRW": "₩", "RUB": "₽", "TRY": "₺ tl", "ILS": "₪", "UAH": "₴", "NGN": "₦", "PHP": "₱", "VND": "₫",
    "THB": "฿", "PLN": "zł", "CZK": "kč", "IDR": "rp", "HUF": "ft", "MYR": "rm", "SEK NOK DKK ISK": "kr",
}  # fmt: skip
_NAMES = {
    "EUR": "euro euros eura euroa euró avro евро євро ευρώ يورو 欧元 歐元 ユーロ 유로",
    _DOLLARS: "dollar dollars dólar dólares dolares dollari dollaro dolarów bucks доллара долларов دولار ドル 달러",
    "USD": "us-dollar u.s.~dollars american~dollars 美元",
    "GBP": "quid sterling sterline pounds~sterling 英镑",
    "CHF": "franc francs franken francos franchi",
    "JPY": "yen yenes 円 日元",
    "CNY": "yuan rmb",
    "CNY TWD HKD": "元",
    "KRW": "원",
    "INR": "rupee rupees rupien rupias रुपये",
    f"{_PESOS} PHP": "peso pesos",
    "SEK NOK DKK ISK CZK": "kronor kroner kronen",
    "PLN": "zloty złote złotych",
    "HUF": "forint",
    "RON": "lei",
    "RUB": "руб рубля рублей rubles roubles rubel",
    "UAH": "грн гривень",
    "THB": "baht",
    "AED": "dirham dirhams",
    "BRL": "reais",
}
POUNDS = ("pound", "pounds", "pfund", "libra", "libras", "livres")
CENTS = ("cent", "cents", "céntimos", "centimos", "centavos", "centimes", "centesimi", "pence", "¢")
AS_WRITTEN = {mark.lower(): mark for mark in ("TRY", "RON", "COP", "SAR", "RUB", "TL", "RM", "Rs", "Rp", "Ft", "R")}
"""Marks that are other words in another letter case."""
SHARED = ("$", "¥", "kr")
"""Signs that a code after the number overrules."""
_UNITS = {"$": ("dollar", "peso"), "rs": ("rupee",), "fr": ("franc",), "r": ("rand",)}
"""Signs that are the home currency's if this is its unit."""


def marks(home: str | None) -> tuple[dict[str, str], dict[str, str]]:
    """The currency of each sign and of each name, in lower case."""
    signs, names = _spread(_SIGNS, home), _spread(_NAMES, home)
    exact = {
        lower(get_currency_name(code, count, language)).text: code
        for code in (*_WORTH, home or "EUR")
        for language in LANGUAGES
        for count in (1, 2)
    }
    signs |= {code.lower(): code for code in _WORTH if code != "PHP"}
    signs |= {f"{code.lower()}{gap}$": code for code in f"{_DOLLARS} {_PESOS}".split() for gap in ("", " ")}
    if home in (None, "GBP"):
        names |= dict.fromkeys(POUNDS, "GBP")
    if home:
        unit = get_currency_name(home, locale="en").lower().split()[-1]
        names |= {unit: home, f"{unit}s": home}
        symbols = {lower(get_currency_symbol(home, language)).text for language in LANGUAGES}
        symbols |= {sign for sign, units in _UNITS.items() if unit in units}
        signs |= dict.fromkeys([home.lower(), *symbols], home)
    return signs, exact | names


def _spread(table: dict[str, str], home: str | None) -> dict[str, str]:
    return {
        mark.replace("~", " "): home if home and home in codes.split() else codes[:3]
        for codes, words in table.items()
        for mark in words.split()
    }


def at_most(value: Decimal, currency: str, home: str) -> Decimal:
    """The most that an amount may be worth in another currency."""
    least, most = _WORTH.get(home, (0, 0))[0], _WORTH[currency][1]
    return value * Decimal(str(most)) / Decimal(str(least)) if least else Decimal("Infinity" if value else 0)
