"""The verdict on a check, and its exit status, which are decided together.

"Don't launch" is exit status 1, and "launch" is 0. Only a rule can fail a check, so "not known" can be 0 too.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sentinel.alerting.verdicts import CHANGES
from sentinel.alerting.views import Alert
from sentinel.app.check import Check
from sentinel.app.doubts import Doubt, doubts_about
from sentinel.app.tally import Tally
from sentinel.core.errors import InputError
from sentinel.core.observation import ALL
from sentinel.report.phrases import at_slice, finding, listed, model_prefix, place, reading_words
from sentinel.report.unfinished import failed
from sentinel.report.view import LaunchVerdict, Report
from sentinel.report.wording import plural, printable

_MAX_FINDINGS = 5


@dataclass(frozen=True, slots=True)
class Decision:
    launch: LaunchVerdict
    status: int
    error: InputError | None = None
    """Why the status is 2."""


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
    status, asides = 3 if strict and unsettled else 0, list(_asides(report, failing, done.tallies()))
    if saved and not (status or done.tallies()):
        return Decision(_recording(report), 0)
    doubts = [doubt for model in report.models for doubt in doubts_about(done, report, model, failing)]
    if status:
        names = listed(it.rule for it in unsettled)
        doubts.append(Doubt("not every rule is settled", f"Not settled: {names}. More --trials settle more."))
    if doubts:
        why = "The exit status is 0 all the same, since only a crossed rule fails a check."
        if status:
            why = "The exit status is 3, since --strict fails a check with a rule that is not settled."
        reasons = *dict.fromkeys(it.sentence for it in doubts), *asides, why
        return Decision(LaunchVerdict("not_known", f"Not known: {doubts[0].title}", reasons), status)
    return Decision(_approval(report, done.tallies(), gating, asides), 0)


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


def _weight(result: Alert) -> tuple[bool, bool]:
    return result.severity != "critical", result.signal != "accuracy_drop"


def _findings(report: Report, results: Sequence[Alert]) -> Iterator[str]:
    """One for each rule and model."""
    groups: dict[tuple[str, str], list[Alert]] = {}
    for result in results:
        groups.setdefault((result.rule, result.model), []).append(result)
    for first, *others in list(groups.values())[:_MAX_FINDINGS]:
        also = f" The same goes for {listed(it.slice for it in others)}." if others else ""
        yield model_prefix(report, first.model) + finding(first) + also
    if rest := list(groups)[_MAX_FINDINGS:]:
        yield f"Also: {listed(rule for rule, _ in rest)}."


def _refusal(report: Report, crossed: Sequence[Alert]) -> LaunchVerdict:
    first, rules = crossed[0], {it.rule for it in crossed}
    if first.before is not None:
        why = f"worse than the baseline{at_slice(first)}, {reading_words(first)}"
    else:
        why = f"{first.rule} is crossed" if len(rules) == 1 else f"{len(rules)} rules are crossed"
    return LaunchVerdict("dont_launch", f"Don't launch: {why}", (*_findings(report, crossed), "The exit status is 1."))


def _recording(report: Report) -> LaunchVerdict:
    questions = plural(sum(level.trials for level in report.baselines), "answer")
    kept = f"It holds {questions}, of {listed(level.probe for level in report.baselines) or 'no family'}."
    use = "To judge a server by it, run `sentinel compare BASELINE URL`."
    return LaunchVerdict("not_known", "Baseline recorded: no launch was judged", (kept, use, "The exit status is 0."))


def _approval(
    report: Report, tallies: Sequence[Tally], gating: Sequence[Alert], asides: Sequence[str]
) -> LaunchVerdict:
    pooled = [it for it in gating if it.signal == "accuracy_drop" and it.slice == ALL and it.state == "within"]
    unsettled, is_compared = [it for it in gating if it.state == "inconclusive"], bool(report.baselines and pooled)
    reasons = list(_findings(report, pooled))
    asked = f"{plural(sum(it.graded for it in tallies), 'trial')} of {listed(it.family for it in tallies if it.graded)}"
    reasons.append(f"{asked} show {len(gating) - len(unsettled):,} of {plural(len(gating), 'limit')} to be met.")
    if unsettled:
        reasons[-1] += " The rest show no large fault, but a small one could hide there; more --trials settle more."
    if not any(it.signal == "accuracy_drop" for it in report.rules):
        reasons.append("With no --baseline, this doesn't say whether the model has got worse.")
    lesser = {it.rule for it in report.rules if it.state == "crossed" and it.severity != "info"}
    title = "no worse than the baseline" if is_compared else "no fault was found"
    if lesser:
        title = f"{title if is_compared else 'nothing critical was found'}, with {plural(len(lesser), 'warning')}"
    return LaunchVerdict("launch", f"Launch: {title}", (*reasons, *asides, "The exit status is 0."))


def _asides(report: Report, failing: Collection[str], tallies: Sequence[Tally]) -> Iterator[str]:
    if excused := [it.family for it in tallies if it.is_excused]:
        yield f"Not tested, for a feature that is not offered: {listed(excused)}."
    crossed = [it for it in report.rules if it.state == "crossed" and it.severity not in failing]
    if lesser := [it for it in crossed if it.signal not in CHANGES]:
        yield f"Crossed, but less severe than --fail-on: {listed(map(place, lesser))}."
    if len(lesser) < len(crossed):
        yield "The server has changed since its baseline. A change alone stops no launch."
