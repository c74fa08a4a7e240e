"""The alerts that have fired, with some of their evidence, and the changes of server that were seen."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from sentinel.alerting.views import Alert, Transition
from sentinel.core.observation import Example
from sentinel.report.view import BY_HAND, PastAlert, ServerChange

MAX_ALERTS = 50
"""Resolved ones, of each severity, so that a flapping `info` rule can't push out a critical one."""
MAX_CHANGES = 50
_MAX_SLICES, _MAX_EXAMPLES, _LONGEST_COMMAND = 20, 2, 8000
_GONE = "it was not firing when Sentinel started again"


@dataclass(slots=True)
class _Records:
    """Oldest first."""

    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    alerts: list[PastAlert] = field(default_factory=list)
    changes: list[ServerChange] = field(default_factory=list)


_SAVED = TypeAdapter(_Records)


class AlertHistory:
    """A rule has one record for a model, from when its first slice fires until its last resolves."""

    def __init__(self) -> None:
        self._records = _Records()
        self._firing: dict[tuple[str, str], set[str]] = {}
        """The slices, by rule and model."""
        self._dumped: dict[str, Any] | None = None

    def alerts(self) -> tuple[PastAlert, ...]:
        return tuple(reversed(self._records.alerts))

    def changes(self) -> tuple[ServerChange, ...]:
        return tuple(reversed(self._records.changes))

    def note(self, transitions: Iterable[Transition], behind: float) -> None:
        """The transitions' clock is `behind` the wall clock by so many seconds."""
        for transition in transitions:
            alert = transition.alert
            if alert.state == "firing":
                self._fired(alert, alert.since + behind)
            elif transition.previous == "firing":
                slices = self._firing.get(key := (alert.rule, alert.model), set())
                slices.discard(alert.slice)
                if not slices:
                    self._resolve(key, alert.since + behind, alert.reason)

    def note_change(self, change: ServerChange) -> None:
        """A repeat of the server's last change is left out, since each restart sees it again."""
        last = next((it for it in self.changes() if it.model == change.model), None)
        before = (last.kind, last.cause) if last and last.kind not in BY_HAND else ("restored", "")
        if (change.kind, change.cause) != before:
            self._records.changes = [*self._records.changes, change][-MAX_CHANGES:]
            self._dumped = None

    def reconcile(self, alerts: Iterable[Alert], now: float, behind: float) -> None:
        """After a restart, match the records to the engine's firing alerts. The two are saved at different times."""
        self._firing.clear()
        for alert in sorted((it for it in alerts if it.state == "firing"), key=lambda it: it.since):
            self._fired(alert, alert.since + behind)
        for key in {(it.rule, it.model) for it in self._records.alerts if it.resolved is None} - self._firing.keys():
            self._resolve(key, now + behind, _GONE)

    def dump(self) -> dict[str, Any]:
        self._dumped = self._dumped or _SAVED.dump_python(self._records)
        return self._dumped

    def restore(self, document: object) -> None:
        """Raises ValueError, having changed nothing, if it is damaged."""
        self._records, self._dumped = _SAVED.validate_python(document), None

    def _open(self, key: tuple[str, str]) -> int | None:
        records = enumerate(self._records.alerts)
        return next((place for place, it in records if it.resolved is None and (it.rule, it.model) == key), None)

    def _fired(self, alert: Alert, time: float) -> None:
        key, records, self._dumped = (alert.rule, alert.model), self._records.alerts, None
        self._firing.setdefault(key, set()).add(alert.slice)
        if (place := self._open(key)) is None:
            place = len(records)
            records.append(PastAlert(*key, alert.severity, time, None, alert.summary, alert.before, alert.after))
        record = records[place]
        slices = dict.fromkeys([*record.slices, alert.slice])
        examples = dict.fromkeys([*record.examples, *map(_short, alert.examples)])
        records[place] = replace(record, slices=(*slices,)[:_MAX_SLICES], examples=(*examples,)[:_MAX_EXAMPLES])

    def _resolve(self, key: tuple[str, str], time: float, ending: str) -> None:
        self._firing.pop(key, None)
        if (place := self._open(key)) is None:
            return
        records, self._dumped = self._records.alerts, None
        ended = records[place] = replace(records[place], resolved=time, ending=ending)
        alike = [it for it in records if it.resolved is not None and it.severity == ended.severity]
        if len(alike) > MAX_ALERTS:
            records.remove(min(alike, key=lambda it: it.resolved or 0.0))


def _short(example: Example) -> Example:
    """A command that repeats a long prompt runs to 100 KB."""
    return example if len(example.curl) <= _LONGEST_COMMAND else replace(example, curl="")
