"""Checks that each LoRA adapter in the traffic applies: its fingerprints must differ from its base model's.

They are set against those that the base gives now, so this also sees an adapter that never applied in this pod.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from sentinel.baseline.change import Replay
from sentinel.baseline.file import ModelBaseline, Noise
from sentinel.baseline.prompts import PROMPTS
from sentinel.client.fingerprinter import fingerprint_of
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.observation import Observation
from sentinel.monitor.allowance import Allowance
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.subject import Subject

_SHARE, _GAP, _COST = 0.03, 15.0, 600
_EVERY = 120.0
"""The soonest that one adapter is asked again."""
_IN_USE = 0.1
_SIGNAL, _CAUSE = "server_change", "adapter"


class Adapters(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._client = subject, subject.model, subject.client
        self._is_enabled = any(family.watches_server for family in self._client.families)
        self._pace, self._asked = Allowance(subject, lambda: _SHARE, gap=_GAP), dict[str, float]()
        self._observations: list[Observation] = []

    def demands(self, now: float) -> Iterator[Demand]:
        if (self._is_enabled or self._model.reference.fingerprints) and self._subject.has_turn:
            self._asked = {it.name: self._asked.get(it.name, 0.0) for it in self._adapters(now)}
            if name := min(self._asked, key=self._asked.__getitem__, default=""):
                due = max(self._pace.due, self._asked[name] + _EVERY)
                yield Demand(Purpose.PATHS, name, _COST, due=due, is_exclusive=True)

    def next(self, demand: Demand) -> Batch:
        self._asked[name := str(demand.job)] = self._client.clock()
        return Batch([partial(self._check, self._client.registry.model(name))])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        self._pace.spend(results)
        observations, self._observations = self._observations, []
        return observations

    def _adapters(self, now: float) -> Iterator[Model]:
        registry = self._client.registry
        for name, model in registry.known.items():
            info = registry.listed.get(name)
            if info and info.parent and registry.name_for(info.parent) == self._model.name:
                yield from [model] * (model.load(now) > _IN_USE)

    async def _check(self, adapter: Model) -> list[Result]:
        client, recorded = self._client, self._model.reference.fingerprints
        head = self._model.reference.baseline or ModelBaseline.begin(client.stored_target(self._model), 0)
        base = client.fingerprinter(self._model, head)
        adapted = client.fingerprinter(adapter, head.model_copy(update={"model": adapter.name}))
        # It is taken to differ until it is surely the same.
        replay, is_told = Replay(recorded.noise if recorded else Noise(), was_changed=True), False
        for prompt in PROMPTS:
            both = await base.ask(prompt), await adapted.ask(prompt)
            if any(result.problem for result in both):
                return base.results + adapted.results
            pair = [fingerprint_of(prompt, result) for result in both]
            replay.add(*pair)
            is_told |= any(it.text or it.top for it in pair)
            if replay.is_done:
                break
        if is_told and replay.changed is not None:
            self._observe(adapter, adapted.results, applies=replay.changed)
        return base.results + adapted.results

    def _observe(self, adapter: Model, results: Sequence[Result], *, applies: bool) -> None:
        note = (
            f"The adapter does not apply: it answers {len(results)} prompts as its base model {self._model.name} does."
        )
        example = None if applies else replace(self._client.caller.example(results[-1].calls[-1], note), expected="")
        if applies:
            self._subject.server.forget(_SIGNAL, adapter.name, _CAUSE, "the adapter applies again")
        now = self._client.clock()
        self._observations.append(
            Observation(_SIGNAL, adapter.name, _CAUSE, float(not applies), None, now, "", example)
        )
