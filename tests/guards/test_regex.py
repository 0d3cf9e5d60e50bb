import pytest

from tests.support.policies import check, policy


def test_it_matches_through_invisible_and_full_width_characters():
    guard = policy({"type": "regex", "pattern": r"tk-\d+", "case_insensitive": True, "action": "mask"})
    assert check(guard, "see Ｔ\u200bＫ-12 m²").payload == "see [REDACTED] m²"


@pytest.mark.parametrize(
    ("fields", "payload", "allowed"),
    [
        (None, "A-1", True),
        (None, "B-1", False),
        (None, None, False),
        (None, {"id": "A-1", "note": "hello"}, True),
        (["ids"], {"ids": ["A-1", "A-2"]}, True),
        (["ids"], {"ids": ["A-1", "B-2"]}, False),
        (["ids"], {"other": "A-1"}, False),
    ],
)
def test_should_match(fields, payload, allowed):
    guard = policy({"type": "regex", "pattern": r"^A-\d$", "should_match": True, "fields": fields})
    assert check(guard, payload).allowed == allowed
