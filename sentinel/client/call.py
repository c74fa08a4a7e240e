"""One call: a question is fitted to the model and sent, and its reply is graded."""

import logging
import math
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random

from sentinel.client.capabilities import (
    ALTERNATIVES,
    CUT,
    FEWEST,
    MOST,
    WINDOW,
    Capabilities,
    likeness,
    scope_of,
    was_cut_thinking,
)
from sentinel.client.classify import (
    Ability,
    LostAbilityError,
    RefusedError,
    cut_at,
    hear,
    lacking,
    require_answer,
    require_heeded,
)
from sentinel.client.crossings import Crossings
from sentinel.client.endpoint import CallError, Endpoint, Request
from sentinel.client.model import Model
from sentinel.client.results import Call, Result, excerpt
from sentinel.client.send import Bill, Sender
from sentinel.core.chat import Prompt, Reply
from sentinel.core.live import Target
from sentinel.core.observation import Clock, Example, Outcome
from sentinel.core.settings import Settings
from sentinel.core.shape import OVER, Shape
from sentinel.core.tokens import TokenCounter
from sentinel.probes.demands import meet
from sentinel.probes.grading import grade
from sentinel.probes.grading.visible import thinking_tokens
from sentinel.probes.paths.codes import codes_in, is_only_a_code
from sentinel.probes.trial import Grade, Question, UnsuitableError, shortfall
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request, thinking_allowance, untranslated

log = logging.getLogger(__name__)

WITHHELD = "The question and reply are withheld, since the probe was built from a user's text."
MAY_BE_ANOTHERS = "[withheld, since it may be another caller's; sampling.text_in_evidence shows it]"
_INDISPENSABLE = frozenset({"model", "messages", "prompt", "input", "max_completion_tokens", "max_output_tokens"})
_QUOTE = re.compile(r"""(?<!\w)['"]| where the count has""")
_MAX_TRIES = 16
_MIN_TO_FINISH = 64
_USUAL_CONTEXT, _USUAL_LONGEST, _LONGEST_BUILT_IN = 8000, 16_000, 34_500
_LONGEST_CURL = 100_000
"""Characters in an example's `curl` command. A longer request gets no command."""


class Caller:
    def __init__(
        self,
        settings: Settings,
        endpoint: Endpoint,
        sender: Sender,
        clock: Clock,
        on_call: Callable[[Call], None] = lambda call: None,
    ) -> None:
        self._settings, self._endpoint, self._sender, self._clock = settings, endpoint, sender, clock
        self._count, self._on_call = sender.count, on_call
        self.crossings = Crossings(clock)

    @property
    def most_answer(self) -> int:
        return min(self._settings.probes.max_answer_tokens, self._sender.budget.limit // 4)

    def affordable_tokens(self, capabilities: Capabilities) -> int:
        """The longest prompt. Unless the settings name one, a sidecar goes past the usual only if the traffic does."""
        longest = max(math.ceil(OVER * capabilities.longest_live), _LONGEST_BUILT_IN)
        is_needed = self._sender.is_once or capabilities.longest_live > _USUAL_CONTEXT
        most = self._settings.probes.max_context_tokens or (longest if is_needed else _USUAL_LONGEST)
        return min(most, self._sender.budget.limit // 4)

    def room_for_shapes(self, capabilities: Capabilities) -> int:
        """Their size is known well, so they may come nearer the window than other probes."""
        window = capabilities.listed_window or math.inf
        return int(min(self.affordable_tokens(capabilities), 0.99 * window - capabilities.spare))

    def counter(self, capabilities: Capabilities) -> TokenCounter:
        scale = capabilities.scale
        return lambda text: math.ceil(self._count(text) * scale)

    def max_prompt_tokens(self, capabilities: Capabilities, window: int | None) -> int:
        """Leaves room in the window for the answer, and in the hour for other probes."""
        room = math.inf if window is None else max(0.85 * window - 128 - capabilities.spare, window / 2)
        return int(min(self.affordable_tokens(capabilities), room))

    async def ask(
        self, question: Question, model: Model, result: Result, allowance: int | None = None, *, strict: bool = False
    ) -> Call:
        """Add the call to `result` too. Raises CallError, UnsuitableError or HaltedError if there is no answer.

        A reply that was cut off while thinking is asked for again with more room, even past an `allowance`. A `strict`
        question is a baseline's: no refusal is believed until it has been repeated.
        """
        if question.shape:
            result.target = aimed(result.target, question.shape)
        _require_place(question.prompt, result.target)
        if question.prompt.as_written and question.clipped and (question.prompt.max_tokens or 0) > self.most_answer:
            # A cut at Sentinel's own limit is no longer the task's.
            question = replace(question, prompt=replace(question.prompt, max_tokens=self.most_answer), clipped=False)
        counted, is_fixed = self._count_prompt(question.prompt), allowance is not None
        if _has_code(result):
            self.crossings.sent(question.expected.value)
        fit = partial(self._fit, question, counted, model.capabilities, result, allowance, strict=strict)
        for tries_left in reversed(range(_MAX_TRIES)):
            spare, request = model.capabilities.spare, fit()
            bill, reply, verdict, sent = Bill(), None, Grade(Outcome.SKIPPED), request.prompt.max_tokens or 0
            try:
                heard, graded = await self._answer(question, request, model, result, bill, strict=strict)
                require_heeded(question, graded, model.capabilities, is_fixed=is_fixed)
                verdict, cut = self._learn(question, request, heard, graded, model.capabilities)
                reply, verdict = heard, self._unless_crossed(question, heard, verdict)
            except CallError as error:
                is_least = is_fixed and not (model.capabilities.thinks and sent > (allowance or 0))
                if tries_left and (
                    error.is_overload or self._adapt(error, request, model.capabilities, is_fixed=is_least)
                ):
                    continue
                verdict = Grade(Outcome.ERROR)
                raise
            finally:
                if bill.requests:
                    self._note(request, question, verdict, reply, bill, result)
            if cut:
                raise LostAbilityError(f"the endpoint cuts prompts silently, to {cut:,} tokens; raise its context size")
            is_thinking = self._learn_cut(result.calls[-1], model.capabilities, spare, is_fixed=is_fixed)
            if not (is_thinking and tries_left and (fit().prompt.max_tokens or 0) > sent):
                if not question.clipped:
                    model.capabilities.learn_ending(is_runaway=is_thinking)
                break
        return result.calls[-1]

    async def cancel(self, question: Question, model: Model, result: Result) -> None:
        """Send the question, and hang up before its answer. It scores nothing."""
        bill, counted = Bill(), self._count_prompt(question.prompt)
        request = self._fit(question, counted, model.capabilities, result, question.prompt.max_tokens, strict=False)
        self.crossings.sent(question.expected.value)
        await self._sender.cancel(model, request, bill)
        if bill.requests:
            self._note(request, question, Grade(Outcome.SKIPPED), None, bill, result)

    def _learn_cut(self, call: Call, capabilities: Capabilities, spare: int, *, is_fixed: bool) -> bool:
        """Return whether the reply was cut off while thinking."""
        if call.grade.outcome is not Outcome.TRUNCATED or call.question.clipped or call.reply is None:
            return False
        needed, sent = call.question.prompt.max_tokens or 256, call.request.prompt.max_tokens or 0
        if (is_thinking := was_cut_thinking(call.reply, sent)) or not is_fixed:
            capabilities.learn_truncation(call.reply, needed, sent, self._settings.probes.max_answer_tokens, spare)
        return is_thinking

    def _unless_crossed(self, question: Question, reply: Reply, verdict: Grade) -> Grade:
        code = self.crossings.stray_code(question.prompt.last_user_text, reply.text)
        if not (code and verdict.outcome.scored):
            return verdict
        fault = f"The reply is crossed: it holds {code}, the code of another request."
        return Grade(Outcome.WRONG, fault=fault, is_crossed=True)

    def before_proof(self, example: Example) -> Example:
        """Where there are users, a reply may be one of theirs, and crossings are only ruled out before a page."""
        return self.without_reply(example) if self._sender.slots.load.arrivals else example

    def after_crossing(self, example: Example) -> Example:
        return self.without_reply(example) if self.crossings.are_recent else example

    def without_reply(self, example: Example) -> Example:
        """For a reply that may be a user's. A bare code is ours, and a note that quotes the reply goes with it."""
        if self._settings.sampling.text_in_evidence or not example.reply or is_only_a_code(example.reply):
            return example
        return replace(example, reply=MAY_BE_ANOTHERS, note="" if _QUOTE.search(example.note) else example.note)

    def example(self, call: Call, note: str, name: str = "") -> Example:
        """A failed call as proof that is safe to log, store and show."""
        probe, messages = call.request.probe, call.request.prompt.messages
        if call.question.private and not self._settings.sampling.text_in_evidence:
            return Example(call.ended, probe, call.level, note=WITHHELD)
        turns = [message.text if len(messages) == 1 else f"{message.role}: {message.text}" for message in messages]
        texts = excerpt("\n".join(turns)), excerpt(call.question.expected.value), excerpt(call.reply_text)
        curl = "" if call.request.prompt.handling else self._endpoint.curl(call.request)
        example = Example(call.ended, probe, call.level, *texts, note, curl if len(curl) <= _LONGEST_CURL else "", name)
        question, expected = call.question, call.question.expected
        if not call.right and self.crossings.are_recent:
            example = self.without_reply(example)
        elif not call.right and codes_in(expected.value):
            # A spoilt code is the first sign of crossed replies, so even a page doesn't show it.
            example = self.before_proof(example)
        is_special = question.judge or question.demands or expected.unknowable or not question.graded
        if is_special or call.right or example.expected != expected.value:
            return example
        return replace(example, kind=expected.kind, options=expected.options)

    def _count_prompt(self, prompt: Prompt) -> int:
        texts = [f"{message.text} {message.tool_calls or ''}" for message in prompt.messages]
        texts += [str(part) for part in (*prompt.tools, prompt.json_schema) if part]
        return sum(map(self._count, texts)) + 4 * len(texts)

    def _fit(
        self,
        question: Question,
        counted: int,
        capabilities: Capabilities,
        result: Result,
        allowance: int | None,
        *,
        strict: bool,
    ) -> Request:
        target, prompt = result.target, question.prompt
        dialect, needed = DIALECTS[target.dialect], prompt.max_tokens or 256
        budget, most = thinking_allowance(dialect, target.reasoning), 0
        if allowance is None or (capabilities.deserves_room and not question.clipped):
            most = needed if question.clipped else self._allowance(needed, counted, target, capabilities)
            limits = capabilities.limits.in_force(scope_of(target))
            most = max(max(most, dialect.least_max_tokens) + budget, limits.get(FEWEST, 0))
            most = min(most, limits.get(MOST, sys.maxsize))
            if window := capabilities.window(target):
                most = min(most, _most_within(window, counted, capabilities))
        if allowance is not None:
            most = max(most, max(needed if question.clipped else allowance, dialect.least_max_tokens) + budget)
        prompt = replace(prompt, model=target.model, reasoning=target.reasoning, max_tokens=most)
        if question.private and result.sample:
            prompt = prompt.handled_like(result.sample.prompt)
        refused = capabilities.refused_fields.in_force(likeness(target, prompt), sure=strict)
        return Request(
            target, prompt, result.family.name, counted, frozenset(refused).difference(prompt.as_written or ())
        )

    def _allowance(self, needed: int, counted: int, target: Target, capabilities: Capabilities) -> int:
        raised = min(needed + capabilities.spare, self.most_answer)
        if raised > needed and (window := capabilities.window(target)):
            raised = min(raised, _room(window, counted, capabilities))
        return max(needed, raised)

    async def _answer(
        self, question: Question, request: Request, model: Model, result: Result, bill: Bill, *, strict: bool
    ) -> tuple[Reply, Grade]:
        """Raises CallError unless the reply is the model's."""
        capabilities, hear_ = (
            model.capabilities,
            partial(self._hear, model=model, result=result, bill=bill, strict=strict),
        )
        if question.is_repeated:
            await hear_(request)
        reply = await hear_(request)
        verdict = _grade(question, reply)
        if not request.prompt.stream or reply.usage:
            require_answer(reply, verdict, question.expected, capabilities)
        elif verdict.outcome is not Outcome.CORRECT:
            # A stream that breaks off counts no tokens, so it takes a whole reply to show that a model is there.
            whole = await hear_(replace(request, prompt=replace(request.prompt, stream=False)))
            require_answer(whole, _grade(question, whole), question.expected, capabilities)
        return reply, verdict

    async def _hear(self, request: Request, model: Model, result: Result, bill: Bill, *, strict: bool) -> Reply:
        asked, capabilities, counted = request.prompt, model.capabilities, request.counted
        expires = result.sample.time + self._settings.sampling.max_age if result.sample else math.inf

        async def send(sent: Request) -> Reply:
            if sent.prompt is not asked:
                sent = replace(sent, counted=self._count_prompt(sent.prompt))
            try:
                return await self._sender.send(model, sent, bill, expires=expires)
            except CallError as error:
                # The model ran, which is all that a question without the ability has to show.
                if sent.prompt is not asked and error.kind == "too_few":
                    return Reply()
                raise

        try:
            return await hear(request, send, capabilities, Random(result.seed), strict=strict)
        except RefusedError as refused:
            why, is_long = f"the endpoint refuses {refused.ability}", refused.ability is Ability.LENGTH
            if is_long:
                capabilities.learn_overflow(
                    request.target, counted, asked.max_tokens or 0, window := refused.error.tokens
                )
                why = f"the prompt doesn't fit the model's window{f' of {window:,} tokens' if window else ''}"
            raise LostAbilityError(why, refused.error.said, not_offered=not is_long) from None

    def _learn(
        self, question: Question, request: Request, reply: Reply, verdict: Grade, capabilities: Capabilities
    ) -> tuple[Grade, int | None]:
        """Return the grade, and the tokens to which the prompt was cut, if it was: a wrong answer then has none."""
        target, prompt, counted = request.target, request.prompt, request.counted
        capabilities.thinks = capabilities.thinks or thinking_tokens(reply) > 0
        for field in build_request(DIALECTS[target.dialect], prompt, request.refused).keys() - request.refused:
            capabilities.refused_fields.unlearn(likeness(target, prompt), field)
        if (given := shortfall(question, reply)) is not None:
            capabilities.limits.learn(scope_of(target), ALTERNATIVES, given)
        if cut := cut_at(reply, request, capabilities, generated=not question.private):
            capabilities.limits.learn(scope_of(target), CUT, cut)
            return verdict if verdict.outcome is Outcome.CORRECT else Grade(Outcome.SKIPPED), cut
        usage = reply.usage if reply.usage and reply.usage.input else None
        capabilities.learn_answer(target, counted, prompt.max_tokens or 0, usage)
        return verdict, None

    def _adapt(self, error: CallError, request: Request, capabilities: Capabilities, *, is_fixed: bool) -> bool:
        """Learn from a refusal of the request's settings, and return whether it is worth sending again."""
        target, most = request.target, request.prompt.max_tokens or 0
        window = error.tokens if error.kind == "overflow" else None
        if error.kind == "parameter" and error.parameter not in {
            *request.refused,
            *_INDISPENSABLE,
            *request.prompt.handling,
            *(request.prompt.as_written or ()),
        }:
            like = likeness(target, request.prompt)
            if capabilities.refused_fields.last(like, error.parameter) is None:
                log.info("%s refuses the field %r, so such probes will do without it", target.model, error.parameter)
            capabilities.refused_fields.learn(like, error.parameter)
        elif error.kind == "too_few" and not is_fixed and most < self.most_answer:
            capabilities.limits.learn(scope_of(target), FEWEST, min(max(4 * most, _MIN_TO_FINISH), self.most_answer))
        elif error.kind == "too_many" and not is_fixed and 0 < (lower := error.tokens or most // 2) < most:
            capabilities.limits.learn(scope_of(target), MOST, lower)
        elif window and not is_fixed and most > _most_within(window, request.counted, capabilities):
            capabilities.limits.learn(scope_of(target), WINDOW, window)
        else:
            return False
        return True

    def _note(
        self, request: Request, question: Question, verdict: Grade, reply: Reply | None, bill: Bill, result: Result
    ) -> None:
        trace = result.sample.trace if result.sample else None
        times = bill.started, self._clock()
        call = Call(request, result.level, question, verdict, reply, bill.cost, *times, trace, bill.load)
        result.calls.append(call)
        self._on_call(call)


def _require_place(prompt: Prompt, target: Target) -> None:
    if ability := lacking(DIALECTS[target.dialect], prompt):
        raise UnsuitableError(f"this API has no place for {ability}", not_offered=True)
    if fields := untranslated(DIALECTS[target.dialect], prompt):
        raise UnsuitableError(f"only the chat API has a place for a task's {fields[0]}; see upstream.probe_path")


def _has_code(result: Result) -> bool:
    return bool(result.family.path and result.family.path.has_code)


def aimed(target: Target, shape: Shape) -> Target:
    """With the shape's own API and reasoning settings."""
    if shape.api in DIALECTS and shape.api != target.dialect:
        target = Target(target.model, shape.api, DIALECTS[shape.api].route, body=target.body)
    return replace(target, reasoning={**target.reasoning, **shape.reasoning}) if shape.reasoning else target


def _room(window: int, counted: int, capabilities: Capabilities) -> int:
    """The tokens that a window surely leaves for the answer."""
    return int(window - 1.1 * counted * capabilities.scale) - 64


def _most_within(window: int, counted: int, capabilities: Capabilities) -> int:
    """The highest token limit to send. An answer may keep half the window: past that, it is the prompt that is long."""
    return max(_room(window, counted, capabilities), window // 2, 1)


def _grade(question: Question, reply: Reply) -> Grade:
    if question.judge:
        return question.judge(reply)
    if not question.graded:
        return Grade(Outcome.SKIPPED)
    reply = replace(reply, finish="stop") if question.clipped else reply
    return meet(question.demands, reply) if question.demands else grade(question.expected, reply)
