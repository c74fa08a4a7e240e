"""An API server in memory, and pods for it: whole monitors, or only what a `Member` needs."""

import asyncio
import contextlib
import itertools
import os
from collections import Counter
from dataclasses import dataclass, field
from random import Random
from unittest import mock

from sentinel.baseline.file import BaselineLevel, ModelBaseline
from sentinel.core.cancel import stop_task
from sentinel.core.settings import Fleet
from sentinel.fleet.api import ApiError, Resource
from sentinel.fleet.ejection import Health
from sentinel.fleet.member import Member
from sentinel.fleet.record import FleetStore
from tests.simulation import Simulation, settings
from tests.virtual_time import clock

NAME, CONFIG_MAP = "fleet", ("ConfigMap", "fleet-baseline")
LEVEL = BaselineLevel(probe="arithmetic", level="mul2x2", generator="1", allowance=9, tokens=9, trials=9, right=9)
BASELINE = ModelBaseline(model="m", dialect="chat", path="/v1/chat/completions", created=1, levels=(LEVEL,))


class Memory:
    def __init__(self):
        self.objects, self.calls = {}, Counter()
        """`event` counts what watches were sent."""
        self.is_down = False
        self._versions, self._watches, self._rng = itertools.count(1), set(), Random(0)

    @property
    def store(self):
        return FleetStore(self, NAME)

    def holder(self, role):
        lease = self.objects.get(("Lease", f"{NAME}-{role}"))
        return lease and lease.fields.get("holder")

    def put(self, key, fields):
        self.objects[key] = None if fields is None else Resource(str(next(self._versions)), dict(fields))
        for watch in self._watches if key == CONFIG_MAP else ():
            watch.put_nowait(self.objects[key])
        return self.objects[key]

    async def read(self, kind, name):
        await self._call("read")
        return await self._reply(self.objects.get((kind, name)))

    async def ensure(self, kind, name):
        await self._call("ensure")
        return await self._reply(self.objects.get((kind, name)) or self.put((kind, name), {}))

    async def write(self, kind, name, old, fields):
        await self._call("write")
        return await self._reply(self.put((kind, name), fields) if self.objects.get((kind, name)) == old else None)

    async def watch(self, name):
        await self._call("list")
        self.calls["watch"] += 1
        self._watches.add(changes := asyncio.Queue())
        try:
            yield self.objects.get(CONFIG_MAP)
            while True:
                found = await changes.get()
                self.calls["event"] += 1
                yield found
        finally:
            self._watches.discard(changes)

    async def _call(self, verb):
        self.calls[verb] += 1
        await self._reply(None)
        if self.is_down:
            raise ApiError("the API server is down")

    async def _reply(self, value):
        await asyncio.sleep(self._rng.uniform(0.001, 0.05))
        return value


@dataclass(eq=False)
class BarePod:
    name: str
    state: Health = Health(is_serving=True)  # noqa: RUF009
    is_stopped: bool = False
    recordings: int = 0
    failure: Exception | None = None
    found: list = field(default_factory=list)

    def adopt(self, record):
        pass

    def health(self):
        return self.state

    def findings(self):
        found, self.found = self.found, []
        return found

    def to_record(self):
        return "" if self.member.record.has("m") else "m"

    async def record(self, model, draft):
        self.recordings += 1
        await asyncio.sleep(60)
        if self.failure:
            raise self.failure
        return BASELINE

    @property
    def is_out(self):
        return bool(self.member.ejection.seconds_left)


def _fail(stage, error):
    raise error


class BareFleet:
    def __init__(self, max_ejected=0):
        self.api, self.pods, self._names = Memory(), [], itertools.count()
        self._settings = Fleet(name=NAME, max_ejected=max_ejected)

    def add(self, count=1, **fields):
        new = [BarePod(f"pod-{next(self._names)}", **fields) for _ in range(count)]
        for pod in new:
            pod.member = Member(self._settings, pod.name, self.api, pod, clock, clock, Random(pod.name))
            pod.task = asyncio.create_task(pod.member.run(_fail))
        self.pods += new
        return new

    async def kill(self, pod):
        assert not pod.task.done(), pod.task.exception()
        self.pods.remove(pod)
        await stop_task(pod.task)

    def out(self):
        return [pod for pod in self.pods if pod.is_out]

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for pod in list(self.pods):
            await self.kill(pod)


@contextlib.asynccontextmanager
async def fleet_pod(api, name, caller, *, earlier=None, pinned=None, fleet=(), **sections):
    """A whole monitor, started and ticked as `sentinel run` does."""
    files = {"files": {"baseline": "pinned.json"}} if pinned else {}
    running = Simulation(settings(fleet={"name": NAME, **dict(fleet)}, **files, **sections), caller)
    with mock.patch.dict(os.environ, HOSTNAME=name):
        pod = running.pod = running.monitor.join_fleet(api)
    if earlier:
        running.resume(earlier)
    if pinned:
        running.monitor.pin(pinned)
    pod.adopt(pod.member.record)

    async def tick():
        while True:
            pod.recorder.see(running.monitor.sender.slots.load)
            pod.tick()
            await asyncio.sleep(1)

    async with running, contextlib.AsyncExitStack() as stack:
        for work in (pod.member.run(running.monitor.guard.failed), tick()):
            stack.push_async_callback(stop_task, asyncio.create_task(work))
        yield running


async def within(seconds, condition):
    """The seconds that it took."""
    for waited in range(seconds):
        if condition():
            return waited
        await asyncio.sleep(1)
    raise AssertionError(f"waited {seconds} s")
