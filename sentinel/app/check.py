"""The same probes and rules as a sidecar's, run once."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from itertools import product

from sentinel.alerting.baseline import BaselineFile
from sentinel.alerting.readings import NO_READING
from sentinel.alerting.rules import any_glob
from sentinel.alerting.verdicts import Judgement, judge
from sentinel.app.probing import enabled_families
from sentinel.core.errors import InputError
from sentinel.core.live import Target
from sentinel.core.observation import ALL, Clock, Observation
from sentinel.core.settings import FEWEST_BASELINE_TRIALS, Baselining, Settings
from sentinel.core.signals import SIGNALS
from sentinel.report import gather
from sentinel.report.view import Report
from sentinel.shadow.asker import Asker
from sentinel.shadow.baselines import Baselines
from sentinel.shadow.budget import Budget
from sentinel.shadow.calls import Caller
from sentinel.shadow.gate import Gate
from sentinel.shadow.prober import Prober
from sentinel.shadow.results import Result
from sentinel.shadow.runner import Runner
from sentinel.store.documents import load_json_model
from sentinel.store.rules import load_rules
from sentinel.store.tasks import load_tasks
from sentinel.store.tokenizer import load_token_counter

DEFAULT_TRIALS = 20
DEFAULT_BASELINE_TRIALS = 100
"""Against a baseline, for each of its levels."""
_MOST_FAILURES = 8
"""In a row, after which the endpoint is taken to be down."""

_Step = tuple[str, Callable[[], Awaitable[Result]]]


class _GiveUpError(Exception):
    pass


class Check:
    """Making one reads its files, so that a bad one is refused before a token is spent."""

    def __init__(self, settings: Settings, caller: Caller, clock: Clock, trials: int | None = None) -> None:
        self.observations: list[Observation] = []
        self.results: list[Result] = []
        self.unfinished = "it was interrupted"
        """Why not every trial has run; empty once they have."""
        self.progress: Callable[[str, int, int | None], None] = lambda doing, done, total: None
        self._settings, self._clock, self._trials = settings, clock, trials
        self._rules = load_rules(settings.files.rules)
        self._targets: list[Target] = []
        self._failures = 0

        families = enabled_families(settings)
        # The default budget is meant for a sidecar that runs for ever. A check is bounded by its trials.
        budget = settings.probes.tokens_per_hour
        gate = Gate(Budget(sys.maxsize if budget is None else budget, clock), clock, patient=False)
        runner = Runner(settings, Asker(settings, caller, gate, clock, load_token_counter(), lambda call: None), clock)
        baselining = Baselining(trials=max(trials or settings.baseline.trials, FEWEST_BASELINE_TRIALS))
        self._fresh = Baselines(baselining, families, clock, capped=not trials, by_wording=not trials)
        pinned = Baselines(settings.baseline, families, clock)
        self._prober = Prober(settings, runner, families, pinned, clock, self.observations.append, self._finished)
        # What a new baseline is learnt from is not judged, and it isn't mixed with the pinned one.
        self._learner = Prober(settings, runner, families, self._fresh, clock, lambda seen: None, self._finished)
        tasks = load_tasks(settings.files.tasks) if settings.files.tasks else ()
        self._prober.set_tasks(tasks)
        self._learner.set_tasks(tasks)
        if settings.files.baseline:
            self._prober.pin(load_json_model(settings.files.baseline, BaselineFile))

    async def run(self, *, learn: bool = False) -> None:
        """Raises InputError if there is nothing to ask. When cancelled, `report` has what was measured."""
        await self._find_models(learn=learn)
        try:
            steps = [step for target in self._targets for step in self._steps(target)]
            await self._work_through(iter(steps), len(steps))
            if learn:
                for target in self._targets:
                    await self._work_through(self._lessons(target), None)
        except _GiveUpError as error:
            self.unfinished = str(error)
        else:
            self.unfinished = ""

    def new_baseline(self) -> BaselineFile | None:
        models = [
            baseline.model_copy(update={"fingerprint": self._prober.fingerprints.of(target)})
            for target in self._targets
            if (baseline := self._fresh.of(target.model)) and baseline.levels
        ]
        return BaselineFile(version=1, models=tuple(models)) if models else None

    def report(self) -> Report:
        models = [target.model for target in self._targets]
        stopped = [f"Stopped early, so these are the results so far: {self.unfinished}."] if self.unfinished else []
        shown = self._learner if self.new_baseline() else self._prober
        return Report(
            mode="check",
            time=self._clock(),
            upstream=self._settings.upstream.url,
            models=tuple(models),
            rules=gather.verdicts([*self._judged(), *self._unmeasured(models)]),
            signals=gather.readings(self.observations),
            levels=gather.readings(self.observations, by_level=True),
            calibration=gather.calibration(self.observations),
            baselines=gather.baseline_levels(shown, self._rules, models),
            problems=gather.problems(self._prober),
            notices=(*stopped, *self._prober.baselines.mismatches(models), *self._fresh.gaps()),
            tokens_spent=sum(result.tokens for result in self.results),
            tokens_per_hour=self._settings.probes.tokens_per_hour,
            answers=gather.answers(self.results),
        )

    def _judged(self) -> Iterator[Judgement]:
        for found in judge(self._rules, self.observations):
            # One family's errors are news only when there are some.
            if found.rule.signal != "probe_errors" or found.slice == ALL or found.reading.value:
                yield found

    def _unmeasured(self, models: list[str]) -> Iterator[Judgement]:
        """The rules of a family or a baseline level that gave no score. Leaving them out would pass for health."""
        scored = {(seen.model, SIGNALS[seen.signal].source) for seen in self.observations}
        compared = {(seen.model, seen.slice) for seen in self.observations if seen.signal == "accuracy_drop"}
        reasons = {(model, family): reason for (model, family, _), reason in self._prober.problems.items()}
        # A first fingerprint has nothing to be compared with.
        asked = self._prober.families.keys() - {"fingerprint"} if self._trials != 0 else set()
        for rule, model in product(self._rules, models):
            family = SIGNALS[rule.signal].source
            applies = rule.enabled and rule.absent_for is None and any_glob(rule.model, model)
            silent = {family: ALL} if family in asked and (model, family) not in scored else {}
            if rule.signal == "accuracy_drop" and self._trials != 0:
                pinned = (level.probe for level in self._prober.baselines.levels(model))
                silent = {name: name for name in pinned if (model, name) not in compared and any_glob(rule.slice, name)}
            for name, slice_ in silent.items() if applies else ():
                reason = reasons.get((model, name), "no answer could be scored")
                yield Judgement(rule, model, slice_, "inconclusive", NO_READING, (), reason)

    async def _find_models(self, *, learn: bool) -> None:
        prober, url = self._prober, self._settings.upstream.url
        if not prober.families:
            raise InputError("probes.enabled", "no family is enabled, so there is nothing to measure")
        await prober.list_models()
        self._targets = prober.roster.targets()
        if not self._targets:
            error, listed = prober.listing_error, ", ".join(list(prober.roster.listed)[:10])
            if error and error.status not in (404, 405):
                raise InputError(url, error.cause)
            raise InputError(url, "name the model to check with --model" + (f"; it lists {listed}" if listed else ""))
        models, path = [target.model for target in self._targets], self._settings.files.baseline
        # A gate that passes because it compared nothing is worse than none.
        if path and not learn and not any(map(prober.baselines.levels, models)):
            why = " ".join(prober.baselines.mismatches(models)) or "It has no level for the chosen families."
            raise InputError(str(path), f"nothing can be compared with this baseline. {why}")

    def _steps(self, target: Target) -> list[_Step]:
        """Interleaved, so that a check that is cut short has something on every family."""
        prober, queues = self._prober, list[list[_Step]]()
        for level in prober.baselines.levels(target.model):
            trials = min(DEFAULT_BASELINE_TRIALS, level.trials) if self._trials is None else self._trials
            queues.append([(f"{level.probe} against the baseline", partial(prober.compare, target, level))] * trials)
        for family in prober.families:
            if family == "fingerprint":
                queues.append([(family, partial(prober.trial, target, family))])
            elif family == "tasks" and self._trials != 0:
                queues.append([(family, partial(prober.task, target, task)) for task in prober.runner.tasks])
            else:
                trials = DEFAULT_TRIALS if self._trials is None else self._trials
                queues.append([(family, partial(prober.trial, target, family))] * trials)
        placed = [(index / len(queue), step) for queue in queues for index, step in enumerate(queue)]
        return [step for _, step in sorted(placed, key=lambda pair: pair[0])]

    def _lessons(self, target: Target) -> Iterator[_Step]:
        while study := self._fresh.study(target):
            yield f"baseline of {study.family.name} {study.level}", partial(self._learner.learn, target, study)

    async def _work_through(self, steps: Iterator[_Step], total: int | None) -> None:
        done = 0

        async def work() -> None:
            nonlocal done
            for doing, step in steps:
                self.progress(doing, done, total)
                await step()
                done += 1

        workers = [asyncio.create_task(work()) for _ in range(self._settings.probes.concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()

    def _finished(self, result: Result) -> None:
        self.results.append(result)
        self._failures = self._failures + 1 if result.error else 0
        if result.halted:
            raise _GiveUpError(result.halted)
        if result.error and (result.error.kind == "auth" or self._failures >= _MOST_FAILURES):
            raise _GiveUpError(result.problem)
