import re
from random import Random

import pytest

from sentinel.core.chat import Reply
from sentinel.core.live import Sizes
from sentinel.demo.solvers.arithmetic import SOLVER, calculate
from sentinel.probes.families.arithmetic import FAMILY
from sentinel.probes.trial import Scene
from tests.probes.playing import means, sample, scores_of, simulated


@pytest.mark.parametrize(
    ("shape", "levels"),
    [
        (Sizes(), {None}),
        (Sizes(steps=1), {"add2"}),
        (Sizes(digits=4, steps=1), {"mul4x2"}),
        (Sizes(digits=7, steps=1), {"mul6x2"}),
        (Sizes(digits=2, steps=4), {"mul2x1", "chain4"}),
        (Sizes(digits=10**6, steps=10**6), {"mul8x2", "chain40"}),
    ],
)
def test_the_level_follows_the_sample_or_else_recent_traffic(shape, levels):
    for scene in (Scene(sample(sizes=shape)), Scene(sample(), [shape]), Scene(sizes=[Sizes(), shape])):
        assert {FAMILY.fit_level(Random(seed), scene) for seed in range(20)} == levels


def test_only_sizes_that_traffic_asks_for_are_marked_live():
    scene = Scene(sizes=[Sizes(digits=4, steps=1)])
    slices = [scores_of(FAMILY, level, simulated(SOLVER), 1, scene)[0].slice for level in ("mul4x2", "mul6x6")]
    assert slices == ["live_mul4x2", "mul6x6"]


@pytest.mark.parametrize(("level", "digits"), [("add2", [2, 2]), ("mul4x2", [4, 2]), ("mul1x1", [1, 1])])
def test_operands_have_the_digits_of_their_level(level, digits):
    for seed in range(50):
        text = FAMILY.plain(Random(seed), level, Scene()).prompt.last_user_text
        assert [len(number) for number in re.findall(r"\d+", text)] == digits


def test_the_fault_spoils_only_the_last_digits():
    scores = scores_of(FAMILY, "mul4x2", simulated(SOLVER, "arithmetic"), 20)
    assert means(scores, "arithmetic_accuracy") == {"mul4x2": (0, 0)}
    assert means(scores, "arithmetic_last_digits") == {"all": (1, 0)}
    assert all(score.failure for score in scores)


def test_a_result_that_is_far_off_is_not_the_last_digits_pattern():
    scores = scores_of(FAMILY, "mul4x2", lambda prompt: Reply(str(3 * calculate(prompt.last_user_text))), 20)
    assert means(scores, "arithmetic_last_digits") == {"all": (0, 0)}


@pytest.mark.parametrize(
    "text",
    ["What is 1 / 0?", "What is 9 ** 99999999?", "What is 42?", "What is (((1 + 2?", f"What is {'9' * 9999} + 1?"],
)
def test_the_solver_leaves_alone_what_it_cannot_work_out(text):
    assert calculate(text) is None
