import aiohttp
import openai
import orjson
import pytest

from sentinel.core.chat import Message, Prompt, Reply, Token, Tool, ToolCall
from sentinel.core.tokens import estimate_tokens
from sentinel.demo.completion import account, complete
from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from sentinel.demo.simulated import answer
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request, parse_reply
from sentinel.wire.models import ModelInfo, read_models
from sentinel.wire.refusal import read_refusal

HI = [{"role": "user", "content": "Hi"}]
ASK = Prompt((Message("user", "Hi"),), "simulated")
TOKENS = (Token("Five", -0.25, (("Five", -0.25), ("Six", -2.0))), Token(" it is.", -0.5, ((" it is.", -0.5),)))
RICH = Reply("Five it is.", "Let me add.", (ToolCall("add", '{"a": 2, "b": 3}', "c1"),), tokens=TOKENS)
both_ways = pytest.mark.parametrize("streamed", [False, True])


@pytest.fixture
async def server():
    async with SimulatedServer(Mind(), window=200) as server:
        yield server


def client_of(server):
    return openai.AsyncOpenAI(base_url=f"{server.url}/v1", api_key="k", max_retries=0)


async def call(server, path, body=None):
    async with aiohttp.request("GET" if body is None else "POST", server.url + path, data=body) as response:
        return response.status, await response.read()


async def test_the_openai_client_gets_the_same_chat_reply_streamed_and_not(server):
    async with client_of(server) as client:
        whole = await client.chat.completions.create(model="simulated", messages=HI)
        usage = {"include_usage": True}
        async with client.chat.completions.stream(model="simulated", messages=HI, stream_options=usage) as events:
            joined = await events.get_final_completion()
        chunks = [chunk async for chunk in await client.chat.completions.create(model="m", messages=HI, stream=True)]
    said = answer(ASK, Mind()).text
    assert whole.choices[0].message.content == joined.choices[0].message.content == said
    assert whole.usage == joined.usage
    assert whole.usage.completion_tokens == estimate_tokens(said)
    assert len(chunks) > 3
    assert all(chunk.usage is None for chunk in chunks)


@both_ways
async def test_a_completion_is_cut_at_max_tokens(server, streamed):
    async with client_of(server) as client:
        got = await client.completions.create(model="simulated", prompt="Hi", max_tokens=2, stream=streamed)
        parts = [part async for part in got] if streamed else [got]
    assert "".join(part.choices[0].text for part in parts) == answer(ASK, Mind()).text[:8]
    assert parts[-1].choices[0].finish_reason == "length"


async def test_the_openai_client_gets_tool_calls_and_log_probabilities_streamed_and_not():
    ask = {"model": "m", "messages": HI, "logprobs": True, "top_logprobs": 1}
    async with SimulatedServer(Mind(), answer=lambda *_: RICH) as server, client_of(server) as client:
        whole = await client.chat.completions.create(**ask)
        async with client.chat.completions.stream(**ask) as events:
            joined = await events.get_final_completion()
        unasked = await client.chat.completions.create(model="m", messages=HI)
    for choice in (whole.choices[0], joined.choices[0]):
        assert [(c.function.name, c.function.arguments, c.id) for c in choice.message.tool_calls] == [*RICH.tool_calls]
        assert choice.finish_reason == "tool_calls"
        assert [(t.token, len(t.top_logprobs)) for t in choice.logprobs.content] == [("Five", 1), (" it is.", 1)]
    assert unasked.choices[0].logprobs is None


@both_ways
@pytest.mark.parametrize("name", ["chat", "completions"])
async def test_the_model_reads_the_turns_that_a_probe_sent_on_any_base_path(name, streamed):
    prompt = Prompt((Message("system", "Be brief."), Message("user", "2\n\n+ 3?")), "m", logprobs=2)
    dialect, seen = DIALECTS[name], []

    def note(asked, mind):
        seen.append(asked.messages)
        return Reply(RICH.text, tokens=TOKENS)

    body = orjson.dumps(build_request(dialect, prompt) | {"stream": streamed})
    async with SimulatedServer(Mind(), answer=note) as server:
        _, raw = await call(server, f"/openai/deployments/d{dialect.ending}?api-version=1", body)
    reply, _ = parse_reply(dialect, [raw])
    assert (seen, reply.text, reply.tokens, reply.finish) == ([prompt.messages], RICH.text, TOKENS, "stop")


async def test_the_window_is_listed_and_enforced_with_the_reply_counted_in(server):
    async def ask(cap):
        return await call(server, "/v1/chat/completions", orjson.dumps({"messages": HI, "max_tokens": cap}))

    assert read_models((await call(server, "/v1/models"))[1]) == [ModelInfo("simulated", 200)]
    room = 200 - complete(ASK, Mind()).usage.input
    assert (await ask(room))[0] == 200
    assert read_refusal(*await ask(room + 1), ["max_tokens"])[:3] == ("overflow", "", 200)


@pytest.mark.parametrize(("path", "status"), [("/v1/chat/completions", 400), ("/v1/messages", 404), ("/", 404)])
async def test_a_bad_request_gets_a_json_error(server, path, status):
    got, body = await call(server, path, b'{"messages": "x"}')
    assert got == orjson.loads(body)["error"]["code"] == status


def test_a_cut_takes_the_calls_first_then_the_text_then_the_reasoning():
    def capped(cap):
        reply = account(Prompt(ASK.messages, max_tokens=cap), RICH)
        assert reply.usage.output == cap
        return reply.reasoning, reply.text, len(reply.tokens), len(reply.tool_calls), reply.finish

    needed = account(ASK, RICH).usage.output
    assert capped(needed) == (RICH.reasoning, RICH.text, 2, 1, "tool_calls")
    assert capped(needed - 1) == (RICH.reasoning, RICH.text, 2, 0, "length")
    assert capped(4) == (RICH.reasoning, "Five", 1, 0, "length")
    assert capped(1) == ("Let ", "", 0, 0, "length")


def test_tools_count_towards_the_prompt():
    with_tool = Prompt(ASK.messages, tools=(Tool("add", "Adds two numbers", {"type": "object"}),))
    assert account(with_tool, RICH).usage.input > account(ASK, RICH).usage.input
