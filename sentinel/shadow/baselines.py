"""The baseline in force for each model: the pinned one, or else one that is learnt here."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel

from sentinel.alerting.baseline import BaselineFile, BaselineLevel, ModelBaseline
from sentinel.core.live import Target
from sentinel.core.observation import Clock
from sentinel.core.settings import Baselining
from sentinel.core.task import Task
from sentinel.probes.trial import Family
from sentinel.shadow.study import Study, generator_of

log = logging.getLogger(__name__)

_RETRY, _RETRY_EMPTY = 7 * 86400.0, 6 * 3600.0


class _Saved(BaseModel):
    learnt: list[ModelBaseline]
    pinned: dict[str, float]
    """When each pinned baseline was made, which tells whether it has been replaced since."""


class Baselines:
    def __init__(
        self,
        settings: Baselining,
        families: Sequence[Family],
        clock: Clock,
        *,
        capped: bool = True,
        by_wording: bool = False,
    ) -> None:
        """Unless `capped`, a costly level gets all its trials too. With `by_wording`, so does each cheap wording."""
        self.pinned: dict[str, ModelBaseline] = {}
        self.learnt: dict[str, ModelBaseline] = {}
        self._settings, self._clock = settings, clock
        self._new_study = partial(Study, trials=settings.trials, capped=capped, by_wording=by_wording)
        self._families = {family.name: family for family in families if family.plain and family.baseline_levels}
        self._generators: dict[str, str] = {}
        self._studies: dict[tuple[str, str], Study] = {}
        self._pinned_before: dict[str, float] = {}
        self._idle_since: dict[str, float] = {}
        self.set_tasks(())

    def set_tasks(self, tasks: Sequence[Task]) -> None:
        self._generators = {name: generator_of(family, tasks) for name, family in self._families.items()}
        self._studies = {key: study for key, study in self._studies.items() if key[1] != "tasks"}

    def pin(self, file: BaselineFile | None) -> list[str]:
        """Return the models whose baseline this replaces: evidence against the old one no longer holds."""
        self.pinned = {baseline.model: baseline for baseline in file.models} if file else {}
        before, self._pinned_before = self._pinned_before, {name: base.created for name, base in self.pinned.items()}
        return [name for name in before | self._pinned_before if before.get(name) != self._pinned_before.get(name)]

    def of(self, model: str) -> ModelBaseline | None:
        return self.pinned.get(model) or self.learnt.get(model)

    def levels(self, model: str) -> list[BaselineLevel]:
        """Those that today's questions can be compared with."""
        baseline = self.of(model)
        return [level for level in baseline.levels if self._comparable(level)] if baseline else []

    def study(self, target: Target) -> Study | None:
        """What to learn next for a model with no pinned baseline. Long prompts cost most, so they come last."""
        model = target.model
        if model in self.pinned or not self._settings.learn:
            return None
        self._retry(model)
        have = {level.probe for level in self.levels(model)}
        for name in sorted((name for name in self._families if name not in have), key=lambda name: name == "context"):
            if (model, name) not in self._studies:
                self._studies[model, name] = self._new_study(self._families[name], self._generators[name])
            if not self._studies[model, name].done:
                self.learnt.setdefault(model, ModelBaseline.begin(target, self._clock()))
                return self._studies[model, name]
        self._idle_since.setdefault(model, self._clock())
        return None

    def _retry(self, model: str) -> None:
        """Study again the families that got no level: the endpoint or the traffic's settings may have changed."""
        empty = not self.levels(model)
        if self._clock() - self._idle_since.get(model, math.inf) > (_RETRY_EMPTY if empty else _RETRY):
            del self._idle_since[model]
            self._studies = {key: study for key, study in self._studies.items() if key[0] != model}
            if empty:
                self.learnt.pop(model, None)

    def keep(self, model: str, level: BaselineLevel) -> None:
        baseline = self.learnt[model]
        if level not in baseline.levels:
            others = [kept for kept in baseline.levels if kept.probe != level.probe]
            self.learnt[model] = baseline.model_copy(update={"levels": (*others, level)})
            log.info(
                "baseline for %s: %s %s, %d of %d right", model, level.probe, level.level, level.right, level.trials
            )

    def mismatches(self, models: Iterable[str]) -> list[str]:
        """What in the pinned file can't be compared with these models."""
        found = []
        for model in models:
            if self.pinned and model not in self.pinned:
                names = ", ".join(map(repr, self.pinned))
                found.append(f"The pinned baseline is for {names}, so model {model!r} is not compared with it.")
            found += [
                f"The pinned baseline's {level.probe} level {level.level} was measured on other questions "
                f"({self._difference(level)}) and is not compared. Save a new baseline."
                for level in (self.pinned[model].levels if model in self.pinned else ())
                if level.probe in self._families and not self._comparable(level)
            ]
        return found

    def outdated(self, models: Iterable[str]) -> list[str]:
        """The self-learnt levels that can no longer be compared."""
        return [
            f"The self-learnt {level.probe} level for {model!r} was measured on other questions "
            f"({self._difference(level)}) and is not compared."
            for model in models
            if model in self.learnt and model not in self.pinned
            for level in self.learnt[model].levels
            if level.probe in self._families and not self._comparable(level)
        ]

    def unwatched(self, models: Iterable[str]) -> int:
        """How many of these models the pinned file fails to cover, with no self-learnt baseline to fall back on."""
        return sum(
            bool(self.mismatches([model])) for model in models if model in self.pinned or not self._settings.learn
        )

    def gaps(self) -> list[str]:
        """The families that were studied and have no level."""
        return [
            f"The baseline for {model!r} has no {name} level: {study.why_not}."
            for (model, name), study in self._studies.items()
            if study.done and study.learnt is None
        ]

    def dump(self) -> dict[str, Any]:
        learnt = [baseline for baseline in self.learnt.values() if baseline.levels]
        return _Saved(learnt=learnt, pinned=self._pinned_before).model_dump(mode="json")

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Call it before `pin`."""
        state = _Saved.model_validate(saved)
        self.learnt = {baseline.model: baseline for baseline in state.learnt}
        self._pinned_before = state.pinned

    def _difference(self, level: BaselineLevel) -> str:
        family, generator = self._families[level.probe], self._generators[level.probe]
        if level.generator != generator:
            return f"generator {level.generator}, now {generator}"
        if level.level not in family.levels:
            return "there is no such level now"
        if len(level.wordings) not in (0, family.wordings):
            return f"{len(level.wordings)} wordings, now {family.wordings}"
        return ""

    def _comparable(self, level: BaselineLevel) -> bool:
        return level.probe in self._families and not self._difference(level)
