from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.core.observation import Observation
from sentinel.stats.intervals import read, read_sums, wilson_lower
from tests.alerting.cases import trials

PAIRED = {"ratio": "composition_ratio", "drop": "noise_drop", "gap": "language_gap"}


def test_wilson_bounds_match_their_textbook_values():
    assert wilson_lower(24, 30) == pytest.approx(0.6575, abs=1e-4)
    assert wilson_lower(0, 10) == wilson_lower(0, 0) == 0
    reading = read("rate", trials("context_recall", [1] * 8 + [0] * 2))
    assert (reading.value, reading.low, reading.high) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)


@pytest.mark.parametrize(("kind", "value"), [("ratio", 2), ("drop", 0.5), ("gap", 0.4)])
def test_each_kind_reads_as_defined(kind, value):
    assert read(kind, trials(PAIRED[kind], [(1, 1), (1, 1), (0, 1), (0, 1), (0, 0)])).value == pytest.approx(value)


def test_a_ratio_with_no_composite_right_is_unbounded_but_has_a_floor():
    reading = read("ratio", trials("composition_ratio", [(0, 1)] * 30))
    assert (reading.value, reading.high) == (None, None)
    assert reading.low > 5


@given(st.sampled_from(sorted(PAIRED)), st.lists(st.tuples(*[st.sampled_from([0, 0.3, 1])] * 2), min_size=1))
def test_an_interval_has_width_and_holds_its_reading(kind, pairs):
    sums = len(pairs), sum(value for value, _ in pairs), sum(control for _, control in pairs)
    for reading in read(kind, trials(PAIRED[kind], pairs)), read_sums(kind, *sums):
        low = -1e9 if reading.low is None else reading.low
        high = 1e9 if reading.high is None else reading.high
        assert low < high
        assert reading.value is None or low - 1e-9 <= reading.value <= high + 1e-9


@pytest.mark.parametrize(("kind", "truth"), [("ratio", 1 / 0.8), ("drop", 0.2), ("gap", 0.18)])
@pytest.mark.parametrize("size", [8, 60])
def test_paired_intervals_cover_the_truth_95_times_in_100(kind, truth, size):
    rng, covered = Random(size), 0
    for _ in range(400):
        pairs = rng.choices([(1, 1), (0, 1), (1, 0), (0, 0)], [0.7, 0.2, 0.02, 0.08], k=size)
        reading = read(kind, trials(PAIRED[kind], pairs))
        covered += (reading.low is None or reading.low <= truth) and (reading.high is None or truth <= reading.high)
    assert covered >= 372


def test_a_measured_share_has_students_interval_once_its_spread_can_be_told():
    seen = [Observation("noise_entropy", "m", "0", value) for value in (0.1, 0.2, 0.3, 0.4, 0.5)]
    found, few = read("rate", seen), read("rate", seen[:1] * 4)
    # The standard error is 0.0707, and t for four degrees of freedom is 2.776.
    assert (found.value, found.low, found.high) == pytest.approx((0.3, 0.1037, 0.4963), abs=0.001)
    assert few.high - few.low > 0.5
