"""Checks the server's fingerprints, at start and then as often as a tenth of the budget allows, and records them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from sentinel.baseline.change import MEANINGS, Change
from sentinel.baseline.file import ModelBaseline
from sentinel.baseline.proof import Proof
from sentinel.baseline.thinking import FEWEST
from sentinel.client.budget import HOUR
from sentinel.client.fingerprinter import Finding, Fingerprinter
from sentinel.client.results import Result
from sentinel.core.observation import Example, Observation
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose
from sentinel.monitor.lifecycle import Event, State
from sentinel.monitor.subject import Subject

_SHARE, _PAGING_SHARE = 0.1, 0.3
"""Of the budget. While a change pages, its fingerprints are what will show the rollback."""
_THINKING_SHARE = 0.1
_RECORDING_SHARE = 0.25
"""Of an hour's budget, the most that recording the short ones may take."""
_RECORDING_COST, _CHECK_COST = 2000, 200
"""Tokens, as a guess. A later check is expected to cost what the last did."""
_SOONEST, _RETRY = 1.0, 30.0
_AT_ONCE = 4
_NEAR_PAGE = 0.9
"""The strength of a lead."""
_PARTS = {"template": ("template", "unknown"), "weights": ("numerics", "unknown")}
"""The causes that count as each slice of `fingerprint_change`."""


class Changes(Experiment):
    def __init__(self, subject: Subject) -> None:
        self._subject, self._model, self._server, self._client = subject, subject.model, subject.server, subject.client
        self._clock, self._is_enabled = subject.client.clock, any(it.watches_server for it in subject.client.families)
        # One order for as long as Sentinel runs, or each check would be a new chance of the same false alarm.
        self._order = Random(subject.client.settings.probes.seed).getrandbits(48)
        self._by_short = self._by_long = self._by_thinking = Finding()
        self._example: Example | None = None
        self._due = self._long_due = self._thinking_due = self._record_due = self._hurried_for = 0.0
        self._cost, self._near_page = _CHECK_COST, set[str]()
        self._observations: list[Observation] = []

    @property
    def finding(self) -> Finding:
        """The last that was conclusive. A new template or new weights may show in the thinking too."""
        found = self._by_long if self._by_long.change and not self._by_short.change else self._by_short
        if (thinking := self._by_thinking.change) and found.change:
            sign = f"{thinking.sign} {found.change.sign} That points to {MEANINGS[found.change.cause]}."
            return replace(found, change=replace(found.change, cause="thinking", sign=sign))
        return self._by_thinking if thinking else found

    @property
    def _watched(self) -> ModelBaseline | None:
        baseline = self._server.accepted or self._model.reference.baseline
        return baseline if baseline and baseline.fingerprints else None

    def demands(self, now: float) -> Iterator[Demand]:
        subject, server = self._subject, self._server
        if self._wants_recording() and (subject.has_turn or server.state is State.NO_WORSE):
            yield Demand(Purpose.NEW_FINGERPRINTS, "record", _RECORDING_COST, due=self._record_due, is_exclusive=True)
        if self._watched and (not server.checked_at or (subject.has_turn and not self._client.once)):
            self._hurry()
            yield Demand(Purpose.FINGERPRINTS, cost=self._cost, due=self._due, is_exclusive=True)

    def next(self, demand: Demand) -> Batch:
        if demand.purpose is Purpose.FINGERPRINTS:
            return Batch([self._check])
        self._record_due = self._clock() + HOUR
        return Batch([self._record])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        observations, self._observations = self._observations, []
        return observations

    def _wants_recording(self) -> bool:
        """For a self-learnt baseline, a changed server that may stay, or a model that has nothing else to watch."""
        server, reference = self._server, self._model.reference
        if self._client.once or server.change:
            return not self._client.once and server.state is State.NO_WORSE
        if self._watched:
            return reference.wants_fingerprints and bool(server.checked_at)
        return reference.wants_fingerprints or (self._is_enabled and not reference.is_learning)

    def _hurry(self) -> None:
        """Check just before a page, for it to name the cause, and just after, since a collapse gives no warning."""
        server, families = self._server, self._client.baselines.families
        leads = {it: lead for (_, it), lead in self._subject.engine.leads(self._model.name, "accuracy_drop").items()}
        strong = {slice_ for slice_, lead in leads.items() if lead > _NEAR_PAGE}
        is_near = strong - self._near_page and not (
            server.fallen or (server.epoch and server.epoch.progress in ("running", "worse"))
        )
        if is_near or server.fell_at > self._hurried_for:
            self._due, self._hurried_for = 0.0, server.fell_at
            if self._by_long.change or any(families[name].needs_long_prompts for name in strong & families.keys()):
                self._long_due = 0.0
        self._near_page = strong | {slice_ for slice_ in self._near_page if leads.get(slice_)}

    async def _record(self) -> list[Result]:
        server, reference, client = self._server, self._model.reference, self._client
        epoch, results = server.epoch, list[Result]()
        if server.change:
            # The server that passed may be the old one, back since the last check.
            self._long_due = 0.0 if self._by_long.change else self._long_due
            self._thinking_due = 0.0 if self._by_thinking.change else self._thinking_due
            results = await self._check()
            if server.state is not State.NO_WORSE:
                self._record_due = 0.0
                return results
        head = reference.baseline or ModelBaseline.begin(client.stored_target(self._model), time.time())
        fingerprinter, most = client.fingerprinter(self._model, head), _RECORDING_SHARE * client.budget.limit
        recorded = await fingerprinter.record(client.families, most, client.sender.slots.room_for(_AT_ONCE))
        if recorded.fingerprints and (epoch is server.epoch or not server.change):
            self._due = self._record_due = 0.0
            if reference.wants_fingerprints and not server.change:
                reference.keep_fingerprints(recorded.fingerprints, recorded.server)
                server.restore(Proof(passed=server.passed, kept=server.proof.kept))
            else:
                bare: dict[str, object] = {"levels": (), "left_out": {}, "thinking": (), "limits": {}}
                server.watch(recorded.model_copy(update=bare), server.change)
                server.change = None
                self._forget_change()
                if server.handle(Event.RECORDED):
                    self._observe(is_news=True)
        return results + fingerprinter.results

    async def _check(self) -> list[Result]:
        server, began, watched = self._server, self._clock(), self._watched
        if not (watched and watched.fingerprints):
            return []
        share = (_PAGING_SHARE if server.change and server.fallen else _SHARE) / self._subject.peers
        share, earn = share / (2 if watched.fingerprints.long else 1), self._client.budget.seconds_to_earn
        asker, self._due = self._client.fingerprinter(self._model, watched), began + _RETRY
        found = await asker.check_short(Random(self._order), bool(self._by_short.change) if server.checked_at else None)
        self._cost, spacing = asker.tokens, earn(asker.tokens, share)
        if found.changed is not None:
            self._thinking_due *= found.changed == self._by_short.changed
            self._by_short = found
            # On a slow or crowded server, it is time that trials run short of, and not tokens.
            spacing = max(spacing, (self._clock() - began) * (self._subject.peers / _SHARE - 1))
        if found.changed is False and watched.fingerprints.long and self._clock() >= self._long_due:
            long = Finding()
            if self._subject.can_afford(watched.fingerprints.long.prompt_tokens):
                long = await asker.check_long(found.offset)
                self._long_due = self._clock() + earn(asker.tokens - self._cost, share)
            if long.changed is not None:
                self._by_long = found = long
            elif not server.checked_at and self._subject.engine.is_over(
                "server_change", self._model.name, "context_cut"
            ):
                # Only the long one could show that a cut from before the restart is over.
                found = long
        if found.changed is not None and self._clock() >= self._thinking_due:
            found = await self._check_thinking(asker, found)
        others = await self._recognise() if found.change else []
        results, spacing = asker.results + others, spacing + earn(sum(it.tokens for it in others), share)
        has_asked = any(result.tokens for result in results)
        interval = self._client.settings.probes.interval or 0.0
        self._due = self._clock() + (max(spacing, interval, _SOONEST) if has_asked else _RETRY)
        if found.changed is not None:
            self._report(began)
        elif server.checked_at and has_asked and not self._model.failing:
            self._observe(is_news=False)
        return results

    async def _check_thinking(self, asker: Fingerprinter, found: Finding) -> Finding:
        """Return what the check has found, with that. It costs far more than the rest, so it has its own pace."""
        server, subject, before = self._server, self._subject, asker.tokens
        if not (lengths := [tokens for it in server.watched_thinking for tokens in [*it.tokens.values()][:FEWEST]]):
            return found
        thought = Finding()
        if subject.can_afford(sum(lengths)):
            thought = await asker.check_thinking(server.watched_thinking, self._by_thinking.changed)
            earned = self._client.budget.seconds_to_earn(asker.tokens - before, _THINKING_SHARE / subject.peers)
            self._thinking_due = self._clock() + earned
        if thought.changed is not None:
            self._by_thinking = thought
        elif not server.checked_at and subject.engine.is_over("server_change", self._model.name, "thinking"):
            return thought
        return thought if thought.change else found

    async def _recognise(self) -> list[Result]:
        """A server that differs from the watched one may be the baseline's again, or one that a twin has proved."""
        server = self._server
        twin = next((it for it in server.twins if it.accepted and server.may_inherit), None)
        known = twin.accepted if twin else self._model.reference.baseline if server.accepted else None
        if not (known and known.fingerprints):
            return []
        asker = self._client.fingerprinter(self._model, known)
        is_same = (await asker.check_short(Random(self._order), was=True)).changed is False
        if is_same and self._by_thinking.change:
            # A twin's thinking isn't recorded, so it counts if it changed in that respect too.
            its_cause = twin and _cause(twin.accepted_change)
            is_same = its_cause == "thinking" or (await asker.check_thinking(known.thinking, was=True)).changed is False
        if is_same:
            self._long_due = self._thinking_due = 0.0
            self._forget_change()
            server.inherit(twin) if twin else server.watch(None, None)
        return asker.results

    def _forget_change(self) -> None:
        self._by_short, self._by_long = Finding(False), replace(self._by_long, change=None)
        self._by_thinking = replace(self._by_thinking, change=None, changed=self._by_thinking.changed and False)

    def _report(self, began: float) -> None:
        server, found = self._server, self.finding
        before, is_first = server.change, not server.checked_at
        server.change, server.checked_at = found.change, began
        if found.change and found.call:
            caller = self._client.caller
            shown = caller.example(found.call, found.change.words)
            self._example = caller.after_crossing(
                replace(shown, expected=found.change.before, reply=found.change.after)
            )
        if found.change is None:
            is_news = server.handle(Event.MATCHES_ACCEPTED if server.accepted else Event.MATCHES_BASELINE)
        else:
            is_news = _cause(before) != found.change.cause and server.handle(Event.DIFFERS)
        self._observe(is_news=is_news or is_first)

    def _observe(self, *, is_news: bool) -> None:
        """`server_change` holds for as long as the change does, and `fingerprint_change` tells it once."""
        cause, now, name = _cause(self._server.change), self._clock(), self._model.name
        dear = {"context_cut": self._by_long, "thinking": self._by_thinking}
        causes = (it for it in MEANINGS if it not in dear or dear[it].changed is not None)
        readings: list[tuple[str, str, bool]] = [("server_change", it, it == cause) for it in causes]
        if self._is_enabled:
            readings += [("fingerprint_change", part, is_news and cause in its) for part, its in _PARTS.items()]
        self._observations = [
            Observation(signal, name, slice_, float(seen), time=now, example=self._example if seen else None)
            for signal, slice_, seen in readings
        ]


def _cause(change: Change | None) -> str:
    return change.cause if change else ""
