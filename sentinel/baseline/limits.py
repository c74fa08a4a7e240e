"""The gate's limits, from the rules on `accuracy_drop`."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from random import Random

from sentinel.alerting.rules import Rule
from sentinel.baseline.bank import Item
from sentinel.baseline.comparison import Comparison
from sentinel.core.observation import ALL

_NARROWEST, _WIDEST = 0.001, 0.99
_MIN_APART = 8
"""Tasks in a group. With fewer, not even the loss of them all could fail it."""


def is_gated(rule: Rule) -> bool:
    is_weighed = rule.enabled and rule.evidence != "none" and rule.comparison in ("above", "at_least")
    return is_weighed and rule.signal == "accuracy_drop"


def limit_of(rule: Rule) -> float:
    return min(max(rule.limit or 0.0, _NARROWEST), _WIDEST)


def limits(rules: Sequence[Rule], model: str, families: Iterable[str]) -> tuple[float, dict[str, float]]:
    """The tightest limit on the pool, and on each family that a rule singles out."""
    gated = [rule for rule in rules if is_gated(rule)]
    pooled = [rule for rule in gated if rule.matches(model, ALL)]
    own = {name: [limit_of(it) for it in gated if it not in pooled and it.matches(model, name)] for name in families}
    return min(map(limit_of, pooled), default=_WIDEST), {name: min(each) for name, each in own.items() if each}


def gate_for(
    items: Sequence[Item],
    limit: float,
    rng: Random,
    own: Mapping[str, float],
    first: Collection[str],
    *,
    by_group: bool = False,
) -> Comparison:
    """The operator's tasks are held to the limit by themselves, so that generated questions can't outweigh them."""
    tasks = {item.family.name: limit for item in items if item.family.needs_tasks}
    sizes = Counter(item.task.group for item in items if item.task and by_group)
    apart = {name for name, size in sizes.items() if _MIN_APART <= size < sizes.total()}
    slots = [it.slot._replace(wording=it.task.group) if it.task and it.task.group in apart else it.slot for it in items]
    return Comparison(slots, limit, rng, tasks | dict(own), first)
