"""The accuracy that a server is held to: the baseline's, corrected by what this pod has seen since.

A baseline of 40 questions can be lucky by ten points, and a control that was safe from such luck would be too loose to
use. So each trial is set against the mean of the baseline and the trials before it. Luck then washes out before it can
page, and a small baseline grows. A fall washes out too, if it is slight, but never one past the `floor`.
"""

from collections import Counter
from statistics import fmean

from sentinel.baseline.file import BaselineLevel, Count
from sentinel.stats.intervals import wilson_lower

_FLOOR_ERRORS = 3.0


def floor(count: Count, questions: int | None = None) -> float:
    """Under any accuracy that the baseline could have come from. If its trials repeat fewer `questions`, say so."""
    trials = min(questions or count.trials, count.trials)
    return wilson_lower(count.accuracy * trials, trials, _FLOOR_ERRORS)


def effective_limit(level: BaselineLevel, limit: float) -> float:
    """The fall from the measured accuracy that fresh questions are sure to prove, however slowly it comes."""
    control = fmean(map(floor, level.wordings or (level,)))
    return 1 - (1 - limit / 2) * control / level.accuracy if level.right else 1.0


class History:
    def __init__(self) -> None:
        self._trials, self._right = Counter[tuple[str, int | None, bool]](), Counter[tuple[str, int | None, bool]]()
        """By family, wording and whether the question was the bank's."""

    def add(self, level: BaselineLevel, wording: int | None, *, right: bool, is_paired: bool) -> None:
        self._trials[level.probe, wording, is_paired] += 1
        self._right[level.probe, wording, is_paired] += right

    def known(self, level: BaselineLevel) -> int:
        """The distinct questions that have been asked of a level."""
        return level.trials + sum(self._trials[level.probe, it, False] for it in (None, *range(len(level.wordings))))

    def forget(self, family: str) -> None:
        for key in [key for key in self._trials if key[0] == family]:
            del self._trials[key], self._right[key]

    def forget_bank(self) -> None:
        for key in [key for key in self._trials if key[2]]:
            del self._trials[key], self._right[key]

    def expected(self, level: BaselineLevel, wording: int | None) -> float:
        count, fresh, bank = level.count(wording), (level.probe, wording, False), (level.probe, wording, True)
        right, trials = count.right + self._right[fresh] + 1, count.trials + self._trials[fresh] + 2
        # A greedy server repeats the bank's luck, so those answers may lower the mean and never raise it.
        mean = min(right / trials, (right + self._right[bank]) / (trials + self._trials[bank]))
        return max(min(mean, count.accuracy), floor(count))
