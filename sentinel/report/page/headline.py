"""The page's headline and its state. A model with no readings is never shown as ok."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from sentinel.alerting.views import Alert
from sentinel.core.signals import LIVE, SIGNALS
from sentinel.report.page import poor
from sentinel.report.page.standing import Tone, by_rule, is_alerting, tone
from sentinel.report.view import Health, ProbeHealth, Report
from sentinel.report.wording import plural

_LAUNCH: dict[str, Health] = {"launch": "ok", "dont_launch": "critical", "not_known": "unsure"}
_BLIND: dict[ProbeHealth, str] = {
    "stopped": "Probes have stopped",
    "unanswered": "Probes of {} get no answer",
    "failing": "Live requests to {} are failing",
    "stale": "No fresh answer from {}",
}
_MAX_NAMED = 3


@dataclass(frozen=True, slots=True)
class Headline:
    state: Health
    title: str
    counts_line: str

    @property
    def tone(self) -> Tone:
        return "silent" if self.state == "blind" or self.state == "starting" else self.state


def headline(report: Report) -> Headline:
    tones = Counter(tone(group.worst) for group in by_rule(report.rules))
    counts_line = ", ".join(_counts_line(report, tones))
    if report.launch:
        return Headline(_LAUNCH[report.launch.verdict], report.launch.title, counts_line)
    return Headline(*(_alarm(report) or _probe_trouble(report) or _calm(report, tones)), counts_line)


def _alarm(report: Report) -> tuple[Health, str] | None:
    """A rule counts once for each model, however many slices fire."""
    noun, verb = _terms(report)
    alerts = Counter(it[0] for it in {(it.severity, it.rule, it.model) for it in filter(is_alerting, report.rules)})
    if critical := alerts["critical"]:
        others = f" and {plural(alerts['warning'], 'warning')}" if alerts["warning"] else ""
        return "critical", f"{plural(critical, f'critical {noun}')}{others} {verb}"
    if warning := alerts["warning"]:
        return "warning", f"{plural(warning, 'warning' if report.mode == 'run' else noun)} {verb}"
    return None


def _probe_trouble(report: Report) -> tuple[Health, str] | None:
    for sight, title in _BLIND.items():
        if names := _named(report, sight):
            return "blind", title.format(names)
    if names := _named(report, "starting"):
        return "starting", f"Starting: too few answers yet from {names}"
    if not report.models and report.mode == "run":
        return "blind", "Nothing is being probed"
    return None


def _named(report: Report, sight: ProbeHealth) -> str:
    names = [status.model for status in report.model_states if status.sight == sight]
    return ", ".join(names) if len(names) <= _MAX_NAMED else plural(len(names), "model")


def _calm(report: Report, tones: Counter[Tone]) -> tuple[Health, str]:
    noun, verb = _terms(report)
    calm = f"No {'warning or critical ' if tones['info'] else ''}{noun} is {verb}"
    judged = {result.model for result in report.rules if _judges_answers(result)}
    if not judged:
        if any(_is_probed(found.signal) and found.reading.trials for found in report.signals):
            return "blind", "No rule has a current reading of the model's answers"
        return "blind", "No probe has measured the model"
    if unseen := set(report.models) - judged:
        return "blind", f"{calm}, but {len(unseen)} of {len(report.models)} models went unmeasured"
    if tones["pending"]:
        return "pending", f"{calm}, with {plural(tones['pending'], 'rule')} pending"
    caveat = next(_caveats(report, tones), "")
    return ("unsure", f"{calm}, but {caveat}") if caveat else ("ok", calm)


def _caveats(report: Report, tones: Counter[Tone]) -> Iterator[str]:
    for signal, share in poor.overall(report):
        yield f"{signal.replace('_', ' ')} is only {share:.0%}"
    if unsure := tones["unsure"]:
        yield f"{plural(unsure, 'rule')} {'is' if unsure == 1 else 'are'} not settled"
    if any(status.paging and not status.can_page for status in report.model_states):
        yield "Sentinel can't page yet"
    if set(report.models) - {it.model for it in report.rules if _judges_answers(it) and tone(it) != "early"}:
        yield "it is too early to tell"
    if report.notices:
        yield f"see the {'notice' if len(report.notices) == 1 else 'notices'}"


def _terms(report: Report) -> tuple[str, str]:
    return ("alert", "firing") if report.mode == "run" else ("limit", "crossed")


def _is_probed(name: str) -> bool:
    """Requests that succeed, short prompts and an unchanged fingerprint don't show that answers are right."""
    signal = SIGNALS[name]
    return signal.source != LIVE and (signal.cell is not None or name == "accuracy_drop")


def _judges_answers(result: Alert) -> bool:
    return _is_probed(result.signal) and result.state != "no_data" and result.reading.trials > 0 and not result.stale


def _counts_line(report: Report, tones: Counter[Tone]) -> Iterator[str]:
    counts = {
        "firing" if report.mode == "run" else "crossed": tones["critical"] + tones["warning"] + tones["info"],
        "pending": tones["pending"],
        "not settled": tones["unsure"],
        "ok" if report.mode == "run" else "within": tones["ok"],
        "too early to tell": tones["early"],
        "with old readings": tones["stale"],
        "with no data": tones["silent"],
    }
    return (f"{count} {state}" for state, count in counts.items() if count)
