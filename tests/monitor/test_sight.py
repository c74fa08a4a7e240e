"""A hang, and a model that could not be paged for, in virtual time."""

import asyncio
import contextlib
import re

import pytest

from sentinel.app.probing import open_endpoint
from sentinel.core.live import Load
from sentinel.demo.mind import Mind
from tests.endpoint import refusal, scripted
from tests.monitor.conftest import FAMILIES
from tests.simulation import MODEL, SimulatedCaller, Simulation, over_http, settings
from tests.virtual_time import in_virtual_time

HOUR = 3600
HUNG = "EndpointUnresponsive"


async def hang(*_):
    await asyncio.sleep(10 * HOUR)


def accused(running):
    return HUNG in {alert.rule for alert in running.fired}


def cannot_page(running):
    (family,) = [each for each in running.registry.collect() if each.name == "sentinel_cannot_page"]
    return {(sample.labels["model"], sample.labels["reason"]) for sample in family.samples}


@pytest.mark.parametrize("whole", [True, False], ids=["the process", "the engine"])
@pytest.mark.parametrize(("budget", "after"), [(200_000, 7), (200_000, 1000), (20_000, 200), (20_000, 1300)])
@in_virtual_time
async def test_a_hang_warns_within_two_minutes_and_the_warning_ends_with_it(whole, budget, after, pinned):
    async with (
        scripted() as endpoint,
        over_http(endpoint, pinned, probes={"enabled": ["tools", "context"], "tokens_per_hour": budget}) as running,
    ):
        await running.wait(after)
        endpoint.script = hang
        endpoint.pages = {"/v1/models": hang} if whole else {}
        await running.wait(80)
        assert running.headline().tone != "ok"
        assert await running.until(lambda: HUNG in running.firing(), 40) is not None
        await running.wait(900)
        assert [alert.rule for alert in running.fired].count(HUNG) == 1
        endpoint.script, endpoint.pages = lambda request: None, {}
        assert await running.until(lambda: HUNG not in running.firing(), 180) is not None
    assert running.paged() == []


@pytest.mark.parametrize("models", [[], [MODEL]])
@in_virtual_time
async def test_an_endpoint_that_never_answers_warns_within_two_minutes_of_start(models):
    held = []
    server = await asyncio.start_server(lambda reader, writer: held.append(writer), "127.0.0.1", 0)
    url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    config = settings(upstream={"url": url}, probes={"models": models})
    async with server, contextlib.aclosing(open_endpoint(config)) as caller, Simulation(config, caller) as running:
        assert await running.until(lambda: HUNG in running.firing(), 120) is not None
        for writer in held:
            writer.close()


@in_virtual_time
async def test_with_the_timer_off_a_live_request_that_hangs_is_noticed():
    async with scripted() as endpoint, over_http(endpoint, probes={"interval": "off"}) as running:
        await running.wait(HOUR)
        assert len(endpoint.probes()) == 1
        endpoint.script = hang
        running.monitor.sender.see(Load(1, 1, 1, 1))
        assert await running.until(lambda: HUNG in running.firing(), 120) is not None


def one_slot(seconds):
    slot = asyncio.Lock()

    async def script(request):
        async with slot:
            await asyncio.sleep(seconds(request))

    return script


@pytest.mark.parametrize(
    "script",
    [
        lambda: lambda request: asyncio.sleep(80),
        lambda: lambda request: asyncio.sleep(len(request.text) / 80),
        lambda: one_slot(lambda request: 2 + len(request.text) / 100),
        lambda: lambda request: refusal(503, "Loading model"),
        lambda: lambda request: refusal(429, "Slow down"),
    ],
    ids=["slow for all", "slow on long prompts", "slow, with one slot", "loading", "busy"],
)
@in_virtual_time
async def test_a_server_that_is_slow_busy_or_loading_is_not_accused(script):
    async with scripted(script()) as endpoint, over_http(endpoint, probes={"enabled": FAMILIES}) as running:
        await running.wait(HOUR)
    assert not accused(running)
    assert any(len(probe.text) > 15_000 for probe in endpoint.probes())


@pytest.mark.parametrize("sign", ["a live stream", "llama.cpp's slots"])
@in_virtual_time
async def test_a_server_that_works_for_others_while_probes_wait_is_not_accused(sign):
    async with scripted(hang) as endpoint:
        if sign == "llama.cpp's slots":
            endpoint.pages = {"/props": {"total_slots": 1}, "/slots": [{"is_processing": True}]}
        async with over_http(endpoint, probes={"enabled": ["arithmetic"]}) as running:
            for chunks in range(1, 60):
                running.monitor.sender.see(Load(1, 1, 0, 1, chunks if sign == "a live stream" else 0))
                await running.wait(10)
            assert not accused(running)
            endpoint.pages["/slots"] = hang
            assert await running.until(lambda: HUNG in running.firing(), 120) is not None


@in_virtual_time
async def test_a_server_that_hangs_while_it_starts_has_its_grace():
    async with scripted(hang) as endpoint, over_http(endpoint, probes={"startup_grace": "20m"}) as running:
        await running.wait(19 * 60)
        assert running.fired == []
        assert await running.until(lambda: HUNG in running.firing(), 120) is not None


@in_virtual_time
async def test_a_model_whose_every_trial_is_skipped_is_not_shown_as_fine(pinned):
    running = Simulation(settings(probes={"enabled": ["arithmetic"], "tokens_per_hour": 20_000}), SimulatedCaller())
    running.monitor.pin(pinned)
    async with running:
        await running.wait(60)
        assert running.headline().tone == "ok"
        for _ in range(2):
            running.monitor.registry.model(MODEL).capabilities.learn_cost(0, 0, 50_000)
        await running.wait(25 * 60)
        assert (running.headline().tone, "could cost more" in running.monitor.report().notices[0]) == ("silent", True)
        assert await running.until(lambda: running.headline().tone == "ok", HOUR) is not None


@pytest.mark.parametrize("learn", [True, False])
@in_virtual_time
async def test_a_model_with_no_baseline_is_reported_until_it_has_one(learn, pinned):
    config = settings(probes={"enabled": ["arithmetic"]}, baseline={"learn": learn})
    async with Simulation(config, SimulatedCaller()) as running:
        await running.wait(60)
        assert cannot_page(running) == {(MODEL, "no_baseline")}
        assert (running.headline().tone != "ok", "still learning" in running.said()) == (True, learn)
        if not learn:
            running.monitor.pin(pinned)
        assert await running.until(lambda: not cannot_page(running), 2 * HOUR) is not None
        assert running.said() == ""


@pytest.mark.parametrize("family", ["arithmetic", "tools"])
@in_virtual_time
async def test_too_small_a_budget_is_reported_and_the_one_it_asks_for_pages_within_an_hour(family, pinned):
    def watching(budget):
        running = Simulation(settings(probes={"enabled": [family], "tokens_per_hour": budget}), SimulatedCaller())
        running.monitor.pin(pinned)
        return running

    async with watching(300) as running:
        await running.wait(60)
        assert cannot_page(running) == {(MODEL, "budget")}
        needed = int(re.search(r"tokens_per_hour to ([\d,]+)", running.said())[1].replace(",", ""))
    async with watching(needed) as running:
        await running.wait(2 * HOUR)
        assert cannot_page(running) == set()
        running.caller.mind.accuracy = 0
        assert await running.until(running.paged, HOUR) is not None


@pytest.mark.parametrize(("accuracy", "after"), [(0.0, 0), (0.5, 600), (0.6, 2 * HOUR)])
@in_virtual_time
async def test_on_a_small_budget_a_page_resolves_soon_after_the_fault_is_mended(accuracy, after, pinned):
    caller = SimulatedCaller(Mind())
    running = Simulation(settings(probes={"tokens_per_hour": 20_000}, baseline={"learn": False}), caller)
    running.monitor.pin(pinned)
    async with running:
        await running.wait(HOUR)
        caller.mind.accuracy_by_family["arithmetic"] = accuracy
        assert await running.until(running.paged, 2 * HOUR) is not None
        await running.wait(after)
        caller.mind.accuracy_by_family.clear()
        assert await running.until(lambda: "AccuracyDrop" not in running.firing(), 20 * 60) is not None
