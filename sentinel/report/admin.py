"""The admin port: metrics, health, status, and the request to stop probing."""

import asyncio
from collections.abc import Callable

from aiohttp import web
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from sentinel.core.errors import cannot_listen
from sentinel.core.settings import Address, is_loopback
from sentinel.report.document import render_json
from sentinel.report.page.render import content_policy, render_page
from sentinel.report.view import Report

DRAIN_HEADER = "X-Sentinel-Drain"
"""A web page can't send it across origins, so a browser on the same host can't be made to stop the probes."""


class Admin:
    def __init__(
        self,
        registry: CollectorRegistry,
        report: Callable[[], Report],
        ready: Callable[[], bool],
        stop_probing: Callable[[], None],
    ) -> None:
        self._registry, self._report, self._ready, self._stop_probing = registry, report, ready, stop_probing
        self._rendering = asyncio.Lock()
        app = web.Application()
        app.add_routes(
            [
                web.get("/", self._page),
                web.get("/metrics", self._metrics),
                web.get("/healthz", self._healthz),
                web.get("/readyz", self._readyz),
                web.get("/api/status", self._status),
                web.post("/api/drain", self._drain),
            ]
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    async def start(self, address: Address) -> Address:
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, *address).start()
        except OSError as error:
            await self._runner.cleanup()
            raise cannot_listen("server.admin", address, error) from None
        return Address(address.host, self._runner.addresses[0][1])

    async def close(self) -> None:
        await self._runner.cleanup()

    async def _page(self, request: web.Request) -> web.Response:
        # One at a time: the relay shares this process, and looks up host names on the same pool of threads.
        async with self._rendering:
            page = await asyncio.to_thread(render_page, self._report())
        headers = {
            "Content-Security-Policy": f"{content_policy()}; frame-ancestors 'none'",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        }
        return web.Response(text=page, content_type="text/html", headers=headers)

    async def _metrics(self, request: web.Request) -> web.Response:
        return web.Response(body=generate_latest(self._registry), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    async def _healthz(self, request: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def _readyz(self, request: web.Request) -> web.Response:
        """It never depends on the model, whose container waits for this one."""
        return web.Response(text="ready\n") if self._ready() else web.Response(status=503, text="not ready\n")

    async def _status(self, request: web.Request) -> web.Response:
        return web.Response(text=render_json(self._report()), content_type="application/json")

    async def _drain(self, request: web.Request) -> web.Response:
        if not is_loopback(request.remote or "") or DRAIN_HEADER not in request.headers:
            return web.Response(status=403, text="run `sentinel drain` on the same host\n")
        self._stop_probing()
        return web.Response(text="probes have stopped; requests are still relayed\n")
