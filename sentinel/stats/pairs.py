"""Tests of whether accuracy has fallen, from questions that two servers both answered."""

from dataclasses import dataclass
from functools import lru_cache

from sentinel.stats.betting import BettingTest
from sentinel.stats.detector import Excess, sides
from sentinel.stats.exact import binomial_tail

_PASS_BETS, _FAIL_BETS = (0.1, 0.2, 0.35, 0.5, 0.7, 0.9), (0.2, 0.35, 0.5, 0.7, 0.9, 0.98)
_KEPT, _LOST, _GAINED = (1, 1), (0, 1), (1, 0)
"""The candidate's score and the reference's. A question that both missed pays nothing."""


def _test(bets: tuple[float, ...], excess: Excess) -> BettingTest:
    return BettingTest(bets, [excess.payoff(*scores) for scores in (_KEPT, _LOST, _GAINED)])


_ANY_FALL = _test(_FAIL_BETS, *sides("drop", "above", 0.0))


@lru_cache(maxsize=1024)
def _fall_under(limit: float) -> BettingTest:
    return _test(_PASS_BETS, *sides("drop", "below", limit))


@dataclass(slots=True)
class Pairs:
    """Counts of questions: right on both servers, only on the reference, only on the candidate, or on neither."""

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
    def net_loss(self) -> int:
        return self.lost - self.gained

    @property
    def fall(self) -> float:
        """The accuracy lost, as a share of the reference's."""
        return self.net_loss / max(self.before, 1)

    def odds_under(self, limit: float) -> float:
        """The evidence that the true fall is under `limit`. It may be looked at after every answer."""
        return _fall_under(limit).odds((self.kept, self.lost, self.gained))

    def odds_of_fall(self) -> float:
        """The evidence that the candidate is worse at all. It may be looked at after every answer."""
        return _ANY_FALL.odds((self.kept, self.lost, self.gained))

    def chance_of_fall(self) -> float:
        """The p-value of McNemar's exact one-sided test. Look at it only once, when the questions have run out."""
        return binomial_tail(self.lost, self.lost + self.gained, 0.5)

    def most_fall(self, odds: float) -> float:
        """An upper confidence bound on the fall: the least limit at which `odds_under` reaches `odds`, or else 1."""
        low, high = 0.0, 1.0
        for _ in range(12):
            middle = (low + high) / 2
            low, high = (low, middle) if self.odds_under(middle) >= odds else (middle, high)
        return high
