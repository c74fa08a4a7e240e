"""The report of every command that asks a model. The terminal, the page and JUnit render it, and it is its own JSON."""

from dataclasses import is_dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, computed_field, field_serializer
from pydantic.dataclasses import dataclass

from sentinel.alerting.views import Alert, ReadingField, Severity, WithInterval
from sentinel.baseline.change import Cause, Change
from sentinel.baseline.comparison import Verdict
from sentinel.core.covered import Covered
from sentinel.core.limit import Rung
from sentinel.core.observation import Example, Outcome
from sentinel.traffic.closed import PartKind

_CONFIG = ConfigDict(use_attribute_docstrings=True)
_STORED = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False)
"""For the records that are also read back from the state folder."""

Command = Literal["check", "compare", "limits"]
LaunchOutcome = Literal["launch", "dont_launch", "not_known"]
ReasonCode = Literal[
    "no_worse", "no_fault", "recorded", "worse", "crossed", "failed", "unfinished", "out_of_tokens", "undecided",
    "baseline_unjudged", "fall_not_ruled_out", "mostly_wrong", "looks_crossed", "family_not_measured",
    "group_not_measured", "rule_not_measured", "entropy_only", "no_rule", "few_trials", "none_within", "strict",
    "no_baseline", "not_offered", "less_severe", "server_changed",
]  # fmt: skip
Health = Literal["critical", "warning", "blind", "starting", "pending", "unsure", "ok"]


@dataclass(frozen=True, config=_CONFIG)
class SignalResult(WithInterval):
    signal: str
    model: str
    slice: str
    reading: ReadingField
    """None while it is undefined."""
    level: str = ""
    """Set in a breakdown by level."""


@dataclass(frozen=True, config=_CONFIG)
class ConfidenceBin:
    confidence: float
    """The mean, within one tenth of the scale."""
    accuracy: float
    trials: int


@dataclass(frozen=True, config=_CONFIG)
class CalibrationResult:
    model: str
    brier: float
    bins: tuple[ConfidenceBin, ...]


@dataclass(frozen=True, config=_CONFIG)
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


@dataclass(frozen=True, config=_CONFIG)
class UnfinishedTrial:
    """Why a family's last trial at a level didn't finish."""

    model: str
    probe: str
    level: str
    reason: str


@dataclass(frozen=True, config=_CONFIG)
class AnswerResult:
    probe: str
    level: str
    id: str
    outcome: Outcome
    model: str
    part: str
    expected: str
    given: str
    question: str
    reply: str
    tokens: int


@dataclass(frozen=True, config=_CONFIG)
class LimitResult:
    """How far a model can be trusted on one axis."""

    holds_to: int | None
    """The largest size at which it is 80% right. Null if there is none."""
    fails_at: int | None
    """The least size at which it surely isn't. Null if none was found, so that `holds_to` means "at least"."""
    low: int | None
    high: int | None
    """A 90% interval for `holds_to`. Null stands for under the least size, and for past the largest that was tried."""
    curve: tuple[Rung, ...]
    words: str
    interval_words: Annotated[str, Field(exclude=True)]
    traffic_over: dict[int, float]
    """From `run`: by size, the share of recent live requests that are larger."""
    traffic_past: float | None
    """The share that are beyond the limit. Null if there are too few, or the model never failed."""
    traffic_words: Annotated[str, Field(exclude=True)]


ProbeHealth = Literal["fresh", "starting", "stale", "unanswered", "failing", "stopped", "traffic_only", "idle"]
"""The last two are of models that are not probed."""


@dataclass(frozen=True, config=_CONFIG)
class ModelStatus:
    model: str
    sight: ProbeHealth
    why: str = ""
    """Why it is `stale` or `unanswered`, or how live requests are `failing`."""
    last_answer: float | None = None
    """To a probe, or if it is not probed, to a live request. None if there has been none since the start."""
    comparison: str | None = None
    """The state of its comparison with the baseline."""
    can_page: bool = False
    paging: str = ""
    """Whether Sentinel can page for it, or when it will be able to, in sentences."""
    notices: tuple[str, ...] = ()
    """Those of the report's that are about this model."""
    state: Health = "unsure"
    """As the status page shows it."""
    covered: Covered | None = None
    """The most that has been compared on this server. None until something has."""
    traffic_covered: float | None = None
    """The share of recent live requests whose shape the baseline covers. None while there are too few."""
    limits: dict[str, LimitResult] = Field(default_factory=dict)
    """By axis, those that are known so far."""
    origin: str = ""
    """Who recorded or accepted its baseline, and when, if that is known."""
    accept: str = ""
    """The command that makes its present server the baseline."""


@dataclass(frozen=True, config=_CONFIG)
class FleetStatus:
    name: str
    pod: str
    revision: str
    ejected: bool
    trouble: str
    """Why the API server or the ConfigMap can't be used. Empty if they can."""


@dataclass(frozen=True, config=_STORED)
class PastAlert:
    """A time for which a rule fired for a model, on any of its slices."""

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


BY_HAND = "accepted", "undone"
"""The changes that are the baseline's, and not the server's."""


@dataclass(frozen=True, config=_STORED)
class ServerChange:
    time: float
    model: str
    kind: Literal["changed", "restored", "no_worse", "as_learnt", "accepted", "undone"]
    """`as_learnt` is `no_worse` against a self-learnt baseline, which vouches for nothing. With the last two, a person
    put a new baseline in force, or brought an earlier one back."""
    cause: str = ""
    """A slice of `server_change`."""
    summary: str = ""


@dataclass(frozen=True, config=_STORED)
class TrendPoint:
    """The trials from one time until the next point's."""

    time: float
    asked: float = 0
    answered: float = 0
    trials: float = 0
    """Those that were compared with the baseline."""
    right: float = 0
    before: float = 0
    """How many of them the baseline would have got right."""


@dataclass(frozen=True, config=_CONFIG)
class Trend:
    model: str
    tallies: tuple[TrendPoint, ...]
    """Oldest first."""


@dataclass(frozen=True, config=_CONFIG)
class Side:
    source: str
    model: str


@dataclass(frozen=True, config=_CONFIG)
class Flip:
    """A question that only one of the two got right."""

    is_lost: Annotated[bool, Field(exclude=True)]
    probe: str
    level: str
    id: str
    question: str
    expected: str
    reply: str
    """The candidate's."""
    reference_reply: str
    """Only a live reference has one."""
    note: str
    curl: str


@dataclass(frozen=True, config=_CONFIG)
class FamilyResult:
    probe: str
    level: str
    trials: int
    before: int
    now: int
    """Right answers to those trials."""
    lost: int
    gained: int
    verdict: Verdict
    could_have_missed: float | None


@dataclass(frozen=True, config=_CONFIG)
class SmallestFailure:
    """The smallest request that fails as the family that failed the comparison does."""

    shape: str
    words: str
    """Such as `streamed, and over 8,000 tokens`."""
    command: str
    """Asks it again."""


@dataclass(frozen=True, config=_CONFIG)
class ReplyPair:
    """A request on which the reference agreed with itself, and the candidate didn't."""

    request: str
    """Its line in the file."""
    asked: str
    """Its last two messages."""
    reference_reply: str
    reply: str
    before: str
    now: str
    """The part's value in each."""


@dataclass(frozen=True, config=_CONFIG)
class Difference:
    """A part of the replies in which the candidate has differed from the reference's first."""

    kind: PartKind
    name: str
    """Such as `refund.amount`. From `run`, only a live check has one, unless `sampling.text_in_evidence` is on."""
    words: str
    compared: int
    differs: int
    reference_differs: int
    """In its own second reply."""
    is_wording: bool
    """The reference often words it otherwise too, so it doesn't count."""
    examples: tuple[ReplyPair, ...]


@dataclass(frozen=True, config=_CONFIG)
class RequestsResult:
    """A comparison on users' own requests. A right answer is one that agrees with the reference's first."""

    total: int
    """The requests that were read, or from `run`, that came while it was compared."""
    compared: int
    speaks_for: float
    """The share of them whose replies have a closed part, as estimated from those that were drawn at random."""
    prose: float
    """The share that were judged only by how their replies end, the live checks and shaped probes."""
    skipped: dict[str, int]
    """By the reason."""
    unreadable: int
    """Lines. The notices name the first."""
    feature: str | None
    """Of a failure: what the requests that differ have, and the others lack, such as `over 8,000 tokens`."""
    differences: tuple[Difference, ...]
    """The largest first."""
    strata: tuple[FamilyResult, ...]
    """`probe` is `closed parts` or `prose`, and `level` is a feature, or empty for all such requests."""


MirrorState = Literal["running", "no_worse", "worse", "undecided", "unanswered", "idle", "paused"]


@dataclass(frozen=True, config=_CONFIG)
class MirrorStatus:
    candidate: Side
    model: str
    """The one whose requests are mirrored. Empty until there has been one."""
    state: MirrorState
    title: str
    reasons: tuple[str, ...]
    """Whole sentences, the most important first."""
    decided: float | None
    """When the last comparison ended. The next begins at once."""
    requests: RequestsResult | None
    """That comparison, or until there is one, the first so far."""


@dataclass(frozen=True, config=_CONFIG)
class LaunchVerdict:
    """The verdict of `check` or `compare`."""

    verdict: LaunchOutcome
    title: str
    reasons: tuple[str, ...]
    """Whole sentences, the most important first."""
    exit_status: int
    codes: tuple[ReasonCode, ...] = ()
    """The reasons, for a program. The first one decides the verdict."""
    failing: Annotated[tuple[Alert, ...], Field(exclude=True)] = ()
    """The alerts that stopped the launch."""


class Report(BaseModel):
    """A field that a command has no use for is null, zero or empty."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    version: Literal[1] = 1
    launch: LaunchVerdict | None = None
    """None from `run`, and from `limits` once it has its results."""
    mode: Literal["run", Command]
    time: float
    upstream: str = ""
    models: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    tokens_spent: int = 0
    """By the whole command, or from `run`, in the last hour."""
    covered: Covered | None = None
    """From `check` and `compare`: the most that was compared, for every model. From `run`, see `model_states`."""
    limits: dict[str, LimitResult] = {}
    """By axis: from `limits`, and from `compare` those that it found again."""

    tokens_per_hour: int | None = None
    """From `run` and `check`, as is all down to `problems`."""
    rules: tuple[Alert, ...] = ()
    signals: tuple[SignalResult, ...] = ()
    levels: tuple[SignalResult, ...] = ()
    """Recall, accuracy and entropy, broken down by level, easiest first."""
    calibration: tuple[CalibrationResult, ...] = ()
    baselines: tuple[BaselineResult, ...] = ()
    problems: tuple[UnfinishedTrial, ...] = ()
    answers: tuple[AnswerResult, ...] = ()
    """Only from `check`."""

    model_states: tuple[ModelStatus, ...] = ()
    """Only from `run`, as is all down to `trends`."""
    unanswered: tuple[str, ...] = ()
    """The probed models whose probes get no answer now. A notice says why."""
    edits: tuple[str, ...] = ()
    """The notices of edits that were refused, or that wait for a restart."""
    history: tuple[PastAlert, ...] = ()
    """Newest first, as are the changes."""
    server_changes: tuple[ServerChange, ...] = ()
    mirror: MirrorStatus | None = None
    fleet: FleetStatus | None = None
    trends: tuple[Trend, ...] = ()

    verdict: Verdict | None = None
    """Only from `compare`, as is all down to `trials`."""
    summary: str = ""
    reference: Side | None = None
    candidate: Side | None = None
    limit: float | None = None
    requests: RequestsResult | None = None
    """With `--requests`."""
    smallest: SmallestFailure | None = None
    could_have_missed: float | None = None
    """The smallest fall over all the cheap questions that is ruled out."""
    families: tuple[FamilyResult, ...] = ()
    lost: tuple[Flip, ...] = ()
    gained: tuple[Flip, ...] = ()
    changed: bool | None = None
    long_prompt: bool = False
    """Whether the fingerprint has one."""
    change: Change | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cause(self) -> Cause | None:
        return self.change.cause if self.change else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def trials(self) -> int:
        return sum(family.trials for family in self.families)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tokens(self) -> int:
        """The same as `tokens_spent`."""
        return self.tokens_spent

    @field_serializer("*", mode="wrap", when_used="json")
    def _as_utf8(self, value, write: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # With a return type, the schema would show that in place of each field's own.
        return write(_without_surrogates(value))

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


def _without_surrogates(value: Any) -> Any:
    """A reply can hold half of a surrogate pair, which UTF-8 can't. It is spelt out, as on the page."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if type(value) is tuple:
        return tuple(map(_without_surrogates, value))
    if is_dataclass(value) and not isinstance(value, type):
        fields = {name: getattr(value, name) for name in value.__dataclass_fields__}
        changes = {name: new for name, it in fields.items() if (new := _without_surrogates(it)) is not it and new != it}
        return replace(value, **changes) if changes else value
    return value
