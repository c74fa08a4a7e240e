"""Which demand gets the next turn.

`POLICIES` is the whole order of priorities, and `rank` applies it to a `Ledger`. Neither has state or a clock.
`Scheduler` keeps the ledger, and the queues that share a rank fairly.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Literal, NamedTuple

from sentinel.client.budget import HEARTBEAT, HOUR, Budget, HourlySum
from sentinel.core.observation import Clock
from sentinel.monitor.experiment import Demand, Purpose
from sentinel.monitor.fair_queue import FairQueue

Ceiling = Literal["budget", "steady", "reserve", "paths", "usual", "spare"]


class Policy(NamedTuple):
    rank: int
    """Lowest first."""
    account: Literal["routine", "burst", "recovery"]
    """Routine trials and recoveries are paced through the hour. Bursts are not, and slow the routine ones."""
    ceiling: Ceiling
    """How full the hour may be once the batch is paid for."""
    max_bursts: float = math.inf
    """The share of the budget that bursts may have taken."""
    needs_answers: bool = True
    """It is left out while the model's probes fail."""
    on_timer: bool = False
    """It waits for `probes.interval` or a sample, and starts the timer again."""
    can_wait: bool = False
    """It takes its shares of `Budget.pace`, and not of the whole budget."""


_EARLY, _BURST, _ROUTINE, _YIELDED = 4, 5, 7, 9
POLICIES = {
    Purpose.GREETING: Policy(0, "routine", "budget", needs_answers=False),
    Purpose.LIVENESS: Policy(0, "routine", "budget", needs_answers=False),
    Purpose.NEW_FINGERPRINTS: Policy(1, "burst", "reserve"),
    Purpose.FINGERPRINTS: Policy(1, "routine", "reserve", needs_answers=False),
    Purpose.SHRINKING: Policy(2, "burst", "budget"),
    Purpose.SPOILT: Policy(2, "burst", "budget"),
    Purpose.ALARM: Policy(2, "burst", "paths"),
    Purpose.PATHS: Policy(3, "routine", "paths"),
    Purpose.STEADY: Policy(3, "burst", "steady"),
    Purpose.EARLY_COMPARISON: Policy(_EARLY, "burst", "usual"),
    Purpose.PROOF: Policy(_BURST, "burst", "budget"),
    Purpose.SUSPICION: Policy(_BURST, "burst", "usual"),
    Purpose.COMPARISON: Policy(_BURST, "burst", "usual", max_bursts=0.8),
    Purpose.WARNING: Policy(_BURST, "burst", "usual", max_bursts=0.6, can_wait=True),
    Purpose.SAMPLE: Policy(6, "routine", "usual", needs_answers=False, on_timer=True),
    Purpose.ROUTINE: Policy(_ROUTINE, "routine", "usual", needs_answers=False, on_timer=True),
    Purpose.HEARTBEAT: Policy(8, "routine", "budget", needs_answers=False, on_timer=True),
    Purpose.RECOVERY: Policy(10, "recovery", "reserve", needs_answers=False),
    Purpose.LEARNING: Policy(11, "burst", "spare", max_bursts=0.35, can_wait=True),
    Purpose.SPARE: Policy(12, "burst", "spare", max_bursts=0.35, can_wait=True),
}
_PROVING = Purpose.SHRINKING, Purpose.ALARM, Purpose.PROOF
_IN_ORDER = {0, 1, 2, 3, 11, 12}
"""Ranks that need no queue, since their experiments pace themselves or go one model at a time."""

MIN_RESERVE, _MAX_RESERVE = 0.05, 0.25
"""The share of the budget that is kept for proving a page."""
_ROUTINE_SHARE, _ROUTINE_ADVANCE = 0.7, 0.1
"""Routine trials get this share of what bursts have left, and may run ahead by this share of the budget."""
_RECOVERY_SHARE = 0.2
"""Recoveries earn this share of the budget an hour, and save up as much."""
_BURST_TURN = 3
"""When both are due, bursts spend this many tokens for each routine one."""
_LARGEST_BATCH = 0.25
"""A batch that is expected to take more of the budget is admitted as if it took this much, or it never would be."""
_SMALL = 0.01
_MARGIN = 1.5
"""A request reserves more than it costs."""


class Ledger(NamedTuple):
    """All that a choice depends on. Tokens are shares of the hour's budget."""

    spent: float = 0.0
    bursts: float = 0.0
    reserve: float = MIN_RESERVE
    """Zero if every model pages already."""
    is_recovering: bool = False
    """Whether something asks for a recovery, for which more is kept back."""
    is_proving: bool = False
    """Whether something asks to shrink or prove a failure, for which other bursts and costly batches wait."""
    pace: float = 1.0
    routine_credit: float = 0.0
    recovery_credit: float = 0.0
    is_bursts_turn: bool = False
    since_routine: float = 0.0
    is_timer_due: bool = False
    is_idle: bool = False
    """Nothing has started for `probes.interval`."""

    def ceiling(self, name: Ceiling) -> float:
        reserve = 1 - self.reserve
        if self.is_recovering:
            return min({"paths": 0.9, "usual": 0.7, "spare": 0.0}.get(name, 1.0), 1.0 if name == "budget" else reserve)
        # Steady questions are what would call on the reserve, so they must go on when the rest is spent.
        ceilings = {"budget": 1.0, "steady": 1 - 0.75 * self.reserve, "usual": reserve - 0.05, "spare": reserve - 0.2}
        return ceilings.get(name, reserve)


def fits(demand: Demand, cost: float, ledger: Ledger) -> bool:
    """Whether the whole batch can be paid for. Its `cost` is a share of the budget."""
    policy, cost = POLICIES[demand.purpose], min(cost, _LARGEST_BATCH)
    is_held = (cost > _SMALL or policy.account == "burst") and policy.ceiling != "budget" and policy.rank > 2
    if ledger.is_proving and is_held:
        return False
    share = ledger.pace if policy.can_wait else 1.0
    has_room = ledger.spent + cost <= share * ledger.ceiling(policy.ceiling) and ledger.spent + _MARGIN * cost < 1
    return has_room and ledger.bursts + cost <= share * policy.max_bursts


def rank(demand: Demand, ledger: Ledger) -> int | None:
    """None if its turn has not come."""
    policy = POLICIES[demand.purpose]
    if policy.on_timer:
        is_paid = (
            ledger.since_routine >= HEARTBEAT if demand.purpose is Purpose.HEARTBEAT else ledger.routine_credit >= 0
        )
        return policy.rank if ledger.is_timer_due and is_paid else None
    if policy.account == "recovery":
        # The nearer the end looks, the more of the savings it may take.
        is_earned = ledger.recovery_credit > _RECOVERY_SHARE * max(0.0, 0.9 - 2 * demand.lead)
        return policy.rank if is_earned and (demand.lead > 0 or ledger.is_idle) else None
    if policy.rank in (_EARLY, _BURST):
        is_ahead = ledger.since_routine < HEARTBEAT / 2 and (policy.rank == _EARLY or ledger.is_bursts_turn)
        return policy.rank if is_ahead else _YIELDED
    return policy.rank


def reserve_for(tokens_to_page: float, limit: int) -> float:
    """Twice what a total collapse takes to prove."""
    return min(max(2 * tokens_to_page / max(limit, 1), MIN_RESERVE), _MAX_RESERVE)


class Scheduler:
    def __init__(self, budget: Budget, interval: float | None, clock: Clock) -> None:
        self._budget, self._clock, self._interval = budget, clock, math.inf if interval is None else interval
        self._queues = defaultdict[int, FairQueue[Hashable]](FairQueue, {_ROUTINE: FairQueue(newcomers_first=True)})
        self._bursts = HourlySum(clock)
        self._routine_credit, self._recovery_credit = _ROUTINE_ADVANCE, _RECOVERY_SHARE
        self._credited = self._last_routine = self._last_start = clock()
        self._owed_to_bursts = self._in_flight = 0.0

    @property
    def _limit(self) -> int:
        return max(self._budget.limit, 1)

    def choose(
        self, demands: Mapping[Hashable, Demand], *, reserve: float = MIN_RESERVE, is_sampled: bool = False
    ) -> Hashable | None:
        """The key of the demand whose turn it is, which is then charged as expected until it is `settled`."""
        now, ranks = self._clock(), defaultdict[int, dict[Hashable, Demand]](dict)
        ledger = self._ledger(reserve, is_sampled, [it for it in demands.values() if it.due <= now])
        for key, demand in demands.items():
            # A routine job keeps its turn until it fits, or cheap ones would crowd a costly one out for ever.
            is_eligible = demand.purpose is Purpose.ROUTINE or fits(demand, demand.cost / self._limit, ledger)
            if demand.due <= now and is_eligible and (place := rank(demand, ledger)) is not None:
                ranks[place][key] = demand
        for place, bids in sorted(ranks.items()):
            queue, steps = (
                self._queues[_BURST if place == _YIELDED else place],
                {k: 1 / it.weight for k, it in bids.items()},
            )
            key = next(iter(bids)) if place in _IN_ORDER else queue.peek(steps)
            if fits(bids[key], bids[key].cost / self._limit, ledger):
                if place not in _IN_ORDER:
                    queue.take(steps)
                self._start(bids[key])
                return key
        return None

    def settle(self, demand: Demand, tokens: int) -> None:
        """A recovery that couldn't be made is paid for all the same, or it would be tried without end."""
        self._in_flight -= demand.cost
        if tokens or demand.purpose is not Purpose.RECOVERY:
            self.charge(tokens - demand.cost, demand.purpose)

    def charge(self, tokens: float, purpose: Purpose = Purpose.LIVENESS) -> None:
        self._accrue()
        match POLICIES[purpose].account:
            case "recovery":
                self._recovery_credit -= tokens / self._limit
            case "burst":
                self._bursts.add(round(tokens))
                self._owed_to_bursts -= tokens
            case "routine":
                self._routine_credit -= tokens / self._limit
                self._owed_to_bursts += _BURST_TURN * tokens

    def wait(self, now: float, *, is_sampled: bool) -> float:
        """Seconds from `now` until a routine trial or the heartbeat is next due."""
        since = now - self._last_routine
        timer, paid = (
            0.0 if is_sampled else self._interval - since,
            self._credited - now - self._routine_credit / self._routine_rate(),
        )
        return next((wait for wait in sorted(max(timer, it) for it in (paid, HEARTBEAT - since)) if wait > 0), math.inf)

    def hurry(self) -> None:
        """Make the heartbeat due."""
        self._last_routine = min(self._last_routine, self._clock() - HEARTBEAT)

    def forget(self, is_gone: Callable[[Hashable], bool]) -> None:
        for queue in self._queues.values():
            queue.forget(is_gone)

    def _start(self, demand: Demand) -> None:
        self._last_start, self._in_flight = self._clock(), self._in_flight + demand.cost
        if POLICIES[demand.purpose].on_timer or demand.purpose is Purpose.GREETING:
            self._last_routine, self._owed_to_bursts = self._last_start, 0.0
        self.charge(demand.cost, demand.purpose)

    def _ledger(self, reserve: float, is_sampled: bool, due: Sequence[Demand]) -> Ledger:
        now = self._accrue()
        return Ledger(
            spent=(self._budget.spent() + self._in_flight) / self._limit,
            bursts=self._bursts.total() / self._limit,
            reserve=reserve,
            is_recovering=any(it.purpose is Purpose.RECOVERY for it in due),
            is_proving=any(it.purpose in _PROVING and it.cost > _SMALL * self._limit for it in due),
            pace=self._budget.pace / self._limit,
            routine_credit=self._routine_credit,
            recovery_credit=self._recovery_credit,
            is_bursts_turn=self._owed_to_bursts > 0,
            since_routine=now - self._last_routine,
            is_timer_due=is_sampled or now - self._last_routine >= self._interval,
            is_idle=now - self._last_start >= self._interval,
        )

    def _routine_rate(self) -> float:
        share = _ROUTINE_SHARE * max(self._budget.pace, 1) / self._limit
        return share * max(1 - self._bursts.total() / self._limit, _ROUTINE_ADVANCE) / HOUR

    def _accrue(self) -> float:
        now = self._clock()
        passed, self._credited = max(0.0, now - self._credited), now
        self._routine_credit = min(self._routine_credit + passed * self._routine_rate(), _ROUTINE_ADVANCE)
        self._recovery_credit = min(self._recovery_credit + passed * _RECOVERY_SHARE / HOUR, _RECOVERY_SHARE)
        return now
