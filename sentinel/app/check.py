"""The same probes and rules as a sidecar's, run once."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

from sentinel.app.check_report import CheckRun
from sentinel.app.estimate import Cost, mean, question_cost, total, trial_cost
from sentinel.app.gating import deciding_rules
from sentinel.app.pairing import Pairing, recorded_items
from sentinel.app.probing import enabled_families
from sentinel.app.record import Recorder
from sentinel.app.session import GiveUpError, Session, Step
from sentinel.app.verdict import DEFAULT_POLICY, LaunchPolicy
from sentinel.baseline.bank import Item, build
from sentinel.baseline.change import suspects
from sentinel.baseline.draft import Draft
from sentinel.baseline.file import VERSION, BaselineFile, ModelBaseline
from sentinel.baseline.limits import limits
from sentinel.client.classify import lacking
from sentinel.client.endpoint import Endpoint
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.errors import InputError
from sentinel.core.observation import Clock, Observation
from sentinel.core.settings import Settings
from sentinel.experiments.change import example_of, observations
from sentinel.probes.trial import Family, Scene
from sentinel.report.view import Report
from sentinel.store.baselines import load_baselines, saved_models
from sentinel.store.rules import load_rules
from sentinel.wire.catalogue import DIALECTS

DEFAULT_TRIALS = 20
LOOPBACK_MAX_TOKENS, REMOTE_MAX_TOKENS = 2_000_000, 500_000
_USUAL_PAIRS = 6
"""About how many of each family's recorded questions settle a comparison."""
_HEADROOM = 1.5
"""The thinnest recording can't be thinned further if its estimate proves low."""
_INTERRUPTED = "it was interrupted"
DEFAULT_BASELINE_TRIALS = 100
"""Against a baseline that holds only counts, for each of its levels."""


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
        max_tokens = max_tokens or (LOOPBACK_MAX_TOKENS if settings.upstream.is_loopback else REMOTE_MAX_TOKENS)
        self.session = Session(settings, self._families, endpoint, clock, max_tokens=max_tokens)
        self._rng = Random(settings.probes.seed)
        self._models: list[Model] = []
        self._items: dict[str, list[Item]] = {}
        self._pairings: dict[str, Pairing] = {}
        self._notices: list[str] = []
        self._traced: list[Observation] = []
        self._recorded: list[ModelBaseline] = []
        self._judged_results: int | None = None
        """Those after so many were for the new baseline."""
        if pinned:
            self.session.registry.pin(pinned)

    @property
    def observations(self) -> list[Observation]:
        return self._traced + [seen for result in self._results for seen in result.observations]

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
                await self._against_recording(model)
            steps = [step for model in self._models for step in self._steps(model)]
            await self.session.work_through(iter(steps), len(steps))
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
            pairings=self._pairings,
            paths={model.name: [it.name for it in self._paths(model)] for model in self._models},
            recorded=self._recorded,
            notices=self._mismatches() + self._notices + self.warnings,
            unfinished=self.unfinished,
            is_out_of_tokens=self._is_spent,
        )

    def _mismatches(self) -> list[str]:
        references = [model.reference for model in self._models]
        return [
            line
            for it in references
            for line in (*([] if self._items.get(it.model) else it.mismatches()), *it.caveats())
        ]

    async def _find_models(self, *, learn: bool) -> None:
        self._models, path = await self.session.find_models(), self._settings.files.baseline
        if not any(self.session.baselines.tasks_for(model.name) for model in self._models):
            self.session.tasks_for(self._models[0].name)
        self._notices += dict.fromkeys(each for it in self._models for each in self.session.notices_for(it.name))
        for model in self._models:
            if (pinned := self.session.baselines.as_written.get(model.name)) and any(it.bank for it in pinned.levels):
                self._items[model.name], left_out = recorded_items(self.session, model, pinned, self._rng)
                self._notices += left_out
        # A gate that passes because it compared nothing is worse than none.
        if path and not learn and not any(self._items.get(it.name, it.reference.levels()) for it in self._models):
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
            asked = _USUAL_PAIRS if level.bank else DEFAULT_BASELINE_TRIALS
            yield Cost(level.cost * min(self._count or asked, asked, level.trials))
        for family, count in self._trials_of(model):
            if family.needs_tasks:
                some = [build(family, family.levels[0], 0, None, [task]) for task in tasks[:: len(tasks) // 100 + 1]]
                yield mean([*map(question_cost, some)]).times(len(tasks))
            else:
                levels = settings.levels.get(family.name, family.default_levels)
                yield trial_cost(family, levels, Scene(max_prompt_tokens=most)).times(count)

    async def _against_recording(self, model: Model) -> None:
        session, watched, pinned = self.session, model.watched, model.reference.pinned
        if pinned and pinned.traces:
            found = await session.fingerprinter.check(model, pinned, self._rng)
            if found.change:
                watched.by_short, watched.example = found.change, example_of(found, session.caller)
                watched.is_long_known = found.change.cause == "context_cut"
            if found.changed is not None:
                self._traced += observations(model, self._families, self._clock(), is_news=True)
        if items := self._items.get(model.name):
            drawn = defaultdict[str, list[Item]](list)
            for item in self._rng.sample(items, len(items)):
                drawn[item.family.name].append(item)
            items = [item for each in drawn.values() for item in each[: self._count]]
            limit, own = limits(deciding_rules(self._rules, model.name, self._policy), model.name, list(drawn))
            first = suspects(session.families, watched.change)
            self._pairings[model.name] = Pairing(session, model, items, limit, self._rng, own_limits=own, first=first)
            await self._pairings[model.name].run()

    def _paths(self, model: Model) -> list[Family]:
        """Those that no baseline judges, less those that the model's API has no place for."""
        dialect = DIALECTS[model.target.dialect]
        return [
            it
            for it in self._families
            if it.path and it.plain and not model.reference.level(it.name)
            if not lacking(dialect, build(it, it.levels[0], 0, None).prompt)
        ]

    def _trials_of(self, model: Model) -> Iterator[tuple[Family, int]]:
        count = DEFAULT_TRIALS if self._count is None else self._count
        for family in (*(it for it in self._families if not it.path), *self._paths(model)):
            yield family, int(count > 0 and not model.reference.traces) if family.take_fingerprint else count

    def _steps(self, model: Model) -> list[Step]:
        """Interleaved, so that a check that is cut short has something on every family."""
        trials, tasks, queues = self.session.trials, self.session.baselines.tasks_for(model.name), list[list[Step]]()
        for level in () if model.name in self._items else model.reference.levels():
            count = min(DEFAULT_BASELINE_TRIALS, level.trials) if self._count is None else self._count
            queues.append([(f"{level.probe} against the baseline", partial(trials.compare, model, level))] * count)
        for family, count in self._trials_of(model):
            if family.needs_tasks and count:
                asks = (partial(trials.task, model, family, task) for task in tasks)
                queues.append([(family.name, partial(self.session.with_room, model, ask)) for ask in asks])
            else:
                queues.append([(family.name, partial(trials.probe, model, family))] * count)
        placed = [(index / len(queue), step) for queue in queues for index, step in enumerate(queue)]
        return [step for _, step in sorted(placed, key=lambda pair: pair[0])]
