"""One easy question, to see whether probes get through: at start, after live failures, and while sight is lost."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial

from sentinel.client.results import Result
from sentinel.core.observation import ALL, Observation
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject

log = logging.getLogger(__name__)

_SHARE, _SOONEST = 0.05, 5.0
"""The probes that live failures start take at most this share of the budget, and come this many seconds apart."""
_COST = 50
_SIGHT = "probe_errors", ALL


class Liveness(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._client = subject, subject.model, subject.client
        self._due = 0.0

    def demands(self, now: float) -> Iterator[Demand]:
        model = self._model
        if not any(it.is_greeted for it in self._client.registry.known.values()):
            yield Demand(Purpose.GREETING)
        elif model.live.wants_probe:
            yield Demand(Purpose.LIVENESS, due=self._due, is_exclusive=True)
        has_fresh = any(not level.is_path for level in model.reference.levels())
        if not has_fresh:
            yield Demand(Purpose.HEARTBEAT, cost=_COST)
        if model.failing and not has_fresh:
            yield Demand(Purpose.ROUTINE, cost=_COST, weight=0.01)
        if _SIGHT in self._subject.engine.urgent(model.name):
            lead = 0.0 if model.failing else self._subject.engine.leads(model.name, _SIGHT[0])[_SIGHT]
            yield Demand(Purpose.RECOVERY, cost=_COST, lead=lead)

    def next(self, demand: Demand) -> Batch:
        self._model.is_greeted = True
        if demand.purpose is Purpose.LIVENESS:
            self._model.live.wants_probe = False
        return Batch([partial(self._client.trials.greet, self._model, self._client.families[0])])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        (result,) = results
        if demand.purpose is Purpose.GREETING:
            log.info("first probe of model %s: %s", self._model.name, _describe(result))
        elif demand.purpose is Purpose.LIVENESS:
            self._due = self._client.clock() + max(self._client.budget.seconds_to_earn(result.tokens, _SHARE), _SOONEST)
        return ()


def _describe(result: Result) -> str:
    """Without the reply, which may be a user's on a server that crosses them. A log can't take it back."""
    if result.problem:
        return f"failed: {result.problem}"
    call = result.calls[-1]
    asked = call.question.prompt.last_user_text[-100:]
    return f"{call.grade.outcome} in {call.ended - call.started:.1f} s; asked {asked!r}"
