"""What only goes wrong under load, and the speed of many requests at once: python -m tests.bench.under_load [PART ...]

All parts use the simulated model of `paging.py` behind the server of `tests/loaded.py`, with default settings, in
virtual time. Each request in flight slows the others by 1%. A caller's reply has 250 tokens and takes 2 to 8 seconds.
RUNS sets the runs, and none is blind.

- `faults`: minutes to a page, in a pod that has been sound for an hour or two with few callers.
- `loops`: the live replies until a warning, when 0.4% begin to loop, by how many sound ones came before. Then the
  warnings in 1,000,000 replies of a model that has always looped so often.
- `gate`: `compare` on a server that is 30% wrong from 8 in flight, and on a sound one.
- `quiet`: an hour of a sound server with 256 callers. Then the false pages that load adds in 100 pod-years, from a
  model that copies codes wrongly at random, at each rate. They are found by importance sampling, for a pod whose every
  code has 256 in flight, and count the chance that such a model's baseline qualifies.
- `false`: the false pages of `AccuracyDrop`, as `false_pages.py` estimates them, for pods with 256 callers and a model
  that is 80% right. At a steady load no stratum fires before all trials together; a varying one adds at most 7%.
- `speed`: the seconds to record and to compare, one request at a time and by default. The targets are 12 and 8 times.
"""

import math
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from random import Random
from statistics import fmean, median

from sentinel.baseline.file import is_all_but_never_missed
from sentinel.core.signals import CORRUPTION
from sentinel.demo.mind import Mind
from sentinel.stats.detector import Detector
from sentinel.stats.peaks import Peaks
from sentinel.stats.rise import BLOCK, Rise
from sentinel.store.baselines import load_baselines
from sentinel.store.rules import load_rules
from tests import virtual_time
from tests.bench.false_pages import estimate
from tests.bench.paging import RUNS
from tests.bench.parts import run_parts
from tests.bench.simulated_regressions import HEALTHY, HOUR
from tests.loaded import BatchingServer, callers, crossed, garbage, looping, witless, wrong
from tests.simulation import Simulation, compared, recorded, settings
from tests.virtual_time import clock

FOLDER = tempfile.TemporaryDirectory()
FAULTS = (
    ("30% wrong past 32 in flight", wrong, 0.3, 32, 48, 3),
    ("The same, but only where it takes thought", witless, 0.3, 32, 48, 3),
    ("A quarter crossed", crossed, 0.25, 0, 12, 2),
    ("A quarter crossed", crossed, 0.25, 0, 48, 2),
    ("5% garbage", garbage, 0.05, 0, 0, 10),
    ("5% garbage", garbage, 0.05, 0, 48, 10),
)
"""Each with its share, the load that it needs, the callers, and the target in minutes."""


def server(seed=0, **fields):
    return BatchingServer(Mind(Random(seed), accuracy=HEALTHY, seed=0), keep_requests=False, rng=Random(seed), **fields)


@cache
def baseline():
    return virtual_time.run(recorded(Path(FOLDER.name) / "baseline.json", settings(), server()))


def pod(seed, pinned):
    running = Simulation(settings(probes={"seed": seed}), server(seed))
    running.monitor.pin(load_baselines(pinned))
    return running


async def _pages(seed, pinned):
    async def meet(fault, share, over, count):
        running.caller.fault, running.caller.share, running.caller.over = fault, share, over
        async with callers(running, count):
            seconds = await running.until(running.paged, HOUR / 2)
        said = " ".join(it.summary for it in running.paged())
        return math.inf if seconds is None else seconds / 60, "over 32 in flight" in said, "crossed" in said

    async with pod(seed, pinned) as running:
        async with callers(running, 2):
            await running.wait(Random(seed).uniform(HOUR, 2 * HOUR))
        assert not running.paged()
        return [await virtual_time.in_a_copy(lambda it=it: meet(*it[1:5])) for it in FAULTS]


def faults():
    runs = [virtual_time.run(_pages(seed, baseline())) for seed in range(RUNS)]
    print(
        "| Server | Callers | Median | Worst | Within the target | Names the load | Says crossed |\n" + "|---" * 7 + "|"
    )
    for (name, *_, count, target), found in zip(FAULTS, zip(*runs, strict=True), strict=True):
        minutes, loads, crossings = zip(*found, strict=True)
        within = f"{sum(it <= target for it in minutes)} of {RUNS}"
        cells = name, count, f"{median(minutes):.1f}", f"{max(minutes):.1f}", within, sum(loads), sum(crossings)
        print(f"| {' | '.join(map(str, cells))} |")


async def _replies_to_warn(seed, before):
    def replies():
        return sum(it.trials for it in running.monitor.engine.series() if it.signal == "reply_degenerate")

    running = Simulation(settings(probes={"enabled": []}), server(seed))
    async with running, callers(running, 256):
        while replies() < before:
            await running.wait(1)
        running.caller.fault, running.caller.share, began = looping, 0.004, replies()
        while not running.fired and replies() < began + 40_000:
            await running.wait(1)
    return replies() - began if running.fired else math.inf


def loops():
    print("| Sound replies before | Median | Worst |\n|---|---|---|")
    for before in (5000, 20_000, 100_000):
        took = [virtual_time.run(_replies_to_warn(seed, before)) for seed in range(RUNS)]
        print(f"| {before:,} | {median(took):,.0f} | {max(took):,.0f} |", flush=True)
    rule, warned = next(it for it in load_rules(None) if it.signal == "reply_degenerate"), 0
    for rng in map(Random, range(100)):
        rise = Rise(rule.rise, rule.evidence)
        for _ in range(1_000_000 // BLOCK):
            rise.add(sum(rng.random() < 0.004 for _ in range(BLOCK)))
            if rise.onset:
                warned += 1
                break
    print(f"\nOf 100 pods that always looped in 0.4% of replies, {warned} warned")


def gate():
    print("| Server | Exit statuses | Names the load | Least load | Median tokens |\n|---|---|---|---|---|")
    for name, fault in (("30% wrong", wrong), ("Only where it takes thought", witless), ("Sound", None)):
        servers = [server(seed, fault=fault, share=0.3, over=7) for seed in range(RUNS)]
        found = [
            virtual_time.run(compared(baseline(), settings(probes={"seed": n}), it)) for n, it in enumerate(servers)
        ]
        named = sum("only under load" in it.summary for it in found)
        cells = [it.launch.exit_status for it in found], named, min(it.covered.load for it in found)
        print(f"| {name} | {' | '.join(map(str, cells))} | {median(it.tokens for it in found):,.0f} |", flush=True)


async def _busy_hour(seed, pinned):
    async with pod(seed, pinned) as running, callers(running, 256):
        await running.wait(HOUR)
        codes = sum(it.trials for it in running.monitor.engine.series() if it.signal == CORRUPTION)
        alerts = sorted({it.rule for it in running.fired if it.severity != "info"})
        print(f"Alerts: {alerts}; {running.comparison()}; {codes:,} codes; {running.tokens():,.0f} tokens\n")
        return codes


def _false_pages_a_code(rate, runs=2000):
    """Each run spoils more codes than the truth until it pages, and counts for its likelihood ratio."""
    rule, rng, weights = next(it for it in load_rules(None) if it.signal == CORRUPTION), Random(0), []
    for _ in range(runs):
        whole, peaks = Detector(rule.sides[0], control_known=True), Peaks(rule.sides[0], control_known=True)
        raised, weight = rng.choice((0.02, 0.03, 0.05)), 1.0
        for _ in range(5000):
            value = float(rng.random() >= raised)
            weight *= (1 - rate) / (1 - raised) if value else rate / raised
            if max(whole.update(value, 1.0), peaks.update(value, 1.0, 260)) >= rule.evidence:
                weights.append(weight)
                break
        else:
            weights.append(0.0)
    return fmean(weights)


def quiet():
    codes = virtual_time.run(_busy_hour(0, baseline()))
    print("| Spoilt when sound | Baselines that qualify | False pages in 100 pod-years, at most |\n|---|---|---|")
    for rate in (0.001, 0.003, 0.005):
        chances = (math.comb(200, it) * rate**it * (1 - rate) ** (200 - it) for it in range(200))
        qualify = sum(chance for it, chance in enumerate(chances) if is_all_but_never_missed(200 - it, 200))
        # Any code may be the first of a bad run.
        print(
            f"| {rate:.1%} | {qualify:.0%} | {100 * 8766 * codes * qualify * _false_pages_a_code(rate, 300):.2g} |",
            flush=True,
        )


async def _timed(work):
    began = clock()
    await work
    return clock() - began


def speed():
    print("| Server | Command | One at a time | By default | Times as fast |\n|---|---|---|---|---|")
    for name, flat in (("50 tokens a second", None), ("A second for any request", 1.0)):
        took = {"Recording": [], "`compare`": []}
        for place, probes in enumerate(({"concurrency": 1}, {})):
            path, chosen = Path(FOLDER.name) / f"{flat}-{place}.json", settings(probes=probes)
            took["Recording"].append(virtual_time.run(_timed(recorded(path, chosen, server(flat=flat)))))
            each = (
                compared(baseline(), settings(probes=probes | {"seed": it}), server(flat=flat)) for it in range(RUNS)
            )
            took["`compare`"].append(median(virtual_time.run(_timed(it)) for it in each))
        for command, (slow, fast) in took.items():
            print(f"| {name} | {command} | {slow:,.0f} s | {fast:,.0f} s | {slow / fast:.1f} |", flush=True)


PARTS = {
    "faults": faults,
    "loops": loops,
    "gate": gate,
    "quiet": quiet,
    "false": partial(estimate, [0.8], 256),
    "speed": speed,
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
