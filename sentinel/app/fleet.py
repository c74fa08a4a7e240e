"""A monitor as one pod of a fleet: what it takes from the others, and what it gives them."""

import asyncio
import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from sentinel.alerting.engine import Engine
from sentinel.app.fleet_recorder import FleetRecorder
from sentinel.app.status import Status
from sentinel.baseline.draft import Draft
from sentinel.baseline.file import BaselineFile, ModelBaseline, Origin
from sentinel.client.client import Client
from sentinel.client.model import Model
from sentinel.client.registry import BUSIEST
from sentinel.client.results import Call
from sentinel.core.observation import ALL, Clock, Example, Observation
from sentinel.core.signals import EJECTED
from sentinel.experiments.shapes import MAX_LEARNT
from sentinel.fleet import findings
from sentinel.fleet.api import Api, Identity
from sentinel.fleet.ejection import Health
from sentinel.fleet.member import Member
from sentinel.fleet.record import BASELINE, Record, Shared, SharedProof, SharedShape
from sentinel.monitor.lifecycle import Lifecycle, State
from sentinel.monitor.prober import Prober
from sentinel.report.view import FleetStatus

_FIRST_LOOK = 2.0
"""How long probes wait for the fleet's baseline and proofs, which would make the first of them needless."""
_REPORT_EVERY = 5.0


class Hooks(NamedTuple):
    pin: Callable[[BaselineFile | None], None]
    observe: Callable[[Observation], None]
    called: Callable[[Call], None]


class _Saved(BaseModel):
    name: str
    baseline: str
    shared: Shared


class FleetPod:
    def __init__(
        self, client: Client, prober: Prober, engine: Engine, status: Status, hooks: Hooks, api: Api, wall: Clock
    ) -> None:
        settings = self._settings = client.settings
        self.identity, self._name = Identity.of(settings.fleet), settings.fleet.name or ""
        self.member = Member(settings.fleet, self.identity.pod, api, self, client.clock, wall, Random())
        self.recorder = FleetRecorder(client, hooks.called)
        self._client, self._prober, self._engine, self._status, self._hooks = client, prober, engine, status, hooks
        self._wall, self._gives_baseline = wall, settings.files.baseline is None
        self._pinned: str | None = None
        self._handled = WeakKeyDictionary[Lifecycle, set[object]]()
        """For as long as a baseline is in force, the shapes and proofs that were taken or given, each only once."""
        self._dumped: tuple[Record | None, dict[str, Any]] = None, {}
        self._reported = -math.inf, False
        status.why_awaited = self._why_awaited
        self._decide_learning()

    @property
    def seconds_out(self) -> float:
        return self.member.ejection.seconds_left if self.member.ejection else 0.0

    @property
    def is_stopped(self) -> bool:
        return self._status.is_drained or self._client.sender.paused

    async def first_look(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_FIRST_LOOK):
                await self.member.has_looked.wait()

    def adopt(self, record: Record) -> None:
        if self._gives_baseline and record.text != self._pinned:
            self._pinned = record.text
            self._hooks.pin(record.baseline)
        self._take_findings()

    def tick(self) -> None:
        self._decide_learning()
        self._take_findings()
        now, is_out, (last, was_out) = self._client.clock(), bool(self.seconds_out), self._reported
        if self.member.ejection and (is_out != was_out or now >= last + _REPORT_EVERY):
            self._reported = now, is_out
            example = Example(now, note=f"Pod {self.identity.pod} pages, and is out of service.") if is_out else None
            for model in self._status.probed():
                if was_out and not is_out:
                    self._prober.subject(model).server.forget(EJECTED, model.name, ALL, "the pod is back in service")
                self._hooks.observe(Observation(EJECTED, model.name, ALL, float(is_out), time=now, example=example))

    def health(self) -> Health:
        if self._status.is_drained:
            return Health(is_serving=False)
        pages = [it for model in self._status.probed() for it in self._engine.pages(model.name)]
        return Health(bool(self._status.answering()), bool(pages), bool(pages) and all(pages))

    def to_record(self) -> str:
        lacking = (model.name for model in self._status.answering() if self._is_awaited(model))
        return next(lacking, "") if self.recorder.is_ready else ""

    async def record(self, model: str, draft: Draft) -> ModelBaseline:
        baseline = await self.recorder.record(self._client.registry.model(model), draft)
        return baseline.model_copy(update={"origin": Origin(by=self.identity.pod, revision=self.identity.revision)})

    def findings(self) -> Iterator[SharedProof | SharedShape]:
        # The fingerprints of a server that crosses replies could hold a user's.
        for server, baseline, handled in () if self._client.caller.crossings.are_recent else self._servers():
            about = {"model": baseline.model, "baseline": baseline.created, "revision": self.identity.revision}
            found: dict[str, Any] = about | {"time": self._wall()}
            if _has_own_proof(server) and server.epoch and server.epoch.began not in handled:
                handled.add(server.epoch.began)
                yield SharedProof(**found, proof=server.proof)
            for level in (it for it in server.model.reference.shapes if it.probe not in handled):
                handled.add(level.probe)
                yield SharedShape(**found, level=level)

    def notices(self) -> Iterator[str]:
        if trouble := self.member.trouble:
            has_one = any(model.reference.levels() for model in self._status.probed()) or self.member.record.text
            goes_on = "goes on with the last baseline that it had" if has_one else "has no baseline from it"
            yield f"The fleet {self._name!r} can't be used: {trouble.rstrip('.')}. This pod {goes_on}."
        if (ejection := self.member.ejection) and self.seconds_out:
            until = "on trial, since its fault needs load" if ejection.sentence.needs_load else "once it has recovered"
            yield f"This pod is ejected: it fails /readyz, and goes on probing. It comes back {until}."
        elif ejection and self.health().is_paging:
            why = "the fleet can't be used" if trouble else ejection.why_in()
            yield f"This pod pages, and is not ejected: {why}."

    def view(self) -> FleetStatus:
        return FleetStatus(self._name, *self.identity, bool(self.seconds_out), self.member.trouble)

    def dump(self) -> dict[str, Any]:
        if (record := self.member.record) is not self._dumped[0]:
            saved = _Saved(name=self._name, baseline=record.text, shared=record.shared)
            self._dumped = record, saved.model_dump(mode="json")
        return self._dumped[1]

    def restore(self, document: Mapping[str, Any]) -> None:
        """Raises ValueError or InputError if it is damaged."""
        saved = _Saved.model_validate(document)
        if saved.name == self._name:
            record = Record.parse({BASELINE: saved.baseline} if saved.baseline else {}, "fleet")
            self.member.record = replace(record, shared=saved.shared)

    def _servers(self) -> Iterator[tuple[Lifecycle, ModelBaseline, set[object]]]:
        for model in self._client.registry.known.values():
            if baseline := model.reference.pinned:
                server = self._prober.subject(model).server
                yield server, baseline, self._handled.setdefault(server, set())

    def _take_findings(self) -> None:
        shared, revision = self.member.record.shared, self.identity.revision
        for server, baseline, handled in self._servers():
            server.twins, reference = findings.proofs_for(shared, baseline, revision), server.model.reference
            for level in findings.shapes_for(shared, baseline, revision):
                is_new = level.probe not in handled and all(it.probe != level.probe for it in reference.shapes)
                if is_new and len(reference.shapes) < MAX_LEARNT:
                    server.take_shape(level)
                handled.add(level.probe)

    def _decide_learning(self) -> None:
        """A pod learns for itself, if it may, only what the fleet won't give it."""
        record, attempt = self.member.record, self.member.record.shared.attempt
        is_coming = (self._gives_baseline and not record.text) or any(map(self._is_awaited, self._status.probed()))
        is_failing = bool(self.member.trouble or (attempt and attempt.failure))
        self._client.baselines.learn = self._settings.baseline.learn and (is_failing or not is_coming)

    def _is_awaited(self, model: Model) -> bool:
        """A model that takes the place of those with a baseline may be one of them renamed, and broken."""
        if model.reference.pinned or not (self._gives_baseline and self._client.baselines.families):
            return False
        file = self.member.record.baseline
        return file is None or (len(file.models) < BUSIEST and any(it.reference.pinned for it in self._status.probed()))

    def _why_awaited(self, model: Model) -> str:
        attempt = self.member.record.shared.attempt
        if model.reference.pinned or model.reference.is_learning or not self._gives_baseline:
            return ""
        if self.member.trouble or not self._is_awaited(model):
            return "the fleet can't be used" if self.member.trouble else "the fleet has no baseline for it"
        if attempt and attempt.failure:
            return f"pod {attempt.by} could not record the fleet's baseline ({attempt.failure}), and one will try again"
        return f"pod {attempt.by} is recording the fleet's baseline" if attempt else "a pod is to record a baseline"


def _has_own_proof(server: Lifecycle) -> bool:
    """It has passed the whole comparison, and the fingerprints by which a twin would know it are settled."""
    comparison = server.epoch and server.epoch.comparison
    is_settled = server.state in (State.SAME, State.ACCEPTED) or not server.model.reference.fingerprints
    has_passed = server.passed and server.comparison == "no_worse"
    return bool(comparison and not comparison.is_spot_check and has_passed and is_settled)
