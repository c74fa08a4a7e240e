"""The page of metrics."""

import asyncio
import time
from collections.abc import Iterable, Iterator

from prometheus_client import CollectorRegistry, Metric

from sentinel.app.monitor import Monitor
from sentinel.app.probing import open_endpoint
from sentinel.core.settings import Settings, Upstream
from sentinel.telemetry import relay
from sentinel.telemetry.health import HealthMetrics
from tools.docgen.docstrings import paragraphs
from tools.docgen.markdown import code, table

_HEADER = ("Metric", "Type", "Labels", "Meaning")


def blocks() -> Iterator[str]:
    yield "## From the monitor"
    yield table(_HEADER, _rows(asyncio.run(_monitors())))
    yield "## From the relay"
    yield paragraphs(relay)[0]
    own = relay.own_metrics(relay.RelayCounts(True, 0, 0, 0, {}, 0))
    # Which of these there are depends on the system, and the page must not.
    yield table(_HEADER, [*_rows(own), (code("process_*"), "", "", paragraphs(relay.process_metrics)[0])])


async def _monitors() -> list[Metric]:
    """Those of a monitor that is wired as `sentinel run` wires it, and never started."""
    registry, settings = CollectorRegistry(), Settings(upstream=Upstream(url="http://127.0.0.1:8000"))
    endpoint = open_endpoint(settings)
    HealthMetrics(registry)
    monitor = Monitor(settings, (), endpoint, registry, time.monotonic, time.time)
    await monitor.tracing.close()
    await endpoint.aclose()
    return list(registry.collect())


def _rows(metrics: Iterable[Metric]) -> list[tuple[str, ...]]:
    return [
        (
            code(metric.name + "_total" * (metric.type == "counter")),
            metric.type,
            # A family with no series yet has its labels nowhere else.
            code(*vars(metric)["_labelnames"]),
            metric.documentation,
        )
        for metric in sorted(metrics, key=lambda metric: metric.name)
    ]
