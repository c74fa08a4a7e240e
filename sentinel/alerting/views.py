"""The records that alerting gives to the rest of Sentinel: alerts, their changes of state, and series."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self, get_args

import pydantic
from pydantic import ConfigDict, Field, PlainSerializer, WithJsonSchema, computed_field

from sentinel.core.observation import Example
from sentinel.core.signals import SIGNALS
from sentinel.stats.intervals import NO_READING, Reading

if TYPE_CHECKING:
    from sentinel.alerting.rules import Rule

AlertState = Literal["no_data", "ok", "pending", "firing"]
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
    example: Example | None = None
    """The smallest request that shows it."""


NO_CAUSE = LikelyCause()


ReadingField = Annotated[Reading, PlainSerializer(lambda reading: reading.value, return_type=float | None)]
"""In JSON it is the value alone, and `WithInterval` writes the rest beside it."""


class WithInterval:
    """Gives a record's JSON the interval and the trials of its reading."""

    reading: Reading

    @computed_field
    def low(self) -> float | None:
        """With `high`, the reading's 95% interval. None stands for undefined or unbounded."""
        return self.reading.low

    @computed_field
    def high(self) -> float | None:
        return self.reading.high

    @computed_field
    def trials(self) -> int:
        return self.reading.trials


def _is_verdict(state: str) -> bool:
    return state in get_args(RuleVerdict)


@pydantic.dataclasses.dataclass(frozen=True, config=ConfigDict(use_attribute_docstrings=True))
class Alert(WithInterval):
    """One rule on one series. A rule that has matched no series has an empty model and slice."""

    rule: str
    severity: Severity
    signal: str
    model: str
    slice: str
    state: Annotated[
        AlertState | RuleVerdict, Field(exclude_if=_is_verdict), WithJsonSchema({"enum": [*get_args(AlertState)]})
    ]
    """Only from `run`. A check writes it as `verdict`."""
    reading: ReadingField
    """None while it is undefined."""
    limit: str
    """In words, such as `below 80%`."""
    threshold: float | None
    summary: str
    reason: str = ""
    """Why there is no data or no verdict."""
    advice: str = ""
    since: Annotated[float, PlainSerializer(lambda time: time or None, return_type=float | None)] = 0.0
    """When it entered its state. Only from `run`."""
    examples: tuple[Example, ...] = ()
    """The latest failures, newest first."""
    before: float | None = None
    """For `accuracy_drop`: the share of the reading's questions that the baseline got right."""
    after: float | None = None
    """And the share that is right now."""
    stale: bool = False
    """Its model has given no fresh answer, so its state may be out of date."""
    proof: Annotated[str, Field(exclude=True)] = ""
    """The name of the question on which it fired, if that has one."""
    cause: Annotated[LikelyCause, Field(exclude=True)] = NO_CAUSE
    looks_crossed: Annotated[bool, Field(exclude=True)] = False
    """It is inconclusive, but its interval is past the limit, or it would be crossed if it were the only rule."""

    @computed_field(exclude_if=lambda verdict: verdict is None, return_type=RuleVerdict)
    def verdict(self) -> str | None:
        """Only from `check`."""
        return self.state if _is_verdict(self.state) else None

    @classmethod
    def of(
        cls,
        rule: "Rule",
        model: str,
        slice_: str,
        state: AlertState | RuleVerdict,
        reading: Reading = NO_READING,
        summary: str = "",
        **details: Any,
    ) -> Self:
        """Without a `summary`, it has the rule's own, or else its signal's meaning."""
        summary = summary or rule.summary or SIGNALS[rule.signal].meaning
        series = rule.signal, model, slice_
        return cls(rule.name, rule.severity, *series, state, reading, rule.limit_words, rule.limit, summary, **details)


class Transition(NamedTuple):
    """An alert that has just changed state, with the state that it left."""

    alert: Alert
    previous: AlertState
    previous_since: float | None = None
