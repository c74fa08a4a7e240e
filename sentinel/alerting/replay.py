"""Rules run over a log of observations."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.alerting.views import Alert, Transition
from sentinel.core.observation import Observation
from sentinel.core.signals import PLACES

_TICK = 1.0
"""Seconds between looks at the clock, as in a running sidecar."""

NumberedLines = Iterable[tuple[int, Observation]]


class Moment(NamedTuple):
    line: int
    time: float
    """0 until a line has a time."""


def _with_level_slices(log: NumberedLines) -> Iterator[tuple[int, Observation, list[Observation]]]:
    """Each line, with the observations to weigh for it.

    Sentinel logs a trial of `context_recall` as its pair of length and position, and then each pool that it counts in.
    Older logs and those that users write begin with the position. The length and the pair are then added here, and
    next lines that repeat them are passed over.
    """
    added: list[tuple[object, ...]] = []
    previous = None
    for line, observation in log:
        if observation[:4] in added:
            added.remove(observation[:4])
            yield line, observation, []
            continue
        trials, place = [observation], f"{observation.level}_{observation.slice}"
        if observation.signal == "context_recall" and place in PLACES:
            pair = observation._replace(slice=place)
            if pair[:4] != previous:
                trials += pair, observation._replace(slice=observation.level)
        added, previous = [it[:4] for it in trials[1:]], observation[:4]
        yield line, observation, trials


class RuleReplay:
    """The clock follows the log. It never runs backwards, and stands still on lines that have no time."""

    def __init__(self, rules: Sequence[Rule], *, between_lines: bool = False) -> None:
        """With `between_lines`, a window empties and a silence is noticed when that is due, not at the next line."""
        self.engine: Engine | None = None
        self.first = self.last = Moment(0, 0.0)
        self.now, self.count = 0.0, 0
        self._rules = rules
        self._waits: dict[str, set[float]] = {}
        for rule in rules:
            if between_lines and rule.enabled and (wait := rule.absent_for or rule.span):
                self._waits.setdefault(rule.signal, set()).add(wait)
        self._due: list[int] = []
        self._planned: set[int] = set()

    def play(self, log: NumberedLines) -> Iterator[tuple[int, Transition]]:
        ticked = 0.0
        for line, observation, trials in _with_level_slices(log):
            time = max(self.now, observation.time)
            if self.engine is None:
                self.now = ticked = time
                self.engine, self.first = Engine(self._rules, lambda: self.now), Moment(line, time)
                self._plan(set().union(*self._waits.values()))
            changes: list[Transition] = []
            while self._due and self._due[0] < time:
                self.now = heapq.heappop(self._due)
                self._planned.remove(self.now)
                changes += self.engine.tick()
            self.now, self.last, self.count = time, Moment(line, time), self.count + 1
            if time - ticked >= _TICK:
                changes, ticked = changes + self.engine.tick(), time
            self._plan(self._waits.get(observation.signal, ()))
            for trial in trials:
                changes += self.engine.observe(trial._replace(time=time))
            for change in changes:
                yield line, change

    def _plan(self, waits: Iterable[float]) -> None:
        for wait in waits:
            if self.now and (due := math.ceil(self.now + wait)) not in self._planned:
                self._planned.add(due)
                heapq.heappush(self._due, due)


@dataclass(slots=True)
class Episode:
    """A time for which a rule fired for a model, on any of its slices."""

    first: Alert
    began: Moment
    ended: Moment | None = None
    went_silent: bool = False
    """It ended for lack of data, which is no recovery."""
    slices: dict[str, bool] = field(default_factory=dict)
    """In the order in which they fired, with whether each still does."""


class Account(NamedTuple):
    observations: int
    first: Moment
    last: Moment
    episodes: list[Episode]
    pending: list[str]
    """The rules that never fired, and at the end are over their limit without proof."""
    quiet: list[str]
    """The others that were judged and never fired."""
    unjudged: list[str]
    """Those that had trials, but too few."""
    without_data: list[str]


def recount(rules: Sequence[Rule], log: NumberedLines) -> Account:
    replay = RuleReplay(rules, between_lines=True)
    episodes: list[Episode] = []
    going: dict[tuple[str, str], Episode] = {}
    judged: set[str] = set()
    for line, change in replay.play(log):
        alert, moment = change.alert, Moment(line, change.alert.since)
        key = alert.rule, alert.model
        judged.add(alert.rule)
        if alert.state == "firing":
            if key not in going:
                going[key] = Episode(alert, moment)
                episodes.append(going[key])
            going[key].slices[alert.slice] = True
        elif change.previous == "firing":
            episode = going[key]
            episode.slices[alert.slice] = False
            if not any(episode.slices.values()):
                episode.ended, episode.went_silent = moment, alert.state == "no_data"
                del going[key]
    fired = {episode.first.rule for episode in episodes}
    alerts = replay.engine.alerts() if replay.engine else []
    tried, pending = {it.rule for it in alerts if it.slice}, {it.rule for it in alerts if it.state == "pending"}
    rest = [rule.name for rule in rules if rule.enabled and rule.name not in fired]
    return Account(
        replay.count,
        replay.first,
        replay.last,
        episodes,
        pending=[name for name in rest if name in pending],
        quiet=[name for name in rest if name in judged and name not in pending],
        unjudged=[name for name in rest if name not in judged and name in tried],
        without_data=[name for name in rest if name not in judged and name not in tried],
    )
