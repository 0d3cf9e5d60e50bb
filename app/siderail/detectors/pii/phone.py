"""Phone numbers: with a country code, in a shape that only phones have, or beside a cue word."""

import itertools
import re
from collections.abc import Iterator

from siderail.detectors.pii.cues import LETTER, NEXT, Label, any_of, cued, label, names_a_thing, names_something_else
from siderail.detectors.pii.dialling import Plan, plan_of
from siderail.detectors.pii.tokens import AHEAD, GROUP, START, START_OF_RUN, digits_of, goes_on, more_figures
from siderail.detectors.scanner import Rule

_NOUNS = """
    phone telephone tel tele ph mobile mob cell cellphone cellular fax landline hotline helpline whatsapp
    msisdn wa[.]me/ sms caller caller~id callback~number contact~number contact~no my~number desk: portable:
    t[eé]l[eé]fono t[eé]l[eé]phone tél telefon telefone telefoon tlf tfno m[oó]vil celular cellulare
    handy mobil mobiel ruf~nummer puhelin mon~num[eé]ro mi~n[uú]mero meine~nummer điện~thoại
    тел телефон[ауе]? моб мобильный τηλ τηλέφωνο هاتف جوال טלפון फ़ोन फोन मोबाइल โทร เบอร์
    电话 電話 手机 手機 携帯 传真 联系方式 致电 拨打 전화 휴대폰 핸드폰 연락처 📞 ☎ 📱
"""
# These have other meanings, in code above all, so they count only in a sentence.
_CALLING = """
    call ring dial text anrufen appelez(?:-moi)? appelle(?:-moi)? ll[aá]mame llame llamar chiamami chiama
    ligue bel zadzwoń звоните позвони(?:те)?
"""
_REACHING = """
    calls called calling dialed dialled texted messages? reach reached reachable contact contacted answering
    available ruf(?:en)? erreichbar erreichen joignable
"""
_WHERE = any_of("at on to via under unter au al no op na pod(?:~numer)? по")
_AFTER_VERB = rf"(?: {LETTER}+(?:'s)?){{0,4}} (?:{_WHERE}|(?i:me|us|him|her|them|back))(?::|: | )[(*]*?"
LABELS = f"{_NOUNS} contact call"

_EXTENSION = r"(?:,? ?(?i:x|ext\.?|extension) ?\d{1,6})?"
_GAP = r"(?:[ ./-]| - |- |\. )"
_NUMBER = rf"\+?(?:\(\+?\d(?:[ -]?\d){{0,4}}\)[ .-]?)?\d(?:(?:{_GAP}|[ .-]?\(\d{{1,5}}\)[ .-]?)?\d){{4,}}{_EXTENSION}"
# At least seven digits, so that the first pass sets most numbers aside.
_LONG_NUMBER = rf"\+?\(?\+?\d(?:[ ()./-]{{0,3}}\d){{6,}}{_EXTENSION}"
_NUMBERS = rf"""{_LONG_NUMBER}(?:(?:["']?[,;] ?["']?| or | and ){_LONG_NUMBER})*"""

_EXTENDED = re.compile(_EXTENSION.removesuffix("?") + r"\Z")
_ONE_NUMBER = re.compile(_NUMBER)
_DAY, _YEAR = "[0-3]?[0-9]", "(?:19|20)[0-9]{2}"
_NOT_A_PHONE = re.compile(
    rf"(?:{_YEAR}([./-])[01]?[0-9]\1{_DAY}|{_DAY}([./ -]){_DAY}\2{_YEAR}|{_YEAR} ?- ?{_YEAR}"
    rf"|{_DAY}([./-]){_DAY}\3[0-9]{{2}}(?= )"
    rf"|[0-9]{{1,2}}[.][0-9]{{2}} ?- ?[0-9]{{1,2}}[.][0-9]{{2}}(?![.]?[0-9])"
    r"|(?:(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])\.){3}[0-9]{1,3}(?!\.)|[0-9]{1,2}\.[0-9]+\Z|[0-9]+\.[0-9]{1,2}\Z|[1-9][0-9]*\.[0-9]{5,}\Z"
    r"|[1-9][0-9]{0,2}(?:[ .]000)+\Z)(?![0-9])"
)
_TIMESTAMP = re.compile(rf"1[5-9][0-9]{{8}}(?:[0-9]{{3}})?|{_YEAR}[01][0-9][0-3][0-9](?:[0-9]{{6}})?")
_UNIT = re.compile(r" ?(?:[$€£%]|(?i:usd|eur|gbp|euros?|dollars|bytes|[kmg]i?b|[mnu]s|times|users|rows)\b)")
_PERSON = re.compile(r"(?i)\b(?:me|us|him|her|them|please|mich|moi|ll[aá]mame|chiamami)\b")
_PAUSE = re.compile(r" [/-] (?=[0-9(][0-9 ()-]{8})|\. ")
_SPACE = re.compile("(?<=[0-9])[ /]")
_CALLER_ID = Label("caller")
_HEX_BEFORE = re.compile(r"(?:\b[0-9A-Fa-f]{2} ){2}\Z")


def _without_extension(text: str, start: int, end: int) -> int:
    extension = _EXTENDED.search(text, max(start, end - 20), end) if "x" in text[start:end].lower() else None
    return extension.start() if extension else end


def _judge_international(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if pause := _PAUSE.search(text, start + 12, end):
        end = pause.start()
    stop = _without_extension(text, start, end)
    value = text[start:stop]
    digits = digits_of(value).removeprefix("00").removeprefix("011")
    plan = plan_of(digits)
    if plan is None or ("." in value and _NOT_A_PHONE.match(value, 1)):
        return
    if text[start] == "(" and ")" not in value:
        start += 1
    national = plan.national(digits)
    complete = not goes_on(text, end)
    if complete and len(digits) <= 15 and plan.numbers.fullmatch(national):
        if national[1:].strip("0"):
            yield start, end
    elif text[start] != "0":
        complete = complete and not _UNIT.match(text, end)
        # People make numbers up, which are still meant as phones; and other figures may follow one.
        grouped = len(GROUP.findall(value)) > 2 and "." not in value
        if complete and len(national) in plan.lengths and len(digits) >= 9 and national[1:].strip("0"):
            yield start, end
        elif last := _end_within(text, start, stop, plan):
            yield start, last
        elif complete and grouped and 10 <= len(digits) <= 15:
            yield start, end


def _end_within(text: str, start: int, stop: int, plan: Plan) -> int | None:
    """The last space in a run of groups at which a number of the plan could end."""
    for space in reversed(list(_SPACE.finditer(text, start, min(stop, start + 32)))):
        digits = digits_of(text[start : space.start()])
        if 9 <= len(digits) <= 13 and len(plan.national(digits)) in plan.lengths:
            return space.start()
    return None


def _judge_shaped(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if not (goes_on(text, end) or ("(" not in text[start:end] and names_a_thing(text, start))):
        yield start, end


def _judge_national(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A shape that rows of figures, dates and postcodes have too."""
    stop = _without_extension(text, start, end)
    value = text[start:stop]
    groups = GROUP.findall(value)
    size = sum(map(len, groups))
    if not (8 if "(" in value else 10 if len(groups) < 4 and len(groups[0]) > 3 else 9) <= size <= 12:
        return
    if _NOT_A_PHONE.match(value) or more_figures(text, end) or _UNIT.match(text, end):
        return
    if _HEX_BEFORE.search(text, max(0, start - 7), start):
        return
    steps = {int(after) - int(before) for before, after in itertools.pairwise(groups)}
    counting = len(groups) > 2 and len(steps) == 1 and abs(min(steps)) <= 16
    if not counting and len(set(digits_of(value))) > 2 and not (len(groups) == 2 and "." in value):
        yield from _judge_shaped(text, start, end)


def _judge_named(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if names_something_else(text, start) and not _CALLER_ID.precedes(text, start):
        return
    for number in _ONE_NUMBER.finditer(text, start, end):
        first, last = number.span()
        if pause := _PAUSE.search(text, first + 7, last):
            last = pause.start()
        if _NOT_A_PHONE.match(number[0]) or _UNIT.match(text, last):
            continue
        if (first > start or text.endswith((" at ", " on "), 0, first)) and _TIMESTAMP.fullmatch(number[0]):
            continue
        if last := _end_of_number(text, first, last):
            yield first, last


def _end_of_number(text: str, start: int, end: int) -> int | None:
    """Where a number of 7 to 15 digits ends in a run of groups."""
    stop = _without_extension(text, start, end)
    digits = digits_of(text[start:stop])
    if len(digits) < 7 or not digits.strip("0"):
        return None
    first = GROUP.search(text, start, stop)
    if first and len(first[0]) >= 10 and text[first.end() : first.end() + 1] == " " and first.end() < stop:
        return first.end() if len(first[0]) <= 15 else None
    if len(digits) <= 15 and not goes_on(text, end):
        return end
    size = 0
    for group in GROUP.finditer(text, start, stop):
        size += len(group[0])
        if 9 <= size <= 13 and group.end() < stop and text[group.end()] in " /":
            return group.end()
    return None


def _judge_spoken(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    value = text[start:end]
    # "Sent a message to 4711042" and "reached at 1767225600" are lines of a log.
    if not (value.isdigit() and (len(value) < 9 or _TIMESTAMP.fullmatch(value))) or _PERSON.search(
        text, max(0, start - 24), start
    ):
        yield from _judge_named(text, start, end)


_SHAPES = "|".join(
    (
        r"(?:(?:00)?1[ .-]?)?\(\d{3}\)[ .-]?\d{3}[ .-]?\d{4}",  # North America
        r"[2-9]\d\d - [2-9]\d\d - \d{4}",
        r"(?:(?:00)?1[ .-])?(?:\d{3}-\d{3}-\d{4}|\d{3}\.\d{3}\.\d{4}|[2-9]\d\d[ /][2-9]\d\d-\d{4})",
        r"1-8(?:00|33|44|55|66|77|88)-(?:[0-9A-Z]{3}-?[A-Z]{4}|[A-Z]{2}-[A-Z]{5}|[A-Z]{4}-[A-Z]{3})",
        r"[78] ?\(\d{3,4}\) ?\d{2,3}[ -]?\d\d[ -]?\d\d|[78][ -]\d{3}[ -]\d{3}-\d\d-\d\d",  # Russia
        r"(?:\(\d\d\) ?|\d\d )9\d{4}-\d{4}",  # Brazil
    )
)
_LOOSER_SHAPES = "|".join(
    (
        # After a trunk zero, with enough digits to set dates and times aside.
        r"0[1-9]\d{1,4}(?:[ /-]| [/-] )\d\d(?:[ -]?\d){3,7}",
        r"0[1-9](?:[ /-]\d{3}(?:[ -]?\d){4,6}| \d\d(?: ?\d){5,7}|(?:-\d\d){4})",
        r"0[1-9](?:\.\d\d){4}|0[1-9]\d{0,2}\.\d{3,4}(?:\.\d{2,4}){1,2}|0[1-9]\d\d(?:\.\d\d){3}",
        r"\((?:0\d{1,4}|[1-9]\d{1,2})\) ?\d\d(?:[ -]?\d){3,7}",  # After an area code
        r"(?:1 )?[2-9][0-8]\d [2-9]\d\d \d{4}",  # North America
        r"1[3-9]\d[ -]\d{4}[ -]\d{4}",  # China
        r"[6-9]\d\d \d\d \d\d \d\d",  # Spain
        r"[6-9]\d{4}-\d{5}",  # India
    )
)
_KINDS_OF_LINE = any_of("office fax mobile cell home work phone tel")

RULES = (
    Rule(
        "phone with a country code",
        "phone",
        rf"(?:^|[^0-9A-Za-z+)\]]|{label(_NOUNS)})(\(?\+ ?\(?[1-9](?:[ ()./-]{{0,3}}\d){{7,}}{_EXTENSION})"
        rf"|{START_OF_RUN}((?:00|011[ -])[1-9]\d{{0,2}}[ -](?:\(0\) ?)?\d(?:[ -]?\d){{6,11}})\b",
        _judge_international,
        hits=(
            "+44 20 7946 0958",
            "+12025550143",
            "+49 (0)30 901820",
            "(+34) 612 34 56 78",
            "0044 20 7946 0958",
        ),
        misses=("+1000000000", "12:00:00 +0100 2026", "x = +3.14159265", "1.0.0+20260309", "+999 1234 5678"),
        ahead=AHEAD,
    ),
    Rule(
        "phone by its shape",
        "phone",
        rf"{START}((?:{_SHAPES}){_EXTENSION})\b",
        _judge_shaped,
        hits=(
            "202-555-0143",
            "(202) 555-0143 ext. 12",
            "1-800-FLOWERS",
            "8 (495) 123-45-67",
            "(11) 91234-5678",
        ),
        misses=(
            "2025550143",
            "ORD-202-555-0143",
            "202-555-0143-77",
            "Order no. 202-555-0143",
            "1.202.555.0143.9",
        ),
        ahead=AHEAD,
    ),
    Rule(
        "phone in national form",
        "phone",
        rf"{START_OF_RUN}((?:{_LOOSER_SHAPES}){_EXTENSION})\b",
        _judge_national,
        hits=(
            "020 7946 0958",
            "06 12 34 56 78",
            "030/90182044",
            "(02) 9374 4000",
            "090-1234-5678",
            "138 0013 8000",
        ),
        misses=(
            "03-09-2026 14",
            "02134-1234",
            "01 02 03 04 05",
            "7 020 7946 0958",
            "01.02.2026",
            "01 23 45 67 89 ab",
        ),
        ahead=AHEAD,
    ),
    Rule(
        "phone after a cue",
        "phone",
        cued(_NOUNS, _NUMBERS),
        _judge_named,
        hits=(
            "Tel. 2025550143",
            "homePhone: 555 0143",
            "手机号13800138000",
            "the phone for our shop is 91 234 56 78",
        ),
        misses=("iPhone 2025550143", "phone_id=2025550143", "phone order 2025550143", "phone: 2026-03-09"),
        ahead=AHEAD,
    ),
    Rule(
        "phone after a verb",
        "phone",
        rf"(?:{label(_CALLING)} |{label(_CALLING + _REACHING)}{_AFTER_VERB})({_NUMBERS})"
        rf"|{label('contact call')}{NEXT}(\d{{2,5}}(?:[ -]\d{{2,8}}){{1,4}}|\d{{10,11}}\b)",
        _judge_spoken,
        hits=("call me on 2025550143", "You can reach our desk at 612 345 678", "Contact: 98765 43210"),
        misses=(
            '"text": "2025550143"',
            "called at 1767225600",
            "call took 2025550143 ns",
            "call_id=2025550143",
        ),
        ahead=AHEAD,
    ),
    Rule(
        "phone before its kind",
        "phone",
        rf"{START_OF_RUN}({_NUMBER})(?: ?\({_KINDS_OF_LINE}\)|[ -]{_KINDS_OF_LINE} ?(?:[\r\n,.;|/)\x22\\]|$))",
        _judge_spoken,
        hits=("555 0143 (mobile)", "91 234 56 78 office\n"),
        misses=("1 250 300 mobile users", "2025-2026 office"),
    ),
)
