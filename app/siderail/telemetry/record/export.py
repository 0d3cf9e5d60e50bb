"""The record's entries as OTLP log records, for a SIEM. They go out once they are stored."""

import json
from collections.abc import Callable, Collection
from datetime import datetime

from opentelemetry.proto.common.v1.common_pb2 import AnyValue
from opentelemetry.proto.logs.v1.logs_pb2 import SEVERITY_NUMBER_INFO, SEVERITY_NUMBER_WARN, LogRecord

from siderail.telemetry.otlp import Exporter, attributes, field, sender
from siderail.telemetry.record import entries
from siderail.telemetry.record.chain import Block, Chain

_ATTRIBUTES = ("id", "event", "caller", "policy", "position", "decision", "reviewer")


class RecordExport:
    def __init__(self, exporters: Collection[str], on_lost: Callable[[int], None], show: Callable[[bytes], None]):
        """`show` writes a line for the `console` exporter. Raises `ValueError` for a bad OTEL_* variable."""
        self.exporters = [Exporter("logs", sender("logs", name), on_lost) for name in exporters if name != "console"]
        self._show = show if "console" in exporters else None

    def written(self, chain: Chain, block: Block, lines: list[bytes]) -> None:
        """Each carries its block's number and link, so that a copy outside the store can expose a rollback."""
        place, encoded = {"block": block.number, "link": chain.link(block).hex()}, []
        for line in lines:
            entry: entries.Entry = entries.decode(line, chain.digest) | place
            body = json.dumps(entry)
            is_trouble = entry.get("degraded") or entry["event"].endswith(("failed", "refused"))
            if self._show:
                self._show(body.encode() + b"\n")
            record = LogRecord(
                time_unix_nano=int(datetime.fromisoformat(entry["time"]).timestamp() * 1e9),
                severity_number=SEVERITY_NUMBER_WARN if is_trouble else SEVERITY_NUMBER_INFO,
                body=AnyValue(string_value=body),
                attributes=attributes({f"siderail.{name}": entry.get(name) for name in _ATTRIBUTES}),
            )
            encoded.append(field(2, record.SerializeToString()))
        for exporter in self.exporters:
            exporter.add(encoded)
