import asyncio
import json
import logging

import aiohttp
import pytest
from aiohttp import web

from sentinel.demo.solvers.perturbation import REVIEW_PROMPTS
from sentinel.wire.catalogue import DIALECTS
from tests.endpoint import chat, eventually, firing, get, refusal, scripted, serving, sidecar, trials
from tests.wire.bodies import ASKS, WHOLE

TEXT = "The zebra report says that the depot has moved."
HANDLING = {"provider": {"data_collection": "deny"}, "no-log": True, "store": False, "user": "tenant-secret"}


def on_samples(url, family, level, sampling=None, **sections):
    probes = {"enabled": [family], "levels": {family: [level]}, "interval": "off"}
    return sidecar(url, sampling={"rate": 1, **(sampling or {})}, probes=probes, **sections)


def holding(endpoint, words="zebra"):
    return [probe for probe in endpoint.probes() if words in json.dumps(probe.body)]


@pytest.mark.parametrize(
    ("family", "level", "signal"),
    [
        ("context", "256", "context_recall"),
        ("noise", "passages6", "noise_drop"),
        ("perturbation", "lookup", "perturbation_drop"),
        ("perturbation", "replay", "replay_drop"),
    ],
)
async def test_just_the_probes_with_a_users_text_carry_its_fields_over_upstream_body(family, level, signal):
    text, upstream = REVIEW_PROMPTS[0] if level == "replay" else TEXT, {"body": {"provider": {"sort": "price"}}}
    async with scripted() as endpoint, on_samples(endpoint.url, family, level, upstream=upstream) as running:
        greetings = len(await eventually(endpoint.probes))
        await chat(f"http://{running.listen}", text, **HANDLING)
        await eventually(lambda: trials(running, signal))
    lent = endpoint.probes()[greetings:] if level == "replay" else holding(endpoint)
    assert lent
    for probe in endpoint.probes():
        carried = {name: probe.body[name] for name in HANDLING if name in probe.body}
        assert carried == (HANDLING if probe in lent else upstream["body"])


@pytest.mark.parametrize("name", DIALECTS)
async def test_the_fields_are_carried_in_every_api(name):
    def answer(request):
        return web.json_response(WHOLE[name]) if request.path == DIALECTS[name].route else None

    body = json.loads(json.dumps(ASKS[name]).replace("Hi", TEXT)) | HANDLING
    async with scripted(answer) as endpoint, on_samples(endpoint.url, "context", "256") as running:
        async with aiohttp.request("POST", f"http://{running.listen}{DIALECTS[name].route}", json=body) as reply:
            await reply.read()
        (probe,) = await eventually(lambda: holding(endpoint))
    assert HANDLING.items() <= probe.body.items()


@pytest.mark.parametrize("field", HANDLING)
async def test_a_probe_whose_field_is_refused_fails_and_is_never_sent_without_it(field, caplog):
    def refuse(request):
        if request.probe and field in request.body:
            return refusal(400, f"Unknown parameter: {field} in {request.body}", param=field)
        return None

    async with scripted(refuse) as endpoint, on_samples(endpoint.url, "context", "256") as running:
        await eventually(lambda: trials(running, "probe_errors"))
        for _ in range(2):
            before = trials(running, "probe_errors")
            await chat(f"http://{running.listen}", TEXT, **HANDLING)
            await eventually(lambda before=before: trials(running, "probe_errors") > before)
    assert len(holding(endpoint)) >= 2
    assert all(HANDLING.items() <= probe.body.items() for probe in holding(endpoint))
    assert "tenant-secret" not in caplog.text


async def test_a_request_with_an_unknown_field_shapes_a_probe_without_its_text():
    async with scripted(serving("chosen")) as endpoint, on_samples(endpoint.url, "context", "256") as running:
        await chat(f"http://{running.listen}", TEXT, model="chosen", data_region="eu")
        await eventually(lambda: trials(running, "context_recall"))
    assert holding(endpoint, "chosen")
    assert not holding(endpoint)


@pytest.mark.parametrize("header", [{"X-Region": "eu-only"}, {"Helicone-Omit-Request": "true"}], ids="".join)
async def test_a_request_with_an_unknown_header_shapes_a_probe_without_its_text(header):
    async with scripted(serving("chosen")) as endpoint, on_samples(endpoint.url, "context", "256") as running:
        await chat(f"http://{running.listen}", TEXT, model="chosen", headers=header)
        await eventually(lambda: trials(running, "context_recall"))
    assert holding(endpoint, "chosen")
    assert not holding(endpoint)


async def test_a_header_that_probes_send_too_goes_with_the_text():
    region = {"X-Region": "eu-only"}
    async with (
        scripted() as endpoint,
        on_samples(endpoint.url, "context", "256", upstream={"headers": region}) as running,
    ):
        await chat(f"http://{running.listen}", TEXT, headers=region)
        (probe,) = await eventually(lambda: holding(endpoint))
    assert probe.headers["X-Region"] == "eu-only"


async def test_the_log_names_the_header_once_and_its_value_is_shown_nowhere(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    files = {"state_dir": tmp_path, "observations": tmp_path / "observations.jsonl"}
    async with scripted() as endpoint, on_samples(endpoint.url, "context", "256", files=files) as running:
        for _ in range(2):
            await chat(f"http://{running.listen}", TEXT, headers={"X-Region": "eu-only"})
        await eventually(lambda: trials(running, "prompt_tokens") == 2 and trials(running, "context_recall"))
        pages = [await get(f"http://{running.admin}{path}") for path in ("/", "/api/status", "/metrics")]
    assert sum("x-region" in line and "upstream.headers" in line for line in caplog.messages) == 1
    assert "eu-only" not in "".join([*pages, caplog.text, *(path.read_text() for path in tmp_path.iterdir())])


async def test_the_values_stay_out_of_logs_pages_and_files_even_where_the_text_is_let_in(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    sections = {"sampling": {"text_in_evidence": True}, "files": {"state_dir": tmp_path}}
    async with scripted() as endpoint, on_samples(endpoint.url, "context", "256", **sections) as running:
        endpoint.mind.accuracy = 0
        pages = {}
        # A burst's examples, which hold no user's text, can take the place of a sample's.
        async with asyncio.timeout(30):
            while not (firing(running) and "zebra" in pages.get("/api/status", "")):
                before = trials(running, "context_recall")
                await chat(f"http://{running.listen}", TEXT, **HANDLING)
                await eventually(lambda before=before: trials(running, "context_recall") > before)
                pages = {path: await get(f"http://{running.admin}{path}") for path in ("/", "/api/status", "/metrics")}
    shown = "".join([*pages.values(), caplog.text, *(path.read_text() for path in tmp_path.iterdir())])
    assert "tenant-secret" not in shown
