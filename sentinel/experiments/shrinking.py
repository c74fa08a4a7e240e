"""Finds the smallest request that fails as a large one does, for an alert to name, and the cheapest way to prove it."""

from collections.abc import Iterator, Sequence
from functools import partial

from sentinel.baseline.bank import build
from sentinel.client.results import Result
from sentinel.core.observation import ALL, Example, Observation
from sentinel.core.shape import Shape
from sentinel.experiments.baseline_questions import ask_fresh
from sentinel.monitor.allowance import Allowance
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.lifecycle import Smallest
from sentinel.monitor.page_cost import tokens_to_prove
from sentinel.monitor.subject import Subject
from sentinel.probes.shapes import ANY_SHAPE
from sentinel.probes.shapes.shrinking import shrink

_SHARE = 0.2
_MISSES, _MISSES_OF_A_FAMILY = 2, 4
"""In a row. A family's questions take wit, so a sound model misses more of them."""
_CHEAP = 2000
"""A request of fewer tokens must fail twice, so that a slip is not taken for the fault."""


class Shrinking(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._server, self._client = subject, subject.model, subject.server, subject.client
        self._pace = Allowance(subject, lambda: _SHARE, advance=_SHARE)

    def demands(self, now: float) -> Iterator[Demand]:
        smallest = self._server.smallest
        for name in self._failing():
            if name in smallest or (shape := self._shape_of(name)) is None:
                continue
            if known := next((it for it in smallest.values() if it.example and shape.contains(it.shape)), None):
                smallest[name] = known
            else:
                yield Demand(Purpose.ALARM, name, shape.tokens, due=self._pace.due, is_exclusive=True)

    def next(self, demand: Demand) -> Batch:
        return Batch([partial(self._shrink, str(demand.job))])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        if not self._client.once:
            self._pace.spend(results)
        return ()

    def _failing(self) -> list[str]:
        """A command that ends shrinks only what has failed its gate."""
        epoch, family = self._server.epoch, self._client.baselines.family
        failed = epoch.comparison.failed if epoch and epoch.comparison else None
        proven = [failed.family] if failed and failed.family else []
        if self._client.once:
            return proven
        runs = self._server.misses.items()
        missed = [name for name, run in runs if run >= (_MISSES if family(name).path else _MISSES_OF_A_FAMILY)]
        return [*missed, *proven, *(name for _, name in self._server.fallen if name != ALL)]

    def _shape_of(self, name: str) -> Shape | None:
        """None for a path, which is as small as can be, and for a family whose questions are short."""
        family, epoch = self._client.baselines.family(name), self._server.epoch
        if not (family.is_shaped or family.needs_long_prompts):
            return None
        level = self._model.reference.level(name)
        asked = (item.level for item in (epoch.items if epoch and not level else ()) if item.family.name == name)
        return family.shape_at(level.level if level else next(asked, ""))

    async def _shrink(self, name: str) -> list[Result]:
        failing, results, examples = self._shape_of(name) or Shape(), list[Result](), dict[Shape, Example]()
        self._server.smallest[name] = Smallest(failing)
        search = shrink(failing)
        try:
            shape = next(search)
            while True:
                if example := await self._failure(shape, results):
                    examples[shape] = example
                    self._server.smallest[name] = Smallest(shape, example)
                shape = search.send(example is not None)
        except StopIteration as stop:
            found = Smallest(stop.value, examples.get(stop.value), self._prover(stop.value))
        self._server.smallest[name] = found
        if found.prover != name and (level := self._model.reference.level(found.prover)) and not self._client.once:
            while self._server.misses[level.probe] < _MISSES and not self._server.has_fallen(level.probe):
                results.append(await ask_fresh(self._subject, level))
                if results[-1].problem or results[-1].calls[-1].right:
                    break
        return results

    async def _failure(self, shape: Shape, results: list[Result]) -> Example | None:
        """Only a wrong reply or a refusal is one."""
        trials = self._client.trials
        for _ in range(2 if shape.tokens < _CHEAP else 1):
            if not self._subject.can_afford(shape.tokens):
                return None
            seed = trials.next_seed(self._model, "shrinking")
            result = await trials.ask(self._model, ANY_SHAPE, shape.name, build(ANY_SHAPE, shape.name, seed, None))
            result.seed = seed
            results.append(result)
            is_wrong = not result.problem and result.calls[-1].grade.outcome.scored and not result.calls[-1].right
            if not (is_wrong or (result.lost_ability and not result.calls[-1].right)):
                return None
        return trials.failure(result)

    def _prover(self, shape: Shape) -> str:
        """Only a shape of the baseline can page. Of those that have what fails, this one would take fewest tokens."""
        levels, rules = self._model.reference.levels(), self._subject.engine.rules
        having = (it for it in levels if it.is_path and it.shape.contains(shape))
        costs = {it.probe: cost for it in having if (cost := tokens_to_prove(self._model, rules, it))}
        return min(costs, key=costs.__getitem__, default="")
