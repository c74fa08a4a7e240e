"""The rules on `accuracy_drop` in a check, as its `Comparison` judges them."""

from collections.abc import Iterator, Sequence

from sentinel.alerting.regression import limit_of
from sentinel.alerting.rules import Rule
from sentinel.alerting.series import EXAMPLES
from sentinel.alerting.views import Alert, RuleVerdict
from sentinel.app.compared import Compared
from sentinel.baseline.comparison import Comparison, Stratum
from sentinel.core.observation import ALL
from sentinel.stats.intervals import Reading, read_pairs
from sentinel.stats.pairs import Pairs

_POOLED = "it is within the limit together with the other families; alone, only a collapse is ruled out"


def _pairs(stratum: Stratum) -> Pairs:
    return stratum.counted if stratum.family is None else stratum.seen


def reading_of(stratum: Stratum) -> Reading:
    pairs = _pairs(stratum)
    return read_pairs(pairs.trials, pairs.now, pairs.before, pairs.kept)


def alerts(rules: Sequence[Rule], model: str, found: Compared, gate: Comparison) -> Iterator[Alert]:
    for rule in (it for it in rules if it.is_on_fall):
        for stratum in (gate.pool, *sorted(gate.families, key=lambda stratum: stratum.family or "")):
            if rule.matches(model, slice_ := stratum.family or ALL):
                verdict, reason = _verdict(gate, stratum, limit_of(rule))
                reason = found.problems.get(slice_, reason) if verdict == "inconclusive" else reason
                lost = [
                    pair for pair in found.pairs if pair.was_right and stratum.family in (None, pair.item.family.name)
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
    if gate.hold and gate.is_cleared:
        return "inconclusive", gate.hold
    if stratum.most_fall <= limit and not any(map(gate.holds_up, parts)):
        return "within", ""
    if stratum.streak and gate.verdict == "no_worse" and gate.limit <= limit and stratum.seen.trials > 1:
        return "within", _POOLED
    return "inconclusive", "too few trials to tell"
