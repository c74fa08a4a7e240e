"""The state that the engine keeps for one rule on one series, and the `Alert` that describes it."""

from collections.abc import Iterable

from sentinel.alerting.regression import Regression, shares_right
from sentinel.alerting.rising import Rising
from sentinel.alerting.rules import Rule
from sentinel.alerting.sequential import Sequential
from sentinel.alerting.series import Series
from sentinel.alerting.views import Alert, AlertState
from sentinel.alerting.windowed import Windowed
from sentinel.core.duration import format_duration
from sentinel.core.observation import ALL, UNKNOWN, Recorded
from sentinel.core.signals import CORRUPTION, EJECTED, PAST_LIMIT, Kind
from sentinel.stats.intervals import Reading


class RuleState:
    __slots__ = ("judge", "proof", "rule", "series", "since", "state")

    def __init__(self, rule: Rule, series: Series, now: float) -> None:
        self.rule, self.series = rule, series
        self.restart(now)

    def restart(self, now: float) -> None:
        sequential = Regression if self.rule.uses_recording else Rising if self.rule.rise else Sequential
        judge = sequential if self.rule.span is None else Windowed
        self.judge = judge(self.rule, self.series)
        self.state: AlertState = "no_data"
        self.since, self.proof = now, ""

    def weighs(self, recorded: Recorded) -> bool:
        """Whether the trial counts. Recorded questions repeat after a restart, which only `Regression` allows for."""
        return not recorded.is_paired or isinstance(self.judge, Regression)

    def view(self, now: float, explanation: str = "") -> Alert:
        rule, series, reading = self.rule, self.series, self.judge.reading()
        reason, (before, after) = "", self._shares(reading)
        if self.state == "no_data":
            reason = explanation or self.judge.reason(now) or "no trial yet"
        summary = sentence(rule, self._finding(reading))
        return Alert.of(
            rule, series.model, series.slice, self.state, reading, summary,
            reason=reason, since=self.since, examples=series.examples, before=before, after=after, proof=self.proof,
        )  # fmt: skip

    def _shares(self, reading: Reading) -> tuple[float, float] | tuple[None, None]:
        if not self.series.signal.against_baseline:
            return None, None
        latest = self.judge.latest() if isinstance(self.judge, Sequential) else self.series.latest(reading.trials)
        return shares_right(latest) if latest else (None, None)

    @property
    def load(self) -> str:
        """The sentences on the load that a firing alert's fault needs, if it does."""
        found = self.judge.load() if isinstance(self.judge, Sequential) else None
        return found.words if found else ""

    def _finding(self, reading: Reading) -> str:
        rule, series = self.rule, self.series
        subject = rule.signal if series.slice == ALL else f"{rule.signal} ({series.slice})"
        subject += f" for {series.model}" if series.model not in ("", UNKNOWN) else ""
        if isinstance(self.judge, Windowed) and rule.kind == "count":
            worst = "" if reading.value is None else f", and reached {reading.value:.13g}"
            limit = f"{(rule.comparison or '').replace('_', ' ')} {rule.limit:.13g}"
            share = f"{self.judge.crossings} of {_plural(reading.trials, 'request')}"
            return f"{subject} was {limit} in {share} in the last {format_duration(rule.span or 0)}{worst}"
        if not reading.trials:
            return f"{subject} has no reading; the alert is for {rule.limit_words}"
        shown, trials = show_reading(rule.kind, reading), _plural(reading.trials, "trial")
        before, after = self._shares(reading)
        if isinstance(self.judge, Rising) and self.judge.has_only_risen:
            usual = self.judge.rise.usual
            before_it = f"{round(100 * usual.rate, 2):g}% of the {usual.replies:,.0f} before them"
            return f"{subject} has risen to {shown} of {reading.trials:,} replies, from {before_it}"
        if rule.signal == CORRUPTION:
            spoilt = f"{shown} of replies from {series.model} are spoilt, on {_plural(reading.trials, 'code')} to copy"
            if self.state == "firing" and not reading.value:
                return f"{spoilt}; the alert ends once a few hundred are sound"
            return f"{spoilt}; the alert is for {rule.limit_words}"
        if before is not None:
            asked = _plural(reading.trials, "question" if series.slice == ALL else f"{series.slice} question")
            shares = f"{before:.0%} before, {after:.0%} now, on {asked}"
            return f"Accuracy of {series.model}: {shares}; the alert is for a fall {rule.limit_words}"
        if rule.signal == "traffic_covered":
            return f"The baseline covers {shown} of requests to {series.model}; the alert is for {rule.limit_words}"
        if rule.signal in (PAST_LIMIT, EJECTED) and self.state == "firing" and series.examples:
            limit = f"; the alert is for {rule.limit_words}" * (rule.signal == PAST_LIMIT)
            return f"{series.model}: {series.examples[0].note.rstrip('.')}{limit}"
        if (rule.signal, series.slice, self.state) == ("server_change", "adapter", "firing"):
            return f"The adapter {series.model} replies as its base model does, so it is not being applied"
        if rule.signal == "server_change" and self.state == "firing":
            return f"The server of {series.model} replies otherwise than it did; the likely cause is '{series.slice}'"
        return f"{subject} is {shown} over {trials}; the alert is for {rule.limit_words}"


def judged_again(rule: Rule, series: Series, now: float) -> RuleState:
    """The state of a new or edited rule, found by replaying the series' kept observations."""
    # The detector reads the recent sums as they stood at each trial, so the series is played through again.
    kept, examples, last = list(series.kept), series.examples, series.last
    series.forget()
    alert = RuleState(rule, series, now)
    for observation in kept:
        trial = observation.value, observation.control or 0.0, observation.time
        series.keep(observation, *trial)
        if observation.recorded is None or alert.weighs(observation.recorded):
            alert.judge.update(*trial)
    series.examples, series.last = examples, last
    alert.state = alert.judge.state(now)
    return alert


def recent_reading(series: Series, alerts: Iterable[RuleState]) -> Reading:
    """What `sentinel_signal` shows, which exported alerts quote: the reading behind a firing alert, if there is one."""
    firing = [alert.judge.reading() for alert in alerts if alert.state == "firing"]
    return min(firing, key=lambda reading: reading.trials) if firing else series.reading()


def unmatched(rule: Rule, since: float, reason: str) -> Alert:
    """The alert of a rule that has matched no series."""
    summary = sentence(rule, f"{rule.signal} has no reading; the alert is for {rule.limit_words}")
    return Alert.of(rule, "", "", "no_data", summary=summary, reason=reason, since=since)


def sentence(rule: Rule, finding: str) -> str:
    own = " ".join(rule.summary.split()).rstrip(".")
    return f"{own}: {finding}." if own else f"{finding}."


def show_reading(kind: Kind, reading: Reading) -> str:
    if reading.value is None:
        return "infinite" if kind == "ratio" and reading.low else "undefined"
    if kind in ("ratio", "count"):
        return f"{round(reading.value, 2):.13g}"
    return f"{round(reading.value * 100, 1) + 0.0:g}%"


def _plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
