"""The life cycle's table."""

import pytest

from sentinel.monitor.lifecycle import TRANSITIONS, Action, Event, State

CHANGED = State.COMPARING, State.WORSE, State.NO_WORSE


def follow(*events, state=State.UNCHECKED):
    """The last state, and the last event's actions."""
    for event in events:
        state, actions = TRANSITIONS.get((state, Event[event]), (state, ()))
    return state.name, {action.name for action in actions}


@pytest.mark.parametrize(
    ("events", "state", "actions"),
    [
        ("MATCHES_BASELINE", "SAME", ""),
        ("MATCHES_BASELINE FAILED MATCHES_BASELINE", "SAME", ""),
        ("MATCHES_BASELINE FAILED RECOVERED", "SAME", "COMPARE_UNSCORED"),
        ("MATCHES_BASELINE DIFFERS", "COMPARING", "NOTE_CHANGE COMPARE"),
        ("DIFFERS PASSED RECORDED", "ACCEPTED", "NOTE_ACCEPTANCE"),
        ("DIFFERS PASSED RECORDED MATCHES_ACCEPTED", "ACCEPTED", ""),
        ("DIFFERS PASSED FAILED RECORDED", "WORSE", ""),
        ("DIFFERS FAILED RECOVERED", "WORSE", "COMPARE_UNSCORED"),
        ("DIFFERS FAILED RECOVERED PASSED", "NO_WORSE", ""),
        ("DIFFERS FAILED MATCHES_BASELINE", "SAME", "NOTE_ROLLBACK RESOLVE_PAGES COMPARE"),
        ("DIFFERS PASSED RECORDED DIFFERS FAILED MATCHES_ACCEPTED", "ACCEPTED", "NOTE_ROLLBACK RESOLVE_PAGES COMPARE"),
    ],
)
def test_a_servers_story(events, state, actions):
    assert follow(*events.split()) == (state, set(actions.split()))


def test_only_a_rollback_resolves_a_page_without_evidence():
    resolving = {event for (_, event), (_, actions) in TRANSITIONS.items() if Action.RESOLVE_PAGES in actions}
    assert resolving == {Event.MATCHES_BASELINE, Event.MATCHES_ACCEPTED}


def test_a_changed_server_is_accepted_only_once_it_may_stay():
    accepting = {state for state in CHANGED if follow("RECORDED", state=state)[0] == "ACCEPTED"}
    assert accepting == {State.NO_WORSE}
