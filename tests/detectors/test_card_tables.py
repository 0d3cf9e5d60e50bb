"""A table of four-digit numbers is no list of cards, though some of its rows pass Luhn."""

import random

import pytest

from siderail.detectors.pii import PiiDetector
from siderail.detectors.pii.card import passes_luhn
from tests.support.values import CARD

DETECTOR = PiiDetector(["card"])
LAYOUTS = ["{}", "   {}", "{}\r", "row {n}: {}", "{n}. {} ok", "| {} |"]


def numbers(rng, columns=4):
    return " ".join(str(rng.randint(1000, 9999)) for _ in range(columns))


def card(rng):
    while not passes_luhn((row := "4" + numbers(rng)[1:]).replace(" ", "")):
        pass
    return row


def table(rows, layout="{}"):
    return "\n".join(layout.format(row, n=n) for n, row in enumerate(rows))


def found(text):
    return [text[start:end] for start, end, _ in DETECTOR.scan([text]).get(0, ())]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("columns", "gap"), [(4, " "), (4, "  "), (5, " "), (8, " ")])
def test_rows_that_pass_by_chance(layout, columns, gap):
    rng = random.Random(columns)
    for height in (12, 100, 900):
        rows = [numbers(rng, columns) for _ in range(height)]
        rows[rng.randrange(height)] = card(rng) + " 1229" * (columns - 4)
        assert found("Readings:\n" + table([row.replace(" ", gap) for row in rows], layout) + "\nThe end.") == []


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_list_of_cards_with_some_mistyped(layout):
    rng = random.Random(1)
    cards = [card(rng) for _ in range(30)]
    assert found(table([*["1234 5678 9012 3456"] * 3, *cards, "1234 5678 9012 3456"], layout)) == cards


def test_what_tells_a_single_card_from_chance():
    rng = random.Random(2)
    real, others = card(rng), ["1234 5678 9012 3456"] * 10
    assert found(table([*others[:3], real])) == [real]
    assert found("Card numbers:\n" + table([*others, real, *others])) == [real]
    assert found(table([*others, f"visa: {real}", *others])) == [real]
    assert found(table([*others, CARD, *others])) == [CARD]
    assert found(table([*others, f"{real} 123"])) == [real]


def test_a_stream_holds_a_table_until_it_is_judged():
    rng = random.Random(3)
    text = "Readings:\n" + table([card(rng), *(numbers(rng) for _ in range(11))]) + "\n\nThat is all that we measured."
    cuts = {DETECTOR.stable_length(text[:size]) for size in range(len(text))}
    assert not any(len("Readings:\n") < cut < text.index("\n\n") for cut in cuts) and max(cuts) > text.index("That")


def test_a_row_with_leading_zeros_is_no_phone_unless_the_others_are():
    detector, phone = PiiDetector(), "0049 5171 6769 3790"
    assert not detector.scan([table([*["1234 5678 9012 3456"] * 5, phone])])
    assert len(detector.scan([table([phone] * 6)])[0]) == 6
