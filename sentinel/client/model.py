"""One model at one endpoint: how to ask it, its traffic, and how its probes have fared."""

import math
from collections import Counter, deque
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from sentinel.baseline.active import ActiveBaseline
from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.cache import CacheSigns
from sentinel.baseline.file import BaselineLevel, ModelBaseline
from sentinel.client.capabilities import Capabilities
from sentinel.client.live_health import LiveHealth
from sentinel.client.masking import is_masked
from sentinel.client.routes import Routes
from sentinel.core.live import Sample, Sizes, Target
from sentinel.core.observation import Clock
from sentinel.traffic.shapes import ShapeTally
from sentinel.traffic.sizes import SizeTally

_HALF_LIFE = 1800.0
_SAMPLES, _SAMPLE_AGE = 200, 86400.0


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


class Model:
    def __init__(self, url: str, own_route: Target, baselines: BaselineSet, clock: Clock) -> None:
        self.name, self.routes = own_route.model, Routes(own_route, clock)
        self.key = url, self.name
        self.capabilities, self.reference = Capabilities(clock), ActiveBaseline(self.name, baselines)
        self.cache, self.live = CacheSigns(), LiveHealth()
        self.traffic, self.live_sizes = ShapeTally(), SizeTally()
        self.open: list[float] = []
        """When each of its probes in flight was sent."""
        self.samples: list[Sample] = []
        """Those that wait for a trial: the only place where users' text is kept, and not for long."""
        self.seeds: dict[str, Random] = {}
        self.turns = Counter[str]()
        """The trials that each family has begun."""
        self.level_turns = Counter[tuple[str, str, str]]()
        """The same, by family, level and focus."""
        self.problems: dict[tuple[str, str], Problem] = {}
        """By family and level: why the last trial didn't finish."""
        self.told: dict[str, float] = {}
        """When each of its troubles was last logged."""
        self.failures, self.failure = 0, ""
        """How many trials have ended in an error since the last answer, and why the last did."""
        self.failed_at = -math.inf
        """When the last of them ended. Trials that were in flight with it don't add to the count."""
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
        self.has_traffic = self.is_greeted = False
        self._requests, self._last_request = 0.0, self.last_seen
        self._sizes: deque[tuple[float, Sizes]] = deque(maxlen=_SAMPLES)

    @property
    def target(self) -> Target:
        return self.routes.target

    @property
    def baseline_target(self) -> Target:
        return self.target_of(self.reference.baseline)

    def target_of(self, baseline: ModelBaseline | None) -> Target:
        """How to ask that baseline's questions."""
        target = baseline.target(self.target) if baseline else self.target
        return self.routes.unmasked(target) if is_masked(target.path) else target

    @property
    def failing(self) -> bool:
        return self.failures > 0

    def waited(self, now: float) -> float:
        """How long a probe of it has been in flight with no sign of life from this model."""
        return max(now - max(self.open[0], self.last_seen), 0.0) if self.open else 0.0

    def saw(self, target: Target, now: float) -> None:
        self._requests, self.has_traffic, self.has_run = self.load(now) + 1, True, True
        self._last_request = self.last_seen = now
        self.routes.saw(target)

    def forget_family(self, name: str) -> None:
        """A shape's, since there is no end to them."""
        self.seeds = {use: seeds for use, seeds in self.seeds.items() if use.partition(" ")[0] != name}
        self.problems = {key: problem for key, problem in self.problems.items() if key[0] != name}

    def take_traffic(self, alias: "Model") -> None:
        self.saw(replace(alias.routes.busiest or self.target, model=self.name), alias.last_seen)
        self._sizes += alias._sizes
        if not self.traffic.counts:
            self.traffic, self.live_sizes = alias.traffic, alias.live_sizes
        self.samples += [replace(it, target=replace(it.target, model=self.name)) for it in alias.samples]
        alias.samples, alias.has_traffic = [], False

    def load(self, now: float) -> float:
        return self._requests * float(0.5 ** (max(0.0, now - self._last_request) / _HALF_LIFE))

    def add_sizes(self, sample: Sample) -> None:
        self._sizes.append((sample.time, sample.sizes))

    @property
    def has_settings(self) -> bool:
        """Whether a sampled request has had sampling settings of its own."""
        return any(sizes.has_settings for _, sizes in self._sizes)

    def take_sample(self, *, with_text: bool) -> Sample | None:
        """The newest, of those that have text or of those that don't."""
        places = [place for place, sample in enumerate(self.samples) if sample.has_text is with_text]
        return self.samples.pop(places[-1]) if places else None

    def sizes(self, now: float) -> tuple[Sizes, ...]:
        return tuple(sizes for time, sizes in self._sizes if now - time < _SAMPLE_AGE)

    def view(self) -> ModelView:
        reference, problems = self.reference, {key: problem.reason for key, problem in self.problems.items()}
        return ModelView(self.name, reference.baseline, bool(reference.pinned), tuple(reference.levels()), problems)
