"""Fits a recording into its tokens, by giving every level the same share of its questions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

MIN_QUESTIONS = 3
"""Of a level in a thinned recording."""
_TO_FAIL = 8
"""With fewer, a level can't fail a gate. These are thinned only once the rest have lost half."""
_MARGIN, _SPARE = 0.98, 200
_HALVINGS = 14


class Need(NamedTuple):
    """What one level takes."""

    wanted: int
    answered: int
    cost: float
    """Of one question."""
    allowance: int

    def quota(self, share: float) -> int:
        spared = min(_TO_FAIL, math.floor(2 * share * _TO_FAIL))
        return min(self.wanted, max(MIN_QUESTIONS, spared, math.floor(share * self.wanted)))

    def affordable(self, share: float) -> int:
        """The questions that may go now. A thinned level gets half of what it has left, since its cost may yet grow."""
        return self.wanted if share >= 1 else max(math.ceil((self.quota(share) - self.answered) / 2), 0)

    def tokens(self, share: float) -> float:
        return max(self.quota(share) - self.answered, 0) * self.cost


def share_that_fits(needs: Sequence[Need], tokens: float) -> float:
    """The largest, up to 1. A request reserves more than it costs, so the last one needs some room to spare."""
    room = _MARGIN * tokens - max((need.cost + need.allowance for need in needs), default=0) - _SPARE
    if sum(need.tokens(1) for need in needs) <= room:
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        share = (low + high) / 2
        low, high = (share, high) if sum(need.tokens(share) for need in needs) <= room else (low, share)
    return low
