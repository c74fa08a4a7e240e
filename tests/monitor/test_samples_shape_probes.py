import asyncio
import subprocess

from sentinel.demo.solvers.perturbation import REVIEW_PROMPTS
from tests.endpoint import chat, eventually, firing, scripted, serving, sidecar, trials
from tests.processes import program

TEXT = "The zebra-marker report says that the depot has moved. " * 20


def on_samples(url, family, **sampling):
    return sidecar(url, sampling={"rate": 1, **sampling}, probes={"enabled": [family], "interval": "off"})


async def probes_after(endpoint, running, signal, text, **fields):
    """The probes that one live request brings about."""
    before = len(await eventually(endpoint.probes))
    await chat(f"http://{running.listen}", text, **fields)
    await eventually(lambda: trials(running, signal))
    return [probe for probe in endpoint.probes()[before:] if probe.probe != "ping"]


async def test_a_sample_lends_its_text_model_salt_and_reasoning_settings():
    async with scripted(serving("chosen")) as endpoint, on_samples(endpoint.url, "context") as running:
        fields = {"model": "chosen", "cache_salt": "tenant-7", "reasoning_effort": "low"}
        (probe,) = await probes_after(endpoint, running, "context_recall", TEXT, **fields)
    assert "zebra-marker" in probe.text
    assert fields.items() <= probe.body.items()


async def test_under_shape_a_sample_lends_its_size_and_not_its_text():
    async with scripted() as endpoint, on_samples(endpoint.url, "context", content="shape") as running:
        (probe,) = await probes_after(endpoint, running, "context_recall", TEXT * 50)
    assert "zebra" not in probe.text
    assert len(probe.text) > 30_000


async def test_a_sample_sets_the_difficulty():
    async with scripted() as endpoint, on_samples(endpoint.url, "arithmetic") as running:
        await probes_after(endpoint, running, "arithmetic_accuracy", "What is 48213 * 37?")
        slices = [series.slice for series in running.monitor.engine.series() if series.signal == "arithmetic_accuracy"]
    assert slices == ["live_mul5x2"]


async def test_a_sample_sets_the_dialect():
    async with scripted() as endpoint, on_samples(endpoint.url, "arithmetic") as running:
        (probe,) = await probes_after(endpoint, running, "arithmetic_accuracy", "", path="/v1/completions", prompt="Hi")
    assert (probe.path, "prompt" in probe.body) == ("/v1/completions", True)


async def test_a_closed_form_request_is_replayed_unchanged_as_the_control():
    async with scripted() as endpoint, on_samples(endpoint.url, "perturbation") as running:
        control, *reworded = await probes_after(endpoint, running, "replay_drop", REVIEW_PROMPTS[0])
    assert control.text == REVIEW_PROMPTS[0]
    assert reworded
    assert all(probe.text != control.text for probe in reworded)


async def test_a_skipped_request_shapes_no_probe():
    async with scripted() as endpoint, on_samples(endpoint.url, "context") as running:
        await chat(f"http://{running.listen}", TEXT, headers={"X-Sentinel-Skip": "1"})
        await probes_after(endpoint, running, "context_recall", "Some other words.")
    assert not any("zebra" in probe.text for probe in endpoint.probes())


async def test_an_examples_curl_command_repeats_the_probe_and_holds_no_secret():
    upstream = {"api_key": "sk-secret", "headers": {"X-Token": "also-secret"}}
    probes = {"enabled": ["context"], "levels": {"context": ["256"]}, "models": ["it's $(a) `model`"]}
    async with scripted() as endpoint:
        endpoint.mind.accuracy = 0
        async with sidecar(endpoint.url, upstream=upstream, probes=probes) as running:
            await eventually(lambda: firing(running))
            example = next(result.examples[0] for result in running.report().rules if result.state == "firing")
        assert "secret" not in example.curl
        sent = [probe.body for probe in endpoint.probes()]
        environment = {"API_KEY": "mine", "PATH": program("curl").removesuffix("/curl")}
        command = ["/bin/sh", "-c", example.curl]
        await asyncio.to_thread(subprocess.run, command, env=environment, check=True, capture_output=True)
        repeated = endpoint.received[-1]
    assert (repeated.headers["Authorization"], repeated.probe) == ("Bearer mine", None)
    assert repeated.body in sent
    assert example.expected in repeated.text
