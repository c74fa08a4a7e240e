"""The geometry of a model's readings over time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from sentinel.report.page.plots import FRAME
from sentinel.report.view import BY_HAND, Report, TrendPoint
from sentinel.report.wording import span

_WINDOWS = 3600, 86400
_SHORTEST, _LONG_SILENCE = 60, 1200
_MAX_DOTS, _MIN_TRIALS = 40, 20


class Dot(NamedTuple):
    time: float
    x: float
    share: float
    trials: int


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    ticks: tuple[tuple[float, str], ...]
    lines: tuple[tuple[str, int, list[list[Dot]]], ...]
    """Each with its name and style. It breaks where nothing was measured for long."""
    pages: tuple[tuple[float, float], ...]
    """From where to where a critical alert fired."""
    changes: tuple[float, ...]


def draw(report: Report) -> list[Chart]:
    """For the report of one model: all that is kept, after a closer look at the end of it if that is long."""
    points = [point for trend in report.trends for point in trend.tallies if point.time <= report.time]
    windows = [window for window in _WINDOWS if points and report.time - points[0].time > 2 * window]
    parts = [[point for point in points if report.time - point.time <= window] for window in windows]
    return [_chart(report, part) for part in (*parts, points) if part]


def _chart(report: Report, points: Sequence[TrendPoint]) -> Chart:
    length = max(report.time - points[0].time, _SHORTEST)
    start = report.time - length

    def place(time: float) -> float:
        return FRAME.x(min(max((time - start) / length, 0), 1))

    def line(counts: Iterable[tuple[float, float, float]]) -> list[list[Dot]]:
        return [[Dot(at, place(at), share, trials) for at, share, trials in run] for run in _pooled(counts, length)]

    lines = [
        ("right in the baseline", 3, line((it.time, it.before, it.trials) for it in points)),
        ("right on this server", 0, line((it.time, it.right, it.trials) for it in points)),
    ]
    if not any(it.trials for it in points) or any(it.answered < it.asked for it in points):
        lines.append(("probes answered", 2, line((it.time, it.answered, it.asked) for it in points)))
    form = "%H:%M:%S" if length < 600 else "%H:%M" if length <= 86400 else "%b %d %H:%M"
    times = (start + length * share for share in (0, 0.5, 1))
    pages = [(it.fired, it.resolved or report.time) for it in report.history if it.severity == "critical"]
    return Chart(
        f"The last {span(length)}",
        tuple((place(time), datetime.fromtimestamp(time, UTC).strftime(form)) for time in times),
        tuple(it for it in lines if it[2]),
        tuple((place(fired), place(ended)) for fired, ended in pages if ended >= start),
        tuple(place(it.time) for it in report.server_changes if it.time >= start and it.kind not in BY_HAND),
    )


def _pooled(counts: Iterable[tuple[float, float, float]], length: float) -> list[list[tuple[float, float, int]]]:
    """Times, hits and trials, as runs of times, shares and trials. One trial would make a dot at 0% or 100%."""
    runs: list[list[list[tuple[float, float, float]]]] = []
    for count in (it for it in counts if it[2] > 0):
        group = runs[-1][-1] if runs else None
        if group is None or count[0] - group[-1][0] > max(_LONG_SILENCE, length / 10):
            runs.append([[count]])
        elif _trials(group) >= _MIN_TRIALS and count[0] - group[0][0] >= length / _MAX_DOTS:
            runs[-1].append([count])
        else:
            group.append(count)
    for run in runs:
        if run[1:] and _trials(run[-1]) < _MIN_TRIALS / 2:
            run[-2:] = [run[-2] + run[-1]]
    return [[_mean(group) for group in run] for run in runs]


def _trials(group: Iterable[tuple[float, float, float]]) -> float:
    return sum(trials for _, _, trials in group)


def _mean(group: Sequence[tuple[float, float, float]]) -> tuple[float, float, int]:
    total = _trials(group)
    return sum(time * trials for time, _, trials in group) / total, sum(it[1] for it in group) / total, round(total)
