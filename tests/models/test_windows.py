import pytest
from hypothesis import given
from hypothesis import strategies as st

from siderail.models.sentences import sentences
from siderail.models.windows import Windows
from tests.support.tiny_models import tokenizer

PARTS = ["one ", "two ", "spelled ", "x" * 30, "y" * 150, " " * 300, ". ", "\n", "[SEP]", "\ud83d", "語", "😀"]


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    file = tmp_path_factory.mktemp("windows") / "tokenizer.json"
    tokenizer(["one", "two"]).save(str(file))
    return Windows(file)


@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join), st.integers(8, 40))
def test_every_character_is_in_a_token_of_some_window(windows, text, size):
    read = set()
    for start, _, tokens in windows.cover(text, size):
        assert 0 < len(tokens) <= size
        assert 3 not in tokens.ids
        read.update(start + place for first, last in tokens.offsets for place in range(first, last))
    assert read >= {place for place, char in enumerate(text) if char not in " \n\ud83d"}


@given(st.integers(0, 100))
def test_a_phrase_is_whole_in_some_window_wherever_it_stands(windows, before):
    text = "one " * before + "two two two two " + "one " * 50
    assert any(window.tokens.tokens.count("two") == 4 for window in windows.cover(text, 16))


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. J. Smith paid 3.50 on Oct. 4.", "Why?", '"No."', "Fine"],
        ["1. Open it.", "It was 1998.", "Done!"],
        ["你好。", "再见"],
    ],
)
def test_sentences(parts):
    text = "  " + " ".join(parts) + "\n\n"
    assert [text[start:end] for start, end in sentences(text)] == parts
