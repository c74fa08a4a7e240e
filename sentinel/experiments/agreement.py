"""A `Comparison` on users' requests: which strata a request counts in, and which request is wanted next. No I/O.

A reply that agrees with the reference's first is right. So the reference's second reply gives the accuracy before, and
the candidate's the accuracy now. A twin of the reference then loses as many as it gains, however noisy both are.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple

from sentinel.baseline.comparison import Comparison, Limits, Stratum
from sentinel.stats.pairs import Pairs
from sentinel.traffic.differences import Judged
from sentinel.traffic.requests import ANY, NOT, Conversations, UserRequest, digest, rank

CLOSED, PROSE = "closed parts", "prose"
"""The families. Prose nearly always agrees, so it must not water down the other."""
UNSTEADY = "unsteady values"
"""Numbers and choices that the reference often changes itself. They would drown the rest, so they are weighed apart."""
_UNFINISHED = "the requests' features and shapes were not all tried"
_TRIED = 10
"""Requests with a feature, which show what kinds of reply it gets."""
_COMMON, _COMMON_OVERALL = 0.25, 0.1
"""A kind of reply can't be asked for. It is waited for only if it is this share of a feature's replies, or of all."""
_LOSING, _CHASE, _MOST_AHEAD = 2, 8, 64
_HOPELESS = 8
_PROOF, _PLAUSIBLE, _MOST_TO_EXPLAIN = 4.0, 3, 32
"""A feature is named on this log-likelihood ratio. One that loses so many times as often gets so many controls."""


class Want(NamedTuple):
    draw: str
    most: int
    """In flight."""


class Turn(NamedTuple):
    """A request that is to be asked."""

    request: UserRequest
    draw: str
    key: int
    counted_in: set[str]
    """The draws and features that its conversation has been counted in. Each takes one turn of it."""
    is_first: bool
    """Of its conversation, to be asked."""


class Split(NamedTuple):
    """The trials that have a feature, and the rest."""

    feature: str
    inside: Pairs
    outside: Pairs

    @property
    def evidence(self) -> float:
        """That it loses more often inside."""
        inside, outside = self.inside, self.outside
        if inside.fall <= 0 or inside.lost * outside.before <= outside.lost * inside.before:
            return 0.0
        whole = _log_likelihood(inside.lost + outside.lost, inside.kept + outside.kept)
        return _log_likelihood(inside.lost, inside.kept) + _log_likelihood(outside.lost, outside.kept) - whole


class _Trial(NamedTuple):
    family: str
    features: Sequence[str]
    judged: Judged
    overall: Judged
    """With the unsteady values too."""


class Agreement:
    def __init__(self, limit: float) -> None:
        self.gate = Comparison((), Limits(limit), Random(0))
        self.gate.open()
        self.gate.hold = _UNFINISHED
        self.conversations = Conversations()
        self.trials: list[_Trial] = []
        self.answered, self.unanswered = Counter[str](), Counter[str]()
        """By feature, and under ANY the requests that were drawn at random."""
        self.repeats = 0
        """Those of the latter that were of a conversation that had been counted."""
        self.probed: list[Stratum] = []
        """The strata of shaped probes that are waited for."""
        self._asked, self._fair = dict[int, _Trial | None](), set[int]()
        """By their digests: all requests, each with its trial once it has one, and those that were drawn at random."""
        self._to_explain = _MOST_TO_EXPLAIN

    @property
    def strata(self) -> list[Stratum]:
        """Those of users' requests, less the pool."""
        return [it for it in self.gate.strata if it.family in (CLOSED, PROSE, UNSTEADY)]

    def wanted(self, on_offer: Collection[str]) -> list[Want]:
        """The most useful first."""
        gate = self.gate
        if gate.failed:
            return self._explaining(on_offer)
        hopeless = {it for it, count in self.unanswered.items() if count >= 2 * _HOPELESS + 9 * self.answered[it]}
        on_offer = {it for it in on_offer if it not in hopeless and not it.startswith(NOT)}
        drawn = [it for it in (gate.pool, *self.strata) if _draw_for(it) in on_offer]
        gate.wait_for([*filter(self._is_common, drawn), *self.probed])
        unsettled = [it for it in drawn if gate.holds_up(it) and not (it.owed >= _HOPELESS and gate.owes_too_many(it))]
        losing = (it for it in unsettled if it.counted.net_loss >= _LOSING)
        chased = sorted((it for it in losing if it.counted.fall >= gate.limit), key=lambda it: -it.counted.fall)
        wants = [Want(_draw_for(it), max(gate.least_to_clear(it, _MOST_AHEAD), 1)) for it in unsettled]
        wants += [Want(it, _TRIED - self.answered[it]) for it in on_offer if self.answered[it] < _TRIED]
        wants.sort(key=lambda it: (it.draw != ANY, rank(it.draw), it.draw, -it.most))
        return [*(Want(_draw_for(it), _CHASE) for it in chased), *wants]

    def admit(self, request: UserRequest, draw: str) -> Turn | None:
        """None if it would be no new evidence."""
        key = digest(request)
        counted_in = self.conversations.of(key, request.prompt)
        if draw in counted_in or (draw.startswith(NOT) and counted_in):
            self.repeats += draw == ANY
            return None
        if key not in self._asked:
            self._asked[key], self._to_explain = None, self._to_explain - draw.startswith(NOT)
            counted_in.add(draw)
            self._fair.update([key] * (draw == ANY))
            return Turn(request, draw, key, counted_in, len(counted_in) == 1)
        if draw == ANY:
            # It was asked out of turn, and its turn has come.
            counted_in.add(draw)
            self._fair.add(key)
            if trial := self._asked[key]:
                self._count_fairly(trial)
        return None

    def record(self, turn: Turn, family: str, judged: Judged, unsteady: Judged | None) -> None:
        overall = Judged(*map(min, judged, unsteady or judged))
        trial = self._asked[turn.key] = _Trial(family, turn.request.features, judged, overall)
        self.trials.append(trial)
        features = self._claim(turn)
        self.answered.update(features)
        whole, *parts = self._strata(family, features)
        self.gate.count(*judged, [*parts, *[whole] * turn.is_first], parts)
        if unsteady and turn.is_first:
            apart = [self.gate.open(UNSTEADY, None, "feature")]
            self.gate.count(*unsteady, apart, apart)
        if turn.key in self._fair:
            self._count_fairly(trial)

    def drop(self, turn: Turn, owed_in: str = "") -> None:
        """If it was only the candidate that gave no answer, that is `owed_in` the family of the reference's."""
        features = self._claim(turn)
        self.unanswered.update({*features, turn.draw})
        if owed_in:
            whole, *parts = self._strata(owed_in, features)
            self.gate.owe([self.gate.pool, whole, *parts] if turn.draw == ANY else parts)

    def finish(self, hold: str, on_offer: Collection[str]) -> None:
        """Nothing more is wanted that can be had."""
        self.gate.hold = hold
        self.gate.close([it for it in (*self.strata, self.gate.pool) if _draw_for(it) not in on_offer])

    def split(self) -> Split | None:
        """Of a failure: the feature that best tells the losses from the rest, if that is more than chance."""
        best = self._best_split()
        return best if best and best.evidence >= _PROOF else None

    def _best_split(self) -> Split | None:
        """Among the trials of the family that has lost most. Of equals, the narrowest feature."""
        families = (it for it in self.gate.families if it.family in (CLOSED, PROSE))
        family = max(families, key=lambda it: it.seen.net_loss, default=None)
        if not (family and self.gate.failed) or self.gate.failed.family not in (None, CLOSED, PROSE):
            return None
        trials = [it for it in self.trials if it.family == family.family]
        features = sorted({feature for it in trials for feature in it.features}, key=lambda it: (rank(it), it))
        splits = [Split(feature, Pairs(), Pairs()) for feature in features]
        for split in splits:
            for trial in trials:
                (split.inside if split.feature in trial.features else split.outside).add(*trial.overall)
        return max(splits, key=lambda it: it.evidence, default=None)

    def _explaining(self, on_offer: Collection[str]) -> list[Want]:
        """A chase asks few requests that lack the feature, and it takes some to show that they are sound."""
        best = self._best_split()
        if not best or not 0 < best.evidence < _PROOF or NOT + best.feature not in on_offer or self._to_explain <= 0:
            return []
        is_plausible = best.inside.fall > _PLAUSIBLE * best.outside.fall and best.outside.trials < _MOST_TO_EXPLAIN
        return [Want(NOT + best.feature, min(self._to_explain, _CHASE))] * is_plausible

    def _is_common(self, stratum: Stratum) -> bool:
        share = _COMMON if stratum.wording else _COMMON_OVERALL
        return stratum.counted.trials >= share * self.answered[_draw_for(stratum)]

    def _claim(self, turn: Turn) -> list[str]:
        features = [it for it in turn.request.features if it == turn.draw or it not in turn.counted_in]
        turn.counted_in.update(features)
        return features

    def _strata(self, family: str, features: Sequence[str]) -> list[Stratum]:
        """The family's comes first."""
        whole, part = ("pool", "feature") if family == CLOSED else ("path", "path")
        return [self.gate.open(family, None, whole), *(self.gate.open(family, it, part) for it in features)]

    def _count_fairly(self, trial: _Trial) -> None:
        self.answered[ANY] += 1
        self.gate.count(*trial.judged, [self.gate.pool], [*self._strata(trial.family, ()), self.gate.pool])


def _draw_for(stratum: Stratum) -> str:
    return ANY if stratum.wording is None else str(stratum.wording)


def _log_likelihood(*counts: int) -> float:
    return sum(count * math.log(count / sum(counts)) for count in counts if count)
