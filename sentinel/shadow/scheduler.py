"""Which trial comes next. It chooses families and never levels, so each series' trials stay a fair draw."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sentinel.core.observation import ALL
from sentinel.core.signals import SIGNALS

Kind = Literal["trial", "baseline", "learn"]
Leads = Mapping[tuple[str, str], float]
"""By signal and slice: how far recent trials have gone towards a change of state, from 0 to 1."""

START_LEAD = 0.08
"""A burst begins at this lead, and goes on until the lead is gone."""
_CORE, _OTHER, _BASELINE = 4.0, 1.0, 16.0
"""Routine weights. All of a model's baseline levels share one, as does learning them."""
_SWEEP, _LEAD = 1.0, 60.0
"""Burst weights."""
_UNKNOWN_COST, _LEAST_COST = 500.0, 200.0
_PATIENCE = 12
"""A lead is dropped after this many burst trials that don't move it: it needs something else, such as a sample."""


class Arm(NamedTuple):
    """One thing that can be asked of one model."""

    model: str
    family: str
    kind: Kind = "trial"
    core: bool = False


@dataclass(frozen=True, slots=True)
class Job:
    arm: Arm
    expected: int = 0
    """Tokens, charged when it starts so that other workers see them."""
    burst: bool = False
    focus: str = ""


@dataclass(slots=True)
class _Chase:
    """A lead that a burst follows."""

    signal: str
    slice: str
    lead: float
    stalls: int = 0


class _FairQueue:
    """Each arm has a clock, which its trials advance. The next trial is the one that would finish first."""

    def __init__(self) -> None:
        self._clocks: dict[Arm, float] = {}
        self._now = 0.0

    def take(self, steps: Mapping[Arm, float], *, newcomers_first: bool) -> Arm:
        # An arm that has sat out earns no credit for it.
        starts = {arm: max(self._clocks.get(arm, 0.0), self._now - step) for arm, step in steps.items()}
        fresh = [arm for arm in steps if newcomers_first and arm not in self._clocks]
        arm = fresh[0] if fresh else min(steps, key=lambda arm: starts[arm] + steps[arm])
        self._clocks |= {other: start for other, start in starts.items() if other in self._clocks}
        self._clocks[arm] = max(starts[arm], self._now) + steps[arm] if fresh else starts[arm] + steps[arm]
        self._now = self._now if fresh else self._clocks[arm]
        return arm


class Scheduler:
    def __init__(self, leads: Callable[[str], Leads]) -> None:
        self._leads = leads
        self._routine, self._burst = _FairQueue(), _FairQueue()
        self._costs: dict[Arm, float] = {}
        self._sweeps: defaultdict[str, float] = defaultdict(float)
        self._chases: dict[str, dict[tuple[str, str], _Chase]] = {}

    def sweep(self, model: str, tokens: float) -> None:
        """Start a burst over the model's baseline levels."""
        self._sweeps[model] = tokens

    def expect(self, arm: Arm, tokens: float) -> None:
        self._costs.setdefault(arm, tokens)

    def routine(self, arms: Sequence[Arm], *, cheapest: bool = False) -> Job:
        """Turns go by the root of the cost: a costly family gets more tokens than a cheap one, and fewer trials."""
        if cheapest:
            return self._job(min(arms, key=self._cost))
        levels = defaultdict[str, int](int)
        for arm in arms:
            levels[arm.model] += arm.kind == "baseline"
        steps = {}
        for arm in arms:
            weight = {"trial": _CORE if arm.core else _OTHER, "learn": _BASELINE}.get(arm.kind)
            steps[arm] = math.sqrt(max(self._cost(arm), _LEAST_COST)) / (weight or _BASELINE / levels[arm.model])
        return self._job(self._routine.take(steps, newcomers_first=True))

    def burst(self, arms: Sequence[Arm]) -> Job | None:
        """A trial for a sweep or a lead, if there is one."""
        weights = {arm: _SWEEP for arm in arms if arm.kind == "baseline" and self._sweeps[arm.model] > 0}
        followed: dict[Arm, _Chase] = {}
        for model in dict.fromkeys(arm.model for arm in arms):
            for chase in self._chases_of(model):
                feeders = [arm for arm in arms if arm.model == model and _feeds(arm, chase.signal, chase.slice)]
                for arm in feeders:
                    if (weight := _LEAD * chase.lead / len(feeders)) > weights.get(arm, 0.0):
                        weights[arm], followed[arm] = weight, chase
        if not weights:
            return None
        steps = {arm: self._cost(arm) / weight for arm, weight in weights.items()}
        arm = self._burst.take(steps, newcomers_first=False)
        self._sweeps[arm.model] -= self._cost(arm)
        if arm not in followed:
            return self._job(arm, burst=True)
        followed[arm].stalls += 1
        return self._job(arm, burst=True, focus=followed[arm].slice)

    def _job(self, arm: Arm, *, burst: bool = False, focus: str = "") -> Job:
        return Job(arm, round(self._cost(arm)), burst, focus)

    def _chases_of(self, model: str) -> list[_Chase]:
        before, now = self._chases.get(model, {}), {}
        for key, lead in self._leads(model).items():
            old = before.get(key)
            if lead >= START_LEAD or (old and lead > 0):
                now[key] = old if old and old.lead == lead else _Chase(*key, lead)
        self._chases[model] = now
        return [chase for chase in now.values() if chase.stalls < _PATIENCE]

    def finished(self, job: Job, tokens: int, trials: int) -> None:
        """A job that the endpoint couldn't serve costs nothing. It counts as costly, so that it comes round less."""
        cost = tokens / trials if tokens else 10 * _UNKNOWN_COST
        self._costs[job.arm] = (self._costs.get(job.arm, cost) + cost) / 2

    def _cost(self, arm: Arm) -> float:
        return self._costs.get(arm, _UNKNOWN_COST)


def _feeds(arm: Arm, signal: str, slice_: str) -> bool:
    if signal == "accuracy_drop":
        return arm.kind == "baseline" and slice_ in (ALL, arm.family)
    return arm.kind == "trial" and SIGNALS[signal].source == arm.family
