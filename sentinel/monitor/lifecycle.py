"""When a server counts as new, so that the bank is asked once more, and what a page or its end sets off."""

import math
from collections.abc import Callable, Sequence
from random import Random

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.alerting.views import NO_CAUSE, LikelyCause, Transition
from sentinel.baseline import bank
from sentinel.baseline.bank_pass import BankPass
from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.change import suspects
from sentinel.baseline.file import BaselineLevel
from sentinel.client.model import Epoch, Model
from sentinel.core.observation import ALL, Clock
from sentinel.core.settings import Settings
from sentinel.monitor.scheduler import COSTLY

_POOL = "accuracy_drop", ALL
_ALARM = 0.9
"""The lead at which a page is near."""
_FIRM, _FIRM_IF_COSTLY = 300, 150
"""The trials to which a thin level is firmed up."""


class Paging:
    def __init__(
        self,
        settings: Settings,
        baselines: BaselineSet,
        engine: Engine,
        clock: Clock,
        on_transitions: Callable[[Sequence[Transition]], None],
    ) -> None:
        self._baselines, self._engine, self._clock = baselines, engine, clock
        self._on_transitions, self._rng = on_transitions, Random(settings.probes.seed)
        self._paths = {name: family.path for name, family in baselines.families.items() if family.path}

    def review(self, model: Model) -> None:
        """Before each choice of a trial: begin an era if one is due, and act on what the last trials showed."""
        levels = model.reference.levels()
        slices = ALL, *(level.probe for level in levels)
        rules = [
            it for it in self._engine.rules if it.uses_recording and any(it.matches(model.name, s) for s in slices)
        ]
        if not (rules and any(level.bank for level in levels)):
            model.era = None
            return
        has_recovered = model.era is not None and self._end_recovered(model, model.era.fallen)
        is_cached = bool(model.cache.sign(self._clock()))
        has_lost_cache = model.era is not None and model.era.bank.status == "cached" and not is_cached
        if model.era is None or model.era.generation != self._baselines.generation or has_recovered or has_lost_cache:
            model.era = self._begin(model, rules, has_recovered=has_recovered)
        era = model.era
        was_fallen, era.fallen = era.fallen, self._engine.fallen(model.name)
        self._hurry_traces(model, era, has_paged=bool(era.fallen and not was_fallen))
        if is_cached:
            era.bank.status = "cached"
        elif era.fallen and (era.bank.status != "running" or self._engine.urgent(model.name) & _series(era.fallen)):
            era.bank.status = "worse"
        cause = self._cause(model, era)
        traced = cause if model.watched.change else NO_CAUSE
        self._engine.causes[model.name] = {ALL: cause} | {
            name: traced._replace(likely=f"{path.advice} {traced.likely}".strip()) for name, path in self._paths.items()
        }

    def server_replaced(self, model: Model, *, is_rolled_back: bool) -> None:
        model.era = None
        if is_rolled_back:
            self._on_transitions(self._engine.resolve(model.name, "the server replies as it did before the change"))

    def leads(self, model: Model) -> dict[tuple[str, str], float]:
        """The engine's, less the pool's if one family explains it, and a path's if a simpler path does."""
        leads = self._engine.leads(model.name)
        pooled = (arm.family.name for arm in model.agenda.levels if arm.family)
        own = (leads.get(("accuracy_drop", name), 0.0) for name in pooled)
        if model.era and 2 * max(own, default=0.0) > leads.get(_POOL, 0.0):
            leads[_POOL] = 0.0
        for name, path in self._paths.items():
            if (lead := leads.get(key := ("accuracy_drop", name))) and not model.has_fallen(name):
                simpler = (1.0 if model.has_fallen(it) else leads.get(("accuracy_drop", it), 0.0) for it in path.bases)
                leads[key] = 0.0 if 2 * max(simpler, default=0.0) > lead else lead
        return leads

    def thinnest(self, model: Model) -> BaselineLevel | None:
        """The level whose accuracy is least surely known, if one needs more trials. Costly ones come last."""
        if model.era is None or model.era.fallen:
            return None
        known, families = model.reference.history.known, self._baselines.families
        levels = [
            it for it in model.reference.levels() if it.bank and not (it.is_path or families[it.probe].needs_tasks)
        ]
        thin = [it for it in levels if known(it) < (_FIRM_IF_COSTLY if it.cost > COSTLY else _FIRM)]
        thin = [it for it in thin if (it.probe, it.level) not in model.problems]
        return min(thin, key=lambda level: (level.cost > COSTLY, known(level)), default=None)

    def recheck(self, model: Model) -> set[tuple[str, str]]:
        """The urgent series that are worth rechecking: of the fallen, only those that speak for the rest."""
        urgent = self._engine.urgent(model.name)
        fallen = urgent & _series(model.era.fallen if model.era else ())
        paths = {slice_ for _, slice_ in fallen if slice_ in self._paths}
        urgent -= {("accuracy_drop", name) for name in paths if paths.intersection(self._paths[name].bases)}
        if not (fallen := {key for key in fallen if key[1] not in paths}):
            return urgent
        leads, levels = self._engine.leads(model.name, "accuracy_drop"), model.reference.levels()
        own = [level for level in levels if ("accuracy_drop", level.probe) in fallen]
        # If only the pool has fallen, a sound family would resolve its alert.
        worst = max(levels, key=lambda level: (not level.is_path, leads.get(("accuracy_drop", level.probe), 0.0)))
        model.agenda.witness = min(own, key=lambda level: level.cost, default=worst).probe
        return urgent - fallen | {("accuracy_drop", model.agenda.witness) if own else _POOL}

    def _hurry_traces(self, model: Model, era: Epoch, *, has_paged: bool) -> None:
        """Just before a page, so that it can name the cause, and just after, since a collapse gives no warning."""
        watched, leads = model.watched, self._engine.leads(model.name, "accuracy_drop")
        strong = {slice_ for (_, slice_), lead in leads.items() if lead > _ALARM}
        is_new = bool(strong - era.alarms) and not era.fallen and era.bank.status != "running"
        if (is_new or has_paged) and watched.short_due < math.inf:
            watched.short_due = 0.0
            families = self._baselines.families
            if watched.by_long or any(families[name].needs_long_prompts for name in strong & families.keys()):
                watched.long_due = 0.0
        era.alarms = strong | {it for it in era.alarms if leads.get(("accuracy_drop", it), 0.0) > 0}

    def _begin(self, model: Model, rules: Sequence[Rule], *, has_recovered: bool) -> Epoch:
        baselines, named = self._baselines, dict[str, bank.Item]()
        for level in model.reference.levels():
            named |= bank.named(level, baselines.families[level.probe], baselines.tasks) if level.bank else {}
        first = suspects(baselines.families.values(), model.watched.change)
        questions = BankPass(model.name, list(named.values()), rules, self._rng, first)
        if has_recovered and not model.watched.change:
            questions.status = "recovered"
        model.reference.history.forget_bank()
        return Epoch(self._clock(), baselines.generation, questions, list(named), is_repeat=has_recovered)

    def _end_recovered(self, model: Model, before: Sequence[tuple[str, str]]) -> bool:
        """Every alert would take hours to resolve by itself. If one is still due, it is soon proven again.

        Returns whether the last has ended.
        """
        now = self._engine.fallen(model.name) if before else []
        ended = [(rule, slice_) for rule, slice_ in before if (rule, slice_) not in now]
        for rule, slice_ in ended:
            alike = {it for it in now if it[0] == rule and self._speaks_for(slice_, it[1])}
            self._on_transitions(self._engine.resolve(model.name, f"fresh {slice_} questions show a recovery", alike))
        return bool(ended) and not self._engine.fallen(model.name)

    def _speaks_for(self, mended: str, other: str) -> bool:
        """A family does for all families, but a path only for those that share its faults."""
        if other in self._paths:
            return mended in self._paths[other].bases
        return mended != ALL and mended not in self._paths

    def _cause(self, model: Model, era: Epoch) -> LikelyCause:
        watched = model.watched
        if change := watched.change:
            return LikelyCause(change.cause, change.likely, change.seen)
        if model.cache.sign(self._clock()):
            return LikelyCause(likely="A cache answers the traces, so they can't show the cause.")
        if old := watched.cleared:
            return LikelyCause(
                old.cause, f"The server had changed earlier, and seemed no worse then. {old.likely}", old.seen
            )
        # Only a check that follows the page can clear the server: any earlier one may be older than the fault.
        if watched.is_known and not (era.fallen and watched.short_due):
            return LikelyCause(likely="The cause is not known yet: no change of the server has been seen so far.")
        if watched.is_known:
            hint = "Its traces have not changed, so look for a fault that spares short prompts; the examples show it."
            return LikelyCause(likely=hint)
        return NO_CAUSE


def _series(fallen: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
    return {("accuracy_drop", slice_) for _, slice_ in fallen}
