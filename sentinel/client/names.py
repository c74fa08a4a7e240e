"""Which names an endpoint answers to, and which of them are one model."""

import math
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from sentinel.baseline.baseline_set import BaselineSet
from sentinel.client.model import Model
from sentinel.core.observation import OTHER, UNKNOWN
from sentinel.wire.models import LATEST, ModelInfo, tagged

MADE_UP = "sentinel-no-such-model"
"""A server that answers to this name answers to any."""
_IN_USE = 0.1
"""A model's load, which one request keeps above this for over an hour."""


class Names:
    def __init__(self, globs: Sequence[str], baselines: BaselineSet, known: Mapping[str, Model]) -> None:
        self.listed: dict[str, ModelInfo] = {}
        """By the endpoint's own names."""
        self.answers: dict[str, bool] = {}
        """Whether the endpoint answers to a name that it doesn't list."""
        self.name_for = lru_cache(maxsize=256)(self._name_for)
        """The one name of a model that has several. Every live request asks, so it is cached until `refresh`."""
        self._globs, self._baselines, self._known = globs, baselines, known

    def refresh(self) -> None:
        self.name_for.cache_clear()

    def bases(self) -> list[list[str]]:
        """The listed models, each with all its names, and without the adapters."""
        bases: dict[tuple[str, int | None], list[str]] = {}
        for name, info in self.listed.items():
            if not info.is_adapter:
                bases.setdefault((info.root or name, info.window), []).append(name)
        return list(bases.values())

    def in_doubt(self, now: float) -> list[str]:
        """Those that only a request can settle, the made-up one first."""
        pinned = [name for name in self._baselines.pinned if self.is_allowed(name) and not self.is_seen(name)]
        if any(map(self.is_listed, self._baselines.pinned)):
            # The list then uses the baselines' names, and can be trusted to have the others.
            pinned = []
        if not self.listed:
            return pinned
        # Once aliases are merged none is seen, so any traffic keeps the question open: the server may be replaced.
        in_use = [name for name, model in self._known.items() if model.load(now) > _IN_USE]
        has_alias = any(self.answers.get(MADE_UP) or not self.is_listed(name) for name in in_use)
        made_up = [MADE_UP] if pinned or (has_alias and len(self.bases()) == 1) else []
        return made_up + (pinned if self.answers.get(MADE_UP) is False else [])

    def is_allowed(self, name: str) -> bool:
        """By `probes.models`."""
        return not self._globs or any(fnmatchcase(name, glob) for glob in self._globs)

    def is_listed(self, name: str) -> bool:
        return name in self.listed or tagged(name) in self.listed

    def has_answered(self, name: str) -> bool:
        model = self._known.get(name)
        return model is not None and (model.has_traffic or model.answered_at is not None)

    def is_seen(self, name: str) -> bool:
        """In the endpoint's list, the settings or an answer."""
        return self.is_listed(name) or name in self._globs or self.has_answered(name)

    def _name_for(self, name: str) -> str:
        bare, full = name.removesuffix(LATEST), tagged(name)
        if full in self.listed and bare not in self.listed:
            return min((full, bare), key=self._rank)
        if name in ("", OTHER, UNKNOWN, *self._globs):
            return name
        same = self._same_model(name)
        # A name with a pinned baseline is a model of its own, unless the server says that it runs another such.
        is_outranked = name not in self.listed and any(
            it in self.listed and it in self._baselines.pinned for it in same
        )
        return name if name in self._baselines.pinned and not is_outranked else min(same, key=self._rank)

    def _same_model(self, name: str) -> list[str]:
        """The names that this one could go by."""
        bases = self.bases()
        listed = next((names for names in bases if name in names), None)
        if len(bases) != 1 or not self.answers.get(MADE_UP) or (name in self.listed and not listed):
            return listed or [name]
        # A self-learnt baseline outlasts a rollout that changes the listed name, such as a file's.
        others = (it for it in self._known if self.is_seen(it) or self._learnt_at(it) < math.inf)
        return [*bases[0], *(it for it in others if it not in self.listed)]

    def _rank(self, name: str) -> tuple[float, ...]:
        """Lowest for the name in a setting, then in a pinned baseline, then in a self-learnt one, the oldest first."""
        learnt, is_pinned = self._learnt_at(name), name in self._baselines.pinned
        is_current = learnt < math.inf and self.is_seen(name)
        return name not in self._globs, not self.is_allowed(name), not is_pinned, not is_current, learnt

    def _learnt_at(self, name: str) -> float:
        """When its self-learnt baseline began, if that is the one in force and has a level."""
        model = None if name in self._baselines.pinned else self._known.get(name)
        learnt = model.reference.learnt if model else None
        return learnt.created if learnt and learnt.levels else math.inf
