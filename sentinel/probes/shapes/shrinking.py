"""Finds the smallest shape that still fails, in few tokens. It yields shapes, and is told which fail."""

from collections.abc import Generator, Sequence

from sentinel.core.shape import BANDS, Shape

Search = Generator[Shape, bool, Shape]
_TOKENS = "context", "output"


def shrink(failing: Shape) -> Search:
    """Tokens go first, since every later question is then cheaper."""
    known, shape = {failing: True}, failing
    for size in _TOKENS:
        shape = yield from _least(shape, size, known)
    shape = yield from _fewest(shape, [part for part in shape.parts if part not in _TOKENS], known)
    # A feature may have been kept only for the turns that it implies.
    for feature in sorted(shape.features):
        shape = smaller if (yield from _fails(smaller := shape.without(feature), known)) else shape
    for size in (size for size in BANDS if size not in _TOKENS):
        shape = yield from _least(shape, size, known)
    return shape


def _fails(shape: Shape, known: dict[Shape, bool]) -> Generator[Shape, bool, bool]:
    if shape not in known:
        known[shape] = yield shape
    return known[shape]


def _least(shape: Shape, size: str, known: dict[Shape, bool]) -> Search:
    """By bisection, after a try with none of it."""
    bands = BANDS[size]
    low, high = 0, bands.index(shape.size(size))
    while low < high:
        middle = (low + high) // 2 if low else 0
        if (yield from _fails(smaller := shape.having(**{size: bands[middle]}), known)):
            shape, high = smaller, middle
        else:
            low = middle + 1
    return shape


def _fewest(shape: Shape, parts: Sequence[str], known: dict[Shape, bool]) -> Search:
    """Keeps the shortest run of the commonest parts that fails. Its last is needed, and the rest are tried again."""
    while parts:
        passes, fails, count = -1, len(parts), 0
        while passes + 1 < fails:
            if (yield from _fails(shape.without(*parts[count:]), known)):
                fails = count
            else:
                passes = count
            count = min(2 * count or 1, fails - 1) if fails == len(parts) else (passes + fails) // 2
        shape, parts = shape.without(*parts[fails:]), parts[: max(fails - 1, 0)]
    return shape
