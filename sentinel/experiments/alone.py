"""Asks again, one at a time, some questions that a failed comparison lost, to tell whether the fault needs load."""

from collections.abc import Sequence
from functools import partial

from sentinel.baseline.comparison import COSTLY
from sentinel.client.results import Result
from sentinel.core.observation import Observation
from sentinel.experiments.baseline_questions import Pair
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject
from sentinel.stats.peaks import LOADS

_CHANCE, _MOST = 0.01, 40
"""It takes so many right answers that a fault at any load would give them this seldom, if that is at most so many."""


class Alone(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._lost, self._failing = subject, list[Pair](), 0.0
        self._right, self._asked, self._is_over = list[Pair](), 0, True

    def begin(self, pairs: Sequence[Pair]) -> None:
        loaded = [it for it in pairs if it.was_right and it.result.calls[-1].load > 1]
        self._lost = [it for it in loaded if not it.is_right and it.result.tokens <= COSTLY]
        families = {it.item.family.name for it in self._lost}
        self._failing = len(self._lost) / max(sum(it.item.family.name in families for it in loaded), 1)
        self._is_over = not self._lost or (1 - self._failing) ** _MOST > _CHANCE

    @property
    def needs_load(self) -> bool:
        return bool(self._lost) and len(self._right) > 1 and (1 - self._failing) ** len(self._right) <= _CHANCE

    @property
    def words(self) -> str:
        if not self.needs_load:
            return ""
        least = min(it.result.calls[-1].load for it in self._right)
        over = max((edge for edge in LOADS if edge < least), default=1)
        again = f"asked again alone, lost questions were right {self._asked} times in a row"
        return f"It fails only with over {over} in flight: {again}."

    def demands(self, now: float) -> Sequence[Demand]:
        return [] if self._is_over or self.needs_load else [Demand(Purpose.SHRINKING, is_exclusive=True)]

    def next(self, demand: Demand) -> Batch:
        pair, trials = self._lost[self._asked % len(self._lost)], self._subject.client.trials
        item, allowance = pair.item, pair.result.calls[-1].request.prompt.max_tokens
        return Batch([partial(trials.ask, self._subject.model, item.family, item.level, item.question(), allowance)])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        (result,) = results
        is_right = not result.problem and result.calls[-1].right
        self._right += [self._lost[self._asked % len(self._lost)]] * is_right
        self._asked += 1
        self._is_over = not is_right
        return ()
