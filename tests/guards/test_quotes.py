import pytest

from tests.support.policies import check, policy

QUOTES = policy({"type": "quotes", "within": "context.documents"})
DOCUMENTS = [
    "Returns are accepted\nwithin 30 days, if it's **un-\nopened**.",
    {"text": 'Say "stop" to end. 退货需要收据。'},
]
MARKS = ['""', "“”", "„“", "„”", "«»", "»«", "‹›", "‘’", "‚‘", "''", "「」", "””", '“"', "〝〟", ("&quot;", "&quot;")]


def run(text, rules=QUOTES, documents=DOCUMENTS):
    return check(rules, text, "output", context={"documents": documents})


@pytest.mark.parametrize("marks", MARKS)
def test_every_kind_of_mark(marks):
    assert run(f"It's said {marks[0]}within 30 days{marks[1]}, isn't it?").allowed
    assert not run(f"It's said {marks[0]}within 90 days{marks[1]}, isn't it?").allowed


@pytest.mark.parametrize(
    "text",
    [
        '"RETURNS  are accepted."', '"accepted," it says, "within 30 days"', "« within 30 days »",
        '"Returns … 30 days"', '"Returns [...] within 30 days..."', '"[r]eturns are"', "'if it’s unopened'",
        "\"Say 'stop' to end\"", "“Say “stop” to end”", "它说“需要收据”", "It's the kids' and parents' day",
        "the '90s and the kids' toys", "rock 'n' roll", 'a 27" or 32" screen', "5' 10\" tall", 'Run `say "hi"`',
        '```\na = "b"\n```', '<a href="b">', '[a](b "c")', 'an empty "" and "within 30 days"', "Home » Shop » Cart",
        "l'ami d'Anne", '{"answer": "Nothing is quoted."}',
    ],
)  # fmt: skip
def test_passes(text):
    assert run(text).reason is None


@pytest.mark.parametrize(
    "text",
    [
        '"within 3"', '"opened"', '"30 days … Returns"', '"Returns … stop"', '"Returns are [not] accepted"',
        "'if it's opened'", 'a 27" screen is "free"', '"within 30 days" and "free\nof charge"', "它说“不需要收据”",
        '**"free"**',
    ],
)  # fmt: skip
def test_fails(text):
    verdict = run(text)
    assert (verdict.decision, verdict.degraded) == ("block", False)


@pytest.mark.parametrize(
    "quoted",
    ["Q&amp;A: see the terms", "terms -- they are", "they are short clear", "short [1]", "[they] are", "30일 이내"],
)
def test_markup_and_a_writers_marks_do_not_count(quoted):
    source = "Q&A: see [the terms](https://example.com/a)—they are\n- short\n- clear. 30일 이내입니다."
    assert run(f'It says "{quoted}".', documents=source).allowed


def test_short_quotations_can_be_left_alone():
    rules = policy({"type": "quotes", "within": "context.documents", "min_words": 3, "action": "mask"})
    assert run('Press "Send now": "it is free".', rules).payload == 'Press "Send now": [QUOTE].'


def test_sources():
    assert run('"a b"', documents="A b c").allowed
    assert not run('"a b"', documents=[]).allowed
    assert run("Nothing quoted.", documents=None).degraded
    assert run(" ".join(f'"{number}"' for number in range(3000)), documents="a " * 100_000).degraded


@pytest.mark.parametrize("written", ["dana@example.com", "[EMAIL]"])
def test_a_true_quotation_may_be_masked(written):
    rules = policy({"type": "pii", "action": "mask"}, {"type": "quotes", "within": "context.documents"})
    documents = ["For a refund, write to dana@example.com within 30 days."]
    assert run(f'It says "write to {written} within 30 days".', rules, documents).allowed
    assert not run(f'It says "write to {written} within 90 days".', rules, documents).allowed
