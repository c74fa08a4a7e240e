"""Is it worse? The reference's answers against the candidate's, question by question, until that is settled.

The tests are bets, so they can be looked at after every answer. A server passes on showing that its fall is under the
limit, and fails on showing that it has fallen, by what looks like much. Between the two, either verdict will do.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from random import Random
from statistics import median
from typing import Literal, NamedTuple

from sentinel.stats.pairs import Pairs

Verdict = Literal["no_worse", "worse", "undecided"]

PASS_ODDS, FAIL_ODDS = 40, 1000
COLLAPSE = 0.5
"""The pool can hide one dead family or wording, so each must also show that it has lost less than this."""
_CHEAP_PROOF, _COSTLY_PROOF = (COLLAPSE, 400, 10), (COLLAPSE, 100, 6)
"""What rules out a fall of this share: these odds, or this many right answers kept before any is lost."""
_PATH_PROOFS = {"cheap": _COSTLY_PROOF, "costly": (0.875, 100, 2)}
"""There are many paths, and most of their faults spoil every reply."""
_COSTLY, _COSTLY_RATIO = 1000, 10
"""A family is kept out of the pool if a question costs more than this, and that many times the usual one."""
_GRAVE, _LAST_LOOK = 0.25, 1 / 200
"""A stratum that runs out of questions with a fall this large never passes, and fails if chance is this unlikely."""


class Slot(NamedTuple):
    """What the gate knows of a question before it is asked."""

    family: str
    wording: int | str | None = None
    """For a task, it is its group."""
    cost: float = 0.0
    was_right: bool | None = None
    path: Literal["cheap", "costly"] | None = None
    """A path's is so easy that it would only dilute the pool, and joins it only if there is nothing else."""
    bases: tuple[str, ...] = ()
    """The simpler paths whose faults it shares. They go first, so that a verdict names the simplest."""


def _place(slot: Slot, costs: Mapping[str, float]) -> tuple[float, int]:
    return max([slot.cost, *(costs.get(base, 0.0) for base in slot.bases)]), len(slot.bases)


@dataclass(eq=False, slots=True)
class Stratum:
    """Some of the questions, in the gate's order: the pool, a family, or one of a family's wordings."""

    family: str | None
    wording: int | str | None
    order: list[int]
    limit: float
    odds: float = PASS_ODDS
    streak: int = 0
    """If it need only rule out a collapse: the right answers, with none lost, that do."""
    counted: Pairs = field(default_factory=Pairs)
    """Only answers with no gap before them in the order, since only those are a fair sample."""
    seen: Pairs = field(default_factory=Pairs)
    place: int = 0
    unanswered: int = 0
    owed: int = 0
    """Those of them that were the operator's tasks, and that only the reference answered."""
    is_clear: bool = False
    """It has shown that its fall is under its limit."""

    @property
    def is_spent(self) -> bool:
        return self.place == len(self.order)

    @property
    def is_unseen(self) -> bool:
        return self.unanswered > self.seen.trials

    @property
    def most_fall(self) -> float:
        return min(self.counted.most_fall(PASS_ODDS), self.limit if self.is_clear else 1.0)


class Comparison:
    """Say which question to ask with `next`, and give back each one with `record` or `drop`."""

    def __init__(
        self,
        slots: Sequence[Slot],
        limit: float,
        rng: Random,
        own_limits: Mapping[str, float] | None = None,
        first: Collection[str] = (),
    ) -> None:
        """A family with one of `own_limits` must pass that by itself. Those that are suspected come `first`."""
        self.limit = limit
        self.failed: Stratum | None = None
        self._slots, self._asked = slots, set[int]()
        self._answers: dict[int, tuple[bool, bool] | None] = {}
        order = rng.sample(range(len(slots)), len(slots))
        joining = [index for index in order if not slots[index].path] or order
        dear = max(_COSTLY, _COSTLY_RATIO * median(slots[index].cost for index in joining)) if slots else 0
        self.pool = Stratum(None, None, [index for index in joining if slots[index].cost <= dear], limit)
        pooled = set(self.pool.order)
        parts: dict[tuple[str, int | str | None], Stratum] = {}
        self._strata_of: dict[int, list[Stratum]] = {}
        for index in order:
            family, wording, cost, _, path, _ = slots[index]
            self._strata_of[index] = [self.pool] * (index in pooled)
            for key in dict.fromkeys([(family, None), (family, wording)]):
                if key not in parts and key[1] is None and own_limits and family in own_limits:
                    parts[key] = Stratum(*key, [], own_limits[family])
                elif key not in parts:
                    share, odds, streak = (
                        _PATH_PROOFS[path] if path else _COSTLY_PROOF if cost > _COSTLY else _CHEAP_PROOF
                    )
                    parts[key] = Stratum(*key, [], max(share, limit), odds, streak)
                parts[key].order.append(index)
                self._strata_of[index].append(parts[key])
        costs = {slot.family: slot.cost for slot in slots}
        cheapest = sorted(parts.values(), key=lambda stratum: _place(slots[stratum.order[0]], costs))
        self.strata = sorted([self.pool, *cheapest], key=lambda stratum: stratum.family not in first)

    @property
    def verdict(self) -> Verdict:
        if self.failed:
            return "worse"
        return "no_worse" if self.pool.is_clear and not any(map(self.holds_up, self.strata)) else "undecided"

    @property
    def families(self) -> list[Stratum]:
        return [stratum for stratum in self.strata if stratum.family and stratum.wording is None]

    @property
    def total(self) -> Pairs:
        return Pairs(*map(sum, zip(*(astuple(stratum.seen) for stratum in self.families), strict=True)))

    def verdict_on(self, family: str) -> Verdict:
        own = [stratum for stratum in self.strata if stratum.family == family]
        if self.failed in own or any(self.has_fallen(stratum, self.limit) for stratum in own):
            return "worse"
        return "no_worse" if self.pool.is_clear and not any(map(self.holds_up, own)) else "undecided"

    def next(self) -> int | None:
        """None once there is a verdict, or nothing left that could bring one."""
        for stratum in () if self.failed else self.strata:
            # A question that the reference got wrong can't be lost, so it is no help in finding a collapse.
            hunting = stratum.streak and not stratum.seen.lost
            left = [] if stratum.is_clear and not self.owes_too_many(stratum) else stratum.order[stratum.place :]
            fresh = (index for index in left if index not in self._asked)
            index = next((i for i in fresh if not (hunting and self._slots[i].was_right is False)), None)
            if index is not None:
                self._asked.add(index)
                return index
            if left and (index := self.take(stratum)) is not None:
                return index
        return None

    def take(self, stratum: Stratum) -> int | None:
        """The stratum's next question, whatever the verdict."""
        index = next((i for i in stratum.order[stratum.place :] if i not in self._asked), None)
        if index is not None:
            self._asked.add(index)
        return index

    def record(self, index: int, *, before: bool, now: bool) -> None:
        for stratum in self._strata_of[index]:
            stratum.seen.add(before, now)
        self._settle(index, (before, now))

    def drop(self, index: int, *, is_repeat: bool = False, is_owed: bool = False) -> None:
        """The question has no pair of answers. Unless it was only a repeat, its strata are the less seen for it."""
        self._asked.add(index)
        for stratum in self._strata_of[index]:
            stratum.unanswered += not is_repeat
            stratum.owed += is_owed
        self._settle(index, None)

    def drop_family(self, family: str) -> None:
        for index, slot in enumerate(self._slots):
            if slot.family == family and index not in self._asked:
                self.drop(index)

    def holds_up(self, stratum: Stratum) -> bool:
        """Whether it stands in the way of a pass. One with few questions does only if they look bad, or went unseen."""
        if self.owes_too_many(stratum):
            return True
        if stratum.is_clear:
            return False
        if stratum is self.pool or not stratum.is_spent or stratum.is_unseen:
            return True
        return stratum.counted.fall >= min(stratum.limit, max(_GRAVE, self.limit))

    def owes_too_many(self, stratum: Stratum) -> bool:
        """An error is no wrong answer, but so many of them could hide a fall past the limit."""
        return stratum.owed > self.limit * (stratum.seen.trials + stratum.owed)

    def has_fallen(self, stratum: Stratum, limit: float) -> bool:
        """Whether it has surely fallen, and by enough to fail at this limit."""
        pairs = stratum.counted
        # The pool passes only well under the gate's limit, so it would never end if it failed only above it.
        if pairs.fall < (limit / 2 if stratum is self.pool and limit <= self.limit else limit):
            return False
        is_grave = stratum.is_spent and pairs.fall >= _GRAVE
        return pairs.odds_of_fall() >= FAIL_ODDS or (is_grave and pairs.chance_of_fall() <= _LAST_LOOK)

    def _settle(self, index: int, answer: tuple[bool, bool] | None) -> None:
        self._answers[index] = answer
        for stratum in self._strata_of[index]:
            while not stratum.is_spent and stratum.order[stratum.place] in self._answers:
                pair, stratum.place = self._answers[stratum.order[stratum.place]], stratum.place + 1
                if pair:
                    stratum.counted.add(*pair)
                    stratum.is_clear = stratum.is_clear or stratum.counted.odds_under(stratum.limit) >= stratum.odds
                if not self.failed and self.has_fallen(stratum, self.limit if stratum.streak else stratum.limit):
                    self.failed = stratum
            stratum.is_clear = stratum.is_clear or (not stratum.seen.lost and 0 < stratum.streak <= stratum.seen.kept)
