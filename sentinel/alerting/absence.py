"""The state of an `absent_for` rule, which fires when a signal has had no trial for too long."""

from sentinel.alerting.rule_state import sentence
from sentinel.alerting.rules import Rule
from sentinel.alerting.series import Series
from sentinel.alerting.views import Alert, AlertState
from sentinel.core.duration import format_duration
from sentinel.core.globs import any_glob, names_model
from sentinel.core.observation import OTHER


class Absence:
    """Watches a signal as a whole, so that a retired model raises nothing, or else one model that the rule names."""

    def __init__(self, rule: Rule, model: str, now: float) -> None:
        self.rule, self.model = rule, model
        self.sources: list[Series] = []
        self.last_retired: float | None = None
        """The time of the last trial before a model's series were dropped."""
        self.state: AlertState = "no_data"
        self.since = now

    def covers(self, series: Series) -> bool:
        if series.signal.name != self.rule.signal:
            return False
        globs = (self.model,) if self.model else ()
        is_named = series.model != OTHER and names_model(globs, series.model) and not self.rule.excludes(series.model)
        is_model = is_named or not (globs or self.rule.exclude_model)
        return is_model and (not self.rule.slice or (series.slice != OTHER and any_glob(self.rule.slice, series.slice)))

    def last_trial(self) -> float | None:
        return max((series.last for series in self.sources if series.is_live), default=self.last_retired)

    def decide(self, now: float, expected_since: float | None) -> AlertState:
        """`expected_since` is when trials became due, or None while they are stopped on purpose."""
        if expected_since is None:
            return "no_data"
        last, allowed = self.last_trial(), self.rule.absent_for or 0.0
        if last is not None and now - last < allowed:
            return "ok"
        return "firing" if now - expected_since >= allowed else "no_data"

    def view(self, now: float, explanation: str = "") -> Alert:
        rule, last = self.rule, self.last_trial()
        subject = f"{rule.signal} for {self.model}" if self.model else rule.signal
        if rule.exclude_model:
            subject += f" (leaving out {', '.join(rule.exclude_model)})"
        silence = "has had no trial since Sentinel started"
        if last is not None:
            silence = f"last had a trial {format_duration(max(round(now - last), 0))} ago"
        cause = f" ({explanation})" if explanation else ""
        summary = sentence(rule, f"{subject} {silence}{cause}; the alert is for {rule.limit_words}")
        reason = "" if self.state == "ok" else explanation or ("no trial yet" if self.state == "no_data" else "")
        return Alert.of(rule, self.model, "", self.state, summary=summary, reason=reason, since=self.since)
