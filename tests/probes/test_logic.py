from random import Random

import pytest

from sentinel.core.chat import Message, Prompt, Reply
from sentinel.demo.mind import Mind
from sentinel.demo.solvers.logic import SOLVER
from sentinel.probes.families.logic import FAMILY
from tests.probes.harness import play
from tests.probes.playing import answers_of, constant, means, scores_of, simulated


def replies(*texts):
    remaining = iter(texts)
    return lambda prompt: Reply(next(remaining))


def test_every_kind_of_equivalent_form_is_asked():
    parts = {each.question.part for level in FAMILY.levels for each in answers_of(FAMILY, level, constant("no"), 4)}
    assert parts == {
        *("original", "contrapositive", "de_morgan", "disjunction", "premise_order"),
        *("inverse_relation", "conversion", "quantifier_negation"),
    }


@pytest.mark.parametrize("level", FAMILY.levels)
def test_a_chance_slip_is_made_in_every_form_or_in_none(level):
    scores = scores_of(FAMILY, level, simulated(SOLVER, accuracy=0.5), 30)
    assert means(scores, "logic_inconsistency") == {"all": (0, 0)}
    assert 0.2 < means(scores, "logic_accuracy")["all"][0] < 0.8


def test_a_yes_against_a_no_is_inconsistent_and_the_wrong_one_is_the_proof():
    _, (_, score) = play(FAMILY, "rules3", 0, replies("Yes.", "No.", "Yes."))
    assert (score.value, score.failure.right) == (1, False)
    assert "original form" in score.note


def test_a_reply_that_takes_no_side_contradicts_nothing():
    assert play(FAMILY, "rules3", 0, replies("Yes.", "Hmm.", "Yes."))[1][1].value == 0
    assert [score.signal for score in play(FAMILY, "rules3", 0, replies("Yes.", "Hmm.", "Hmm."))[1]] == [
        "logic_accuracy"
    ]


@pytest.mark.parametrize(
    ("premises", "conclusion", "verdict"),
    [
        ("If Al is awake, then Bo is awake.\nBo is not awake.", "Al is not awake", "yes"),
        ("If Al is awake, then Bo is awake.\nBo is awake.", "Al is awake", "no"),
        ("Every cat is a pet.\nNo pet is a rock.", "no cat is a rock", "yes"),
        ("Every cat is a pet.\nSome pet is a dog.", "some cat is a dog", "no"),
        (
            "There is a cat such that for every dog, the dog trusts the cat.",
            "for every dog, there is a cat such that the dog trusts the cat",
            "yes",
        ),
        (
            "For every dog, there is a cat such that the dog trusts the cat.",
            "there is a cat such that for every dog, the dog trusts the cat",
            "no",
        ),
    ],
)
def test_the_solver_knows_textbook_inferences_from_fallacies(premises, conclusion, verdict):
    text = f"Suppose the following.\n{premises}\n\nDoes it follow that {conclusion}? Answer yes or no."
    assert SOLVER.solve(Prompt((Message("user", text),)), Mind(Random(0))).text == f"Answer: {verdict}"
