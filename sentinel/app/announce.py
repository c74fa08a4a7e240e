"""Logs alerts as they fire and resolve. The examples go with them, so that the proof outlives the pod."""

import json
import logging
from collections.abc import Iterable
from dataclasses import asdict

from sentinel.alerting.views import AlertView, Transition

log = logging.getLogger("sentinel.alerts")

LOGGED_EXAMPLES = 3


def announce(transitions: Iterable[Transition]) -> None:
    for transition in transitions:
        alert = transition.alert
        if alert.state == "firing":
            level = logging.INFO if alert.severity == "info" else logging.WARNING
            log.log(level, "FIRING %s (%s): %s", alert.rule, alert.severity, alert.summary)
            for example in alert.examples[:LOGGED_EXAMPLES]:
                # As JSON, so that a reply can't forge a log line or steer a terminal.
                fields = {name: value for name, value in asdict(example).items() if value}
                log.log(level, "example for %s: %s", alert.rule, json.dumps(fields))
        elif transition.previous == "firing":
            log.info("RESOLVED %s: %s", alert.rule, _why_resolved(alert))


def _why_resolved(alert: AlertView) -> str:
    if not alert.reason:
        return alert.summary
    return f"{alert.reason} (model {alert.model}, slice {alert.slice})" if alert.model else alert.reason
