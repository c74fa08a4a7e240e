"""What the baselines of all models share: the pinned file, the families and the tasks."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial

from sentinel.baseline import bank
from sentinel.baseline.file import BaselineFile, BaselineLevel, ModelBaseline
from sentinel.baseline.level_search import generator_of
from sentinel.core.globs import names_model
from sentinel.core.observation import ALL
from sentinel.core.settings import Baselining
from sentinel.core.signals import SHAPES
from sentinel.core.task import Task
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.lookup import family_named
from sentinel.probes.trial import Family


class BaselineSet:
    """The pinned file, today's questions, and how a level is learnt."""

    def __init__(self, settings: Baselining, families: Sequence[Family]) -> None:
        self.learn, self.trials = settings.learn, settings.trials
        self.families = {family.name: family for family in families if family.plain and family.baseline_levels}
        self.learns_shapes = any(family.source == SHAPES for family in families)
        self.pinned: dict[str, ModelBaseline] = {}
        """By every name that they stand for, and without the recorded tasks that are no longer asked."""
        self.recorded_tasks: dict[str, list[Task]] = {}
        """By model, the tasks that its pinned bank holds."""
        self.distinct_tasks: dict[str, int] = {}
        self.as_written: dict[str, ModelBaseline] = {}
        self.recorded_as: dict[str, str] = {}
        """For a model that is compared with another's baseline, the other's name, which tasks may go by."""
        self.pinned_at: dict[str, float] = {}
        """When each pinned baseline was made, which tells whether it has been replaced since."""
        self.pinned_levels: dict[str, dict[str, str]] = {}
        """By model and family, a digest of the level, which tells which of them a new file has kept."""
        self.generation = 0
        """Goes up when the tasks change, so that a trial in flight can tell."""
        self.tasks_digest = ""
        """Names the tasks on which there is evidence; empty if that isn't known."""
        self.retired: dict[str, ModelBaseline] = {}
        """The self-learnt baselines of the last few models to be retired, in case they come back."""
        self.accept_command: Callable[[str], str] = lambda model: "sentinel baseline accept"
        """For a model, the command that makes its present server the baseline."""
        self.set_tasks(())

    def family(self, name: str) -> Family:
        """One of `families`, or a shape from the traffic."""
        family = self.families.get(name) or family_named(name)
        assert family is not None
        return family

    def set_tasks(self, tasks: Sequence[Task]) -> bool:
        """Return whether they replace others: evidence on those no longer holds."""
        self.tasks, before = tasks, self.tasks_digest
        self.tasks_for = lru_cache(maxsize=64)(partial(_meant_for, tasks))
        """Takes a model's names."""
        self.generators = {name: generator_of(family, tasks) for name, family in self.families.items()}
        if tasks:
            listed = sorted(repr(task) + task.extras for task in tasks)
            self.tasks_digest = hashlib.sha256(ascii(listed).encode()).hexdigest()[:12]
        self.generation += before != self.tasks_digest
        self._fit_to_tasks()
        return before not in ("", self.tasks_digest)

    def pin(self, file: BaselineFile | None) -> dict[str, set[str]]:
        """Return the models whose baseline this replaces, each with the slices on which evidence still holds."""
        old, self.as_written = self.as_written, file.by_name() if file else {}
        self._fit_to_tasks()
        before, self.pinned_at = self.pinned_at, {name: baseline.created for name, baseline in self.pinned.items()}
        levels, self.pinned_levels = self.pinned_levels, {name: _digests(it) for name, it in self.as_written.items()}
        edited = {name for name, baseline in self.as_written.items() if old.get(name, baseline) != baseline}
        replaced = [n for n in before | self.pinned_at if n in edited or before.get(n) != self.pinned_at.get(n)]
        return {name: _unchanged(levels.get(name, {}), self.pinned_levels.get(name, {})) for name in replaced}

    def _fit_to_tasks(self) -> None:
        """A bank names its tasks one by one, so an edit leaves the others valid."""
        self.pinned, self.recorded_tasks = dict(self.as_written), {}
        for family in (family for family in self.families.values() if family.needs_tasks and self.pinned):
            for name, baseline in self.pinned.items():
                tasks = bank.by_digest(family, self.tasks_for(name, self.recorded_as.get(name, name)))
                self.distinct_tasks[name] = len(tasks)
                for level in baseline.levels:
                    if level.probe == family.name and level.bank and (kept := bank.narrowed(level, tasks)):
                        assert kept.bank is not None
                        self.recorded_tasks[name] = [tasks[entry.digest] for entry, _ in bank.entries(kept.bank)]
                        kept = kept.model_copy(update={"generator": self.generators[family.name]})
                        levels = tuple(kept if each is level else each for each in baseline.levels)
                        self.pinned[name] = baseline.model_copy(update={"levels": levels})

    def difference(self, level: BaselineLevel) -> str:
        """How today's questions differ from the level's. Empty if they don't, or its family isn't asked."""
        family = self.families.get(level.probe)
        if family is None:
            return ""
        if level.generator != self.generators[level.probe]:
            return f"generator {level.generator}, now {self.generators[level.probe]}"
        if not family.has_level(level.level):
            return "there is no such level now"
        if len(level.wordings) not in (0, family.wordings):
            return f"{len(level.wordings)} wordings, now {family.wordings}"
        return ""


def _digests(baseline: ModelBaseline) -> dict[str, str]:
    dated = (level.model_copy(update={"created": level.created or baseline.created}) for level in baseline.levels)
    return {level.probe: hashlib.sha256(level.model_dump_json().encode()).hexdigest()[:12] for level in dated}


def _unchanged(before: Mapping[str, str], now: Mapping[str, str]) -> set[str]:
    """The families whose level is the same, and the pool if most of its levels are."""
    kept = {name for name, digest in before.items() if now.get(name) == digest}
    pooled = before.keys() & FAMILIES.keys()
    return kept | {ALL} if 2 * len(kept & pooled) > len(pooled) else kept


def _meant_for(tasks: Sequence[Task], *names: str) -> Sequence[Task]:
    chosen = {globs for globs in {task.models for task in tasks} if any(names_model(globs, name) for name in names)}
    return [task for task in tasks if task.models in chosen]
