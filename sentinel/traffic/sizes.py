"""How large a model's recent requests are, on each axis that a live request shows."""

from bisect import bisect_left

from sentinel.core.limit import Limit
from sentinel.core.live import Sizes
from sentinel.probes.axes import AXES

LIVE_AXES = "digits", "steps", "context"
_EDGES = {name: sorted({0, min(AXES[name].levels) - 1, *AXES[name].levels}) for name in LIVE_AXES}
_DIGITS, _STEPS, _TOKENS = _EDGES.values()
_HALF_LIFE, _MEMORY = 900.0, 20_000
_MIN_REQUESTS, _MIN_PAST, _MANY_REQUESTS = 10, 4, 80
"""A share isn't known from a few requests, nor from a few outliers among not many more."""


class SizeTally:
    """Counts in bands that end at the axis's sizes. They fade, so it follows the traffic."""

    def __init__(self) -> None:
        self.requests, self._halved = 0.0, 0.0
        self._counts = {name: [0.0] * (len(edges) + 1) for name, edges in _EDGES.items()}

    def add(self, sizes: Sizes, now: float) -> None:
        if now >= self._halved + _HALF_LIFE or self.requests > _MEMORY:
            self.fade(now)
        self.requests += 1
        digits, steps, tokens = self._counts.values()
        digits[bisect_left(_DIGITS, sizes.digits)] += 1
        steps[bisect_left(_STEPS, sizes.steps)] += 1
        tokens[bisect_left(_TOKENS, sizes.tokens)] += 1

    def fade(self, now: float) -> None:
        halvings = int((now - self._halved) // _HALF_LIFE)
        if halvings > 0 or self.requests > _MEMORY:
            kept = 0.5 ** min(max(halvings, 1), 60)
            self._counts = {name: [it * kept for it in counts] for name, counts in self._counts.items()}
            self.requests, self._halved = self.requests * kept, now

    def share_over(self, axis: str, size: int) -> float:
        """`size` ends a band. The share is 0 while there are too few requests."""
        if axis not in _EDGES or self.requests < _MIN_REQUESTS:
            return 0.0
        return min(sum(self._counts[axis][bisect_left(_EDGES[axis], size) + 1 :]) / self.requests, 1.0)

    def share_past(self, axis: str, limit: Limit) -> float | None:
        """None if that isn't known."""
        if axis not in _EDGES or self.requests < _MIN_REQUESTS or limit.fails_at is None:
            return None
        share = self.share_over(axis, limit.in_doubt_to)
        return None if 0 < share * self.requests < _MIN_PAST and self.requests < _MANY_REQUESTS else round(share, 4)

    def shares_over(self, axis: str) -> dict[int, float]:
        """By each size of the axis. Empty if its live sizes aren't known."""
        is_known = axis in _EDGES and self.requests >= _MIN_REQUESTS
        return {size: round(self.share_over(axis, size), 4) for size in AXES[axis].levels if is_known}
