"""The order in which one model's paths are asked."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from sentinel.client.budget import HOUR
from sentinel.probes.trial import Family

_FOLLOWING = 1 / 3
"""For each token that goes to every path in turn, this many go to those that the traffic takes."""
_LEAST_COST = 80
_MEMORY = 2000
"""Past so many requests, the counts are halved."""
_ALARM_TOKENS = 2000
_QUIET = {"live": HOUR / 2, "probe": HOUR / 12}
"""By what has gone bad, how often it may have those tokens spent on one path."""

Sign = Literal["live", "probe"]


class Turn(NamedTuple):
    path: Family
    reason: Literal["round", "traffic", "alarm"]


class PathRotation:
    def __init__(self) -> None:
        self._requests, self._uses, self._credits = 0, Counter[str](), Counter[str]()
        self._turns = 0
        self._owed = 0.0
        """Tokens, to the paths that the traffic takes."""
        self._alarms = Counter[str]()
        """The tokens that each has left."""
        self._alarmed: dict[tuple[str, Sign], float] = {}

    def saw(self, paths: Iterable[str]) -> None:
        """Count a live request that took these."""
        self._requests += 1
        for name in paths:
            self._uses[name] += 1
        if self._requests > _MEMORY:
            self._requests //= 2
            self._uses = Counter({name: uses // 2 for name, uses in self._uses.items()})

    def alarm(self, paths: Iterable[str], now: float, sign: Sign) -> bool:
        """Return whether that gives anything new to ask."""
        fresh = [name for name in paths if now >= self._alarmed.get((name, sign), -math.inf) + _QUIET[sign]]
        for name in fresh:
            self._alarmed[name, sign], self._alarms[name] = now, _ALARM_TOKENS
        return bool(fresh)

    def alarmed(self, paths: Sequence[Family]) -> Turn | None:
        """The simplest first."""
        return next((Turn(path, "alarm") for path in paths if self._alarms[path.name] > 0), None)

    def next(self, paths: Sequence[Family]) -> Turn:
        if self._owed > 0 and (used := [path for path in paths if self._uses[path.name]]):
            # Each earns turns by its share of the requests.
            self._credits.update({path.name: self._uses[path.name] for path in used})
            chosen = max(used, key=lambda path: self._credits[path.name])
            self._credits[chosen.name] -= sum(self._uses[path.name] for path in used)
            return Turn(chosen, "traffic")
        cheap = [it for it in paths if not (it.path and it.path.is_costly)]
        costly = [it for it in paths if it not in cheap]
        # The cheap ones come twice, evenly spaced.
        order = [*cheap, *costly[:-1], *cheap, *costly[-1:]]
        self._turns, self._owed = self._turns + 1, min(self._owed, 0.0)
        return Turn(order[(self._turns - 1) % len(order)], "round")

    def spent(self, turn: Turn, tokens: int, *, is_evidence: bool) -> None:
        """An alarm lasts longer while it brings evidence for a page."""
        tokens = max(tokens, _LEAST_COST)
        if turn.reason == "alarm":
            self._alarms[turn.path.name] -= _LEAST_COST if is_evidence else tokens
        else:
            self._owed += _FOLLOWING * tokens if turn.reason == "round" else -tokens
