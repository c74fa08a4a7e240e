"""What Sentinel costs live traffic, beside a bare aiohttp relay and nginx: python -m tests.bench.overhead [PART ...]

It needs Linux, two idle cores, wrk and nginx. Set TIKTOKEN_CACHE_DIR to count tokens as the image does.
"""

import asyncio
import contextlib
import io
import json
import os
import resource
import sys
import tempfile
from random import Random
from statistics import median, quantiles

from tests.bench import load
from tests.bench.parts import run_parts
from tests.processes import until

ROUNDS = 5


def one_round(proxy, upstream, streams=100):
    added = load.wrk(proxy, 1, 2)[1] - load.wrk(upstream, 1, 1)[1]
    before = load.cpu_seconds(proxy)
    done, _ = load.wrk(proxy, 32, 3)
    per_request = (load.cpu_seconds(proxy) - before) / done
    before = load.cpu_seconds(proxy)
    _, stream_time = load.wrk(proxy, streams, 5, stream=True)
    per_chunk = (load.cpu_seconds(proxy) - before) / (streams * load.CHUNKS * 5e6 / stream_time)
    return per_request * 1e6, per_chunk * 1e6, added, load.memory_mib(proxy)


def cost(upstream):
    with contextlib.ExitStack() as stack:
        proxies = [stack.enter_context(start(upstream)) for start in (load.nginx, load.bare, load.sentinel)]
        for proxy in proxies:
            load.wrk(proxy, 8, 3)
        # In turns, so that a change in the machine's speed falls on all three.
        rounds = [[one_round(proxy, upstream) for proxy in proxies] for _ in range(ROUNDS)]
        print(f"Medians of {ROUNDS} rounds; {load.observed_share(proxies[2]):.2%} of requests observed\n")
    print("| | nginx | Bare aiohttp | Sentinel | Sentinel over bare |\n|---|---|---|---|---|")
    names = "CPU per request, µs", "CPU per streamed chunk, µs", "Added latency, median, µs", "Memory, 100 streams, MiB"
    for row, name in enumerate(names):
        figures = " | ".join(f"{median(turn[proxy][row] for turn in rounds):.0f}" for proxy in range(3))
        print(f"| {name} | {figures} | {median(turn[2][row] / turn[1][row] for turn in rounds):.2f} |")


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


async def delay_between_chunks(proxy, seconds=20, listeners=10):
    """The 99th percentile, in ms, of how much later than due a chunk comes while 1 MB prompts go by."""
    data = long_request(10**6)
    async with load.client() as session:

        async def send():
            while True:
                await load.post(session, proxy, io.BytesIO(data), pause=0.2)

        sending, gaps = asyncio.create_task(send()), []
        for _ in range(round(seconds / (load.CHUNKS * load.GAP))):
            for _, between in await asyncio.gather(*(load.stream(session, proxy) for _ in range(listeners))):
                gaps += between
        assert not sending.done(), sending.exception()
        sending.cancel()
    return (quantiles(gaps, n=100)[-1] - load.GAP) * 1000


def stalls(upstream):
    probes = {"enabled": ["context"], "levels": {"context": ["128k"]}, "max_context_tokens": 140_000}
    config = {"probes": probes | {"interval": "100ms", "tokens_per_hour": 10**10}, "baseline": {"learn": False}}
    with load.bare(upstream) as proxy:
        print(f"Bare aiohttp: {asyncio.run(delay_between_chunks(proxy)):.1f} ms")
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(config | {"sampling": {"rate": 1}}, file)
        file.flush()
        with load.sentinel(upstream, "--config", file.name) as proxy:
            delay = asyncio.run(delay_between_chunks(proxy))
            built = proxy.total("sentinel_probe_answers_total", level="128k")
            print(f"Sentinel: {delay:.1f} ms, building {built:.0f} probes; {load.observed_share(proxy):.2%} observed")


def growth(upstream, repeats=10):
    async def send(proxy, data, sent):
        async with load.client() as session:
            await load.post(session, proxy, io.BytesIO(data))
        until(lambda: proxy.total("sentinel_signal_trials_total", signal="prompt_digits") == sent)

    print("| Prompt | CPU per request, ms | Peak memory over idle, MiB |\n|---|---|---|")
    for size in (10**5, 10**6, 10**7):
        data = long_request(size)
        with tempfile.NamedTemporaryFile("w") as file:
            file.write("probes: {enabled: []}")
            file.flush()
            with load.sentinel(upstream, "--config", file.name) as proxy:
                asyncio.run(send(proxy, load.body().encode(), 1))
                idle, before = load.memory_mib(proxy), load.cpu_seconds(proxy)
                for sent in range(repeats):
                    asyncio.run(send(proxy, data, sent + 2))
                cpu, peak = (load.cpu_seconds(proxy) - before) / repeats, load.memory_mib(proxy, "VmHWM") - idle
        print(f"| {size / 1e6:g} MB | {cpu * 1000:.0f} | {peak:.1f} |")


if __name__ == "__main__":
    os.sched_setaffinity(0, {0})
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with load.endpoint() as fast:
        run_parts({part.__name__: part for part in (cost, streams, soak, stalls, growth)}, sys.argv[1:], fast)
