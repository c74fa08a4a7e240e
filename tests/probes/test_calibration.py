import math
from collections import Counter
from itertools import cycle
from random import Random

import pytest

from sentinel.core.chat import Reply, Token
from sentinel.demo.solvers.calibration import SOLVER
from sentinel.probes.families.calibration import FAMILY
from sentinel.probes.trial import Scene
from tests.probes.harness import play
from tests.probes.playing import constant, means, scores_of, simulated


def asked(seed):
    return next(FAMILY.trial(Random(seed), "medium", Scene()))


def seed_of(kind):
    return next(seed for seed in range(100) if asked(seed).part == kind)


def spoken(*tokens):
    tokens = tuple(Token(text, math.log(chance)) for text, chance in tokens)
    return lambda prompt: Reply("".join(token.text for token in tokens), tokens=tokens if prompt.logprobs else ())


def test_a_healthy_model_is_as_sure_as_it_is_right():
    right, sure = means(scores_of(FAMILY, "medium", simulated(SOLVER, accuracy=0.7), 300), "calibration_gap")["stated"]
    assert sure == pytest.approx(0.7)
    assert right == pytest.approx(0.7, abs=0.07)


def test_the_fault_is_sure_and_mostly_wrong():
    scores = scores_of(FAMILY, "medium", simulated(SOLVER, "calibration"), 60)
    right, sure = means(scores, "calibration_gap")["stated"]
    assert sure - right > 0.7
    assert all(score.failure for score in scores if not score.value)


def test_labels_are_balanced_and_some_questions_lack_the_evidence():
    labels = Counter((question.part, question.expected.value) for question in map(asked, range(1200)))
    for kind in ("contradiction", "contraindication"):
        assert 0.8 < labels[kind, "yes"] / labels[kind, "no"] < 1.25
    assert 70 < labels["evidence", "unknown"] < 130


@pytest.mark.parametrize(
    ("kind", "tokens", "confidence"),
    [
        ("product", [("It", 0.1), (" is", 0.2), (" 1", 0.5), ("2", 0.8), (".", 0.3)], 0.4),
        ("product", [("1", 0.5), (",", 1), ("250", 0.5)], 0.25),
        ("product", [("12", 0.6), (". So", 0.1), (" 12", 0.99)], 0.6),
        ("product", [("<think>", 1), ("12", 0.1), ("</think>", 1), ("12", 0.9)], 0.9),
        ("contradiction", [("No", 0.7), (", they can", 0.2), ("not", 0.1)], 0.7),
    ],
)
def test_without_a_stated_confidence_the_answers_own_tokens_give_one(kind, tokens, confidence):
    answers, [score] = play(FAMILY, "medium", seed_of(kind), spoken(*tokens))
    assert (len(answers), score.slice, score.control) == (1, "logprob", pytest.approx(confidence))


def test_without_log_probabilities_repeats_give_the_confidence():
    replies = cycle(["yes", "yes", "no", "yes", "yes"])
    answers, [score] = play(FAMILY, "medium", seed_of("contradiction"), lambda prompt: Reply(next(replies)))
    assert [answer.question.prompt.temperature for answer in answers] == [0, 1, 1, 1, 1]
    assert (score.slice, score.control) == ("sampled", 0.75)


def test_a_reply_with_neither_answer_nor_confidence_says_nothing_of_calibration():
    assert play(FAMILY, "medium", seed_of("product"), constant("Hello."))[1] == []


def test_doubt_about_a_right_answer_is_kept_as_proof():
    seed = seed_of("product")
    _, [score] = play(FAMILY, "medium", seed, constant(f"Answer: {asked(seed).expected.value}\nConfidence: 10%"))
    assert score.failure.right
