"""The same probes and rules as a sidecar's, run once."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from sentinel.alerting.readings import NO_READING
from sentinel.alerting.rules import any_glob, names_model
from sentinel.alerting.verdicts import Judgement, judge
from sentinel.app.probing import enabled_families
from sentinel.baseline.file import BaselineFile
from sentinel.baseline.reference import Terms
from sentinel.core.errors import InputError
from sentinel.core.observation import ALL, Clock, Observation
from sentinel.core.settings import FEWEST_BASELINE_TRIALS, Baselining, Settings
from sentinel.core.signals import SIGNALS
from sentinel.report import gather
from sentinel.report.view import Report
from sentinel.shadow.call import Caller
from sentinel.shadow.endpoint import Endpoint
from sentinel.shadow.models import Model
from sentinel.shadow.results import Result
from sentinel.shadow.roster import Roster
from sentinel.shadow.send import Sender
from sentinel.shadow.spend import Budget
from sentinel.shadow.trial import Trials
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

    def __init__(self, settings: Settings, endpoint: Endpoint, clock: Clock, trials: int | None = None) -> None:
        self.observations: list[Observation] = []
        self.results: list[Result] = []
        self.unfinished = "it was interrupted"
        """Why not every trial has run; empty once they have."""
        self.progress: Callable[[str, int, int | None], None] = lambda doing, done, total: None
        self._settings, self._clock, self._count = settings, clock, trials
        self._rules = load_rules(settings.files.rules)
        self._families = enabled_families(settings)
        self._models: list[Model] = []
        self._learners: list[Model] = []
        """A twin of each model, so that a new baseline isn't mixed with the pinned one, nor judged by it."""
        self._failures = 0

        baselining = Baselining(trials=max(trials or settings.baseline.trials, FEWEST_BASELINE_TRIALS))
        self._new_terms = Terms(baselining, self._families, capped=not trials, by_wording=not trials)
        self._terms = Terms(settings.baseline, self._families)
        # The default budget is meant for a sidecar that runs for ever. A check is bounded by its trials.
        limit = settings.probes.tokens_per_hour
        budget = Budget(sys.maxsize if limit is None else limit, clock)
        sender = Sender(settings, endpoint, budget, clock, load_token_counter(), once=True)
        self._roster = Roster(settings, endpoint, self._terms, sender.ollama, sender.slots, clock)
        self._trials = Trials(settings, Caller(settings, endpoint, sender, clock), self._terms, clock, self._finished)
        if settings.files.tasks:
            self._terms.set_tasks(load_tasks(settings.files.tasks))
            self._new_terms.set_tasks(self._terms.tasks)
        if settings.files.baseline:
            self._roster.pin(load_json_model(settings.files.baseline, BaselineFile))

    async def run(self, *, learn: bool = False) -> None:
        """Raises InputError if there is nothing to ask. When cancelled, `report` has what was measured."""
        await self._find_models(learn=learn)
        try:
            steps = [step for model in self._models for step in self._steps(model)]
            await self._work_through(iter(steps), len(steps))
            for model in self._models if learn else ():
                self._learners.append(Model(model.target, self._new_terms, self._clock))
                self._learners[-1].traits = model.traits
                await self._work_through(self._lessons(self._learners[-1]), None)
        except _GiveUpError as error:
            self.unfinished = str(error)
        else:
            self.unfinished = ""

    def new_baseline(self) -> BaselineFile | None:
        models = [
            learnt.model_copy(update={"fingerprint": model.reference.fingerprint(model.target)})
            for model, learner in zip(self._models, self._learners, strict=False)
            if (learnt := learner.reference.learnt) and learnt.levels
        ]
        return BaselineFile(version=1, models=tuple(models)) if models else None

    def report(self) -> Report:
        notices = [f"Stopped early, so these are the results so far: {self.unfinished}."] if self.unfinished else []
        notices += self._mismatches() + [gap for learner in self._learners for gap in learner.reference.gaps()]
        views = [model.view() for model in self._models]
        if self.new_baseline():
            new = {learner.name: learner.view() for learner in self._learners}
            views = [replace(new.get(view.name, view), problems=view.problems) for view in views]
        snapshot = gather.Snapshot(
            time=self._clock(),
            upstream=self._settings.upstream.url,
            probed=tuple(model.name for model in self._models),
            models=tuple(views),
            notices=tuple(notices),
            tokens_spent=sum(result.tokens for result in self.results),
            tokens_per_hour=self._settings.probes.tokens_per_hour,
        )
        judgements = [*self._judged(), *self._unmeasured()]
        return gather.check_report(snapshot, self._rules, judgements, self.observations, self.results)

    def _mismatches(self) -> list[str]:
        return [mismatch for model in self._models for mismatch in model.reference.mismatches()]

    def _judged(self) -> Iterator[Judgement]:
        for found in judge(self._rules, self.observations):
            # One family's errors are news only when there are some.
            if found.rule.signal != "probe_errors" or found.slice == ALL or found.reading.value:
                yield found

    def _unmeasured(self) -> Iterator[Judgement]:
        """The rules of a family or a baseline level that gave no score. Leaving them out would pass for health."""
        scored = {(seen.model, SIGNALS[seen.signal].source) for seen in self.observations}
        compared = {(seen.model, seen.slice) for seen in self.observations if seen.signal == "accuracy_drop"}
        # A first fingerprint has nothing to be compared with.
        asked = {family.name for family in self._families if not family.take_fingerprint}
        for rule, model in product(self._rules if self._count != 0 else (), self._models):
            family, reasons = SIGNALS[rule.signal].source, {key[0]: it.reason for key, it in model.problems.items()}
            applies = rule.enabled and rule.absent_for is None and names_model(rule.model, model.name)
            silent = {family: ALL} if family in asked and (model.name, family) not in scored else {}
            if rule.signal == "accuracy_drop":
                pinned = (level.probe for level in model.reference.levels() if any_glob(rule.slice, level.probe))
                silent = {name: name for name in pinned if (model.name, name) not in compared}
            for name, slice_ in silent.items() if applies else ():
                reason = reasons.get(name, "no answer could be scored")
                yield Judgement(rule, model.name, slice_, "inconclusive", NO_READING, (), reason)

    async def _find_models(self, *, learn: bool) -> None:
        roster, url, path = self._roster, self._settings.upstream.url, self._settings.files.baseline
        if not self._families:
            raise InputError("probes.enabled", "no family is enabled, so there is nothing to measure")
        await roster.list_models()
        self._models = roster.probed()
        if not self._models:
            error, listed = roster.listing_error, ", ".join(list(roster.listed)[:10])
            if error and error.status not in (404, 405):
                raise InputError(url, error.cause)
            raise InputError(url, "name the model to check with --model" + (f"; it lists {listed}" if listed else ""))
        # A gate that passes because it compared nothing is worse than none.
        if path and not learn and not any(model.reference.levels() for model in self._models):
            why = " ".join(self._mismatches()) or "It has no level for the chosen families."
            raise InputError(str(path), f"nothing can be compared with this baseline. {why}")

    def _steps(self, model: Model) -> list[_Step]:
        """Interleaved, so that a check that is cut short has something on every family."""
        trials, queues = self._trials, list[list[_Step]]()
        for level in model.reference.levels():
            count = min(DEFAULT_BASELINE_TRIALS, level.trials) if self._count is None else self._count
            queues.append([(f"{level.probe} against the baseline", partial(trials.compare, model, level))] * count)
        for family in self._families:
            count = 1 if family.take_fingerprint else DEFAULT_TRIALS if self._count is None else self._count
            if family.needs_tasks and count:
                queues.append([(family.name, partial(trials.task, model, family, task)) for task in self._terms.tasks])
            else:
                queues.append([(family.name, partial(trials.probe, model, family))] * count)
        placed = [(index / len(queue), step) for queue in queues for index, step in enumerate(queue)]
        return [step for _, step in sorted(placed, key=lambda pair: pair[0])]

    def _lessons(self, learner: Model) -> Iterator[_Step]:
        while study := learner.reference.study(learner.target, self._clock()):
            yield f"baseline of {study.family.name} {study.level}", partial(self._trials.learn, learner, study)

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
        if not self._learners:
            self.observations += result.observations
        self._failures = self._failures + 1 if result.error else 0
        if result.halted:
            raise _GiveUpError(result.halted)
        if result.error and (result.error.kind in ("auth", "billing") or self._failures >= _MOST_FAILURES):
            raise _GiveUpError(result.problem)
