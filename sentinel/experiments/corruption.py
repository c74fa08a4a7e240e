"""Has random codes copied, several at once, to find the few replies that a server spoils or gives to another caller."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from sentinel.baseline.file import BaselineLevel
from sentinel.client.results import Result
from sentinel.core.cancel import all_of
from sentinel.core.observation import ALL, Observation
from sentinel.core.signals import CORRUPTION
from sentinel.experiments.baseline_questions import fresh_item
from sentinel.monitor.allowance import Allowance
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.leads import STRONG, Lead, Leads
from sentinel.monitor.subject import Subject
from sentinel.probes.paths import codes

_SHARE = 0.06
_TURNS_PER_INTERVAL = 4
_USUAL, _IN_DOUBT = 4, 8
"""The codes of one batch. The more are in flight together, the sooner a crossed reply holds one of them."""
_FEWEST, _QUIET = 48, 120.0
"""The codes of a closer look, and the seconds for which it answers another rule's lead."""
_NEAR = 0.6
"""A lead that grows to this gets another look, however lately it had one."""
_MANY, _ENOUGH = 0.1, 40
"""A share of the codes that are spoilt, and a number among which a crossed one would have shown."""


class Corruption(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._client = subject, subject.model, subject.client
        gap = (subject.client.settings.probes.interval or 0.0) / _TURNS_PER_INTERVAL
        self._pace, self._leads = Allowance(subject, lambda: _SHARE, gap=gap), Leads()
        self._followed: list[Lead] = []
        self._looked_at, self._looked_near = -math.inf, False
        self._observations: list[Observation] = []

    def demands(self, now: float) -> Iterator[Demand]:
        engine, name, level = self._subject.engine, self._model.name, self._model.reference.sure_codes()
        if not (level and any(it.is_on_corruption and it.judges(name) for it in engine.rules)):
            return
        cost, strengths = level.cost * _USUAL, engine.leads(name, CORRUPTION)
        self._followed = self._leads.update(strengths)
        if engine.is_firing(CORRUPTION, name, ALL):
            yield Demand(Purpose.RECOVERY, cost=cost, lead=max(strengths.values()), is_exclusive=True)
        elif self._followed or self._is_other_page_near(now):
            purpose = Purpose.SPOILT if self._followed else Purpose.ALARM
            yield Demand(purpose, cost=level.cost * _FEWEST, is_exclusive=True, holds_others=True)
        if self._subject.has_turn:
            yield Demand(Purpose.STEADY, cost=cost, due=self._pace.due, is_exclusive=True)

    def _is_other_page_near(self, now: float) -> bool:
        """Spoilt replies may be behind it. And if they are crossed, its examples would show users' text."""
        lead = self._other_lead
        self._looked_near &= lead >= STRONG
        is_due = (lead >= STRONG and now >= self._looked_at + _QUIET) or (lead >= _NEAR and not self._looked_near)
        return is_due and not self._subject.server.fallen

    @property
    def _other_lead(self) -> float:
        return max(self._subject.engine.leads(self._model.name, "accuracy_drop").values(), default=0.0)

    def next(self, demand: Demand) -> Batch:
        if (level := self._model.reference.sure_codes()) is None:
            return Batch([])
        if demand.purpose in (Purpose.SPOILT, Purpose.ALARM):
            return Batch([partial(self._look_closer, level)])
        return Batch([partial(self._ask_together, level, _USUAL)])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        if demand.purpose is Purpose.STEADY:
            self._pace.spend(results)
        observations, self._observations = self._observations, []
        return observations

    async def _look_closer(self, level: BaselineLevel) -> list[Result]:
        """While many are spoilt it goes on for a little, so that a page for crossed replies can say so."""
        results, crossings = list[Result](), self._client.caller.crossings
        while True:
            results += await self._ask_together(level, _IN_DOUBT)
            spoilt = sum(not it.value for it in self._observations)
            is_unexplained = self._client.sender.slots.load.generating and not crossings.are_recent
            goes_on = len(results) < _FEWEST or (is_unexplained and _MANY * len(results) < spoilt < _ENOUGH)
            if results[-1].problem or not goes_on:
                break
        self._looked_at, self._looked_near = self._client.clock(), self._other_lead >= _NEAR
        for lead in self._followed:
            lead.trials += len(results)
        return results

    async def _ask_together(self, level: BaselineLevel, count: int) -> list[Result]:
        """As many at once as the server has room for."""
        results = list[Result]()
        while count > 0 and not (results and results[-1].problem):
            room = self._client.sender.slots.room_for(count)
            results += chain(*await all_of(self._ask(level) for _ in range(room)))
            count -= room
        return results

    async def _ask(self, level: BaselineLevel) -> list[Result]:
        """A miss that comes again word for word is the model's own, if it is slight or the baseline had one too."""
        trials, item = self._client.trials, fresh_item(self._subject, level)
        question = item.question()
        ask = partial(trials.ask, self._model, item.family, item.level, question, item.allowance)
        results = [first := replace(await ask(), seed=item.seed)]
        if first.problem:
            return results
        call = first.calls[-1]
        is_spoilt = not call.right
        if is_spoilt and (level.right < level.trials or codes.is_near(question.expected.value, call.reply_text)):
            results.append(again := await ask())
            if again.problem:
                return results
            is_spoilt = again.calls[-1].reply_text != call.reply_text
        if first.generation == self._client.baselines.generation:
            scored = CORRUPTION, self._model.name, ALL, float(not is_spoilt), 1.0
            example = trials.failure(first) if is_spoilt else None
            self._observations.append(Observation(*scored, self._client.clock(), example=example, load=call.load))
        return results
