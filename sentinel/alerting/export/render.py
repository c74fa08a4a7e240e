"""The exported alerts as a Prometheus rules file, a PrometheusRule, or Grafana provisioning."""

import hashlib
import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from sentinel.alerting.export import fleet
from sentinel.alerting.export.alert import OWN, READING, ExportedAlert, Lookup, opening
from sentinel.alerting.export.alerts import exported_alerts
from sentinel.alerting.export.links import Links
from sentinel.alerting.rules import Rule

FORMATS = ("prometheus", "operator", "grafana")
DATASOURCE_UID = "prometheus"

_Document = dict[str, Any]
_YAML_1_1_WORDS = frozenset({"y", "n", "yes", "no", "on", "off"})


def export_rules(rules: Sequence[Rule], format: str, links: Links | None = None) -> str:  # noqa: A002
    if format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    groups: dict[str, list[ExportedAlert]] = {}
    for alert in exported_alerts(rules):
        groups.setdefault(alert.group, []).append(alert)
    document = (_grafana if format == "grafana" else _prometheus)(groups, links or Links())
    if format == "operator":
        kind = {"apiVersion": "monitoring.coreos.com/v1", "kind": "PrometheusRule"}
        metadata = {"name": "sentinel", "labels": {"app.kubernetes.io/name": "sentinel"}}
        document = kind | {"metadata": metadata, "spec": document}
    header = f"# Written by `sentinel rules export --format {format}`. Edit Sentinel's rules and export them again.\n"
    return header + _yaml(document)


def _annotations(alert: ExportedAlert, value: str, lookups: Mapping[str, str], links: Links) -> _Document:
    """`lookups` has the action that opens each."""
    shown = f"{value} | humanizePercentage" if alert.is_share else f'{value} | printf "%.6g"'
    # Only NaN differs from itself.
    reading = "{{ if eq " + f"{value} {value}" + " }}{{ " + shown + " }}{{ else }}past the limit{{ end }}"
    actions = {READING: reading} | {opening(name): action for name, action in lookups.items()}
    texts = {"summary": alert.summary, "description": alert.description, **alert.notes, **links.annotations(alert)}
    marks = re.compile("|".join(map(re.escape, actions)))
    return {name: marks.sub(lambda mark: actions[mark[0]], text) for name, text in texts.items()}


def _prometheus(groups: dict[str, list[ExportedAlert]], links: Links) -> _Document:
    rules = {group: [_prometheus_rule(alert, links) for alert in alerts] for group, alerts in groups.items()}
    if "fleet" in rules:
        rules["fleet"][:0] = [{"record": name, "expr": query} for name, query in fleet.records().items()]
    return {"groups": [{"name": f"sentinel-{group}", "rules": listed} for group, listed in rules.items()]}


def _prometheus_rule(alert: ExportedAlert, links: Links) -> _Document:
    query = f"({alert.condition}) > 0"
    lookups = {name: _prometheus_lookup(lookup) for name, lookup in alert.lookups.items()}
    history = {"history_url": _history(alert)} if alert.group == "page" else {}
    return {
        "alert": alert.name,
        "expr": f"({alert.reading})\nand {query}" if alert.reading else query,
        **({"for": alert.hold} if alert.hold else {}),
        "labels": dict(alert.labels),
        "annotations": _annotations(alert, "$value", lookups, links) | history,
    }


def _prometheus_lookup(lookup: Lookup) -> str:
    own = "".join(f", {key}=%[{place}]q" for place, key in enumerate(lookup.keys, 1))
    words = json.dumps(lookup.query.replace(OWN, own)), *(f"$labels.{key}" for key in lookup.keys)
    return f"{{{{ range printf {' '.join(words)} | query }}}}"


def _history(alert: ExportedAlert) -> str:
    """A graph in Prometheus, which outlives the pods."""
    shares = f'sentinel_accuracy{{rule="{alert.name}", job=%q, revision=%q, model=%q}}'
    query = f"{{{{ printf {json.dumps(shares)} $labels.job $labels.revision $labels.model | urlquery }}}}"
    return f"{{{{ $externalURL }}}}/graph?g0.tab=0&g0.range_input=1d&g0.expr={query}"


def _grafana(groups: dict[str, list[ExportedAlert]], links: Links) -> _Document:
    # A title is the alert's name and must be unique in its folder, so each group has a folder of its own.
    return {
        "apiVersion": 1,
        "groups": [
            {
                "orgId": 1,
                "name": f"sentinel-{group}",
                "folder": f"Sentinel {group} alerts",
                "interval": "1m",
                "rules": [_grafana_rule(alert, links) for alert in alerts],
            }
            for group, alerts in groups.items()
        ],
    }


def _grafana_rule(alert: ExportedAlert, links: Links) -> _Document:
    threshold = {"type": "threshold", "expression": "A", "conditions": [{"evaluator": {"type": "gt", "params": [0]}}]}
    readings = [_grafana_query("B", alert.reading)] if alert.reading else []
    # Grafana gives an alert the series of a step whose labels include its own, which takes a lookup with keys.
    lookups = {name: lookup.query.replace(OWN, "") for name, lookup in alert.lookups.items() if lookup.keys}
    readings += [_grafana_query(name, query) for name, query in lookups.items()]
    # The series that stands in for an empty result has no labels.
    actions = {name: f"{{{{ with and $values.{name}.Labels $values.{name} }}}}" for name in lookups}
    actions = dict.fromkeys(alert.lookups, '{{ with "" }}') | actions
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
        "annotations": _annotations(alert, "$values.B.Value", actions, links),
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
