from dataclasses import replace
from random import Random

import pytest

from sentinel.core.chat import Message
from sentinel.core.live import Sizes
from sentinel.core.tokens import estimate_tokens
from sentinel.demo.solvers.context import SOLVER
from sentinel.probes.families.context import FAMILY
from sentinel.probes.grading import grade
from sentinel.probes.trial import Scene, UnsuitableError
from tests.probes.playing import answers_of, means, sample, scores_of, simulated

LENT = {
    "none": None,
    "prose": "Some words. " * 9000,
    "unbroken": "x" * 10**6,
    "cjk": "很长的文本" * 9000,
    "blank": " " * 10**6,
}


def first_text(level, scene, seed=0):
    return next(FAMILY.trial(Random(seed), level, scene)).prompt.last_user_text


@pytest.mark.parametrize("count", [estimate_tokens, len, lambda text: len(text.split())])
@pytest.mark.parametrize("lent", LENT)
@pytest.mark.parametrize(("level", "tokens"), [("256", 256), ("2k", 2000), ("5k", 5000)])
def test_the_prompt_nearly_fills_its_level_and_never_passes_the_limit(level, tokens, lent, count):
    text = first_text(level, Scene(sample(LENT[lent]), max_prompt_tokens=tokens, count_tokens=count))
    assert 0.9 * tokens - 50 < count(text) <= tokens


@pytest.mark.parametrize(
    ("seen", "limit", "level"),
    [
        (0, 16_000, "5k"),
        (9000, 16_000, "8k"),
        (10**6, 16_000, "16k"),
        (9000, 3900, "3k"),
        (0, 1900, "1.5k"),
        (0, 256, "256"),
    ],
)
def test_the_length_is_long_by_default_and_follows_traffic_within_the_limit(seen, limit, level):
    shape = Sizes(tokens=seen)
    for scene in (Scene(sample(sizes=shape), max_prompt_tokens=limit), Scene(None, [shape], limit)):
        assert FAMILY.fit_level(Random(0), scene) == level


def test_a_level_past_the_limit_is_refused_with_the_reason():
    with pytest.raises(UnsuitableError, match=r"needs 8000 prompt tokens.* allow 4000"):
        first_text("8k", Scene(max_prompt_tokens=4000))


def test_a_long_prompt_is_counted_once_in_small_pieces():
    sizes = []

    def count(text):
        sizes.append(len(text.encode()))
        return estimate_tokens(text)

    text = first_text("128k", Scene(sample("很长的文本 " * 10**5), max_prompt_tokens=128_000, count_tokens=count))
    assert max(sizes) < 50_000
    assert sum(sizes) < 1.5 * len(text.encode())


@pytest.mark.parametrize("lent", ["none", "prose"])
def test_the_needle_is_where_its_slice_says(lent):
    bounds = {"start": (0, 0.14), "middle": (0.38, 0.62), "end": (0.86, 1)}
    scenes = [Scene(sample(LENT[lent]), level_turn=turn) for turn in range(3)]
    answers = [it for scene in scenes for it in answers_of(FAMILY, "2k", simulated(SOLVER), 10, scene)]
    for answer in answers:
        text, (low, high) = answer.question.prompt.last_user_text, bounds[answer.question.part]
        assert low < text.index(answer.question.expected.value) / len(text) < high
    assert {answer.question.part for answer in answers} == set(bounds)


def test_users_text_is_most_of_the_haystack():
    text = first_text("2k", Scene(sample(LENT["prose"])))
    assert 0.6 < text.count("Some words. ") * len("Some words. ") / len(text) < 0.85


def test_the_fault_loses_only_the_middle():
    respond = simulated(SOLVER, "context")
    scores = [it for turn in range(3) for it in scores_of(FAMILY, "512", respond, 13, Scene(level_turn=turn))]
    recall = means(scores, "context_recall")
    assert 0.5 < recall.pop("512")[0] < 0.8
    by_position = {"start": (1, 0), "middle": (0, 0), "end": (1, 0)}
    assert recall == by_position | {f"512_{position}": mean for position, mean in by_position.items()}


@pytest.mark.parametrize(
    ("focus", "slices"),
    [
        ("512_end", ["512_end"]),
        ("end", ["512_end", "end"]),
        ("512", ["512_start", "start", "512"]),
        ("16k_end", ["512_start", "start", "512"]),
    ],
)
def test_a_burst_scores_no_pool_that_it_would_bias(focus, slices):
    assert [it.slice for it in scores_of(FAMILY, "512", simulated(SOLVER), 1, Scene(focus=focus))] == slices


def test_a_burst_on_a_pair_asks_its_length_only_within_the_limit():
    assert [FAMILY.focus_level(Scene(focus="16k_end", max_prompt_tokens=it)) for it in (16_000, 8000)] == ["16k", None]


@pytest.mark.parametrize(("start", "end"), [(0, 0.35), (0.25, 0.75)])
def test_the_baseline_question_exposes_a_server_that_cuts_prompts(start, end):
    wrong = 0
    for seed in range(40):
        question = FAMILY.plain(Random(seed), "1k", Scene())
        text = question.prompt.last_user_text
        cut = Message("user", text[: int(start * len(text))] + text[int(end * len(text)) :])
        reply = simulated(SOLVER)(replace(question.prompt, messages=(cut,)))
        wrong += grade(question.expected, reply).outcome != "correct"
    assert wrong >= 12
