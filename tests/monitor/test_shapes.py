"""The whole monitor, and `compare`, on faults that only some shapes of request meet."""

import json
from dataclasses import replace
from random import Random

import aiohttp
import pytest
from aiohttp import web

from sentinel.app.again import from_name
from sentinel.app.check import Check
from sentinel.client.budget import Budget
from sentinel.core.chat import Reply
from sentinel.demo.completion import account, complete
from sentinel.demo.mind import Mind
from sentinel.experiments.shapes import MAX_LEARNT
from sentinel.report.page.render import render_page
from sentinel.store.baselines import MAX_MODEL_BYTES, load_baselines
from sentinel.wire.models import ModelInfo
from tests import virtual_time
from tests.endpoint import scripted
from tests.live_traffic import LONG, MEETING, SHORT, live, odd_requests, traffic, unsure_of_odd_shapes
from tests.simulation import MODEL, SimulatedCaller, Simulation, compared, over_http, recorded, settings
from tests.virtual_time import clock, in_virtual_time

MINUTE, HOUR = 60, 3600
SMALLEST = {
    "long_prompt": "over 8,000 tokens",
    "many_messages": "over 10 messages",
    "second_call": "with 2 tool calls in one reply",
    "call_index": "streamed, and with 2 tool calls in one reply",
    "split_characters": "with emoji",
    "image": "with an image",
    "very_long_output": "for a reply of over 2,000 tokens",
}
FEW = {"enabled": ["arithmetic", "path_sampled_0.7", "shape"]}
DEVELOPER = live(messages=[{"role": "developer", "content": "Be brief."}, {"role": "user", "content": "Hi"}])


def server(*faults, respond=complete, **more):
    return SimulatedCaller(Mind(Random(0), set(faults), 0.9, seed=0), respond, keep_requests=False, **more)


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    caller = server()
    return virtual_time.run(
        recorded(tmp_path_factory.mktemp("shapes") / "default.json", settings(), caller)
    ), caller.tokens


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path, config = tmp_path_factory.mktemp("shapes") / "small.json", settings(probes=FEW, baseline={"trials": 40})
    return load_baselines(virtual_time.run(recorded(path, config, server())))


def watching(pinned, caller, **probes):
    running = Simulation(settings(probes=probes, baseline={"learn": False}), caller)
    running.monitor.pin(pinned)
    return running


def warned(running):
    return {(it.rule, it.slice) for it in running.fired if it.severity != "info"}


def loses_developers(prompt, mind):
    return complete(replace(prompt, messages=prompt.messages["developer" in prompt.forms :]), mind)


@in_virtual_time
async def test_compare_passes_a_sound_server_and_names_the_smallest_request_of_each_fault(default):
    path, tokens = default
    assert (tokens <= 2_000_000, len(json.dumps(path.read_text())) < 0.95 * MAX_MODEL_BYTES) == (True, True)
    sound = await compared(path, settings(), server())
    assert (sound.launch.exit_status, sound.tokens <= 250_000) == (0, True)
    covered = sound.covered
    assert (covered.context > 31_000, covered.output > 2048, covered.turns > 30, covered.calls) == (True, True, True, 3)
    assert sound.launch.reasons[-1] == f"It covered {covered.words}."
    for fault, words in SMALLEST.items():
        found = await compared(path, settings(), caller := server(fault))
        assert (fault, found.launch.exit_status, found.smallest.words) == (fault, 1, words)
        assert found.smallest.command in found.launch.reasons[0]
        again = from_name(found.smallest.command.split()[2], ()).question
        assert [again.judge(complete(again.prompt, it)).outcome for it in (caller.mind, Mind())] == ["wrong", "correct"]


@in_virtual_time
async def test_each_fault_pages_by_its_smallest_request_and_a_sound_pod_is_quiet(default):
    async def page(fault):
        running.caller.mind.faults.add(fault)
        async with traffic(running, 5, SHORT, MEETING[fault]):
            await running.until(running.paged, 30 * MINUTE)
        advice = {it.labels["advice"] for it in running.samples("sentinel_regression_since_seconds")}
        return [it.summary for it in running.paged()], advice

    async with watching(load_baselines(default[0]), server(), tokens_per_hour=400_000) as running:
        async with traffic(running, 20, SHORT):
            await running.wait(8 * MINUTE)
        assert (warned(running), running.canary()) == (set(), "no_worse")
        assert "3 tool calls in a reply, one request at a time. The baseline covers 100%" in render_page(
            running.monitor.report()
        )
        for fault, words in SMALLEST.items():
            (summary,), advice = await virtual_time.in_a_copy(lambda fault=fault: page(fault))
            assert f"The smallest request that fails: {words}." in summary
            assert any(words in it for it in advice)


@in_virtual_time
async def test_a_new_pod_that_is_wrong_past_8000_tokens_pages_in_ten_minutes_on_the_least_budget(default):
    async with watching(load_baselines(default[0]), server("long_prompt")) as running, traffic(running, 5, SHORT, LONG):
        assert await running.until(running.paged, 10 * MINUTE)
        await running.wait(5)
    assert (running.canary(), running.monitor.budget.limit) == ("worse", 200_000)
    assert running.paged()[0].examples[0].name.startswith("shape/in8000/")


@in_virtual_time
async def test_a_failing_shape_that_is_longer_than_its_like_in_the_baseline_pages_by_that(default):
    def spoils_long_streams(prompt, mind):
        is_met = prompt.stream and (len(prompt.messages) > 3 or sum(len(it.text) for it in prompt.messages) > 42_000)
        return complete(prompt, mind if is_met else replace(mind, faults=set()))

    caller = server(respond=spoils_long_streams)
    async with watching(load_baselines(default[0]), caller, tokens_per_hour=3_000_000) as running:
        await running.wait(8 * MINUTE)
        caller.mind.faults.add("long_prompt")
        async with traffic(running, 2, SHORT, live(usage=(11_600, 50), stream=True)):
            assert await running.until(running.paged, 10 * MINUTE)
        found = running.server().smallest["shape_in12000-stream-sampled"]
        assert (found.shape.name, found.prover) == ("in12000-stream", "shape_long_text")


@in_virtual_time
async def test_the_longest_probe_follows_the_traffic(default):
    async with watching(load_baselines(default[0]), server()) as running:
        await running.wait(8 * MINUTE)
        assert (running.canary(), running.server().covered.context < 16_000) == ("no_worse", True)
        async with traffic(running, 10, live(usage=(25_000, 50))):
            await running.wait(HOUR + 10 * MINUTE)
        assert (running.canary(), running.server().covered.context > 25_000, warned(running)) == (
            "no_worse",
            True,
            set(),
        )


@in_virtual_time
async def test_an_uncovered_shape_holds_the_gate_until_it_has_joined_and_then_pages_even_after_a_restart(small):
    async with watching(small, server(), **FEW) as running, traffic(running, 0.5, DEVELOPER, SHORT):
        await running.wait(10)
        assert running.fired[-1].examples[0].note == "Not seen to work: requests with a system prompt."
        assert [it.value for it in running.samples("sentinel_traffic_covered")] == [pytest.approx(0.5, abs=0.05)]
        assert running.canary() != "no_worse"
        assert await running.until(lambda: running.canary() == "no_worse", 10 * MINUTE)
    assert warned(running) == {("CoverageLow", "all")}
    again = Simulation(settings(probes=FEW, baseline={"learn": False}), server(respond=loses_developers)).resume(
        running
    )
    again.monitor.pin(small)
    async with again:
        assert await again.until(again.paged, 30 * MINUTE)
    assert "fails: with a system prompt, and with a developer message." in again.paged()[0].summary


@in_virtual_time
async def test_a_shape_that_has_never_worked_only_warns_and_is_forgotten_with_its_traffic(small):
    async with watching(small, server(respond=loses_developers), **FEW) as running:
        async with traffic(running, 2, DEVELOPER, SHORT):
            await running.wait(10 * MINUTE)
            assert (running.canary(), "is not known. Not seen" in running.said()) == ("uncovered", True)
        assert {rule for rule, _ in warned(running)} == {"CoverageLow", "ShapeFailing"}
        assert "with a developer message" in next(it.summary for it in running.fired if it.rule == "ShapeFailing")
        running.monitor.budget.least = 20_000  # Only time has to pass.
        assert await running.until(lambda: not running.firing(), 4 * HOUR)
    assert [it for it in running.monitor.engine.series() if "developer" in it.slice] == []


@in_virtual_time
async def test_a_bad_live_reply_has_its_shape_probed_at_once(small):
    async with watching(small, SimulatedCaller(), **FEW, interval="off") as running:
        await running.wait(5 * MINUTE)
        running.monitor.live.take(live("Hi", "Hello<|im_end|>", stream=True, logprobs=True)._replace(started=clock()))
        await running.wait(2)
    assert "shape_stream-sampled-logprobs" in [it.probe for _, it in running.caller.requests]


@in_virtual_time
async def test_no_odd_caller_pages_or_takes_memory_or_the_tokens_for_a_page(small):
    requests = [*odd_requests(Random(1), 30), *[DEVELOPER] * 9]
    async with watching(small, server(respond=unsure_of_odd_shapes), **FEW) as running, traffic(running, 15, *requests):
        await running.wait(2 * HOUR)
        assert (running.paged(), 0 < len(running.reference().shapes) <= MAX_LEARNT) == ([], True)
        assert len(running.monitor.engine.series()) < 150
        assert len({it.labels["probe"] for it in running.samples("sentinel_probe_tokens_total")}) < 8
        running.caller.mind.accuracy = 0.0
        assert await running.until(running.paged, 20 * MINUTE)


@in_virtual_time
async def test_an_effort_that_stops_doing_anything_warns(small):
    async with watching(small, server(), **FEW) as running, traffic(running, 10, MEETING["effort"]):
        await running.wait(15 * MINUTE)
        assert running.firing() == set()
        running.caller.mind.faults.add("effort")
        assert await running.until(lambda: ("ShapeFailing", "shape_effort") in warned(running), 10 * MINUTE)
    assert (running.paged(), "effort does nothing" in running.fired[-1].examples[0].note) == ([], True)


@pytest.mark.parametrize("has_logprobs", [True, False])
@in_virtual_time
async def test_an_adapter_that_stops_applying_warns_until_it_applies_again(small, has_logprobs):
    def respond(prompt, mind):
        is_adapted = prompt.model == "sql" and "lora" not in mind.faults
        if has_logprobs:
            return complete(prompt, replace(mind, seed=7) if is_adapted else mind)
        return (
            account(prompt, Reply("SELECT 1 FROM dual")) if is_adapted else complete(replace(prompt, logprobs=0), mind)
        )

    listed = ModelInfo(MODEL, 32768), ModelInfo("sql", None, True, parent=MODEL)
    async with (
        watching(small, server(respond=respond, listed=listed), **FEW) as running,
        traffic(running, 10, live(model="sql")),
    ):
        await running.wait(10 * MINUTE)
        assert warned(running) == set()
        running.caller.mind.faults.add("lora")
        assert await running.until(running.firing, 15 * MINUTE)
        assert [(it.rule, it.model, it.slice) for it in running.fired] == [("ServerChanged", "sql", "adapter")]
        running.caller.mind.faults.clear()
        assert await running.until(lambda: not running.firing(), 20 * MINUTE)


@in_virtual_time
async def test_what_a_model_cannot_do_is_left_out_of_its_baseline_and_said(tmp_path):
    def respond(prompt, mind):
        return replace(complete(prompt, mind), cached=0)

    config = settings(probes={"enabled": ["arithmetic", "shapes"]}, baseline={"trials": 20})
    caller = server("image", respond=respond, listed=(ModelInfo(MODEL, 8192),))
    path = await recorded(tmp_path / "baseline.json", config, caller)
    (model,) = load_baselines(path).models
    assert model.left_out.keys() == {"shape_image", "shape_long_prefix", "shape_longest"}
    assert {(it.shape.context, it.shape.images) for it in model.levels if it.probe == "shape_long_text"} == {(6000, 0)}
    found = await compared(path, config, caller)
    assert (found.verdict, found.covered.context < 8192) == ("no_worse", True)
    assert all(name in " ".join(found.notices) for name in model.left_out)


@in_virtual_time
async def test_check_asks_the_larger_shapes_when_they_are_chosen():
    check = Check(settings(probes={"enabled": ["shapes"]}), server("second_call"), clock)
    await check.run()
    assert "shape_parallel_calls" in " ".join(check.report().launch.reasons)


@in_virtual_time
async def test_two_streamed_calls_with_one_index_are_joined_as_a_client_would(tmp_path):
    async def one_index(request):
        async with aiohttp.request("POST", endpoint.model_url + request.path, json=request.body) as reply:
            text = await reply.text()
        return web.Response(text=text.replace('"index":1', '"index":0'), content_type=reply.content_type)

    probes = {"enabled": ["shape_parallel_calls_stream"]}
    pinned = load_baselines(await recorded(tmp_path / "baseline.json", settings(probes=probes), server()))
    async with (
        scripted(one_index) as endpoint,
        over_http(endpoint, pinned, probes=probes | {"tokens_per_hour": None}) as running,
    ):
        await running.until(running.paged, 10 * MINUTE)
    assert running.paged()[0].examples[-1].note == "The reply has a call whose arguments are not a JSON object."


@pytest.mark.parametrize(
    ("sections", "limit"),
    [
        ({}, 600_000),
        ({"probes": {"tokens_per_hour": 200_000}}, 200_000),
        ({"upstream": {"url": "http://a.example"}}, 20_000),
    ],
)
@in_virtual_time
async def test_only_the_default_budget_on_loopback_grows_with_the_traffic_and_a_restart_keeps_it(sections, limit):
    running = Simulation(settings(**sections), server())
    async with traffic(running, 1, live(usage=(999_000, 1000))):
        await running.wait(59.5)
    await running.wait(2 * MINUTE)
    again = Simulation(settings(**sections), server()).resume(running)
    assert [it.value for each in (running, again) for it in each.samples("sentinel_probe_budget_tokens")] == [limit] * 2


def test_steady_work_slows_as_soon_as_the_traffic_stops(clock):
    budget = Budget(200_000, clock, live_share=0.01)
    for _ in range(60):
        budget.served(2_000_000, clock.now)
        clock.now += MINUTE
    assert budget.pace > 1_000_000
    clock.now += 7 * MINUTE
    assert (budget.pace, budget.limit > 1_000_000) == (200_000, True)
