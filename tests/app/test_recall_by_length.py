"""A model that recalls short prompts and loses facts past 12,000 tokens, in `run`, `check` and a replay."""

import re
from dataclasses import replace
from random import Random

import pytest

from sentinel.alerting.engine import Engine
from sentinel.alerting.replay import RuleReplay, recount
from sentinel.app.check import Check
from sentinel.core.live import Inspection, Sample, Sizes, Target
from sentinel.core.observation import Observation
from sentinel.core.signals import PLACES, POSITIONS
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


def sagging(prompt, mind):
    """Loses half of what is in the middle of a long prompt, and nothing else."""
    reply, text = complete(prompt, mind), prompt.last_user_text
    depth = text.index(re.search(r"\d{5}", reply.text)[0]) / len(text) if estimate_tokens(text) > 12_000 else 0
    return forgetful(prompt, mind) if 0.3 < depth < 0.7 and Random(text).random() < 0.5 else reply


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
    assert {it.partition("_")[0] for it in warned(running)} == {"16k"}
    alert = next(alert for alert in running.fired if alert.rule == RULE)
    assert "context_recall (16k" in alert.summary
    assert "about 16,000 tokens" in alert.examples[0].note


@in_virtual_time
async def test_run_at_chosen_lengths_blames_only_the_long_one_and_counts_each_answer_once():
    config = settings(probes=TWO_LENGTHS, baseline={"learn": False})
    async with Simulation(config, caller(forgetful)) as running:
        assert await running.until(lambda: "16k" in warned(running), 4 * HOUR) is not None
        await running.wait(5 * HOUR)
    assert not any(it.startswith("4k") for it in warned(running))
    answers = running.samples("sentinel_recall_answers_total")
    assert {sample.labels["position"] for sample in answers} == {"start", "middle", "end"}
    pairs = [it for it in running.monitor.engine.series() if it.slice in PLACES]
    assert sum(sample.value for sample in answers) == sum(it.trials for it in pairs)


@in_virtual_time
async def test_run_names_only_the_middle_of_the_long_length_when_half_of_that_is_lost():
    config = settings(probes={"enabled": ["context"]}, baseline={"learn": False})
    async with Simulation(config, caller(sagging)) as running:
        await serve_traffic(running, hours=24)
    assert warned(running) == {"16k_middle"}
    asked = {it.slice: it.trials for it in running.monitor.engine.series()}
    assert asked["16k_middle"] > asked["16k_start"] + 1


@in_virtual_time
async def test_check_asks_each_length_evenly_and_crosses_only_the_middle_of_the_long_one():
    check = Check(settings(probes=TWO_LENGTHS), caller(sagging), clock, 240, 5_000_000)
    await check.run()
    report = check.report()
    assert {it.slice for it in report.rules if it.state == "crossed"} == {"16k_middle"}
    asked = {(it.level, it.slice): it.reading.trials for it in report.levels}
    assert len(asked) == 8
    for level in ("4k", "16k"):
        counts = [asked[level, position] for position in POSITIONS]
        assert max(counts) - min(counts) <= 1
        assert sum(counts) == asked[level, level]


@pytest.mark.parametrize(("probes", "trials"), [({"enabled": ["context"]}, None), (TWO_LENGTHS, 40)])
@in_virtual_time
async def test_a_sound_model_passes_a_check_of_twenty_trials_a_length(probes, trials):
    check = Check(settings(probes=probes), caller(complete), clock, trials)
    await check.run()
    assert check.report().launch.verdict == "launch"


@in_virtual_time
async def test_a_sound_model_that_slips_one_time_in_ten_is_not_warned_of_at_any_length():
    config = settings(probes={"enabled": ["context"]}, baseline={"learn": False})
    async with Simulation(config, caller(complete, accuracy=0.9)) as running:
        await serve_traffic(running, hours=8)
    assert warned(running) == set()
    assert {"5k", "16k", "5k_middle"} <= {it.slice for it in running.monitor.engine.series() if it.trials >= 10}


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
    assert (episode.first.rule, episode.first.slice, episode.first.reading.trials) == (RULE, "16k", 7)
    assert set(episode.slices) == {"16k", "16k_start", "16k_middle", "16k_end"}
    assert account.observations == len(log)


@pytest.mark.parametrize(
    ("lines", "counted"),
    [
        ("end", "16k_end end 16k"),
        ("end 16k", "16k_end end 16k"),
        ("end 16k 16k_end", "16k_end end 16k"),
        ("16k_end end 16k", "16k_end end 16k"),
        ("16k_end end", "16k_end end"),
        ("16k_end", "16k_end"),
    ],
)
def test_a_replay_counts_a_trial_once_in_each_of_its_slices(lines, counted):
    log = [Observation("context_recall", "m", it, 1.0, level="16k") for it in lines.split() * 3]
    replay = RuleReplay(load_rules(None))
    list(replay.play(enumerate(log, 1)))
    assert {it.slice: it.trials for it in replay.engine.series()} == dict.fromkeys(counted.split(), 3)


def test_a_pairs_alert_lasts_while_its_length_is_asked_at_any_position(clock):
    engine = Engine([rule(below="80%")], clock)
    feed(engine, "context_recall", [0] * 10, slice_="16k_middle")
    for slice_, ended in (("16k_end", []), ("5k_end", ["16k_middle"])):
        clock.now += 48 * HOUR
        feed(engine, "context_recall", [1], slice_=slice_)
        assert [it.alert.slice for it in engine.tick() if it.previous == "firing"] == ended


def test_a_lengths_alert_outlasts_silence_and_ends_once_probes_have_moved_to_other_lengths(clock):
    engine = Engine([rule(below="80%")], clock)
    feed(engine, "context_recall", [0] * 10, slice_="16k")
    feed(engine, "context_recall", [0] * 10, slice_="middle")
    clock.now += 48 * HOUR
    assert engine.tick() == []
    feed(engine, "context_recall", [1], slice_="5k")
    (ended,) = engine.tick()
    assert (ended.previous, ended.alert.slice, ended.alert.state) == ("firing", "16k", "no_data")
