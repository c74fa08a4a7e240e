"""Runs the families' own trials, which look for weaknesses.

It chooses families, and the slice that a burst is for. A family keeps each series' trials a fair draw.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from sentinel.client.results import Result
from sentinel.core.live import Sample
from sentinel.core.observation import Observation
from sentinel.core.signals import SIGNALS
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.leads import START, Lead, Leads
from sentinel.monitor.subject import Subject
from sentinel.probes.trial import Family

_CORE_WEIGHT, _LEAD_WEIGHT = 4, 60
_UNKNOWN_COST, _MIN_COST, _IDLE_COST = 500.0, 200.0, 5000.0
"""A family that the endpoint can't serve is weighed at the last, so that it comes round less."""
_SAMPLE_SHARE, _SAMPLE_ADVANCE = 0.2, 5000
"""The turns that samples bring may take this share of the budget, and run so many tokens ahead."""


class Families(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._client = subject, subject.model, subject.client
        every = self._client.families
        self._families = {family.name: family for family in every}
        # With no other family, these are what keeps the model in sight.
        self._routine = [it for it in every if not (it.path or it.watches_server)]
        self._routine = self._routine or [it for it in every if not it.is_shaped]
        self._borrowers = [family for family in every if family.borrows_text]
        self._costs, self._idle = dict[str, float](), set[str]()
        self._leads, self._followed = Leads(), dict[str, Lead]()
        self._sample_due = 0.0

    def demands(self, now: float) -> Iterator[Demand]:
        name, engine = self._model.name, self._subject.engine
        for family in self._routine:
            if self._has_trials(family):
                # By the root of the cost, so that a costly family gets more tokens than a cheap one, and fewer trials.
                weight = (_CORE_WEIGHT if family.core else 1) / math.sqrt(max(self._weighed(family), _MIN_COST))
                yield Demand(Purpose.ROUTINE, family.name, self._cost(family), weight)
        if waiting := sum(sample.has_text for sample in self._model.samples):
            due = self._sample_due - self._seconds(_SAMPLE_ADVANCE)
            for family in self._borrowers if waiting == 1 else sorted(self._borrowers, key=self._weighed)[:1]:
                yield Demand(Purpose.SAMPLE, family.name, self._cost(family), 1 / self._weighed(family), due)
        strengths, best = engine.leads(name), dict[str, Demand]()
        for lead in self._leads.update(strengths):
            if source := self._source(lead.signal, lead.slice):
                weight = _LEAD_WEIGHT * lead.strength / self._weighed(source)
                if source.name not in best or weight > best[source.name].weight:
                    best[source.name] = Demand(Purpose.WARNING, source.name, self._cost(source), weight)
                    self._followed[source.name] = lead
        yield from best.values()
        for key in sorted(engine.urgent(name)):
            if source := self._source(*key):
                weight = (START + strengths[key]) / self._weighed(source)
                yield Demand(Purpose.RECOVERY, source.name, self._cost(source), weight, lead=strengths[key])

    def next(self, demand: Demand) -> Batch:
        """A burst uses generated text, so that its failures can be shown in full."""
        family, sample, focus = self._families[str(demand.job)], None, ""
        if demand.purpose in (Purpose.ROUTINE, Purpose.SAMPLE):
            sample = self._sample_for(family)
        elif demand.purpose is Purpose.WARNING:
            lead = self._followed[family.name]
            lead.trials, focus = lead.trials + 1, lead.slice
        return Batch([partial(self._client.trials.probe, self._model, family, sample, focus)])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        """An outage says nothing of what a family costs."""
        (result,), name = results, str(demand.job)
        if result.tokens:
            self._costs[name] = (self._costs.get(name, result.tokens) + result.tokens) / 2
            self._idle.discard(name)
        elif not (result.error or result.halted):
            self._idle.add(name)
        if demand.purpose is Purpose.SAMPLE:
            self._sample_due = max(self._sample_due, self._client.clock()) + self._seconds(result.tokens)
        return ()

    def _cost(self, family: Family) -> float:
        return self._costs.get(family.name, _UNKNOWN_COST)

    def _weighed(self, family: Family) -> float:
        return _IDLE_COST if family.name in self._idle else self._cost(family)

    def _seconds(self, tokens: float) -> float:
        return self._client.budget.seconds_to_earn(tokens * self._subject.peers, _SAMPLE_SHARE)

    def _has_trials(self, family: Family) -> bool:
        """A path that the baseline has is asked against that."""
        if family.path is None or family.is_shaped:
            return family.path is None
        return self._model.has_settings if family.path.needs_samples else not self._model.reference.level(family.name)

    def _source(self, signal: str, slice_: str) -> Family | None:
        """The family whose trials feed this series."""
        source = SIGNALS[signal].source
        family = self._families.get(source) or self._families.get(slice_)
        return family if family and family.source == source and self._has_trials(family) else None

    def _sample_for(self, family: Family) -> Sample | None:
        """One with text waits for a family that can use it, if there is any."""
        may_take_text, take = family.borrows_text or not self._borrowers, self._model.take_sample
        return (take(with_text=True) if may_take_text else None) or take(with_text=False)
