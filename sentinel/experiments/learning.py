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
            weight, epoch = _WEIGHT / math.sqrt(max(self._cost, _MIN_COST)), self._subject.server.epoch
            yield Demand(Purpose.ROUTINE, cost=self._cost * self._batch(), weight=weight)
            is_timed = self._client.settings.probes.interval is not None
            if is_timed and not search.family.needs_long_prompts and not (epoch and epoch.progress == "running"):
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
        return [(await ask_level(self._client, self._model, search, self._model.reference.asked))[0]] if search else []


async def ask_level(client: Client, model: Model, search: LevelSearch, asked: set[str]) -> tuple[Result, Entry | None]:
    """One question of a level search, with its name in the bank if it is new. `asked` has the digests so far."""
    family, level, allowance, wording = search.family, search.level, search.allowance, search.next_wording()
    seed, entry = client.trials.next_seed(model, f"{family.name} learn"), None
    for _ in range(_MAX_DRAWS):
        question = build(family, level, seed, wording, client.baselines.tasks_for(model.name))
        if (digest := digest_of(question)) not in asked:
            asked.add(digest)
            entry = Entry(digest, seed, wording)
            break
        seed = Random(seed).getrandbits(48)
    # A window that was learnt from a refusal is put to the proof, since a dropped level stays dropped.
    most = client.caller.max_prompt_tokens(model.capabilities, model.capabilities.listed_window)
    most = client.caller.room_for_shapes(model.capabilities) if family.is_shaped else most
    result = await client.trials.ask(model, family, level, question, allowance, max_prompt_tokens=most)
    result.seed = seed
    if search.is_at(level, allowance):
        if result.skipped:
            search.drop_level(result.skipped)
        elif result.error and model.failures == 1:
            search.failed(result.problem)
        elif not result.problem:
            search.answered(result.calls[-1].grade.outcome, result.calls[-1].cost, wording, entry)
    if search.learnt:
        model.reference.keep(search.learnt)
    return result, entry
