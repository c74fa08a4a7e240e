"""The e-detector (Shin, Ramdas and Rinaldo, arXiv 2203.03532): evidence that a bounded excess has a positive mean.

Each trial gives an excess z, whose mean is positive when the reading is over the limit. Let -c be the least that z
could have been, as known before the trial. For each bet λ, M becomes (M + 1)(1 + λz/c), and the evidence is the mean M.
While the limit holds and trials are independent, the mean run to a false alert is at least a rule's `evidence`, for
each series and direction. Live requests are not independent, so the default rules on them ask for 1e9.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sentinel.core.signals import Kind

Operator = Literal["below", "above", "at_least", "at_most", "beyond"]

TIE = 1e-9
"""Closer than this to a limit is on it, so that rounding in 1 - 0.9 decides nothing."""
BETS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
TIE_RUN = 100
"""Trials exactly on the limit carry no evidence, so this many with none against settle the matter instead."""

_EMPTY = (0.0,) * len(BETS)
_CEILING = 1e18
_FULL_LEAD_DIGITS = 4
_LEAST_KNOWN_ROOM = 0.05
"""Any looser bound is still valid, and this one keeps a control of 0 or 1 from making one trial proof."""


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


class Detector:
    """While the mean excess is at most zero, `evidence` takes on average at least A trials to reach A."""

    __slots__ = ("_control_known", "_room", "_runs", "_ties_count", "evidence", "excess", "stakes", "ties")

    def __init__(self, excess: Excess, *, control_known: bool = False, ties_count: bool = False) -> None:
        self.excess = excess
        self._room = excess.room()
        self._control_known = control_known
        self._ties_count = ties_count
        self._runs = 1.0, 1.0
        self.load(_EMPTY, 0)

    def load(self, stakes: tuple[float, ...], ties: int) -> None:
        self.stakes, self.ties = stakes, ties
        self.evidence = _CEILING if ties >= TIE_RUN else sum(stakes) / len(BETS)

    def update(self, value: float, control: float) -> float:
        """Weigh one trial and return the evidence."""
        excess = self.excess
        z = excess.per_value * value + excess.per_control * control + excess.offset
        if z < -TIE:
            self.ties = 0
        elif z <= TIE:
            # A pair that fails both arms ties with every ratio and drop, and says nothing.
            if self._ties_count and (value or control or not excess.per_control or excess.offset):
                self.load(self.stakes, self.ties + 1)
            return self.evidence
        room = max(excess.room(control), _LEAST_KNOWN_ROOM) if self._control_known else self._room
        # With no room under the limit, as in `above: 0%`, one trial over it is proof.
        x = z / room if room > TIE else _CEILING
        # BETS, unrolled: this runs several times for each live request.
        a, b, c, d, e, f, g = self.stakes
        a = (a + 1.0) * (1.0 + 0.05 * x)
        b = (b + 1.0) * (1.0 + 0.1 * x)
        c = (c + 1.0) * (1.0 + 0.2 * x)
        d = (d + 1.0) * (1.0 + 0.35 * x)
        e = (e + 1.0) * (1.0 + 0.5 * x)
        f = (f + 1.0) * (1.0 + 0.7 * x)
        g = (g + 1.0) * (1.0 + 0.9 * x)
        self.stakes = a, b, c, d, e, f, g
        mild, bold = self._runs
        mild, bold = mild * (1.0 + 0.2 * x), bold * (1.0 + 0.6 * x)
        self._runs = 1.0 if mild < 1.0 else min(mild, _CEILING), 1.0 if bold < 1.0 else min(bold, _CEILING)
        self.evidence = evidence = (a + b + c + d + e + f + g) / 7.0
        if evidence > _CEILING:
            self.stakes = tuple(min(stake, _CEILING) for stake in self.stakes)
        return evidence

    def lead(self) -> float:
        """How strongly the latest run of trials points over the limit, from 0 to 1 on a log scale.

        It is the greater of two CUSUMs, for a small and a large fault, which rest at 0 on a healthy series.
        The evidence rests higher, and by how much depends on
        the limit, so it can't tell the scheduler where to look.
        """
        lead = math.log10(max(self._runs)) / _FULL_LEAD_DIGITS
        # Near the top it creeps on, since the scheduler gives up a lead that doesn't move.
        return min(lead, 0.95 + lead / 100)


def trials_to_prove(sides: Sequence[Excess], evidence: float, control: float, most: int) -> int | None:
    """How many trials that all score 0 against a known control give this evidence; None if over `most`."""
    detectors = [Detector(excess, control_known=True) for excess in sides]
    proofs = (n for n in range(1, most + 1) if max(it.update(0.0, control) for it in detectors) >= evidence)
    return next(proofs, None)
