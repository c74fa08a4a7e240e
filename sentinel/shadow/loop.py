"""The loop that probes for as long as Sentinel runs."""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable, Sequence

from sentinel.core.live import Inspection
from sentinel.core.observation import Clock, Observation
from sentinel.core.settings import Settings
from sentinel.probes.trial import Family
from sentinel.shadow.call import Caller
from sentinel.shadow.models import Model, Roster
from sentinel.shadow.results import Result
from sentinel.shadow.schedule import Job, Leads, Schedule
from sentinel.shadow.spend import Pace
from sentinel.shadow.trial import Trials

log = logging.getLogger(__name__)

SWEEP_SHARE, LONGEST_SWEEP = 0.35, 100_000
"""A burst over the baseline's levels spends this share of an hour's budget, up to this many tokens."""
_BATCH_TOKENS, _BATCH = 500, 8
"""A baseline question is far cheaper than a trial, so a routine turn asks several."""
_LISTING_AGE, _LISTING_AGE_IN_DOUBT = 300.0, 30.0
_LONGEST_WAIT = 30.0


class ProbeLoop:
    def __init__(
        self,
        settings: Settings,
        families: Sequence[Family],
        roster: Roster,
        trials: Trials,
        caller: Caller,
        clock: Clock,
        leads: Callable[[str], Leads],
        observe: Callable[[Observation], None],
    ) -> None:
        self.schedule = Schedule()
        self._probes, self._families = settings.probes, {family.name: family for family in families}
        self._roster, self._trials, self._caller = roster, trials, caller
        self._clock, self._leads, self._observe = clock, leads, observe
        self._pace = Pace(caller.budget, settings.probes.interval, clock)
        self._sweep_tokens = min(SWEEP_SHARE * caller.budget.limit, LONGEST_SWEEP)
        self._wake = asyncio.Event()
        self._listed_at = -math.inf
        self._greeted = False

    def offer(self, inspection: Inspection) -> None:
        if inspection.target is not None:
            self._roster.saw(inspection.target)
        if inspection.sample is not None:
            self._roster.add_sample(inspection.sample, probing=bool(self._families) and not self._caller.paused)
            self._wake.set()

    def set_paused(self, paused: bool) -> None:
        self._caller.paused = paused
        self._wake.set()

    def sweep(self, model: Model) -> None:
        """Start a burst over the model's baseline levels."""
        model.agenda.sweep = self._sweep_tokens
        self._wake.set()

    async def run(self, on_failure: Callable[[str, Exception], None]) -> None:
        if self._families:
            await asyncio.gather(*(self._work(on_failure) for _ in range(self._probes.concurrency)))

    async def _work(self, on_failure: Callable[[str, Exception], None]) -> None:
        while True:
            self._wake.clear()
            try:
                wait = _LONGEST_WAIT if self._caller.paused else await self._step()
            except Exception as error:
                on_failure("probing", error)
                wait = 1.0
            with contextlib.suppress(TimeoutError):
                # Not wait_for, which on Python 3.11 can swallow a cancellation.
                async with asyncio.timeout(min(max(wait, 0.001), _LONGEST_WAIT)):
                    await self._wake.wait()

    async def _step(self) -> float:
        """Do what is due, and return how long to wait."""
        await self._refresh_listing()
        probed, now = self._roster.probed(), self._clock()
        if not probed:
            return self._probes.interval or _LONGEST_WAIT
        if not self._greeted:
            self._greeted = True
            await self._greet(probed[0])
            return 0.0
        models = [model for model in probed if model.traits.busy_until <= now]
        if not models:
            return min(model.traits.busy_until for model in probed) - now
        for model in models:
            self._update_agenda(model)
        self._roster.expire_samples()
        wait, job = self._pace.routine_wait(sampled=any(model.samples for model in models)), None
        if self._pace.burst_has_room() and (wait > 0 or self._pace.is_bursts_turn()):
            job = self.schedule.burst({model.agenda: self._leads(model.name) for model in models if not model.failing})
        if job is None and wait == 0:
            job = self.schedule.routine([model.agenda for model in models], cheapest=self._pace.in_debt())
        if job is None:
            return wait
        # Charged before it starts, so that other workers see it.
        expected = round(job.arm.cost)
        self._pace.start(expected, burst=job.burst)
        results = await self._do(job, next(model for model in models if job.arm in model.agenda.arms))
        tokens = sum(result.tokens for result in results)
        self._pace.charge(tokens - expected, burst=job.burst)
        job.arm.ran(tokens, len(results))
        return 0.0

    async def _refresh_listing(self) -> None:
        roster = self._roster
        age = _LISTING_AGE_IN_DOUBT if roster.doubts_listing() else _LISTING_AGE
        if roster.listing_error and not roster.probed():
            age = min(age, max(self._probes.interval or age, 0.1))
        if self._clock() - self._listed_at < age:
            return
        self._listed_at = self._clock()
        await roster.list_models()
        if (error := roster.listing_error) and error.status not in (404, 405) and not roster.probed():
            for observation in self._trials.listing_failed(error):
                self._observe(observation)

    async def _greet(self, model: Model) -> None:
        result = await self._trials.greet(model, next(iter(self._families.values())))
        self._pace.start(result.tokens, burst=False)
        log.info("first probe of model %s: %s", model.name, _describe(result))

    def _update_agenda(self, model: Model) -> None:
        agenda, levels = model.agenda, model.reference.levels()
        if levels and not agenda.arms:
            self.sweep(model)
        agenda.arms = [agenda.arm("trial", family) for family in self._families.values()]
        agenda.arms += [agenda.arm("baseline", self._families[level.probe], level.cost) for level in levels]
        if model.reference.study(model.target, self._clock()):
            agenda.arms.append(agenda.arm("learn"))

    async def _do(self, job: Job, model: Model) -> list[Result]:
        family, reference = job.arm.family, model.reference
        if family and job.arm.kind == "trial":
            # A burst uses generated text, so that its failures can be shown in full.
            sampled = model.samples and not (job.burst or family.take_fingerprint)
            result = await self._trials.probe(model, family, model.samples.pop() if sampled else None, job.focus)
            if result.saw_change:
                self.sweep(model)
            return [result]
        results: list[Result] = []
        while len(results) < (1 if job.burst else _BATCH) and sum(done.tokens for done in results) < _BATCH_TOKENS:
            if family is None and (study := reference.study(model.target, self._clock())):
                results.append(await self._trials.learn(model, study))
            elif family and (levels := [level for level in reference.levels() if level.probe == family.name]):
                results.append(await self._trials.compare(model, levels[0]))
            else:
                break
            if results[-1].problem:
                break
        return results


def _describe(result: Result) -> str:
    if result.problem:
        return f"failed: {result.problem}"
    call = result.calls[-1]
    asked, replied = call.question.prompt.last_user_text[-100:], call.reply_text[:100]
    return f"{call.grade.outcome} in {call.ended - call.started:.1f} s; asked {asked!r}, got {replied!r}"
