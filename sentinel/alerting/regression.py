"""A rule on `accuracy_drop`, on one series, against a recorded baseline: the judge that pages.

Two detectors look for a fall of over half the limit. The paired one sets the bank's answers against the recorded ones,
which cancels the luck of the questions. The standing one weighs every trial, so it goes on when the bank is spent.
"""

from collections.abc import Sequence
from statistics import fmean

from sentinel.alerting.rules import Rule
from sentinel.alerting.sequential import RESOLVE_EVIDENCE, Sequential
from sentinel.alerting.series import RECENT, Series
from sentinel.alerting.views import State
from sentinel.core.observation import Observation, Recorded
from sentinel.stats.detector import Detector, Excess, sides
from sentinel.stats.intervals import Reading, read_sums

EVIDENCE = {"fresh": 1e8, "again": 1e8, "paired": 1e6, "suspect": 1e3}
"""By the kind of trial. A pod has millions of fresh trials in a year, and a few thousand paired ones in its life.

A suspect needs little, since the traces have already shown the harm, which no harmless rollout does.
"""
_RESOLVE_IF_SLIGHT = 1e5


def over_half(rule: Rule) -> Excess:
    return sides("drop", "above", (rule.limit or 0.0) / 2)[0]


def shares_right(trials: Sequence[Observation]) -> tuple[float, float]:
    """In the baseline, and now."""
    before = fmean(seen.recorded.before if seen.recorded else seen.control or 0.0 for seen in trials)
    return before, fmean(seen.value for seen in trials)


class Regression(Sequential):
    """A trial against a baseline that holds only counts is weighed as for any other rule."""

    __slots__ = ("_era", "_half", "_is_slight", "_limit", "_paired", "_standing")

    def __init__(self, rule: Rule, series: Series) -> None:
        self._limit, self._half = rule.limit or 0.0, over_half(rule)
        self._era, self._is_slight = 0.0, False
        super().__init__(rule, series)

    def _turn(self, side: int | None) -> None:
        super()._turn(side)
        self._standing, self._paired = Detector(self._half, control_known=True), Detector(self._half)
        if side is not None and self._is_slight:
            # A fall near the limit would show in turn that it is over half of it and under all of it.
            self._detectors = [Detector(-self._half, control_known=True)]

    def update(self, value: float, control: float, time: float) -> State:
        recorded = self._series.kept[-1].recorded
        if recorded is None:
            return super().update(value, control, time)
        self._trials += 1
        if self._side is not None:
            needed = _RESOLVE_IF_SLIGHT if self._is_slight else RESOLVE_EVIDENCE
            if recorded.is_paired or self._detectors[0].update(value, max(control, recorded.expected)) < needed:
                return "firing"
            self._onset, self._is_slight = self._trials - self._latest_run(self._detectors[0].excess), False
            self._turn(None)
        elif self._is_proven(value, recorded) and self._trials >= self._min_trials:
            if not recorded.is_paired:
                self._onset = self._trials - self._latest_run(self._half)
            before, now = self._shares(self._trials - self._onset)
            self._is_slight = now > (1 - 2 * self._limit) * before
            self._turn(0)
            return "firing"
        return self._unconfirmed()

    def _is_proven(self, value: float, recorded: Recorded) -> bool:
        if recorded.era != self._era:
            # The bank is about to be asked again, and a repeat is not new evidence.
            self._era, self._onset = recorded.era, self._trials - 1
            self._turn(None)
        paired = self._paired.update(value, recorded.before) if recorded.is_paired else 0.0
        return max(paired, self._standing.update(value, recorded.expected)) >= EVIDENCE[recorded.kind]

    def _unconfirmed(self) -> State:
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
        return shares_right(self._series.latest(trials))

    def reading(self) -> Reading:
        if (shares := self.shares()) is None:
            return super().reading()
        trials = min(self.span, len(self._series.kept))
        return read_sums("drop", trials, shares[1] * trials, shares[0] * trials, control_known=True)

    def lead(self) -> float:
        return self._standing.lead() if self._side is None and self._is_recorded else super().lead()

    def dump(self) -> dict[str, object]:
        """Without the evidence towards firing, since the next process begins a new era."""
        return super().dump() | {"slight": self._is_slight}

    def restore(self, document: object) -> None:
        self._is_slight = isinstance(document, dict) and document.get("slight") is True
        super().restore(document)
