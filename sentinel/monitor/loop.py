"""The loop that probes for as long as Sentinel runs."""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import starmap

from sentinel.alerting.engine import Engine
from sentinel.baseline.body import shaping_fields
from sentinel.baseline.level_search import LevelSearch
from sentinel.client.budget import HOUR, Pace
from sentinel.client.live_health import ENDPOINT_ERRORS
from sentinel.client.masking import public_path
from sentinel.client.model import Model
from sentinel.client.name_check import NameCheck
from sentinel.client.registry import ModelRegistry
from sentinel.client.results import Result
from sentinel.client.send import Sender
from sentinel.client.trials import Trials
from sentinel.core.live import Inspection, Sample
from sentinel.core.observation import Clock, Observation
from sentinel.core.settings import Settings
from sentinel.experiments.change import ChangeWatch
from sentinel.experiments.examiner import Examiner
from sentinel.experiments.paths import PathWatch
from sentinel.monitor.lifecycle import Paging
from sentinel.monitor.scheduler import Job, Schedule
from sentinel.probes.trial import Family

log = logging.getLogger(__name__)

SWEEP_SHARE, LONGEST_SWEEP = 0.35, 100_000
"""A burst over the baseline's levels spends this share of an hour's budget, up to this many tokens."""
_RUSH_SHARE, _LONGEST_RUSH = 0.15, 30_000
"""So much of a pass over the bank goes ahead of everything else."""
_BATCH, _FRESH_BATCH = (8, 500), (16, 800)
"""A baseline question is far cheaper than a trial, so a routine turn asks up to so many, within so many tokens."""
_FOLLOWING_SHARE, _SOONEST_FOLLOWING = 0.05, 5.0
"""The probes that live failures start take at most this share of the budget, and come this many seconds apart."""
_LISTING_AGE, _LISTING_AGE_IN_DOUBT = 300.0, 30.0
_LONGEST_WAIT, _SHORTEST_WAIT_FOR_A_MODEL = 30.0, 0.1


class ProbeLoop:
    def __init__(
        self,
        settings: Settings,
        families: Sequence[Family],
        registry: ModelRegistry,
        names: NameCheck,
        trials: Trials,
        changes: ChangeWatch,
        paths: PathWatch,
        paging: Paging,
        examiner: Examiner,
        sender: Sender,
        clock: Clock,
        engine: Engine,
        observe: Callable[[Observation], None],
    ) -> None:
        self.schedule, self._pace = Schedule(), Pace(sender.budget, settings.probes.interval, clock)
        self._probes, self._families = settings.probes, {family.name: family for family in families}
        self._registry, self._names, self._trials, self._sender = registry, names, trials, sender
        self._changes, self._paths, self._paging, self._examiner = changes, paths, paging, examiner
        self._clock, self._engine, self._observe = clock, engine, observe
        self._sweep_tokens = min(SWEEP_SHARE * sender.budget.limit, LONGEST_SWEEP)
        self._rush_tokens = min(_RUSH_SHARE * sender.budget.limit, _LONGEST_RUSH)
        self._body = shaping_fields(settings.upstream.body)
        self._wake = asyncio.Event()
        self._listed_at = -math.inf
        self._greeted = False

    def offer(self, inspection: Inspection) -> None:
        registry = self._registry
        if inspection.target is not None:
            model = registry.model(inspection.target.model)
            is_new = not model.has_traffic
            registry.saw(inspection.target)
            if self._paths.offer(model, inspection) or (is_new and self._names.next_name()):
                self._wake.set()
        if inspection.sample is not None:
            self._registry.add_sample(inspection.sample, probing=bool(self._families) and not self._sender.paused)
            self._wake.set()

    def live_ended(self, inspection: Inspection) -> None:
        for model in self._concerned(inspection):
            if model.live.note(self._clock(), inspection.error):
                self._wake.set()

    def set_paused(self, paused: bool) -> None:
        self._sender.paused = paused
        self._wake.set()

    def start_over(self, model: Model, *, is_rolled_back: bool = False) -> None:
        """The server or its baseline is a new one. Ask the bank, or with none, start a burst over the levels."""
        self._paging.server_replaced(model, is_rolled_back=is_rolled_back)
        model.agenda.sweep = self._sweep_tokens
        self._wake.set()

    def pinged(self, tokens: int, *, is_news: bool) -> None:
        """A ping scores nothing, so one that finds the endpoint changed brings the next trial forward."""
        self._pace.charge(tokens, "routine")
        if is_news:
            self._pace.hurry()
            self._wake.set()

    async def run(self, on_failure: Callable[[str, Exception], None]) -> None:
        await asyncio.gather(*(self._work(on_failure) for _ in range(self._probes.concurrency)))

    def _concerned(self, inspection: Inspection) -> list[Model]:
        """The models whose health the request shows. A failure that is no one model's is everyone's."""
        registry, error = self._registry, inspection.error
        if error and error not in ENDPOINT_ERRORS:
            return []
        if model := registry.known.get(registry.name_for(inspection.asked) if inspection.asked else inspection.model):
            return [model]
        return registry.probed() if error == "upstream_unreachable" or (error and not inspection.asked) else []

    async def _work(self, on_failure: Callable[[str, Exception], None]) -> None:
        while True:
            self._wake.clear()
            try:
                wait = _LONGEST_WAIT if self._sender.paused else await self._step()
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
        await self._names.run()
        if self._sender.ollama.is_there:
            await self._sender.ollama.look(self._registry.probed())
        probed, now = [model for model in self._registry.probed() if not model.unloaded], self._clock()
        if not probed:
            return max(self._probes.interval or _LONGEST_WAIT, _SHORTEST_WAIT_FOR_A_MODEL)
        if not self._greeted:
            self._greeted = True
            await self._greet(probed[0])
            return 0.0
        models = [model for model in probed if model.capabilities.busy_until <= now]
        if not models:
            return min(model.capabilities.busy_until for model in probed) - now
        if troubled := next((model for model in models if not model.live.probe_wait(now)), None):
            await self._follow_traffic(troubled)
            return 0.0
        for model in models:
            self._update_agenda(model)
        self._registry.expire()
        if due := next((model for model in models if not self._changes.wait(model)), None):
            self._pace.charge(*await self._changes.check(due, sum(bool(it.reference.traces) for it in models)))
            return 0.0
        for model in models:
            if await self._paths.ask(model, self._pace, len(models)):
                return 0.0
        job, wait = self._choose(models)
        if job is None:
            waits = [*map(self._changes.wait, models), *(model.live.probe_wait(now) for model in models)]
            return min([wait, *waits, *filter(None, map(self._paths.wait, models))])
        # Charged before it starts, so that other workers see it.
        expected = round(job.arm.cost)
        self._pace.start(expected, job.purpose)
        results = await self._do(job, next(model for model in models if model.agenda.has(job.arm)))
        tokens = sum(result.tokens for result in results)
        # A recheck that can't be made is paid for all the same, or it would be tried without end.
        self._pace.charge(tokens - expected if tokens or job.purpose != "recheck" else 0, job.purpose)
        # An outage says nothing of what a family costs.
        if tokens or not any(result.error or result.halted for result in results):
            job.arm.ran(tokens, len(results))
        return 0.0

    def _choose(self, models: Sequence[Model]) -> tuple[Job | None, float]:
        """The job that is due, or else how long until one may be."""
        pace, leads, urgent = self._pace, {}, {}
        for model in models:
            its_leads = self._paging.leads(model)
            its_urgent = [key for key in sorted(self._paging.recheck(model)) if model.agenda.recheck(*key)]
            if not model.failing:
                leads[model.agenda] = its_leads
            if its_urgent:
                urgent[model.agenda] = {key: 0.0 if model.failing else its_leads[key] for key in its_urgent}
            if any(signal == "accuracy_drop" for signal, _ in its_urgent):
                # The sweep has found what it looked for.
                model.agenda.sweep = 0.0
        pace.is_rechecking = self._sender.is_hurried = bool(urgent)
        for model in models if pace.may_rush() else ():
            if model.agenda.bank and self._is_rushed(model) and not model.failing:
                return Job(model.agenda.bank, "burst"), 0.0
        wait, job = pace.routine_wait(sampled=any(model.samples for model in models)), None
        if (pace.burst_has_room() or pace.may_rush()) and (wait > 0 or pace.is_bursts_turn()):
            job = self.schedule.burst(leads, pages_only=not pace.burst_has_room())
        if job and not pace.can_spare(job.arm.cost):
            job = None
        if job is None and wait == 0:
            agendas = [model.agenda for model in models]
            waiting = {it.agenda: sum(sample.has_text for sample in it.samples) for it in models if not pace.in_debt()}
            job = next(filter(None, starmap(self.schedule.lend, waiting.items())), None)
            job = job or self.schedule.routine(agendas, cheapest=pace.in_debt())
            job = job if pace.can_spare(job.arm.cost) else self.schedule.routine(agendas, cheapest=True)
        if job is None and urgent:
            due = {
                agenda: {key: lead for key, lead in its.items() if pace.may_recheck(lead)}
                for agenda, its in urgent.items()
            }
            job = self.schedule.recheck(due)
        if job is None and not urgent and pace.has_spare():
            job = next((Job(it.agenda.spare, "burst") for it in models if it.agenda.spare and not it.failing), None)
        return job, wait

    def _is_rushed(self, model: Model) -> bool:
        return model.era is not None and model.era.bank.tokens < self._rush_tokens

    async def _refresh_listing(self) -> None:
        registry = self._registry
        age = _LISTING_AGE_IN_DOUBT if registry.doubts_listing() else _LISTING_AGE
        if registry.listing_error and not registry.probed():
            age = min(age, max(self._probes.interval or age, 0.1))
        if self._clock() - self._listed_at < age:
            return
        self._listed_at = self._clock()
        await registry.list_models()
        if not registry.probed():
            # The listing is then all that can show a hang.
            pulse = self._sender.pulse
            (pulse.ask if registry.listing_error and registry.listing_error.is_silence else pulse.hear)()
        if (error := registry.listing_error) and error.status not in (404, 405) and not registry.probed():
            for observation in self._trials.listing_failed(error):
                self._observe(observation)

    async def _greet(self, model: Model) -> None:
        result = await self._trials.greet(model, next(iter(self._families.values())))
        self._pace.start(result.tokens, "routine")
        log.info("first probe of model %s: %s", model.name, _describe(result))

    async def _follow_traffic(self, model: Model) -> None:
        """Live requests have failed, or work again: see at once whether probes do. Callers can't make it cost much."""
        model.live.probe_began()
        tokens = 0
        try:
            tokens = (await self._trials.greet(model, next(iter(self._families.values())))).tokens
            self._pace.charge(tokens, "routine")
        finally:
            earned = HOUR * tokens / (_FOLLOWING_SHARE * max(self._sender.budget.limit, 1))
            model.live.probe_ended(self._clock() + max(earned, _SOONEST_FOLLOWING))

    def _update_agenda(self, model: Model) -> None:
        agenda, levels = model.agenda, model.reference.levels()
        self._paging.review(model)
        study = self._study(model)
        status = model.era.bank.status if model.era else None
        # The bank does a sweep's work, unless a cache answers it.
        if (levels and not agenda.arms) or (status == "cached" and not agenda.is_cached):
            agenda.sweep = self._sweep_tokens
        agenda.sweep = agenda.sweep if status in (None, "cached") else 0.0
        agenda.fresh = agenda.arm("fresh") if status and not all(level.is_path for level in levels) else None
        agenda.bank, agenda.is_cached = None, status == "cached"
        item = model.era.bank.upcoming() if model.era else None
        if item and self._pace.fits(item.cost, is_rushed=self._is_rushed(model)):
            agenda.bank = agenda.arm("bank")
            agenda.bank.measured = item.cost
        recorded = {level.probe for level in levels}
        families = [it for it in self._families.values() if self._has_trials(it, model, recorded)]
        # With nothing else to ask, they go on all the same, since they are what keeps the model in sight.
        agenda.arms = [agenda.arm("trial", family) for family in families or self._families.values()]
        agenda.arms += [agenda.arm("baseline", self._families[level.probe], level.cost) for level in levels]
        agenda.arms += [agenda.arm("learn")] if study else []
        asked = recorded | {family.name for family in families}
        agenda.paths = [family for name, family in self._families.items() if family.path and name in asked]
        agenda.spare = None
        if self._probes.interval is not None and status != "running":
            if study and not study.family.needs_long_prompts:
                agenda.spare = agenda.arm("learn")
            elif (thin := self._paging.thinnest(model)) and self._pace.fits(thin.cost, is_rushed=False):
                agenda.spare = agenda.arm("baseline", self._families[thin.probe])

    def _has_trials(self, family: Family, model: Model, recorded: set[str]) -> bool:
        """Recorded traces do a fingerprint's work, and a baseline's level a path's."""
        if family.path:
            return model.has_settings if family.path.needs_samples else family.name not in recorded
        return not (family.take_fingerprint and model.reference.traces)

    def _sample_for(self, family: Family, model: Model) -> Sample | None:
        """One with text waits for a family that can use it, if there is any."""
        if family.take_fingerprint:
            return None
        may_take_text = family.borrows_text or not any(it.borrows_text for it in self._families.values())
        return (model.take_sample(with_text=True) if may_take_text else None) or model.take_sample(with_text=False)

    async def _do(self, job: Job, model: Model) -> list[Result]:
        family = job.arm.family
        if family and job.arm.kind == "trial":
            # A burst uses generated text, so that its failures can be shown in full.
            sample = self._sample_for(family, model) if job.purpose == "routine" else None
            result = await self._trials.probe(model, family, sample, job.focus)
            if result.saw_change:
                self.start_over(model)
            return [result]
        results: list[Result] = []
        most, max_tokens = _FRESH_BATCH if job.arm.kind == "fresh" else _BATCH
        while (
            len(results) < (most if job.purpose == "routine" else 1) and sum(it.tokens for it in results) < max_tokens
        ):
            asked = await self._ask_one(job, model)
            results += asked
            if not asked or asked[-1].problem:
                break
        return results

    async def _ask_one(self, job: Job, model: Model) -> list[Result]:
        reference, arm = model.reference, job.arm
        if arm.kind == "bank":
            return await self._examiner.ask_bank(model)
        if arm.kind == "learn":
            study = self._study(model)
            return [await self._trials.learn(model, study, reference.asked)] if study else []
        if arm.kind == "fresh" and model.agenda.levels:
            arm = self.schedule.fresh(model.agenda)
            if not (self._pace.fits(arm.cost, is_rushed=True) and self._pace.can_spare(arm.cost)):
                arm = min(model.agenda.levels, key=lambda arm: arm.cost)
        level = reference.level(arm.family.name) if arm.family else None
        return await self._examiner.ask(model, level, is_routine=job.purpose == "routine") if level else []

    def _study(self, model: Model) -> LevelSearch | None:
        target = model.target
        stored = replace(target, path=public_path(target, model.routes.own.path), body=self._body)
        return None if model.is_in_doubt else model.reference.study(stored, self._clock())


def _describe(result: Result) -> str:
    if result.problem:
        return f"failed: {result.problem}"
    call = result.calls[-1]
    asked, replied = call.question.prompt.last_user_text[-100:], call.reply_text[:100]
    return f"{call.grade.outcome} in {call.ended - call.started:.1f} s; asked {asked!r}, got {replied!r}"
