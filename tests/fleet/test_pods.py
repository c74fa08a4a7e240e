"""Whole monitors in a fleet."""

import asyncio
import contextlib
import json
from random import Random

import pytest

from sentinel.baseline.file import Origin
from sentinel.demo.mind import Mind
from sentinel.fleet.record import Record
from sentinel.wire.models import ModelInfo
from tests import virtual_time
from tests.fleet.memory import CONFIG_MAP, Memory, fleet_pod, within
from tests.live_traffic import MEETING, traffic
from tests.loaded import BatchingServer, callers, wrong
from tests.simulation import saved_baseline, settings
from tests.virtual_time import in_virtual_time

MINUTE = 60
FEW = {"enabled": ["arithmetic", "path_plain", "path_code"]}


def server(*faults, weights=1, accuracy=0.9, **fields):
    return BatchingServer(Mind(Random(weights), set(faults), accuracy, {}, weights), keep_requests=False, **fields)


def holding(file):
    api = Memory()
    models = [it.model_copy(update={"origin": Origin(by="m-r1-a", revision="m-r1")}) for it in file.models]
    api.put(CONFIG_MAP, Record().with_models(models).fields(""))
    return api


@pytest.fixture(scope="module")
def small():
    return virtual_time.run(saved_baseline(settings(probes=FEW), server()))


@pytest.fixture(scope="module")
def whole():
    return virtual_time.run(saved_baseline(settings(), server()))


async def tokens_to_pass(running):
    await within(120 * MINUTE, lambda: running.canary() == "no_worse")
    return running.caller.tokens


@in_virtual_time
async def test_a_fleet_records_at_speed_past_the_hourly_budget_and_the_others_learn_nothing():
    api = Memory()
    async with contextlib.AsyncExitStack() as stack:
        pods = [await stack.enter_async_context(fleet_pod(api, f"m-r1-{it}", server())) for it in "abc"]
        await within(15 * MINUTE, lambda: all(it.canary() == "no_worse" for it in pods))
        *others, most = sorted(it.caller.tokens for it in pods)
        assert most > 1_000_000 > 100_000 > max(others)
        assert [it.reference().learnt for it in pods] == [None] * 3
        assert [(it.fired, it.monitor.history.changes()) for it in pods] == [([], ())] * 3
        assert max(it.tokens() for it in pods) == pytest.approx(most, rel=0.02)


@in_virtual_time
async def test_an_hourly_budget_that_was_set_caps_the_recording_too():
    async with fleet_pod(Memory(), "m-r1-a", server(), probes={"tokens_per_hour": 300_000}) as running:
        await within(15 * MINUTE, lambda: running.reference().pinned if running.caller.tokens else False)
        await running.wait(40 * MINUTE)
        assert 150_000 < running.caller.tokens <= 300_000


@in_virtual_time
async def test_a_recording_leaves_users_their_slots():
    caller = server(slots=4, pages={"/props": {"total_slots": 4}})
    async with fleet_pod(Memory(), "m-r1-a", caller, probes=FEW) as running, callers(running, 2):
        await within(60 * MINUTE, lambda: running.caller.tokens and running.reference().pinned)
    assert sum(load > 5 for load in caller.loads) < 0.01 * len(caller.loads)


@pytest.mark.parametrize("weights", [1, 2], ids=["same replies", "changed replies"])
@in_virtual_time
async def test_a_revision_is_proved_once(whole, weights):
    api = holding(whole)
    async with fleet_pod(api, "m-r2-a", server(weights=weights), probes={"tokens_per_hour": 10**6}) as first:
        assert await tokens_to_pass(first) > 100_000
        await within(5 * MINUTE, lambda: first.pod.member.record.shared.proofs)
    async with fleet_pod(api, "m-r2-b", server(weights=weights)) as later:
        assert await tokens_to_pass(later) <= 50_000
        await later.wait(MINUTE)
        assert later.caller.tokens <= 55_000, "no burst follows the verdict"
        await later.wait(10 * MINUTE)
        assert (later.fired, later.monitor.history.changes()) == ([], ())
    async with fleet_pod(api, "m-r3-a", server(weights=weights), probes={"tokens_per_hour": 10**6}) as other:
        assert await tokens_to_pass(other) > 100_000


@pytest.mark.parametrize("fault", ["arithmetic", "tool_parser", "long_prompt", "prefix_cache", "very_long_output"])
@in_virtual_time
async def test_a_broken_pod_of_a_proved_revision_never_passes_and_pages(whole, fault):
    async with fleet_pod(holding(whole), "m-r1-b", server(fault), probes={"tokens_per_hour": 10**6}) as running:
        await within(60 * MINUTE, lambda: running.paged() or running.canary() == "no_worse")
        assert running.canary() == "worse"


@in_virtual_time
async def test_a_learnt_shape_goes_to_its_revision_and_later_ones_but_not_to_earlier_ones(small):
    api, probes = holding(small), {"enabled": [*FEW["enabled"], "shape"], "tokens_per_hour": 10**6}
    async with fleet_pod(api, "m-r2-a", server(), probes=probes) as first, traffic(first, 5, MEETING["second_call"]):
        await within(60 * MINUTE, lambda: any(it.level.shape.calls > 1 for it in first.pod.member.record.shared.shapes))
    async with fleet_pod(api, "m-r2-b", server("second_call"), probes=probes) as twin:
        await within(60 * MINUTE, lambda: twin.paged() or twin.canary() == "no_worse")
        assert twin.paged()[0].slice in [it.probe for it in first.reference().shapes]
    async with fleet_pod(api, "m-r1-b", server("second_call"), probes=probes) as older:
        await tokens_to_pass(older)
        assert older.reference().shapes == ()


@in_virtual_time
async def test_a_pinned_file_wins_and_nothing_is_recorded_beside_it(small):
    mine = small.model_copy(update={"models": (small.models[0].model_copy(update={"created": 5.0}),)})
    for api in holding(small), Memory():
        async with fleet_pod(api, "m-r1-a", server(), pinned=mine, probes=FEW) as running:
            await running.wait(5 * MINUTE)
            assert (running.reference().pinned.created, api.holder("recorder")) == (5.0, None)


@in_virtual_time
async def test_a_renamed_model_is_not_recorded_by_itself_and_the_page_gives_the_command(small):
    api = holding(small)
    async with fleet_pod(api, "m-r2-a", server(listed=(ModelInfo("new"),)), probes=FEW) as running:
        await running.wait(10 * MINUTE)
        assert (running.canary(), api.holder("recorder")) == ("not_pinned", None)
        assert "renamed, run: sentinel baseline accept" in running.said()


@in_virtual_time
async def test_another_models_baseline_leaves_a_verdict_alone(small):
    api = holding(small)
    async with fleet_pod(api, "m-r2-a", server(), probes=FEW) as running:
        await tokens_to_pass(running)
        await api.store.update(lambda it: it.accepting([small.models[0].model_copy(update={"model": "second"})]))
        for _ in range(MINUTE):
            await running.wait(1)
            assert running.monitor.status.canaries()["simulated"] == "no_worse"


def test_old_names_keep_their_baselines_until_the_config_map_is_full(whole):
    record, held = Record(), []
    for at, (was, name) in enumerate(zip(["", *"abcde"], "abcdef", strict=True)):
        renamed = {"model": name, "created": at, "origin": Origin(by="me", is_accepted=True, was=was)}
        record = record.accepting([whole.models[0].model_copy(update=renamed)])
        assert Record.parse(record.fields(""), "") == record
        held.append("".join(record.baseline.by_name()))
    assert held == ["a", "ab", "abc", "bcd", "cde", "def"]


@in_virtual_time
async def test_a_restart_during_an_outage_keeps_the_baseline_and_the_page(small):
    api = holding(small)
    async with fleet_pod(api, "m-r1-a", server("arithmetic"), probes=FEW) as before:
        await within(10 * MINUTE, before.paged)
    api.is_down = True
    async with fleet_pod(api, "m-r1-a", server("arithmetic"), earlier=before, probes=FEW) as after:
        await after.wait(MINUTE)
        assert "AccuracyDrop" in after.firing()
        assert "goes on with the last baseline" in after.said()


@pytest.mark.parametrize("learn", [True, False])
@in_virtual_time
async def test_a_pod_that_never_reaches_its_fleet_learns_for_itself_if_it_may(learn):
    (api := Memory()).is_down = True
    async with fleet_pod(api, "m-r1-a", server(), probes=FEW, baseline={"learn": learn}) as running:
        await running.wait(30 * MINUTE)
        assert bool(running.reference().levels()) is learn


@in_virtual_time
async def test_a_fault_that_needs_load_is_tried_again_until_it_is_mended(small):
    api, terms = holding(small), {"probes": FEW, "fleet": {"max_ejected": 1}}
    async with fleet_pod(api, "m-r1-a", server(), **terms), fleet_pod(api, "m-r1-b", server(), **terms) as bad:
        await bad.wait(5 * MINUTE)
        bad.caller.fault, bad.caller.share, bad.caller.over = wrong, 0.5, 32

        async def serve(seconds):
            """As a Service would, and for how long it did."""
            async with callers(bad, 48):
                with contextlib.suppress(AssertionError):
                    return await within(seconds, lambda: bad.pod.seconds_out)

        outs = []
        for _ in range(3):
            assert await serve(10 * MINUTE) is not None
            outs.append(await within(60 * MINUTE, lambda: not bad.pod.seconds_out))
        assert 50 < outs[0] < 0.6 * outs[1] < 0.36 * outs[2]
        bad.caller.fault = None
        for _ in range(2):
            await serve(30 * MINUTE)
            await within(60 * MINUTE, lambda: not bad.pod.seconds_out)
        assert await serve(10 * MINUTE) is None
        assert not bad.firing() & {"AccuracyDrop", "RepliesCorrupted", "PodEjected"}


@in_virtual_time
async def test_a_check_that_is_in_flight_when_a_change_is_accepted_raises_no_warning(small):
    api, new = holding(small), await saved_baseline(settings(probes=FEW), server(weights=2, accuracy=0.6))
    accepted = [it.model_copy(update={"origin": Origin(by="me", is_accepted=True)}) for it in new.models]
    async with fleet_pod(api, "m-r1-a", server(weights=2, accuracy=0.6), probes=FEW) as running:
        await within(10 * MINUTE, running.paged)
        while not any(it.probe == "fingerprint" for _, it in running.caller.requests[-1:]):
            running.caller.keep_requests = True
            await asyncio.sleep(0.05)
        await api.store.update(lambda record: record.accepting(accepted))
        for _ in range(10 * MINUTE):
            await running.wait(1)
            assert not running.firing() & {"ServerChanged", "AccuracyDrop"}
        assert [it.kind for it in running.monitor.history.changes()] == ["accepted", "changed"]
        assert "a new baseline was accepted" in json.dumps([it.ending for it in running.monitor.history.alerts()])
