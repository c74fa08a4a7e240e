"""The simulated model's replies, as Ollama's chat API writes them."""

from collections.abc import Iterator

from sentinel.core.chat import Reply
from sentinel.demo.openai_forms import PIECE
from sentinel.wire.dialect import JsonObject
from sentinel.wire.values import arguments_object


def whole(model: str, reply: Reply) -> JsonObject:
    read, written = reply.usage or (0, 0)
    counts = {"prompt_eval_count": read, "eval_count": written}
    return (
        _line(model, reply) | {"done": True, "done_reason": "length" if reply.finish == "length" else "stop"} | counts
    )


def lines(model: str, reply: Reply) -> Iterator[JsonObject]:
    yield from (_line(model, Reply(reasoning=piece)) for piece in PIECE.findall(reply.reasoning))
    yield from (_line(model, Reply(piece)) for piece in PIECE.findall(reply.text))
    yield from (_line(model, Reply(tool_calls=(call,))) for call in reply.tool_calls)
    if not reply.unfinished:
        yield whole(model, Reply(finish=reply.finish, usage=reply.usage))


def _line(model: str, reply: Reply) -> JsonObject:
    calls = [{"function": {"name": it.name, "arguments": arguments_object(it.arguments)}} for it in reply.tool_calls]
    extras = {name: value for name, value in (("thinking", reply.reasoning), ("tool_calls", calls)) if value}
    return {"model": model, "message": {"role": "assistant", "content": reply.text, **extras}, "done": False}
