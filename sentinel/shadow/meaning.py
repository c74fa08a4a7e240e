"""What a call was: an answer, a lost ability, or lost sight. Nothing else decides that.

Only the first two can count against the model. Lost sight is a `CallError`, and is whatever isn't shown to be more.

A gateway can write a 200 of its own, so these are lost sight: a stream that broke off, a reply that a filter emptied,
and an empty reply that counts no tokens. So is any reply whose usage is 0, or is missing where there used to be one,
until such a reply has held a right answer.

Before a refusal scores 0, Sentinel sends four more pairs, with and without
the ability, each in random order. One answer with it, or one failure without it, ends the matter. So random errors, or
one bad backend in a rota, don't page. While the ability stays lost, each trial sends one pair.

An endpoint may also cut a long prompt without a word. Sentinel sees that when the reported count equals the window or,
for generated English of 900 tokens or more, is under 60% of its own count or the same for three different prompts. The
cut is reported as the server's, and is no trial of `context_recall`. It pages only if the model misses baseline
questions because of it.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from enum import StrEnum
from random import Random
from typing import Any, NamedTuple

from sentinel.core.chat import Message, Prompt, Reply
from sentinel.core.observation import Outcome
from sentinel.core.task import Expected
from sentinel.probes.trial import Grade, UnsuitableError
from sentinel.shadow.endpoint import CallError, Request
from sentinel.shadow.traits import CUT, Traits, scope_of
from sentinel.wire.dialect import Dialect

PROOF = 4
"""The pairs that show an ability lost. Refusals that come at random pass a pair one time in four, at most."""

_SHORT, _LONG = 200, 900
"""Tokens of a prompt that any window holds, and of one that is long enough for a cut to show in its count."""
_KEPT_CHARACTERS, _CONTROL_TOKENS = 200, 16
_SURELY_CUT, _MAYBE_CUT = 0.6, 0.92
"""The endpoint's count of a generated prompt, over ours."""


class Ability(StrEnum):
    EARLIER_CALLS = "a conversation with earlier tool calls"
    TOOLS = "tool calling"
    LENGTH = "a prompt of this length"
    STREAM = "streaming"
    FORMAT = "a JSON response format"
    STOP = "stop sequences"
    FORCED_CALL = "a required tool call"
    SYSTEM = "a system prompt"


class _Setting(NamedTuple):
    fields: tuple[str, ...]
    """Its names in the APIs."""
    off: dict[str, Any]
    """A prompt's fields when it does without."""


_SETTINGS = {
    Ability.STREAM: _Setting(("stream",), {"stream": False}),
    Ability.FORMAT: _Setting(
        ("response_format", "format", "text", "output_config"), {"wants_json": False, "json_schema": None}
    ),
    Ability.STOP: _Setting(("stop", "stop_sequences"), {"stop": ()}),
    Ability.FORCED_CALL: _Setting(("tool_choice",), {"tool_choice": "auto"}),
}


class LostAbilityError(UnsuitableError):
    """The endpoint itself won't take the request, as against Sentinel's settings ruling it out."""

    def __init__(self, reason: str, said: str = "") -> None:
        super().__init__(reason)
        self.said = said
        """The endpoint's words, which may quote the prompt."""


class RefusedError(Exception):
    """An ability was refused, while the same question without it got through."""

    def __init__(self, ability: Ability, error: CallError) -> None:
        self.ability, self.error = ability, error


async def hear(
    prompt: Prompt, counted: int, send: Callable[[Prompt], Awaitable[Reply]], traits: Traits, proof: Random | None
) -> Reply:
    """The reply, or RefusedError, or CallError.

    A refusal that is to count against the model needs `proof`: pairs with and without the ability, in an order drawn
    from it so that no rota of backends can keep step.
    """
    try:
        reply = await send(prompt)
    except CallError as error:
        suspects = _suspects(error, prompt, counted)
        if not suspects:
            raise
        refusal = error
    else:
        traits.lost -= {*_abilities(prompt), *[Ability.LENGTH] * (counted >= _LONG)}
        return reply
    ability = await _first_to_blame(suspects, prompt, send, refusal)
    if proof is None:
        raise RefusedError(ability, refusal)
    for _ in range(1 if ability in traits.lost else PROOF):
        for asked in proof.sample([prompt, _without(ability, prompt)], 2):
            try:
                reply = await send(asked)
            except CallError as error:
                if asked is not prompt or ability not in _suspects(error, prompt, counted):
                    traits.lost.discard(ability)
                    raise
            else:
                if asked is prompt:
                    traits.lost.discard(ability)
                    return reply
    traits.lost.add(ability)
    raise RefusedError(ability, refusal)


def require_answer(reply: Reply, grade: Grade, expected: Expected, traits: Traits) -> None:
    """Raises CallError for a reply that something other than the model may have written."""
    is_empty = not (reply.text.strip() or reply.reasoning or reply.tool_calls)
    if is_empty and reply.finish == "filtered":
        raise CallError("declined", "a content filter withheld the reply")
    if reply.usage and any(reply.usage):
        traits.reports_usage = True
    elif is_empty and reply.finish != "length":
        raise CallError("broken", "the reply is empty, and counts no tokens")
    elif grade.outcome is Outcome.CORRECT and expected.kind not in ("yes_no", "choice") and expected.value != "null":
        traits.answers_uncounted = True
    elif (reply.usage or traits.reports_usage or reply.finish == "unknown") and not traits.answers_uncounted:
        raise CallError("broken", "the reply counts no tokens, so no model may have run")


def cut_at(reply: Reply, request: Request, traits: Traits, *, generated: bool) -> int | None:
    """The tokens to which the endpoint silently cut the prompt, if it did."""
    prompt, counted, read = request.prompt, request.counted, reply.usage.input if reply.usage else 0
    if read < _SHORT or counted < _SHORT:
        return None
    if read in (traits.listed_window, traits.limits.last(scope_of(request.target), CUT)):
        return read
    # Users' text, other scripts and tools, which each server writes in its own way, have no foreseeable count.
    is_plain = generated and not prompt.tools and all(message.text.isascii() for message in prompt.messages)
    if not is_plain or counted < _LONG or read >= _MAYBE_CUT * counted:
        return None
    if read < _SURELY_CUT * counted:
        return read
    traits.short_counts.append((counted, read))
    ours, theirs = map(set, zip(*traits.short_counts, strict=True))
    has_stopped_growing = len(traits.short_counts) == traits.short_counts.maxlen and len(theirs) == 1 < len(ours)
    return read if has_stopped_growing else None


def lacking(dialect: Dialect, prompt: Prompt) -> Ability | None:
    """What the prompt needs, and the API has no way to say."""
    has = {
        Ability.TOOLS: dialect.has_tools,
        Ability.STOP: dialect.has_stop,
        Ability.FORCED_CALL: dialect.has_tool_choice,
        Ability.FORMAT: dialect.has_json_mode or prompt.json_schema is not None,
    }
    return next((ability for ability in reversed(_abilities(prompt)) if not has.get(ability, True)), None)


def _abilities(prompt: Prompt) -> list[Ability]:
    """The narrowest first."""
    used = [it for it, (_, off) in _SETTINGS.items() if any(getattr(prompt, name) != off[name] for name in off)]
    used += [Ability.EARLIER_CALLS] * any(message.tool_calls for message in prompt.messages)
    if prompt.tools:
        return [*used, Ability.TOOLS]
    return used + [Ability.SYSTEM] * (len(prompt.messages) > 1 and prompt.messages[0].role == "system")


def _suspects(error: CallError, prompt: Prompt, counted: int) -> list[Ability]:
    """The abilities that may have been refused. An account, a quota, a filter or an outage is none."""
    if error.kind == "overflow":
        return [Ability.LENGTH] if counted >= _SHORT else []
    used = _abilities(prompt)
    if error.kind == "tools":
        return [it for it in used if it is not Ability.EARLIER_CALLS] if prompt.tools else []
    if error.kind == "parameter":
        named = [it for it in used if it in _SETTINGS and error.parameter in _SETTINGS[it].fields]
        return named + [Ability.TOOLS] * (Ability.FORCED_CALL in named)
    return used if error.kind == "other" and error.status in (400, 422) else []


async def _first_to_blame(
    suspects: list[Ability], prompt: Prompt, send: Callable[[Prompt], Awaitable[Reply]], refusal: CallError
) -> Ability:
    for ability in suspects:
        try:
            await send(_without(ability, prompt))
        except CallError as error:
            if error.kind != refusal.kind:
                raise
        else:
            return ability
    raise refusal


def _without(ability: Ability, prompt: Prompt) -> Prompt:
    """Tools and calls become text of their size, so that a quota which stopped the question stops this too."""
    if ability in _SETTINGS:
        return replace(_unwritten(prompt, *_SETTINGS[ability].fields), **_SETTINGS[ability].off)
    if ability is Ability.LENGTH:
        messages: tuple[Message, ...] = (Message("user", prompt.last_user_text[-_KEPT_CHARACTERS:]),)
        return replace(_toolless(prompt), messages=messages, max_tokens=min(prompt.max_tokens or 1, _CONTROL_TOKENS))
    if ability is Ability.SYSTEM:
        system, first, *later = prompt.messages
        return replace(prompt, messages=(first._replace(text=f"{system.text}\n\n{first.text}"), *later))
    kept = prompt.tools if ability is Ability.EARLIER_CALLS else ()
    removed: list[object] = [] if kept else [*prompt.tools]
    removed += [message for message in prompt.messages if message.tool_calls or message.role == "tool"]
    *earlier, last = (message for message in prompt.messages if message not in removed)
    messages = (*earlier, last._replace(text=f"{removed}\n\n{last.text}"))
    return replace(prompt if kept else _toolless(prompt), messages=messages)


def _toolless(prompt: Prompt) -> Prompt:
    return replace(_unwritten(_without(Ability.FORCED_CALL, prompt), "tools", "parallel_tool_calls"), tools=())


def _unwritten(prompt: Prompt, *fields: str) -> Prompt:
    kept = {name: value for name, value in (prompt.as_written or {}).items() if name not in fields}
    return replace(prompt, as_written=kept or None)
