"""What each maker's own client sends is understood, and it reads the same reply from the same bytes."""

from types import SimpleNamespace

import anthropic
import ollama
import openai
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from sentinel.core.chat import Message, Tool
from sentinel.wire.catalogue import recognise
from sentinel.wire.codec import parse_request
from tests.wire.bodies import HI, WHOLE, expected, stream

SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}}
ADD = Tool("add", "Adds", SCHEMA)
FUNCTION = {"name": "add", "description": "Adds", "parameters": SCHEMA}
both_ways = pytest.mark.parametrize("streamed", [False, True])


@pytest.fixture
async def endpoint():
    seen = SimpleNamespace()

    async def handle(request):
        dialect = recognise(request.path_qs)
        seen.prompt = parse_request(dialect, await request.read())
        if not seen.prompt.stream:
            return web.json_response(WHOLE[dialect.name])
        body, kind = stream(dialect.name)
        # These clients' HTTP library takes U+2028 for a line break unless it is escaped.
        body = body.replace("\u2028\x85".encode(), rb"\u2028\u0085")
        return web.Response(body=body, content_type=kind)

    app = web.Application()
    app.router.add_post("/{path:.*}", handle)
    async with Server(app, host="127.0.0.1") as server:
        seen.url = f"http://127.0.0.1:{server.port}"
        yield seen


def assert_understood(prompt, streamed, tools=(ADD,)):
    assert (prompt.messages, prompt.tools) == ((Message("user", "Hi"),), tools)
    assert (prompt.stream, prompt.replayable) == (streamed, True)


@both_ways
async def test_the_anthropic_client_agrees(endpoint, streamed):
    tools = [{"name": "add", "description": "Adds", "input_schema": SCHEMA}]
    ask = {"model": "m", "messages": HI, "max_tokens": 9, "tools": tools}
    async with anthropic.AsyncAnthropic(base_url=endpoint.url, api_key="k") as client:
        if streamed:
            async with client.messages.stream(**ask) as events:
                message = await events.get_final_message()
        else:
            message = await client.messages.create(**ask)
    assert_understood(endpoint.prompt, streamed)
    thought, said, add, now = message.content
    ours = expected("messages")
    assert (thought.thinking, said.text, add.input, now.input) == (ours.reasoning, ours.text, {"a": 2}, {})
    assert message.usage.output_tokens == ours.usage.output


@both_ways
async def test_the_openai_responses_client_agrees(endpoint, streamed):
    async with openai.AsyncOpenAI(base_url=f"{endpoint.url}/v1", api_key="k") as client:
        tools = [{"type": "function", **FUNCTION}]
        got = await client.responses.create(model="m", input="Hi", tools=tools, stream=streamed)
        response = [event async for event in got][-1].response if streamed else got
    assert_understood(endpoint.prompt, streamed)
    assert response.output_text == expected("responses").text


@both_ways
async def test_the_ollama_client_agrees(endpoint, streamed):
    async with ollama.AsyncClient(endpoint.url) as client:
        got = await client.chat("m", HI, tools=[{"type": "function", "function": FUNCTION}], stream=streamed)
        parts = [part async for part in got] if streamed else [got]
        assert_understood(endpoint.prompt, streamed)
        assert "".join(part.message.content for part in parts) == expected("ollama_chat").text
        assert [call.function.name for part in parts for call in part.message.tool_calls or ()] == ["add", "now"]

        got = await client.generate("m", "Hi", think=True, options={"num_ctx": 512}, stream=streamed)
        parts = [part async for part in got] if streamed else [got]
        assert_understood(endpoint.prompt, streamed, tools=())
        assert endpoint.prompt.reasoning == {"think": True, "options": {"num_ctx": 512}}
        assert "".join(part.response for part in parts) == expected("ollama_generate").text


async def test_the_ollama_clients_images_are_read_as_data_urls(endpoint):
    png, urls = b"\x89PNG\r\n\x1a\n", ("data:image/png;base64,iVBORw0KGgo=",)
    async with ollama.AsyncClient(endpoint.url) as client:
        await client.chat("m", [{**HI[0], "images": [png]}])
        assert endpoint.prompt.images == urls
        await client.generate("m", "Hi", images=[png])
        assert endpoint.prompt.images == urls
