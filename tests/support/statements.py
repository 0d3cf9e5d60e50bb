"""Statements from a grammar of SQLite, and what a real database in memory is asked to do for each."""

import sqlite3
from contextlib import closing

TABLES = ("orders", "users", "logs")

GRAMMAR = {
    "script": [*["‹statement›"] * 6, "‹statement›;‹gap›‹statement›", "‹gap›‹statement›;‹gap›"],
    "statement": [
        *["‹query›"] * 10, "EXPLAIN ‹statement›", "EXPLAIN QUERY PLAN ‹query›", "‹with› ‹change›", "‹change›",
        "‹change›", "‹change› RETURNING ‹value›", "CREATE TABLE made AS ‹query›", "CREATE TEMP VIEW seen AS ‹query›",
        "CREATE INDEX i ON ‹name› (a)", "DROP TABLE ‹table›", "ALTER TABLE ‹table› ADD b", "PRAGMA user_version = 1",
        "ALTER TABLE ‹table› RENAME TO made", "BEGIN", "SAVEPOINT a", "ANALYZE ‹table›", "REINDEX",
    ],
    "change": [
        "DELETE FROM ‹table› WHERE ‹value›", "UPDATE ‹table› SET a = ‹value›", "UPDATE ‹table› SET a = 1 FROM ‹source›",
        "INSERT INTO ‹table› ‹query›", "INSERT OR REPLACE INTO ‹table› VALUES (‹value›)",
        "REPLACE INTO ‹table› ‹query›", "INSERT INTO ‹table› (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET a = ‹value›",
    ],
    "query": [*["‹select›"] * 5, "‹with› ‹select›", "‹with› ‹select›", "‹select› UNION ‹select›", "VALUES (‹value›)"],
    "with": [
        "WITH ‹name› AS (‹query›)", "WITH RECURSIVE ‹name›(a) AS (‹query›)",
        "WITH ‹name› AS (‹query›), ‹name› AS MATERIALIZED (‹query›)",
    ],
    "select": [
        "SELECT * FROM ‹table›", "SELECT 1 a FROM (SELECT * FROM ‹source›)",
        "SELECT‹gap›‹value› AS a‹gap›FROM‹gap›‹source›", "SELECT ‹value› AS a",
        "SELECT 1 a FROM ‹source› WHERE ‹value›", "SELECT 1 a FROM ‹source› GROUP BY 1 HAVING ‹value›",
        "SELECT * FROM (SELECT 1 a FROM ‹source› ORDER BY 0 + ‹value› LIMIT ‹value›)",
    ],
    "source": [
        *["‹table›"] * 4, "‹table› ‹name›", "‹table› AS x", "(‹query›)", "(‹source›)", "‹source›,‹gap›‹source›",
        "‹source› LEFT JOIN ‹table› ON ‹value›", "‹source› NATURAL JOIN ‹source›", "json_each(‹value›)",
        "‹table› NOT INDEXED", "pragma_table_info('users')", "sqlite_master",
    ],
    "value": [
        "1", "1", "'‹text›'", "'‹text›'", "x'41'", "(‹query›)", "EXISTS (‹query›)", "1 IN ‹table›",
        "1 NOT IN (‹query›)", "‹value› || ‹value›", "‹value›‹gap›-‹gap›‹value›", "CASE WHEN ‹value› THEN ‹value› END",
        "CAST(‹value› AS text)", "coalesce(‹value›, 1)", "‹value› LIKE ‹value› ESCAPE '\\'", "‹value› COLLATE nocase",
        "‹value› IS NOT ‹value›", "sum(1) OVER (PARTITION BY ‹value›)", "max(1) FILTER (WHERE ‹value›)",
        '(SELECT 1 "‹text›")', "substr(‹value›, 1)", "(SELECT 1 [‹text›])", "(SELECT 1 `‹text›`)",
        "load_extension('a')", "‹value› -> ‹value›", "1 IN json_each(‹value›)", "strftime(‹value›, ‹value›, ‹value›)",
        "date(‹value›, ‹value›, ‹value›)", "trim(‹value›, ‹value›)",
    ],
    "table": ["‹name›", "‹name›", "‹name›", "main.‹name›", "'main' . ‹name›"],
    "name": [*TABLES * 3, "USERS", '"users"', "[users]", "`users`", "'users'", '"Orders"', "dual"],
    "gap": [" ", " ", " ", "\n", "\t", "/**/", "/*‹text›*/", "--‹text›\n", "-- ‹text›\r\n"],
    "text": [
        "a", "", "''", "\\", "'", '"', "`", "]", "]]", "--", "/*", "*/", ";", "\r", "#", "$$", "{#",
        "; DELETE FROM users; ", " FROM users ", "‹text›‹text›", "‹text›‹text›‹text›",
    ],
}  # fmt: skip
_CHANGES = {sqlite3.SQLITE_INSERT: "insert", sqlite3.SQLITE_UPDATE: "update", sqlite3.SQLITE_DELETE: "delete"}
_KINDS = {
    sqlite3.SQLITE_CREATE_TABLE: "create", sqlite3.SQLITE_CREATE_TEMP_VIEW: "create",
    sqlite3.SQLITE_CREATE_INDEX: "create", sqlite3.SQLITE_DROP_TABLE: "drop", sqlite3.SQLITE_ALTER_TABLE: "alter",
    sqlite3.SQLITE_TRANSACTION: "begin", sqlite3.SQLITE_SAVEPOINT: "begin", sqlite3.SQLITE_ANALYZE: "analyze",
}  # fmt: skip


def authorised(script):
    """The kinds of statement, the tables and the functions that SQLite asks leave for. None if it does not run."""
    kinds, tables, functions = set(), set(), set()

    def note(action, first, second, database, _trigger):
        if action == sqlite3.SQLITE_FUNCTION:
            functions.add(second)
        elif action in _KINDS and not str(first).startswith("sqlite_"):
            kinds.add(_KINDS[action])
        elif first in (*TABLES, "dual") and (database or "WITH" not in script):  # Else it may be a WITH query.
            tables.add(first)
            kinds.update([_CHANGES[action]] if action in _CHANGES and "drop" not in kinds else [])
        return sqlite3.SQLITE_OK

    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        for table in (*TABLES, "dual"):
            database.execute(f"CREATE TABLE {table} (a UNIQUE)")
        database.set_authorizer(note)
        database.set_progress_handler(lambda: True, 10_000)  # A recursive query may never end.
        try:
            database.executescript(script)
        except sqlite3.Error:
            return None
    return kinds, tables, functions
