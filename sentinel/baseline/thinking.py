"""Decides whether a model thinks much less or more than it did, from the same questions then and now.

One question sets off ten times the thinking of another, and on a busy server the same one varies by half. So lengths
are compared as ratios, pair by pair, and their mean must be both large and far past their own spread.
"""

import math
from statistics import fmean, stdev

from sentinel.baseline.change import Change
from sentinel.core.shape import PLAIN, shape_named

QUESTIONS, FEWEST_ASKED, FEWEST = 12, 6, 3
"""The most that a recording asks, the fewest if tokens are short, and the fewest pairs that can decide."""
_LEAST, _HALVED = math.log(1.4), math.log(2)
_SLACK = 32
"""Tokens. They are added to both lengths, so that a few words more or less of very little are no change."""
_LEAST_SPREAD = 0.05


class ThinkingReplay:
    """One check. Add pairs until it `is_done` or they run out, then read `changed` and `change`."""

    def __init__(self, setting: str) -> None:
        self._setting, self._pairs = setting, list[tuple[int, int]]()

    def add(self, before: int, now: int) -> None:
        self._pairs.append((before, now))

    @property
    def is_done(self) -> bool:
        return self.changed is not None

    @property
    def changed(self) -> bool | None:
        """None while the pairs neither show a change, nor rule out that the thinking has halved or doubled."""
        if len(self._pairs) < FEWEST:
            return None
        logs = [math.log((now + _SLACK) / (before + _SLACK)) for before, now in self._pairs]
        mean, freedom = abs(fmean(logs)), len(logs) - 1
        error = max(stdev(logs), _LEAST_SPREAD) / math.sqrt(len(logs))
        # Near Student's t for one chance in a thousand, and in twenty.
        if mean >= max(_LEAST, (3.2 + 13 / freedom + 60 / freedom**3) * error):
            return True
        return False if mean < _LEAST and mean + (2 + 4.5 / freedom) * error < _HALVED else None

    def change(self) -> Change | None:
        if not self.changed:
            return None
        before, now = (round(fmean(lengths)) for lengths in zip(*self._pairs, strict=True))
        shape = shape_named(self._setting)
        asked = f", asked {shape.words}," if shape and self._setting != PLAIN else ""
        lengths = f"about {before:,} tokens before and {now:,} now"
        return Change("thinking", f"On the same {len(self._pairs)} questions{asked} it thought for {lengths}.")
