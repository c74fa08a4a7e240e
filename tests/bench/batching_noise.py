"""Whether a busy llama.cpp looks changed beside its idle baseline: python -m tests.bench.batching_noise [QUANT]

Granite 4.0 350M has 8 slots and one thread. Its fingerprints are recorded one at a time, so the baseline knows of no
noise. Then eight callers, who go straight to the server, keep it full while the fingerprints are checked 50 times, each
time in another order and as a new pod would. None should find a change. The default, Q4_K_M, is noisy in batches where
Q8_0 is not. Last, the same checks are made of Q2_K under the same load, and should find one. SERVER and OTHER may give
the URLs of the two servers.
"""

import asyncio
import contextlib
import os
import sys
import time
from random import Random

import aiohttp

from sentinel.app.probing import enabled_families, open_endpoint
from sentinel.app.session import Session
from sentinel.baseline.file import ModelBaseline
from tests.processes import real_model
from tests.simulation import settings

CHECKS, CHECKS_OF_OTHER, SLOTS = 50, 5, 8


async def _call(url, rng):
    async with aiohttp.ClientSession() as http:
        while True:
            text = f"Tell a story about {rng.random()}" + " and more" * rng.randrange(20)
            body = {"messages": [{"role": "user", "content": text}], "max_tokens": rng.randint(20, 60)}
            async with http.post(f"{url}/v1/chat/completions", json=body) as reply:
                await reply.read()


@contextlib.asynccontextmanager
async def _session(url):
    chosen = settings(upstream={"url": url}, probes={"enabled": ["fingerprint"], "concurrency": 1})
    async with contextlib.aclosing(open_endpoint(chosen)) as endpoint:
        session = Session(chosen, enabled_families(chosen), endpoint, time.time)
        yield session, (await session.find_models())[0]


async def record(url):
    async with _session(url) as (session, model):
        head = ModelBaseline.begin(model.target, time.time())
        return await session.client.fingerprinter(model, head).record((), 10**6, 1)


async def check(url, baseline, checks):
    callers = [asyncio.create_task(_call(url, Random(it))) for it in range(SLOTS)]
    async with _session(url) as (session, model):
        found = [await session.client.fingerprinter(model, baseline).check_short(Random(it)) for it in range(checks)]
    for caller in callers:
        caller.cancel()
    changed, unknown = (sum(it.changed is wanted for it in found) for wanted in (True, None))
    return f"{changed} of {checks} changed, {unknown} not known, {len(session.results) / checks:.1f} prompts a check"


def _served(variable, quant):
    if url := os.environ.get(variable):
        return contextlib.nullcontext(url)
    return real_model("--threads", 1, "--parallel", SLOTS, size="granite", quant=quant)


if __name__ == "__main__":
    with _served("SERVER", (sys.argv[1:] or ["Q4_K_M"])[0]) as served:
        idle = asyncio.run(record(served))
        print(f"The same server: {asyncio.run(check(served, idle, CHECKS))}", flush=True)
    with _served("OTHER", "Q2_K") as served:
        print(f"Q2_K: {asyncio.run(check(served, idle, CHECKS_OF_OTHER))}")
