"""`check`, `compare` and a recording, with many requests in flight."""

import asyncio
from dataclasses import replace
from random import Random
from statistics import median

import pytest

from sentinel.app.check import Check
from sentinel.baseline.comparison import Comparison, Limits, Slot
from sentinel.client.endpoint import CallError
from sentinel.core.chat import Usage
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.store.baselines import load_baselines
from sentinel.wire.refusal import read_refusal
from tests import virtual_time
from tests.loaded import SECRET, BatchingServer, crossed, garbage, witless, wrong
from tests.simulation import compared, recorded, settings
from tests.virtual_time import clock, in_virtual_time

PROBES = {"enabled": ["arithmetic", "logic", "path_plain", "path_code", "path_shared_prefix"]}
CONFIG = settings(probes=PROBES)


def server(weights=0, accuracy=0.9, **fields):
    return BatchingServer(Mind(Random(0), accuracy=accuracy, seed=weights), **fields)


def asked(caller):
    return sorted(repr(request.prompt.messages) for _, request in caller.requests)


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return virtual_time.run(recorded(tmp_path_factory.mktemp("many") / "baseline.json", CONFIG, server()))


@pytest.mark.parametrize("fault", [wrong, witless])
@in_virtual_time
async def test_a_fault_from_8_in_flight_fails_and_is_named_where_one_at_a_time_passes(baseline, fault):
    found = await compared(baseline, CONFIG, server(fault=fault, share=0.3, over=7))
    alone = await compared(
        baseline, settings(probes=PROBES | {"concurrency": 1}), server(fault=fault, share=0.3, over=7)
    )
    assert (found.verdict, "It fails only under load" in found.summary) == ("worse", True)
    assert (alone.verdict, alone.covered.load) == ("no_worse", 1)


@pytest.mark.parametrize("fields", [{"fault": wrong, "share": 0.3}, {"weights": 1, "accuracy": 0.6}])
@in_virtual_time
async def test_a_fault_at_any_load_is_not_blamed_on_it(baseline, fields):
    found = await compared(baseline, CONFIG, server(**fields))
    assert (found.verdict, "in flight" in found.summary) == ("worse", False)


@in_virtual_time
async def test_a_little_garbage_does_not_launch_and_crossed_replies_are_named(baseline):
    assert (await compared(baseline, CONFIG, server(fault=garbage, share=0.05))).verdict != "no_worse"

    def codes_only(caller, prompt):
        return crossed(caller, prompt) if "QX" in prompt.last_user_text else complete(prompt, caller.mind)

    found = await compared(baseline, CONFIG, server(fault=codes_only, share=0.25, over=11))
    assert (found.verdict, "Replies are crossed" in found.summary) == ("worse", True)


@in_virtual_time
async def test_part_of_a_pass_is_at_full_load_on_a_shared_prefix_after_cancelled_requests(baseline):
    found = await compared(baseline, CONFIG, caller := server())
    shared = [
        load for (_, it), load in zip(caller.requests, caller.loads, strict=True) if it.probe == "path_shared_prefix"
    ]
    assert (found.verdict, found.covered.load, caller.peak) == ("no_worse", 32, 32)
    assert (len(shared) >= 32, max(shared), len(caller.cancelled) >= 2) == (True, 32, True)


@in_virtual_time
async def test_a_fault_that_follows_a_cancelled_request_fails(baseline):
    def after_a_cancel(caller, prompt):
        return garbage(caller, prompt) if caller.cancelled else complete(prompt, caller.mind)

    assert (await compared(baseline, CONFIG, server(fault=after_a_cancel, share=0.5))).verdict == "worse"


@pytest.mark.parametrize("accuracy", [0.9, 0.75])
@in_virtual_time
async def test_neither_timing_nor_load_moves_a_verdict(baseline, accuracy):
    callers = [server(1, accuracy, jitter=Random(seed)) for seed in range(3)]
    found = [await compared(baseline, CONFIG, it) for it in callers[:2]]
    found.append(await compared(baseline, settings(probes=PROBES | {"concurrency": 6}), callers[2]))
    assert asked(callers[0]) == asked(callers[1])
    assert len({(it.verdict, tuple(flip.id for flip in it.lost)) for it in found}) == 1


def test_answers_count_in_the_order_of_asking():
    gate = Comparison([Slot("path_plain", was_right=True, path="path")] * 200, Limits(0.5), Random(0))
    slow, *quick = [gate.next() for _ in range(30)]
    for index in quick:
        gate.record(index, before=True, now=True)
    assert (gate.is_cleared, gate.total.trials) == (False, 0)
    gate.record(slow, before=True, now=False)
    assert (gate.is_cleared, gate.total.lost, gate.total.trials) == (True, 1, 30)


@in_virtual_time
async def test_a_seed_gives_the_same_recording_and_the_same_check_whatever_the_timing(tmp_path):
    def counting_unevenly(prompt, mind):
        reply = complete(prompt, mind)
        read = round(reply.usage.input * Random(prompt.last_user_text).uniform(1, 1.3))
        return replace(reply, usage=Usage(read, reply.usage.output))

    callers = [server(jitter=Random(seed), respond=counting_unevenly) for seed in range(4)]
    paths = [await recorded(tmp_path / f"{at}.json", CONFIG, it) for at, it in enumerate(callers[:2])]
    first, second = (load_baselines(it).models[0].levels for it in paths)
    assert first == second
    for caller in callers[2:]:
        await Check(settings(probes={"enabled": ["context", "noise", "composition"]}), caller, clock).run()
    assert (asked(callers[2]) == asked(callers[3]), callers[2].peak > 8) == (True, True)


@pytest.mark.parametrize(
    ("fields", "most"),
    [
        ({"slots": 4, "refusal": 429}, 4),
        ({"slots": 6, "refusal": 503}, 6),
        ({"slots": 1, "refusal": 429}, 1),
        ({"slots": 2}, 8),
        ({"slots": 3, "pages": {"/props": {"total_slots": 3}}}, 3),
    ],
    ids=["429", "503", "one at a time", "latency", "slots"],
)
@in_virtual_time
async def test_it_finds_what_the_server_takes_and_loses_no_question(baseline, tmp_path, fields, most):
    caller = server(**fields)
    (levels,) = {
        it.models[0].levels
        for it in map(load_baselines, [await recorded(tmp_path / "b.json", CONFIG, caller), baseline])
    }
    assert max(caller.loads[len(caller.loads) // 2 :]) <= most
    assert caller.refused < 0.05 * len(caller.requests)
    found = await compared(baseline, CONFIG, server(**fields))
    assert (found.verdict, len(levels)) == ("no_worse", 5)
    assert ["could go unseen" in it for it in found.notices] == [True] * ("pages" not in fields)
    assert found.covered.load <= most or "refusal" not in fields


@in_virtual_time
async def test_stray_refusals_and_uneven_times_do_not_lower_the_load(baseline, tmp_path):
    class Uneven(BatchingServer):
        async def ask(self, request):
            if self.in_flight and self.rng.random() < 0.03:
                raise CallError("busy", "the endpoint answered 429", status=429)
            return await super().ask(request)

        def _seconds(self, read, written):
            return self.rng.uniform(0.1, 2)

    for seed in range(3):
        caller = Uneven(Mind(accuracy=0.9, seed=0), rng=Random(seed))
        await recorded(tmp_path / f"{seed}.json", CONFIG, caller)
        assert median(caller.loads) >= 24
        caller = Uneven(Mind(accuracy=0.9, seed=0), rng=Random(seed), fault=wrong, share=0.3, over=7)
        assert (await compared(baseline, CONFIG, caller)).verdict == "worse"


@in_virtual_time
async def test_a_failed_comparison_shows_no_reply_of_the_servers_users(baseline):
    found = await compared(baseline, CONFIG, server(fault=crossed, share=0.25, live=48))
    assert (found.verdict, "Replies are crossed" in found.summary) == ("worse", True)
    assert SECRET[:12] not in found.model_dump_json()


@in_virtual_time
async def test_an_interrupted_comparison_leaves_nothing_in_flight(baseline):
    caller = server()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(compared(baseline, CONFIG, caller), 5)
    assert (caller.in_flight, len(caller.cancelled) > 8, len(asyncio.all_tasks())) == (0, True, 1)


@in_virtual_time
async def test_crossed_replies_never_launch_with_a_baseline_or_without(baseline):
    def once(caller, prompt):
        others = [it for it in caller.writing if "QX" in it.text and it.text not in prompt.last_user_text]
        if not (others and "QX" in prompt.last_user_text):
            return complete(prompt, caller.mind)
        caller.fault = None
        return others[0]

    found = await compared(baseline, CONFIG, server(fault=once, share=1))
    assert (found.verdict, "other requests" in found.summary) == ("undecided", True)
    check = Check(settings(probes={"enabled": ["path_code"]}), server(fault=crossed, share=0.25), clock, 100)
    await check.run()
    launch = check.report().launch
    assert (launch.exit_status, "RepliesCorrupted" in " ".join([launch.title, *launch.reasons])) == (1, True)


def test_a_cache_that_the_requests_in_flight_have_filled_is_a_busy_server():
    body = b'{"error":{"code":500,"message":"Context size has been exceeded.","type":"server_error"}}'
    assert read_refusal(500, body, ()).kind == "busy"
