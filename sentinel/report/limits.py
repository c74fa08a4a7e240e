"""A model's limits as the report's records, and in words."""

from collections.abc import Mapping

from sentinel.core.limit import Limit
from sentinel.probes.axes import AXES
from sentinel.report.view import LimitResult
from sentinel.traffic.sizes import SizeTally


def limit_results(limits: Mapping[str, Limit], live: SizeTally | None = None) -> dict[str, LimitResult]:
    results, live = {}, live or SizeTally()
    for name, axis in AXES.items():
        if limit := limits.get(name):
            past, lately = live.share_past(name, limit), f"{live.requests:,.0f} lately"
            results[name] = LimitResult(
                *(limit.holds_to, limit.fails_at, limit.low, limit.high, limit.curve),
                words=axis.words(limit),
                interval_words=axis.interval_words(limit) if limit.is_known else "",
                traffic_over=live.shares_over(name),
                traffic_past=past,
                traffic_words=f"{axis.traffic_words(limit, past)}, of about {lately}." if past else "",
            )
    return results


def moves(before: Mapping[str, Limit], now: Mapping[str, Limit]) -> list[str]:
    """A sentence for each limit that has surely moved."""
    both = ((AXES[name], old, now[name]) for name, old in before.items() if name in now)
    return [
        f"The limit on {axis.name} has moved {'down' if new.is_under(old) else 'up'}. "
        f"Before: {axis.words(old)}. Now: {axis.words(new)}."
        for axis, old, new in both
        if new.is_under(old) or old.is_under(new)
    ]
