"""Lets one pod at a time record a baseline that the fleet lacks, and another go on from its draft."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from sentinel.baseline.draft import Draft
from sentinel.baseline.file import ModelBaseline
from sentinel.core.cancel import stop_task
from sentinel.core.observation import Clock
from sentinel.fleet.lease import Lease
from sentinel.fleet.record import Attempt, FleetStore, Record

log = logging.getLogger(__name__)

FIRST_RETRY, LONGEST_RETRY = 10.0, 6 * 3600.0
"""Between two attempts, whichever pods make them. It grows fourfold, which bounds what failures can spend."""
_OWN_RETRY = 30.0
"""More for the pod that failed, so that a sound one gets the next turn."""
_SAVE_EVERY, _SAVE_SHARE = 3.0, 0.2
"""The draft goes to every pod, so it is saved ever less often: a takeover loses at most this share of the time."""


class RecordingError(Exception):
    def __init__(self, why: str, *, may_resume: bool) -> None:
        super().__init__(why)
        self.may_resume = may_resume


@dataclass
class _Job:
    model: str
    draft: Draft
    task: asyncio.Task[ModelBaseline]
    began: float
    saved: float


class Recording:
    def __init__(
        self,
        store: FleetStore,
        lease: Lease,
        pod: str,
        record: Callable[[str, Draft], Coroutine[Any, Any, ModelBaseline]],
        wall: Clock,
    ) -> None:
        self.lease, self._store, self._pod, self._record, self._wall = lease, store, pod, record, wall
        self._job: _Job | None = None

    async def step(self, record: Record, wanted: str, *, is_stopped: bool) -> None:
        """`wanted` is a model that this pod could record now. A recording goes on while the API server is down."""
        if (job := self._job) is None:
            if wanted and self._is_due(record) and await self.lease.claim():
                await self._begin(wanted)
            elif self.lease.seconds_left:
                await self.lease.release()
        elif is_stopped or record.has(job.model) or not await self.lease.claim():
            await self.stop()
        elif job.task.done():
            await self._end(job)
        elif self._wall() >= job.saved + max(_SAVE_EVERY, _SAVE_SHARE * (job.saved - job.began)):
            job.saved = self._wall()
            await self._store.update(lambda it: it if it.has(job.model) else it.with_draft(job.draft))

    async def stop(self) -> None:
        job, self._job = self._job, None
        await stop_task(job.task if job else None)

    def _is_due(self, record: Record) -> bool:
        if (last := record.shared.attempt) is None:
            return True
        wait = min(FIRST_RETRY * 4.0 ** min(last.count - 1, 10), LONGEST_RETRY)
        return abs(self._wall() - last.time) >= wait + _OWN_RETRY * (last.by == self._pod and bool(last.failure))

    async def _begin(self, model: str) -> None:
        """The attempt is counted first, so that pods which die of it count too."""
        now = self._wall()

        def begun(record: Record) -> Record:
            last = record.shared.attempt
            attempt = Attempt(count=last.count + 1 if last else 1, time=now, by=self._pod)
            return record.sharing(attempt=attempt) if self._is_due(record) and not record.has(model) else record

        record = await self._store.update(begun)
        if (attempt := record.shared.attempt) and (attempt.by, attempt.time) == (self._pod, now):
            log.info("this pod records the fleet's baseline for %s", model)
            draft = record.open_draft()
            self._job = _Job(model, draft, asyncio.create_task(self._record(model, draft)), now, now)

    async def _end(self, job: _Job) -> None:
        error = job.task.exception()
        failure = str(error) if isinstance(error, RecordingError) else f"it ended in a {type(error).__name__}"

        def ended(record: Record) -> Record:
            if record.has(job.model):
                return record
            if error is None:
                return record.with_models([job.task.result()])
            count = record.shared.attempt.count if record.shared.attempt else 1
            attempt = Attempt(count=count, time=self._wall(), by=self._pod, failure=failure[:500])
            may_resume = isinstance(error, RecordingError) and error.may_resume
            return record.with_draft(job.draft if may_resume else None).sharing(attempt=attempt)

        await self._store.update(ended)
        self._job = None
        if error and not isinstance(error, RecordingError):
            raise error
