from itertools import permutations
from random import Random
from statistics import median

import pytest

from sentinel.baseline.comparison import THRESHOLDS, Comparison, Limits, Slot
from sentinel.stats.pairs import Pairs
from tests import gates


def play(questions, seed=0, own_limits=None, **terms):
    """Each is a slot and the candidate's answer, or None for an error."""
    gate, asked = Comparison([slot for slot, _ in questions], Limits(0.1, own_limits or {}), Random(seed), **terms), []
    while not gate.failed and (index := gate.next()) is not None:
        slot, now = questions[index]
        asked.append(slot)
        gate.drop(index) if now is None else gate.record(index, before=slot.was_right, now=now)
    return gate, asked


def alike(count, family="sums", *, now=True, wording=None, cost=20, before=True):
    return [(Slot(family, wording, cost, before), now)] * count


@pytest.mark.parametrize(
    ("case", "verdict", "most_trials"),
    [((0.92, 0.92, 0), "no_worse", 80), ((0.8, 0.8, 0.13), "no_worse", 250), ((0.92, 0.8, 0.05), "worse", 300)],
)
def test_it_reaches_the_right_verdict_soon(case, verdict, most_trials):
    runs = gates.simulated(*case, 60)
    assert sum(found == verdict for found, _ in runs) >= 58
    assert median(trials for _, trials in runs) <= most_trials


def test_a_server_at_the_limit_seldom_passes():
    assert sum(verdict == "no_worse" for verdict, _ in gates.simulated(0.92, 0.828, 0, 200)) <= 6


def test_providers_of_one_model_pass_and_a_smaller_model_fails(shared):
    for pair in permutations(gates.PROVIDERS, 2):
        assert {verdict for verdict, _ in gates.zeroeval(shared, *pair, 3)} == {"no_worse"}
    assert {verdict for verdict, _ in gates.zeroeval(shared, "llama-3-70b", "llama-3-8b", 10)} == {"worse"}


@pytest.mark.parametrize("dead", [alike(20, "rare", now=False), alike(20, now=False, wording=1)])
def test_the_pool_hides_no_dead_family_or_wording(dead):
    gate, _ = play(alike(2000, wording=0) + dead)
    assert (gate.verdict, gate.failed.family, gate.failed.wording) == ("worse", *dead[0][0][:2])


def test_a_costly_family_is_asked_last_and_least_unless_it_is_suspected():
    questions = alike(500) + alike(30, "long", cost=5000) + alike(10, "long", cost=5000, before=False, now=False)
    gate, asked = play(questions)
    assert (gate.verdict, [slot.family for slot in asked[-7:]]) == ("no_worse", ["sums", *["long"] * 6])
    assert play(questions, first=["long"])[1][0].family == "long"


def test_a_few_questions_prove_no_pass_and_only_a_stark_fall():
    assert play(alike(20))[0].verdict == "undecided"
    assert play(alike(7, now=False))[0].verdict == "undecided"
    assert play(alike(8, now=False))[0].verdict == "worse"


def test_a_small_family_holds_up_a_pass_only_if_it_looks_bad_or_went_unanswered():
    assert play(alike(500) + alike(3, "few"))[0].verdict == "no_worse"
    assert play(alike(500) + alike(3, "few", now=False))[0].verdict == "undecided"
    assert play(alike(500) + alike(30, "few", now=None))[0].verdict == "undecided"


def test_a_family_with_its_own_limit_must_pass_that():
    questions = alike(5000) + alike(160, "own") + alike(40, "own", now=False)
    assert {play(questions, seed, own_limits={"own": 0.1})[0].verdict for seed in range(5)} == {"worse"}


def test_answers_that_come_early_wait_for_those_before_them():
    gate = Comparison([Slot("sums")] * 200, Limits(0.1), Random(0))
    slow, *quick = (gate.next() for _ in range(100))
    for index in quick:
        gate.record(index, before=True, now=True)
    assert gate.verdict == "undecided"
    gate.record(slow, before=True, now=True)
    assert gate.verdict == "no_worse"


def test_more_answers_rule_out_smaller_falls():
    assert [round(Pairs(kept).most_fall(THRESHOLDS["pool"].odds), 2) for kept in (0, 55, 550)] == [1, 0.1, 0.01]
