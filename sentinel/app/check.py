"""The same probes and rules as a sidecar's, run once."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

from sentinel.app.check_report import CheckRun
from sentinel.app.compared import Compared
from sentinel.app.estimate import Cost, mean, question_cost, total, trial_cost
from sentinel.app.probing import enabled_families
from sentinel.app.record import Recorder
from sentinel.app.session import GiveUpError, Session
from sentinel.app.verdict import DEFAULT_POLICY, LaunchPolicy
from sentinel.baseline.bank import Item, build
from sentinel.baseline.draft import Draft
from sentinel.baseline.file import VERSION, BaselineFile, ModelBaseline
from sentinel.client.classify import lacking
from sentinel.client.endpoint import Endpoint
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.errors import InputError
from sentinel.core.observation import ALL, Clock, Observation
from sentinel.core.settings import Settings
from sentinel.core.signals import CORRUPTION, SHAPES
from sentinel.experiments.baseline_questions import ask_fresh
from sentinel.experiments.listed import Step, in_turn
from sentinel.monitor.lifecycle import ComparisonOptions
from sentinel.probes.paths.codes import codes_in
from sentinel.probes.trial import Family, Scene
from sentinel.report.view import Report
from sentinel.store.baselines import load_baselines, saved_models
from sentinel.store.rules import load_rules
from sentinel.wire.catalogue import DIALECTS

DEFAULT_TRIALS = 20
_USUAL_PAIRS = 6
"""About how many of each family's recorded questions settle a comparison."""
_HEADROOM = 1.5
"""The thinnest recording can't be thinned further if its estimate proves low."""
_INTERRUPTED = "it was interrupted"


class Check:
    """Making one reads its files, so that a bad one is refused before a token is spent."""

    def __init__(
        self,
        settings: Settings,
        endpoint: Endpoint,
        clock: Clock,
        trials: int | None = None,
        max_tokens: int | None = None,
        policy: LaunchPolicy = DEFAULT_POLICY,
    ) -> None:
        self.unfinished = _INTERRUPTED
        """Why not every trial has run; empty once they have."""
        self.is_refused = False
        """Whether no baseline was recorded because the server failed."""
        self.warnings: list[str] = []
        """About the new baseline."""
        self._settings, self._clock, self._count = settings, clock, trials
        self._policy, self._is_spent = policy, False
        # A launch is meant to change the server, so that alone must not stop it.
        rules = load_rules(settings.files.rules)
        self._rules = [
            it.model_copy(update={"severity": "info"}) if it.signal == "server_change" else it for it in rules
        ]
        pinned = load_baselines(settings.files.baseline) if settings.files.baseline else None
        self._families = enabled_families(settings, pinned)
        if self._families and all(it.path and it.path.needs_samples for it in self._families):
            raise InputError("probes.enabled", f"{self._families[0].name} needs live traffic, so only `run` asks it")
        max_tokens = max_tokens or settings.max_tokens
        self.session = Session(settings, self._families, endpoint, clock, max_tokens=max_tokens)
        self._models: list[Model] = []
        self._compared: dict[str, Compared] = {}
        self._notices: list[str] = []
        self._recorded: list[ModelBaseline] = []
        self._judged_results: int | None = None
        """Those after so many were for the new baseline."""
        if pinned:
            self.session.registry.pin(pinned)

    @property
    def observations(self) -> list[Observation]:
        own = [seen for result in self._results for seen in result.observations]
        return [*self.session.changes, *own, *self._crossed_codes()]

    def _crossed_codes(self) -> Iterator[Observation]:
        """A reply that holds another's code is spoilt whatever the model can do, so it needs no baseline."""
        caller = self.session.caller
        for result in (it for it in self._results if caller.crossings.are_recent and it.family.path):
            for call in (it for it in result.calls if it.grade.outcome.scored and codes_in(it.question.expected.value)):
                example = caller.example(call, call.grade.fault) if call.grade.is_crossed else None
                scored = CORRUPTION, result.target.model, ALL, float(example is None), 1.0
                yield Observation(*scored, call.ended, example=example, load=call.load)

    @property
    def _results(self) -> list[Result]:
        return self.session.results[: self._judged_results]

    async def run(
        self,
        *,
        learn: bool = False,
        draft: Draft | None = None,
        on_answer: Callable[[], None] = lambda: None,
        into: Path | None = None,
        has_passed: Callable[[], bool] = lambda: True,
    ) -> None:
        """Raises InputError if there is nothing to ask. When cancelled, `report` has what was measured.

        To `learn` is to record a new baseline too, if the server `has_passed` its trials, which is to be merged `into`
        a file or folder. It goes on from the `draft`, and adds to it before each `on_answer`.
        """
        await self._find_models(learn=learn)
        recorders = [self._recorder(model, draft, into) for model in self._models if learn]
        self._estimate(recorders, is_resumed=bool(draft and draft.models))
        try:
            for model in self._models if self._count != 0 else ():
                await self._compare(model)
                steps = self._steps(model)
                await self.session.work_through(model, in_turn(steps), len(steps))
                if steps := self._steps_again(model):
                    await self.session.work_through(model, in_turn(steps), len(steps))
            self._judged_results, self.unfinished = len(self.session.results), ""
            self.is_refused = bool(recorders and self._count != 0) and not has_passed()
            for place, recorder in enumerate(() if self.is_refused else recorders):
                self.unfinished, recorder.notices, recorder.on_answer = _INTERRUPTED, self.warnings, on_answer
                self._recorded += filter(None, [await recorder.record(1 / (len(recorders) - place))])
        except GiveUpError as error:
            self.unfinished, self._is_spent = str(error), error.is_spent
        else:
            self.unfinished = ""

    def new_baseline(self) -> BaselineFile | None:
        return BaselineFile(version=VERSION, models=tuple(self._recorded)) if self._recorded else None

    def report(self, save_error: str = "") -> Report:
        """`save_error` is why the new baseline could not be saved."""
        return self._so_far().report(save_error)

    def may_save_baseline(self) -> bool:
        return self._so_far().may_save_baseline()

    def _so_far(self) -> CheckRun:
        return CheckRun(
            session=self.session,
            rules=self._rules,
            policy=self._policy,
            models=self._models,
            judged=self._models if self._count != 0 else (),
            results=self._results,
            observations=self.observations,
            compared=self._compared,
            paths={model.name: [it.name for it in self._paths(model)] for model in self._models},
            recorded=self._recorded,
            notices=self._mismatches() + self._notices + self.warnings,
            unfinished=self.unfinished,
            is_out_of_tokens=self._is_spent,
        )

    def _mismatches(self) -> list[str]:
        return [line for model in self._models for line in (*model.reference.mismatches(), *model.reference.caveats())]

    async def _find_models(self, *, learn: bool) -> None:
        self._models, path = await self.session.find_models(), self._settings.files.baseline
        if not any(self.session.baselines.tasks_for(model.name) for model in self._models):
            self.session.tasks_for(self._models[0].name)
        self._notices += dict.fromkeys(each for it in self._models for each in self.session.notices_for(it.name))
        # A gate that passes because it compared nothing is worse than none.
        if path and not learn and not any(it.reference.levels() or it.reference.outdated() for it in self._models):
            why = " ".join(self._mismatches() + self._notices) or "It has no level for the chosen families."
            raise InputError(str(path), f"nothing can be compared with this baseline. {why}")

    def _recorder(self, model: Model, draft: Draft | None, into: Path | None) -> Recorder:
        recorder = Recorder(self.session, model, draft, self._count)
        if into and (old := saved_models(into).get(model.name)):
            recorder.require_mergeable(old, str(into))
        return recorder

    def _estimate(self, recorders: Sequence[Recorder], *, is_resumed: bool) -> None:
        """Raises InputError if not even the thinnest recording could follow the trials."""
        estimate, cap = self.session.estimate, self.session.budget.max_tokens
        trials = total(cost for model in self._models if self._count != 0 for cost in self._costs(model))
        estimate.announce(lambda: estimate.tokens(trials) + sum(it.estimate() for it in recorders))
        least = estimate.tokens(trials) + _HEADROOM * sum(it.estimate(thinnest=True) for it in recorders)
        if recorders and least > cap and not is_resumed:
            fewer = "fewer --probes" if self._count == 0 else "fewer --probes, or --trials 0"
            cause = f"even with a thinned recording, this may take {math.ceil(least / 1000) * 1000:,} tokens"
            raise InputError("--max-tokens", f"{cause}; allow more, or choose {fewer}")

    def _costs(self, model: Model) -> Iterator[Cost]:
        settings, tasks = self._settings.probes, self.session.baselines.tasks_for(model.name)
        most = self.session.caller.max_prompt_tokens(model.capabilities, model.capabilities.listed_window)
        for level in model.reference.levels():
            yield Cost(level.cost * min(self._count or _USUAL_PAIRS, _USUAL_PAIRS, level.trials))
        for family, count in self._trials_of(model):
            if family.needs_tasks:
                some = [build(family, family.levels[0], 0, None, [task]) for task in tasks[:: len(tasks) // 100 + 1]]
                yield mean([*map(question_cost, some)]).times(len(tasks))
            else:
                levels = settings.levels.get(family.name) or model.reference.routine_levels(family)
                yield trial_cost(family, levels, Scene(max_prompt_tokens=most)).times(count)

    async def _compare(self, model: Model) -> None:
        if model.reference.pinned:
            options = ComparisonOptions(self._policy.failing, self._items)
            compared = self._compared[model.name] = self.session.comparison(model, self._rules, options)
            await self.session.look_for_change(compared)
            await self.session.compare(compared)

    def _items(self, model: Model, rng: Random, are_new: bool) -> list[Item]:
        """With --trials, at most so many of each family."""
        items = model.reference.items(rng, are_new=are_new)
        if self._count is None:
            return items
        drawn = defaultdict[str, list[Item]](list)
        for item in rng.sample(items, len(items)):
            drawn[item.family.name].append(item)
        return [item for each in drawn.values() for item in each[: self._count]]

    def _paths(self, model: Model) -> list[Family]:
        """Those that no baseline judges, less those that the model's API has no place for.

        A larger shape is asked only by name: without a baseline, what a model can't do would count against it.
        """
        dialect, named = DIALECTS[model.target.dialect], self._settings.probes.enabled or ()
        return [
            it
            for it in self._families
            if it.path and it.baseline_levels and not model.reference.level(it.name)
            if not it.is_shaped or it.name in named or SHAPES in named
            if not lacking(dialect, build(it, it.levels[0], 0, None).prompt)
        ]

    def _trials_of(self, model: Model) -> Iterator[tuple[Family, int]]:
        count = DEFAULT_TRIALS if self._count is None else self._count
        for family in (*(it for it in self._families if not it.path), *self._paths(model)):
            yield family, 0 if family.watches_server else count

    def _steps(self, model: Model) -> list[Step]:
        """Interleaved, so that a check that is cut short has something on every family."""
        trials, tasks, queues = (
            self.session.client.trials,
            self.session.baselines.tasks_for(model.name),
            list[list[Step]](),
        )
        # A rule that is not on a fall, such as one with `beyond`, is judged on fresh questions.
        others = [
            it for it in self._rules if it.enabled and it.signal == "accuracy_drop" and it.sides and not it.is_on_fall
        ]
        for level in model.reference.levels() if any(rule.judges(model.name) for rule in others) else ():
            ask = partial(ask_fresh, self._compared[model.name].subject, level)
            queues.append([Step(f"{level.probe} against the baseline", ask)] * (self._count or DEFAULT_TRIALS))
        for family, count in self._trials_of(model):
            if family.needs_tasks and count:
                asks = (partial(trials.probe, model, family, task=task) for task in tasks)
                queues.append([Step(family.name, partial(self.session.client.with_room, model, ask)) for ask in asks])
            else:
                queues.append([Step(family.name, partial(trials.probe, model, family))] * count)
        placed = [(index / len(queue), step) for queue in queues for index, step in enumerate(queue)]
        return [step for _, step in sorted(placed, key=lambda pair: pair[0])]

    def _steps_again(self, model: Model) -> list[Step]:
        """In place of the trials that were excused for ignoring a setting which has since been honoured."""
        own = (it for it in self.session.results if it.target.model == model.name)
        excused = [it for it in own if it.ignored in model.capabilities.honoured]
        for result in excused:
            result.is_aside = True
        return [Step(it.family.name, partial(self.session.client.trials.probe, model, it.family)) for it in excused]
