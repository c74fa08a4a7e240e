"""Which live requests a set of probed shapes speaks for.

A request is covered if no size of it is past the largest that was probed, each of its features is in some probe, and
each pair of its common features meets in one.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

from sentinel.core.shape import BANDS, Shape

_COMMON = frozenset({"stream", "schema", "system", "results", "sampled", "stop", "strict", "emoji", "cjk"})
_LARGE = {"context": 6000, "output": 500, "turns": 11, "tools": 1, "calls": 2, "images": 1}
"""From these on, a size is a common feature too."""


@lru_cache(maxsize=1024)
def pairs_of(shape: Shape) -> frozenset[tuple[str, str]]:
    large = (size for size, least in _LARGE.items() if shape.size(size) >= least)
    return frozenset(combinations(sorted([*shape.features & _COMMON, *large]), 2))


class Coverage:
    def __init__(self, probed: Iterable[Shape]) -> None:
        shapes = [*probed]
        sizes = {size: max((it.size(size) for it in shapes), default=-1) for size in BANDS}
        self._most = Shape(**sizes, features=frozenset[str]().union(*(shape.features for shape in shapes)))
        self._pairs = set[tuple[str, str]]().union(*map(pairs_of, shapes))

    def covers(self, shape: Shape) -> bool:
        return self._most.contains(shape) and pairs_of(shape) <= self._pairs

    def gap(self, shape: Shape) -> Shape:
        """The least of an uncovered shape that is still uncovered."""
        for part in reversed(shape.parts):
            shape = shape if self.covers(smaller := shape.without(part)) else smaller
        return shape
