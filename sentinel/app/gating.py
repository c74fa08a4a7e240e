"""The rules on `accuracy_drop`, judged by the paired gate."""

from collections.abc import Iterator, Sequence

from sentinel.alerting.readings import read_pairs
from sentinel.alerting.rules import Rule
from sentinel.alerting.series import EXAMPLES
from sentinel.alerting.verdicts import Judgement
from sentinel.alerting.views import Reading, Verdict
from sentinel.app.pairing import Pairing
from sentinel.baseline.comparison import Gate, Group, Pairs
from sentinel.baseline.limits import is_gated, limit_of
from sentinel.core.observation import ALL

_POOLED = "it is within the limit together with the other families; alone, only a collapse is ruled out"


def _pairs(group: Group) -> Pairs:
    return group.counted if group.family is None else group.seen


def reading_of(group: Group) -> Reading:
    pairs = _pairs(group)
    return read_pairs(pairs.trials, pairs.now, pairs.before, pairs.kept)


def judgements(rules: Sequence[Rule], model: str, pairing: Pairing) -> Iterator[Judgement]:
    gate = pairing.gate
    for rule in filter(is_gated, rules):
        for group in (gate.pool, *sorted(gate.families, key=lambda group: group.family or "")):
            if rule.matches(model, slice_ := group.family or ALL):
                verdict, reason = _verdict(gate, group, limit_of(rule))
                reason = pairing.problems.get(slice_, reason) if verdict == "inconclusive" else reason
                lost = [
                    pair for pair in pairing.pairs if pair.was_right and group.family in (None, pair.item.family.name)
                ]
                examples = [example for pair in lost if (example := pair.result.observations[0].example)]
                pairs, latest = _pairs(group), tuple(examples[::-1][:EXAMPLES])
                before, after = (
                    (pairs.before / pairs.trials, pairs.now / pairs.trials) if pairs.trials else (None, None)
                )
                yield Judgement(rule, model, slice_, verdict, reading_of(group), latest, reason, before, after)


def _verdict(gate: Gate, group: Group, limit: float) -> tuple[Verdict, str]:
    parts = [each for each in gate.groups if each.family == group.family]
    if any(gate.has_fallen(each, limit) for each in parts) or (gate.failed in parts and limit <= gate.limit):
        return "crossed", ""
    if group.most_fall <= limit and not any(map(gate.holds_up, parts)):
        return "within", ""
    if group.streak and gate.verdict == "no_worse" and gate.limit <= limit and group.seen.trials > 1:
        return "within", _POOLED
    return "inconclusive", "too few trials to tell"
