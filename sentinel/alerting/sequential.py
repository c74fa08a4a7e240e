"""Judges one rule on one series with the e-detector, which gathers evidence trial by trial."""

from typing import Annotated

from pydantic import BaseModel, Field

from sentinel.alerting.limits import MIN_CONTROL
from sentinel.alerting.rules import DEFAULT_EVIDENCE, Rule
from sentinel.alerting.series import RECENT, Series
from sentinel.alerting.views import AlertState
from sentinel.core.duration import format_duration
from sentinel.stats.detector import BETS, TIE, Detector, Excess
from sentinel.stats.intervals import Reading

RESOLVE_EVIDENCE = 1_000.0
STALE_AFTER = 86_400.0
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


class Sequential:
    """Fires on evidence that the limit is crossed, and then resolves only on evidence that it holds."""

    __slots__ = (
        "_detectors", "_fire_at", "_min_trials", "_onset", "_past", "_relative", "_resolve_at", "_series", "_side",
        "_sides", "_trials",
    )  # fmt: skip

    def __init__(self, rule: Rule, series: Series) -> None:
        self._series = series
        self._sides, self._past, self._min_trials = rule.sides, rule.crossed_past, rule.min_trials
        self._relative = rule.kind in ("ratio", "drop")
        self._fire_at = DEFAULT_EVIDENCE if rule.evidence == "none" else rule.evidence
        # A rule that asks for more evidence sees more trials, and would flap if it resolved as easily.
        self._resolve_at = max(RESOLVE_EVIDENCE, self._fire_at / 10)
        self._trials = self._onset = 0
        self._turn(None)

    def _turn(self, side: int | None) -> None:
        """Reset the detectors. With None they seek proof of a crossing; with the side that fired, of a recovery."""
        self._side = side
        known, inclusive = self._series.signal.control_known, self._past < 0
        if side is None:
            self._detectors = [Detector(excess, control_known=known, ties_count=inclusive) for excess in self._sides]
        else:
            self._detectors = [Detector(-self._sides[side], control_known=known, ties_count=not inclusive)]

    def update(self, value: float, control: float, time: float) -> AlertState:
        """Add a trial to the evidence and return the new state. Add it to the series first."""
        self._trials += 1
        if self._side is not None:
            if self._detectors[0].update(value, control) < self._resolve_at:
                return "firing"
            self._turn(None)
            return self._unconfirmed()
        proven = None
        for detector in self._detectors:
            if detector.update(value, control) >= self._fire_at:
                proven = detector
        if proven is None or self._trials < self._min_trials or self._series.too_hard:
            return self._unconfirmed()
        self._onset = self._trials - self._latest_run(proven.excess)
        self._turn(self._detectors.index(proven))
        return "firing"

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

    def reading(self) -> Reading:
        return self._series.reading(self.span)

    def lead(self) -> float:
        """From 0 to 1, how near the latest trials bring the alert to firing or, if it is firing, to resolving."""
        return 0.0 if self._series.too_hard else max(detector.lead() for detector in self._detectors)

    def dump(self) -> dict[str, object]:
        detectors = [[list(detector.stakes), detector.ties] for detector in self._detectors]
        return {"side": self._side, "trials": self._trials, "onset": self._onset, "detectors": detectors}

    def restore(self, document: object) -> None:
        saved = _Saved.model_validate(document)
        if saved.side is not None and saved.side >= len(self._sides):
            raise ValueError("a saved alert fires on a side that its limit doesn't have")
        self._turn(saved.side)
        self._trials, self._onset = saved.trials, saved.onset
        for detector, (stakes, ties) in zip(self._detectors, saved.detectors, strict=True):
            detector.load(stakes, ties)
