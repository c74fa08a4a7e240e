"""Saves what the monitor has learnt: with the relay, for the next monitor, and on disk, for the next Sentinel.

A failing disk is reported, and changes nothing else.
"""

import asyncio
import json
import logging
import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sentinel.alerting.views import Transition
from sentinel.app.monitor import Monitor
from sentinel.baseline.migrations import EARLIER_MODELS
from sentinel.core.errors import InputError
from sentinel.core.observation import Clock
from sentinel.core.settings import Files, Settings
from sentinel.store.capture import Capture
from sentinel.store.lock import IN_USE
from sentinel.store.observations import ObservationLog
from sentinel.store.state import StateFolder
from sentinel.telemetry.health import HealthMetrics, WrittenFile

log = logging.getLogger(__name__)

EVIDENCE_EVERY = 5.0
"""The most seconds of evidence that a `kill -9` loses. An alert that fires or resolves is saved at once."""
_AT_STAKE: dict[WrittenFile, str] = {
    "state": "A restart would lose the alerts, their history, the hour's spend and any self-learnt baseline, and "
    "would then learn a broken model as normal.",
    "observations": "Results may be missing from that log.",
    "capture": "Requests may be missing from it.",
}


class SavedState:
    def __init__(
        self, files: Files, monitor: Monitor, health: HealthMetrics, keep: Callable[[str, bytes], None], clock: Clock
    ) -> None:
        self.errors: dict[WrittenFile, str] = {}
        self._monitor, self._health, self._keep, self._clock = monitor, health, keep, clock
        self._folder = StateFolder(files.state_dir) if files.state_dir else None
        self._log = ObservationLog(files.observations, files.observations_max_mib) if files.observations else None
        self._capture: Capture | None = None
        self._latest: dict[str, dict[str, Any]] = {}
        self._written: dict[str, dict[str, Any]] = {}
        self._evidence_due = -math.inf
        # A thread of its own, so that a disk that hangs holds up nothing else.
        self._writer = ThreadPoolExecutor(1, "sentinel-disk")
        self._writing: asyncio.Task[None] | None = None
        if files.state_dir is None and "state_dir" in files.model_fields_set:
            self._fail("state", f"This user has no home folder to keep state in. {_AT_STAKE['state']} Set --state-dir.")
        monitor.on_transitions.append(self._hurry)
        # Before each request, or monitors that keep dying could spend without bound.
        monitor.budget.on_reserve = lambda: self._note("budget", monitor.budget.dump())
        if self._log:
            monitor.on_observation.append(self._log.append)

    def capture(self, settings: Settings, *, strict: bool) -> None:
        """If it is `strict`, a file that can't be used raises InputError."""
        if (path := settings.files.capture) is None:
            return
        if settings.sampling.content == "shape" and "content" in settings.sampling.model_fields_set:
            log.warning("nothing is captured, since sampling.content is shape")
            return
        try:
            self._capture = Capture(path, settings.files.capture_max_mib)
        except InputError as error:
            if strict:
                raise
            self._fail("capture", f"{error}. Nothing is captured until a restart.")
        else:
            self._monitor.borrowers.append(self._capture.offer)
            log.info("a sample of live requests, with their text, is written to %s", path)

    def notices(self) -> list[str]:
        is_full = self._capture is not None and self._capture.is_full
        return [*self.errors.values(), *["The capture has reached files.capture_max_mib, and has stopped."] * is_full]

    def restore(self, kept: Mapping[str, bytes]) -> None:
        """What the relay `kept` is never older than the folder."""
        if self._folder and IN_USE in kept:
            self._fail(
                "state",
                f"Another Sentinel is using the state folder {self._folder.path}, so this one neither reads nor "
                f"writes it. {_AT_STAKE['state']} Give each its own --state-dir, and restart this one.",
            )
            self._folder = None
        if self._folder:
            log.info("state is kept in %s", self._folder.path)
        monitor = self._monitor
        restorers = monitor.restorers()
        for name, restore in restorers.items():
            if name in kept:
                monitor.guard.run("restore", restore, json.loads(kept[name]))
            elif self._folder:
                self._folder.load(name, restore, EARLIER_MODELS if name == "models" else {})
        monitor.reconcile_history()
        if monitor.engine.series():
            # A question that was asked before the restart would count twice.
            monitor.client.trials.vary_seed(self._clock())

    def save(self) -> None:
        """It doesn't wait for the disk."""
        for name, document in self._monitor.dump().items():
            self._note(name, document)
        if self._clock() >= self._evidence_due:
            self._note_evidence()
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write_all())

    async def save_last(self) -> None:
        try:
            await asyncio.gather(*filter(None, [self._writing]))
            self._note_evidence()
            self.save()
            await asyncio.gather(*filter(None, [self._writing]))
        finally:
            self._writer.shutdown(wait=False, cancel_futures=True)

    def _note(self, name: str, document: dict[str, Any]) -> None:
        if document != self._latest.get(name):
            self._latest[name] = document
            self._keep(name, json.dumps(document).encode())

    def _note_evidence(self) -> None:
        self._evidence_due = self._clock() + EVIDENCE_EVERY
        self._note("evidence", self._monitor.engine.dump())
        self._note("trends", self._monitor.trends.dump())

    def _hurry(self, transitions: Sequence[Transition]) -> None:
        if any("firing" in (change.previous, change.alert.state) for change in transitions):
            self._note_evidence()
            self._note("history", self._monitor.history.dump())

    async def _write_all(self) -> None:
        with self._monitor.guard.stage("save"):
            if self._log:
                await self._write("observations", self._log.flush)
            if self._capture:
                await self._write("capture", self._capture.flush)
            if self._folder:
                await self._write("state", self._write_changed, self._folder, dict(self._latest))

    def _write_changed(self, folder: StateFolder, documents: Mapping[str, dict[str, Any]]) -> None:
        for name, document in documents.items():
            if document is not self._written.get(name):
                folder.save(name, document)
                self._written[name] = document

    async def _write(self, file: WrittenFile, write: Callable[..., None], *arguments: object) -> None:
        try:
            await asyncio.get_running_loop().run_in_executor(self._writer, write, *arguments)
        except OSError as error:
            where = f" to {error.filename}" if error.filename else ""
            self._fail(file, f"Can't write the {file}{where}: {error.strerror or error}. {_AT_STAKE[file]}")
        else:
            if self.errors.pop(file, None):
                log.info("the %s can be written again", file)
            self._health.write_failed(file, False)

    def _fail(self, file: WrittenFile, notice: str) -> None:
        if file not in self.errors:
            self.errors[file] = notice
            log.error("%s Relaying and alerting go on.", notice)
        self._health.write_failed(file, True)
