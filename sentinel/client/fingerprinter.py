"""Asks for a model's fingerprints, to record them or to see whether its server has changed."""

import contextlib
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from sentinel.baseline.bank import build, digest_of
from sentinel.baseline.cache import SAME_IDS
from sentinel.baseline.change import Change, Replay, cut_short, differences, fingerprint_from, noise_of, question_for
from sentinel.baseline.file import Fingerprint, Fingerprints, LongFingerprint, ModelBaseline, Thinking
from sentinel.baseline.prompts import PROMPTS
from sentinel.baseline.thinking import FEWEST, FEWEST_ASKED, QUESTIONS, ThinkingReplay
from sentinel.client.endpoint import CallError, Endpoint
from sentinel.client.model import Model
from sentinel.client.results import Call, Result
from sentinel.client.send import MAX_YIELDS
from sentinel.client.trials import Trials
from sentinel.core.cancel import all_of
from sentinel.core.chat import Reply
from sentinel.core.shape import shape_named
from sentinel.probes.catalogue import FAMILIES, FINGERPRINTING
from sentinel.probes.grading.visible import thinking_tokens, visible_text
from sentinel.probes.shapes.effort import needing_thought
from sentinel.probes.trial import Family, Question, UnsuitableError
from sentinel.wire.identity import PAGES, plain_facts, read_identity

SHORT, LONG, THINKING = "trace", "long_trace", "thinking"
_MIN_PROMPTS = 8
_MAX_ERRORS = 2
_ROOM, _ANSWER = 3, 512
"""A question is cut at so many times its recorded thinking, and so many tokens more."""


@dataclass(slots=True)
class Finding:
    changed: bool | None = None
    """None if that could not be told."""
    change: Change | None = None
    call: Call | None = None
    """The one that shows the change, or else the last."""
    offset: int = 0
    """Of the short prompts' token counts."""


class Fingerprinter:
    """For one model, with the settings of one baseline. `results` has all that it has asked."""

    def __init__(
        self, trials: Trials, endpoint: Endpoint, model: Model, baseline: ModelBaseline | None, most_answer: int
    ) -> None:
        self._most_answer = most_answer
        self.results: list[Result] = []
        self._trials, self._endpoint, self._model, self._baseline = trials, endpoint, model, baseline

    @property
    def tokens(self) -> int:
        return sum(result.tokens for result in self.results)

    async def record(self, families: Sequence[Family], max_tokens: float, at_once: int) -> ModelBaseline:
        """Return the baseline with new fingerprints, or with none if too few prompts were answered.

        Each prompt is asked twice. The second pass is concurrent, since batching is what adds noise.
        """
        assert self._baseline is not None
        answered, errors = list[tuple[str, Result]](), 0
        for prompt in PROMPTS:
            result = await self.ask(prompt)
            errors = errors + 1 if result.problem else 0
            answered += [] if result.problem else [(prompt, result)]
            if 2 * self.tokens > max_tokens or errors >= _MIN_PROMPTS:
                break
        pairs: list[tuple[Fingerprint, Fingerprint]] = []
        for at in range(0, len(answered), at_once):
            batch = answered[at : at + at_once]
            again = await all_of([self.ask(prompt) for prompt, _ in batch])
            both = zip(batch, again, strict=True)
            pairs += [(fingerprint_of(p, one), fingerprint_of(p, two)) for (p, one), two in both if not two.problem]
        server, recorded = await self._identity(answered[-1][1].calls[-1] if answered else None), None
        if len(pairs) >= _MIN_PROMPTS:
            short, second = zip(*pairs, strict=True)
            noise = noise_of(short, second)
            long = await self._record_long(families) if short[0].prompt_tokens and not noise.counts_vary else None
            recorded = Fingerprints(short=short, noise=noise, long=long)
        return self._baseline.model_copy(update={"fingerprints": recorded, "server": server})

    async def check_short(self, rng: Random, was: bool | None = None) -> Finding:
        """`was` is what the last check found. A few fingerprints are asked several times each."""
        recorded = self._recorded
        replay, calls, errors = Replay(recorded.noise, was), {}, 0
        for before in rng.sample(recorded.short, len(recorded.short)) * math.ceil(_MIN_PROMPTS / len(recorded.short)):
            result = await self.ask(before.prompt)
            errors = errors + 1 if result.problem else 0
            if result.halted or errors >= _MAX_ERRORS:
                return Finding()
            if not result.problem:
                calls[before.prompt] = result.calls[-1]
                replay.add(before, fingerprint_of(before.prompt, result))
            while first := replay.to_repeat():
                if (again := await self.ask(first.prompt)).problem:
                    return Finding()
                replay.add_repeat(first, fingerprint_of(first.prompt, again))
            if replay.is_done:
                break
        change = replay.change()
        call = calls[change.prompt] if change else None
        return await self._explained(Finding(replay.changed, change, call, replay.offset))

    async def check_long(self, offset: int) -> Finding:
        long = self._recorded.long
        if long is None or (question := _rebuilt(long)) is None:
            return Finding()
        result = await self._send(LONG, _unanswered(question))
        if read := _read(result):
            change = cut_short(long.prompt_tokens, read, offset)
        elif result.lost_ability:
            sign = f"A prompt of {long.prompt_tokens:,} tokens was taken before, and is refused now."
            change = Change("context_cut", sign)
        else:
            return Finding()
        return await self._explained(Finding(bool(change), change, result.calls[-1]))

    async def record_thinking(self, setting: str, max_tokens: float, at_once: int) -> Thinking | None:
        """None if too few questions were answered in time. The first goes alone, to show what they cost."""
        tokens, began, seeds = dict[int, int](), self.tokens, list(range(QUESTIONS))
        while seeds:
            left, asked = max_tokens - (spent := self.tokens - began), QUESTIONS - len(seeds)
            count = min(max(int(left * asked / max(spent, 1)), FEWEST_ASKED - asked), at_once) if asked else 1
            batch, seeds = seeds[: max(count, 0)], seeds[count:] if count > 0 else []
            results = await all_of([self._think(setting, it, sys.maxsize) for it in batch])
            for seed, result in zip(batch, results, strict=True):
                if not result.problem and (reply := result.calls[-1].reply) and _has_thought(reply):
                    tokens[seed] = thinking_tokens(reply)
            if not tokens and self.results[-1].problem:
                return None
            if tokens and not any(tokens.values()):
                return Thinking(setting=setting, tokens={})
        return Thinking(setting=setting, tokens=tokens) if len(tokens) >= FEWEST else None

    async def check_thinking(self, records: Sequence[Thinking], was: bool | None = None) -> Finding:
        """A check that is repeated for ever has many chances to err, so it takes two to overturn "unchanged"."""
        found = Finding()
        for recorded in (it for it in records if it.tokens):
            found = await self._replay_thinking(recorded)
            if found.changed and was is False:
                found = await self._replay_thinking(recorded)
            if found.changed or (was and found.changed is None):
                break
        return await self._explained(found)

    async def _replay_thinking(self, recorded: Thinking) -> Finding:
        replay, call = ThinkingReplay(recorded.setting), None
        for seed, before in recorded.tokens.items():
            result = await self._think(recorded.setting, seed, _ROOM * before + _ANSWER)
            if result.problem or (call := result.calls[-1]).reply is None:
                return Finding()
            # One that was cut for want of room says only that it is no shorter.
            if (now := thinking_tokens(call.reply)) > before or _has_thought(call.reply):
                replay.add(before, now)
            if replay.is_done:
                break
        return Finding(replay.changed, replay.change(), call)

    async def _think(self, setting: str, seed: int, room: int) -> Result:
        question = replace(needing_thought(Random(seed)), shape=shape_named(setting))
        return await self._send(THINKING, _unanswered(question, min(room, self._most_answer)))

    async def look_for_cache(self) -> None:
        """Repeat a prompt, and if its reply has the same id, enough others for `CacheSigns` to be sure."""
        for _ in range(2):
            await self.ask(PROMPTS[0])
        for prompt in PROMPTS[:SAME_IDS] * SAME_IDS if self._model.cache.has_repeated_id(PROMPTS[0]) else ():
            await self.ask(prompt)

    async def ask(self, prompt: str = PROMPTS[0]) -> Result:
        """Again if it gave way to live traffic, or a busy server would never see a check to its end."""
        for _ in range(MAX_YIELDS + 1):
            if not (result := await self._send(SHORT, question_for(prompt))).halted:
                break
        if result.calls and (reply := result.calls[-1].reply):
            self._model.cache.replied(prompt, reply.id, result.calls[-1].ended)
        return result

    @property
    def _recorded(self) -> Fingerprints:
        assert self._baseline is not None
        assert self._baseline.fingerprints is not None
        return self._baseline.fingerprints

    async def _send(self, level: str, question: Question) -> Result:
        target = self._model.target_of(self._baseline)
        self.results.append(await self._trials.ask(self._model, FINGERPRINTING, level, question, target=target))
        return self.results[-1]

    async def _identity(self, call: Call | None) -> dict[str, str]:
        reply, model = call and call.reply, self._model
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

    async def _explained(self, finding: Finding) -> Finding:
        if finding.change and self._baseline:
            said = differences(self._baseline.server, await self._identity(finding.call))
            finding.change = replace(finding.change, server=said)
        return finding

    async def _record_long(self, families: Sequence[Family]) -> LongFingerprint | None:
        """The longest baseline level that the server reads whole."""
        for family in (family for family in families if family.needs_long_prompts):
            for level in reversed(family.baseline_levels):
                question = build(family, level, 0, None)
                result = await self._send(LONG, _unanswered(question))
                if not result.problem and (read := _read(result)):
                    return LongFingerprint(
                        probe=family.name, level=level, seed=0, digest=digest_of(question), prompt_tokens=read
                    )
        return None


def fingerprint_of(prompt: str, result: Result) -> Fingerprint:
    reply = result.calls[-1].reply
    assert reply is not None
    return fingerprint_from(prompt, reply)


def _has_thought(reply: Reply) -> bool:
    """To the end, even if its answer was then cut off."""
    return reply.finish != "length" or bool(visible_text(reply))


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


def _unanswered(question: Question, max_tokens: int = 1) -> Question:
    """Only its counts of tokens matter."""
    return replace(question, prompt=replace(question.prompt, max_tokens=max_tokens), clipped=True, graded=False)
