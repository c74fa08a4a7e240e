"""How well Sentinel sees each model at this moment, in the words of the status page and the log."""

import logging
import math
from collections.abc import Callable, Sequence

from sentinel.alerting.engine import Engine
from sentinel.app.blind_spots import (
    BUDGET,
    GIVING_WAY,
    NO_BASELINE,
    NO_RULE,
    silent_cut,
    why_no_page,
    why_spent,
    why_stale,
    why_unanswered,
)
from sentinel.app.canary import Standing, canary_state
from sentinel.app.findings import comparison_notice
from sentinel.client.budget import HEARTBEAT, HOUR
from sentinel.client.client import Client
from sentinel.client.model import Model
from sentinel.core.observation import ALL, OTHER, UNKNOWN
from sentinel.monitor.coverage import TrafficCoverage
from sentinel.monitor.lifecycle import Lifecycle
from sentinel.monitor.prober import Prober
from sentinel.report.limits import limit_results, moves
from sentinel.report.origin import origin_words
from sentinel.report.view import LimitResult, ModelStatus, ProbeHealth

log = logging.getLogger(__name__)

FIRST_ANSWERS = 10
"""Until so many have come, the readings are mostly those that an earlier process saved."""
_TROUBLES: dict[ProbeHealth, str] = {
    "unanswered": "Probes of {!r} get no answer",
    "failing": "Live requests to {!r} are failing",
    "stale": "Probes of {!r} have no fresh answer",
}


class Status:
    def __init__(self, client: Client, prober: Prober, engine: Engine) -> None:
        self.is_drained, self._told_of_giving_way = False, -math.inf
        self._settings, self._families, self._clock = client.settings, client.families, client.clock
        self._registry, self._sender, self._prober, self._engine = client.registry, client.sender, prober, engine
        self.why_awaited: Callable[[Model], str] = lambda model: ""
        """What a fleet is doing about a baseline that the model lacks."""

    def probed(self) -> list[Model]:
        return self._registry.probed() if self._families else []

    def why_no_probes(self) -> str:
        return self._why_stopped() or ("" if self.probed() else self._registry.why_none())

    def unanswered(self) -> dict[str, str]:
        """Why, for each model whose probes fail or whose last answer is old."""
        probed = [] if self._why_stopped() else self.probed()
        sights = {model.name: self._sight(model, probed) for model in probed}
        return {name: why for name, (sight, why) in sights.items() if sight in ("unanswered", "stale")}

    def unpaged(self) -> dict[str, tuple[str, str]]:
        found = {model.name: self._why_no_page(model) for model in self.probed()}
        return {name: why for name, why in found.items() if any(why)}

    def comparisons(self) -> dict[str, str]:
        return {model.name: state for model in self.probed() if (state := self._standing(model))}

    def canaries(self) -> dict[str, str]:
        is_paused, probed = bool(self._why_stopped()), self.probed()
        blind = {model for model in probed if self._sight(model, probed)[0] in _TROUBLES}
        return {
            it.name: canary_state(self._server(it), self._standing(it), is_paused=is_paused, is_unanswered=it in blind)
            for it in probed
        }

    def answering(self) -> list[Model]:
        """Those whose last probe was answered, lately."""
        probed = self.probed()
        return [it for it in probed if it.answered_at and self._sight(it, probed)[0] in ("fresh", "starting")]

    def accept_commands(self) -> dict[str, str]:
        return {model.name: model.reference.accept_command for model in self.probed()}

    def covered_shares(self) -> dict[str, float]:
        shares = {model.name: self._coverage(model).share for model in self.probed()}
        return {name: share for name, share in shares.items() if share is not None}

    def limits(self) -> dict[str, dict[str, LimitResult]]:
        return {model.name: self._limits(model) for model in self.probed()}

    def limit_sizes(self) -> list[tuple[str, str, int]]:
        found = ((model.name, *it) for model in self.probed() for it in model.reference.limits().items())
        return [(name, axis, limit.holds_to or 0) for name, axis, limit in found if limit.is_known]

    def settled_coverage(self) -> dict[str, TrafficCoverage]:
        """Of the models whose baseline is all there, so that what it doesn't cover is worth a warning."""
        whole = (it for it in self.probed() if it.reference.levels() and not it.reference.is_learning)
        return {model.name: self._coverage(model) for model in whole if model.traffic.counts}

    def models(self, behind: float) -> tuple[ModelStatus, ...]:
        """The probed ones first. The clock is `behind` the wall clock by so many seconds."""
        probed = self.probed()
        others = [it for name, it in self._registry.known.items() if it not in probed and name not in (OTHER, UNKNOWN)]
        return (*(self._probed(it, probed, behind) for it in probed), *(self._unprobed(it, behind) for it in others))

    def tell(self) -> None:
        """Log, once for each reason, whether Sentinel can page."""
        probed = [] if self._why_stopped() else self.probed()
        if (why := self._sender.why_giving_way()) and self._clock() > self._told_of_giving_way + HOUR:
            self._told_of_giving_way = self._clock()
            log.warning("Sentinel can't page: it sends only a trickle of probes, since %s.", why)
        for model in probed:
            # Weighing a baseline against the budget is too costly for every tick.
            if not model.told.keys() & {"paging ready", f"paging {BUDGET}", f"paging {NO_RULE}"}:
                stage, words = self._paging(model, probed)
                if words and f"paging {stage}" not in model.told:
                    model.told[f"paging {stage}"] = self._clock()
                    log.info("%s", words)

    def _server(self, model: Model) -> Lifecycle:
        return self._prober.subject(model).server

    def _coverage(self, model: Model) -> TrafficCoverage:
        return TrafficCoverage.of(self._prober.subject(model))

    def _limits(self, model: Model) -> dict[str, LimitResult]:
        model.live_sizes.fade(self._clock())
        return limit_results(model.reference.limits(), model.live_sizes)

    def _standing(self, model: Model) -> Standing | None:
        state = self._server(model).comparison
        is_uncovered = state in ("no_worse", "as_learnt") and self._engine.is_over("traffic_covered", model.name, ALL)
        return "uncovered" if is_uncovered else state

    def _why_stopped(self) -> str:
        if not self._families:
            return "Probes are off: probes.enabled is empty."
        if self.is_drained:
            return "Probes have stopped for good, since Sentinel was drained. Requests are still relayed."
        return "Probes are paused." if self._sender.paused else ""

    def _sight(self, model: Model, probed: Sequence[Model]) -> tuple[ProbeHealth, str]:
        if self._why_stopped():
            return "stopped", ""
        now, interval = self._clock(), self._settings.probes.interval
        # One model can hang while the endpoint answers for others.
        waited = max(now - (self._sender.pulse.asked or now), model.waited(now) if probed[1:] else 0.0)
        if why := why_unanswered(model, now, interval, waited):
            return "unanswered", why
        if why := model.live.why_failing(now):
            return "failing", why
        if why := why_stale(model, now, interval, len(probed)):
            return "stale", why
        return "fresh" if model.answers >= FIRST_ANSWERS else "starting", ""

    def _why_no_page(self, model: Model) -> tuple[str, str]:
        rules = self._engine.rules
        label, sentence = why_no_page(model, rules, self._sender.budget, is_stopped=bool(self._why_stopped()))
        if label == NO_BASELINE and (awaited := self.why_awaited(model)):
            return label, f"Sentinel can't page for {model.name!r} yet: {awaited}."
        if label or self._server(model).fallen:
            return label, sentence
        if why := self._sender.why_giving_way():
            return (
                GIVING_WAY,
                f"Sentinel can't page for {model.name!r}: it sends only a trickle of probes, since {why}.",
            )
        spent = why_spent(model, rules, self._sender.budget)
        return (BUDGET, spent) if spent else ("", "")

    def _paging(self, model: Model, probed: Sequence[Model]) -> tuple[str, str]:
        """A reason's code, or `ready`, with its sentences."""
        if any(why := self._why_no_page(model)):
            return why
        if model.answered_at is None or self._sight(model, probed)[0] not in ("fresh", "starting"):
            # The model's state says why.
            return "out_of_sight", ""
        kind, epoch = "pinned" if model.reference.pinned else "self-learnt", self._server(model).epoch
        words = f"Sentinel can page for {model.name!r}: it sets the answers against a {kind} baseline."
        words = f"{words} {origin_words(model.reference.pinned)}".strip()
        if epoch and epoch.comparison and epoch.progress == "running" and not self._server(model).fallen:
            words += f" It is asking the baseline's questions again ({epoch.comparison.total.trials:,} so far)."
        elif self._server(model).has_inherited:
            words += " This pod took only a spot check, since another of its revision has proved no worse."
        return "ready", words

    def _probed(self, model: Model, probed: Sequence[Model], behind: float) -> ModelStatus:
        (sight, why), (stage, words) = self._sight(model, probed), self._paging(model, probed)
        covered, traffic, standing = self._server(model).covered, self._coverage(model), self._standing(model)
        notices = [why and f"{_TROUBLES[sight].format(model.name)}: {why}.", *model.reference.notices()]
        notices += [comparison_notice(self._server(model), self._clock()), *model.reference.gaps(), silent_cut(model)]
        notices += moves(model.reference.recorded_limits, model.reference.own_limits)
        if standing == "uncovered":
            notices.append(f"Whether {model.name!r} is worse for its traffic is not known. {traffic.words}")
        return ModelStatus(
            model=model.name,
            sight=sight,
            why=why,
            last_answer=model.answered_at and model.answered_at + behind,
            comparison=standing,
            covered=covered if covered.turns else None,
            traffic_covered=traffic.share,
            limits=self._limits(model),
            origin=origin_words(model.reference.pinned),
            accept=model.reference.accept_command,
            can_page=stage == "ready",
            paging=words,
            notices=tuple(filter(None, [*notices, "" if stage == "ready" else words])),
        )

    def _unprobed(self, model: Model, behind: float) -> ModelStatus:
        last = model.last_seen if model.has_traffic else model.answered_at
        sight: ProbeHealth = (
            "traffic_only" if model.has_traffic and self._clock() - model.last_seen < HEARTBEAT else "idle"
        )
        return ModelStatus(model.name, sight, last_answer=last and last + behind, notices=(*model.reference.gaps(),))
