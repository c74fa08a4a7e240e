"""One view of the results. The status page, the terminal table, JSON and JUnit all render it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sentinel.alerting.views import Alert, Severity
from sentinel.core.observation import Example
from sentinel.stats.intervals import Reading


@dataclass(frozen=True, slots=True)
class SignalResult:
    signal: str
    model: str
    slice: str
    reading: Reading
    level: str = ""
    """Set in a breakdown by level."""


@dataclass(frozen=True, slots=True)
class ConfidenceBin:
    confidence: float
    """The mean, within one tenth of the scale."""
    accuracy: float
    trials: int


@dataclass(frozen=True, slots=True)
class CalibrationResult:
    model: str
    brier: float
    bins: tuple[ConfidenceBin, ...]


@dataclass(frozen=True, slots=True)
class BaselineResult:
    model: str
    source: Literal["pinned", "self-learnt"]
    created: float
    probe: str
    level: str
    right: int
    trials: int
    allowance: int
    effective_limit: float | None
    """The fall from the measured accuracy that crosses the rule on `accuracy_drop`."""


@dataclass(frozen=True, slots=True)
class UnfinishedTrial:
    """Why a family's last trial at a level didn't finish."""

    model: str
    probe: str
    level: str
    reason: str


@dataclass(frozen=True, slots=True)
class AnswerResult:
    probe: str
    level: str
    id: str
    outcome: str
    model: str
    part: str
    expected: str
    given: str
    question: str
    reply: str
    tokens: int


ProbeHealth = Literal["fresh", "starting", "stale", "unanswered", "failing", "stopped", "traffic_only", "idle"]
"""The last two are of models that are not probed."""


@dataclass(frozen=True, slots=True)
class ModelStatus:
    model: str
    sight: ProbeHealth
    why: str = ""
    """Why it is `stale` or `unanswered`, or how live requests are `failing`."""
    last_answer: float | None = None
    """To a probe, or if it is not probed, to a live request. None if there has been none since the start."""
    comparison: str | None = None
    """How the pass over the baseline's questions stands."""
    can_page: bool = False
    paging: str = ""
    """Whether Sentinel can page for it, or when it will be able to, in sentences."""
    notices: tuple[str, ...] = ()
    """Those of the report's that are about this model."""


@dataclass(frozen=True, slots=True)
class PastAlert:
    rule: str
    model: str
    severity: Severity
    fired: float
    resolved: float | None
    """None while it fires."""
    summary: str
    """As it was when it fired, as are the shares."""
    before: float | None = None
    after: float | None = None
    slices: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()
    ending: str = ""
    """Why it resolved, unless the readings came back."""


@dataclass(frozen=True, slots=True)
class ServerChange:
    time: float
    model: str
    kind: Literal["changed", "restored", "no_worse", "as_learnt"]
    """The last is `no_worse` against a self-learnt baseline, which vouches for nothing."""
    cause: str = ""
    """A slice of `server_change`."""
    summary: str = ""


class TrendPoint(NamedTuple):
    """The trials from one time until the next tally's."""

    time: float
    asked: float = 0
    answered: float = 0
    trials: float = 0
    """Those that were set against the baseline."""
    right: float = 0
    before: float = 0
    """How many of them the baseline would have got right."""

    def plus(self, other: "TrendPoint") -> "TrendPoint":
        return TrendPoint(self.time, *(ours + theirs for ours, theirs in zip(self[1:], other[1:], strict=True)))


@dataclass(frozen=True, slots=True)
class Trend:
    model: str
    tallies: tuple[TrendPoint, ...]
    """Oldest first."""


@dataclass(frozen=True, slots=True)
class LaunchVerdict:
    """The verdict with which the report of a check opens."""

    verdict: Literal["launch", "dont_launch", "not_known"]
    title: str
    reasons: tuple[str, ...]
    """Whole sentences, the weightiest first."""


@dataclass(frozen=True, slots=True)
class Report:
    mode: Literal["run", "check"]
    time: float
    upstream: str
    models: tuple[str, ...]
    rules: tuple[Alert, ...]
    signals: tuple[SignalResult, ...]
    levels: tuple[SignalResult, ...]
    """Recall, accuracy and entropy, broken down by level, easiest first."""
    calibration: tuple[CalibrationResult, ...]
    baselines: tuple[BaselineResult, ...]
    problems: tuple[UnfinishedTrial, ...]
    notices: tuple[str, ...]
    tokens_spent: int
    """In the last hour, or by the whole check."""
    tokens_per_hour: int | None
    answers: tuple[AnswerResult, ...] = ()
    unanswered: tuple[str, ...] = ()
    """The probed models whose probes get no answer now. A notice says why."""
    launch: LaunchVerdict | None = None
    """Only from `check`."""
    model_states: tuple[ModelStatus, ...] = ()
    """Only from `run`, as is all that follows."""
    edits: tuple[str, ...] = ()
    """The notices of edits that were refused, or that wait for a restart."""
    history: tuple[PastAlert, ...] = ()
    """Newest first, as are the changes."""
    server_changes: tuple[ServerChange, ...] = ()
    trends: tuple[Trend, ...] = ()
