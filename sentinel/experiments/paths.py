"""Asks each path in turn, and at once those on which live replies or a probe have gone bad."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from sentinel.baseline.file import BaselineLevel
from sentinel.client.results import Result
from sentinel.core.live import Inspection
from sentinel.core.observation import Observation
from sentinel.core.shape import Shape
from sentinel.core.signals import SIGNALS
from sentinel.experiments.baseline_questions import ask_fresh
from sentinel.experiments.path_rotation import PathRotation, Turn
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject
from sentinel.probes.trial import Family

_SHARE = 0.2
"""Of the budget, for all models together."""
_TURNS_PER_INTERVAL = 8
"""The most, however large the budget."""
_COST, _COSTLY = 200, 1500
"""Of a path that no baseline has measured."""
_SURE = 0.9
"""On a path that the baseline had right so often, one failure is worth more questions."""


class Paths(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._client, self._clock = (
            subject,
            subject.model,
            subject.client,
            subject.client.clock,
        )
        self._paths, self._rotation = (
            [it for it in self._client.families if it.path and not it.is_shaped],
            PathRotation(),
        )
        self._taken = lru_cache(maxsize=256)(self._paths_of)
        self._turn: Turn | None = None
        """The rotation's next, once it has been drawn."""
        self._due = self._began = 0.0
        subject.on_traffic.append(self._saw)

    def _paths_of(self, shape: Shape | None) -> list[str]:
        """A code's path is about load, and is no way that some requests take."""
        ways = (it for it in self._paths if it.path and not it.path.has_code)
        return [it.name for it in ways if shape and it.path and shape.contains(it.path.shape)]

    def _saw(self, inspection: Inspection) -> bool:
        taken = self._taken(inspection.shape)
        self._rotation.saw(taken)
        for seen in inspection.observations:
            if seen.example and SIGNALS[seen.signal].kind == "rate" and self._subject.engine.is_over(*seen[:3]):
                return self._rotation.alarm(taken, self._clock(), "live")
        return False

    def demands(self, now: float) -> Iterator[Demand]:
        paths = [it for it in self._paths if not (it.path and it.path.needs_samples) or self._model.has_settings]
        if alarmed := self._rotation.alarmed(paths):
            yield Demand(Purpose.ALARM, alarmed, self._cost(alarmed.path))
        if paths and self._subject.has_turn:
            if now >= self._due and self._turn is None:
                self._turn = self._rotation.next(paths)
            cost = self._cost(self._turn.path) if self._turn else 0.0
            yield Demand(Purpose.PATHS, cost=cost, due=self._due, is_exclusive=True)

    def next(self, demand: Demand) -> Batch:
        turn = demand.job if isinstance(demand.job, Turn) else self._turn
        if demand.purpose is Purpose.PATHS:
            self._turn, self._began = None, self._clock()
        return Batch([partial(self._take, turn)] if turn else [])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        if demand.purpose is Purpose.PATHS:
            peers, now, began = self._subject.peers, self._clock(), self._began
            paid = self._client.budget.seconds_to_earn(peers * sum(result.tokens for result in results), _SHARE)
            soonest = (self._client.settings.probes.interval or 0.0) / _TURNS_PER_INTERVAL
            # On a slow server it is time that other trials run short of, and not tokens.
            self._due = max(began + max(paid, soonest), now + peers * (now - began))
        return ()

    def _cost(self, family: Family) -> float:
        level = self._model.reference.level(family.name)
        return level.cost if level else _COSTLY if family.path and family.path.is_costly else _COST

    async def _take(self, turn: Turn) -> list[Result]:
        level, is_evidence = self._model.reference.level(turn.path.name), False
        if level is None:
            results = [await self._client.trials.probe(self._model, turn.path)]
        else:
            results = [await ask_fresh(self._subject, level)]
            is_evidence = _has_failed(results[0]) and not self._subject.server.has_fallen(level.probe)
            if is_evidence and turn.reason != "alarm":
                results += await self._follow_up(turn.path, level)
        self._rotation.spent(turn, sum(result.tokens for result in results), is_evidence=is_evidence)
        return results

    async def _follow_up(self, family: Family, level: BaselineLevel) -> list[Result]:
        """Find the simplest path that fails too, so that it is the one that a page names."""
        assert family.path is not None
        results: list[Result] = []
        for base in filter(None, map(self._model.reference.level, family.path.bases)):
            results.append(await ask_fresh(self._subject, base))
            if _has_failed(results[-1]):
                level = base
                break
        if level.accuracy >= _SURE and not self._subject.server.has_fallen(level.probe):
            self._rotation.alarm([level.probe], self._clock(), "probe")
        return results


def _has_failed(result: Result) -> bool:
    return not (result.problem or result.calls[-1].right)
