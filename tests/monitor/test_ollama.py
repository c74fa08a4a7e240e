"""A stand-in for Ollama, which tags its models, loads them on demand and cuts long prompts without a word."""

import asyncio
import json
from dataclasses import replace

import pytest
from aiohttp import web

from sentinel.core.chat import Message, Prompt
from sentinel.core.live import Inspection, Target
from sentinel.core.signals import PLACES
from sentinel.core.tokens import estimate_tokens
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import parse_request
from tests.baseline.test_baselines import edited
from tests.cli.commands import sentinel
from tests.endpoint import CHAT, chat, eventually, metric, scripted, sidecar
from tests.simulation import over_http
from tests.virtual_time import in_virtual_time

HOUR = 3600
PAST = "2020-01-01T00:00:00Z"


class Ollama:
    def __init__(self, window=8192):
        self.window, self.loaded, self.expires = window, False, "2400-01-01T00:00:00.123456789Z"
        self.in_use = False

    def serve(self, endpoint, *, says_window=True):
        endpoint.pages = {"/v1/models": {"data": [{"id": "smol:latest"}]}}
        if says_window:
            endpoint.pages["/api/ps"] = self.ps
        endpoint.script = self.answer

    async def ps(self):
        entry = {"name": "smol:latest", "context_length": self.window, "expires_at": self.expires}
        listed = {"models": [entry] if self.loaded else []}
        if self.expires == PAST and not self.in_use:
            asyncio.get_running_loop().call_later(0.5, setattr, self, "loaded", False)
        return listed

    async def answer(self, request):
        self.loaded = True
        prompt = parse_request(DIALECTS["chat"], await request.raw.read())
        text, read = prompt.last_user_text, None
        if (tokens := estimate_tokens(text)) > self.window:
            read = self.window
            prompt = replace(prompt, messages=(Message("user", text[-len(text) * read // tokens :]),))
        reply = complete(prompt, Mind())
        usage = {"prompt_tokens": read or reply.usage.input, "completion_tokens": reply.usage.output}
        choice = {"message": {"content": reply.text}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice], "usage": usage})


async def test_a_model_is_one_with_or_without_its_tag():
    async with scripted() as endpoint:
        Ollama().serve(endpoint)
        async with sidecar(endpoint.url) as running:
            await eventually(endpoint.probes)
            for name in ("smol", "smol:latest"):
                await chat(f"http://{running.listen}", "Hello", name)
            await eventually(lambda: running.monitor.registry.model("smol:latest").load(0) > 1.9)
            assert await metric(running, "sentinel_requests_total", model="smol:latest") == 2
            assert running.report().models == ("smol:latest",)


@pytest.mark.parametrize("name", ["smol", "smol:latest"])
@in_virtual_time
async def test_a_baseline_saved_under_either_name_applies(name, pinned):
    async with scripted() as endpoint:
        Ollama().serve(endpoint)
        async with over_http(endpoint, edited(pinned, model=name), probes={"enabled": ["tools"]}) as running:
            await running.wait(5)
            report = running.monitor.report()
    assert (report.models, [level.model for level in report.baselines], report.notices) == ((name,), [name], ())


@pytest.mark.parametrize("state", ["gone", "stopping"])
@in_virtual_time
async def test_a_model_that_was_unloaded_stays_so_and_that_is_said(state):
    ollama = Ollama()
    async with scripted() as endpoint:
        ollama.serve(endpoint)
        async with over_http(endpoint, probes={"enabled": ["arithmetic"]}) as running:
            await running.wait(100)
            before, never = len(endpoint.probes()), ollama.expires
            ollama.loaded, ollama.expires = state == "stopping", PAST
            await running.wait(600)
            assert (len(endpoint.probes()), running.fired) == (before, [])
            assert ("has unloaded the model" in running.said(), running.headline().tone) == (True, "silent")
            ollama.loaded, ollama.expires = True, never
            await running.wait(60)
            assert (len(endpoint.probes()) > before > 0, "unloaded" in running.said()) == (True, False)


@pytest.mark.parametrize(("unloading", "loading"), [(0, 0.3), (0.15, 0.4), (0.5, 5), (1.5, 30)])
@in_virtual_time
async def test_a_stop_that_overtakes_a_probe_is_not_undone(unloading, loading):
    """The model goes after Sentinel has last looked. Ollama gives up a load whose caller has hung up."""
    ollama = Ollama()

    async def overtaken(request):
        await asyncio.sleep(unloading)
        ollama.loaded = False
        await asyncio.sleep(loading)
        return await ollama.answer(request) if request.raw.transport else web.Response(status=499)

    async with scripted() as endpoint:
        ollama.serve(endpoint)
        async with over_http(endpoint, probes={"enabled": ["arithmetic"]}) as running:
            await running.wait(100)
            before, endpoint.script = len(endpoint.probes()), overtaken
            await running.wait(600)
            assert (ollama.loaded, len(endpoint.probes()), running.fired) == (False, before + 1, [])
            assert "has unloaded the model" in running.said()


@in_virtual_time
async def test_a_model_that_others_keep_busy_past_its_expiry_is_still_probed():
    ollama = Ollama()
    ollama.loaded, ollama.in_use, ollama.expires = True, True, PAST
    async with scripted() as endpoint:
        ollama.serve(endpoint)
        async with over_http(endpoint, probes={"enabled": ["arithmetic"]}) as running:
            await running.wait(300)
    assert (len(endpoint.probes()) >= 9, "unloaded" in running.said()) == (True, False)


@in_virtual_time
async def test_a_model_that_is_never_listed_as_loaded_is_still_probed():
    async with scripted() as endpoint:
        endpoint.pages["/api/ps"] = {"models": []}
        async with over_http(endpoint, probes={"enabled": ["arithmetic"]}) as running:
            await running.wait(300)
    assert len(endpoint.probes()) >= 10


@pytest.mark.parametrize(("window", "says_window"), [(4096, True), (2048, True), (2048, False), (4096, False)])
@in_virtual_time
async def test_a_silent_cut_is_the_servers_and_not_poor_recall(window, says_window):
    async with scripted() as endpoint:
        Ollama(window).serve(endpoint, says_window=says_window)
        async with over_http(endpoint, probes={"enabled": ["context"], "tokens_per_hour": 10**6}) as running:
            await running.wait(HOUR)
            recalled = [
                it for it in running.monitor.engine.recent("context_recall", "smol:latest") if it.slice in PLACES
            ]
            assert len(recalled) > 40
            # With no word from the server, a slight cut shows only once the count has stopped growing.
            assert sum(not seen.value for seen in recalled) <= 2 * (window == 4096 and not says_window)
            assert (f"silently, to {window:,} tokens" in running.said()) != says_window


async def test_a_right_answer_to_a_cut_prompt_is_no_measurement(tmp_path):
    def script(request):
        text = complete(Prompt((Message("user", request.text),)), Mind()).text
        choice = {"message": {"content": text}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice], "usage": {"prompt_tokens": 512, "completion_tokens": 5}})

    (tmp_path / "config.yaml").write_text("probes: {levels: {context: 4k}}")
    flags = "--probes", "context", "--trials", 1, "--config", tmp_path / "config.yaml", "--json", tmp_path / "out.json"
    async with scripted(script) as endpoint:
        done = await sentinel("check", "--upstream", endpoint.url, "--seed", 1, *flags)
    assert [answer["outcome"] for answer in json.loads((tmp_path / "out.json").read_text())["answers"]] == ["correct"]
    assert done.returncode == 2
    assert "nothing could be measured: the endpoint cuts prompts silently" in done.stderr


@in_virtual_time
async def test_a_cut_that_the_baseline_did_not_have_pages_and_names_the_server(pinned):
    async with scripted() as endpoint:
        Ollama(2048).serve(endpoint)
        probes = {"enabled": ["context"], "tokens_per_hour": 200_000}
        async with over_http(endpoint, edited(pinned, model="smol:latest"), probes=probes) as running:
            assert await running.until(running.paged, HOUR) is not None
    assert "cuts prompts silently, to 2,048 tokens" in running.paged()[0].examples[0].note


@pytest.mark.parametrize(("settings", "path"), [({}, CHAT), ({"options": {"num_ctx": 16384}}, "/api/chat")])
@in_virtual_time
async def test_probes_follow_native_traffic_only_if_another_route_would_reload_the_model(settings, path):
    async with scripted() as endpoint, over_http(endpoint, probes={"enabled": ["arithmetic"]}) as running:
        target = Target("smol", "ollama_chat", "/api/chat", reasoning=settings)
        running.monitor.prober.offer(Inspection("", "smol", target=target))
        await running.wait(1)
    assert {probe.path for probe in endpoint.probes()} == {path}
