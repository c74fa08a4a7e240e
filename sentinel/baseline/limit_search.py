"""Finds a model's limit on one axis, by a staircase. It says which sizes to ask, and does no I/O."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from sentinel.baseline.file import BaselineLevel
from sentinel.core.limit import Limit, Rung
from sentinel.probes.axes import BY_FAMILY, Axis
from sentinel.stats.staircase import Staircase

_EXACT, _NEAR, _SURE = 0.96, 0.84, 0.9
"""It ends when it is this sure of the rung, or, once it has spent `_PATIENCE`, this sure of it to within one."""
_PATIENCE, _PATIENCE_IF_LONG, _MAX_TRIALS = 8000, 30_000, 160
_TO_HOLD, _TO_FAIL = 3, 2
"""Right answers at the size that holds, and wrong ones at the size that fails. A curve's shape alone proves neither."""
_EDGE = 0.75
_REQUEST = 30
"""Tokens that stand for a request's time, so that a cheap rung isn't asked for the least of reasons."""
_STRIDE = 2
"""How far past the highest right answer a trial may go, since what a rung costs is only known by trying it."""
_BLOCK, _BLOCK_TOKENS = 4, 1200
_NO_TOKENS = "it has too few tokens to go on"


class LimitSearch:
    def __init__(self, axis: Axis, sizes: Sequence[int], costs: Sequence[float], max_tokens: float) -> None:
        """`costs` are guesses, of one question at each size. Its replies correct them."""
        self.axis, self.sizes, self.tokens = axis, list(sizes), 0
        self.why_short = ""
        """Why the ladder ends lower than it could."""
        self._guesses, self._max_tokens, self._top = costs, max_tokens, len(sizes)
        self._costs = [list[float]() for _ in sizes]
        self._stairs, self._ungraded = Staircase(len(sizes) or 1, axis.chance), Counter[int]()

    def plan(self) -> list[int]:
        """The sizes to ask together, whose answers must all come before the next plan. None when it is over."""
        left = self._max_tokens - self.tokens
        while self._top and not self._stairs.trials[self._top - 1] and _TO_HOLD * self._cost(self._top - 1) > left:
            self.end_before(self.sizes[self._top - 1], _NO_TOKENS)
        if not self._top or (rung := self._next()) is None:
            return []
        if self._cost(rung) > left:
            self.why_short = _NO_TOKENS
            return []
        most = min(_BLOCK_TOKENS, left) // self._cost(rung) if self._stairs.trials[rung] else 1
        return [self.sizes[rung]] * int(min(max(most, 1), _BLOCK))

    def answered(self, size: int, rights: Sequence[bool], tokens: int) -> None:
        """Of one request."""
        rung = self.sizes.index(size)
        self.tokens += tokens
        self._costs[rung].append(tokens)
        self._stairs.add(rung, sum(rights), len(rights))

    def unanswered(self, size: int, tokens: int, why: str) -> None:
        """It says nothing of the model. A size that mostly ends so is given up."""
        self.tokens += tokens
        self._ungraded[size] += 1
        if self._ungraded[size] > self._stairs.trials[self.sizes.index(size)] + 2:
            self.end_before(size, why)

    @property
    def is_starved(self) -> bool:
        """Whether more tokens would have told more."""
        return self.why_short == _NO_TOKENS and self.limit.fails_at is None

    def cost_of(self, size: int) -> float:
        return self._cost(self.sizes.index(size))

    def end_before(self, size: int, why: str) -> None:
        if (rung := self.sizes.index(size)) < self._top:
            self._top, self.why_short = rung, why

    @property
    def limit(self) -> Limit:
        """By the answers so far."""
        stairs, top = self._stairs, self._top
        holds, surely_under = self._shown(stairs.quantile(0.5, top)), stairs.quantile(_SURE, top)
        failing = (it for it in range(max(surely_under, holds), top) if self._wrong(holds, it) >= _TO_FAIL)
        fails, low, high = next(failing, None), stairs.quantile(0.05, top), stairs.quantile(0.95, top)
        does_fall = fails is not None and stairs.chance_of_fall() >= _SURE
        return Limit(
            holds_to=self._last_of(holds),
            fails_at=None if fails is None else self.sizes[fails],
            low=self._last_of(min(low, holds)),
            high=None if fails is None else self._last_of(max(min(high, top), holds)),
            edge=self._last_of(self._shown(stairs.quantile(0.5, top, _EDGE))) if does_fall else None,
            curve=tuple(Rung(*it) for it in zip(self.sizes, stairs.trials, stairs.right, strict=False) if it[1]),
        )

    def _last_of(self, rungs: int) -> int | None:
        return self.sizes[rungs - 1] if rungs else None

    def _shown(self, rungs: int) -> int:
        """The most of so many rungs that right answers bear out, on the last of them and higher."""
        right = self._stairs.right
        return next((it for it in range(rungs, 0, -1) if right[it - 1] and sum(right[it - 1 :]) >= _TO_HOLD), 0)

    def _wrong(self, first: int, last: int) -> int:
        return sum(self._stairs.trials[first : last + 1]) - sum(self._stairs.right[first : last + 1])

    def _cost(self, rung: int) -> float:
        """A rung that is untried costs as much more than its guess as the nearest that was tried."""
        tried = min((it for it, costs in enumerate(self._costs) if costs), key=lambda it: abs(it - rung), default=None)
        extra = 0.0 if tried is None else fmean(self._costs[tried]) - self._guesses[tried]
        return max(self._guesses[rung] + extra, 1.0)

    def _next(self) -> int | None:
        stairs, top = self._stairs, self._top
        chances, holds = stairs.chances(top), stairs.quantile(0.5, top)
        highest = max((it for it, right in enumerate(stairs.right) if right), default=-_STRIDE)
        reach = min(highest + _STRIDE + 1, top)
        patience = _PATIENCE_IF_LONG if self.axis.family.needs_long_prompts else _PATIENCE
        is_near = chances[max(holds - 1, 0) : holds + 2].sum() >= _NEAR and self.tokens >= patience
        if sum(stairs.trials) >= _MAX_TRIALS:
            return None
        if not (chances[holds] >= _EXACT or is_near):
            return stairs.best([self._cost(it) + _REQUEST for it in range(reach)], top)
        if self._shown(holds) < holds:
            return min(holds, reach) - 1
        fails_at = self.limit.fails_at
        if holds < reach and fails_at != self.sizes[holds] and stairs.trials[holds] < _TO_HOLD:
            return holds
        is_unproven = fails_at is None and chances[:top].sum() >= _SURE
        return min(stairs.quantile(_SURE, top), reach - 1) if is_unproven else None


def refined(limits: Mapping[str, Limit], levels: Iterable[BaselineLevel]) -> dict[str, Limit]:
    """With the answers of the levels that were recorded at them, which are many more than the search's own."""
    found = dict(limits)
    for level in levels:
        if level.at_limit and (axis := BY_FAMILY.get(level.probe)) and (limit := found.get(axis.name)):
            own = (Rung(size, level.trials, level.right) for size, name in axis.levels.items() if name == level.level)
            rungs = [*limit.curve, *own]
            sizes = [size for size in axis.levels if size <= max(it.size for it in rungs)]
            search = LimitSearch(axis, sizes, [0] * len(sizes), 0)
            for rung in rungs:
                search.answered(rung.size, [at < rung.right for at in range(rung.trials)], 0)
            found[axis.name] = replace(search.limit, edge=limit.edge)
    return found
