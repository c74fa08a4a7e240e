"""The probes, the engine and their metrics: all of a sidecar but its ports and files."""

import logging
from collections.abc import Callable, Sequence

from prometheus_client import CollectorRegistry

from sentinel.alerting.baseline import BaselineFile
from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.alerting.views import Transition
from sentinel.app.announce import announce
from sentinel.app.probing import enabled_families
from sentinel.core.observation import Clock, Observation
from sentinel.core.settings import Settings
from sentinel.core.signals import EVERY_FAMILY, LIVE, SIGNALS
from sentinel.report import gather
from sentinel.report.view import Report, SignalResult
from sentinel.shadow.asker import Asker
from sentinel.shadow.baselines import Baselines
from sentinel.shadow.budget import Budget
from sentinel.shadow.calls import Caller
from sentinel.shadow.gate import Gate
from sentinel.shadow.prober import Prober
from sentinel.shadow.results import Call, Result
from sentinel.shadow.runner import Runner
from sentinel.shadow.scheduler import Scheduler
from sentinel.shadow.service import Shadow
from sentinel.store.tokenizer import load_token_counter
from sentinel.telemetry.alerts import watch_engine
from sentinel.telemetry.guard import Guard
from sentinel.telemetry.probing import ProbeMetrics
from sentinel.telemetry.tracing import Tracing

log = logging.getLogger(__name__)

_TRICKLE_INTERVALS, _FASTEST_TRICKLE, _SLOWEST_TRICKLE = 10, 2.0, 60.0


class Monitor:
    def __init__(
        self,
        settings: Settings,
        rules: Sequence[Rule],
        caller: Caller,
        registry: CollectorRegistry,
        clock: Clock,
        inflight: Callable[[], int] = lambda: 0,
    ) -> None:
        self.engine = Engine(rules, clock)
        self.guard = Guard(registry, clock)
        self.tracing = Tracing(settings.upstream.url)
        self.count_tokens = load_token_counter()
        self.budget = Budget(settings.tokens_per_hour, clock)
        self.on_observation: list[Callable[[Observation], None]] = []
        self.on_transitions: list[Callable[[Sequence[Transition]], None]] = [announce]
        self._settings, self._clock = settings, clock
        self._told: set[str] = set()
        self._metrics = ProbeMetrics(registry)
        self._metrics.watch_budget(self.budget.limit, self.budget.spent)
        watch_engine(registry, self.engine)

        probes, families = settings.probes, enabled_families(settings)
        trickle = _TRICKLE_INTERVALS * (_SLOWEST_TRICKLE if probes.interval is None else probes.interval)
        gate = Gate(
            self.budget,
            clock,
            crowded=lambda: inflight() > probes.max_live_inflight,
            trickle=min(max(trickle, _FASTEST_TRICKLE), _SLOWEST_TRICKLE),
        )
        gate.paused = probes.paused
        runner = Runner(settings, Asker(settings, caller, gate, clock, self.count_tokens, self._called), clock)
        baselines = Baselines(settings.baseline, families, clock)
        self.prober = Prober(settings, runner, families, baselines, clock, self.observe, self._finished)
        self._metrics.watch_baseline(lambda: baselines.unwatched(self._models()))
        scheduler = Scheduler(self.engine.leads)
        self.shadow = Shadow(settings, self.prober, scheduler, clock, self.observe, self.guard.failed)

    def observe(self, observation: Observation) -> None:
        for listener in self.on_observation:
            listener(observation)
        if transitions := self.engine.observe(observation):
            self._changed(transitions)

    def tick(self) -> None:
        self.shadow.samples.expire()
        for model in self.prober.roster.retire():
            log.info("model %s has left the traffic and the endpoint, so its alerts are dropped", model)
            for signal in SIGNALS:
                self._changed(self.engine.forget(signal, model))
        self._explain()
        self._changed(self.engine.tick())
        for notice in self._notices():
            if notice not in self._told:
                self._told.add(notice)
                log.warning("%s", notice)

    def set_rules(self, rules: Sequence[Rule]) -> None:
        self._changed(self.engine.set_rules(rules))

    def pin(self, file: BaselineFile | None) -> None:
        for model in self.prober.pin(file):
            self._changed(self.engine.forget("accuracy_drop", model))
            self.shadow.sweep(model)

    def report(self, notices: Sequence[str] = ()) -> Report:
        self._explain()
        series, models, baselines = self.engine.series(), self._models(), self.prober.baselines
        kept = [
            seen
            for signal, model in {(view.signal, view.model) for view in series if view.signal in gather.BROKEN_DOWN}
            for seen in self.engine.recent(signal, model)
        ]
        return Report(
            mode="run",
            time=self._clock(),
            upstream=self._settings.upstream.url,
            models=tuple(models),
            rules=gather.alert_states(self.engine),
            signals=tuple(SignalResult(view.signal, view.model, view.slice, view.recent) for view in series),
            levels=gather.readings(kept, by_level=True),
            calibration=gather.calibration(kept),
            baselines=gather.baseline_levels(
                self.prober, self.engine.rules, models or baselines.pinned | baselines.learnt
            ),
            problems=gather.problems(self.prober),
            notices=(*notices, *filter(None, [self._why_no_probes()]), *self._notices(), *baselines.gaps()),
            tokens_spent=self.budget.spent(),
            tokens_per_hour=self.budget.limit,
        )

    def _models(self) -> list[str]:
        return [target.model for target in self.prober.roster.targets()] if self.prober.families else []

    def _notices(self) -> list[str]:
        baselines, models = self.prober.baselines, self._models()
        return baselines.mismatches(models) + baselines.outdated(models)

    def _changed(self, transitions: Sequence[Transition]) -> None:
        if transitions:
            for listener in self.on_transitions:
                self.guard.run("announce", listener, transitions)

    def _why_no_probes(self) -> str:
        if not self.prober.families:
            return "Probes are off: probes.enabled is empty."
        if self.shadow.gate.paused:
            return "Probes are paused."
        if self._models():
            return ""
        error = self.prober.listing_error
        if not (error or self.prober.has_listed):
            return "The endpoint has not yet listed its models."
        return f"No model to probe: {error.cause if error and error.status != 404 else self.prober.roster.why_none()}."

    def _explain(self) -> None:
        """Tell the engine why each signal may have no data."""
        blind = self._why_no_probes()
        problems = {family: reason for (_, family, _), reason in self.prober.problems.items()}
        # With no timer, silence means only that nothing was sampled.
        deliberate = not self.prober.families or self._settings.probes.interval is None
        for name, signal in SIGNALS.items():
            if signal.source == LIVE:
                continue
            reason = blind or problems.get(signal.source, "")
            if signal.source != EVERY_FAMILY and signal.source not in self.prober.families:
                reason = f"the {signal.source} family is not enabled"
            elif name == "accuracy_drop" and not any(map(self.prober.baselines.levels, self._models())):
                learning = self._settings.baseline.learn and not reason
                reason = reason or ("a baseline is being learnt" if learning else "no baseline is pinned for the model")
            elif deliberate:
                reason = reason or "probes.interval is off, so trials wait for a sample"
            self.engine.explain(name, reason, deliberate=deliberate)

    def _called(self, call: Call) -> None:
        request, outcome = call.request, call.grade.outcome
        with self.guard.stage("probe_metrics"):
            self._metrics.answered(request.probe, request.target.model, call.level, outcome, *call.cost)
            self.tracing.probe(
                request.probe, call.level, request.target, call.started, call.ended, call.reply, outcome, call.trace
            )

    def _finished(self, result: Result) -> None:
        with self.guard.stage("probe_metrics"):
            if result.skipped or result.halted:
                self._metrics.skipped(result.plan.family.name, "unsuitable" if result.skipped else "halted")
            for seen in result.observations:
                if seen.signal == "context_recall":
                    self._metrics.recalled(seen.model, seen.slice, seen.level, bool(seen.value))
                elif seen.signal == "calibration_gap" and seen.control is not None:
                    self._metrics.calibrated(seen.model, seen.control, bool(seen.value))
