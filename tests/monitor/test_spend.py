import pytest

from sentinel.client.budget import Budget


def test_a_reservation_counts_until_it_is_settled_at_its_real_cost(clock):
    budget = Budget(100, clock)
    assert budget.reserve(80)
    assert not budget.reserve(21)
    budget.settle(80, 30)
    assert (budget.spent(), budget.reserve(71), budget.reserve(70)) == (30, False, True)


def test_spend_counts_for_a_whole_hour(clock):
    budget = Budget(100, clock)
    budget.settle(0, 100)
    clock.now += 3600
    assert budget.spent() == 100
    clock.now += 1
    assert budget.spent() == 0


def test_a_call_in_flight_is_restored_as_spent(clock):
    budget, restored = Budget(100, clock), Budget(100, clock)
    budget.settle(0, 10)
    budget.reserve(50)
    restored.restore(budget.dump())
    assert restored.spent() == 60


def test_spend_saved_under_a_clock_that_ran_ahead_still_expires_in_an_hour(clock):
    budget = Budget(100, clock)
    budget.restore({"spent": [[int(clock.now) + 10**6, 100]]})
    clock.now += 3601
    assert budget.spent() == 0


@pytest.mark.parametrize("saved", [{}, {"spent": [[1, -5]]}, {"spent": "x"}])
def test_damaged_spend_is_refused(clock, saved):
    with pytest.raises(ValueError, match="validation"):
        Budget(100, clock).restore(saved)
