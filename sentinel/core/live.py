"""Records of live traffic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sentinel.core.chat import Finish, Prompt, Reply, Usage
from sentinel.core.observation import Observation
from sentinel.core.shape import Shape

Ending = Literal["complete", "client_left", "upstream_broke", "upstream_unreachable"]
MAX_SLICE_LENGTH = 64
"""Characters in a value of `traffic.slice_header`. A longer one is cut."""


class Exchange(NamedTuple):
    """The relay's bounded copy of one request and its reply. It never holds a caller's key."""

    method: str
    target: str
    """The path and query, as the client sent them."""
    status: int
    """The endpoint's; else 502 or 504 when it gave none, and 499 when the client left first."""
    ending: Ending
    started: float
    """Unix time."""
    duration: float
    request: bytes | None
    """None when it was not copied: past the cap, shed, or not on a route that is understood."""
    reply: Sequence[bytes] | None
    """The reply's chunks as they arrived; None as for `request`."""
    arrivals: Sequence[float] = ()
    """Seconds from `started` to each of the first chunks of `reply`."""
    request_encoding: str = ""
    reply_encoding: str = ""
    reply_type: str = ""
    key_header: str = ""
    """The lower-case name of the header that carried the caller's key."""
    skip: bool = False
    """The request had `X-Sentinel-Skip`, or is another Sentinel's probe."""
    shed: bool = False
    """The copy was dropped because all copies together had reached their memory limit."""
    trace: Any = None
    """The request's trace context, opaque below `telemetry`."""
    slice: str = ""
    """The value of the header that `traffic.slice_header` names."""
    unknown_header: str = ""
    """The name of a header that isn't known to be harmless, and so keeps the request from lending its text."""
    load: int = 0
    """The requests to a model that were in flight when it ended, itself included."""


class Load(NamedTuple):
    """The live requests that the relay has open."""

    open: int = 0
    generating: int = 0
    """Those that ask a model."""
    waiting: int = 0
    """Those of them that have had no byte of a reply's body."""
    arrivals: int = 0
    """How many have asked a model since the relay started."""
    chunks: int = 0
    """The pieces of reply that they have had. It grows while any reply flows."""


@dataclass(frozen=True, slots=True)
class Target:
    """Where and how to ask a model. It holds no users' text."""

    model: str
    dialect: str
    path: str
    """The path, and of the query only `api-version`: the rest may hold a caller's key."""
    key_header: str = ""
    reasoning: Mapping[str, Any] = field(default_factory=dict)
    body: Mapping[str, Any] | None = None
    """A baseline's own `upstream.body`. None for the one that is configured."""


class Sizes(NamedTuple):
    """What a request asks of the model. It is set against the model's limits, and a sample's chooses a level."""

    tokens: int = 0
    digits: int = 0
    steps: int = 0
    temperature: float | None = None
    sampler: Mapping[str, float] = {}

    @property
    def has_settings(self) -> bool:
        """Whether the request has sampling settings of its own."""
        return bool(self.sampler or self.temperature)


@dataclass(frozen=True, slots=True)
class Sample:
    """A live request that was picked to shape a probe."""

    target: Target
    sizes: Sizes
    time: float
    prompt: Prompt | None = None
    """None when the request lends only its sizes, as is `reply`."""
    reply: Reply | None = None
    trace: Any = None

    @property
    def has_text(self) -> bool:
        return self.prompt is not None and bool(self.prompt.last_user_text.strip())


class Inspection(NamedTuple):
    """All that was learnt from one exchange. Only `sample` holds users' text."""

    route: str
    """A label from a bounded set."""
    model: str
    """A label from a bounded set: a model that has answered with 2xx, `other` or `unknown`."""
    dialect: str = ""
    error: str = ""
    """Why the request failed, as a label from a bounded set; empty when it didn't."""
    unobserved: str = ""
    """Why the bodies were not read, as a label from a bounded set; empty when they were."""
    first_token: float | None = None
    usage: Usage | None = None
    finish: Finish = "unknown"
    reply_id: str = ""
    reply_model: str = ""
    observations: Sequence[Observation] = ()
    target: Target | None = None
    """Set when the endpoint answered well, the request may be sampled and `model` is a real name."""
    sample: Sample | None = None
    sample_skipped: str = ""
    """Why a request that was drawn as a sample could not be one, as a label from a bounded set."""
    shape: Shape | None = None
    """Set if it has a `target`, or got a 500."""
    tokens: int = 0
    """Of a request with a `target`, and its reply: as reported, or else an estimate."""
    asked: str = ""
    """The model that a failed request named. It is the caller's text, so it is only looked up."""
    is_streamed: bool = False
    """The request asked for a stream."""
    sizes: Sizes | None = None
    """Set if it has a `target`."""
