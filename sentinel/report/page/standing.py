"""Results grouped by rule, worst first."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Literal, get_args

from sentinel.alerting.views import SEVERITIES, Alert
from sentinel.core.observation import ALL, Example
from sentinel.core.signals import EJECTED, SIGNALS
from sentinel.report.page.bars import excess
from sentinel.report.view import Report, SignalResult, UnfinishedTrial

Tone = Literal["critical", "warning", "info", "pending", "poor", "unsure", "ok", "stale", "early", "silent"]
TONES: tuple[Tone, ...] = get_args(Tone)
"""Most in need of attention first."""

_QUIET: dict[str, Tone] = {
    "pending": "pending",
    "inconclusive": "unsure",
    "ok": "ok",
    "within": "ok",
    "no_data": "silent",
}
_WORDS = {"inconclusive": "not settled", "no_data": "no data"}
_TONE_WORDS = {"early": "too early", "stale": "was ok"}
MIN_TRIALS = 10
"""With fewer, a reading on the good side of its limit may well be luck."""
_EVENTS = ("server_change", "fingerprint_change", "endpoint_unresponsive", EJECTED)
"""Like a count, each is seen or not, and is no estimate that more trials would firm up."""
_MAX_EXAMPLES = 5
"""For one rule. A command that repeats a long prompt runs to 100 KB."""


def is_alerting(result: Alert) -> bool:
    return result.state in ("firing", "crossed")


def tone(result: Alert) -> Tone:
    if is_alerting(result):
        return result.severity
    is_estimate = result.threshold is not None and not is_event(result.signal)
    if result.state == "ok" and is_estimate and result.reading.trials < MIN_TRIALS:
        return "early"
    return "stale" if result.state == "ok" and result.stale else _QUIET[result.state]


def is_event(signal: str) -> bool:
    return signal in _EVENTS or SIGNALS[signal].kind == "count"


def word(result: Alert) -> str:
    if tone(result) == "ok" and result.state == "ok" and is_event(result.signal):
        return "none found"
    return _TONE_WORDS.get(tone(result)) or _WORDS.get(result.state, result.state)


def worst_first(result: Alert) -> tuple[int, float]:
    past = excess(result)
    return TONES.index(tone(result)), math.inf if past is None else -past


@dataclass(frozen=True, slots=True)
class RuleGroup:
    results: tuple[Alert, ...]
    """One for each model and slice, worst first."""

    @property
    def worst(self) -> Alert:
        return self.results[0]

    @property
    def alerting(self) -> list[Alert]:
        return [result for result in self.results if is_alerting(result)]

    @property
    def is_early(self) -> bool:
        return tone(self.worst) == "early"

    @property
    def lead(self) -> Alert:
        """The alerting series that speaks for the rest."""
        return next((result for result in self.alerting if result.slice == ALL), self.worst)

    @property
    def advice(self) -> dict[str, list[str]]:
        """Each piece with its slices, since every path has its own."""
        found = defaultdict[str, list[str]](list)
        for result in sorted(self.alerting, key=lambda result: result.advice != self.lead.advice):
            if result.advice:
                found[result.advice].append(result.slice)
        return dict(found)

    @property
    def summary(self) -> str:
        """Less the advice, which would stand for every path that fails."""
        return self.lead.summary.replace(f" {self.lead.advice}", "") if self.lead.advice else self.lead.summary

    @property
    def by_model(self) -> list["RuleGroup"]:
        """Of those that alert."""
        models = dict.fromkeys(result.model for result in self.alerting)
        return [RuleGroup(tuple(it for it in self.alerting if it.model == model)) for model in models]

    @property
    def since(self) -> float | None:
        return min((result.since for result in self.alerting if result.since), default=None)

    @property
    def evidence(self) -> list[tuple[Alert, Example]]:
        """One failure from each series before a second from any, and those that can be repeated first."""
        by_series = [[(result, example) for example in result.examples] for result in self.alerting]
        found: dict[Example, Alert] = {}
        for result, example in filter(None, chain.from_iterable(zip_longest(*by_series))):
            found.setdefault(example, result)
        ranked = sorted(found, key=lambda example: not example.curl)
        return [(found[example], example) for example in ranked[:_MAX_EXAMPLES]]


def by_rule(results: Iterable[Alert]) -> list[RuleGroup]:
    """Among equals, rules keep their order, so that the page doesn't reshuffle at each reload."""
    series = defaultdict[str, list[Alert]](list)
    for result in results:
        series[result.rule].append(result)
    groups = [RuleGroup(tuple(sorted(found, key=worst_first))) for found in series.values()]
    return sorted(groups, key=lambda group: (TONES.index(tone(group.worst)), -SEVERITIES.index(group.worst.severity)))


def silent_by_reason(groups: Iterable[RuleGroup]) -> dict[str, list[Alert]]:
    """The rules that have data on no series."""
    silent = defaultdict[str, list[Alert]](list)
    for group in groups:
        if group.worst.state == "no_data":
            for reason, result in {result.reason or "no trial yet": result for result in group.results}.items():
                silent[reason].append(result)
    return dict(silent)


def problems_by_reason(report: Report) -> dict[tuple[str, str], list[UnfinishedTrial]]:
    """By model and reason, since an endpoint that is down stops every family in the same way."""
    problems = defaultdict[tuple[str, str], list[UnfinishedTrial]](list)
    for problem in report.problems:
        problems[problem.model, problem.reason].append(problem)
    return dict(problems)


def unruled(report: Report) -> list[SignalResult]:
    ruled = {(result.signal, result.model, result.slice) for result in report.rules}
    return [
        found
        for found in report.signals
        if found.reading.trials and (found.signal, found.model, found.slice) not in ruled
    ]
