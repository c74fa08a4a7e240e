"""How readings and model output are put into words."""

import re
from datetime import UTC, datetime

from sentinel.alerting.views import Alert
from sentinel.core.signals import SIGNALS
from sentinel.stats.intervals import Reading

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_UNITS = (("d", 86400), ("h", 3600), ("min", 60))
_NO_LOSS = "no loss"
_PLACEHOLDERS = {
    '"$API_KEY"': "$API_KEY stands for the endpoint's key: run export API_KEY=… first.",
    "VALUE": "Replace each VALUE with that of upstream.headers or upstream.query.",
}


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or break an XML file."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else re.sub(r'(?<=[^aeiou])y$', 'ie', noun) + 's'}"


def moment(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def span(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def number(signal: str, value: float) -> str:
    kind = SIGNALS[signal].kind
    if kind == "count":
        return f"{round(value, 1):,g}"
    if SIGNALS[signal].continuous:
        return f"{value:.1%}"
    return f"{value:.2f}" if kind == "ratio" else f"{round(100 * value)}%"


def value_words(signal: str, reading: Reading) -> str:
    if reading.value is not None:
        return _NO_LOSS if SIGNALS[signal].kind == "drop" and reading.value < 0 else number(signal, reading.value)
    return "∞" if reading.trials and SIGNALS[signal].kind == "ratio" and reading.low else "–"


def shares_words(before: float, after: float) -> str:
    return f"{before:.0%} before, {after:.0%} now"


def result_words(result: Alert) -> str:
    """A fall from the baseline reads as the two shares, and any other reading as its value."""
    if result.before is None or result.after is None:
        return value_words(result.signal, result.reading)
    return shares_words(result.before, result.after)


def interval_words(signal: str, reading: Reading) -> str:
    """A drop is relative, so on its good side it has no floor, and only its other end says anything."""
    low, high = reading.low, reading.high
    if high is None:
        return "–" if low is None else f"at least {number(signal, low)}"
    if low is None or (SIGNALS[signal].kind == "drop" and low < 0):
        return _NO_LOSS if high < 0 else f"at most {number(signal, high)}"
    return f"{number(signal, low)} to {number(signal, high)}"


def command_note(curl: str) -> str:
    """What to fill in before the command can be run. The body, which comes before `curl`, may hold anything."""
    options = curl.rpartition(" | curl ")[2]
    return " ".join(note for placeholder, note in _PLACEHOLDERS.items() if placeholder in options)
