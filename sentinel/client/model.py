"""All that is known about one model is in its `Model`, so retiring it is dropping that."""

from collections import Counter, deque
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from random import Random
from typing import Literal, NamedTuple

from sentinel.baseline.active import ActiveBaseline
from sentinel.baseline.bank_pass import BankPass, Status
from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.cache import CacheSigns
from sentinel.baseline.change import Change
from sentinel.baseline.file import BaselineLevel, Fingerprints, ModelBaseline
from sentinel.client.capabilities import Capabilities
from sentinel.client.live_health import LiveHealth
from sentinel.client.masking import is_masked
from sentinel.client.routes import Routes
from sentinel.core.live import Sample, Shape, Target
from sentinel.core.observation import Clock, Example
from sentinel.experiments.path_rotation import Round
from sentinel.monitor.scheduler import Agenda

ComparisonState = Status | Literal["as_learnt"]

_HALF_LIFE = 1800.0
_SHAPES, _SHAPE_AGE = 200, 86400.0


@dataclass(frozen=True, slots=True)
class ModelView:
    """What a report may know of a model."""

    name: str
    baseline: ModelBaseline | None
    pinned: bool
    levels: tuple[BaselineLevel, ...]
    problems: dict[tuple[str, str], str]


class Problem(NamedTuple):
    reason: str
    is_error: bool
    time: float


@dataclass(slots=True)
class Watched:
    """What its traces last showed, and when they are next asked."""

    is_known: bool = False
    is_long_known: bool = False
    by_short: Change | None = None
    by_long: Change | None = None
    example: Example | None = None
    short_due: float = 0.0
    long_due: float = 0.0
    record_due: float = 0.0
    accepted: Fingerprints | None = None
    """Those of a changed server that proved no worse. The next change is a change from them."""
    cleared: Change | None = None
    """How that server differed."""

    @property
    def change(self) -> Change | None:
        return self.by_short or self.by_long


@dataclass(slots=True)
class Epoch:
    """The time for which the server is taken to stay the same."""

    began: float
    generation: int
    bank: BankPass
    digests: list[str]
    """Of the bank's items."""
    is_repeat: bool = False
    """No trace tells it from the last. The bank may then clear a change, but its answers would page twice."""
    fallen: Sequence[tuple[str, str]] = ()
    """The rules and slices that fire."""
    alarms: Set[str] = frozenset()
    """The slices whose present lead has had the traces checked."""
    audit_tokens: int = 0


class Model:
    def __init__(self, own_route: Target, baselines: BaselineSet, clock: Clock) -> None:
        self.name, self.routes = own_route.model, Routes(own_route, clock)
        self.capabilities, self.reference, self.agenda = (
            Capabilities(clock),
            ActiveBaseline(self.name, baselines),
            Agenda(),
        )
        self.watched, self.cache, self.round = Watched(), CacheSigns(), Round()
        self.live = LiveHealth()
        self.era: Epoch | None = None
        """None unless a rule judges it against a recorded baseline."""
        self.samples: list[Sample] = []
        """Those that wait for a trial: the only place where users' text is kept, and not for long."""
        self.seeds: dict[str, Random] = {}
        self.turns = Counter[str]()
        """The trials that each family has begun."""
        self.problems: dict[tuple[str, str], Problem] = {}
        """By family and level: why the last trial didn't finish."""
        self.told: dict[str, float] = {}
        """When each of its troubles was last logged."""
        self.failures, self.failure = 0, ""
        """How many trials have ended in an error since the last answer, and why the last did."""
        self.missing = False
        """Whether that was a 404."""
        self.held = ""
        """Why a probe of it is being kept waiting."""
        self.was_loaded = self.unloaded = False
        """Whether Ollama has listed it as loaded, and has stopped doing so."""
        self.has_run = False
        """Whether it has answered anything, since it was last unloaded."""
        self.last_answer, self.last_problem = clock(), ""
        """When a trial last got an answer, and why the last trial didn't finish."""
        self.last_seen = clock()
        """When it last answered a request or a probe."""
        self.answered_at: float | None = None
        """When it last answered a probe or a ping of this process."""
        self.answers = 0
        """How many of this process's graded questions it has answered."""
        self.has_traffic = False
        self._requests, self._last_request = 0.0, self.last_seen
        self._shapes: deque[tuple[float, Shape]] = deque(maxlen=_SHAPES)

    @property
    def target(self) -> Target:
        return self.routes.target

    @property
    def baseline_target(self) -> Target:
        target = self.reference.target(self.target)
        return self.routes.unmasked(target) if is_masked(target.path) else target

    @property
    def is_no_worse(self) -> bool:
        """By the bank, since the last change."""
        return self.era is not None and self.era.bank.status == "no_worse"

    @property
    def comparison(self) -> ComparisonState | None:
        """What is reported. A self-learnt baseline may be of a broken server, so to match it is not to be no worse."""
        if self.is_no_worse and not self.reference.pinned:
            return "as_learnt"
        return self.era.bank.status if self.era else None

    @property
    def is_in_doubt(self) -> bool:
        """Whether the server pages, or has changed and not been cleared. Nothing is then learnt from it."""
        return self.era is not None and bool(self.era.fallen or self.watched.change)

    @property
    def failing(self) -> bool:
        return self.failures > 0

    def has_fallen(self, slice_: str) -> bool:
        return self.era is not None and any(fallen == slice_ for _, fallen in self.era.fallen)

    def saw(self, target: Target, now: float) -> None:
        self._requests, self.has_traffic, self.has_run = self.load(now) + 1, True, True
        self._last_request = self.last_seen = now
        self.routes.saw(target)

    def take_traffic(self, alias: "Model") -> None:
        self.saw(replace(alias.routes.busiest or self.target, model=self.name), alias.last_seen)
        self._shapes += alias._shapes
        self.samples += [replace(it, target=replace(it.target, model=self.name)) for it in alias.samples]
        alias.samples, alias.has_traffic = [], False

    def load(self, now: float) -> float:
        return self._requests * float(0.5 ** (max(0.0, now - self._last_request) / _HALF_LIFE))

    def add_shape(self, sample: Sample) -> None:
        self._shapes.append((sample.time, sample.shape))

    @property
    def has_settings(self) -> bool:
        """Whether a sampled request has had sampling settings of its own."""
        return any(shape.has_settings for _, shape in self._shapes)

    def take_sample(self, *, with_text: bool) -> Sample | None:
        """The newest, of those that have text or of those that don't."""
        places = [place for place, sample in enumerate(self.samples) if sample.has_text is with_text]
        return self.samples.pop(places[-1]) if places else None

    def shapes(self, now: float) -> tuple[Shape, ...]:
        return tuple(shape for time, shape in self._shapes if now - time < _SHAPE_AGE)

    def view(self) -> ModelView:
        reference, problems = self.reference, {key: problem.reason for key, problem in self.problems.items()}
        return ModelView(self.name, reference.baseline, bool(reference.pinned), tuple(reference.levels()), problems)
