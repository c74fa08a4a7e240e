"""The reasons for a verdict, as codes with their facts, and the words for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sentinel.alerting.views import Alert
from sentinel.baseline.comparison import Comparison
from sentinel.report import comparison as compared
from sentinel.report.phrases import at_slice, finding, listed, place, reading_words
from sentinel.report.view import Command, ReasonCode
from sentinel.report.wording import plural

_MAX_SENTENCES = 4
_NOUNS = {"check": ("check", "baseline"), "compare": ("comparison", "reference"), "limits": ("search", "")}
"""By command: what it is called, and what it compares with."""
_FEW = "Not known: too few trials to tell"


class NamedCount(NamedTuple):
    """So many of so many, in a family, a level or a group."""

    name: str
    part: int
    whole: int


@dataclass(frozen=True, slots=True)
class VerdictReason:
    code: ReasonCode
    model: str = ""
    alerts: Sequence[Alert] = ()
    comparison: Comparison | None = None
    counts: Sequence[NamedCount] = ()
    detail: str = ""
    """An error's message, why trials got no grade, or the smallest request that fails."""
    words: Sequence[str] = ()
    """The end of a title, and sentences, that stand in for the code's."""

    @property
    def names(self) -> str:
        return listed(it.name for it in self.counts)

    @property
    def rules(self) -> str:
        return listed(it.rule for it in self.alerts)

    @property
    def why(self) -> str:
        return self.detail.rstrip(".")


def explain(reasons: Sequence[VerdictReason], command: Command, *, names_models: bool) -> tuple[str, tuple[str, ...]]:
    """A title from the first reason, and a sentence for each of the first few."""
    if words := reasons[0].words:
        opening = {"worse": "Don't launch", "no_worse": "Launch"}.get(reasons[0].code, "Not known")
        return f"{opening}: {words[0]}", tuple(words[1:])
    prefixed = ((f"{it.model}: " if names_models and it.model else "") + _SENTENCES[it.code](it) for it in reasons)
    sentences = list(dict.fromkeys(prefixed))
    if len(sentences) > _MAX_SENTENCES + 1:
        rest = (it.rules or it.names or it.code.replace("_", " ") for it in reasons[_MAX_SENTENCES:])
        sentences[_MAX_SENTENCES:] = [f"Also: {listed(rest)}."]
    return _title(reasons, command), tuple(sentences)


def _title(reasons: Sequence[VerdictReason], command: Command) -> str:
    first, (noun, reference) = reasons[0], _NOUNS[command]
    match first.code:
        case "failed":
            return f"Not known: the {noun} could not be completed"
        case "unfinished":
            return f"Not known: the {noun} has not finished"
        case "worse" if first.comparison:
            return f"Don't launch: worse than the {reference}{compared.worst_fall(first.comparison)}"
        case "crossed" if (alert := first.alerts[0]).before is not None:
            return f"Don't launch: worse than the {reference}{at_slice(alert)}, {reading_words(alert)}"
        case "crossed":
            count = len({it.rules for it in reasons})
            return (
                f"Don't launch: {first.rules} is crossed" if count == 1 else f"Don't launch: {count} rules are crossed"
            )
        case "no_worse" if first.comparison and command == "compare":
            return f"Launch: no worse than the {reference}, {compared.shares(first.comparison.total)}"
        case "no_worse" | "no_fault":
            lesser = (alert for it in reasons if it.code == "less_severe" for alert in it.alerts)
            warnings = len({it.rule for it in lesser if it.severity != "info"})
            found = "nothing critical was found" if warnings else "no fault was found"
            title = f"Launch: no worse than the {reference}" if first.code == "no_worse" else f"Launch: {found}"
            return f"{title}, with {plural(warnings, 'warning')}" if warnings else title
    return _TITLES[first.code](first)


def _share(count: NamedCount) -> str:
    return f"{count.part:,} of {count.whole:,}"


def _crossed(reason: VerdictReason) -> str:
    first, *others = reason.alerts
    return finding(first) + (f" The same goes for {listed(it.slice for it in others)}." if others else "")


def _no_fault(reason: VerdictReason) -> str:
    asked = f"{plural(sum(it.part for it in reason.counts), 'trial')} of {reason.names}"
    unsettled = sum(it.state == "inconclusive" for it in reason.alerts)
    rest = f" More --trials could show a small fault in the {unsettled:,} not settled." if unsettled else ""
    return f"No limit that would stop a launch is crossed in {asked}.{rest}"


def _few_trials(reason: VerdictReason) -> str:
    counts = listed(f"{it.name} has {it.part}" for it in reason.counts)
    lost = f" Some got no grade: {reason.why}." if reason.detail else ""
    return f"It takes {reason.counts[0].whole} graded trials, and {counts}.{lost}"


def _no_rule(reason: VerdictReason) -> str:
    rule = "No rule at the severity of --fail-on" if reason.alerts else "No rule"
    return f"{rule} sets a limit on {reason.names or 'what was asked'}. Add one, or ask more families with --probes."


def _comparison(reason: VerdictReason) -> str:
    return compared.summary(reason.comparison, reason.why)


_TITLES: dict[ReasonCode, Callable[[VerdictReason], str]] = {
    "recorded": lambda _: "Baseline recorded: no launch was judged",
    "out_of_tokens": lambda _: "Not known: the tokens ran out",
    "undecided": lambda _: "Not known: too few answers to prove a fall or rule it out",
    "baseline_unjudged": lambda _: "Not known: no rule judges the baseline",
    "fall_not_ruled_out": lambda _: "Not known: a fall from the baseline is not ruled out",
    "mostly_wrong": lambda it: (
        f"Not known: {_share(it.counts[0])} right in {it.counts[0].name}, and no rule judges that"
    ),
    "looks_crossed": lambda it: f"Not known: {place(it.alerts[0])} looks crossed, but that is not proven",
    "family_not_measured": lambda it: f"Not known: {it.names} could not be measured",
    "group_not_measured": lambda it: f"Not known: the group {it.names!r} could not be measured",
    "rule_not_measured": lambda it: f"Not known: {place(it.alerts[0])} could not be measured",
    "entropy_only": lambda _: "Not known: the entropy curve is measured, not judged",
    "no_rule": lambda _: "Not known: no rule judges these answers",
    "few_trials": lambda _: _FEW,
    "none_within": lambda _: _FEW,
    "strict": lambda _: "Not known: not every rule is settled",
}
"""For the reasons whose title needs neither the command nor the other reasons."""

_SENTENCES: dict[ReasonCode, Callable[[VerdictReason], str]] = {
    "failed": lambda it: f"{it.why}.",
    "unfinished": lambda _: "It is still running, or it was stopped before it could report.",
    "worse": lambda it: f"{compared.summary(it.comparison, '')} {it.detail}".strip(),
    "no_worse": _comparison,
    "undecided": _comparison,
    "crossed": _crossed,
    "no_fault": _no_fault,
    "recorded": lambda it: (
        f"It holds {plural(sum(each.whole for each in it.counts), 'answer')}, of {it.names}. "
        "To judge a server by it, run `sentinel compare BASELINE URL`."
    ),
    "out_of_tokens": lambda it: f"It stopped early: {it.why}.",
    "baseline_unjudged": lambda _: "A baseline was given, but no enabled rule on accuracy_drop covers this model.",
    "fall_not_ruled_out": lambda it: f"{finding(it.alerts[0])} Not settled: {it.alerts[0].reason.rstrip('.')}.",
    "mostly_wrong": lambda it: (
        f"Right answers: {listed(f'{_share(each)} in {each.name}' for each in it.counts)}. "
        "Add a rule on that accuracy, or leave it out with --probes."
    ),
    "looks_crossed": lambda it: f"{finding(it.alerts[0])} More --trials would prove or clear it.",
    "family_not_measured": lambda it: f"No answer of {it.names} was graded: {it.why}.",
    "group_not_measured": lambda it: f"No task of the group {it.names!r} got a grade: {it.why}.",
    "rule_not_measured": lambda it: finding(it.alerts[0]),
    "entropy_only": lambda _: "Doubt is not harm, so no rule sets a limit on it.",
    "no_rule": _no_rule,
    "few_trials": _few_trials,
    "none_within": lambda it: f"No limit on the answers is shown to be met ({it.rules}). More --trials settle more.",
    "strict": lambda it: f"--strict needs these settled: {it.rules}. More --trials settle more.",
    "no_baseline": lambda _: "With no --baseline, this doesn't say whether the model has got worse.",
    "not_offered": lambda it: f"Not tested, for a feature that is not offered: {it.names}.",
    "less_severe": lambda it: f"Crossed, but less severe than --fail-on: {listed(map(place, it.alerts))}.",
    "server_changed": lambda _: "The server has changed since its baseline. A change alone stops no launch.",
}
