"""Is it worse? While Sentinel runs: the bank once for each new server, and fresh questions ever after."""

import math
from collections.abc import Callable, Sequence
from random import Random

from sentinel.alerting.engine import Engine
from sentinel.alerting.views import Transition
from sentinel.baseline import bank
from sentinel.baseline.bank_pass import BankPass
from sentinel.baseline.change import suspects
from sentinel.baseline.file import BaselineLevel
from sentinel.baseline.history import floor
from sentinel.baseline.terms import Terms
from sentinel.core.observation import ALL, Clock, Recorded
from sentinel.core.settings import Settings
from sentinel.shadow.models import Era, Model
from sentinel.shadow.results import Result
from sentinel.shadow.schedule import COSTLY
from sentinel.shadow.trial import Trials

_POOL = "accuracy_drop", ALL
_ALARM = 0.9
_FIRM, _FIRM_IF_COSTLY = 300, 150
"""The trials to which a thin level is firmed up."""
_AUDIT_SHARE = 0.05
"""Of an hour's budget: what may go on repeats during a page, to see whether a cache answers them."""


class Paging:
    def __init__(
        self,
        settings: Settings,
        terms: Terms,
        trials: Trials,
        engine: Engine,
        clock: Clock,
        on_transitions: Callable[[Sequence[Transition]], None],
    ) -> None:
        self._terms, self._trials, self._engine, self._clock = terms, trials, engine, clock
        self._on_transitions = on_transitions
        self._rng, self._audit_tokens = Random(settings.probes.seed), _AUDIT_SHARE * settings.tokens_per_hour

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
        if model.era is None or model.era.edition != self._terms.edition or has_recovered:
            named = [pair for level in levels if level.bank for pair in self._named(level)]
            first = suspects(self._terms.families.values(), model.watched.change)
            questions = BankPass(model.name, [item for _, item in named], rules, self._rng, first)
            digests = [digest for digest, _ in named]
            model.era = Era(self._clock(), self._terms.edition, questions, digests, is_repeat=has_recovered)
            model.reference.history.forget_bank()
            if has_recovered and not model.watched.change:
                questions.status = "recovered"
        era = model.era
        was_fallen, era.fallen = era.fallen, self._engine.fallen(model.name)
        self._hurry_traces(model, era, has_paged=bool(era.fallen and not was_fallen))
        if model.cache.sign(self._clock()):
            era.bank.status = "cached"
        elif era.fallen and (era.bank.status != "running" or self._engine.urgent(model.name) & _series(era.fallen)):
            era.bank.status = "worse"
        model.watched.is_no_worse = era.bank.status == "no_worse"
        self._engine.causes[model.name] = self._cause(model)

    def server_replaced(self, model: Model, *, is_rolled_back: bool) -> None:
        model.era, model.watched.is_no_worse = None, False
        if is_rolled_back:
            self._on_transitions(self._engine.acquit(model.name, "the server replies as it did before the change"))

    def leads(self, model: Model) -> dict[tuple[str, str], float]:
        """The engine's, less the pool's if one family explains it: following that would ask the sound ones too."""
        leads = self._engine.leads(model.name)
        own = (lead for (signal, slice_), lead in leads.items() if signal == "accuracy_drop" and slice_ != ALL)
        if model.era and 2 * max(own, default=0.0) > leads.get(_POOL, 0.0):
            leads[_POOL] = 0.0
        return leads

    def thinnest(self, model: Model) -> BaselineLevel | None:
        """The level whose accuracy is least surely known, if one needs more trials. Costly ones come last."""
        known, families = model.reference.history.known, self._terms.families
        levels = [it for it in model.reference.levels() if it.bank and not families[it.probe].needs_tasks]
        thin = [it for it in levels if known(it) < (_FIRM_IF_COSTLY if it.cost > COSTLY else _FIRM)]
        thin = [it for it in thin if (it.probe, it.level) not in model.problems and model.era and not model.era.fallen]
        return min(thin, key=lambda level: (level.cost > COSTLY, known(level)), default=None)

    def recheck(self, model: Model) -> set[tuple[str, str]]:
        """The urgent series that are worth rechecking. One fallen family tells of a recovery for them all."""
        urgent = self._engine.urgent(model.name)
        fallen = urgent & _series(model.era.fallen if model.era else ())
        if not fallen:
            return urgent
        leads, levels = self._engine.leads(model.name), model.reference.levels()
        own = [level for level in levels if ("accuracy_drop", level.probe) in fallen]
        # If only the pool has fallen, a sound family would resolve its alert.
        worst = max(levels, key=lambda level: leads.get(("accuracy_drop", level.probe), 0.0))
        model.agenda.witness = min(own, key=lambda level: level.cost, default=worst).probe
        return urgent - fallen | {("accuracy_drop", model.agenda.witness) if own else _POOL}

    async def ask_bank(self, model: Model) -> list[Result]:
        era = model.era
        if era is None or (index := era.bank.next()) is None:
            return []
        return await self._paired(model, era, index)

    async def ask(self, model: Model, level: BaselineLevel, *, is_routine: bool) -> list[Result]:
        """A routine question is fresh even while the bank is being asked, so that a cache can't hide a fall."""
        era, reference = model.era, model.reference
        if era is None or level.bank is None:
            return [await self._trials.compare(model, level)]
        seed = self._trials.fresh_seed(model, level.probe)
        wording = reference.wordings.choose(level, seed)
        is_pairing = era.bank.status == "running" and not (is_routine or era.is_repeat)
        if is_pairing and (index := era.bank.next_of(level.probe, wording)) is not None:
            return await self._paired(model, era, index)
        is_task = self._terms.families[level.probe].needs_tasks
        before, expected = level.count(wording).accuracy, self._expected(model, level, wording)
        recorded = Recorded("again" if is_task else "fresh", before, expected, era.began)
        result = await self._trials.compare(model, level, seed, recorded)
        if result.problem or is_task:
            return [result]
        if not era.fallen:
            reference.history.add(level, wording, right=result.calls[-1].right, is_paired=False)
            return [result]
        return [result, *await self._audit(model, era, level, wording, is_right=result.calls[-1].right)]

    async def _paired(self, model: Model, era: Era, index: int) -> list[Result]:
        item, reference = era.bank.items[index], model.reference
        level = next((level for level in reference.levels() if level.probe == item.family.name), None)
        if level is None or (question := bank.verified(item, era.digests[index])) is None:
            era.bank.miss(index, is_final=True)
            return []
        wording, is_suspect = item.wording if level.wordings else None, level.probe in era.bank.suspects
        expected = self._expected(model, level, wording)
        recorded = Recorded("suspect" if is_suspect else "paired", float(bool(item.was_right)), expected, era.began)
        if era.is_repeat:
            result = await self._trials.ask(model, item.family, item.level, question, level.allowance)
        else:
            result = await self._trials.again(model, item, question, level.allowance, level.control(wording), recorded)
        if result.problem:
            era.bank.miss(index, is_final=False)
            return [result]
        right = result.calls[-1].right
        era.bank.record(index, right=right)
        reference.history.add(level, wording, right=right, is_paired=True)
        if wording is not None:
            reference.wordings.record(level, wording, right=right)
        return [result]

    async def _audit(
        self, model: Model, era: Era, level: BaselineLevel, wording: int | None, *, is_right: bool
    ) -> list[Result]:
        """Follow a fresh question with a repeat that scores nothing, if no trace explains the page."""
        if model.watched.change or era.bank.status == "cached" or era.audit_tokens + level.cost > self._audit_tokens:
            return []
        alike = [it for it in era.bank.items if it.family.name == level.probe and wording in (None, it.wording)]
        if not alike:
            return []
        item = self._rng.choice(alike)
        result = await self._trials.ask(model, item.family, item.level, item.question(), item.allowance)
        era.audit_tokens += result.tokens
        if not result.problem:
            model.cache.compared(self._clock(), fresh=is_right, repeat=result.calls[-1].right)
        return [result]

    def _hurry_traces(self, model: Model, era: Era, *, has_paged: bool) -> None:
        """Just before a page, so that it can name the cause, and just after, to see a rollback sooner."""
        watched, leads = model.watched, self._engine.leads(model.name)
        strong = {slice_ for (signal, slice_), lead in leads.items() if signal == "accuracy_drop" and lead > _ALARM}
        is_new = bool(strong - era.alarms) and not era.fallen and era.bank.status != "running"
        if (is_new or (has_paged and watched.change)) and watched.short_due < math.inf:
            watched.short_due = 0.0
            families = self._terms.families
            if watched.by_long or any(families[name].needs_long_prompts for name in strong & families.keys()):
                watched.long_due = 0.0
        era.alarms = strong | {it for it in era.alarms if leads.get(("accuracy_drop", it), 0.0) > 0}

    def _named(self, level: BaselineLevel) -> list[tuple[str, bank.Item]]:
        return list(bank.named(level, self._terms.families[level.probe], self._terms.tasks).items())

    def _expected(self, model: Model, level: BaselineLevel, wording: int | None) -> float:
        if self._terms.families[level.probe].needs_tasks:
            # The same few come up for ever, so their own luck never washes out.
            return floor(level, len(model.reference.tasks))
        return model.reference.history.expected(level, wording)

    def _end_recovered(self, model: Model, before: Sequence[tuple[str, str]]) -> bool:
        """Every family's alert would take hours to resolve by itself. If one is still due, it is soon proven again."""
        now = self._engine.fallen(model.name) if before else []
        ended = {rule: slice_ for rule, slice_ in before if (rule, slice_) not in now}
        ended = {rule: it for rule, it in ended.items() if it != ALL or all(other != rule for other, _ in now)}
        for rule, slice_ in ended.items():
            self._on_transitions(self._engine.acquit(model.name, f"fresh {slice_} questions show a recovery", rule))
        return bool(ended)

    def _cause(self, model: Model) -> str:
        watched = model.watched
        if watched.change:
            return watched.change.words
        if model.cache.sign(self._clock()):
            return "A cache answers the traces, so they can't show the cause."
        if watched.cleared:
            return f"The server had changed earlier, and seemed no worse then. {watched.cleared.words}"
        if watched.is_known:
            return "Its traces have not changed, so look for a fault that spares short prompts; the examples show it."
        return ""


def _series(fallen: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
    return {("accuracy_drop", slice_) for _, slice_ in fallen}
