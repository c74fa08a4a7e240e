"""Converts the engine's series and alerts to a JSON document and back, so that evidence survives a restart."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sentinel.alerting.rule_state import RuleState, judged_again
from sentinel.alerting.rules import Rule
from sentinel.alerting.series import EXAMPLES, KEPT, Series
from sentinel.core.observation import Example, Observation, Recorded
from sentinel.core.signals import SIGNALS
from sentinel.stats.peaks import LOADS

VERSION = 1

Tracked = tuple[Series, list[RuleState]]
_Share = Annotated[float, Field(ge=0, le=1)]


class _SavedAlert(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    definition: str
    since: float
    judge: Any


class _SavedSeries(BaseModel):
    """The observations kept are in columns, oldest first. A column that would hold only its default is left out."""

    model_config = ConfigDict(allow_inf_nan=False)

    signal: str
    model: str
    slice: str
    last: float
    values: Annotated[list[Annotated[float, Field(ge=0, le=1e18)]], Field(max_length=KEPT)]
    ages: list[Annotated[int, Field(ge=-(2**62), le=2**62)]]
    """Whole seconds before `last`."""
    controls: list[_Share] = []
    level_names: list[str] = [""]
    levels: list[Annotated[int, Field(ge=0)]] = []
    recorded: list[Recorded | None] = []
    loads: list[Annotated[int, Field(ge=0)]] = []
    examples: Annotated[list[Example], Field(max_length=EXAMPLES)] = []
    alerts: dict[str, _SavedAlert] = {}


class _Saved(BaseModel):
    version: Literal[1]
    series: list[_SavedSeries]


def dump(tracked: Iterable[Tracked], before_proof: Callable[[Example], Example]) -> dict[str, Any]:
    return {
        "version": VERSION,
        "series": [_dump_series(series, alerts, before_proof) for series, alerts in tracked if series.kept],
    }


def _dump_series(series: Series, alerts: list[RuleState], before_proof: Callable[[Example], Example]) -> dict[str, Any]:
    is_firing = any(alert.state == "firing" for alert in alerts)
    series.columns = series.columns or _columns(series)
    return series.columns | {
        "examples": [asdict(example if is_firing else before_proof(example)) for example in series.examples],
        "alerts": {
            alert.rule.name: {"definition": alert.rule.definition, "since": alert.since, "judge": alert.judge.dump()}
            for alert in alerts
        },
    }


def _columns(series: Series) -> dict[str, object]:
    _, _, _, values, controls, times, levels, _, recorded, loads = zip(*series.kept, strict=True)
    last = series.last
    columns = {"signal": series.signal.name, "model": series.model, "slice": series.slice, "last": last}
    columns |= {"values": _short(values), "ages": [round(last - time) for time in times]}
    if series.signal.has_control:
        columns["controls"] = _short(controls)
    if any(levels):
        index = {name: place for place, name in enumerate(dict.fromkeys(levels))}
        columns |= {"level_names": list(index), "levels": [index[level] for level in levels]}
    if any(recorded):
        columns["recorded"] = [it and [it.kind, *_short([it.before, it.expected]), it.era] for it in recorded]
    if max(loads) > LOADS[0]:
        columns["loads"] = list(loads)
    return columns


def _short(numbers: Sequence[float]) -> list[float]:
    """Rounded, to keep the file small."""
    short = {number: int(number) if number == int(number) else round(number, 4) for number in set(numbers)}
    return [short[number] for number in numbers]


def load(document: object, rules: Sequence[Rule], now: float) -> list[Tracked]:
    """Raises ValueError if the document is damaged. Signals that this version lacks are passed over."""
    try:
        saved = _Saved.model_validate(document)
        return [_load_series(series, rules, now) for series in saved.series if series.signal in SIGNALS]
    except ValidationError as error:
        # Its own message quotes the input, and examples may hold users' text.
        first = error.errors()[0]
        raise ValueError(
            f"damaged evidence at {'.'.join(map(str, first['loc'])) or 'the top'}: {first['msg']}"
        ) from None


def _load_series(saved: _SavedSeries, rules: Sequence[Rule], now: float) -> Tracked:
    signal = SIGNALS[saved.signal]
    series = Series(signal, saved.model, saved.slice)
    levels = saved.levels or [0] * len(saved.values)
    controls: Sequence[float | None] = saved.controls if signal.has_control else [None] * len(saved.values)
    recorded = saved.recorded or [None] * len(saved.values)
    loads = saved.loads or [0] * len(saved.values)
    if {len(levels), len(controls), len(recorded), len(loads), len(saved.ages)} != {len(saved.values)}:
        raise ValueError(f"damaged evidence: the columns of {saved.signal} differ in length")
    too_large = signal.kind != "count" and max(saved.values, default=0) > 1
    too_large |= not all(0 <= share <= 1 for it in recorded if it for share in (it.before, it.expected))
    if too_large or max(levels, default=0) >= len(saved.level_names):
        raise ValueError(f"damaged evidence: a trial of {saved.signal} is out of range")
    trials = zip(saved.values, controls, saved.ages, levels, recorded, loads, strict=True)
    for value, control, age, level, known, load in trials:
        time, name = saved.last - age, saved.level_names[level]
        observation = Observation(signal.name, saved.model, saved.slice, value, control, time, name, None, known, load)
        series.keep(observation, value, control or 0.0, time)
    series.examples = tuple(saved.examples)
    matching = [rule for rule in rules if rule.signal == signal.name and rule.matches(saved.model, saved.slice)]
    return series, [_load_alert(saved.alerts.get(rule.name), rule, series, now) for rule in matching]


def _load_alert(saved: _SavedAlert | None, rule: Rule, series: Series, now: float) -> RuleState:
    if saved is None or saved.definition != rule.definition:
        return judged_again(rule, series, now)
    alert = RuleState(rule, series, saved.since)
    alert.judge.restore(saved.judge)
    alert.state = alert.judge.state(now)
    return alert
