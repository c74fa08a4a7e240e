"""Judges one rule on one series by a plain threshold over a window of time: for counts, and for `evidence: none`."""

from collections import deque
from dataclasses import dataclass
from math import inf
from typing import Annotated

from pydantic import Field, FiniteFloat, TypeAdapter

from sentinel.alerting.limits import MIN_CONTROL
from sentinel.alerting.rules import DEFAULT_WINDOW, Rule
from sentinel.alerting.sequential import TOO_HARD
from sentinel.alerting.series import Series
from sentinel.alerting.views import AlertState
from sentinel.core.duration import format_duration
from sentinel.stats.detector import TIE
from sentinel.stats.intervals import Reading, read_sums

BUCKETS = 60
"""Trials leave the window a bucket at a time: never early, and at most a sixtieth of the window late."""

_Sum = Annotated[float, Field(ge=0, le=1e30)]
_SAVED = TypeAdapter(
    list[tuple[FiniteFloat, FiniteFloat, Annotated[int, Field(ge=1, le=2**62)], _Sum, _Sum, FiniteFloat]]
)


@dataclass(slots=True)
class _Bucket:
    closes: float
    last: float
    trials: int = 0
    values: float = 0.0
    """For a count, the requests that crossed the limit."""
    controls: float = 0.0
    worst: float = -1e30
    """For a count, the greatest excess."""


class Windowed:
    """Fires while the trials in the window are over the limit. It keeps sums in buckets, so its memory is bounded."""

    __slots__ = (
        "_buckets", "_controls", "_count", "_expires", "_min_share", "_min_trials", "_past", "_relative", "_series",
        "_sides", "_trials", "_values", "_window",
    )  # fmt: skip

    def __init__(self, rule: Rule, series: Series) -> None:
        self._series = series
        self._sides, self._past, self._min_trials = rule.sides, rule.crossed_past, rule.min_trials
        self._count, self._relative = rule.kind == "count", rule.kind in ("ratio", "drop")
        self._min_share, self._window = rule.min_share or 0.0, rule.span or DEFAULT_WINDOW
        self._buckets: deque[_Bucket] = deque()
        self._trials, self._values, self._controls, self._expires = 0, 0.0, 0.0, inf

    def update(self, value: float, control: float, time: float) -> AlertState:
        if time >= self._expires:
            self._expire(time)
        buckets = self._buckets
        if not buckets or time >= buckets[-1].closes:
            buckets.append(_Bucket(time + self._window / BUCKETS, time))
            self._expires = buckets[0].last + self._window
        bucket = buckets[-1]
        if time > bucket.last:
            bucket.last = time
        if self._count:
            side = self._sides[0]
            excess = side.per_value * value + side.offset
            if excess > bucket.worst:
                bucket.worst = excess
            value = 1.0 if excess > self._past else 0.0
        bucket.trials += 1
        bucket.values += value
        bucket.controls += control
        self._trials += 1
        self._values += value
        self._controls += control
        return self._decide()

    def _expire(self, now: float) -> None:
        buckets = self._buckets
        while buckets and buckets[0].last + self._window <= now:
            buckets.popleft()
        self._expires = buckets[0].last + self._window if buckets else inf
        self._trials = sum(bucket.trials for bucket in buckets)
        self._values = sum(bucket.values for bucket in buckets)
        self._controls = sum(bucket.controls for bucket in buckets)

    def _decide(self) -> AlertState:
        trials, values = self._trials, self._values
        if self._count:
            # An empty window is ok, and not no_data: with no requests, none crossed the limit.
            if not values or values < self._min_share * trials - TIE:
                return "ok"
        elif not trials or self._too_hard():
            return "no_data"
        elif all(side(values, self._controls, trials) <= self._past for side in self._sides):
            return "ok" if trials >= self._min_trials else "no_data"
        return "firing" if trials >= self._min_trials else "pending"

    def _too_hard(self) -> bool:
        return self._relative and self._controls < MIN_CONTROL * self._trials - TIE

    def state(self, now: float) -> AlertState:
        if now >= self._expires:
            self._expire(now)
        return self._decide()

    def reason(self, now: float) -> str:
        window = format_duration(self._window)
        if not self._trials:
            return f"no trial in the last {window}"
        return TOO_HARD if self._too_hard() else f"{self._trials} of the {self._min_trials} trials needed in {window}"

    @property
    def crossings(self) -> int:
        """For a count, the requests in the window that crossed the limit."""
        return round(self._values)

    def reading(self) -> Reading:
        """The signal's value over the window. For a count, the worst request's, since the limit applies to each."""
        signal = self._series.signal
        if self._count and self._buckets:
            side = self._sides[0]
            worst = (max(bucket.worst for bucket in self._buckets) - side.offset) / side.per_value
            return Reading(round(worst, 6), None, None, self._trials)
        return read_sums(signal.kind, self._trials, self._values, self._controls, control_known=signal.control_known)

    def lead(self) -> float:
        """A plain threshold gathers no evidence, so more trials wouldn't settle it sooner."""
        return 0.0

    def dump(self) -> object:
        return [[b.closes, b.last, b.trials, b.values, b.controls, b.worst] for b in self._buckets]

    def restore(self, document: object) -> None:
        self._buckets = deque(_Bucket(*fields) for fields in _SAVED.validate_python(document))
        self._expire(-inf)
