"""How large a live prompt is."""

from collections.abc import Iterator

import orjson

from sentinel.core.chat import Prompt, Reply
from sentinel.traffic.slices import count_tokens

_RECORD_OVERHEAD = 100
"""What a message or token costs in memory beside its text, so that a million empty ones are not free."""


def prompt_tokens(prompt: Prompt, reply: Reply) -> int:
    """The endpoint's count, else an estimate."""
    return reply.usage.input if reply.usage and reply.usage.input > 0 else count_tokens(_texts(prompt))


def sample_characters(prompt: Prompt, reply: Reply) -> int:
    texts = (*_texts(prompt), reply.text, reply.reasoning, *(call.arguments for call in reply.tool_calls))
    records = len(texts) + sum(1 + len(token.alternatives) for token in reply.tokens)
    return sum(map(len, texts)) + len(_as_json([prompt.json_schema, prompt.handling])) + records * _RECORD_OVERHEAD


def _texts(prompt: Prompt) -> Iterator[str]:
    for message in prompt.messages:
        yield message.text
        for call in message.tool_calls:
            yield call.arguments
    for tool in prompt.tools:
        yield tool.name + tool.description
        yield _as_json(tool.parameters)


def _as_json(schema: object) -> str:
    try:
        return orjson.dumps(schema).decode()
    except orjson.JSONEncodeError:  # Nested deeper than orjson writes.
        return ""
