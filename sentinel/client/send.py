"""One request: it waits for room, is paid for and sent, and gives way to live traffic.

What a request costs, if it:

- Is answered, with usage: that usage, reasoning included.
- Gets a 3xx, a 4xx other than a timeout, or no connection: nothing.
- May have been billed: no usage, any 5xx, a timeout, a broken connection, or it was cancelled: its reservation.
- Runs past its reservation, with no usage: what Sentinel counts in the reply, which is graded as if cut at the
  reservation.
- Is a user's own, sent again, and is answered with no usage: what Sentinel counts in it and in its reply.

Sentinel closes the connection once a reply is longer than any within its reservation could be: 8 KiB, twice the request
and 24 bytes for each token, and more when streamed or with log-probabilities. So an endpoint that ignores the token
limit, or adds a long prompt of its own, can overshoot by one request; reservations allow for it for the next hour. Most
probes aren't streamed, so an endpoint that writes a whole reply before it sends any may bill for more than Sentinel
reads.
"""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace

from sentinel.client.budget import HEARTBEAT, Budget
from sentinel.client.concurrency import ConcurrencyLimit
from sentinel.client.endpoint import CallError, Endpoint, Request
from sentinel.client.model import Model
from sentinel.client.ollama import UNLOADED, Ollama
from sentinel.client.pulse import Pulse, work
from sentinel.client.slots import CROWD, Slots
from sentinel.core.chat import Reply, Usage
from sentinel.core.live import Load
from sentinel.core.observation import Clock
from sentinel.core.settings import Settings
from sentinel.core.tokens import TokenCounter, estimate_tokens
from sentinel.probes.trial import UnsuitableError

_POLL = 0.25
_TRICKLE_INTERVALS, _FASTEST_TRICKLE, _SLOWEST_TRICKLE = 10, 2.0, 60.0
_BRIEF = Usage(500, 640)
"""The largest request that a live one may have to wait for, on a server that is never free."""
MAX_YIELDS = 3
"""After so many have been cancelled in a row, a brief request is left to finish."""
_DOUBT = 1.0
"""How long a live request may be without a reply before a server of unknown size is taken to have queued it."""
_HELD = 30.0
"""Once probes have given way for so many seconds, they are too few to page."""
_SOONEST_CANCEL, _LATEST_CANCEL = 0.02, 1.0
_UNLOADING = 2.0
_LOOKS_IN_FLIGHT = 0.1, 0.1, 0.2, 0.4, 0.8
"""The waits grow, since a machine that is slow to take a request is slower still to load a model."""
_NO_SLOT = "live requests need every slot of the server"


class HaltedError(Exception):
    """Sentinel itself broke the trial off, and it ends with no score."""


class _GaveWayError(HaltedError):
    def __init__(self) -> None:
        super().__init__(_NO_SLOT)


@dataclass(slots=True, eq=False)
class Bill:
    """What some requests cost: as reported, or else the most that it can have been."""

    cost: Usage = Usage(0, 0)  # noqa: RUF009
    requests: int = 0
    started: float = 0.0
    load: int = 0
    """The most requests that were in flight during the last of them, live ones and itself included."""
    seconds: float = 0.0
    """How long that one took."""

    def add(self, cost: Usage, started: float, ended: float) -> None:
        self.seconds = ended - started
        self.cost = Usage(self.cost.input + cost.input, self.cost.output + cost.output)
        self.requests, self.started = self.requests + 1, self.started or started


class Sender:
    def __init__(
        self, settings: Settings, endpoint: Endpoint, budget: Budget, clock: Clock, count: TokenCounter, *, once: bool
    ) -> None:
        """For a run that is made `once`, a spent budget is the end, and only the endpoint can pause it."""
        self.paused = settings.probes.paused and not once
        self.is_hurried = once
        """A request for which the budget has no room then ends its trial, so that it holds up no other."""
        self.budget, self.count = budget, count
        self.slots, self.pulse, self.ollama = Slots(settings, clock), Pulse(clock), Ollama(endpoint)
        self.concurrency = ConcurrencyLimit(settings.probes.concurrency, self.slots)
        self._probes, self._endpoint, self._clock, self.is_once = settings.probes, endpoint, clock, once
        interval = _SLOWEST_TRICKLE if settings.probes.interval is None else settings.probes.interval
        self._trickle = min(max(_TRICKLE_INTERVALS * interval, _FASTEST_TRICKLE), _SLOWEST_TRICKLE)
        self._last_sent, self._yields = -math.inf, 0
        self._yielding: list[Callable[[], None]] = []
        self._bills: list[Bill] = []
        """Of the requests in flight."""
        self._held_since = math.inf
        """When probes began to give way, if none has gone freely since."""

    @property
    def is_crowded(self) -> bool:
        return self._is_past_limit or self.slots.is_full()

    @property
    def _is_past_limit(self) -> bool:
        return self._probes.max_live_inflight is not None and self.slots.load.open > self._probes.max_live_inflight

    def why_giving_way(self) -> str:
        """Nothing unless probes have been down to a trickle for a while."""
        if not self.slots.load.open or self._clock() < self._held_since + _HELD:
            return ""
        if self._is_past_limit:
            return f"over {self._probes.max_live_inflight} live requests are open (probes.max_live_inflight)"
        return "the server has a queue" if self.slots.has_queue else _NO_SLOT

    def see(self, load: Load) -> None:
        """Take the relay's word on live requests, and cancel the newest probes while they are in their way."""
        self.slots.load = load
        self.pulse.see(load)
        self._note_load()
        for consider in reversed(self._yielding.copy()):
            consider()

    def live_answered(self, model: str, started: float, ended: float) -> None:
        self.slots.answered(model, started, ended, is_live=True)
        self.pulse.live_took(ended - started)

    async def send(
        self, model: Model, request: Request, bill: Bill, *, expires: float = math.inf, ping: bool = False
    ) -> Reply:
        """Raises CallError, UnsuitableError or HaltedError. A `ping` is so small that it neither waits nor yields."""
        if not self.is_once:
            return await self._send(model, request, bill, expires, ping=ping)
        async with self.concurrency.turn() as step:
            try:
                reply = await self._send_when_free(model, request, bill, expires, ping=ping)
            except CallError as error:
                if error.is_overload:
                    self.concurrency.refused(step, is_timeout=error.is_silence)
                raise
            read, written = reply.usage or (request.counted, estimate_tokens(reply.reasoning + reply.text))
            self.concurrency.answered(step, bill.load, bill.seconds, Usage(read - (reply.cached or 0), written))
            return reply

    async def cancel(self, model: Model, request: Request, bill: Bill) -> None:
        """Send it, and hang up about halfway through, as a user who stops a reply does."""
        usual = self.concurrency.latency.bound(Usage(0, 0))
        async with self.concurrency.turn():
            with contextlib.suppress(TimeoutError, CallError):
                async with asyncio.timeout(min(max(usual / 2, _SOONEST_CANCEL), _LATEST_CANCEL)):
                    await self._send(model, request, bill, math.inf, ping=False)

    async def _send_when_free(self, model: Model, request: Request, bill: Bill, expires: float, *, ping: bool) -> Reply:
        """A fleet's recording gives way to live traffic as any probe does, but can't do without the answer."""
        while True:
            with contextlib.suppress(_GaveWayError):
                return await self._send(model, request, bill, expires, ping=ping)

    def _note_load(self) -> None:
        load = self.slots.load.generating + len(self._bills)
        for bill in self._bills:
            bill.load = max(bill.load, load)

    async def _send(self, model: Model, request: Request, bill: Bill, expires: float, *, ping: bool) -> Reply:
        capabilities, counted, allowance = model.capabilities, request.counted, request.prompt.max_tokens or 0
        reserved = capabilities.most_cost(counted, allowance, self.budget.limit)
        if reserved > self.budget.limit:
            raise UnsuitableError("one request could cost more than probes.tokens_per_hour")
        is_brief = counted <= _BRIEF.input and allowance <= _BRIEF.output
        await self._reserve(model, reserved, expires, is_brief=is_brief, ping=ping)
        is_spared = ping or (is_brief and (self.slots.is_full() or self._yields >= MAX_YIELDS))
        is_free, bill.load = not (is_spared or self.is_crowded), 0
        self._bills.append(bill)
        self._note_load()
        started, cost, size = self._clock(), Usage(reserved - allowance, allowance), work(Usage(counted, allowance))
        self.pulse.open.append(size)
        model.open.append(started)
        self.pulse.ask()
        has_spoken = False
        try:
            asked = replace(request, reserved=reserved)
            async with self._while_loaded(model):
                reply = await (self._endpoint.ask(asked) if is_spared else self._ask_yielding(asked))
            has_spoken = True
            reply, cost = self._account(reply, cost, request, model)
        except CallError as error:
            has_spoken = not error.is_silence
            cost = Usage(cost.input, max(allowance, error.read - cost.input)) if error.may_be_billed else Usage(0, 0)
            if error.read:
                capabilities.learn_cost(counted, allowance, sum(cost))
            error.is_overload = self.is_once and bill.load > 1 and (error.kind == "busy" or error.is_silence)
            if error.kind == "busy" and (error.retry_after or not error.is_overload):
                capabilities.learn_busy(error.retry_after)
            raise
        finally:
            self.budget.settle(reserved, sum(cost))
            bill.add(cost, started, self._clock())
            self._bills.remove(bill)
            self.pulse.open.remove(size)
            model.open.remove(started)
            if has_spoken:
                self.pulse.hear()
        capabilities.backoff, self._yields = 0.0, self._yields if ping else 0
        self._held_since = math.inf if is_free else self._held_since
        self.slots.answered(model.name, started, self._clock(), is_live=False)
        self.pulse.probe_took(self._clock() - started, reply.usage or Usage(counted, allowance))
        if self.ollama.is_there and not model.was_loaded:
            await self.ollama.look([model])
        model.has_run = True
        return reply

    async def _reserve(self, model: Model, tokens: int, expires: float, *, is_brief: bool, ping: bool) -> None:
        """Wait until live traffic, the model and the budget all have room."""
        began = self._clock()
        try:
            while True:
                now = self._clock()
                if self.paused:
                    raise HaltedError("probes are paused")
                if ping and now < model.capabilities.busy_until:
                    raise HaltedError("the endpoint has asked for a pause")
                if now > expires:
                    raise HaltedError("the sample grew too old to use")
                since = max(began, self._last_sent) if self.slots.is_full() else self._last_sent
                is_held = self.is_crowded and now < since + self._trickle
                self._held_since = min(self._held_since, now) if is_held else self._held_since
                if ping or not (is_held or now < model.capabilities.busy_until):
                    if self.slots.is_full() and not is_brief:
                        raise _GaveWayError
                    if self.budget.has_room(tokens) and await self._is_loaded(model) and self.budget.reserve(tokens):
                        self._last_sent = self._last_sent if ping else now
                        return
                    # A costly request must not hold up the cheap trial that keeps the model in sight.
                    is_last = self.is_hurried or ping or (not is_brief and now >= self._last_sent + HEARTBEAT)
                    if is_last and (self.budget.is_settled or not self.is_once):
                        raise HaltedError(self.budget.why_no_room(tokens))
                    model.held = (
                        f"they wait for room in the budget of {self.budget.limit:,} tokens (probes.tokens_per_hour)"
                    )
                await asyncio.sleep(_POLL)
        finally:
            model.held = model.held if ping else ""

    async def _is_loaded(self, model: Model) -> bool:
        """Asked just before each request, since one that follows `ollama stop` would undo it."""
        if self.ollama.is_there:
            await self.ollama.look([model])
        if self.ollama.is_due_to_unload(model):
            # It is being stopped, or has not been idle for long. Only leaving it alone tells which.
            while self.pulse.open:  # noqa: ASYNC110
                await asyncio.sleep(_POLL)
            await asyncio.sleep(_UNLOADING)
            await self.ollama.look([model])
        if model.unloaded and not self.is_once:
            raise HaltedError(UNLOADED)
        return True

    @contextlib.asynccontextmanager
    async def _while_loaded(self, model: Model) -> AsyncIterator[None]:
        """A stop can still overtake the request on its way. Hanging up then makes Ollama give up loading the model."""
        if self.is_once or not (self.ollama.is_there and model.was_loaded):
            yield
            return

        async def watch() -> None:
            for wait in _LOOKS_IN_FLIGHT:
                await asyncio.sleep(wait)
                await self.ollama.look([model])
                if model.unloaded:
                    limit.reschedule(0)
                    return

        try:
            async with asyncio.timeout(None) as limit:
                watching = asyncio.create_task(watch())
                try:
                    yield
                finally:
                    watching.cancel()
        except TimeoutError:
            raise HaltedError(UNLOADED) from None

    async def _ask_yielding(self, request: Request) -> Reply:
        slots, arrivals, loop = self.slots, self.slots.load.arrivals, asyncio.get_running_loop()
        is_counted, sent = True, loop.time()
        # Behind a crowd, it has yet to reach the slot until about the time that live requests take.
        ahead = self.pulse.usual_live if slots.load.generating > CROWD else 0.0

        def consider() -> None:
            nonlocal is_counted
            if not is_counted or limit.expired():
                return
            if not slots.makes_wait(arrivals):
                limit.reschedule(None)
            elif slots.count:
                # It stops counting at once, so that no more probes are cancelled than slots are needed.
                slots.probes, is_counted = slots.probes - 1, False
                limit.reschedule(loop.time())
            elif limit.when() is None:
                limit.reschedule(max(loop.time(), sent + ahead) + _DOUBT)

        try:
            async with asyncio.timeout(None) as limit:
                slots.probes += 1
                self._yielding.append(consider)
                try:
                    consider()
                    return await self._endpoint.ask(request)
                finally:
                    self._yielding.remove(consider)
                    slots.probes -= is_counted
        except TimeoutError:
            self._yields, self._held_since = self._yields + 1, min(self._held_since, self._clock())
            raise _GaveWayError from None

    def _account(self, reply: Reply, reserved: Usage, request: Request, model: Model) -> tuple[Reply, Usage]:
        """The reply and its cost. With no usage to go by, one that passes its reservation is cut off there."""
        capabilities, counted = model.capabilities, request.counted
        if reply.usage and reply.usage.input:
            capabilities.learn_cost(counted, reserved.output, sum(reply.usage))
            return reply, reply.usage
        read = math.ceil(counted * capabilities.scale)
        thought, said, room = self.count(reply.reasoning), self.count(reply.text), sum(reserved) - read
        capabilities.learn_cost(counted, reserved.output, read + thought + said)
        if request.body:
            return reply, Usage(read, thought + said + sum(self.count(call.arguments) for call in reply.tool_calls))
        if thought + said <= room:
            return reply, reserved
        kept = len(reply.text) * max(room - thought, 0) // max(said, 1)
        return replace(reply, text=reply.text[:kept], finish="length"), Usage(read, thought + said)
