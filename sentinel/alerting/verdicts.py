"""Judges the rules on a check's fixed sample of trials: each is crossed, within, or inconclusive."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sentinel.alerting.limits import MIN_CONTROL
from sentinel.alerting.rules import Rule
from sentinel.alerting.sequential import TOO_HARD
from sentinel.alerting.series import EXAMPLES
from sentinel.alerting.views import Alert, RuleVerdict
from sentinel.core.observation import Observation
from sentinel.core.signals import LIVE, PLACES, SIGNALS
from sentinel.stats.detector import TIE
from sentinel.stats.exact import benjamini_hochberg, binomial_chance, bounded_chance
from sentinel.stats.intervals import Reading, read

ALPHA = 0.025
"""The chance, at most, that a check calls any rule crossed for a model that meets them all."""
CHANGES = ("server_change", "fingerprint_change")
"""The signals of a changed server. One trial of these is conclusive, since it compares whole fingerprints."""


def judge(
    rules: Sequence[Rule], observations: Sequence[Observation], whole: Collection[tuple[str, str, str]] = ()
) -> list[Alert]:
    """One alert for each rule and series. Rules with no trials, on live traffic or with `absent_for` get none.

    The `whole` series had every possible question asked, so their readings are exact and need no test.
    """
    by_signal: dict[str, dict[tuple[str, str], list[Observation]]] = defaultdict(lambda: defaultdict(list))
    for observation in observations:
        by_signal[observation.signal][observation.model, observation.slice].append(observation)
    cases = [
        (rule.model_copy(update={"evidence": "none"}) if (rule.signal, model, slice_) in whole else rule, trials)
        for rule in rules
        if rule.enabled and rule.absent_for is None and SIGNALS[rule.signal].source != LIVE
        for (model, slice_), trials in sorted(by_signal[rule.signal].items())
        if rule.matches(model, slice_) and not _repeats_position(rule, model, slice_, by_signal[rule.signal])
    ]
    chances = {
        index: _chance(rule, trials)
        for index, (rule, trials) in enumerate(cases)
        if rule.evidence != "none" and not _why_not_judged(rule, trials)
    }
    cutoff = benjamini_hochberg(list(chances.values()), ALPHA)
    return [_alert(*case, chances.get(index, 1.0), cutoff, whole) for index, case in enumerate(cases)]


def _is_place(signal: str, slice_: str) -> bool:
    return signal == "context_recall" and slice_ in PLACES


def _repeats_position(rule: Rule, model: str, slice_: str, series: Mapping[tuple[str, str], list[Observation]]) -> bool:
    """If only one length was asked, its pairs have the very trials of the positions, and would be told twice."""
    if not _is_place(rule.signal, slice_):
        return False
    levels = {trial.level for (name, _), trials in series.items() if name == model for trial in trials}
    position = PLACES[slice_][1]
    return len(levels) == 1 and (model, position) in series and rule.matches(model, position)


def _why_not_judged(rule: Rule, trials: list[Observation]) -> str:
    if len(trials) < rule.min_trials:
        return f"{len(trials)} of the {rule.min_trials} trials that the rule asks for"
    controls = sum(trial.control or 0.0 for trial in trials)
    return TOO_HARD if rule.kind in ("ratio", "drop") and controls < MIN_CONTROL * len(trials) - TIE else ""


def _alert(
    rule: Rule, trials: list[Observation], chance: float, cutoff: float, whole: Collection[tuple[str, str, str]]
) -> Alert:
    reading, reason = read(rule.kind, trials), _why_not_judged(rule, trials)
    sums = sum(trial.value for trial in trials), sum(trial.control or 0.0 for trial in trials), len(trials)
    over = any(side(*sums) > rule.crossed_past for side in rule.sides)
    # No interval can lie wholly on one side of a limit such as `below: 100%`: the trials themselves decide.
    plain = rule.evidence == "none" or any(min(side.room(), (-side).room()) <= TIE for side in rule.sides)
    is_enough = len(trials) > 1 or trials[0][:3] in whole or rule.signal in CHANGES
    verdict: RuleVerdict
    if reason:
        verdict = "inconclusive"
    elif over and (plain or chance <= cutoff):
        verdict = "crossed"
    elif not over and is_enough and (plain or _clear(rule, reading)):
        verdict = "within"
    else:
        verdict, reason = "inconclusive", "too few trials to tell"
    failures = [trial.example for trial in reversed(trials) if trial.example]
    examples = tuple(sorted(failures, key=lambda example: not example.curl)[:EXAMPLES])
    _, model, slice_ = trials[0][:3]
    # Pairs of length and position are many and thin, and the interval of a single miss already excludes 80%.
    stands_out = chance <= ALPHA or (not _is_place(rule.signal, slice_) and _excludes_limit(rule, reading))
    suspect = verdict == "inconclusive" and over and stands_out
    return Alert.of(rule, model, slice_, verdict, reading, examples=examples, reason=reason, looks_crossed=suspect)


def _ends(reading: Reading) -> tuple[float, float]:
    return -math.inf if reading.low is None else reading.low, math.inf if reading.high is None else reading.high


def _excludes_limit(rule: Rule, reading: Reading) -> bool:
    limit, (low, high) = rule.limit or 0.0, _ends(reading)
    return not (low <= limit <= high or (rule.comparison == "beyond" and low <= -limit <= high))


def _clear(rule: Rule, reading: Reading) -> bool:
    """The whole interval is on the good side of the limit."""
    limit, (low, high) = rule.limit or 0.0, _ends(reading)
    if rule.comparison == "beyond":
        return -limit <= low and high <= limit
    return high <= limit if rule.comparison in ("above", "at_least") else low >= limit


def _chance(rule: Rule, trials: list[Observation]) -> float:
    """How often a model that just meets the limit would look at least this bad."""
    known = not SIGNALS[rule.signal].has_control or SIGNALS[rule.signal].control_known
    binomial = known and all(trial.value in (0, 1) for trial in trials)
    chance = min((binomial_chance if binomial else bounded_chance)(side, trials) for side in rule.sides)
    return min(chance * len(rule.sides), 1.0)
