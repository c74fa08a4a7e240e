"""From the results of `check` or `compare` to the verdict and the exit status. `report/reasons.py` has the words."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sentinel.alerting.verdicts import CHANGES
from sentinel.alerting.views import Alert
from sentinel.app.coverage import FamilyCoverage
from sentinel.baseline.comparison import Comparison
from sentinel.core.covered import Covered
from sentinel.core.signals import EVERY_FAMILY, PATHS, SIGNALS
from sentinel.report.reasons import NamedCount, VerdictReason, explain
from sentinel.report.view import Command, LaunchOutcome, LaunchVerdict, ReasonCode
from sentinel.stats.intervals import read_sums

MIN_FAMILY_TRIALS = 15
"""For a family whose rules are not settled. With fewer, even a collapse could go unproven."""
MIN_ANSWERS = 10
_MOSTLY_WRONG = 0.5

_OUTCOMES: dict[ReasonCode, tuple[LaunchOutcome, int]] = {
    "no_worse": ("launch", 0),
    "no_fault": ("launch", 0),
    "recorded": ("not_known", 0),
    "worse": ("dont_launch", 1),
    "crossed": ("dont_launch", 1),
    "failed": ("not_known", 2),
    "unfinished": ("not_known", 2),
}
"""The verdict and the exit status, by the first reason. Any other reason is "Not known", with status 3."""
_PREVENT_SAVING = {"worse", "crossed", "failed", "out_of_tokens", "baseline_unjudged", "fall_not_ruled_out", "strict"}


class LaunchPolicy(NamedTuple):
    failing: Collection[str] = ("warning", "critical")
    """The severities at which a rule can stop a launch."""
    is_strict: bool = False
    """An inconclusive rule stops it too."""


DEFAULT_POLICY = LaunchPolicy()


class ModelComparison(NamedTuple):
    comparison: Comparison | None
    """None if the command stopped before it began."""
    alerts: Sequence[Alert] = ()
    """In a check, those of the rules that it judged. They give it a severity."""
    smallest: str = ""
    """The smallest request that fails, in sentences."""
    words: Sequence[str] = ()
    """If it was not on questions with known answers: the end of the verdict's title, and then its sentences."""


@dataclass(frozen=True)
class Results:
    """All that a verdict rests on. `compare` has one comparison, and no alerts or coverage."""

    command: Command
    comparisons: Mapping[str, ModelComparison] = field(default_factory=dict)
    """By model."""
    models: Sequence[str] = ()
    """Those that the rules were run on."""
    alerts: Sequence[Alert] = ()
    """Less those of the comparisons."""
    coverage: Sequence[FamilyCoverage] = ()
    ungraded_groups: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By model and group of tasks, why none got a grade."""
    unjudged_baselines: Collection[str] = ()
    """The models that have a baseline, and no rule on it."""
    is_entropy_only: bool = False
    recorded: Sequence[NamedCount] = ()
    """The levels of the baseline that was saved."""
    failure: str = ""
    """Why the command failed: bad input, an endpoint that is down or refuses, or an interruption."""
    out_of_tokens: str = ""
    """Which budget ran out."""
    is_running: bool = False
    covered: Covered | None = None


def decide(results: Results, policy: LaunchPolicy = DEFAULT_POLICY) -> LaunchVerdict:
    reasons = _reasons(results, policy)
    outcome, status = _OUTCOMES.get(reasons[0].code, ("not_known", 3))
    title, sentences = explain(reasons, results.command, names_models=len(results.models) > 1)
    sentences += (f"It covered {results.covered.words}.",) if results.covered else ()
    failing = (alert for it in reasons if it.code in ("worse", "crossed", "strict") for alert in it.alerts)
    codes = dict.fromkeys(it.code for it in reasons)
    return LaunchVerdict(outcome, title, sentences, status, tuple(codes), tuple(failing))


def may_save_baseline(results: Results, policy: LaunchPolicy) -> bool:
    """A first baseline is often what would settle a "Not known", so only a fault or an unproven fall prevents one."""
    has_passed = all(_verdict_of(it) == "no_worse" for it in results.comparisons.values())
    return has_passed and _PREVENT_SAVING.isdisjoint(it.code for it in _reasons(results, policy))


def _reasons(results: Results, policy: LaunchPolicy) -> list[VerdictReason]:
    """At least one, and the one that decides comes first."""
    if results.is_running:
        return [VerdictReason("unfinished")]
    undecided = [
        VerdictReason("undecided", model, (), it.comparison, (), results.out_of_tokens or results.failure, it.words)
        for model, it in results.comparisons.items()
        if _verdict_of(it) == "undecided"
    ]
    faults = list(_faults(results, policy))
    # A proven fault stands even if the command then failed. Failed requests alone say nothing about the model.
    is_proven = any(it.code == "worse" or it.alerts[0].signal != "probe_errors" for it in faults)
    if is_proven or (faults and not (results.failure or results.out_of_tokens or undecided)):
        return faults
    if results.failure:
        return [VerdictReason("failed", detail=results.failure)]
    if results.out_of_tokens:
        return undecided or [VerdictReason("out_of_tokens", detail=results.out_of_tokens)]
    if results.recorded and not results.models:
        return [VerdictReason("recorded", counts=results.recorded)]
    gaps = [*undecided, *(gap for model in results.models for gap in _gaps(results, model, policy))]
    unsettled = [it for it in results.alerts if it.severity in policy.failing and it.state == "inconclusive"]
    if policy.is_strict and unsettled:
        gaps.append(VerdictReason("strict", alerts=unsettled))
    return [*(gaps or _grounds(results, policy)), *_notes(results, policy)]


def _verdict_of(compared: ModelComparison) -> str:
    return compared.comparison.verdict if compared.comparison else "undecided"


def _faults(results: Results, policy: LaunchPolicy) -> Iterator[VerdictReason]:
    for model, compared in results.comparisons.items():
        failing = [it for it in compared.alerts if it.severity in policy.failing]
        if _verdict_of(compared) == "worse" and (failing or not compared.alerts):
            proven = [it for it in failing if it.state == "crossed"]
            yield VerdictReason("worse", model, proven, compared.comparison, (), compared.smallest, compared.words)
    crossed = defaultdict[tuple[str, str], list[Alert]](list)
    for alert in sorted(results.alerts, key=lambda it: (it.severity != "critical", it.signal != "accuracy_drop")):
        if alert.state == "crossed" and alert.severity in policy.failing:
            crossed[alert.rule, alert.model].append(alert)
    for (_, model), alerts in crossed.items():
        yield VerdictReason("crossed", model, alerts)


def _grounds(results: Results, policy: LaunchPolicy) -> Iterator[VerdictReason]:
    """What a launch rests on."""
    for model, compared in results.comparisons.items():
        if _verdict_of(compared) == "no_worse":
            yield VerdictReason("no_worse", model, comparison=compared.comparison, words=compared.words)
    if results.models:
        failing = [it for it in results.alerts if it.severity in policy.failing]
        counts = [NamedCount(it.family, it.graded, it.trials) for it in results.coverage if it.graded]
        yield VerdictReason("no_fault", alerts=failing, counts=counts)
        if not (results.comparisons or any(it.signal == "accuracy_drop" for it in results.alerts)):
            yield VerdictReason("no_baseline")


def _notes(results: Results, policy: LaunchPolicy) -> Iterator[VerdictReason]:
    """What the reader should know, though it stops no launch."""
    if skipped := [NamedCount(it.family, it.graded, it.trials) for it in results.coverage if it.is_skipped]:
        yield VerdictReason("not_offered", counts=skipped)
    alerts = [*(alert for it in results.comparisons.values() for alert in it.alerts), *results.alerts]
    crossed = [it for it in alerts if it.state == "crossed" and it.severity not in policy.failing]
    if lesser := [it for it in crossed if it.signal not in CHANGES]:
        yield VerdictReason("less_severe", alerts=lesser)
    if len(lesser) < len(crossed):
        yield VerdictReason("server_changed")


def _gaps(results: Results, model: str, policy: LaunchPolicy) -> list[VerdictReason]:
    """What keeps one model's check from being a launch, although no rule is crossed."""
    if model in results.unjudged_baselines:
        return [VerdictReason("baseline_unjudged", model)]
    alerts = [it for it in results.alerts if it.model == model]
    if compared := results.comparisons.get(model):
        # The comparison's own verdict has been counted, so its rules only show which families have a judge.
        alerts += [replace(it, state="within", looks_crossed=False) for it in compared.alerts]
    failing = [it for it in alerts if it.severity in policy.failing]
    families = [it for it in results.coverage if it.model == model and not it.is_skipped]
    suspects = [it for it in failing if it.looks_crossed]
    unexplained = [family for family in families if not any(_is_about(it, family.family) for it in suspects)]
    drops = [it for it in failing if it.signal == "accuracy_drop" and it.state == "inconclusive" and it.reading.trials]
    groups = {group: why for (name, group), why in results.ungraded_groups.items() if name == model}
    gaps = [
        *_mostly_wrong(unexplained, alerts),
        *(VerdictReason("fall_not_ruled_out", alerts=[it]) for it in drops[:1]),
        *(VerdictReason("looks_crossed", alerts=[it]) for it in suspects),
        *_not_measured(families, groups, failing),
        *_too_few(families, alerts, failing, is_entropy_only=results.is_entropy_only),
    ]
    return [replace(it, model=model) for it in gaps]


def _is_about(alert: Alert, family: str) -> bool:
    source = SIGNALS[alert.signal].source
    return source == family or (alert.slice == family and (source == PATHS or alert.signal == "accuracy_drop"))


def _mostly_wrong(families: Sequence[FamilyCoverage], alerts: Sequence[Alert]) -> Iterator[VerdictReason]:
    parts = [
        NamedCount(name, sum(it), len(it)) for family in families for name, it in _failed_parts(family, alerts).items()
    ]
    if parts:
        yield VerdictReason("mostly_wrong", counts=sorted(parts, key=lambda it: it.part / it.whole))


def _failed_parts(family: FamilyCoverage, alerts: Sequence[Alert]) -> dict[str, list[bool]]:
    """The family, or those of its levels, where most answers are wrong and no rule on accuracy applies.

    A rule on a gap or a ratio doesn't count, since it can be met while every answer is wrong.
    """
    own = [it for it in alerts if _is_about(it, family.family)]
    ruled = {it.slice for it in own if SIGNALS[it.signal].worse == "low" or it.signal == "accuracy_drop"}
    levels = {} if ruled - family.answers.keys() else {k: v for k, v in family.answers.items() if k not in ruled}
    whole = [right for answers in levels.values() for right in answers]
    is_low = len(whole) >= MIN_ANSWERS and sum(whole) < _MOSTLY_WRONG * len(whole)
    parts = {f"{family.family} {level}": answers for level, answers in levels.items() if _is_surely_low(answers)}
    return {family.family: whole} if is_low or _is_surely_low(whole) else parts


def _is_surely_low(answers: Sequence[bool]) -> bool:
    high = read_sums("rate", len(answers), sum(answers), 0).high
    return high is not None and high < _MOSTLY_WRONG


def _not_measured(
    families: Sequence[FamilyCoverage], groups: Mapping[str, str], failing: Sequence[Alert]
) -> Iterator[VerdictReason]:
    """Families, groups of tasks and rules that have no graded trial."""
    ungraded, by_cause = [it for it in families if not it.graded], defaultdict[str, list[NamedCount]](list)
    for family in ungraded:
        by_cause[family.problem].append(NamedCount(family.family, 0, family.trials))
    for why, counts in by_cause.items():
        yield VerdictReason("family_not_measured", counts=counts, detail=why)
    for group, why in groups.items():
        yield VerdictReason("group_not_measured", counts=[NamedCount(group, 0, 0)], detail=why)
    for alert in failing:
        is_told = any(_is_about(alert, it.family) for it in ungraded) or alert.slice in groups
        if alert.state == "inconclusive" and not (alert.reading.trials or is_told):
            yield VerdictReason("rule_not_measured", alerts=[alert])


def _too_few(
    families: Sequence[FamilyCoverage], alerts: Sequence[Alert], failing: Sequence[Alert], *, is_entropy_only: bool
) -> Iterator[VerdictReason]:
    """Too few rules on the answers, or too few trials for them."""

    def is_settled(family: str) -> bool:
        return {it.state for it in failing if _is_about(it, family)} == {"within"}

    on_answers = [it for it in failing if _judges_answers(it)]
    if not on_answers and is_entropy_only:
        yield VerdictReason("entropy_only")
    elif not on_answers:
        asked = [NamedCount(it.family, it.graded, it.trials) for it in families]
        yield VerdictReason("no_rule", alerts=[*filter(_judges_answers, alerts)], counts=asked)
    elif thin := [it for it in families if 0 < it.graded < MIN_FAMILY_TRIALS and not is_settled(it.family)]:
        why = next((it.problem for it in thin if it.graded < it.trials), "")
        yield VerdictReason(
            "few_trials", counts=[NamedCount(it.family, it.graded, MIN_FAMILY_TRIALS) for it in thin], detail=why
        )
    elif (graded := sum(it.graded for it in families)) < MIN_ANSWERS:
        yield VerdictReason("few_trials", counts=[NamedCount("the check", graded, MIN_ANSWERS)])
    elif all(it.state != "within" for it in on_answers):
        yield VerdictReason("none_within", alerts=on_answers)


def _judges_answers(alert: Alert) -> bool:
    """Requests that succeed and an unchanged server don't show that answers are right."""
    is_about_requests = SIGNALS[alert.signal].source == EVERY_FAMILY and alert.signal != "accuracy_drop"
    return not (is_about_requests or alert.signal in CHANGES or SIGNALS[alert.signal].continuous)
