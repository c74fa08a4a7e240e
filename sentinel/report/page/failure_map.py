"""The 3×3 map: the kind of reasoning against the nature of the failure."""

from collections import defaultdict
from dataclasses import dataclass
from typing import get_args

from sentinel.alerting.views import Alert
from sentinel.core.signals import SIGNALS, Cell, Nature, Reasoning
from sentinel.report.page.poor import is_poor
from sentinel.report.page.standing import TONES, Tone, is_alerting, tone, word, worst_first
from sentinel.report.page.standing import unruled as without_rule
from sentinel.report.view import Report
from sentinel.report.wording import plural, value_words
from sentinel.stats.intervals import Reading


@dataclass(frozen=True, slots=True)
class MapEntry:
    signal: str
    tone: Tone
    word: str
    rule: str = ""


FailureMap = dict[Reasoning, dict[Nature, list[MapEntry]]]
"""Each cell lists its measured signals, worst first."""


def draw(report: Report, model: str) -> FailureMap:
    cells = defaultdict[Cell | None, list[MapEntry]](list)
    for entry in sorted(_entries(report, model), key=lambda entry: TONES.index(entry.tone)):
        cells[SIGNALS[entry.signal].cell].append(entry)
    return {row: {column: cells[Cell(row, column)] for column in get_args(Nature)} for row in get_args(Reasoning)}


def has_entries(drawn: FailureMap) -> bool:
    return any(entries for row in drawn.values() for entries in row.values())


def _entries(report: Report, model: str) -> list[MapEntry]:
    ruled: dict[str, Alert] = {}
    for result in sorted((result for result in report.rules if result.model == model), key=worst_first):
        # Short prompts say nothing good about the model, and nor does a rule that only waits for silence.
        if is_alerting(result) or (SIGNALS[result.signal].kind != "count" and result.threshold is not None):
            ruled.setdefault(result.signal, result)
    uncovered = [found for found in without_rule(report) if found.model == model]
    poor = {found.signal for found in uncovered if is_poor(found)}
    unruled = defaultdict[str, list[Reading]](list)
    for found in uncovered:
        wanted = found.signal in poor or (found.signal not in ruled and SIGNALS[found.signal].kind != "count")
        if wanted and found.reading.value is not None:
            unruled[found.signal].append(found.reading)
    return [
        *(MapEntry(name, tone(r), word(r), r.rule) for name, r in ruled.items() if r.state != "no_data"),
        *(
            MapEntry(name, "poor" if name in poor else "silent", f"{_worst_words(name, readings)}, no rule")
            for name, readings in sorted(unruled.items())
        ),
    ]


def _worst_words(signal: str, readings: list[Reading]) -> str:
    """Nothing judges these readings, so the reader needs the number, and how little it may rest on."""
    values = {reading.value or 0.0: reading for reading in readings}
    worst = values[{"low": min(values), "high": max(values), "either": max(values, key=abs)}[SIGNALS[signal].worse]]
    return f"{value_words(signal, worst)} of {plural(worst.trials, 'trial')}{' at worst' * (len(readings) > 1)}"
