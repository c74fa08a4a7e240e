import re
from random import Random

import pytest

from sentinel.core.chat import Reply
from sentinel.core.live import Sizes
from sentinel.demo.solvers.composition import SOLVER
from sentinel.probes.families.composition import FAMILY
from sentinel.probes.trial import Scene, UnsuitableError
from tests.probes.harness import play
from tests.probes.playing import constant, means, sample, scores_of, simulated


def test_each_hop_is_asked_alone_and_then_the_whole():
    answers, _ = play(FAMILY, "hops3", 0, simulated(SOLVER))
    assert [answer.question.part for answer in answers] == ["hop1", "hop2", "hop3", "composite"]
    assert answers[-1].question.expected == answers[-2].question.expected


def test_the_fault_keeps_the_hops_and_loses_the_whole():
    scores = scores_of(FAMILY, "hops2", simulated(SOLVER, "composition"), 20)
    assert means(scores, "composition_ratio") == {"all": (0, 1)}
    assert means(scores, "composition_failure") == {"all": (1, 0)}
    assert {score.failure.question.part for score in scores} == {"composite"}


def test_wrong_hops_are_no_failure_of_composition():
    _, scores = play(FAMILY, "hops2", 0, constant("Nobody."))
    assert [(score.signal, score.control, score.failure) for score in scores] == [("composition_ratio", 0, None)]


@pytest.mark.parametrize("at", [0, -1])
def test_guessing_by_place_in_the_text_is_no_better_than_chance(at):
    right = 0
    for seed in range(150):
        question = FAMILY.plain(Random(seed), "hops2", Scene())
        right += re.findall("|".join(question.expected.options), question.prompt.last_user_text)[at] == (
            question.expected.value
        )
    assert 33 < right < 67


def test_repeating_the_facts_does_not_pass():
    scores = scores_of(FAMILY, "hops2", lambda prompt: Reply(prompt.last_user_text), 60)
    assert means(scores, "composition_ratio")["all"][0] < 0.45


@pytest.mark.parametrize(("steps", "level"), [(0, None), (1, None), (3, "hops3"), (90, "hops5")])
def test_the_hops_follow_the_steps_in_traffic(steps, level):
    assert FAMILY.fit_level(Random(0), Scene(sample(sizes=Sizes(steps=steps)))) == level
    assert FAMILY.fit_level(Random(0), Scene(sizes=[Sizes(steps=steps)])) == level


def test_facts_that_do_not_fit_are_refused():
    with pytest.raises(UnsuitableError, match="limit is 256"):
        play(FAMILY, "hops5_many", 0, simulated(SOLVER), Scene(max_prompt_tokens=256))
