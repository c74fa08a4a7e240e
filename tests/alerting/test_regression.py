import json
from random import Random

import pytest

from sentinel.alerting.engine import Engine
from sentinel.alerting.views import LikelyCause
from sentinel.core.errors import InputError
from sentinel.core.observation import Recorded
from sentinel.store.observations import ObservationLog, read_observations
from tests.alerting.cases import feed, only, rule, trials
from tests.rare_events import fleet_pages_in_a_life, pages_in_a_life

DROP = "accuracy_drop"
FRESH = Recorded("fresh", 0.9, 0.9, 1.0)


def engine_for(**fields):
    return Engine([rule(DROP, above=0.1, **fields)], lambda: 1.0)


def answers(accuracy, count, seed=1):
    rng = Random(seed)
    return [(float(rng.random() < accuracy), 0.86) for _ in range(count)]


def paired(engine, lost, kept=0, era=1.0, kind="paired"):
    """Against a level so weak that only the pairing can show anything."""
    return feed(engine, DROP, [(1, 0.3)] * kept + [(0, 0.3)] * lost, recorded=Recorded(kind, 1.0, 0.3, era))


def fires(changes):
    return sum(change.alert.state == "firing" for change in changes)


@pytest.mark.parametrize(("accuracy", "pages"), [(0.9, 0), (0.86, 0), (0.79, 1), (0.6, 1)])
def test_a_fall_of_under_half_the_limit_never_pages_and_one_over_the_limit_pages_once(accuracy, pages):
    assert fires(feed(engine_for(), DROP, answers(accuracy, 20_000), recorded=FRESH)) == pages


def test_a_fall_between_half_the_limit_and_all_of_it_does_not_flap():
    assert fires(feed(engine_for(), DROP, answers(0.825, 60_000), recorded=FRESH)) <= 2


def test_the_bank_asked_again_adds_nothing_to_what_it_showed_before():
    engine = engine_for()
    assert not any(fires(paired(engine, 15, era=era)) for era in range(1, 20))
    assert fires(paired(engine, 15, era=19))


def test_a_question_that_the_fingerprints_show_to_be_harmed_needs_less_evidence():
    assert [fires(paired(engine_for(), 13, kind=kind)) for kind in ("paired", "suspect")] == [0, 1]


def test_a_page_says_from_what_to_what_and_why():
    engine = engine_for()
    engine.causes["m"] = {"all": LikelyCause("template", "The likely cause is a test.", "It was seen.")}
    (page,) = [change.alert for change in paired(engine, 40, kept=25) if change.alert.state == "firing"]
    assert page.summary == (
        "Accuracy of m: 100% before, 54% now, on 46 middle questions; "
        "the alert is for a fall above 10%. The likely cause is a test. It was seen."
    )
    assert (page.before, page.after, page.cause.name) == (1, 25 / 46, "template")


def test_only_fresh_questions_feed_the_fleet_and_never_with_a_luckier_control_than_the_pod_has_seen():
    engine = engine_for()
    for kind in ("paired", "suspect", "again"):
        paired(engine, 2, kept=2, kind=kind)
    feed(engine, DROP, [(1, 0.86)], recorded=FRESH._replace(expected=0.8))
    (series,) = engine.series()
    assert (series.trials, series.value_sum, series.control_sum, series.recent.trials) == (1, 1, 0.8, 13)


@pytest.mark.parametrize("evidence", [100, 10_000])
def test_a_rules_own_evidence_is_the_threshold_of_its_page_and_changes_nothing_else(evidence):
    def trials_to_page(**fields):
        engine = engine_for(**fields)
        return [fires(feed(engine, DROP, [answer], recorded=FRESH)) for answer in answers(0.5, 200)].index(1)

    assert trials_to_page(evidence=evidence) < trials_to_page(evidence=1e8) == trials_to_page()
    assert [fires(paired(it, 20)) for it in (engine_for(evidence=evidence), engine_for())] == [1, 0]


def test_a_logged_trial_with_only_a_control_is_weighed_as_for_any_rule():
    implied, written = (feed(engine_for(**it), DROP, answers(0.7, 3000)) for it in ({}, {"evidence": 10_000}))
    assert implied == written
    assert fires(implied)


def test_a_page_outlives_a_restart_and_no_repeat_resolves_it():
    before, after = engine_for(), engine_for()
    paired(before, 40)
    after.restore(json.loads(json.dumps(before.dump())))
    assert only(after).summary == only(before).summary
    paired(after, 0, kept=500, era=2.0)
    assert only(after).state == "firing"
    feed(after, DROP, answers(0.95, 200), recorded=FRESH._replace(era=2.0))
    assert only(after).state == "ok"


def test_an_edit_of_the_rule_does_not_bring_back_the_page_of_a_server_that_has_gone():
    engine = engine_for()
    paired(engine, 40)
    assert [change.alert.reason for change in engine.resolve("m", "rolled back")] == ["rolled back"]
    assert not fires(engine.set_rules([rule(DROP, above=0.12)]))


def test_the_log_keeps_what_a_replay_needs(tmp_path):
    written = trials(DROP, [(0.0, 0.86)], recorded=FRESH, time=5.0)
    log = ObservationLog(path := tmp_path / "log.jsonl")
    log.append(*written)
    log.flush()
    assert [seen for _, seen in read_observations(path)] == written
    path.write_text(path.read_text().replace("fresh", "stale"))
    with pytest.raises(InputError, match=r"log.jsonl:1: recorded must be an object whose kind is one of fresh, "):
        list(read_observations(path))


def test_the_estimate_of_a_rare_page_agrees_with_counting_where_pages_are_common():
    low = {"evidence": {"fresh": 150, "paired": 150}}
    estimated, _ = pages_in_a_life([30], [40], 0.8, 1000, **low)
    counted, _ = pages_in_a_life([30], [40], 0.8, 2000, **low, lucks=(0,), harms=(1,))
    assert estimated == pytest.approx(counted, rel=0.4)
    assert counted > 0.01


def test_a_small_bank_pages_falsely_far_less_than_once_in_100_pod_years():
    assert 0 < 5218 * pages_in_a_life([50], [500], 0.8, 200)[0] < 0.01
    assert 0 < 52 * fleet_pages_in_a_life(50, 20, 0.8) < 0.05
