"""Carries out jobs, and passes on what they show. `run` schedules the jobs; `check` lists them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from sentinel.alerting.baseline import BaselineFile, BaselineLevel
from sentinel.core.live import Sample, Shape, Target
from sentinel.core.observation import Clock, Observation
from sentinel.core.settings import Settings
from sentinel.core.task import Task
from sentinel.probes.trial import Family
from sentinel.shadow.baselines import Baselines
from sentinel.shadow.calls import CallError
from sentinel.shadow.fingerprints import Fingerprints
from sentinel.shadow.results import Plan, Result
from sentinel.shadow.roster import Roster
from sentinel.shadow.runner import Runner
from sentinel.shadow.sight import Sight
from sentinel.shadow.study import Study
from sentinel.shadow.wordings import Wordings


class Prober:
    def __init__(
        self,
        settings: Settings,
        runner: Runner,
        families: Sequence[Family],
        baselines: Baselines,
        clock: Clock,
        observe: Callable[[Observation], None],
        on_result: Callable[[Result], None],
    ) -> None:
        self.runner, self.baselines = runner, baselines
        self.families = {family.name: family for family in families}
        self.roster = Roster(settings, clock)
        self.sight = Sight(settings.probes.startup_grace, clock)
        self.fingerprints, self.wordings = Fingerprints(), Wordings()
        self.problems: dict[tuple[str, str, str], str] = {}
        """By model, family and level: why the last trial didn't finish."""
        self.listing_error: CallError | None = None
        self.has_listed = False
        self._observe, self._on_result = observe, on_result
        self._seed: int | str | None = settings.probes.seed
        self._seeds: dict[str, Random] = {}

    def vary_seed(self, salt: float) -> None:
        """Ask other questions than the seed alone gives. Call it before the first."""
        if self._seed is not None:
            self._seed = f"{self._seed} {salt}"

    def set_tasks(self, tasks: Sequence[Task]) -> None:
        self.runner.tasks = tasks
        self.baselines.set_tasks(tasks)

    def pin(self, file: BaselineFile | None) -> list[str]:
        """Return the models whose baseline this replaces."""
        replaced = self.baselines.pin(file)
        for model in replaced:
            self.wordings.forget(model)
        for model, baseline in self.baselines.pinned.items():
            target = baseline.target(self.roster.route)
            if baseline.fingerprint and (model in replaced or self.fingerprints.of(target) is None):
                self.fingerprints.set(target, baseline.fingerprint)
        return replaced

    async def list_models(self) -> None:
        """Learn the models and their windows. Many endpoints have no listing, so a failure is only noted."""
        asker = self.runner.asker
        try:
            models = await asker.caller.models(self.roster.route)
        except CallError as error:
            self.listing_error = error
            return
        self.listing_error, self.has_listed = None, True
        self.roster.set_listing(models)
        for target in self.roster.targets():
            if (listed := self.roster.listed.get(target.model)) and listed.window:
                asker.traits[target.model].window = listed.window

    async def trial(
        self,
        target: Target,
        family: str,
        *,
        sample: Sample | None = None,
        shapes: tuple[Shape, ...] = (),
        focus: str = "",
    ) -> Result:
        plan = replace(self._plan(target, family, "trial"), sample=sample, shapes=shapes, focus=focus)
        if family != "fingerprint":
            return self._report(await self.runner.trial(plan))
        if baseline := self.baselines.of(target.model):
            target = baseline.target(target)
        result = await self.runner.trial(Plan(target, plan.family, plan.seed, fingerprint=self.fingerprints.of(target)))
        self.fingerprints.record(result)
        return self._report(result)

    async def task(self, target: Target, task: Task) -> Result:
        """Ask one of the operator's questions, once and unchanged."""
        plan = replace(self._plan(target, "tasks", "trial"), task=task)
        return self._report(await self.runner.trial(plan, first_only=True))

    async def greet(self, target: Target) -> Result:
        """Ask one easy question, to show that probes get through."""
        name = "arithmetic" if "arithmetic" in self.families else next(iter(self.families))
        plan = replace(self._plan(target, name, "greeting"), level=self.families[name].levels[0])
        return self._report(await self.runner.trial(plan, first_only=True))

    async def compare(self, target: Target, level: BaselineLevel) -> Result:
        """Ask one question of a baseline level."""
        baseline = self.baselines.of(target.model)
        plan = self._plan(baseline.target(target) if baseline else target, level.probe, "baseline")
        plan = replace(plan, level=level.level, wording=self.wordings.choose(target.model, level, plan.seed))
        control = level.control(plan.wording)
        result = await self.runner.compare(plan, level.allowance, control)
        self.wordings.record(result, control)
        return self._report(result)

    async def learn(self, target: Target, study: Study) -> Result:
        plan = self._plan(self.baselines.learnt[target.model].target(target), study.family.name, "learn")
        allowance = study.allowance
        result = await self.runner.screen(replace(plan, level=study.level, wording=study.next_wording()), allowance)
        study.record(result, allowance, in_outage=self.sight.is_failing(target.model))
        if study.learnt:
            self.baselines.keep(target.model, study.learnt)
        return self._report(result)

    def _plan(self, target: Target, family: str, purpose: str) -> Plan:
        # A stream of seeds for each use, so that a family's questions don't depend on which others are enabled.
        stream = f"{target.model} {family} {purpose}"
        if stream not in self._seeds:
            self._seeds[stream] = Random(None if self._seed is None else f"{self._seed} {family} {purpose}")
        return Plan(target, self.families[family], self._seeds[stream].getrandbits(48))

    def _report(self, result: Result) -> Result:
        key = (result.plan.target.model, result.plan.family.name, result.level)
        self.roster.note_missing(key[0], missing=result.error is not None and result.error.status == 404)
        if result.skipped or result.error:
            self.problems[key] = result.problem
        elif not result.halted:
            self.problems.pop(key, None)
        for observation in (*result.observations, *self.sight.after_trial(result)):
            self._observe(observation)
        self._on_result(result)
        return result
