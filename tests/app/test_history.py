import json
from dataclasses import astuple, replace

import pytest

from sentinel.alerting.views import Alert, Transition
from sentinel.app.history import MAX_ALERTS, MAX_CHANGES, AlertHistory
from sentinel.app.trends import MAX_MODELS, Trends
from sentinel.core.observation import Example, Observation
from sentinel.report.view import ServerChange
from sentinel.stats.intervals import NO_READING

DAY = 86400


def alert(time, state="firing", **changes):
    plain = Alert(
        "Drop", "critical", "accuracy_drop", "m", "all", state, NO_READING, "", 0.1, f"At {time}.", since=time
    )
    return replace(plain, **changes)


def fire(history, time, **changes):
    history.note([Transition(alert(time, **changes), "ok")], 0)


def resolve(history, time, **changes):
    history.note([Transition(alert(time, "ok", **changes), "firing")], 0)


def spans(history):
    return [(it.rule, it.model, it.fired, it.resolved) for it in history.alerts()]


def reopened(kept):
    fresh = type(kept)()
    fresh.restore(json.loads(json.dumps(kept.dump())))
    return fresh


def test_one_record_runs_from_a_models_first_slice_firing_to_its_last_resolving():
    history = AlertHistory()
    fire(history, 1, slice="a")
    fire(history, 2, slice="b")
    fire(history, 3, model="n")
    resolve(history, 4, slice="a")
    assert spans(history) == [("Drop", "n", 3, None), ("Drop", "m", 1, None)]
    resolve(history, 5, slice="b", reason="rolled back")
    fire(history, 6)
    assert spans(history) == [("Drop", "m", 6, None), ("Drop", "n", 3, None), ("Drop", "m", 1, 5)]
    first = history.alerts()[-1]
    assert (first.summary, first.slices, first.ending) == ("At 1.", ("a", "b"), "rolled back")


def test_a_rule_that_flaps_pushes_out_neither_a_page_nor_an_alert_that_still_fires():
    history = AlertHistory()
    fire(history, 0)
    resolve(history, 1)
    fire(history, 2, rule="Lasting", severity="info")
    for time in range(3, 3 + 2 * MAX_ALERTS):
        fire(history, time, rule="Flaps", severity="info")
        resolve(history, time, rule="Flaps", severity="info")
    assert [it.rule for it in history.alerts()] == ["Flaps"] * MAX_ALERTS + ["Lasting", "Drop"]
    assert history.alerts()[0].fired == 2 + 2 * MAX_ALERTS


def test_a_restart_keeps_records_whole_and_sets_them_right_by_what_still_fires():
    history = AlertHistory()
    fire(history, 1, examples=(Example(1, reply="half \ud800", curl="x" * 100_000), Example(1, curl="curl")))
    fire(history, 2, rule="Removed")
    assert [(it.reply, it.curl) for it in history.alerts()[1].examples] == [("half \ud800", ""), ("", "curl")]
    after = reopened(history)
    assert after.alerts() == history.alerts()
    after.reconcile([alert(1), alert(3, rule="Unrecorded"), alert(4, "ok", rule="Removed")], 9, 0)
    resolve(after, 10)
    assert spans(after) == [("Unrecorded", "m", 3, None), ("Removed", "m", 2, 9), ("Drop", "m", 1, 10)]


def test_a_change_of_server_is_recorded_once_however_often_it_is_found_again():
    history = AlertHistory()
    for time, (kind, cause) in enumerate([("restored", ""), *[("changed", "template")] * 2, *[("restored", "")] * 2]):
        history.note_change(ServerChange(time, "m", kind, cause))
        history = reopened(history)
    assert [(it.time, it.kind) for it in history.changes()] == [(3, "restored"), (1, "changed")]
    for time in range(2 * MAX_CHANGES):
        history.note_change(ServerChange(time, f"m{time}", "changed", "sampler"))
    assert len(history.changes()) == MAX_CHANGES


@pytest.mark.parametrize("kind", [AlertHistory, Trends])
def test_a_damaged_document_is_refused(kind):
    with pytest.raises(ValueError, match="validation error"):
        kind().restore({"alerts": [{"rule": 1}], "models": {"m": [[float("nan")]]}})


def test_readings_cover_a_week_in_bounded_room_and_lose_no_trial_of_it():
    trends, times = Trends(), range(0, 9 * DAY, 1800)
    for time in times:
        for slice_ in ("arithmetic", "all"):
            trends.add(Observation("accuracy_drop", "m", slice_, 1.0, 0.5), time)
    (trend,) = reopened(trends).view()
    assert 7 * DAY - 3600 <= times[-1] - trend.tallies[0].time <= 7 * DAY
    assert len(trend.tallies) <= 6 * 24 + 49
    kept = sum(time >= trend.tallies[0].time for time in times)
    assert [sum(column) for column in zip(*map(astuple, trend.tallies), strict=True)][3:] == [kept, kept, kept / 2]


def test_a_silent_models_readings_go_to_make_room_or_after_a_week():
    trends = Trends()
    for number in range(MAX_MODELS + 1):
        trends.add(Observation("probe_errors", f"m{number}", "all", 0.0), 60 * number)
    assert {trend.model for trend in trends.view()} == {f"m{number + 1}" for number in range(MAX_MODELS)}
    for step in range(MAX_MODELS):
        trends.add(Observation("probe_errors", "m1", "all", 0.0), 8 * DAY + 10 * step)
    assert [trend.model for trend in trends.view()] == ["m1"]
