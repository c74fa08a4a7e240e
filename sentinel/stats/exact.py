"""P-values for a run that is over. Unlike a bet, they are valid only if they are looked at once."""

import math
from collections import Counter
from collections.abc import Sequence

from sentinel.core.observation import Observation
from sentinel.stats.betting import BettingTest, best_bet
from sentinel.stats.detector import Excess


def benjamini_hochberg(chances: Sequence[float], alpha: float) -> float:
    """The largest of these p-values that is significant at a false discovery rate of `alpha`; -1 if none is."""
    ranked = enumerate(sorted(chances), 1)
    return max((chance for rank, chance in ranked if chance <= alpha * rank / len(chances)), default=-1.0)


def binomial_tail(successes: int, trials: int, rate: float) -> float:
    """The chance of at least this many successes."""
    if successes <= 0 or rate >= 1:
        return 1.0
    if rate <= 0:
        return 0.0
    orders, log_rate, log_rest = math.lgamma(trials + 1), math.log(rate), math.log1p(-rate)
    return sum(
        math.exp(orders - math.lgamma(k + 1) - math.lgamma(trials - k + 1) + k * log_rate + (trials - k) * log_rest)
        for k in range(successes, trials + 1)
    )


def binomial_chance(side: Excess, trials: Sequence[Observation]) -> float:
    """The exact p-value that a limit is crossed, for trials that score 0 or 1 against a control known beforehand."""
    n = len(trials)
    limit = -side(0, sum(trial.control or 0.0 for trial in trials), n) / (side.per_value * n)
    right = round(sum(trial.value for trial in trials))
    against, rate = (right, limit) if side.per_value > 0 else (n - right, 1 - limit)
    return 1.0 if against <= n * rate else binomial_tail(against, n, rate)


def bounded_chance(side: Excess, trials: Sequence[Observation]) -> float:
    """A p-value for any other trials, such as pairs: Chernoff's bound, which is 1 over the wealth of the best bet."""
    seen = Counter(side.payoff(trial.value, trial.control or 0.0) for trial in trials)
    payoffs, counts = list(seen), list(seen.values())
    return 1 / max(BettingTest([best_bet(payoffs, counts)], payoffs).odds(counts), 1.0)
