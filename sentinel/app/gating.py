"""The rules on `accuracy_drop` in a check: those that set the limits of its `Comparison`, and their alerts."""

from collections.abc import Iterator, Sequence

from sentinel.alerting.rules import Rule
from sentinel.alerting.series import EXAMPLES
from sentinel.alerting.views import Alert, RuleVerdict
from sentinel.app.pairing import Pairing
from sentinel.app.verdict import LaunchPolicy
from sentinel.baseline.comparison import Comparison, Stratum
from sentinel.baseline.limits import is_gated, limit_of
from sentinel.core.observation import ALL
from sentinel.stats.intervals import Reading, read_pairs
from sentinel.stats.pairs import Pairs

_POOLED = "it is within the limit together with the other families; alone, only a collapse is ruled out"


def _pairs(stratum: Stratum) -> Pairs:
    return stratum.counted if stratum.family is None else stratum.seen


def reading_of(stratum: Stratum) -> Reading:
    pairs = _pairs(stratum)
    return read_pairs(pairs.trials, pairs.now, pairs.before, pairs.kept)


def deciding_rules(rules: Sequence[Rule], model: str, policy: LaunchPolicy) -> list[Rule]:
    """Those that can stop a launch, if any can: the tighter limit of a less severe rule must not decide it."""
    gated = [rule for rule in rules if is_gated(rule) and rule.judges(model)]
    return [rule for rule in gated if rule.severity in policy.failing] or gated


def alerts(rules: Sequence[Rule], model: str, pairing: Pairing) -> Iterator[Alert]:
    gate = pairing.gate
    for rule in filter(is_gated, rules):
        for stratum in (gate.pool, *sorted(gate.families, key=lambda stratum: stratum.family or "")):
            if rule.matches(model, slice_ := stratum.family or ALL):
                verdict, reason = _verdict(gate, stratum, limit_of(rule))
                reason = pairing.problems.get(slice_, reason) if verdict == "inconclusive" else reason
                lost = [
                    pair for pair in pairing.pairs if pair.was_right and stratum.family in (None, pair.item.family.name)
                ]
                examples = [example for pair in lost if (example := pair.result.observations[0].example)]
                pairs, latest = _pairs(stratum), tuple(examples[::-1][:EXAMPLES])
                before, after = (
                    (pairs.before / pairs.trials, pairs.now / pairs.trials) if pairs.trials else (None, None)
                )
                yield Alert.of(
                    rule,
                    model,
                    slice_,
                    verdict,
                    reading_of(stratum),
                    examples=latest,
                    reason=reason,
                    before=before,
                    after=after,
                )


def _verdict(gate: Comparison, stratum: Stratum, limit: float) -> tuple[RuleVerdict, str]:
    parts = [each for each in gate.strata if each.family == stratum.family]
    if any(gate.has_fallen(each, limit) for each in parts) or (gate.failed in parts and limit <= gate.limit):
        return "crossed", ""
    if stratum.most_fall <= limit and not any(map(gate.holds_up, parts)):
        return "within", ""
    if stratum.streak and gate.verdict == "no_worse" and gate.limit <= limit and stratum.seen.trials > 1:
        return "within", _POOLED
    return "inconclusive", "too few trials to tell"
