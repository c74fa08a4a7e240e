"""A rule's result in plain words, for the verdict, the terminal and JUnit."""

from collections.abc import Iterable

from sentinel.alerting.verdicts import CHANGES
from sentinel.alerting.views import Alert
from sentinel.core.observation import ALL
from sentinel.core.signals import SIGNALS
from sentinel.report.wording import plural, result_words, value_words
from sentinel.stats.intervals import Reading

_MAX_NAMED = 3


def listed(names: Iterable[str]) -> str:
    each = list(dict.fromkeys(names))
    if len(each) > _MAX_NAMED + 1:
        each[_MAX_NAMED:] = [f"{len(each) - _MAX_NAMED:,} more"]
    return " and ".join(filter(None, (", ".join(each[:-1]), *each[-1:])))


def share_words(signal: str, reading: Reading) -> str:
    """A count where a share would claim more than so few trials can."""
    if SIGNALS[signal].kind == "rate" and not SIGNALS[signal].continuous and reading.value is not None:
        count = reading.value * reading.trials
        if abs(count - round(count)) < 1e-6:
            return f"{round(count):,} of {reading.trials:,}"
    return f"{value_words(signal, reading)} in {plural(reading.trials, 'trial')}"


def reading_words(result: Alert) -> str:
    if result.signal in CHANGES and result.reading.trials:
        return "changed" if result.reading.value else "no change"
    return result_words(result)


def at_slice(result: Alert) -> str:
    """Empty for a slice that says nothing."""
    is_blank = result.slice == ALL or (result.signal in CHANGES and result.slice == "unknown")
    return "" if is_blank else f" at {result.slice}"


def place(result: Alert) -> str:
    return result.rule + at_slice(result)


def finding(result: Alert) -> str:
    """One sentence."""
    meaning, trials = SIGNALS[result.signal].meaning, result.reading.trials
    if not trials:
        return f"{place(result)} was not measured: {result.reason.rstrip('.') or 'it has no trials'}."
    if result.signal in CHANGES:
        return f"{place(result)}: {meaning[0].lower() + meaning[1:] if result.reading.value else 'no change'}."
    if result.before is not None:
        asked = plural(trials, "question")
        return f"{place(result)}: {reading_words(result)}, on {asked}. The rule is for a fall {result.limit}."
    return f"{meaning}: {share_words(result.signal, result.reading)}. {place(result)} is for {result.limit}."
