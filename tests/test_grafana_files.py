"""What can be known of Grafana's files without a server. tests/e2e/test_grafana.py runs their queries."""

import json

import jsonschema
import pytest

from grafana.dashboard import render
from sentinel.alerting.export.render import export_rules
from tests.alerting.cases import default_rules, read_yaml
from tests.processes import ROOT

DASHBOARD = ROOT / "grafana/dashboards/sentinel.json"
PROVISIONING = ROOT / "grafana/provisioning"


def provisioned(name):
    return read_yaml((PROVISIONING / name).read_text())


def panels():
    return [panel for panel in json.loads(DASHBOARD.read_text())["panels"] if panel["type"] != "row"]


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
