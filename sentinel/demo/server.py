"""The simulated model behind an OpenAI-style API, with vLLM's errors."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Self

import orjson
from aiohttp import web

from sentinel.core.chat import Prompt, Reply
from sentinel.core.settings import Address
from sentinel.demo import simulated
from sentinel.demo.completion import account, prompt_tokens
from sentinel.demo.mind import Mind
from sentinel.wire.catalogue import recognise
from sentinel.wire.codec import parse_request
from sentinel.wire.dialect import Dialect, Json, UnreadableError
from sentinel.wire.limits import MAX_INFLATED_BYTES
from sentinel.wire.transcript import read_transcript
from sentinel.wire.values import BOM, load

_PIECE = re.compile(r"\S+\s*|\s+")
_ANY_PORT = Address("127.0.0.1", 0)


class SimulatedServer:
    """Serves while it is entered, by default on a free loopback port. It answers to any model name."""

    def __init__(
        self,
        mind: Mind,
        *,
        listen: Address = _ANY_PORT,
        model: str = "simulated",
        window: int = 32768,
        answer: Callable[[Prompt, Mind], Reply] = simulated.answer,
    ) -> None:
        self._listen, self._answer = listen, answer
        self.mind, self.model, self.window = mind, model, window
        self.url = ""
        self._serial = count(1)
        app = web.Application(client_max_size=MAX_INFLATED_BYTES)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, *self._listen).start()
        except BaseException:
            await self._runner.cleanup()
            raise
        self.url = f"http://{self._listen._replace(port=self._runner.addresses[0][1])}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        if request.method == "GET" and request.path.endswith("/models"):
            card = {"id": self.model, "object": "model", "created": 0, "owned_by": "simulated"}
            return _json({"object": "list", "data": [{**card, "max_model_len": self.window}]})
        dialect = recognise(request.path)
        if request.method != "POST" or dialect is None or dialect.name not in ("chat", "completions"):
            return _error(404, "NotFoundError", "The simulated model serves chat completions, completions and models.")
        return await self._generate(request, dialect)

    async def _generate(self, request: web.Request, dialect: Dialect) -> web.StreamResponse:
        body, chat = await request.read(), dialect.name == "chat"
        try:
            prompt = parse_request(dialect, body)
        except UnreadableError as error:
            return _error(400, "BadRequestError", f"The request could not be read ({error.reason}).")
        if not chat:
            prompt = replace(prompt, messages=read_transcript(prompt.last_user_text) or prompt.messages)
        if overflow := self._overflow(prompt):
            return _error(400, "BadRequestError", overflow)
        reply = account(prompt, self._answer(prompt, self.mind))
        head = {
            "id": f"{'chatcmpl' if chat else 'cmpl'}-{next(self._serial)}",
            "object": "chat.completion" if chat else "text_completion",
            "created": int(time.time()),
            "model": reply.model or self.model,
        }
        logprobs = _logprobs(reply, prompt.logprobs, chat)
        if prompt.stream:
            return await _stream(request, _events(head, reply, logprobs, chat, _wants_usage(body)))
        said = {"message": _message(reply)} if chat else {"text": reply.text}
        return _json({**head, "choices": [_choice(said, _finish(reply), logprobs)], "usage": _usage(reply)})

    def _overflow(self, prompt: Prompt) -> str:
        read, asked = prompt_tokens(prompt), prompt.max_tokens or 0
        if read + asked <= self.window:
            return ""
        return (
            f"This model's maximum context length is {self.window} tokens. However, you requested {read + asked} "
            f"tokens ({read} in the messages, {asked} in the completion)."
        )


def _json(document: Json, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(document), status=status, content_type="application/json")


def _error(status: int, kind: str, message: str) -> web.Response:
    return _json({"error": {"message": message, "type": kind, "param": None, "code": status}}, status)


def _wants_usage(body: bytes) -> bool:
    options = load(body.removeprefix(BOM)).get("stream_options")
    return isinstance(options, dict) and options.get("include_usage") is True


async def _stream(request: web.Request, events: Iterator[Json]) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    with suppress(ConnectionError):  # A client may leave in mid-stream.
        await response.prepare(request)
        for event in events:
            await response.write(b"data: " + orjson.dumps(event) + b"\n\n")
        await response.write_eof(b"data: [DONE]\n\n")
    return response


def _events(head: Json, reply: Reply, logprobs: Json | None, chat: bool, with_usage: bool) -> Iterator[Json]:
    pieces: Iterator[Json]
    if chat:
        head = {**head, "object": "chat.completion.chunk"}
        pieces = ({"delta": delta} for delta in _deltas(reply))
    else:
        pieces = ({"text": piece} for piece in _PIECE.findall(reply.text))
    for piece in pieces:
        yield {**head, "choices": [_choice(piece)]}
    yield {**head, "choices": [_choice({"delta": {}} if chat else {"text": ""}, _finish(reply), logprobs)]}
    if with_usage:
        yield {**head, "choices": [], "usage": _usage(reply)}


def _deltas(reply: Reply) -> Iterator[Json]:
    yield {"role": "assistant", "content": ""}
    yield from ({"reasoning": piece} for piece in _PIECE.findall(reply.reasoning))
    yield from ({"content": piece} for piece in _PIECE.findall(reply.text))
    for index, call in enumerate(_calls(reply)):
        yield {"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]}
        for piece in _PIECE.findall(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _choice(said: Json, finish: str | None = None, logprobs: Json | None = None) -> Json:
    return {"index": 0, **said, "logprobs": logprobs, "finish_reason": finish}


def _message(reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply.text}
    if reply.reasoning:
        message["reasoning"] = reply.reasoning
    if reply.tool_calls:
        message |= {"content": reply.text or None, "tool_calls": _calls(reply)}
    return message


def _calls(reply: Reply) -> list[Json]:
    return [
        {"id": call_id or f"call_{index}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for index, (name, arguments, call_id) in enumerate(reply.tool_calls)
    ]


def _finish(reply: Reply) -> str:
    return {"filtered": "content_filter", "unknown": "stop"}.get(reply.finish, reply.finish)


def _usage(reply: Reply) -> Json:
    read, written = reply.usage or (0, 0)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _logprobs(reply: Reply, wanted: int, chat: bool) -> Json | None:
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


def _scored(text: str, logprob: float) -> Json:
    return {"token": text, "logprob": logprob, "bytes": list(text.encode())}
