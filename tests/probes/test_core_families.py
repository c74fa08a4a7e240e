"""The core families and the operator's tasks, with slips, cut replies and users' text."""

from dataclasses import replace
from importlib import import_module
from random import Random

import pytest

from sentinel.core.task import Expected, Task
from sentinel.demo.mind import Mind
from sentinel.demo.solvers.tasks import CAPITALS
from sentinel.probes.trial import Scene
from tests.probes.harness import play
from tests.probes.playing import answers_of, constant, sample, simulated

NAMES = ("arithmetic", "calibration", "composition", "context", "perturbation", "tasks")
FAMILIES = {name: import_module(f"sentinel.probes.families.{name}").FAMILY for name in NAMES}
SOLVERS = {name: import_module(f"sentinel.demo.solvers.{name}").SOLVER for name in NAMES}
TASKS = [Task(land, f"What is the capital of {land}?", Expected("text", city)) for land, city in CAPITALS.items()]
SCENE = Scene(max_prompt_tokens=128_000, tasks=TASKS)


def is_long(level):
    return level.endswith("k") and float(level[:-1]) > 2


@pytest.mark.parametrize("name", NAMES)
def test_a_first_reply_that_is_cut_off_ends_the_trial(name):
    family = FAMILIES[name]
    answers, scores = play(family, family.levels[0], 0, constant("", "length"), SCENE)
    assert (len(answers), scores) == (1, [])


@pytest.mark.parametrize("name", NAMES)
def test_a_solver_slips_as_often_as_its_mind_says(name):
    family = FAMILIES[name]
    answers = answers_of(family, family.levels[0], simulated(SOLVERS[name], accuracy=0.5), 100, SCENE)
    assert 0.35 < sum(answer.right for answer in answers) / len(answers) < 0.65


@pytest.mark.parametrize("owner", NAMES)
@pytest.mark.parametrize("name", NAMES)
def test_only_its_own_solver_answers_even_when_users_send_other_families_questions(name, owner):
    family, other = FAMILIES[name], FAMILIES[owner]
    for seed in range(4):
        lent = next(other.trial(Random(seed), other.levels[0], SCENE)).prompt.last_user_text
        scene = replace(SCENE, sample=sample(lent))
        for answer in play(family, family.levels[1 % len(family.levels)], seed, simulated(SOLVERS[name]), scene)[0]:
            assert answer.right
            assert [key for key in NAMES if SOLVERS[key].solve(answer.question.prompt, Mind())] == [name]


@pytest.mark.parametrize("name", NAMES)
def test_users_text_is_only_in_private_questions(name):
    family, scene = FAMILIES[name], replace(SCENE, sample=sample("Is SECRET-7 a prime?", "no"))
    for level in (level for level in family.levels if not is_long(level)):
        answers, scores = play(family, level, 0, constant("no"), scene)
        for question in (answer.question for answer in answers):
            assert question.private == ("SECRET" in repr(question))
        assert not any("SECRET" in score.note + score.slice for score in scores)
