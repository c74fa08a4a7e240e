"""Which models to probe, and on which route."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from sentinel.core.errors import InputError
from sentinel.core.live import Target
from sentinel.core.observation import OTHER, UNKNOWN, Clock
from sentinel.core.settings import Settings
from sentinel.traffic.labels import fits_a_label
from sentinel.wire.catalogue import DIALECTS, recognise
from sentinel.wire.models import ModelInfo

BUSIEST = 3
MOST_MODELS = 16
_HALF_LIFE = 1800.0
_RETIRED_AFTER = 3600.0
_MOST_VOTES = 20


@dataclass(slots=True)
class _Use:
    target: Target
    last: float
    requests: float = 0.0
    votes: int = 0
    """For `target`, against other routes and settings: one odd request must not decide how a model is probed."""
    missing: bool = False
    """The last probe got a 404."""

    def load(self, now: float) -> float:
        return self.requests * float(0.5 ** (max(0.0, now - self.last) / _HALF_LIFE))


def default_route(settings: Settings) -> Target:
    path = settings.upstream.probe_path
    dialect = recognise(path)
    if dialect is None:
        routes = ", ".join(known.route for known in DIALECTS.values())
        raise InputError("upstream.probe_path", f"{path!r} doesn't end like any of {routes}")
    return Target(UNKNOWN, dialect.name, path)


class Roster:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.route = default_route(settings)
        """For a model with no traffic of its own."""
        self.listed: dict[str, ModelInfo] = {}
        self._globs, self._clock = settings.probes.models, clock
        self._used: dict[str, _Use] = {}

    def saw(self, target: Target) -> None:
        """Count a live request. The inspector caps how many names get here."""
        now, use = self._clock(), self._used.get(target.model)
        if use is None:
            use = self._used[target.model] = _Use(target, now)
            # An Azure deployment's path reaches one model only.
            if "/deployments/" not in target.path:
                self.route = replace(target, model=UNKNOWN, reasoning={})
        use.requests, use.last = use.load(now) + 1, now
        use.votes = min(use.votes + 1, _MOST_VOTES) if target == use.target else use.votes - 1
        if use.votes <= 0:
            use.target, use.votes = target, 1

    def note_missing(self, model: str, *, missing: bool) -> None:
        if model in self._used:
            self._used[model].missing = missing

    def retire(self) -> list[str]:
        """Drop and return the models that have left both the traffic and the endpoint."""
        retired = [
            name
            for name, use in self._used.items()
            if self._clock() - use.last > _RETIRED_AFTER and use.missing and name not in (*self.listed, *self._globs)
        ]
        for name in retired:
            del self._used[name]
        return retired

    def set_listing(self, models: Sequence[ModelInfo]) -> None:
        self.listed = {model.id: model for model in models if fits_a_label(model.id)}

    def targets(self) -> list[Target]:
        names = [name for name in self._names() if name not in (OTHER, UNKNOWN)][:MOST_MODELS]
        return [self._used[name].target if name in self._used else replace(self.route, model=name) for name in names]

    def has_unlisted(self) -> bool:
        return not self._used.keys() <= self.listed.keys()

    def why_none(self) -> str:
        if self._globs:
            return f"no model matches probes.models ({', '.join(self._globs)})"
        found = f"lists {len(self.listed)} models" if self.listed else "lists no model"
        return f"the endpoint {found} and no traffic has named one; set probes.models"

    def _names(self) -> list[str]:
        now = self._clock()
        busy = sorted(self._used, key=lambda name: -self._used[name].load(now))
        if self._globs:
            literal = [glob for glob in self._globs if not set(glob) & set("*?[")]
            matched = [name for name in (*busy, *self.listed) if any(fnmatchcase(name, glob) for glob in self._globs)]
            return list(dict.fromkeys(literal + matched))
        adapters = {name for name, model in self.listed.items() if model.is_adapter}
        bases = [name for name in self.listed if name not in adapters]
        return [name for name in busy if name not in adapters][:BUSIEST] or (bases if len(bases) == 1 else [])
