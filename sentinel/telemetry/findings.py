"""What a notification of a regression says, as metrics. A question is only named, so they hold no prompt or reply."""

from collections.abc import Callable, Iterable, Sequence

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from sentinel.alerting.event import ask_command
from sentinel.alerting.views import Alert
from sentinel.probes.lookup import is_path

_ALERT = ("rule", "severity", "model", "slice")
_HOUR = 3600
_Key = tuple[str, str, str, float]


class Findings:
    def __init__(self, upstream: str, skew: Callable[[], float]) -> None:
        self._upstream, self._skew = upstream, skew
        self._commands: dict[_Key, str] = {}
        """Kept for a whole page, and otherwise for an hour, or every failure would begin a new series."""

    def metrics(self, alerts: Sequence[Alert]) -> Iterable[Metric]:
        accuracy = GaugeMetricFamily(
            "sentinel_accuracy",
            "Of the questions behind a reading of accuracy_drop, the share right `before`, in the baseline, and `now`",
            labels=(*_ALERT, "when"),
        )
        since = GaugeMetricFamily(
            "sentinel_regression_since_seconds",
            "When a rule on accuracy_drop became pending or firing, as Unix time. Its labels give the path, the likely "
            "cause and a command that asks a failing question again",
            labels=(*_ALERT, "state", "path", "cause", "advice", "command"),
        )
        known, self._commands = self._commands, {}
        for alert in alerts:
            if alert.before is None or alert.after is None:
                continue
            labels = alert.rule, alert.severity, alert.model, alert.slice
            accuracy.add_metric((*labels, "before"), alert.before)
            accuracy.add_metric((*labels, "now"), alert.after)
            key = alert.rule, alert.model, alert.slice, alert.since if alert.state == "firing" else alert.since // _HOUR
            self._commands[key] = known.get(key, "")
            if alert.state in ("pending", "firing"):
                command = self._commands[key] = self._commands[key] or self._command(alert)
                path = alert.slice if is_path(alert.slice) else "plain"
                finding = alert.state, path, alert.cause.name, alert.cause.likely, command
                since.add_metric((*labels, *finding), round(alert.since + self._skew()))
        return accuracy, since

    def _command(self, alert: Alert) -> str:
        names = filter(None, [alert.proof, *(example.name for example in alert.examples)])
        return next((ask_command(name, alert.model, self._upstream) for name in names), "")
