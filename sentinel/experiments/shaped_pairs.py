"""Shaped probes in the shapes of the requests that were compared. They have known answers, so they judge prose too."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

from sentinel.baseline.bank import Item
from sentinel.baseline.comparison import Stratum
from sentinel.client.replay import Replayer
from sentinel.client.results import Call, Result
from sentinel.client.send import HaltedError
from sentinel.core.cancel import all_of
from sentinel.core.shape import Shape
from sentinel.experiments.agreement import Agreement
from sentinel.experiments.baseline_questions import Pair
from sentinel.probes.shapes import from_traffic
from sentinel.probes.trial import Family
from sentinel.traffic.shapes import kinds

_COMMONEST, _RARE = 6, 0.02
_SCREENED, _MOST_ERRORS, _AT_ONCE = 3, 3, 6
"""A shape is left out if the reference fails so many probes before it gets one right, or so many more than it does."""


@dataclass(eq=False)
class _Probed:
    family: Family
    stratum: Stratum | None = None
    """None until the reference has answered it rightly."""
    misses: int = 0
    """The reference's until then, and from then on the probes that got no pair of answers."""


class ShapedPairs:
    def __init__(self, reference: Replayer, candidate: Replayer, agreement: Agreement) -> None:
        self.pairs: list[Pair] = []
        self._reference, self._candidate, self._agreement, self._gate = reference, candidate, agreement, agreement.gate
        self._counts = Counter[Shape]()
        self._probed: list[_Probed] | None = None

    def saw(self, shape: Shape, *, is_fair: bool) -> None:
        self._counts[shape] += is_fair

    @property
    def has_judged(self) -> bool:
        return any(it.was_right for it in self.pairs)

    @property
    def left_out(self) -> list[str]:
        """In words."""
        return [it.family.shape_at("").words for it in self._probed or () if not it.stratum and it.misses >= _SCREENED]

    @property
    def next_cost(self) -> float:
        """Of one pair. Zero if none is wanted."""
        return next((2 * it.family.shape_at("").tokens for it in self._wanted()), 0.0)

    async def ask(self) -> None:
        """One round, which is a single probe where there are users. Raises HaltedError."""
        round_ = [it for it in self._wanted() for _ in range(self._needs(it))]
        round_ = round_ if self._candidate.client.once else round_[:1]
        items = [self._item(it.family) for it in round_]
        asks = (
            self._ask_both(item, is_screened=it.stratum is not None) for it, item in zip(round_, items, strict=True)
        )
        for probed, item, results in zip(round_, items, await all_of(asks), strict=True):
            self._take(probed, item, *results)
        self._agreement.probed = [it.stratum for it in self._probed or () if it.stratum and self._has_more(it)]

    def _wanted(self) -> list[_Probed]:
        if self._gate.failed:
            return []
        if self._probed is None:
            self._probed = [_Probed(from_traffic(shape)) for shape in self._choose()]
        return [it for it in self._probed if self._has_more(it) and (not it.stratum or self._gate.holds_up(it.stratum))]

    def _has_more(self, probed: _Probed) -> bool:
        if probed.stratum is None:
            return probed.misses < _SCREENED
        seen, most = probed.stratum.seen, 2 * (probed.family.baseline_trials or 0)
        return probed.misses < _MOST_ERRORS and seen.trials < min(most, 2 * seen.before + _SCREENED)

    def _needs(self, probed: _Probed) -> int:
        return max(min(self._gate.least_to_clear(probed.stratum, _AT_ONCE), _AT_ONCE), 1) if probed.stratum else 1

    def _choose(self) -> list[Shape]:
        """The commonest kinds, and the longest prompt and reply."""
        counts, model = self._counts, self._reference.model
        shares = {shape: count / counts.total() for shape, count in counts.items() if count}
        shapes = [shape for shape, share in kinds(shares).items() if share >= _RARE][:_COMMONEST]
        shapes += [max(counts, key=lambda it: it.context), max(counts, key=lambda it: it.output)] if counts else []
        model.capabilities.longest_live = max((it.context for it in counts), default=0)
        room, chosen = self._reference.client.caller.room_for_shapes(model.capabilities), list[Shape]()
        for shape in (it.within(room) for it in shapes):
            chosen += [shape] * (not any(it.stands_for(shape) for it in chosen))
        return chosen

    def _item(self, family: Family) -> Item:
        seed = self._reference.client.trials.next_seed(self._reference.model, "shaped pair")
        return Item(family, family.levels[0], seed, None, None, family.shape_at("").tokens)

    async def _ask_both(self, item: Item, *, is_screened: bool) -> tuple[Result, Result | None]:
        theirs = await self._ask(self._reference, item, None)
        if theirs.problem or not is_screened:
            return theirs, None
        return theirs, await self._ask(self._candidate, item, theirs.calls[-1].request.prompt.max_tokens)

    async def _ask(self, side: Replayer, item: Item, allowance: int | None) -> Result:
        room = self._reference.client.caller.room_for_shapes(self._reference.model.capabilities)
        asked = side.model, item.family, item.level, item.question(), allowance
        ask = partial(side.client.trials.ask, *asked, max_prompt_tokens=room)
        result = await (ask() if allowance else side.client.with_room(side.model, ask))
        if result.halted:
            raise HaltedError(result.halted)
        return result

    def _take(self, probed: _Probed, item: Item, theirs: Result, result: Result | None) -> None:
        reference: Call | None = None if theirs.problem else theirs.calls[-1]
        if probed.stratum is None and reference and reference.right:
            probed.stratum, probed.misses = self._gate.open(item.family.name, None, item.slot.path or "path"), 0
        elif not (probed.stratum and reference and result):
            probed.misses += 1
        elif result.problem and not result.is_wrong:
            probed.misses += 1
            self._gate.owe([probed.stratum])
        else:
            self.pairs.append(pair := Pair(item, reference.right, result, reference))
            self._gate.count(pair.was_right, pair.is_right, [probed.stratum], [probed.stratum])
