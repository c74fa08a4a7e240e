"""One call: a question is fitted to the model, waits for room, is paid for and sent, and its reply is graded."""

import asyncio
import logging
import math
from collections.abc import Callable
from dataclasses import replace

from sentinel.core.chat import Prompt, Reply, Usage
from sentinel.core.live import Sample
from sentinel.core.observation import Clock, Example, Outcome
from sentinel.core.settings import Settings
from sentinel.core.tokens import TokenCounter
from sentinel.probes.grading import grade
from sentinel.probes.trial import Grade, Question, UnsuitableError
from sentinel.shadow.endpoint import CallError, Endpoint, Request
from sentinel.shadow.results import Call, Result, excerpt
from sentinel.shadow.spend import Budget
from sentinel.shadow.traits import Traits
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import thinking_allowance

log = logging.getLogger(__name__)

WITHHELD = "The question and reply are withheld, since the probe was built from a user's text."
_NO_TOOLS = "the endpoint doesn't offer tool calling"
_INDISPENSABLE = frozenset({"model", "messages", "prompt", "input", "max_completion_tokens", "max_output_tokens"})
_MOST_REFUSED = 8
_POLL = 0.25
_TRICKLE_INTERVALS, _FASTEST_TRICKLE, _SLOWEST_TRICKLE = 10, 2.0, 60.0
_LONGEST_CURL = 100_000


class RefusedError(UnsuitableError):
    """The endpoint itself won't take the request, as against Sentinel's settings ruling it out."""


class HaltedError(Exception):
    """The request was not sent, and the trial ends with no score."""


class Caller:
    def __init__(
        self,
        settings: Settings,
        endpoint: Endpoint,
        budget: Budget,
        clock: Clock,
        count_tokens: TokenCounter,
        on_call: Callable[[Call], None] = lambda call: None,
        *,
        once: bool = False,
    ) -> None:
        """For a run that is made `once`, a spent budget is the end, and `probes.paused` doesn't apply."""
        self.paused = settings.probes.paused and not once
        self.live_requests = 0
        self.affordable_tokens = min(settings.probes.max_context_tokens, budget.limit // 4)
        self._settings, self._endpoint, self.budget, self._clock = settings, endpoint, budget, clock
        self._count, self._on_call, self._once = count_tokens, on_call, once
        interval = _SLOWEST_TRICKLE if settings.probes.interval is None else settings.probes.interval
        self._trickle = min(max(_TRICKLE_INTERVALS * interval, _FASTEST_TRICKLE), _SLOWEST_TRICKLE)
        self._last_sent = -math.inf

    def counter(self, traits: Traits) -> TokenCounter:
        scale = traits.scale
        return lambda text: math.ceil(self._count(text) * scale)

    def max_prompt_tokens(self, traits: Traits) -> int:
        """Leaves room in the window for the answer, and in the hour for other probes."""
        room = math.inf if traits.window is None else max(0.85 * traits.window - 128 - traits.spare, traits.window / 2)
        return int(min(self.affordable_tokens, room))

    async def ask(self, question: Question, traits: Traits, result: Result, allowance: int | None = None) -> Call:
        """Add the call to `result` too. Raises CallError, UnsuitableError or HaltedError if there is no reply."""
        target, dialect = result.target, DIALECTS[result.target.dialect]
        if question.prompt.tools and not dialect.has_tools:
            raise UnsuitableError(_NO_TOOLS)
        counted, needed = self._count_prompt(question.prompt), question.prompt.max_tokens or 256
        most = needed if question.clipped else allowance or self._allowance(needed, counted, traits)
        most = max(most, dialect.least_max_tokens) + thinking_allowance(dialect, target.reasoning)
        prompt = replace(question.prompt, model=target.model, stream=False, reasoning=target.reasoning, max_tokens=most)
        while True:
            request = Request(target, prompt, result.family.name, traits.refused)
            try:
                call = await self._send(request, question, counted, traits, result)
            except CallError as error:
                self._adapt(error, request, counted, traits)
            else:
                if call.reply and call.grade.outcome is Outcome.TRUNCATED and not (allowance or question.clipped):
                    traits.learn_truncation(call.reply, needed, self._settings.probes.max_answer_tokens)
                return call

    def example(self, call: Call, note: str) -> Example:
        """A failed call as proof that is safe to log, store and show."""
        probe, messages = call.request.probe, call.request.prompt.messages
        if call.question.private and not self._settings.sampling.text_in_evidence:
            return Example(call.ended, probe, call.level, note=WITHHELD)
        turns = [message.text if len(messages) == 1 else f"{message.role}: {message.text}" for message in messages]
        texts = excerpt("\n".join(turns)), excerpt(call.question.expected.value), excerpt(call.reply_text)
        curl = self._endpoint.curl(call.request)
        return Example(call.ended, probe, call.level, *texts, note, curl if len(curl) <= _LONGEST_CURL else "")

    def _count_prompt(self, prompt: Prompt) -> int:
        texts = [f"{message.text} {message.tool_calls or ''}" for message in prompt.messages]
        texts += [str(part) for part in (*prompt.tools, prompt.json_schema) if part]
        return sum(map(self._count, texts)) + 4 * len(texts)

    def _allowance(self, needed: int, counted: int, traits: Traits) -> int:
        raised = min(needed + traits.spare, self._settings.probes.max_answer_tokens, self.budget.limit // 4)
        if traits.window is not None:
            raised = min(raised, int(traits.window - 1.1 * counted * traits.scale) - 64)
        return max(needed, raised)

    async def _reserve(self, tokens: int, traits: Traits, sample: Sample | None) -> None:
        """Wait until live traffic, the model and the budget all have room."""
        limit = self.budget.limit
        if tokens > limit:
            raise UnsuitableError("one request could cost more than probes.tokens_per_hour")
        while True:
            now = self._clock()
            if self.paused:
                raise HaltedError("probes are paused")
            if sample and now > sample.time + self._settings.sampling.max_age:
                raise HaltedError("the sample grew too old to use")
            crowded = self.live_requests > self._settings.probes.max_live_inflight
            if now >= traits.busy_until and not (crowded and now < self._last_sent + self._trickle):
                if self.budget.reserve(tokens):
                    self._last_sent = now
                    return
                if self._once:
                    raise HaltedError(f"the budget of {limit:,} tokens (probes.tokens_per_hour) is spent")
            await asyncio.sleep(_POLL)

    async def _send(self, request: Request, question: Question, counted: int, traits: Traits, result: Result) -> Call:
        allowance = request.prompt.max_tokens or 0
        reserved = traits.most_cost(counted, allowance, self.budget.limit)
        await self._reserve(reserved, traits, result.sample)
        started, cost = self._clock(), Usage(reserved - allowance, allowance)

        def note(verdict: Grade, reply: Reply | None) -> Call:
            trace = result.sample.trace if result.sample else None
            call = Call(request, result.level, question, verdict, reply, cost, started, self._clock(), trace)
            result.calls.append(call)
            self._on_call(call)
            return call

        try:
            reply = await self._endpoint.ask(request)
            if reply.usage and reply.usage.input:
                cost = reply.usage
                traits.learn_usage(counted, allowance, cost)
        except CallError as error:
            # A request that broke off may still have run to its end.
            cost = cost if error.kind == "broken" else Usage(0, 0)
            note(Grade(Outcome.SKIPPED if _is_misfit(error, request) else Outcome.ERROR), None)
            raise
        finally:
            self.budget.settle(reserved, cost.input + cost.output)
        traits.backoff = 0.0
        return note(grade(question.expected, replace(reply, finish="stop") if question.clipped else reply), reply)

    def _adapt(self, error: CallError, request: Request, counted: int, traits: Traits) -> None:
        """Learn from a refusal. Return only if the request is worth sending again."""
        if error.kind == "busy":
            traits.learn_busy(self._clock(), error.retry_after)
        if not _is_misfit(error, request):
            raise error
        if error.kind == "parameter":
            log.info("%s refuses the field %r, so probes will do without it", request.prompt.model, error.parameter)
            traits.refused |= {error.parameter}
            return
        if error.kind == "overflow":
            traits.learn_overflow(counted, request.prompt.max_tokens or 0, error.window)
            raise RefusedError(f"the prompt doesn't fit the model's window of about {traits.window:,} tokens")
        raise RefusedError(_NO_TOOLS)


def _is_misfit(error: CallError, request: Request) -> bool:
    """Whether the request didn't suit the endpoint, as against the endpoint failing."""
    if error.kind == "parameter":
        return error.parameter not in request.refused | _INDISPENSABLE and len(request.refused) < _MOST_REFUSED
    about_tools = bool(request.prompt.tools) and (error.kind == "tools" or error.status in (400, 422))
    return error.kind == "overflow" or about_tools
