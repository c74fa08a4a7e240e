"""Checks, at start and then as often as a tenth of the budget allows, that each server is the one that was recorded."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Literal

from sentinel.baseline.change import MEANINGS, Change
from sentinel.client.budget import HOUR, Purpose
from sentinel.client.call import Caller
from sentinel.client.fingerprinter import Finding, Fingerprinter
from sentinel.client.model import Model, Watched
from sentinel.core.observation import Clock, Example, Observation
from sentinel.core.settings import Settings
from sentinel.probes.trial import Family

SHARE, _PAGING_SHARE = 0.1, 0.3
"""Of the budget. While a change pages, its traces are what will show the rollback."""
_SOONEST = 1.0
_RETRY = 30.0
RECORDING_SHARE = 0.25
"""Of an hour's budget, the most that recording the short traces may take."""
_FINGERPRINT_PARTS = {"template": ("template", "unknown"), "weights": ("numerics", "unknown")}
"""The causes that count as each slice of `fingerprint_change`."""

News = Literal["first", "changed", "restored", "cleared"]
"""The first finding, if it shows no change; a new change; the end of one; or a change that has proved no worse."""


class ChangeWatch:
    def __init__(
        self,
        settings: Settings,
        families: Sequence[Family],
        fingerprinter: Fingerprinter,
        caller: Caller,
        clock: Clock,
        on_finding: Callable[[Model, Sequence[Observation], News | None], None],
    ) -> None:
        self._settings, self._fingerprinter, self._caller, self._clock = settings, fingerprinter, caller, clock
        self._families, self._on_finding = families, on_finding
        # One order for as long as Sentinel runs, or each check would be a new chance of the same false alarm.
        self._order = Random(settings.probes.seed).getrandbits(48)

    def wait(self, model: Model) -> float:
        """Seconds until the model's next check. With no timer, only a sample brings one after the first."""
        watched, has_turn = model.watched, self._settings.probes.interval is not None or bool(model.samples)
        if self._is_to_record(model) and (has_turn or model.is_no_worse):
            return 0.0
        if not model.reference.traces or (watched.is_known and not has_turn):
            return math.inf
        return max(watched.short_due - self._clock(), 0.0)

    async def check(self, model: Model, models: int) -> tuple[int, Purpose]:
        """Return the tokens that it took, and as what. The budget's tenth is shared by so many `models`."""
        if not self._is_to_record(model):
            return await self._replay(model, models), "routine"
        tokens = 0
        if not model.reference.wants_traces:
            # The server that proved no worse may be the old one, back since the last check.
            model.watched.long_due = 0.0 if model.watched.by_long else model.watched.long_due
            tokens = await self._replay(model, models)
        return tokens + (await self._record(model) if self._is_to_record(model) else 0), "burst"

    def _is_to_record(self, model: Model) -> bool:
        watched = model.watched
        is_wanted = model.reference.wants_traces or bool(watched.change and model.is_no_worse)
        return is_wanted and watched.record_due <= self._clock() and watched.short_due < math.inf and not model.failing

    async def _record(self, model: Model) -> int:
        """The traces of a self-learnt baseline, or of a changed server that is no worse and is now the one to watch."""
        watched, era, is_learning = model.watched, model.era, model.reference.wants_traces
        watched.short_due, watched.record_due = math.inf, self._clock() + HOUR
        try:
            most = RECORDING_SHARE * self._settings.tokens_per_hour
            traces, server, tokens = await self._fingerprinter.record(model, self._families, most)
        finally:
            watched.short_due = self._clock()
        if traces is None or watched is not model.watched:
            return tokens
        if is_learning:
            model.reference.keep_traces(traces, server)
            model.watched = Watched()
        elif era is model.era:
            watched.accepted, watched.cleared, watched.record_due = traces, watched.change, 0.0
            watched.by_short = watched.by_long = None
            self._tell(model, "cleared")
        return tokens

    async def _replay(self, model: Model, models: int) -> int:
        watched, baseline, traces = model.watched, model.reference.baseline, model.reference.traces
        assert baseline is not None
        assert traces is not None
        share = _PAGING_SHARE if watched.change and model.era and model.era.fallen else SHARE
        rate = share * max(self._settings.tokens_per_hour, 1) / HOUR / models / (2 if traces.long else 1)
        before, was_known, watched.short_due = watched.change, watched.is_known, math.inf
        began, trusted = self._clock(), baseline.model_copy(update={"traces": watched.accepted or traces})
        try:
            was = bool(watched.by_short) if was_known else None
            found = await self._fingerprinter.check_short(model, trusted, Random(self._order), was)
            tokens, spacing = found.tokens, found.tokens / rate
            if found.changed is not None:
                watched.by_short, watched.is_known = found.change, True
                # On a slow or crowded server, it is time that trials run short of, and not tokens.
                spacing = max(spacing, (self._clock() - began) * (models / SHARE - 1))
            if found.changed is False and self._clock() >= watched.long_due:
                long = await self._fingerprinter.check_long(model, trusted, found.offset)
                tokens, watched.long_due = tokens + long.tokens, self._clock() + long.tokens / rate
                if long.changed is not None:
                    watched.by_long, watched.is_long_known, found = long.change, True, long
            if found.change and watched.accepted:
                first = await self._fingerprinter.check_short(model, baseline, Random(self._order), was=True)
                tokens, spacing = tokens + first.tokens, spacing + first.tokens / rate
                if first.changed is False:
                    before, watched.long_due = found.change, 0.0
                    watched.by_short = watched.by_long = watched.accepted = watched.cleared = None
        finally:
            watched.short_due = self._clock() + _RETRY
        if tokens:
            watched.short_due = self._clock() + max(spacing, self._settings.probes.interval or 0.0, _SOONEST)
        # The baseline may have been replaced meanwhile.
        if (
            watched.is_known
            and watched is model.watched
            and (found.changed is not None or (tokens and not model.failing))
        ):
            if found.change and found.call:
                watched.example = example_of(found, self._caller)
            if _cause(before) != _cause(watched.change):
                self._tell(model, "changed" if watched.change else "restored")
            else:
                self._tell(model, None if was_known else "first")
        return tokens

    def _tell(self, model: Model, news: News | None) -> None:
        self._on_finding(model, observations(model, self._families, self._clock(), is_news=bool(news)), news)


def example_of(finding: Finding, caller: Caller) -> Example:
    assert finding.change is not None
    assert finding.call is not None
    example = caller.example(finding.call, finding.change.words)
    return replace(example, expected=finding.change.before, reply=finding.change.after)


def observations(model: Model, families: Sequence[Family], now: float, *, is_news: bool) -> list[Observation]:
    """`server_change` holds for as long as the change does, and `fingerprint_change` tells it once."""
    watched, cause = model.watched, _cause(model.watched.change)
    readings: list[tuple[str, str, bool]] = [
        ("server_change", each, each == cause) for each in MEANINGS if each != "context_cut" or watched.is_long_known
    ]
    if any(family.take_fingerprint for family in families):
        readings += [
            ("fingerprint_change", part, is_news and cause in causes) for part, causes in _FINGERPRINT_PARTS.items()
        ]
    return [
        Observation(signal, model.name, slice_, float(seen), time=now, example=watched.example if seen else None)
        for signal, slice_, seen in readings
    ]


def _cause(change: Change | None) -> str:
    return change.cause if change else ""
