"""Parses, validates and prints the limits of rules."""

import math

from sentinel.core.signals import Kind, Signal
from sentinel.stats.detector import Operator

OPERATORS: tuple[Operator, ...] = ("below", "above", "at_least", "at_most", "beyond")

MIN_CONTROL = 0.2
"""A ratio or a drop needs a control that the model gets right at least this often."""

RANGES: dict[Kind, tuple[float, float]] = {
    "rate": (0, 1),
    "drop": (0, 1),
    "gap": (-1, 1),
    "ratio": (0.001, 1000),
    "count": (0, 1e12),
}


def parse_number(written: object, *, share: bool) -> float:
    """Read `0.8`, or `80%` where a share is wanted."""
    text = str(written).strip()
    percent = text.endswith("%")
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{text[:40]!r} is not a number; write one such as {'80% or 0.8' if share else '4 or 1.5'}")
    if percent and not share:
        raise ValueError(f"this signal is not a share, so write a plain number, not {text[:40]}")
    if share and not percent and 1 < abs(number) <= 100:
        raise ValueError(f"{number:g} would be {number * 100:g}%; write {number:g}% or {number / 100:g}")
    return round(number / 100, 12) if percent else number


def parse_limit(signal: Signal, comparison: str, written: object) -> float:
    kind = signal.kind
    if comparison == "beyond" and kind not in ("gap", "drop"):
        raise ValueError(
            f"beyond is for a gap or a drop, of either sign; {signal.name} is a {kind}: use above or below"
        )
    limit = parse_number(written, share=kind not in ("ratio", "count"))
    low, high = (0, 1) if comparison == "beyond" else RANGES[kind]
    if not low <= limit <= high:
        raise ValueError(f"a limit on {signal.name} lies between {show(kind, low)} and {show(kind, high)}")
    at_floor, at_ceiling = limit == low and kind != "drop", limit == high
    words = f"{comparison.replace('_', ' ')} {show(kind, limit)}"
    if (at_floor and comparison == "below") or (at_ceiling and comparison in ("above", "beyond")):
        raise ValueError(f"{signal.name} is never {words}, so this rule could not fire")
    if (at_floor and comparison == "at_least") or (at_ceiling and comparison == "at_most"):
        raise ValueError(f"{signal.name} is always {words}, so this rule could not resolve")
    return limit


def show(kind: Kind, number: float) -> str:
    """Format a limit as it is written in a rules file: a percentage for a share, and otherwise a plain number."""
    return f"{number:.13g}" if kind in ("ratio", "count") else f"{number * 100:.6g}%"
