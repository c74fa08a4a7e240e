"""`sentinel run` as a process: signals, restarts, and what it writes."""

import asyncio
import json
import shutil
import signal

import aiohttp
import psutil
import pytest
from aiohttp import web

from sentinel.demo.solvers.perturbation import REVIEW_PROMPTS
from tests.cli.commands import running_sentinel, sentinel
from tests.endpoint import chat, completion, eventually, get, refusal, scripted
from tests.processes import ROOT, total
from tests.telemetry.receiver import receiving

pytestmark = pytest.mark.processes

FAST = {"enabled": ["composition"], "interval": "5ms", "tokens_per_hour": 10**9}


@pytest.fixture
def config(tmp_path):
    def write(probes=None, **sections):
        path = tmp_path / "config.yaml"
        path.write_text(json.dumps({"probes": FAST | (probes or {}), **sections}))
        return path

    return write


async def no_more_probes(endpoint):
    """They come every few milliseconds until the word has reached the monitor."""
    for _ in range(4):
        before = len(endpoint.probes())
        await asyncio.sleep(0.5)
        if len(endpoint.probes()) == before:
            return True
    return False


async def test_at_start_it_prints_the_months_spend_and_one_probe():
    async with scripted() as endpoint, running_sentinel(endpoint.url) as running:
        await eventually(lambda: "first probe of model simulated: correct" in running.output())
        assert "200,000 tokens an hour, 148,800,000 in a month" in running.output()


async def test_on_sigterm_probes_stop_readiness_fails_and_a_stream_and_an_upload_finish(config):
    release = asyncio.Event()

    async def slowly(first, last):
        yield first
        await release.wait()
        yield last

    def script(request):
        return web.Response(body=slowly(b"data: 1\n\n", b"data: 2\n\n")) if request.body.get("stream") else None

    async with (
        scripted(script) as endpoint,
        running_sentinel(endpoint.url, "--config", config()) as running,
        aiohttp.ClientSession() as client,
    ):
        url = f"{running.url}/v1/chat/completions"
        body = slowly(b'{"model": "m", "messages": [{"role": "user", ', b'"content": "What is 2 + 3?"}]}')
        upload = asyncio.create_task(client.post(url, data=body).__aenter__())
        stream = await client.post(url, json={"stream": True})
        await eventually(lambda: running.total("sentinel_requests_in_flight") == 2 and endpoint.probes())
        running.process.send_signal(signal.SIGTERM)
        assert await no_more_probes(endpoint)
        assert await get(f"{running.admin}/readyz") == "not ready\n"
        release.set()
        assert await stream.read() == b"data: 1\n\ndata: 2\n\n"
        assert "5" in (await (await upload).json())["choices"][0]["message"]["content"]
        await eventually(lambda: running.process.poll() == 0)


async def test_drain_stops_probes_and_keeps_relaying(config):
    async with scripted() as endpoint, running_sentinel(endpoint.url, "--config", config()) as running:
        assert (await sentinel("drain", "--admin", running.admin.removeprefix("http://"))).returncode == 0
        assert await no_more_probes(endpoint)
        assert (await chat(running.url, "Hello"))[0] == 200
        assert await get(f"{running.admin}/readyz") == "ready\n"


async def test_sighup_reloads_and_a_pause_needs_no_restart(config):
    async with scripted() as endpoint, running_sentinel(endpoint.url, "--config", config()) as running:
        running.process.send_signal(signal.SIGHUP)
        await eventually(lambda: "reloaded rules" in running.output())
        config({"paused": True, "concurrency": 2})
        await eventually(lambda: "a restart is needed to apply probes.concurrency\n" in running.output())
        assert await no_more_probes(endpoint)
        before = len(endpoint.probes())
        config()
        await eventually(lambda: len(endpoint.probes()) > before)


async def test_baselines_evidence_alerts_and_spend_survive_kill_9(config, tmp_path):
    state = tmp_path / "state"

    def saved(name):
        path = state / f"{name}.json"
        return path.read_text() if path.exists() else ""

    async with scripted() as endpoint:
        flags = "--state-dir", state, "--config", config(baseline={"trials": 20})
        async with running_sentinel(endpoint.url, *flags) as running:
            await eventually(lambda: "allowance" in saved("baselines"))
            endpoint.mind.faults.add("composition")
            await eventually(lambda: "FIRING CompositionRatioHigh" in running.output())
            before = running.status()
            await asyncio.sleep(2)
        config({"paused": True})
        async with running_sentinel(endpoint.url, *flags) as running:
            after = running.status()
            assert running.total("sentinel_alert_firing", rule="CompositionRatioHigh") == 1
    assert next(row for row in after["rules"] if row["rule"] == "CompositionRatioHigh")["examples"][0]["curl"]
    assert after["tokens_spent"] >= before["tokens_spent"] > 0
    assert after["baselines"] == before["baselines"] != []


async def test_with_listen_off_one_process_probes_and_opens_only_the_admin_port(config):
    async with (
        scripted() as endpoint,
        running_sentinel(endpoint.url, "--config", config(), "--listen", "off") as running,
    ):
        endpoint.mind.faults.add("composition")
        await eventually(lambda: running.total("sentinel_alert_firing", rule="CompositionRatioHigh"))
        process = psutil.Process(running.process.pid)
        ports = [each.laddr.port for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
        assert (ports, process.children()) == ([int(running.admin.rpartition(":")[2])], [])
        assert running.total("sentinel_monitor_up") == 1
        assert (await sentinel("drain", "--admin", running.admin.removeprefix("http://"))).returncode == 0
        assert await no_more_probes(endpoint)
        running.process.terminate()
        await eventually(lambda: running.process.poll() == 0)


async def test_under_on_error_relay_bad_files_at_start_are_an_alert_until_they_are_mended(config, tmp_path):
    paths = {name: tmp_path / f"{name}.yaml" for name in ("rules", "tasks", "baseline")}
    paths["rules"].write_text("version: 1\nrules:\n  - name: A\n    signal: nonsense\n")
    paths["tasks"].write_text("")
    files = {"on_error": "relay"} | {name: str(path) for name, path in paths.items()}
    path = config({"enabled": ["arithmetic"]}, files=files)
    async with scripted() as endpoint, running_sentinel(endpoint.url, "--config", path) as running:
        assert (await chat(running.url, "Hello"))[0] == 200
        assert [running.total("sentinel_config_reload_failed", file=name) for name in paths] == [1, 1, 1]
        assert f"{paths['rules']}:4:" in running.output()
        assert "The built-in rules are in force" in running.status()["notices"][0]
        assert running.total("sentinel_rule_limit", rule="ContextRecallLow") == 0.8
        paths["rules"].write_text("version: 1\nrules: []\n")
        paths["tasks"].write_text("- prompt: What is 2 + 3?\n  expected: 5\n")
        shutil.copy(ROOT / "tests/data/simulated-baseline.json", paths["baseline"])
        await eventually(lambda: running.total("sentinel_config_reload_failed") == 0)
        assert running.total("sentinel_rule_limit") == 0
        await eventually(lambda: {level["source"] for level in running.status()["baselines"]} == {"pinned"})


@pytest.mark.parametrize("opted_in", [False, True])
async def test_a_marker_in_prompts_replies_and_keys_is_written_nowhere(opted_in, config, tmp_path, monkeypatch):
    marker = "ZEBRAMARKER"
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "50")

    def script(request):
        """Quotes the prompt back wherever it can, and gets every probe that holds it wrong."""
        if marker not in request.text:
            return None
        if len(endpoint.received) % 7 == 0:
            return refusal(500, f"failed on {marker}")
        return completion(f"{marker} says 2 + 2 = 5" if request.probe or "review" not in request.text else "positive")

    def borrowers():
        return {probe.probe for probe in endpoint.probes() if marker in probe.text}

    probes = {"enabled": ["context", "perturbation", "noise"], "interval": "off", "max_context_tokens": 2000}
    files = {"state_dir": str(tmp_path / "state"), "observations": str(tmp_path / "observations.jsonl")}
    path = config(probes, sampling={"rate": 1, "text_in_evidence": opted_in}, files=files, baseline={"learn": False})
    async with (
        receiving(monkeypatch) as receiver,
        scripted(script) as endpoint,
        running_sentinel(endpoint.url, "--config", path) as running,
    ):
        # Not every trial takes a sample's text, so the traffic lasts until each family has.
        for number in range(900):
            if number >= 90 and borrowers() == set(probes["enabled"]):
                break
            text = f"{marker}: what is 4821 * 37?" if number % 2 else f'{REVIEW_PROMPTS[0][:-1]} {marker}"'
            target = f"/v1/chat/completions?key={marker}"
            await chat(running.url, text, path=target, headers={"Authorization": f"Bearer {marker}"})
            await asyncio.sleep(0.03)
        await chat(running.url, marker, path=f"/{marker}")
        await eventually(lambda: "FIRING PromptDigitsHigh" in running.output() and receiver.spans)
        pages = [await get(running.admin + page) for page in ("/metrics", "/api/status", "/")]
        running.process.terminate()
        await eventually(lambda: running.process.poll() is not None)
        written = [path.read_text() for path in tmp_path.rglob("*.json*")]
        everything = "\n".join([*pages, *written, running.output(), receiver.raw.decode(errors="replace")])
    assert borrowers() == set(probes["enabled"])
    assert total(pages[0], "sentinel_probe_answers_total", outcome="error") > 0
    assert (marker.lower() in everything.lower()) == opted_in


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([], "--upstream"),
        (["--upstream", "localhost:8000"], "http://"),
        (["--upstream", "http://127.0.0.1:1", "--rules", "missing.yaml"], "missing.yaml"),
        (["--upstream", "http://127.0.0.1:1", "--baseline", "missing.json", "--listen", "off"], "missing.json"),
        (["--upstream", "http://127.0.0.1:1", "--listen", "8080"], "HOST:PORT"),
        (["--config", {"url": "https://127.0.0.1:1", "ca_file": "missing.pem"}], "missing.pem"),
        (["--config", {"url": "http://127.0.0.1:1", "api_key_file": "missing.key"}], "missing.key"),
        (["--config", {"url": "http://127.0.0.1:1", "probe_path": "/generate"}], "upstream.probe_path"),
    ],
)
async def test_bad_usage_exits_2_with_one_plain_line(flags, said, config):
    done = await sentinel("run", *(config(upstream=flag) if isinstance(flag, dict) else flag for flag in flags))
    assert (done.returncode, said in done.stderr, done.stderr.count("\n")) == (2, True, 1), done.stderr
