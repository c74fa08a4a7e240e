"""The admin port. The relay answers for health and draining, and passes the rest on to the monitor."""

from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from sentinel.core.errors import cannot_listen
from sentinel.core.settings import Address, is_loopback
from sentinel.relay.pipe import Page
from sentinel.relay.proxy.hosts import HostCheck
from sentinel.store.runbook import RUNBOOK_ROUTE, runbook_path

DRAIN_HEADER = "X-Sentinel-Drain"
"""A web page can't send it across origins, so a browser on the same host can't be made to stop the probes."""

_DOWN = "The monitor is down, so nothing is being measured. Requests are still relayed. Sentinel's log says why.\n"
_UNFAMILIAR_HOST = (
    "Sentinel's admin port is on loopback, so it answers only to localhost or an IP address. Any other name could be "
    "a web page's own. Use one of those in the URL, or have your proxy send `Host: localhost`. To serve it under "
    "other names, set server.admin to an address that isn't loopback.\n"
)


class AdminPages:
    _hosts: HostCheck

    def __init__(
        self,
        ask_monitor: Callable[[str, str], Awaitable[Page | None]],
        own_metrics: Callable[[bool], bytes],
        drain: Callable[[], None],
        is_ejected: Callable[[], bool] = lambda: False,
    ) -> None:
        """`own_metrics` is told whether the monitor has answered."""
        self.ready, self._is_ejected = False, is_ejected
        self._ask_monitor, self._own_metrics, self._on_drain = ask_monitor, own_metrics, drain
        app = web.Application(middlewares=[self._check_host])
        app.add_routes(
            [
                web.get("/metrics", self._metrics),
                web.get("/healthz", self._healthz),
                web.get("/readyz", self._readyz),
                web.post("/api/drain", self._drain),
                web.get("/{path:.*}", self._pass_on),
            ]
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    async def start(self, address: Address) -> Address:
        self._hosts = HostCheck(address)
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, *address).start()
        except OSError as error:
            await self._runner.cleanup()
            raise cannot_listen("server.admin", address, error) from None
        return Address(address.host, self._runner.addresses[0][1])

    async def close(self) -> None:
        await self._runner.cleanup()

    @web.middleware
    async def _check_host(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if self._hosts.is_unfamiliar(request.headers.get("Host", "")):
            return web.Response(status=403, text=_UNFAMILIAR_HOST)
        return await handler(request)

    async def _pass_on(self, request: web.Request) -> web.StreamResponse:
        page = await self._ask_monitor(request.path, request.rel_url.raw_query_string)
        if page is None and request.path == RUNBOOK_ROUTE:
            # The alert for a monitor that is down links here. Rendering would hold up live traffic.
            return web.FileResponse(runbook_path(), headers={"Content-Type": "text/plain; charset=utf-8"})
        if page is None:
            return web.Response(status=503, text=_DOWN)
        return web.Response(status=page.status, headers=page.headers, body=page.body)

    async def _metrics(self, request: web.Request) -> web.Response:
        page = await self._ask_monitor(request.path, "")
        theirs = page.body if page and page.status == 200 else None
        body = (theirs or b"") + self._own_metrics(theirs is not None)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    async def _healthz(self, request: web.Request) -> web.Response:
        """It never depends on the monitor, since a restart of the container breaks every stream."""
        return web.Response(text="ok\n")

    async def _readyz(self, request: web.Request) -> web.Response:
        """Only an ejection makes it depend on the model."""
        if self._is_ejected():
            return web.Response(status=503, text="ejected: this pod pages. The status page says why\n")
        return web.Response(text="ready\n") if self.ready else web.Response(status=503, text="not ready\n")

    async def _drain(self, request: web.Request) -> web.Response:
        if not is_loopback(request.remote or "") or DRAIN_HEADER not in request.headers:
            return web.Response(status=403, text="run `sentinel drain` on the same host\n")
        self._on_drain()
        return web.Response(text="probes have stopped; requests are still relayed\n")
