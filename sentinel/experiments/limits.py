"""Finds the limits that the baseline lacks, with spare tokens, and again once a changed server is here to stay."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from sentinel.client.budget import HOUR
from sentinel.client.results import Result
from sentinel.core.observation import Observation
from sentinel.experiments.climbing import Climb, sizes_for
from sentinel.experiments.listed import Step
from sentinel.monitor.allowance import Allowance
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject
from sentinel.probes.axes import AXES, Axis

_HOURS, _HOURS_IF_LONG = 0.25, 2.0
"""The most that one axis may take, in hours of the budget."""
_SHARE, _ADVANCE = 0.15, 0.1
"""Of the budget, for a limit that no level waits for. Bursts that prove an alert draw on the same spare tokens."""
_WEIGHT, _MIN_COST, _BATCH = 16, 200, 4
_REVIEW, _RETRY = 5.0, 6 * HOUR
_OUTGROWN = 0.05


class Limits(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._client = subject, subject.model, subject.client
        self._axes = [it for it in AXES.values() if it.family.name in self._client.baselines.families]
        self._climb: Climb | None = None
        self._began_in: object = None
        self._pace = Allowance(subject, lambda: _SHARE, advance=_ADVANCE)
        self._twins_pace = Allowance(subject, lambda: _SHARE)
        self._reviewed, self._ended = -math.inf, dict[str, float]()

    def demands(self, now: float) -> Iterator[Demand]:
        server, awaited = self._subject.server, self._model.reference.awaited
        if server.is_in_doubt or server.accepted is not self._began_in:
            self._climb, self._began_in = None, server.accepted
        # A pod that learns nothing has no use for limits until there is traffic to set against them.
        is_wanted = self._model.answers and (self._client.baselines.learn or self._model.has_traffic)
        if server.is_in_doubt or not (awaited or is_wanted):
            return
        if awaited and not (self._climb and self._climb.axis is awaited):
            self._climb = self._begin(awaited)
        elif self._climb is None and now >= self._reviewed + _REVIEW:
            self._reviewed, wanted = now, (it for it in self._axes if self._wants(it, now))
            self._climb = next(map(self._begin, wanted), None)
        if (climb := self._climb) and climb.is_done:
            self._end(climb)
        elif climb and climb.upcoming:
            cost = sum(map(climb.search.cost_of, climb.upcoming[:_BATCH]))
            if awaited:
                weight = _WEIGHT / math.sqrt(max(cost, _MIN_COST))
                yield Demand(Purpose.ROUTINE, cost=cost, weight=weight, is_exclusive=True)
            if self._client.settings.probes.interval is not None and not server.is_comparing:
                pace = self._twins_pace if server.has_inherited else self._pace
                purpose, due = (Purpose.LEARNING, 0.0) if awaited else (Purpose.SPARE, pace.due)
                yield Demand(purpose, cost=cost, due=due, is_exclusive=True)

    def next(self, demand: Demand) -> Batch:
        steps = self._climb.steps(_BATCH) if self._climb else []
        return Batch([partial(_take, step) for step in steps])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        if demand.purpose is Purpose.SPARE:
            self._pace.spend(results)
            self._twins_pace.spend(results)
        if climb := self._climb:
            climb.abandon()
            if climb.is_done and not self._subject.server.is_in_doubt:
                self._end(climb)
        return ()

    def _begin(self, axis: Axis) -> Climb:
        hours = _HOURS_IF_LONG if axis.family.needs_long_prompts else _HOURS
        return Climb(self._client, self._model, axis, hours * self._client.budget.limit)

    def _end(self, climb: Climb) -> None:
        self._climb, self._reviewed, self._ended[climb.axis.name] = None, -math.inf, self._client.clock()
        self._model.reference.keep_limit(climb.axis, climb.limit, is_baselines=not self._subject.server.accepted_change)

    def _wants(self, axis: Axis, now: float) -> bool:
        reference = self._model.reference
        limit = reference.limits().get(axis.name)
        if limit is None or (self._subject.server.accepted_change and axis.name not in reference.own_limits):
            return True
        if limit.fails_at or now < self._ended.get(axis.name, -math.inf) + _RETRY:
            return False
        # A limit of "at least" says nothing of the traffic that is larger.
        tried = max((it.size for it in limit.curve), default=0)
        is_outgrown = self._model.live_sizes.share_over(axis.name, tried) > _OUTGROWN or not limit.is_known
        return is_outgrown and max(sizes_for(self._client, self._model, axis), default=0) > tried


async def _take(step: Step) -> Result:
    step.take(result := await step.ask())
    return result
