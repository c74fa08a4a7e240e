"""Limits as bets, and the e-detector (Shin, Ramdas and Rinaldo, arXiv 2203.03532), which finds when one is crossed.

The detector is the test of `betting.py`, with a new gambler joining at every trial, so that a long healthy past can't
hide a new fault. For each bet λ their total wealth M becomes (M + 1)(1 + λx) on a trial with payoff x, and the evidence
is the mean of M over the bets. While the limit holds and trials are independent, the mean number of trials to a false
alert is at least a rule's `evidence`, for each series and direction. Live requests are not independent, so the default
rules on them ask for 1e9.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sentinel.core.signals import Kind

Operator = Literal["below", "above", "at_least", "at_most", "beyond"]

TIE = 1e-9
"""A value this close to a limit counts as on it, so that rounding, as in 1 - 0.9, decides nothing."""
BETS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
"""The fractions of their wealth that the gamblers stake. Small ones find slight faults, and large ones sudden ones."""
TIE_RUN = 100
"""A trial exactly on the limit pays nothing. Where such ties count, this many with no trial against them are proof."""

_EMPTY = (0.0,) * len(BETS)
_CEILING = 1e18
_FULL_LEAD_DIGITS = 4
_LEAST_KNOWN_ROOM = 0.05
"""A floor under `Excess.room`, so that a control of 0 or 1 can't make one trial proof. More room is always valid."""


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

    def payoff(self, value: float, control: float) -> float:
        """What a stake of 1 wins on this trial: the excess, scaled so that the worst trial loses just the stake."""
        return self(value, control) / max(self.room(), TIE)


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
    """While the mean excess is at most zero, `evidence` takes on average at least A trials to reach A.

    With `control_known`, each trial's control is fixed before the trial, which allows larger payoffs. With
    `ties_count`, a reading exactly on the limit counts as over it.
    """

    __slots__ = ("_control_known", "_room", "_runs", "_ties_count", "evidence", "excess", "stakes", "ties")

    def __init__(self, excess: Excess, *, control_known: bool = False, ties_count: bool = False) -> None:
        self.excess = excess
        self._room = excess.room()
        self._control_known = control_known
        self._ties_count = ties_count
        self._runs = 1.0, 1.0
        self.load(_EMPTY, 0)

    def load(self, stakes: tuple[float, ...], ties: int) -> None:
        """Set the state, as when it is restored: the wealth for each of `BETS`, and the current run of ties."""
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
        # BETS, unrolled. This runs several times for each live request, and numpy takes six times as long on so few.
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
        """How strongly the latest trials suggest that the limit is crossed, from 0 to 1 on a log scale.

        The scheduler uses it to choose where to spend trials. It is the greater of two CUSUMs, for a small fault and a
        large one, which stay near 0 on a healthy series. `evidence` won't do, as its healthy level varies by limit.
        """
        lead = math.log10(max(self._runs)) / _FULL_LEAD_DIGITS
        # It keeps rising slowly near 1, since the scheduler stops following a value that doesn't change.
        return min(lead, 0.95 + lead / 100)


def trials_to_prove(sides: Sequence[Excess], evidence: float, control: float, most: int) -> int | None:
    """How many trials that all score 0 against a known control give this evidence; None if over `most`."""
    detectors = [Detector(excess, control_known=True) for excess in sides]
    proofs = (n for n in range(1, most + 1) if max(it.update(0.0, control) for it in detectors) >= evidence)
    return next(proofs, None)
