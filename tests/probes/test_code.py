import re
from random import Random
from statistics import mean

import pytest

from sentinel.core.chat import Message, Prompt
from sentinel.demo.mind import Mind
from sentinel.demo.solvers.code import SOLVER
from sentinel.probes.families.code import FAMILY
from sentinel.probes.trial import Scene, UnsuitableError
from tests.probes.harness import play


def played(level, mind, trials=40):
    return [play(FAMILY, level, seed, lambda prompt: SOLVER.solve(prompt, mind)) for seed in range(trials)]


@pytest.mark.parametrize("level", FAMILY.levels)
def test_python_agrees_with_the_expected_answers(level):
    for answers, _ in played(level, Mind()):
        for answer in answers:
            text = answer.question.prompt.last_user_text
            source = re.search(r"def (\w+).*\n(?:    .*\n)+", text)
            call = re.search(rf"\b{source[1]}\((\d+|\[.*\])\)", text[source.end() :])[0]
            names = {}
            exec(f"{source[0]}result = {call}", names)
            assert str(names["result"]) == answer.question.expected.value


@pytest.mark.parametrize("level", FAMILY.levels)
def test_only_the_boundary_input_meets_a_boundary_so_the_fault_drops_it_alone(level):
    for answers, (score,) in played(level, Mind(faults={"code"})):
        assert (score.signal, score.value, score.control) == ("code_boundary_drop", 0, 1)
        assert score.failure is answers[1]


def test_chance_slips_stay_inside_the_limit():
    scores = [score for _, (score,) in played("loop", Mind(accuracy=0.9), 200)]
    assert 0.8 < mean(score.control for score in scores) < 0.97
    assert 1 - mean(score.value for score in scores) / mean(score.control for score in scores) < 0.1


def test_an_input_too_long_for_the_window_is_unsuitable():
    with pytest.raises(UnsuitableError, match="edits48"):
        next(FAMILY.trial(Random(0), "edits48", Scene(max_prompt_tokens=100)))


@pytest.mark.parametrize(
    "body",
    [
        "import os",
        "return open(1)",
        "return n.real",
        "return (",
        "while 1:\n        n += 0",
        "while 1:\n        n *= n",
        "return sum(range(999999999999))",
        "a = [1]\n    for x in a:\n        a.append(x)",
        "return [1] * 999999999",
    ],
)
def test_the_solver_declines_code_outside_its_subset_or_without_end(body):
    prompt = Prompt((Message("user", f"```python\ndef f(n):\n    {body}\n```\nWhat does `f(2)` return?"),))
    assert SOLVER.solve(prompt, Mind()) is None


def test_the_solver_reads_only_the_last_message():
    ours = FAMILY.plain(Random(0), "loop", Scene()).prompt.messages
    assert SOLVER.solve(Prompt((*ours, Message("assistant", "7"), Message("user", "Thanks!"))), Mind()) is None
