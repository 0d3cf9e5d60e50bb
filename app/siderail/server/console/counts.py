"""Totals since the start, read from the metrics so that they hold for all workers."""

from collections import Counter, defaultdict
from typing import Any

from prometheus_client.parser import text_string_to_metric_families

from siderail.server.console.recorder import Recorder
from siderail.telemetry.metrics import Metrics

_CHECKS = "siderail_checks_total"
_DEGRADED = "siderail_degraded_checks_total"
_RESULTS = "siderail_guard_results_total"
_OUTCOMES = {"none": "passed", "blocked": "blocked"}


def counts(metrics: Metrics, recorder: Recorder) -> dict[str, Any]:
    """Each policy's decisions, and each guard's results. A result is in exactly one of four outcomes."""
    # The parser is slow, and most lines are histograms' or zero.
    lines = metrics.render([]).decode().split("\n")
    wanted = [line for line in lines if line.startswith((_CHECKS, _DEGRADED, _RESULTS)) and not line.endswith(" 0.0")]
    errors = recorder.errors()  # read second, so that an error in between is never counted as a pass
    checks: dict[str, Counter[str]] = defaultdict(Counter)
    results: Counter[tuple[str, str, bool, str]] = Counter()
    for family in text_string_to_metric_families("\n".join(wanted)):
        for name, labels, value, *_ in family.samples:
            if name == _RESULTS:
                enforced = labels["enforced"] == "true"
                results[labels["policy"], labels["guard"], enforced, labels["action_taken"]] += int(value)
            else:
                checks[labels["policy"]][labels.get("decision", "degraded")] += int(value)
    guards: dict[tuple[str, str, bool], Counter[str]] = defaultdict(Counter)
    for series, count in (results - errors).items():
        guards[series[:3]][_OUTCOMES.get(series[3], "intervened")] += count
    for series, count in errors.items():
        guards[series[:3]]["errored"] += count
    return {
        "checks": [{"policy": policy, "counts": dict(decisions)} for policy, decisions in checks.items()],
        "guards": [
            {"policy": policy, "name": name, "enforced": enforced, "counts": dict(outcomes)}
            for (policy, name, enforced), outcomes in guards.items()
        ],
    }
