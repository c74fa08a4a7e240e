from random import Random

import pytest

from sentinel.stats.rise import BLOCK, Rise, Totals


def play(rise, rate, replies, rng):
    """The replies until its state turns, or None."""
    was = rise.onset is None
    for block in range(1, replies // BLOCK + 1):
        rise.add(sum(rng.random() < rate for _ in range(BLOCK)))
        if (rise.onset is None) != was:
            return block * BLOCK
    return None


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("usual", "risen"), [(0, 0.004), (0.002, 0.015), (0.01, 0.06)])
def test_a_rise_is_found_and_ends_when_the_rate_is_back(usual, risen, seed):
    rise, rng = Rise(3, 1e9), Random(seed)
    assert play(rise, usual, 40_000, rng) is None
    assert play(rise, risen, 20_000, rng)
    assert play(rise, risen, 100_000, rng) is None
    assert rise.risen.rate == pytest.approx(risen, rel=0.25)
    assert play(rise, usual, 50_000, rng)
    assert rise.usual.rate == pytest.approx(usual, abs=0.002)


@pytest.mark.parametrize(("usual", "later"), [(0.004, 0.004), (0.004, 0.007), (0, 0.0003)])
def test_a_steady_rate_a_slight_rise_and_a_negligible_one_are_none(usual, later):
    rise, rng = Rise(3, 1e9), Random(0)
    assert (play(rise, usual, 100_000, rng), play(rise, later, 200_000, rng)) == (None, None)


def test_one_callers_run_of_retries_is_no_rise():
    rise = Rise(3, 1e9)
    for failures in [0] * 2000 + [BLOCK] * 10 + [0] * 2000:
        rise.add(failures)
        assert rise.onset is None


def test_what_was_usual_long_ago_fades():
    rise = Rise(3, 1e9)
    rise.restore(Totals(19_000, 19_000, 50_000))
    for _ in range(100_000):
        rise.add(0)
    assert rise.usual.rate < 0.0002
    assert play(rise, 0.004, 20_000, Random(0))
