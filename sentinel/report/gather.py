"""Builds the report of `run` from the engine, and that of `check` from its observations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.alerting.views import Alert, SeriesView
from sentinel.baseline.history import effective_limit
from sentinel.client.model import ModelView
from sentinel.client.results import Result, excerpt
from sentinel.core.observation import OTHER, UNKNOWN, Observation
from sentinel.core.signals import PLACES, SIGNALS
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.lookup import is_learnt, path_named
from sentinel.report.noise_curve import CURVES
from sentinel.report.page.headline import headline
from sentinel.report.page.scope import about
from sentinel.report.view import (
    AnswerResult,
    BaselineResult,
    CalibrationResult,
    ConfidenceBin,
    LaunchVerdict,
    ModelStatus,
    PastAlert,
    Report,
    ServerChange,
    SignalResult,
    Trend,
    UnfinishedTrial,
)
from sentinel.stats.intervals import read

BY_LEVEL = ("context_recall", "arithmetic_accuracy", "procedure_accuracy", *CURVES)
_BROKEN_DOWN = (*BY_LEVEL, "calibration_gap")


@dataclass(frozen=True, slots=True)
class Snapshot:
    """What is known of the probing at one moment."""

    time: float
    upstream: str
    probed: tuple[str, ...]
    models: tuple[ModelView, ...]
    notices: tuple[str, ...]
    tokens_spent: int
    tokens_per_hour: int | None
    unanswered: tuple[str, ...] = ()
    model_states: tuple[ModelStatus, ...] = ()
    edits: tuple[str, ...] = ()
    history: tuple[PastAlert, ...] = ()
    server_changes: tuple[ServerChange, ...] = ()
    trends: tuple[Trend, ...] = ()


def run_report(snapshot: Snapshot, engine: Engine, behind: float = 0.0) -> Report:
    """The engine's clock is `behind` the wall clock by so many seconds."""
    series = engine.series()
    broken_down = {(view.signal, view.model) for view in series if view.signal in _BROKEN_DOWN}
    kept = [seen for signal, model in broken_down for seen in engine.recent(signal, model)]
    signals = tuple(SignalResult(view.signal, view.model, view.slice, view.recent) for view in series)
    results = _marked_stale(_with_advice(engine.alerts(), behind), snapshot.model_states, series)
    report = _report("run", snapshot, engine.rules, results, signals, kept)
    states = tuple(replace(it, state=headline(about(report, it.model)).state) for it in report.model_states)
    return report.model_copy(update={"model_states": states})


def _marked_stale(
    results: Iterable[Alert], states: Sequence[ModelStatus], series: Iterable[SeriesView]
) -> tuple[Alert, ...]:
    """Of a model that is starting, only the series that have had a trial since are current."""
    current = {status.model for status in states if status.sight in ("fresh", "failing", "traffic_only")}
    starting = {status.model for status in states if status.sight == "starting"}
    renewed = {(it.signal, it.model, it.slice) for it in series if it.trials and it.model in starting}
    # A rule that names no model rests on whichever answers.
    current |= {"", UNKNOWN, OTHER} if current or renewed else set()
    return tuple(
        it if it.model in current or (it.signal, it.model, it.slice) in renewed else replace(it, stale=True)
        for it in results
    )


def check_report(
    snapshot: Snapshot,
    rules: Sequence[Rule],
    launch: LaunchVerdict,
    alerts: Iterable[Alert],
    signals: tuple[SignalResult, ...],
    observations: Sequence[Observation],
    results: Iterable[Result],
) -> Report:
    report = _report("check", snapshot, rules, _with_advice(alerts), signals, observations)
    return report.model_copy(update={"launch": launch, "answers": _answers(results)})


def _report(
    mode: Literal["run", "check"],
    snapshot: Snapshot,
    rules: Sequence[Rule],
    results: tuple[Alert, ...],
    signals: tuple[SignalResult, ...],
    observations: Sequence[Observation],
) -> Report:
    models = {model.name: model for model in snapshot.models}
    problems = sorted((name, *key, why) for name, model in models.items() for key, why in model.problems.items())
    return Report(
        mode=mode,
        time=snapshot.time,
        upstream=snapshot.upstream,
        models=snapshot.probed,
        rules=results,
        signals=signals,
        levels=readings(observations, by_level=True),
        calibration=calibration(observations),
        baselines=tuple(level for name in snapshot.probed or models for level in _levels(models[name], rules)),
        problems=tuple(UnfinishedTrial(*problem) for problem in problems),
        notices=snapshot.notices,
        tokens_spent=snapshot.tokens_spent,
        tokens_per_hour=snapshot.tokens_per_hour,
        unanswered=snapshot.unanswered,
        model_states=snapshot.model_states,
        edits=snapshot.edits,
        history=snapshot.history,
        server_changes=snapshot.server_changes,
        trends=snapshot.trends,
    )


def _with_advice(alerts: Iterable[Alert], behind: float = 0.0) -> tuple[Alert, ...]:
    return tuple(replace(it, advice=_advice(it.signal, it.slice), since=it.since + behind) for it in alerts)


def _advice(signal: str, slice_: str) -> str:
    path = path_named(slice_) if signal in ("accuracy_drop", "path_accuracy") else None
    return (path and path.advice) or SIGNALS[signal].advice


def readings(observations: Iterable[Observation], *, by_level: bool = False) -> tuple[SignalResult, ...]:
    groups = defaultdict[tuple[str, str, str, str], list[Observation]](list)
    for seen in observations:
        if not by_level or seen.signal in BY_LEVEL:
            groups[seen.signal, seen.model, seen.slice, seen.level if by_level else ""].append(seen)
    # A pair has all the trials of its position at that level, bursts included, so it takes that row.
    for signal, model, slice_, level in [key for key in groups if by_level and key[2] in PLACES]:
        groups[signal, model, PLACES[slice_][1], level] = groups.pop((signal, model, slice_, level))
    return tuple(
        SignalResult(signal, model, slice_, read(SIGNALS[signal].kind, groups[signal, model, slice_, level]), level)
        for signal, model, slice_, level in sorted(groups, key=_easiest_first)
    )


def _easiest_first(key: tuple[str, str, str, str]) -> tuple[str, str, int, str]:
    signal, model, slice_, level = key
    levels = FAMILIES[SIGNALS[signal].source].levels if level else ()
    order = slice_.zfill(2) if signal in CURVES else slice_
    return signal, model, levels.index(level) if level in levels else len(levels), order


def calibration(observations: Iterable[Observation]) -> tuple[CalibrationResult, ...]:
    pairs = defaultdict[str, list[tuple[float, float]]](list)
    for seen in observations:
        if seen.signal == "calibration_gap" and seen.control is not None:
            pairs[seen.model].append((seen.control, seen.value))
    return tuple(_reliability(model, answers) for model, answers in sorted(pairs.items()))


def _reliability(model: str, answers: list[tuple[float, float]]) -> CalibrationResult:
    tenths = defaultdict[int, list[tuple[float, float]]](list)
    for answer in answers:
        tenths[min(int(answer[0] * 10), 9)].append(answer)
    bins = (
        ConfidenceBin(fmean(sure for sure, _ in held), fmean(right for _, right in held), len(held))
        for _, held in sorted(tenths.items())
    )
    return CalibrationResult(model, fmean((sure - right) ** 2 for sure, right in answers), tuple(bins))


def _levels(model: ModelView, rules: Sequence[Rule]) -> Iterator[BaselineResult]:
    watching = [rule for rule in rules if rule.enabled and rule.signal == "accuracy_drop"]
    for level in model.levels:
        assert model.baseline is not None
        own = [rule for rule in watching if rule.limit is not None and rule.matches(model.name, level.probe)]
        yield BaselineResult(
            model=model.name,
            source="pinned" if model.pinned and not is_learnt(level.probe) else "self-learnt",
            created=model.baseline.created,
            probe=level.probe,
            level=level.level,
            right=level.right,
            trials=level.trials,
            allowance=level.allowance,
            effective_limit=min((effective_limit(level, rule.limit or 0.0) for rule in own), default=None),
        )


def _answers(results: Iterable[Result]) -> tuple[AnswerResult, ...]:
    """Only for `check`, which has no users' text."""
    return tuple(
        AnswerResult(
            probe=call.request.probe,
            level=call.level,
            id=result.task.id if result.task else f"{result.seed:012x}-{index}",
            outcome=call.grade.outcome,
            model=call.request.target.model,
            part=call.question.part,
            expected=call.question.expected.value,
            given=call.grade.given,
            question=excerpt(call.question.prompt.last_user_text),
            reply=excerpt(call.reply_text),
            tokens=call.cost.input + call.cost.output,
        )
        for result in results
        for index, call in enumerate(result.calls)
    )
