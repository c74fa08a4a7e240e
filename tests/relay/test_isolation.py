"""Whatever befalls the monitor, the log or the disk, no request is lost. Both processes are real."""

import asyncio
import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
import urllib.error

import aiohttp
import psutil
import pytest
from aiohttp import web

from tests.cli.commands import running_sentinel
from tests.endpoint import CHAT, chat, eventually, get, scripted
from tests.processes import SENTINEL, fetch

pytestmark = [
    pytest.mark.processes,
    pytest.mark.skipif(sys.platform != "linux", reason="the monitor's limits are Linux's"),
]

EVENTS = [b'data: {"choices": [{"delta": {"content": "%d "}}]}\n\n' % number for number in range(10)]
STREAMED = {"model": "simulated", "messages": [{"role": "user", "content": "Count."}], "stream": True}


class Traffic:
    """Streams that come and go, and one that stays open throughout."""

    def __init__(self):
        self.whole, self._over = 0, asyncio.Event()

    def script(self, request):
        async def events():
            for event in EVENTS:
                yield event
                await (self._over.wait() if request.body.get("user") else asyncio.sleep(0.01))

        return web.Response(body=events(), content_type="text/event-stream") if request.body.get("stream") else None

    async def _stream(self, session, url, **fields):
        while not self._over.is_set():
            async with session.post(url + CHAT, json=STREAMED | fields) as reply:
                assert (reply.status, await reply.read()) == (200, b"".join(EVENTS))
            self.whole += 1

    async def goes_on(self):
        before = self.whole
        await eventually(lambda: self.whole >= before + 12)

    @contextlib.asynccontextmanager
    async def through(self, running):
        async with aiohttp.ClientSession() as session, asyncio.TaskGroup() as group:
            for fields in ({"user": "stays"}, {}, {}, {}, {}):
                group.create_task(self._stream(session, running.url, **fields))
            await self.goes_on()
            yield
            await self.goes_on()
            assert [await get(running.admin + path) for path in ("/healthz", "/readyz")] == ["ok\n", "ready\n"]
            self._over.set()


@contextlib.asynccontextmanager
async def streaming(*flags, **popen):
    traffic = Traffic()
    async with (
        scripted(traffic.script) as endpoint,
        running_sentinel(endpoint.url, *flags, **popen) as running,
        traffic.through(running),
    ):
        yield running, traffic, endpoint


def monitor_of(running):
    (child,) = psutil.Process(running.process.pid).children()
    return child


async def reads(running, name, condition, **labels):
    """Wait for a metric. A scrape of a frozen monitor takes a while, so it is made on a thread."""
    async with asyncio.timeout(40):
        while not condition(await asyncio.to_thread(running.total, name, **labels)):  # noqa: ASYNC110
            await asyncio.sleep(0.1)


async def is_back(running, restarts=1):
    await reads(running, "sentinel_monitor_restarts_total", lambda count: count == restarts)
    await reads(running, "sentinel_monitor_up", bool)
    await reads(running, "sentinel_signal_trials_total", bool, signal="prompt_tokens")


async def test_a_killed_monitor_loses_no_request_and_is_started_again():
    async with streaming() as (running, _, _):
        cpu = running.total("process_cpu_seconds_total")
        monitor_of(running).kill()
        await eventually(lambda: "The monitor was ended by a signal (Killed)" in running.output())
        assert running.total("process_cpu_seconds_total") >= cpu
        await is_back(running)


async def test_restarts_leave_no_descriptor_behind_that_could_later_close_a_clients_socket():
    async def held(running):
        relay = psutil.Process(running.process.pid)
        # The health check's connection may still be closing.
        await eventually(lambda: len(relay.net_connections("tcp")) == 2)
        return relay.num_fds()

    async with scripted() as endpoint, running_sentinel(endpoint.url) as running:
        await eventually(lambda: "first probe" in running.output())
        before = await held(running)
        for restart in (1, 2):
            monitor_of(running).kill()
            await eventually(lambda restart=restart: running.output().count("first probe") > restart)
            assert await held(running) == before


async def test_sigterm_is_heeded_while_the_first_monitor_hangs(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys, time\nif 'monitor' in str(sys.orig_argv[:4]): time.sleep(99)\n"
    )
    words = "run", "--upstream", "http://127.0.0.1:1", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"
    relay = psutil.Popen([*SENTINEL, *words], env=os.environ | {"PYTHONPATH": str(tmp_path)})
    try:
        (monitor,) = await eventually(relay.children)
        relay.terminate()
        await eventually(lambda: relay.poll() == 0 and has_ended(monitor))
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            relay.kill()


async def test_a_frozen_monitor_loses_no_request_and_shows_as_down_until_it_thaws():
    async with streaming() as (running, traffic, _):
        monitor_of(running).suspend()
        await reads(running, "sentinel_monitor_up", lambda up: up == 0)
        metrics = await get(f"{running.admin}/metrics")
        assert "\nsentinel_monitor_up 0.0\n" in metrics
        assert "sentinel_alert_firing" not in metrics
        await reads(running, "sentinel_requests_in_flight", bool)
        with pytest.raises(urllib.error.HTTPError, match="503"):
            fetch(f"{running.admin}/")
        await eventually(lambda: "The monitor has given no answer for 3 s" in running.output())
        await traffic.goes_on()
        sent = traffic.whole
        monitor_of(running).resume()
        await reads(running, "sentinel_requests_total", lambda count: count >= sent, model="simulated")


async def test_only_the_monitor_loads_numpy_and_it_fits_the_smallest_limit_however_many_threads_are_asked_for():
    variables = {"SENTINEL_SERVER__MONITOR_MEMORY_MIB": "192", "OPENBLAS_NUM_THREADS": "64", "OMP_NUM_THREADS": "64"}
    async with streaming(env=os.environ | variables) as (running, _, _):
        await reads(running, "sentinel_signal_trials_total", bool, signal="prompt_tokens")
        await reads(running, "sentinel_probe_tokens_total", bool)
        relay, monitor = psutil.Process(running.process.pid), monitor_of(running)
        assert [any("numpy" in it.path for it in each.memory_maps()) for each in (relay, monitor)] == [False, True]
        assert monitor.environ()["OPENBLAS_NUM_THREADS"] == "1"
        assert monitor.rlimit(resource.RLIMIT_DATA) == (192 << 20,) * 2
        assert running.total("sentinel_monitor_restarts_total") == 0


async def test_a_monitor_that_runs_out_of_memory_loses_no_request():
    async with streaming() as (running, _, _):
        monitor = monitor_of(running)
        assert monitor.rlimit(resource.RLIMIT_DATA) == (640 << 20,) * 2
        monitor.rlimit(resource.RLIMIT_DATA, (monitor.memory_info().data + (24 << 20),) * 2)
        assert (await chat(running.url, "word " * 3_000_000, stream=True))[0] == 200
        await eventually(lambda: "The monitor ran out of memory (server.monitor_memory_mib is 640)" in running.output())
        await is_back(running)
        assert running.total("sentinel_requests_uncounted_total") >= 1


async def test_a_monitor_that_crashes_at_every_start_loses_no_request_and_is_backed_off_from(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os, sys\nif 'monitor' in str(sys.orig_argv[:4]): os._exit(7)\n")
    async with streaming(env=os.environ | {"PYTHONPATH": str(tmp_path)}) as (running, _, _):
        await eventually(lambda: "starts again in 2 s" in running.output())
        assert running.output().count("The monitor ended with status 7") >= 3
        assert "\nsentinel_monitor_up 0.0\n" in await get(f"{running.admin}/metrics")


@pytest.fixture
def full_pipe():
    unread, written = os.pipe()
    os.set_blocking(written, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(written, b"x")
    os.set_blocking(written, True)
    yield written
    os.close(unread)
    os.close(written)


async def test_a_full_log_pipe_holds_up_no_request_no_probe_and_no_exit(full_pipe):
    async with streaming(stderr=full_pipe) as (running, _, _):
        monitor_of(running).kill()
        await is_back(running)
        await reads(running, "sentinel_probe_answers_total", bool)
        running.process.send_signal(signal.SIGHUP)
    async with scripted() as endpoint, running_sentinel(endpoint.url, stderr=full_pipe) as running:
        running.process.terminate()
        await eventually(lambda: running.process.poll() == 0)


async def test_a_full_disk_under_the_state_the_observations_and_the_log_loses_no_request(tmp_path):
    flags = "--state-dir", tmp_path, "--observations", "/dev/full"
    with open("/dev/full", "w") as full:  # noqa: ASYNC230, PTH123
        async with streaming(*flags, stderr=full) as (running, _, _):
            monitor_of(running).rlimit(resource.RLIMIT_FSIZE, (0, 0))
            await reads(running, "sentinel_store_write_failed", lambda files: files == 2)
            assert running.total("sentinel_log_lines_dropped_total") > 0
            assert running.total("sentinel_monitor_up") == 1


async def test_a_new_monitor_has_the_alerts_spend_and_last_good_rules_with_no_state_folder(tmp_path):
    rule = {"name": "Mine", "signal": "arithmetic_accuracy", "below": "50%"}
    (rules := tmp_path / "rules.yaml").write_text(json.dumps({"version": 1, "rules": [rule]}))
    probes = {"enabled": ["arithmetic"], "interval": "5ms", "tokens_per_hour": 10**9}
    (config := tmp_path / "config.yaml").write_text(json.dumps({"probes": probes}))
    async with scripted() as endpoint, running_sentinel(endpoint.url, "--rules", rules, "--config", config) as running:
        endpoint.mind.accuracy = 0
        await eventually(lambda: "FIRING Mine" in running.output())
        async with aiohttp.request("POST", f"{running.admin}/api/drain", headers={"X-Sentinel-Drain": "1"}):
            pass
        for path in (rules, config):
            path.write_text("[broken")
        await reads(running, "sentinel_config_reload_failed", lambda files: files == 2)
        await asyncio.sleep(1)
        before, asked = running.status(), len(endpoint.probes())
        monitor_of(running).kill()
        await eventually(lambda: running.output().count("probes spend at most") == 2)
        await asyncio.sleep(0.5)
        after = running.status()
        assert running.total("sentinel_alert_firing", rule="Mine") >= 1
    assert after["history"] == before["history"] != []
    assert after["trends"][0]["tallies"][0]["time"] == before["trends"][0]["tallies"][0]["time"]
    assert after["tokens_spent"] >= before["tokens_spent"] > 0
    assert sum("The last good" in notice for notice in after["notices"]) == 2
    assert len(endpoint.probes()) == asked, "a drain outlasts the monitor that heard it"


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
async def test_even_a_frozen_monitor_never_outlives_the_relay(ending):
    async with scripted() as endpoint, running_sentinel(endpoint.url) as running:
        monitor = monitor_of(running)
        monitor.suspend()
        await reads(running, "sentinel_monitor_up", lambda up: up == 0)
        running.process.send_signal(ending)
        await eventually(lambda: running.process.poll() is not None and has_ended(monitor))
        assert running.process.returncode == (0 if ending == signal.SIGTERM else -ending)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_to_both_processes_drains_and_counts_the_last_stream(ending, tmp_path):
    traffic, log = Traffic(), tmp_path / "observations.jsonl"
    async with scripted(traffic.script) as endpoint, running_sentinel(endpoint.url, "--observations", log) as running:
        async with aiohttp.request("POST", running.url + CHAT, json=STREAMED) as reply:
            monitor_of(running).send_signal(ending)
            running.process.send_signal(ending)
            assert await reply.read() == b"".join(EVENTS)
        await eventually(lambda: running.process.poll() == 0)
        assert "The monitor" not in running.output()
    assert "prompt_tokens" in log.read_text()


def test_the_relay_carries_none_of_the_monitors_code():
    command = [sys.executable, "-X", "importtime", *SENTINEL[1:], "run"]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert "sentinel.relay.sidecar" in imported
    monitors = "app", "monitor", "client", "experiments", "alerting", "report", "demo"
    assert [name for name in monitors if f"sentinel.{name}" in imported] == []
