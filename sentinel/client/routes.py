"""The route of a model's probes that no sample has shaped. A caller's path may be a secret, or one tenant's."""

import math
from dataclasses import replace

from sentinel.client.budget import HOUR
from sentinel.client.endpoint import CallError
from sentinel.core.live import Target
from sentinel.core.observation import Clock
from sentinel.wire.catalogue import DIALECTS

_MAX_KEPT, _MEMORY = 16, 200
_MAX_FAILURES, _FIRST_TERM = 3, 300.0
_LOADING_SETTINGS = frozenset({"options", "keep_alive"})


class Routes:
    """`upstream.probe_path` while it answers, and otherwise the route that most of the model's traffic takes."""

    def __init__(self, own: Target, clock: Clock) -> None:
        self.own = own
        self.borrowed: Target | None = None
        """Another model's route, for one that has no traffic."""
        self._clock = clock
        self._used: list[Target] = []
        self._uses: list[float] = []
        self._failures, self._term, self._shunned_until = 0, _FIRST_TERM, -math.inf

    def saw(self, target: Target) -> None:
        if target not in self._used:
            if len(self._used) == _MAX_KEPT:
                rarest = self._uses.index(min(self._uses))
                del self._used[rarest], self._uses[rarest]
            self._used.append(target)
            self._uses.append(0.0)
        place = self._used.index(target)
        self._uses[place] += 1
        if sum(self._uses) > _MEMORY:
            self._uses = [uses / 2 for uses in self._uses]

    @property
    def busiest(self) -> Target | None:
        """Of equals, the latest."""
        if self._used:
            return self._used[max(reversed(range(len(self._used))), key=self._uses.__getitem__)]
        return self.borrowed and replace(self.borrowed, model=self.own.model, reasoning={})

    @property
    def target(self) -> Target:
        own, busiest = self.own, self.busiest
        if busiest is None:
            return own
        if busiest.path == own.path or self._clock() < self._shunned_until:
            return busiest
        if busiest.dialect == own.dialect:
            return replace(own, reasoning=busiest.reasoning)
        # Only Ollama's own API takes these, and a probe without them would make it load the model again.
        is_plain = busiest.path == DIALECTS[busiest.dialect].route
        return busiest if is_plain and _LOADING_SETTINGS & busiest.reasoning.keys() else own

    def unmasked(self, stored: Target) -> Target:
        """A stored target on the route that its API is used on."""
        used = self.busiest
        if used and used.dialect == stored.dialect:
            return replace(stored, path=used.path, key_header=used.key_header)
        return replace(stored, path=DIALECTS[stored.dialect].route)

    def note(self, target: Target, error: CallError | None) -> bool:
        """Note how a probe fared, and return whether it only showed that the other route must be taken."""
        if target.path != self.own.path:
            return False
        if error is None:
            self._failures, self._term, self._shunned_until = 0, _FIRST_TERM, -math.inf
            return False
        self._failures += error.kind not in ("busy", "unreachable", "billing")
        is_absent, busiest = error.status in (404, 405), self.busiest
        if busiest is None or busiest.path == target.path or not (is_absent or self._failures >= _MAX_FAILURES):
            return False
        self._shunned_until, self._term = self._clock() + self._term, min(2 * self._term, HOUR)
        return is_absent
