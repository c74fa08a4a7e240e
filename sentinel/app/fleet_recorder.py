"""Records a baseline for the fleet inside a running Sentinel: as fast as `check` would, but giving way to its users."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace

from sentinel.app.record import Recorder
from sentinel.app.session import GiveUpError, Session
from sentinel.baseline.draft import Draft
from sentinel.baseline.file import ModelBaseline
from sentinel.client.client import Client
from sentinel.client.masking import is_masked
from sentinel.client.model import Model
from sentinel.client.results import Call
from sentinel.client.server_queue import watch_queue
from sentinel.core.cancel import stop_task
from sentinel.core.errors import InputError
from sentinel.core.live import Load
from sentinel.fleet.recording import RecordingError

log = logging.getLogger(__name__)

_SHARE = 0.6
"""Of an hourly budget that the operator has set, the most that a recording takes. The rest is for paging."""
_LOG_EVERY = 60.0
_CROSSED = "some replies were those of other requests"


class FleetRecorder:
    def __init__(self, client: Client, on_call: Callable[[Call], None]) -> None:
        self._client, self._on_call, self._settings = client, on_call, client.settings
        self._session: Session | None = None
        self._logged = client.clock()
        settings, own = self._settings, self._settings.fleet.recording_tokens
        self._is_within_budget = own is None and settings.probes.tokens_per_hour is not None
        self._tokens = own or settings.max_tokens
        if self._is_within_budget:
            self._tokens = min(self._tokens, int(_SHARE * settings.tokens_per_hour))

    @property
    def is_ready(self) -> bool:
        """A crossed reply may be a user's, which must not be stored as a fingerprint."""
        has_room = not self._is_within_budget or (self._tokens and self._client.budget.has_room(self._tokens))
        return bool(has_room) and not self._client.caller.crossings.are_recent

    def see(self, load: Load) -> None:
        if self._session:
            self._session.client.sender.see(load)

    async def record(self, model: Model, draft: Draft) -> ModelBaseline:
        """Raises RecordingError."""
        client, session = self._client, self._new_session()
        if self._is_within_budget and not client.budget.reserve(self._tokens):
            raise RecordingError(client.budget.why_no_room(self._tokens), may_resume=True)
        self._session = session
        self.see(client.sender.slots.load)
        watching = asyncio.create_task(watch_queue(client.endpoint, session.client.sender))
        try:
            return await self._record(session, model, draft)
        except (GiveUpError, InputError) as error:
            why = "its tokens ran out; raise fleet.recording_tokens" if getattr(error, "is_spent", False) else error
            raise RecordingError(str(why), may_resume=not self._is_crossing(session)) from None
        finally:
            self._session = None
            if self._is_within_budget:
                client.budget.settle(self._tokens, self._tokens - session.budget.left())
            await stop_task(watching)

    def _new_session(self) -> Session:
        client, own = self._client, self._settings.with_("probes", tokens_per_hour=None).with_("files", tasks=None)
        session = Session(own, client.families, client.endpoint, client.clock, max_tokens=self._tokens)
        session.baselines.set_tasks(client.baselines.tasks)
        session.on_call, session.progress = self._on_call, self._log_progress
        return session

    def _log_progress(self, doing: str, done: int, total: int | None) -> None:
        if self._session and (now := self._client.clock()) >= self._logged + _LOG_EVERY:
            self._logged, spent = now, self._tokens - self._session.budget.left()
            log.info("for the fleet's baseline: %s; %s of at most %s tokens", doing, f"{spent:,}", f"{self._tokens:,}")

    async def _record(self, session: Session, model: Model, draft: Draft) -> ModelBaseline:
        twin = session.registry.model(model.name)
        # A caller's own path or settings would be stored, and be the whole fleet's.
        route = replace(self._client.stored_target(model), reasoning={})
        twin.routes.own = twin.routes.own if is_masked(route.path) else route
        twin.capabilities.listed_window = model.capabilities.listed_window
        await session.registry.list_models()
        recorder = Recorder(session, twin, draft)
        baseline = await recorder.record()
        for notice in recorder.notices:
            log.info("%s", notice.replace("--max-tokens", "fleet.recording_tokens,"))
        if self._is_crossing(session) or baseline is None:
            raise RecordingError(_CROSSED if baseline else "no level was mostly right", may_resume=False)
        return baseline

    def _is_crossing(self, session: Session) -> bool:
        return session.caller.crossings.are_recent or self._client.caller.crossings.are_recent
