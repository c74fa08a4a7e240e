"""Restarts with the state kept, a spent budget, and one model that hangs among others."""

import asyncio
from collections import Counter
from random import Random

import pytest

from sentinel.client.endpoint import CallError
from sentinel.demo.mind import Mind
from sentinel.wire.models import ModelInfo
from tests import virtual_time
from tests.simulation import SimulatedCaller, Simulation, saved_baseline, settings
from tests.virtual_time import clock, in_virtual_time

pytestmark = pytest.mark.simulation

MINUTE = 60
PROBES = {"enabled": ["arithmetic", "code", "context", "path_stream", "path_tools"]}


def server(*faults, weights=1, accuracy=0.9):
    return SimulatedCaller(Mind(Random(weights), set(faults), accuracy, {}, weights), keep_requests=False)


@pytest.fixture(scope="module")
def baseline():
    return virtual_time.run(saved_baseline(settings(probes=PROBES, baseline={"trials": 100}), server()))


def started(baseline, caller, earlier=None, **probes):
    running = Simulation(settings(probes=PROBES | probes), caller)
    if earlier:
        running.resume(earlier)
    running.monitor.pin(baseline)
    return running


async def passed(running):
    """The tokens that it took."""
    for _ in range(20 * MINUTE):
        if running.canary() != "running":
            break
        await running.wait(1)
    assert running.canary() == "no_worse"
    return running.caller.tokens


@in_virtual_time
async def test_three_restarts_on_a_sound_server_cost_little_and_a_collapse_then_pages(baseline):
    running, tokens = None, []
    for _ in range(4):
        async with started(baseline, server(), running) as running:
            await running.wait(1)
            tokens.append(await passed(running))
            await running.wait(5 * MINUTE)
            if len(tokens) == 4:
                running.caller.mind.accuracy = 0.0
                assert await running.until(running.paged, 5 * MINUTE)
    assert max(tokens[1:]) < tokens[0] / 3


@pytest.mark.parametrize("harm", [{"accuracy": 0.6}, {"faults": {"tool_parser"}}])
@in_virtual_time
async def test_a_pass_is_not_carried_over_to_a_worse_server_with_the_same_fingerprints(baseline, harm):
    async with started(baseline, server()) as before:
        await before.wait(1)
        await passed(before)
    states, caller = set(), server(*harm.get("faults", ()), accuracy=harm.get("accuracy", 0.9))
    async with started(baseline, caller, before) as after:
        for _ in range(3 * MINUTE):
            await after.wait(1)
            states.add(after.canary())
    assert states == {"running", "worse"}


@in_virtual_time
async def test_a_harmless_change_that_was_accepted_is_no_news_after_a_restart(baseline):
    async with started(baseline, server(weights=2), tokens_per_hour=10**6) as before:
        assert await before.until(lambda: before.fired and "ServerChanged" not in before.firing(), 20 * MINUTE)
    async with started(baseline, server(weights=2), before, tokens_per_hour=10**6) as after:
        await after.wait(1)
        await passed(after)
        await after.wait(5 * MINUTE)
        assert (after.fired, after.monitor.history.changes()) == ([], before.monitor.history.changes())
        after.caller.mind = server().mind
        await after.wait(2 * MINUTE)
        assert [it.kind for it in after.monitor.history.changes()] == ["restored", "no_worse", "changed"]


@pytest.mark.parametrize("budget", [20_000, 200_000])
@in_virtual_time
async def test_however_often_it_restarts_enough_tokens_are_left_to_page(baseline, budget):
    running = None
    for weights in range(2, 14):
        # Each start finds other weights, so that nothing can be remembered.
        async with started(baseline, server(weights=weights), running, tokens_per_hour=budget) as running:
            await running.wait(2 * MINUTE)
    async with started(baseline, server(weights=14, accuracy=0.0), running, tokens_per_hour=budget) as running:
        assert 0.8 * budget < running.monitor.budget.spent() <= 0.96 * budget
        assert await running.until(running.paged, 12 * MINUTE)


@in_virtual_time
async def test_one_model_that_hangs_is_named_and_holds_up_no_other():
    class Hanging(SimulatedCaller):
        async def ask(self, request):
            if request.target.model == "a" and clock() > hangs_at:
                await asyncio.sleep(300)
                raise CallError("timeout", "no reply within 300 s")
            return await super().ask(request)

    hangs_at, caller = clock() + 10 * MINUTE, Hanging(listed=tuple(map(ModelInfo, "abc")))
    config = settings(probes={"enabled": ["arithmetic"], "models": [*"abc"], "interval": 5}, baseline={"learn": False})
    async with Simulation(config, caller) as running:
        await running.wait(11 * MINUTE)
        for _ in range(30):
            caller.requests.clear()
            await running.wait(MINUTE)
            sights = {it.model: it.sight for it in running.monitor.report().model_states}
            assert sights == {"a": "unanswered", "b": "fresh", "c": "fresh"}
            assert min(Counter(it.target.model for _, it in caller.requests)[name] for name in "bc") >= 3
        assert running.headline().tone != "ok"
    assert "EndpointUnresponsive" not in {alert.rule for alert in running.fired}
