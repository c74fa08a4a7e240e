"""Asks fresh questions at the baseline's levels for as long as Sentinel runs. They find what no change announces."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from sentinel.baseline.comparison import COSTLY
from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.level_search import CHEAP_TRIAL
from sentinel.client.results import Result
from sentinel.core.observation import ALL, Observation
from sentinel.experiments.baseline_questions import ask_compared, ask_fresh, fresh_item
from sentinel.monitor.allowance import Allowance
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.fair_queue import FairQueue
from sentinel.monitor.leads import START, STRONG, Lead, Leads
from sentinel.monitor.subject import Subject
from sentinel.stats.peaks import LOADS

_DROP = "accuracy_drop"
_BATCH, _BATCH_TOKENS = 16, 800
"""A question is far cheaper than a family's trial, so a routine turn asks up to so many, in about so many tokens."""
_ROUTINE_WEIGHT, _LEAD_WEIGHT = 16 / math.sqrt(200), 600
_MIN_COST, _AT_ONCE = 40.0, 4
_HEARTBEAT, _HEARTBEAT_SHARE = 8, 0.005
"""Enough to show a collapse, if that share of the budget allows."""
_BUSY_SHARE, _BUSY_TURNS = 0.1, 4
"""On a busy server the cheapest level has this share of the budget, in at most so many turns an interval."""
_COSTLY_LEAD = 0.12
"""A costly level is worth a burst from this strength on."""
_FIRM, _FIRM_IF_COSTLY = 300, 150
"""Spare tokens bring each level up to so many trials."""
_FIRMING_SHARE = 0.1
"""Of the budget, what that takes on a pod whose twin has proved their revision."""
_AUDIT_SHARE = 0.05
"""Of an hour's budget: what may go on repeats during a page, to see whether a cache answers them."""


class Fresh(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._server, self._budget = (
            subject,
            subject.model,
            subject.server,
            subject.client.budget,
        )
        self._family = subject.client.baselines.family
        self._leads, self._followed = Leads(), dict[str, Lead]()
        gap = (subject.client.settings.probes.interval or 0.0) / _BUSY_TURNS
        self._busy, self._slots = Allowance(subject, lambda: _BUSY_SHARE, gap=gap), subject.client.sender.slots
        self._firming = Allowance(subject, lambda: _FIRMING_SHARE)
        self._queue, self._planned = FairQueue[str](), list[BaselineLevel]()
        self._rng, self._audit_tokens = Random(subject.client.settings.probes.seed), 0

    def demands(self, now: float) -> Iterator[Demand]:
        levels = self._model.reference.levels()
        if not levels:
            return
        pooled = [level for level in levels if not level.is_path]
        strengths = {slice_: it for (_, slice_), it in self._subject.engine.leads(self._model.name, _DROP).items()}
        if pooled:
            self._plan(pooled)
            yield Demand(Purpose.ROUTINE, cost=sum(level.cost for level in self._planned), weight=_ROUTINE_WEIGHT)
            cheapest = min(pooled, key=lambda level: level.cost)
            cost = cheapest.cost * self._heartbeats(cheapest)
            yield Demand(Purpose.HEARTBEAT, cheapest.probe, cost)
            if self._is_busy and self._subject.has_turn and not self._server.fallen:
                yield Demand(Purpose.STEADY, cheapest.probe, cost, due=self._busy.due, is_exclusive=True)
        focused = self._focused(strengths, pooled)
        yield from self._bursts(focused, levels)
        for level, lead in self._witnesses(strengths, focused, levels):
            yield Demand(Purpose.RECOVERY, level.probe, level.cost, (START + lead) / max(level.cost, 1), lead=lead)
        if thin := self._thinnest(pooled):
            # Forty pods of one revision would each spend the same burst on the same doubt.
            due = self._firming.due if self._server.has_inherited else 0.0
            yield Demand(Purpose.SPARE, thin.probe, thin.cost, due=due, is_exclusive=bool(due))

    def next(self, demand: Demand) -> Batch:
        """A routine question is fresh even during a comparison, so that a cache can't hide a fall."""
        if demand.purpose is Purpose.ROUTINE:
            levels, self._planned = self._planned, []
            return Batch([partial(self._ask, level) for level in levels])
        if (level := self._model.reference.level(str(demand.job))) is None:
            return Batch([])
        if demand.purpose in (Purpose.HEARTBEAT, Purpose.STEADY):
            return Batch([partial(self._ask, level)] * self._heartbeats(level))
        count = 1
        if demand.purpose in (Purpose.PROOF, Purpose.SUSPICION):
            count = self._slots.room_for(_AT_ONCE) if self._is_busy and level.cost <= CHEAP_TRIAL else 1
            self._followed[level.probe].trials += count
        return Batch([partial(self._ask, level, may_pair=True)] * count, at_once=True)

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        if demand.purpose is Purpose.STEADY:
            self._busy.spend(results)
        elif demand.purpose is Purpose.SPARE:
            self._firming.spend(results)
        return ()

    @property
    def _is_busy(self) -> bool:
        """A fault of the peaks shows only in the questions that are asked during them."""
        return self._slots.load.generating >= LOADS[0]

    def _plan(self, pooled: Sequence[BaselineLevel]) -> None:
        """The next routine batch. Each level gets about the same tokens, if the hour has room for its questions."""
        if self._planned and all(any(it is level for level in pooled) for it in self._planned):
            return
        self._planned, by_name = [], {level.probe: level for level in pooled}
        while len(self._planned) < _BATCH and sum(level.cost for level in self._planned) < _BATCH_TOKENS:
            level = by_name[self._queue.take({it.probe: max(it.cost, _MIN_COST) for it in pooled})]
            has_room = self._budget.has_room(round(2 * level.cost)) and not (
                self._server.fallen and level.cost > COSTLY
            )
            self._planned.append(level if has_room else min(pooled, key=lambda it: it.cost))

    def _heartbeats(self, level: BaselineLevel) -> int:
        return min(math.ceil(_HEARTBEAT_SHARE * self._budget.limit / max(level.cost, 1)), _HEARTBEAT)

    def _focused(self, strengths: dict[str, float], pooled: Sequence[BaselineLevel]) -> dict[str, float]:
        """The leads, less the pool's if one family explains it, and a path's if a simpler path does."""
        focused, server = dict(strengths), self._server
        if 2 * max((strengths.get(level.probe, 0.0) for level in pooled), default=0.0) > strengths.get(ALL, 0.0):
            focused[ALL] = 0.0
        for name, strength in strengths.items():
            if strength and self._model.reference.level(name) and not server.has_fallen(name):
                simpler = (1.0 if server.has_fallen(it) else focused.get(it, 0.0) for it in server.simpler_than(name))
                focused[name] = 0.0 if 2 * max(simpler, default=0.0) > strength else strength
        return focused

    def _bursts(self, strengths: dict[str, float], levels: Sequence[BaselineLevel]) -> Iterator[Demand]:
        best: dict[str, Demand] = {}
        for lead in self._leads.update({(_DROP, slice_): it for slice_, it in strengths.items()}):
            feeding = [it for it in levels if it.probe == lead.slice or (lead.slice == ALL and not it.is_path)]
            if lead.slice == ALL or lead.strength < _COSTLY_LEAD:
                feeding = [level for level in feeding if level.cost <= COSTLY]
            purpose = Purpose.PROOF if lead.strength >= STRONG and not self._server.fallen else Purpose.SUSPICION
            for level in feeding:
                weight = _LEAD_WEIGHT * lead.strength / len(feeding) / max(level.cost, 1)
                if level.probe not in best or weight > best[level.probe].weight:
                    best[level.probe], self._followed[level.probe] = (
                        Demand(purpose, level.probe, level.cost, weight),
                        lead,
                    )
        yield from best.values()

    def _witnesses(
        self, strengths: dict[str, float], focused: dict[str, float], levels: Sequence[BaselineLevel]
    ) -> Iterator[tuple[BaselineLevel, float]]:
        """The levels that could show a page to be over: the simplest paths, and one family. A comparison follows."""
        paging = {slice_ for signal, slice_ in self._subject.engine.urgent(self._model.name) if signal == _DROP}
        if not paging:
            return
        own = [level for level in levels if level.probe in paging]
        for level in own:
            if level.is_path and paging.isdisjoint(self._server.simpler_than(level.probe)):
                yield level, focused[level.probe]
        if families := [level for level in own if not level.is_path]:
            cheapest = min(families, key=lambda level: level.cost)
            yield cheapest, focused[cheapest.probe]
        elif ALL in paging and (pooled := [level for level in levels if not level.is_path]):
            # A sound family would resolve the pool's alert, so ask the one that looks worst.
            yield max(pooled, key=lambda level: strengths.get(level.probe, 0.0)), focused[ALL]

    def _thinnest(self, pooled: Sequence[BaselineLevel]) -> BaselineLevel | None:
        """The level whose accuracy is least surely known, if one needs more trials. Costly ones come last."""
        known = self._model.reference.history.known
        if self._subject.client.settings.probes.interval is None or self._server.fallen:
            return None
        thin = [
            it
            for it in pooled
            if known(it) < (_FIRM_IF_COSTLY if it.cost > COSTLY else _FIRM)
            if not (self._family(it.probe).needs_tasks or (it.probe, it.level) in self._model.problems)
        ]
        if not thin or self._server.is_comparing:
            return None
        return min(thin, key=lambda level: (level.cost > COSTLY, known(level)))

    async def _ask(self, level: BaselineLevel, *, may_pair: bool = False) -> list[Result]:
        """While the comparison has questions left, one of those is better evidence."""
        subject, epoch, item = self._subject, self._server.epoch, fresh_item(self._subject, level)
        comparison = epoch.comparison if epoch and may_pair and not (epoch.is_repeat or self._server.fallen) else None
        if epoch and comparison and (index := comparison.next_of(level.probe, item.wording)) is not None:
            return await ask_compared(subject, epoch, index)
        result = await ask_fresh(subject, level, item)
        return [result, *await self._audit(level, item.wording, result)]

    async def _audit(self, level: BaselineLevel, wording: int | None, fresh: Result) -> list[Result]:
        """If no change explains a page, follow a fresh question with a repeat that scores nothing."""
        server, client, epoch = self._server, self._subject.client, self._server.epoch
        if not server.fallen:
            self._audit_tokens = 0
        if not (server.fallen and epoch) or server.change or fresh.problem or fresh.task:
            return []
        alike = [
            it for it in epoch.items if it.digest and it.family.name == level.probe and wording in (None, it.wording)
        ]
        if not alike or self._audit_tokens + level.cost > _AUDIT_SHARE * self._budget.limit:
            return []
        item = replace(self._rng.choice(alike), digest="")
        result = await client.trials.ask(self._model, item.family, item.level, item.question(), item.allowance)
        self._audit_tokens += result.tokens
        if not result.problem:
            self._model.cache.compared(client.clock(), fresh=fresh.calls[-1].right, repeat=result.calls[-1].right)
        return [result]
