"""Checks that the reasoning effort does something, for as long as the traffic sets one."""

from collections.abc import Iterator, Sequence
from functools import partial

from sentinel.client.call import aimed
from sentinel.client.results import Result
from sentinel.core.observation import Observation
from sentinel.core.shape import Shape
from sentinel.monitor.allowance import Allowance
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject
from sentinel.probes.shapes.effort import EFFORT

_SHARE, _GAP, _COST, _REVIEW = 0.03, 120.0, 1000, 5.0
_EFFORTS = tuple(f"{field}.{it}" for field in ("effort", "think") for it in ("low", "high", "xhigh", "max"))
_SIGNAL = "shape_accuracy"
_MAX_BURST = 30


class Effort(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._client = subject, subject.model, subject.client
        self._pace, self._reviewed = Allowance(subject, lambda: _SHARE, gap=_GAP), 0.0
        self._shape: Shape | None = None
        self._burst = 0
        """The answers in a row that go against the alert's state."""

    def demands(self, now: float) -> Iterator[Demand]:
        traffic = self._model.traffic
        if self._client.baselines.learns_shapes and now >= self._reviewed + _REVIEW and traffic.counts:
            having = (it for it in traffic.counts if any(each.endswith(_EFFORTS) for each in it.settings))
            self._reviewed, self._shape = now, max(having, key=traffic.counts.__getitem__, default=None)
            if self._shape is None and self._is_firing():
                self._subject.server.forget_shape(EFFORT.name)
        if self._shape and self._subject.has_turn:
            is_burst = 0 < self._burst < _MAX_BURST
            purpose, due = (Purpose.WARNING, 0.0) if is_burst else (Purpose.PATHS, self._pace.due)
            yield Demand(purpose, cost=_COST, due=due, is_exclusive=True)

    def next(self, demand: Demand) -> Batch:
        target = aimed(self._model.baseline_target, self._shape or Shape())
        return Batch([partial(self._client.trials.probe_at, self._model, EFFORT, target)])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        if demand.purpose is Purpose.PATHS:
            self._pace.spend(results)
        scores = [bool(seen.value) for it in results for seen in it.observations if seen.signal == _SIGNAL]
        self._burst = self._burst + 1 if scores == [self._is_firing()] else 0
        return ()

    def _is_firing(self) -> bool:
        return self._subject.engine.is_firing(_SIGNAL, self._model.name, EFFORT.name)
