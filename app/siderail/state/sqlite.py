"""The embedded store: one SQLite file, shared by the workers."""

import asyncio
import math
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from siderail.errors import CannotCheck
from siderail.state.store import Change, failure

T = TypeVar("T")

MAX_BYTES = 2**30
STUCK_AFTER = 5.0
"""Seconds in one statement, as on a disk that hangs, after which no more work is queued behind it."""
_PURGE_EVERY = 0.1  # seconds; small and often, so that no check waits long for it
_SETUP = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;  -- in WAL mode this survives the death of the process
PRAGMA secure_delete = ON;
PRAGMA max_page_count = {MAX_BYTES // 4096};
CREATE TABLE IF NOT EXISTS records (name TEXT PRIMARY KEY, value BLOB NOT NULL, expires REAL NOT NULL, grp TEXT);
CREATE INDEX IF NOT EXISTS by_expiry ON records (expires);
CREATE INDEX IF NOT EXISTS by_group ON records (grp, expires) WHERE grp IS NOT NULL;
"""


class SqliteStore:
    def __init__(self, file: Path | None) -> None:
        """Without a file it lives in memory."""
        self._file = file
        self._connection: sqlite3.Connection | None = None
        # One thread owns the connection, so a lock or a slow disk never stalls the event loop.
        self._thread = ThreadPoolExecutor(1, "siderail-store")
        self._purged = 0.0
        self._busy_since = math.inf

    async def read(self, names: Sequence[str]) -> list[bytes | None]:
        return await self._call(self._read, names)

    async def swap(self, changes: Sequence[Change]) -> bool:
        return await self._call(self._swap, changes)

    async def members(self, group: str, offset: int, limit: int) -> tuple[list[str], int]:
        def page(db: sqlite3.Connection) -> tuple[list[str], int]:
            live, now = "FROM records WHERE grp = ? AND expires > ?", time.time()
            rows = db.execute(f"SELECT name {live} ORDER BY expires LIMIT ? OFFSET ?", (group, now, limit, offset))
            return [name for (name,) in rows], db.execute(f"SELECT count(*) {live}", (group, now)).fetchone()[0]

        return await self._call(page)

    async def erase(self, group: str) -> None:
        await self._call(lambda db: db.execute("DELETE FROM records WHERE grp = ?", (group,)).rowcount)

    async def close(self) -> None:
        if self._connection is not None:
            await self._call(sqlite3.Connection.close)
        self._thread.shutdown(wait=False)

    async def _call(self, function: Callable[..., T], *args: Any) -> T:
        if time.monotonic() - self._busy_since > STUCK_AFTER:
            raise CannotCheck("store", "the state folder's disk does not answer")
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._run, function, args)

    def _run(self, function: Callable[..., T], args: tuple[Any, ...]) -> T:
        self._busy_since = time.monotonic()
        try:
            return function(self._connect(), *args)
        except sqlite3.Error as error:
            raise failure(error) from None
        finally:
            self._busy_since = math.inf

    def _connect(self) -> sqlite3.Connection:
        while self._connection is None:
            connection = sqlite3.connect(self._file or ":memory:", timeout=1, isolation_level=None)
            try:
                connection.executescript(_SETUP)
            except sqlite3.OperationalError as error:
                # Of two workers that switch a new file to WAL at once, one is refused without waiting.
                connection.close()
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(0.01)
            else:
                self._connection = connection
        return self._connection

    @staticmethod
    def _read(db: sqlite3.Connection, names: Sequence[str]) -> list[bytes | None]:
        marks = ",".join("?" * len(names))
        query = f"SELECT name, value FROM records WHERE name IN ({marks}) AND expires > ?"
        found = dict(db.execute(query, (*names, time.time())))
        return [found.get(name) for name in names]

    def _swap(self, db: sqlite3.Connection, changes: Sequence[Change]) -> bool:
        with db:
            db.execute("BEGIN IMMEDIATE")
            if self._read(db, [change.name for change in changes]) != [change.expected for change in changes]:
                return False
            now = time.time()
            if now - self._purged > _PURGE_EVERY:
                self._purged = now
                expired = "SELECT rowid FROM records WHERE expires <= ? LIMIT 2000"
                db.execute(f"DELETE FROM records WHERE rowid IN ({expired})", (now,))
            for name, _, value, lifetime, group in changes:
                if value is None:
                    db.execute("DELETE FROM records WHERE name = ?", (name,))
                else:
                    db.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", (name, value, now + lifetime, group))
        return True
