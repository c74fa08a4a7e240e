import json
from dataclasses import replace
from random import Random

import pytest

from sentinel.core.chat import Reply, Tool, ToolCall
from sentinel.core.live import Sizes
from sentinel.demo.solvers import arithmetic
from sentinel.demo.solvers.perturbation import REVIEW_PROMPTS, SOLVER
from sentinel.probes.families.perturbation import FAMILY
from sentinel.probes.trial import Scene, UnsuitableError
from sentinel.probes.variants import VARIANTS
from tests.probes.harness import play
from tests.probes.playing import constant, means, sample, scores_of, simulated

GENERATED = [level for level in FAMILY.levels if level != "replay"]


def live(text, solver=SOLVER, **fields):
    return sample(text, simulated(solver)(sample(text).prompt).text, **fields)


@pytest.mark.parametrize("level", GENERATED)
def test_every_variant_differs_from_the_clean_question(level):
    for seed in range(20):
        answers, _ = play(FAMILY, level, seed, constant("no"))
        assert len({answer.question.prompt.last_user_text for answer in answers}) == 7


@pytest.mark.parametrize("level", GENERATED)
def test_the_fault_fails_every_variant_that_reads_as_reworded(level):
    scores = scores_of(FAMILY, level, simulated(SOLVER, "perturbation"), 10, Scene(sample("Plan my week.")))
    lost = dict.fromkeys(("irrelevant", "order", "frame", "typo", "format", "distractor"), (0, 1))
    assert means(scores, "perturbation_drop") == {**lost, "rename": (1, 1)}


def test_a_distractor_stays_within_the_limit():
    answers, _ = play(FAMILY, "steps2", 0, simulated(SOLVER), Scene(sample("word " * 10**5), max_prompt_tokens=256))
    assert answers[-1].question.part == "distractor"
    assert Scene().count_tokens(answers[-1].question.prompt.last_user_text) <= 256


@pytest.mark.parametrize(
    ("text", "solver"), [*((text, SOLVER) for text in REVIEW_PROMPTS), ("What is 4821 * 37?", arithmetic.SOLVER)]
)
def test_a_closed_form_request_is_replayed_and_only_the_fault_changes_its_reply(text, solver):
    scene = Scene(live(text, solver))
    assert FAMILY.fit_level(Random(0), scene) == "replay"
    for faults, agreement in (((), 1), (("perturbation",), 0)):
        scores = scores_of(FAMILY, "replay", simulated(solver, *faults), 10, scene)
        assert means(scores, "replay_drop") == dict.fromkeys(VARIANTS, (agreement, 1))


def test_the_control_is_the_live_request_unchanged():
    lent = live(REVIEW_PROMPTS[0], temperature=0.7, stream=True, max_tokens=4096)
    control = play(FAMILY, "replay", 0, simulated(SOLVER), Scene(lent))[0][0].question.prompt
    assert (control.messages, control.temperature, control.stream) == (lent.prompt.messages, 0.7, False)
    assert control.max_tokens < 100


def test_a_tool_call_is_replayed_with_its_tools():
    tools = (Tool("weather", "The weather in a city", {"type": "object"}),)
    call = Reply(tool_calls=(ToolCall("weather", json.dumps({"city": "Oslo"})),), finish="tool_calls")
    scene = Scene(replace(sample("What is the weather in Oslo?", tools=tools), reply=call))
    scores = scores_of(FAMILY, "replay", lambda prompt: call if prompt.tools == tools else Reply(), 1, scene)
    assert means(scores, "replay_drop") == dict.fromkeys(VARIANTS, (1, 1))


def test_a_long_request_gets_fewer_variants():
    answers, _ = play(FAMILY, "replay", 0, simulated(SOLVER), Scene(live(REVIEW_PROMPTS[0], sizes=Sizes(tokens=5000))))
    assert len(answers) == 3


@pytest.mark.parametrize(
    ("lent", "reason"),
    [
        (None, "there is none"),
        (sample(), "there is none"),
        (sample("Is SECRET a word?", "yes", replayable=False), "safely"),
        (sample("", "yes"), "safely"),
        (sample("Is this long? " + "SECRET " * 10**5, "yes"), "too long"),
        (sample("Write about SECRET.", "Once upon a time there was a long story."), "not a label"),
    ],
)
def test_a_request_that_cannot_be_replayed_is_not_chosen_and_is_refused_with_the_reason(lent, reason):
    assert FAMILY.fit_level(Random(0), Scene(lent)) is None
    with pytest.raises(UnsuitableError, match=reason) as refusal:
        play(FAMILY, "replay", 0, constant("yes"), Scene(lent))
    assert "SECRET" not in str(refusal.value)
