"""Plays a public bug report against a whole monitor, over HTTP and in virtual time."""

import contextlib
import json
from dataclasses import replace

import aiohttp
from aiohttp import web

from sentinel.core.chat import Reply, ToolCall
from sentinel.core.live import Exchange
from sentinel.demo import openai_forms
from sentinel.demo.completion import account
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import parse_request
from tests.bench.reports import RefusedError
from tests.endpoint import CHAT, refusal, scripted
from tests.live_traffic import SHORT, traffic
from tests.simulation import over_http


def _written(body, documents):
    if not body.get("stream"):
        return json.dumps(documents[0]).encode(), "application/json"
    events = [*(json.dumps(it) for it in documents), "[DONE]"]
    return "".join(f"data: {event}\n\n" for event in events).encode(), "text/event-stream"


def _exchange(report, *, is_broken):
    """Its own request. A fault that misreads one leaves a reply that reads well."""
    body, message = report.request, report.message
    sent = json.dumps(body).encode()
    calls = (
        ToolCall(it["function"]["name"], it["function"]["arguments"], it["id"])
        for it in message.get("tool_calls") or ()
    )
    reply = Reply(message.get("content") or "", message.get("reasoning") or "", tuple(calls))
    reply, head = account(replace(parse_request(DIALECTS["chat"], sent), max_tokens=None), reply), {"id": "chatcmpl-1"}
    sound = (
        [*openai_forms.events(head, reply, 0, True, True)]
        if body.get("stream")
        else [openai_forms.whole(head, reply, 0, True)]
    )
    try:
        if is_broken:
            report.misread(body)
        written, kind = _written(body, report.spoil(body, sound) if is_broken else sound)
    except RefusedError as refused:
        return Exchange("POST", CHAT, refused.status, "complete", 0.0, 2.0, sent, [b"{}"])
    return Exchange("POST", CHAT, 200, "complete", 0.0, 2.0, sent, [written], reply_type=kind)


async def _broken(report, url, received):
    body = received.body
    try:
        async with aiohttp.request("POST", url + received.path, json=report.misread(body)) as reply:
            text = await reply.text()
        if reply.status != 200:
            return web.Response(status=reply.status, text=text, content_type=reply.content_type)
        lines = [it.removeprefix("data: ") for it in text.split("\n\n")] if body.get("stream") else [text]
        written, kind = _written(body, report.spoil(body, [json.loads(it) for it in lines if it not in ("", "[DONE]")]))
    except RefusedError as refused:
        return refusal(refused.status, str(refused))
    return web.Response(body=written, content_type=kind)


async def alerts_for(report, pinned, healthy, patience):
    """Those that fire while the server is sound, for `healthy` seconds, and the others that fire once it is broken.

    Half of the requests, one every five seconds, are the report's.
    """
    async with contextlib.AsyncExitStack() as stack:
        endpoint = await stack.enter_async_context(scripted())
        endpoint.mind.accuracy, endpoint.mind.seed = 0.9, 0
        running = await stack.enter_async_context(over_http(endpoint, pinned, probes={"tokens_per_hour": None}))
        if healthy:
            async with traffic(running, 5, SHORT, _exchange(report, is_broken=False)):
                await running.wait(healthy)
        before = len(running.fired)
        endpoint.script = lambda received: _broken(report, endpoint.model_url, received)
        async with traffic(running, 5, SHORT, _exchange(report, is_broken=True)):
            await running.until(running.paged, patience)
    return ([it for it in part if it.severity != "info"] for part in (running.fired[:before], running.fired[before:]))
