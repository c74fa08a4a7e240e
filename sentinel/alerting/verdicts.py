"""Verdicts on a run that is done once: each limit is crossed, within, or not settled by so few trials."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sentinel.alerting.limits import MIN_CONTROL
from sentinel.alerting.rules import Rule
from sentinel.alerting.sequential import TOO_HARD
from sentinel.alerting.series import EXAMPLES
from sentinel.alerting.views import RuleVerdict
from sentinel.core.observation import Example, Observation
from sentinel.core.signals import LIVE, SIGNALS
from sentinel.stats.detector import TIE
from sentinel.stats.exact import benjamini_hochberg, binomial_chance, bounded_chance
from sentinel.stats.intervals import Reading, read

ALPHA = 0.025
"""The most that a whole run risks calling anything crossed for a model that meets every limit."""
CHANGES = ("server_change", "fingerprint_change")
"""One trial of these is a whole comparison with a recording, and no sample."""


@dataclass(frozen=True, slots=True)
class Judgement:
    rule: Rule
    model: str
    slice: str
    verdict: RuleVerdict
    reading: Reading
    examples: tuple[Example, ...]
    reason: str = ""
    """Why it is inconclusive."""
    before: float | None = None
    after: float | None = None
    """For `accuracy_drop`: the shares of its questions that the baseline got right, and that are right now."""
    is_suspect: bool = False
    """It is inconclusive, yet unlikely to be met: by its interval, or were it the only limit to be judged."""


def judge(
    rules: Sequence[Rule], observations: Sequence[Observation], whole: Collection[tuple[str, str, str]] = ()
) -> list[Judgement]:
    """One judgement for each rule and series. Rules with no trials, on live traffic or with `absent_for` get none.

    The `whole` series are no sample, but every question that there is, so their readings need no evidence.
    """
    by_signal: dict[str, dict[tuple[str, str], list[Observation]]] = defaultdict(lambda: defaultdict(list))
    for observation in observations:
        by_signal[observation.signal][observation.model, observation.slice].append(observation)
    cases = [
        (rule.model_copy(update={"evidence": "none"}) if (rule.signal, model, slice_) in whole else rule, trials)
        for rule in rules
        if rule.enabled and rule.absent_for is None and SIGNALS[rule.signal].source != LIVE
        for (model, slice_), trials in sorted(by_signal[rule.signal].items())
        if rule.matches(model, slice_)
    ]
    chances = {
        index: _chance(rule, trials)
        for index, (rule, trials) in enumerate(cases)
        if rule.evidence != "none" and not _obstacle(rule, trials)
    }
    cutoff = benjamini_hochberg(list(chances.values()), ALPHA)
    return [_judgement(*case, chances.get(index, 1.0), cutoff, whole) for index, case in enumerate(cases)]


def _obstacle(rule: Rule, trials: list[Observation]) -> str:
    if len(trials) < rule.min_trials:
        return f"{len(trials)} of the {rule.min_trials} trials that the rule asks for"
    controls = sum(trial.control or 0.0 for trial in trials)
    return TOO_HARD if rule.kind in ("ratio", "drop") and controls < MIN_CONTROL * len(trials) - TIE else ""


def _judgement(
    rule: Rule, trials: list[Observation], chance: float, cutoff: float, whole: Collection[tuple[str, str, str]]
) -> Judgement:
    reading, reason = read(rule.kind, trials), _obstacle(rule, trials)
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
    suspect = verdict == "inconclusive" and over and (chance <= ALPHA or _excludes_limit(rule, reading))
    return Judgement(rule, trials[0].model, trials[0].slice, verdict, reading, examples, reason, is_suspect=suspect)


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
