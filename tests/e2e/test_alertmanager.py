"""The example route, in amtool and in a real Alertmanager."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.alerting.cases import RULES, read_yaml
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


@pytest.fixture
def hook():
    """A webhook's URL, and the notifications that it has had."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def test_the_example_sends_nowhere_and_is_valid_with_its_receivers_filled_in(tmp_path):
    amtool("check-config", CONFIG)
    assert [list(receiver) for receiver in read_yaml(CONFIG.read_text())["receivers"]] == [["name"]] * 3
    filled = CONFIG.read_text().replace("    # ", "    ")
    assert [len(receiver) for receiver in read_yaml(filled)["receivers"]] == [2, 2, 1]
    (tmp_path / "filled.yaml").write_text(filled)
    amtool("check-config", tmp_path / "filled.yaml")


@pytest.mark.parametrize(
    ("label", "receiver"),
    [("severity=critical", "page"), ("severity=warning", "ticket"), ("severity=info", "nobody"), ("a=b", "ticket")],
)
def test_only_critical_pages(label, receiver):
    assert amtool("config", "routes", "test", f"--config.file={CONFIG}", label) == receiver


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


def test_one_fault_on_many_pods_is_one_page(tmp_path, hook):
    url, received = hook
    config = read_yaml(CONFIG.read_text())
    config["route"]["group_wait"] = "2s"
    for receiver in config["receivers"][:2]:
        receiver["webhook_configs"] = [{"url": url}]
    (tmp_path / "config.json").write_text(json.dumps(config))
    warning = POD | {"alertname": "ContextRecallLow", "severity": "warning"}
    with alertmanager(tmp_path, tmp_path / "config.json") as address:
        post(address, [FLEET, *(POD | {"pod": f"vllm-{number}"} for number in range(5)), warning])
        until(lambda: len(received) >= 2, what="two notifications")
    sent = sorted((each["receiver"], [alert["labels"] for alert in each["alerts"]]) for each in received)
    assert sent == [("page", [FLEET]), ("ticket", [warning])]
