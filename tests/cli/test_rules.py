import json

import pytest
import typer
from ruamel.yaml import YAML
from typer.testing import CliRunner

from sentinel.alerting.export.render import export_rules
from sentinel.cli.rules import rules_app, schema_command
from sentinel.core.errors import InputError
from sentinel.store.rules import load_rules

START = 1_800_000_000
RECALL = {"signal": "context_recall", "model": "m", "slice": "middle"}


@pytest.fixture
def rules(tmp_path):
    def write(fields):
        path = tmp_path / "rules.yaml"
        path.write_text(f"version: 1\nrules:\n  - {{name: Mine, {fields}}}\n")
        return path

    return write


@pytest.fixture
def replay(tmp_path, rules):
    def play(fields, records):
        log = tmp_path / "log.jsonl"
        log.write_text("".join(json.dumps(record) + "\n" for record in records))
        return run("replay", log, "--rules", rules(fields)).splitlines()

    return play


def run(*arguments, app=rules_app):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def firings(lines):
    """The lines on which an alert starts or stops firing."""
    found, firing = [], False
    for change in map(json.loads, lines):
        if firing != (change["state"] == "firing"):
            firing = not firing
            found.append(change["line"])
    return found


def test_check_counts_the_rules(rules):
    path = rules("signal: context_recall, below: 80%, enabled: false")
    assert run("check", path) == f"{path}: OK, 1 rule, 1 disabled\n"
    assert run("check").startswith("built-in rules: OK, ")


def test_check_refuses_a_bad_file(rules):
    with pytest.raises(InputError, match=r"rules\.yaml:3: below: "):
        run("check", rules("signal: context_recall, below: 80"))


def test_replay_prints_a_line_when_an_alert_fires_and_resolves(replay):
    lines = replay("signal: context_recall, below: 80%", [RECALL | {"value": value} for value in [0] * 20 + [1] * 80])
    fired, resolved = firings(lines)
    assert 1 < fired <= 20 < resolved
    assert f'{{"line": {fired}, "rule": "Mine", "model": "m", "slice": "middle", "state": "firing"}}' in lines


def test_a_window_follows_the_time_in_the_log(replay):
    digits = {"signal": "prompt_digits", "model": "m"}
    records = [
        digits | {"value": value, "time": START + after} for value, after in [(1, 0), (5, 1), (1, 500), (1, 700)]
    ]
    assert firings(replay("signal: prompt_digits, at_least: 4, window: 10m", records)) == [2, 4]


def test_a_gap_in_the_log_fires_absent_for_and_a_step_back_does_not(replay):
    records = [RECALL | {"value": 1, "time": START + after} for after in (0, 3000, -9000, 6000, 10_000)]
    assert firings(replay("signal: context_recall, absent_for: 1h", records)) == [5, 5]


def test_an_empty_log_is_not_taken_for_health(replay):
    with pytest.raises(InputError, match="the log has no observations"):
        replay("signal: context_recall, below: 80%", [])


@pytest.mark.parametrize(
    ("format_", "key"), [("prometheus", "groups"), ("operator", "spec"), ("grafana", "apiVersion")]
)
def test_export_prints_the_given_rules(rules, format_, key):
    path = rules("signal: context_recall, below: 80%")
    text = run("export", "--format", format_, "--rules", path, "--runbook-url", "https://wiki.example/book")
    assert key in YAML(typ="safe").load(text)
    assert "https://wiki.example/book#mine" in text


def test_export_defaults_to_the_built_in_rules_and_runbook():
    assert run("export", "--format", "prometheus") == export_rules(load_rules(None), "prometheus")


@pytest.mark.parametrize("name", ["rules", "config"])
def test_schema_prints_json(name):
    app = typer.Typer()
    app.command()(schema_command)
    assert json.loads(run(name, app=app))["title"] == f"Sentinel {name}"
