"""Past alerts and changes of server, in one list."""

from collections.abc import Collection
from typing import NamedTuple

from sentinel.report.view import PastAlert, Report, ServerChange

_SHOWN = 6


class TimelineEntry(NamedTuple):
    time: float
    alert: PastAlert | None = None
    change: ServerChange | None = None
    is_anchor: bool = False
    """Links to its rule's alert land here."""


def events(report: Report, firing: Collection[str]) -> tuple[list[TimelineEntry], list[TimelineEntry]]:
    """Newest first: those that are shown, and the rest. Rules that are `firing` have their anchors on their cards."""
    latest = {it.rule: it for it in reversed(report.history) if it.rule not in firing}
    found = [TimelineEntry(it.fired, it, is_anchor=latest.get(it.rule) is it) for it in report.history]
    found += [TimelineEntry(it.time, change=it) for it in report.server_changes]
    found.sort(key=lambda event: -event.time)
    # The warnings that a fault sets off come after its page, and would push it out of sight.
    shown = sorted(sorted(range(len(found)), key=lambda place: _rank(found[place]))[:_SHOWN])
    return [found[place] for place in shown], [event for place, event in enumerate(found) if place not in shown]


def _rank(event: TimelineEntry) -> int:
    if event.alert is None or event.alert.severity == "critical":
        return 0
    return 2 if event.alert.severity == "info" or event.alert.resolved is None else 1
