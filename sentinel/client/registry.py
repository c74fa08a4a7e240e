"""Every model that traffic, the endpoint or a file has named, and which of them to probe."""

import contextlib
from dataclasses import replace

from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.file import BaselineFile
from sentinel.client.endpoint import CallError, Endpoint
from sentinel.client.model import Model
from sentinel.client.names import Names
from sentinel.client.ollama import Ollama
from sentinel.client.slots import Slots
from sentinel.core.errors import InputError
from sentinel.core.live import Sample, Target
from sentinel.core.observation import OTHER, UNKNOWN, Clock
from sentinel.core.settings import Baselining, Settings
from sentinel.traffic.labels import fits_a_label
from sentinel.wire.catalogue import DIALECTS, recognise
from sentinel.wire.models import PROPERTIES_PATH, ModelInfo, read_slot_count, tagged

BUSIEST = 3
MAX_MODELS = 16
"""Models that are probed besides the pinned ones. Further matches of `probes.models` are not."""
WAITING_SAMPLES = 16
"""Samples that wait in memory, for all models together. The oldest is dropped."""
_RETIRED_AFTER = 3600.0
_SKIP_AGE = 3600.0
"""A reason for a skip that hasn't come up again in this time is no longer shown."""


class ModelRegistry:
    def __init__(
        self, settings: Settings, endpoint: Endpoint, baselines: BaselineSet, ollama: Ollama, slots: Slots, clock: Clock
    ) -> None:
        self.known: dict[str, Model] = {}
        self.names = Names(settings.probes.models, baselines, self.known)
        self.name_for = self.names.name_for
        self.listing_error: CallError | None = None
        self.has_listed = False
        self._url, self._route = settings.upstream.url, _own_route(settings.upstream.probe_path)
        self._globs, self._max_age = settings.probes.models, settings.sampling.max_age
        self._endpoint, self._baselines, self._ollama, self._slots, self._clock = (
            endpoint,
            baselines,
            ollama,
            slots,
            clock,
        )

    @property
    def listed(self) -> dict[str, ModelInfo]:
        return self.names.listed

    @property
    def listing_fault(self) -> CallError | None:
        """The listing's error, unless that only shows that the endpoint has no such route."""
        error = self.listing_error
        return error if error and error.status not in (404, 405) else None

    def model(self, name: str) -> Model:
        if name not in self.known:
            self.known[name] = Model(self._url, replace(self._route, model=name), self._baselines, self._clock)
        return self.known[name]

    def probed(self) -> list[Model]:
        names = [name for name in self._chosen() if name not in (OTHER, UNKNOWN)]
        others = [name for name in names if name not in self._baselines.pinned][:MAX_MODELS]
        return [self.model(name) for name in names if name in self._baselines.pinned or name in others]

    def names_in_doubt(self) -> list[str]:
        """None until the endpoint has listed its models or shown that it can't. Ollama lists all that it has."""
        is_up = not self.listing_fault if self.listing_error else self.has_listed
        return self.names.in_doubt(self._clock()) if is_up and not self._ollama.is_there else []

    def stand_in(self, name: str) -> Model:
        """To ask a name without making it known."""
        routes = (model.target for model in self.probed())
        route = next((route for route in routes if not _reaches_one(route)), self._route)
        return Model(self._url, replace(route, model=name), BaselineSet(Baselining(), ()), self._clock)

    def note_answer(self, name: str, *, answers: bool) -> None:
        """The requests so far to a name that turns out to be another's become that model's."""
        self.names.answers[name] = answers
        self.names.refresh()
        for alias in [it for it in self.known.values() if it.has_traffic and self.name_for(it.name) != it.name]:
            self.model(self.name_for(alias.name)).take_traffic(alias)

    def saw(self, target: Target) -> None:
        """Count a live request. The inspector caps how many names get here."""
        self.model(target.model).saw(target, self._clock())

    def add_sample(self, sample: Sample, *, probing: bool) -> None:
        """The text of a sample for a model that isn't probed has nowhere to go, so only its sizes are kept."""
        model = self.model(sample.target.model)
        model.add_sizes(sample)
        if probing and model in self.probed():
            model.samples.append(sample)
            holders = [each for each in self.known.values() if each.samples]
            if sum(len(each.samples) for each in holders) > WAITING_SAMPLES:
                del min(holders, key=lambda each: each.samples[0].time).samples[0]

    def expire(self) -> None:
        now = self._clock()
        self.names.refresh()
        for model in self.known.values():
            model.samples = [sample for sample in model.samples if sample.time > now - self._max_age]
            model.problems = {k: it for k, it in model.problems.items() if it.is_error or it.time > now - _SKIP_AGE}

    def pin(self, file: BaselineFile | None) -> dict[Model, set[str]]:
        """Return the models whose baseline this replaces, each with the slices on which evidence still holds."""
        replaced = {self.model(name): kept for name, kept in self._baselines.pin(file).items()}
        for model in replaced:
            model.reference.forget_pinned()
        for name in self._baselines.pinned:
            self.model(name)
        self.names.refresh()
        return replaced

    def retire(self) -> list[str]:
        """Drop and return the models that have left both the traffic and the endpoint, or go by another name."""
        oldest, wanted = self._clock() - _RETIRED_AFTER, (*map(self.name_for, self.listed), *self._globs)
        silent = [it for name, it in self.known.items() if it.last_seen < oldest and name not in wanted]
        gone = [it.name for it in silent if it.missing or (self.listed and it not in self.probed())]
        gone += [name for name in self.known if name not in gone and self.name_for(name) != name]
        for name in gone:
            self.known.pop(name).reference.retire()
            self.names.answers.pop(name, None)
        return gone

    async def list_models(self) -> None:
        """Learn the models, their windows and the slots. Many endpoints say none, so a failure is only noted."""
        traffic = self._shared_route()
        for route in (self._route, *([traffic] if traffic and traffic.path != self._route.path else ())):
            try:
                self.names.listed = {it.id: it for it in await self._endpoint.models(route) if fits_a_label(it.id)}
                self.listing_error, self.has_listed = None, True
                break
            except CallError as error:
                self.listing_error = error
        self.names.refresh()
        if self.listing_error is None or self.listing_error.status:
            await self._ollama.look(list(self.known.values()))
            self._slots.is_local |= self._ollama.is_there
            with contextlib.suppress(CallError):
                self._slots.reported = read_slot_count(await self._endpoint.get(PROPERTIES_PATH))
        for model in self.probed():
            model.routes.borrowed = traffic
            if (info := self.listed.get(model.name)) and info.window:
                model.capabilities.listed_window = info.window

    def doubts_listing(self) -> bool:
        listed = set(map(self.name_for, self.listed))
        unlisted = any(model.has_traffic and name not in listed for name, model in self.known.items())
        probed = self.probed()
        return not (listed and probed) or unlisted or any(model.failing for model in probed)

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

    def _busiest_first(self) -> list[Model]:
        now = self._clock()
        return sorted((model for model in self.known.values() if model.has_traffic), key=lambda it: -it.load(now))

    def _shared_route(self) -> Target | None:
        """The busiest that can reach any model."""
        routes = filter(None, (model.routes.busiest for model in self._busiest_first()))
        return next((route for route in routes if not _reaches_one(route)), None)

    def _chosen(self) -> list[str]:
        busy = [model.name for model in self._busiest_first()]
        pinned = [name for name in self._baselines.pinned if self.names.is_allowed(name) and self._is_served(name)]
        if self._globs:
            literal = [glob for glob in self._globs if not set(glob) & set("*?[")]
            chosen = literal + [name for name in (*busy, *self.listed) if self.names.is_allowed(name)]
        else:
            adapters = {name for name, info in self.listed.items() if info.is_adapter}
            bases = [names[0] for names in self.names.bases()]
            only = next((names for names in (bases, list(self._ollama.loaded)) if len(names) == 1), [])
            chosen = list(dict.fromkeys(map(self.name_for, [it for it in busy if it not in adapters] or only)))
            chosen = chosen[:BUSIEST]
        return list(dict.fromkeys(map(self.name_for, chosen + pinned)))

    def _is_served(self, name: str) -> bool:
        """Ollama lists more than it can hold, and loading one for a probe could evict one that is in use."""
        if self._ollama.loaded:
            return tagged(name) in self._ollama.loaded or self.names.has_answered(name)
        return self.names.is_seen(name) or self.names.answers.get(name, False)


def _reaches_one(route: Target) -> bool:
    """As the path of an Azure deployment does."""
    return "/deployments/" in route.path


def _own_route(path: str) -> Target:
    dialect = recognise(path)
    if dialect is None:
        routes = ", ".join(known.route for known in DIALECTS.values())
        raise InputError("upstream.probe_path", f"{path!r} doesn't end like any of {routes}")
    return Target(UNKNOWN, dialect.name, path)
