"""The log event for an alert that fired or resolved. It is self-contained, so it can be read after its pod is gone."""

import json
import shlex
from dataclasses import asdict, dataclass
from typing import Literal

from sentinel.alerting.views import Severity, Transition
from sentinel.core.observation import Example

PREFIX = "sentinel.alert."
MAX_EVENT_BYTES = 64 * 1024
"""An alert's event. Its longest `curl` commands are left out, since log collectors cut or drop long lines."""


@dataclass(frozen=True, slots=True)
class AlertEvent:
    event: Literal["sentinel.alert.firing", "sentinel.alert.resolved"]
    version: Literal[1]
    time: float
    host: str
    upstream: str
    rule: str
    severity: Severity
    signal: str
    model: str
    slice: str
    fired: float
    summary: str
    reason: str = ""
    """Why it resolved, if not on evidence."""
    reading: float | None = None
    trials: int = 0
    before: float | None = None
    after: float | None = None
    cause: str = ""
    examples: tuple[Example, ...] = ()

    @property
    def is_firing(self) -> bool:
        return self.event == "sentinel.alert.firing"

    def line(self) -> str:
        """ASCII, so that a reply can't forge a log line or steer a terminal."""
        document = asdict(self)
        examples = [{name: value for name, value in it.items() if value} for it in document["examples"]]
        document["examples"] = examples
        for example in sorted(examples, key=lambda it: -len(it.get("curl", ""))):
            if len(json.dumps(document)) > MAX_EVENT_BYTES:
                example.pop("curl", None)
        return json.dumps(document)


def event_of(transition: Transition, host: str, upstream: str, behind: float) -> AlertEvent | None:
    """None unless it fired or resolved. The engine's clock is `behind` the wall clock by so many seconds."""
    alert, is_firing = transition.alert, transition.alert.state == "firing"
    if not (is_firing or transition.previous == "firing"):
        return None
    fired = alert.since if is_firing or transition.previous_since is None else transition.previous_since
    return AlertEvent(
        event="sentinel.alert.firing" if is_firing else "sentinel.alert.resolved",
        version=1,
        time=round(alert.since + behind, 3),
        host=host,
        upstream=upstream,
        rule=alert.rule,
        severity=alert.severity,
        signal=alert.signal,
        model=alert.model,
        slice=alert.slice,
        fired=round(fired + behind, 3),
        summary=alert.summary,
        reason=alert.reason,
        reading=alert.reading.value,
        trials=alert.reading.trials,
        before=alert.before,
        after=alert.after,
        cause=alert.cause.name,
        examples=alert.examples,
    )


def without_text(example: Example) -> Example:
    return Example(example.time, example.probe, example.level, name=example.name)


def ask_command(name: str, model: str, upstream: str) -> str:
    return shlex.join(["sentinel", "ask", name, "--model", model, "--upstream", upstream])
