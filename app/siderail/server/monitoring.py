"""The sinks of one worker's telemetry: which of them the settings ask for, and their start and end."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from siderail.caller import current_caller
from siderail.errors import Refusal
from siderail.server.samples import Samples
from siderail.server.settings import Settings, otel_exporters
from siderail.state.state import State
from siderail.telemetry.decision import Sink, Telemetry
from siderail.telemetry.log import Log
from siderail.telemetry.metrics import Metrics
from siderail.telemetry.record.reader import Reader
from siderail.telemetry.record.storage import Storage
from siderail.telemetry.record.writer import EventHandler, Writer

if TYPE_CHECKING:
    from siderail.telemetry.otlp import Exporter
    from siderail.telemetry.tracing import Tracing

_RECORD_MIB = {"folder": 256, "redis": 64}


class Monitoring:
    def __init__(self, settings: Settings, state: State) -> None:
        """Raises `ValueError` for a bad OTEL_* variable."""
        self.metrics = Metrics(settings.shared)
        self.samples = Samples(state)
        self._log = Log(settings.log_level, self.metrics.lost_lines.inc, shared=settings.workers > 1)
        self._exporters: list[Exporter] = []
        self.tracing: Tracing | None = None
        sinks: list[Sink] = [self.metrics, self._log]
        if names := otel_exporters("traces"):
            from siderail.telemetry import tracing

            self.tracing = tracing.Tracing(names, settings.span_prefix, self.metrics.lost_spans.inc, self._log.add_line)
            sinks.append(self.tracing)
            self._exporters += self.tracing.exporters
        export = None
        if names := otel_exporters("logs"):
            from siderail.telemetry.record.export import RecordExport

            export = RecordExport(names, self.metrics.lost_records("otlp").inc, self._log.add_line)
            self._exporters += export.exporters
        storage = Storage(state, settings.record_days)
        self.reader = Reader(storage)
        self.writer: Writer | None = None
        if settings.record != "off":
            self.writer = Writer(
                storage,
                (settings.record_size or _RECORD_MIB["folder" if state.folder else "redis"]) * 2**20,
                lambda cause, count: self.metrics.lost_records(cause).inc(count),
                passes=settings.record == "all",
                keep_sample=self.samples.keep,
                on_written=export.written if export else None,
            )
            sinks.append(self.writer)
        self.telemetry = Telemetry(sinks)

    def refused(self, refusal: Refusal) -> None:
        self.metrics.refused(refusal.status).inc()
        if self.writer and refusal.status != 500:  # that one is logged, and so recorded, with its place
            caller = None if refusal.status == 401 else current_caller.get().name
            event = "token_refused" if refusal.status in (401, 403) else "request_refused"
            self.writer.event(event, caller=caller, status=refusal.status, detail=refusal.detail)

    async def flush(self, durable: bool = False) -> None:
        """Write this worker's waiting entries. Raises `CannotCheck` or `TimeoutError`."""
        if self.writer:
            await self.writer.flush(durable)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Flushes here and not at exit: uvicorn raises the signal again, so the process ends without `atexit`."""
        self._log.start()
        for exporter in self._exporters:
            exporter.start()
        writing = None
        if self.writer:
            logging.getLogger("siderail").addHandler(EventHandler(self.writer))
            writing = asyncio.create_task(self.writer.run())
        try:
            yield
        finally:
            if self.writer and writing:
                writing.cancel()
                await self.writer.finish()
            await asyncio.gather(*(asyncio.to_thread(exporter.stop) for exporter in self._exporters))
            self._log.stop()
