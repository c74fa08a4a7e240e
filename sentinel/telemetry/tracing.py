"""Spans for live requests and probes, and events for alerts. The SDK is imported only if its variables ask for it."""

import asyncio
import logging
import os
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from sentinel.alerting.event import AlertEvent
from sentinel.core.chat import Reply
from sentinel.core.live import Exchange, Inspection, Target
from sentinel.core.observation import ALL, Outcome
from sentinel.core.signals import SIGNALS
from sentinel.telemetry import genai

if TYPE_CHECKING:
    from sentinel.telemetry.otlp import Events, Spans

SHUTDOWN_TIMEOUT = 1.0

_LEVELS = {"info": "INFO", "warning": "WARN", "critical": "ERROR"}
_Exporter = TypeVar("_Exporter")

log = logging.getLogger(__name__)


class Tracing:
    """Does nothing unless configured. Spans are written after the fact, and hold no text of a prompt or reply."""

    def __init__(self, upstream_url: str) -> None:
        self._exporter: Spans | None = _open("TRACES", "Tracing", lambda otlp: otlp.Spans(upstream_url))
        self._events: Events | None = _open("LOGS", "The export of alert events", lambda otlp: otlp.Events())

    @property
    def enabled(self) -> bool:
        return self._exporter is not None

    def request(self, exchange: Exchange, inspection: Inspection) -> Any:
        """Record a live request to a model. Returns what a probe's span can link to, or None."""
        if self._exporter is None or not inspection.dialect:
            return None
        name, attributes = genai.request(inspection.dialect, inspection.model, is_streamed=inspection.is_streamed)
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
        *,
        is_streamed: bool = False,
    ) -> None:
        """Record one finished probe call. The times are Unix times, and `link` is the sample's `trace`."""
        if self._exporter is None:
            return
        name, attributes = genai.request(target.dialect, target.model, is_streamed=is_streamed)
        attributes |= {"sentinel.probe": family, "sentinel.probe.level": level}
        if reply:
            attributes |= genai.response(reply.id[:128], reply.model[:200], reply.finish, reply.usage)
        score = float(outcome is Outcome.CORRECT) if outcome.scored else None
        error = "probe_failed" if outcome is Outcome.ERROR else ""
        evaluations = [genai.evaluation(family, score, outcome.value)]
        self._exporter.span(name, (started, ended), attributes, evaluations, error, link=link)

    def alert(self, event: AlertEvent) -> None:
        if self._events:
            named = {"rule": event.rule, "severity": event.severity, "model": event.model, "slice": event.slice}
            attributes: genai.Attributes = {f"sentinel.{name}": value for name, value in named.items()}
            level = _LEVELS[event.severity if event.is_firing else "info"]
            self._events.emit(event.event, event.time, level, event.line(), attributes)

    async def close(self) -> None:
        """Send what is queued, waiting at most `SHUTDOWN_TIMEOUT` seconds."""
        exporters, self._exporter, self._events = (self._exporter, self._events), None, None
        await asyncio.gather(*(exporter.close(SHUTDOWN_TIMEOUT) for exporter in exporters if exporter))


def _open(signal: str, what: str, make: Callable[[ModuleType], _Exporter]) -> _Exporter | None:
    exporter = _variable(f"OTEL_{signal}_EXPORTER")
    endpoint = _variable("OTEL_EXPORTER_OTLP_ENDPOINT") or _variable(f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT")
    if _variable("OTEL_SDK_DISABLED") == "true" or exporter == "none" or not (exporter or endpoint):
        return None
    # These variables are often injected into every container, so one that doesn't suit must not stop the relay.
    protocol = _variable(f"OTEL_EXPORTER_OTLP_{signal}_PROTOCOL") or _variable("OTEL_EXPORTER_OTLP_PROTOCOL")
    if exporter and "otlp" not in map(str.strip, exporter.split(",")):
        why = f"set OTEL_{signal}_EXPORTER to otlp, the only exporter that Sentinel has"
    elif protocol not in ("", "http/protobuf"):
        why = "set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf, and use the HTTP port (4318)"
    else:
        from sentinel.telemetry import otlp

        try:
            return make(otlp)
        except Exception as error:
            why = f"the SDK refused an OTEL_* variable ({type(error).__name__})"
    log.warning("%s is off: %s.", what, why)
    return None


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip().lower()
