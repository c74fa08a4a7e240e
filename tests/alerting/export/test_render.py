import json

import jsonschema
import pytest
from ruamel.yaml import YAML

from sentinel.alerting.export.links import Links
from sentinel.alerting.export.render import export_rules
from tests.alerting.cases import RULES, default_rules, read_yaml, rule


def listed(document):
    return [alert for group in document["groups"] for alert in group["rules"] if "record" not in alert]


def test_the_committed_export_is_not_stale():
    fresh = export_rules(default_rules(), "prometheus") == (RULES / "prometheus.yaml").read_text()
    assert fresh, "run: sentinel rules export --format prometheus > rules/prometheus.yaml"


def test_every_format_holds_the_same_alerts_each_with_its_runbook_anchor():
    rules = [rule(name="RecallLow", below=0.8), rule(name="Off", below=0.5, enabled=False)]
    plain, operator, grafana = (
        read_yaml(export_rules(rules, name, Links(runbook_url="https://wiki.test/runbook#top")))
        for name in ("prometheus", "operator", "grafana")
    )
    assert (operator["kind"], operator["spec"]) == ("PrometheusRule", plain)
    names = [alert["alert"] for alert in listed(plain)]
    assert names == [alert["title"] for alert in listed(grafana)]
    assert (names.count("RecallLow"), names.count("Off")) == (2, 0)
    links = [f"https://wiki.test/runbook#{name.lower()}" for name in names]
    assert [alert["annotations"]["runbook_url"] for alert in listed(plain) + listed(grafana)] == links * 2


@pytest.mark.parametrize(
    "unpooled",
    [
        rule("prompt_steps", above=3),
        rule("reply_degenerate", above=0.1),
        rule(below="100%"),
        rule(below=0.8, evidence="none"),
        rule(absent_for="1h"),
    ],
)
def test_a_rule_that_gains_nothing_from_pooling_has_no_fleet_alert(unpooled):
    assert "sentinel-fleet" not in export_rules([unpooled], "prometheus")


def test_labels_stay_text_for_older_yaml_readers_and_for_grafana():
    labels = {"on": "no", "time": "12:30", "cost": "$HOME", "lines": "a\nb", "none": "null"}
    own, old_reader = [rule(below=0.8, labels=labels, summary="$5")], YAML(typ="safe", pure=True)
    old_reader.version = (1, 1)
    assert listed(old_reader.load(export_rules(own, "prometheus")))[0]["labels"] == labels | {"scope": "pod"}
    grafana = listed(read_yaml(export_rules(own, "grafana")))[0]
    assert grafana["labels"]["cost"] == "$$HOME"
    assert grafana["annotations"]["summary"].startswith("$5: ")


def test_grafana_rules_fit_its_schema_and_have_distinct_uids(shared):
    schema = json.loads((shared / "schemas/grafana/alerting.json").read_text())
    validator = jsonschema.Draft7Validator(schema | {"$ref": "#/definitions/Rule"})
    uids = []
    for group in read_yaml(export_rules(default_rules(), "grafana"))["groups"]:
        assert len({alert["title"] for alert in group["rules"]}) == len(group["rules"])
        for alert in group["rules"]:
            uids.append(alert["uid"])
            validator.validate(alert | {"orgID": group["orgId"], "ruleGroup": group["name"], "folderUID": "sentinel"})
    assert len(set(uids)) == len(uids)
    assert max(map(len, uids)) <= 40


@pytest.mark.parametrize("url", ["sentinel:9464", "https://{node}.test", "https://{{pod}}.test", "https://a.test/?x=1"])
def test_a_status_url_that_would_give_dead_links_is_refused(url):
    with pytest.raises(ValueError, match=r"\{pod\}"):
        Links(url)
