"""`sentinel_canary_state`, which the gates of a rollout read."""

import pytest

from sentinel.client.endpoint import CallError
from sentinel.demo.mind import Mind
from tests import virtual_time
from tests.baseline.test_baselines import edited
from tests.simulation import SimulatedCaller, Simulation, saved_baseline, settings
from tests.virtual_time import in_virtual_time

PROBES = {"enabled": ["spatial"]}


@pytest.fixture(scope="module")
def pinned():
    return virtual_time.run(saved_baseline(settings(probes=PROBES, baseline={"trials": 80}), SimulatedCaller()))


def canary(pinned, accuracy=1.0):
    running = Simulation(settings(probes=PROBES, baseline={"trials": 80}), SimulatedCaller(Mind(accuracy=accuracy)))
    running.monitor.pin(pinned)
    return running


def state(running):
    return ",".join(it.labels["state"] for it in running.samples("sentinel_canary_state"))


def refuse(prompt, mind):
    raise CallError("other", "the endpoint answered 500", status=500)


@in_virtual_time
async def test_a_good_canary_is_no_worse_once_compared_and_only_while_it_is_in_sight(pinned):
    async with canary(pinned) as running:
        await running.wait(5)
        assert state(running) == "running"
        assert await running.until(lambda: state(running) == "no_worse", 300)
        running.monitor.prober.set_paused(True)
        assert state(running) == "paused"
        running.monitor.prober.set_paused(False)
        running.caller.respond = refuse
        await running.wait(60)
        assert (running.comparison(), state(running)) == ("no_worse", "unanswered")


@in_virtual_time
async def test_a_bad_canary_stays_worse_when_its_probes_stop(pinned):
    async with canary(pinned, accuracy=0.2) as running:
        assert await running.until(lambda: state(running) == "worse", 300)
        running.monitor.prober.set_paused(True)
        assert state(running) == "worse"


@in_virtual_time
async def test_matching_a_baseline_that_it_learnt_itself_proves_nothing():
    async with canary(None) as running:
        assert await running.until(lambda: running.comparison() not in (None, "running"), 300)
        [status] = running.monitor.report().model_states
        assert (running.comparison(), status.comparison, state(running)) == ("as_learnt", "as_learnt", "not_pinned")


@in_virtual_time
async def test_a_pinned_baseline_that_cannot_be_compared_in_full_proves_nothing(pinned):
    [level] = pinned.models[0].levels
    outdated = level.model_copy(update={"probe": "arithmetic", "level": "mul2x2", "generator": "0"})
    files = {
        "not_pinned": edited(pinned, model="another"),
        "mismatched": edited(pinned, levels=(level, outdated)),
        "not_compared": pinned,
    }
    for expected, file in files.items():
        running = Simulation(settings(probes={"enabled": ["spatial", "arithmetic"]}), SimulatedCaller())
        running.monitor.pin(file)
        if expected == "not_compared":
            running.monitor.set_rules([])
        async with running:
            await running.wait(5)
            assert state(running) == expected
