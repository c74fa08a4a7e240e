"""Asks for a model's traces, to record them or to see whether its server has changed."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from sentinel.baseline.bank import build, digest_of
from sentinel.baseline.change import Change, Replay, cut_short, differences, fingerprint_from, noise_of, question_for
from sentinel.baseline.file import Fingerprint, Fingerprints, LongFingerprint, ModelBaseline
from sentinel.baseline.prompts import PROMPTS
from sentinel.client.endpoint import CallError, Endpoint
from sentinel.client.model import Model
from sentinel.client.results import Call, Result
from sentinel.client.send import MAX_YIELDS
from sentinel.client.trials import Trials
from sentinel.core.cancel import all_of
from sentinel.probes.catalogue import FAMILIES, TRACING
from sentinel.probes.trial import Family, Question, UnsuitableError
from sentinel.wire.identity import PAGES, plain_facts, read_identity

SHORT, LONG = "trace", "long_trace"
_AT_ONCE, _FEWEST = 4, 8
_MAX_ERRORS = 2


@dataclass(slots=True)
class Finding:
    changed: bool | None = None
    """None if that could not be told."""
    change: Change | None = None
    call: Call | None = None
    """The one that shows the change, or else the last."""
    tokens: int = 0
    offset: int = 0
    """Of the short prompts' token counts."""


class Recording(NamedTuple):
    traces: Fingerprints | None
    server: dict[str, str]
    """What the server says it runs."""
    tokens: int


class Fingerprinter:
    def __init__(self, trials: Trials, endpoint: Endpoint, at_once: int = _AT_ONCE) -> None:
        self._trials, self._endpoint, self._at_once = trials, endpoint, min(at_once, _AT_ONCE)

    async def record(self, model: Model, families: Sequence[Family], max_tokens: float = math.inf) -> Recording:
        """The second pass is concurrent, since batching is what adds noise."""
        answered, tokens, errors = list[tuple[str, Result]](), 0, 0
        for prompt in PROMPTS:
            result = await self.ask(model, prompt)
            tokens, errors = tokens + result.tokens, errors + 1 if result.problem else 0
            answered += [] if result.problem else [(prompt, result)]
            if 2 * tokens > max_tokens or errors >= _FEWEST:
                break
        pairs: list[tuple[Fingerprint, Fingerprint]] = []
        for at in range(0, len(answered), self._at_once):
            batch = answered[at : at + self._at_once]
            again = await all_of([self.ask(model, prompt) for prompt, _ in batch])
            tokens += sum(result.tokens for result in again)
            pairs += [
                (_trace(p, one), _trace(p, two)) for (p, one), two in zip(batch, again, strict=True) if not two.problem
            ]
        server = await self.identity(model, answered[-1][1].calls[-1] if answered else None)
        if len(pairs) < _FEWEST:
            return Recording(None, server, tokens)
        short, second = zip(*pairs, strict=True)
        noise = noise_of(short, second)
        is_counted = short[0].prompt_tokens and not noise.counts_vary
        long = await self._record_long(model, families) if is_counted else None
        tokens += long.prompt_tokens if long else 0
        return Recording(Fingerprints(short=short, noise=noise, long=long), server, tokens)

    async def check(self, model: Model, baseline: ModelBaseline, rng: Random) -> Finding:
        """The short traces and, unless they show a change, the long one."""
        short = await self.check_short(model, baseline, rng)
        long = Finding() if short.change else await self.check_long(model, baseline, short.offset)
        return long if long.change else short

    async def check_short(self, model: Model, baseline: ModelBaseline, rng: Random, was: bool | None = None) -> Finding:
        """`was` is what the last check found."""
        assert baseline.traces is not None
        replay, calls, tokens, errors = Replay(baseline.traces.noise, was), {}, 0, 0
        for before in rng.sample(baseline.traces.short, len(baseline.traces.short)):
            result = await self.ask(model, before.prompt)
            tokens, errors = tokens + result.tokens, errors + 1 if result.problem else 0
            if result.halted or errors >= _MAX_ERRORS:
                return Finding(tokens=tokens)
            if not result.problem:
                calls[before.prompt] = result.calls[-1]
                replay.add(before, _trace(before.prompt, result))
            if replay.is_done:
                break
        change = replay.change()
        finding = Finding(replay.changed, change, calls[change.prompt] if change else None, tokens, replay.offset)
        return await self._explained(finding, model, baseline)

    async def check_long(self, model: Model, baseline: ModelBaseline, offset: int) -> Finding:
        long = baseline.traces.long if baseline.traces else None
        if long is None or (question := _rebuilt(long)) is None:
            return Finding()
        result = await self._trials.ask(model, TRACING, LONG, _unanswered(question))
        if read := _read(result):
            change = cut_short(long.prompt_tokens, read, offset)
        elif result.lost_ability:
            change = Change(
                "context_cut", f"A prompt of {long.prompt_tokens:,} tokens was taken before, and is refused now."
            )
        else:
            return Finding(tokens=result.tokens)
        return await self._explained(Finding(bool(change), change, result.calls[-1], result.tokens), model, baseline)

    async def ask(self, model: Model, prompt: str = PROMPTS[0]) -> Result:
        """Again if it gave way to live traffic, or a busy server would never see a check to its end."""
        calls: list[Call] = []
        for _ in range(MAX_YIELDS + 1):
            result = await self._trials.ask(model, TRACING, SHORT, question_for(prompt))
            calls += result.calls
            if not result.halted:
                break
        if calls and (reply := calls[-1].reply):
            model.cache.traced(prompt, reply.id, calls[-1].ended)
        return replace(result, calls=calls)

    async def identity(self, model: Model, call: Call | None) -> dict[str, str]:
        reply = call and call.reply
        facts = {
            "window": model.capabilities.listed_window,
            "model": reply and reply.model,
            "system_fingerprint": reply and reply.build,
        }
        found = plain_facts(facts)
        for path in PAGES:
            with contextlib.suppress(CallError):
                found |= read_identity(path, await self._endpoint.get(path), model.name)
        return found

    async def _explained(self, finding: Finding, model: Model, baseline: ModelBaseline) -> Finding:
        if finding.change:
            said = differences(baseline.server, await self.identity(model, finding.call))
            finding.change = replace(finding.change, server=said)
        return finding

    async def _record_long(self, model: Model, families: Sequence[Family]) -> LongFingerprint | None:
        """The longest baseline level that the server reads whole."""
        for family in (family for family in families if family.needs_long_prompts):
            for level in reversed(family.baseline_levels):
                question = build(family, level, 0, None)
                result = await self._trials.ask(model, TRACING, LONG, _unanswered(question))
                if not result.problem and (read := _read(result)):
                    return LongFingerprint(
                        probe=family.name, level=level, seed=0, digest=digest_of(question), prompt_tokens=read
                    )
        return None


def _trace(prompt: str, result: Result) -> Fingerprint:
    reply = result.calls[-1].reply
    assert reply is not None
    return fingerprint_from(prompt, reply)


def _read(result: Result) -> int:
    reply = result.calls[-1].reply if result.calls else None
    return reply.usage.input if reply and reply.usage else 0


def _rebuilt(long: LongFingerprint) -> Question | None:
    family = FAMILIES.get(long.probe)
    with contextlib.suppress(UnsuitableError):
        if family and long.level in family.levels:
            question = build(family, long.level, long.seed, None)
            return question if digest_of(question) == long.digest else None
    return None


def _unanswered(question: Question) -> Question:
    return replace(question, prompt=replace(question.prompt, max_tokens=1), clipped=True, graded=False)
