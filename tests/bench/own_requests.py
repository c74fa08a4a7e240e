"""`compare --requests` on simulated models, many times over, and the file of requests for real ones.

python -m tests.bench.own_requests simulate [RUNS [FIRST_SEED]]
python -m tests.bench.own_requests memory
python -m tests.bench.own_requests write FILE COUNT
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random
from statistics import median
from subprocess import DEVNULL

from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from tests import shop
from tests.processes import SENTINEL
from tests.shop import Clerk
from tests.simulation import compared_requests
from tests.virtual_time import run


def mixed(seed, long=0.0, count=1000):
    rng = Random(seed)
    sizes = (
        rng.randrange(9000, 15_000) if rng.random() < long else rng.choice([0, 0, 0, 3000, 6000]) * bool(long)
        for _ in range(count)
    )
    kinds = "tools", "tools", "json", "prose"
    return [shop.request(rng, rng.choice(kinds), tokens=it, stream=rng.random() < 0.3) for it in sizes]


CASES = {
    "other wording": (mixed, {}, {"style": 1}),
    "twin, 10% noise": (mixed, {"noise": 0.1}, {"noise": 0.1}),
    "twin, 20% noise, 100 requests": (lambda seed: mixed(seed, 0.1, 100), {"noise": 0.2}, {"noise": 0.2}),
    "twin, 50% noise": (mixed, {"noise": 0.5}, {"noise": 0.5}),
    "twin, 10% noise, long prompts": (lambda seed: mixed(seed, 0.1), {"noise": 0.1}, {"noise": 0.1}),
    "20% noise, and every amount changed": (mixed, {"noise": 0.2}, {"changes": 1}),
    "a quarter changed, tools only": (lambda seed: shop.requests(1000, seed=seed), {}, {"changes": 0.25}),
    "a quarter changed, mixed": (mixed, {}, {"changes": 0.25}),
    "the same past 8,000 tokens, 10% long": (lambda seed: mixed(seed, 0.1), {}, {"changes": 0.25, "past": 8000}),
    "the same, 50% long": (lambda seed: mixed(seed, 0.5), {}, {"changes": 0.25, "past": 8000}),
}


def simulate(runs=100, first=0):
    with tempfile.TemporaryDirectory() as folder:
        for name, (bodies, before, now) in CASES.items():
            reports = []
            for seed in range(first, first + runs):
                path = shop.write(Path(folder) / "requests.jsonl", bodies(seed))
                sides = (
                    Clerk(2 * seed, **before).caller(keep_requests=False),
                    Clerk(2 * seed + 1, **now).caller(keep_requests=False),
                )
                reports.append(run(compared_requests(path, *sides)))
            asked = sorted(it.requests.compared for it in reports)
            print(
                f"{name}: {dict(Counter(it.verdict for it in reports))}; requests: median {median(asked):.0f}, "
                f"most {asked[-1]}, over 100 in {sum(it > 100 for it in asked)}; "
                f"median tokens {median(it.tokens for it in reports):,.0f}; "
                f"named: {dict(Counter(it.requests.feature for it in reports if it.verdict == 'worse'))}",
                flush=True,
            )


def write(path, count):
    """Two in three are greedy, and the rest sampled. A fifth are streamed."""
    rng = Random(1)
    settings = ({"temperature": rng.choice([0, 0, 0.7]), "stream": rng.random() < 0.2} for _ in range(count))
    shop.write(Path(path), [shop.request(rng, rng.choice(["tools", "json"]), **it) for it in settings])


async def memory():
    """Of the command, on small requests and on agents' sizes."""
    async with SimulatedServer(Mind(), answer=Clerk(), window=10**6) as server:
        for tokens, size in product((0, 20_000), (10**7, 10**9)):
            with tempfile.NamedTemporaryFile("w") as file:
                rng = Random(0)
                while file.tell() < size:
                    file.writelines(json.dumps(shop.request(rng, tokens=tokens)) + "\n" for _ in range(10))
                file.flush()
                words, began = [*SENTINEL, "compare", server.url, server.url, "--requests", file.name], time.monotonic()
                process = await asyncio.to_thread(subprocess.Popen, words, stdout=DEVNULL, stderr=DEVNULL)
                _, status, used = await asyncio.to_thread(os.wait4, process.pid, 0)
            took = f"{time.monotonic() - began:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU"
            print(
                f"{size:,} bytes, {tokens:,} more tokens: exit {status >> 8}, {used.ru_maxrss >> 10} MiB, {took}",
                flush=True,
            )


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(sys.argv[2], int(sys.argv[3]))
    elif sys.argv[1] == "memory":
        asyncio.run(memory())
    else:
        simulate(*map(int, sys.argv[2:]))
