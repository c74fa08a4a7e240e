"""Real processes on loopback, for the tests and benchmarks that need them."""

import contextlib
import itertools
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.conftest import missing

ROOT = Path(__file__).parent.parent
SENTINEL = [sys.executable, "-m", "sentinel"]
OLLAMA = Path(os.environ.get("REAL_MODEL_CACHE", Path.home() / ".cache/real-model")) / "ollama/bin/ollama"
_PORTS = itertools.count(os.getpid() * 997)


def free_port():
    """Under 32768, since the kernel may give any higher one to a connection before the server has started."""
    while True:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", 10_000 + next(_PORTS) % 22_000))
            return probe.getsockname()[1]


def program(name):
    return shutil.which(name) or missing(f"the program {name}")


def fetch(url, document=None, seconds=10):
    body = None if document is None else json.dumps(document).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=seconds) as response:
        return response.read().decode()


def until(condition, seconds=60, what="the condition"):
    """Return the first true result of `condition`, which may raise OSError while a server starts."""
    began = time.monotonic()
    while time.monotonic() < began + seconds:
        with contextlib.suppress(OSError):
            if result := condition():
                return result
        # Less and less often, since asking takes CPU from what is waited for.
        time.sleep(min(0.1 + (time.monotonic() - began) / 20, 1.0))
    raise AssertionError(f"waited {seconds} s for {what}")


def samples(exposition, name, **labels):
    # Tests poll this, and parsing the whole page would take longer than serving it.
    lines = [line for line in exposition.splitlines() if line.startswith(name)]
    return [
        sample
        for family in text_string_to_metric_families("\n".join(lines))
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    ]


def total(exposition, name, **labels):
    return sum(sample.value for sample in samples(exposition, name, **labels))


@dataclass
class Running:
    process: subprocess.Popen
    log: Path
    url: str = ""
    admin: str = ""

    def output(self):
        return self.log.read_text(errors="replace")

    def total(self, name, **labels):
        return total(fetch(f"{self.admin}/metrics"), name, **labels)

    def status(self):
        return json.loads(fetch(f"{self.admin}/api/status"))


@contextlib.contextmanager
def started(command, ready_url, seconds=60, **popen):
    """Run a command until the block ends, once `ready_url` answers."""
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen([str(word) for word in command], **{"stdout": log, "stderr": log} | popen)
        running = Running(process, Path(log.name))

        def is_ready():
            assert process.poll() is None, f"{command[0]} exited:\n{running.output()[-3000:]}"
            return fetch(ready_url) is not None

        try:
            until(is_ready, seconds, ready_url)
            yield running
        finally:
            process.kill()
            process.wait()


@contextlib.contextmanager
def sentinel_run(upstream, *flags, command=SENTINEL, admin_port=None, **popen):
    listen, admin = f"127.0.0.1:{free_port()}", f"127.0.0.1:{admin_port or free_port()}"
    words = [*command, "run", "--upstream", upstream, "--listen", listen, "--admin", admin, *flags]
    with started(words, f"http://{admin}/readyz", **popen) as running:
        running.url, running.admin = f"http://{listen}", f"http://{admin}"
        yield running


@contextlib.contextmanager
def real_model(*flags, size="360M", quant="Q8_0"):
    """A model on llama.cpp; yields its URL. The first use builds both."""
    program("micromamba")
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with started([ROOT / "tests/real_model/serve", size, quant, port, *flags], f"{url}/health", 800):
        yield url


@contextlib.contextmanager
def real_ollama(**variables):
    """SmolLM2 on Ollama, as `smol`; yields its URL and a function that runs its command line."""
    program("micromamba")
    port, serve = free_port(), ROOT / "tests/real_model/serve-ollama"
    url = f"http://127.0.0.1:{port}"

    def ollama(*words, host=url):
        environment = os.environ | {"OLLAMA_HOST": host}
        subprocess.run([OLLAMA, *words], env=environment, check=True, capture_output=True)

    with started([serve, port], f"{url}/api/version", 800, env=os.environ | variables) as running:
        try:
            yield url, ollama
        finally:
            # Killed outright, it would leave its runner behind.
            running.process.terminate()
            running.process.wait(30)


@contextlib.contextmanager
def prometheus(folder, config):
    """Prometheus with this configuration; yields its URL."""
    (folder / "prometheus.json").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        program("prometheus"),
        f"--config.file={folder / 'prometheus.json'}",
        f"--storage.tsdb.path={folder / 'tsdb'}",
        f"--web.listen-address={address}",
        f"--web.external-url=http://{address}",
        # An alert that fired before Prometheus found Alertmanager would otherwise wait a minute.
        "--rules.alert.resend-delay=8s",
    ]
    with started(command, f"http://{address}/-/ready"):
        yield f"http://{address}"


@contextlib.contextmanager
def alertmanager(folder, config_file):
    """Alertmanager with this configuration file; yields its HOST:PORT."""
    address = f"127.0.0.1:{free_port()}"
    command = [
        program("prometheus-alertmanager"),
        f"--config.file={config_file}",
        f"--storage.path={folder / 'alertmanager'}",
        f"--web.listen-address={address}",
        "--cluster.listen-address=",
    ]
    with started(command, f"http://{address}/-/ready"):
        yield address
