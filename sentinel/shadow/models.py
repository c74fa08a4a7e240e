"""The models watched. All that is known about one is in its `Model`, so retiring it is dropping that."""

from collections import deque
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from random import Random

from sentinel.baseline.file import BaselineFile, BaselineLevel, ModelBaseline
from sentinel.baseline.reference import Reference, Terms
from sentinel.core.errors import InputError
from sentinel.core.live import Sample, Shape, Target
from sentinel.core.observation import OTHER, UNKNOWN, Clock
from sentinel.core.settings import Settings
from sentinel.shadow.endpoint import CallError, Endpoint
from sentinel.shadow.schedule import Agenda
from sentinel.shadow.traits import Traits
from sentinel.traffic.labels import fits_a_label
from sentinel.wire.catalogue import DIALECTS, recognise
from sentinel.wire.models import ModelInfo

BUSIEST, MOST_MODELS = 3, 16
WAITING_SAMPLES = 16
"""For all models together."""
_HALF_LIFE, _RETIRED_AFTER = 1800.0, 3600.0
_MOST_VOTES = 20
_SHAPES, _SHAPE_AGE = 200, 86400.0


@dataclass(frozen=True, slots=True)
class ModelView:
    """What a report may know of a model."""

    name: str
    baseline: ModelBaseline | None
    pinned: bool
    levels: tuple[BaselineLevel, ...]
    problems: dict[tuple[str, str], str]


class Model:
    def __init__(self, target: Target, terms: Terms, now: float) -> None:
        self.name, self.target = target.model, target
        self.traits, self.reference, self.agenda = Traits(), Reference(self.name, terms), Agenda()
        self.samples: list[Sample] = []
        """Those that wait for a trial: the only place where users' text is kept, and not for long."""
        self.seeds: dict[str, Random] = {}
        self.problems: dict[tuple[str, str], str] = {}
        """By family and level: why the last trial didn't finish."""
        self.told: dict[str, float] = {}
        """When each of its troubles was last logged."""
        self.failing = self.missing = False
        """Whether the last probe ended in an error, and whether that was a 404."""
        self.last_seen = now
        """When it last answered a request or a probe."""
        self.has_traffic = False
        self._requests, self._last_request = 0.0, now
        self._votes = 0
        self._shapes: deque[tuple[float, Shape]] = deque(maxlen=_SHAPES)

    def saw(self, target: Target, now: float) -> None:
        """Count a live request as a vote for its route and settings: one odd request must not decide them."""
        self._requests, self.has_traffic = self.load(now) + 1, True
        self._last_request = self.last_seen = now
        self._votes = min(self._votes + 1, _MOST_VOTES) if target == self.target else self._votes - 1
        if self._votes <= 0:
            self.target, self._votes = target, 1

    def load(self, now: float) -> float:
        return self._requests * float(0.5 ** (max(0.0, now - self._last_request) / _HALF_LIFE))

    def add_shape(self, sample: Sample) -> None:
        self._shapes.append((sample.time, sample.shape))

    def shapes(self, now: float) -> tuple[Shape, ...]:
        return tuple(shape for time, shape in self._shapes if now - time < _SHAPE_AGE)

    def view(self) -> ModelView:
        reference = self.reference
        levels = tuple(reference.levels())
        return ModelView(self.name, reference.baseline, bool(reference.pinned), levels, dict(self.problems))


class Roster:
    """Every model that traffic, the endpoint or a file has named, and which of them to probe."""

    def __init__(self, settings: Settings, endpoint: Endpoint, terms: Terms, clock: Clock) -> None:
        self.known: dict[str, Model] = {}
        self.listed: dict[str, ModelInfo] = {}
        self.listing_error: CallError | None = None
        self.has_listed = False
        self._route = _default_route(settings.upstream.probe_path)
        """For a model with no traffic of its own."""
        self._globs, self._max_age = settings.probes.models, settings.sampling.max_age
        self._endpoint, self._terms, self._clock = endpoint, terms, clock

    def model(self, name: str) -> Model:
        if name not in self.known:
            self.known[name] = Model(replace(self._route, model=name), self._terms, self._clock())
        return self.known[name]

    def probed(self) -> list[Model]:
        models = [self.model(name) for name in [n for n in self._names() if n not in (OTHER, UNKNOWN)][:MOST_MODELS]]
        for model in models:
            if not model.has_traffic:
                model.target = replace(self._route, model=model.name)
        return models

    def saw(self, target: Target) -> None:
        """Count a live request. The inspector caps how many names get here."""
        model = self.model(target.model)
        # An Azure deployment's path reaches one model only.
        if not model.has_traffic and "/deployments/" not in target.path:
            self._route = replace(target, model=UNKNOWN, reasoning={})
        model.saw(target, self._clock())

    def add_sample(self, sample: Sample, *, probing: bool) -> None:
        """The text of a sample for a model that isn't probed has nowhere to go, so only its sizes are kept."""
        model = self.model(sample.target.model)
        model.add_shape(sample)
        if probing and model in self.probed():
            model.samples.append(sample)
            holders = [each for each in self.known.values() if each.samples]
            if sum(len(each.samples) for each in holders) > WAITING_SAMPLES:
                del min(holders, key=lambda each: each.samples[0].time).samples[0]

    def expire_samples(self) -> None:
        oldest = self._clock() - self._max_age
        for model in self.known.values():
            model.samples = [sample for sample in model.samples if sample.time > oldest]

    def pin(self, file: BaselineFile | None) -> list[Model]:
        """Return the models whose baseline this replaces."""
        replaced = [self.model(name) for name in self._terms.pin(file)]
        for model in replaced:
            model.reference.forget_pinned()
        for name in self._terms.pinned:
            self.model(name)
        return replaced

    def retire(self) -> list[str]:
        """Drop and return the models that have left both the traffic and the endpoint."""
        oldest, wanted = self._clock() - _RETIRED_AFTER, (*self.listed, *self._globs)
        gone = [name for name, it in self.known.items() if it.missing and it.last_seen < oldest and name not in wanted]
        for name in gone:
            del self.known[name]
        return gone

    async def list_models(self) -> None:
        """Learn the models and their windows. Many endpoints have no listing, so a failure is only noted."""
        try:
            listing = await self._endpoint.models(self._route)
        except CallError as error:
            self.listing_error = error
            return
        self.listing_error, self.has_listed = None, True
        self.listed = {info.id: info for info in listing if fits_a_label(info.id)}
        for model in self.probed():
            if (info := self.listed.get(model.name)) and info.window:
                model.traits.window = info.window

    def doubts_listing(self) -> bool:
        unlisted = any(model.has_traffic and name not in self.listed for name, model in self.known.items())
        return not self.listed or unlisted or any(model.failing for model in self.probed())

    def why_none(self) -> str:
        """In a sentence, why no model is probed."""
        error = self.listing_error
        if not (error or self.has_listed):
            return "The endpoint has not yet listed its models."
        if error and error.status != 404:
            return f"No model to probe: {error.cause}."
        if self._globs:
            return f"No model to probe: no model matches probes.models ({', '.join(self._globs)})."
        found = f"lists {len(self.listed)} models" if self.listed else "lists no model"
        return f"No model to probe: the endpoint {found} and no traffic has named one; set probes.models."

    def _names(self) -> list[str]:
        now = self._clock()
        used = (model for model in self.known.values() if model.has_traffic)
        busy = [model.name for model in sorted(used, key=lambda model: -model.load(now))]
        if self._globs:
            literal = [glob for glob in self._globs if not set(glob) & set("*?[")]
            matched = [name for name in (*busy, *self.listed) if any(fnmatchcase(name, glob) for glob in self._globs)]
            return list(dict.fromkeys(literal + matched))
        adapters = {name for name, info in self.listed.items() if info.is_adapter}
        bases = [name for name in self.listed if name not in adapters]
        return [name for name in busy if name not in adapters][:BUSIEST] or (bases if len(bases) == 1 else [])


def _default_route(path: str) -> Target:
    dialect = recognise(path)
    if dialect is None:
        routes = ", ".join(known.route for known in DIALECTS.values())
        raise InputError("upstream.probe_path", f"{path!r} doesn't end like any of {routes}")
    return Target(UNKNOWN, dialect.name, path)
