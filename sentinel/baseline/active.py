"""The baseline in force for a model: the pinned one, or else one that is learnt here."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from random import Random

from sentinel.baseline.bank import Item, entries, new_items, recorded_items
from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.file import BaselineLevel, Fingerprints, ModelBaseline, is_all_but_never_missed
from sentinel.baseline.history import History
from sentinel.baseline.level_search import LevelSearch, in_order
from sentinel.baseline.limit_search import refined
from sentinel.baseline.wordings import Wordings
from sentinel.core.limit import Limit
from sentinel.core.live import Target
from sentinel.core.task import Task
from sentinel.probes import grading
from sentinel.probes.axes import BY_FAMILY, Axis
from sentinel.probes.lookup import is_learnt
from sentinel.probes.paths import codes
from sentinel.probes.trial import Family

log = logging.getLogger(__name__)

_RETRY, _RETRY_EMPTY, _RETRY_REFUSED = 7 * 86400.0, 6 * 3600.0, 3600.0
_MAX_RETIRED = 4


class ActiveBaseline:
    """What one model is compared with."""

    def __init__(self, model: str, baselines: BaselineSet) -> None:
        self.model, self._baselines = model, baselines
        self.learnt = baselines.retired.pop(model, None)
        self.shapes: tuple[BaselineLevel, ...] = ()
        """Those from the traffic that have joined the baseline in force."""
        self.own_limits: dict[str, Limit] = {}
        """By axis, those that were found on this server and are not the baseline's."""
        self.awaited: Axis | None = None
        """The axis whose limit must be found before the next level can be learnt."""
        self.wordings, self.history = Wordings(), History()
        self.asked: set[str] = set()
        """The digests of the questions that went into the self-learnt banks."""
        self._searches: dict[str, LevelSearch] = {}
        self._idle_since = math.inf
        self._levels: list[BaselineLevel] = []
        self._by_name, self._shaped = dict[str, BaselineLevel](), list[BaselineLevel]()
        self._levels_of: tuple[ModelBaseline | None, object, int] = None, (), -1

    @property
    def pinned(self) -> ModelBaseline | None:
        return self._baselines.pinned.get(self.model)

    @property
    def baseline(self) -> ModelBaseline | None:
        return self.pinned or self.learnt

    @property
    def fingerprints(self) -> Fingerprints | None:
        return self.baseline.fingerprints if self.baseline else None

    @property
    def tasks(self) -> Sequence[Task]:
        """Those that the baseline was measured on."""
        return self._baselines.recorded_tasks.get(self.model) or self._baselines.tasks_for(
            self.model, self._baselines.recorded_as.get(self.model, self.model)
        )

    @property
    def accept_command(self) -> str:
        return self._baselines.accept_command(self.model)

    @property
    def is_learning(self) -> bool:
        return (
            self._baselines.learn
            and not self.pinned
            and bool(self._baselines.families)
            and self._idle_since == math.inf
        )

    def levels(self) -> list[BaselineLevel]:
        """Those that today's questions can be compared with. It is the same list for as long as they stay the same."""
        baseline, baselines = self.baseline, self._baselines
        old, shapes, generation = self._levels_of
        if old is not baseline or shapes is not self.shapes or generation != baselines.generation:
            asked = (it for it in (baseline.levels if baseline else ()) if it.probe in baselines.families)
            self._levels = [level for level in asked if not baselines.difference(level)]
            if self._levels and baselines.learns_shapes:
                self._levels += (it for it in self.shapes if it.generator == str(it.family.version))
            self._by_name = {level.probe: level for level in self._levels}
            self._shaped = [level for level in self._levels if level.family.is_shaped]
            self._levels_of = baseline, self.shapes, baselines.generation
        return self._levels

    def level(self, family: str) -> BaselineLevel | None:
        self.levels()
        return self._by_name.get(family)

    @property
    def recorded_limits(self) -> Mapping[str, Limit]:
        return self.baseline.limits if self.baseline else {}

    def limits(self) -> dict[str, Limit]:
        return {**self.recorded_limits, **self.own_limits}

    def keep_limit(self, axis: Axis, limit: Limit, *, is_baselines: bool) -> None:
        """`is_baselines` is false for a server that has changed since its baseline."""
        if self.learnt and not self.pinned and is_baselines:
            self.learnt = self.learnt.model_copy(update={"limits": self.learnt.limits | {axis.name: limit}})
        else:
            self.own_limits[axis.name] = limit
        self.awaited = None if self.awaited is axis else self.awaited
        log.info("limit of %s: %s", self.model, axis.words(limit))

    def routine_levels(self, family: Family) -> tuple[str, ...]:
        """Those that suit the model: up to its limit, or none harder than a baseline found that it can do."""
        axis, level, order = BY_FAMILY.get(family.name), self.level(family.name), family.levels.index
        own = [*axis.routine_levels(self.limits().get(axis.name))] if axis else []
        too_hard = order(own[-1]) + 1 if own else len(family.levels)
        if level and not family.path and level.level in family.baseline_levels[:-1]:
            own.append(level.level)
            too_hard = order(family.baseline_levels[family.baseline_levels.index(level.level) + 1])
        return tuple(dict.fromkeys([*(it for it in family.default_levels if order(it) < too_hard), *own]))

    def sure_codes(self) -> BaselineLevel | None:
        """The level of codes to copy, if the model missed so few that a spoilt one is the server's doing."""
        level = self.level(codes.PATH)
        return level if level and is_all_but_never_missed(level.right, level.trials) else None

    def shaped_levels(self) -> list[BaselineLevel]:
        self.levels()
        return self._shaped

    def families(self) -> list[Family]:
        """Those that are enabled and can have a level, and the learnt shapes."""
        return [*self._baselines.families.values(), *(level.family for level in self.shapes)]

    def items(self, rng: Random, *, are_new: bool = False) -> list[Item]:
        """The questions of a comparison: the recorded ones, unless they `are_new` or none were recorded.

        A pinned level that can't be compared gives one question that can't be asked, so that it holds up a pass.
        """
        items, families = list[Item](), self._baselines.families
        for level in self.levels():
            asked = level, self._baselines.family(level.probe), self.tasks
            items += recorded_items(*asked) if level.bank and not are_new else new_items(*asked, rng)
        outdated = self.outdated() if self.pinned else ()
        return items + [Item(families[name], "", 0, None, 1, 0, was_right=True) for name in outdated]

    def outdated(self) -> list[str]:
        """The families whose level was measured on other questions than today's."""
        return [
            level.probe
            for level in (self.baseline.levels if self.baseline else ())
            if self._baselines.difference(level)
        ]

    def forget_pinned(self) -> None:
        """Drop what was measured against a pinned baseline that has been replaced."""
        self.wordings, self.history, self.shapes, self.own_limits = Wordings(), History(), (), {}

    def retire(self) -> None:
        """Set the self-learnt baseline aside, or a model that came back broken would learn its fault as normal."""
        retired = self._baselines.retired
        if self.learnt and self.learnt.levels:
            retired[self.model] = self.learnt
        if len(retired) > _MAX_RETIRED:
            del retired[next(iter(retired))]

    def search(self, target: Callable[[], Target], now: float) -> LevelSearch | None:
        """What to learn next, unless a baseline is pinned. The target's path is stored."""
        baselines, self.awaited = self._baselines, None
        if self.pinned or not baselines.learn:
            return None
        self._retry(now)
        have = {level.probe for level in self.levels()}
        for family in in_order(baselines.families.values()):
            if family.name in have:
                continue
            search, generator = self._searches.get(family.name), baselines.generators[family.name]
            if search is None or search.generator != generator:
                others, limits, axis = [*self._searches.values()], self.limits(), BY_FAMILY.get(family.name)
                if axis and axis.most_routine and axis.name not in limits:
                    self.learnt, self.awaited = self.learnt or ModelBaseline.begin(target(), time.time()), axis
                    return None
                search = LevelSearch(family, generator, baselines.trials, others=others, limits=limits)
                self._searches[family.name] = search
            if not search.done:
                self.learnt = self.learnt or ModelBaseline.begin(target(), time.time())
                return search
        self._idle_since = min(self._idle_since, now)
        return None

    def _retry(self, now: float) -> None:
        """Search again the families that got no level: the endpoint or the traffic's settings may have changed."""
        empty, idle = not self.levels(), now - self._idle_since
        is_long = idle > (_RETRY_EMPTY if empty else _RETRY)
        due = [name for name, search in self._searches.items() if is_long or (search.refused and idle > _RETRY_REFUSED)]
        if due or is_long:
            self._idle_since = math.inf
            self._searches = {name: search for name, search in self._searches.items() if name not in due}
            if empty:
                self.learnt = None

    @property
    def wants_fingerprints(self) -> bool:
        learnt = self.learnt if self._baselines.learn and not self.pinned else None
        return bool(learnt and not learnt.fingerprints)

    def keep_fingerprints(self, fingerprints: Fingerprints | None, server: dict[str, str]) -> None:
        if self.learnt:
            self.learnt = self.learnt.model_copy(update={"fingerprints": fingerprints, "server": server})

    def keep(self, level: BaselineLevel) -> None:
        if is_learnt(level.probe):
            self.shapes = (*(kept for kept in self.shapes if kept.probe != level.probe), level)
        elif self.learnt and level not in self.learnt.levels:
            others = [kept for kept in self.learnt.levels if kept.probe != level.probe]
            limits = refined(self.learnt.limits, [level])
            self.learnt = self.learnt.model_copy(update={"levels": (*others, level), "limits": limits})
        else:
            return
        counts = level.right, level.trials
        name = level.probe if is_learnt(level.probe) else f"{level.probe} {level.level}"
        log.info("baseline for %s: %s, %d of %d right", self.model, name, *counts)

    def mismatches(self) -> list[str]:
        """What in the pinned file can't be compared with this model."""
        if self._baselines.pinned and not self.pinned:
            names = ", ".join(map(repr, self._baselines.pinned))
            how = f"If it is one of them renamed, run: {self.accept_command}"
            return [f"The pinned baseline is for {names}, so model {self.model!r} is not compared with it. {how}"]
        return [
            f"The pinned baseline's {level.probe} level {level.level} was measured on other questions "
            f"({difference}) and is not compared. Record it again with: {self.accept_command}"
            for level in (self.pinned.levels if self.pinned else ())
            if (difference := self._baselines.difference(level))
        ]

    def notices(self) -> list[str]:
        """The mismatches and caveats, and the self-learnt levels that can no longer be compared."""
        return (
            self.mismatches()
            + self.caveats()
            + [
                f"The self-learnt {level.probe} level for {self.model!r} was measured on other questions "
                f"({difference}) and is not compared."
                for level in (self.learnt.levels if self.learnt and not self.pinned else ())
                if (difference := self._baselines.difference(level))
            ]
        )

    def caveats(self) -> list[str]:
        """What makes a comparison with the pinned file less than whole."""
        baselines, pinned, found = self._baselines, self.pinned, []
        if pinned and pinned.grader not in (None, grading.VERSION):
            versions = f"version {pinned.grader} of the grader, and this is {grading.VERSION}"
            found.append(f"The baseline for {self.model!r} was marked by {versions}. Record it again.")
        given = baselines.distinct_tasks.get(self.model, 0)
        if unrecorded := given - len(self.tasks) if self.model in baselines.recorded_tasks else 0:
            found.append(
                f"The baseline for {self.model!r} lacks {unrecorded:,} of the {given:,} tasks; the rest are compared."
            )
        written = baselines.as_written.get(self.model)
        own = [name for name, family in baselines.families.items() if family.needs_tasks]
        for level in (it for it in (written.levels if written else ()) if self.model in baselines.recorded_tasks):
            held = len(entries(level.bank)) if level.bank and level.probe in own else 0
            if (gone := held - len(self.tasks)) > 0:
                found.append(
                    f"{gone:,} of the baseline's {held:,} {level.probe} questions are no longer among the tasks, "
                    "and are left out."
                )
        return found + (self._path_caveats(pinned) if pinned else [])

    def _path_caveats(self, pinned: ModelBaseline) -> list[str]:
        asked, found = [name for name, family in self._baselines.families.items() if family.path], []
        recorded = [level.probe for level in pinned.levels if level.is_path]
        if lacking := [name for name in asked if name not in recorded and name not in pinned.left_out]:
            found.append(
                f"The baseline for {self.model!r} lacks these shapes, so they can't page or fail a comparison: "
                f"{', '.join(lacking)}. Record it again."
            )
        if asked and (unasked := [name for name in recorded if name not in asked]):
            found.append(
                f"The baseline for {self.model!r} has shapes that are not asked: {', '.join(unasked)}. "
                "See --probes, probes.enabled and probes.temperatures."
            )
        return found

    def is_uncovered(self) -> bool:
        """Whether the pinned file fails this model, with no self-learnt baseline to fall back on."""
        return bool(self.mismatches()) and (self.pinned is not None or not self._baselines.learn)

    def gaps(self) -> list[str]:
        """The families that were studied and have no level."""
        return [
            f"The baseline for {self.model!r} has no {name} level: {search.why_not}."
            for name, search in self._searches.items()
            if search.done and search.learnt is None
        ]
