"""Numbers in digits and in words, as several languages write them."""

import re
from decimal import Decimal

_COUNTING = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety",
    "ein/eine/einen/eins zwei drei vier fünf/fuenf sechs sieben acht neun zehn elf zwölf/zwoelf dreizehn vierzehn"
    " fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig dreißig/dreissig vierzig fünfzig/fuenfzig sechzig siebzig"
    " achtzig neunzig",
    "un/uno/una/ún dos/dós tres/trés cuatro cinco seis/séis siete ocho nueve diez once doce trece catorce quince"
    " dieciséis/dieciseis diecisiete dieciocho diecinueve veinte/veinti treinta cuarenta cincuenta sesenta setenta"
    " ochenta noventa",
    "un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize dix-sept dix-huit"
    " dix-neuf vingt trente quarante cinquante soixante septante"
    " quatre-vingts/quatre-vingt/quatre~vingts/quatre~vingt/huitante nonante",
    "uno due tre/tré quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici sedici"
    " diciassette diciotto diciannove venti trenta quaranta cinquanta sessanta settanta ottanta novanta",
    "um/uma dois/duas três quatro cinco seis sete oito nove dez onze doze treze catorze quinze dezesseis dezessete"
    " dezoito dezenove vinte trinta quarenta cinquenta sessenta setenta oitenta noventa",
    "een/één twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien zestien zeventien"
    " achttien negentien twintig dertig veertig vijftig zestig zeventig tachtig negentig",
)
_HUNDREDS = (
    "doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos",
    "doscientas trescientas cuatrocientas quinientas seiscientas setecientas ochocientas novecientas",
    "duzentos trezentos quatrocentos quinhentos seiscentos setecentos oitocentos novecentos",
)
_SCALES = {
    2: "hundred hundreds hundert hunderte cien ciento cientos cent cents cento cem honderd",
    3: "thousand thousands tausend tausende mil miles mille milliers mila duizend tsd k 千",
    4: "万 萬",
    5: "lakh lakhs",
    6: "million millions millionen millón millon millones milione milioni milhão milhões miljoen mio mill mln mn mm m",
    7: "crore crores",
    8: "億 亿",
    9: "billion billions milliarde milliarden milliard milliards miliardo miliardi miljard bilhão bilhões mrd bn md b",
    12: "trillion trillions billionen billón billones tn",
}
_SHORT = frozenset({"k", "m", "b", "mm", "mn", "md", "bn", "tn"})
_HALVES = ("half a", "halbe", "medio", "demi", "mezzo", "meio")
_JOINERS = ("and", "und", "y", "et", "e", "en", "ën")

_SCALE = {word: 10**power for power, words in _SCALES.items() for word in words.split()}
_VALUE: dict[str, int | Decimal] = {
    **{
        spelling.replace("~", " "): value
        for language in _COUNTING
        for word, value in zip(language.split(), [*range(1, 20), *range(20, 100, 10)], strict=True)
        for spelling in word.split("/")
    },
    **{word: 100 * count for language in _HUNDREDS for count, word in enumerate(language.split(), 2)},
    **dict.fromkeys(_HALVES, Decimal("0.5")),
}


def _any_of(words: set[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=lambda word: (-len(word), word))) + ")"


_PART = _any_of({*_VALUE, *_SCALE, *_JOINERS} - _SHORT)
_PARTS = re.compile(_PART)
_LETTER = "[a-zß-ÿ]"
_NUMERAL = r"(?:\d{1,3}(?:[ '’]\d{3}(?!\d))+|\d+)(?:[.,]\d+)*|[.,]\d+"
_TOKEN = re.compile(rf"(?P<digits>{_NUMERAL})|half a\b|quatre[- ]vingts?\b|{_LETTER}+|[^\s-]")
_WORD = re.compile(rf"{_PART}{{1,16}}+")

FIGURE = re.compile(
    rf"(?P<digits>{_NUMERAL})(?P<scales>(?:(?:[ -]?{_any_of({*_SCALE} - _SHORT - {'cent', 'cents', 'miles'})}"
    rf"|{_any_of({*_SHORT})}| (?:k|bn))(?!{_LETTER})){{0,2}})"
)
"""Digits with any scale words, in lower case."""


def figure(match: re.Match[str]) -> Decimal:
    """The value of a match of `FIGURE`."""
    is_decimal = match["scales"].endswith("illion") and re.fullmatch(r"\d+\.\d+", match["digits"])  # $9.378 million
    value = Decimal(match["digits"]) if is_decimal else _numeral(match["digits"])
    for word in _TOKEN.finditer(match["scales"]):
        value *= _SCALE[word[0]]
    return value


def _numeral(digits: str) -> Decimal:
    """Three digits after a lone separator are thousands, since money has two decimals: 1.020 and 1,020 are equal."""
    *groups, last = re.split("[.,]", re.sub("[ '’]", "", digits))
    whole = "".join(groups)
    is_mixed = len(set(re.findall("[.,'’ ]", digits))) > 1
    if not groups or (len(last) == 3 and not is_mixed and whole.strip("0") and len(groups[0]) <= 3):
        return Decimal(whole + last)
    return Decimal(f"{whole}.{last}")


def ending(text: str) -> tuple[int, Decimal] | None:
    """Where the number starts with which a text in lower case ends, and its value."""
    tokens = list(_TOKEN.finditer(text))
    first = len(tokens)
    while first and (tokens[first - 1][0] in _SHORT or _WORD.fullmatch(tokens[first - 1][0])):
        first -= 1
    words = tokens[first:]
    if words and words[-1][0] in _JOINERS:
        return None
    number = _Sum()
    if first and (digits := tokens[first - 1])["digits"] and (not words or words[0][0] in _SCALE):
        number.add(_numeral(digits[0]), digits.start())
    for word in words:
        if word[0] in _SHORT and (word is not words[0] or number.start is None):
            number = _Sum()
            continue
        for index, part in enumerate([word[0]] if word[0] in _SHORT else _PARTS.findall(word[0])):
            if part in _SCALE:
                number.scale(_SCALE[part], word.start())
            elif part in _VALUE:
                # "Forty and fifty" are two numbers. Within a word, "fünfundvierzig" is one.
                if not index and not number.has_room_for(_VALUE[part]):
                    number = _Sum()
                number.add(_VALUE[part], word.start())
    return None if number.start is None else (number.start, Decimal(sum(number.terms)))


class _Sum:
    def __init__(self) -> None:
        self.start: int | None = None
        self.terms: list[int | Decimal] = []

    def has_room_for(self, value: int | Decimal) -> bool:
        last = self.terms[-1] if self.terms else 1000
        room = 1000 if last % 1000 == 0 else 100 if last % 100 == 0 else 20 if last in (60, 80) else 10
        return value < room and last % 10 == 0

    def add(self, value: int | Decimal, start: int) -> None:
        self.start = start if self.start is None else self.start
        self.terms.append(value)

    def scale(self, factor: int, start: int) -> None:
        count: int | Decimal = 0
        while self.terms and (self.terms[-1] < factor or (len(self.terms) == 1 and not count and factor > 1000)):
            count += self.terms.pop()
        self.add((count or 1) * factor, start)
