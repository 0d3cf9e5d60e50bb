"""JSON lines on standard output, written by a thread so that a stalled reader stalls no check."""

import logging
import os
import select
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import orjson

from siderail.telemetry.decision import DecisionRecord, Sink

logger = logging.getLogger(__name__)

MAX_WAITING_LINES = 20_000
_STDOUT = 1
_LEVELS = {
    logging.getLevelNamesMapping()[name.upper()]: name for name in ("debug", "info", "warning", "error", "critical")
}
_AS_LINE = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
_ATOMIC_WRITE = getattr(select, "PIPE_BUF", 512)  # so that the lines of several workers never interleave
_LONG_WRITE = 2**16


class Log(logging.Handler, Sink):
    def __init__(self, level: str, on_lost: Callable[[], None], shared: bool) -> None:
        """`shared` says that other workers write to the same output."""
        super().__init__()
        self._level = logging.getLevelNamesMapping()[level.upper()]
        self._on_lost = on_lost
        self._write_size = _ATOMIC_WRITE if shared else _LONG_WRITE
        self._lines: deque[bytes] = deque()
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write, name="siderail-log", daemon=True)

    def start(self) -> None:
        logging.getLogger("siderail").setLevel(min(self._level, logging.INFO))  # the stored record needs the events
        # Below this level, libraries log URLs, headers and bodies.
        logging.basicConfig(level=logging.WARNING, handlers=[self], force=True)
        logging.captureWarnings(True)
        threading.excepthook = sys.unraisablehook = _log_uncaught
        self._writer.start()

    def stop(self) -> None:
        self._closing.set()
        self._writer.join(2)

    def write(self, record: DecisionRecord) -> None:
        """A check without anything that its caller chose: no payload, path, tool, session or reason."""
        intervened = record.flags or record.modified
        if not intervened and self._level > logging.DEBUG:
            return
        level = logging.WARNING if record.degraded else logging.INFO if intervened else logging.DEBUG
        if level >= self._level and (intervened or not record.late):
            line = record.summary()
            line["level"] = _LEVELS[level]
            self.add_line(orjson.dumps(line, option=_AS_LINE))

    def emit(self, record: logging.LogRecord) -> None:
        """Drops the arguments of other libraries' messages and the text of exceptions, which may quote a payload."""
        is_ours = record.name.partition(".")[0] == "siderail"
        if is_ours and record.levelno < self._level:
            return
        is_template = isinstance(record.msg, str) and (record.args or record.name.startswith("uvicorn"))
        event = record.getMessage() if is_ours else record.msg if is_template else f"{record.module}:{record.lineno}"
        fields = {"logger": record.name, **getattr(record, "fields", {})}
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])[-5:]
            fields |= {"exception": record.exc_info[0].__name__, "at": [f"{f.filename}:{f.lineno}" for f in frames]}
        self._line(record.levelno, event.strip(), fields)

    def _line(self, level: int, event: str, fields: dict[str, Any]) -> None:
        line = {"time": datetime.now(UTC), "level": _LEVELS.get(level, "info"), "event": event, **fields}
        self.add_line(orjson.dumps(line, option=_AS_LINE))

    def add_line(self, line: bytes) -> None:
        if len(self._lines) >= MAX_WAITING_LINES:
            self._on_lost()
        else:
            self._lines.append(line)

    def _write(self) -> None:
        lines = self._lines
        while not self._closing.wait(0.05) or lines:
            while lines:
                batch = bytearray(lines.popleft())
                while lines and len(batch) + len(lines[0]) <= self._write_size:
                    batch += lines.popleft()
                self._send(batch)

    def _send(self, batch: bytearray) -> None:
        while batch:
            try:
                batch = batch[os.write(_STDOUT, batch) :]
            except BlockingIOError:  # whoever shares the pipe has made it non-blocking
                select.select([], [_STDOUT], [])
            except OSError:  # the reader has gone, or the disk is full
                for _ in range(batch.count(b"\n")):
                    self._on_lost()
                return


def _log_uncaught(caught: Any) -> None:
    """In place of Python's own hooks, which print an exception's text."""
    logger.error("uncaught_exception", exc_info=(caught.exc_type, caught.exc_value, caught.exc_traceback))
