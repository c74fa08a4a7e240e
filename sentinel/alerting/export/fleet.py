"""PromQL that judges a rule on the trials of every pod together."""

import math
import re

from sentinel.alerting.limits import MIN_CONTROL
from sentinel.alerting.rules import Rule
from sentinel.baseline.comparison import FLEET_STANDARD_ERRORS
from sentinel.core.signals import LIVE, SIGNALS
from sentinel.stats.detector import TIE, Excess

WINDOW = "1h"
MIN_TRIALS = 30
KEYS = "namespace, job, revision, model, slice"

_PARTS = ("trials", "value", "control")
_GAP = "15m"
"""Scrapes may have failed for this long at the start of the window."""
_MIN_SPREAD = 5
"""Trials times variance. Under this the tail of a rare failure is too heavy for a margin in standard errors."""


def is_pooled(rule: Rule) -> bool:
    """Pooling helps where trials are scarce and independent, and where one trial is not already proof."""
    weighed = rule.absent_for is None and rule.span is None and SIGNALS[rule.signal].source != LIVE
    return weighed and all(side.room() > TIE and (-side).room() > TIE for side in rule.sides)


def min_trials(rule: Rule) -> int:
    return max(MIN_TRIALS, rule.min_trials, math.ceil(_MIN_SPREAD / _variance(rule, rule.sides[0]) - TIE))


def _variance(rule: Rule, side: Excess) -> float:
    """The most that one trial's excess can vary when its mean is zero."""
    return 0.25 if SIGNALS[rule.signal].control_known else side.room() * (-side).room()


def _record(part: str) -> str:
    return f"sentinel:signal_{part}:rise{WINDOW}"


def _rise(part: str, selector: str = "") -> str:
    """A counter's rise over the window, summed. A pod that is new, or has restarted, gives all that it has counted.

    `increase` would miss what a new pod counted before its first scrape, extrapolate the three counters
    differently, and go on counting pods that have been rolled back.
    """
    counter, trials = (f"sentinel_signal_{name}_total{selector}" for name in (part, "trials"))
    before = f"last_over_time({counter}[{_GAP}] offset {WINDOW}) unless resets({trials}[{WINDOW}{_GAP}]) > 0"
    return f"sum by ({KEYS}, signal) (\n  {counter} - ({before} or 0 * {counter})\n)"


def records() -> dict[str, str]:
    """The recording rules that `reading` and `condition` use, by name."""
    return {_record(part): _rise(part) for part in _PARTS}


def without_records(query: str) -> str:
    """The same query for Grafana, which can't count on recording rules."""
    return re.sub(_record(r"(\w+)") + r"(\{[^}]*\})", lambda match: _rise(match[1], match[2]), query)


def _pooled(rule: Rule) -> list[str]:
    return [f'{_record(part)}{{signal="{rule.signal}"}}' for part in _PARTS]


def _judged_by_pods(rule: Rule, query: str) -> str:
    """Keep the models and slices that the pods' own rule matches, and take its severity as it is now."""
    judged = f'group by ({KEYS}, rule, severity) (sentinel_alert_firing{{rule="{rule.name}"}})'
    return f"{judged}\n* on ({KEYS}) group_left ()\n({query})"


def reading(rule: Rule) -> str:
    trials, values, controls = _pooled(rule)
    query = {
        "rate": f"{values} / {trials}",
        "ratio": f"{controls} / {values}",
        "drop": f"1 - {values} / {controls}",
        "gap": f"({controls} - {values}) / {trials}",
    }[rule.kind]
    return _judged_by_pods(rule, query)


def condition(rule: Rule) -> str:
    """Positive when the pooled reading is over the limit by the margin, and zero otherwise."""
    trials, values, controls = _pooled(rule)
    crossings = []
    for side in rule.sides:
        terms = ((side.per_value, values), (side.per_control, controls), (side.offset, trials))
        excess = " + ".join(f"{weight:.9g} * {total}" for weight, total in terms if weight).replace("+ -", "- ")
        margin = FLEET_STANDARD_ERRORS * math.sqrt(_variance(rule, side))
        crossings.append(f"({excess}\n  > bool {margin:.6g} * sqrt({trials}))")
    factors = [crossings[0] if len(crossings) == 1 else f"({' + '.join(crossings)})"]
    factors += [f"({trials} >= bool {min_trials(rule)})"]
    if rule.kind in ("ratio", "drop"):
        factors.append(f"({controls} >= bool {MIN_CONTROL} * {trials})")
    return _judged_by_pods(rule, "\n* ".join(factors))
