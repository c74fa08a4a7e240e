"""A running Sentinel: the relay, the monitor, the admin port and the operator's files."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from random import Random
from typing import Self

from sentinel.alerting.baseline import BaselineFile
from sentinel.app.live import LivePipeline
from sentinel.app.monitor import Monitor
from sentinel.app.persistence import Persistence
from sentinel.app.probing import open_endpoint
from sentinel.app.reloads import Reloader, Source
from sentinel.core.observation import Clock
from sentinel.core.settings import Address, Settings
from sentinel.proxy.server import Proxy
from sentinel.report.admin import Admin
from sentinel.report.view import Report
from sentinel.store.documents import load_json_model
from sentinel.store.rules import default_rules_path, load_rules
from sentinel.store.tasks import load_tasks
from sentinel.telemetry.health import HealthMetrics
from sentinel.telemetry.live import LiveMetrics
from sentinel.telemetry.registry import new_registry
from sentinel.traffic.inspector import Inspector

log = logging.getLogger(__name__)

_TICK = 0.5
_HOURS_A_MONTH = 31 * 24
_LAST_SAVE_TIMEOUT = 5.0


class Sidecar:
    """Runs while it is entered. Entering raises InputError for a bad file or a port in use; leaving drains."""

    listen: Address
    admin: Address
    monitor: Monitor
    reloader: Reloader

    def __init__(self, settings: Settings, config: Source[Settings] | None = None, clock: Clock = time.time) -> None:
        self._settings, self._config, self._clock = settings, config, clock
        self._ready = False
        self._probing: asyncio.Task[None] | None = None
        self._stack = contextlib.AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            await self._start(stack)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._ready = False
        await self._stack.aclose()

    def stop_probing(self) -> None:
        """For good: the model is about to stop, and its refusals would read as errors."""
        if self._probing:
            self._probing.cancel()

    def report(self) -> Report:
        return self.monitor.report([*self.reloader.errors.values(), *self._persistence.errors.values()])

    async def _start(self, stack: contextlib.AsyncExitStack) -> None:
        """What is started last stops first."""
        settings, clock, registry = self._settings, self._clock, new_registry()
        rules = Source("rules", settings.files.rules or default_rules_path(), load_rules)
        endpoint = open_endpoint(settings, clock)
        stack.push_async_callback(endpoint.aclose)
        monitor = self.monitor = Monitor(settings, rules.content, endpoint, registry, clock, lambda: proxy.inflight)
        stack.push_async_callback(monitor.tracing.close)
        health = HealthMetrics(registry)
        self._persistence = Persistence(settings.files, monitor, health, clock)
        stack.callback(self._persistence.close)
        self.reloader = Reloader(health)
        self.reloader.follow(rules, monitor.set_rules)
        self._load_files()
        if monitor.prober.families:
            # Loading the tokenizer holds the interpreter for a tenth of a second, so it comes before any request.
            monitor.count_tokens("")

        guard, metrics = monitor.guard, LiveMetrics(registry)
        inspector = Inspector(settings.sampling, Random(settings.probes.seed), guard.failed)
        live = LivePipeline(inspector, metrics, monitor.tracing, guard, monitor.observe, monitor.shadow.offer)
        proxy: Proxy = Proxy(settings.upstream, live.submit, guard.failed, clock=clock)
        metrics.watch_inflight(lambda: proxy.inflight)

        def drain() -> None:
            self.stop_probing()
            proxy.end_keep_alive()

        admin = Admin(registry, self.report, lambda: self._ready, drain)

        self.admin = await admin.start(settings.server.admin)
        stack.push_async_callback(admin.close)
        self.listen = await proxy.start(settings.server.listen)
        stack.push_async_callback(self._save_last)
        for stage, work in (("tick", self._tick), ("reload", self.reloader.poll), ("save", self._persistence.save)):
            stack.push_async_callback(_cancel, asyncio.create_task(self._repeat(stage, work)))
        stack.push_async_callback(live.close)
        stack.push_async_callback(proxy.drain, settings.server.drain_timeout)
        self._probing = asyncio.create_task(monitor.shadow.run())
        stack.push_async_callback(_cancel, self._probing)
        self._ready = True
        self._introduce()

    def _load_files(self) -> None:
        files, monitor = self._settings.files, self.monitor
        tasks = Source("tasks", files.tasks, load_tasks) if files.tasks else None
        load_baseline = partial(load_json_model, model=BaselineFile)
        baseline = Source("baseline", files.baseline, load_baseline) if files.baseline else None
        self._persistence.restore()
        monitor.prober.set_tasks(tasks.content if tasks else ())
        monitor.pin(baseline.content if baseline else None)
        self.reloader.follow(tasks, monitor.prober.set_tasks)
        self.reloader.follow(baseline, monitor.pin)
        self.reloader.follow(self._config, self._reconfigure)

    def _reconfigure(self, settings: Settings) -> None:
        self.monitor.shadow.set_paused(settings.probes.paused)
        changed = [
            f"{section}.{name}"
            for section, values in settings
            for name, value in values
            if value != getattr(getattr(self._settings, section), name) and name != "paused"
        ]
        if changed:
            log.warning("a restart is needed to apply %s", ", ".join(changed))

    def _introduce(self) -> None:
        settings = self._settings
        log.info("relaying http://%s to %s; status page at http://%s/", self.listen, settings.upstream.url, self.admin)
        hourly = settings.tokens_per_hour if self.monitor.prober.families else 0
        log.info("probes spend at most %s tokens an hour, %s in a month", f"{hourly:,}", f"{hourly * _HOURS_A_MONTH:,}")

    async def _tick(self) -> None:
        self.monitor.tick()

    async def _repeat(self, stage: str, work: Callable[[], Awaitable[None]]) -> None:
        while True:
            with self.monitor.guard.stage(stage):
                await work()
            await asyncio.sleep(_TICK)

    async def _save_last(self) -> None:
        with self.monitor.guard.stage("save"):
            await asyncio.wait_for(self._persistence.save(everything=True), _LAST_SAVE_TIMEOUT)


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
