"""The whole monitor on the paths: what pages, what only warns, and where the tokens go."""

import asyncio
import contextlib
import json
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from sentinel.app.check import Check
from sentinel.app.probing import open_endpoint
from sentinel.baseline.file import BaselineFile
from sentinel.client.endpoint import CallError
from sentinel.core.chat import Reply
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.store.baselines import save_baseline
from tests import virtual_time
from tests.endpoint import refusal, scripted
from tests.serving_faults import PATH_OF
from tests.simulation import MODEL, SimulatedCaller, Simulation, compared, settings
from tests.traffic.exchanges import chat
from tests.virtual_time import clock, in_virtual_time

MINUTE = 60
PROBES = {"enabled": ["arithmetic", "paths"]}


def server(*faults, respond=complete):
    return SimulatedCaller(Mind(Random(1), set(faults), seed=1), respond)


async def record(caller, probes=PROBES, trials=40):
    check = Check(settings(probes=probes, baseline={"trials": trials}), caller, clock, trials=0)
    await check.run(learn=True)
    return check.new_baseline()


@pytest.fixture(scope="module")
def pinned():
    return virtual_time.run(record(server()))


def watching(pinned, caller, rate=0, **probes):
    config = settings(probes=PROBES | {"seed": 2} | probes, sampling={"rate": rate}, baseline={"learn": False})
    running = Simulation(config, caller)
    running.monitor.pin(pinned)
    return running


def without(pinned, unwanted):
    (model,) = pinned.models
    levels = tuple(level for level in model.levels if not unwanted(level))
    return BaselineFile(version=2, models=(model.model_copy(update={"levels": levels}),))


def request(running, *words, **fields):
    running.monitor.live.take(chat(*words, model=MODEL, **fields)._replace(started=clock() - 2))


@contextlib.asynccontextmanager
async def traffic(running, gap, *words, **fields):
    async def send():
        while True:
            request(running, *words, **fields)
            await asyncio.sleep(gap)

    task = asyncio.create_task(send())
    yield
    task.cancel()


def asked(running, since=0):
    return Counter(it.probe for time, it in running.caller.requests if time >= since)


@in_virtual_time
async def test_each_fault_pages_within_15_minutes_and_names_its_path_first(pinned):
    async def page(fault):
        running.caller.mind.faults.add(fault)
        await running.until(running.paged, 15 * MINUTE)
        return [(it.slice, it.summary, it.examples[0].note) for it in running.paged()]

    async with watching(pinned, server()) as running:
        await running.wait(10 * MINUTE)
        assert (running.fired, running.comparison(), running.said()) == ([], "no_worse", "")
        pages = {fault: await virtual_time.in_a_copy(lambda fault=fault: page(fault)) for fault in PATH_OF}
    assert {fault: [name for name, _, _ in found] for fault, found in pages.items()} == {
        fault: [path] for fault, path in PATH_OF.items()
    }
    _, summary, note = pages["stream_cut"][0]
    assert "asked streamed. Look at the detokeniser" in summary
    assert note == "The reply is a stream that closed with no finish."


@in_virtual_time
async def test_a_page_on_a_path_ends_when_the_server_is_mended_and_never_touches_the_pool(pinned):
    async with watching(pinned, server("sampler")) as running:
        assert await running.until(running.paged, 15 * MINUTE)
        running.caller.mind.faults.clear()
        assert await running.until(lambda: not running.firing(), 15 * MINUTE)
        assert all(seen.value for seen in running.monitor.engine.recent("accuracy_drop", MODEL) if seen.slice == "all")


@pytest.mark.parametrize(
    ("faults", "left", "firing"),
    [({"stop", "sampler"}, {"sampler"}, {"path_sampled_0.7", "path_sampled_default"}), ({"stream_cut"}, set(), set())],
)
@in_virtual_time
async def test_a_mended_path_ends_only_the_pages_that_it_explains(pinned, faults, left, firing):
    def paging():
        return {
            it.slice for it in running.monitor.engine.alerts() if it.state == "firing" and it.severity == "critical"
        }

    async with watching(pinned, server(*faults)) as running:
        assert await running.until(lambda: len(paging()) >= 3 + len(left), 4 * 60 * MINUTE)
        running.caller.mind.faults, pages = left, len(running.paged())
        assert await running.until(lambda: paging() == firing, 15 * MINUTE)
        assert len(running.paged()) == pages
        shown = [it for it in running.monitor.report().rules if it.state == "firing" and it.severity == "critical"]
        assert {it.slice for it in shown if "Look at the sampler" in it.advice} == firing


@in_virtual_time
async def test_a_path_that_never_worked_only_warns_and_is_not_called_lacking():
    config = {"enabled": ["arithmetic", "path_stop"]}
    baseline = await record(server("stop"), config, 20)
    assert baseline.models[0].left_out == {"path_stop": "the model gets too few of its questions right"}
    async with watching(baseline, server("stop"), **config) as running:
        await running.wait(15 * MINUTE)
        assert running.said() == ""
    assert [(it.rule, it.severity, it.slice) for it in running.fired] == [("PathAccuracyLow", "warning", "path_stop")]


@in_virtual_time
async def test_a_baseline_with_no_paths_loads_and_says_which_it_lacks(pinned, tmp_path):
    old = without(pinned, lambda level: level.is_path)
    path = save_baseline(tmp_path / "old.json", old.models[0])
    document = json.loads(path.read_text())
    document["models"][0].pop("left_out", None)
    path.write_text(json.dumps(document))
    found = await compared(path, settings(probes=PROBES), server())
    async with watching(old, server()) as running:
        await running.wait(MINUTE)
        for said in (running.said(), " ".join(found.notices)):
            assert "lacks these shapes" in said
            assert all(level.probe in said for level in pinned.models[0].levels if level.is_path)


@in_virtual_time
async def test_compare_finds_a_broken_path_that_leaves_the_pool_alone(pinned, tmp_path):
    path, config = save_baseline(tmp_path / "baseline.json", pinned.models[0]), settings(probes=PROBES)
    found = await compared(path, config, server("stream_tool_parser"))
    assert [it.probe for it in found.families if it.verdict == "worse"] == ["path_tools_stream"]
    assert (found.verdict, found.lost[0].note) == ("worse", "The reply has the markup '<tool_call>' in its text.")


@pytest.mark.parametrize(
    ("fault", "enabled", "named"),
    [
        ("sampler", ["paths"], "path_sampled_0.3 questions"),
        ("sampler", ["path_sampled_0.3"], "path_sampled_0.3 questions"),
        ("stream_spaces", ["arithmetic", "path_stop_stream", "path_stream"], "Look at the detokeniser"),
    ],
)
@in_virtual_time
async def test_compare_asks_the_recorded_temperatures_and_names_the_simplest_path(tmp_path, fault, enabled, named):
    probes = {"enabled": ["arithmetic", "path_sampled_0.3", "path_stop_stream", "path_stream"]}
    path = save_baseline(tmp_path / "baseline.json", (await record(server(), probes, 20)).models[0])
    found = await compared(path, settings(probes={"enabled": [*enabled, "arithmetic"]}), server(fault))
    assert found.verdict == "worse"
    assert named in found.summary


@in_virtual_time
async def test_a_fall_in_a_pool_of_paths_names_the_path(tmp_path):
    probes = {"enabled": ["path_plain", "path_stop", "path_stream"], "seed": 1}
    path = save_baseline(tmp_path / "baseline.json", (await record(server(), probes, 20)).models[0])
    found = await compared(path, settings(probes=probes), server("stream_spaces"))
    assert found.launch.title == "Don't launch: worse than the reference at path_stream, 100% before, 0% now"
    assert "Look at the detokeniser" in found.summary


@in_virtual_time
async def test_a_callers_own_settings_only_warn(pinned):
    def respond(prompt, mind):
        return complete(prompt, replace(mind, faults={"sampler"} if prompt.sampler else set()))

    async with watching(pinned, server(respond=respond), rate=0.1) as running, traffic(running, 5, top_p=0.99):
        await running.wait(20 * MINUTE)
    assert [(it.severity, it.slice) for it in running.fired] == [("warning", "path_callers_settings")]


@in_virtual_time
async def test_spend_follows_the_traffic_and_starves_no_path(pinned):
    async with watching(pinned, server()) as running, traffic(running, 10, stop=["x"], temperature=0):
        await running.wait(5 * MINUTE)
        began = clock()
        await running.wait(15 * MINUTE)
    counts = asked(running, began)
    assert all(counts[level.probe] for level in pinned.models[0].levels)
    assert counts["path_stop"] > 3 * counts["path_json"]


@pytest.mark.parametrize(("faults", "paged"), [({"stop"}, ["path_stop"]), (set(), [])])
@in_virtual_time
async def test_bad_live_replies_start_probes_on_their_path_and_only_those_page(pinned, faults, paged):
    async with watching(pinned, server(), interval="off") as running:
        await running.wait(10 * MINUTE)
        began, running.caller.mind.faults = clock(), faults
        async with traffic(running, 1, "Hi", "One.\n\nTwo.", stop=["\n\n"], temperature=0):
            await running.wait(5 * MINUTE)
    assert "ReplyStopIgnoredHigh" in running.firing()
    assert [it.slice for it in running.paged()] == paged
    assert asked(running, began).keys() == {"path_plain", "path_stop"}
    assert asked(running, began)["path_plain"] <= 25


def no_credit(prompt, mind):
    return Reply("Your credit has run out.", finish="unknown", unfinished=prompt.stream)


def broken_streams(prompt, mind):
    if prompt.stream:
        raise CallError("broken", "the request broke off")
    return complete(prompt, mind)


@pytest.mark.parametrize("respond", [no_credit, broken_streams])
@in_virtual_time
async def test_a_stream_that_no_model_is_shown_to_have_written_is_lost_sight(pinned, respond):
    async with watching(pinned, server(), enabled=["path_stream"]) as running:
        await running.wait(MINUTE)
        running.caller.respond = respond
        await running.wait(15 * MINUTE)
    assert "ProbeErrorsHigh" in running.firing()
    assert running.paged() == []


@in_virtual_time
async def test_most_samples_lend_their_text():
    async with Simulation(settings(sampling={"rate": 1}, baseline={"learn": False}), server()) as running:
        for number in range(20):
            await running.wait(MINUTE)
            request(running, f"The marker-{number}- report says that the depot has moved.")
        await running.wait(5 * MINUTE)
    sent = " ".join(message.text for _, it in running.caller.requests for message in it.prompt.messages)
    assert sum(f"marker-{number}-" in sent for number in range(20)) >= 15


async def checked(url, route="/v1/chat/completions", trials=1, **files):
    config = settings(upstream={"url": url, "probe_path": route}, probes={"enabled": ["paths"]}, files=files)
    async with contextlib.aclosing(open_endpoint(config)) as caller:
        check = Check(config, caller, clock, trials)
        await check.run()
    return check


@pytest.mark.parametrize(("route", "lacking"), [("/v1/chat/completions", set()), ("/api/chat", {"path_tools_forced"})])
async def test_every_path_and_its_fault_go_through_each_api(pinned, route, lacking):
    async with scripted() as endpoint:
        sound = await checked(endpoint.model_url, route)
        endpoint.mind.faults.update({"stream_cut", "stop", "guided_json", "tool_choice"})
        broken = await checked(endpoint.model_url, route)
    right, still = (
        {it.slice for it in run.observations if it[0] == "path_accuracy" and it.value} for run in (sound, broken)
    )
    assert right == {level.probe for level in pinned.models[0].levels if level.is_path} - lacking
    assert {it.slice for it in sound.report().rules if it.signal == "path_accuracy"} == right
    assert not [it for it in broken.observations if it.signal == "probe_errors" and it.value]
    assert right - still == {name for name in right if any(it in name for it in ("stream", "stop", "json", "forced"))}


async def test_no_request_follows_a_stream_on_its_connection():
    async with scripted() as endpoint:
        await checked(endpoint.url)
    assert {(it.body.get("stream"), it.headers.get("Connection")) for it in endpoint.probes()} == {
        (True, "close"),
        (None, None),
    }


@pytest.mark.parametrize(
    ("field", "words", "lost"),
    [
        ("stop", "Unsupported parameter: 'stop'", {"stop", "stop_stream"}),
        ("response_format", "response_format is not supported", {"json", "json_stream", "json_object"}),
        ("tool_choice", "tool_choice 'required' is not supported", {"tools_forced"}),
        ("stream", "This model can't be streamed", {"stream", "stop_stream", "json_stream", "tools_stream"}),
        ("stream_options", "Unrecognized request argument: stream_options", set()),
    ],
)
async def test_a_refused_field_is_a_lost_path_and_is_never_just_left_out(pinned, tmp_path, field, words, lost):
    path = save_baseline(tmp_path / "baseline.json", pinned.models[0].model_copy(update={"fingerprints": None}))
    async with scripted(lambda it: refusal(400, words) if field in it.body else None) as endpoint:
        check = await checked(endpoint.url, baseline=path)
    scored = {it.slice: it.value for it in check.observations if it.signal == "accuracy_drop"}
    assert len(scored) == len(pinned.models[0].levels) - 1
    assert {name.removeprefix("path_") for name, value in scored.items() if not value} == lost
