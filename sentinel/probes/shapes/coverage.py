"""Which live requests a set of probed shapes speaks for.

A request is covered if no size of it is past the largest that was probed, each of its features is in some probe, and
each pair of its common features meets in one.
"""

from collections.abc import Iterable
from itertools import combinations

from sentinel.core.shape import BANDS, Shape

_COMMON = frozenset({"stream", "schema", "system", "results", "sampled", "stop", "strict", "emoji", "cjk"})
_LARGE = {"context": 6000, "output": 500, "turns": 11, "tools": 1, "calls": 2, "images": 1}
"""From these on, a size is a common feature too."""


def pairs_of(shape: Shape) -> set[tuple[str, str]]:
    large = (size for size, least in _LARGE.items() if shape.size(size) >= least)
    return set(combinations(sorted([*shape.features & _COMMON, *large]), 2))


class Coverage:
    def __init__(self, probed: Iterable[Shape]) -> None:
        self.shapes = tuple(probed)
        self._features = frozenset[str]().union(*(shape.features for shape in self.shapes))
        sizes = {size: max((it.size(size) for it in self.shapes), default=-1) for size in BANDS}
        self._most = Shape(**sizes, features=self._features)
        self._pairs = set[tuple[str, str]]().union(*map(pairs_of, self.shapes))

    def has(self, feature: str) -> bool:
        return feature in self._features

    def covers(self, shape: Shape) -> bool:
        return self._most.contains(shape) and pairs_of(shape) <= self._pairs

    def gap(self, shape: Shape) -> Shape:
        """The least of an uncovered shape that is still uncovered."""
        for part in reversed(shape.parts):
            shape = shape if self.covers(smaller := shape.without(part)) else smaller
        return shape
