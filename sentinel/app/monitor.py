"""Live checks, probes, the engine and their metrics: all of the monitor but its files and its pipe."""

import logging
from collections.abc import Callable, Sequence
from random import Random

from prometheus_client import CollectorRegistry

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.alerting.views import Transition
from sentinel.app.announce import announce
from sentinel.app.live import LiveTraffic
from sentinel.app.probing import enabled_families
from sentinel.baseline.file import BaselineFile
from sentinel.baseline.reference import Terms
from sentinel.core.observation import Clock, Observation
from sentinel.core.settings import Settings
from sentinel.core.signals import EVERY_FAMILY, LIVE, SIGNALS
from sentinel.report import gather
from sentinel.report.view import Report
from sentinel.shadow.call import Caller
from sentinel.shadow.endpoint import Endpoint
from sentinel.shadow.loop import ProbeLoop
from sentinel.shadow.models import Model, Roster
from sentinel.shadow.results import Call, Result
from sentinel.shadow.spend import Budget
from sentinel.shadow.trial import Trials
from sentinel.store.tokenizer import load_token_counter
from sentinel.telemetry.alerts import watch_engine
from sentinel.telemetry.guard import Guard
from sentinel.telemetry.live import LiveMetrics
from sentinel.telemetry.probing import ProbeMetrics
from sentinel.telemetry.tracing import Tracing
from sentinel.traffic.inspector import Inspector

log = logging.getLogger(__name__)


class Monitor:
    def __init__(
        self, settings: Settings, rules: Sequence[Rule], endpoint: Endpoint, registry: CollectorRegistry, clock: Clock
    ) -> None:
        self._settings, self._clock = settings, clock
        self.engine, self.guard = Engine(rules, clock), Guard(registry, clock)
        self.tracing = Tracing(settings.upstream.url)
        self.on_observation: list[Callable[[Observation], None]] = []
        self.on_transitions: list[Callable[[Sequence[Transition]], None]] = [announce]

        self.families = enabled_families(settings)
        self.budget, self.terms = Budget(settings.tokens_per_hour, clock), Terms(settings.baseline, self.families)
        self.roster = Roster(settings, endpoint, self.terms, clock)
        self.caller = Caller(settings, endpoint, self.budget, clock, load_token_counter(), self._called)
        self.trials = Trials(settings, self.caller, self.terms, clock, self._finished)
        self.loop = ProbeLoop(
            settings, self.families, self.roster, self.trials, self.caller, clock, self.engine.leads, self.observe
        )
        self._inspector = Inspector(settings.sampling, Random(settings.probes.seed), self.guard.failed)
        self._live_metrics, self._probe_metrics = LiveMetrics(registry), ProbeMetrics(registry)
        self.live = LiveTraffic(
            self._inspector, self._live_metrics, self.tracing, self.guard, self.observe, self.loop.offer
        )
        self._probe_metrics.watch_budget(self.budget.limit, self.budget.spent)
        self._probe_metrics.watch_baseline(lambda: sum(model.reference.is_uncovered() for model in self._probed()))
        watch_engine(registry, self.engine)

    def observe(self, observation: Observation) -> None:
        for listener in self.on_observation:
            listener(observation)
        self._changed(self.engine.observe(observation))

    def tick(self) -> None:
        self.roster.expire_samples()
        for name in self.roster.retire():
            log.info("model %s has left the traffic and the endpoint, so its alerts are dropped", name)
            self._changed(self.engine.retire(name))
            for labelled in (self._inspector, self._live_metrics, self._probe_metrics):
                labelled.forget(name)
        self._explain()
        self._changed(self.engine.tick())
        for model in self._probed():
            for notice in model.reference.notices():
                if notice not in model.told:
                    model.told[notice] = self._clock()
                    log.warning("%s", notice)

    def set_rules(self, rules: Sequence[Rule]) -> None:
        self._changed(self.engine.set_rules(rules))

    def pin(self, file: BaselineFile | None) -> None:
        for model in self.roster.pin(file):
            self._changed(self.engine.forget("accuracy_drop", model.name))
            self.loop.sweep(model)

    def report(self, notices: Sequence[str] = ()) -> Report:
        self._explain()
        probed, known = self._probed(), self.roster.known.values()
        notices = [*notices, *filter(None, [self._why_no_probes()])]
        notices += [notice for model in probed for notice in model.reference.notices()]
        notices += [gap for model in known for gap in model.reference.gaps()]
        snapshot = gather.Snapshot(
            time=self._clock(),
            upstream=self._settings.upstream.url,
            probed=tuple(model.name for model in probed),
            models=tuple(model.view() for model in known),
            notices=tuple(notices),
            tokens_spent=self.budget.spent(),
            tokens_per_hour=self.budget.limit,
        )
        return gather.run_report(snapshot, self.engine)

    def _probed(self) -> list[Model]:
        return self.roster.probed() if self.families else []

    def _changed(self, transitions: Sequence[Transition]) -> None:
        if transitions:
            for listener in self.on_transitions:
                self.guard.run("announce", listener, transitions)

    def _why_no_probes(self) -> str:
        if not self.families:
            return "Probes are off: probes.enabled is empty."
        if self.caller.paused:
            return "Probes are paused."
        return "" if self._probed() else self.roster.why_none()

    def _explain(self) -> None:
        """Tell the engine why each signal may have no data."""
        blind, known = self._why_no_probes(), self.roster.known.values()
        problems = {family: reason for model in known for (family, _), reason in model.problems.items()}
        fed = {signal for family in self.families for signal in family.signals}
        # With no timer, silence means only that nothing was sampled.
        deliberate = not self.families or self._settings.probes.interval is None
        for name, signal in SIGNALS.items():
            if signal.source == LIVE:
                continue
            reason = blind or problems.get(signal.source, "")
            if signal.source != EVERY_FAMILY and name not in fed:
                reason = f"the {signal.source} family is not enabled"
            elif name == "accuracy_drop" and not any(model.reference.levels() for model in self._probed()):
                learning = self._settings.baseline.learn and not reason
                reason = reason or ("a baseline is being learnt" if learning else "no baseline is pinned for the model")
            elif deliberate:
                reason = reason or "probes.interval is off, so trials wait for a sample"
            self.engine.explain(name, reason, deliberate=deliberate)

    def _called(self, call: Call) -> None:
        request, outcome = call.request, call.grade.outcome
        # A probe that was in flight must not bring a retired model back.
        if request.target.model in self.roster.known:
            with self.guard.stage("probe_metrics"):
                self._probe_metrics.answered(request.probe, request.target.model, call.level, outcome, *call.cost)
                self.tracing.probe(
                    request.probe, call.level, request.target, call.started, call.ended, call.reply, outcome, call.trace
                )

    def _finished(self, result: Result) -> None:
        if result.target.model not in self.roster.known:
            return
        for seen in result.observations:
            self.observe(seen)
        with self.guard.stage("probe_metrics"):
            if result.skipped or result.halted:
                self._probe_metrics.skipped(result.family.name, "unsuitable" if result.skipped else "halted")
            for seen in result.observations:
                self._probe_metrics.observed(seen)
