"""Tests that are looked at once, when a run is over."""

import math
from collections import Counter
from collections.abc import Sequence

from sentinel.core.observation import Observation
from sentinel.stats.detector import TIE, Excess


def benjamini_hochberg(chances: Sequence[float], alpha: float) -> float:
    """Benjamini and Hochberg's: the more limits are judged at once, the more a lone one must show."""
    ranked = enumerate(sorted(chances), 1)
    return max((chance for rank, chance in ranked if chance <= alpha * rank / len(chances)), default=-1.0)


def binomial_chance(side: Excess, trials: Sequence[Observation]) -> float:
    """The exact tail, where the limit is a fixed rate of right answers."""
    n = len(trials)
    limit = -side(0, sum(trial.control or 0.0 for trial in trials), n) / (side.per_value * n)
    right = round(sum(trial.value for trial in trials))
    against, rate = (right, limit) if side.per_value > 0 else (n - right, 1 - limit)
    if against <= n * rate:
        return 1.0
    if rate <= 0:
        return 0.0
    whole, log_rate, log_rest = math.lgamma(n + 1), math.log(rate), math.log1p(-rate)
    return sum(
        math.exp(whole - math.lgamma(k + 1) - math.lgamma(n - k + 1) + k * log_rate + (n - k) * log_rest)
        for k in range(against, n + 1)
    )


def bounded_chance(side: Excess, trials: Sequence[Observation]) -> float:
    """One over the likelihood ratio against the likeliest model that meets the limit: Chernoff's bound, for pairs."""
    room = max(side.room(), TIE)
    steps = Counter(side(trial.value, trial.control or 0.0) / room for trial in trials)
    low, high = 0.0, 1.0 - 1e-6
    for _ in range(30):
        bet = (low + high) / 2
        rising = sum(count * step / (1 + bet * step) for step, count in steps.items()) > 0
        low, high = (bet, high) if rising else (low, bet)
    return math.exp(-max(sum(count * math.log1p(low * step) for step, count in steps.items()), 0.0))
