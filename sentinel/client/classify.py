"""What a call was: an answer, a lost ability, or lost sight. Nothing else decides that.

Only the first two can count against the model. Lost sight is a `CallError`, and is whatever isn't shown to be more.

A gateway can write a 200 of its own, so these are lost sight: a stream that broke off, a reply that a filter emptied,
and an empty reply that counts no tokens. So is any reply whose usage is 0, or is missing where there used to be one,
until such a reply has held a right answer.

Before a refusal scores 0, Sentinel sends four more pairs, with and without
the ability, each in random order. One answer with it, or one failure without it, ends the matter. So random errors, or
one bad backend in a rota, don't page. While the ability stays lost, each trial sends one pair.

The same pairs find an optional field that breaks a request, when the endpoint's words don't name it.

An ability that the endpoint refuses is not offered. Nor is a JSON format or a required tool call that it ignores, and
has never been seen to honour. That counts against it only on a baseline's questions.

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

from sentinel.client.capabilities import CUT, Capabilities, scope_of
from sentinel.client.endpoint import CallError, Request
from sentinel.core.chat import Message, Prompt, Reply
from sentinel.core.observation import Outcome
from sentinel.core.task import Expected
from sentinel.probes.trial import Grade, Question, UnsuitableError
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import ESSENTIAL, LOGPROB_FIELDS, build_request
from sentinel.wire.dialect import Dialect

PROOF = 4
"""The pairs that show an ability lost. Refusals that come at random pass a pair one time in four, at most."""

_SHORT, _LONG = 200, 900
"""Tokens of a prompt that any window holds, and of one that is long enough for a cut to show in its count."""
_KEPT_CHARACTERS, _CONTROL_TOKENS = 200, 16
_SURELY_CUT, _MAYBE_CUT = 0.6, 0.92
"""The endpoint's count of a generated prompt, over ours."""
_REPORTING = LOGPROB_FIELDS | {"stream_options"}
"""Fields that add to what a reply reports, and leave the answer as it is."""
_UNEXPLAINED = "other", "broken", "declined", "billing", "overflow"
"""Failures that an optional field may be behind, although the endpoint names none."""


class Ability(StrEnum):
    EARLIER_CALLS = "a conversation with earlier tool calls"
    TOOLS = "tool calling"
    LENGTH = "a prompt of this length"
    STREAM = "streaming"
    FORMAT = "a JSON response format"
    STOP = "stop sequences"
    FORCED_CALL = "a required tool call"
    SYSTEM = "a system prompt"
    IMAGES = "images"
    CACHE = "a prefix that it has just read, and reports no cached tokens"


class _Setting(NamedTuple):
    fields: tuple[str, ...]
    """Its names in the APIs."""
    off: dict[str, Any]
    """A prompt's fields when it does without."""


_SETTINGS = {
    Ability.IMAGES: _Setting(("images",), {"images": ()}),
    Ability.STREAM: _Setting(("stream",), {"stream": False}),
    Ability.FORMAT: _Setting(
        ("response_format", "format", "text", "output_config"), {"wants_json": False, "json_schema": None}
    ),
    Ability.STOP: _Setting(("stop", "stop_sequences"), {"stop": ()}),
    Ability.FORCED_CALL: _Setting(("tool_choice",), {"tool_choice": "auto", "forced_tool": ""}),
}


class LostAbilityError(UnsuitableError):
    """The endpoint itself won't take the request, as against Sentinel's settings ruling it out."""

    def __init__(self, reason: str, said: str = "", *, not_offered: bool = False) -> None:
        super().__init__(reason, not_offered=not_offered)
        self.said = said
        """The endpoint's words, which may quote the prompt."""


class IgnoredError(LostAbilityError):
    def __init__(self, ability: Ability) -> None:
        super().__init__(f"the endpoint ignores {ability}", not_offered=True)
        self.ability = ability


class RefusedError(Exception):
    """An ability was refused, while the same question without it got through."""

    def __init__(self, ability: Ability, error: CallError) -> None:
        self.ability, self.error = ability, error


class _Suspect(NamedTuple):
    """An ability or an optional field, with two requests that differ only in it."""

    name: str
    having: Request
    lacking: Request


Send = Callable[[Request], Awaitable[Reply]]


async def hear(request: Request, send: Send, capabilities: Capabilities, rng: Random, *, strict: bool) -> Reply:
    """The reply, or RefusedError, or CallError, whose kind is `parameter` if an optional field is to blame.

    To blame a field, or a `strict` question's ability, takes pairs with and without it. Their order is drawn from `rng`
    so that no rota of backends can keep step.
    """
    try:
        reply = await send(request)
    except CallError as error:
        refusal = error
    else:
        capabilities.lost -= {*_abilities(request.prompt), *[Ability.LENGTH] * (request.counted >= _LONG)}
        capabilities.lost.difference_update(_optional_fields(request))
        return reply
    name, having, without = await _first_to_blame(_suspects(refusal, request), send, refusal)
    if isinstance(name, Ability) and not strict:
        raise RefusedError(name, refusal)
    for _ in range(1 if name in capabilities.lost else PROOF):
        for asked in rng.sample([having, without], 2):
            try:
                reply = await send(asked)
            except CallError as error:
                if asked is without or all(it.name != name for it in _suspects(error, asked)):
                    capabilities.lost.discard(name)
                    raise
            else:
                if asked is having:
                    capabilities.lost.discard(name)
                    if having is request:
                        return reply
                    raise refusal
    capabilities.lost.add(name)
    if isinstance(name, Ability):
        raise RefusedError(name, refusal)
    raise replace(refusal, kind="parameter", parameter=name)


def require_heeded(question: Question, grade: Grade, capabilities: Capabilities, *, is_fixed: bool) -> None:
    """Raises IgnoredError if the reply ignores a setting that this model has never been seen to honour.

    A question with a fixed allowance is a baseline's, whose endpoint did honour it.
    """
    if grade.heeded is None:
        return
    ability = Ability.FORMAT if question.prompt.wants_json else Ability.FORCED_CALL
    ability = Ability.CACHE if question.is_repeated else ability
    if grade.heeded:
        capabilities.honoured.add(ability)
    elif not is_fixed and ability not in capabilities.honoured:
        raise IgnoredError(ability)


def require_answer(reply: Reply, grade: Grade, expected: Expected, capabilities: Capabilities) -> None:
    """Raises CallError for a reply that something other than the model may have written."""
    is_empty = not (reply.text.strip() or reply.reasoning or reply.tool_calls)
    if is_empty and reply.finish == "filtered":
        raise CallError("declined", "a content filter withheld the reply")
    if reply.usage and any(reply.usage):
        capabilities.reports_usage = True
    elif is_empty and reply.finish != "length":
        raise CallError("broken", "the reply is empty, and counts no tokens")
    elif grade.outcome is Outcome.CORRECT and expected.kind not in ("yes_no", "choice") and expected.value != "null":
        capabilities.answers_uncounted = True
    elif (
        reply.usage or capabilities.reports_usage or reply.finish == "unknown"
    ) and not capabilities.answers_uncounted:
        raise CallError("broken", "the reply counts no tokens, so no model may have run")


def cut_at(reply: Reply, request: Request, capabilities: Capabilities, *, generated: bool) -> int | None:
    """The tokens to which the endpoint silently cut the prompt, if it did."""
    prompt, counted, read = request.prompt, request.counted, reply.usage.input if reply.usage else 0
    if read < _SHORT or counted < _SHORT:
        return None
    if read in (capabilities.listed_window, capabilities.limits.last(scope_of(request.target), CUT)):
        return read
    # Users' text, other scripts and tools, which each server writes in its own way, have no foreseeable count.
    is_plain = generated and not prompt.tools and all(message.text.isascii() for message in prompt.messages)
    if not is_plain or counted < _LONG or read >= _MAYBE_CUT * counted:
        return None
    if read < _SURELY_CUT * counted:
        return read
    capabilities.short_counts.append((counted, read))
    ours, theirs = map(set, zip(*capabilities.short_counts, strict=True))
    has_stopped_growing = len(capabilities.short_counts) == capabilities.short_counts.maxlen and len(theirs) == 1 < len(
        ours
    )
    return read if has_stopped_growing else None


def lacking(dialect: Dialect, prompt: Prompt) -> Ability | None:
    """What the prompt needs, and the API has no way to say."""
    has = {
        Ability.TOOLS: dialect.has_tools,
        Ability.STOP: dialect.has_stop,
        Ability.IMAGES: dialect.has_images,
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


def _optional_fields(request: Request) -> list[str]:
    """Those that the question can do without, the least missed first. One name stands for the log-probabilities."""
    prompt = request.prompt
    sent = build_request(DIALECTS[request.target.dialect], prompt, request.refused).keys()
    needed = {*ESSENTIAL, *prompt.handling, *(prompt.as_written or ()), *sorted(LOGPROB_FIELDS & sent)[1:]}
    needed.update(*(setting.fields for setting in _SETTINGS.values()))
    return sorted(sent - needed, key=lambda field: (field not in _REPORTING, field in prompt.reasoning, field))


def _suspects(error: CallError, request: Request) -> list[_Suspect]:
    """What may have been refused, the narrowest first. Fields go one after another, since several may be refused."""
    suspects, having = [], request
    for field in _suspect_fields(error, request):
        suspects.append(_Suspect(field, having, replace(having, refused=having.refused | {field})))
        having = suspects[-1].lacking
    abilities = _suspect_abilities(error, request.prompt, request.counted)
    return suspects + [_Suspect(it, request, replace(request, prompt=_without(it, request.prompt))) for it in abilities]


def _suspect_fields(error: CallError, request: Request) -> list[str]:
    """A field that shapes the answer goes only if the request is called invalid. A crash on it is worth a warning."""
    is_unexplained = error.kind in _UNEXPLAINED or error.status == 403
    if not is_unexplained or error.is_silence or error.read:
        return []
    return [field for field in _optional_fields(request) if field in _REPORTING or _is_invalid(error)]


def _suspect_abilities(error: CallError, prompt: Prompt, counted: int) -> list[Ability]:
    """An account, a quota, a filter or an outage is none."""
    if error.kind == "overflow":
        return [Ability.LENGTH] if counted >= _SHORT else []
    used = _abilities(prompt)
    if error.kind == "tools":
        return used if prompt.tools else []
    if error.kind == "parameter":
        named = [it for it in used if it in _SETTINGS and error.parameter in _SETTINGS[it].fields]
        return named + [Ability.TOOLS] * (Ability.FORCED_CALL in named)
    return used if _is_invalid(error) else []


def _is_invalid(error: CallError) -> bool:
    return error.kind == "other" and error.status in (400, 422)


async def _first_to_blame(suspects: list[_Suspect], send: Send, refusal: CallError) -> _Suspect:
    for suspect in suspects:
        try:
            await send(suspect.lacking)
        except CallError as error:
            if error.kind != refusal.kind:
                raise
        else:
            return suspect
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
