"""A real kube-apiserver with the shipped Role, and real Sentinels as its pods, each before a simulated model."""

import asyncio
import contextlib
import ctypes
import json
import os
import signal
import subprocess
import threading
import time
import urllib.error
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from sentinel.demo.simulated import answer
from tests.e2e.test_deploy_manifests import KUBE_CHECK, by_kind, kustomize, needs_root, output, tool
from tests.processes import SENTINEL, Running, fetch, samples, sentinel_run

CLONE_NEWNET = 0x40000000
SECRET = "My name is Marlowe Vandersloot"
SETTINGS = {
    "SENTINEL_FLEET__NAME": "sentinel",
    "SENTINEL_PROBES__ENABLED": "arithmetic,path_plain",
    "SENTINEL_PROBES__LEVELS": '{"arithmetic": ["mul2x2"]}',
    "SENTINEL_PROBES__INTERVAL": "1s",
    "SENTINEL_PROBES__TOKENS_PER_HOUR": "100000000",
    "SENTINEL_BASELINE__TRIALS": "60",
}


@dataclass
class Pod:
    name: str
    server: SimulatedServer
    sentinel: Running = None
    answers: int = 0
    is_killed: bool = False

    def is_ready(self):
        try:
            return fetch(f"{self.sentinel.admin}/readyz") == "ready\n"
        except urllib.error.HTTPError as error:
            error.close()
            return False

    def firing(self):
        found = samples(fetch(f"{self.sentinel.admin}/metrics"), "sentinel_alert_firing")
        return {it.labels["rule"] for it in found if it.value}

    def canary(self):
        found = samples(fetch(f"{self.sentinel.admin}/metrics"), "sentinel_canary_state")
        return "".join(it.labels["state"] for it in found)

    def baseline(self):
        return {it["created"] for it in self.sentinel.status()["baselines"] if it["source"] == "pinned"}

    def notices(self):
        return " ".join(self.sentinel.status()["notices"])


@dataclass
class Cluster:
    """Callers ask every pod all the time, and `failures` has each request that went wrong."""

    folder: Path
    kubeconfig: str
    apiserver: int
    stack: contextlib.ExitStack
    loop: asyncio.AbstractEventLoop
    pods: list = field(default_factory=list)
    failures: list = field(default_factory=list)
    requests: int = 0
    on_answer: object = None

    def kubectl(self, *words, **options):
        return output(tool("kubectl"), "--kubeconfig", self.kubeconfig, *words, **options)

    def install(self):
        """The example's account and Role. The pods get that account's token, and nothing else."""
        objects = by_kind(kustomize())
        own = [objects[kind] for kind in ("ServiceAccount", "Role", "RoleBinding")]
        self.kubectl("apply", "-f-", input="\n---\n".join(map(json.dumps, own)))
        config = json.loads(self.kubectl("config", "view", "--flatten", "-ojson"))
        config["users"][0]["user"] = {"token": self.kubectl("create", "token", own[0]["metadata"]["name"]).strip()}
        (self.folder / "kubeconfig").write_text(json.dumps(config))

    def variables(self, name, **more):
        return os.environ | SETTINGS | {"KUBECONFIG": str(self.folder / "kubeconfig"), "HOSTNAME": name} | more

    def start(self, *names, mind=lambda: Mind(Random(1), accuracy=0.9, seed=1), **variables):
        def one(name):
            def counted(prompt, mind):
                pod.answers += 1
                return answer(prompt, mind)

            server = SimulatedServer(mind(), answer=counted)
            pod = Pod(name, server)
            handle = server._generate

            async def paced(*request):
                await (self.on_answer(pod) if self.on_answer else asyncio.sleep(0))
                return await handle(*request)

            server._generate = paced
            self._await(server.__aenter__())
            self.stack.callback(lambda: self._await(server.__aexit__()))
            flags = "--state-dir", self.folder / name
            running = sentinel_run(server.url, *flags, env=self.variables(name, **variables))
            pod.sentinel = self.stack.enter_context(running)
            self.pods = [*self.pods, pod]
            return pod

        with ThreadPoolExecutor(len(names)) as pool:
            return list(pool.map(one, names))

    def kill(self, pod):
        pod.is_killed, self.pods = True, [it for it in self.pods if it is not pod]
        pod.sentinel.process.kill()

    def baseline_command(self, verb, *flags):
        words = [*SENTINEL, "baseline", verb, *flags]
        return subprocess.run(words, env=self.variables("laptop"), capture_output=True, text=True, check=False)

    @contextlib.contextmanager
    def frozen(self):
        """The API server takes connections, and answers nothing."""
        os.kill(self.apiserver, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.apiserver, signal.SIGCONT)

    def call(self, is_over):
        request = {"model": "simulated", "messages": [{"role": "user", "content": f"{SECRET}. What is 2 + 3?"}]}
        while not is_over.is_set():
            for pod in self.pods:
                try:
                    json.loads(fetch(f"{pod.sentinel.url}/v1/chat/completions", request, 30))["choices"]
                    self.requests += 1
                except Exception as error:
                    self.failures += [] if pod.is_killed else [(pod.name, repr(error))]
            time.sleep(0.5)

    def _await(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()


@contextlib.contextmanager
def cluster(folder):
    """This thread, and what it starts, join the API server's network, which has only loopback."""
    needs_root()
    tool("kubectl")
    libc, report = ctypes.CDLL(None), "echo $KUBECONFIG $KUBE_APISERVER_PID; read _ || true"
    with contextlib.ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
        holder = stack.enter_context(subprocess.Popen([KUBE_CHECK, "--", "sh", "-c", report], **pipes))
        kubeconfig, pid = holder.stdout.readline().split()
        usual, own = (stack.enter_context(Path(f"/proc/{it}/ns/net").open()) for it in ("thread-self", pid))
        assert libc.setns(own.fileno(), CLONE_NEWNET) == 0
        stack.callback(libc.setns, usual.fileno(), CLONE_NEWNET)
        loop, is_over = stack.enter_context(contextlib.closing(asyncio.new_event_loop())), threading.Event()
        threads = stack.enter_context(ThreadPoolExecutor(2))
        threads.submit(loop.run_forever)
        stack.callback(loop.call_soon_threadsafe, loop.stop)
        made = Cluster(folder, kubeconfig, int(pid), stack.enter_context(contextlib.ExitStack()), loop)
        made.install()
        threads.submit(made.call, is_over)
        stack.callback(is_over.set)
        yield made
