"""Finds the smallest request that fails as a large one does, for an alert to name, and the cheapest way to prove it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from sentinel.baseline.bank import build
from sentinel.baseline.comparison import LARGE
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
from sentinel.probes.shapes.shrinking import Search, shrink

_SHARE, _ADVANCE = 0.05, 0.25
_MISSES, _MISSES_OF_A_FAMILY = 2, 4
"""In a row. A family's questions take wit, so a sound model misses more of them."""
_CHEAP = 2000
"""A request of fewer tokens must fail twice, so that a slip is not taken for the fault."""


@dataclass
class _Search:
    steps: Search
    shape: Shape
    """The next to ask."""


class Shrinking(Experiment):
    """One question a turn, so that it waits for tokens, and never gives up for lack of them."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._server, self._client = subject, subject.model, subject.server, subject.client
        self._pace = Allowance(subject, lambda: _SHARE, advance=_ADVANCE)
        self._searches: dict[str, _Search] = {}
        self._prover = ""
        """A family of the baseline that is to be asked until it has failed twice, or answers rightly."""

    def demands(self, now: float) -> Iterator[Demand]:
        smallest = self._server.smallest
        self._searches = {name: search for name, search in self._searches.items() if name in smallest}
        for name in self._failing():
            if name not in smallest and (shape := self._shape_of(name)):
                self._begin(name, shape)
        if level := self._model.reference.level(self._prover):
            yield Demand(Purpose.SHRINKING, cost=level.cost, is_exclusive=True)
        elif self._searches:
            name = min(self._searches, key=lambda it: not self._model.reference.level(it))
            # A caller's shape that has never worked must not take the tokens that are kept for a page.
            is_known = self._model.reference.level(name) or self._client.once
            purpose, due = (Purpose.SHRINKING, 0.0) if is_known else (Purpose.ALARM, self._pace.due)
            yield Demand(purpose, name, self._searches[name].shape.tokens, due=due, is_exclusive=True)

    def next(self, demand: Demand) -> Batch:
        return Batch([partial(self._step, str(demand.job)) if demand.job else self._prove])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        if demand.purpose is Purpose.ALARM:
            self._pace.spend(results)
        return ()

    def _failing(self) -> list[str]:
        """A command that ends shrinks only what has failed its gate."""
        epoch = self._server.epoch
        failed = epoch.comparison.failed if epoch and epoch.comparison else None
        proven = [failed.family] if failed and failed.family else []
        if self._client.once:
            return proven
        missed = [name for name, run in self._server.misses.items() if run >= self._misses_needed(name)]
        return [*missed, *proven, *(name for _, name in self._server.fallen if name != ALL)]

    def _misses_needed(self, name: str) -> int:
        """For a large shape on trial, a smaller probe is a cheaper second try, and the first could not page anyway."""
        path = self._client.baselines.family(name).path
        if path is None:
            return _MISSES_OF_A_FAMILY
        return 1 if path.shape.tokens > LARGE and not self._model.reference.level(name) else _MISSES

    def _shape_of(self, name: str) -> Shape | None:
        """None for a path, which is as small as can be, and for a family whose questions are short."""
        family, epoch = self._client.baselines.family(name), self._server.epoch
        if not (family.is_shaped or family.needs_long_prompts):
            return None
        level = self._model.reference.level(name)
        asked = (item.level for item in (epoch.items if epoch and not level else ()) if item.family.name == name)
        return family.shape_at(level.level if level else next(asked, ""))

    def _begin(self, name: str, shape: Shape) -> None:
        smallest = self._server.smallest
        done = (found for other, found in smallest.items() if other not in self._searches)
        known = next((it for it in done if it.example and shape.contains(it.shape)), None)
        steps = shrink(shape)
        first = None if known else next(steps, None)
        smallest[name] = known or Smallest(shape, is_least=first is None)
        if first:
            self._searches[name] = _Search(steps, first)

    async def _step(self, name: str) -> list[Result]:
        search, smallest, results = self._searches.get(name), self._server.smallest, list[Result]()
        if search is None:
            return results
        example = await self._failure(search.shape, results)
        if name not in smallest:
            return results
        if example:
            smallest[name] = Smallest(search.shape, example)
        try:
            search.shape = search.steps.send(example is not None)
        except StopIteration:
            self._searches.pop(name, None)
            prover = self._cheapest_proof(smallest[name].shape)
            smallest[name] = smallest[name]._replace(prover=prover, is_least=True)
            self._prover = "" if self._client.once or self._is_failing(prover) else prover
        return results

    async def _failure(self, shape: Shape, results: list[Result]) -> Example | None:
        """Only a wrong reply or a refusal is one."""
        trials = self._client.trials
        for _ in range(2 if shape.tokens < _CHEAP else 1):
            seed = trials.next_seed(self._model, "shrinking")
            result = await trials.ask(self._model, ANY_SHAPE, shape.name, build(ANY_SHAPE, shape.name, seed, None))
            result.seed = seed
            results.append(result)
            if not result.is_wrong:
                return None
        return trials.failure(result)

    async def _prove(self) -> list[Result]:
        """That gives it a lead, which `Fresh` follows."""
        level, self._prover = self._model.reference.level(self._prover), ""
        if level is None:
            return []
        result = await ask_fresh(self._subject, level)
        self._prover = level.probe if result.is_wrong and not self._is_failing(level.probe) else ""
        return [result]

    def _is_failing(self, name: str) -> bool:
        return self._server.misses[name] >= _MISSES or self._server.has_fallen(name)

    def _cheapest_proof(self, shape: Shape) -> str:
        """Only a shape of the baseline can page. Of those that have what fails, this one would take fewest tokens.

        If none is as long, the longest that has the rest will do, since a fault begins somewhere between two sizes.
        """
        levels, rules = self._model.reference.levels(), self._subject.engine.rules
        alike = [it for it in levels if it.is_path and it.shape.contains(shape.without("context"))]
        length = min(max((it.shape.context for it in alike), default=0), shape.context)
        having = (it for it in alike if it.shape.context >= max(length, shape.context / 2))
        costs = {it.probe: cost for it in having if (cost := tokens_to_prove(self._model, rules, it))}
        return min(costs, key=costs.__getitem__, default="")
