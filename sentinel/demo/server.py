"""The simulated model behind OpenAI's API and Ollama's chat API, with vLLM's errors."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Self

import orjson
from aiohttp import web

from sentinel.core.chat import Prompt, Reply
from sentinel.core.settings import Address
from sentinel.demo import ollama_forms, openai_forms, simulated
from sentinel.demo.completion import complete, prompt_tokens
from sentinel.demo.mind import Mind
from sentinel.wire.catalogue import recognise
from sentinel.wire.codec import parse_request
from sentinel.wire.dialect import Dialect, JsonObject, UnreadableError
from sentinel.wire.limits import MAX_INFLATED_BYTES
from sentinel.wire.transcript import read_transcript
from sentinel.wire.values import BOM, load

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
        if request.method == "GET" and request.path.endswith("/api/tags"):
            return _json({"models": [{"name": self.model, "model": self.model}]})
        dialect = recognise(request.path)
        if request.method != "POST" or dialect is None or dialect.name not in ("chat", "completions", "ollama_chat"):
            return _error(404, "NotFoundError", "The simulated model serves chat, completions and the list of models.")
        return await self._generate(request, dialect)

    async def _generate(self, request: web.Request, dialect: Dialect) -> web.StreamResponse:
        body, chat = await request.read(), dialect.name == "chat"
        try:
            prompt = parse_request(dialect, body)
        except UnreadableError as error:
            return _error(400, "BadRequestError", f"The request could not be read ({error.reason}).")
        if dialect.name == "completions":
            prompt = replace(prompt, messages=read_transcript(prompt.last_user_text) or prompt.messages)
        if overflow := self._overflow(prompt):
            return _error(400, "BadRequestError", overflow)
        reply = complete(prompt, self.mind, self._answer)
        model = reply.model or self.model
        if dialect.streams_lines and not prompt.stream:
            return _json(ollama_forms.whole(model, reply))
        if dialect.streams_lines:
            lines = (orjson.dumps(line) + b"\n" for line in ollama_forms.lines(model, reply))
            return await _stream(request, "application/x-ndjson", lines)
        head = {
            "id": f"{'chatcmpl' if chat else 'cmpl'}-{next(self._serial)}",
            "object": "chat.completion" if chat else "text_completion",
            "created": int(time.time()),
            "model": model,
        }
        if not prompt.stream:
            return _json(openai_forms.whole(head, reply, prompt.logprobs, chat))
        events = [*map(orjson.dumps, openai_forms.events(head, reply, prompt.logprobs, chat, _wants_usage(body)))]
        events += [b"[DONE]"] * (not reply.unfinished)
        return await _stream(request, "text/event-stream", (b"data: %b\n\n" % event for event in events))

    def _overflow(self, prompt: Prompt) -> str:
        read, asked = prompt_tokens(prompt), prompt.max_tokens or 0
        if read + asked <= self.window:
            return ""
        return (
            f"This model's maximum context length is {self.window} tokens. However, you requested {read + asked} "
            f"tokens ({read} in the messages, {asked} in the completion)."
        )


def _json(document: JsonObject, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(document), status=status, content_type="application/json")


def _error(status: int, kind: str, message: str) -> web.Response:
    return _json({"error": {"message": message, "type": kind, "param": None, "code": status}}, status)


def _wants_usage(body: bytes) -> bool:
    options = load(body.removeprefix(BOM)).get("stream_options")
    return isinstance(options, dict) and options.get("include_usage") is True


async def _stream(request: web.Request, content_type: str, chunks: Iterable[bytes]) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": content_type})
    with suppress(ConnectionError):  # A client may leave in mid-stream.
        await response.prepare(request)
        for chunk in chunks:
            await response.write(chunk)
        await response.write_eof()
    return response
