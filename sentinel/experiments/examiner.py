"""One question against a baseline in `sentinel run`: the bank's next, or a fresh one."""

from random import Random

from sentinel.baseline import bank
from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.history import floor
from sentinel.client.model import Epoch, Model
from sentinel.client.results import Result
from sentinel.client.trials import Trials
from sentinel.core.observation import Clock, Recorded
from sentinel.core.settings import Settings

_AUDIT_SHARE = 0.05
"""Of an hour's budget: what may go on repeats during a page, to see whether a cache answers them."""


class Examiner:
    def __init__(self, settings: Settings, baselines: BaselineSet, trials: Trials, clock: Clock) -> None:
        self._baselines, self._trials, self._clock = baselines, trials, clock
        self._rng, self._audit_tokens = Random(settings.probes.seed), _AUDIT_SHARE * settings.tokens_per_hour

    async def ask_bank(self, model: Model) -> list[Result]:
        era = model.era
        if era is None or (index := era.bank.next()) is None:
            return []
        return await self._paired(model, era, index)

    async def ask(self, model: Model, level: BaselineLevel, *, is_routine: bool) -> list[Result]:
        """A routine question is fresh even while the bank is being asked, so that a cache can't hide a fall."""
        era, reference = model.era, model.reference
        if era is None or level.bank is None:
            return [await self._trials.compare(model, level)]
        seed = self._trials.fresh_seed(model, level.probe)
        wording = reference.wordings.choose(level, seed)
        is_pairing = era.bank.status == "running" and not (is_routine or era.is_repeat)
        if is_pairing and (index := era.bank.next_of(level.probe, wording)) is not None:
            return await self._paired(model, era, index)
        is_task = self._baselines.families[level.probe].needs_tasks
        before, expected = level.count(wording).accuracy, self._expected(model, level, wording)
        recorded = Recorded("again" if is_task else "fresh", before, expected, era.began)
        result = await self._trials.compare(model, level, seed, recorded)
        if result.problem or is_task:
            return [result]
        if not era.fallen:
            reference.history.add(level, wording, right=result.calls[-1].right, is_paired=False)
            return [result]
        return [result, *await self._audit(model, era, level, wording, is_right=result.calls[-1].right)]

    async def _paired(self, model: Model, era: Epoch, index: int) -> list[Result]:
        item, reference = era.bank.items[index], model.reference
        level = reference.level(item.family.name)
        if level is None or (question := bank.verified(item, era.digests[index])) is None:
            era.bank.miss(index, is_final=True)
            return []
        wording, is_suspect = item.wording if level.wordings else None, level.probe in era.bank.suspects
        expected = self._expected(model, level, wording)
        recorded = Recorded("suspect" if is_suspect else "paired", float(bool(item.was_right)), expected, era.began)
        if era.is_repeat:
            result = await self._trials.ask(model, item.family, item.level, question, level.allowance)
        else:
            result = await self._trials.again(model, item, question, level.allowance, level.control(wording), recorded)
        if result.problem:
            era.bank.miss(index, is_final=False)
            return [result]
        right = result.calls[-1].right
        era.bank.record(index, right=right)
        reference.history.add(level, wording, right=right, is_paired=True)
        if wording is not None:
            reference.wordings.record(level, wording, right=right)
        return [result]

    async def _audit(
        self, model: Model, era: Epoch, level: BaselineLevel, wording: int | None, *, is_right: bool
    ) -> list[Result]:
        """Follow a fresh question with a repeat that scores nothing, if no trace explains the page."""
        if model.watched.change or era.bank.status == "cached" or era.audit_tokens + level.cost > self._audit_tokens:
            return []
        alike = [it for it in era.bank.items if it.family.name == level.probe and wording in (None, it.wording)]
        if not alike:
            return []
        item = self._rng.choice(alike)
        result = await self._trials.ask(model, item.family, item.level, item.question(), item.allowance)
        era.audit_tokens += result.tokens
        if not result.problem:
            model.cache.compared(self._clock(), fresh=is_right, repeat=result.calls[-1].right)
        return [result]

    def _expected(self, model: Model, level: BaselineLevel, wording: int | None) -> float:
        if self._baselines.families[level.probe].needs_tasks:
            # The same few come up for ever, so their own luck never washes out.
            return floor(level, len(model.reference.tasks))
        return model.reference.history.expected(level, wording)
