"""Keeps the state folder and the observations log up to date. A failing disk is reported, and changes nothing else."""

import asyncio
import logging
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from sentinel.alerting.views import Transition
from sentinel.app.monitor import Monitor
from sentinel.core.observation import Clock
from sentinel.core.settings import Files
from sentinel.store.observations import ObservationLog
from sentinel.store.state import StateFolder
from sentinel.telemetry.health import HealthMetrics, WrittenFile

log = logging.getLogger(__name__)

EVIDENCE_EVERY = 5.0
"""The most seconds of evidence that a `kill -9` loses. An alert that fires or resolves is saved at once."""


class _Part(Protocol):
    def dump(self) -> dict[str, Any]: ...

    def restore(self, saved: dict[str, Any], /) -> None: ...


class Persistence:
    def __init__(self, files: Files, monitor: Monitor, health: HealthMetrics, clock: Clock) -> None:
        self.errors: dict[WrittenFile, str] = {}
        self._monitor, self._health, self._clock = monitor, health, clock
        self._folder = StateFolder(files.state_dir) if files.state_dir else None
        self._log = ObservationLog(files.observations) if files.observations else None
        self._parts: dict[str, _Part] = {
            "budget": monitor.budget,
            "baselines": monitor.prober.baselines,
            "fingerprints": monitor.prober.fingerprints,
            "wordings": monitor.prober.wordings,
            "evidence": monitor.engine,
        }
        self._saved: dict[str, dict[str, Any]] = {}
        self._evidence_due = -math.inf
        # A thread of its own, so that a disk that hangs holds up nothing else.
        self._writer = ThreadPoolExecutor(1, "sentinel-disk")
        monitor.on_transitions.append(self._hurry)
        if self._log:
            monitor.on_observation.append(self._log.append)

    def restore(self) -> None:
        if self._folder:
            for name, part in self._parts.items():
                self._folder.load(name, part.restore)
        if self._monitor.engine.series():
            # A question that was asked before the restart would count twice.
            self._monitor.prober.vary_seed(self._clock())

    async def save(self, *, everything: bool = False) -> None:
        if self._log:
            await self._write("observations", self._log.flush)
        if not self._folder:
            return
        folder, parts = self._folder, dict(self._parts)
        if everything or self._clock() >= self._evidence_due:
            self._evidence_due = self._clock() + EVIDENCE_EVERY
        else:
            del parts["evidence"]
        documents = {name: part.dump() for name, part in parts.items()}

        def write_changed() -> None:
            for name, document in documents.items():
                if document != self._saved.get(name):
                    folder.save(name, document)
                    self._saved[name] = document

        # Without the evidence, a write may succeed on a disk that is too full for it.
        if "evidence" in documents or "state" not in self.errors:
            await self._write("state", write_changed)

    def close(self) -> None:
        self._writer.shutdown(wait=False, cancel_futures=True)

    def _hurry(self, transitions: Sequence[Transition]) -> None:
        if any("firing" in (change.previous, change.alert.state) for change in transitions):
            self._evidence_due = -math.inf

    async def _write(self, file: WrittenFile, write: Callable[[], None]) -> None:
        try:
            await asyncio.get_running_loop().run_in_executor(self._writer, write)
        except OSError as error:
            if file not in self.errors:
                where = f" to {error.filename}" if error.filename else ""
                self.errors[file] = f"Can't write the {file}{where}: {error.strerror or error}."
                log.error("%s Relaying and alerting go on.", self.errors[file])
        else:
            if self.errors.pop(file, None):
                log.info("the %s can be written again", file)
        self._health.write_failed(file, file in self.errors)
