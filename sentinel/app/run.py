"""The monitor of `sentinel run`: it takes the relay's messages, and keeps its own timers."""

import asyncio
import contextlib
import logging
import socket
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from prometheus_client import CollectorRegistry

from sentinel.app.accept_command import accept_command
from sentinel.app.files import OperatorFiles
from sentinel.app.monitor import Monitor
from sentinel.app.probing import open_endpoint, open_kube
from sentinel.app.state import SavedState
from sentinel.core.cancel import stop_task
from sentinel.core.clock import steady
from sentinel.core.errors import InputError
from sentinel.core.live import Exchange
from sentinel.core.observation import Clock
from sentinel.core.settings import Settings
from sentinel.core.task import Task
from sentinel.relay.pipe import Finish, Get, Keep, Page, Pipe, Refused, Start, Update
from sentinel.report import routes
from sentinel.report.view import Report
from sentinel.store.baselines import ACCEPTED, load_baselines, load_if_saved
from sentinel.store.config import load_run_settings
from sentinel.store.lock import IN_USE
from sentinel.store.rule_file import default_rules_path
from sentinel.store.rules import load_rules, load_rules_and_warn
from sentinel.tasks.file import load_tasks
from sentinel.telemetry.health import HealthMetrics, ReadFile

log = logging.getLogger(__name__)

_TICK = 0.5
_HOURS_A_MONTH = 31 * 24
_LAST_SAVE_TIMEOUT = 5.0


class Run:
    """`serve` is a `Launch`. It can run in a process of its own, or beside the ports."""

    monitor: Monitor
    files: OperatorFiles

    def __init__(self, clock: Clock = steady, wall: Clock = time.time) -> None:
        self._clock, self._wall = clock, wall
        self._unapplied = ""

    async def serve(self, end: socket.socket) -> str:
        pipe = await Pipe.open(end)
        with contextlib.closing(pipe), contextlib.suppress(EOFError):
            try:
                async with contextlib.AsyncExitStack() as stack:
                    self._start(await pipe.receive(), lambda *kept: pipe.send(Keep(*kept)), stack)
                    pipe.send(None)
                    while not isinstance(message := await pipe.receive(), Finish):
                        pipe.send(self._page(message) if isinstance(message, Get) else self._update(message, stack))
                        if self.monitor.guard.out_of_memory:
                            # Only a new process is sure to have room again.
                            raise MemoryError
                pipe.send(None)
            except InputError as error:
                pipe.send(Refused(error.source, error.cause, error.line))
            await pipe.receive()
        return "stopped"

    def report(self) -> Report:
        edits = list(self.files.errors.values())
        if self._unapplied:
            edits.append(f"A restart is needed to apply {self._unapplied}.")
        return self.monitor.report(self._state.notices(), edits)

    def _start(self, start: Start, keep: Callable[[str, bytes], None], stack: contextlib.AsyncExitStack) -> None:
        settings, paths = start.settings, start.settings.files
        self._settings, self._registry = settings, CollectorRegistry()
        self._probing: asyncio.Task[None] | None = None
        health = HealthMetrics(self._registry)
        files = self.files = OperatorFiles(health, start.kept, keep)
        read = partial(files.open, strict=(strict := start.is_first and paths.on_error == "stop"))
        rules = read("rules", paths.rules or default_rules_path(), load_rules_and_warn, None)
        tasks = read("tasks", paths.tasks, partial(_read_tasks, read_as=paths.tasks_read_as), None)
        if paths.baseline or settings.fleet.name or not paths.state_dir or IN_USE in start.kept:
            baseline = read("baseline", paths.baseline, load_baselines, None)
        else:
            baseline = files.open("baseline", paths.state_dir / ACCEPTED, load_if_saved, None, strict=False)
        endpoint = open_endpoint(settings)
        stack.push_async_callback(endpoint.aclose)
        rules = load_rules(None) if rules is None else rules
        monitor = self.monitor = Monitor(settings, rules, endpoint, self._registry, self._clock, self._wall, baseline)
        stack.push_async_callback(monitor.tracing.close)
        self._join_fleet(start, stack)
        self._state = SavedState(paths, monitor, health, keep, self._clock)
        self._state.restore(start.kept)
        self._state.capture(settings, strict=strict)
        if candidate := settings.mirror.upstream:
            theirs = open_endpoint(settings.model_copy(update={"upstream": candidate}))
            stack.push_async_callback(theirs.aclose)
            monitor.mirror_to(theirs)
        monitor.set_tasks(tasks or ())
        if paths.baseline or not monitor.fleet:
            monitor.pin(baseline)
        if monitor.fleet:
            monitor.fleet.adopt(monitor.fleet.member.record)
        if config := start.config:
            load = partial(load_run_settings, flags=config.flags)
            self._reconfigure(files.open("config", config.path, load, settings, strict=False))

    def _join_fleet(self, start: Start, stack: contextlib.AsyncExitStack) -> None:
        settings, kube = start.settings, None
        if settings.fleet.name:
            kube = open_kube()
            stack.push_async_callback(kube.aclose)
            self.monitor.join_fleet(kube)
        elif settings.fleet.max_ejected:
            log.warning("fleet.max_ejected has no effect without fleet.name")
        command = partial(accept_command, settings, start.config, lambda: kube.namespace if kube else "")
        self.monitor.client.baselines.accept_command = command

    def _update(self, update: Update, stack: contextlib.AsyncExitStack) -> float:
        if self._probing is None:
            self._probing = self._begin(stack)
        if not update.probing:
            self._probing.cancel()
            self.monitor.status.is_drained = True
        self.files.forced |= update.reload
        self.monitor.sender.see(update.load)
        for fields in update.exchanges:
            self.monitor.live.take(Exchange._make(fields))
        if fleet := self.monitor.fleet:
            fleet.recorder.see(update.load)
        return fleet.seconds_out if fleet else 0.0

    def _begin(self, stack: contextlib.AsyncExitStack) -> asyncio.Task[None]:
        """Start the timers, and return the task that probes. What is started last stops first."""
        monitor = self.monitor
        hourly = monitor.budget.limit if monitor.families else 0
        log.info("probes spend at most %s tokens an hour, %s in a month", f"{hourly:,}", f"{hourly * _HOURS_A_MONTH:,}")
        apply: dict[ReadFile, Callable[[Any], None]] = {
            "rules": monitor.set_rules,
            "tasks": monitor.set_tasks,
            "baseline": monitor.pin,
            "config": self._reconfigure,
        }
        stack.push_async_callback(self._save_last)
        if monitor.fleet:
            stack.push_async_callback(monitor.fleet.member.leave)
            stack.push_async_callback(stop_task, asyncio.create_task(monitor.fleet.member.run(monitor.guard.failed)))
        for work in (
            self._repeat("tick", monitor.tick),
            self._repeat("reload", partial(self.files.poll, apply)),
            self._repeat("save", self._state.save),
            monitor.probe(),
        ):
            task = asyncio.create_task(work)
            stack.push_async_callback(stop_task, task)
        return task

    def _page(self, get: Get) -> Page:
        page = self.monitor.guard.run("page", routes.answer, get, self._registry, self.report)
        return page or routes.text_page(500, "This page failed. Sentinel's log has the place of the fault.")

    def _reconfigure(self, settings: Settings) -> None:
        self.monitor.prober.set_paused(settings.probes.paused)
        changed = [
            f"{section}.{name}"
            for section, values in settings
            for name, value in values
            if value != getattr(getattr(self._settings, section), name) and name != "paused"
        ]
        self._unapplied = ", ".join(changed)
        if changed:
            log.warning("a restart is needed to apply %s", self._unapplied)

    async def _repeat(self, stage: str, work: Callable[[], Awaitable[None] | None]) -> None:
        while True:
            with self.monitor.guard.stage(stage):
                if (waiting := work()) is not None:
                    await waiting
            await asyncio.sleep(_TICK)

    async def _save_last(self) -> None:
        with self.monitor.guard.stage("save"):
            await asyncio.wait_for(self._state.save_last(), _LAST_SAVE_TIMEOUT)


def _read_tasks(path: Path, read_as: Mapping[str, str]) -> list[Task]:
    file = load_tasks(path, read_as)
    for notice in file.notices():
        log.warning("%s", notice)
    return file.tasks
