"""A JSON Lines or CSV file as a stream of records, each with its line."""

import csv
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from siderail import jsonio

MAX_ROW = 10 * 2**20
"""Characters. The server takes no larger check."""
_TITLE_LINES = 20
_TABLES = (".csv", ".tsv")
_JSON_LINES = (".jsonl", ".ndjson", ".json")


class Unusable(Exception):
    """The input or the options allow no measurement. The message says why, and what to do."""


class Record(NamedTuple):
    line: int
    values: dict[str, Any]
    """By `column_name`."""


def is_table(file: Path) -> bool:
    return file.suffix.lower() in _TABLES


def column_name(spelling: str) -> str:
    return spelling.strip().casefold()


def read_records(file: Path, headed_by: Collection[str], used: Collection[str]) -> Iterator[Record]:
    """A table's header is the first line that has one of `headed_by`. No name in `used` may occur twice."""
    try:
        if file.exists() and not file.is_file():
            raise Unusable(f"{file}: not a file; name .jsonl or .csv files")
        with file.open(encoding="utf-8-sig", newline="") as stream:
            if file.suffix.lower() not in _TABLES + _JSON_LINES:
                raise Unusable(f"{file}: not named as JSON Lines or CSV; save it as .jsonl or .csv")
            lines = _lines(file, stream)
            for line, pairs in _table(file, lines, headed_by) if is_table(file) else _json_lines(file, lines):
                values: dict[str, Any] = {}
                for spelling, value in pairs:
                    if (name := column_name(spelling)) in values and name in used:
                        raise Unusable(f"{file}:{line}: two columns are named `{name}`; rename one")
                    values[name] = value
                yield Record(line, values)
    except OSError as error:
        raise Unusable(f"{file}: cannot be read ({error.strerror})") from None
    except UnicodeDecodeError:
        raise Unusable(f"{file}: not UTF-8 text; save it as UTF-8") from None


def _lines(file: Path, stream: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW + 1), ""), 1):
        if len(line) > MAX_ROW:
            raise Unusable(f"{file}:{number}: the row is over 10 MiB, which no check may be; split it")
        yield line


_Pairs = Iterator[tuple[int, Collection[tuple[str, Any]]]]


def _json_lines(file: Path, lines: Iterator[str]) -> _Pairs:
    for number, line in enumerate(lines, 1):
        if not (line := line.strip()):
            continue
        if line.startswith("["):
            raise Unusable(f"{file}:{number}: a JSON array; write one object on each line, as `jq -c '.[]'` does")
        try:
            record = jsonio.loads(line, envelope=1)
        except jsonio.BadJson as error:
            raise Unusable(f"{file}:{number}: not valid JSON ({error}); write one object on each line") from None
        if not isinstance(record, dict):
            raise Unusable(f"{file}:{number}: not a JSON object; write one object on each line")
        yield number, record.items()


def _table(file: Path, lines: Iterator[str], headed_by: Collection[str]) -> _Pairs:
    csv.field_size_limit(MAX_ROW)
    top = list(islice(lines, _TITLE_LINES))
    if not any(map(str.strip, top)):
        return
    above, dialect, header = _header(file, top, headed_by)
    reader = csv.reader(chain(top[above + 1 :], lines), strict=True, **dialect)
    line = above + 2
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise csv.Error(f"{len(cells)} cells under {len(header)} columns")
            if any(map(str.strip, cells)):
                yield line, list(zip(header, cells, strict=False))
            line = above + reader.line_num + 2
    except csv.Error as error:
        advice = "put a text with separators, quotes or line breaks in double quotes, and double its own"
        raise Unusable(f"{file}:{line}: not valid CSV ({error}); {advice}") from None


def _header(file: Path, top: list[str], headed_by: Collection[str]) -> tuple[int, dict[str, Any], list[str]]:
    """How many lines are above the header, how it is written, and its names."""
    for above, line in enumerate(top):
        for delimiter in ",;\t|":
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if any(column_name(name) in headed_by for name in header):
                # Otherwise a text's leading spaces are its own, and spans count them.
                return above, {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in line}, header
    wanted = " or ".join(f"`{name}`" for name in headed_by)
    raise Unusable(f"{file}: no header names a column {wanted}; add one, or pass --column text=NAME")
