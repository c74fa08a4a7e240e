"""The verdict on a check, and its exit status, which are decided together.

"Don't launch" is exit status 1, and "launch" is 0. Only a rule can fail a check, so "not known" can be 0 too.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from sentinel.alerting.readings import read_sums
from sentinel.alerting.verdicts import CHANGES
from sentinel.app.check import DEFAULT_TRIALS, Check
from sentinel.app.tally import Tally
from sentinel.core.errors import InputError
from sentinel.core.observation import ALL
from sentinel.core.signals import EVERY_FAMILY, PATHS, SIGNALS
from sentinel.report.phrases import finding, listed, place, reading_words
from sentinel.report.unfinished import failed
from sentinel.report.view import Launch, Report, RuleResult
from sentinel.report.wording import plural, printable

_FEWEST_ANSWERS = 10
_FEWEST_TRIALS = DEFAULT_TRIALS * 3 // 4
"""Of a family whose rules are not settled. With fewer, even a collapse could go unproven."""
_FAILING_SHARE = 0.5
_MOST_FINDINGS = 5


@dataclass(frozen=True, slots=True)
class Decision:
    launch: Launch
    status: int
    error: InputError | None = None
    """Why the status is 2."""


@dataclass(frozen=True, slots=True)
class _Doubt:
    title: str
    sentence: str


def decide(
    done: Check,
    report: Report,
    failing: Collection[str],
    *,
    strict: bool = False,
    saved: bool = False,
    save_error: InputError | None = None,
) -> Decision:
    """The rules at a `failing` severity decide. `saved` is whether a new baseline was."""
    gating = [it for it in report.rules if it.severity in failing]
    crossed = sorted((it for it in gating if it.state == "crossed"), key=_weight)
    # An endpoint that fails is not a model that crossed a limit, while a broken model says more than a failed save.
    error = None
    if all(it.signal == "probe_errors" for it in crossed):
        error = save_error or _failure(done, report, is_crossed=bool(crossed), saved=saved)
    if error:
        return Decision(failed("check", error), 2, error)
    if crossed:
        return Decision(_refusal(report, crossed), 1)

    unsettled = [it for it in gating if it.state == "inconclusive"]
    status, asides = 3 if strict and unsettled else 0, list(_asides(report, failing))
    if saved and not (status or done.tallies()):
        return Decision(_recording(report), 0)
    doubts = [doubt for model in report.models for doubt in _doubts(done, report, model, failing)]
    if status:
        names = listed(it.rule for it in unsettled)
        doubts.append(_Doubt("not every rule is settled", f"Not settled: {names}. More --trials settle more."))
    if doubts:
        why = "The exit status is 0 all the same, since only a crossed rule fails a check."
        if status:
            why = "The exit status is 3, since --strict fails a check with a rule that is not settled."
        reasons = *dict.fromkeys(it.sentence for it in doubts), *asides, why
        return Decision(Launch("not_known", f"Not known: {doubts[0].title}", reasons), status)
    return Decision(_approval(report, gating, asides), 0)


def _failure(done: Check, report: Report, *, is_crossed: bool, saved: bool) -> InputError | None:
    """A check that could not be made never passes."""
    if not (done.has_grades or saved):
        why = done.unfinished or next((problem.reason for problem in report.problems), "no reply could be scored")
        return InputError(report.upstream, f"nothing could be measured: {why}")
    if done.unfinished:
        return InputError(report.upstream, f"the check didn't finish: {done.unfinished}")
    if not is_crossed and (unseen := done.census().unseen):
        (_, group), why = next(iter(unseen.items()))
        return InputError(report.upstream, printable(f"no task of the group {group!r} got a grade: {why}"))
    if not (saved or any(result.reading.trials for result in report.rules)):
        return InputError(report.upstream, "no rule had any data, so nothing was judged; check --rules and --probes")
    return None


def _weight(result: RuleResult) -> tuple[bool, bool]:
    return result.severity != "critical", result.signal != "accuracy_drop"


def _of(report: Report, model: str) -> str:
    return f"{model}: " if len(report.models) > 1 else ""


def _findings(report: Report, results: Sequence[RuleResult]) -> Iterator[str]:
    """One for each rule and model."""
    groups: dict[tuple[str, str], list[RuleResult]] = {}
    for result in results:
        groups.setdefault((result.rule, result.model), []).append(result)
    for first, *others in list(groups.values())[:_MOST_FINDINGS]:
        also = f" The same goes for {listed(it.slice for it in others)}." if others else ""
        yield _of(report, first.model) + finding(first) + also
    if rest := list(groups)[_MOST_FINDINGS:]:
        yield f"Also: {listed(rule for rule, _ in rest)}."


def _refusal(report: Report, crossed: Sequence[RuleResult]) -> Launch:
    first, rules = crossed[0], {it.rule for it in crossed}
    if first.before is not None:
        where = "" if first.slice == ALL else f" at {first.slice}"
        why = f"worse than the baseline{where}, {reading_words(first)}"
    else:
        why = f"{first.rule} is crossed" if len(rules) == 1 else f"{len(rules)} rules are crossed"
    return Launch("dont_launch", f"Don't launch: {why}", (*_findings(report, crossed), "The exit status is 1."))


def _recording(report: Report) -> Launch:
    questions = plural(sum(level.trials for level in report.baselines), "answer")
    kept = f"It holds {questions}, of {listed(level.probe for level in report.baselines) or 'no family'}."
    use = "To judge a server by it, run `sentinel compare BASELINE URL`."
    return Launch("not_known", "Baseline recorded: no launch was judged", (kept, use, "The exit status is 0."))


def _approval(report: Report, gating: Sequence[RuleResult], asides: Sequence[str]) -> Launch:
    pooled = [it for it in gating if it.signal == "accuracy_drop" and it.slice == ALL and it.state == "within"]
    unsettled, is_compared = [it for it in gating if it.state == "inconclusive"], bool(report.baselines and pooled)
    reasons = list(_findings(report, pooled))
    reasons.append(f"{len(gating) - len(unsettled):,} of {plural(len(gating), 'limit')} shown to be met.")
    if unsettled:
        reasons[-1] += " The rest show no large fault, but a small one could hide there; more --trials settle more."
    if not any(it.signal == "accuracy_drop" for it in report.rules):
        reasons.append("With no --baseline, this doesn't say whether the model has got worse.")
    lesser = {it.rule for it in report.rules if it.state == "crossed" and it.severity != "info"}
    title = "no worse than the baseline" if is_compared else "no fault was found"
    if lesser:
        title = f"{title if is_compared else 'nothing critical was found'}, with {plural(len(lesser), 'warning')}"
    return Launch("launch", f"Launch: {title}", (*reasons, *asides, "The exit status is 0."))


def _asides(report: Report, failing: Collection[str]) -> Iterator[str]:
    crossed = [it for it in report.rules if it.state == "crossed" and it.severity not in failing]
    if lesser := [it for it in crossed if it.signal not in CHANGES]:
        yield f"Crossed, but less severe than --fail-on: {listed(map(place, lesser))}."
    if len(lesser) < len(crossed):
        yield "The server has changed since its baseline. A change alone stops no launch."


def _doubts(done: Check, report: Report, model: str, failing: Collection[str]) -> Iterator[_Doubt]:
    """What stands in the way of a launch although no limit is crossed, the weightiest first."""
    results = [it for it in report.rules if it.model == model]
    gating = [it for it in results if it.severity in failing]
    tallies = [it for it in done.tallies() if it.model == model]
    suspects = [it for it in gating if (it.rule, it.model, it.slice) in done.suspects]
    unexplained = [tally for tally in tallies if not any(_is_about(it, tally.family) for it in suspects)]
    for doubt in (
        *_unjudged_failures(unexplained, results),
        *_suspicions(gating, suspects),
        *_silences(tallies, gating),
        *_too_little(tallies, results, gating),
    ):
        yield _Doubt(doubt.title, _of(report, model) + doubt.sentence)


def _is_about(result: RuleResult, family: str) -> bool:
    source = SIGNALS[result.signal].source
    return source == family or (result.slice == family and (source == PATHS or result.signal == "accuracy_drop"))


def _unjudged_failures(tallies: Sequence[Tally], results: Sequence[RuleResult]) -> Iterator[_Doubt]:
    parts = [part for tally in tallies for part in _failed_parts(tally, results).items()]
    parts.sort(key=lambda part: fmean(part[1]))
    if counts := [f"{sum(answers):,} of {len(answers):,} in {name}" for name, answers in parts]:
        mend = "To gate on it, add a rule on that accuracy or compare with a baseline; to ignore it, use --probes."
        sentence = f"Most answers were wrong where no rule sets a limit. Right: {listed(counts)}. {mend}"
        (name, answers), *_ = parts
        yield _Doubt(f"{sum(answers):,} of {len(answers):,} right in {name}, and no rule judges that", sentence)


def _failed_parts(tally: Tally, results: Sequence[RuleResult]) -> dict[str, list[bool]]:
    """A gap or a ratio can be within its limit while every answer is wrong, so only a rule on accuracy counts."""
    own = [it for it in results if _is_about(it, tally.family)]
    ruled = {it.slice for it in own if SIGNALS[it.signal].worse == "low" or it.signal == "accuracy_drop"}
    levels = {} if ruled - tally.answers.keys() else {k: v for k, v in tally.answers.items() if k not in ruled}
    whole = [right for answers in levels.values() for right in answers]
    is_low = len(whole) >= _FEWEST_ANSWERS and sum(whole) < _FAILING_SHARE * len(whole)
    parts = {f"{tally.family} {level}": answers for level, answers in levels.items() if _is_surely_low(answers)}
    return {tally.family: whole} if is_low or _is_surely_low(whole) else parts


def _is_surely_low(answers: Sequence[bool]) -> bool:
    high = read_sums("rate", len(answers), sum(answers), 0).high
    return high is not None and high < _FAILING_SHARE


def _suspicions(gating: Sequence[RuleResult], suspects: Sequence[RuleResult]) -> Iterator[_Doubt]:
    unsettled = [it for it in gating if it.state == "inconclusive" and it.reading.trials]
    if drops := [it for it in unsettled if it.signal == "accuracy_drop"]:
        why = f"Not settled: {drops[0].reason.rstrip('.')}."
        yield _Doubt("a fall from the baseline is not ruled out", f"{finding(drops[0])} {why}")
    for result in suspects[:_MOST_FINDINGS]:
        title = f"{place(result)} looks crossed, but that is not proven"
        yield _Doubt(title, f"{finding(result)} More --trials would prove or clear it.")


def _silences(tallies: Sequence[Tally], gating: Sequence[RuleResult]) -> Iterator[_Doubt]:
    causes: dict[str, list[str]] = {}
    for tally in tallies:
        if not tally.graded:
            causes.setdefault(tally.problem.rstrip("."), []).append(tally.family)
    for why, families in causes.items():
        names = listed(families)
        yield _Doubt(f"{names} could not be measured", f"No answer of {names} was graded: {why}.")
    silent = [family for families in causes.values() for family in families]
    for result in gating:
        if not (result.reading.trials or any(_is_about(result, family) for family in silent)):
            yield _Doubt(f"{place(result)} could not be measured", finding(result))


def _too_little(
    tallies: Sequence[Tally], results: Sequence[RuleResult], gating: Sequence[RuleResult]
) -> Iterator[_Doubt]:
    def is_settled(family: str) -> bool:
        return {it.state for it in gating if _is_about(it, family)} == {"within"}

    few, on_answers = "too few trials to tell", [it for it in gating if _judges_answers(it)]
    if not on_answers:
        lesser = " at the severity of --fail-on" if any(map(_judges_answers, results)) else ""
        what = f"what was asked ({listed(it.family for it in tallies) or 'no question'})"
        mend = "Add one, ask more families with --probes, or compare with a baseline."
        yield _Doubt("no rule judges these answers", f"No rule{lesser} sets a limit on {what}. {mend}")
    elif thin := [it for it in tallies if 0 < it.graded < _FEWEST_TRIALS and not is_settled(it.family)]:
        counts = listed(f"{it.family} {it.graded}" for it in thin)
        lost = next((f" Some got no grade: {it.problem.rstrip('.')}." for it in thin if it.graded < it.trials), "")
        yield _Doubt(few, f"A family needs {_FEWEST_TRIALS} graded trials, and these have fewer: {counts}.{lost}")
    elif (graded := sum(it.graded for it in tallies)) < _FEWEST_ANSWERS:
        yield _Doubt(few, f"A launch needs {_FEWEST_ANSWERS} graded trials, and this check has {graded}.")
    elif all(it.state != "within" for it in on_answers):
        names = listed(it.rule for it in on_answers)
        yield _Doubt(few, f"No limit on the answers is shown to be met ({names}). More --trials settle more.")


def _judges_answers(result: RuleResult) -> bool:
    """Requests that succeed and an unchanged server don't show that answers are right."""
    is_about_sight = SIGNALS[result.signal].source == EVERY_FAMILY and result.signal != "accuracy_drop"
    return not (is_about_sight or result.signal in CHANGES or SIGNALS[result.signal].continuous)
