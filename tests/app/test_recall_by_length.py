"""A model that recalls short prompts and loses everything past 12,000 tokens, in `run`, `check` and a replay."""

from dataclasses import replace
from random import Random

import pytest

from sentinel.alerting.engine import Engine
from sentinel.alerting.replay import recount
from sentinel.app.check import Check
from sentinel.core.live import Inspection, Sample, Sizes, Target
from sentinel.core.observation import Observation
from sentinel.core.tokens import estimate_tokens
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.store.rules import load_rules
from tests.alerting.cases import feed, rule
from tests.simulation import MODEL, SimulatedCaller, Simulation, settings
from tests.virtual_time import clock, in_virtual_time

HOUR, RULE = 3600, "ContextRecallLow"
TWO_LENGTHS = {"enabled": ["context"], "levels": {"context": ["4k", "16k"]}}


def forgetful(prompt, mind):
    is_long = estimate_tokens(prompt.last_user_text) > 12_000
    return complete(prompt, replace(mind, accuracy=0.0) if is_long else mind)


def caller(respond, accuracy=1.0):
    return SimulatedCaller(Mind(Random(1), accuracy=accuracy), respond, keep_requests=False)


def warned(running):
    return {alert.slice for alert in running.fired if alert.rule == RULE}


async def serve_traffic(running, hours):
    """One live prompt in six is long, which leaves the recall at each position above the limit."""
    target = Target(MODEL, "chat", "/v1/chat/completions")
    for tokens in ([5_000] * 5 + [20_000]) * 2 * hours:
        running.monitor.prober.offer(Inspection("", MODEL, sample=Sample(target, Sizes(tokens=tokens), clock())))
        await running.wait(HOUR / 12)
        if warned(running):
            return


async def checked(respond, **probes):
    check = Check(settings(probes=probes), caller(respond), clock)
    await check.run()
    return {result.slice: result.state for result in check.report().rules if result.rule == RULE}


@in_virtual_time
async def test_run_with_default_levels_names_the_length_that_the_traffic_has():
    async with Simulation(
        settings(probes={"enabled": ["context"]}, baseline={"learn": False}), caller(forgetful)
    ) as running:
        await serve_traffic(running, hours=12)
    assert warned(running) == {"16k"}
    (alert,) = (alert for alert in running.fired if alert.rule == RULE)
    assert "context_recall (16k)" in alert.summary
    assert "about 16,000 tokens" in alert.examples[0].note


@in_virtual_time
async def test_run_at_chosen_lengths_blames_only_the_long_one_and_counts_each_answer_once():
    config = settings(probes=TWO_LENGTHS, baseline={"learn": False})
    async with Simulation(config, caller(forgetful)) as running:
        assert await running.until(lambda: "16k" in warned(running), 4 * HOUR) is not None
        await running.wait(5 * HOUR)
    assert "4k" not in warned(running)
    answers = running.samples("sentinel_recall_answers_total")
    assert {sample.labels["position"] for sample in answers} == {"start", "middle", "end"}
    assert 2 * sum(sample.value for sample in answers) == len(running.monitor.engine.recent("context_recall", MODEL))


@in_virtual_time
async def test_a_sound_model_that_slips_one_time_in_ten_is_not_warned_of_at_any_length():
    config = settings(probes={"enabled": ["context"]}, baseline={"learn": False})
    async with Simulation(config, caller(complete, accuracy=0.9)) as running:
        await serve_traffic(running, hours=8)
    assert warned(running) == set()
    assert {"5k", "16k"} <= {it.slice for it in running.monitor.engine.series() if it.trials >= 10}


@in_virtual_time
async def test_check_crosses_the_limit_at_the_long_length_alone():
    found, sound = await checked(forgetful, **TWO_LENGTHS), await checked(complete, **TWO_LENGTHS)
    assert (found["16k"], found["4k"]) == ("crossed", sound["4k"])
    assert "crossed" not in sound.values()


@in_virtual_time
async def test_check_with_default_levels_vouches_only_for_the_length_that_it_asked():
    found = await checked(forgetful, enabled=["context"])
    assert found.keys() == {"start", "middle", "end", "5k"}
    assert found["5k"] == "within"


@pytest.mark.parametrize("has_length_lines", [False, True])
def test_a_replay_judges_each_length_once_whether_or_not_the_log_has_lines_for_it(has_length_lines):
    log = []
    for turn, level in enumerate((["5k"] * 4 + ["16k"]) * 36):
        slices = [("start", "middle", "end")[turn % 3], *[level] * has_length_lines]
        log += [Observation("context_recall", "m", it, float(level == "5k"), level=level) for it in slices]
    account = recount(load_rules(None), enumerate(log, 1))
    (episode,) = account.episodes
    assert (episode.first.rule, list(episode.slices), episode.first.reading.trials) == (RULE, ["16k"], 7)
    assert account.observations == len(log)


def test_a_lengths_alert_outlasts_silence_and_ends_once_probes_have_moved_to_other_lengths(clock):
    engine = Engine([rule(below="80%")], clock)
    feed(engine, "context_recall", [0] * 10, slice_="16k")
    feed(engine, "context_recall", [0] * 10, slice_="middle")
    clock.now += 48 * HOUR
    assert engine.tick() == []
    feed(engine, "context_recall", [1], slice_="5k")
    (ended,) = engine.tick()
    assert (ended.previous, ended.alert.slice, ended.alert.state) == ("firing", "16k", "no_data")
