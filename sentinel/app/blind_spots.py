"""Why Sentinel can't see a model, or couldn't page for it. Each reason lasts only as long as its cause."""

import math
from collections.abc import Sequence

from sentinel.alerting.regression import EVIDENCE, over_half
from sentinel.alerting.rules import Rule
from sentinel.alerting.sequential import trials_to_prove
from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.history import floor
from sentinel.core.duration import format_duration
from sentinel.core.observation import ALL
from sentinel.core.settings import Settings
from sentinel.shadow.models import Model
from sentinel.shadow.ollama import UNLOADED
from sentinel.shadow.spend import HEARTBEAT
from sentinel.shadow.traits import CUT, scope_of

NO_BASELINE, BUDGET = "no_baseline", "budget"
_PROOF_SHARE = 0.2
"""Of the hour's budget, what a burst is sure to find unspent."""
_MOST_TRIALS = 1000
_LONG_WAIT = 30.0
_FRESH = 90.0
"""How much older than its turn by `probes.interval` the last answer to a trial, a ping or a live request may be."""


def why_unanswered(model: Model, now: float, interval: float | None, waited: float) -> str:
    """Why probes of the model get no answer now, or nothing. One has `waited` so long for any sign of life."""
    if model.unloaded:
        return UNLOADED
    wait = model.traits.busy_until - now
    if model.failing and wait > _LONG_WAIT:
        return f"{model.failure.rstrip('.')}; probes wait for {format_duration(math.ceil(wait))}"
    if model.held or model.failing:
        return model.held or model.failure.rstrip(".")
    if waited > _LONG_WAIT:
        return f"one has waited for {format_duration(round(waited))}"
    if interval is not None and model.last_problem and now - model.last_answer > 2 * max(interval, HEARTBEAT):
        return model.last_problem
    return ""


def why_stale(model: Model, now: float, interval: float | None, models: int) -> str:
    """Why its answers are too old to vouch for it, or nothing. So many `models` take turns."""
    silence = now - model.last_seen
    if silence <= (HEARTBEAT if interval is None else models * interval + _FRESH):
        return ""
    last = f"none has come in {format_duration(round(silence))}"
    return f"{last}, and probes.interval is off" if interval is None else last


def silent_cut(model: Model) -> str:
    cut = model.traits.limits.last(scope_of(model.target), CUT)
    if cut is None:
        return ""
    return f"The endpoint cuts prompts for {model.name!r} silently, to {cut:,} tokens. Raise its context size."


def why_no_page(model: Model, rules: Sequence[Rule], settings: Settings) -> tuple[str, str]:
    """A label and a sentence, if the model's collapse would not page within an hour. Both are empty otherwise."""
    levels, lead = model.reference.levels(), f"Sentinel can't page for {model.name!r}"
    if not levels:
        return NO_BASELINE, f"{lead}: that takes a baseline, and it has none in force. Pin one with --baseline."
    watching = [rule for rule in rules if rule.enabled and rule.signal == "accuracy_drop" and rule.limit is not None]
    levels = [level for level in levels if not level.is_path] or levels
    costs = [
        trials * level.cost
        for rule in watching
        for level in levels
        if rule.matches(model.name, level.probe) or rule.matches(model.name, ALL)
        if (trials := _trials_to_page(rule, level))
    ]
    needed = math.ceil(min(costs, default=0) / _PROOF_SHARE)
    if needed <= settings.tokens_per_hour:
        return "", ""
    return (
        BUDGET,
        f"{lead} within an hour: raise probes.tokens_per_hour to {needed:,}, from {settings.tokens_per_hour:,}.",
    )


def _trials_to_page(rule: Rule, level: BaselineLevel) -> int | None:
    """If every answer is wrong."""
    if rule.evidence == "none":
        return rule.min_trials
    if rule.uses_recording and level.bank:
        trials = trials_to_prove([over_half(rule)], EVIDENCE["fresh"], floor(level), _MOST_TRIALS)
    else:
        trials = trials_to_prove(rule.sides, rule.evidence, level.control(), _MOST_TRIALS)
    return trials and max(trials, rule.min_trials)
