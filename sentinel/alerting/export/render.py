"""The exported alerts as a Prometheus rules file, a PrometheusRule, or Grafana provisioning."""

import hashlib
import io
import re
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from sentinel.alerting.export import fleet
from sentinel.alerting.export.alerts import READING, ExportedAlert, as_text, exported_alerts
from sentinel.alerting.rules import Rule

FORMATS = ("prometheus", "operator", "grafana")
DEFAULT_RUNBOOK_URL = "docs/runbook.md"
DATASOURCE_UID = "prometheus"

_Document = dict[str, Any]
_YAML_1_1_WORDS = frozenset({"y", "n", "yes", "no", "on", "off"})


def export_rules(rules: Sequence[Rule], format: str, runbook_url: str = DEFAULT_RUNBOOK_URL) -> str:  # noqa: A002
    if format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    groups: dict[str, list[ExportedAlert]] = {}
    for alert in exported_alerts(rules):
        groups.setdefault(alert.group, []).append(alert)
    document = _grafana(groups, runbook_url) if format == "grafana" else _prometheus(groups, runbook_url)
    if format == "operator":
        kind = {"apiVersion": "monitoring.coreos.com/v1", "kind": "PrometheusRule"}
        metadata = {"name": "sentinel", "labels": {"app.kubernetes.io/name": "sentinel"}}
        document = kind | {"metadata": metadata, "spec": document}
    header = f"# Written by `sentinel rules export --format {format}`. Edit Sentinel's rules and export them again.\n"
    return header + _yaml(document)


def _annotations(alert: ExportedAlert, value: str, runbook_url: str) -> _Document:
    shown = f"{value} | humanizePercentage" if alert.is_share else f'{value} | printf "%.6g"'
    # Only NaN differs from itself.
    reading = "{{ if eq " + f"{value} {value}" + " }}{{ " + shown + " }}{{ else }}past the limit{{ end }}"
    return {
        "summary": alert.summary.replace(READING, reading),
        "description": alert.description,
        "runbook_url": f"{as_text(runbook_url.partition('#')[0])}#{alert.name.lower()}",
    }


def _prometheus(groups: dict[str, list[ExportedAlert]], runbook_url: str) -> _Document:
    rules = {group: [_prometheus_rule(alert, runbook_url) for alert in alerts] for group, alerts in groups.items()}
    if "fleet" in rules:
        rules["fleet"][:0] = [{"record": name, "expr": query} for name, query in fleet.records().items()]
    return {"groups": [{"name": f"sentinel-{group}", "rules": listed} for group, listed in rules.items()]}


def _prometheus_rule(alert: ExportedAlert, runbook_url: str) -> _Document:
    query = f"({alert.condition}) > 0"
    return {
        "alert": alert.name,
        "expr": f"({alert.reading})\nand {query}" if alert.reading else query,
        **({"for": alert.hold} if alert.hold else {}),
        "labels": dict(alert.labels),
        "annotations": _annotations(alert, "$value", runbook_url),
    }


def _grafana(groups: dict[str, list[ExportedAlert]], runbook_url: str) -> _Document:
    # A title is the alert's name and must be unique in its folder, so each group has a folder of its own.
    return {
        "apiVersion": 1,
        "groups": [
            {
                "orgId": 1,
                "name": f"sentinel-{group}",
                "folder": f"Sentinel {group} alerts",
                "interval": "1m",
                "rules": [_grafana_rule(alert, runbook_url) for alert in alerts],
            }
            for group, alerts in groups.items()
        ],
    }


def _grafana_rule(alert: ExportedAlert, runbook_url: str) -> _Document:
    threshold = {"type": "threshold", "expression": "A", "conditions": [{"evaluator": {"type": "gt", "params": [0]}}]}
    readings = [_grafana_query("B", alert.reading)] if alert.reading else []
    return {
        "uid": "sentinel-" + hashlib.sha256(f"{alert.group} {alert.name}".encode()).hexdigest()[:16],
        "title": alert.name,
        "condition": "C",
        "data": [_grafana_query("A", alert.condition), *readings, _grafana_step("C", "__expr__", threshold)],
        "for": alert.hold or "0s",
        "noDataState": "OK",
        # One unreachable Prometheus should not raise every alert at once.
        "execErrState": "Error" if alert.name == "SentinelAbsent" else "KeepLast",
        # Provisioning expands `$` in labels, but not in annotations or queries.
        "labels": {name: value.replace("$", "$$") for name, value in alert.labels.items()},
        "annotations": _annotations(alert, "$values.B.Value", runbook_url),
    }


def _grafana_query(ref: str, query: str) -> _Document:
    # An empty result is NoData to Grafana, and a signal that is not probed has no series.
    model = {"expr": f"({fleet.without_records(query)})\nor on () vector(0)", "instant": True, "range": False}
    return _grafana_step(ref, DATASOURCE_UID, model)


def _grafana_step(ref: str, datasource: str, model: _Document) -> _Document:
    span = {"from": 600, "to": 0}
    return {"refId": ref, "datasourceUid": datasource, "relativeTimeRange": span, "model": {"refId": ref} | model}


def _yaml(document: _Document) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 1_000_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(_styled(document), text)
    return text.getvalue()


def _styled(node: Any, key: str = "") -> Any:
    """Queries become blocks. Text is quoted wherever an older YAML reader could take it for something else."""
    if isinstance(node, dict):
        return {_styled(name): _styled(value, name) for name, value in node.items()}
    if isinstance(node, list):
        return [_styled(item) for item in node]
    if not isinstance(node, str):
        return node
    if key == "expr" and "\n" in node:
        return LiteralScalarString(node)
    plain = re.fullmatch(r"[A-Za-z_(][ -~]*", node) and node.lower() not in _YAML_1_1_WORDS
    return node if plain else DoubleQuotedScalarString(node)
