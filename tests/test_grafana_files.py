"""What can be known of Grafana's files without a server. tests/e2e/test_grafana.py runs their queries."""

import functools
import json
import re
from typing import get_args

import jsonschema
import pytest

from grafana import configmap
from grafana.dashboard import render
from sentinel.alerting.export.render import export_rules
from sentinel.app.canary import CanaryState
from sentinel.monitor.lifecycle import ComparisonState
from sentinel.report.view import MirrorState
from tests.alerting.cases import default_rules, read_yaml
from tests.processes import ROOT

DASHBOARD = ROOT / "grafana/dashboards/sentinel.json"
CONFIG_MAP = ROOT / "deploy/kubernetes/dashboard/configmap.yaml"
PROVISIONING = ROOT / "grafana/provisioning"


@functools.cache
def provisioned(name):
    return read_yaml((PROVISIONING / name).read_text())


def panels():
    """A row holds its panels only while it is folded."""
    return [panel for each in json.loads(DASHBOARD.read_text())["panels"] for panel in each.get("panels", [each])]


def dashboard_queries():
    marks = json.loads(DASHBOARD.read_text())["annotations"]["list"]
    asked = {(panel["title"], target["refId"]): target["expr"] for panel in panels() for target in panel["targets"]}
    return asked | {(mark["name"], "mark"): mark["expr"] for mark in marks}


def alert_rules():
    return [(group, rule) for group in provisioned("alerting/rules.yaml")["groups"] for rule in group["rules"]]


@pytest.fixture
def schema(shared):
    def load(name, definition):
        whole = json.loads((shared / f"schemas/grafana/{name}.json").read_text())
        return jsonschema.Draft7Validator(whole | {"$ref": f"#/definitions/{definition}"})

    return load


def test_the_generated_files_are_not_stale():
    fresh = [
        DASHBOARD.read_text() == render(),
        CONFIG_MAP.read_text() == configmap.render(),
        (PROVISIONING / "alerting/rules.yaml").read_text() == export_rules(default_rules(), "grafana"),
        provisioned("alerting/template.yaml")["templates"][0]["template"]
        == (ROOT / "rules/notification.tmpl").read_text(),
    ]
    assert all(fresh), "run: make exports"


def test_the_dashboard_and_its_queries_fit_grafanas_schemas(schema):
    schema("dashboard", "Dashboard").validate(json.loads(DASHBOARD.read_text()))
    as_panel, as_query = schema("dashboard", "Panel"), schema("prometheus", "Dataquery")
    for panel in panels():
        as_panel.validate(panel)
        for target in panel["targets"]:
            as_query.validate(target)


def test_the_config_map_has_the_dashboard_and_the_label_that_grafanas_sidecar_looks_for():
    config_map = read_yaml(CONFIG_MAP.read_text())
    assert config_map["metadata"]["labels"]["grafana_dashboard"] == "1"
    assert json.loads(config_map["data"]["sentinel.json"]) == json.loads(DASHBOARD.read_text())
    assert len(json.dumps(config_map)) < 256 * 1024, "too large for the annotation that kubectl apply adds"


def test_every_selector_of_the_dashboard_follows_the_namespace():
    first, *others = json.loads(DASHBOARD.read_text())["templating"]["list"]
    assert first["name"] == "namespace"
    for query in (*dashboard_queries().values(), *(variable["query"] for variable in others)):
        selectors = re.findall(r"\b(?:sentinel_|process_|ALERTS)\w*(\{.*?\})?", query)
        assert selectors
        assert all('namespace=~"$namespace' in matchers for matchers in selectors), query


def test_the_dashboard_has_a_word_for_every_state_of_a_comparison():
    shown = re.findall(r'comparison_state\{state="(\w+)"', dashboard_queries()["Each pod against its baseline", "A"])
    assert set(shown) == {state for part in get_args(CanaryState | ComparisonState) for state in get_args(part)}


def test_the_dashboard_has_a_word_for_every_state_of_a_mirror():
    shown = re.findall(r'mirror_state\{state="(\w+)"', dashboard_queries()["The mirrored candidate", "A"])
    assert set(shown) == set(get_args(MirrorState))


def test_each_step_of_an_alert_and_the_contact_points_fit_grafanas_schemas(schema):
    steps = {"prometheus": schema("prometheus", "Dataquery"), "__expr__": schema("expr", "TypeThreshold")}
    for _, rule in alert_rules():
        for step in rule["data"]:
            steps[step["datasourceUid"]].validate(step["model"])
    for point in provisioned("alerting/contact-point.yaml")["contactPoints"]:
        (receiver,) = point["receivers"]
        schema("alerting", "ContactPoint").validate(receiver | {"name": point["name"]})


def test_the_example_policy_fits_the_schema_and_names_only_provisioned_contact_points(schema):
    document = read_yaml((ROOT / "grafana/policy.yaml").read_text())
    (policy,), (muted,) = document["policies"], document["muteTimes"]
    assert policy["routes"][0]["mute_time_intervals"] == [muted["name"]]
    del policy["orgId"]
    schema("alerting", "NotificationPolicy").validate(policy)
    points = provisioned("alerting/contact-point.yaml")["contactPoints"]
    assert {route["receiver"] for route in (policy, *policy["routes"])} == {point["name"] for point in points}


def test_everything_asks_the_provisioned_data_source():
    (source,) = provisioned("datasources/prometheus.yaml")["datasources"]
    used = {step["datasourceUid"] for _, rule in alert_rules() for step in rule["data"]} - {"__expr__"}
    assert used | {panel["datasource"]["uid"] for panel in panels()} == {source["uid"]}
    assert {provisioned(path)["apiVersion"] for path in PROVISIONING.glob("*/*")} == {1}


def test_only_a_state_of_ok_is_green():
    for panel in panels():
        # Left to itself, Grafana colours by thresholds whose first is green, and gives that to a missing value.
        defaults = panel["fieldConfig"]["defaults"]
        assert defaults["color"]["mode"] != "thresholds" or defaults["thresholds"]["steps"][0]["color"] == "text"
        assert "green" not in json.dumps(panel).replace('{"text": "ok", "color": "green"}', "")
