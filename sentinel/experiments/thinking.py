"""Records how long the model thinks, with each reasoning setting that the traffic uses. `change.py` compares it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from sentinel.client.budget import HOUR
from sentinel.client.results import Result
from sentinel.core.observation import Observation
from sentinel.core.shape import PLAIN, Shape
from sentinel.monitor.allowance import Allowance
from sentinel.monitor.coverage import as_probed
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject

_MAX_SETTINGS, _IN_USE = 4, 0.02
_SHARE, _COST = 0.1, 3000
"""Of an hour's budget, the most for one setting and for all in an hour, and a guess at the least that one takes."""
_REVIEW = 5.0


class Thinking(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._server, self._client = subject, subject.model, subject.server, subject.client
        self._reviewed, self._used, self._failed = 0.0, list[str](), dict[str, float]()
        self._pace = Allowance(subject, lambda: _SHARE, advance=_SHARE)

    def demands(self, now: float) -> Iterator[Demand]:
        server = self._server
        if not (self._model.capabilities.thinks or self._model.traffic.counts) or not self._is_settled:
            return
        if now >= self._reviewed + _REVIEW:
            self._reviewed, self._used = now, self._settings()
            self._failed = {it: time for it, time in self._failed.items() if now < time + HOUR}
        known = {*self._failed, *(it.setting for it in server.watched_thinking)}
        if (setting := next((it for it in self._used if it not in known), None)) and self._subject.has_turn:
            yield Demand(Purpose.PATHS, setting, _COST, due=self._pace.due, is_exclusive=True)

    def next(self, demand: Demand) -> Batch:
        return Batch([partial(self._record, str(demand.job))])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        self._pace.spend(results)
        return ()

    @property
    def _is_settled(self) -> bool:
        server = self._server
        return bool(server.checked_at) and not (server.change or server.fallen or server.is_comparing)

    def _settings(self) -> list[str]:
        """The commonest first, after the baseline's own."""
        traffic, counts = self._model.traffic, Counter[str]()
        for live, count in traffic.counts.items():
            if (shape := Shape().having(*as_probed(self._subject, live).settings)).reasoning:
                counts[shape.name] += round(count)
        used = [name for name, count in counts.most_common(_MAX_SETTINGS) if count >= _IN_USE * traffic.requests]
        return [PLAIN] * self._model.capabilities.thinks + used

    async def _record(self, setting: str) -> list[Result]:
        server, accepted = self._server, self._server.accepted
        asker = self._client.fingerprinter(self._model, accepted)
        recorded = await asker.record_thinking(setting, _SHARE * self._client.budget.limit, 1)
        if recorded and self._is_settled and accepted is server.accepted:
            kept = sorted(server.thinking, key=lambda it: it.setting in self._used)[-_MAX_SETTINGS:]
            server.thinking = (*kept, recorded)
        else:
            self._failed[setting] = self._client.clock()
        return asker.results
