"""Which trial comes next. It chooses families and never levels, so each series' trials stay a fair draw."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sentinel.client.budget import Purpose
from sentinel.core.observation import ALL
from sentinel.probes.trial import Family

Kind = Literal["trial", "baseline", "learn", "bank", "fresh"]
Leads = Mapping[tuple[str, str], float]
"""By signal and slice: how far recent trials have gone towards a change of state, from 0 to 1."""

START_LEAD = 0.08
"""A burst begins at this lead, and goes on until the lead is gone."""
COSTLY, _COSTLY_LEAD = 1000, 0.12
"""A level whose questions cost more tokens than this is worth a burst only on a lead of its own, and a strong one."""
_CORE, _OTHER, _BASELINE = 4.0, 1.0, 16.0
"""Routine weights. All of a model's baseline levels share one, as does learning them."""
_SWEEP, _LEAD, _PAGE = 1.0, 60.0, 600.0
"""Burst weights. The last is for the bank, and for a lead against a recorded baseline."""
_LENDING, _LENDING_SLACK = 0.5, 5000
"""For each token of other routine turns, samples' own turns may spend so many, and save up so many."""
_LEAST_FRESH_COST = 40.0
_UNKNOWN_COST, _LEAST_COST = 500.0, 200.0
_PATIENCE = 12
"""A lead is dropped after this many burst trials that don't move it: it needs something else, such as a sample."""


@dataclass(eq=False, slots=True)
class Arm:
    """One thing that can be asked of one model."""

    kind: Kind
    family: Family | None
    """None for the kinds that pick their own."""
    measured: float | None = None
    clocks: dict[str, float] = field(default_factory=dict)
    """Its place in each queue, once it has had a turn there."""

    @property
    def cost(self) -> float:
        return _UNKNOWN_COST if self.measured is None else self.measured

    @property
    def is_path(self) -> bool:
        return self.family is not None and self.family.path is not None

    def ran(self, tokens: int, trials: int) -> None:
        """A job that the endpoint couldn't serve costs nothing. It counts as costly, so that it comes round less."""
        cost = tokens / trials if tokens else 10 * _UNKNOWN_COST
        self.measured = cost if self.measured is None else (self.measured + cost) / 2

    def feeds(self, signal: str, slice_: str) -> bool:
        if self.family is None:
            return False
        if self.kind == "baseline":
            return signal == "accuracy_drop" and (slice_ == self.family.name or (slice_ == ALL and not self.is_path))
        return signal in self.family.signals and (slice_ == self.family.name or not self.is_path)


@dataclass(slots=True)
class _Chase:
    """A lead that a burst follows."""

    signal: str
    slice: str
    lead: float
    stalls: int = 0


class Agenda:
    """One model's part of the schedule."""

    def __init__(self) -> None:
        self.arms: list[Arm] = []
        """What can be asked now."""
        self.paths: list[Family] = []
        """The paths among them, which have a round of their own."""
        self.sweep = 0.0
        """The tokens that a burst over the baseline's levels has yet to spend."""
        self.fresh: Arm | None = None
        """Against a recorded baseline, it takes the levels' routine turns, and asks a little of each."""
        self.bank: Arm | None = None
        """Set while the bank is being asked, which only bursts do."""
        self.is_cached = False
        self.spare: Arm | None = None
        """What to ask when bursts have tokens to spare: it learns a baseline, or firms up a thin level."""
        self.witness = ""
        """The family that is to show a recovery of them all, if one is."""
        self._known: dict[tuple[Kind, str], Arm] = {}
        self._chases: dict[tuple[str, str], _Chase] = {}

    def arm(self, kind: Kind, family: Family | None = None, cost: float | None = None) -> Arm:
        key = kind, family.name if family else ""
        if key not in self._known:
            self._known[key] = Arm(kind, family, cost)
        return self._known[key]

    @property
    def levels(self) -> list[Arm]:
        return [arm for arm in self.arms if arm.kind == "baseline" and not arm.is_path]

    def has(self, arm: Arm) -> bool:
        return arm in (self.fresh, self.bank) or arm in self.arms

    def recheck(self, signal: str, slice_: str) -> Arm | None:
        """The cheapest that feeds this series. Any answer shows sight."""
        feeders = (arm for arm in self.arms if arm.feeds(signal, slice_) or signal == "probe_errors")
        witness = self.witness if signal == "accuracy_drop" else ""
        return min(feeders, key=lambda arm: (not arm.feeds(signal, witness), arm.cost), default=None)

    def chases(self, leads: Leads) -> list[_Chase]:
        before, self._chases = self._chases, {}
        for key, lead in leads.items():
            old = before.get(key)
            if lead >= START_LEAD or (old and lead > 0):
                self._chases[key] = old if old and old.lead == lead else _Chase(*key, lead)
        return [chase for chase in self._chases.values() if chase.stalls < _PATIENCE]


@dataclass(frozen=True, slots=True)
class Job:
    arm: Arm
    purpose: Purpose = "routine"
    focus: str = ""


class Schedule:
    """A fair queue for each purpose. Trials advance their arm's clock, and the one that would finish first is next."""

    def __init__(self) -> None:
        self._now = {"routine": 0.0, "burst": 0.0, "recheck": 0.0, "fresh": 0.0, "lent": 0.0}
        self._lent = 0.0
        """The tokens that samples' own turns have spent beyond their share."""

    def routine(self, agendas: Sequence[Agenda], *, cheapest: bool = False) -> Job:
        """Turns go by the root of the cost: a costly family gets more tokens than a cheap one, and fewer trials."""
        steps = {}
        for agenda in agendas:
            arms = [arm for arm in agenda.arms if not arm.is_path] or agenda.arms
            if agenda.fresh and not cheapest:
                arms = [*(arm for arm in arms if arm.kind != "baseline"), agenda.fresh]
            sharing = Counter(arm.kind for arm in arms)
            for arm in arms:
                own = _CORE if arm.family and arm.family.core else _OTHER
                weight = own if arm.kind == "trial" else _BASELINE / sharing[arm.kind]
                steps[arm] = math.sqrt(max(arm.cost, _LEAST_COST)) / weight
        arm = min(steps, key=lambda arm: arm.cost) if cheapest else self._take("routine", steps)
        self._lent = max(self._lent - _LENDING * max(arm.cost, _LEAST_COST), -_LENDING_SLACK)
        return Job(arm)

    def lend(self, agenda: Agenda, waiting: int) -> Job | None:
        """A turn for a family that can use a sample's text. When several are `waiting`, it is the cheapest one's."""
        steps = {arm: arm.cost for arm in agenda.arms if arm.kind == "trial" and arm.family and arm.family.borrows_text}
        if not (waiting and steps) or self._lent > 0:
            return None
        arm = self._take("lent", steps) if waiting == 1 else min(steps, key=steps.__getitem__)
        self._lent += arm.cost
        return Job(arm)

    def burst(self, leads: Mapping[Agenda, Leads], *, pages_only: bool = False) -> Job | None:
        """A trial for the bank, a sweep or a lead, if there is one."""
        weights = {arm: _SWEEP for each in leads if each.sweep > 0 for arm in each.levels}
        weights = {} if pages_only else weights | {each.bank: _PAGE for each in leads if each.bank}
        followed: dict[Arm, _Chase] = {}
        for agenda, its_leads in leads.items():
            for chase in agenda.chases(its_leads):
                feeders = [arm for arm in agenda.arms if arm.feeds(chase.signal, chase.slice)]
                is_page = agenda.fresh and chase.signal == "accuracy_drop"
                if is_page and (chase.slice == ALL or chase.lead < _COSTLY_LEAD):
                    feeders = [arm for arm in feeders if arm.cost <= COSTLY]
                most = _PAGE if is_page else _LEAD
                for arm in feeders if is_page or not pages_only else ():
                    if (weight := most * chase.lead / len(feeders)) > weights.get(arm, 0.0):
                        weights[arm], followed[arm] = weight, chase
        if not weights:
            return None
        arm = self._take("burst", {arm: arm.cost / weight for arm, weight in weights.items()})
        next(agenda for agenda in leads if agenda.has(arm)).sweep -= arm.cost
        if arm not in followed:
            return Job(arm, "burst")
        followed[arm].stalls += 1
        return Job(arm, "burst", focus=followed[arm].slice)

    def fresh(self, agenda: Agenda) -> Arm:
        """The level for the next fresh question. Each gets about the same tokens."""
        return self._take("fresh", {arm: max(arm.cost, _LEAST_FRESH_COST) for arm in agenda.levels})

    def recheck(self, leads: Mapping[Agenda, Leads]) -> Job | None:
        """A trial that could help one of these alerts to resolve."""
        steps = {
            arm: arm.cost / (START_LEAD + lead)
            for agenda, its_leads in leads.items()
            for key, lead in its_leads.items()
            if (arm := agenda.recheck(*key))
        }
        return Job(self._take("recheck", steps), "recheck") if steps else None

    def _take(self, queue: str, steps: Mapping[Arm, float]) -> Arm:
        now = self._now[queue]
        # An arm that has sat out earns no credit for it.
        starts = {arm: max(arm.clocks.get(queue, 0.0), now - step) for arm, step in steps.items()}
        newcomers = [arm for arm in steps if queue not in arm.clocks]
        for arm in steps.keys() - newcomers:
            arm.clocks[queue] = starts[arm]
        if newcomers and queue == "routine":
            arm = newcomers[0]
            arm.clocks[queue] = max(starts[arm], now) + steps[arm]
        else:
            arm = min(steps, key=lambda arm: starts[arm] + steps[arm])
            self._now[queue] = arm.clocks[queue] = starts[arm] + steps[arm]
        return arm
