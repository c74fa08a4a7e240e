"""What a notification of a regression says, as metrics. A question is only named, so they hold no prompt or reply."""

from collections.abc import Callable, Iterable, Sequence

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from sentinel.alerting.event import ask_command
from sentinel.alerting.views import AlertView
from sentinel.probes.paths import is_path

_ALERT = ("rule", "severity", "model", "slice")
_Key = tuple[str, str, str, float]


class Findings:
    def __init__(self, upstream: str, skew: Callable[[], float]) -> None:
        self._upstream, self._skew = upstream, skew
        self._commands: dict[_Key, str] = {}
        """Each alert keeps its first, or every failure would begin a new series."""

    def metrics(self, alerts: Sequence[AlertView]) -> Iterable[Metric]:
        accuracy = GaugeMetricFamily(
            "sentinel_accuracy",
            "Of the questions behind a reading of accuracy_drop, the share right `before`, in the baseline, and `now`",
            labels=(*_ALERT, "when"),
        )
        since = GaugeMetricFamily(
            "sentinel_regression_since_seconds",
            "When a firing rule on accuracy_drop fired, as Unix time. Its labels give the path, the likely cause "
            "and a command that asks a failing question again",
            labels=(*_ALERT, "path", "cause", "advice", "command"),
        )
        known, self._commands = self._commands, {}
        for alert in alerts:
            labels = alert.rule, alert.severity, alert.model, alert.slice
            if alert.before is None or alert.after is None:
                continue
            accuracy.add_metric((*labels, "before"), alert.before)
            accuracy.add_metric((*labels, "now"), alert.after)
            if alert.state == "firing":
                key = alert.rule, alert.model, alert.slice, alert.since
                command = self._commands[key] = known.get(key) or self._command(alert)
                path = alert.slice if is_path(alert.slice) else "plain"
                since.add_metric(
                    (*labels, path, alert.cause.name, alert.cause.likely, command), round(alert.since + self._skew())
                )
        return accuracy, since

    def _command(self, alert: AlertView) -> str:
        return next((ask_command(it.name, alert.model, self._upstream) for it in alert.examples if it.name), "")
