"""An epoch: the time for which a server is taken to stay the same, with its one pass over the baseline's questions."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Literal, NamedTuple

from sentinel.baseline.bank import Item, slots_of
from sentinel.baseline.comparison import Comparison, Limits

Progress = Literal["running", "no_worse", "worse", "undecided"]

UNVERIFIED = "a cache in front of the server was not yet ruled out"
CROSSING = "some replies were those of other requests"
CACHED = "a gateway answers repeated questions from its cache, and so hides the server"


class SpotCheck(NamedTuple):
    kept: str
    """The digests of the questions that the pass rested on."""
    costly_tokens: int


@dataclass(eq=False)
class Epoch:
    began: float
    generation: int
    """Of the baseline and the tasks."""
    name: str
    """A digest of its questions and limits."""
    limits: Limits | None
    """None if no rule covers the model."""
    is_cached: bool = False
    """Recorded questions then show nothing, so its items are new ones."""
    is_repeat: bool = False
    """Its answers were given in the last epoch too, so they may clear a change but must not page."""
    pages: set[tuple[str, str]] = field(default_factory=set)
    """The rules and slices that were paging when it began, and that it may end."""
    comparison: Comparison | None = None
    items: Sequence[Item] = ()
    omitted: set[str] = field(default_factory=set)
    """The shapes that were too long to ask or came later, until this server has answered one rightly."""
    suspects: Collection[str] = ()
    """The families that the server's change would hurt first."""
    asked: set[str] = field(default_factory=set)
    """The digests of the questions so far."""
    kept: set[str] = field(default_factory=set)
    """Those of the recorded ones that were right then and now."""
    problems: dict[str, str] = field(default_factory=dict)
    """By family, why a question last got no pair of answers."""
    unanswered: Counter[str] = field(default_factory=Counter)
    tokens: float = 0.0
    """What the questions so far cost when they were recorded."""

    def compare(
        self, items: Sequence[Item], rng: Random, suspects: Collection[str], *, spot: SpotCheck | None, load: int
    ) -> None:
        assert self.limits is not None
        self.items, self.suspects = [it for it in items if it.family.name not in self.limits.unjudged], suspects
        slots, tokens = slots_of(self.items), spot.costly_tokens if spot else 0
        if spot:
            self.kept = set(spot.kept.split())
            slots = [slot._replace(was_kept=it.digest in self.kept) for slot, it in zip(slots, self.items, strict=True)]
        self.comparison = Comparison(
            slots, self.limits, rng, suspects, is_spot_check=spot is not None, costly_tokens=tokens, load=load
        )
        self.comparison.hold = CACHED if self.is_cached else UNVERIFIED

    @property
    def progress(self) -> Progress:
        comparison = self.comparison
        if comparison is None:
            return "undecided"
        if (verdict := comparison.verdict) != "undecided":
            return verdict
        is_going = comparison.is_waiting or comparison.upcoming() is not None
        return "running" if is_going or (comparison.hold == UNVERIFIED and comparison.is_cleared) else "undecided"

    def notices(self) -> list[str]:
        lost = [f"{self.unanswered[it]:,} {it} questions went unanswered: {why}." for it, why in self.problems.items()]
        limits = "probes.max_context_tokens and the budget allow"
        return lost + [f"Not compared, as longer than {limits}: {', '.join(sorted(self.omitted))}."] * bool(
            self.omitted
        )
