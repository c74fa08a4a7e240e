"""What happens to an exchange after its client has the reply."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from time import monotonic, thread_time

from sentinel.core.live import Exchange, Inspection
from sentinel.core.observation import OTHER, UNKNOWN, Observation
from sentinel.proxy.copies import CHUNK_OVERHEAD
from sentinel.telemetry.guard import Guard
from sentinel.telemetry.live import LiveMetrics
from sentinel.telemetry.tracing import Tracing
from sentinel.traffic.inspector import Inspector

MAX_QUEUED = 4096
MAX_QUEUED_BYTES = 64 << 20
LOOP_BYTES = 32 << 10
"""A larger exchange is inspected on the worker thread, as is a compressed one, whose size is unknown."""
SLOW_BATCH = 0.01
"""A small exchange can still be costly to check. After a batch that took this much CPU, all go to the worker."""

_WARY_SECONDS = 3.0
_BATCH_DELAY = 0.01
_BATCH_SECONDS = 0.004
_UNREAD = Inspection(OTHER, UNKNOWN, unobserved="failure")


class LivePipeline:
    """Every method, and both callbacks, run on the event loop."""

    def __init__(
        self,
        inspector: Inspector,
        metrics: LiveMetrics,
        tracing: Tracing,
        guard: Guard,
        observe: Callable[[Observation], object],
        offer: Callable[[Inspection], object],
        *,
        max_queued: int = MAX_QUEUED,
        max_queued_bytes: int = MAX_QUEUED_BYTES,
    ) -> None:
        self._inspector = inspector
        self._metrics = metrics
        self._tracing = tracing
        self._guard = guard
        self._observe = observe
        self._offer = offer
        self._free_places = max_queued
        self._free_bytes = max_queued_bytes
        self._small: deque[tuple[Exchange, int]] = deque()
        self._large: set[asyncio.Future[Inspection]] = set()
        self._batch: asyncio.Handle | None = None
        self._wary_until = 0.0
        self._worker = ThreadPoolExecutor(1, "sentinel-inspect")

    def submit(self, exchange: Exchange) -> None:
        """Queue an exchange; with no room, count it unread."""
        size = _size(exchange)
        if not self._free_places or size > self._free_bytes:
            self._guard.run("metrics", self._metrics.record, exchange, self._glance(exchange))
            return
        if size > LOOP_BYTES or (size and (exchange.request_encoding or exchange.reply_encoding)):
            self._send_to_worker(exchange, size)
        else:
            self._small.append((exchange, size))
            if self._batch is None:
                self._batch = asyncio.get_running_loop().call_later(_BATCH_DELAY, self._run_batch)
        self._free_places -= 1
        self._free_bytes -= size

    async def flush(self) -> None:
        """Return once all that was submitted has been dealt with."""
        while self._small or self._large:  # noqa: ASYNC110
            await asyncio.sleep(_BATCH_DELAY / 2)

    async def close(self, seconds: float = 2.0) -> None:
        """Call it after the proxy has drained. What can't be inspected in `seconds` is counted unread."""
        try:
            await asyncio.wait_for(self.flush(), seconds)
        except TimeoutError:
            for inspecting in self._large:
                inspecting.cancel()
            await self.flush()
        finally:
            self._worker.shutdown(wait=False, cancel_futures=True)

    def _run_batch(self) -> None:
        now, cpu = monotonic(), thread_time()
        while self._small and monotonic() < now + _BATCH_SECONDS:
            exchange, size = self._small.popleft()
            if now < self._wary_until:
                self._send_to_worker(exchange, size)
            else:
                self._publish(exchange, size, self._inspect(exchange))
        if thread_time() - cpu > SLOW_BATCH:
            self._wary_until = monotonic() + _WARY_SECONDS
        self._batch = asyncio.get_running_loop().call_soon(self._run_batch) if self._small else None

    def _send_to_worker(self, exchange: Exchange, size: int) -> None:
        inspecting = asyncio.get_running_loop().run_in_executor(self._worker, self._inspect, exchange)
        inspecting.add_done_callback(partial(self._large_done, exchange, size))
        self._large.add(inspecting)

    def _large_done(self, exchange: Exchange, size: int, inspecting: asyncio.Future[Inspection]) -> None:
        self._large.remove(inspecting)
        self._publish(exchange, size, self._glance(exchange) if inspecting.cancelled() else inspecting.result())

    def _inspect(self, exchange: Exchange) -> Inspection:
        inspection = self._guard.run("inspect", self._inspector.inspect, exchange)
        return inspection or self._glance(exchange)._replace(unobserved="failure")

    def _glance(self, exchange: Exchange) -> Inspection:
        return self._guard.run("glance", self._inspector.glance, exchange) or _UNREAD

    def _publish(self, exchange: Exchange, size: int, inspection: Inspection) -> None:
        self._free_places += 1
        self._free_bytes += size
        run = self._guard.run
        run("metrics", self._metrics.record, exchange, inspection)
        span = run("tracing", self._tracing.request, exchange, inspection) if self._tracing.enabled else None
        for observation in inspection.observations:
            run("observe", self._observe, observation)
        if inspection.sample:
            inspection = inspection._replace(sample=replace(inspection.sample, trace=span))
        if inspection.target or inspection.sample:
            run("offer", self._offer, inspection)


def _size(exchange: Exchange) -> int:
    reply = exchange.reply or ()
    return len(exchange.request or b"") + sum(map(len, reply)) + CHUNK_OVERHEAD * len(reply)
