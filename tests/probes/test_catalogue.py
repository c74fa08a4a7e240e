"""What must hold for every family and level. A family is covered here as soon as it is in the catalogue."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from pkgutil import iter_modules
from random import Random
from string import ascii_uppercase

import pytest

from sentinel.core.chat import Reply
from sentinel.core.observation import Outcome
from sentinel.core.signals import SIGNALS
from sentinel.core.task import Expected, Task
from sentinel.demo.mind import Mind
from sentinel.demo.simulated import FAULTS, SOLVERS, answer
from sentinel.demo.solvers.tasks import CAPITALS
from sentinel.probes import families
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.grading import grade
from sentinel.probes.slices import slices_of
from sentinel.probes.trial import Answer, Grade, Scene
from tests.probes.harness import play
from tests.probes.playing import constant, sample

LEVELS = [(name, level) for name, family in FAMILIES.items() for level in family.levels]
# One repeats a fixed prompt and the other a live request, so neither has questions of its own to draw.
GENERATED = [pair for pair in LEVELS if pair not in {("fingerprint", "fixed"), ("perturbation", "replay")}]
TASKS = [Task(land, f"What is the capital of {land}?", Expected("text", city)) for land, city in CAPITALS.items()]
SCENE = Scene(max_prompt_tokens=128_000, tasks=TASKS)
OPEN_CHANCE = 1 / 20
"""What counts as chance where the answer is a number or a name, with no list to guess from."""
NO_TOOL_CHANCE = 1 / 5
UNKNOWN_CHANCE = 1 / 2
"""Whether the evidence is there at all is a guess between two, however many names are on offer."""


def healthy(prompt):
    return answer(prompt, Mind())


def scene_for(level):
    return replace(SCENE, sample=sample("What is 17 + 25?", "42")) if level == "replay" else SCENE


def questions(name, level, seed, scene=SCENE):
    """A trial's questions for a model that is always right and sure of it."""
    trial, asked, last = FAMILIES[name].trial(Random(seed), level, scene), [], None
    with suppress(StopIteration):
        while True:
            asked.append(trial.send(last))
            last = Answer(asked[-1], Reply(), Grade(Outcome.CORRECT, asked[-1].expected.value, 1.0))
    return asked


def seeds(name, level, most, characters):
    """Fewer for a level whose prompts are long."""
    asked = next(FAMILIES[name].trial(Random(0), level, scene_for(level)))
    length = sum(len(message.text) for message in asked.prompt.messages)
    return range(max(2, min(most, characters // length)))


def chance(expected, guess):
    """How often a guess would be right by luck alone."""
    if expected.kind == "tool_call" and guess == "null":
        return NO_TOOL_CHANCE
    if expected.unknowable and guess == "unknown":
        return UNKNOWN_CHANCE
    listed = {"yes_no": ("yes", "no"), "choice": ascii_uppercase[: len(expected.options)]}
    candidates = set(listed.get(expected.kind, expected.options))
    return max(OPEN_CHANCE, 1 / max(2, len(candidates))) if guess in candidates else OPEN_CHANCE


def test_every_family_is_in_the_catalogue_and_has_a_solver_and_a_signal():
    assert {module.name for module in iter_modules(families.__path__)} == set(FAMILIES)
    assert {solver.family for solver in SOLVERS} == {*FAMILIES, "paths", "shapes"}
    assert {signal.source for signal in SIGNALS.values()} >= set(FAMILIES)


@pytest.mark.parametrize(("name", "level"), [pair for pair in LEVELS if not FAMILIES[pair[0]].watches_server])
def test_the_text_alone_gives_the_expected_answer(name, level):
    for seed in seeds(name, level, 15, 10_000):
        answers, scores = play(FAMILIES[name], level, seed, healthy, scene_for(level))
        assert [each for each in answers if not each.right] == []
        assert len({(score.signal, score.slice) for score in scores}) == len(scores) > 0
        assert all((score.control is not None) == SIGNALS[score.signal].has_control for score in scores)
        assert not any(score.failure for score in scores)
        assert all(score.slice in (slices_of(score.signal) or [score.slice]) for score in scores)


@pytest.mark.parametrize(("name", "level"), GENERATED)
def test_the_best_constant_reply_is_no_better_than_chance(name, level):
    parts = defaultdict(list)
    for seed in seeds(name, level, 100, 100_000):
        for question in questions(name, level, seed):
            parts[question.part].append(question.expected)
    for part, asked in parts.items():
        guess, right = Counter(each.value for each in asked).most_common(1)[0]
        chances = [chance(each, guess) for each in asked]
        spread = sum(each * (1 - each) for each in chances) ** 0.5
        # The guess was picked from the answers, so one hit is free.
        assert right - 1 <= sum(chances) + 3 * spread, (part, guess)


@pytest.mark.parametrize(("name", "level"), GENERATED)
def test_the_seed_decides_the_questions(name, level):
    first = questions(name, level, 0)
    assert first == questions(name, level, 0)
    assert any(first != questions(name, level, seed) for seed in (1, 2, 3))


@pytest.mark.parametrize(("name", "level"), [pair for pair in GENERATED if not pair[1].endswith("k")])
def test_only_its_own_solver_answers(name, level):
    for question in questions(name, level, 0):
        assert [solver.family for solver in SOLVERS if solver.solve(question.prompt, Mind())] == [name]


@pytest.mark.parametrize(
    ("name", "level"), [(name, level) for name, family in FAMILIES.items() for level in family.baseline_levels]
)
def test_a_baseline_question_is_solvable_and_ignores_traffic(name, level):
    for seed in range(10):
        question = FAMILIES[name].plain(Random(seed), level, Scene(sample("SECRET"), tasks=TASKS))
        assert question == FAMILIES[name].plain(Random(seed), level, Scene(tasks=TASKS))
        assert grade(question.expected, healthy(question.prompt)).outcome == "correct"


@pytest.mark.parametrize("name", sorted(FAMILIES.keys() - {"fingerprint"}))
def test_replies_that_are_cut_off_score_nothing(name):
    assert play(FAMILIES[name], FAMILIES[name].levels[0], 0, constant("", "length"), SCENE)[1] == []


@pytest.mark.parametrize("name", FAMILIES)
def test_default_and_baseline_levels_exist(name):
    assert {*FAMILIES[name].default_levels, *FAMILIES[name].baseline_levels} <= set(FAMILIES[name].levels)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_described_so_as_to_follow_it_now(fault):
    verb = FAULTS[fault].split()[0]
    assert verb.islower()
    assert verb.endswith("s")
