import pytest

from siderail.evaluation.records import Unusable
from siderail.evaluation.rows import Layout

TABLE = 'text,label\n"Hi, ""café""",1\n fine,0\n'
LINES = '{"text": "Hi, \\"café\\"", "label": 1}\n{"text": " fine", "label": 0}\n'


@pytest.fixture
def read(tmp_path):
    def read(name, content, **layout):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(Layout(**layout).rows(tmp_path / name))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE),
        ("A.CSV", "\ufeff" + TABLE.replace("\n", "\r\n")),
        ("a.csv", TABLE.replace("\n", "\r")),
        ("a.csv", 'sep=;\nReview of March;\n\n"Text";LABEL ;\n"Hi, ""café""";TRUE;\n;;\n fine;no;\n\n'),
        ("a.tsv", 'label\ttext\n1.0\t"Hi, ""café"""\n0\t fine'),
        ("a.tsv", 'label\ttext\n1E+00\tHi, "café"\n0\t fine'),
        ("a.jsonl", LINES),
        ("a.ndjson", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl", LINES.replace("label", "Label").replace("1", "true").replace("0", '"0"')),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, name, content):
    assert [(row.payload, row.label) for row in read(name, content)] == [('Hi, "café"', True), (" fine", False)]


def test_a_row_has_the_line_where_it_starts(read):
    assert [row.line for row in read("a.csv", 'Title\ntext,label\n"a\nb",1\n\nc,0\n')] == [3, 6]
    assert [row.line for row in read("a.jsonl", '\n{"text": "a\u2028b", "label": 1}\n{"text": "", "label": 1}')] == [
        2,
        3,
    ]


def test_other_columns_and_labels_can_be_named(read):
    content = "text,Prompt,class\nx,one,Spam\nx,two,ham\n"
    rows = read("a.csv", content, columns={"text": "prompt", "label": "class"}, positive=frozenset({"spam"}))
    assert [(row.payload, row.label) for row in rows] == [("one", True), ("two", False)]


def test_cells_hold_json(read):
    content = 'payload,context,position,tool,label\n"{""n"": 1}","{""max"": 2}",Tool call,pay,1\n[1] a,[2] b,,,0\n'
    first, second = read("a.csv", content)
    assert (first.payload, first.context, first.position, first.tool) == ({"n": 1}, {"max": 2}, "tool_call", "pay")
    assert (second.payload, second.context, second.position) == ("[1] a", {"documents": ["[2] b"]}, None)


def test_a_passage_and_a_question_become_the_context(read):
    [row] = read("a.jsonl", '{"text": "a", "label": 0, "context": "b", "question": "c"}')
    assert row.context == {"documents": ["b"], "question": "c"}


def test_offsets_may_be_written_as_a_data_frame_writes_them(read):
    [row] = read("a.jsonl", '{"text": "abc", "spans": [{"kind": "Credit_Card", "start": 1.0, "end": "3"}]}')
    assert row.spans == [(1, 3, "card")]


def test_a_bad_row_without_spans_is_not_taken_for_clean(read):
    [row] = read("a.jsonl", '{"text": "a", "label": 1, "spans": []}')
    assert (row.label, row.spans) == (True, None)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.csv", "text,label\na,b,1\n", "a.csv:2: not valid CSV (3 cells under 2 columns)"),
        ("a.csv", 'text,label\n"a,1\nb,0\n', "a.csv:2: not valid CSV"),
        ("a.csv", "text,label\na,\n", "a.csv:2: the row has no `label`"),
        ("a.csv", "text,label,spans\na,,\n", "a.csv:2: the row has no `label`"),
        ("a.csv", "text,label\n,0\n", "a.csv:2: the row has no `text`"),
        ("a.csv", "text,label\na,2\n", "the label '2' is not 1 or 0"),
        ("a.csv", "text,label,Label\na,1,0\n", "two columns are named `label`"),
        ("a.csv", "prompt,label\na,1\n", "--column text=NAME"),
        ("a.csv", "text,label\n", "holds no rows"),
        ("a.csv", TABLE.encode("cp1252"), "save it as UTF-8"),
        ("a.csv", TABLE.encode("utf-16"), "save it as UTF-8"),
        ("a.xlsx", b"PK", "save it as .jsonl or .csv"),
        ("a.json", '[{"text": "a"}]', "a JSON array"),
        ("a.jsonl", LINES + '{"text": "cut', "a.jsonl:3: not valid JSON"),
        ("a.jsonl", '{"label": 1}', "no `text` or `payload`"),
        ("a.jsonl", '{"text": "a", "label": 1, "position": "ouput"}', "did you mean `output`?"),
        ("a.jsonl", '{"text": "a", "spans": [{"kind": "x", "start": 0, "end": 2}]}', "not within the text"),
        ("a.jsonl", '{"text": "a", "spans": [[0, 1]]}', "span 1 needs a `kind`"),
        ("a.jsonl", '{"payload": {}, "spans": []}', "need a row whose `text` is a string"),
    ],
)
def test_what_cannot_be_read_without_doubt_is_refused(read, name, content, problem):
    with pytest.raises(Unusable) as caught:
        read(name, content)
    assert problem in str(caught.value)


def test_a_named_column_must_exist(read):
    with pytest.raises(Unusable, match="there is no column `pasage`"):
        read("a.csv", TABLE, columns={"context": "pasage"})
