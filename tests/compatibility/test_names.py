"""Every name that the release offered still exists, and means what it meant. New ones may join them."""

import sys

import pytest

from tests.compatibility import surface
from tests.compatibility.surface import V1, read_json
from tests.processes import fetch

SETTINGS = read_json(V1 / "settings.json")


def lost(fixture, present):
    return sorted(set(read_json(V1 / fixture)) - present)


@pytest.fixture
def endpoint_url(monkeypatch):
    monkeypatch.setenv("SENTINEL_UPSTREAM__URL", SETTINGS["upstream.url"]["default"])


def test_every_command_and_flag_remains():
    # A flag that was required may become optional.
    assert [fact for fact in lost("commands.json", surface.commands()) if not fact.endswith(": required")] == []


def test_no_old_command_requires_more_than_it_did():
    old = set(read_json(V1 / "commands.json"))
    required = [fact for fact in surface.commands() - old if fact.endswith(": required")]
    assert [fact for fact in required if fact.partition(" -")[0].partition(" argument")[0] in old] == []


def test_every_setting_keeps_its_default(endpoint_url):
    now = surface.settings()
    # The changelog gives the upgrade steps for these.
    changed = dict.fromkeys(["probes.max_context_tokens", "probes.concurrency", "probes.max_live_inflight"])
    assert {name: now[name] for name in SETTINGS} == {name: row["default"] for name, row in SETTINGS.items()} | changed


def test_a_config_file_that_sets_everything_reads_the_same():
    now = surface.settings(V1 / "config.yaml")
    assert {name: now[name] for name in SETTINGS} == {name: row["configured"] for name, row in SETTINGS.items()}


def test_every_variable_reads_the_same(endpoint_url, monkeypatch):
    for name, row in SETTINGS.items():
        variable, text, value = row["variable"]
        with monkeypatch.context() as alone:
            alone.setenv(variable, text)
            assert surface.settings()[name] == value, variable


def test_every_rule_field_and_signal_remains():
    old, fields = read_json(V1 / "rule-names.json"), surface.rule_fields()
    assert set(old["fields"]) - set(fields) == set()
    assert set(old["signals"]) - set(fields["signal"]["enum"]) == set()


@pytest.mark.parametrize(("name", "count"), [("rules.yaml", "30 rules"), ("every-field.yaml", "6 rules, 1 disabled")])
def test_old_rules_files_are_accepted(name, count):
    assert f"OK, {count}" in surface.printed("rules", "check", V1 / name)


def test_every_exported_alert_remains_in_its_group():
    def pairs(groups):
        return {(group, alert) for group, alerts in groups.items() for alert in alerts}

    assert pairs(read_json(V1 / "alerts.json")) - pairs(surface.exported_alerts()) == set()


async def test_a_check_writes_every_json_field_with_its_type(tmp_path):
    document = await surface.busy_check(tmp_path, V1 / "baseline.json")
    assert (document["version"], lost("check-fields.json", surface.fields(document))) == (1, [])


@pytest.mark.processes
async def test_a_sidecar_serves_every_metric_status_field_and_route(tmp_path):
    def missing():
        metrics = lost("metrics.json", surface.metrics(fetch(f"{running.admin}/metrics")))
        metrics = [name for name in metrics if sys.platform == "linux" or not name.startswith("process_")]
        return metrics + lost("status-fields.json", surface.fields(running.status()))

    routes = read_json(V1 / "routes.json")
    async with surface.busy_sentinel(tmp_path, V1 / "baseline.json") as running:
        assert await surface.settled(missing) == []
        assert running.status()["version"] == 1
        assert {route: await surface.answer_of(running.admin, route) for route in routes} == routes
