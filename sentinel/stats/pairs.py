"""Tests of whether accuracy has fallen, from questions that two servers both answered."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

_PASS_BETS, _FAIL_BETS = (0.1, 0.2, 0.35, 0.5, 0.7, 0.9), (0.2, 0.35, 0.5, 0.7, 0.9, 0.98)


@dataclass(slots=True)
class Pairs:
    """Questions, by which of the two servers got them right."""

    kept: int = 0
    lost: int = 0
    gained: int = 0
    neither: int = 0

    def add(self, before: bool, now: bool) -> None:
        self.kept += before and now
        self.lost += before and not now
        self.gained += now and not before
        self.neither += not (before or now)

    @property
    def trials(self) -> int:
        return self.kept + self.lost + self.gained + self.neither

    @property
    def before(self) -> int:
        return self.kept + self.lost

    @property
    def now(self) -> int:
        return self.kept + self.gained

    @property
    def fall(self) -> float:
        """As a share of the reference's accuracy."""
        return (self.lost - self.gained) / max(self.before, 1)

    def odds_under(self, limit: float) -> float:
        """Against a fall of `limit` or more."""
        kept, gained = limit / (1 - limit), 1 / (1 - limit)
        return _wealth(_PASS_BETS, ((kept, self.kept), (-1, self.lost), (gained, self.gained)))

    def odds_of_fall(self) -> float:
        """Against an equal server, which gains as many questions as it loses."""
        return _wealth(_FAIL_BETS, ((1, self.lost), (-1, self.gained)))

    def chance_of_fall(self) -> float:
        """McNemar's exact test, which holds only if it is looked at once."""
        flips = self.lost + self.gained
        return float(sum(math.comb(flips, gained) for gained in range(self.gained + 1)) / 2**flips)

    def most_fall(self, odds: float) -> float:
        """The smallest fall that these answers rule out; 1 if they rule out none."""
        low, high = 0.0, 1.0
        for _ in range(12):
            middle = (low + high) / 2
            low, high = (low, middle) if self.odds_under(middle) >= odds else (middle, high)
        return high


def _wealth(bets: Sequence[float], steps: Sequence[tuple[float, int]]) -> float:
    logs = (sum(count * math.log1p(bet * step) for step, count in steps) for bet in bets)
    return fmean(math.exp(min(log, 100)) for log in logs)
