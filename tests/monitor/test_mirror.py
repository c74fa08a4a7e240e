"""`run --mirror` in virtual time."""

import asyncio
import contextlib
import json
from random import Random

import pytest

from sentinel.client.endpoint import CallError
from sentinel.demo.mind import Mind
from sentinel.report.page.render import render_page
from sentinel.wire.catalogue import DIALECTS
from tests import shop
from tests.shop import Clerk
from tests.simulation import NO_PATHS, Simulation, saved_baseline, settings
from tests.traffic.exchanges import chat
from tests.virtual_time import clock, in_virtual_time

HOUR = 3600


def answered(body, caller):
    reply = caller.respond(DIALECTS["chat"].read_request(body), Mind())
    return chat("", reply.text, calls=[it[:2] for it in reply.tool_calls], usage=reply.usage, **body)


@contextlib.asynccontextmanager
async def mirroring(candidate, reference=None, draw=shop.request, edit=lambda it: it, pinned=None, **sections):
    config = settings(**{"mirror": {"url": "http://127.0.0.1:2"}} | sections)
    running, rng = Simulation(config, (reference or Clerk()).caller()), Random(0)
    running.monitor.mirror_to(candidate)
    running.monitor.pin(pinned)
    running.state = lambda: "".join(it.labels["state"] for it in running.samples("sentinel_mirror_state"))
    running.reaches = lambda state, seconds=HOUR: running.until(lambda: running.state() == state, seconds)

    async def send():
        while True:
            running.monitor.live.take(edit(answered(draw(rng), running.caller))._replace(started=clock() - 2))
            await asyncio.sleep(5)

    running.traffic = asyncio.create_task(send())
    async with running:
        try:
            yield running
        finally:
            running.traffic.cancel()


def mirrored(caller):
    return [request for _, request in caller.requests if request.body]


@in_virtual_time
async def test_a_verdict_forms_and_follows_the_candidate_and_lapses_with_the_traffic():
    clerk = Clerk(style=1)
    async with mirroring(clerk.caller()) as running:
        assert await running.reaches("running", 60) is not None
        assert await running.reaches("no_worse")
        assert running.monitor.report().mirror.title.startswith("Launch: no worse")
        assert 50 < running.monitor.report().mirror.requests.compared <= running.monitor.report().mirror.requests.total
        clerk.changes = 0.25
        assert await running.reaches("worse", 2 * HOUR)
        counts = {
            (it.labels["reference"], it.labels["candidate"]): it.value
            for it in running.samples("sentinel_mirror_requests_total")
        }
        assert counts["agrees", "differs"] >= 12
        assert counts["differs", "agrees"] == 0
        clerk.changes = 0
        assert await running.reaches("no_worse", 3 * HOUR)
        running.traffic.cancel()
        assert await running.reaches("idle", 1.2 * HOUR)
        assert running.paged() == []


@in_virtual_time
async def test_a_fault_in_long_requests_is_named():
    def draw(rng):
        return shop.request(rng, tokens=9000 * (rng.random() < 0.2))

    probes = {"tokens_per_hour": 4_000_000, "enabled": []}
    async with mirroring(Clerk(changes=0.25, past=8000).caller(), draw=draw, probes=probes) as running:
        assert await running.until(lambda: running.monitor.report().mirror.decided, 2 * HOUR)
        assert running.monitor.report().mirror.title.endswith("on requests over 8,000 tokens")


@pytest.mark.parametrize("is_shown", [False, True])
@in_virtual_time
async def test_users_text_reaches_the_page_only_if_that_is_asked_for(is_shown, caplog):
    async with mirroring(Clerk(changes=1).caller(), sampling={"text_in_evidence": is_shown}) as running:
        assert await running.reaches("worse")
        report = running.monitor.report()
        saved = json.dumps([running.monitor.dump(), running.monitor.engine.dump()]) + caplog.text
        metrics = str([it.samples for it in running.registry.collect()])
    for private in ("refund.amount", "It came broken", "You serve the customers"):
        assert (private in render_page(report), private in report.to_json()) == (is_shown, is_shown)
        assert private not in metrics + saved * (not is_shown)
    assert "the reference differs from itself in 0" in render_page(report)


@pytest.mark.parametrize(
    ("edit", "fields", "sampling"),
    [
        ({"skip": True}, {}, {}),
        ({"unknown_header": "openai-project"}, {}, {}),
        ({"ending": "client_left"}, {}, {}),
        ({}, {"no-log": True}, {}),
        ({}, {"metadata": {"turn_off_message_logging": True}}, {}),
        ({}, {"provider": {"zdr": True}}, {}),
        ({}, {"unheard_of": 1}, {}),
        ({}, {"store": True}, {}),
        ({}, {"web_search_options": {}}, {}),
        ({}, {}, {"content": "shape"}),
        ({}, {}, {"rate": 0}),
    ],
)
@in_virtual_time
async def test_every_opt_out_holds(edit, fields, sampling):
    candidate = Clerk().caller()
    terms = {"draw": lambda rng: shop.request(rng, **fields), "edit": lambda it: it._replace(**edit)}
    async with mirroring(candidate, **terms, sampling=sampling, probes={"enabled": []}) as running:
        await running.wait(300)
        assert (candidate.requests, running.caller.requests, running.state()) == ([], [], "idle")


@in_virtual_time
async def test_it_stays_within_its_share_of_the_budget_and_stops_when_paused():
    candidate = Clerk().caller()
    async with mirroring(candidate, draw=lambda rng: shop.request(rng, tokens=3000)) as running:
        await running.wait(HOUR - 10)
        spent = {it.labels["probe"] == "requests": 0 for it in running.samples("sentinel_probe_tokens_total")}
        for it in running.samples("sentinel_probe_tokens_total"):
            spent[it.labels["probe"] == "requests"] += it.value
        assert 90_000 < spent[True] < 110_000
        assert 2 * candidate.tokens == spent[True]
        assert sum(spent.values()) <= 200_000
        assert "waits for room in the budget" in running.monitor.report().mirror.reasons[0]
        running.monitor.prober.set_paused(True)
        before = len(candidate.requests)
        await running.wait(HOUR)
        assert (len(candidate.requests), running.state()) == (before, "paused")


@pytest.mark.parametrize("seconds", [0, 300])
@in_virtual_time
async def test_a_candidate_that_is_down_or_hangs_is_no_pass_and_delays_no_page(seconds):
    candidate, probes = Clerk().caller(), NO_PATHS | {"enabled": ["arithmetic"]}
    pinned, ask = await saved_baseline(settings(probes=probes), Clerk().caller()), candidate.ask

    async def fail(request):
        await asyncio.sleep(seconds)
        raise CallError("timeout" if seconds else "unreachable", "check upstream.url")

    async with mirroring(candidate, pinned=pinned, probes=probes) as running:
        assert await running.reaches("no_worse")
        candidate.ask, asked = fail, len(mirrored(running.caller))
        assert await running.reaches("unanswered")
        assert "check mirror.url" in running.monitor.report().mirror.reasons[0]
        running.caller.mind.faults.add("arithmetic")
        assert await running.until(running.paged, 600)
        assert len(mirrored(running.caller)) <= asked + 1
        assert "ProbeErrorsHigh" not in running.firing()
        candidate.ask = ask
        assert await running.reaches("no_worse", 3 * HOUR)
