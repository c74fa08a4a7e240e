"""Asks again, one at a time, some questions that a failed comparison lost, to tell whether the fault needs load."""

from collections.abc import Sequence
from functools import partial

from sentinel.baseline.bank import Item
from sentinel.baseline.comparison import COSTLY
from sentinel.client.results import Result
from sentinel.core.observation import Observation
from sentinel.experiments.baseline_questions import Pair
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject
from sentinel.probes.paths import code_path, codes

_CODES = "codes"
_CHANCE, _MOST = 0.01, 40
"""It takes so many right answers that a fault at any load would give them this seldom, if that is at most so many."""


class Alone(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._lost, self._failing = subject, list[Pair](), 0.0
        self._right, self._is_over = list[Pair](), True
        self._has_sent_codes = False

    def begin(self, pairs: Sequence[Pair]) -> None:
        loaded = [it for it in pairs if it.was_right and it.result.calls[-1].load > 1]
        self._lost = [it for it in loaded if not it.is_right and it.result.tokens <= COSTLY]
        families = {it.item.family.name for it in self._lost}
        self._failing = len(self._lost) / max(sum(it.item.family.name in families for it in loaded), 1)
        self._is_over = not self._lost

    @property
    def needs_load(self) -> bool:
        return len(self._right) > 1 and (1 - self._failing) ** len(self._right) <= _CHANCE

    @property
    def words(self) -> str:
        if not self.needs_load:
            return ""
        least, most = (pick(it.result.calls[-1].load for it in self._right) for pick in (min, max))
        loads = f"{least} to {most}" if least < most else least
        lost = f"answers that were lost with {loads} in flight"
        return f"It fails only under load: {lost} were right {len(self._right)} times in a row alone."

    def demands(self, now: float) -> Sequence[Demand]:
        if self._right and not self._has_sent_codes:
            return [Demand(Purpose.SHRINKING, _CODES, is_exclusive=True)]
        return [] if self._is_over or self.needs_load else [Demand(Purpose.SHRINKING, is_exclusive=True)]

    def next(self, demand: Demand) -> Batch:
        client, model = self._subject.client, self._subject.model
        if demand.job == _CODES:
            # A reply that comes out otherwise alone may have been another's, which its example must not show.
            self._has_sent_codes, family = True, code_path(codes.PATH)
            seeds = (client.trials.next_seed(model, "crossing") for _ in range(2 * client.load))
            items = [Item(family, family.levels[0], seed, None, None, 0) for seed in seeds]
            return Batch([partial(self._ask, item, None) for item in items], at_once=True)
        pair = self._upcoming
        return Batch([partial(self._ask, pair.item, pair.result.calls[-1].request.prompt.max_tokens)])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        if demand.job != _CODES:
            is_right = not results[0].problem and results[0].calls[-1].right
            self._right += [self._upcoming] * is_right
            self._is_over = not is_right or (1 - self._failing) ** _MOST > _CHANCE
        return ()

    @property
    def _upcoming(self) -> Pair:
        """The lost ones go round. The first that is wrong again ends it, so all before this one were right."""
        return self._lost[len(self._right) % len(self._lost)]

    async def _ask(self, item: Item, allowance: int | None) -> Result:
        asked = self._subject.model, item.family, item.level, item.question(), allowance
        result = await self._subject.client.trials.ask(*asked)
        result.is_aside = True
        return result
