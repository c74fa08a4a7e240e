"""Learns a baseline for a model that has none pinned, one family after another."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

from sentinel.baseline.bank import Entry, build, digest_of
from sentinel.baseline.level_search import LevelSearch
from sentinel.client.client import Client
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.observation import Observation
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject

_BATCH, _BATCH_TOKENS, _MIN_COST = 8, 500, 200
_WEIGHT = 16
_MAX_DRAWS = 20
"""For a question that the bank doesn't hold yet."""


class Learning(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._client = subject, subject.model, subject.client
        self._cost = float(_MIN_COST)
        """Of one question, lately."""

    def demands(self, now: float) -> Iterator[Demand]:
        if search := self._search():
            weight = _WEIGHT / math.sqrt(max(self._cost, _MIN_COST))
            yield Demand(Purpose.ROUTINE, cost=self._cost * self._batch(), weight=weight)
            is_timed = self._client.settings.probes.interval is not None
            if is_timed and not search.family.needs_long_prompts and not self._subject.server.is_comparing:
                yield Demand(Purpose.LEARNING, cost=self._cost)

    def next(self, demand: Demand) -> Batch:
        return Batch([self._ask] * (self._batch() if demand.purpose is Purpose.ROUTINE else 1))

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        if tokens := sum(result.tokens for result in results):
            self._cost = (self._cost + tokens / len(results)) / 2
        return ()

    def _batch(self) -> int:
        return min(math.ceil(_BATCH_TOKENS / self._cost), _BATCH)

    def _search(self) -> LevelSearch | None:
        if self._subject.server.is_in_doubt:
            return None
        return self._model.reference.search(partial(self._client.stored_target, self._model), self._client.clock())

    async def _ask(self) -> list[Result]:
        search = self._search()
        return [await ask_level(self._client, self._model, search, self._model.reference.asked)] if search else []


async def ask_level(client: Client, model: Model, search: LevelSearch, asked: set[str]) -> Result:
    question = LevelQuestion(client, model, search, asked)
    question.take(result := await question.ask())
    return result


class LevelQuestion:
    """One question of a level search. Making it draws it, and only `take` moves the search on."""

    def __init__(self, client: Client, model: Model, search: LevelSearch, asked: set[str]) -> None:
        """`asked` has the digests so far."""
        self._client, self._model, self._search = client, model, search
        self.level, self.allowance, self._wording = search.level, search.allowance, search.next_wording()
        self._seed = client.trials.next_seed(model, f"{search.family.name} learn")
        self.entry: Entry | None = None
        """Its name in the bank, if it is new."""
        for _ in range(_MAX_DRAWS):
            tasks = client.baselines.tasks_for(model.name)
            self._question = build(search.family, self.level, self._seed, self._wording, tasks)
            if (digest := digest_of(self._question)) not in asked:
                asked.add(digest)
                self.entry = Entry(digest, self._seed, self._wording)
                break
            self._seed = Random(self._seed).getrandbits(48)

    @property
    def still_counts(self) -> bool:
        return self._search.is_at(self.level, self.allowance)

    async def ask(self) -> Result:
        caller, model, family = self._client.caller, self._model, self._search.family
        # A window that was learnt from a refusal is put to the proof, since a dropped level stays dropped.
        most = caller.max_prompt_tokens(model.capabilities, model.capabilities.listed_window)
        most = caller.room_for_shapes(model.capabilities) if family.is_shaped else most
        asked = model, family, self.level, self._question, self.allowance
        result = await self._client.trials.ask(*asked, max_prompt_tokens=most)
        result.seed = self._seed
        await self._client.check_alive(model, result)
        return result

    def take(self, result: Result) -> None:
        search = self._search
        if self.still_counts:
            if result.skipped:
                search.drop_level(result.skipped)
            elif result.error and result.failures == 1:
                search.failed(result.problem)
            elif not result.problem:
                search.answered(result.calls[-1].grade.outcome, result.calls[-1].cost, self._wording, self.entry)
        if search.learnt:
            self._model.reference.keep(search.learnt)
