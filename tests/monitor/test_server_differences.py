import pytest
from aiohttp import web

from tests.endpoint import chat, completion, eventually, refusal, scripted, sidecar, trials
from tests.wire.bodies import WHOLE


@pytest.mark.parametrize(("header", "value"), [("Authorization", "Bearer k"), ("x-api-key", "k")])
async def test_with_no_traffic_a_messages_probe_has_its_key_where_vllm_and_anthropic_look(header, value):
    def keyed(request):
        return web.json_response(WHOLE["messages"]) if request.headers.get(header) == value else refusal(401, "no")

    upstream = {"api_key": "k", "probe_path": "/v1/messages"}
    async with scripted(keyed) as endpoint, sidecar(endpoint.url, upstream=upstream) as running:
        await eventually(lambda: trials(running, "arithmetic_accuracy"))


async def test_a_probe_that_loops_in_thought_is_scored_and_earns_no_more_tokens():
    probes = {"levels": {"arithmetic": ["mul2x2"]}}
    async with (
        scripted(lambda request: completion("<think>Wait, wait, wait", "repetition")) as endpoint,
        sidecar(endpoint.url, probes=probes) as running,
    ):
        await eventually(lambda: trials(running, "arithmetic_accuracy") >= 3)
    assert max(probe.body["max_tokens"] for probe in endpoint.probes()) < 512


async def test_a_probe_has_room_for_the_reasoning_budget_of_its_sample():
    async with (
        scripted() as endpoint,
        sidecar(endpoint.url, sampling={"rate": 1}, probes={"interval": "off"}) as running,
    ):
        await chat(f"http://{running.listen}", "Hi", reasoning_budget_tokens=3000)
        probe, *_ = await eventually(lambda: [p for p in endpoint.probes() if "reasoning_budget_tokens" in p.body])
    assert probe.body["max_tokens"] > probe.body["reasoning_budget_tokens"] == 3000
