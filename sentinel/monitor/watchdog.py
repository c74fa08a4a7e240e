"""Tells an endpoint that hangs from one that is slow, busy or loading."""

import asyncio
import contextlib
import math
from collections.abc import Awaitable, Callable

from sentinel.client.budget import HOUR
from sentinel.client.endpoint import CallError, Endpoint
from sentinel.client.model import Model
from sentinel.client.ping import ping_for
from sentinel.client.registry import ModelRegistry
from sentinel.client.send import Bill, HaltedError, Sender
from sentinel.core.chat import Usage
from sentinel.core.observation import ALL, UNKNOWN, Clock, Example, Observation
from sentinel.core.settings import Settings
from sentinel.probes.trial import UnsuitableError
from sentinel.wire.models import SLOTS_PATH, is_working

SILENT, OWED = 100.0, 60.0
"""An endpoint hangs once it has been silent for this long, and has owed an answer for that long."""
_QUIET, _WAITED = 35.0, 20.0
"""It is pinged once it has been silent for this long, and either nothing is asked or a request has waited that long."""
_LOOK_EVERY, _REPORT_EVERY = 5.0, 20.0
_IDLE_SHARE = 0.1
"""Of the budget, the most that goes on pings while nothing else is asked."""


class Watchdog:
    def __init__(
        self,
        settings: Settings,
        endpoint: Endpoint,
        sender: Sender,
        registry: ModelRegistry,
        clock: Clock,
        observe: Callable[[Observation], None],
        on_ping: Callable[[str, Usage, bool], None],
    ) -> None:
        """`on_ping` takes the model, the cost, and whether the ping fared otherwise than the last trial."""
        self._probes, self._endpoint, self._sender, self._registry = settings.probes, endpoint, sender, registry
        self._pulse, self._clock, self._observe, self._on_ping = sender.pulse, clock, observe, on_ping
        self._grace_ends = clock() + settings.probes.startup_grace
        self._lists = True
        """Whether the endpoint still listed its models during this silence, so that only its work can be stuck."""
        self._pinged = self._first_ping = self._idle_ping_due = -math.inf
        self._reported = -math.inf, False

    async def run(self, on_failure: Callable[[str, Exception], None]) -> None:
        async def repeat(step: Callable[[], Awaitable[None]]) -> None:
            while True:
                await asyncio.sleep(_LOOK_EVERY)
                try:
                    await step()
                except Exception as error:
                    on_failure("watchdog", error)

        await asyncio.gather(repeat(self._look), repeat(self._report))

    async def _look(self) -> None:
        """Ask for a sign of life, if one is due."""
        model = self._subject()
        if model and self._is_ping_due(model):
            self._pinged = self._clock()
            self._first_ping = self._first_ping if self._first_ping > self._pulse.heard else self._pinged
            await asyncio.gather(self._list(model), self._ping(model))

    async def _report(self) -> None:
        """Give `endpoint_unresponsive` a reading. It gets none while nothing is known, so that is never health."""
        now, pulse, model = self._clock(), self._pulse, self._subject()
        hangs, (last, hung) = self._hangs(model), self._reported
        is_fresh = pulse.has_heard and now - pulse.heard < SILENT and model is not None and not model.failing
        if (hangs or is_fresh) and (hangs != hung or now >= last + _REPORT_EVERY):
            self._reported = now, hangs
            note = f"The endpoint accepts requests, and has answered nothing for {now - pulse.heard:.0f} s."
            name, example = model.name if model else UNKNOWN, Example(now, note=note) if hangs else None
            self._observe(Observation("endpoint_unresponsive", name, ALL, float(hangs), time=now, example=example))

    def _subject(self) -> Model | None:
        """The one most likely to answer, since one model that hangs is not an endpoint that does."""
        loaded, now = (model for model in self._registry.probed() if not model.unloaded), self._clock()
        return min(loaded, key=lambda model: (model.failing, model.waited(now) > _WAITED), default=None)

    def _is_ping_due(self, model: Model) -> bool:
        now, pulse, sender = self._clock(), self._pulse, self._sender
        if sender.paused or now < max(pulse.heard, self._pinged) + _QUIET or now < model.capabilities.busy_until:
            return False
        if pulse.asked or pulse.live_waits:
            return now >= min(filter(None, (pulse.asked, pulse.live_waits))) + _WAITED
        interval = self._probes.interval
        is_overdue = interval is not None and now > pulse.heard + interval + _LOOK_EVERY
        return is_overdue and now >= self._idle_ping_due and not sender.is_crowded

    def _hangs(self, model: Model | None) -> bool:
        now, pulse = self._clock(), self._pulse
        is_starting = now < self._grace_ends and not (model and model.has_run)
        if pulse.asked is None or now < pulse.heard + SILENT or is_starting or self._sender.paused:
            return False
        if model is None:
            return bool(self._registry.listing_error and self._registry.listing_error.is_silence)
        patience = 0.0
        if self._lists:
            is_loading = self._sender.ollama.is_there and not model.has_run
            patience = math.inf if is_loading else self._patience()
        is_ping_owed = pulse.heard < self._first_ping <= now - _WAITED
        return is_ping_owed and now - pulse.asked >= max(OWED, min(patience, self._probes.timeout))

    def _patience(self) -> float:
        return 2 * self._pulse.usual(queued=self._sender.slots.may_have_one)

    async def _list(self, model: Model) -> None:
        if self._pulse.asked is None and self._pulse.live_waits is None:
            self._lists = True
            return
        try:
            await self._endpoint.models(model.target)
            self._lists = True
        except CallError as error:
            self._lists = not error.is_silence

    async def _ping(self, model: Model) -> None:
        pulse, bill = self._pulse, Bill()
        if self._sender.slots.reported and (pulse.asked or pulse.live_waits):
            # llama.cpp answers this between two batches, where a ping would wait for a slot.
            pulse.ask()
            with contextlib.suppress(CallError):
                if is_working(await self._endpoint.get(SLOTS_PATH, OWED)):
                    pulse.hear()
                    return
        is_news = False
        try:
            async with asyncio.timeout(max(SILENT, self._patience())):
                await self._sender.send(model, ping_for(model), bill, ping=True)
            is_news, model.last_seen = model.failing, self._clock()
            model.answered_at = model.last_seen
        except CallError as error:
            is_news = error.kind not in ("parameter", "too_few")
        except (HaltedError, UnsuitableError, TimeoutError):
            pass
        if bill.requests:
            self._idle_ping_due = self._clock() + HOUR * sum(bill.cost) / (_IDLE_SHARE * self._sender.budget.limit)
            self._on_ping(model.name, bill.cost, is_news)
