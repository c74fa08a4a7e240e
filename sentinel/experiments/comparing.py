"""Asks the baseline's questions until the comparison has its verdict. `compare`, `check` and a canary all do this."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

from sentinel.baseline.comparison import Comparison
from sentinel.baseline.epoch import CROSSING, UNVERIFIED, Epoch
from sentinel.client.results import Result
from sentinel.core.cancel import all_of
from sentinel.core.observation import Observation
from sentinel.experiments.baseline_questions import AskReference, Pair, ask_compared, fresh_item
from sentinel.experiments.lookahead import Lookahead
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject

_EARLY_SHARE, _MAX_EARLY = 0.15, 30_000
"""So much of the hour's budget, up to so many tokens, goes ahead of routine trials."""
_WEIGHT = 600
"""That of the strongest lead."""
_MIN_CONTROLS, _MAX_CONTROLS, _CONTROL_GAP = 10, 200, 0.2
"""Fresh questions are asked until they are within this gap of the recorded ones, so many at least and at most."""
_CACHE = "cache"


class Comparing(Experiment):
    def __init__(self, subject: Subject, ask_reference: AskReference | None = None) -> None:
        self.pairs: list[Pair] = []
        """Kept only by a command that ends."""
        self._subject, self._client, self._ask_reference = subject, subject.client, ask_reference
        self.lookahead = Lookahead(subject, ask_reference)
        """Used only by such a command, which must finish or stop it."""
        self._paired_in: Epoch | None = None

    def demands(self, now: float) -> Iterator[Demand]:
        subject, epoch, once = self._subject, self._subject.server.epoch, self._client.once
        if not (epoch and (comparison := epoch.comparison)):
            return
        if comparison.is_cleared:
            if comparison.hold == UNVERIFIED:
                yield Demand(Purpose.EARLY_COMPARISON, _CACHE, is_exclusive=True)
            return
        # A failure has less evidence than a page, so a sidecar goes on until it pages.
        is_paging = any(it[0] == "accuracy_drop" for it in subject.engine.urgent(subject.model.name))
        is_over = comparison.failed if once or epoch.is_repeat else is_paging
        if not is_over and (index := comparison.upcoming()) is not None:
            is_early = epoch.tokens < min(_EARLY_SHARE * self._client.budget.limit, _MAX_EARLY)
            purpose, cost = Purpose.EARLY_COMPARISON if is_early else Purpose.COMPARISON, epoch.items[index].cost
            yield Demand(purpose, cost=cost, weight=_WEIGHT / max(cost, 1), is_exclusive=once)

    def next(self, demand: Demand) -> Batch:
        epoch = self._subject.server.epoch
        if not (epoch and (comparison := epoch.comparison)):
            return Batch([])
        if demand.job == _CACHE:
            return Batch([partial(self._rule_out_cache, epoch, comparison)])
        if epoch is not self._paired_in:
            self.pairs, self._paired_in = [], epoch
        index = comparison.next() if self._client.once or epoch.is_repeat else comparison.next_likeliest_lost()
        return Batch([] if index is None else [partial(self._ask, epoch, index)])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        return ()

    async def _ask(self, epoch: Epoch, index: int) -> list[Result]:
        if not self._client.once:
            return await ask_compared(self._subject, epoch, index)
        return await ask_compared(
            self._subject, epoch, index, partial(self.lookahead.answers, epoch), self.pairs.append
        )

    async def _rule_out_cache(self, epoch: Epoch, comparison: Comparison) -> list[Result]:
        """A pass is worth nothing if a gateway replayed the reference's answers."""
        model = self._subject.model
        fingerprinter = self._client.fingerprinter(model)
        await fingerprinter.look_for_cache()
        results, total = fingerprinter.results, comparison.total
        if not (total.lost or total.gained or self._ask_reference):
            results += await self._ask_controls(epoch)
        if not model.cache.sign(self._client.clock()):
            # In `run`, that is for `RepliesCorrupted`, which can also end.
            comparison.hold = CROSSING if self._client.once and self._client.caller.crossings.are_recent else ""
        return results

    async def _ask_controls(self, epoch: Epoch) -> list[Result]:
        """A cache that gives new ids shows only by failing fresh questions, while it gets recorded ones right."""
        subject, model, clock = self._subject, self._subject.model, self._client.clock
        generated = {item.family.name for item in epoch.items if item.digest and not (item.task or item.family.path)}
        levels = (level for level in model.reference.levels() if level.probe in generated)
        if (level := min(levels, key=lambda level: level.cost, default=None)) is None:
            return []
        results, gap, rng = list[Result](), 0.0, Random(0)
        while len(results) < _MAX_CONTROLS and (len(results) < _MIN_CONTROLS or gap > _CONTROL_GAP * len(results)):
            items = [fresh_item(subject, level) for _ in range(_MIN_CONTROLS if self._client.load > 1 else 1)]
            asks = (self._client.trials.ask(model, it.family, it.level, it.question(), it.allowance) for it in items)
            results += (answered := await all_of(asks))
            for item, result in zip(items, answered, strict=True):
                if result.problem or model.cache.sign(clock()):
                    return results
                fresh, repeat = result.calls[-1].right, rng.random() < level.count(item.wording).accuracy
                model.cache.compared(clock(), fresh=fresh, repeat=repeat)
                gap += repeat - fresh
        return results
