"""Pace, spend and bursts, in virtual time."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from sentinel.client.endpoint import CallError
from sentinel.core.chat import Message, Prompt, Usage
from sentinel.core.live import Inspection, Sample, Sizes, Target
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.probes.catalogue import FAMILIES
from sentinel.wire.models import ModelInfo
from tests.baseline.test_baselines import counts_only, is_sum
from tests.bench.simulated_regressions import SPENDERS, worst_hour
from tests.simulation import MODEL, NO_PATHS, SimulatedCaller, Simulation, saved_baseline, settings
from tests.virtual_time import clock, in_virtual_time

HOUR = 3600


def simulation(caller=None, inflight=0, **probes):
    config = settings(probes={"enabled": ["arithmetic"]} | probes, baseline={"learn": False})
    return Simulation(config, caller or SimulatedCaller(), inflight=inflight)


def gaps(caller):
    return [later - earlier for (earlier, _), (later, _) in pairwise(caller.requests)]


def live(model=MODEL, text=None):
    target = Target(model, "chat", "/v1/chat/completions")
    sample = Sample(target, Sizes(), clock(), Prompt((Message("user", text),))) if text else None
    return Inspection("/v1/chat/completions", model, target=target, sample=sample)


@in_virtual_time
async def test_with_no_traffic_trials_follow_the_timer():
    async with simulation(interval="1m") as running:
        await running.wait(HOUR)
    assert len(running.caller.requests) in (60, 61)
    assert all(59 < gap < 62 for gap in gaps(running.caller))


@in_virtual_time
async def test_with_the_timer_off_only_samples_bring_trials_and_the_silence_is_no_alert():
    async with simulation(interval="off") as running:
        await running.wait(2 * HOUR)
        assert len(running.caller.requests) == 1
        running.monitor.prober.offer(live(text="Hello"))
        await running.wait(2 * HOUR)
    assert (len(running.caller.requests), running.fired) == (2, [])


@in_virtual_time
async def test_no_families_means_no_requests_and_no_alert():
    async with simulation(enabled=[]) as running:
        await running.wait(HOUR)
    assert (running.caller.requests, running.fired) == ([], [])
    assert "probes.enabled" in running.monitor.report().notices[0]


@in_virtual_time
async def test_a_pause_stops_probes_and_a_forgotten_one_fires():
    async with simulation(paused=True) as running:
        await running.wait(HOUR)
        assert (running.caller.requests, running.firing()) == ([], {"ProbesAbsent"})
        running.monitor.prober.set_paused(False)
        await running.wait(120)
        assert running.firing() == set()


@in_virtual_time
async def test_an_endpoint_that_is_never_idle_still_gets_a_trickle():
    async with simulation(inflight=5, max_live_inflight=4, interval="6s") as crowded:
        await crowded.wait(HOUR)
    async with simulation(inflight=4, max_live_inflight=4, interval="6s") as calm:
        await calm.wait(HOUR)
    assert 55 <= len(crowded.caller.requests) <= 61
    assert len(calm.caller.requests) > 550
    assert crowded.fired == []


@pytest.mark.parametrize(("retry_after", "least"), [(None, [1, 2, 4, 8, 16]), (90, [90] * 5)])
@in_virtual_time
async def test_a_busy_endpoint_is_backed_off_from(retry_after, least):
    def busy(prompt, mind):
        raise CallError("busy", "429", retry_after=retry_after)

    async with simulation(SimulatedCaller(respond=busy), interval=0.1) as running:
        await running.wait(600)
    assert all(wanted <= gap < wanted + 1 for gap, wanted in zip(gaps(running.caller)[:5], least, strict=True))


@in_virtual_time
async def test_a_sample_that_has_grown_old_is_never_sent():
    calls = []

    def busy_once(prompt, mind):
        calls.append(prompt)
        if len(calls) == 1:
            raise CallError("busy", "503", retry_after=400)
        return complete(prompt, mind)

    async with simulation(SimulatedCaller(respond=busy_once), enabled=["context"]) as running:
        await running.wait(1)
        running.monitor.prober.offer(live(text="zebra-marker"))
        await running.wait(HOUR)
    assert len(calls) > 2
    assert not any("zebra" in prompt.last_user_text for prompt in calls)


@in_virtual_time
async def test_the_three_busiest_models_are_probed_and_globs_choose_others():
    listed = tuple(ModelInfo(name, None, False) for name in ("a", "b", "c", "d", "x-1", "x-2"))
    for globs, wanted in (([], {"b", "c", "d"}), (["x-*", "unlisted"], {"x-1", "x-2", "unlisted"})):
        running = simulation(SimulatedCaller(listed=listed), models=globs)
        for name in "abbccdd":
            running.monitor.prober.offer(live(name))
        async with running:
            await running.wait(600)
        assert {request.target.model for _, request in running.caller.requests} == wanted


@in_virtual_time
async def test_many_models_and_no_traffic_is_said_and_fires():
    listed = (ModelInfo("a", None, False), ModelInfo("b", None, False))
    async with simulation(SimulatedCaller(listed=listed)) as running:
        await running.wait(HOUR)
    assert running.firing() == {"ProbesAbsent"}
    assert "probes.models" in running.monitor.report().notices[0]


@pytest.mark.parametrize("spender", SPENDERS)
@in_virtual_time
async def test_spend_never_exceeds_the_budget(spender):
    assert 0 < await worst_hour(*SPENDERS[spender], 20_000, 4) <= 20_000


@in_virtual_time
async def test_a_small_budget_is_spread_so_that_sight_is_never_lost():
    async with Simulation(settings(probes={"tokens_per_hour": 20_000}), SimulatedCaller()) as running:
        await running.wait(12 * HOUR)
    assert max(gaps(running.caller)) < 15 * 60
    assert running.fired == []


@in_virtual_time
async def test_a_long_prompt_that_finds_no_room_holds_up_no_cheap_trial():
    probes = {"enabled": ["arithmetic", "context"], "levels": {"context": ["4k"]}, "tokens_per_hour": 20_000}
    running = Simulation(settings(probes=probes, baseline={"learn": False}), SimulatedCaller())
    running.monitor.sender.budget.settle(0, 15_000)
    async with running:
        await running.wait(3 * HOUR)
    assert running.fired == []
    assert "context" in {request.probe for _, request in running.caller.requests}


@in_virtual_time
async def test_rising_evidence_starts_a_burst_and_no_family_starves():
    caller = SimulatedCaller(Mind(accuracy_by_family={"context": 0.8}))
    async with Simulation(settings(probes=NO_PATHS, baseline={"learn": False}), caller) as running:
        await running.wait(HOUR)
        caller.mind.faults.add("composition")
        assert await running.until(lambda: "CompositionRatioHigh" in running.firing(), HOUR) < 15 * 60
        caller.requests.clear()
        await running.wait(3 * HOUR)
    asked = Counter(request.probe for _, request in caller.requests)
    assert asked.keys() - {"ping"} == FAMILIES.keys() - {"tasks"}


@in_virtual_time
async def test_levels_are_drawn_evenly_although_one_always_fails():
    def bad_at_sums(prompt, mind):
        text = prompt.last_user_text
        return complete(prompt, Mind(accuracy=0.0 if is_sum(text) else 1.0))

    levels = {"arithmetic": ["add3", "mul2x2"]}
    async with simulation(SimulatedCaller(respond=bad_at_sums), levels=levels, interval=1) as running:
        await running.wait(600)
    counts = {
        view.slice: view.trials for view in running.monitor.engine.series() if view.signal == "arithmetic_accuracy"
    }
    assert counts.keys() == {"add3", "mul2x2"}
    assert 0.8 < counts["add3"] / counts["mul2x2"] < 1.25


@in_virtual_time
async def test_core_families_and_the_baseline_get_most_of_the_budget():
    async with Simulation(settings(baseline={"learn": False}), SimulatedCaller()) as running:
        await running.wait(4 * HOUR)
        # A request that is cut off is charged its reservation, so the last one is left to finish.
        running.monitor.sender.paused = True
        await running.wait(60)
    spent = Counter()
    for family in running.registry.collect():
        if family.name == "sentinel_probe_tokens":
            for sample in family.samples:
                probe = sample.labels["probe"]
                spent[FAMILIES[probe].core if probe in FAMILIES else "paths"] += sample.value
    assert spent[True] > spent[False]
    assert spent["paths"] == pytest.approx(0.2 * 4 * 200_000, rel=0.05)
    assert spent.total() == running.caller.tokens


@in_virtual_time
async def test_one_busy_model_does_not_hold_up_another():
    def one_busy(prompt, mind):
        if prompt.model == "busy":
            raise CallError("busy", "429", retry_after=3000)
        return complete(prompt, mind)

    async with simulation(SimulatedCaller(respond=one_busy), models=["busy", "free"]) as running:
        await running.wait(1200)
    asked = Counter(request.target.model for _, request in running.caller.requests)
    assert (asked["busy"], asked["free"] > 30) == (1, True)


@in_virtual_time
async def test_a_model_that_is_gone_is_retired_with_its_alerts():
    def only_new(prompt, mind):
        if prompt.model == "old":
            raise CallError("other", "404", status=404)
        return complete(prompt, mind)

    running = simulation(SimulatedCaller(respond=only_new, listed=()))
    for name in ("old", "new"):
        running.monitor.prober.offer(live(name))
    async with running:
        await running.wait(HOUR / 2)
        assert running.firing() == {"ProbeErrorsHigh"}
        await running.wait(HOUR)
    assert (running.firing(), running.monitor.report().models) == (set(), ("new",))


@in_virtual_time
async def test_one_odd_request_does_not_set_how_a_model_is_probed():
    running, usual = simulation(), live()
    odd = usual._replace(target=replace(usual.target, reasoning={"reasoning_effort": "high"}))
    for inspection in (usual, usual, odd):
        running.monitor.prober.offer(inspection)
    assert [model.target for model in running.monitor.registry.probed()] == [usual.target]


@in_virtual_time
async def test_one_freak_usage_report_does_not_end_the_probes():
    def freak_once(prompt, mind):
        reply = complete(prompt, mind)
        return replace(reply, usage=Usage(25_000, 1)) if len(running.caller.requests) == 1 else reply

    async with simulation(SimulatedCaller(respond=freak_once), tokens_per_hour=20_000) as running:
        await running.wait(3 * HOUR)
    assert len(running.caller.requests) > 100


@in_virtual_time
async def test_workers_together_keep_a_burst_to_its_share():
    probes = {"enabled": ["context"]}
    pinned = await saved_baseline(settings(probes=probes), SimulatedCaller())
    running = Simulation(settings(probes=probes | {"tokens_per_hour": 30_000, "concurrency": 8}), SimulatedCaller())
    running.monitor.pin(counts_only(pinned, fingerprints=None))
    async with running:
        await running.wait(25)
    assert 0.3 * 30_000 < running.caller.tokens < 0.8 * 30_000


@in_virtual_time
async def test_a_listed_name_that_would_forge_a_log_line_is_ignored():
    listed = (ModelInfo("a\nFIRING\x1b", None, False), ModelInfo(MODEL, None, False))
    async with simulation(SimulatedCaller(listed=listed), models=["*"]) as running:
        await running.wait(60)
    assert running.monitor.report().models == (MODEL,)
