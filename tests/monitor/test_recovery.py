"""What follows a page whose fault the fingerprints can't see."""

from random import Random

import pytest

from sentinel.demo.mind import Mind
from tests import virtual_time
from tests.simulation import SimulatedCaller, Simulation, saved_baseline, settings
from tests.virtual_time import in_virtual_time

MINUTE = 60
PROBES = {"enabled": ["arithmetic", "logic", "code"]}


def server(*faults):
    return SimulatedCaller(Mind(Random(1), set(faults), 0.9, {}, 1), keep_requests=False)


@pytest.fixture(scope="module")
def baseline():
    return virtual_time.run(saved_baseline(settings(probes=PROBES, baseline={"trials": 100}), server()))


def broken(baseline):
    running = Simulation(settings(probes=PROBES), server("arithmetic", "logic"))
    running.monitor.pin(baseline)
    return running


def paging(running):
    return {slice_ for _, slice_ in running.monitor.engine.fallen("simulated")}


@in_virtual_time
async def test_once_all_is_mended_every_page_ends_and_the_canary_passes(baseline):
    async with broken(baseline) as running:
        assert await running.until(lambda: paging(running) >= {"arithmetic", "logic"}, 30 * MINUTE)
        running.caller.mind.faults.clear()
        assert await running.until(lambda: running.canary() == "no_worse", 15 * MINUTE)
        assert paging(running) == set()


@in_virtual_time
async def test_one_familys_recovery_leaves_the_page_of_another_that_is_still_broken(baseline):
    async with broken(baseline) as running:
        assert await running.until(lambda: paging(running) >= {"arithmetic", "logic"}, 30 * MINUTE)
        running.caller.mind.faults.remove("arithmetic")
        assert await running.until(lambda: "arithmetic" not in paging(running), 15 * MINUTE)
        await running.wait(30 * MINUTE)
        assert ("logic" in paging(running), running.canary()) == (True, "worse")
        assert [alert.slice for alert in running.paged()].count("logic") == 1
        running.caller.mind.faults.clear()
        assert await running.until(lambda: running.canary() == "no_worse", 30 * MINUTE)
