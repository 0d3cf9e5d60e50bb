from pathlib import Path

import pytest

from siderail.policy.source import Source

CLEAN = "a: größte 😀\nb: [1, x]  # why\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        f"---\n{CLEAN}---\n".encode(),
        rb'{"a": "gr\u00f6\u00dfte \ud83d\ude00", "b": [1, "x"]}',
        "a: größte 😀 #note\nb:\n- 1 #2\n- x # 3\n".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    source = Source(Path("f"), content)
    assert (source.data, source.problems) == ({"a": "größte 😀", "b": [1, "x"]}, [])


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("a: 1\nwhen: ! args.ok", 2, "as a tag"),
        ("when: !!args.ok", 1, "as a tag"),
        ("when: ![1].exists(x, x)", 1, "quotes"),
        ("a: !include\n  b: 1", 1, "as a tag"),
        ("words: [“we guarantee”, x]", 1, "curly quotes"),
        ("pattern: ORD #\\d+", 1, "starts a comment"),
        ("payload: order #123", 1, "starts a comment"),
        ("a:\n\xa0\xa0b: 1", 2, "no-break"),
        ("a:\n  -\xa0x", 2, "no-break"),
        ("a:\xa0x\nb: 1", 1, "no-break"),
        ("```yaml\na: 1\n```", 1, "Markdown fence"),
        ("allow: [*.example.com]", 1, "starts with `*`"),
        ("message: Sorry: no", 1, "holds `: `"),
        ("a: 1\n---\nb: 2", 3, "second YAML document"),
        ("a: ééééééééé\nb: 1\nc: \x1b", 3, "U+001B"),
        ('a: "\\U00110000"', None, "no character"),
    ],
)
def test_what_would_be_misread_is_refused_with_its_line(text, line, advice):
    [problem] = Source(Path("f"), text.encode()).problems
    assert problem.line == line
    assert advice in problem.message
