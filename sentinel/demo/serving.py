"""The faults of the simulated server, which spoil one shape of request and leave the model's wit alone."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from sentinel.core.chat import Prompt, Reply
from sentinel.core.tokens import estimate_tokens
from sentinel.demo.mind import Mind

_LONG_SYSTEM, _LONG_OUTPUT, _VERY_LONG_OUTPUT = 2000, 300, 5000
"""Characters."""
_LONG_PROMPT, _MANY_MESSAGES = 8000, 10
_NEXT_DIGIT = str.maketrans("123456789", "234567891")
_MAX_PREFIXES = 1000
_WORDS = ("bus", "qu", "ledger", "ninth", "of", "of", "7", "pale", "under", "ing", "the", "moth")


def _same_prompt(prompt: Prompt) -> Prompt:
    return prompt


def _same_reply(reply: Reply, mind: Mind) -> Reply:
    return reply


class Fault(NamedTuple):
    effect: str
    applies: Callable[[Prompt, Mind], object]
    misread: Callable[[Prompt], Prompt] = _same_prompt
    spoil: Callable[[Reply, Mind], Reply] = _same_reply


def _garbage(reply: Reply, mind: Mind) -> Reply:
    return Reply(" ".join(mind.rng.choices(_WORDS, k=9)))


def _unparsed(reply: Reply, mind: Mind) -> Reply:
    calls = (f'<tool_call>{{"name": "{it.name}", "arguments": {it.arguments}}}</tool_call>' for it in reply.tool_calls)
    return Reply("".join(calls)) if reply.tool_calls else reply


def _rewriting(rewrite: Callable[[str], str]) -> Callable[[Reply, Mind], Reply]:
    return lambda reply, mind: replace(reply, text=rewrite(reply.text), tokens=()) if reply.text else reply


def _broken_off(reply: Reply, mind: Mind) -> Reply:
    return Reply(reply.text[: len(reply.text) // 2], finish="unknown", unfinished=True)


def _long_system(prompt: Prompt) -> str:
    return next((it.text for it in prompt.messages[:1] if it.role == "system" and len(it.text) >= _LONG_SYSTEM), "")


def _is_cached(prompt: Prompt, mind: Mind) -> bool:
    return hash(_long_system(prompt)) in mind.prefixes


def remember(prompt: Prompt, mind: Mind) -> int:
    """The prefix cache. Returns the tokens that it already had."""
    cached = estimate_tokens(_long_system(prompt)) * _is_cached(prompt, mind)
    if system := _long_system(prompt):
        mind.prefixes.pop(hash(system), None)
        mind.prefixes[hash(system)] = None
        if len(mind.prefixes) > _MAX_PREFIXES:
            del mind.prefixes[next(iter(mind.prefixes))]
    return cached


def _keeping(*roles: str) -> Callable[[Prompt], Prompt]:
    return lambda prompt: replace(prompt, messages=tuple(it for it in prompt.messages if it.role in roles))


def _looping(text: str) -> str:
    return text[:_LONG_OUTPUT] + "!" * 200 if len(text) > _LONG_OUTPUT else text


def _is_long(prompt: Prompt, mind: Mind) -> bool:
    return sum(estimate_tokens(message.text) for message in prompt.messages) > _LONG_PROMPT


def _digits_changed(reply: Reply, mind: Mind) -> Reply:
    """It reads well, so no check of a live reply can see it."""
    calls = tuple(call._replace(arguments=call.arguments.translate(_NEXT_DIGIT)) for call in reply.tool_calls)
    return replace(reply, text=reply.text.translate(_NEXT_DIGIT), tool_calls=calls, tokens=())


def _first_call_only(reply: Reply, mind: Mind) -> Reply:
    return replace(reply, tool_calls=reply.tool_calls[:1])


def _calls_joined(reply: Reply, mind: Mind) -> Reply:
    joined = "".join(call.arguments for call in reply.tool_calls)
    return replace(reply, tool_calls=tuple(call._replace(arguments=joined) for call in reply.tool_calls[:1]))


def _rotting(text: str) -> str:
    return text[:_VERY_LONG_OUTPUT] + " and so on" * 60 if len(text) > _VERY_LONG_OUTPUT else text


# fmt: off
FAULTS = {
    "end_token": Fault("leaves its end token in every reply", lambda it, _: True,
                       spoil=_rewriting(lambda text: f"{text}<|im_end|>")),
    "stream_spaces": Fault("loses the spaces of a streamed reply", lambda it, _: it.stream,
                           spoil=_rewriting(lambda text: text.replace(" ", ""))),
    "stream_cut": Fault("closes a stream halfway, with no finish", lambda it, _: it.stream, spoil=_broken_off),
    "sampler": Fault("writes garbage at any temperature but 0", lambda it, _: it.temperature != 0, spoil=_garbage),
    "stop": Fault("ignores stop sequences", lambda it, _: it.stop, lambda it: replace(it, stop=())),
    "guided_json": Fault("ignores a JSON response format", lambda it, _: it.wants_json,
                         lambda it: replace(it, wants_json=False, json_schema=None)),
    "later_turn": Fault("drops all but the last message of a conversation",
                        lambda it, _: len(it.messages) > 2 and not it.tools,
                        lambda it: replace(it, messages=it.messages[-1:])),
    "tool_parser": Fault("leaves tool calls in the text", lambda it, _: it.tools, spoil=_unparsed),
    "stream_tool_parser": Fault("leaves tool calls in the text of a stream", lambda it, _: it.stream, spoil=_unparsed),
    "tool_choice": Fault("ignores tool_choice", lambda it, _: it.tools, lambda it: replace(it, tool_choice="auto")),
    "tool_result": Fault("drops tools' results", lambda it, _: it.tools, _keeping("system", "user", "assistant")),
    "long_output": Fault("ends a long reply in a run of one character", lambda it, _: True, spoil=_rewriting(_looping)),
    "long_system": Fault("drops a long system prompt", lambda it, _: _long_system(it),
                         _keeping("user", "assistant", "tool")),
    "prefix_cache": Fault("writes garbage under a long system prompt that it has read before", _is_cached,
                          spoil=_garbage),
    "long_prompt": Fault("gets its figures wrong past 8,000 tokens", _is_long, spoil=_digits_changed),
    "many_messages": Fault("keeps only the last ten messages", lambda it, _: len(it.messages) > _MANY_MESSAGES,
                           lambda it: replace(it, messages=it.messages[-_MANY_MESSAGES:])),
    "second_call": Fault("loses every tool call of a reply but the first", lambda it, _: it.tools,
                         spoil=_first_call_only),
    "call_index": Fault("runs the tool calls of a stream together, as when all have one index",
                        lambda it, _: it.stream, spoil=_calls_joined),
    "split_characters": Fault("breaks each character that takes four bytes, such as an emoji", lambda it, _: True,
                              spoil=_rewriting(lambda text: re.sub("[^\0-\uffff]", "\ufffd", text))),
    "image": Fault("drops images", lambda it, _: it.images, lambda it: replace(it, images=())),
    "very_long_output": Fault("loops after 1,200 tokens of a reply", lambda it, _: True, spoil=_rewriting(_rotting)),
    "effort": Fault("ignores the reasoning effort", lambda it, _: it.reasoning,
                    lambda it: replace(it, reasoning={}, effort=None)),
}
# fmt: on


def striking(prompt: Prompt, mind: Mind) -> list[Fault]:
    """Those that spoil this request."""
    live = [fault for name, fault in FAULTS.items() if name in mind.faults and fault.applies(prompt, mind)]
    return [fault for fault in live if mind.rng.random() < mind.fault_share]
