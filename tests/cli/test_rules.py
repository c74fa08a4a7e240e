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
    def play(fields, records, *flags):
        log = tmp_path / "log.jsonl"
        log.write_text("".join(json.dumps(record) + "\n" for record in records))
        return run("replay", log, "--rules", rules(fields), *flags).splitlines()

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
    assert run("check", "--strict").startswith("built-in rules: OK, ")


@pytest.mark.parametrize(("flags", "code", "verdict"), [([], 0, "OK"), (["--strict"], 2, "refused by --strict")])
def test_a_warning_fails_only_a_strict_check(rules, flags, code, verdict):
    path = rules("signal: context_recall, above: 80%")
    result = CliRunner().invoke(rules_app, ["check", str(path), *flags])
    assert (result.exit_code, result.stdout) == (code, f"{path}: {verdict}, 1 rule, 1 warning\n")
    assert result.stderr.startswith(f"{path}:3: warning: Mine: context_recall is worse when low")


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


def test_a_summary_times_what_happened_between_lines_and_names_what_had_no_data(tmp_path):
    rules, log = tmp_path / "rules.yaml", tmp_path / "log.jsonl"
    rules.write_text("""rules:
      - {name: Digits, signal: prompt_digits, at_least: 4, window: 10m, severity: info}
      - {name: Silent, signal: context_recall, absent_for: 1h}
      - {name: Recall, signal: context_recall, below: 80%, severity: critical}
      - {name: Plain, signal: context_recall, below: 80%, evidence: none, slice: end}
      - {name: Unproven, signal: context_recall, below: 80%, evidence: 1e15, slice: end}
      - {name: Fine, signal: prompt_digits, at_least: 9}
      - {name: Tools, signal: tool_accuracy, below: 50%}
      - {name: Off, signal: tool_accuracy, below: 50%, enabled: false}""")
    records = [{"signal": "prompt_digits", "model": "m\x1b", "value": 5, "time": START}]
    records += [RECALL | {"slice": part, "value": 0, "time": START + 60} for part in ["middle", "end"] * 15]
    records += [RECALL | {"value": 0, "time": START + 7200}]
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert run("replay", log, "--rules", rules, "--summary").split("\n\n") == [
        "32 observations from 2027-01-15 08:00:00 to 10:00:00 UTC (2h).",
        "Still firing at the end:\n  Recall (critical) for m\n    since 2027-01-15 08:01:00 UTC (1h59m) on middle, end",
        "Fired and ended:\n"
        "  Plain (warning) for m\n    2027-01-15 08:01:00 to 08:16:00 UTC (15m) on end; ended for lack of data\n"
        "  Silent (warning)\n    2027-01-15 09:01:00 to 10:00:00 UTC (59m)\n"
        "  Digits (info) for 'm\\x1b'\n    2027-01-15 08:00:00 to 08:10:00 UTC (10m)",
        "Over the limit at the end, but not proven (1): Unproven",
        "Never fired (1): Fine",
        "Never had data (1): Tools\n",
    ]


def test_a_summary_of_a_log_without_times_goes_by_line_and_folds_a_flapping_alert(replay):
    records = [RECALL | {"value": value} for value in [0, 1] * 5]
    assert replay("signal: context_recall, below: 50%, evidence: none", records, "--summary")[2:] == [
        "Fired and ended:",
        "  Mine (warning) for m",
        "    2 earlier times, from line 1",
        *(f"    line {line} to line {line + 1} on middle" for line in (5, 7, 9)),
    ]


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
