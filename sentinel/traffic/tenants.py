"""Which values of `traffic.slice_header` have a slice of their own.

Only a request that was answered well can take a place. When they are full, a value takes the place with the fewest
recent faults once it has three more than twice as many. Any value can take a place that has no recent fault and has
been idle for an hour. The loser's evidence and alerts end.
"""

from collections import Counter
from collections.abc import Callable

from sentinel.core.live import MAX_SLICE_LENGTH
from sentinel.core.observation import ALL, OTHER

MAX_PLACES = 50
"""Pairs of a model and a value of `traffic.slice_header`. A value with no place counts only under `all`."""
IDLE_SECONDS = 3600.0
FAULTS_TO_ENTER = 3
HALF_LIFE = 1000
"""Replies after which counts of faults are halved, which also bounds how many are kept."""

_Pair = tuple[str, str]


class Tenants:
    """Places go first to whoever comes, and then to the values whose replies are at fault."""

    def __init__(self, on_evicted: Callable[[str, str], object] = lambda model, label: None) -> None:
        self._on_evicted = on_evicted
        self._last_seen: dict[_Pair, float] = {}
        self._faults: Counter[_Pair] = Counter()
        self._replies = 0

    def label(self, model: str, value: str, now: float, *, faulty: bool) -> str:
        """The slice for a reply that the endpoint gave, or "" if the value has no place."""
        pair = model, _as_label(value)
        self._replies += 1
        if self._replies % HALF_LIFE == 0:
            self._faults = Counter({it: count // 2 for it, count in self._faults.items() if count > 1})
        if faulty:
            self._faults[pair] += 1
        return pair[1] if self.hold(*pair, now) else ""

    def hold(self, model: str, label: str, now: float) -> bool:
        """Take or keep a place, if there is one to be had."""
        pair = model, label
        if pair not in self._last_seen and len(self._last_seen) >= MAX_PLACES and not self._make_room(pair, now):
            return False
        self._last_seen[pair] = now
        return True

    def forget(self, model: str) -> None:
        self._last_seen = {pair: seen for pair, seen in self._last_seen.items() if pair[0] != model}

    def _make_room(self, pair: _Pair, now: float) -> bool:
        faults, seen, weakest = min((self._faults.get(it, 0), seen, it) for it, seen in self._last_seen.items())
        # The margin keeps values that are all as broken from taking each other's places.
        is_worse = self._faults[pair] >= FAULTS_TO_ENTER + 2 * faults
        if not is_worse and (faults or now - seen < IDLE_SECONDS):
            return False
        del self._last_seen[weakest]
        self._on_evicted(*weakest)
        return True


def _as_label(value: str) -> str:
    value = value[:MAX_SLICE_LENGTH]
    if value in (ALL, OTHER):
        return f"{value} (header)"
    return value if value.isprintable() else "".join(it if it.isprintable() else "?" for it in value)
