"""What stands in the way of a launch although no limit is crossed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from sentinel.alerting.verdicts import CHANGES
from sentinel.alerting.views import Alert
from sentinel.app.check import DEFAULT_TRIALS, Check
from sentinel.app.tally import Tally
from sentinel.core.signals import EVERY_FAMILY, PATHS, SIGNALS
from sentinel.report.noise_curve import CURVES
from sentinel.report.phrases import finding, listed, model_prefix, place
from sentinel.report.view import Report
from sentinel.stats.intervals import read_sums

_MIN_ANSWERS = 10
_MIN_TRIALS = DEFAULT_TRIALS * 3 // 4
"""Of a family whose rules are not settled. With fewer, even a collapse could go unproven."""
_FAILING_SHARE = 0.5
_MAX_SUSPECTS = 3


@dataclass(frozen=True, slots=True)
class Doubt:
    title: str
    sentence: str


def doubts_about(done: Check, report: Report, model: str, failing: Collection[str]) -> Iterator[Doubt]:
    """The weightiest first."""
    results = [it for it in report.rules if it.model == model]
    gating = [it for it in results if it.severity in failing]
    tallies = [it for it in done.tallies() if it.model == model and not it.is_excused]
    suspects = [it for it in gating if it.looks_crossed]
    unexplained = [tally for tally in tallies if not any(_is_about(it, tally.family) for it in suspects)]
    measured = {it.signal for it in report.signals if SIGNALS[it.signal].source != EVERY_FAMILY}
    for doubt in (
        *_unjudged_failures(unexplained, results),
        *_suspicions(gating, suspects),
        *_silences(tallies, gating),
        *_too_little(tallies, results, gating, is_curve_only=measured == set(CURVES)),
    ):
        yield Doubt(doubt.title, model_prefix(report, model) + doubt.sentence)


def _is_about(result: Alert, family: str) -> bool:
    source = SIGNALS[result.signal].source
    return source == family or (result.slice == family and (source == PATHS or result.signal == "accuracy_drop"))


def _unjudged_failures(tallies: Sequence[Tally], results: Sequence[Alert]) -> Iterator[Doubt]:
    parts = [part for tally in tallies for part in _failed_parts(tally, results).items()]
    parts.sort(key=lambda part: fmean(part[1]))
    if counts := [f"{sum(answers):,} of {len(answers):,} in {name}" for name, answers in parts]:
        mend = "To gate on it, add a rule on that accuracy or compare with a baseline; to ignore it, use --probes."
        sentence = f"Most answers were wrong where no rule sets a limit. Right: {listed(counts)}. {mend}"
        (name, answers), *_ = parts
        yield Doubt(f"{sum(answers):,} of {len(answers):,} right in {name}, and no rule judges that", sentence)


def _failed_parts(tally: Tally, results: Sequence[Alert]) -> dict[str, list[bool]]:
    """A gap or a ratio can be within its limit while every answer is wrong, so only a rule on accuracy counts."""
    own = [it for it in results if _is_about(it, tally.family)]
    ruled = {it.slice for it in own if SIGNALS[it.signal].worse == "low" or it.signal == "accuracy_drop"}
    levels = {} if ruled - tally.answers.keys() else {k: v for k, v in tally.answers.items() if k not in ruled}
    whole = [right for answers in levels.values() for right in answers]
    is_low = len(whole) >= _MIN_ANSWERS and sum(whole) < _FAILING_SHARE * len(whole)
    parts = {f"{tally.family} {level}": answers for level, answers in levels.items() if _is_surely_low(answers)}
    return {tally.family: whole} if is_low or _is_surely_low(whole) else parts


def _is_surely_low(answers: Sequence[bool]) -> bool:
    high = read_sums("rate", len(answers), sum(answers), 0).high
    return high is not None and high < _FAILING_SHARE


def _suspicions(gating: Sequence[Alert], suspects: Sequence[Alert]) -> Iterator[Doubt]:
    unsettled = [it for it in gating if it.state == "inconclusive" and it.reading.trials]
    if drops := [it for it in unsettled if it.signal == "accuracy_drop"]:
        why = f"Not settled: {drops[0].reason.rstrip('.')}."
        yield Doubt("a fall from the baseline is not ruled out", f"{finding(drops[0])} {why}")
    for result in suspects[:_MAX_SUSPECTS]:
        title = f"{place(result)} looks crossed, but that is not proven"
        yield Doubt(title, f"{finding(result)} More --trials would prove or clear it.")


def _silences(tallies: Sequence[Tally], gating: Sequence[Alert]) -> Iterator[Doubt]:
    causes: dict[str, list[str]] = {}
    for tally in tallies:
        if not tally.graded:
            causes.setdefault(tally.problem.rstrip("."), []).append(tally.family)
    for why, families in causes.items():
        names = listed(families)
        yield Doubt(f"{names} could not be measured", f"No answer of {names} was graded: {why}.")
    silent = [family for families in causes.values() for family in families]
    for result in gating:
        if not (result.reading.trials or any(_is_about(result, family) for family in silent)):
            yield Doubt(f"{place(result)} could not be measured", finding(result))


def _too_little(
    tallies: Sequence[Tally], results: Sequence[Alert], gating: Sequence[Alert], *, is_curve_only: bool
) -> Iterator[Doubt]:
    def is_settled(family: str) -> bool:
        return {it.state for it in gating if _is_about(it, family)} == {"within"}

    few, on_answers = "too few trials to tell", [it for it in gating if _judges_answers(it)]
    if not on_answers and is_curve_only:
        yield Doubt("the entropy curve is measured, not judged", "Doubt is not harm, so no rule sets a limit on it.")
    elif not on_answers:
        lesser = " at the severity of --fail-on" if any(map(_judges_answers, results)) else ""
        what = f"what was asked ({listed(it.family for it in tallies) or 'no question'})"
        mend = "Add one, ask more families with --probes, or compare with a baseline."
        yield Doubt("no rule judges these answers", f"No rule{lesser} sets a limit on {what}. {mend}")
    elif thin := [it for it in tallies if 0 < it.graded < _MIN_TRIALS and not is_settled(it.family)]:
        counts = listed(f"{it.family} {it.graded}" for it in thin)
        lost = next((f" Some got no grade: {it.problem.rstrip('.')}." for it in thin if it.graded < it.trials), "")
        yield Doubt(few, f"A family needs {_MIN_TRIALS} graded trials, and these have fewer: {counts}.{lost}")
    elif (graded := sum(it.graded for it in tallies)) < _MIN_ANSWERS:
        yield Doubt(few, f"A launch needs {_MIN_ANSWERS} graded trials, and this check has {graded}.")
    elif all(it.state != "within" for it in on_answers):
        names = listed(it.rule for it in on_answers)
        yield Doubt(few, f"No limit on the answers is shown to be met ({names}). More --trials settle more.")


def _judges_answers(result: Alert) -> bool:
    """Requests that succeed and an unchanged server don't show that answers are right."""
    is_about_sight = SIGNALS[result.signal].source == EVERY_FAMILY and result.signal != "accuracy_drop"
    return not (is_about_sight or result.signal in CHANGES or SIGNALS[result.signal].continuous)
