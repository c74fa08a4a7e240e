"""The one line that an on-call engineer reads first. It never calls silence health."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sentinel.core.signals import LIVE, SIGNALS
from sentinel.report.page.standing import RuleGroup, Tone, tone
from sentinel.report.view import Report, RuleResult
from sentinel.report.wording import plural


@dataclass(frozen=True, slots=True)
class Headline:
    tone: Tone
    title: str
    tally: str


def headline(report: Report, groups: Sequence[RuleGroup]) -> Headline:
    tones = Counter(tone(group.worst) for group in groups)
    return Headline(*_verdict(report, tones), ", ".join(_tally(report, tones)))


def _verdict(report: Report, tones: Counter[Tone]) -> tuple[Tone, str]:
    noun, verb = ("alert", "firing") if report.mode == "run" else ("limit", "crossed")
    critical, warning = tones["critical"], tones["warning"]
    if critical:
        others = f" and {plural(warning, 'warning')}" if warning else ""
        return "critical", f"{plural(critical, f'critical {noun}')}{others} {verb}"
    if warning:
        return "warning", f"{plural(warning, 'warning' if report.mode == 'run' else noun)} {verb}"

    if report.unanswered:
        return "silent", f"Probes of {', '.join(report.unanswered)} get no answer"
    calm = f"No {'warning or critical ' if tones['info'] else ''}{noun} is {verb}"
    judged = {result.model for result in report.rules if _judges_answers(result)}
    if not judged:
        if any(_is_probed(found.signal) and found.reading.trials for found in report.signals):
            return "silent", "No rule has a current reading of the model's answers"
        return "silent", "No probe has measured the model"
    if unseen := set(report.models) - judged:
        return "silent", f"{calm}, but {len(unseen)} of {len(report.models)} models went unmeasured"
    if tones["pending"]:
        return "pending", f"{calm}, with {plural(tones['pending'], 'rule')} pending"
    if tones["unsure"]:
        unsure = tones["unsure"]
        return "unsure", f"{calm}, but {plural(unsure, 'rule')} {'is' if unsure == 1 else 'are'} not settled"
    if report.notices:
        return "unsure", f"{calm}, but see the {'notice' if len(report.notices) == 1 else 'notices'}"
    return "ok", calm


def _is_probed(name: str) -> bool:
    """Requests that succeed, short prompts and an unchanged fingerprint don't show that answers are right."""
    signal = SIGNALS[name]
    return signal.source != LIVE and (signal.cell is not None or name == "accuracy_drop")


def _judges_answers(result: RuleResult) -> bool:
    return _is_probed(result.signal) and result.state != "no_data" and result.reading.trials > 0


def _tally(report: Report, tones: Counter[Tone]) -> Iterator[str]:
    counts = {
        "firing" if report.mode == "run" else "crossed": tones["critical"] + tones["warning"] + tones["info"],
        "pending": tones["pending"],
        "not settled": tones["unsure"],
        "ok" if report.mode == "run" else "within": tones["ok"],
        "with no data": tones["silent"],
    }
    return (f"{count} {state}" for state, count in counts.items() if count)
