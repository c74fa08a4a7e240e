"""One pod's part in its fleet: it follows the ConfigMap, and takes its turns at the Leases.

Nothing waits for it. When the API server fails, the pod goes on with the last record that it had.
"""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import reduce
from random import Random
from typing import Protocol

from sentinel.baseline.draft import Draft
from sentinel.baseline.file import ModelBaseline
from sentinel.core.errors import InputError
from sentinel.core.observation import Clock
from sentinel.core.settings import Fleet
from sentinel.fleet.api import Api, ApiError, Resource
from sentinel.fleet.ejection import Ejection, Health
from sentinel.fleet.findings import adding
from sentinel.fleet.lease import Lease
from sentinel.fleet.record import FleetStore, Record, SharedProof, SharedShape
from sentinel.fleet.recording import Recording

log = logging.getLogger(__name__)

_STEP, _HEARTBEAT = 1.0, 30.0
_RESYNC = 150.0, 210.0
"""The life of a watch, since a connection can die with no sign."""
_RETRY = 3.0, 9.0
_LEAVING = 2.0
_DAMAGE = "damage"


class Pod(Protocol):
    """What a member needs of the rest of its Sentinel."""

    @property
    def is_stopped(self) -> bool:
        """Its probes are."""

    def adopt(self, record: Record) -> None: ...

    def health(self) -> Health: ...

    def findings(self) -> Iterable[SharedProof | SharedShape]:
        """Those that are new since the last call."""

    def to_record(self) -> str:
        """A model that has no baseline, and that it could record now."""

    async def record(self, model: str, draft: Draft) -> ModelBaseline:
        """Raises RecordingError."""


class Member:
    def __init__(self, settings: Fleet, name: str, api: Api, pod: Pod, clock: Clock, wall: Clock, rng: Random) -> None:
        """`name` is the pod's."""
        assert settings.name is not None
        self.record = Record()
        """The last that had a baseline, if the ConfigMap has since lost it."""
        self._troubles: dict[object, str] = {}
        self.has_looked = asyncio.Event()
        self._api, self._pod, self._clock, self._rng = api, pod, clock, rng
        self._store = FleetStore(api, settings.name)
        self._unshared: list[SharedProof | SharedShape] = []
        self._is_lost, self._beat = False, clock()

        def lease(role: str) -> Lease:
            return Lease(api, f"{settings.name}-{role}", name, clock, rng)

        self._recording = Recording(self._store, lease("recorder"), name, pod.record, wall)
        places = [lease(f"ejected-{place}") for place in range(1, settings.max_ejected + 1)]
        self.ejection = Ejection(lease("serving"), places, clock) if places else None
        self._leases = self._recording.lease, *(self.ejection.leases if self.ejection else ())

    async def run(self, on_failure: Callable[[str, Exception], None]) -> None:
        """Until it is cancelled."""
        try:
            work = self._follow, self._share, self._record, self._keep_in_touch
            await asyncio.gather(*(self._repeat(it, on_failure) for it in work))
        finally:
            await self._recording.stop()

    async def leave(self) -> None:
        """Spare the others the wait for its Leases to run out."""
        with contextlib.suppress(ApiError, TimeoutError):
            async with asyncio.timeout(_LEAVING):
                for lease in self._leases:
                    await lease.release()

    @property
    def trouble(self) -> str:
        """Why the pod can't do its part."""
        return next(iter(self._troubles.values()), "")

    async def _repeat(self, work: Callable[[], Awaitable[None]], on_failure: Callable[[str, Exception], None]) -> None:
        """Each kind of work fails by itself, so that a Lease which is refused doesn't keep the baseline away."""
        while True:
            try:
                await work()
                self._note(work, "")
                await asyncio.sleep(_STEP)
                continue
            except (ApiError, InputError) as error:
                self._note(work, str(error))
            except Exception as error:
                on_failure("fleet", error)
            self.has_looked.set()
            await asyncio.sleep(self._rng.uniform(*_RETRY))

    def _note(self, part: object, trouble: str) -> None:
        before = self.trouble
        if trouble:
            self._troubles[part] = trouble
        else:
            self._troubles.pop(part, None)
        if self.trouble and not before:
            log.warning("the fleet can't be used: %s. Requests and pages go on", self.trouble)
        elif before and not self.trouble:
            log.info("the fleet can be used again")

    async def _follow(self) -> None:
        began = self._clock()
        with contextlib.suppress(TimeoutError):
            async with (
                asyncio.timeout(self._rng.uniform(*_RESYNC)),
                contextlib.aclosing(self._api.watch(self._store.name)) as changes,
            ):
                async for found in changes:
                    self._note(self._follow, "")
                    self._take(found)
                    self.has_looked.set()
        await asyncio.sleep(began + self._rng.uniform(*_RETRY) - self._clock())

    def _take(self, found: Resource | None) -> None:
        try:
            record = Record.parse(found.fields if found else {}, self._store.source)
        except InputError as error:
            self._note(_DAMAGE, f"{error}. It is damaged or from a newer Sentinel, and is left as it is")
            return
        self._note(_DAMAGE, "")
        self._is_lost = bool(self.record.text and not record.text)
        if not self._is_lost:
            self.record = record
            self._pod.adopt(record)

    async def _share(self) -> None:
        if _DAMAGE in self._troubles or not self.has_looked.is_set():
            return
        if self._is_lost:
            # Or the next pod would record whatever it serves.
            await self._store.update(lambda it: it if it.text else replace(self.record, draft=b""))
            self._is_lost = False
        self._unshared += self._pod.findings()
        if self._unshared and reduce(adding, self._unshared, self.record) != self.record:
            await self._store.update(lambda it: reduce(adding, self._unshared, it))
        self._unshared = []

    async def _record(self) -> None:
        is_stopped = self._pod.is_stopped or _DAMAGE in self._troubles
        is_informed = self.has_looked.is_set() and self._follow not in self._troubles
        wanted = self._pod.to_record() if is_informed and not is_stopped else ""
        await self._recording.step(self.record, wanted, is_stopped=is_stopped)

    async def _keep_in_touch(self) -> None:
        """A watch can't tell a silent API server from a quiet one, and these calls can."""
        if self.ejection:
            await self.ejection.step(self._pod.health())
        elif self._clock() >= self._beat + _HEARTBEAT:
            await self._api.read("Lease", self._recording.lease.name)
            self._beat = self._clock()
