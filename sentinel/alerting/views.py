"""What the engine tells the rest of Sentinel."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sentinel.core.observation import Example
from sentinel.stats.intervals import Reading

State = Literal["no_data", "ok", "pending", "firing"]
Severity = Literal["info", "warning", "critical"]
RuleVerdict = Literal["crossed", "within", "inconclusive"]

SEVERITIES: tuple[Severity, ...] = ("info", "warning", "critical")
"""Lowest first."""


@dataclass(frozen=True, slots=True)
class SeriesView:
    signal: str
    model: str
    slice: str
    recent: Reading
    trials: int
    """Since this process started, as are the sums and buckets."""
    value_sum: float
    control_sum: float
    buckets: tuple[tuple[float, int], ...] = ()
    """For a count: each upper bound, ending in infinity, with the trials at or under it."""


class LikelyCause(NamedTuple):
    """Why accuracy has fallen, as far as is known."""

    name: str = ""
    """The slice of `server_change` that explains it, if one does."""
    likely: str = ""
    """In sentences from a fixed set, so fit for a metric's label."""
    sign: str = ""
    """What was seen."""


NO_CAUSE = LikelyCause()


@dataclass(frozen=True, slots=True)
class AlertView:
    """One rule on one series. A rule that has matched no series has one view, with an empty model and slice."""

    rule: str
    severity: Severity
    signal: str
    model: str
    slice: str
    state: State
    since: float
    reading: Reading
    limit: str
    """In words, such as `below 80%`."""
    summary: str
    """One sentence with the reading and the limit."""
    reason: str = ""
    """Why there is no data."""
    examples: tuple[Example, ...] = ()
    """The latest failures, newest first."""
    before: float | None = None
    """For `accuracy_drop`: the share of the reading's questions that the baseline got right."""
    after: float | None = None
    """And the share that is right now."""
    proof: str = ""
    """The name of the question on which it fired, if that has one."""
    cause: LikelyCause = NO_CAUSE


@dataclass(frozen=True, slots=True)
class Transition:
    alert: AlertView
    previous: State
    previous_since: float | None = None
