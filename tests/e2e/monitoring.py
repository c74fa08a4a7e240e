"""A real Prometheus with the exported rules, and ways to ask it and Alertmanager what they see."""

import json
import urllib.error
import urllib.parse
import urllib.request

from tests.processes import ROOT, fetch, prometheus, until


def watching(folder, targets, alertmanager=None):
    """`targets` gives each admin address its labels."""
    static = [{"targets": [address], "labels": labels} for address, labels in targets.items()]
    config = {
        "global": {"scrape_interval": "2s", "evaluation_interval": "1s"},
        "rule_files": [str(ROOT / "rules/prometheus.yaml")],
        "scrape_configs": [{"job_name": "sentinel", "static_configs": static}],
    }
    if alertmanager:
        config["alerting"] = {"alertmanagers": [{"static_configs": [{"targets": [alertmanager]}]}]}
    return prometheus(folder, config)


def _api(url, path, **form):
    try:
        with urllib.request.urlopen(f"{url}/api/v1/{path}", urllib.parse.urlencode(form).encode(), 30) as response:
            return json.load(response)["data"]
    except urllib.error.HTTPError as error:
        raise AssertionError(f"Prometheus refused {form}: {error.read().decode()}") from None


def query(url, expr):
    """Pairs of labels and value."""
    return [(each["metric"], float(each["value"][1])) for each in _api(url, "query", query=expr)["result"]]


def await_evaluation(url):
    """Return once every rule has run, without an error, on what has been scraped so far."""

    def groups():
        return json.loads(fetch(f"{url}/api/v1/rules"))["data"]["groups"]

    def ran_since(earlier):
        return all(now["lastEvaluation"] != then["lastEvaluation"] for now, then in zip(groups(), earlier, strict=True))

    # The first run to end may have begun before the scrape.
    for _ in range(2):
        earlier = groups()
        until(lambda earlier=earlier: ran_since(earlier), what="the rules to be evaluated")
    assert [rule for group in groups() for rule in group["rules"] if rule["health"] != "ok"] == []


def held_alerts(alertmanager):
    return json.loads(fetch(f"http://{alertmanager}/api/v2/alerts"))
