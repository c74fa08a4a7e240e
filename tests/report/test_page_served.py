import asyncio

import aiohttp

from sentinel.core.settings import Address
from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from sentinel.relay.admin import AdminPages
from sentinel.report.page.render import render_page
from tests.endpoint import get, scripted, sidecar
from tests.processes import SENTINEL
from tests.report.test_page import report, result


async def test_the_admin_port_serves_the_current_page_under_a_strict_policy():
    async with scripted() as endpoint, sidecar(endpoint.url) as running, aiohttp.ClientSession() as session:
        for view in (report(result()), report(result(state="firing"))):
            running.run.report = lambda view=view: view
            async with session.get(f"http://{running.admin}/") as response:
                assert await response.text() == render_page(view)
                assert response.headers["Content-Type"] == "text/html; charset=utf-8"
                assert response.headers["Content-Security-Policy"].startswith("default-src 'none';")
                assert response.headers["Cache-Control"] == "no-store"


async def test_check_writes_the_page_with_the_evidence_for_a_crossed_limit(tmp_path):
    async with SimulatedServer(Mind(faults={"composition"})) as model:
        flags = ["--upstream", model.url, "--probes", "composition", "--seed", "1", "--html", tmp_path / "page.html"]
        process = await asyncio.create_subprocess_exec(*SENTINEL, "check", *flags)
        assert await process.wait() == 1
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<title>Don&#39;t launch: CompositionRatioHigh is crossed" in page
    assert 'id="alert-CompositionRatioHigh"' in page
    assert f"{model.url}/v1/chat/completions" in page


async def test_the_runbook_is_still_served_while_the_monitor_is_down():
    async def down(path, query):
        return None

    admin = AdminPages(down, lambda is_up: b"", lambda: None)
    address = await admin.start(Address("127.0.0.1", 0))
    try:
        assert "### SentinelMonitorDown" in await get(f"http://{address}/runbook")
        assert "The monitor is down" in await get(f"http://{address}/?model=m")
    finally:
        await admin.close()
