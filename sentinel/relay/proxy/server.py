"""The proxy port: it accepts requests, counts those in flight and hands each on when it has ended."""

import asyncio
import sys
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from itertools import islice

from aiohttp import web

from sentinel.core.errors import cannot_listen
from sentinel.core.live import Exchange, Load
from sentinel.core.observation import Clock
from sentinel.core.settings import Address, Upstream
from sentinel.relay.proxy.client import CLOSE
from sentinel.relay.proxy.connections import LEAST_READ, Connection, Connections
from sentinel.relay.proxy.copies import CopyBudget
from sentinel.relay.proxy.endpoint import MAX_HEADERS, MAX_LINE_BYTES, UpstreamClient
from sentinel.relay.proxy.failures import QuietLog
from sentinel.relay.proxy.harmless import HarmlessHeaders
from sentinel.relay.proxy.record import Record
from sentinel.relay.proxy.relay import Relay
from sentinel.wire.catalogue import recognise

_BACKLOG = 4096
_POLL = 0.01
_ABORT_TIMEOUT = 1.0
_WATCHED = 256


class Proxy:
    """`on_exchange` is called on the event loop after every request. What it raises goes to `on_failure`."""

    _relay: Relay
    _server: web.Server

    def __init__(
        self,
        upstream: Upstream,
        on_exchange: Callable[[Exchange], None],
        on_failure: Callable[[str, Exception], None],
        *,
        clock: Clock = time.time,
        budget: CopyBudget | None = None,
        max_connections: int = sys.maxsize,
        slice_header: str | None = None,
        is_ejected: Callable[[], bool] = lambda: False,
    ) -> None:
        self.inflight = self._arrivals = 0
        self._generating: dict[Record, None] = {}
        self.log = QuietLog()
        self._connections = Connections(max_connections, self.log)
        self.refused = self._connections.refused
        self._upstream = upstream
        self._on_exchange = on_exchange
        self._on_failure = on_failure
        self._clock = clock
        self._slice_header, self._is_ejected = slice_header, is_ejected
        self._harmless = HarmlessHeaders(upstream)
        self._budget = budget or CopyBudget()
        self._listener: asyncio.Server | None = None
        self._resources = AsyncExitStack()

    async def start(self, address: Address) -> Address:
        """Return the address that was bound. Raises InputError for a port in use or a bad `ca_file`."""
        endpoint = UpstreamClient(self._upstream, address)
        self._resources.push_async_callback(endpoint.close)
        self._relay = Relay(endpoint, self._connections, self.log, self._is_ejected)
        self._server = web.Server(
            self._handle,
            handler_cancellation=True,
            auto_decompress=False,
            access_log=None,
            logger=self.log,
            read_bufsize=LEAST_READ // 2,
            max_line_size=MAX_LINE_BYTES,
            max_field_size=MAX_LINE_BYTES,
            max_headers=MAX_HEADERS,
        )
        try:
            self._listener = await asyncio.get_running_loop().create_server(
                lambda: Connection(self._server(), self._connections), *address, backlog=_BACKLOG
            )
        except OSError as error:
            await self._resources.aclose()
            raise cannot_listen("server.listen", address, error) from None
        return Address(address.host, self._listener.sockets[0].getsockname()[1])

    def load(self) -> Load:
        """Only the oldest requests are looked into, which bounds its cost."""
        watched = list(islice(self._generating, _WATCHED))
        waiting = sum(not record.chunks for record in watched)
        chunks = sum(record.chunks for record in watched if record.status == 200)
        return Load(self.inflight, len(self._generating), waiting, self._arrivals, chunks)

    def end_keep_alive(self) -> None:
        """Ask each caller, with its next reply, to reconnect: a Service then sends it to another pod."""
        self._relay.keep_alive = False

    async def drain(self, timeout: float) -> None:  # noqa: ASYNC109
        """Accept no more connections, give requests in flight `timeout` seconds to finish, and break the rest."""
        if self._listener is None:
            return
        self._listener.close()
        self.end_keep_alive()
        deadline = time.monotonic() + timeout
        # aiohttp's own shutdown stops reading at once, which would cut every upload short.
        await _until(lambda: not self.inflight, deadline)
        transports = [connection.transport for connection in self._server.connections if connection.transport]
        for transport in transports:
            transport.close()
        # A slow client may still have the end of its reply in a write buffer.
        await _until(lambda: not self._server.connections, deadline)
        for transport in transports:
            if transport.get_write_buffer_size():
                transport.abort()
        await _until(lambda: not self.inflight, time.monotonic() + _ABORT_TIMEOUT)
        await self._resources.aclose()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        target = _target(request)
        observed = self._is_observed(request.method, target)
        record = Record(self._budget, observed, self._clock())
        self.inflight += 1
        if observed:
            self._arrivals += 1
            self._generating[record] = None
        try:
            return await self._relay.carry(request, target, record)
        except ConnectionError:
            return CLOSE
        finally:
            self.inflight -= 1
            load = len(self._generating)
            self._generating.pop(record, None)
            try:
                self._on_exchange(record.close(request, target, self._slice_header, self._harmless, load))
            except Exception as error:
                self._failed("exchange", error)

    def _is_observed(self, method: str, target: str) -> bool:
        try:
            return method == "POST" and recognise(target) is not None
        except Exception as error:
            self._failed("recognise", error)
            return False

    def _failed(self, stage: str, error: Exception) -> None:
        # Run apart from the request, so that not even this callback can fail it.
        asyncio.get_running_loop().call_soon(self._on_failure, stage, error)


def _target(request: web.BaseRequest) -> str:
    """Of a whole URL, as sent to a forward proxy, only the path and query count."""
    target = request.raw_path
    if target.startswith("/") or "://" not in target:
        return target
    return request.rel_url.raw_path_qs or "/"


async def _until(done: Callable[[], bool], deadline: float) -> None:
    while not done() and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(_POLL)
