"""The engine's signals, alerts and limits as metrics, read at each scrape."""

from collections.abc import Callable, Iterable, Sequence
from typing import get_args

from prometheus_client import CollectorRegistry, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.alerting.views import Alert, AlertState, SeriesView
from sentinel.core.signals import SIGNALS
from sentinel.telemetry.findings import Findings
from sentinel.telemetry.instruments import Collected

_SERIES = ("signal", "model", "slice")
_ALERT = ("rule", "severity", "model", "slice")


def watch_engine(registry: CollectorRegistry, engine: Engine, upstream: str, skew: Callable[[], float]) -> None:
    """An exception here shows as a monitor that is down, where missing alerts would pass for health."""
    findings = Findings(upstream, skew)

    def collect() -> Iterable[Metric]:
        series, alerts = engine.series(), engine.alerts()
        return [*_alerts(alerts), *findings.metrics(alerts), _limits(engine.rules), *_signals(series), *_counts(series)]

    Collected(registry, collect)


def _alerts(alerts: Sequence[Alert]) -> Iterable[Metric]:
    firing = GaugeMetricFamily(
        "sentinel_alert_firing",
        "1 while the rule fires on this series. A rule that has matched nothing has one series, with no model or slice",
        labels=_ALERT,
    )
    states = GaugeMetricFamily(
        "sentinel_alert_state",
        "1 for the alert's present state: `no_data`, `ok`, `pending` or `firing`",
        labels=(*_ALERT, "state"),
    )
    for alert in alerts:
        labels = (alert.rule, alert.severity, alert.model, alert.slice)
        firing.add_metric(labels, alert.state == "firing")
        for state in get_args(AlertState):
            states.add_metric((*labels, state), alert.state == state)
    return firing, states


def _limits(rules: Sequence[Rule]) -> Metric:
    limits = GaugeMetricFamily(
        "sentinel_rule_limit",
        "A rule's limit: 0.8 for 80%, and seconds for `absent_for`",
        labels=("rule", "signal", "comparison"),
    )
    for rule in rules:
        limit = rule.absent_for if rule.limit is None else rule.limit
        if rule.enabled and limit is not None:
            limits.add_metric((rule.name, rule.signal, rule.comparison or "absent_for"), limit)
    return limits


def _signals(series: Sequence[SeriesView]) -> Iterable[Metric]:
    recent = GaugeMetricFamily(
        "sentinel_signal", "A signal's recent reading; absent while that is undefined", labels=_SERIES
    )
    trials = CounterMetricFamily(
        "sentinel_signal_trials_total",
        "Trials of a signal. Of `accuracy_drop`, only fresh ones, since pods share the bank",
        labels=_SERIES,
    )
    values = CounterMetricFamily("sentinel_signal_value_total", "The sum of the trials' values", labels=_SERIES)
    controls = CounterMetricFamily("sentinel_signal_control_total", "The sum of the trials' controls", labels=_SERIES)
    for view in series:
        labels = (view.signal, view.model, view.slice)
        if view.recent.value is not None:
            recent.add_metric(labels, view.recent.value)
        trials.add_metric(labels, view.trials)
        values.add_metric(labels, view.value_sum)
        controls.add_metric(labels, view.control_sum)
    return recent, trials, values, controls


def _counts(series: Sequence[SeriesView]) -> Iterable[Metric]:
    families = {
        name: HistogramMetricFamily(f"sentinel_{name}", signal.meaning, labels=("model", "slice"))
        for name, signal in SIGNALS.items()
        if signal.kind == "count"
    }
    for view in series:
        if view.buckets:
            bounds, trials = zip(*view.buckets, strict=True)
            buckets = list(zip(map(floatToGoString, bounds), trials, strict=True))
            families[view.signal].add_metric((view.model, view.slice), buckets, view.value_sum)
    return families.values()
