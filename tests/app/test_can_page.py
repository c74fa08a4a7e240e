"""The page says "can page", and shows green, only while it is so."""

import pytest

from sentinel.client.endpoint import CallError
from sentinel.core.live import Exchange
from sentinel.store.rules import load_rules
from tests import virtual_time
from tests.app.test_live import ask
from tests.monitor.test_retirement import request
from tests.monitor.test_sight import cannot_page
from tests.simulation import MODEL, SimulatedCaller, Simulation, saved_baseline, settings
from tests.virtual_time import clock, in_virtual_time

HOUR = 3600


def config(**probes):
    return settings(probes={"enabled": ["spatial"]} | probes, baseline={"trials": 80})


@pytest.fixture(scope="module")
def pinned():
    return virtual_time.run(saved_baseline(config(), SimulatedCaller()))


def watching(pinned, rules=None, **probes):
    running = Simulation(config(**probes), SimulatedCaller(), rules)
    running.monitor.pin(pinned)
    return running


def shown(running):
    """Whether it is green, and whether it says that it can page."""
    status = running.monitor.report().model_states[0]
    assert status.can_page == status.paging.startswith("Sentinel can page")
    return running.headline().tone == "ok", status.can_page


def fail(running, status=502, ending="upstream_unreachable", model=MODEL):
    fields = "POST", "/v1/chat/completions", status, ending, clock(), 0.0, ask(model=model), None
    running.monitor.live.take(Exchange(*fields))


def unreachable(prompt, mind):
    raise CallError("unreachable", "can't connect")


@pytest.mark.parametrize("edit", ["model: dmeo", "enabled: false", "severity: warning", "slice: logic"])
@in_virtual_time
async def test_with_no_rule_that_could_page_it_says_so(edit, pinned, tmp_path):
    (path := tmp_path / "rules.yaml").write_text(f"extends: default\nrules: [{{name: AccuracyDrop, {edit}}}]")
    async with watching(pinned, load_rules(path)) as running:
        await running.wait(600)
        assert (shown(running), "no rule can page" in running.said()) == ((False, False), True)
        assert cannot_page(running) == {(MODEL, "no_rule")}
        running.monitor.set_rules(load_rules(None))
        await running.wait(600)
        assert (shown(running), cannot_page(running)) == ((True, True), set())


@in_virtual_time
async def test_live_failures_end_the_green_at_once_and_start_a_probe(pinned):
    async with watching(pinned, interval="10m") as running:
        await running.wait(HOUR + 60)
        assert shown(running) == (True, True)
        sound, running.caller.respond = running.caller.respond, unreachable
        fail(running)
        assert (shown(running), "Live requests" in running.headline().title) == ((False, False), True)
        await running.wait(1)
        assert "can't connect" in running.said()
        await running.wait(90)
        running.caller.respond = sound
        request(running, MODEL)
        await running.wait(10)
        assert shown(running) == (True, True)


@in_virtual_time
async def test_live_requests_that_fail_while_probes_get_through_are_not_green_and_cost_little(pinned):
    async with watching(pinned, interval="10m", tokens_per_hour=20_000) as running:
        await running.wait(2 * HOUR)
        before = running.tokens()
        await running.wait(HOUR / 4)
        usual, before = running.tokens() - before, running.tokens()
        for second in range(HOUR // 4):
            fail(running, 500, "complete") if second % 3 == 0 else request(running, MODEL)
            await running.wait(1)
        assert (shown(running), running.tokens() - before < usual + 0.1 * 20_000) == ((False, False), True)


@in_virtual_time
async def test_a_callers_mistake_another_models_failure_or_one_in_many_leave_it_green(pinned):
    async with watching(pinned) as running:
        await running.wait(600)
        fail(running, 400, "complete")
        fail(running, 499, "client_left")
        fail(running, 500, "complete", "unwatched")
        assert shown(running) == (True, True)
        fail(running, 500, "complete")
        request(running, MODEL)
        assert shown(running) == (True, True)


@in_virtual_time
async def test_with_the_hours_tokens_spent_it_says_when_it_can_page_again(pinned):
    async with watching(pinned, tokens_per_hour=20_000) as running:
        await running.wait(HOUR)
        assert shown(running) == (True, True)
        running.monitor.budget.settle(0, 20_000)
        assert (shown(running), "for about 6" in running.said()) == ((False, False), True)
        await running.wait(1.5 * HOUR)
        assert shown(running) == (True, True)


@in_virtual_time
async def test_live_replies_do_not_stand_in_for_a_probes_answer(pinned):
    running = Simulation(
        settings(probes={"enabled": ["spatial"], "interval": "off"}, sampling={"rate": 0}), SimulatedCaller()
    )
    running.monitor.pin(pinned)
    assert not any(status.can_page for status in running.monitor.report().model_states)
    async with running:
        for _ in range(30):
            request(running, MODEL)
            await running.wait(60)
        assert (shown(running), "no fresh answer" in running.said()) == ((False, False), True)
