"""Runs the speed benchmark, or the named parts, and writes each table into docs/performance.md."""

import os
import re
import sys

from benchmarks.speed import engine, interfaces, rig, servers

PAGE = rig.HERE.parents[1] / "docs/performance.md"
PARTS = {
    part.__name__: part
    for part in (
        servers.throughput,
        servers.under_load,
        servers.footprint,
        engine.against_peers,
        engine.policies,
        engine.text_guards,
        engine.call_guards,
        engine.history,
        interfaces.callers,
        interfaces.streams,
        interfaces.state,
    )
}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"unknown part {min(unknown)}; choose among {', '.join(PARTS)}")
os.sched_setaffinity(0, {rig.LOAD_CORE})
for name in sys.argv[1:] or PARTS:
    table = PARTS[name]()
    print(f"{table}\n", flush=True)
    place = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    PAGE.write_text(place.sub(f"\n{table}\n\n", PAGE.read_text()))
