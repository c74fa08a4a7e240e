"""Why Sentinel can't see a model, or couldn't page for it. Each reason lasts only as long as its cause."""

import math
from collections.abc import Sequence

from sentinel.alerting.rules import Rule
from sentinel.client.budget import HEARTBEAT, Budget
from sentinel.client.capabilities import CUT, scope_of
from sentinel.client.model import Model
from sentinel.client.ollama import UNLOADED
from sentinel.core.duration import format_duration
from sentinel.monitor.page_cost import paging_rules, tokens_to_page

NO_RULE, NO_BASELINE, BUDGET, GIVING_WAY = "no_rule", "no_baseline", "budget", "giving_way"
_PROOF_SHARE = 0.2
"""Of the hour's budget, what a burst is sure to find unspent."""
_LONG_WAIT = 30.0
_FRESH = 90.0
"""How much older than its turn by `probes.interval` the last answer to a trial, a ping or a live request may be."""


def why_unanswered(model: Model, now: float, interval: float | None, waited: float) -> str:
    """Why probes of the model get no answer now, or nothing. One has `waited` so long for any sign of life."""
    if model.unloaded:
        return UNLOADED
    wait = model.capabilities.busy_until - now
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
    # Live requests and pings show that it is up, but only a trial could show that it is wrong.
    limits = (
        (model.last_answer, models * max(interval or 0, HEARTBEAT) + _FRESH),
        (model.last_seen, HEARTBEAT if interval is None else models * interval + _FRESH),
    )
    silence = max((now - last for last, limit in limits if now - last > limit), default=0)
    if not silence:
        return ""
    last = f"none has come in {format_duration(round(silence))}"
    return f"{last}, and probes.interval is off" if interval is None else last


def silent_cut(model: Model) -> str:
    cut = model.capabilities.limits.last(scope_of(model.target), CUT)
    if cut is None:
        return ""
    return f"The endpoint cuts prompts for {model.name!r} silently, to {cut:,} tokens. Raise its context size."


def why_no_page(model: Model, rules: Sequence[Rule], budget: Budget, *, is_stopped: bool) -> tuple[str, str]:
    """A label and a sentence, if the model's collapse would not page within an hour. Both are empty otherwise."""
    lead, tokens = f"Sentinel can't page for {model.name!r}", tokens_to_page(model, rules)
    if tokens is None and paging_rules(model, rules) and not model.reference.levels():
        if model.reference.is_learning and not is_stopped:
            return NO_BASELINE, f"{lead} yet: it is still learning a baseline. Pin one with --baseline to page at once."
        return NO_BASELINE, f"{lead}: that takes a baseline, and it has none in force. Pin one with --baseline."
    if tokens is None:
        mend = "Check that AccuracyDrop is enabled and critical, and that its model, slice and limit cover this model."
        return NO_RULE, f"{lead}: no rule can page for it. {mend}"
    needed = math.ceil(tokens / _PROOF_SHARE)
    if needed <= budget.limit:
        return "", ""
    return (
        BUDGET,
        f"{lead} within an hour: raise probes.tokens_per_hour to {needed:,}, from {budget.limit:,}.",
    )


def why_spent(model: Model, rules: Sequence[Rule], budget: Budget) -> str:
    """Nothing while the hour has the tokens to prove a collapse, or soon will."""
    wait = budget.seconds_until_under(budget.limit - (tokens_to_page(model, rules) or 0))
    if wait <= HEARTBEAT:
        return ""
    return (
        f"Sentinel can't page for {model.name!r} for about {math.ceil(wait / 60)} minutes: this hour's "
        f"{budget.limit:,} tokens (probes.tokens_per_hour) are spent."
    )
