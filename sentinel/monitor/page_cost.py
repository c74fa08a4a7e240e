"""What it takes to page for a model."""

from collections.abc import Sequence
from functools import lru_cache

from sentinel.alerting.rules import Rule
from sentinel.baseline.comparison import LARGE, PageTest
from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.history import floor
from sentinel.client.model import Model
from sentinel.core.observation import ALL
from sentinel.stats.detector import trials_to_prove

_MAX_TRIALS = 1000


def paging_rules(model: Model, rules: Sequence[Rule]) -> list[Rule]:
    watching = (rule for rule in rules if rule.signal == "accuracy_drop" and rule.enabled and rule.limit is not None)
    return [rule for rule in watching if rule.severity == "critical" and rule.judges(model.name)]


def tokens_to_page(model: Model, rules: Sequence[Rule]) -> float | None:
    """The fewest that would prove a collapse. None if no rule could."""
    levels, paging = model.reference.levels(), paging_rules(model, rules)
    for tried in ([level for level in levels if not level.is_path], [level for level in levels if level.is_path]):
        costs = [
            trials * level.cost
            for rule in paging
            for level in tried
            if rule.matches(model.name, level.probe) or (rule.matches(model.name, ALL) and not level.is_path)
            if (trials := _trials_to_page(rule, level))
        ]
        if costs:
            return min(costs)
    return None


def tokens_to_prove(model: Model, rules: Sequence[Rule], level: BaselineLevel) -> float | None:
    """The same, for one level in its own slice."""
    own = (rule for rule in paging_rules(model, rules) if rule.matches(model.name, level.probe))
    return min((trials * level.cost for rule in own if (trials := _trials_to_page(rule, level))), default=None)


def _trials_to_page(rule: Rule, level: BaselineLevel) -> int | None:
    """If every answer is wrong."""
    if rule.evidence == "none":
        return rule.min_trials
    if rule.uses_recording:
        test = PageTest(rule.limit or 0.0, rule.own_evidence)
        trials = _trials_to_prove(
            (test.excess,), test.needs("large" if level.cost > LARGE else "fresh"), floor(level), _MAX_TRIALS
        )
    else:
        trials = _trials_to_prove(rule.sides, rule.evidence, level.control(), _MAX_TRIALS)
    return trials and max(trials, rule.min_trials)


_trials_to_prove = lru_cache(maxsize=1024)(trials_to_prove)
