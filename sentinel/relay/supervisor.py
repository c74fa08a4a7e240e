"""Keeps a monitor running: starts it, ends it when it is frozen, and starts it again."""

import asyncio
import logging
import socket
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from time import monotonic
from typing import Any

from sentinel.core.cancel import stop_task
from sentinel.core.errors import InputError
from sentinel.core.settings import Settings
from sentinel.relay.link import PATIENCE, Link
from sentinel.relay.pipe import ConfigFile, Pipe, Start

log = logging.getLogger(__name__)

StartMonitor = Callable[[socket.socket], Coroutine[Any, Any, str]]
"""Runs a monitor on this end of the pipe, and says how it ended. Cancelling it ends the monitor at once."""

FROZEN_AFTER = 60.0
"""How long the monitor may be frozen. It is then killed, and started again."""
FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 30.0
"""The first and the longest wait before a monitor is started again. It doubles while the monitor keeps dying."""
_STEADY_AFTER = 120.0
"""A monitor that has run this long earns its successor the shortest back-off again."""
_LAST_BATCHES, _LAST_SAVE = 2.0, 8.0


class Supervisor:
    def __init__(self, settings: Settings, config: ConfigFile | None, link: Link, launch: StartMonitor) -> None:
        self.restarts = 0
        self.frozen_after = FROZEN_AFTER
        self.opened = asyncio.Event()
        """Set it once the ports are open."""
        self._settings, self._config, self._link, self._launch = settings, config, link, launch
        self._tried = asyncio.Event()
        self._refusal: InputError | None = None
        self._running: asyncio.Task[None] | None = None

    async def start(self, patience: float | None) -> None:
        """Wait to see how the first monitor fares. Raises InputError if it refuses the settings or a file."""
        self._running = asyncio.create_task(self._run())
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self._tried.wait()
        if self._refusal:
            raise self._refusal

    async def stop(self) -> None:
        """Hand the monitor the last requests, and let it save."""
        link = self._link
        # First with their bodies, and then what is left only to be counted.
        for _ in range(2):
            deadline = monotonic() + _LAST_BATCHES
            while link.is_up and link.has_backlog and monotonic() < deadline:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            link.shed()
        if link.is_up and self.opened.is_set():
            await link.finish(_LAST_SAVE)
        await stop_task(self._running)

    async def _run(self) -> None:
        backoff = FIRST_BACKOFF
        while True:
            began = monotonic()
            try:
                ending = await self._run_one()
            except InputError as error:
                if not (self._tried.is_set() or self.opened.is_set()):
                    self._refusal = error
                    return
                ending = f"can't start: {error}"
            except Exception as error:
                ending = f"can't be run: {error.strerror if isinstance(error, OSError) else type(error).__name__}"
            finally:
                self._tried.set()
            if monotonic() - began > _STEADY_AFTER:
                backoff = FIRST_BACKOFF
            log.error("The monitor %s. Requests are still relayed, and it starts again in %g s.", ending, backoff)
            await asyncio.sleep(backoff)
            backoff = min(2 * backoff, LONGEST_BACKOFF)
            self.restarts += 1

    async def _run_one(self) -> str:
        """Return how the monitor ended."""
        async with AsyncExitStack() as stack:
            # Each end has one owner, which closes it: the pipe here, and the launch.
            ours, theirs = socket.socketpair()
            pipe = await Pipe.open(ours)
            stack.callback(pipe.close)
            start = Start(self._settings, self._config, self._link.kept, not self.restarts)
            monitor = asyncio.create_task(self._launch(theirs))
            talking = asyncio.create_task(self._link.talk(pipe, start, self._tried.set, self.opened))
            for task in (monitor, talking):
                stack.push_async_callback(stop_task, task)
            silence = 0.0
            while not (monitor.done() or talking.done()):
                before, silence = silence, self._link.silence()
                if before < PATIENCE <= silence and self.opened.is_set():
                    log.warning("The monitor has given no answer for %g s. Requests are still relayed.", PATIENCE)
                if silence > self.frozen_after:
                    return f"gave no answer for {self.frozen_after:g} s, and was killed"
                await asyncio.wait([monitor, talking], timeout=1.0, return_when=asyncio.FIRST_COMPLETED)
            if talking.done():
                talking.result()
            await asyncio.wait([monitor], timeout=_LAST_SAVE)
            return monitor.result() if monitor.done() else "closed its pipe, and was killed"
