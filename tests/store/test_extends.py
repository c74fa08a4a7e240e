from pathlib import Path

import pytest

from sentinel.alerting.engine import Engine
from sentinel.alerting.export.alerts import exported_alerts
from sentinel.store.rules import check_rules, load_rules
from tests.alerting.cases import feed
from tests.store.conftest import refusal, write

BUILT_IN = {rule.name: rule for rule in load_rules(None)}


def extending(*rules, head="", name="r.yaml"):
    return write(name, f"extends: default\n{head}rules:\n" + "".join(f"  - {{{rule}}}\n" for rule in rules))


def by_name(path):
    return {rule.name: rule for rule in load_rules(Path(path))}


@pytest.mark.parametrize("rest", ["", "rules:\n  # none yet", "rules: []"])
def test_a_file_with_no_rules_of_its_own_has_the_built_in_ones(rest):
    assert load_rules(write("r.yaml", f"extends: default\n{rest}")) == tuple(BUILT_IN.values())


@pytest.mark.parametrize(
    ("name", "fields", "changes"),
    [
        ("AccuracyDrop", "above: 5%", {"above": 0.05}),
        ("AccuracyDrop", "at_least: 5%", {"above": None, "at_least": 0.05}),
        ("AccuracyDrop", "enabled: false", {"enabled": False}),
        ("AccuracyDrop", "exclude_model: draft-*, model: null", {"exclude_model": ("draft-*",)}),
        ("ArithmeticAccuracyLow", "slice: null", {"slice": ()}),
        ("CompositionRatioHigh", "summary: ~", {"summary": ""}),
        ("EndpointUnresponsive", "window: 2m", {"window": 120}),
        ("EndpointUnresponsive", "evidence: 100", {"evidence": 100, "window": None}),
        ("ServerChanged", "absent_for: 1m", {"above": None, "absent_for": 60, "evidence": 1e4, "window": None}),
        ("ProbesAbsent", "above: 50%", {"above": 0.5, "absent_for": None}),
        ("PromptStepsHigh", "above: 9", {"above": 9}),
    ],
)
def test_only_the_fields_written_change_and_those_that_they_leave_idle(name, fields, changes):
    rules = by_name(extending(f"name: {name.lower()}, {fields}"))
    assert list(rules) == list(BUILT_IN)
    assert rules == BUILT_IN | {name: BUILT_IN[name].model_copy(update=changes)}


def test_a_changed_limit_still_pages_by_the_recorded_baseline():
    rules = by_name(extending("name: AccuracyDrop, above: 5%", head="labels: {team: a}\n"))
    assert rules["AccuracyDrop"].uses_recording


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("name: AcuracyDrop, above: 5%", "no built-in rule is named 'AcuracyDrop'; did you mean 'AccuracyDrop'? A"),
        ("name: Zed, above: 5%", "no built-in rule is named 'Zed'; a new rule needs a signal"),
        ("name: Zed, singal: tool_accuracy", "unknown field 'singal'; did you mean 'signal'?"),
        ("name: AccuracyDrop, abov: null", "unknown field 'abov'; did you mean 'above'?"),
        ("name: AccuracyDrop, above: 5", "above: 5 would be 500%"),
        ("name: AccuracyDrop, above: null", "AccuracyDrop needs a limit"),
        ("name: AccuracyDrop, above: 5%, beyond: 5%", "AccuracyDrop has both above and beyond"),
        ("name: AccuracyDrop, severity: ", "severity has no value; to clear it, write `severity: null`"),
        ("name: AccuracyDrop, window: 1h", "window needs `evidence: none`"),
        ("name: ArithmeticAccuracyLow, slice: []", "and write `slice: null` to clear the built-in one"),
        ("name: ArithmeticAccuracyLow, signal: context_recall", "its slice and below would be inherited"),
        ("above: 5%", "name is missing"),
    ],
)
def test_a_bad_change_is_refused_at_the_users_line(fields, message):
    said = refusal(load_rules, extending("name: ProbesAbsent", fields))
    assert said.startswith("r.yaml:4: ")
    assert message in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 1\nextends: base.yaml", "2: extends: write `extends: default`; only the built-in rules"),
        ("version: 1\nextends:", "2: extends: write `extends: default`"),
        ("extends: default\nrules: {name: A}", "2: rules: write a list"),
        ("extends: default\nrules: [AccuracyDrop]", "2: a rule is a mapping"),
        ("extends: default\nlabels:\n  pod: a", "3: labels.pod: Sentinel or Prometheus sets the label 'pod'"),
        ("extends: default\nversion: 2\nrules: [{name: New}]", "2: version: this file is newer"),
        ("rules:\n- {name: AccuracyDrop, above: 5%}", "2: signal is missing; to change the built-in rule of this"),
    ],
)
def test_a_bad_head_is_refused_at_its_line(text, message):
    assert refusal(load_rules, write("r.yaml", text)).startswith(f"r.yaml:{message}")


def test_a_files_labels_reach_its_own_and_inherited_alerts_and_a_rules_own_win():
    path = extending(
        "name: AccuracyDrop, labels: {team: oncall}",
        "name: Mine, signal: tool_accuracy, below: 50%",
        head="labels: {team: search, tier: 1}\n",
    )
    alerts = [alert for alert in exported_alerts(load_rules(path)) if alert.group != "health"]
    assert {alert.labels["tier"] for alert in alerts} == {"1"}
    assert {alert.name for alert in alerts if alert.labels["team"] != "search"} == {"AccuracyDrop"}
    assert "Mine" in {alert.name for alert in alerts}


def test_a_folder_inherits_once_and_each_files_labels_stay_with_its_rules():
    write("d/a.yaml", "labels: {team: a}\nrules: [{name: ArithmeticAccuracyLow, signal: tool_accuracy, below: 9%}]")
    extending(head="labels: {team: b}\n", name="d/b.yaml")
    extending("name: AccuracyDrop, above: 5%", head="labels: {team: c}\n", name="d/c.yaml")
    rules, warnings = check_rules(Path("d"))
    assert [rule.name for rule in rules] == list(BUILT_IN)
    others = {(rule.name, rule.slice, rule.labels["team"]) for rule in rules if rule.labels != {"team": "b"}}
    assert others == {("ArithmeticAccuracyLow", (), "a"), ("AccuracyDrop", (), "c")}
    assert warnings == [
        "d/c.yaml:2: warning: the inherited rules take the label 'team' from d/b.yaml; set it on this file's rules"
    ]


def test_two_files_may_not_change_one_rule():
    for name in "ab":
        extending("name: AccuracyDrop, above: 5%", name=f"d/{name}.yaml")
    assert "d/b.yaml:3: a rule named 'AccuracyDrop' is already defined at d/a.yaml:3" in refusal(load_rules, Path("d"))


def test_an_alert_outlasts_a_reload_and_a_restart_into_a_file_that_extends(clock):
    engine = Engine(load_rules(None), clock)
    feed(engine, "context_recall", [0] * 20)
    fired, saved = clock.now, engine.dump()
    clock.now += 60
    rules = load_rules(extending("name: ContextRecallLow, exclude_model: x", head="labels: {team: a}\n"))
    assert engine.set_rules(rules) == []
    restarted = Engine(rules, clock)
    restarted.restore(saved)
    assert [(it.rule, it.since) for it in restarted.alerts() if it.state == "firing"] == [("ContextRecallLow", fired)]
