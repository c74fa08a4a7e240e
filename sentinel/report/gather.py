"""Builds the view from the engine, or from the observations of one check."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from sentinel.alerting.engine import Engine
from sentinel.alerting.readings import read
from sentinel.alerting.rules import Rule
from sentinel.alerting.verdicts import Judgement
from sentinel.core.observation import Observation
from sentinel.core.signals import SIGNALS
from sentinel.probes.catalogue import FAMILIES
from sentinel.report.view import (
    AnswerResult,
    BaselineResult,
    CalibrationResult,
    ConfidenceBin,
    Problem,
    RuleResult,
    SignalResult,
)
from sentinel.shadow.evidence import excerpt, reply_text
from sentinel.shadow.prober import Prober
from sentinel.shadow.results import Result

BY_LEVEL = ("context_recall", "arithmetic_accuracy", "procedure_accuracy")
BROKEN_DOWN = (*BY_LEVEL, "calibration_gap")


def alert_states(engine: Engine) -> tuple[RuleResult, ...]:
    thresholds = {rule.name: rule.limit for rule in engine.rules}
    return tuple(
        RuleResult(
            rule=alert.rule,
            severity=alert.severity,
            signal=alert.signal,
            model=alert.model,
            slice=alert.slice,
            state=alert.state,
            reading=alert.reading,
            limit=alert.limit,
            threshold=thresholds[alert.rule],
            summary=alert.summary,
            reason=alert.reason,
            advice=SIGNALS[alert.signal].advice,
            since=alert.since,
            examples=alert.examples,
        )
        for alert in engine.alerts()
    )


def verdicts(judgements: Iterable[Judgement]) -> tuple[RuleResult, ...]:
    return tuple(
        RuleResult(
            rule=found.rule.name,
            severity=found.rule.severity,
            signal=found.rule.signal,
            model=found.model,
            slice=found.slice,
            state=found.verdict,
            reading=found.reading,
            limit=found.rule.limit_words,
            threshold=found.rule.limit,
            summary=found.rule.summary or SIGNALS[found.rule.signal].meaning,
            reason=found.reason,
            advice=SIGNALS[found.rule.signal].advice,
            examples=found.examples,
        )
        for found in judgements
    )


def readings(observations: Iterable[Observation], *, by_level: bool = False) -> tuple[SignalResult, ...]:
    groups = defaultdict[tuple[str, str, str, str], list[Observation]](list)
    for seen in observations:
        if not by_level or seen.signal in BY_LEVEL:
            groups[seen.signal, seen.model, seen.slice, seen.level if by_level else ""].append(seen)
    return tuple(
        SignalResult(signal, model, slice_, read(SIGNALS[signal].kind, groups[signal, model, slice_, level]), level)
        for signal, model, slice_, level in sorted(groups, key=_easiest_first)
    )


def _easiest_first(key: tuple[str, str, str, str]) -> tuple[str, str, int, str]:
    signal, model, slice_, level = key
    levels = FAMILIES[SIGNALS[signal].source].levels if level else ()
    return signal, model, levels.index(level) if level in levels else len(levels), slice_


def calibration(observations: Iterable[Observation]) -> tuple[CalibrationResult, ...]:
    pairs = defaultdict[str, list[tuple[float, float]]](list)
    for seen in observations:
        if seen.signal == "calibration_gap" and seen.control is not None:
            pairs[seen.model].append((seen.control, seen.value))
    return tuple(_reliability(model, answers) for model, answers in sorted(pairs.items()))


def _reliability(model: str, answers: list[tuple[float, float]]) -> CalibrationResult:
    sure, right = np.array(answers).T
    tenths = np.minimum((sure * 10).astype(int), 9)
    masks = (tenths == tenth for tenth in np.unique(tenths))
    bins = (ConfidenceBin(float(sure[mask].mean()), float(right[mask].mean()), int(mask.sum())) for mask in masks)
    return CalibrationResult(model, float(np.mean((sure - right) ** 2)), tuple(bins))


def baseline_levels(prober: Prober, rules: Sequence[Rule], models: Iterable[str]) -> tuple[BaselineResult, ...]:
    found = []
    for model in models:
        baseline = prober.baselines.of(model)
        for level in prober.baselines.levels(model):
            assert baseline is not None
            watching = [rule for rule in rules if rule.enabled and rule.signal == "accuracy_drop"]
            limits = [rule.limit for rule in watching if rule.limit is not None and rule.matches(model, level.probe)]
            found.append(
                BaselineResult(
                    model=model,
                    source="pinned" if model in prober.baselines.pinned else "self-learnt",
                    created=baseline.created,
                    probe=level.probe,
                    level=level.level,
                    right=level.right,
                    trials=level.trials,
                    allowance=level.allowance,
                    effective_limit=level.effective_limit(min(limits)) if limits else None,
                )
            )
    return tuple(found)


def problems(prober: Prober) -> tuple[Problem, ...]:
    return tuple(Problem(*key, reason) for key, reason in sorted(prober.problems.items()))


def answers(results: Iterable[Result]) -> tuple[AnswerResult, ...]:
    """Only for `check`, which has no users' text."""
    return tuple(
        AnswerResult(
            probe=call.request.probe,
            level=call.level,
            id=result.plan.task.id if result.plan.task else f"{result.plan.seed:012x}-{index}",
            outcome=call.grade.outcome.value,
            model=call.request.target.model,
            part=call.question.part,
            expected=call.question.expected.value,
            given=call.grade.given,
            question=excerpt(call.question.prompt.last_user_text),
            reply=excerpt(reply_text(call.reply)),
            tokens=call.cost.input + call.cost.output,
        )
        for result in results
        for index, call in enumerate(result.calls)
    )
