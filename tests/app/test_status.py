"""What is said of each model, in virtual time."""

import logging
import re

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
async def test_the_first_minute_says_when_it_will_be_able_to_page_and_keeps_its_word(caplog):
    caplog.set_level(logging.INFO, "sentinel.app.status")
    async with learning() as running:
        for _ in range(2):
            await running.wait(5)
        promised = int(re.search(r"still learning.* (\d+) s at this server's pace", state(running).paging)[1])
        took = 0
        while not state(running).can_page:
            await running.wait(10)
            took += 10
    assert promised / 2 <= took <= 1.5 * promised
    assert "can't page for 'simulated' yet" in caplog.messages[0]
    assert caplog.messages[-1].startswith("Sentinel can page for 'simulated'")
    assert len(caplog.messages) <= 4


@in_virtual_time
async def test_no_minutes_are_promised_that_the_budget_or_another_model_will_hold_up():
    async with learning(("first", "second"), tokens_per_hour=4000) as running:
        await running.wait(60)
        assert re.search(r"On this budget that can take \d h", state(running).paging)
        assert "That of 'first' goes first" in state(running, 1).paging


@in_virtual_time
async def test_with_no_timer_an_answer_does_not_stay_fresh_for_ever():
    async with learning(interval="off") as running:
        await running.wait(700)
        assert (state(running).sight, running.headline().title) == ("stale", "No fresh answer from simulated")
