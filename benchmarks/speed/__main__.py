"""Runs the speed benchmark, or the named parts, and writes each table into docs/measurements/speed.md."""

import sys

from benchmarks.speed import adapters, engine, hooks, interfaces, mcp_wrapper, proxy, rig, servers

PARTS = (
    servers.throughput,
    servers.by_connections,
    servers.under_load,
    servers.footprint,
    engine.against_peers,
    engine.kinds,
    engine.first_megabyte,
    engine.policies,
    engine.text_guards,
    engine.call_guards,
    engine.history,
    interfaces.callers,
    interfaces.streams,
    interfaces.state,
    proxy.proxy_throughput,
    proxy.proxy_costs,
    adapters.adapters,
    hooks.hooks,
    mcp_wrapper.mcp_wrapper,
)

if __name__ == "__main__":
    rig.publish(PARTS, sys.argv[1:], rig.DOCS / "measurements/speed.md")
