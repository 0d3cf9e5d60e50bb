import json
from random import Random

import pytest

SHRINKS = {"name": "shrinks", "type": "regex", "pattern": "a{3,}", "action": "mask", "placeholder": ""}
GROWS = {"name": "grows", "type": "regex", "pattern": "[0-9]{2}", "action": "mask", "placeholder": '<"long" one>'}
PII = {"name": "pii", "type": "pii", "action": "mask"}
MAIL = "eve@posteo.de"


def row(text, *values):
    spans = [{"kind": kind, "start": text.index(v), "end": text.index(v) + len(v)} for v, kind in values]
    return {"text": text, "spans": spans}


def counts(rate):
    return rate and (rate["count"], rate["total"])


def test_a_span_is_found_when_its_letters_and_digits_are_covered(report):
    guard = {"name": "digits", "type": "regex", "pattern": "[0-9]+"}
    rows = [row("(12) 34", ("(12) 34", "phone")), row("AB 56", ("AB 56", "IBAN_CODE")), row("room 7"), row("none")]
    accuracy = report([guard], rows)["accuracy"]
    assert counts(accuracy["kinds"]["phone"]["recall"]) == (1, 1)
    assert counts(accuracy["kinds"]["iban"]["recall"]) == (0, 1)
    assert counts(accuracy["spans"]["precision"]) == (3, 4)
    assert counts(accuracy["spans"]["same_kind_precision"]) == (0, 4)
    assert counts(accuracy["rows"]["false_positive_rate"]) == (1, 2)
    assert [(entry["line"], entry["text"]) for entry in accuracy["misses"]["listed"]] == [(2, "«AB 56»")]
    assert [(entry["line"], entry["text"]) for entry in accuracy["false_alarms"]["listed"]] == [(3, "room «7»")]


def test_kinds_narrow_the_score_and_other_labels_still_excuse_a_finding(report, evaluate):
    rows = [row(f"Eve {MAIL}", ("Eve", "person"), (MAIL, "email")), row(MAIL, (MAIL, "username"))]
    assert counts(report([PII], rows)["accuracy"]["spans"]["recall"]) == (2, 3)
    spans = report([PII], rows, "--kinds", "email")["accuracy"]["spans"]
    assert (counts(spans["recall"]), counts(spans["precision"])) == ((1, 1), (2, 2))
    assert "did you mean `email`?" in evaluate([PII], rows, "--kinds", "emial").stderr


def test_kinds_narrow_what_flags_a_labelled_row(report):
    rows = [{"text": MAIL, "label": 0}, {"text": "card 4111 1111 1111 1111", "label": 0}]
    assert counts(report([PII], rows, "--kinds", "card,ssn")["accuracy"]["rows"]["false_positive_rate"]) == (1, 2)


@pytest.mark.parametrize("as_json", [False, True])
def test_offsets_are_in_the_original_text_after_any_masks(report, as_json):
    random, rows = Random(1), []
    for _ in range(40):
        words = random.choices(["aaaaaaa", 12, "é😀", "\n", "word"], k=random.randint(0, 8))
        words.insert(random.randint(0, len(words)), MAIL)
        rows.append(row(json.dumps(words) if as_json else " ".join(map(str, words))))
    listed = report([SHRINKS, GROWS, PII], rows, "--kinds", "email")["accuracy"]["false_alarms"]["listed"]
    assert [row["text"][entry["start"] : entry["end"]] for row, entry in zip(rows, listed, strict=True)] == [MAIL] * 40


def test_offsets_survive_a_function_that_rewrites_the_text(report):
    code = "from siderail.contract import GuardVerdict\ndef cut(text, check): return GuardVerdict(False, 'x', text[6:])"
    guard = {"name": "cut", "type": "code", "function": "cutter:cut", "action": "mask"}
    rows = [row(f"Hello there {MAIL}", (MAIL, "email"))]
    assert counts(report([guard, PII], rows, files={"cutter.py": code})["accuracy"]["spans"]["recall"]) == (1, 1)


def test_a_block_does_not_hide_the_findings_of_later_guards(report):
    stop = {"name": "stop", "type": "regex", "pattern": "Hello"}
    rows = [row(f"Hello {MAIL}", (MAIL, "email"))]
    assert counts(report([stop, PII], rows)["accuracy"]["kinds"]["email"]["recall"]) == (1, 1)
