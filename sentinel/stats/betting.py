"""Testing by betting: evidence that a limit is crossed, which stays valid however often it is looked at.

A gambler starts with a wealth of 1 and stakes a fixed fraction λ of it on each trial, so that it is multiplied by
1 + λx, where x is the trial's `Excess.payoff`. While the limit holds, the mean payoff is at most 0, so the chance that
the wealth ever reaches A is at most 1/A (Ville's inequality). The same is true of the mean wealth of several gamblers,
which spares us knowing the best λ.

`detector.py` is this test begun afresh at every trial, for a fault that may start at any time.
"""

import math
from collections.abc import Sequence

import numpy as np

_MAX_LOG_WEALTH = 100.0
_BISECTIONS = 30


class BettingTest:
    """One gambler for each of `bets`, on trials that each end in one of `payoffs`. The trials' order doesn't matter."""

    __slots__ = ("_log_growth",)

    def __init__(self, bets: Sequence[float], payoffs: Sequence[float]) -> None:
        self._log_growth = np.log1p(np.multiply.outer(bets, payoffs))

    def odds(self, counts: Sequence[int]) -> float:
        """The gamblers' mean wealth, given how many trials ended in each payoff."""
        wealth = np.exp(np.minimum(self._log_growth.dot(counts), _MAX_LOG_WEALTH))
        return math.fsum(wealth.tolist()) / len(wealth)


def best_bet(payoffs: Sequence[float], counts: Sequence[int]) -> float:
    """The fraction that would have won the most on these trials. Log wealth is concave in it, so bisection finds it."""
    payoff, count = np.array(payoffs), np.array(counts)
    low, high = 0.0, 1.0 - 1e-6
    for _ in range(_BISECTIONS):
        bet = (low + high) / 2
        is_rising = (count * payoff / (1 + bet * payoff)).sum() > 0
        low, high = (bet, high) if is_rising else (low, bet)
    return low
