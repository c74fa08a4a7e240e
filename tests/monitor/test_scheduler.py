"""The scheduler's choices, by table."""

from collections import Counter

import pytest

from sentinel.client.budget import Budget
from sentinel.monitor.experiment import Demand, Purpose
from sentinel.monitor.scheduler import POLICIES, Ledger, Scheduler, fits, rank, reserve_for

DUE = Ledger(is_timer_due=True, is_idle=True, recovery_credit=0.2)


def first(purposes, ledger):
    ranks = {it: rank(Demand(it), ledger) for it in purposes if fits(Demand(it), 0.001, ledger)}
    return min((it for it in ranks if ranks[it] is not None), key=ranks.get, default=None)


def test_every_purpose_has_a_policy():
    assert POLICIES.keys() == set(Purpose)


@pytest.mark.parametrize(
    ("names", "state", "chosen"),
    [
        ("ROUTINE PATHS FINGERPRINTS LIVENESS", {}, "LIVENESS"),
        ("ROUTINE EARLY_COMPARISON", {}, "EARLY_COMPARISON"),
        ("ROUTINE EARLY_COMPARISON", {"since_routine": 400}, "ROUTINE"),
        ("ROUTINE COMPARISON", {}, "ROUTINE"),
        ("ROUTINE COMPARISON", {"is_bursts_turn": True}, "COMPARISON"),
        ("ROUTINE COMPARISON", {"is_timer_due": False}, "COMPARISON"),
        ("WARNING", {"bursts": 0.6}, None),
        ("COMPARISON WARNING", {"bursts": 0.8}, None),
        ("COMPARISON SUSPICION", {"bursts": 0.8}, "SUSPICION"),
        ("WARNING SPARE COMPARISON", {"spent": 0.46, "pace": 0.5}, "COMPARISON"),
        ("ROUTINE HEARTBEAT", {"routine_credit": -0.01}, None),
        ("ROUTINE HEARTBEAT", {"routine_credit": -0.01, "since_routine": 600}, "HEARTBEAT"),
        ("ROUTINE HEARTBEAT", {"since_routine": 600}, "ROUTINE"),
        ("SPARE LEARNING", {}, "LEARNING"),
        ("SPARE LEARNING", {"spent": 0.75}, None),
        ("ROUTINE SUSPICION PATHS", {"spent": 0.92}, "PATHS"),
        ("ROUTINE SUSPICION RECOVERY SPARE", {"spent": 0.72, "is_recovering": True}, "RECOVERY"),
        ("RECOVERY", {"recovery_credit": 0.1, "is_recovering": True}, None),
    ],
)
def test_who_goes_first(names, state, chosen):
    assert first([Purpose[name] for name in names.split()], DUE._replace(**state)) == (chosen and Purpose[chosen])


@pytest.mark.parametrize("reserve", [0.05, 0.25])
@pytest.mark.parametrize("is_recovering", [False, True])
def test_the_reserve_is_only_for_proving_a_page_and_for_staying_in_sight(reserve, is_recovering):
    ledger = DUE._replace(spent=1 - reserve, reserve=reserve, is_recovering=is_recovering)
    allowed = {it.name for it in Purpose if fits(Demand(it), 0.001, ledger)}
    assert allowed - {"STEADY"} == {"SHRINKING", "SPOILT", "PROOF", "HEARTBEAT", "GREETING", "LIVENESS"}
    # Steady questions may take the first quarter of it, unless a page is waiting to end.
    assert ("STEADY" in allowed) != is_recovering
    assert not fits(Demand(Purpose.STEADY), 0.001, ledger._replace(spent=1 - 0.75 * reserve))


def test_while_a_costly_failure_is_being_proven_other_costly_batches_wait():
    allowed = {it.name for it in Purpose if fits(Demand(it), 0.05, DUE._replace(is_proving=True))}
    assert {"SHRINKING", "PROOF", "FINGERPRINTS"} <= allowed
    assert allowed.isdisjoint({"ROUTINE", "COMPARISON", "WARNING", "PATHS"})
    assert fits(Demand(Purpose.ROUTINE), 0.005, DUE._replace(is_proving=True))


def test_the_reserve_grows_with_what_a_page_costs():
    assert [reserve_for(tokens, 20_000) for tokens in (0, 1000, 9000)] == [0.05, 0.1, 0.25]


def test_a_recovery_that_looks_near_may_spend_its_savings():
    ledger = DUE._replace(recovery_credit=0.01, is_idle=False)
    assert [rank(Demand(Purpose.RECOVERY, lead=lead), ledger) is not None for lead in (0, 0.2, 0.5)] == [
        False,
        False,
        True,
    ]


def test_a_batch_is_admitted_whole_and_counts_until_it_is_settled(clock):
    scheduler, batch = Scheduler(Budget(1000, clock), 30, clock), Demand(Purpose.SUSPICION, cost=250)
    assert [scheduler.choose({"batch": batch}) for _ in range(4)] == ["batch"] * 3 + [None]
    scheduler.settle(batch, 0)
    assert scheduler.choose({"batch": batch}) == "batch"


def test_turns_go_by_weight_and_none_comes_before_its_time(clock):
    scheduler = Scheduler(Budget(10**9, clock), 30, clock)
    demands = {name: Demand(Purpose.WARNING, weight=weight) for name, weight in (("light", 1), ("heavy", 3))}
    demands["later"] = Demand(Purpose.LIVENESS, due=clock.now + 1)
    turns = Counter(scheduler.choose(demands) for _ in range(400))
    assert turns == pytest.approx({"light": 100, "heavy": 300}, abs=1)


def test_a_costly_routine_job_keeps_its_turn_until_it_fits(clock):
    budget = Budget(1000, clock)
    scheduler = Scheduler(budget, 0, clock)
    demands = {"costly": Demand(Purpose.ROUTINE, cost=250), "cheap": Demand(Purpose.ROUTINE, cost=1)}
    budget.settle(0, 700)
    assert scheduler.choose(demands) is None
    clock.now += 3601
    assert scheduler.choose(demands) == "costly"
