"""A sidecar on a busy server."""

import json
from dataclasses import replace
from random import Random

import pytest

from sentinel.core.live import Load
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.store.baselines import load_baselines
from tests import virtual_time
from tests.loaded import SECRET, BatchingServer, callers, crossed, garbage, witless, wrong
from tests.simulation import Simulation, recorded, settings
from tests.virtual_time import in_virtual_time

MINUTE = 60
PROBES = {"enabled": ["arithmetic", "path_plain", "path_code"]}


def server(**fields):
    return BatchingServer(Mind(Random(0), accuracy=0.9, seed=0), **fields)


@pytest.fixture(scope="module")
def pinned(tmp_path_factory):
    path = tmp_path_factory.mktemp("load") / "baseline.json"
    return load_baselines(virtual_time.run(recorded(path, settings(probes=PROBES), server())))


def pod(pinned, caller=None, **probes):
    running = Simulation(settings(probes=PROBES | probes), caller or server())
    running.monitor.pin(pinned)
    return running


def spoil(running, fault, share, over=0):
    running.caller.fault, running.caller.share, running.caller.over = fault, share, over


@pytest.mark.parametrize("fault", [wrong, witless])
@in_virtual_time
async def test_a_fault_past_32_in_flight_pages_in_three_minutes_and_names_the_load(pinned, fault):
    async with pod(pinned) as running:
        spoil(running, fault, 0.3, over=32)
        async with callers(running, 8):
            await running.wait(10 * MINUTE)
        assert not running.paged()
        async with callers(running, 48):
            assert await running.until(running.paged, 3 * MINUTE)
    assert "only with over 32 in flight" in running.paged()[0].summary


@in_virtual_time
async def test_crossed_replies_page_say_so_and_show_no_users_text(pinned):
    async with pod(pinned) as running, callers(running, 12):
        await running.wait(10 * MINUTE)
        spoil(running, crossed, 0.25)
        for _ in range(2 * MINUTE):
            await running.wait(1)
            assert SECRET[:12] not in repr(running.monitor.engine.alerts()) + json.dumps(running.monitor.engine.dump())
        assert "RepliesCorrupted" in running.firing()
        shown = [
            running.monitor.report().model_dump_json(),
            json.dumps(running.monitor.engine.dump()),
            repr(running.fired),
        ]
    assert all("Replies are crossed" in it.summary for it in running.paged())
    assert running.canary() == "worse"
    assert [SECRET[:12] in it for it in shown] == [False] * 3
    assert any(
        "Replies are crossed" in it.labels["advice"] for it in running.samples("sentinel_regression_since_seconds")
    )


@in_virtual_time
async def test_a_pod_that_starts_on_a_server_that_crosses_replies_logs_no_users_text(pinned, caplog):
    caplog.set_level("INFO")
    async with pod(pinned, server(fault=crossed, share=1)) as running, callers(running, 12):
        await running.wait(2 * MINUTE)
    assert ("first probe" in caplog.text, SECRET[:12] in caplog.text) == (True, False)


@in_virtual_time
async def test_garbage_in_one_reply_of_twenty_pages_with_proof_and_ends_with_the_fault(pinned):
    async with pod(pinned) as running:
        await running.wait(10 * MINUTE)
        spoil(running, garbage, 0.05)
        assert await running.until(running.paged, 10 * MINUTE)
        await running.wait(20 * MINUTE)
        (page,) = [it for it in running.paged() if it.rule == "RepliesCorrupted"]
        assert ("crossed" in page.summary, "moth" in " ".join(it.reply for it in page.examples)) == (False, True)
        assert page.proof.startswith("path_code")
        spoil(running, None, 0)
        assert await running.until(lambda: "RepliesCorrupted" not in running.firing(), 15 * MINUTE)


@in_virtual_time
async def test_a_models_own_slips_are_no_corruption(pinned):
    def slipping(prompt, mind):
        reply = complete(prompt, mind)
        is_slip = "QX" in reply.text and Random(reply.text).random() < 0.04
        return replace(reply, text=reply.text[:-2]) if is_slip else reply

    async with pod(pinned, server(respond=slipping)) as running:
        await running.wait(120 * MINUTE)
    (series,) = [it for it in running.monitor.engine.series() if it.signal == "probe_corruption"]
    assert (series.trials > 500, series.value_sum) == (True, series.trials)


@in_virtual_time
async def test_a_model_that_misses_codes_in_its_baseline_cannot_page_for_them(tmp_path):
    def unsure():
        return BatchingServer(Mind(Random(0), accuracy_by_family={"paths": 0.95}))

    path = await recorded(tmp_path / "baseline.json", settings(probes=PROBES), unsure())
    async with pod(load_baselines(path), unsure()) as running:
        await running.wait(60 * MINUTE)
    (alert,) = [it for it in running.monitor.engine.alerts() if it.rule == "RepliesCorrupted"]
    assert (alert.state, "all but never missed" in alert.reason) == ("no_data", True)


@pytest.mark.parametrize("flat", [None, 1.5])
@in_virtual_time
async def test_a_sound_server_with_256_callers_is_probed_at_full_pace_and_stays_quiet(pinned, flat):
    async with pod(pinned, server(flat=flat)) as running, callers(running, 256):
        await running.wait(5 * MINUTE)
        (state,) = running.monitor.report().model_states
    assert (running.paged(), state.can_page, state.covered.load > 256) == ([], True, True)
    assert (len(running.caller.requests) > 80, len(running.caller.cancelled) < 10) == (True, True)


class Queueing(BatchingServer):
    waiting = 0

    async def get(self, path, seconds=10):
        if path != "/metrics":
            return await super().get(path)
        return (
            b'# TYPE vllm:num_requests_waiting gauge\nvllm:num_requests_waiting{engine="0",model_name="a} 1"} %d.0\n'
            % self.waiting
        )


@in_virtual_time
async def test_it_gives_way_to_a_queue_and_says_that_it_cannot_page_until_that_is_gone(pinned):
    async def five_minutes(waiting):
        running.caller.waiting = waiting
        await running.wait(7)  # Three readings.
        before = len(running.caller.requests)
        await running.wait(5 * MINUTE)
        reasons = [it.labels["reason"] for it in running.samples("sentinel_cannot_page")]
        return len(running.caller.requests) - before > 5, reasons, "the server has a queue" in running.said()

    async with pod(pinned, Queueing(Mind(Random(0), accuracy=0.9, seed=0))) as running, callers(running, 20):
        assert await five_minutes(0) == (True, [], False)
        assert await five_minutes(9) == (False, ["giving_way"], True)
        assert await five_minutes(0) == (True, [], False)


@pytest.mark.parametrize(
    ("probes", "why"), [({"slots": 8}, "every slot"), ({"max_live_inflight": 4}, "probes.max_live_inflight")]
)
@in_virtual_time
async def test_whatever_holds_it_back_is_named(pinned, probes, why):
    async with pod(pinned, **probes) as running:
        await running.wait(2 * MINUTE)
        running.monitor.sender.see(Load(8, 8, 0, 8))
        await running.wait(3 * MINUTE)
        (state,) = running.monitor.report().model_states
    assert (state.can_page, why in state.paging) == (False, True)
