"""Asks one question: fits it to the model, pays for it, sends it and grades the reply."""

import asyncio
import logging
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from sentinel.core.chat import Prompt, Reply, Usage
from sentinel.core.observation import Clock, Outcome
from sentinel.core.settings import Settings
from sentinel.core.tokens import TokenCounter
from sentinel.probes.grading import grade
from sentinel.probes.trial import Grade, Question, UnsuitableError
from sentinel.shadow.calls import Caller, CallError, Request
from sentinel.shadow.gate import Gate
from sentinel.shadow.results import Call, Result
from sentinel.shadow.traits import Traits
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import thinking_allowance

log = logging.getLogger(__name__)

_NO_TOOLS = "the endpoint doesn't offer tool calling"
_INDISPENSABLE = frozenset({"model", "messages", "prompt", "input", "max_completion_tokens", "max_output_tokens"})
_MOST_REFUSED = 8


class RefusedError(UnsuitableError):
    """The endpoint itself won't take the request, as against Sentinel's settings ruling it out."""


class Asker:
    def __init__(
        self,
        settings: Settings,
        caller: Caller,
        gate: Gate,
        clock: Clock,
        count_tokens: TokenCounter,
        on_call: Callable[[Call], None],
    ) -> None:
        self.caller, self.gate = caller, gate
        self.traits: defaultdict[str, Traits] = defaultdict(Traits)
        self._settings, self._clock, self._count, self._on_call = settings, clock, count_tokens, on_call

    def counter(self, model: str) -> TokenCounter:
        scale = self.traits[model].scale
        return lambda text: math.ceil(self._count(text) * scale)

    def max_prompt_tokens(self, model: str) -> int:
        """Leaves room in the window for the answer, and in the hour for other probes."""
        traits = self.traits[model]
        room = math.inf if traits.window is None else max(0.85 * traits.window - 128 - traits.spare, traits.window / 2)
        return int(min(self.affordable_tokens, room))

    @property
    def affordable_tokens(self) -> int:
        return min(self._settings.probes.max_context_tokens, self.gate.budget.limit // 4)

    async def ask(self, question: Question, result: Result, allowance: int | None = None) -> Call:
        """Add the call to `result` too. Raises CallError, UnsuitableError or HaltedError if there is no reply."""
        target = result.plan.target
        traits, dialect = self.traits[target.model], DIALECTS[target.dialect]
        if question.prompt.tools and not dialect.has_tools:
            raise UnsuitableError(_NO_TOOLS)
        counted = await asyncio.to_thread(self._count_prompt, question.prompt)
        needed = question.prompt.max_tokens or 256
        most = needed if question.clipped else allowance or self._allowance(needed, counted, traits)
        most = max(most, dialect.least_max_tokens) + thinking_allowance(dialect, target.reasoning)
        prompt = replace(question.prompt, model=target.model, stream=False, reasoning=target.reasoning, max_tokens=most)
        while True:
            request = Request(target, prompt, result.plan.family.name, traits.refused)
            try:
                call = await self._send(request, question, counted, result)
            except CallError as error:
                self._adapt(error, request, counted)
            else:
                if call.reply and call.grade.outcome is Outcome.TRUNCATED and not (allowance or question.clipped):
                    traits.learn_truncation(call.reply, needed, self._settings.probes.max_answer_tokens)
                return call

    def _count_prompt(self, prompt: Prompt) -> int:
        texts = [f"{message.text} {message.tool_calls or ''}" for message in prompt.messages]
        texts += [str(part) for part in (*prompt.tools, prompt.json_schema) if part]
        return sum(map(self._count, texts)) + 4 * len(texts)

    def _allowance(self, needed: int, counted: int, traits: Traits) -> int:
        raised = min(needed + traits.spare, self._settings.probes.max_answer_tokens, self.gate.budget.limit // 4)
        if traits.window is not None:
            raised = min(raised, int(traits.window - 1.1 * counted * traits.scale) - 64)
        return max(needed, raised)

    async def _send(self, request: Request, question: Question, counted: int, result: Result) -> Call:
        traits, allowance = self.traits[request.target.model], request.prompt.max_tokens or 0
        reserved, sample = traits.most_cost(counted, allowance, self.gate.budget.limit), result.plan.sample
        if reserved > self.gate.budget.limit:
            raise UnsuitableError("one request could cost more than probes.tokens_per_hour")
        deadline = sample.time + self._settings.sampling.max_age if sample else math.inf
        await self.gate.enter(request.target.model, reserved, deadline)
        started, cost = self._clock(), Usage(reserved - allowance, allowance)

        def record(verdict: Grade, reply: Reply | None) -> Call:
            trace = sample.trace if sample else None
            call = Call(request, result.level, question, verdict, reply, cost, started, self._clock(), trace)
            result.calls.append(call)
            self._on_call(call)
            return call

        try:
            reply = await self.caller.ask(request)
            if reply.usage and reply.usage.input:
                cost = reply.usage
                traits.learn_usage(counted, allowance, cost)
        except CallError as error:
            # A request that broke off may still have run to its end.
            cost = cost if error.kind == "broken" else Usage(0, 0)
            record(Grade(Outcome.SKIPPED if _is_misfit(error, request) else Outcome.ERROR), None)
            raise
        finally:
            self.gate.budget.settle(reserved, cost.input + cost.output)
        self.gate.served(request.target.model)
        graded = replace(reply, finish="stop") if question.clipped else reply
        return record(await asyncio.to_thread(grade, question.expected, graded), reply)

    def _adapt(self, error: CallError, request: Request, counted: int) -> None:
        """Learn from a refusal. Return only if the request is worth sending again."""
        prompt, traits = request.prompt, self.traits[request.target.model]
        if error.kind == "busy":
            self.gate.back_off(prompt.model, error.retry_after)
        if not _is_misfit(error, request):
            raise error
        if error.kind == "parameter":
            log.info("%s refuses the field %r, so probes will do without it", prompt.model, error.parameter)
            traits.refused |= {error.parameter}
            return
        if error.kind == "overflow":
            size = int(counted * traits.scale) + (prompt.max_tokens or 0)
            if error.window and size < error.window:
                traits.scale = min(4.0, traits.scale * 1.1 * error.window / size)
            traits.window = error.window or max(256, int(0.75 * min(size, traits.window or size)))
            raise RefusedError(f"the prompt doesn't fit the model's window of about {traits.window:,} tokens")
        raise RefusedError(_NO_TOOLS)


def _is_misfit(error: CallError, request: Request) -> bool:
    """Whether the request didn't suit the endpoint, as against the endpoint failing."""
    if error.kind == "parameter":
        return error.parameter not in request.refused | _INDISPENSABLE and len(request.refused) < _MOST_REFUSED
    about_tools = bool(request.prompt.tools) and (error.kind == "tools" or error.status in (400, 422))
    return error.kind == "overflow" or about_tools
