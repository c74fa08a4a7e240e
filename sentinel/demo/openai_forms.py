"""The simulated model's replies, as OpenAI's chat and completions APIs write them."""

import re
from collections.abc import Iterator

from sentinel.core.chat import Reply
from sentinel.wire.dialect import JsonObject

PIECE = re.compile(r"\S+\s*|\s+")


def whole(head: JsonObject, reply: Reply, wanted: int, chat: bool) -> JsonObject:
    """With so many log-probabilities as are `wanted`."""
    said = {"message": _message(reply)} if chat else {"text": reply.text}
    return {**head, "choices": [_choice(said, _finish(reply), _logprobs(reply, wanted, chat))], "usage": _usage(reply)}


def events(head: JsonObject, reply: Reply, wanted: int, chat: bool, with_usage: bool) -> Iterator[JsonObject]:
    pieces: Iterator[JsonObject]
    if chat:
        head = {**head, "object": "chat.completion.chunk"}
        pieces = ({"delta": delta} for delta in _deltas(reply))
    else:
        pieces = ({"text": piece} for piece in PIECE.findall(reply.text))
    for piece in pieces:
        yield {**head, "choices": [_choice(piece)]}
    if reply.unfinished:
        return
    last: JsonObject = {"delta": {}} if chat else {"text": ""}
    yield {**head, "choices": [_choice(last, _finish(reply), _logprobs(reply, wanted, chat))]}
    if with_usage:
        yield {**head, "choices": [], "usage": _usage(reply)}


def _deltas(reply: Reply) -> Iterator[JsonObject]:
    yield {"role": "assistant", "content": ""}
    yield from ({"reasoning": piece} for piece in PIECE.findall(reply.reasoning))
    yield from ({"content": piece} for piece in PIECE.findall(reply.text))
    for index, call in enumerate(_calls(reply)):
        yield {"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]}
        for piece in PIECE.findall(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _choice(said: JsonObject, finish: str | None = None, logprobs: JsonObject | None = None) -> JsonObject:
    return {"index": 0, **said, "logprobs": logprobs, "finish_reason": finish}


def _message(reply: Reply) -> JsonObject:
    message: JsonObject = {"role": "assistant", "content": reply.text}
    if reply.reasoning:
        message["reasoning"] = reply.reasoning
    if reply.tool_calls:
        message |= {"content": reply.text or None, "tool_calls": _calls(reply)}
    return message


def _calls(reply: Reply) -> list[JsonObject]:
    return [
        {"id": call_id or f"call_{index}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for index, (name, arguments, call_id) in enumerate(reply.tool_calls)
    ]


def _finish(reply: Reply) -> str:
    return {"filtered": "content_filter", "unknown": "stop"}.get(reply.finish, reply.finish)


def _usage(reply: Reply) -> JsonObject:
    read, written = reply.usage or (0, 0)
    details = {} if reply.cached is None else {"prompt_tokens_details": {"cached_tokens": reply.cached}}
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written, **details}


def _logprobs(reply: Reply, wanted: int, chat: bool) -> JsonObject | None:
    if not wanted or not reply.tokens:
        return None
    if not chat:
        return {
            "tokens": [token.text for token in reply.tokens],
            "token_logprobs": [token.logprob for token in reply.tokens],
            "top_logprobs": [dict(token.alternatives[:wanted]) for token in reply.tokens],
        }
    return {
        "content": [
            {**_scored(text, logprob), "top_logprobs": [_scored(*other) for other in others[:wanted]]}
            for text, logprob, others in reply.tokens
        ]
    }


def _scored(text: str, logprob: float) -> JsonObject:
    return {"token": text, "logprob": logprob, "bytes": list(text.encode())}
