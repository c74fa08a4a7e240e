"""What Sentinel is doing about a model's baseline, and when it will be able to page."""

import math
from typing import NamedTuple

from sentinel.client.budget import SPARE_BURSTS
from sentinel.client.model import Model
from sentinel.client.send import Sender
from sentinel.core.settings import Settings
from sentinel.experiments.change import RECORDING_SHARE
from sentinel.report.wording import span

_LIKELY_COST = 40
"""The tokens of a short sum in a chat template, until a study has measured them."""


class Outlook(NamedTuple):
    stage: str
    """Each is logged once."""
    words: str


def ready(model: Model) -> Outlook:
    kind = "pinned" if model.reference.pinned else "self-learnt"
    words = f"Sentinel can page for {model.name!r}: it sets the answers against a {kind} baseline."
    if model.era and model.era.bank.status == "running":
        words += f" It is asking the baseline's questions again ({model.era.bank.gate.total.trials:,} so far)."
    return Outlook("ready", words)


def learning(model: Model, first: Model, sender: Sender, settings: Settings) -> Outlook:
    """Spare tokens go to the `first` model that is still learning."""
    stage, when = _estimate(model, first, sender, settings)
    lead = f"Sentinel can't page for {model.name!r} yet: it is still learning a baseline"
    return Outlook(stage, f"{lead}, {when}. Pin one with --baseline to page at once.")


def _estimate(model: Model, first: Model, sender: Sender, settings: Settings) -> tuple[str, str]:
    study = model.reference.studying
    left = max(study.left if study else settings.baseline.trials, 1)
    needs = f"which takes about {left:,} more answers"
    if model.answered_at is None or model.failing:
        return "waiting", f"{needs}, and is waiting for the next"
    if settings.probes.interval is None:
        return "sampled", f"{needs}. With probes.interval off, it asks only as live requests are sampled"
    if model is not first:
        return "queued", f"{needs}. That of {first.name!r} goes first, so this can take hours"
    cost, limit = study.cost if study else 0.0, sender.budget.limit
    spent = sender.budget.spent()
    if not model.reference.traces and not cost:
        spent = max(spent, round(RECORDING_SHARE * limit))
    hourly = SPARE_BURSTS * limit
    if (lacking := left * (cost or _LIKELY_COST) - max(hourly - spent, 0)) > 0:
        hours = f"{math.ceil(lacking / max(hourly, 1)):,} h"
        return "held", f"{needs}. On this budget that can take {hours}; a higher probes.tokens_per_hour is quicker"
    seconds = span(10 * math.ceil(left * sender.pulse.usual(queued=False) / 10))
    stage, about = ("timed", "about") if cost else ("rough", "roughly")
    return stage, f"{needs}: {about} {seconds} at this server's pace"
