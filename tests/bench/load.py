"""Load for the overhead benchmark. A proxy gets core 1; the endpoint and the load share core 0."""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import aiohttp
import psutil

from tests.processes import SENTINEL, fetch, free_port, program, sentinel_run, started, total

HERE = Path(__file__).parent
CHUNKS, GAP = 100, 0.02
"""As in fast_upstream.py."""
CHAT = "/v1/chat/completions"
HEADERS = {"Content-Type": "application/json", "Authorization": "Bearer sk-bench"}
PROMPT = "Summarise the following report in three lines. " + "The quarter went well for the team. " * 28
NGINX = """daemon off; master_process off; pid {folder}/pid; error_log stderr;
events {{ worker_connections 8192; }}
http {{
  access_log off; client_body_temp_path {folder}; proxy_temp_path {folder}; keepalive_requests 1000000;
  upstream model {{ server {upstream}; keepalive 256; keepalive_requests 1000000; }}
  server {{
    listen 127.0.0.1:{port};
    location / {{
      proxy_pass http://model; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffering off;
    }}
  }}
}}"""


def body(stream=False, prompt=PROMPT, model="m"):
    request = {"model": model, "messages": [{"role": "user", "content": prompt}], "stream": stream}
    return json.dumps(request, separators=(",", ":"))


def on_core(core):
    return ["taskset", "-c", str(core)]


@contextlib.contextmanager
def serving(core, command, port):
    with started([*on_core(core), *command], f"http://127.0.0.1:{port}/v1/models") as running:
        running.url = f"http://127.0.0.1:{port}"
        yield running


def endpoint():
    port = free_port()
    return serving(0, [sys.executable, HERE / "fast_upstream.py", port], port)


def bare(upstream):
    port = free_port()
    return serving(1, [sys.executable, HERE / "bare_proxy.py", port, upstream.url.rpartition(":")[2]], port)


@contextlib.contextmanager
def nginx(upstream):
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "nginx.conf"
        config.write_text(NGINX.format(folder=folder, port=port, upstream=upstream.url.removeprefix("http://")))
        with serving(1, [program("nginx"), "-c", config], port) as running:
            yield running


@contextlib.contextmanager
def sentinel(upstream, **config):
    """Both of its processes share the one core."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(config, file)
        file.flush()
        with sentinel_run(upstream.url, "--config", file.name, command=[*on_core(1), *SENTINEL]) as running:
            yield running


def processes(running):
    """The proxy's own process, then any monitor."""
    own = psutil.Process(running.process.pid)
    return [own, *own.children()]


def cpu_seconds(running):
    """Of the proxy's own process, and of all. A monitor first reads what is still queued for it."""

    def read():
        threads = [Path(f"/proc/{each.pid}/task").glob("*/schedstat") for each in processes(running)]
        return [sum(int(file.read_text().split()[0]) for file in files) / 1e9 for files in threads]

    before, spent = None, read()
    while before is None or sum(spent) - sum(before) > 0.02:
        time.sleep(0.2)
        before, spent = spent, read()
    return spent[0], sum(spent)


def memory_mib(running, field="VmRSS"):
    """Of all its processes. A library that they share counts in each."""
    statuses = [Path(f"/proc/{each.pid}/status").read_text() for each in processes(running)]
    return sum(int(re.search(rf"{field}:\s+(\d+)", status)[1]) for status in statuses) / 1024


def observed_share(running):
    """Of the requests that the endpoint answered in full, those whose prompt was read."""
    time.sleep(0.5)
    metrics = fetch(f"{running.admin}/metrics")
    answered = total(metrics, "sentinel_requests_total", route=CHAT, code="200")
    abandoned = total(metrics, "sentinel_request_errors_total", reason="client_left")
    whole = answered - abandoned + total(metrics, "sentinel_requests_uncounted_total")
    return min(1.0, total(metrics, "sentinel_signal_trials_total", signal="prompt_digits") / whole)


def wrk(running, connections, seconds, stream=False):
    """Return the requests completed and their median latency in microseconds."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f'wrk.method="POST"\nwrk.body=[[{body(stream)}]]\n')
        script.writelines(f'wrk.headers["{name}"]="{value}"\n' for name, value in HEADERS.items())
        script.write('function done(s,l) print("RESULT",s.requests,s.errors.status,l:percentile(50)) end\n')
        script.flush()
        flags = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", script.name]
        command = [*on_core(0), program("wrk"), *flags, running.url + CHAT]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    done, bad, median = map(float, re.search(r"RESULT\s+(\S+)\s+(\S+)\s+(\S+)", printed).groups())
    if bad or not done:
        raise SystemExit(f"{bad:.0f} of {done:.0f} requests failed")
    return done, median


def client():
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), headers=HEADERS)


async def stream(session, running):
    """Return one stream's bytes, and the gaps between its chunks."""
    chunks, arrivals = [], []
    async with session.post(running.url + CHAT, data=body(stream=True)) as reply:
        async for chunk in reply.content.iter_any():
            chunks.append(chunk)
            arrivals.append(time.perf_counter())
    return b"".join(chunks), [later - earlier for earlier, later in pairwise(arrivals)]


async def post(session, running, data, query=""):
    async with session.post(f"{running.url}{CHAT}?{query}", data=data, raise_for_status=True) as reply:
        await discard(reply)


async def discard(reply):
    async for _ in reply.content.iter_any():
        pass
