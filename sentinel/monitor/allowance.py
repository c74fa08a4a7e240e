"""Paces one kind of work to a share of the budget."""

from collections.abc import Callable, Iterable

from sentinel.client.budget import HOUR
from sentinel.client.results import Result
from sentinel.monitor.subject import Subject


class Allowance:
    """It owes tokens and not time, so a budget that grows brings the next turn forward."""

    def __init__(self, subject: Subject, share: Callable[[], float], *, advance: float = 0, gap: float = 0) -> None:
        """It may run `advance` of the hour's budget ahead. Turns are at least `gap` seconds apart."""
        self._subject, self._share, self._advance, self._gap = subject, share, advance, gap
        self._owed = self._at = 0.0

    @property
    def _rate(self) -> float:
        return max(self._share() * self._subject.client.budget.pace, 1) / self._subject.peers / HOUR

    @property
    def due(self) -> float:
        over = self._owed - self._advance * self._subject.client.budget.limit
        return self._at + max(over / self._rate, self._gap)

    def spend(self, results: Iterable[Result]) -> None:
        now = self._subject.client.clock()
        self._owed = max(self._owed - (now - self._at) * self._rate, 0) + sum(result.tokens for result in results)
        self._at = now
