"""Which headers the relay notes as keeping a request from lending its text."""

import asyncio

import anthropic
import httpx
import ollama
import openai
import pytest
import requests

from sentinel.core.settings import Address, Upstream
from sentinel.relay.proxy.server import Proxy
from tests.endpoint import eventually, scripted
from tests.proxy.rig import CHAT, ok, post
from tests.wire.bodies import HI

ORDINARY = {
    "curl": "User-Agent: curl/8.5.0 | Accept: */* | Content-Type: application/json | api-key: k",
    "browser": (
        'Connection: keep-alive | sec-ch-ua: "Chromium";v="130" | sec-ch-ua-mobile: ?0 | Origin: http://localhost:3000 '
        "| Sec-Fetch-Site: same-site | Sec-Fetch-Mode: cors | Referer: http://localhost:3000/ | Accept-Language: en "
        "| Priority: u=1, i | DNT: 1 | Cache-Control: no-cache | Pragma: no-cache"
    ),
    "tracing": "traceparent: 00-1-2-01 | tracestate: a=b | X-B3-TraceId: 1 | X-Datadog-Trace-Id: 1 | sentry-trace: 1-2",
    "nginx": "X-Real-IP: 10.0.0.1 | X-Forwarded-For: 10.0.0.1 | X-Forwarded-Proto: https | X-Request-ID: 1",
    "envoy": "x-envoy-expected-rq-timeout-ms: 15000 | x-envoy-attempt-count: 1 | Via: 1.1 edge | Forwarded: for=a",
}


async def noted(rig, *headers):
    await rig.round_trip(post(headers=headers), ok())
    return await rig.exchange()


@pytest.mark.parametrize("sender", ORDINARY)
async def test_what_ordinary_senders_add_is_harmless(rig, sender):
    assert (await noted(rig, *ORDINARY[sender].split(" | "))).unknown_header == ""


async def test_what_the_real_client_libraries_add_is_harmless():
    def call_each(url):
        ask = {"model": "simulated", "messages": HI}
        with openai.OpenAI(base_url=f"{url}/v1", api_key="k") as client:
            client.chat.completions.create(**ask)
            with client.chat.completions.stream(**ask) as stream:
                stream.until_done()
        # The simulated model lacks this API, but the request is relayed all the same.
        with anthropic.Anthropic(base_url=url, api_key="k") as client, pytest.raises(anthropic.NotFoundError):
            client.messages.create(max_tokens=9, **ask)
        with ollama.Client(url) as client:
            client.chat(**ask)
        httpx.post(url + CHAT, json=ask)
        requests.post(url + CHAT, json=ask, timeout=10)

    exchanges = []
    async with scripted() as endpoint:
        proxy = Proxy(Upstream(url=endpoint.url), exchanges.append, lambda stage, error: None)
        try:
            await asyncio.to_thread(call_each, f"http://{await proxy.start(Address('127.0.0.1', 0))}")
            await eventually(lambda: len(exchanges) == 6)
        finally:
            await proxy.drain(0)
    assert [(bool(each.request), each.unknown_header) for each in exchanges] == [(True, "")] * 6


@pytest.mark.parametrize(
    "header",
    [
        "X-Region: secret",
        "OpenAI-Organization: secret",
        "OpenAI-Project: secret",
        "anthropic-beta: secret",
        "anthropic-workspace-id: secret",
        "baggage: region=secret",
        "Cookie: session=secret",
        "X-Forwarded-User: secret",
        "Cache-Control: no-store",
        "X-No-Log: ",
    ],
)
async def test_any_other_header_is_noted_by_its_name_alone(rig, header):
    exchange = await noted(rig, "Accept: */*", header, "User-Agent: curl")
    assert exchange.unknown_header == header.partition(":")[0].lower()
    assert "secret" not in repr(exchange)


@pytest.mark.parametrize(
    ("headers", "unknown"),
    [
        (["x-REGION: eu"], ""),
        (["X-Region: us"], "x-region"),
        (["X-Region: eu", "X-Region: us"], "x-region"),
        (["X-Region: eu", "X-Zone: eu"], "x-zone"),
    ],
)
async def test_a_header_that_probes_send_too_is_harmless_only_with_their_value(unstarted, headers, unknown):
    rig = await unstarted.start(headers={"X-Region": "eu"})
    assert (await noted(rig, *headers)).unknown_header == unknown


async def test_slicing_by_a_header_does_not_make_it_harmless(unstarted):
    exchange = await noted(await unstarted.start(slice_header="X-Tenant"), "X-Tenant: acme")
    assert (exchange.slice, exchange.unknown_header) == ("acme", "x-tenant")


async def test_a_long_name_is_noted_cut_short(rig):
    assert (await noted(rig, f"{'x' * 5000}: 1")).unknown_header == "x" * 64
