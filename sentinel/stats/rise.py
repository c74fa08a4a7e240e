"""Finds when a rare failure becomes much more common than it has been, in a long stream of live replies.

Replies are taken in blocks, and a block either has a failure or doesn't, so one caller's run of retries counts once or
twice. At each such block, every earlier one is tried as the start of a rise, by the likelihood ratio of two rates
against one.
"""

import math
from collections import deque
from typing import NamedTuple

BLOCK = 50
"""Replies."""
_MIN_BLOCKS, _MIN_RATE = 20, 0.001
"""A rise has failures in so many blocks, and in this share of its replies, or it is not worth anyone's time."""
_STARTS = 200
_MEMORY = 20_000
"""Blocks. What was usual before that fades."""


class Totals(NamedTuple):
    blocks: float = 0
    failing: float = 0
    """The blocks with a failure."""
    failures: float = 0

    def less(self, other: "Totals") -> "Totals":
        return Totals(self.blocks - other.blocks, self.failing - other.failing, self.failures - other.failures)

    @property
    def replies(self) -> float:
        return BLOCK * self.blocks

    @property
    def rate(self) -> float:
        return self.failures / max(self.replies, 1)

    @property
    def log_likelihood(self) -> float:
        return sum(it * math.log(it / self.blocks) for it in (self.failing, self.blocks - self.failing) if it > 0)


class Rise:
    """While `onset` is set, the rate has risen to `factor` times the usual, and has not been seen to come back."""

    __slots__ = ("_faded", "_needed", "_starts", "factor", "onset", "total")

    def __init__(self, factor: float, evidence: float) -> None:
        """`evidence` is in replies between false alarms."""
        self.factor, self._needed = factor, math.log(max(evidence / BLOCK, 1))
        self.total = self._faded = Totals()
        self.onset: Totals | None = None
        self._starts: deque[Totals] = deque(maxlen=_STARTS)
        """The totals before each of the latest failing blocks."""

    @property
    def usual(self) -> Totals:
        return (self.onset or self.total).less(self._faded)

    @property
    def risen(self) -> Totals:
        return self.total.less(self.onset or self.total)

    def add(self, failures: float) -> None:
        """One block."""
        before = self.total
        self.total = Totals(before.blocks + 1, before.failing + bool(failures), before.failures + failures)
        if failures:
            self._starts.append(before)
        if self.onset:
            self._look_for_end()
        elif failures:
            self._look_for_start()
        if not self.onset and self.usual.blocks > _MEMORY:
            self._fade()

    def _least(self, usual: Totals) -> float:
        return max(self.factor * usual.rate, _MIN_RATE)

    def _look_for_start(self) -> None:
        best, whole = self._needed, self.total.less(self._faded).log_likelihood
        for start in self._starts:
            usual, since = start.less(self._faded), self.total.less(start)
            if since.failing < _MIN_BLOCKS:
                break
            is_up = usual.blocks > 0 and since.failing / since.blocks > usual.failing / usual.blocks
            if is_up and since.rate >= self._least(usual):
                ratio = usual.log_likelihood + since.log_likelihood - whole
                best, self.onset = (ratio, start) if ratio >= best else (best, self.onset)

    def _look_for_end(self) -> None:
        """Over a stretch that the risen rate would have filled with failures, it is back to half of what warns."""
        assert self.onset is not None
        for start in self._starts:
            during, since = start.less(self.onset), self.total.less(start)
            is_long = during.blocks > 0 and since.blocks * during.failing / during.blocks >= _MIN_BLOCKS
            if is_long and since.rate <= (self._least(self.usual) + self.usual.rate) / 2:
                # The fault's own replies must not become what is usual.
                self.total, self.onset = self.onset, None
                self._starts.clear()
                return

    def _fade(self) -> None:
        """Halves the weight of all that came before the starts that are still tried."""
        while self._starts and self._starts[0].blocks < self.total.blocks - _MEMORY / 2:
            self._starts.popleft()
        old = (self._starts[0] if self._starts else self.total).less(self._faded)
        self._faded = Totals(*(faded + part / 2 for faded, part in zip(self._faded, old, strict=True)))

    def dump(self) -> list[Totals]:
        """The usual counts, and those of a rise. Evidence towards one is left out, and counts as usual."""
        return [self.usual, *[self.risen] * bool(self.onset)]

    def restore(self, usual: Totals, risen: Totals | None = None) -> None:
        self.total, self.onset = usual, None
        if risen:
            self.total, self.onset = Totals(*map(sum, zip(usual, risen, strict=True))), usual
            self._starts.append(self.total)
