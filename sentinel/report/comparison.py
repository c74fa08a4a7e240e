"""One view of a comparison. The terminal text, the page, JSON and JUnit all render it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sentinel.baseline.change import Cause, Change
from sentinel.baseline.comparison import Comparison, Stratum, Verdict
from sentinel.probes.paths import path_named
from sentinel.report.phrases import listed
from sentinel.report.view import LaunchVerdict
from sentinel.report.wording import command_note, plural, shares_words
from sentinel.stats.pairs import Pairs

_MIN_TO_BLAME = 3
"""Answers lost on balance. A fall that is spread evenly costs some families one or two by chance."""


@dataclass(frozen=True, slots=True)
class Side:
    source: str
    model: str


@dataclass(frozen=True, slots=True)
class Flip:
    """A question that only one of the two got right."""

    is_lost: bool
    probe: str
    level: str
    id: str
    question: str
    expected: str
    reply: str
    """The candidate's."""
    reference_reply: str
    """Only a live reference has one."""
    note: str
    curl: str

    @property
    def curl_note(self) -> str:
        return command_note(self.curl)


@dataclass(frozen=True, slots=True)
class FamilyResult:
    probe: str
    level: str
    trials: int
    before: int
    now: int
    """Right answers to those trials."""
    lost: int
    gained: int
    verdict: Verdict
    could_have_missed: float | None


@dataclass(frozen=True, slots=True)
class ComparisonReport:
    launch: LaunchVerdict
    status: int
    """The command's exit status."""
    verdict: Verdict
    summary: str
    changed: bool | None
    cause: Cause | None
    change: Change | None
    long_prompt: bool
    """Whether the traces have one."""
    trials: int
    tokens: int
    limit: float
    could_have_missed: float | None
    """The smallest fall over all the cheap questions that is ruled out."""
    time: float
    reference: Side
    candidate: Side
    families: tuple[FamilyResult, ...]
    lost: tuple[Flip, ...]
    gained: tuple[Flip, ...]
    notices: tuple[str, ...]

    @property
    def change_words(self) -> str:
        if self.change:
            cause = "" if self.cause == "unknown" else f" ({self.cause})"
            return f"The server has changed{cause}. {self.change.words}"
        if self.changed is None:
            return "Whether the server has changed could not be told."
        blind = "" if self.long_prompt else " They have no long prompt, so a smaller window would go unseen."
        return f"The traces show no change in the server.{blind}"

    @property
    def missed_words(self) -> str:
        if self.verdict == "worse":
            return "It stopped once the fall was proven, so a fall elsewhere could have been missed, as the table says."
        if self.could_have_missed is None:
            return "These answers rule out no fall, however large."
        overall = f"a fall of up to {self.could_have_missed:.1%} overall"
        return f"It could have missed {overall}, and in one family as much as the table says."


def comparison_of(
    *,
    time: float,
    reference: Side,
    candidate: Side,
    limit: float,
    changed: bool | None,
    change: Change | None,
    long_prompt: bool,
    gate: Comparison | None,
    levels: Mapping[str, str],
    flips: Sequence[Flip],
    tokens: int,
    stopped: str,
    is_cut_short: bool,
    notices: Sequence[str],
) -> ComparisonReport:
    """`stopped` is why it ended before the gate did, if it did. Unless it `is_cut_short`, its tokens ran out."""
    families = [_family(gate, stratum, levels) for stratum in gate.families] if gate else []
    families.sort(key=lambda family: min(family.gained - family.lost, 0))
    verdict, summary = gate.verdict if gate else "undecided", _summary(gate, stopped)
    launch, status = _launch(gate, summary, is_cut_short=is_cut_short)
    return ComparisonReport(
        launch=launch,
        status=status,
        verdict=verdict,
        summary=summary,
        changed=changed,
        cause=change.cause if change else None,
        change=change,
        long_prompt=long_prompt,
        trials=sum(family.trials for family in families),
        tokens=tokens,
        limit=limit,
        could_have_missed=_missed(gate.pool) if gate else None,
        time=time,
        reference=reference,
        candidate=candidate,
        families=tuple(families),
        lost=tuple(flip for flip in flips if flip.is_lost),
        gained=tuple(flip for flip in flips if not flip.is_lost),
        notices=tuple(notices),
    )


def _launch(gate: Comparison | None, summary: str, *, is_cut_short: bool) -> tuple[LaunchVerdict, int]:
    def reasons(status: int) -> tuple[str, str]:
        return summary, f"The exit status is {status}."

    if gate and gate.failed:
        # A path's fault spoils its own replies, so the pool's share would only water it down.
        worst = next((it for it in _losers(gate, gate.failed)[:1] if path_named(it.family or "")), gate.failed)
        where = f" at {worst.family}{_part(worst)}" if worst.family else ""
        title = f"Don't launch: worse than the reference{where}, {_shares(_pairs(gate, worst))}"
        return LaunchVerdict("dont_launch", title, reasons(1)), 1
    if gate and gate.verdict == "no_worse":
        return LaunchVerdict("launch", f"Launch: no worse than the reference, {_shares(gate.total)}", reasons(0)), 0
    if is_cut_short:
        return LaunchVerdict("not_known", "Not known: the comparison was cut short", reasons(2)), 2
    return LaunchVerdict("not_known", "Not known: too few answers to prove a fall or rule it out", reasons(3)), 3


def _family(gate: Comparison, stratum: Stratum, levels: Mapping[str, str]) -> FamilyResult:
    seen, verdict = stratum.seen, gate.verdict_on(stratum.family or "")
    return FamilyResult(
        stratum.family or "",
        levels[stratum.family or ""],
        seen.trials,
        seen.before,
        seen.now,
        seen.lost,
        seen.gained,
        verdict,
        _missed(stratum),
    )


def _missed(stratum: Stratum) -> float | None:
    most = stratum.most_fall
    return round(most, 4) if most < 0.995 else None


def _summary(gate: Comparison | None, stopped: str) -> str:
    if gate is None:
        return f"Undecided before any question was compared: {stopped}."
    if gate.failed:
        return " ".join([f"Worse: {_counts(gate, gate.failed)}.", *_blame(gate, gate.failed)])
    limit = f"the limit of {100 * gate.limit:g}%"
    if gate.verdict == "no_worse":
        return f"No worse: any fall is under {limit}, with {_counts(gate, gate.pool)}."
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
    losers = (it for it in gate.families if it.seen.lost - it.seen.gained >= _MIN_TO_BLAME)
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


def _shares(pairs: Pairs) -> str:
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
