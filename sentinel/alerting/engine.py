"""Observations in, changes of alert state out."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sentinel.alerting import saved
from sentinel.alerting.absence import Absence
from sentinel.alerting.rule_state import RuleState, judged_again, recent_reading, unmatched
from sentinel.alerting.rules import Rule
from sentinel.alerting.sequential import STALE_AFTER
from sentinel.alerting.series import EXAMPLES, Series
from sentinel.alerting.views import NO_CAUSE, Alert, AlertState, LikelyCause, SeriesView, Transition
from sentinel.core.observation import ALL, OTHER, UNKNOWN, Clock, Example, Observation
from sentinel.core.signals import LIVE, SIGNALS

MAX_SERIES = 2_000
"""Series, not counting those of tenants. Further ones are pooled as `other`, which is never judged."""
RETIRED_AFTER = 30 * 86_400.0
"""How long a series may be silent. It then gives up its place, unless it is firing."""

_MAX_COUNT = 1e18
_SIGHT = "probe_errors", ALL
_Key = tuple[str, str, str]


class _Entry:
    """A series with the rules that watch it."""

    __slots__ = ("absences", "alerts", "has_control", "most", "series")

    def __init__(self, series: Series, alerts: list[RuleState]) -> None:
        self.series, self.alerts = series, alerts
        self.absences: list[Absence] = []
        self.has_control = series.signal.has_control
        self.most = _MAX_COUNT if series.signal.kind == "count" else 1.0


class Engine:
    """Judges every rule on every series. Not safe for threads: call it from one."""

    def __init__(self, rules: Sequence[Rule], clock: Clock) -> None:
        self._clock = clock
        self._started = clock()
        self._entries: dict[_Key, _Entry] = {}
        self._tenant_keys: set[_Key] = set()
        self._absences: list[Absence] = []
        self._explanations: dict[str, str] = {}
        self.causes: dict[str, dict[str, LikelyCause]] = {}
        """By model, and by signal, slice or else under `all`: the likely cause of a fall from the baseline."""
        self.before_proof: Callable[[Example], Example] = lambda example: example
        """What may be shown or saved of an example while no alert fires on it."""
        self._expected_since: dict[str, float | None] = {}
        self.rules: tuple[Rule, ...] = ()
        self._limits: list[Rule] = []
        self.set_rules(rules)

    def observe(self, observation: Observation) -> list[Transition]:
        """Weigh one trial. Raises ValueError, having changed nothing, if it doesn't fit its signal."""
        signal, model, slice_, value, control, time, level, example, recorded, load = observation
        transitions: list[Transition] = []
        entry = self._entries.get((signal, model, slice_))
        if entry is None:
            _check(observation)
            entry = self._admit((signal, model, slice_))
        if not 0.0 <= value <= entry.most or (entry.has_control and (control is None or not 0.0 <= control <= 1.0)):
            _check(observation)
        series = entry.series
        if example is not None or not time or (control is not None and not entry.has_control):
            time, control = time or self._clock(), control if entry.has_control else None
            observation = Observation(signal, model, slice_, value, control, time, level, None, recorded, load)
            if example is not None:
                series.add_example(example)
        control = control or 0.0
        series.add(observation, value, control, time)
        for alert in entry.alerts:
            if recorded and not alert.weighs(recorded):
                continue
            state = alert.judge.update(value, control, time)
            if state != alert.state:
                alert.proof = example.name if example and state == "firing" else ""
                transitions.append(self._move(alert, state, time))
        for absence in entry.absences:
            if absence.state != "ok":
                transitions += self._settle(absence, self._clock())
        return transitions

    def _admit(self, key: _Key) -> _Entry:
        if _is_tenants(key):
            self._tenant_keys.add(key)
        elif len(self._entries) - len(self._tenant_keys) >= MAX_SERIES:
            key = key[0], OTHER, OTHER
            if key in self._entries:
                return self._entries[key]
        series, now = Series(SIGNALS[key[0]], key[1], key[2]), self._clock()
        entry = self._entries[key] = _Entry(series, [RuleState(rule, series, now) for rule in self._matching(series)])
        self._link(entry)
        return entry

    def _matching(self, series: Series) -> list[Rule]:
        name = series.signal.name
        return [rule for rule in self._limits if rule.signal == name and rule.matches(series.model, series.slice)]

    def _link(self, entry: _Entry) -> None:
        entry.absences = [absence for absence in self._absences if absence.covers(entry.series)]
        for absence in entry.absences:
            absence.sources.append(entry.series)

    def _relink(self) -> None:
        for absence in self._absences:
            absence.sources.clear()
        for entry in self._entries.values():
            self._link(entry)

    def _view(self, alert: RuleState | Absence, now: float) -> Alert:
        view = alert.view(now, self._explanations.get(alert.rule.signal, ""))
        if view.examples and view.state != "firing":
            view = replace(view, examples=tuple(map(self.before_proof, view.examples)))
        causes = self.causes.get(view.model, {})
        cause = causes.get(view.slice, causes.get(ALL)) if alert.rule.uses_recording else None
        cause = causes.get(view.slice) if view.signal == "shape_accuracy" else causes.get(view.signal, cause)
        if isinstance(alert, RuleState) and view.state == "firing" and (load := alert.load):
            cause = (cause or NO_CAUSE)._replace(likely=f"{load} {(cause or NO_CAUSE).likely}".strip())
        if not (cause and view.state in ("pending", "firing")):
            return view
        if cause.example:
            smallest = cause.example if view.state == "firing" else self.before_proof(cause.example)
            view = replace(view, examples=(smallest, *view.examples)[:EXAMPLES], proof=cause.example.name)
        told = [view.summary, cause.likely, cause.sign] if view.state == "firing" else [view.summary]
        return replace(view, cause=cause, summary=" ".join(filter(None, told)))

    def _move(self, alert: RuleState | Absence, state: AlertState, now: float) -> Transition:
        previous = alert.state, alert.since
        alert.state, alert.since = state, now
        return Transition(self._view(alert, now), *previous)

    def _settle(self, alert: RuleState | Absence, now: float) -> list[Transition]:
        if isinstance(alert, Absence):
            state = alert.decide(now, self._expected_since.get(alert.rule.signal, self._started))
        else:
            state = alert.judge.state(now)
        return [] if state == alert.state else [self._move(alert, state, now)]

    def _all(self) -> Iterator[RuleState | Absence]:
        for entry in self._entries.values():
            yield from entry.alerts
        yield from self._absences

    def tick(self) -> list[Transition]:
        """Let time pass: windows empty, and silence is noticed."""
        now = self._clock()
        transitions = [transition for alert in self._all() for transition in self._settle(alert, now)]
        for key in [key for key, entry in self._entries.items() if now - entry.series.last > RETIRED_AFTER]:
            entry = self._entries[key]
            if not entry.absences and all(alert.state != "firing" for alert in entry.alerts):
                del self._entries[key]
                self._tenant_keys.discard(key)
        return transitions + self._drop_unnamed() + self._forget_unprobed_levels()

    def _drop_unnamed(self) -> list[Transition]:
        """Errors from before any model could be named get no more trials once one is, and would fire for ever."""
        transitions = []
        for key in [key for key in self._entries if key[1] == UNKNOWN and SIGNALS[key[0]].source != LIVE]:
            named = (it.series for other, it in self._entries.items() if other[0] == key[0] and other[1] != UNKNOWN)
            if any(series.last > self._entries[key].series.last for series in named):
                alerts = self._entries.pop(key).alerts
                self._relink()
                transitions += self._withdraw(alerts, "no_data", "the model has a name now", self._clock())
        return transitions

    def _forget_unprobed_levels(self) -> list[Transition]:
        """An alert on one level could never resolve once the traffic or the settings have moved the probes off it."""
        transitions = []
        for (signal, model, slice_), entry in self._entries.items():
            if slice_ in entry.series.signal.level_slices and any(it.state == "firing" for it in entry.alerts):
                lasts = {key[2]: it.series.last for key, it in self._entries.items() if key[:2] == (signal, model)}
                level = slice_.partition("_")[0]
                asked = max(last for name, last in lasts.items() if name.partition("_")[0] == level)
                if max(lasts.values()) - asked > STALE_AFTER:
                    transitions += self.forget(signal, model, [slice_], "probes no longer ask at this level")
        return transitions

    def set_rules(self, rules: Sequence[Rule]) -> list[Transition]:
        """Rules whose definition is unchanged keep their evidence, others are judged again, and those gone resolve."""
        now = self._clock()
        self.rules = tuple(rules)
        self._limits = [rule for rule in rules if rule.enabled and rule.absent_for is None]
        transitions = []
        for entry in self._entries.values():
            before = {alert.rule.name: alert for alert in entry.alerts}
            entry.alerts = []
            for rule in self._matching(entry.series):
                alert = _carried_over(before.pop(rule.name, None), rule, entry.series, now)
                entry.alerts.append(alert)
                transitions += self._settle(alert, now)
            transitions += self._withdraw(list(before.values()), "ok", "the rule no longer applies", now)
        return transitions + self._set_absences(now)

    def _set_absences(self, now: float) -> list[Transition]:
        before = {(absence.rule.name, absence.model): absence for absence in self._absences}
        self._absences = []
        for rule in self.rules:
            if rule.enabled and rule.absent_for is not None:
                for model in rule.watched:
                    absence = before.pop((rule.name, model), None) or Absence(rule, model, now)
                    absence.rule = rule
                    self._absences.append(absence)
        withdrawn = self._withdraw(list(before.values()), "ok", "the rule no longer applies", now)
        self._relink()
        return withdrawn + [transition for absence in self._absences for transition in self._settle(absence, now)]

    def _withdraw(
        self, alerts: Sequence[RuleState | Absence], state: AlertState, reason: str, now: float
    ) -> list[Transition]:
        """Resolve those of the alerts that are firing, for a reason other than evidence."""
        views = [self._view(alert, now) for alert in alerts if alert.state == "firing"]
        return [Transition(replace(v, state=state, since=now, reason=reason), "firing", v.since) for v in views]

    def forget(
        self, signal: str, model: str, slices: Collection[str] | None = None, reason: str = "its evidence was dropped"
    ) -> list[Transition]:
        """Drop a model's evidence and alerts on a signal, or some slices of it, as when their baseline is replaced."""
        now, transitions = self._clock(), []
        for key, entry in self._entries.items():
            if key[:2] == (signal, model) and (slices is None or key[2] in slices):
                transitions += self._withdraw(entry.alerts, "no_data", reason, now)
                entry.series.forget()
                entry.alerts = [RuleState(alert.rule, entry.series, now) for alert in entry.alerts]
        return transitions

    def fallen(self, model: str, signal: str | None = None) -> list[tuple[str, str]]:
        """The rules and slices that fire for a fall from the model's recorded baseline."""
        firing = (it for it in self._regressions(model) if it.state == "firing")
        return [(it.rule.name, it.series.slice) for it in firing if signal in (None, it.rule.signal)]

    def pages(self, model: str) -> list[bool]:
        """For each of those that is critical, whether its fault seems to need load."""
        firing = (it for it in self._regressions(model) if it.state == "firing")
        return [bool(it.load) for it in firing if it.rule.severity == "critical"]

    def resolve(self, model: str, reason: str, only: Collection[tuple[str, str]] | None = None) -> list[Transition]:
        """End those alerts, or `only` some: their evidence is of a server that has gone."""
        now = self._clock()
        firing = (it for it in self._regressions(model) if it.state == "firing")
        alerts = [it for it in firing if only is None or (it.rule.name, it.series.slice) in only]
        transitions = self._withdraw(alerts, "no_data", reason, now)
        for alert in alerts:
            alert.restart(now)
            if all(it in alerts for it in self._entries[alert.rule.signal, model, alert.series.slice].alerts):
                alert.series.forget()
        return transitions

    def _regressions(self, model: str) -> list[RuleState]:
        entries = (it for key, it in self._entries.items() if key[1] == model and it.series.signal.against_baseline)
        return [it for entry in entries for it in entry.alerts if it.rule.uses_recording or it.rule.is_on_corruption]

    def reword_examples(self, reword: Callable[[Example], Example]) -> None:
        for entry in self._entries.values():
            entry.series.examples = tuple(map(reword, entry.series.examples))

    def retire(self, model: str) -> list[Transition]:
        """Drop a model's series and alerts altogether."""
        self.causes.pop(model, None)
        return self._drop([key for key in self._entries if key[1] == model])

    def tenants(self) -> list[tuple[str, str]]:
        """The models and slices that the values of a request header have given to the live checks."""
        return sorted({key[1:] for key in self._tenant_keys})

    def retire_tenant(self, model: str, slice_: str) -> list[Transition]:
        return self._drop(sorted(key for key in self._tenant_keys if key[1:] == (model, slice_)))

    def retire_slice(self, model: str, slice_: str) -> list[Transition]:
        """Of every signal that probes feed."""
        return self._drop([key for key in self._entries if key[1:] == (model, slice_) and not _is_tenants(key)])

    def _drop(self, keys: Sequence[_Key]) -> list[Transition]:
        for absence in self._absences:
            absence.last_retired = absence.last_trial()
        gone = [self._entries.pop(key) for key in keys]
        self._tenant_keys.difference_update(keys)
        self._relink()
        alerts = [alert for entry in gone for alert in entry.alerts]
        return self._withdraw(alerts, "no_data", "its evidence was dropped", self._clock())

    def explain(self, signal: str, reason: str, *, deliberate: bool = False) -> None:
        """Say why a signal has no data; "" clears. While the silence is deliberate, `absent_for` doesn't count it."""
        self._explanations[signal] = reason
        if reason and deliberate:
            self._expected_since[signal] = None
        elif self._expected_since.get(signal, self._started) is None:
            self._expected_since[signal] = self._clock()

    def series(self) -> list[SeriesView]:
        return [entry.series.view(recent_reading(entry.series, entry.alerts)) for entry in self._entries.values()]

    def alerts(self) -> list[Alert]:
        """Every enabled rule's views, in the order of the rules."""
        now = self._clock()
        views: dict[str, list[Alert]] = {rule.name: [] for rule in self.rules}
        for alert in self._all():
            views[alert.rule.name].append(self._view(alert, now))
        for rule in self._limits:
            if not views[rule.name]:
                views[rule.name] = [unmatched(rule, self._started, self._why_unmatched(rule))]
        return [view for group in views.values() for view in sorted(group, key=lambda v: (v.model, v.slice))]

    def _why_unmatched(self, rule: Rule) -> str:
        if explanation := self._explanations.get(rule.signal):
            return explanation
        seen = any(key[0] == rule.signal for key in self._entries)
        return "no trial yet for the rule's model and slice" if seen else "no trial yet"

    def recent(self, signal: str, model: str) -> list[Observation]:
        """The observations kept for all slices, oldest first, without their examples."""
        kept = [entry.series.kept for key, entry in self._entries.items() if key[:2] == (signal, model)]
        return sorted((observation for part in kept for observation in part), key=lambda observation: observation.time)

    def leads(self, model: str, only: str | None = None) -> dict[tuple[str, str], float]:
        """By signal and slice, how strongly the latest trials point to an alert firing or resolving, from 0 to 1."""
        return {
            (signal, slice_): max(alert.judge.lead() for alert in entry.alerts)
            for (signal, name, slice_), entry in self._entries.items()
            if name == model and only in (None, signal) and entry.alerts
        }

    def is_over(self, signal: str, model: str, slice_: str) -> bool:
        """Whether the series' recent trials are past a rule's limit, proven or not."""
        entry = self._entries.get((signal, model, slice_))
        return entry is not None and any(alert.state in ("pending", "firing") for alert in entry.alerts)

    def is_firing(self, signal: str, model: str, slice_: str) -> bool:
        entry = self._entries.get((signal, model, slice_))
        return entry is not None and any(alert.state == "firing" for alert in entry.alerts)

    def urgent(self, model: str) -> set[tuple[str, str]]:
        """The signals and slices on which the model pages, or on which all sight of it is lost."""
        return {
            (signal, slice_)
            for (signal, name, slice_), entry in self._entries.items()
            if name == model
            for alert in entry.alerts
            if alert.state == "firing" and (alert.rule.severity == "critical" or (signal, slice_) == _SIGHT)
        }

    def dump(self) -> dict[str, Any]:
        """Evidence, examples and firing alerts, fit for JSON. The totals aren't saved: they count from each start."""
        return saved.dump(((entry.series, entry.alerts) for entry in self._entries.values()), self.before_proof)

    def restore(self, document: object) -> None:
        """Replace all evidence with a dump. Raises ValueError, having changed nothing, if it is damaged."""
        tracked = saved.load(document, self._limits, self._clock())
        entries = {(s.signal.name, s.model, s.slice): _Entry(s, alerts) for s, alerts in tracked}
        tenant_keys = set(filter(_is_tenants, entries))
        if len(tracked) - len(tenant_keys) > MAX_SERIES + len(SIGNALS):
            raise ValueError(f"damaged evidence: more than {MAX_SERIES} series")
        self._entries, self._tenant_keys = entries, tenant_keys
        self._relink()


def _is_tenants(key: _Key) -> bool:
    return key[2] not in (ALL, OTHER) and SIGNALS[key[0]].source == LIVE


def _carried_over(old: RuleState | None, rule: Rule, series: Series, now: float) -> RuleState:
    """The alert under a reloaded rule, still showing the state it had, so that a change is reported once."""
    judging = rule.definition, rule.own_evidence, rule.rise
    if old is not None and (old.rule.definition, old.rule.own_evidence, old.rule.rise) == judging:
        old.rule = rule
        return old
    alert = judged_again(rule, series, now)
    alert.state, alert.since = (old.state, old.since) if old else ("no_data", now)
    return alert


def _check(observation: Observation) -> None:
    signal = SIGNALS.get(observation.signal)
    if signal is None:
        raise ValueError(f"unknown signal {observation.signal[:80]!r}")
    if not 0 <= observation.value <= (_MAX_COUNT if signal.kind == "count" else 1):
        raise ValueError(f"a value of {signal.name} is {'a count' if signal.kind == 'count' else 'from 0 to 1'}")
    if signal.has_control and (observation.control is None or not 0 <= observation.control <= 1):
        raise ValueError(f"{signal.name} needs a control from 0 to 1")
