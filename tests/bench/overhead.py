"""What Sentinel costs live traffic, beside a bare aiohttp relay and nginx: python -m tests.bench.overhead [PART ...]

It needs Linux, two idle cores, wrk and nginx. Set TIKTOKEN_CACHE_DIR to count tokens as the image does.

Each proxy has one core, which Sentinel's two processes share; a minimal endpoint and the load share the other. Sentinel
has its default settings, probes and tiktoken included. Memory is the sum of both processes' resident sizes, so the
libraries that they share count twice.

- `cost`: added latency, CPU and memory. A request holds 1 KB, and a stream has 100 chunks, 20 ms apart. The reply is
  one word repeated, so every request also pays for a finding and its example. The three proxies take short turns for
  five rounds. Figures are medians, and a ratio is the median of each round's ratio. A shared machine's speed varies,
  so trust the ratios, and those to about 0.1. The targets over the bare relay are 1.75 for latency, 2 for the CPU of a
  request in both processes, 1.25 for that in the relay process, and 1.15 for the CPU of a chunk in the relay process.
  The target for memory with 100 streams is 180 MiB.
- `stalls`: the 99th percentile of how late the chunks of ten other streams come, in the worst of five runs of 10 s.
  Each disturbance is repeated 0.2 s after it ends. The bare relay has no pages, so its figure for scrapes is the
  machine's own noise.
- `streams`: whether 2,000 concurrent streams arrive whole.
- `soak`: whether memory grows between 50,000 requests and 500,000.
- `uploads`: peak memory under 1,400 uploads at once.
- `growth`: CPU and memory by the size of a prompt with a product on every line, the costliest kind to inspect. Its CPU
  includes the scrapes that wait for each result.
"""

import asyncio
import contextlib
import io
import os
import resource
import sys
from functools import partial
from random import Random
from statistics import median, quantiles

from tests.bench import load
from tests.bench.parts import run_parts
from tests.processes import until

ROUNDS = 5


def ask(proxy):
    return load.wrk(proxy, 32, 1)[0]


def listen(proxy, streams=100, seconds=5):
    _, stream_time = load.wrk(proxy, streams, seconds, stream=True)
    return streams * load.CHUNKS * seconds * 1e6 / stream_time


def cpu_for_each(work, proxies, turns):
    """In µs for each unit of `work`: each proxy's own process, and all of its processes.

    They take short turns, since the machine's speed drifts within seconds.
    """
    idle, done = [load.cpu_seconds(proxy) for proxy in proxies], [0] * len(proxies)
    for _ in range(turns):
        for index, proxy in enumerate(proxies):
            done[index] += work(proxy)
            load.cpu_seconds(proxy)
    return [
        [(after - before) / units * 1e6 for before, after in zip(began, load.cpu_seconds(proxy), strict=True)]
        for proxy, began, units in zip(proxies, idle, done, strict=True)
    ]


def one_round(proxies, upstream):
    requests, chunks = cpu_for_each(ask, proxies, 4), cpu_for_each(listen, proxies, 3)
    return [
        {
            "CPU per request, relay process, µs": request[0],
            "CPU per request, in all, µs": request[1],
            "CPU per streamed chunk, relay process, µs": chunk[0],
            "CPU per streamed chunk, in all, µs": chunk[1],
            "Memory in all, 100 streams, MiB": load.memory_mib(proxy),
            "Added latency, median, µs": load.wrk(proxy, 1, 2)[1] - load.wrk(upstream, 1, 1)[1],
        }
        for proxy, request, chunk in zip(proxies, requests, chunks, strict=True)
    ]


def cost(upstream):
    with contextlib.ExitStack() as stack:
        proxies = [stack.enter_context(start(upstream)) for start in (load.nginx, load.bare, load.sentinel)]
        for proxy in proxies:
            load.wrk(proxy, 8, 3)
        load.cpu_seconds(proxies[2])
        rounds = [one_round(proxies, upstream) for _ in range(ROUNDS)]
        print(f"Medians of {ROUNDS} rounds; {load.observed_share(proxies[2]):.2%} of requests observed\n")
    print("| | nginx | Bare aiohttp | Sentinel | Sentinel over bare |\n|---|---|---|---|---|")
    for row in rounds[0][0]:
        cells = " | ".join(f"{median(turn[proxy][row] for turn in rounds):.0f}" for proxy in range(3))
        print(f"| {row} | {cells} | {median(turn[2][row] / turn[1][row] for turn in rounds):.2f} |")


def streams(upstream, count=2000):
    async def many(proxy):
        async with load.client() as session:
            whole, _ = await load.stream(session, upstream)
            running = asyncio.gather(*(load.stream(session, proxy) for _ in range(count)))
            peak = 0
            while not running.done():
                peak = max(peak, await asyncio.to_thread(proxy.total, "sentinel_requests_in_flight"))
                await asyncio.sleep(0.1)
            return sum(received == whole for received, _ in await running), peak

    with load.sentinel(upstream) as proxy:
        whole, peak = asyncio.run(many(proxy))
        memory = load.memory_mib(proxy, "VmHWM")
        print(f"{whole} of {count} streams arrived whole, {peak:.0f} at once; peak {memory:.0f} MiB")


def soak(upstream):
    with load.sentinel(upstream) as proxy:
        done, sizes = 0, []
        for goal in (50_000, 500_000):
            while done < goal:
                done += load.wrk(proxy, 32, 2)[0]
            sizes.append(load.memory_mib(proxy))
            print(f"{sizes[-1]:.1f} MiB after {done:,.0f} requests")
        print(f"Growth {sizes[1] / sizes[0] - 1:.1%}; {load.observed_share(proxy):.2%} observed")


def long_request(size):
    """Prose with numbers in it, so that no check can pass it over."""
    rng, lines = Random(0), []
    while len(lines) * 60 < size:
        depot, rows, crates = rng.randrange(999), rng.randrange(99), rng.randrange(99)
        lines.append(f"Depot {depot} sent {rows} * {crates} crates out on the east road today.".ljust(59))
    return load.body(prompt="\n".join(lines)).encode()


async def delay_between_chunks(proxy, disturb, seconds=10, listeners=10):
    """The 99th percentile, in ms, of how much later than due a chunk comes while `disturb` is done over and over."""
    async with load.client() as session:

        async def repeat():
            while True:
                await disturb(session, proxy)
                await asyncio.sleep(0.2)

        disturbing, gaps = asyncio.create_task(repeat()), []
        for _ in range(round(seconds / (load.CHUNKS * load.GAP))):
            for _, between in await asyncio.gather(*(load.stream(session, proxy) for _ in range(listeners))):
                gaps += between
        assert not disturbing.done(), disturbing.exception()
        disturbing.cancel()
    return (quantiles(gaps, n=100)[-1] - load.GAP) * 1000


async def scrape(session, proxy):
    for page in ("/metrics", "/api/status", "/") if proxy.admin else ():
        async with session.get(proxy.admin + page, raise_for_status=True) as reply:
            await load.discard(reply)


async def name_models(proxy, count=50):
    async with load.client() as session:
        for number in range(20 * count):
            await load.post(session, proxy, load.body(model=f"m{number % count}" if number % count else "m"))


def stalls(upstream):
    eager = {"interval": "100ms", "tokens_per_hour": 10**10}
    long_probes = eager | {"enabled": ["context"], "levels": {"context": ["128k"]}, "max_context_tokens": 140_000}
    prompt = long_request(10**6)
    cases = {
        "13 MB replies of log-probabilities": (partial(load.post, data=load.body(), query="logprobs"), {}),
        "15 MB replies of `{}`": (partial(load.post, data=load.body(), query="objects"), {}),
        "Scrapes of all three pages, with 50 models": (scrape, {"probes": eager | {"models": ["*"]}}),
        "1 MB prompts and 128,000-token probes": (
            lambda session, proxy: load.post(session, proxy, io.BytesIO(prompt)),
            {"probes": long_probes, "baseline": {"learn": False}, "sampling": {"rate": 1}},
        ),
    }
    print("Target: under 20 ms\n")
    print(f"| Worst of {ROUNDS} runs, ms | Bare aiohttp | Sentinel | Restarts of the monitor |\n|---|---|---|---|")
    for name, (disturb, config) in cases.items():
        with load.bare(upstream) as floor, load.sentinel(upstream, **config) as proxy:
            if disturb is scrape:
                asyncio.run(name_models(proxy))
            runs = [
                [asyncio.run(delay_between_chunks(each, disturb)) for each in (floor, proxy)] for _ in range(ROUNDS)
            ]
            worst = " | ".join(f"{max(column):.1f}" for column in zip(*runs, strict=True))
            print(f"| {name} | {worst} | {proxy.total('sentinel_monitor_restarts_total'):.0f} |", flush=True)


def uploads(upstream, count=1400):
    async def send(proxy, query):
        data = long_request(1_200_000)
        async with load.client() as session:
            await asyncio.gather(*(load.post(session, proxy, io.BytesIO(data), query) for _ in range(count)))

    print("Target: under 500 MiB\n")
    print(f"| {count:,} uploads of 1.2 MB at once | The sum of both processes' peaks, MiB |\n|---|---|")
    for query, name in {"hold": "reads them, and answers 10 s later", "stall": "reads nothing for 10 s"}.items():
        with load.sentinel(upstream) as proxy:
            asyncio.run(send(proxy, query))
            load.cpu_seconds(proxy)
            print(f"| The endpoint {name} | {load.memory_mib(proxy, 'VmHWM'):.0f} |", flush=True)


def growth(upstream, repeats=10):
    async def send(proxy, data, sent):
        async with load.client() as session:
            await load.post(session, proxy, io.BytesIO(data))
        until(lambda: proxy.total("sentinel_signal_trials_total", signal="prompt_digits") == sent)

    print("| Prompt | CPU per request, ms | Peak memory over idle, MiB |\n|---|---|---|")
    for size in (10**5, 10**6, 10**7):
        data = long_request(size)
        with load.sentinel(upstream, probes={"enabled": []}) as proxy:
            asyncio.run(send(proxy, load.body().encode(), 1))
            idle, before = load.memory_mib(proxy), load.cpu_seconds(proxy)[1]
            for sent in range(repeats):
                asyncio.run(send(proxy, data, sent + 2))
            cpu, peak = (load.cpu_seconds(proxy)[1] - before) / repeats, load.memory_mib(proxy, "VmHWM") - idle
        print(f"| {size / 1e6:g} MB | {cpu * 1000:.0f} | {peak:.1f} |")


if __name__ == "__main__":
    os.sched_setaffinity(0, {0})
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with load.endpoint() as fast:
        run_parts({part.__name__: part for part in (cost, streams, soak, stalls, uploads, growth)}, sys.argv[1:], fast)
