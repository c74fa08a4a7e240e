"""A server with few slots, behind the real relay, in virtual time."""

import asyncio

import pytest

from sentinel.core.live import Load
from tests.endpoint import chat, eventually, scripted, sidecar, trials
from tests.simulation import MODEL, over_http
from tests.virtual_time import clock, in_virtual_time


class Server:
    """A probe takes `probe_seconds`, and a live request two."""

    def __init__(self, slots, probe_seconds):
        self._slots, self._seconds = asyncio.Semaphore(slots), probe_seconds
        self.running = self.cancelled = 0

    async def __call__(self, request):
        try:
            async with self._slots:
                self.running += bool(request.probe)
                try:
                    await asyncio.sleep(self._seconds if request.probe else 2)
                finally:
                    self.running -= bool(request.probe)
        except asyncio.CancelledError:
            self.cancelled += 1
            raise


async def wait_of_a_live_request(running):
    began = clock()
    assert (await chat(f"http://{running.listen}", "Hello"))[0] == 200
    return clock() - began - 2


@pytest.mark.parametrize(
    ("pages", "probes", "most"), [({"/props": {"total_slots": 1}}, {}, 0.2), ({}, {"slots": 1}, 0.2), ({}, {}, 1.2)],
    ids=["it says so", "the operator says so", "nobody says"],
)  # fmt: skip
@in_virtual_time
async def test_on_one_slot_a_long_probe_is_cancelled_for_a_live_request_and_scores_nothing(pages, probes, most):
    server = Server(1, 85)
    async with scripted(server) as endpoint:
        endpoint.pages = pages
        async with sidecar(endpoint.url, clock, probes=probes) as running:
            await eventually(lambda: server.running)
            assert await wait_of_a_live_request(running) < most
            assert (server.cancelled, trials(running, "probe_errors")) == (1, 0)
            assert running.monitor.budget.spent() > 0


@in_virtual_time
async def test_no_more_probes_are_cancelled_than_slots_are_needed():
    server = Server(3, 20)
    async with scripted(server) as endpoint:
        endpoint.pages["/props"] = {"total_slots": 3}
        async with sidecar(endpoint.url, clock, probes={"concurrency": 2}) as running:
            await eventually(lambda: server.running == 2)
            assert (await wait_of_a_live_request(running) < 0.1, server.cancelled) == (True, 0)
            assert max(await asyncio.gather(*(wait_of_a_live_request(running) for _ in range(2)))) < 0.2
            assert server.cancelled == 1


@in_virtual_time
async def test_a_server_that_has_run_two_requests_at_once_keeps_its_probes():
    server = Server(64, 10)
    async with scripted(server) as endpoint, over_http(endpoint, probes={"interval": 0.01}) as running:
        await eventually(lambda: server.running)
        running.monitor.sender.live_answered(MODEL, clock() - 9, clock() - 5)
        running.monitor.sender.live_answered(MODEL, clock() - 8, clock() - 6)
        running.monitor.sender.see(Load(1, 1, 1, 3))
        await running.wait(30)
        assert server.cancelled == 0


@in_virtual_time
async def test_one_slot_that_is_never_free_gets_a_trickle_of_brief_probes():
    async with scripted() as endpoint:
        probes = {"enabled": ["arithmetic", "context"], "slots": 1, "tokens_per_hour": 200_000}
        async with over_http(endpoint, probes=probes) as running:
            running.monitor.sender.see(Load(1, 1, 0, 1))
            await running.wait(1800)
    asked = [probe for probe in endpoint.probes() if probe.probe != "ping"]
    assert 10 < len(asked) <= 31
    assert max(len(probe.text) for probe in asked) < 2000
