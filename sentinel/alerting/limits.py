"""Limits: how they are written, which make sense for a kind of signal, and how one trial counts against them."""

import math
from dataclasses import dataclass
from typing import Literal

from sentinel.core.signals import Kind, Signal

Operator = Literal["below", "above", "at_least", "at_most", "beyond"]
OPERATORS: tuple[Operator, ...] = ("below", "above", "at_least", "at_most", "beyond")

TIE = 1e-9
"""Closer than this to a limit is on it, so that rounding in 1 - 0.9 decides nothing."""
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
    """A limit, as an operator would write it."""
    return f"{number:.13g}" if kind in ("ratio", "count") else f"{number * 100:.6g}%"


@dataclass(frozen=True, slots=True)
class Excess:
    """One side of a limit, as a linear function of a trial. Its mean is positive when the reading is over the limit."""

    per_value: float
    per_control: float
    offset: float

    def __call__(self, value: float, control: float, trials: float = 1) -> float:
        """The excess of one trial, or the total excess given the sums over several."""
        return self.per_value * value + self.per_control * control + self.offset * trials

    def __neg__(self) -> "Excess":
        return Excess(-self.per_value, -self.per_control, -self.offset)

    def room(self, control: float | None = None) -> float:
        """How far under zero one trial can fall, given its control if that is known beforehand."""
        from_control = min(self.per_control, 0) if control is None else self.per_control * control
        return -(min(self.per_value, 0) + from_control + self.offset)


def sides(kind: Kind, comparison: Operator, limit: float) -> tuple[Excess, ...]:
    """The ways in which a limit can be crossed: one, or two for `beyond`."""
    if comparison == "beyond":
        return _above(kind, limit), -_above(kind, -limit)
    return (_above(kind, limit),) if comparison in ("above", "at_least") else (-_above(kind, limit),)


def _above(kind: Kind, limit: float) -> Excess:
    if kind == "ratio":
        return Excess(-1, 1 / limit, 0)
    if kind == "drop":
        return Excess(-1, 1 - limit, 0)
    if kind == "gap":
        return Excess(-1, 1, -limit)
    return Excess(1, 0, -limit)
