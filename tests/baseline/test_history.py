import pytest

from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.history import History, floor


def expected_after(right, answers, *, is_paired=False):
    level = BaselineLevel(probe="code", level="l", generator="1", allowance=9, trials=40, right=right, tokens=1)
    history = History()
    for answer in answers:
        history.add(level, None, right=answer, is_paired=is_paired)
    return history.expected(level, None), floor(level)


def test_a_lucky_baseline_is_corrected_by_fresh_questions():
    assert expected_after(39, [True, True, True, True, False] * 200)[0] == pytest.approx(0.806, abs=0.001)


def test_a_server_is_never_held_to_more_than_its_baseline():
    assert expected_after(32, [True] * 1000)[0] == 0.8


def test_a_fall_is_never_washed_out_below_the_floor():
    assert expected_after(36, [False] * 1000) == pytest.approx((0.68, 0.68), abs=0.005)


def test_the_banks_own_answers_can_lower_it_but_not_raise_it():
    same, worse = (expected_after(38, answers, is_paired=True)[0] for answers in ([True] * 40, [True, False] * 5))
    assert (same, worse) == pytest.approx((39 / 42, 44 / 52))
