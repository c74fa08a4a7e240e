"""What a server adds to the simulated model's answer: its own faults, usage, and the cuts that were asked for."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

import orjson

from sentinel.core.chat import Prompt, Reply, Usage
from sentinel.core.tokens import estimate_tokens
from sentinel.demo import serving
from sentinel.demo.mind import Mind
from sentinel.demo.simulated import answer

_TEMPLATE_TOKENS_PER_MESSAGE = 4


def prompt_tokens(prompt: Prompt) -> int:
    texts = [message.text for message in prompt.messages]
    texts += [call.name + call.arguments for message in prompt.messages for call in message.tool_calls]
    texts += [tool.name + tool.description + orjson.dumps(dict(tool.parameters)).decode() for tool in prompt.tools]
    return sum(map(estimate_tokens, texts)) + _TEMPLATE_TOKENS_PER_MESSAGE * len(prompt.messages)


def complete(prompt: Prompt, mind: Mind, model: Callable[[Prompt, Mind], Reply] = answer) -> Reply:
    faults, read = serving.striking(prompt, mind), prompt
    cached = serving.remember(prompt, mind)
    for fault in faults:
        read = fault.misread(read)
    reply = model(read, mind)
    if stops := [place for stop in read.stop if (place := reply.text.find(stop)) >= 0]:
        reply = replace(reply, text=reply.text[: min(stops)], tokens=())
    for fault in faults:
        reply = fault.spoil(reply, mind)
    reply = replace(account(prompt, reply), cached=cached)
    # Usage comes with the last event.
    return replace(reply, usage=None) if reply.unfinished else reply


def account(prompt: Prompt, reply: Reply) -> Reply:
    written = estimate_tokens(reply.reasoning) + estimate_tokens(reply.text)
    written += sum(estimate_tokens(call.name + call.arguments) for call in reply.tool_calls)
    if prompt.max_tokens is not None and written > prompt.max_tokens:
        reply, written = _cut(reply, prompt.max_tokens), prompt.max_tokens
    elif reply.tool_calls and reply.finish == "stop":
        reply = replace(reply, finish="tool_calls")
    return replace(reply, usage=Usage(prompt_tokens(prompt), written), model=reply.model or prompt.model)


def _cut(reply: Reply, allowance: int) -> Reply:
    """Reasoning is written first, then the text. Tool calls come last, so the cut loses them."""
    text = _head(reply.text, allowance - estimate_tokens(reply.reasoning))
    kept = bisect_right(list(accumulate(len(token.text) for token in reply.tokens)), len(text))
    tokens = reply.tokens[: max(kept, 1)] if text else ()
    reasoning = _head(reply.reasoning, allowance)
    return replace(reply, text=text, reasoning=reasoning, tool_calls=(), tokens=tokens, finish="length")


def _head(text: str, allowance: int) -> str:
    return text[: bisect_right(range(1, len(text) + 1), allowance, key=lambda end: estimate_tokens(text[:end]))]
