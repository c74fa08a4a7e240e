"""Every model that traffic, the endpoint or a file has named, and which of them to probe."""

import contextlib
from dataclasses import replace
from fnmatch import fnmatchcase

from sentinel.baseline.file import BaselineFile
from sentinel.baseline.terms import Terms
from sentinel.core.errors import InputError
from sentinel.core.live import Sample, Target
from sentinel.core.observation import OTHER, UNKNOWN, Clock
from sentinel.core.settings import Settings
from sentinel.shadow.endpoint import CallError, Endpoint
from sentinel.shadow.models import Model, Watched
from sentinel.shadow.ollama import Ollama
from sentinel.shadow.slots import Slots
from sentinel.traffic.labels import fits_a_label
from sentinel.wire.catalogue import DIALECTS, recognise
from sentinel.wire.models import LATEST, PROPERTIES_PATH, ModelInfo, read_slot_count, tagged

BUSIEST = 3
MOST_MODELS = 16
"""Models that are probed. Further matches of `probes.models` are not."""
WAITING_SAMPLES = 16
"""Samples that wait in memory, for all models together. The oldest is dropped."""
_RETIRED_AFTER = 3600.0
_SKIP_AGE = 3600.0
"""A reason for a skip that hasn't come up again in this time is no longer shown."""


class Roster:
    def __init__(
        self, settings: Settings, endpoint: Endpoint, terms: Terms, ollama: Ollama, slots: Slots, clock: Clock
    ) -> None:
        self.known: dict[str, Model] = {}
        self.listed: dict[str, ModelInfo] = {}
        """By the endpoint's own names."""
        self.listing_error: CallError | None = None
        self.has_listed = False
        self._route = _own_route(settings.upstream.probe_path)
        self._globs, self._max_age = settings.probes.models, settings.sampling.max_age
        self._endpoint, self._terms, self._ollama, self._slots, self._clock = endpoint, terms, ollama, slots, clock

    def model(self, name: str) -> Model:
        if name not in self.known:
            self.known[name] = Model(replace(self._route, model=name), self._terms, self._clock)
        return self.known[name]

    def name_for(self, name: str) -> str:
        """`smol` is `smol:latest` if only that is listed. It goes by the name in a setting or a baseline, if any."""
        bare, full = name.removesuffix(LATEST), tagged(name)
        if full not in self.listed or bare in self.listed:
            return name
        learnt = [each for each in (bare, full) if each in self.known and self.known[each].reference.levels()]
        chosen = (each for names in (self._globs, self._terms.pinned, learnt) for each in (full, bare) if each in names)
        return next(chosen, full)

    def probed(self) -> list[Model]:
        return [self.model(name) for name in [n for n in self._names() if n not in (OTHER, UNKNOWN)][:MOST_MODELS]]

    def saw(self, target: Target) -> None:
        """Count a live request. The inspector caps how many names get here."""
        self.model(target.model).saw(target, self._clock())

    def add_sample(self, sample: Sample, *, probing: bool) -> None:
        """The text of a sample for a model that isn't probed has nowhere to go, so only its sizes are kept."""
        model = self.model(sample.target.model)
        model.add_shape(sample)
        if probing and model in self.probed():
            model.samples.append(sample)
            holders = [each for each in self.known.values() if each.samples]
            if sum(len(each.samples) for each in holders) > WAITING_SAMPLES:
                del min(holders, key=lambda each: each.samples[0].time).samples[0]

    def expire(self) -> None:
        now = self._clock()
        for model in self.known.values():
            model.samples = [sample for sample in model.samples if sample.time > now - self._max_age]
            model.problems = {k: it for k, it in model.problems.items() if it.is_error or it.time > now - _SKIP_AGE}

    def pin(self, file: BaselineFile | None) -> list[Model]:
        """Return the models whose baseline this replaces."""
        replaced = [self.model(name) for name in self._terms.pin(file)]
        for model in replaced:
            model.reference.forget_pinned()
            model.watched = Watched()
        for name in self._terms.pinned:
            self.model(name)
        return replaced

    def retire(self) -> list[str]:
        """Drop and return the models that have left both the traffic and the endpoint, or go by another name."""
        oldest, wanted = self._clock() - _RETIRED_AFTER, (*map(self.name_for, self.listed), *self._globs)
        gone = [name for name, it in self.known.items() if it.missing and it.last_seen < oldest and name not in wanted]
        gone += [name for name in self.known if name not in gone and self.name_for(name) != name]
        for name in gone:
            del self.known[name]
        return gone

    async def list_models(self) -> None:
        """Learn the models, their windows and the slots. Many endpoints say none, so a failure is only noted."""
        traffic = self._shared_route()
        for route in (self._route, *([traffic] if traffic and traffic.path != self._route.path else ())):
            try:
                self.listed = {info.id: info for info in await self._endpoint.models(route) if fits_a_label(info.id)}
                self.listing_error, self.has_listed = None, True
                break
            except CallError as error:
                self.listing_error = error
        if self.listing_error is None or self.listing_error.status:
            await self._ollama.look(list(self.known.values()))
            self._slots.is_local |= self._ollama.is_there
            with contextlib.suppress(CallError):
                self._slots.reported = read_slot_count(await self._endpoint.get(PROPERTIES_PATH))
        for model in self.probed():
            model.routes.borrowed = traffic
            if (info := self.listed.get(model.name)) and info.window:
                model.traits.listed_window = info.window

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
        """The busiest that can reach any model. An Azure deployment's path reaches one only."""
        routes = filter(None, (model.routes.busiest for model in self._busiest_first()))
        return next((route for route in routes if "/deployments/" not in route.path), None)

    def _names(self) -> list[str]:
        busy = [model.name for model in self._busiest_first()]
        if self._globs:
            literal = [glob for glob in self._globs if not set(glob) & set("*?[")]
            matched = [name for name in (*busy, *self.listed) if any(fnmatchcase(name, glob) for glob in self._globs)]
            return list(dict.fromkeys(map(self.name_for, literal + matched)))
        adapters = {name for name, info in self.listed.items() if info.is_adapter}
        bases = [name for name in self.listed if name not in adapters]
        only = next((names for names in (bases, list(self._ollama.loaded)) if len(names) == 1), [])
        return list(dict.fromkeys(map(self.name_for, [name for name in busy if name not in adapters] or only)))[
            :BUSIEST
        ]


def _own_route(path: str) -> Target:
    dialect = recognise(path)
    if dialect is None:
        routes = ", ".join(known.route for known in DIALECTS.values())
        raise InputError("upstream.probe_path", f"{path!r} doesn't end like any of {routes}")
    return Target(UNKNOWN, dialect.name, path)
