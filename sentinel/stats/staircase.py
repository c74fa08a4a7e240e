"""A Bayesian staircase: finds the last rung of a ladder at which answers are reliable, in few trials.

It keeps a weight for each of some thousands of curves of accuracy by rung. They are logistic, from gentle slopes to a
cliff, and start from a ceiling under 100%, so that a slip on an easy rung isn't taken for the limit. The next trial
goes where it is expected to tell most about the limit for its cost, as in Kontsevich and Tyler's Psi method.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sentinel.core.limit import RELIABLE

_Floats = NDArray[np.float64]

_SLOPES = {0.5: 0.08, 0.9: 0.17, 1.5: 0.25, 2.5: 0.25, 5.0: 0.1, 40.0: 0.15}
"""In log odds for each rung, with their weights, as for the ceilings."""
_CEILINGS = {0.995: 0.45, 0.97: 0.25, 0.92: 0.17, 0.87: 0.1, 0.7: 0.03}
_FLAT = 0.2
"""The weight of the curves that never fall."""
_FALL = 0.25


@lru_cache(maxsize=32)
def _curves(rungs: int, chance: float) -> tuple[_Floats, _Floats]:
    """Each curve's accuracy at each rung, and its weight before any trial."""
    middles = np.append(np.arange(-1.5, rungs + 2, 1 / 3) + 1 / 12, 1e3)
    weights = np.append(np.full(len(middles) - 1, (1 - _FLAT) / (len(middles) - 1)), _FLAT)
    middle, slope, ceiling = (it.reshape(-1, 1) for it in np.meshgrid(middles, [*_SLOPES], [*_CEILINGS], indexing="ij"))
    share = (1 - np.tanh(slope * (np.arange(rungs) - middle) / 2)) / 2
    prior = np.einsum("i,j,k->ijk", weights, [*_SLOPES.values()], [*_CEILINGS.values()]).ravel()
    return chance + (ceiling - chance) * share, prior


class Staircase:
    """A limit is a count of rungs that hold: 0 if none does, and `rungs` if all do."""

    def __init__(self, rungs: int, chance: float = 0.01) -> None:
        """`chance` is how often a guess is right."""
        self.trials, self.right = [0] * rungs, [0] * rungs
        self._accuracy, self._weights = _curves(rungs, chance)

    def add(self, rung: int, right: int, trials: int = 1) -> None:
        self.trials[rung] += trials
        self.right[rung] += right
        accuracy = self._accuracy[:, rung]
        logs = np.log(self._weights + 1e-300) + right * np.log(accuracy) + (trials - right) * np.log1p(-accuracy)
        weights = np.exp(logs - logs.max())
        self._weights = weights / weights.sum()

    def chances(self, rungs: int, accuracy: float = RELIABLE) -> _Floats:
        """Of each limit, if the ladder ends after so many rungs."""
        return np.bincount(self._limits(rungs, accuracy), self._weights, rungs + 1).astype(float)

    def quantile(self, share: float, rungs: int, accuracy: float = RELIABLE) -> int:
        return min(int(np.searchsorted(self.chances(rungs, accuracy).cumsum(), share)), rungs)

    def chance_of_fall(self) -> float:
        """That accuracy is much lower on the top rung than on the first, and not merely poor on all."""
        return float(self._weights[self._accuracy[:, 0] - self._accuracy[:, -1] > _FALL].sum())

    def best(self, costs: Sequence[float], rungs: int) -> int:
        """The rung to try next, among the first few, for which there are `costs`."""
        limits, accuracy = self._limits(rungs, RELIABLE), self._accuracy[:, : len(costs)]
        right = np.stack([np.bincount(limits, self._weights * column, rungs + 1) for column in accuracy.T])
        each, overall = self.chances(rungs) + 1e-12, right.sum(axis=1)
        information = _entropy(overall) - _entropy(right / each) @ each
        return int(np.argmax(information / np.array(costs)))

    def _limits(self, rungs: int, accuracy: float) -> NDArray[np.intp]:
        limits: NDArray[np.intp] = (self._accuracy[:, :rungs] >= accuracy).sum(axis=1)
        return limits


def _entropy(chance: _Floats) -> _Floats:
    chance = chance.clip(1e-9, 1 - 1e-9)
    entropy: _Floats = -chance * np.log(chance) - (1 - chance) * np.log1p(-chance)
    return entropy
