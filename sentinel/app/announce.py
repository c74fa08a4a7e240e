"""Writes alerts to the log and to OpenTelemetry as they fire and resolve, so that the evidence outlives the pod."""

import logging
import socket
from collections.abc import Callable, Iterable
from dataclasses import replace

from sentinel.alerting.event import AlertEvent, event_of, without_text
from sentinel.alerting.views import Transition
from sentinel.core.observation import Example
from sentinel.core.settings import Settings
from sentinel.probes.lookup import family_named
from sentinel.telemetry.logs import EVENTS
from sentinel.telemetry.tracing import Tracing

log, events = logging.getLogger("sentinel.alerts"), logging.getLogger(EVENTS)


class Announcer:
    def __init__(self, settings: Settings, tracing: Tracing, skew: Callable[[], float]) -> None:
        self._settings, self._tracing, self._skew = settings, tracing, skew

    def __call__(self, transitions: Iterable[Transition]) -> None:
        for transition in transitions:
            if event := event_of(transition, socket.gethostname(), self._settings.upstream.url, self._skew()):
                self._log(event)
                self._tracing.alert(replace(event, examples=tuple(map(self._for_collector, event.examples))))

    def _log(self, event: AlertEvent) -> None:
        level = logging.WARNING if event.is_firing and event.severity != "info" else logging.INFO
        if event.is_firing:
            log.log(level, "FIRING %s (%s): %s", event.rule, event.severity, event.summary)
        else:
            log.log(level, "RESOLVED %s: %s", event.rule, _why_resolved(event))
        events.log(level, "%s", event.line())

    def _for_collector(self, example: Example) -> Example:
        """A collector gets only generated text: none of a task, and none at all if examples may hold users' text."""
        family = family_named(example.probe)
        is_generated = not (self._settings.sampling.text_in_evidence or (family and family.needs_tasks))
        return example if is_generated else without_text(example)


def _why_resolved(event: AlertEvent) -> str:
    if not event.reason:
        return event.summary
    return f"{event.reason} (model {event.model}, slice {event.slice})" if event.model else event.reason
