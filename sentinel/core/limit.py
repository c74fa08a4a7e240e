"""How far a model can be trusted along one axis, such as the digits of a product."""

from dataclasses import dataclass
from math import sqrt

RELIABLE = 0.8
"""A model holds at a size if it gets this share right."""
_STANDARD_ERRORS = 2.7


@dataclass(frozen=True, slots=True)
class Rung:
    """The answers at one size."""

    size: int
    trials: int
    right: int


@dataclass(frozen=True, slots=True)
class Limit:
    """The largest size at which a model is 80% right."""

    holds_to: int | None = None
    """None if it holds at no size that was tried."""
    fails_at: int | None = None
    """The least size at which it surely fails. None if none was found, so that `holds_to` means "at least"."""
    low: int | None = None
    high: int | None = None
    """A 90% interval for `holds_to`. None stands for under the least size, and for past the largest that was tried."""
    edge: int | None = None
    """The size for a baseline: the largest at which it is about 75% right. None unless accuracy falls with size."""
    curve: tuple[Rung, ...] = ()

    @property
    def is_known(self) -> bool:
        return bool(self.holds_to or self.fails_at)

    @property
    def in_doubt_to(self) -> int:
        """The largest size that is not past it. Sizes that were too near 80% to call get the benefit of the doubt."""
        fails_at = self.fails_at or 0
        return max([self.holds_to or 0, *(it.size for it in self.curve if it.size < fails_at)]) or fails_at - 1

    def is_under(self, other: "Limit") -> bool:
        """Whether it is lower, and its answers are surely worse at the sizes that both tried (Mantel and Haenszel).

        Two searches of one model often differ by a level that is near 80%, so the limits alone prove nothing.
        """
        if self.fails_at is None or (self.holds_to or 0) >= (other.holds_to or 0):
            return False
        shortfall = variance = 0.0
        for own, theirs in ((own, it) for own in self.curve for it in other.curve if it.size == own.size):
            trials = own.trials + theirs.trials
            share = (own.right + theirs.right) / trials
            shortfall += share * own.trials - own.right
            variance += share * (1 - share) * own.trials * theirs.trials / (trials - 1)
        return shortfall > _STANDARD_ERRORS * sqrt(variance)
