"""What bash and SQLite really do for generated text must have been seen by the guard, or the text refused."""

import random

import pytest

from siderail.detectors import shell, sql
from siderail.detectors.unreadable import Unreadable
from tests.support import bash, statements
from tests.support.grammar import generate

SIZES = [pytest.param(1, id="quick"), pytest.param(30, id="long", marks=pytest.mark.heavy)]


@pytest.mark.parametrize("size", SIZES)
def test_every_program_that_bash_runs_was_seen_with_its_arguments(tmp_path, size):
    real, chance, compared = bash.Bash(tmp_path), random.Random(size), 0
    for _ in range(300 * size):
        line = generate(bash.GRAMMAR, "line", chance, chance.randint(3, 7))
        try:
            effects = shell.read(line)
        except Unreadable:
            continue
        if not effects.unknown:
            calls, wrote = real.run(line)
            assert not bash.unseen(calls, effects), line
            assert effects.writes or not wrote, line
            compared += bool(calls)
    assert compared > 150 * size


@pytest.mark.parametrize("dialect", ["sqlite", None])
@pytest.mark.parametrize("size", SIZES)
def test_all_that_sqlite_asks_leave_for_was_seen(dialect, size):
    reader, chance, compared = sql.Reader(dialect), random.Random(size), 0
    for _ in range(500 * size):
        script = generate(statements.GRAMMAR, "script", chance, chance.randint(4, 8))
        if (asked := statements.authorised(script)) is None:
            continue
        try:
            effects = reader.read(script)
        except Unreadable:
            continue
        kinds, tables, functions = asked
        seen = {table[-1].strip('"').lower() for table in effects.tables}
        assert kinds <= effects.kinds, script
        # A table that has no name is on no list.
        assert "?" in seen or tables <= seen | (set() if dialect else {"dual"}), script
        assert ("load_extension" in functions) <= ("load_extension" in effects.functions), script
        compared += bool(tables)
    assert compared > 100 * size
