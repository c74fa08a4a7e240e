"""What a rollout's gate may conclude about a model on this pod."""

from typing import Literal

from sentinel.monitor.lifecycle import ComparisonState, Lifecycle

Standing = ComparisonState | Literal["uncovered"]
"""The comparison's state. A pass is `uncovered` while too much of the traffic is outside it."""
CanaryState = Standing | Literal["not_pinned", "mismatched", "paused", "unanswered", "not_compared"]


def canary_state(
    server: Lifecycle, comparison: Standing | None, *, is_paused: bool, is_unanswered: bool
) -> CanaryState:
    """The comparison's state, unless Sentinel has lost sight of the model or nobody vouches for its baseline."""
    reference = server.model.reference
    if server.is_worse:
        return "worse"
    if not reference.pinned:
        return "not_pinned"
    if reference.mismatches():
        return "mismatched"
    if is_paused:
        return "paused"
    if is_unanswered:
        return "unanswered"
    return comparison or "not_compared"
