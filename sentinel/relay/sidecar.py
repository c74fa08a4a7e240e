"""A running Sentinel: the two ports, and a monitor behind them."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from typing import Self

from sentinel.core.settings import Address, Settings
from sentinel.relay.admin import AdminPages
from sentinel.relay.link import Link
from sentinel.relay.pipe import ConfigFile
from sentinel.relay.proxy.copies import CopyBudget
from sentinel.relay.proxy.server import Proxy
from sentinel.relay.supervisor import StartMonitor, Supervisor
from sentinel.store.lock import IN_USE, FolderLock
from sentinel.telemetry.relay import RelayCounts, relay_metrics

log = logging.getLogger(__name__)

_START_PATIENCE = 10.0
"""Under `files.on_error: relay`, how long the ports stay closed for a monitor that is slow to start."""
_LOCK_PATIENCE = 2.0


class Sidecar:
    """Runs while it is entered. Entering raises InputError for a bad file or a port in use; leaving drains."""

    admin: Address

    def __init__(
        self,
        settings: Settings,
        launch: StartMonitor,
        config: ConfigFile | None = None,
        *,
        monitor_pid: Callable[[], int | None] = lambda: None,
        lines_dropped: Callable[[], int] = lambda: 0,
    ) -> None:
        self.listen: Address | None = None
        self._settings, self._monitor_pid, self._lines_dropped = settings, monitor_pid, lines_dropped
        copies = CopyBudget()
        self.link = Link(copies, lambda: self._proxy.load())
        self.supervisor = Supervisor(settings, config, self.link, launch)
        self._proxy: Proxy = Proxy(
            settings.upstream,
            self.link.submit,
            self._failed,
            budget=copies,
            max_connections=settings.server.max_connections,
            slice_header=settings.traffic.slice_header,
            is_ejected=self.link.is_ejected,
        )
        self._admin = AdminPages(self.link.get, self._metrics, self.drain, self.link.is_ejected)
        self._stack = contextlib.AsyncExitStack()

    async def __aenter__(self) -> Self:
        """What is started last stops first."""
        settings, server = self._settings, self._settings.server
        async with contextlib.AsyncExitStack() as stack:
            if folder := settings.files.state_dir:
                # The relay holds the lock, so that nobody can take the folder between two monitors.
                lock = stack.enter_context(contextlib.closing(FolderLock(folder)))
                if not await asyncio.to_thread(lock.claim, _LOCK_PATIENCE):
                    self.link.kept[IN_USE] = b""
            stack.push_async_callback(self.supervisor.stop)
            await self.supervisor.start(None if settings.files.on_error == "stop" else _START_PATIENCE)
            self.admin = await self._admin.start(server.admin)
            stack.push_async_callback(self._admin.close)
            if server.listen:
                self.listen = await self._proxy.start(server.listen)
                stack.push_async_callback(self._proxy.drain, server.drain_timeout)
            self._stack = stack.pop_all()
        self._admin.ready = True
        self.supervisor.opened.set()
        doing = f"relaying http://{self.listen} to" if self.listen else "relaying nothing, and probing"
        log.info("%s %s; status page at http://%s/", doing, settings.upstream.url, self.admin)
        if settings.withholds_text_by_default:
            log.info(
                "the endpoint isn't on loopback, so sampling.content defaults to shape and probes borrow no user's "
                "text; set sampling.content: text if the probes' key belongs to the same account as the callers'"
            )
        return self

    async def __aexit__(self, *_: object) -> None:
        self._admin.ready = self.link.probing = False
        await self._stack.aclose()

    def drain(self) -> None:
        """Stop probes for good: the model is about to stop, and its refusals would read as errors."""
        self.link.probing = False
        if self.listen:
            self._proxy.end_keep_alive()

    def reload(self) -> None:
        self.link.reload = True

    def _failed(self, stage: str, error: Exception) -> None:
        self.link.uncounted += stage == "exchange"
        self._proxy.log.note(f"The relay failed in its {stage} stage: {type(error).__name__}. The request is unharmed.")

    def _metrics(self, monitor_up: bool) -> bytes:
        counts = RelayCounts(
            monitor_up=monitor_up,
            restarts=self.supervisor.restarts,
            in_flight=self._proxy.inflight,
            uncounted=self.link.uncounted,
            refused=self._proxy.refused,
            lines_dropped=self._lines_dropped(),
        )
        return relay_metrics(counts, self._monitor_pid())
