"""Judges the rules on what a check measured, and builds its report."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from operator import and_

from sentinel.alerting.rules import Rule
from sentinel.alerting.verdicts import judge
from sentinel.alerting.views import Alert
from sentinel.app import gating
from sentinel.app.compared import Compared
from sentinel.app.coverage import FamilyCoverage, TaskCoverage, family_coverage
from sentinel.app.session import Session
from sentinel.app.verdict import LaunchPolicy, ModelComparison, Results, decide, may_save_baseline
from sentinel.baseline.file import ModelBaseline
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.covered import Covered
from sentinel.core.globs import any_glob
from sentinel.core.observation import ALL, Observation
from sentinel.core.signals import EVERY_FAMILY, LIVE_LEVEL, PATHS, PLACES, SIGNALS
from sentinel.probes.slices import slices_of
from sentinel.report import gather
from sentinel.report.noise_curve import CURVES
from sentinel.report.reasons import NamedCount
from sentinel.report.view import Report

_TASKS = "task_accuracy"


@dataclass(frozen=True)
class CheckRun:
    """What a check has done so far."""

    session: Session
    rules: Sequence[Rule]
    policy: LaunchPolicy
    models: Sequence[Model]
    judged: Sequence[Model]
    """All the models, or none if it only records a baseline."""
    results: Sequence[Result]
    """Less those of the new baseline."""
    observations: Sequence[Observation]
    compared: Mapping[str, Compared]
    paths: Mapping[str, Sequence[str]]
    """By model, the paths that are judged by `path_accuracy`."""
    recorded: Sequence[ModelBaseline]
    notices: Sequence[str]
    unfinished: str
    """Why it stopped early, if it did."""
    is_out_of_tokens: bool

    def may_save_baseline(self) -> bool:
        return may_save_baseline(self._results(failure=""), self.policy)

    def report(self, save_error: str = "") -> Report:
        session, settings = self.session, self.session.settings
        notices = [f"Stopped early, so these are the results so far: {self.unfinished}."] if self.unfinished else []
        notices += [*self.notices, *self._tasks.notices(), *session.load_notices()]
        notices += [notice for found in self.compared.values() for notice in found.notices()]
        views = {model.name: model.view() for model in self.models}
        for new in self.recorded:
            views[new.model] = replace(views[new.model], baseline=new, levels=new.levels, pinned=False)
        snapshot = gather.Snapshot(
            time=session.clock(),
            upstream=settings.upstream.url,
            probed=tuple(views),
            models=tuple(views.values()),
            notices=tuple(notices),
            tokens_spent=session.tokens,
            tokens_per_hour=settings.probes.tokens_per_hour,
        )
        alerts = [*(alert for it in self._comparisons.values() for alert in it.alerts), *self._alerts]
        paired = {
            ("accuracy_drop", name, group.family or ALL): gating.reading_of(group)
            for name, found in self.compared.items()
            if (gate := found.gate)
            for group in (gate.pool, *gate.families)
        }
        ruled = {(it.signal, it.model, it.slice) for it in alerts}
        signals = tuple(
            replace(it, reading=paired.get((it.signal, it.model, it.slice), it.reading))
            for it in gather.readings(self.observations)
            # `levels` has every pair of length and position, so one is listed here only beside its rule.
            if it.signal != "context_recall" or it.slice not in PLACES or (it.signal, it.model, it.slice) in ruled
        )
        launch = decide(self._results(save_error or self._failure()), self.policy)
        report = gather.check_report(snapshot, self.rules, launch, alerts, signals, self.observations, session.results)
        return report.model_copy(update={"covered": self._covered})

    def _failure(self) -> str:
        """Running out of tokens is not a failure of the command."""
        url, results = self.session.settings.upstream.url, self.session.results
        if self.is_out_of_tokens:
            return ""
        # A trial that had to be skipped measures nothing, even if an answer in it was right.
        has_grades = any(call.grade.outcome.scored for it in results if not it.skipped for call in it.calls)
        if not (has_grades or self.recorded):
            problems = (it.reason for model in self.models for _, it in sorted(model.problems.items()))
            return f"{url}: nothing could be measured: {self.unfinished or next(problems, 'no reply could be scored')}"
        if self.unfinished:
            return f"{url}: the check didn't finish: {self.unfinished}"
        return "" if self.judged or self.recorded else f"{url}: nothing was judged, and nothing recorded"

    def _results(self, failure: str) -> Results:
        with_baseline = {it.name for it in self.judged if it.reference.levels() or it.reference.outdated()}
        with_rule = {it.model for it in self._alerts if it.signal == "accuracy_drop"} | self._comparisons.keys()
        measured = {it.signal for it in self.observations if SIGNALS[it.signal].source != EVERY_FAMILY}
        return Results(
            "check",
            comparisons=self._comparisons,
            models=[it.name for it in self.judged],
            alerts=self._alerts,
            coverage=self._families,
            ungraded_groups=self._tasks.ungraded_groups,
            unjudged_baselines=with_baseline - with_rule,
            is_entropy_only=measured == set(CURVES),
            recorded=[
                NamedCount(level.probe, level.right, level.trials) for it in self.recorded for level in it.levels
            ],
            failure=failure,
            covered=self._covered,
            out_of_tokens=self.unfinished if self.is_out_of_tokens else "",
        )

    @cached_property
    def _covered(self) -> Covered | None:
        """What holds for every model. A check that only records covers what it recorded."""
        by_model = defaultdict[str, Covered](Covered)
        for result in (it for it in (self.results if self.judged else self.session.results) if not it.problem):
            for call in result.calls:
                if call.right or (call.grade.outcome.scored and self.judged):
                    by_model[result.target.model] |= call.covered
        return self.session.sustained(reduce(and_, by_model.values())) if by_model else None

    @cached_property
    def _families(self) -> list[FamilyCoverage]:
        return family_coverage(self.results, self.session.settings.probes.enabled or ())

    @cached_property
    def _tasks(self) -> TaskCoverage:
        asked = self.judged if any(it.needs_tasks for it in self.session.families) else ()
        return TaskCoverage({it.name: self.session.baselines.tasks_for(it.name) for it in asked}, self.results)

    @cached_property
    def _comparisons(self) -> dict[str, ModelComparison]:
        """Those that some rule judges."""
        return {
            name: ModelComparison(it.gate, [*gating.alerts(self.rules, name, it, it.gate)], it.fault)
            for name, it in self.compared.items()
            if it.gate
        }

    @cached_property
    def _alerts(self) -> list[Alert]:
        """Of the rules that no comparison judges."""
        gated = {rule.name for rule in self.rules if rule.is_on_fall}
        exact = {(_TASKS, *group) for group in self._tasks.complete_groups}
        judged = [
            it
            for it in judge(self.rules, self.observations, exact)
            if it.rule not in gated
            # One family's errors are news only when there are some.
            if it.signal != "probe_errors" or it.slice == ALL or it.reading.value
        ]
        return [*judged, *self._unmeasured()]

    def _unmeasured(self) -> Iterator[Alert]:
        """The rules that should have had trials and got none. Leaving them out would pass for health."""
        series = {seen[:3] for seen in self.observations}
        skipped = {(it.model, it.family) for it in self._families if it.is_skipped}
        rules = [it for it in self.rules if it.enabled and it.absent_for is None]
        for rule, model in product(rules, self.judged):
            measured = {it[2] for it in series if it[:2] == (rule.signal, model.name) and rule.matches(*it[1:])}
            problems = {family: it.reason for (family, _), it in model.problems.items()}
            for family, slice_ in self._missing(rule, model, measured) if rule.judges(model.name) else ():
                if rule.signal == "accuracy_drop" or (model.name, family) not in skipped:
                    why = problems.get(family, f"no trial of {family} gave it a score")
                    yield Alert.of(rule, model.name, slice_, "inconclusive", reason=why)
        for rule, (group, why) in product(rules, self._tasks.ungraded_groups.items()):
            if rule.signal == _TASKS and rule.matches(*group):
                yield Alert.of(rule, *group, "inconclusive", reason=why)

    def _missing(self, rule: Rule, model: Model, measured: set[str]) -> list[tuple[str, str]]:
        """The families and slices on which the rule is owed trials, given the slices that were `measured`."""
        source, owed = SIGNALS[rule.signal].source, list[str]()
        # Fingerprints need a baseline, and tasks are accounted for by group.
        if any(it.name == source and not (it.watches_server or it.needs_tasks) for it in self.session.families):
            return [] if measured or _needs_traffic(rule) else [(source, ALL)]
        if source == PATHS:
            owed = [*self.paths[model.name]]
        elif rule.signal == "accuracy_drop" and not rule.is_on_fall:
            owed = [level.probe for level in model.reference.levels()]
        return [(name, name) for name in owed if any_glob(rule.slice, name) and name not in measured]


def _needs_traffic(rule: Rule) -> bool:
    generated = (it for it in slices_of(rule.signal) or () if not it.startswith(LIVE_LEVEL))
    return rule.signal == "replay_drop" or not any(any_glob(rule.slice, it) for it in generated)
