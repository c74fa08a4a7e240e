"""Runs what the manifests describe, with their own commands, variables, users, ports and mounts.

A chroot stands in for the image, and these tests for the kubelet. The network is private and has only loopback.
"""

import asyncio
import contextlib
import ctypes
import json
import re
import signal
import sys
import tempfile
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from ruamel.yaml import YAML

from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from tests.e2e.monitoring import held_alerts
from tests.e2e.test_deploy_manifests import (
    DEPLOY,
    EVERY_VALUE,
    LEAST_VALUES,
    by_kind,
    chart,
    compose,
    containers,
    kustomize,
    needs_root,
    output,
    tool,
)
from tests.processes import ROOT, fetch, program, samples, started, total, until

KEY = "the-probe-key"
PROXY, ADMIN = "http://127.0.0.1:8080", "http://127.0.0.1:9464"
CHAT = f"{PROXY}/v1/chat/completions"
QUESTION = {"model": "served", "messages": [{"role": "user", "content": "What is 4821 * 37?"}]}
EVENT = b'data: {"choices": [{"index": 0, "delta": {"content": "word "}}]}\n\n'
DONE = b"data: [DONE]\n\n"
# What a Service named sentinel adds to each container of a pod that leaves enableServiceLinks on.
SERVICE_LINKS = {
    "SENTINEL_SERVICE_HOST": "127.0.0.1",
    "SENTINEL_SERVICE_PORT_HTTP": "8080",
    "SENTINEL_PORT": "tcp://127.0.0.1:8080",
    "SENTINEL_PORT_8080_TCP_ADDR": "127.0.0.1",
}
EAGER = {"SENTINEL_PROBES__INTERVAL": "0.2s", "SENTINEL_PROBES__TOKENS_PER_HOUR": "1000000000"}
CLONE_NEWNET = 0x40000000
CHROOT = """
root=$1 user=$2; shift 2
mount -t tmpfs -o mode=755 tmpfs "$root"
while [ "$1" != -- ]; do
  if [ -d "$1" ]; then mkdir -p "$root$2"; else install -D /dev/null "$root$2"; fi
  mount --rbind "$1" "$root$2"
  [ "$3" = rw ] || mount -o remount,bind,ro "$root$2"
  shift 3
done
shift
mount -o remount,ro "$root"
exec chroot --userspec="$user" "$root" env -i "$@"
"""


@pytest.fixture(autouse=True)
def private_network():
    """Moves this thread, and so the threads and processes that it starts."""
    needs_root()
    tool("docker-compose")  # While it can still be downloaded.
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as usual:
        assert libc.unshare(CLONE_NEWNET) == 0
        try:
            output("ip", "link", "set", "lo", "up")
            yield
        finally:
            assert libc.setns(usual.fileno(), CLONE_NEWNET) == 0


def dockerfile(instruction):
    return re.findall(rf"^{instruction} (.*)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)


class Container:
    """A read-only root that has this machine's programs where the image has its own."""

    def __init__(self, folder, shared, user, variables):
        self.folder, self.user = folder, user
        self.variables = dict(line.split("=") for line in dockerfile("ENV")) | variables
        system = ("/usr", "/bin", "/lib", "/lib64", sys.base_prefix, ROOT, sys.prefix)
        self.mounts = {path: (path, "ro") for path in system if Path(path).exists()}
        self.mounts |= {"/proc": ("/proc", "rw"), "/dev": ("/dev", "rw"), "/opt/venv": (sys.prefix, "ro")}
        self.mounts[self.variables["TIKTOKEN_CACHE_DIR"]] = (shared / "tiktoken-cache", "ro")

    def new_volume(self, target, mode):
        volume = Path(tempfile.mkdtemp(dir=self.folder))
        volume.chmod(0o777)
        self.mounts[target] = (volume, mode)
        return volume

    def words(self, *command):
        mounts = [word for target, (source, mode) in self.mounts.items() for word in (source, target, mode)]
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        root = tempfile.mkdtemp(dir=self.folder)
        return ["unshare", "--mount", "sh", "-ec", CHROOT, "sh", root, self.user, *mounts, "--", *variables, *command]


class Pod(Container):
    """Sentinel's container, from rendered manifests."""

    def __init__(self, folder, shared, rendered, secret=None, variables=None):
        self.objects = by_kind(rendered)
        self.spec = containers(self.objects)["sentinel"]
        own = variables_of(self.spec, {"pod-template-hash": "7d9f"})
        user = "{runAsUser}:{runAsGroup}".format(**self.spec["securityContext"])
        super().__init__(folder, shared, user, SERVICE_LINKS | own | (variables or {}))
        volumes = {each["name"]: each for each in self.objects["Deployment"]["spec"]["template"]["spec"]["volumes"]}
        for mount in self.spec["volumeMounts"]:
            assert "subPath" not in mount
            volume = self.new_volume(mount["mountPath"], "ro" if mount.get("readOnly") else "rw")
            if source := volumes[mount["name"]].get("configMap"):
                assert source["name"] == self.objects["ConfigMap"]["metadata"]["name"]
                self.config_map = publish(volume, self.objects["ConfigMap"]["data"])
            elif source := volumes[mount["name"]].get("secret"):
                assert source["secretName"] == "model-key"
                publish(volume, {item["path"]: secret[item["key"]] for item in source.get("items", ())} or secret)

    def start(self):
        return started(self.words(*json.loads(*dockerfile("ENTRYPOINT")), *self.spec["args"]), self.probe("startup"))

    def probe(self, kind):
        return "http://127.0.0.1:{port}{path}".format(**self.spec[f"{kind}Probe"]["httpGet"])

    async def pre_stop(self):
        await asyncio.to_thread(output, *self.words(*self.spec["lifecycle"]["preStop"]["exec"]["command"]))


def variables_of(container, labels):
    """As the kubelet works them out."""
    found = {}
    for each in container.get("env") or ():
        if "value" in each:
            found[each["name"]] = re.sub(r"\$\((\w+)\)", lambda name: found[name[1]], each["value"])
        else:
            found[each["name"]] = labels.get(each["valueFrom"]["fieldRef"]["fieldPath"].split("'")[1], "")
    return found


def publish(volume, files):
    """Write a ConfigMap or a Secret as the kubelet does: a new folder, then one swap of the `..data` link."""
    version = Path(tempfile.mkdtemp(prefix="..", dir=volume))
    version.chmod(0o755)
    for name, text in files.items():
        (version / name).write_text(text)
        if not (volume / name).is_symlink():
            (volume / name).symlink_to(f"..data/{name}")
    (volume / "..data_tmp").symlink_to(version.name)
    (volume / "..data_tmp").replace(volume / "..data")
    return volume


@contextlib.asynccontextmanager
async def model(key=KEY):
    """The simulated model on vLLM's port. A stream runs until the yielded event is set; leaving aborts it."""
    finish = asyncio.Event()

    async def handle(request):
        if key and request.headers.get("Authorization") != f"Bearer {key}":
            return web.Response(status=401)
        body = await request.read()
        if not body or not json.loads(body).get("stream"):
            async with aiohttp.request(request.method, simulated.url + request.path, data=body) as reply:
                return web.Response(body=await reply.read(), status=reply.status, content_type=reply.content_type)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(EVENT)
        await finish.wait()
        await response.write_eof(EVENT + DONE)
        return response

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handle)
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    async with SimulatedServer(Mind(), model="served") as simulated:
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 8000).start()
        try:
            yield finish
        finally:
            await runner.cleanup()


def client():
    return aiohttp.ClientSession(headers={"Authorization": f"Bearer {KEY}"}, raise_for_status=True)


def metric(name, **labels):
    return total(fetch(f"{ADMIN}/metrics"), name, **labels)


def probe_errors():
    return metric("sentinel_signal_value_total", signal="probe_errors")


async def eventually(condition, what):
    return await asyncio.to_thread(until, condition, 300, what)


async def probed():
    await eventually(lambda: metric("sentinel_probe_answers_total", outcome="correct"), "a right answer to a probe")


async def test_the_example_is_ready_before_its_model_and_reloads_a_swapped_config_map(tmp_path, shared):
    pod = Pod(tmp_path, shared, kustomize(), {"api-key": KEY})
    with pod.start() as sentinel:
        assert [fetch(pod.probe(kind)) for kind in ("readiness", "liveness")] == ["ready\n", "ok\n"]
        assert metric("sentinel_rule_limit", rule="ContextRecallLow") == 0.8
        publish(pod.config_map, pod.objects["ConfigMap"]["data"] | {"rules.yaml": EVERY_VALUE["rules"]})
        await eventually(lambda: metric("sentinel_rule_limit") == 0.7, "the new rules alone")
        sentinel.process.terminate()
        assert sentinel.process.wait(20) == 0
    assert list(pod.mounts["/var/lib/sentinel"][0].iterdir())


@pytest.mark.parametrize(
    ("rendered", "file", "name"),
    [(kustomize, "rules", "rules.yaml"), (lambda: chart(EVERY_VALUE), "baseline", "baseline.json")],
    ids=["example", "chart"],
)
async def test_a_pod_that_lacks_a_file_and_its_fleet_starts_relays_and_says_so(tmp_path, shared, rendered, file, name):
    pod = Pod(tmp_path, shared, rendered(), {"api-key": KEY, "token": KEY})
    (pod.config_map / name).unlink()
    async with model(), client() as session:
        with pod.start():
            assert "178377" in await (await session.post(CHAT, json=QUESTION)).text()
            assert metric("sentinel_config_reload_failed", file=file) == 1
            await eventually(lambda: metric("sentinel_fleet_failing"), "it to miss its fleet")


async def test_a_rollout_of_the_example_drops_no_stream_and_counts_no_probe_error(tmp_path, shared):
    pod = Pod(tmp_path, shared, kustomize(), {"api-key": KEY}, EAGER)
    model_pre_stop = containers(pod.objects)["vllm"]["lifecycle"]["preStop"]["exec"]["command"]
    with pod.start() as sentinel:
        await eventually(lambda: "waiting for the endpoint" in sentinel.output(), "a probe of the loading model")
        async with model() as finish, client() as session:
            await probed()
            stream = await session.post(CHAT, json=QUESTION | {"stream": True})
            # The kubelet starts both hooks at once, and stops the model when its own has ended.
            hook = await asyncio.create_subprocess_exec(*model_pre_stop)
            past_its_fixed_delay = asyncio.create_task(asyncio.sleep(12))
            await pod.pre_stop()
            async with client() as late:
                assert "178377" in await (await late.post(CHAT, json=QUESTION)).text()
            await past_its_fixed_delay
            assert hook.returncode is None
            finish.set()
            assert await stream.read() == EVENT * 2 + DONE
            assert await asyncio.wait_for(hook.wait(), 20) == 0
        await asyncio.sleep(1.5)  # The next test shows that probes would fail in this time.
        exposition, status = fetch(f"{ADMIN}/metrics"), json.loads(fetch(f"{ADMIN}/api/status"))
        assert probe_errors() == 0
        sentinel.process.send_signal(signal.SIGTERM)
        assert sentinel.process.wait(20) == 0
    firing = {sample.labels["rule"] for sample in samples(exposition, "sentinel_alert_firing") if sample.value}
    assert firing == {"PromptDigitsHigh"}, "only the question's own digits"
    assert (status["fleet"]["name"], status["fleet"]["revision"]) == ("sentinel", "7d9f")
    assert status["baselines"] == []


async def test_without_the_hooks_the_same_rollout_breaks_the_stream_and_counts_errors(tmp_path, shared):
    async with client() as session:
        with Pod(tmp_path, shared, kustomize(), {"api-key": KEY}, EAGER).start():
            async with model():
                await probed()
                stream = await session.post(CHAT, json=QUESTION | {"stream": True})
            with pytest.raises(aiohttp.ClientPayloadError):
                await stream.read()
            await asyncio.sleep(1.5)
            assert probe_errors()


async def test_the_sidecars_hook_sends_callers_with_open_connections_to_another_pod(tmp_path, shared):
    pod = Pod(tmp_path, shared, kustomize(), {"api-key": KEY})
    async with model(), client() as session:
        with pod.start():
            await pod.pre_stop()
            reply = await session.post(CHAT, json=QUESTION)
    assert reply.headers.get("Connection") == "close"


async def test_the_chart_uses_its_key_and_files_and_finishes_a_stream_after_sigterm(tmp_path, shared):
    pod = Pod(tmp_path, shared, chart(EVERY_VALUE), {"token": KEY})
    async with model() as finish, client() as session:
        with pod.start() as sentinel:
            assert [fetch(pod.probe(kind)) for kind in ("readiness", "liveness")] == ["ready\n", "ok\n"]
            await probed()
            assert (metric("sentinel_rule_limit"), metric("sentinel_probe_budget_tokens")) == (0.7, 1_000_000)
            await eventually(lambda: "baseline is for 'simulated'" in sentinel.output(), "the pinned baseline")
            stream = await session.post(CHAT, json=QUESTION | {"stream": True})
            await pod.pre_stop()
            assert probe_errors() == 0
            sentinel.process.send_signal(signal.SIGTERM)
            await eventually(lambda: "stopping" in sentinel.output(), "Sentinel to begin stopping")
            finish.set()
            assert await stream.read() == EVENT * 2 + DONE
            assert await asyncio.to_thread(sentinel.process.wait, 20) == 0


async def test_the_chart_runs_on_the_built_in_rules_with_only_its_required_values(tmp_path, shared):
    async with model(key=None):
        with Pod(tmp_path, shared, chart(LEAST_VALUES), variables=EAGER).start():
            await probed()
            assert metric("sentinel_rule_limit", rule="ContextRecallLow") == 0.8


@pytest.mark.parametrize(("overrides", "alert"), [((), "PromptDigitsHigh"), (("demo.yaml",), "CompositionRatioHigh")])
async def test_an_alert_reaches_the_alertmanager_of_the_compose_file(tmp_path, shared, overrides, alert):
    services, hosts = compose(*overrides), tmp_path / "hosts"
    hosts.write_text(f"127.0.0.1 localhost {' '.join(services)}\n")

    def words(name, *command):
        container = Container(tmp_path, shared, *dockerfile("USER"), services[name].get("environment", {}))
        container.mounts["/etc/hosts"] = (hosts, "ro")
        for mount in services[name]["volumes"]:
            if mount["type"] == "bind":
                container.mounts[mount["target"]] = (mount["source"], "ro")
            else:
                container.new_volume(mount["target"], "rw")
        return container.words(*command)

    def start(name, executable, ready):
        url = f"http://127.0.0.1:{services[name]['ports'][-1]['target']}{ready}"
        return started(words(name, executable, *services[name]["command"]), url)

    def received():
        return [each for each in held_alerts("127.0.0.1:9093") if each["labels"]["alertname"] == alert]

    config = services["prometheus"]["command"][0].removeprefix("--config.file=")
    assert "rules found" in output(*words("prometheus", program("promtool"), "check", "config", config))
    # Alertmanager starts without a template that it is told to read, and fails only when it notifies.
    templates = [f"/etc/alertmanager/{name}" for name in YAML().load(ROOT / "rules/alertmanager.yaml")["templates"]]
    assert "define" in output(*words("alertmanager", "cat", *templates))
    async with model(key=None), client() as session:
        with (
            start("alertmanager", program("prometheus-alertmanager"), "/-/ready"),
            start("prometheus", program("prometheus"), "/-/ready"),
            start("sentinel", "sentinel", "/readyz"),
        ):
            await session.post(CHAT, json=QUESTION)
            first, *_ = await eventually(received, alert)
            for link in first["generatorURL"], *(first["annotations"][f"{to}_url"] for to in ("evidence", "runbook")):
                assert link.startswith("http://127.0.0.1:"), "only what is published opens in a browser"
                assert fetch(link)
