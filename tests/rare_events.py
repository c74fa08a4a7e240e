"""How often a healthy server pages, by importance sampling: the event is far too rare to wait for.

Each run makes the baseline luckier and, from some trial on, the answers worse than they truly are, so that the real
detectors and controls do page. It then counts for its true chance over the chance that it was given.
"""

import math
from itertools import product
from random import Random
from statistics import NormalDist, fmean, stdev

from sentinel.baseline.comparison import FLEET_STANDARD_ERRORS, THRESHOLDS, PageTest
from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.history import History
from sentinel.stats.detector import Detector
from sentinel.store.rules import load_rules

RULE = next(rule for rule in load_rules(None) if rule.uses_recording)
OVER_HALF = PageTest(RULE.limit).excess
EVIDENCE = {kind: THRESHOLDS[f"page {kind}"].odds for kind in ("fresh", "paired")}
FLIPS, STRETCH = 0.13, 1000
LUCKS, HARMS = (0, 0, 1, 2, 3, 4), (1.5, 2.5, 5, 10, 25)
"""In standard errors of the baseline, and as factors on the odds of a wrong answer."""


def _worse(right, harm):
    return right / (right + harm * (1 - right))


def _bank(rng, sizes, accuracy, lucks):
    """The levels, their questions in a random order, and the bank's true chance over the one it was given."""
    size = sum(sizes)
    raised = [_worse(accuracy, math.exp(-luck / math.sqrt(size * accuracy * (1 - accuracy)))) for luck in lucks]
    drawn = rng.choice(raised)
    answers = [[rng.random() < drawn for _ in range(count)] for count in sizes]
    fields = {"level": "", "generator": "", "allowance": 1, "tokens": 1}
    levels = [
        BaselineLevel.model_construct(probe=at, trials=len(it), right=sum(it), **fields)
        for at, it in enumerate(answers)
    ]
    questions = [(level, was) for level, its in zip(levels, answers, strict=True) for was in its]
    right = sum(level.right for level in levels)
    ratios = (right * math.log(it / accuracy) + (size - right) * math.log((1 - it) / (1 - accuracy)) for it in raised)
    return levels, rng.sample(questions, size), 1 / fmean(map(math.exp, ratios))


def _history(rng, levels, trials, accuracy):
    """As it stands after so many fresh questions of each level."""
    history = History()
    for level, count in zip(levels, trials, strict=True):
        right = rng.gauss(count * accuracy, math.sqrt(count * accuracy * (1 - accuracy))) if rng else count * accuracy
        history._trials[level.probe, None, False], history._right[level.probe, None, False] = count, right
    return history


def _one_stretch(rng, sizes, fresh, accuracy, age, *, evidence=EVIDENCE, lucks=LUCKS, harms=HARMS):
    """Its weight if it pages. At `age` 0 the whole bank comes first, and at 1 the pod's life is over."""
    levels, bank, weight = _bank(rng, sizes, accuracy, lucks)
    history = _history(rng, levels, [age * count for count in fresh], accuracy)
    asked = [(level, None) for level in rng.choices(levels, fresh, k=min(STRETCH, round(sum(fresh))))]
    asked = asked if age else bank + asked
    standing, paired = Detector(OVER_HALF, control_known=True), Detector(OVER_HALF)
    start, harm, ratios = rng.randrange(len(asked)), rng.choice(harms), [0.0] * len(harms)
    for trial, (level, was) in enumerate(asked):
        chance = accuracy if was is None else 1 - FLIPS / 2 / accuracy if was else FLIPS / 2 / (1 - accuracy)
        right = rng.random() < (chance if trial < start else _worse(chance, harm))
        # For each harm: the path's likelihood ratio, summed over the starts so far.
        ratios = [
            (ratio + 1) * (1 if right else it) / (chance + it * (1 - chance))
            for ratio, it in zip(ratios, harms, strict=True)
        ]
        found = standing.update(right, history.expected(level, None))
        found = found if was is None else max(found, paired.update(right, was))
        if found >= evidence["fresh" if was is None else "paired"]:
            return weight * len(asked) / (fmean(ratios) + len(asked) - trial - 1)
        if max(ratios) > 1e18:
            break
        history.add(level, None, right=right, is_paired=was is not None)
    return 0.0


def pages_in_a_life(sizes, fresh, accuracy, runs, **options):
    """With the standard error, for a series whose levels have banks of `sizes` and get so many `fresh` questions.

    A life is cut into stretches. The first is measured by itself, and the others at ages that are drawn at random.
    """
    rng, later = Random(f"{sizes} {accuracy}"), max(sum(fresh) / STRETCH - 1, 0)
    pages = [_one_stretch(rng, sizes, fresh, accuracy, 0, **options) for _ in range(runs)]
    for run in range(runs if later else 0):
        pages[run] += later * _one_stretch(rng, sizes, fresh, accuracy, rng.uniform(1 / (later + 1), 1), **options)
    return fmean(pages), stdev(pages) / math.sqrt(runs)


def _binomial(trials, right, chance):
    ways = math.lgamma(trials + 1) - math.lgamma(right + 1) - math.lgamma(trials - right + 1)
    return math.exp(ways + right * math.log(chance) + (trials - right) * math.log1p(-chance))


def fleet_pages_in_a_life(size, hourly, accuracy, pods=100, hours=168):
    """At most, over every baseline of this size, for pods that start together and ask so many questions an hour.

    Prometheus looks 60 times an hour, and each look is taken as a new chance, up to a page an hour.
    """
    total, trials = 0.0, pods * hourly
    spread = math.sqrt(trials * accuracy * (1 - accuracy))
    for right, hour in product(range(round(accuracy * size), size + 1), range(hours)):
        level = BaselineLevel.model_construct(probe=0, trials=size, right=right)
        # As at the hour's start, since it only falls.
        control = min(level.control(), _history(None, [level], [hour * hourly], accuracy).expected(level, None))
        margin = (accuracy - (1 - RULE.limit) * control) * trials + FLEET_STANDARD_ERRORS * math.sqrt(trials / 4)
        total += _binomial(size, right, accuracy) * min(60 * NormalDist().cdf((0.5 - margin) / spread), 1.0)
    return total
