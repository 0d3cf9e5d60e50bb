"""Validators for phone numbers: whether a candidate is one, and where it ends."""

import re
from itertools import pairwise

from siderail.detectors.pii.boundaries import GROUP, continues, digits_of, numbers_follow, unit_follows
from siderail.detectors.pii.cues import Label, labelled_as_item, overrules_cue
from siderail.detectors.pii.numbering_plans import Plan, plan_of
from siderail.detectors.scan.rule import Ranges

EXTENSION = r"(?:,? ?(?i:x|ext\.?|extension) ?\d{1,6})?"
_GAP = r"(?:[ ./-]| - |- |\. )"
NUMBER = rf"\+?(?:\(\+?\d(?:[ -]?\d){{0,4}}\)[ .-]?)?\d(?:(?:{_GAP}|[ .-]?\(\d{{1,5}}\)[ .-]?)?\d){{4,}}{EXTENSION}"

_EXTENDED = re.compile(EXTENSION.removesuffix("?") + r"\Z")
_ONE_NUMBER = re.compile(NUMBER)
_DAY, _YEAR = "[0-3]?[0-9]", "(?:19|20)[0-9]{2}"
_NOT_A_PHONE = re.compile(
    rf"(?:{_YEAR}([./-])[01]?[0-9]\1{_DAY}|{_DAY}([./ -]){_DAY}\2{_YEAR}|{_YEAR} ?- ?{_YEAR}"
    rf"|{_DAY}([./-]){_DAY}\3[0-9]{{2}}(?= )"
    rf"|[0-9]{{1,2}}[.][0-9]{{2}} ?- ?[0-9]{{1,2}}[.][0-9]{{2}}(?![.]?[0-9])"
    r"|(?:(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])\.){3}[0-9]{1,3}(?!\.)|[0-9]{1,2}\.[0-9]+\Z|(?![0-9]{9,}\.0\Z)[0-9]+\.[0-9]{1,2}\Z"
    r"|[1-9][0-9]*\.[0-9]{5,}\Z"
    rf"|{_YEAR}\.[0-9]{{2}}\.[0-9]{{3}}\Z|[0-9]{{1,3}}\.[0-9]{{4,}}(?= -?[0-9]+\.)"  # A DOI's end, a position
    r"|(?:[0-9]{1,2}\.){2}[0-9]{1,3} ?- ?(?:[0-9]{1,2}\.){2}[0-9]{1,3}"  # From one version to another
    r"|[1-9][0-9]{0,2}(?:[ .]000)+\Z)(?![0-9])"
)
_TIMESTAMP = re.compile(rf"1[5-9][0-9]{{8}}(?:[0-9]{{3}})?|{_YEAR}[01][0-9][0-3][0-9](?:[0-9]{{6}})?")
_PERSON = re.compile(r"(?i)\b(?:me|us|him|her|them|please|mich|moi|ll[aá]mame|chiamami)\b")
_PAUSE = re.compile(r" [/-] (?=[0-9(][0-9 ()-]{8})|\. ")
_SPACE = re.compile("(?<=[0-9])[ /]")
_MACHINE_CALL = re.compile(r"(?i)\b(?:g?rpc|ipc|api|http|system|function|method|tool|remote) call[ :=#]+\Z")
_A_COUNT = re.compile(r" number of (?:(?<=[Mm]y number of )|(?<=(?:our|[Hh]is|[Hh]er|est) number of ))[a-z ]+\Z")
_FOUR_DIGIT_ROW = re.compile(r"[0-9]{4}(?: [0-9]{4}){3}")
_ROW_ABOVE = re.compile(rf"(?!00){_FOUR_DIGIT_ROW.pattern}\r?\n\Z")  # Of a table, and no phone itself
_CALLER_ID = Label("caller")
_HEX_BEFORE = re.compile(r"(?:(?:\b[0-9A-Fa-f]{2} ){2}|\bf[b-e]:)\Z")  # A dump, or a device's number


def _without_extension(text: str, start: int, end: int) -> int:
    extension = _EXTENDED.search(text, max(start, end - 20), end) if "x" in text[start:end].lower() else None
    return extension.start() if extension else end


def validate_international(text: str, start: int, end: int) -> Ranges:
    if _FOUR_DIGIT_ROW.fullmatch(text, start, end) and _ROW_ABOVE.search(text, max(0, start - 24), start):
        return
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
    complete = not continues(text, end)
    if complete and len(digits) <= 15 and plan.numbers.fullmatch(national):
        if national[1:].strip("0"):
            yield start, end
    elif text[start] != "0":
        complete = complete and not unit_follows(text, end)
        # Not valid in its plan. It may be made up and still meant as a phone, or other numbers may follow it.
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


def _is_other_number(text: str, start: int, end: int) -> bool:
    return labelled_as_item(text, start) or unit_follows(text, end)


def validate_shaped(text: str, start: int, end: int) -> Ranges:
    if not (continues(text, end) or ("(" not in text[start:end] and _is_other_number(text, start, end))):
        yield start, end


def validate_national(text: str, start: int, end: int) -> Ranges:
    """For the shapes that rows of numbers, dates and postcodes have too."""
    if numbers_follow(text, end):
        return
    stop = _without_extension(text, start, end)
    value = text[start:stop]
    groups = GROUP.findall(value)
    size = sum(map(len, groups))
    if not (8 if "(" in value else 10 if len(groups) < 4 and len(groups[0]) > 3 else 9) <= size <= 12:
        return
    if _NOT_A_PHONE.match(value):
        return
    if _HEX_BEFORE.search(text, max(0, start - 7), start):
        return
    steps = {int(after) - int(before) for before, after in pairwise(groups)}
    counting = len(groups) > 2 and len(steps) == 1 and abs(min(steps)) <= 16
    if not counting and len(set(digits_of(value))) > 2 and not (len(groups) == 2 and "." in value):
        yield from validate_shaped(text, start, end)


def validate_cued(text: str, start: int, end: int) -> Ranges:
    if overrules_cue(text, start) and not _CALLER_ID.precedes(text, start):
        return
    if _A_COUNT.search(text, max(0, start - 48), start):
        return
    for number in _ONE_NUMBER.finditer(text, start, end):
        first, last = number.span()
        if pause := _PAUSE.search(text, first + 7, last):
            last = pause.start()
        if _NOT_A_PHONE.match(number[0]) or unit_follows(text, last):
            continue
        if (first > start or text.endswith((" at ", " on "), 0, first)) and _TIMESTAMP.fullmatch(number[0]):
            continue
        if stop := _end_of_number(text, first, last):
            yield first, stop


def _end_of_number(text: str, start: int, end: int) -> int | None:
    """Where a number of 7 to 15 digits ends in a run of groups."""
    stop = _without_extension(text, start, end)
    digits = digits_of(text[start:stop])
    if len(digits) < 7 or not digits.strip("0"):
        return None
    first = GROUP.search(text, start, stop)
    if first and len(first[0]) >= 10 and text[first.end() : first.end() + 1] == " " and first.end() < stop:
        return first.end() if len(first[0]) <= 15 else None
    if len(digits) <= 15 and not continues(text, end):
        return end
    size = 0
    for group in GROUP.finditer(text, start, stop):
        size += len(group[0])
        if 9 <= size <= 13 and group.end() < stop and text[group.end()] in " /":
            return group.end()
    return None


def validate_in_sentence(text: str, start: int, end: int) -> Ranges:
    value, lead = text[start:end], max(0, start - 24)
    # "Sent a message to 4711042", "reached at 1767225600" and "RPC call 2025550143" are lines of a log.
    logged = value.isdigit() and (
        len(value) < 9 or _TIMESTAMP.fullmatch(value) or _MACHINE_CALL.search(text, lead, start)
    )
    if not logged or _PERSON.search(text, lead, start):
        yield from validate_cued(text, start, end)
