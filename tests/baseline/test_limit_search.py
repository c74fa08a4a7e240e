"""The staircase, on curves whose truth is known."""

from random import Random

import pytest

from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.limit_search import LimitSearch, refined
from sentinel.core.limit import Limit, Rung
from sentinel.core.live import Sizes
from sentinel.probes.axes import AXES
from sentinel.traffic.sizes import SizeTally

DIGITS = AXES["digits"]
SIZES = [*DIGITS.levels]


def searched(accuracy, seed=0, max_tokens=10**6, cost=lambda size: 30 + 5 * size):
    search, rng = LimitSearch(DIGITS, SIZES, [*map(cost, SIZES)], max_tokens), Random(seed)
    while sizes := search.plan():
        for size in sizes:
            search.answered(size, [rng.random() < accuracy(size)], cost(size))
    return search


@pytest.mark.parametrize("cost", [lambda size: 30 + 5 * size, lambda size: 2000 * size])
@pytest.mark.parametrize("rungs", range(len(SIZES) + 1))
def test_a_cliff_is_found_exactly_whatever_a_trial_costs(rungs, cost):
    limit = searched(lambda size: size in SIZES[:rungs], cost=cost).limit
    assert (limit.holds_to, limit.fails_at) == ([None, *SIZES][rungs], [*SIZES, None][rungs])
    assert limit.edge == (limit.holds_to if limit.fails_at else None)


def test_a_slope_is_found_within_one_level_and_inside_its_interval():
    limits = [searched(lambda size: 0.98 / (1 + (size / 4.4) ** 6 / 4), seed).limit for seed in range(30)]
    assert sum(it.holds_to in (3, 4, 5) for it in limits) >= 28
    assert all(any(rung.size == it.holds_to and rung.right for rung in it.curve) for it in limits)
    assert sum(it.low <= 4 <= it.high for it in limits) >= 25


def test_a_model_that_slips_at_every_size_seldom_gets_a_limit_or_an_edge():
    limits = [searched(lambda size: 0.92, seed).limit for seed in range(30)]
    assert sum(it.fails_at is not None for it in limits) <= 3
    assert sum(it.edge is not None for it in limits) <= 2


@pytest.mark.parametrize("max_tokens", [0, 100, 1000, 20_000, 100_000])
def test_it_keeps_to_its_tokens_and_claims_no_size_that_it_has_not_seen_hold(max_tokens):
    search = searched(lambda size: 1, max_tokens=max_tokens, cost=lambda size: 100 * size * size)
    limit = search.limit
    assert search.tokens <= max_tokens
    assert limit.fails_at is None
    assert search.why_short
    assert limit.is_known == (max_tokens >= 1000)
    assert not limit.holds_to or sum(it.right for it in limit.curve if it.size >= limit.holds_to) >= 3


def test_a_size_that_gets_no_answers_is_no_failure():
    search = LimitSearch(DIGITS, SIZES, [50] * len(SIZES), 10**6)
    while sizes := search.plan():
        for size in sizes:
            search.answered(size, [True], 50) if size <= 4 else search.unanswered(size, 50, "it timed out")
    assert (search.limit.holds_to, search.limit.fails_at, search.why_short) == (4, None, "it timed out")


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        (Limit(3, 4), "Multiplies reliably up to 3 digits; fails at 4"),
        (Limit(1, 2), "Multiplies reliably up to 1 digit; fails at 2"),
        (Limit(20), "Multiplies reliably up to at least 20 digits"),
        (Limit(None, 1), "Multiplies reliably at no size that was tried; fails at 1 digit"),
        (Limit(), "Multiplies: the limit is not known"),
    ],
)
def test_a_limit_in_words(limit, words):
    assert DIGITS.words(limit) == words


FOUR = Limit(4, 5, curve=(Rung(4, 200, 170), Rung(5, 6, 2)))


@pytest.mark.parametrize(
    ("now", "before", "has_moved"),
    [
        (Limit(3, 4, curve=(Rung(3, 9, 9), Rung(4, 12, 5))), FOUR, True),
        (Limit(3, 4, curve=(Rung(3, 9, 9), Rung(4, 12, 8))), FOUR, False),
        (Limit(None, 1, curve=(Rung(1, 5, 0), Rung(20, 8, 0))), Limit(20, curve=(Rung(20, 6, 6),)), True),
        (Limit(3, curve=(Rung(3, 9, 9),)), FOUR, False),
        (Limit(), FOUR, False),
    ],
)
def test_a_limit_has_moved_only_past_the_doubt_in_both(now, before, has_moved):
    assert now.is_under(before) is has_moved
    assert not before.is_under(now)


UNSURE = Limit(2, 4, 2, 3, 3, (Rung(2, 20, 20), Rung(3, 14, 11), Rung(4, 6, 2), Rung(5, 2, 0)))


@pytest.mark.parametrize(("right", "found"), [(881, (3, 4)), (700, (2, 3))])
def test_the_answers_of_a_baseline_settle_the_size_that_was_in_doubt(right, found):
    counts = {"trials": 1000, "right": right, "tokens": 1, "allowance": 1}
    level = BaselineLevel(probe="arithmetic", level="mul3x3", generator="1", at_limit=True, **counts)
    limit = refined({"digits": UNSURE}, [level])["digits"]
    assert (limit.holds_to, limit.fails_at) == found


@pytest.mark.parametrize(
    ("digits", "limit", "share"),
    [
        ([3] * 60 + [6] * 40, UNSURE, 0.4),
        ([0] * 60 + [3] * 40, Limit(2, 3), 0.4),
        ([0] * 60 + [1] * 40, Limit(None, 1), 0.4),
        ([30] * 100, Limit(20), None),
        ([6] * 9, Limit(2, 3), None),
        ([0] * 18 + [6] * 2, Limit(2, 3), None),
    ],
)
def test_only_enough_requests_past_a_size_that_failed_have_a_share(digits, limit, share):
    tally = SizeTally()
    for each in digits:
        tally.add(Sizes(digits=each), 0)
    assert tally.share_past("digits", limit) == share
