"""One view of the results. The status page, the terminal table, JSON and JUnit all render it."""

from dataclasses import dataclass
from typing import Literal

from sentinel.alerting.views import Reading, Severity, State, Verdict
from sentinel.core.observation import Example


@dataclass(frozen=True, slots=True)
class RuleResult:
    """One rule on one series. A rule that has matched no series has an empty model and slice."""

    rule: str
    severity: Severity
    signal: str
    model: str
    slice: str
    state: State | Verdict
    """A state while running; a verdict from `check`."""
    reading: Reading
    limit: str
    """In words."""
    threshold: float | None
    summary: str
    reason: str = ""
    """Why there is no data or no verdict."""
    advice: str = ""
    since: float | None = None
    examples: tuple[Example, ...] = ()
    before: float | None = None
    """For `accuracy_drop`: the share of the reading's questions that the baseline got right."""
    after: float | None = None
    """And the share that is right now."""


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
class Problem:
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


@dataclass(frozen=True, slots=True)
class Launch:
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
    rules: tuple[RuleResult, ...]
    signals: tuple[SignalResult, ...]
    levels: tuple[SignalResult, ...]
    """Recall, accuracy and entropy, broken down by level, easiest first."""
    calibration: tuple[CalibrationResult, ...]
    baselines: tuple[BaselineResult, ...]
    problems: tuple[Problem, ...]
    notices: tuple[str, ...]
    tokens_spent: int
    """In the last hour, or by the whole check."""
    tokens_per_hour: int | None
    answers: tuple[AnswerResult, ...] = ()
    unanswered: tuple[str, ...] = ()
    """The probed models whose probes get no answer now. A notice says why."""
    launch: Launch | None = None
    """Only from `check`."""
