"""What Sentinel is doing about a model's baseline, and when it will be able to page."""

import math
from typing import NamedTuple

from sentinel.core.settings import Settings
from sentinel.report.wording import span
from sentinel.shadow.models import Model
from sentinel.shadow.send import Sender
from sentinel.shadow.spend import SPARE_BURSTS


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
    seconds = span(10 * math.ceil(left * sender.pulse.usual(queued=False) / 10))
    if not (study and study.cost):
        return "rough", f"{needs}: roughly {seconds} at this server's pace, or longer if the budget holds it back"
    hourly = SPARE_BURSTS * sender.budget.limit
    lacking = left * study.cost - max(hourly - sender.budget.spent(), 0)
    if lacking <= 0:
        return "timed", f"{needs}: about {seconds} at this server's pace"
    hours = math.ceil(lacking / max(hourly, 1))
    return "held", f"{needs}. On this budget that can take {hours:,} h; a higher probes.tokens_per_hour is quicker"
