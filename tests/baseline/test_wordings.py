import re
from dataclasses import replace
from random import Random

import pytest

from sentinel.app.check import Check
from sentinel.baseline.file import BaselineFile, BaselineLevel, Count
from sentinel.client.endpoint import CallError
from sentinel.core.chat import Usage
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.trial import Scene
from sentinel.stats.intervals import wilson_lower
from tests import virtual_time
from tests.baseline.test_baselines import counts_only
from tests.simulation import SimulatedCaller, Simulation, saved_baseline, settings
from tests.virtual_time import in_virtual_time

HOUR = 3600
CONFIG = settings(probes={"enabled": ["arithmetic"]})


def uneven(seed, multiply, others=0.9):
    """One accuracy for questions that say "Multiply", and one for the others."""
    rng = Random(seed)

    def respond(prompt, mind):
        return complete(prompt, Mind(rng, accuracy=multiply if "Multiply" in prompt.last_user_text else others))

    return SimulatedCaller(respond=respond, keep_requests=False)


@pytest.fixture(scope="module")
def pinned():
    return virtual_time.run(saved_baseline(CONFIG, uneven(1, 0.6)))


def only_level(file):
    (level,) = file.models[0].levels
    return level


def with_wordings(file, wordings):
    level = only_level(file).model_copy(update={"wordings": wordings})
    return BaselineFile(version=1, models=(file.models[0].model_copy(update={"levels": (level,)}),))


async def watch(file, caller, seconds):
    running = Simulation(settings(probes={"enabled": ["arithmetic"], "seed": 2}), caller)
    running.monitor.pin(file)
    async with running:
        await running.until(lambda: running.fired, seconds)
    return running


@pytest.mark.parametrize("family", [family for family in FAMILIES.values() if family.wordings > 1])
def test_each_wording_of_a_baseline_level_is_one_form_of_its_own(family):
    for level in family.baseline_levels:
        asked = [
            (wording, family.plain(Random(seed), level, Scene(wording=wording)).prompt.last_user_text)
            for wording in range(family.wordings)
            for seed in range(5)
        ]
        forms = {(wording, re.sub(r"\d+", "N", text)) for wording, text in asked}
        assert len(forms) == len({form for _, form in forms}) == family.wordings


def test_a_saved_baseline_measures_each_cheap_wording_in_full(pinned):
    wordings = only_level(pinned).wordings
    assert [count.trials for count in wordings] == [200] * 5
    assert [count.right < 150 for count in wordings] == [False, False, True, False, False]


def test_each_wording_has_its_own_control():
    wordings = Count(trials=200, right=190), Count(trials=200, right=110)
    level = BaselineLevel(
        probe="code", level="l", generator="1", allowance=9, trials=400, right=300, tokens=1, wordings=wordings
    )
    strong, weak = wilson_lower(190, 200), wilson_lower(110, 200)
    assert [level.control(0), level.control(1), level.control()] == pytest.approx([strong, weak, (strong + weak) / 2])


@in_virtual_time
async def test_a_fault_in_one_wording_pages_long_before_the_pooled_level_shows_it(pinned):
    pinned = counts_only(pinned)
    running = await watch(pinned, uneven(2, 0.05), HOUR)
    assert running.fired[0].rule == "AccuracyDrop"
    assert "Multiply" in running.fired[0].examples[0].question
    pooled = await watch(with_wordings(pinned, ()), uneven(2, 0.05), HOUR)
    assert pooled.caller.tokens > 5 * running.caller.tokens


@pytest.fixture(scope="module")
def strong():
    return virtual_time.run(saved_baseline(CONFIG, uneven(1, 0.98, 0.98)))


@in_virtual_time
async def test_a_steady_fault_in_one_wording_pages_once(strong):
    running = Simulation(CONFIG, uneven(1, 0.7, 0.98))
    running.monitor.pin(strong)
    async with running:
        await running.wait(HOUR)
    assert sorted(alert.slice for alert in running.fired) == ["all", "arithmetic"]


@in_virtual_time
async def test_after_a_restart_the_fallen_wording_is_still_the_one_that_is_asked(strong):
    before, after = await watch(strong, uneven(2, 0.5, 0.98), HOUR), Simulation(CONFIG, SimulatedCaller())
    after.resume(before, "baselines", "models")
    after.monitor.pin(strong)
    assert [after.reference().wordings.choose(only_level(strong), seed) for seed in range(100)].count(2) > 80


@in_virtual_time
async def test_a_check_finds_a_fault_in_one_wording_too(strong, tmp_path):
    (path := tmp_path / "baseline.json").write_text(strong.model_dump_json())
    config = settings(probes={"enabled": ["arithmetic"]}, files={"baseline": path})
    check = Check(config, uneven(2, 0.5, 0.98), virtual_time.clock)
    await check.run()
    (found,) = [it for it in check.report().rules if (it.rule, it.slice) == ("AccuracyDrop", "arithmetic")]
    assert (found.state, any("Multiply" in example.question for example in found.examples)) == ("crossed", True)


@in_virtual_time
async def test_a_wording_that_only_gets_errors_leaves_the_level_whole():
    def respond(prompt, mind):
        if "Multiply" in prompt.last_user_text:
            raise CallError("other", "the endpoint answered 500", status=500)
        return complete(prompt, mind)

    level = only_level(await saved_baseline(CONFIG, SimulatedCaller(respond=respond)))
    assert (level.trials, level.wordings) == (200, ())


@in_virtual_time
async def test_a_wording_that_was_always_weak_does_not_page(pinned):
    assert (await watch(pinned, uneven(2, 0.6), 2 * HOUR)).fired == []


@in_virtual_time
async def test_a_baseline_with_another_number_of_wordings_is_reported_and_not_compared(pinned):
    running = await watch(with_wordings(pinned, only_level(pinned).wordings[:2]), uneven(2, 0.0), 60)
    assert running.reference().levels() == []
    assert "was measured on other questions (2 wordings, now 5)" in running.monitor.report().notices[0]


@in_virtual_time
async def test_costly_trials_are_not_multiplied_by_the_wordings():
    def with_long_system_prompt(prompt, mind):
        reply = complete(prompt, mind)
        return replace(reply, usage=Usage(reply.usage.input + 120, reply.usage.output))

    level = only_level(await saved_baseline(CONFIG, SimulatedCaller(respond=with_long_system_prompt)))
    assert (level.trials, level.wordings) == (119, ())


@in_virtual_time
async def test_a_number_of_trials_that_the_operator_gives_is_kept_to():
    check = Check(CONFIG, SimulatedCaller(), virtual_time.clock, trials=25)
    await check.run(learn=True)
    level = only_level(check.new_baseline())
    assert (level.trials, level.wordings) == (25, ())
