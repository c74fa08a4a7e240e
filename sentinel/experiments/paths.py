"""Asks each model's paths in turn, and at once those on which live replies or a probe have gone bad."""

import math

from sentinel.alerting.engine import Engine
from sentinel.baseline.file import BaselineLevel
from sentinel.client.budget import HOUR, Pace
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.client.trials import Trials
from sentinel.core.live import Inspection
from sentinel.core.observation import Clock
from sentinel.core.settings import Settings
from sentinel.core.signals import SIGNALS
from sentinel.experiments.examiner import Examiner
from sentinel.experiments.path_rotation import SHARE, Turn
from sentinel.probes.trial import Family

_TURNS_PER_INTERVAL = 8
"""The most, however large the budget."""
_MAX_READ = 1500
"""About what the longest path's prompt reserves."""
_SURE = 0.9
"""On a path that the baseline had right so often, one failure is worth more questions."""


class PathWatch:
    def __init__(self, settings: Settings, trials: Trials, examiner: Examiner, engine: Engine, clock: Clock) -> None:
        self._trials, self._examiner, self._engine, self._clock = trials, examiner, engine, clock
        self._interval, self._rate = settings.probes.interval, SHARE * max(settings.tokens_per_hour, 1) / HOUR

    def offer(self, model: Model, inspection: Inspection) -> bool:
        """Take note of a live request, and return whether there is something to ask at once."""
        model.round.saw(inspection.paths)
        for seen in inspection.observations:
            if seen.example and SIGNALS[seen.signal].kind == "rate" and self._engine.is_over(*seen[:3]):
                return model.round.alarm(inspection.paths, self._clock(), "live")
        return False

    def wait(self, model: Model) -> float:
        """Seconds until the model's next turn. With no timer, only a sample brings one."""
        if model.failing or not model.agenda.paths or (self._interval is None and not model.samples):
            return math.inf
        return max(model.round.due - self._clock(), 0.0)

    async def ask(self, model: Model, pace: Pace, models: int) -> bool:
        """Return whether a question was due. The paths' share of the budget is for so many `models`."""
        paths, began = model.agenda.paths, self._clock()
        turn = None if model.failing else model.round.alarmed(paths)
        # A question that waited for room would hold up all others.
        if (turn is None and self.wait(model)) or not pace.path_has_room(_most_cost(model)):
            return False
        if turn:
            pace.charge(await self._take(model, turn), "burst")
            return True
        model.round.due, tokens = math.inf, 0
        try:
            tokens = await self._take(model, model.round.next(paths))
        finally:
            # On a slow server it is time that other trials run short of, and not tokens.
            now, soonest = self._clock(), (self._interval or 0.0) / _TURNS_PER_INTERVAL
            model.round.due = max(began + max(models * tokens / self._rate, soonest), now + models * (now - began))
        pace.charge(tokens, "routine")
        return True

    async def _take(self, model: Model, turn: Turn) -> int:
        level, is_evidence = model.reference.level(turn.path.name), False
        if level is None:
            results = [await self._trials.probe(model, turn.path)]
        else:
            results = await self._examiner.ask(model, level, is_routine=True)
            is_evidence = _has_failed(results) and not model.has_fallen(level.probe)
            if is_evidence and turn.reason != "alarm":
                results += await self._follow_up(model, turn.path, level)
        tokens = sum(result.tokens for result in results)
        model.round.spent(turn, tokens, is_evidence=is_evidence)
        return tokens

    async def _follow_up(self, model: Model, family: Family, level: BaselineLevel) -> list[Result]:
        """Find the simplest path that fails too, so that it is the one that a page names."""
        assert family.path is not None
        results: list[Result] = []
        for base in filter(None, map(model.reference.level, family.path.bases)):
            results += (asked := await self._examiner.ask(model, base, is_routine=True))
            if _has_failed(asked):
                level = base
                break
        if level.accuracy >= _SURE and not model.has_fallen(level.probe):
            model.round.alarm([level.probe], self._clock(), "probe")
        return results


def _most_cost(model: Model) -> int:
    allowances = (level.allowance for level in model.reference.levels() if level.is_path)
    return _MAX_READ + max((model.capabilities.spare, *allowances))


def _has_failed(results: list[Result]) -> bool:
    return not (results[0].problem or results[0].calls[-1].right)
