"""Spans for live requests and probes. OpenTelemetry is imported only when its variables ask for it."""

import logging
import os
from typing import TYPE_CHECKING, Any

from sentinel.core.chat import Reply
from sentinel.core.live import Exchange, Inspection, Target
from sentinel.core.observation import ALL, Outcome
from sentinel.core.signals import SIGNALS
from sentinel.telemetry import genai

if TYPE_CHECKING:
    from sentinel.telemetry.otlp import Exporter

SHUTDOWN_TIMEOUT = 1.0

log = logging.getLogger(__name__)


class Tracing:
    """Does nothing unless configured. Spans are written after the fact, and hold no text of a prompt or reply."""

    def __init__(self, upstream_url: str) -> None:
        self._exporter: Exporter | None = None
        if _is_configured():
            from sentinel.telemetry import otlp

            try:
                self._exporter = otlp.Exporter(upstream_url)
            except Exception as error:
                log.warning("Tracing is off: the SDK refused an OTEL_* variable (%s).", type(error).__name__)

    @property
    def enabled(self) -> bool:
        return self._exporter is not None

    def request(self, exchange: Exchange, inspection: Inspection) -> Any:
        """Record a live request to a model. Returns what a probe's span can link to, or None."""
        if self._exporter is None or not inspection.dialect:
            return None
        name, attributes = genai.request(inspection.dialect, inspection.model)
        attributes |= genai.response(inspection.reply_id, inspection.reply_model, inspection.finish, inspection.usage)
        if inspection.first_token is not None:
            attributes |= genai.stream(exchange.arrivals[0], inspection.first_token)
        attributes |= {"http.response.status_code": exchange.status, "sentinel.route": inspection.route}
        evaluations = []
        for observation in inspection.observations:
            if SIGNALS[observation.signal].kind == "count":
                attributes[f"sentinel.{observation.signal}"] = int(observation.value)
            elif observation.slice == ALL:
                label = "fail" if observation.value else "pass"
                evaluations.append(genai.evaluation(observation.signal, observation.value, label))
        times = exchange.started, exchange.started + exchange.duration
        return self._exporter.span(name, times, attributes, evaluations, inspection.error, parent=exchange.trace)

    def probe(
        self,
        family: str,
        level: str,
        target: Target,
        started: float,
        ended: float,
        reply: Reply | None,
        outcome: Outcome,
        link: Any = None,
    ) -> None:
        """Record one finished probe call. The times are Unix times, and `link` is the sample's `trace`."""
        if self._exporter is None:
            return
        name, attributes = genai.request(target.dialect, target.model)
        attributes |= {"sentinel.probe": family, "sentinel.probe.level": level}
        if reply:
            attributes |= genai.response(reply.id[:128], reply.model[:200], reply.finish, reply.usage)
        score = float(outcome is Outcome.CORRECT) if outcome.scored else None
        error = "probe_failed" if outcome is Outcome.ERROR else ""
        evaluations = [genai.evaluation(family, score, outcome.value)]
        self._exporter.span(name, (started, ended), attributes, evaluations, error, link=link)

    async def close(self) -> None:
        """Send what is queued, waiting at most `SHUTDOWN_TIMEOUT` seconds."""
        exporter, self._exporter = self._exporter, None
        if exporter:
            await exporter.close(SHUTDOWN_TIMEOUT)


def _is_configured() -> bool:
    exporter = _variable("OTEL_TRACES_EXPORTER")
    if _variable("OTEL_SDK_DISABLED") == "true" or exporter == "none":
        return False
    if not (exporter or _variable("OTEL_EXPORTER_OTLP_ENDPOINT") or _variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")):
        return False
    # These variables are often injected into every container, so one that doesn't suit must not stop the relay.
    protocol = _variable("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or _variable("OTEL_EXPORTER_OTLP_PROTOCOL")
    if exporter and "otlp" not in map(str.strip, exporter.split(",")):
        log.warning("Tracing is off: set OTEL_TRACES_EXPORTER to otlp, the only exporter that Sentinel has.")
        return False
    if protocol not in ("", "http/protobuf"):
        log.warning("Tracing is off: set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf, and use the HTTP port (4318).")
        return False
    return True


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip().lower()
