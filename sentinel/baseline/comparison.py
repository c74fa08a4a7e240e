"""Is it worse? This file decides that for `compare`, `check`, a canary and a page, by one table of thresholds.

`Comparison` is the gate. It sets a candidate's answers against the reference's, question by question. A server passes
on showing that its fall is under the limit, and fails on showing that it has fallen by what looks like half the limit
or more. Between the two, either verdict will do. An average can hide one dead part, so every stratum (a family, a
path, a wording, a group of tasks or a feature of users' requests) must also clear a threshold of its own.

`PageTest` weighs the same answers, and fresh ones for as long as Sentinel runs. It needs far more evidence, since it
wakes somebody and a fleet gives it hundreds of millions of chances a year.

The tests are bets, so they can be looked at after every answer. Only when a stratum's questions run out is there one
last, exact look. Answers count in the order of asking, since wrong ones may be slower to come.
"""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from statistics import median
from typing import Literal, NamedTuple

from sentinel.core.observation import Recorded
from sentinel.stats.detector import Detector, Excess, sides
from sentinel.stats.pairs import Pairs
from sentinel.stats.peaks import Peaks

Verdict = Literal["no_worse", "worse", "undecided"]


class Threshold(NamedTuple):
    odds: float
    fall: float = 0.0
    """The fall to rule out, if that is more than the rule's limit."""
    streak: int = 0
    """This many right answers kept, before any is lost, do in place of the odds."""
    spot_check: int | None = None
    """The streak that does for a server which passed before a restart, or whose twin has. None leaves it as it is, and
    0 asks nothing."""


THRESHOLDS = {
    # The gate passes once the pool and every stratum have cleared their rows.
    "pool": Threshold(40, spot_check=20),
    "family": Threshold(400, fall=0.5, streak=10, spot_check=1),
    # Just under the model's limit, where a fault shows that is too slight for the easy questions of the pool.
    "at the limit": Threshold(100, fall=0.2, spot_check=1),
    "costly family": Threshold(100, fall=0.5, streak=6, spot_check=0),
    # There are many paths, and most of their faults spoil every reply.
    "path": Threshold(100, fall=0.5, streak=6, spot_check=1),
    "costly path": Threshold(100, fall=0.875, streak=2, spot_check=0),
    # Its streak is as long as the requests that a command has in flight, if that is longer.
    "shared prefix": Threshold(100, fall=0.5, streak=6, spot_check=1),
    # Codes that the reference all but never missed. They are very cheap, so a few spoilt in a hundred can show.
    "sure code": Threshold(100, fall=0.03, streak=64, spot_check=1),
    # Each of these has many features, and there are several, so together they rule out more than one does.
    "large shape": Threshold(100, fall=0.975, streak=1, spot_check=0),
    # Users' requests that have one feature, such as their length, and whose replies hold a decision.
    "feature": Threshold(200, fall=0.25, streak=19),
    # Odds that there is a fall. A warning holds up a pass until more answers settle it.
    "warning": Threshold(10),
    "fail": Threshold(1000),
    "fail on the last answer": Threshold(200),
    # A page, by the kind of trial. A pod has millions of fresh ones in a year, a hundredth as many large ones, and a
    # few thousand paired ones in its life. A suspect needs little, since the fingerprints have already shown the harm.
    "page fresh": Threshold(1e8),
    # A busy pod earns a larger budget, and asks several times as many.
    "page busy": Threshold(1e9),
    "page large": Threshold(1e6),
    "page again": Threshold(1e8),
    "page paired": Threshold(1e6),
    "page suspect": Threshold(1e3),
    # The end of a page. A slight fall would otherwise show in turn that it is over half the limit and under all of it.
    "resolve": Threshold(1e3),
    "resolve slight": Threshold(1e5),
}
FLEET_STANDARD_ERRORS = 4
"""The margin of the fleet's rules. Prometheus looks every minute, so a 95% margin would be crossed by chance."""

COSTLY, _COSTLY_RATIO = 1000, 10
"""A family is kept out of the pool if a question costs more tokens than this, and that many times the usual one."""
LARGE = 4000
"""A question of more tokens is asked so seldom that it has rows of its own."""
BUSY = 16
"""Requests in flight."""
_GRAVE = 0.25
"""A stratum that runs out of questions with a fall this large never passes."""
_FEW = 4
_BAD, _DEAD = 3, 2
"""Answers lost on balance, from which a few look bad: with some still right, and with none."""
_CHASED, _DOUBT = 0.3, 2
"""A stratum with so large a fall is asked out of turn. Its pace counts so many more answers, all kept."""
_MAX_TRIES = 8
"""Of one question that is cancelled, and of one family's questions in a row that get an error."""


class Limits(NamedTuple):
    """The falls that the rules allow, as shares of the reference's accuracy."""

    pool: float
    own: Mapping[str, float] = {}
    """The families that must meet a limit by themselves."""
    unjudged: Collection[str] = ()
    """The families that no rule covers."""
    corrupted: float = 1.0
    """The share of sure codes that may be spoilt."""


class Slot(NamedTuple):
    """What the gate knows of a question before it is asked."""

    family: str
    wording: int | str | None = None
    """For a task, it is its group."""
    cost: float = 0.0
    was_right: bool | None = None
    at_limit: bool = False
    path: Literal["path", "costly path", "shared prefix", "sure code", "large shape"] | None = None
    """A path's question is so easy that it would dilute the pool, and joins it only if there is nothing else."""
    bases: tuple[str, ...] = ()
    """The simpler paths whose faults it shares. They go first, so that a verdict names the simplest."""
    was_kept: bool = False
    """By the server whose pass a spot check confirms. Other weights err elsewhere, but a twin's should not."""


@dataclass(eq=False, slots=True)
class Stratum:
    """Some of the questions, in the order of asking: the pool, a family, or one of a family's wordings."""

    family: str | None
    wording: int | str | None
    threshold: Threshold
    fails_at: float
    """The rules' limit on it."""
    limit: float
    """The fall that it must rule out."""
    streak: int
    is_clear: bool
    """It has ruled that out."""
    order: list[int] = field(default_factory=list)
    counted: Pairs = field(default_factory=Pairs)
    """Only answers with no gap before them in the order, since only those are a fair sample."""
    seen: Pairs = field(default_factory=Pairs)
    place: int = 0
    unanswered: int = 0
    owed: int = 0
    """Those of the unanswered that were the operator's own, and that the reference did answer."""
    is_open: bool = False
    """Its questions aren't listed, and more may come."""
    is_awaited: bool = True
    """If too few of them can be had, it holds up a pass only when it looks bad."""

    @property
    def is_spent(self) -> bool:
        return not self.is_open and self.place == len(self.order)

    @property
    def is_unseen(self) -> bool:
        return self.unanswered > self.seen.trials

    @property
    def has_streak(self) -> bool:
        return not self.seen.lost and 0 < self.streak <= self.seen.kept

    @property
    def most_fall(self) -> float:
        """The smallest fall that is ruled out."""
        return min(self.counted.most_fall(THRESHOLDS["pool"].odds), self.limit if self.is_clear else 1.0)


class Comparison:
    """The gate. `next` says which question to ask, and each comes back through `record`, `drop` or `retry`.

    Questions that can't be listed beforehand, as users' requests can't, have `open` strata, and come through `count`.
    """

    def __init__(
        self,
        slots: Sequence[Slot],
        limits: Limits,
        rng: Random,
        first: Collection[str] = (),
        *,
        is_spot_check: bool = False,
        costly_tokens: float = 0.0,
        load: int = 1,
    ) -> None:
        """The families that are suspected come `first`. Up to `load` questions will be in flight.

        A spot check leaves out what is costly, but for as much as fits in `costly_tokens`.
        """
        self.limit, self.is_spot_check, self._load = limits.pool, is_spot_check, load
        self.failed: Stratum | None = None
        self.hold = ""
        """Why it can't pass, whatever the answers show."""
        self._slots, self._asked = slots, set[int]()
        self._answers: dict[int, tuple[bool, bool] | None] = {}
        self._open: deque[int] = deque()
        """Those that were handed out and don't count yet, in order."""
        self._early: dict[int, tuple[bool, bool]] = {}
        self._tries, self._errors = Counter[int](), Counter[str]()
        order = rng.sample(range(len(slots)), len(slots))
        joining = [index for index in order if not slots[index].path] or order
        dear = max(COSTLY, _COSTLY_RATIO * median(slots[index].cost for index in joining)) if slots else 0
        self.pool = self._stratum(None, None, "pool", limits.pool)
        self.pool.order = [index for index in joining if slots[index].cost <= dear]
        pooled, parts = set(self.pool.order), dict[tuple[str, int | str | None], Stratum]()
        self._strata_of: dict[int, list[Stratum]] = {}
        for index in order:
            family, wording, cost, _, at_limit, path, *_ = slots[index]
            self._strata_of[index] = [self.pool] * (index in pooled)
            for key in dict.fromkeys([(family, None), (family, wording)]):
                if key not in parts:
                    limit, is_own = limits.own.get(family, limits.pool), key[1] is None and family in limits.own
                    row = "at the limit" if at_limit and key[1] is None else "family"
                    row = "pool" if is_own else path or ("costly family" if cost > COSTLY else row)
                    parts[key] = self._stratum(*key, row, min(limit, limits.corrupted) if row == "sure code" else limit)
                parts[key].order.append(index)
                self._strata_of[index].append(parts[key])
        costs = {slot.family: slot.cost for slot in slots}
        cheapest = sorted(parts.values(), key=lambda stratum: _place(slots[stratum.order[0]], costs))
        for stratum in (it for it in cheapest if it.is_clear and it.wording is None):
            if (cost := costs[stratum.family or ""]) <= costly_tokens:
                stratum.streak, stratum.is_clear, costly_tokens = 1, False, costly_tokens - cost
        self.strata = sorted([self.pool, *cheapest], key=lambda stratum: stratum.family not in first)
        self.families = [stratum for stratum in self.strata if stratum.family and stratum.wording is None]

    @property
    def verdict(self) -> Verdict:
        return "worse" if self.failed else "no_worse" if self.is_cleared and not self.hold else "undecided"

    @cached_property
    def is_cleared(self) -> bool:
        """Whether the answers are good enough for a pass."""
        return not self.failed and self.pool.is_clear and not any(map(self.holds_up, self.strata))

    @property
    def is_waiting(self) -> bool:
        """For an answer."""
        return len(self._asked) > len(self._answers)

    @property
    def total(self) -> Pairs:
        return _sum(stratum.seen for stratum in self.families)

    def verdict_on(self, family: str) -> Verdict:
        own = [stratum for stratum in self.strata if stratum.family == family]
        if self.failed in own or any(self.has_fallen(stratum, self.limit) for stratum in own):
            return "worse"
        return "no_worse" if self.pool.is_clear and not (self.hold or any(map(self.holds_up, own))) else "undecided"

    def has_cleared(self, family: str | None) -> bool:
        """Whether that family, or the pool, has done all that a pass asks of it."""
        own = [stratum for stratum in self.strata if stratum.family == family]
        return bool(own) and self.failed not in own and not any(map(self.holds_up, own))

    def holds_up(self, stratum: Stratum) -> bool:
        """Whether it stands in the way of a pass. One with few questions does only if they look bad, or went unseen."""
        if self.owes_too_many(stratum) or self._warns(stratum):
            return True
        if stratum.is_clear:
            return False
        if not stratum.is_awaited:
            pairs = stratum.seen
            return pairs.fall >= stratum.limit and pairs.net_loss >= (_BAD if pairs.now else _DEAD)
        if stratum is self.pool or not stratum.is_spent or stratum.is_unseen:
            return True
        return stratum.counted.fall >= min(stratum.limit, max(_GRAVE, self.limit))

    def owes_too_many(self, stratum: Stratum) -> bool:
        """An error is no wrong answer, but so many of them could hide a fall past the limit."""
        return stratum.owed > self.limit * (stratum.seen.trials + stratum.owed)

    def has_fallen(self, stratum: Stratum, limit: float) -> bool:
        """Whether it has surely fallen, and by enough to fail at this limit."""
        # A twin gains as many as it loses on any choice of requests, so to show a fall they need be no fair sample.
        pairs = stratum.seen if stratum.is_open else stratum.counted
        # The pool passes only well under the limit, so it would never end if it failed only above it.
        if pairs.fall < (limit / 2 if stratum is self.pool and limit <= self.limit else limit):
            return False
        is_last = stratum.is_spent and pairs.chance_of_fall() * THRESHOLDS["fail on the last answer"].odds <= 1
        return is_last or pairs.odds_of_fall() >= THRESHOLDS["fail"].odds

    def upcoming(self) -> int | None:
        """The question to ask next; None if no other could bring a pass.

        After a failure they go on where it failed, since a page needs more evidence.
        """
        if self.failed:
            return self._first_unasked([self.failed, self.pool])
        return next((index for stratum in self._unsettled() for index in self._to_ask(stratum)), None)

    def ahead(self) -> Iterator[int]:
        """The questions that `next` will give if no answer is lost, so that they can be sent before their turn."""
        planned = set(self._open)
        for stratum in () if self.failed else self._unsettled():
            wanted = self.least_to_clear(stratum, len(stratum.order) - stratum.place)
            wanted -= sum(stratum in self._strata_of[it] and self._slots[it].was_right is not False for it in planned)
            for index in (it for it in self._to_ask(stratum) if it not in planned):
                if wanted <= 0:
                    break
                planned.add(index)
                wanted -= self._slots[index].was_right is not False
                yield index

    def next(self) -> int | None:
        return self._take(self.upcoming())

    def next_of(self, family: str, wording: int | None) -> int | None:
        """Out of turn, but only a question that it would come to anyway, so that the verdict stays the same."""
        own = (it for it in self.strata if (it.family, it.wording) == (family, wording))
        return self._take(self._first_unasked(it for it in own if self.failed or self.holds_up(it)))

    def next_likeliest_lost(self) -> int | None:
        """The same for the stratum that is losing fastest for its tokens, which is the quickest way to a page.

        A fault often breaks one wording and spares the rest. If none is losing, it is the question whose turn it is.
        """

        def pace(stratum: Stratum) -> float:
            pairs = stratum.counted
            return pairs.net_loss / (pairs.trials + _DOUBT) / max(self._slots[stratum.order[0]].cost, 1)

        losing = (it for it in self.strata if it.family and it.counted.fall >= _CHASED and not it.is_spent)
        chased = [it for it in losing if self.failed or self.holds_up(it)]
        index = self._first_unasked(sorted(chased, key=pace, reverse=True))
        return self.next() if index is None else self._take(index)

    def record(self, index: int, *, before: bool, now: bool) -> None:
        self._errors[self._slots[index].family] = 0
        self._early[index] = before, now
        self._count_in_order()

    def drop(self, index: int, *, is_repeat: bool = False, is_owed: bool = False, is_outage: bool = False) -> None:
        """The question has no pair of answers. A family is given up after many in a row, unless an outage was why."""
        family = self._slots[index].family
        self._skip(index, is_repeat=is_repeat, is_owed=is_owed)
        self._errors[family] += not (is_repeat or is_outage)
        if self._errors[family] >= _MAX_TRIES:
            for other, slot in enumerate(self._slots):
                if slot.family == family and other not in self._asked:
                    self._skip(other)
        self._count_in_order()

    def retry(self, index: int) -> None:
        """The question was cancelled. On a busy server only every fourth request may get through."""
        self._tries[index] += 1
        if self._tries[index] < _MAX_TRIES:
            self._asked.remove(index)
            self._open.remove(index)
            self._count_in_order()
        else:
            self._errors[self._slots[index].family] = _MAX_TRIES
            self.drop(index)

    def open(self, family: str | None = None, wording: str | None = None, row: str = "pool") -> Stratum:
        """The stratum, which is made if it is new."""
        stratum = next((it for it in self.strata if (it.family, it.wording) == (family, wording)), None)
        if stratum is None:
            self.strata.append(stratum := self._stratum(family, wording, row, self.limit))
            self.families += [stratum] * (wording is None)
        stratum.is_open = True
        self._review([])
        return stratum

    def count(self, before: bool, now: bool, seen: Collection[Stratum], fair: Collection[Stratum]) -> None:
        """Add a question to the strata that have not `seen` it yet, and to those of which it is a `fair` sample."""
        for pairs in (*(it.seen for it in seen), *(it.counted for it in fair)):
            pairs.add(before, now)
        self._review([*seen, *fair])

    def owe(self, strata: Iterable[Stratum]) -> None:
        for stratum in strata:
            stratum.owed += 1
        self._review([])

    def wait_for(self, strata: Collection[Stratum]) -> None:
        for stratum in self.strata:
            stratum.is_awaited = stratum is self.pool or stratum in strata
        self._review([])

    def close(self, strata: Collection[Stratum]) -> None:
        """Their questions have run out, so they get the last look."""
        for stratum in strata:
            stratum.is_open = False
            stratum.is_awaited |= stratum.wording is None
        self._review(strata)

    def least_to_clear(self, stratum: Stratum, most: int) -> int:
        """The right answers that it takes. One that is clear, and holds up a pass all the same, gets a few."""
        if stratum.is_clear:
            return _FEW
        if stratum.streak and not stratum.seen.lost:
            return stratum.streak - stratum.seen.kept

        def clears(more: int) -> bool:
            pairs = replace(stratum.counted, kept=stratum.counted.kept + more)
            return pairs.odds_under(stratum.limit) >= stratum.threshold.odds

        return bisect_left(range(most), True, 1, key=clears)

    def _stratum(self, family: str | None, wording: int | str | None, row: str, limit: float) -> Stratum:
        threshold = THRESHOLDS[row]
        spot_check = threshold.spot_check if self.is_spot_check else None
        streak = (
            max(threshold.streak, self._load if row == "shared prefix" else 0) if spot_check is None else spot_check
        )
        return Stratum(family, wording, threshold, limit, max(threshold.fall, limit), streak, spot_check == 0)

    def _warns(self, stratum: Stratum) -> bool:
        """Whether it is past the limit, with answers that point to a real fall: its own, or those of all together."""
        if stratum is self.pool or stratum.counted.fall < stratum.fails_at:
            return False
        odds = max(stratum.counted.odds_of_fall(), 0.0 if stratum.is_spent else self._odds_together)
        return odds >= THRESHOLDS["warning"].odds

    @cached_property
    def _odds_together(self) -> float:
        return _sum(stratum.counted for stratum in self.families).odds_of_fall()

    def _unsettled(self) -> Iterator[Stratum]:
        return (it for it in self.strata if not it.is_spent and (not it.is_clear or self.holds_up(it)))

    def _unasked(self, stratum: Stratum) -> Iterator[int]:
        left = map(stratum.order.__getitem__, range(stratum.place, len(stratum.order)))
        return (index for index in left if index not in self._asked)

    def _to_ask(self, stratum: Stratum) -> Iterator[int]:
        """A question that the reference got wrong can't be lost, so it is no help to a streak, and comes last."""
        if not stratum.streak or stratum.seen.lost:
            yield from self._unasked(stratum)
            return
        for turn in range(not self.is_spot_check, 3):
            yield from (it for it in self._unasked(stratum) if _turn(self._slots[it]) == turn)

    def _first_unasked(self, strata: Iterable[Stratum]) -> int | None:
        return next((index for stratum in strata for index in self._unasked(stratum)), None)

    def _count_in_order(self) -> None:
        while self._open and (self._open[0] in self._early or self._open[0] in self._answers):
            if answer := self._early.pop(index := self._open.popleft(), None):
                for stratum in self._strata_of[index]:
                    stratum.seen.add(*answer)
                self._settle(index, answer)

    def _take(self, index: int | None) -> int | None:
        if index is not None:
            self._asked.add(index)
            self._open.append(index)
        return index

    def _skip(self, index: int, *, is_repeat: bool = False, is_owed: bool = False) -> None:
        self._asked.add(index)
        for stratum in self._strata_of[index]:
            stratum.unanswered += not is_repeat
            stratum.owed += is_owed
        self._settle(index, None)

    def _settle(self, index: int, answer: tuple[bool, bool] | None) -> None:
        self._answers[index] = answer
        for stratum in self._strata_of[index]:
            while not stratum.is_spent and stratum.order[stratum.place] in self._answers:
                pair, stratum.place = self._answers[stratum.order[stratum.place]], stratum.place + 1
                if pair:
                    stratum.counted.add(*pair)
                self._weigh(stratum)
            stratum.is_clear |= stratum.has_streak
        self._review([])

    def _review(self, changed: Iterable[Stratum]) -> None:
        for cached in ("is_cleared", "_odds_together"):
            vars(self).pop(cached, None)
        for stratum in changed:
            self._weigh(stratum)

    def _weigh(self, stratum: Stratum) -> None:
        stratum.is_clear |= stratum.has_streak or stratum.counted.odds_under(stratum.limit) >= stratum.threshold.odds
        if not self.failed and self.has_fallen(stratum, stratum.fails_at):
            self.failed = stratum


class PageTest:
    """Evidence of a fall of over half the limit, in one stratum of one server.

    One detector sets the bank's answers against the recorded ones, which cancels the luck of the questions. The other
    weighs every trial against the expected accuracy, so it goes on when the bank is spent.
    """

    def __init__(self, limit: float, evidence: float | None = None) -> None:
        """A rule's own `evidence` stands in for the table's."""
        self.excess: Excess = sides("drop", "above", limit / 2)[0]
        self._evidence = evidence
        self._standing, self._paired = Detector(self.excess, control_known=True), Detector(self.excess)
        self._peaks = Peaks(self.excess, control_known=True)
        self.over = 0
        """If only the trials above some load prove the fall, that load."""

    def needs(self, kind: str) -> float:
        usual = THRESHOLDS[f"page {kind}"].odds
        return usual if self._evidence is None else min(usual, self._evidence) if kind == "suspect" else self._evidence

    def is_proven_by(self, value: float, recorded: Recorded, load: int = 0) -> bool:
        """Weigh one more trial."""
        paired = self._paired.update(value, recorded.before) if recorded.is_paired else 0.0
        kind = "busy" if recorded.kind == "fresh" and load > BUSY else recorded.kind
        whole, needed = max(paired, self._standing.update(value, recorded.expected)), self.needs(kind)
        peak = self._peaks.update(value, recorded.expected, load)
        self.over = self._peaks.over if peak >= needed > whole else 0
        return max(whole, peak) >= needed

    def lead(self) -> float:
        return max(self._standing.lead(), self._peaks.lead())


def _turn(slot: Slot) -> int:
    return 0 if slot.was_kept else 2 if slot.was_right is False else 1


def _place(slot: Slot, costs: Mapping[str, float]) -> tuple[float, int]:
    return max([slot.cost, *(costs.get(base, 0.0) for base in slot.bases)]), len(slot.bases)


def _sum(parts: Iterable[Pairs]) -> Pairs:
    return Pairs(*map(sum, zip(*((it.kept, it.lost, it.gained, it.neither) for it in parts), strict=True)))
