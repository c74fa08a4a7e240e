"""A caller's path and query are its own."""

import asyncio
import logging

from aiohttp import web

from sentinel.core.live import Inspection, Target
from tests.baseline.test_baselines import edited
from tests.endpoint import CHAT, chat, eventually, firing, get, refusal, scripted, sidecar, trials
from tests.simulation import MODEL, over_http
from tests.virtual_time import in_virtual_time

TENANT = "/tenant-ab12/v1/chat/completions?api-version=x9y8"


async def test_other_probes_do_not_follow_a_callers_path():
    async with scripted() as endpoint, sidecar(endpoint.url, sampling={"rate": 0}) as running:
        for _ in range(5):
            await chat(f"http://{running.listen}", "Hello", path=TENANT)
        await eventually(lambda: trials(running, "prompt_tokens") == 5)
        before = len(endpoint.probes())
        await eventually(lambda: len(endpoint.probes()) > before + 10)
    assert {probe.path for probe in endpoint.probes()} == {CHAT}


async def test_a_callers_path_reaches_no_log_page_or_file_even_when_probes_must_take_it(tmp_path, caplog):
    def script(request):
        is_refused = request.path == CHAT or (request.probe and len(endpoint.probes()) % 7 == 0)
        return web.Response(status=404, text=f"Cannot POST {request.path}") if is_refused else None

    caplog.set_level(logging.DEBUG, "sentinel")
    files = {"state_dir": tmp_path, "observations": tmp_path / "log"}
    async with (
        scripted(script) as endpoint,
        sidecar(endpoint.url, files=files, baseline={"learn": True, "trials": 20}, sampling={"rate": 1}) as running,
    ):
        await chat(f"http://{running.listen}", "Hello", path=TENANT)
        await eventually(lambda: running.report().baselines)
        endpoint.mind.accuracy = 0
        await eventually(lambda: "AccuracyDrop" in firing(running))
        pages = await asyncio.gather(
            *(get(f"http://{running.admin}{path}") for path in ("/", "/api/status", "/metrics"))
        )
    written = "\n".join([caplog.text, *pages, *(path.read_text() for path in tmp_path.iterdir())])
    assert "/PATH/chat/completions?api-version=VALUE" in pages[1]
    assert "Cannot POST /[hidden]/v1" in pages[1]
    assert ("ab12" in written, "x9y8" in written) == (False, False)


@in_virtual_time
async def test_a_baseline_that_was_stored_with_a_masked_path_is_asked_on_a_real_one(pinned):
    stored = edited(pinned, dialect="completions", path="/PATH/completions")
    async with scripted() as endpoint, over_http(endpoint, stored, probes={"enabled": ["arithmetic"]}) as running:
        await running.wait(0.1)
    assert {probe.path for probe in endpoint.probes()} == {CHAT, "/v1/completions"}


@in_virtual_time
async def test_while_the_probe_path_is_gone_probes_take_the_busiest_route_and_then_return():
    async with (
        scripted(lambda request: refusal(404, "No") if request.path == CHAT else None) as endpoint,
        over_http(endpoint, probes={"enabled": ["arithmetic"]}) as running,
    ):
        for tenant in "abacbacda":
            running.monitor.prober.offer(Inspection("", MODEL, target=Target(MODEL, "chat", f"/{tenant}{CHAT}")))
        running.monitor.prober.offer(Inspection("", MODEL, target=Target(MODEL, "chat", f"/z{CHAT}")))
        await running.wait(1000)
        assert {probe.path for probe in endpoint.probes()} == {CHAT, f"/a{CHAT}"}
        assert [seen for seen in running.monitor.engine.recent("probe_errors", MODEL) if seen.value] == []
        endpoint.script = lambda request: None
        await running.wait(3600)
    assert endpoint.probes()[-1].path == CHAT
