"""`extends: default`: a rule as written, laid over the built-in rule of its name."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from sentinel.alerting.limits import OPERATORS
from sentinel.core.signals import SIGNALS

_LIMITS = (*OPERATORS, "absent_for")


def lay_over(built_in: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """Any limit replaces the built-in one, null clears a field, and what the change leaves idle is not inherited."""
    merged = {**built_in, **own}
    dropped = {field for field in built_in if merged[field] is None}
    if any(own.get(field) is not None for field in _LIMITS):
        dropped.update(field for field in _LIMITS if field not in own)
    signal = SIGNALS.get(str(merged["signal"]))
    is_count = signal is not None and signal.kind == "count"
    idle = {"evidence", "window"} if own.get("absent_for") is not None else set()
    if not is_count and str(merged.get("evidence")).lower() != "none":
        idle.add("window")
    dropped |= idle - own.keys()
    # The name keeps its spelling, since saved evidence and the runbook go by it.
    return {field: value for field, value in merged.items() if field not in dropped} | {"name": built_in["name"]}


def nearest(name: str, built_in: Iterable[str], cutoff: float) -> str | None:
    by_case = {each.lower(): each for each in built_in}
    found = get_close_matches(name[:100].lower().replace("_", ""), by_case, n=1, cutoff=cutoff)
    return by_case[found[0]] if found else None
