"""Judges a rule on live replies that has `rise`: by its limit, and by the model's own usual rate."""

from typing import Annotated

from pydantic import BaseModel, Field

from sentinel.alerting.rules import Rule
from sentinel.alerting.sequential import Sequential
from sentinel.alerting.series import Series
from sentinel.alerting.views import AlertState
from sentinel.stats.intervals import Reading, read_sums
from sentinel.stats.rise import BLOCK, Rise, Totals

_Count = Annotated[float, Field(ge=0, le=1e18)]


class _Saved(BaseModel):
    rise: Annotated[list[tuple[_Count, _Count, _Count]], Field(max_length=2)] = []


class Rising(Sequential):
    __slots__ = ("_failures", "_left", "rise")

    def __init__(self, rule: Rule, series: Series) -> None:
        assert rule.rise is not None
        super().__init__(rule, series)
        self.rise, self._left, self._failures = Rise(rule.rise, self._fire_at), BLOCK, 0.0

    @property
    def has_only_risen(self) -> bool:
        return self.rise.onset is not None and self._side is None

    def update(self, value: float, control: float, time: float) -> AlertState:
        state = Sequential.update(self, value, control, time)
        self._failures += value
        self._left -= 1
        if not self._left:
            self.rise.add(self._failures)
            self._left, self._failures = BLOCK, 0.0
        return "firing" if self.rise.onset and self._trials >= self._min_trials else state

    def state(self, now: float) -> AlertState:
        return "firing" if self.rise.onset and self._trials >= self._min_trials else super().state(now)

    def reading(self) -> Reading:
        risen = self.rise.risen
        return read_sums("rate", round(risen.replies), risen.failures, 0) if self.has_only_risen else super().reading()

    def dump(self) -> dict[str, object]:
        return super().dump() | {"rise": [list(it) for it in self.rise.dump()]}

    def restore(self, document: object) -> None:
        super().restore(document)
        if saved := _Saved.model_validate(document).rise:
            self.rise.restore(*map(Totals._make, saved))
