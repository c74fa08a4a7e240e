"""The rules on a fall from the baseline: the limits that they give the gate, and the state of their alerts."""

from collections.abc import Collection, Sequence
from statistics import fmean

from sentinel.alerting.rules import Rule
from sentinel.alerting.sequential import Sequential
from sentinel.alerting.series import RECENT, Series
from sentinel.alerting.views import AlertState
from sentinel.baseline.comparison import THRESHOLDS, Limits, PageTest
from sentinel.core.observation import ALL, Observation, Recorded
from sentinel.probes.trial import Family
from sentinel.stats.detector import Detector
from sentinel.stats.intervals import Reading, read_sums

FAILING = ("warning", "critical")
"""The severities that fail a gate, unless `check --fail-on` names others."""
DEFAULT_LIMIT = 0.1
"""A gate's, where no rule covers the model."""
_NARROWEST, _WIDEST = 0.001, 0.99


def limit_of(rule: Rule) -> float:
    return min(max(rule.limit or 0.0, _NARROWEST), _WIDEST)


def limits_for(
    rules: Sequence[Rule], model: str, families: Collection[Family], failing: Collection[str] = FAILING
) -> Limits | None:
    """The tightest that the rules set, or None if none covers the model. Rules that can't fail it come second."""
    slices = ALL, *(family.name for family in families)
    covering = [rule for rule in rules if rule.is_on_fall and any(rule.matches(model, it) for it in slices)]
    covering = [rule for rule in covering if rule.severity in failing] or covering
    if not covering:
        return None
    pooled = [rule for rule in covering if rule.matches(model, ALL)]
    pool, own, unjudged = min(map(limit_of, pooled), default=_WIDEST), {}, []
    for family in families:
        matching = [rule for rule in covering if rule.matches(model, family.name)]
        if not matching and (family.path or not pooled):
            unjudged.append(family.name)
        # The operator's tasks meet the limit by themselves, so that generated questions can't outweigh them.
        elif limits := [limit_of(it) for it in matching if it not in pooled] + [pool] * family.needs_tasks:
            own[family.name] = min(pool, *limits)
    corrupted = (it for it in rules if it.is_on_corruption and it.judges(model) and it.severity in failing)
    return Limits(pool, own, unjudged, min(map(limit_of, corrupted), default=1.0))


def pool_limit(rules: Sequence[Rule], model: str) -> float:
    limits = limits_for(rules, model, ())
    return limits.pool if limits else DEFAULT_LIMIT


def shares_right(trials: Sequence[Observation]) -> tuple[float, float]:
    """In the baseline, and now."""
    before = fmean(seen.recorded.before if seen.recorded else seen.control or 0.0 for seen in trials)
    return before, fmean(seen.value for seen in trials)


class Regression(Sequential):
    """One such rule on one series. A logged trial that has only a control is weighed as for any other rule."""

    __slots__ = ("_epoch", "_is_slight", "_limit", "_own_evidence", "_test")

    def __init__(self, rule: Rule, series: Series) -> None:
        self._limit, self._own_evidence = rule.limit or 0.0, rule.own_evidence
        self._epoch, self._is_slight = 0.0, False
        super().__init__(rule, series)

    def _turn(self, side: int | None) -> None:
        super()._turn(side)
        self._test = PageTest(self._limit, self._own_evidence)
        if side is not None and self._is_slight:
            self._detectors = [Detector(-self._test.excess, control_known=True)]

    def update(self, value: float, control: float, time: float) -> AlertState:
        recorded = self._series.kept[-1].recorded
        if recorded is None:
            return super().update(value, control, time)
        self._trials += 1
        if self._side is not None:
            needed = THRESHOLDS["resolve slight" if self._is_slight else "resolve"].odds
            is_moot = recorded.is_paired or self._is_off_peak(time)
            if is_moot or self._detectors[0].update(value, max(control, recorded.expected)) < needed:
                return "firing"
            self._onset, self._is_slight = self._trials - self._latest_run(self._detectors[0].excess), False
            self._turn(None)
        elif self._is_proven(value, recorded) and self._trials >= self._min_trials:
            self._over, self._peaked_at = self._test.over, time
            if not recorded.is_paired:
                self._onset = self._trials - self._latest_run(self._test.excess)
            before, now = self._shares(self._trials - self._onset)
            self._is_slight = now > (1 - 2 * self._limit) * before
            self._turn(0)
            return "firing"
        return self._unconfirmed()

    def _is_proven(self, value: float, recorded: Recorded) -> bool:
        if recorded.era != self._epoch:
            # The bank is about to be asked again, and a repeat is not new evidence.
            self._epoch, self._onset = recorded.era, self._trials - 1
            self._turn(None)
        return self._test.is_proven_by(value, recorded, self._series.kept[-1].load)

    def _unconfirmed(self) -> AlertState:
        """The recent trials that look bad may be those of a fault that is over."""
        state = super()._unconfirmed()
        if state == "pending" and (shares := self.shares()) and self._sides[0](shares[1], shares[0]) <= self._past:
            return "ok"
        return state

    @property
    def span(self) -> int:
        """It leaves out the trials of an earlier server, and once resolved, those of the fault."""
        return min(max(self._trials - self._onset, 1), RECENT) if self._is_recorded else super().span

    @property
    def _is_recorded(self) -> bool:
        return bool(self._series.kept and self._series.kept[-1].recorded)

    def shares(self) -> tuple[float, float] | None:
        """Of the reading's questions, the shares that were right in the recording and now."""
        return self._shares(self.span) if self._is_recorded else None

    def _shares(self, trials: int) -> tuple[float, float]:
        return shares_right(self.latest(trials))

    def reading(self) -> Reading:
        if (shares := self.shares()) is None:
            return super().reading()
        trials = len(self.latest())
        return read_sums("drop", trials, shares[1] * trials, shares[0] * trials, control_known=True)

    def lead(self) -> float:
        return self._test.lead() if self._side is None and self._is_recorded else super().lead()

    def dump(self) -> dict[str, object]:
        """Without the evidence towards firing, since the next process begins a new epoch."""
        return super().dump() | {"slight": self._is_slight}

    def restore(self, document: object) -> None:
        self._is_slight = isinstance(document, dict) and document.get("slight") is True
        super().restore(document)
