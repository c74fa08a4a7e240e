"""What happens to an exchange after its client has the reply."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sentinel.core.live import Exchange, Inspection
from sentinel.core.observation import OTHER, UNKNOWN, Observation
from sentinel.telemetry.guard import Guard
from sentinel.telemetry.live import LiveMetrics
from sentinel.telemetry.tracing import Tracing
from sentinel.traffic.inspector import Inspector

_UNREAD = Inspection(OTHER, UNKNOWN)


@dataclass(frozen=True, slots=True)
class LiveTraffic:
    inspector: Inspector
    metrics: LiveMetrics
    tracing: Tracing
    guard: Guard
    observe: Callable[[Observation], object]
    offer: Callable[[Inspection], object]

    def take(self, exchange: Exchange) -> None:
        """A stage that raises is counted, and the others go on."""
        run = self.guard.run
        inspection = run("inspect", self.inspector.inspect, exchange)
        if inspection is None:
            inspection = (run("glance", self.inspector.glance, exchange) or _UNREAD)._replace(unobserved="failure")
        run("metrics", self.metrics.record, exchange, inspection)
        span = run("tracing", self.tracing.request, exchange, inspection) if self.tracing.enabled else None
        for observation in inspection.observations:
            run("observe", self.observe, observation)
        if inspection.sample:
            inspection = inspection._replace(sample=replace(inspection.sample, trace=span))
        if inspection.target or inspection.sample:
            run("offer", self.offer, inspection)
