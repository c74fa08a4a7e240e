"""A `Comparison` as the report's rows, and in words."""

from collections.abc import Iterable, Iterator, Mapping

from sentinel.baseline.comparison import Comparison, Stratum, Verdict
from sentinel.client.call import Caller
from sentinel.client.results import excerpt
from sentinel.experiments.baseline_questions import Pair
from sentinel.probes.lookup import path_named
from sentinel.report.phrases import listed
from sentinel.report.view import FamilyResult, Flip, Report
from sentinel.report.wording import plural, shares_words
from sentinel.stats.pairs import Pairs

HEADERS = "Family", "Questions", "Before", "Now", "Lost", "Gained", "Could have missed"
_MIN_FOR_SHARE = 10
_MIN_TO_BLAME = 3
"""Answers lost on balance. A fall that is spread evenly costs some families one or two by chance."""


def family_results(gate: Comparison, levels: Mapping[str, str]) -> tuple[FamilyResult, ...]:
    """The worst first. `levels` are by family."""
    rows = (row(it, levels.get(it.family or "", ""), gate.verdict_on(it.family or "")) for it in gate.families)
    return tuple(sorted(rows, key=lambda family: min(family.gained - family.lost, 0)))


def row(stratum: Stratum, level: str, verdict: Verdict) -> FamilyResult:
    seen = stratum.seen
    counts = seen.trials, seen.before, seen.now, seen.lost, seen.gained
    return FamilyResult(stratum.family or "", level, *counts, verdict, could_have_missed(stratum))


def flips(pairs: Iterable[Pair], caller: Caller) -> list[Flip]:
    return [_flip(pair, caller) for pair in pairs if pair.was_right != pair.is_right and pair.item.is_paired]


def _flip(pair: Pair, caller: Caller) -> Flip:
    item, call = pair.item, pair.result.calls[-1]
    failure = next((it.example for it in pair.result.observations[:1]), None)
    shown = failure or caller.example(call, call.grade.fault or pair.result.problem)
    name = item.task.id if item.task else f"{item.seed:012x}"
    before = excerpt(pair.reference.reply_text) if pair.reference else ""
    texts = shown.question, shown.expected, shown.reply, before, shown.note, shown.curl
    return Flip(pair.was_right, item.family.name, item.level, name, *texts)


def could_have_missed(stratum: Stratum) -> float | None:
    most = stratum.most_fall
    return round(most, 4) if most < 0.995 else None


def probe_words(probe: str, level: str) -> str:
    """A shape's level lists all that it has, which is too long for a line."""
    return probe if (path := path_named(probe)) and path.is_shaped else f"{probe} {level}".strip()


def cells(family: FamilyResult) -> tuple[str, ...]:
    before, now = (_share(right, family.trials) for right in (family.before, family.now))
    missed = "any fall" if family.could_have_missed is None else f"a fall of {family.could_have_missed:.0%}"
    missed = "–" if family.verdict == "worse" else missed
    return (
        probe_words(family.probe, family.level),
        f"{family.trials:,}",
        before,
        now,
        str(family.lost),
        str(family.gained),
        missed,
    )


def _share(right: int, trials: int) -> str:
    if trials < _MIN_FOR_SHARE:
        return f"{right} of {trials}" if trials else "–"
    return f"{right / trials:.0%}"


def change_words(report: Report) -> str:
    if report.change:
        cause = "" if report.cause == "unknown" else f" ({report.cause})"
        return f"The server has changed{cause}. {report.change.words}"
    if report.changed is None:
        return "Whether the server has changed could not be told."
    blind = "" if report.long_prompt else " They have no long prompt, so a smaller window would go unseen."
    return f"The fingerprints show no change in the server.{blind}"


def missed_words(report: Report) -> str:
    if report.verdict == "worse":
        return "It stopped once the fall was proven, so a fall elsewhere could have been missed, as the table says."
    if report.could_have_missed is None:
        return "These answers rule out no fall, however large."
    overall = f"a fall of up to {report.could_have_missed:.1%} overall"
    return f"It could have missed {overall}, and in one family as much as the table says."


def worst_fall(gate: Comparison) -> str:
    """The end of the title of a comparison that failed: where, and from what share to what."""
    assert gate.failed is not None
    # A path's fault spoils its own replies, so the pool's share would only water it down.
    worst = next((it for it in _losers(gate, gate.failed)[:1] if path_named(it.family or "")), gate.failed)
    where = f" at {worst.family}{_part(worst)}" if worst.family else ""
    return f"{where}, {shares(_pairs(gate, worst))}"


def summary(gate: Comparison | None, stopped: str) -> str:
    """`stopped` is why the command ended before the comparison did, if it did."""
    if gate is None:
        return f"Undecided before any question was compared: {stopped}."
    limit = f"the limit of {100 * gate.limit:g}%"
    if gate.failed:
        near = [f"That is a real fall, and too near {limit} to pass."] * (_pairs(gate, gate.failed).fall < gate.limit)
        return " ".join([f"Worse: {_counts(gate, gate.failed)}.", *near, *_blame(gate, gate.failed)])
    if gate.verdict == "no_worse":
        return f"No worse: any fall is under {limit}, with {_counts(gate, gate.pool)}."
    if gate.is_cleared:
        return f"Undecided: {gate.hold}, with {_counts(gate, gate.pool)}."
    doubted = next(stratum for stratum in gate.strata if gate.holds_up(stratum))
    if gate.owes_too_many(doubted) and not stopped:
        asked = f"{doubted.owed + doubted.seen.trials:,} {_name(doubted)}questions{_part(doubted)}"
        return f"Undecided: the candidate gave no answer to {doubted.owed:,} of {asked}, which could hide a fall."
    if doubted.is_unseen and not stopped:
        return f"Undecided: most of the {_name(doubted)}questions got no answer."
    if not doubted.seen.trials:
        return f"Undecided before any {_name(doubted)}question was compared: {stopped or 'the questions ran out'}."
    if stopped:
        return f"Undecided: {stopped}, with {_counts(gate, doubted)}."
    return f"Undecided: the questions ran out, with {_counts(gate, doubted)}; {limit} takes more of them to settle."


def _losers(gate: Comparison, failed: Stratum) -> list[Stratum]:
    """The worst first. Of paths that fell as far, the gate has the simplest first, which is the likeliest cause."""
    if failed.family:
        return [failed]
    losers = (it for it in gate.families if it.seen.net_loss >= _MIN_TO_BLAME)
    return sorted(losers, key=lambda stratum: -stratum.seen.fall)


def _blame(gate: Comparison, failed: Stratum) -> Iterator[str]:
    losers = _losers(gate, failed)
    if losers and not failed.family and len(gate.families) > 1:
        counts = (f"{it.seen.lost:,} of {it.seen.before:,} in {it.family}" for it in losers)
        yield f"Right answers lost: {listed(counts)}."
    if losers and (path := path_named(losers[0].family or "")) and path.advice:
        yield path.advice


def _pairs(gate: Comparison, stratum: Stratum) -> Pairs:
    return stratum.seen if stratum.family else gate.total


def shares(pairs: Pairs) -> str:
    return shares_words(pairs.before / pairs.trials, pairs.now / pairs.trials)


def _name(stratum: Stratum) -> str:
    return f"{stratum.family} " if stratum.family else ""


def _part(stratum: Stratum) -> str:
    if isinstance(stratum.wording, str):
        return f" in the group {stratum.wording!r}"
    return "" if stratum.wording is None else " in one wording"


def _counts(gate: Comparison, stratum: Stratum) -> str:
    pairs, wording = _pairs(gate, stratum), _part(stratum)
    before, now = (f"{right / max(pairs.trials, 1):.0%}" for right in (pairs.before, pairs.now))
    questions = plural(pairs.trials, f"{_name(stratum)}question")
    return f"{before} right before and {now} now on {questions}{wording} ({pairs.lost:,} lost, {pairs.gained:,} gained)"
