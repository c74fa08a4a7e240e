"""Live checks, probes, the engine and their metrics: all of the monitor but its files and its pipe."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from prometheus_client import CollectorRegistry

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.alerting.views import Transition
from sentinel.app.announce import Announcer
from sentinel.app.findings import cache_notice
from sentinel.app.fleet import FleetPod, Hooks
from sentinel.app.history import AlertHistory
from sentinel.app.live import LiveTraffic
from sentinel.app.mirror import Mirror
from sentinel.app.probing import enabled_families
from sentinel.app.status import Status
from sentinel.app.trends import Trends
from sentinel.baseline.file import BaselineFile
from sentinel.client.budget import Budget
from sentinel.client.client import Client
from sentinel.client.endpoint import Endpoint
from sentinel.client.model import Model
from sentinel.client.name_check import NameCheck
from sentinel.client.ping import PING
from sentinel.client.results import Call, Result
from sentinel.client.server_queue import watch_queue
from sentinel.core.chat import Usage
from sentinel.core.clock import skew
from sentinel.core.observation import ALL, UNKNOWN, Clock, Example, Observation
from sentinel.core.settings import Settings
from sentinel.core.signals import CORRUPTION, EJECTED, EVERY_FAMILY, LIVE, PAST_LIMIT, PATHS, SHAPES, SIGNALS
from sentinel.core.task import Task
from sentinel.experiments.catalogue import EXPERIMENTS
from sentinel.fleet.api import Api
from sentinel.monitor import saved
from sentinel.monitor.lifecycle import Lifecycle, News
from sentinel.monitor.prober import Prober
from sentinel.monitor.watchdog import Watchdog
from sentinel.probes.lookup import is_learnt
from sentinel.probes.paths import codes
from sentinel.probes.shapes import ANY_SHAPE
from sentinel.report import gather
from sentinel.report.origin import origin_words
from sentinel.report.view import Report, ServerChange
from sentinel.telemetry.alerts import watch_engine
from sentinel.telemetry.guard import Guard
from sentinel.telemetry.live import LiveMetrics
from sentinel.telemetry.probing import ProbeMetrics
from sentinel.telemetry.tracing import Tracing
from sentinel.traffic.inspector import Inspector
from sentinel.traffic.lending import WithheldLog
from sentinel.traffic.tenants import Tenants

log = logging.getLogger(__name__)

_COVERAGE_EVERY = 10.0
_PATHS_RECORDED = "a path that the baseline has is judged by accuracy_drop"


class Monitor:
    def __init__(
        self,
        settings: Settings,
        rules: Sequence[Rule],
        endpoint: Endpoint,
        metrics: CollectorRegistry,
        clock: Clock,
        wall: Clock,
        pinned: BaselineFile | None = None,
    ) -> None:
        """All times are those of `clock`, and become the `wall` clock's only on their way out.

        The sampled paths default to the temperatures of the baseline that will be `pinned`.
        """
        self._settings, self._clock, self._wall = settings, clock, wall
        self.engine, self.guard = Engine(rules, clock), Guard(metrics, clock)
        self.tracing = Tracing(settings.upstream.url)
        self.history, self.trends = AlertHistory(), Trends()
        self._covered_at = 0.0
        self.on_observation: list[Callable[[Observation], None]] = []
        announce = Announcer(settings, self.tracing, lambda: skew(clock, wall))
        self.on_transitions: list[Callable[[Sequence[Transition]], None]] = [announce]

        self.families = enabled_families(settings, pinned)
        self.budget = Budget(settings.tokens_per_hour, clock, live_share=settings.live_share)
        client = self.client = Client(
            settings, self.families, endpoint, self.budget, clock, self._finished, self._called, once=False
        )
        sender, registry = self.sender, self.registry = client.sender, client.registry
        names = NameCheck(registry, sender, clock, self._name_checked)
        self.prober = Prober(client, self.engine, EXPERIMENTS, names, self._shown, self._changed, self._noted)
        status = self.status = Status(client, self.prober, self.engine)
        self._watchdog = Watchdog(settings, endpoint, sender, registry, clock, self.observe, self._pinged)
        rng = Random(settings.probes.seed)
        self._tenants = Tenants(self._retire_tenant)
        self._inspector = Inspector(
            settings.sampling,
            rng,
            self.guard.failed,
            name_for=registry.name_for,
            tenants=self._tenants,
            on_withheld=WithheldLog(),
            on_reply=client.caller.crossings.stray_code,
        )
        self.borrowers = self._inspector.borrowers
        self.mirror: Mirror | None = None
        self.fleet: FleetPod | None = None
        self._live_metrics, self._probe_metrics = LiveMetrics(metrics), ProbeMetrics(metrics)
        takers = self.observe, self.prober.offer, sender.live_answered
        self.live = LiveTraffic(
            self._inspector, self._live_metrics, self.tracing, self.guard, *takers, clock, wall, self.prober.live_ended
        )
        self._probe_metrics.watch_budget(lambda: self.budget.limit, self.budget.spent)
        self._probe_metrics.watch_baseline(lambda: sum(model.reference.is_uncovered() for model in status.probed()))
        self._probe_metrics.watch_paging(lambda: [(name, label) for name, (label, _) in status.unpaged().items()])
        self._probe_metrics.watch_comparisons(status.comparisons)
        self._probe_metrics.watch_canaries(status.canaries)
        self._probe_metrics.watch_mirror(lambda: self.mirror.states() if self.mirror else {})
        self._probe_metrics.watch_accept(status.accept_commands)
        self._probe_metrics.watch_fleet(lambda: bool(self.fleet and self.fleet.member.trouble))
        self.engine.explain(EJECTED, "" if settings.fleet.max_ejected else "fleet.max_ejected is 0")
        self._probe_metrics.watch_coverage(status.covered_shares)
        self._probe_metrics.watch_limits(status.limit_sizes)
        watch_engine(metrics, self.engine, settings.upstream.url, lambda: skew(clock, wall))

    async def probe(self) -> None:
        """Until it is cancelled."""
        if self.fleet:
            await self.fleet.first_look()
        work = [self.mirror.run(self.guard.failed)] if self.mirror else []
        if self.families:
            work += self.prober.loop.run(self.prober.plan, self.guard.failed), self._watchdog.run(self.guard.failed)
        if work:
            await asyncio.gather(*work, watch_queue(self.client.endpoint, self.sender))

    def mirror_to(self, candidate: Endpoint) -> None:
        """Call it before `probe`."""
        self.mirror = Mirror(self.client, candidate, self.prober, self.engine, self._probe_metrics)
        self.borrowers.append(self.mirror.offer)

    def join_fleet(self, api: Api) -> FleetPod:
        """Call it before the state is restored."""
        hooks = Hooks(self.pin, self.observe, self._called)
        self.fleet = FleetPod(self.client, self.prober, self.engine, self.status, hooks, api, self._wall)
        return self.fleet

    def observe(self, observation: Observation) -> None:
        shown = observation
        if behind := skew(self._clock, self._wall):
            example = observation.example and replace(observation.example, time=observation.example.time + behind)
            observation = observation._replace(example=example)
            shown = observation._replace(time=observation.time + behind)
        for listener in self.on_observation:
            listener(shown)
        self._changed(self.engine.observe(observation))

    def tick(self) -> None:
        self.registry.expire()
        if self.mirror:
            self.mirror.waiting.expire()
        for name in self.registry.retire():
            log.info("model %s has left the traffic and the endpoint, or has another name; its alerts end", name)
            self._changed(self.engine.retire(name))
            self.prober.drop(name)
            for labelled in (self._inspector, self._live_metrics, self._probe_metrics):
                labelled.forget(name)
        if self.fleet:
            self.fleet.tick()
        self._forget_outdated()
        self._observe_traffic()
        self._explain()
        self._changed(self.engine.tick())
        self.status.tell()
        for model in self.status.probed():
            for notice in filter(None, [*model.reference.notices(), cache_notice(model, self._clock())]):
                if notice not in model.told:
                    model.told[notice] = self._clock()
                    log.warning("%s", notice)

    def dump(self) -> dict[str, dict[str, Any]]:
        """The state's documents that are cheap to make, by name."""
        own = {"budget": self.budget.dump(), **saved.dump(self.client, self.prober), "history": self.history.dump()}
        return own | {"fleet": self.fleet.dump()} if self.fleet else own

    def restorers(self) -> dict[str, Callable[[dict[str, Any]], None]]:
        """By name and in order, what takes up each document of the state, or raises ValueError."""
        return {
            "budget": self.budget.restore,
            "evidence": self._restore_evidence,
            **saved.restorers(self.client, self.prober),
            "history": self.history.restore,
            "trends": self.trends.restore,
            **({"fleet": self.fleet.restore} if self.fleet else {}),
        }

    def _restore_evidence(self, document: object) -> None:
        """Saved tenants take their places again, so that no series outlives its place."""
        self.engine.restore(document)
        for model, label in self.engine.tenants():
            if not (self._settings.traffic.slice_header and self._tenants.hold(model, label, self._clock())):
                self._retire_tenant(model, label)

    def reconcile_history(self) -> None:
        """Once all that was saved has been restored."""
        self.history.reconcile(self.engine.alerts(), self._clock(), skew(self._clock, self._wall))

    def _retire_tenant(self, model: str, label: str) -> None:
        self._changed(self.engine.retire_tenant(model, label))

    def set_rules(self, rules: Sequence[Rule]) -> None:
        self._changed(self.engine.set_rules(rules))

    def set_tasks(self, tasks: Sequence[Task]) -> None:
        """Evidence on other tasks is dropped: it would mix with the new, or hold up an alert that gets no trials."""
        if self.client.baselines.set_tasks(tasks):
            own = {level for family in self.families if family.needs_tasks for level in family.levels}
            for series in self.engine.series():
                asked = (seen for seen in self.engine.recent(series.signal, series.model) if seen.slice == series.slice)
                if series.signal != "accuracy_drop" and any(seen.level in own for seen in asked):
                    self._changed(self.engine.forget(series.signal, series.model, [series.slice]))

    def pin(self, file: BaselineFile | None) -> None:
        before = self.client.baselines.pinned_at
        for model, kept in self.registry.pin(file).items():
            forget = partial(self.engine.forget, reason=self._note_pinned(model, before.get(model.name)))
            void = {it.slice for it in self.engine.series() if (it.signal, it.model) == ("accuracy_drop", model.name)}
            # A family that paged, and has been replaced, is also why they all did together.
            is_pools = any(self.engine.is_firing("accuracy_drop", model.name, it) for it in void - kept)
            self._changed(forget("accuracy_drop", model.name, void - (kept - {ALL} if is_pools else kept)))
            self._changed(forget(CORRUPTION, model.name, () if codes.PATH in kept else None))
            self._changed(forget("server_change", model.name))
            self.prober.drop(model.name)

    def report(self, notices: Sequence[str] = (), edits: Sequence[str] = ()) -> Report:
        self._explain()
        status, behind = self.status, skew(self._clock, self._wall)
        states = status.models(behind)
        general = status.why_no_probes(), *(self.fleet.notices() if self.fleet else ())
        own = [*filter(None, general), *(notice for state in states for notice in state.notices)]
        snapshot = gather.Snapshot(
            time=self._clock() + behind,
            upstream=self._settings.upstream.url,
            probed=tuple(model.name for model in status.probed()),
            models=tuple(model.view() for model in self.registry.known.values()),
            notices=(*edits, *notices, *own),
            tokens_spent=self.budget.spent(),
            tokens_per_hour=self.budget.limit,
            unanswered=tuple(status.unanswered()),
            model_states=states,
            edits=tuple(edits),
            history=self.history.alerts(),
            server_changes=self.history.changes(),
            trends=self.trends.view(),
        )
        parts = {"mirror": self.mirror and self.mirror.status(behind), "fleet": self.fleet and self.fleet.view()}
        return gather.run_report(snapshot, self.engine, behind).model_copy(update=parts)

    def _observe_traffic(self) -> None:
        now = self._clock()
        if now >= self._covered_at + _COVERAGE_EVERY:
            for name, limits in self.status.limits().items():
                for axis, found in limits.items():
                    if (share := found.traffic_past) is not None:
                        self._covered_at, example = now, Example(now, note=found.traffic_words) if share else None
                        self.observe(Observation(PAST_LIMIT, name, axis, share, time=now, example=example))
            for model, traffic in self.status.settled_coverage().items():
                if (share := traffic.share) is not None:
                    self._covered_at, example = now, Example(now, note=traffic.words) if share < 1 else None
                    self.observe(Observation("traffic_covered", model, ALL, share, time=now, example=example))

    def _forget_outdated(self) -> None:
        """A level that is no longer compared gets no trials, so its alert could never resolve."""
        for model in self.registry.known.values():
            outdated = model.reference.outdated()
            if outdated and any(seen.slice in outdated for seen in self.engine.recent("accuracy_drop", model.name)):
                self._changed(self.engine.forget("accuracy_drop", model.name, [ALL, *outdated]))
            if not model.reference.sure_codes() and self.engine.is_firing(CORRUPTION, model.name, ALL):
                self._changed(self.engine.forget(CORRUPTION, model.name))
            # Nor does a path get trials of its own once it has a level.
            recorded = [level.probe for level in model.reference.levels() if level.is_path]
            if recorded and any(seen.slice in recorded for seen in self.engine.recent("path_accuracy", model.name)):
                self._changed(self.engine.forget("path_accuracy", model.name, recorded, _PATHS_RECORDED))

    def _changed(self, transitions: Sequence[Transition]) -> None:
        if transitions:
            self.guard.run("history", self.history.note, transitions, skew(self._clock, self._wall))
            for listener in self.on_transitions:
                self.guard.run("announce", listener, transitions)

    def _explain(self) -> None:
        """Tell the engine why each signal may have no data."""
        blind, known = self.status.why_no_probes(), self.registry.known.values()
        problems = {family: it.reason for model in known for (family, _), it in model.problems.items()}
        problems[EVERY_FAMILY] = next(iter(self.status.unanswered().values()), "")
        fed = {signal for family in self.families for signal in family.signals}
        # With no timer, silence means only that nothing was sampled.
        deliberate = not self.families or self._settings.probes.interval is None
        for name, signal in SIGNALS.items():
            if signal.source == LIVE:
                continue
            reason = blind or problems.get(signal.source, "")
            if signal.source != EVERY_FAMILY and name not in fed:
                what = {PATHS: "no path is enabled", SHAPES: "the traffic's shapes are not enabled"}
                reason = what.get(signal.source, f"the {signal.source} family is not enabled")
            elif (
                signal.source == PATHS and not reason and any(it.is_path for m in known for it in m.reference.levels())
            ):
                reason = _PATHS_RECORDED
            elif name == "accuracy_drop" and not any(model.reference.levels() for model in self.status.probed()):
                learning = self._settings.baseline.learn and not reason
                reason = reason or ("a baseline is being learnt" if learning else "no baseline is pinned for the model")
            elif name == CORRUPTION and not any(model.reference.sure_codes() for model in self.status.probed()):
                reason = reason or f"no baseline has 100 or more {codes.PATH} questions that it all but never missed"
            elif name == "server_change" and not any(self._is_traced(model) for model in self.status.probed()):
                reason = reason or "no baseline has fingerprints, and the fingerprint family is not enabled"
            elif deliberate:
                reason = reason or "probes.interval is off, so trials wait for a sample"
            self.engine.explain(name, reason, deliberate=deliberate)

    def _is_traced(self, model: Model) -> bool:
        return bool(model.reference.fingerprints) or any(family.watches_server for family in self.families)

    def _noted(self, server: Lifecycle, news: News) -> None:
        cause, words = (server.change.cause, server.change.words) if server.change else ("", "")
        self.history.note_change(ServerChange(self._wall(), server.model.name, news, cause, words))

    def _note_pinned(self, model: Model, before: float | None) -> str:
        """`before` is when the pinned baseline that it replaces was made. Return why the old one's alerts end."""
        new, learnt = model.reference.pinned, model.reference.learnt
        origin, has_learnt = new and new.origin, bool(learnt and learnt.levels)
        if before is not None and (new.created < before if new else has_learnt):
            self.history.note_change(ServerChange(self._wall(), model.name, "undone"))
            return "the earlier baseline was brought back"
        is_by_hand = origin.is_accepted if origin else before is not None or has_learnt
        # A pod that starts after an acceptance has seen no change.
        if new and is_by_hand and new.created != before and (before is not None or has_learnt or model.answers):
            self.history.note_change(ServerChange(self._wall(), model.name, "accepted", summary=origin_words(new)))
            return "a new baseline was accepted"
        return "its evidence was dropped"

    def _shown(self, observation: Observation) -> None:
        """A probe that was in flight must not bring a retired model back."""
        if observation.model in (UNKNOWN, *self.registry.known):
            self.observe(observation)

    def _called(self, call: Call) -> None:
        request, outcome = call.request, call.grade.outcome
        # A probe that was in flight must not bring a retired model back.
        if model := self.registry.known.get(request.target.model):
            if call.reply is not None:
                model.answered_at, model.answers = call.ended, model.answers + call.question.graded
            with self.guard.stage("probe_metrics"):
                probe = _label(request.probe)
                if call.question.graded or call.reply is None:
                    level = "" if probe == ANY_SHAPE.name else call.level
                    self._probe_metrics.answered(probe, request.target.model, level, outcome, *call.cost)
                else:
                    self._probe_metrics.spent(probe, request.target.model, *call.cost)
                behind = skew(self._clock, self._wall)
                times = call.started + behind, call.ended + behind
                asked = request.probe, call.level, request.target
                self.tracing.probe(*asked, *times, call.reply, outcome, call.trace, is_streamed=request.prompt.stream)

    def _pinged(self, model: str, cost: Usage, is_news: bool) -> None:
        self.prober.pinged(sum(cost), is_news=is_news)
        if model in self.registry.known:
            self._probe_metrics.spent(PING, model, *cost)

    def _name_checked(self, cost: Usage) -> None:
        if sum(cost):
            self.prober.pinged(sum(cost), is_news=False)
            self._probe_metrics.spent(PING, UNKNOWN, *cost)

    def _finished(self, result: Result) -> None:
        if result.target.model not in self.registry.known:
            return
        for seen in result.observations:
            self.observe(seen)
            self.trends.add(seen, self._wall())
        with self.guard.stage("probe_metrics"):
            if result.skipped or result.halted:
                self._probe_metrics.skipped(_label(result.family.name), "unsuitable" if result.skipped else "halted")
            for seen in result.observations:
                self._probe_metrics.observed(seen)


def _label(family: str) -> str:
    """Callers could make shapes without end, so theirs share one."""
    return ANY_SHAPE.name if is_learnt(family) else family
