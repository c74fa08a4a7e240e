"""A scripted endpoint in front of the simulated model, and a sidecar in front of that."""

import asyncio
import contextlib
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from sentinel.app.run import Run
from sentinel.core.clock import steady
from sentinel.core.settings import Settings
from sentinel.core.signals import SIGNALS
from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from sentinel.relay.sidecar import Sidecar
from tests.processes import total

CHAT = "/v1/chat/completions"


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    raw: web.Request = field(repr=False)

    @property
    def probe(self):
        return self.headers.get("X-Sentinel-Probe")

    @property
    def text(self):
        return "\n".join(message.get("content") or "" for message in self.body.get("messages", ()))


class Scripted:
    """`script` sees each POST first, and returns a response or None to let the simulated model answer."""

    def __init__(self, script, listing):
        self.mind, self.received, self.script, self.listing = Mind(), [], script, listing
        self.url = self.model_url = ""
        self.pages = {}
        """What the server says of itself, by path: a document, or a coroutine function that gives one."""

    def probes(self):
        return [request for request in self.received if request.probe]

    async def handle(self, request):
        if (page := self.pages.get(request.path_qs)) is not None:
            return web.json_response(await page() if callable(page) else page)
        if request.method == "GET" and self.listing is not None:
            return web.json_response({"data": self.listing})
        body = await request.json() if request.method == "POST" else None
        if body is not None:
            self.received.append(Received(request.path_qs, request.headers.copy(), body, request))
            response = self.script(self.received[-1])
            if (response := await response if asyncio.iscoroutine(response) else response) is not None:
                return response
        async with aiohttp.request(request.method, self.model_url + request.path, json=body) as reply:
            return web.Response(status=reply.status, body=await reply.read(), content_type=reply.content_type)


@contextlib.asynccontextmanager
async def scripted(script=lambda request: None, listing=None, **model):
    endpoint = Scripted(script, listing)
    app = web.Application(client_max_size=2**25)
    app.router.add_route("*", "/{path:.*}", endpoint.handle)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    async with SimulatedServer(endpoint.mind, **model) as simulated:
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        endpoint.url, endpoint.model_url = f"http://127.0.0.1:{runner.addresses[0][1]}", simulated.url
        try:
            yield endpoint
        finally:
            await runner.cleanup()


def refusal(status, message, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=status)


def serving(*names):
    """A script for a server that has these models besides its own, and refuses any other name."""
    return lambda request: None if request.body["model"] in ("simulated", *names) else refusal(404, "no such model")


def completion(content, finish="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return web.json_response({"choices": [choice], "usage": {"prompt_tokens": 20, "completion_tokens": 10}})


def quick_settings(url, **sections):
    """Probes as fast as they can go, on free ports."""
    base = {
        "upstream": {"url": url},
        "server": {"listen": "127.0.0.1:0", "admin": "127.0.0.1:0", "drain_timeout": 1},
        "probes": {"enabled": ["arithmetic"], "interval": 0.002, "tokens_per_hour": 10**9, "seed": 1},
        "baseline": {"learn": False},
    }
    return Settings.model_validate({name: base.get(name, {}) | sections.get(name, {}) for name in base | sections})


class OneProcess(Sidecar):
    """The ports and the monitor on the test's own loop, joined by the real pipe, so that a test can look inside."""

    def __init__(self, settings, clock):
        self.run = Run(clock)
        self.report = self.run.report
        super().__init__(settings, self.run.serve)

    @property
    def monitor(self):
        return self.run.monitor


def sidecar(url, clock=steady, **sections):
    return OneProcess(quick_settings(url, **sections), clock)


async def eventually(condition, seconds=30):
    async with asyncio.timeout(seconds):
        pause = 0.01
        while not (result := condition()):
            await asyncio.sleep(pause)
            pause = min(pause * 1.2, 0.1)  # Asking takes CPU from what is waited for.
    return result


async def chat(url, text, model="simulated", path=CHAT, headers=None, **fields):
    body = {"model": model, "messages": [{"role": "user", "content": text}], **fields}
    async with aiohttp.request("POST", url + path, json=body, headers=headers) as reply:
        return reply.status, await reply.text()


async def get(url):
    async with aiohttp.request("GET", url) as reply:
        return await reply.text()


async def metric(running, name, **labels):
    return total(await get(f"http://{running.admin}/metrics"), name, **labels)


def firing(running):
    return {alert.rule for alert in running.monitor.engine.alerts() if alert.state == "firing"}


def trials(running, signal):
    own = (series for series in running.monitor.engine.series() if series.signal == signal)
    return sum(series.trials for series in own if series.slice not in SIGNALS[signal].level_slices)
