"""One pass over a bank while Sentinel runs. Each question is asked once, until the gate passes or the model pages."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from random import Random
from typing import Literal

from sentinel.alerting.rules import Rule
from sentinel.baseline.bank import Item
from sentinel.baseline.comparison import Stratum
from sentinel.baseline.limits import gate_for, limits

Status = Literal["running", "no_worse", "worse", "undecided", "recovered", "cached"]
_MAX_TRIES = 8
"""On a busy server, only every fourth request may get through."""


class BankPass:
    def __init__(
        self, model: str, items: Sequence[Item], rules: Sequence[Rule], rng: Random, suspects: Collection[str] = ()
    ) -> None:
        self.items, self.suspects = items, suspects
        self.status: Status = "running" if items else "undecided"
        self.tokens = 0.0
        """What the questions so far cost when they were recorded."""
        limit, own = limits(rules, model, {item.family.name for item in items})
        self.gate = gate_for(items, limit, rng, own, suspects)
        self._tries, self._waiting, self._open = Counter[int](), list[int](), 0

    def upcoming(self) -> Item | None:
        """A gate that fails has less evidence than a page needs, so the questions go on, where it failed first."""
        gate = self.gate
        if self.status == "running" and not self._waiting:
            if (index := self._first([gate.failed, gate.pool]) if gate.failed else gate.next()) is not None:
                self._waiting.append(index)
            elif not self._open:
                self.status = "undecided"
        return self.items[self._waiting[-1]] if self.status == "running" and self._waiting else None

    def next(self) -> int | None:
        return self._begun(self._waiting.pop()) if self.upcoming() else None

    def next_of(self, family: str, wording: int | None) -> int | None:
        return self._begun(self._first(it for it in self.gate.strata if (it.family, it.wording) == (family, wording)))

    def record(self, index: int, *, right: bool) -> None:
        self._open -= 1
        self.gate.record(index, before=bool(self.items[index].was_right), now=right)
        self._settle()

    def miss(self, index: int, *, is_final: bool) -> None:
        """The question got no answer. One that is asked in vain again and again takes its family with it."""
        self._open -= 1
        self._tries[index] += 1
        if is_final:
            self.gate.drop(index)
        elif self._tries[index] < _MAX_TRIES:
            self._waiting.append(index)
        else:
            self.gate.drop(index)
            self.gate.drop_family(self.items[index].family.name)
        self._settle()

    def _first(self, strata: Iterable[Stratum]) -> int | None:
        return next((index for stratum in strata if (index := self.gate.take(stratum)) is not None), None)

    def _begun(self, index: int | None) -> int | None:
        if index is not None:
            self._open, self.tokens = self._open + 1, self.tokens + self.items[index].cost
        return index

    def _settle(self) -> None:
        if self.status == "running" and self.gate.verdict == "no_worse":
            self.status = "no_worse"
