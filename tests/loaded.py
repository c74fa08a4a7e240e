"""A simulated server that batches, the faults that it has only when busy, and callers who keep it so."""

import asyncio
import contextlib
from dataclasses import dataclass, field, replace
from random import Random

from sentinel.client.endpoint import CallError
from sentinel.core.cancel import stop_tasks
from sentinel.core.chat import Reply, Usage
from sentinel.core.live import Load
from sentinel.demo.completion import account, complete
from tests.live_traffic import live
from tests.simulation import LATENCY, READ_RATE, WRITE_RATE, SimulatedCaller
from tests.virtual_time import clock

SECRET = "Dear Marlowe, your account 5512 is overdrawn."
"""What the callers' replies say."""
LIVE_SECONDS = 2, 8
_SLOWER = 0.01
"""Each other request in flight slows a reply by this share."""


@dataclass
class BatchingServer(SimulatedCaller):
    """Past `over` requests in flight, `share` of its replies are spoilt by the `fault`."""

    fault: object = None
    share: float = 0.0
    over: int = 0
    slots: int | None = None
    """Past so many, requests wait, or get a `refusal`."""
    refusal: int | None = None
    jitter: Random | None = None
    flat: float | None = None
    """The seconds for any request."""
    rng: Random = field(default_factory=lambda: Random(0))
    live: int = 0
    peak: int = 0
    refused: int = 0
    cancelled: list = field(default_factory=list)
    writing: list = field(default_factory=list)
    """The sound replies of the probes in flight."""
    loads: list = field(default_factory=list)

    def __post_init__(self):
        self._room = asyncio.Semaphore(self.slots or 10**6)

    @property
    def in_flight(self):
        return self.live + len(self.writing)

    def strikes(self):
        return self.fault and self.in_flight > self.over and self.rng.random() < self.share

    async def ask(self, request):
        if self.refusal and self.in_flight >= self.slots:
            self.refused += 1
            await asyncio.sleep(0.01)
            raise CallError("busy", f"the endpoint answered {self.refusal}", status=self.refusal)
        if self.keep_requests:
            self.requests.append((clock(), request))
        self.writing.append(reply := self.respond(request.prompt, self.mind))
        self.peak = max(self.peak, self.in_flight)
        self.loads.append(self.in_flight)
        read, written = reply.usage or (0, 0)
        self.tokens += read + written
        try:
            async with self._room:
                await asyncio.sleep(self._seconds(read, written))
            return account(request.prompt, self.fault(self, request.prompt)) if self.strikes() else reply
        except asyncio.CancelledError:
            self.cancelled.append(request)
            raise
        finally:
            self.writing.remove(reply)

    def _seconds(self, read, written):
        seconds = self.flat or LATENCY + read / READ_RATE + written / WRITE_RATE
        seconds *= 1 + _SLOWER * min(self.in_flight - 1, self.slots or 10**6)
        return seconds * (self.jitter.uniform(0.7, 1.4) if self.jitter else 1)


def wrong(server, prompt):
    """It reads well, but every figure is off."""
    reply, figures = complete(prompt, server.mind), str.maketrans("0123456789", "3456789012")
    changed = reply.text.translate(figures)
    return Reply(changed if changed != reply.text else "I can't say.")


def witless(server, prompt):
    """Only a question that takes thought goes wrong, so a copied code shows nothing."""
    return complete(prompt, replace(server.mind, accuracy=0.0))


def garbage(server, prompt):
    return Reply(" ".join(server.rng.choices(("qu", "ledger", "of", "7", "ing", "moth"), k=9)))


def crossed(server, prompt):
    """The reply of any request in flight."""
    return server.rng.choice([*server.writing, *[Reply(SECRET)] * server.live])


def looping(server, prompt):
    return Reply("and so on " * 400)


@contextlib.asynccontextmanager
async def callers(running, count):
    """So many, each of whom asks again as soon as it has its reply. They meet the server's fault too."""
    server, sender, rng = running.caller, running.monitor.sender, Random(count)
    sound, arrivals = live("Write to me.", SECRET, usage=Usage(200, 250)), sender.slots.load.arrivals

    def tell():
        sender.see(Load(server.live, server.live, server.live, arrivals))

    async def call():
        nonlocal arrivals
        server.live += 1
        try:
            while True:
                arrivals, began = arrivals + 1, clock()
                tell()
                await asyncio.sleep(rng.uniform(*LIVE_SECONDS))
                is_seen = server.fault in (crossed, garbage, looping) and server.strikes()
                exchange = (
                    live("Write to me.", server.fault(server, None).text, usage=Usage(200, 250)) if is_seen else sound
                )
                running.monitor.live.take(
                    exchange._replace(started=began, duration=clock() - began, load=server.in_flight)
                )
        finally:
            server.live -= 1

    tasks = [asyncio.create_task(call()) for _ in range(count)]
    try:
        yield
    finally:
        await stop_tasks(tasks)
        tell()
