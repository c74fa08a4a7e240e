"""Probes in the traffic's own shapes, and in the baseline's in turn.

A shape that the baseline has is asked against that, and can page. Any other is on trial: it joins the baseline once
it has worked often enough on a server that is not in doubt, and until then it can only warn.
"""

import math
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import partial

from sentinel.baseline.comparison import COSTLY
from sentinel.baseline.level_search import LevelSearch
from sentinel.client.budget import HOUR
from sentinel.client.results import Result
from sentinel.core.live import Inspection
from sentinel.core.observation import Observation
from sentinel.core.shape import ARGUMENTS, Shape
from sentinel.core.signals import SIGNALS
from sentinel.experiments.baseline_questions import ask_fresh
from sentinel.experiments.learning import ask_level
from sentinel.monitor.allowance import Allowance
from sentinel.monitor.coverage import TrafficCoverage, as_probed
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.fair_queue import FairQueue
from sentinel.monitor.subject import Subject
from sentinel.probes.lookup import is_learnt
from sentinel.probes.shapes import from_traffic
from sentinel.traffic.shapes import kinds

MAX_LEARNT = 16
"""Shapes from the traffic that join one model's baseline. The one that the traffic has lacked longest gives way."""
_MAX_ON_TRIAL, _COMMONEST, _UNCOVERED, _RARE = 24, 8, 4, 0.02
_FOLLOWING, _FOLLOWING_EARNED, _TRIALS = 0.27, 0.45, 0.12
"""Shares of the budget for costly shapes. The second is of the part that the traffic's tokens have earned."""
_LITTLE = 0.05
"""The share of each other job. Cheap shapes have jobs of their own, or they would wait behind the costly ones."""
_REVIEW, _GAP, _QUIET = 5.0, 15.0, 300.0
_MAX_MISSES = 30
"""In a row. A rule that hasn't fired by then is not worth more."""
_OWED_TRIES = 3
"""After so many misses, it is the search for a page that asks."""
_SIGNAL, _NO_FAULT = "shape_accuracy", ("reply_truncated", "reply_arithmetic_errors")


class _Job(Enum):
    """Each is paced by itself, which bounds what callers can make Sentinel spend."""

    ALARM = auto()
    TRAFFIC = auto()
    COSTLY_TRAFFIC = auto()
    IN_TURN = auto()
    TRIAL = auto()
    COSTLY_TRIAL = auto()
    OWED = auto()


class Shapes(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._server, self._client = subject, subject.model, subject.server, subject.client
        self._reference, self._clock = subject.model.reference, subject.client.clock
        self._wanted, self._uncovered = dict[str, float](), set[str]()
        """By family: the share of the traffic that each stands for, and those that would close a gap in coverage."""
        self._searches, self._barred = dict[str, LevelSearch](), dict[str, float]()
        """Of the shapes on trial, and until when one that failed its trial may not join."""
        known = (it.slice for it in subject.engine.series() if it.model == self._model.name and is_learnt(it.slice))
        self._seen = dict.fromkeys(known, self._clock())
        """When the traffic last had each."""
        self._queues = {job: FairQueue[str]() for job in (_Job.TRAFFIC, _Job.COSTLY_TRAFFIC, _Job.IN_TURN)}
        self._paces = {
            _Job.ALARM: Allowance(subject, lambda: _LITTLE, advance=_LITTLE),
            _Job.TRAFFIC: Allowance(subject, lambda: _LITTLE, gap=_GAP),
            _Job.COSTLY_TRAFFIC: Allowance(subject, self._following_share, gap=_GAP),
            _Job.IN_TURN: Allowance(subject, lambda: _LITTLE, gap=_GAP),
            _Job.TRIAL: Allowance(subject, lambda: _LITTLE, advance=4 * _LITTLE),
            _Job.COSTLY_TRIAL: Allowance(subject, lambda: _TRIALS, advance=2.5 * _TRIALS),
        }
        self._paces[_Job.IN_TURN].spend(())
        self._reviewed, self._alarmed, self._alarms = -math.inf, dict[Shape, float](), dict[str, None]()
        self._observations: list[Observation] = []
        subject.on_traffic.append(self._saw)

    def demands(self, now: float) -> Iterator[Demand]:
        if now >= self._reviewed + _REVIEW:
            self._review(now)
        for name in self._alarms:
            yield Demand(
                Purpose.ALARM, (_Job.ALARM, name), self._cost(name), due=self._paces[_Job.ALARM].due, is_exclusive=True
            )
        if self._subject.has_turn and not self._model.failing:
            for job, queue in self._queues.items():
                due = self._paces[job].due if self._wanted or job is _Job.IN_TURN else math.inf
                if due > now:
                    yield Demand(Purpose.PATHS, (job, ""), due=due)
                elif steps := self._steps(job):
                    yield Demand(Purpose.PATHS, (job, name := queue.peek(steps)), self._cost(name), is_exclusive=True)
            yield from self._trials(now)

    def next(self, demand: Demand) -> Batch:
        assert isinstance(demand.job, tuple)
        job, name = demand.job
        self._alarms.pop(name, None)
        if name and job in self._queues:
            self._queues[job].take(self._steps(job))
        return Batch([partial(self._ask, name)] if name else [])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        assert isinstance(demand.job, tuple)
        name, engine = demand.job[1], self._subject.engine
        if any(it.error for it in results) and not engine.is_firing("probe_errors", self._model.name, name):
            self._alarms[name] = None
        if pace := self._paces.get(demand.job[0]):
            pace.spend(results)
        observations, self._observations = self._observations, []
        return observations

    def _following_share(self) -> float:
        """It is whole once a quarter of the requests are costly."""
        budget, costly = self._client.budget, sum(1 / step for step in self._steps(_Job.COSTLY_TRAFFIC).values())
        most = _FOLLOWING_EARNED - (_FOLLOWING_EARNED - _FOLLOWING) * budget.least / max(budget.limit, 1)
        return most * min(4 * costly, 1)

    def _saw(self, inspection: Inspection) -> bool:
        """A bad reply has its shape probed at once."""
        if not (inspection.shape and self._client.baselines.learns_shapes):
            return False
        for seen in inspection.observations:
            if seen.example and SIGNALS[seen.signal].kind == "rate" and seen.signal not in _NO_FAULT:
                now = self._clock()
                if not self._alarms and now >= self._alarmed.get(inspection.shape, -math.inf) + _QUIET:
                    self._alarmed = {it: at for it, at in self._alarmed.items() if at > now - _QUIET}
                    self._alarmed[inspection.shape] = now
                    self._alarms[self._probe_for(as_probed(self._subject, inspection.shape), now)] = None
                    return True
        return not self._wanted and self._clock() >= self._reviewed + _REVIEW

    def _review(self, now: float) -> None:
        """Choose the commonest kinds of request, the largest, and what the baseline lacks to cover them."""
        self._reviewed, self._wanted, self._uncovered = now, {}, set()
        if self._client.baselines.learns_shapes and self._model.traffic.counts:
            traffic = TrafficCoverage.of(self._subject)
            common = [it for it in kinds(traffic.shares).items() if it[1] >= _RARE][:_COMMONEST]
            largest = [(as_probed(self._subject, shape), _RARE) for shape in self._model.traffic.largest]
            chosen = dict[Shape, float]()
            for shape, share in (*common, *largest):
                if not any(other.stands_for(shape) for other in chosen):
                    chosen[shape] = share
            self._wanted = {self._probe_for(shape, now): share for shape, share in chosen.items()}
            # A gap is far smaller than the requests that have it, so it is learnt soon.
            self._uncovered = {self._probe_for(gap, now) for gap in traffic.gaps[:_UNCOVERED]}
        if self._server.is_in_doubt or self._server.is_worse:
            self._searches = {}
        self._forget_unwanted(now)

    def _probe_for(self, live: Shape, now: float) -> str:
        """The family that stands for it: one that is known already, if that is much the same."""
        shape = live.within(self._client.caller.room_for_shapes(self._model.capabilities))
        able = (level.shape.features for level in self._reference.shaped_levels())
        shape = shape.having(*frozenset[str]().union(*able).intersection(ARGUMENTS))
        known = {name: self._client.baselines.family(name).shape_at("") for name in self._seen}
        alike = (
            name
            for name, other in known.items()
            if other.stands_for(shape) and other.tokens <= 1.6 * shape.tokens
            if bool(other.calls) == bool(shape.calls)
        )
        self._seen[name := next(alike, from_traffic(shape).name)] = now
        return name

    def _forget_unwanted(self, now: float) -> None:
        learnt = [level.probe for level in self._reference.shapes]
        self._seen = dict.fromkeys(learnt, now) | self._seen
        oldest_first = [it for it in sorted(self._seen, key=self._seen.__getitem__) if not self._server.has_fallen(it)]
        on_trial = [name for name in oldest_first if name not in learnt]
        gone = {*on_trial[:-_MAX_ON_TRIAL], *(name for name in on_trial if self._seen[name] < now - HOUR)}
        gone |= {*[name for name in oldest_first if name in learnt][: max(len(learnt) - MAX_LEARNT, 0)]}
        for name in gone:
            for held in (self._seen, self._searches, self._barred, self._alarms, self._wanted):
                held.pop(name, None)
            self._server.forget_shape(name)
        for queue in self._queues.values() if gone else ():
            queue.forget(gone.__contains__)

    def _steps(self, job: _Job) -> dict[str, float]:
        """The traffic's shapes get turns by their shares, and the baseline's get equal tokens."""
        if job is not _Job.IN_TURN:
            is_costly = job is _Job.COSTLY_TRAFFIC
            return {name: 1 / share for name, share in self._wanted.items() if (self._cost(name) > COSTLY) == is_costly}
        omitted = self._server.epoch.omitted if self._server.epoch else ()
        return {it.probe: it.cost for it in self._reference.shaped_levels() if it.probe not in omitted}

    def _cost(self, name: str) -> float:
        level = self._reference.level(name)
        return level.cost if level else self._client.baselines.family(name).shape_at("").tokens

    def _trials(self, now: float) -> Iterator[Demand]:
        """Settle a shape that has failed, and learn those that the baseline lacks."""
        server, epoch = self._server, self._server.epoch
        for name in self._seen:
            if purpose := self._purpose(name, now):
                job = _Job.COSTLY_TRIAL if (cost := self._cost(name)) > COSTLY else _Job.TRIAL
                yield Demand(purpose, (job, name), cost, due=self._paces[job].due, is_exclusive=True)
        for level in server.owed() if epoch and epoch.progress == "no_worse" else ():
            if server.misses[level.probe] < _OWED_TRIES:
                yield Demand(Purpose.EARLY_COMPARISON, (_Job.OWED, level.probe), level.cost, is_exclusive=True)

    def _purpose(self, name: str, now: float) -> Purpose | None:
        misses = self._server.misses[name]
        if self._reference.level(name) or misses >= _MAX_MISSES:
            return None
        if misses:
            return None if self._is_settled(name) else Purpose.ALARM if misses == 1 else Purpose.WARNING
        if not self._may_join(name, now) or self._server.is_comparing:
            return None
        return (
            Purpose.EARLY_COMPARISON if name in self._uncovered else Purpose.LEARNING if name in self._wanted else None
        )

    def _is_settled(self, name: str) -> bool:
        """It warns already, or a shape of the baseline fails in the same way, which is the better proof."""
        proof = self._server.smallest.get(name)
        is_explained = bool(proof and self._server.misses[proof.prover])
        return is_explained or self._subject.engine.is_firing(_SIGNAL, self._model.name, name)

    def _may_join(self, name: str, now: float) -> bool:
        is_sound = not (self._server.is_in_doubt or self._server.is_worse)
        return is_sound and bool(self._reference.levels()) and now >= self._barred.get(name, now)

    async def _ask(self, name: str) -> Result:
        if level := self._reference.level(name):
            return await ask_fresh(self._subject, level)
        family, now = self._client.baselines.family(name), self._clock()
        begun = self._searches.pop(name, None)
        search = begun or LevelSearch(family, str(family.version), self._client.baselines.trials)
        result = await ask_level(self._client, self._model, search, self._reference.asked)
        if self._reference.level(name):
            self._server.forget_trial(name)
            self._reviewed = -math.inf
            return result
        if search.done or result.error or result.skipped:
            self._barred[name] = now + (HOUR if search.done else _QUIET)
        if not search.done and self._may_join(name, now):
            self._searches[name] = search
        self._score(name, result)
        return result

    def _score(self, name: str, result: Result) -> None:
        if not result.is_wrong and (result.problem or not result.calls[-1].right):
            self._server.misses.pop(name, None)
            return
        self._server.answered(name, call := result.calls[-1])
        example = None if call.right else self._client.trials.failure(result)
        seen = Observation(
            _SIGNAL, self._model.name, name, float(call.right), time=self._clock(), example=example, load=call.load
        )
        self._observations.append(seen)
