"""With a seed, the simulated model repeats itself at temperature 0, as a real one does."""

from dataclasses import replace
from random import Random

import pytest

from sentinel.core.chat import Message, Prompt
from sentinel.core.task import Expected
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.demo.simulated import FAULTS, answer
from sentinel.demo.solvers.perturbation import REVIEW_PROMPTS
from sentinel.probes import variants
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.trial import Scene

# Tasks are the operator's, and the fingerprint has no wrong answer.
FAMILIES_THAT_SLIP = [name for name in FAMILIES if name not in ("tasks", "fingerprint")]


def greedy(text):
    return Prompt((Message("user", text),), temperature=0.0)


def prompts_of(name, count):
    family, scene = FAMILIES[name], Scene()
    return [next(family.trial(Random(seed), family.levels[0], scene)).prompt for seed in range(count)]


@pytest.mark.parametrize("faults", [set(), set(FAULTS)], ids=["healthy", "broken"])
@pytest.mark.parametrize("family", [*FAMILIES_THAT_SLIP, "fingerprint"])
def test_a_greedy_reply_is_the_same_whatever_came_before_it(family, faults):
    prompts = prompts_of(family, 20)
    one, other = (Mind(Random(stream), faults, 0.5, seed=7) for stream in (1, 2))
    backwards = [answer(prompt, other) for prompt in reversed(prompts)]
    assert [answer(prompt, one) for prompt in prompts] == backwards[::-1]


@pytest.mark.parametrize("family", FAMILIES_THAT_SLIP)
def test_another_seed_is_as_good_and_errs_elsewhere(family):
    prompts = prompts_of(family, 200)

    def said(prompt, mind):
        reply = answer(prompt, mind)
        return reply.text.partition("Confidence")[0], reply.tool_calls

    def mistakes(seed):
        mind = Mind(accuracy=0.7, seed=seed)
        return {at for at, prompt in enumerate(prompts) if said(prompt, mind) != said(prompt, Mind())}

    one, other = mistakes(1), mistakes(2)
    assert [len(one), len(other)] == pytest.approx([60, 60], abs=25)
    assert len(one & other) < 0.6 * len(one)


def test_the_way_that_a_reply_is_delivered_does_not_change_it():
    mind = Mind(accuracy=0.5, seed=1)
    for prompt in prompts_of("procedure", 20):
        whole = complete(prompt, mind).text
        assert complete(replace(prompt, stream=True, logprobs=3, model="m", handling={"user": "u"}), mind).text == whole
        for limit in range(1, 40, 3):
            assert whole.startswith(complete(replace(prompt, max_tokens=limit), mind).text)


@pytest.mark.parametrize(("seed", "temperature"), [(1, 0.7), (1, None), (None, 0)])
def test_replies_vary_with_a_temperature_or_without_a_seed(seed, temperature):
    mind, prompt = Mind(accuracy=0.5, seed=seed), Prompt((Message("user", "What is 6 * 7?"),), temperature=temperature)
    assert len({answer(prompt, mind).text for _ in range(20)}) > 1


@pytest.mark.parametrize("text", [*REVIEW_PROMPTS, "What is 48 * 17?", "What is the capital of Peru?"])
def test_a_healthy_model_keeps_its_greedy_answer_when_a_request_is_reworded(text):
    prompt, expected = greedy(text), Expected("text", "positive")
    for seed in range(10):
        mind = Mind(accuracy=0.5, seed=seed)
        reworded = [variants.reword(Random(seed), variant, prompt, expected) for variant in variants.VARIANTS]
        assert {answer(each, mind).text for each in reworded} == {answer(prompt, mind).text}
