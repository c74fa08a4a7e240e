"""Judges one rule on one series with the e-detector, which gathers evidence trial by trial."""

from typing import Annotated

from pydantic import BaseModel, Field

from sentinel.alerting.limits import MIN_CONTROL
from sentinel.alerting.rules import DEFAULT_EVIDENCE, Rule
from sentinel.alerting.series import RECENT, Series
from sentinel.alerting.views import AlertState
from sentinel.core.duration import format_duration
from sentinel.core.observation import Observation
from sentinel.core.signals import LIVE
from sentinel.stats.detector import BETS, TIE, Detector, Excess
from sentinel.stats.intervals import Reading, read
from sentinel.stats.peaks import LOADS, LoadFinding, Peaks, find_load

RESOLVE_EVIDENCE = 1_000.0
STALE_AFTER = 86_400.0
_PEAK_OVER = 3600.0
"""A fault that was proven at a high load ends on trials at that load, or on any once it has been gone for so long."""
TOO_HARD = f"too hard to judge: the model gets under {MIN_CONTROL:.0%} of the control questions right"

_Whole = Annotated[int, Field(ge=0, le=2**62)]
_Stakes = Annotated[
    tuple[Annotated[float, Field(ge=0, allow_inf_nan=False)], ...], Field(min_length=len(BETS), max_length=len(BETS))
]


class _Saved(BaseModel):
    side: Annotated[int, Field(ge=0)] | None
    trials: _Whole
    onset: _Whole
    detectors: list[tuple[_Stakes, _Whole]]
    over: _Whole = 0


class Sequential:
    """Fires on evidence that the limit is crossed, and then resolves only on evidence that it holds."""

    __slots__ = (
        "_detectors", "_fire_at", "_min_trials", "_onset", "_over", "_past", "_peaked_at", "_peaks", "_relative",
        "_resolve_at", "_series", "_side", "_sides", "_trials",
    )  # fmt: skip

    def __init__(self, rule: Rule, series: Series) -> None:
        self._series = series
        self._sides, self._past, self._min_trials = rule.sides, rule.crossed_past, rule.min_trials
        self._relative = rule.kind in ("ratio", "drop")
        self._fire_at = DEFAULT_EVIDENCE if rule.evidence == "none" else rule.evidence
        # A rule that asks for more evidence sees more trials, and would flap if it resolved as easily.
        self._resolve_at = max(RESOLVE_EVIDENCE, 0 if series.signal.against_baseline else self._fire_at / 10)
        self._trials = self._onset = 0
        self._peaked_at = 0.0
        self._turn(None)

    def _turn(self, side: int | None) -> None:
        """Reset the detectors. With None they seek proof of a crossing; with the side that fired, of a recovery."""
        self._side = side
        known, inclusive = self._series.signal.control_known, self._past < 0
        self._peaks: list[Peaks] = []
        if side is None:
            self._over = 0
            """The load above which the fault was proven, if it took leaving the other trials out."""
            # Live replies are too many to weigh several times each, and `rise` sees through an average.
            by_load = () if self._series.signal.source == LIVE else self._sides
            self._peaks = [Peaks(excess, control_known=known) for excess in by_load]
            self._detectors = [Detector(excess, control_known=known, ties_count=inclusive) for excess in self._sides]
        else:
            self._detectors = [Detector(-self._sides[side], control_known=known, ties_count=not inclusive)]

    def update(self, value: float, control: float, time: float) -> AlertState:
        """Add a trial to the evidence and return the new state. Add it to the series first."""
        self._trials += 1
        if self._side is not None:
            if self._is_off_peak(time) or self._detectors[0].update(value, control) < self._resolve_at:
                return "firing"
            self._turn(None)
            return self._unconfirmed()
        proven = None
        for detector in self._detectors:
            if detector.update(value, control) >= self._fire_at:
                proven = detector
        over = 0
        if self._peaks and (load := self._series.kept[-1].load) > LOADS[0]:
            for detector, peaks in zip(self._detectors, self._peaks, strict=True):
                if peaks.update(value, control, load) >= self._fire_at and proven is None:
                    proven, over = detector, peaks.over
        if proven is None or self._trials < self._min_trials or self._series.too_hard:
            return self._unconfirmed()
        self._over, self._peaked_at = over, time
        self._onset = self._trials - self._latest_run(proven.excess)
        self._turn(self._detectors.index(proven))
        return "firing"

    def _is_off_peak(self, time: float) -> bool:
        """Whether the last trial had too little load to show that the fault is over."""
        if not self._over:
            return False
        if self._series.kept[-1].load > self._over:
            self._peaked_at = time
            return False
        return time < self._peaked_at + _PEAK_OVER

    def _unconfirmed(self) -> AlertState:
        """The state while nothing is proven: pending if the recent trials' mean is over the limit."""
        series = self._series
        if self._relative and series.too_hard:
            return "no_data"
        values, controls, trials = series.recent_values, series.recent_controls, series.recent_trials
        for side in self._sides:
            if side.per_value * values + side.per_control * controls + side.offset * trials > self._past:
                return "pending"
        return "ok"

    def _latest_run(self, excess: Excess) -> int:
        """Estimates how many trials ago the fault began: the number of latest trials whose total excess is greatest."""
        total, most, length = 0.0, 0.0, RECENT
        for back, observation in enumerate(reversed(self._series.kept), 1):
            if self._over and observation.load <= self._over:
                continue
            total += excess(observation.value, observation.control or 0.0)
            if total >= most - TIE:
                most, length = max(most, total), back
        return min(length, self._trials)

    def state(self, now: float) -> AlertState:
        if self._side is not None:
            return "firing"
        return "no_data" if not self._trials or now - self._series.last > STALE_AFTER else self._unconfirmed()

    def reason(self, now: float) -> str:
        if now - self._series.last > STALE_AFTER:
            return f"no trial in the last {format_duration(STALE_AFTER)}"
        return TOO_HARD if self._series.too_hard else ""

    @property
    def span(self) -> int:
        """How many trials the reading covers. While firing, only those since the fault began, so that it shows."""
        return RECENT if self._side is None else min(max(self._trials - self._onset, 1), RECENT)

    def latest(self, trials: int | None = None) -> list[Observation]:
        """By default those of the reading. A fault of the peaks is read on their trials, while any are kept."""
        latest = self._series.latest(trials or self.span)
        return [it for it in latest if it.load > self._over] or latest if self._over else latest

    def reading(self) -> Reading:
        return read(self._series.signal.kind, self.latest())

    def load(self) -> LoadFinding | None:
        """While it fires, the load that the fault seems to need."""
        if self._side is None:
            return None
        return find_load(self._series.latest(self.span), self._sides[self._side])

    def lead(self) -> float:
        """From 0 to 1, how near the latest trials bring the alert to firing or, if it is firing, to resolving."""
        return (
            0.0
            if self._series.too_hard
            else max([it.lead() for it in self._detectors] + [it.lead() for it in self._peaks])
        )

    def dump(self) -> dict[str, object]:
        detectors = [[list(detector.stakes), detector.ties] for detector in self._detectors]
        saved: dict[str, object] = {
            "side": self._side,
            "trials": self._trials,
            "onset": self._onset,
            "detectors": detectors,
        }
        return saved | {"over": self._over} if self._over else saved

    def restore(self, document: object) -> None:
        saved = _Saved.model_validate(document)
        if saved.side is not None and saved.side >= len(self._sides):
            raise ValueError("a saved alert fires on a side that its limit doesn't have")
        self._turn(saved.side)
        self._trials, self._onset = saved.trials, saved.onset
        self._over, self._peaked_at = saved.over, self._series.last
        for detector, (stakes, ties) in zip(self._detectors, saved.detectors, strict=True):
            detector.load(stakes, ties)
