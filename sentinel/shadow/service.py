"""The loop that probes for as long as Sentinel runs."""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable

from sentinel.core.live import Inspection, Target
from sentinel.core.observation import Clock, Observation
from sentinel.core.settings import Settings
from sentinel.shadow.evidence import reply_text
from sentinel.shadow.fingerprints import has_changed
from sentinel.shadow.pacer import Pacer
from sentinel.shadow.prober import Prober
from sentinel.shadow.results import Result
from sentinel.shadow.samples import Samples
from sentinel.shadow.scheduler import Arm, Job, Scheduler

log = logging.getLogger(__name__)

SWEEP_SHARE, LONGEST_SWEEP = 0.35, 100_000
"""A burst over the baseline's levels spends this share of an hour's budget, up to this many tokens."""
_BATCH_TOKENS, _BATCH = 500, 8
"""A baseline question is far cheaper than a trial, so a routine turn asks several."""
_LISTING_AGE, _LISTING_AGE_IN_DOUBT = 300.0, 30.0
_LONGEST_NAP = 30.0


class Shadow:
    def __init__(
        self,
        settings: Settings,
        prober: Prober,
        scheduler: Scheduler,
        clock: Clock,
        observe: Callable[[Observation], None],
        on_failure: Callable[[str, Exception], None],
    ) -> None:
        self.prober, self.gate = prober, prober.runner.asker.gate
        self.samples = Samples(settings.sampling.max_age, clock)
        self._settings, self.scheduler, self._clock = settings, scheduler, clock
        self._observe, self._on_failure = observe, on_failure
        self._pacer = Pacer(self.gate.budget, settings.probes.interval, clock)
        self._wake = asyncio.Event()
        self._listed_at = -math.inf
        self._greeted = False
        self._swept: set[str] = set()

    def offer(self, inspection: Inspection) -> None:
        if inspection.target is not None:
            self.prober.roster.saw(inspection.target)
        if (sample := inspection.sample) is not None:
            probed = bool(self.prober.families) and not self.gate.paused
            self.samples.add(sample, probed=probed and sample.target.model in self._targets())
            self._wake.set()

    def set_paused(self, paused: bool) -> None:
        self.gate.paused = paused
        self._wake.set()

    def sweep(self, model: str) -> None:
        self.scheduler.sweep(model, min(SWEEP_SHARE * self.gate.budget.limit, LONGEST_SWEEP))
        self._wake.set()

    async def run(self) -> None:
        if self.prober.families:
            await asyncio.gather(*(self._work() for _ in range(self._settings.probes.concurrency)))

    async def _work(self) -> None:
        while True:
            self._wake.clear()
            try:
                nap = _LONGEST_NAP if self.gate.paused else await self._step()
            except Exception as error:
                self._on_failure("probing", error)
                nap = 1.0
            with contextlib.suppress(TimeoutError):
                # Not wait_for, which on Python 3.11 can swallow a cancellation.
                async with asyncio.timeout(min(max(nap, 0.001), _LONGEST_NAP)):
                    await self._wake.wait()

    async def _step(self) -> float:
        """Do what is due, and return how long to wait."""
        await self._refresh_listing()
        targets = self._targets()
        if not targets:
            return self._settings.probes.interval or _LONGEST_NAP
        if not self._greeted:
            self._greeted = True
            return await self._greet(next(iter(targets.values())))
        if rest := min(map(self.gate.rest, targets)):
            return rest
        targets = {model: target for model, target in targets.items() if not self.gate.rest(model)}
        arms = [arm for target in targets.values() for arm in self._arms(target)]
        wait = self._pacer.routine_wait(sampled=bool(self.samples.models() & targets.keys()))
        job = None
        if self._pacer.burst_has_room() and (wait > 0 or self._pacer.is_bursts_turn()):
            job = self.scheduler.burst([arm for arm in arms if not self.prober.sight.is_failing(arm.model)])
        if job is None and wait == 0:
            job = self.scheduler.routine(arms, cheapest=self._pacer.in_debt())
        if job is None:
            return wait
        self._pacer.start(job.expected, burst=job.burst)
        results = await self._do(job, targets[job.arm.model])
        tokens = sum(result.tokens for result in results)
        self._pacer.charge(tokens - job.expected, burst=job.burst)
        self.scheduler.finished(job, tokens, len(results))
        return 0.0

    def _targets(self) -> dict[str, Target]:
        return {target.model: target for target in self.prober.roster.targets()}

    async def _refresh_listing(self) -> None:
        roster = self.prober.roster
        doubtful = not roster.listed or roster.has_unlisted() or any(map(self.prober.sight.is_failing, self._targets()))
        age = _LISTING_AGE_IN_DOUBT if doubtful else _LISTING_AGE
        if self.prober.listing_error and not self._targets():
            age = min(age, max(self._settings.probes.interval or age, 0.1))
        if self._clock() - self._listed_at < age:
            return
        self._listed_at = self._clock()
        await self.prober.list_models()
        error = self.prober.listing_error
        if error and error.status not in (404, 405) and not self._targets():
            for observation in self.prober.sight.after_failed_listing(error):
                self._observe(observation)

    async def _greet(self, target: Target) -> float:
        result = await self.prober.greet(target)
        self._pacer.start(result.tokens, burst=False)
        log.info("first probe of model %s: %s", target.model, _describe(result))
        return 0.0

    def _arms(self, target: Target) -> list[Arm]:
        model, baselines = target.model, self.prober.baselines
        arms = [Arm(model, family.name, "trial", family.core) for family in self.prober.families.values()]
        for level in baselines.levels(model):
            arms.append(Arm(model, level.probe, "baseline"))
            self.scheduler.expect(arms[-1], level.cost)
        if model not in self._swept:
            self._swept.add(model)
            if baselines.levels(model):
                self.sweep(model)
        if baselines.study(target):
            arms.append(Arm(model, "", "learn"))
        return arms

    async def _do(self, job: Job, target: Target) -> list[Result]:
        if job.arm.kind == "trial":
            return [await self._trial(job, target)]
        results: list[Result] = []
        while len(results) < (1 if job.burst else _BATCH) and sum(done.tokens for done in results) < _BATCH_TOKENS:
            if job.arm.kind == "learn" and (study := self.prober.baselines.study(target)):
                results.append(await self.prober.learn(target, study))
            elif levels := [lv for lv in self.prober.baselines.levels(target.model) if lv.probe == job.arm.family]:
                results.append(await self.prober.compare(target, levels[0]))
            else:
                break
            if results[-1].problem:
                break
        return results

    async def _trial(self, job: Job, target: Target) -> Result:
        # A burst uses generated text, so that its failures can be shown in full.
        sample = None if job.burst or job.arm.family == "fingerprint" else self.samples.take(target.model)
        result = await self.prober.trial(
            sample.target if sample else target,
            job.arm.family,
            sample=sample,
            shapes=self.samples.shapes(target.model),
            focus=job.focus,
        )
        if has_changed(result):
            self.sweep(target.model)
        return result


def _describe(result: Result) -> str:
    if result.problem:
        return f"failed: {result.problem}"
    call = result.calls[-1]
    asked, replied = call.question.prompt.last_user_text[-100:], reply_text(call.reply)[:100]
    return f"{call.grade.outcome} in {call.ended - call.started:.1f} s; asked {asked!r}, got {replied!r}"
