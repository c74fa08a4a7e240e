"""The value of a number written in words."""

from collections.abc import Iterable, Mapping


def add_up(
    words: Iterable[str], values: Mapping[str, int], multipliers: Mapping[str, int], scales: Mapping[str, int]
) -> int:
    """A multiplier ("hundred") applies to the value before it, a scale ("thousand") to the whole group before it.

    Other words, such as "and", count for nothing.
    """
    total = group = pending = 0
    for word in words:
        if word in scales:
            total, group, pending = total + (group + pending or 1) * scales[word], 0, 0
        elif word in multipliers:
            group, pending = group + (pending or 1) * multipliers[word], 0
        else:
            pending += values.get(word, 0)
    return total + group + pending
