"""The axes along which a model has a limit. Each is a ladder of one family's levels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from random import Random

from sentinel.core.limit import Limit
from sentinel.core.signals import LENGTHS
from sentinel.probes.families import arithmetic, composition, context, procedure
from sentinel.probes.trial import Family, Question, Scene

_ROUTINE_LEVELS = 3


@dataclass(frozen=True, slots=True)
class Axis:
    name: str
    family: Family
    levels: Mapping[int, str]
    """By size, the least first."""
    ask: Callable[[Random, str, Scene], Question]
    does: str
    unit: str
    beyond: str = ""
    """What live requests that are past a limit do. Empty if their size can't be told."""
    chance: float = 0.01
    """How often a guess is right."""
    most_routine: int = 0
    """The largest size that the family's own trials rise to. At 0, neither they nor its baseline follow the limit."""

    def amount(self, size: int) -> str:
        return f"{size:,} {self.unit}{'s' * (size != 1)}"

    def words(self, limit: Limit) -> str:
        """Such as `Multiplies reliably up to 3 digits; fails at 4`."""
        if limit.holds_to and limit.fails_at:
            return f"{self.does} reliably up to {self.amount(limit.holds_to)}; fails at {limit.fails_at:,}"
        if limit.holds_to:
            return f"{self.does} reliably up to at least {self.amount(limit.holds_to)}"
        if limit.fails_at:
            return f"{self.does} reliably at no size that was tried; fails at {self.amount(limit.fails_at)}"
        return f"{self.does}: the limit is not known"

    def interval_words(self, limit: Limit) -> str:
        low = f"{limit.low:,}" if limit.low else f"under {min(self.levels):,}"
        if limit.high is None and limit.holds_to:
            return f"{low} or more"
        return low if limit.low == limit.high else f"{low} to {limit.high:,}" if limit.high else low

    def traffic_words(self, limit: Limit, share: float) -> str:
        """Such as `18% of requests are longer than the 16,000 tokens that this model recalls from`."""
        if limit.holds_to == limit.in_doubt_to:
            return f"{share:.0%} of requests {self.beyond.format(self.amount(limit.in_doubt_to))}"
        return f"{share:.0%} of requests have over {self.amount(limit.in_doubt_to)}, and it fails at {limit.fails_at:,}"

    def baseline_family(self, family: Family, limit: Limit | None) -> Family:
        """With the levels up to the edge added, unless the settings have chosen its levels."""
        usual = self.family.baseline_levels
        if not (self.most_routine and limit and limit.edge) or family.baseline_levels != usual:
            return family
        order = family.levels.index
        harder = [it for size, it in self.levels.items() if size <= limit.edge and order(it) > order(usual[-1])]
        return replace(family, baseline_levels=(*usual, *harder))

    def edge_levels(self, limit: Limit | None) -> tuple[str, ...]:
        """The edge's, and the one under it, to which a baseline falls back."""
        edge = limit.edge or 0 if limit and self.most_routine else 0
        return tuple(level for size, level in self.levels.items() if size <= edge)[-2:]

    def routine_levels(self, limit: Limit | None) -> tuple[str, ...]:
        """The last few that hold. There are none unless accuracy falls with size."""
        most = min(limit.holds_to or 0, self.most_routine) if limit and limit.edge else 0
        return tuple(level for size, level in self.levels.items() if size <= most)[-_ROUTINE_LEVELS:]


_TABLE = (
    Axis(
        "digits",
        arithmetic.FAMILY,
        {size: f"mul{size}x{size}" for size in (1, 2, 3, 4, 5, 6, 8, 12, 16, 20)},
        arithmetic.plain,
        "Multiplies",
        "digit",
        "have a factor longer than the {} that this model multiplies reliably",
        most_routine=12,
    ),
    Axis(
        "steps",
        procedure.FAMILY,
        {size: f"steps{size}" for size in (2, 5, 10, 20, 35, 50, 65, 95)},
        procedure.plain,
        "Calculates",
        "step",
        "ask for more than the {} that this model can calculate",
        most_routine=50,
    ),
    Axis(
        "hops",
        composition.FAMILY,
        {size: f"hops{size}" for size in (2, 3, 4, 6, 8, 12, 16, 24)},
        composition.plain,
        "Chains facts",
        "hop",
        chance=0.25,
        most_routine=6,
    ),
    Axis(
        "context",
        context.FAMILY,
        {size: level for level, size in LENGTHS.items()},
        context.among_look_alikes,
        "Recalls",
        "token",
        "are longer than the {} that this model recalls from",
    ),
)
AXES = {axis.name: axis for axis in _TABLE}
BY_FAMILY = {axis.family.name: axis for axis in _TABLE}
