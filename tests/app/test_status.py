"""What is said of each model, in virtual time."""

import logging

from sentinel.wire.models import ModelInfo
from tests.simulation import SimulatedCaller, Simulation, settings
from tests.virtual_time import in_virtual_time


def learning(names=("simulated",), **probes):
    caller = SimulatedCaller(listed=tuple(ModelInfo(name, 32768, False) for name in names))
    config = settings(probes={"enabled": ["arithmetic"], "models": names} | probes, baseline={"trials": 100})
    return Simulation(config, caller)


def state(running, place=0):
    return running.monitor.report().model_states[place]


@in_virtual_time
async def test_the_log_says_once_that_it_is_learning_and_once_that_it_can_page(caplog):
    caplog.set_level(logging.INFO, "sentinel.app.status")
    async with learning() as running:
        await running.wait(5)
        running.monitor.tick()
        assert "still learning" in state(running).paging
        assert await running.until(lambda: state(running).can_page, 600)
        await running.wait(60)
    learns, pages = caplog.messages
    assert ("can't page for 'simulated' yet" in learns, pages.startswith("Sentinel can page for")) == (True, True)


@in_virtual_time
async def test_with_no_timer_an_answer_does_not_stay_fresh_for_ever():
    async with learning(interval="off") as running:
        await running.wait(700)
        assert (state(running).sight, running.headline().title) == ("stale", "No fresh answer from simulated")
