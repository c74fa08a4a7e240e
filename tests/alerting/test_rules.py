import jsonschema
import pytest
from pydantic import ValidationError

from sentinel.alerting.rules import Rule, RuleFile
from sentinel.core.signals import LIVE, SIGNALS
from tests.alerting.cases import RULES, default_rules, read_yaml, rule


def first_error(model, written):
    with pytest.raises(ValidationError) as caught:
        model.model_validate(written)
    error = caught.value.errors()[0]
    return error["loc"], error["msg"]


@pytest.mark.parametrize(
    ("fields", "where", "cause"),
    [
        ("below: 80", "below", "write 80% or 0.8"),
        ("below: 120%", "below", "between 0% and 100%"),
        ("below: most", "below", "not a number"),
        ("below: true", "below", "not a number"),
        ("below: .nan", "below", "not a number"),
        ("below: 0", "below", "could not fire"),
        ("above: 1", "above", "never above 100%"),
        ("at_least: 0%", "at_least", "could not resolve"),
        ("beyond: 10%", "beyond", "for a gap or a drop"),
        ("belw: 80%", "belw", "did you mean 'below'"),
        ("below: 80%, above: 90%", "above", "both below and above"),
        ("below: 80%, absent_for: 5m", "absent_for", "both below and absent_for"),
        ("below: 80%, severity: warn", "severity", "did you mean 'warning'"),
        ("below: 80%, slice: midle", "slice", "did you mean 'middle'"),
        ("below: 80%, slice: []", "slice", "leave the field out"),
        ("below: 80%, model: other", "model", "never judged"),
        ("below: 80%, window: 1h", "window", "needs `evidence: none`"),
        ("below: 80%, evidence: none, window: 0s", "window", "longer than zero"),
        ("below: 80%, evidence: 1", "evidence", "write none, or"),
        ("below: 80%, min_share: 5%", "min_share", "is for counts"),
        ("below: 80%, labels: {a-b: c}", "labels", "a label's name"),
        ("below: 80%, labels: {model: c}", "labels", "choose another name"),
        ("below: 80%, labels: {team: [a]}", "labels", "is text"),
        ("absent_for: 5m, min_trials: 3", "min_trials", "does nothing"),
        ("below: 80%, name: my rule", "name", "letters, digits or underscores"),
        ("below: 80%, signal: context_recal", "signal", "did you mean 'context_recall'"),
        ("above: 150%, signal: composition_ratio", "above", "not a share"),
        ("above: 0, signal: composition_ratio", "above", "lies between"),
        ("above: -10%, signal: noise_drop", "above", "between 0% and 100%"),
        ("above: 3, signal: prompt_steps, evidence: 100", "evidence", "does nothing on a count"),
    ],
)
def test_a_bad_rule_is_refused_at_its_field_with_the_cause(fields, where, cause):
    place, message = first_error(Rule, {"name": "R", "signal": "context_recall"} | read_yaml(f"{{{fields}}}"))
    assert place[0] == where
    assert cause in message


_GOOD = {"name": "A", "signal": "context_recall", "below": 0.8}


@pytest.mark.parametrize(
    ("written", "where", "cause"),
    [
        ({"version": 2, "rules": [], "novelty": 1}, ("version",), "upgrade Sentinel"),
        ({"version": "one", "rules": []}, ("version",), "version: 1"),
        ({"rule": []}, ("rule",), "did you mean 'rules'"),
        ({"rules": None}, ("rules",), "[] for none"),
        ({"rules": [_GOOD] * 501}, ("rules",), "up to 500"),
        ({"rules": [_GOOD, _GOOD | {"name": "a"}]}, ("rules", 1, "name"), "already named"),
        ({"rules": ["A"]}, ("rules", 0), "a rule is a mapping"),
        ({"rules": [{"name": "A", "signal": "context_recall"}]}, ("rules", 0), "needs a limit"),
        ([_GOOD], (), "a rules file is a mapping"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(written, where, cause):
    place, message = first_error(RuleFile, written)
    assert place == where
    assert cause in message


def test_a_percentage_is_the_same_limit_as_its_fraction():
    assert rule(below="57%") == rule(below=0.57)
    assert (rule(below="57%").limit, rule(below=0.57).limit_words) == (0.57, "below 57%")
    assert (rule(absent_for="90m").limit, rule(absent_for="90m").limit_words) == (None, "absent for 1h30m")


def test_a_rule_survives_being_written_out_and_read_back():
    assert all(Rule.model_validate(written.model_dump()) == written for written in default_rules())


def test_globs_choose_series_and_brackets_are_plain_text():
    chosen = rule(below=0.8, model=["llama-*", "big[1m]"], slice="m*")
    assert chosen.matches("llama-3/8b", "middle")
    assert chosen.matches("big[1m]", "middle")
    assert not chosen.matches("big1", "middle")
    assert not chosen.matches("llama-3", "end")
    assert not rule(below=0.8, model="*").matches("other", "middle")


def test_the_json_schema_describes_every_field_and_accepts_the_default_rules():
    schema = RuleFile.model_json_schema()
    assert all(field["description"] for field in schema["$defs"]["Rule"]["properties"].values())
    jsonschema.validate(read_yaml((RULES / "default.yaml").read_text()), schema)


def test_by_default_only_a_regression_pages_and_every_live_check_has_a_rule():
    assert [each.name for each in default_rules() if each.severity == "critical"] == [
        "AccuracyDrop",
        "RepliesCorrupted",
    ]
    assert {name for name, s in SIGNALS.items() if s.source == LIVE} <= {each.signal for each in default_rules()}
