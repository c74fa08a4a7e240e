"""What a rollout's gate may conclude about a model on this pod."""

from typing import Literal

from sentinel.baseline.bank_pass import Status
from sentinel.client.model import Model

CanaryState = Status | Literal["not_pinned", "mismatched", "paused", "unanswered", "not_compared"]


def canary_state(model: Model, *, is_paused: bool, is_unanswered: bool) -> CanaryState:
    """The comparison's own state outlasts lost sight, and passes a pod against what it learnt from itself."""
    era, reference = model.era, model.reference
    if era and era.fallen:
        return "worse"
    if not reference.pinned:
        return "not_pinned"
    if reference.mismatches():
        return "mismatched"
    if is_paused:
        return "paused"
    if is_unanswered:
        return "unanswered"
    return era.bank.status if era else "not_compared"
