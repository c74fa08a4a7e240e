"""`sentinel run --mirror`: one comparison after another, on live requests whose replies have ended.

It is no experiment of the loop, where a candidate that hangs would take the place of the probes that page.
"""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable
from typing import NamedTuple

from sentinel.alerting.engine import Engine
from sentinel.alerting.regression import pool_limit
from sentinel.client.budget import HOUR, HourlySum
from sentinel.client.client import Client
from sentinel.client.endpoint import CallError, Endpoint
from sentinel.client.model import Model
from sentinel.client.replay import REPLAY, Replayer
from sentinel.client.results import Call
from sentinel.client.send import HaltedError
from sentinel.core.chat import Usage
from sentinel.core.observation import UNKNOWN
from sentinel.core.tokens import estimate_tokens
from sentinel.experiments.replaying import CANDIDATE, Live, Replaying, Trouble
from sentinel.monitor.prober import Prober
from sentinel.report import requests
from sentinel.report.view import MirrorState, MirrorStatus, RequestsResult, Side
from sentinel.telemetry.probing import ProbeMetrics
from sentinel.traffic.lending import Offer
from sentinel.traffic.waiting import Held, Waiting

log = logging.getLogger(__name__)

_SHARE, _SHARE_ONCE_DECIDED = 0.5, 0.2
"""Of the hour's budget."""
_MOST_TRIALS, _MOST_DIGESTS = 3000, 100_000
"""A comparison that gets this far ends undecided, which bounds its memory."""
_POLL, _LONGEST_WAIT, _LONGEST_REST = 1.0, 10.0, 60.0
_WITHHELD = "opts out, or can't be sent again on its own terms"
_NO_TEXT = "No request is mirrored unless sampling.content is text. The reference gets each again, on the probes' key."
_TITLES: dict[MirrorState, str] = {
    "running": "Not known yet",
    "no_worse": "Launch",
    "worse": "Don't launch",
    "undecided": "Not known",
    "unanswered": "Not known: mirrored requests get no answer",
    "idle": "Not known: no request has been compared in the last hour",
    "paused": "Not known: probes are paused",
}


class _Ended(NamedTuple):
    state: MirrorState
    found: Replaying
    result: RequestsResult
    time: float


class Mirror:
    """For one model: the first in the traffic that the candidate has too, or else the busiest that is probed."""

    def __init__(
        self, client: Client, endpoint: Endpoint, prober: Prober, engine: Engine, metrics: ProbeMetrics
    ) -> None:
        settings, clock = client.settings, client.clock
        self.waiting = Waiting(settings.sampling.max_age, clock)
        self._client, self._prober, self._engine, self._metrics, self._clock = client, prober, engine, metrics, clock
        probes = settings.probes.model_copy(update={"models": (), "slots": None, "paused": False})
        theirs = settings.model_copy(update={"upstream": settings.mirror.upstream, "probes": probes})
        self._candidate = Client(theirs, (), endpoint, client.budget, clock, lambda _: None, self._called, once=False)
        self._spent, self._wake = HourlySum(clock), asyncio.Event()
        self._model, self._explaining = "", list[str]()
        self._current: Replaying | None = None
        self._last: _Ended | None = None
        self._trouble, self._rest, self._compared_at = "", 0.0, -math.inf
        self._has_stopped, self._held_up = False, ""

    @property
    def _is_paused(self) -> bool:
        return self._has_stopped or self._client.sender.paused

    def offer(self, offer: Offer) -> None:
        if offer.target.model == self._model or not self._model:
            is_allowed = self._client.settings.sampling.content == "text" and not self._is_paused
            if is_allowed and self.waiting.offer(offer, self._explaining):
                self._wake.set()

    async def run(self, on_failure: Callable[[str, Exception], None]) -> None:
        """Until it is cancelled."""
        try:
            while True:
                self._wake.clear()
                try:
                    has_more = not self._is_paused and await self._step()
                except HaltedError as error:
                    has_more, self._rest, self._held_up = False, max(self._rest, _POLL), f"It is held up: {error}."
                except Exception as error:
                    on_failure("mirror", error)
                    has_more, self._rest = False, _LONGEST_REST
                await asyncio.sleep(self._rest)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(0 if has_more else _LONGEST_WAIT):
                        await self._wake.wait()
        finally:
            self._has_stopped = True

    def states(self) -> dict[str, str]:
        return {self._model or UNKNOWN: self._state()}

    def status(self, behind: float) -> MirrorStatus:
        state, current, last = self._state(), self._current, self._last
        title, said, result = _TITLES[state], list[str](), None
        ended = None if current and current.gate.failed else last
        if shown := ended.found if ended else current:
            result = ended.result if ended else self._result(shown)
            first, *said = requests.words(shown, result, "" if ended else "it is still going on")
            title += f": {first}" * (state in ("no_worse", "worse", "undecided"))
            said += [it for it in requests.notices(shown, result) if it not in " ".join(said)]
            said.insert(0, "What follows is from before." * (state in ("unanswered", "idle", "paused")))
        has_no_text = self._client.settings.sampling.content != "text"
        reasons = filter(None, [_NO_TEXT * has_no_text, self._trouble, self._held_up * (not ended), *said])
        candidate = Side(self._candidate.settings.upstream.url, shown.candidate.model.name if shown else "")
        return MirrorStatus(candidate, self._model, state, title, tuple(reasons), last and last.time + behind, result)

    def _state(self) -> MirrorState:
        """A pass holds only while requests are being compared."""
        if (self._current and self._current.gate.failed) or (self._last and self._last.state == "worse"):
            return "worse"
        if self._is_paused:
            return "paused"
        if self._trouble:
            return "unanswered"
        if self._clock() > self._compared_at + HOUR:
            return "idle"
        return self._last.state if self._last else "running"

    async def _step(self) -> bool:
        """Return whether there may be more to do at once."""
        self.waiting.expire()
        if self._model not in self._client.registry.known:
            self._model, self._current, self._last = "", None, None
        if (found := self._current or await self._begin()) is None:
            return False
        is_over = len(found.agreement.trials) >= _MOST_TRIALS or len(found.agreement.conversations) >= _MOST_DIGESTS
        wants = [] if is_over else found.agreement.wanted(self.waiting.on_offer())
        self._explaining = [it.draw for it in wants] if found.gate.failed else []
        for draw, _ in wants:
            if held := self.waiting.peek(draw):
                return await self._mirror(found, held, draw)
        if wants and not (found.gate.failed and self._clock() > self._compared_at + _LONGEST_REST):
            return False
        if cost := found.shapes.next_cost:
            if can_afford := self._can_afford(cost):
                await found.shapes.ask()
            return can_afford
        self._end(found)
        return True

    async def _mirror(self, found: Replaying, held: Held, draw: str) -> bool:
        reply = held.offer.reply
        written = reply.usage.output if reply.usage else estimate_tokens(reply.text)
        if not self._can_afford(2 * (held.request.tokens + written)):
            return False
        self.waiting.take(draw)
        if held.offer.target.model != self._model or not (turn := found.agreement.admit(held.request, draw)):
            return True
        outcome = found.take(turn, await found.ask(turn.request, Live(held.offer.target, reply, held.expires)))
        if isinstance(outcome, Trouble):
            self._note_trouble(outcome.side, outcome.error)
        else:
            self._trouble, self._rest, self._compared_at = "", 0.0, self._clock()
            self._metrics.mirrored(self._model, *outcome)
        return True

    async def _begin(self) -> Replaying | None:
        if not (busy := [it for it in self._client.registry.probed() if it.has_traffic]):
            return None
        theirs, given = self._candidate.registry, self._client.settings.mirror.model
        await theirs.list_models()
        if error := theirs.listing_fault:
            self._note_trouble(CANDIDATE, error)
            return None
        own = next((it for it in busy if it.name == self._model), None)
        own = own or next((it for it in busy if it.name in ([given] if given else theirs.listed)), busy[0])
        name = given or (next(iter(theirs.listed)) if len(theirs.listed) == 1 else own.name)
        self._model = own.name
        self.waiting.count_anew()
        reference = Replayer(self._client, self._twin(own), self._spend)
        candidate = Replayer(self._candidate, theirs.model(name), self._spend)
        shows_text = self._client.settings.sampling.text_in_evidence
        self._current = Replaying(reference, candidate, pool_limit(self._engine.rules, own.name), shows_text=shows_text)
        return self._current

    def _end(self, found: Replaying) -> None:
        found.finish(self.waiting.on_offer())
        state, result, before = found.gate.verdict, self._result(found), self._last and self._last.state
        self._current = None
        if state == "undecided" and before == "worse":
            return  # Only a pass ends a failure.
        if state != before:
            level = logging.INFO if state == "no_worse" else logging.WARNING
            log.log(level, "the mirror's verdict is %s: %s", state, requests.words(found, result, "")[0])
        self._last = _Ended(state, found, result, self._clock())

    def _twin(self, model: Model) -> Model:
        """What users' requests teach of costs and errors must not bear on the model's probes."""
        twin = self._client.registry.stand_in(model.name)
        twin.capabilities.listed_window, twin.was_loaded = model.capabilities.listed_window, model.was_loaded
        return twin

    def _result(self, found: Replaying) -> RequestsResult:
        total, withheld = self.waiting.counts()
        return requests.result(found, requests.Source(total, {_WITHHELD: withheld} if withheld else {}))

    def _can_afford(self, tokens: float) -> bool:
        """One request may pass its share, or a long one would never be asked."""
        is_decided = self._last is not None and self._last.state != "undecided"
        share = _SHARE_ONCE_DECIDED if is_decided else _SHARE
        subject = self._prober.subject(self._client.registry.model(self._model))
        can_afford = self._spent.total() < share * self._client.budget.pace and subject.can_afford(tokens)
        self._held_up = "" if can_afford else "It waits for room in the budget (probes.tokens_per_hour)."
        return can_afford

    def _note_trouble(self, side: str, error: CallError) -> None:
        cause = error.cause
        if side == CANDIDATE:
            cause = cause.replace("upstream.", "mirror.").replace("SENTINEL_UPSTREAM", "SENTINEL_MIRROR")
        if not self._trouble:
            log.warning("the mirror's %s gives no answer: %s", side, cause)
        self._trouble, self._rest = f"The {side} gives no answer: {cause}.", min(2 * self._rest or _POLL, _LONGEST_REST)

    def _spend(self, cost: Usage) -> None:
        self._spent.add(sum(cost))
        if self._model in self._client.registry.known:
            self._metrics.spent(REPLAY, self._model, *cost)

    def _called(self, call: Call) -> None:
        """A shaped probe of the candidate, which stands for the reference's too."""
        self._spend(call.cost)
        self._spent.add(sum(call.cost))
