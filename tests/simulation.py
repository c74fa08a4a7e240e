"""A whole monitor against the simulated model, with no sockets and in virtual time."""

import asyncio
import contextlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from prometheus_client import CollectorRegistry

from sentinel.app.check import Check
from sentinel.app.compare import Compare
from sentinel.app.compare_requests import CompareRequests
from sentinel.app.monitor import Monitor
from sentinel.app.probing import open_endpoint
from sentinel.client.endpoint import CallError
from sentinel.core.live import Load
from sentinel.core.settings import Settings
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.experiments.change import Changes
from sentinel.probes.catalogue import FAMILIES
from sentinel.report.page.headline import headline
from sentinel.store.baselines import save_baseline
from sentinel.store.rules import load_rules
from sentinel.wire.models import ModelInfo
from tests.virtual_time import clock

MODEL = "simulated"
NO_PATHS = {"enabled": [name for name, family in FAMILIES.items() if not family.needs_tasks]}
LATENCY, READ_RATE, WRITE_RATE = 0.2, 4000, 50
"""Seconds for each request, and tokens a second: about those of an 8B model on one GPU."""


def settings(**sections):
    probes = {"seed": 1} | sections.pop("probes", {})
    return Settings.model_validate({"upstream": {"url": "http://127.0.0.1:1"}, "probes": probes} | sections)


@dataclass
class SimulatedCaller:
    mind: Mind = field(default_factory=Mind)
    respond: object = complete
    listed: tuple = (ModelInfo(MODEL, 32768, False),)
    keep_requests: bool = True
    requests: list = field(default_factory=list)
    """Each with its time."""
    tokens: int = 0
    pages: dict = field(default_factory=dict)
    """What the server says of itself, by path."""

    async def ask(self, request):
        if self.keep_requests:
            self.requests.append((clock(), request))
        reply = self.respond(request.prompt, self.mind)
        read, written = reply.usage or (0, 0)
        self.tokens += read + written
        await asyncio.sleep(LATENCY + read / READ_RATE + written / WRITE_RATE)
        return reply

    async def models(self, target):
        return list(self.listed)

    async def get(self, path, seconds=10):
        if path not in self.pages:
            raise CallError("other", "the endpoint answered 404", status=404)
        return json.dumps(self.pages[path]).encode()

    def curl(self, request):
        return "curl"


def flipping(accuracy, flips, *, for_good):
    """A model that is as good on every server, though `flips` of its answers differ from those of seed None.

    They are the same on every request to one seed if they flip `for_good`, and otherwise drawn anew each time.
    """

    def respond(prompt, mind):
        question = repr(prompt.messages)
        right = Random(question).random() < accuracy
        luck = mind.luck(question) if for_good else mind.rng
        if mind.seed is not None and luck.random() < flips / 2 / (accuracy if right else 1 - accuracy):
            right = not right
        return complete(prompt, replace(mind, accuracy=float(right), accuracy_by_family={"paths": float(right)}))

    return respond


class Simulation:
    def __init__(self, config, caller, rules=None, inflight=0):
        self.caller = caller
        self.registry = CollectorRegistry(auto_describe=True)
        self.monitor = Monitor(config, rules or load_rules(None), caller, self.registry, clock, clock)
        self.monitor.sender.see(Load(inflight))
        self.fired = []
        """The alerts that have fired, in order."""
        self._changed = asyncio.Event()
        self.monitor.on_transitions[:] = [self._note]

    def _note(self, transitions):
        self.fired += [change.alert for change in transitions if change.alert.state == "firing"]
        self._changed.set()

    def reference(self):
        return self.monitor.registry.model(MODEL).reference

    def server(self, name=MODEL):
        return self.monitor.prober.subject(self.monitor.registry.model(name)).server

    def delay_fingerprints(self, seconds):
        (changes,) = [it for it in self.monitor.prober.subjects[MODEL].experiments if isinstance(it, Changes)]
        changes._due += seconds

    def resume(self, earlier, *names):
        """Take up the state that an earlier one would have saved: all of it, or the documents with these names."""
        old = earlier.monitor
        saved = json.loads(json.dumps(old.dump() | {"evidence": old.engine.dump(), "trends": old.trends.dump()}))
        for name, restore in self.monitor.restorers().items():
            if name in (names or saved):
                restore(saved[name])
        self.monitor.reconcile_history()
        return self

    def canary(self):
        return "".join(it.labels["state"] for it in self.samples("sentinel_canary_state"))

    def firing(self):
        return {alert.rule for alert in self.monitor.engine.alerts() if alert.state == "firing"}

    def paged(self):
        return [alert for alert in self.fired if alert.severity == "critical"]

    def samples(self, name):
        return [sample for metric in self.registry.restricted_registry([name]).collect() for sample in metric.samples]

    def tokens(self):
        return sum(sample.value for sample in self.samples("sentinel_probe_tokens_total"))

    def comparison(self):
        return next((it.labels["state"] for it in self.samples("sentinel_comparison_state")), None)

    def headline(self):
        return headline(self.monitor.report())

    def said(self):
        """All that the status page says of why probes fail."""
        report = self.monitor.report()
        return " ".join([*report.notices, *(problem.reason for problem in report.problems)])

    async def until(self, condition, seconds):
        """Return the seconds until the condition held, or None."""
        began = clock()
        while not condition():
            if (left := began + seconds - clock()) <= 0:
                return None
            self._changed.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(left, 60)):
                    await self._changed.wait()
            if not self._changed.is_set():
                self.monitor.tick()
        return clock() - began

    async def wait(self, seconds):
        await self.until(lambda: False, seconds)

    async def __aenter__(self):
        self._probing = asyncio.create_task(self.monitor.probe())
        return self

    async def __aexit__(self, *_):
        self._probing.cancel()
        await asyncio.gather(self._probing, return_exceptions=True)
        failures = [m.samples for m in self.registry.collect() if m.name == "sentinel_monitor_failures"]
        assert not any(sample.value for samples in failures for sample in samples), failures


@contextlib.asynccontextmanager
async def over_http(endpoint, pinned=None, **sections):
    """A simulation whose probes go to a scripted endpoint, through real sockets."""
    # A small budget by default, since each request takes real time.
    probes = {"tokens_per_hour": 30_000} | sections.pop("probes", {})
    config = settings(**{"baseline": {"learn": False}, "upstream": {"url": endpoint.url}, "probes": probes} | sections)
    async with contextlib.aclosing(open_endpoint(config)) as caller:
        running = Simulation(config, caller)
        running.monitor.pin(pinned)
        async with running:
            yield running


async def saved_baseline(config, caller):
    """What `sentinel check --save-baseline` would write."""
    check = Check(config, caller, clock)
    await check.run(learn=True)
    return check.new_baseline()


async def recorded(path, config, caller, max_tokens=None):
    """What `sentinel check --trials 0 --save-baseline` would do."""
    check = Check(config, caller, clock, trials=0, max_tokens=max_tokens)
    await check.run(learn=True)
    return save_baseline(path, check.new_baseline().models[0])


async def compared(reference, config, caller, **terms):
    """What `sentinel compare` would find. The reference is a path, or a live server's caller."""
    running = Compare(config, caller, reference if isinstance(reference, Path) else (config, reference), clock, **terms)
    await running.run()
    return running.report()


async def compared_requests(path, reference, candidate, config=None, **terms):
    """What `sentinel compare --requests` would find."""
    config = config or settings()
    running = CompareRequests(config, candidate, (config, reference), clock, path, **terms)
    await running.run()
    return running.report()
