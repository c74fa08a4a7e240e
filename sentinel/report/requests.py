"""A comparison on users' requests, as the report's rows and in words. It says "differs", not knowing which is right."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from sentinel.baseline.comparison import Stratum, Verdict
from sentinel.experiments.agreement import CLOSED, PROSE, UNSTEADY
from sentinel.experiments.replaying import CANDIDATE, REFERENCE, Replaying
from sentinel.probes.lookup import path_named
from sentinel.report import comparison
from sentinel.report.view import Difference, FamilyResult, ReplyPair, RequestsResult
from sentinel.report.wording import plural
from sentinel.stats.pairs import Pairs
from sentinel.traffic.closed import VALUES, Part, PartKind
from sentinel.traffic.differences import PartTally
from sentinel.traffic.requests import ANY, rank

HEADERS = "Replies", "Asked", "Reference", "Candidate", "Lost", "Gained", "Could have missed"
LEGEND = (
    "Reference and Candidate are how often each agreed with the reference's first reply, or got a shaped probe right."
)
_TOO_FEW = "too few replies to prove a difference or rule it out"
_SUBJECTS: Mapping[PartKind, tuple[str, str]] = {
    "refusal": ("Whether the request is accepted", "request"),
    "finish": ("How the reply finishes", "reply"),
    "check": ("The live check", "reply"),
    "tools": ("Which tools are called", "reply"),
    "json": ("Whether the reply is JSON", "reply"),
    "argument": ("An argument of a tool", "call"),
    "field": ("A JSON value", "reply"),
    "answer": ("The final answer", "reply"),
}
"""For each kind of part: what it is if it has no name to show, and what it is counted in."""


class Source(NamedTuple):
    """Where the requests came from."""

    total: int
    skipped: Mapping[str, int]
    """By the reason, which goes on from "it"."""
    unreadable: int = 0


def result(found: Replaying, source: Source) -> RequestsResult:
    agreement, split = found.agreement, found.agreement.split()
    sendable = 1 - sum(source.skipped.values()) / max(source.total, 1)
    drawn = max(agreement.answered[ANY] + agreement.unanswered[ANY], 1)
    shares = {it.family: round(sendable * it.counted.trials / drawn, 4) for it in found.gate.families}
    differing = [it for it in found.differences.tallies.items() if it[1].differs]
    differences = (_difference(found, *it) for it in differing)
    strata = sorted((it for it in agreement.strata if it.family != UNSTEADY), key=_place)
    return RequestsResult(
        total=source.total,
        compared=len(agreement.trials),
        speaks_for=shares.get(CLOSED, 0.0),
        prose=shares.get(PROSE, 0.0),
        skipped=dict(source.skipped),
        unreadable=source.unreadable,
        feature=split.feature if split else None,
        differences=tuple(sorted(differences, key=lambda it: (it.is_wording, it.reference_differs - it.differs))),
        strata=tuple(comparison.row(it, str(it.wording or ""), _verdict_on(found, it)) for it in strata),
    )


def words(found: Replaying, result: RequestsResult, stopped: str) -> tuple[str, ...]:
    """The verdict's title, less its first words, and then its sentences. `stopped` is why it ended early, if it did."""
    verdict, share = found.gate.verdict, f"{result.speaks_for:.0%} of the requests"
    if verdict == "worse":
        title, *sentences = _failure(found, result)
    elif verdict == "no_worse":
        where = f"for {share}" if result.speaks_for else "as far as prose can be judged"
        title, *sentences = f"no worse than the reference, {where}", *_pass(found)
    else:
        title, *sentences = _unanswered(found, stopped) or (_TOO_FEW, _doubt(found, stopped))
    return title, *[_reach(found, result)] * bool(result.compared), *sentences


def notices(found: Replaying, result: RequestsResult) -> Iterator[str]:
    yield from _left_out(found, result)
    if repeats := found.agreement.repeats:
        yield f"Passed over {plural(repeats, 'request')}, as repeats, or turns of conversations that were counted."
    if left_out := found.shapes.left_out:
        yield f"The reference could answer no probe in these shapes, so none was compared: {'; '.join(left_out)}."
    if found.shows_text and (names := [it.name or it.kind for it in found.differences.wording()]):
        yield f"Left out as wording: {', '.join(names[:20])}{', and more' * (len(names) > 20)}."


def rows(result: RequestsResult, families: Sequence[FamilyResult] = ()) -> list[tuple[str, ...]]:
    """The strata, and then those of the families that are shapes."""
    named = [(", ".join(filter(None, (it.probe, it.level))), it) for it in result.strata]
    named += ((f"probes: {path.how}", it) for it in families if (path := path_named(it.probe)))
    return [(name, *_cells(it)) for name, it in named]


def _cells(row: FamilyResult) -> tuple[str, ...]:
    """Where there was a fall, what could have been missed is beside the point."""
    has_fallen = row.verdict != "no_worse" and row.lost - row.gained > 2
    return comparison.cells(replace(row, verdict="worse") if has_fallen else row)[1:]


def _place(stratum: Stratum) -> tuple[bool, int]:
    return stratum.family == PROSE, rank(str(stratum.wording)) if stratum.wording else -1


def _verdict_on(found: Replaying, stratum: Stratum) -> Verdict:
    if found.gate.has_fallen(stratum, found.gate.limit):
        return "worse"
    return "no_worse" if stratum.is_clear and not found.gate.holds_up(stratum) else "undecided"


def _difference(found: Replaying, part: Part, tally: PartTally) -> Difference:
    name = part.name if found.shows_text or part.kind not in VALUES else ""
    subject, noun = _SUBJECTS[part.kind]
    subject = f"{subject} {name}" if part.kind == "check" else f"`{name}`" if name else subject
    whole = plural(tally.compared, noun)
    own = f"the reference differs from itself in {tally.reference_differs:,}"
    sentence = f"{subject} differs in {tally.differs:,} of {whole}; {own}"
    sentence += ". It is wording, and doesn't count." if (is_wording := found.differences.is_wording(part)) else "."
    examples = tuple(ReplyPair(*shown, before, now) for shown, before, now in tally.examples if not is_wording)
    counts = tally.compared, tally.differs, tally.reference_differs
    return Difference(part.kind, name, sentence, *counts, is_wording, examples)


def _reach(found: Replaying, result: RequestsResult) -> str:
    whole = f"{result.speaks_for:.0%} of the {plural(result.total, 'request')}"
    said = [
        f"It speaks for {whole}: those whose replies have closed parts, such as a tool call, JSON or a short answer."
    ]
    if result.prose:
        said += [
            f"The replies to {result.prose:.0%} are prose, in which it can find a broken server but not a duller model."
        ]
        said += ["For that, run compare without --requests too."] * (result.prose > result.speaks_for)
    if (rest := 1 - result.speaks_for - result.prose) >= 0.005:
        said += [f"The other {rest:.0%} were not compared.", *islice(_left_out(found, result), 2)]
    return " ".join(said)


def _left_out(found: Replaying, result: RequestsResult) -> Iterator[str]:
    for why, count in sorted(result.skipped.items(), key=lambda it: -it[1]):
        yield f"Skipped {plural(count, 'request')}, since {'it' if count == 1 else 'each'} {why}."
    for (side, why), count in found.troubles.most_common():
        yield f"The {side} gave no answer to {plural(count, 'request')}: {why.rstrip('.')}."


def _unanswered(found: Replaying, stopped: str) -> tuple[str, ...]:
    """The title and sentences, if errors are why there is no verdict."""
    owing = [it for it in found.gate.strata if found.gate.owes_too_many(it)]
    side = CANDIDATE if owing else REFERENCE if found.gate.pool.counted.trials < found.agreement.unanswered[ANY] else ""
    causes = [(why, count) for (own, why), count in found.troubles.most_common() if own == side]
    if stopped or not causes:
        return ()
    total, worst = sum(count for _, count in causes), max(owing, key=_owed_share, default=None)
    said = [f"Undecided: the {side} gave no answer to {plural(total, 'request')}: {causes[0][0].rstrip('.')}."]
    if worst and worst.wording and _owed_share(worst) > 2 * _owed_share(found.gate.pool):
        said += [f"They include {worst.owed:,} of {plural(worst.owed + worst.seen.trials, 'request')}{_where(worst)}."]
    return f"the {side} gave no answer to too many requests", *said


def _owed_share(stratum: Stratum) -> float:
    """A few count for less."""
    return stratum.owed / (stratum.owed + stratum.seen.trials + 2)


def _failure(found: Replaying, result: RequestsResult) -> list[str]:
    failed = found.gate.failed
    assert failed is not None
    if path := path_named(failed.family or ""):
        title = f"worse than the reference on probes in the requests' shape, {path.how}"
        return [title, f"Worse: {_counts(failed)}.", f"Look at {path.shape.suspects}."]
    worst = [it.words for it in result.differences[:1]]
    if failed.family == UNSTEADY:
        counts = f"the candidate changed more in {failed.seen.lost:,} replies, and fewer in {failed.seen.gained:,}"
        return [
            "it differs from the reference",
            f"Differs: the reference often changes some values itself, but {counts}.",
            *worst,
        ]
    if split := found.agreement.split():
        inside = f"Differs: {_agreements(split.inside, f' {split.feature}')}."
        outside = f"Of the others, it agrees on {split.outside.now:,} of {split.outside.trials:,}."
        where = f"{', most of all' * (split.outside.fall >= found.gate.limit)} on requests {split.feature}"
        return [f"it differs from the reference{where}", f"{inside} {outside}", *worst]
    whole = next((it for it in found.gate.families if it.family == failed.family), failed)
    return ["it differs from the reference", f"Differs: {_counts(whole if whole.seen.fall > 0 else failed)}.", *worst]


def _pass(found: Replaying) -> Iterator[str]:
    closed = next((it for it in found.gate.families if it.family == CLOSED), found.gate.pool)
    limit = f"the limit of {100 * found.gate.limit:g}%"
    yield f"No worse: {_counts(closed)}."
    if closed.is_clear:
        yield f"Any fall in agreement is under {limit}."
    else:
        yield f"Those are too few to rule out a fall of {closed.most_fall:.0%}. All replies together meet {limit}."


def _doubt(found: Replaying, stopped: str) -> str:
    gate = found.gate
    if not found.agreement.trials:
        return f"Undecided before any request was compared{': ' * bool(stopped)}{stopped}."
    if (doubted := next((it for it in gate.strata if gate.holds_up(it)), None)) is None:
        return f"Undecided: {stopped or gate.hold}. So far, {_counts(gate.pool)}."
    why = stopped or f"the requests ran out, and the limit of {100 * gate.limit:g}% takes more conversations to settle"
    return f"Undecided: {why}. So far, {_counts(doubted)}."


def _where(stratum: Stratum) -> str:
    if path := path_named(stratum.family or ""):
        return f" that are probes {path.how}"
    kind = {CLOSED: " with closed parts", PROSE: " for prose", UNSTEADY: " with unsteady values"}.get(
        stratum.family or "", ""
    )
    return f"{kind}, {stratum.wording}" if stratum.wording else kind


def _counts(stratum: Stratum) -> str:
    pairs = stratum.seen
    if path := path_named(stratum.family or ""):
        probes = plural(pairs.trials, "probe")
        return f"of {probes} ({path.how}), the reference got {pairs.before:,} right and the candidate {pairs.now:,}"
    return _agreements(pairs, _where(stratum))


def _agreements(pairs: Pairs, where: str) -> str:
    asked = f"{plural(pairs.trials, 'request')}{where}"
    own = f"the reference with itself on {pairs.before:,}"
    return f"of {asked}, the candidate agrees with the reference on {pairs.now:,}, and {own}"
