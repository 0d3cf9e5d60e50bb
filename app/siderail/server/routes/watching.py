import asyncio
from collections.abc import Iterator
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.metrics_core import Metric

from siderail.errors import CannotCheck
from siderail.policy.reload import LivePolicies
from siderail.server.routes._shared import sidecar_of
from siderail.server.sidecar import Sidecar

router = APIRouter(tags=["Operations"])

_STORE_SECONDS = 0.5


@router.get("/healthz")
async def health() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@router.get("/readyz")
async def readiness() -> dict[str, str]:
    """Policies and models are loaded. A store or a judge that is down does not make the sidecar unready."""
    return {"status": "ready"}  # nothing is served before they are


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(http: Request) -> Response:
    """Prometheus metrics, added up over the workers."""
    sidecar = sidecar_of(http)
    readings = [*_policy_readings(sidecar.policies), *await _store_readings(sidecar)]
    return Response(await asyncio.to_thread(sidecar.metrics.render, readings), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _policy_readings(policies: LivePolicies) -> Iterator[Metric]:
    """Every worker sees the same folder, so the one that answers speaks for all."""
    info = GaugeMetricFamily("siderail_policy_info", "The policies being served.", labels=["policy", "revision"])
    for policy in policies.current:
        info.add_metric([policy.name, policy.revision], 1)
    yield info
    yield CounterMetricFamily("siderail_policy_reload_failures", "Reloads that were refused.", policies.failures)
    yield GaugeMetricFamily("siderail_policy_stale", "1 while the folder cannot be loaded.", bool(policies.error))


async def _store_readings(sidecar: Sidecar) -> list[Metric]:
    if not (sidecar.memory.exists and any(policy.remembering for policy in sidecar.policies.current)):
        return []
    try:
        async with asyncio.timeout(_STORE_SECONDS):
            first, total = await sidecar.approvals.waiting(limit=10)
    except (CannotCheck, TimeoutError):
        return [_store_up(False)]
    now = datetime.now(UTC)
    age = max([(now - datetime.fromisoformat(review.created_at)).total_seconds() for review in first], default=0)
    return [
        _store_up(True),
        GaugeMetricFamily("siderail_approvals_pending", "Calls that wait for a reviewer.", total),
        GaugeMetricFamily("siderail_approvals_oldest_seconds", "The longest wait among those next to expire.", age),
    ]


def _store_up(up: bool) -> Metric:
    return GaugeMetricFamily("siderail_store_up", "1 if the store answered this scrape.", up)
