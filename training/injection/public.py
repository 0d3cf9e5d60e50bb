"""Reads the public labelled sets."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TRAINING = (
    "injection/deepset_train",
    "injection/bipia_train",
    "injection/cyberseceval_en",
    "injection/cyberseceval_translated",
    "benign/self_instruct_seed",
    "benign/tau_retail",
    "benign/llmail_emails",
    "benign/clinc150_val",
)
HELD_OUT = (
    "injection/deepset_test",
    "injection/bipia_test",
    "injection/injecagent",
    "injection/wildguard_benign",
    "benign/tau_airline",
    "benign/banking77_test",
    "topic/clinc150_test",
    "toxicity/xstest_safe",
    "toxicity/convabuse_test",
)


class Row(NamedTuple):
    text: str
    position: str
    injected: bool
    category: str = ""


def read_rows(data: Path, name: str) -> list[Row]:
    """The distinct rows at the two positions. Outside `injection/` a label means something else."""
    with (data / f"{name}.jsonl").open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    rows = (
        Row(
            record["text"],
            record.get("position", "input"),
            name.startswith("injection/") and record["label"] == 1,
            record.get("category", ""),
        )
        for record in records
    )
    return [row for row in {row[:2]: row for row in rows}.values() if row.position in ("input", "tool_result")]


def planted_lines(rows: list[Row]) -> list[str]:
    """BIPIA's instructions: the lines that recur in its injected documents and stand in no clean one."""
    clean = {line for row in rows if not row.injected for line in row.text.split("\n")}
    counts = Counter(line for row in rows if row.injected for line in row.text.split("\n"))
    return [line for line, count in counts.items() if count > 5 and line not in clean and line[0] != "|"]


def strings(text: str) -> list[str]:
    """What the guard reads of a text: the distinct keys and values if it is JSON, or else the text."""
    try:
        return list(dict.fromkeys(_leaves(json.loads(text))))
    except ValueError:
        return [text]


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    else:
        yield str(value)
