"""The example route, in amtool and in a real Alertmanager."""

import shutil
import subprocess

import pytest

from tests.alerting.cases import RULES, default_rules, read_yaml
from tests.e2e.monitoring import held_alerts
from tests.processes import alertmanager, fetch, program, until

CONFIG = RULES / "alertmanager.yaml"
FLEET = {
    "alertname": "AccuracyDrop",
    "namespace": "inference",
    "job": "vllm",
    "revision": "a",
    "model": "m",
    "slice": "all",
    "severity": "critical",
    "scope": "fleet",
}
POD = FLEET | {"scope": "pod", "pod": "vllm-1"}


def amtool(*words):
    done = subprocess.run([program("amtool"), *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def post(address, alerts):
    fetch(f"http://{address}/api/v2/alerts", [{"labels": labels} for labels in alerts])


def test_the_example_sends_nowhere_and_is_valid_with_its_receivers_filled_in(tmp_path):
    amtool("check-config", CONFIG)
    assert [list(receiver) for receiver in read_yaml(CONFIG.read_text())["receivers"]] == [["name"]] * 3
    routes, _, receivers = CONFIG.read_text().partition("receivers:")
    filled = routes + "receivers:" + receivers.replace("    # ", "    ")
    shutil.copy(RULES / "notification.tmpl", tmp_path)
    assert [len(receiver) for receiver in read_yaml(filled)["receivers"]] == [2, 2, 1]
    (tmp_path / "filled.yaml").write_text(filled)
    amtool("check-config", tmp_path / "filled.yaml")


@pytest.mark.parametrize(
    ("label", "receiver"),
    [
        ("severity=critical", "page"),
        ("severity=critical rolled_up=true", "nobody"),
        ("severity=warning", "ticket"),
        ("severity=warning scope=pod", "ticket"),
        ("severity=info scope=pod", "nobody"),
        ("a=b", "ticket"),
    ],
)
def test_only_critical_pages(label, receiver):
    assert amtool("config", "routes", "test", f"--config.file={CONFIG}", *label.split()) == receiver


def test_a_fleet_alert_inhibits_its_own_pods_and_no_others(tmp_path):
    strangers = [POD | {label: "another"} for label in FLEET if label != "scope"]
    unlabelled = [{k: v for k, v in each.items() if k not in ("namespace", "revision")} for each in (FLEET, POD)]
    with alertmanager(tmp_path, CONFIG) as address:
        post(address, [FLEET, POD, *strangers, *unlabelled])

        def inhibited():
            alerts = held_alerts(address)
            assert len(alerts) == len(strangers) + 4
            found = [alert["labels"] for alert in alerts if alert["status"]["inhibitedBy"]]
            return len(found) >= 2 and sorted(found, key=len)

        assert until(inhibited, what="the pods' alerts to be inhibited") == [unlabelled[1], POD]


def test_a_regression_inhibits_the_warnings_about_its_models_answers_and_no_others(tmp_path):
    page = {name: value for name, value in FLEET.items() if name != "slice"} | {"scope": "revision"}
    warning = POD | {"severity": "warning"}
    apart = "probe_errors", "endpoint_unresponsive", "pod_ejected"
    blind = {each.name for each in default_rules() if each.signal in apart}
    explained = [warning | {"alertname": each.name} for each in default_rules() if each.name not in blind]
    others = [warning | {"alertname": name} for name in (*blind, "SentinelCannotPage")]
    others += [warning | {label: "another"} for label in ("namespace", "job", "revision", "model")]
    others += [page, POD | {"alertname": "OwnRule"}]
    with alertmanager(tmp_path, CONFIG) as address:
        post(address, explained + others)

        def heard():
            found = [alert["labels"] for alert in held_alerts(address) if not alert["status"]["inhibitedBy"]]
            return len(found) <= len(others) and found

        found = until(heard, what="the warnings to be inhibited")
    assert [labels for labels in others if labels not in found] == []
