"""Limits, and models that are strong, wordy or think: python -m tests.bench.limits [PART ...]

RUNS sets the simulated runs. The staircase's priors and stopping rule were settled on other seeds of the same
simulated curves, so no figure here is blind.

- `staircase` runs `sentinel limits` on wordy simulated models whose ability is drawn from 0.25 (it fails at 1 digit
  and 2 hops) to 7 (it fails nowhere), and whose accuracy on easy questions is 95% to 100%. The target is `holds_to`
  within one level of the truth 9 times in 10, in a third of the tokens of an even sweep. The sweep asks every size
  equally often, and gets the fewest trials with which it is within one level 9 times in 10. It is read in two ways:
  plainly, as the last size before one under 80%, and by the staircase's own fit of curves.
- `gate`: a strong model falls from 85% to 65% just under its limits, and stays at 99% on easy questions. It should
  fail. The same model with other weights should pass.
- `thinking`: a model that thinks for 2,000 tokens should launch against itself within the default cap.
- `noise`: how often two recordings of one model's thinking are taken to differ, and how often a halving is seen.
- `realistic`: tokens and minutes for a model like an 8B one: an ability of 1, and 200 tokens of working.
- `real` sets `sentinel limits` against a sweep of TRIALS at each size, up to two sizes past the limit, on the server at
  UPSTREAM.
"""

import asyncio
import contextlib
import math
import os
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from statistics import fmean, median

from sentinel.app.limits import FindLimits, axes_named
from sentinel.app.probing import open_endpoint
from sentinel.baseline.limit_search import LimitSearch
from sentinel.baseline.thinking import QUESTIONS, ThinkingReplay
from sentinel.experiments.climbing import Climb
from sentinel.experiments.listed import in_turn
from sentinel.probes.axes import AXES
from sentinel.stats.staircase import Staircase
from sentinel.store.baselines import load_baselines
from tests import able, virtual_time
from tests.able import STRONG, weakened
from tests.bench.parts import run_parts
from tests.bench.verdicts import spread, tally
from tests.simulation import Simulation, compared, recorded, settings

RUNS, FIRST = int(os.environ.get("RUNS", 20)), int(os.environ.get("FIRST", 1000))
_SWEEPS = 20


def _drawn(seed):
    rng = Random(seed)
    return able.model(seed, rng.uniform(0.95, 1), ability=0.25 * 28 ** rng.random(), wordiness=200)


def _sweep(mind, axis, sizes, trials, rng):
    """`holds_to`, read plainly and by the fit."""
    stairs = Staircase(len(sizes), AXES[axis].chance)
    for rung, size in enumerate(sizes * trials):
        stairs.add(rung % len(sizes), rng.random() < able.accuracy_at(mind, axis, size))
    plain = next((at for at, right in enumerate(stairs.right) if right < 0.8 * trials), len(sizes))
    return [[None, *sizes][it] for it in (plain, stairs.quantile(0.5, len(sizes)))]


def _sweep_trials(name, runs, way):
    """Its success doesn't rise steadily, since 4 of 5 passes and 5 of 7 doesn't. This is the first count that does."""
    rng, sizes = Random(0), runs[0][1].sizes
    for trials in count(1):
        read = [(mind, _sweep(mind, name, sizes, trials, rng)[way]) for mind, _, _ in runs * 3]
        if fmean(abs(able.rungs_off(mind, name, sizes, found)) <= 1 for mind, found in read) >= 0.9:
            break
    return trials


def staircase():
    rows, totals = {name: [] for name in AXES}, [0, 0, 0]
    for seed in range(FIRST, FIRST + 5 * RUNS):
        caller = _drawn(seed)
        for climb in virtual_time.run(able.find_limits(caller, seed=seed))._climbs:
            rows[climb.axis.name].append((caller.mind, climb.search, climb.limit))
    print("| Axis | Exact | Within one | Interval holds | Tokens | Plain sweep | Fitted sweep |\n" + "|---" * 7 + "|")
    for name, runs in rows.items():
        off = [able.rungs_off(mind, name, search.sizes, limit.holds_to) for mind, search, limit in runs]
        inside = fmean(
            able.rungs_off(mind, name, it.sizes, limit.low) <= 0
            and (limit.high is None or able.rungs_off(mind, name, it.sizes, limit.high) >= 0)
            for mind, it, limit in runs
        )
        a_round = sum(median(it.cost_of(size) for _, it, _ in runs) for size in runs[0][1].sizes)
        tokens = [fmean(it.tokens for _, it, _ in runs), *(a_round * _sweep_trials(name, runs, it) for it in (0, 1))]
        shares = off.count(0) / len(off), fmean(abs(it) <= 1 for it in off), inside
        print("| {} | {:.0%} | {:.0%} | {:.0%} | {:,.0f} | {:,.0f} | {:,.0f} |".format(name, *shares, *tokens))
        totals = [*map(sum, zip(totals, tokens, strict=True))]
    own, plain, fitted = totals
    print(f"\n{own:,.0f} tokens: {own / plain:.2f} of the plain sweep's, and {own / fitted:.2f} of the fitted one's")


async def _gates(seed, path):
    await recorded(path, settings(probes={"seed": seed}), able.model(seed, **STRONG))
    candidates = {
        "weakened": weakened(able.model(seed, **STRONG)),
        "weakened, other weights": weakened(able.model(seed + 500, **STRONG)),
        "only digits weakened": weakened(able.model(seed, **STRONG), ["digits"]),
        "only digits weakened, other weights": weakened(able.model(seed + 500, **STRONG), ["digits"]),
        "other weights": able.model(seed + 500, **STRONG),
        "identical": able.model(seed, **STRONG),
    }
    return {name: await compared(path, settings(probes={"seed": seed}), it) for name, it in candidates.items()}


def _each_seed(work):
    with tempfile.TemporaryDirectory() as folder:
        return [virtual_time.run(work(seed, Path(folder) / f"{seed}.json")) for seed in range(FIRST, FIRST + RUNS)]


def gate():
    runs = _each_seed(_gates)
    print("| Candidate | Verdicts | Tokens | Says that a limit moved |\n|---|---|---|---|")
    for name in runs[0]:
        found = [it[name] for it in runs]
        moved = sum(any("has moved" in notice for notice in it.notices) for it in found)
        print(f"| {name} | {tally(it.verdict for it in found)} | {spread(it.tokens for it in found)} | {moved} |")


async def _against_itself(seed, path, **traits):
    reference = able.model(seed, **traits)
    await recorded(path, settings(probes={"seed": seed}), reference)
    return reference.tokens, await compared(path, settings(probes={"seed": seed}), able.model(seed, **traits))


def thinking():
    for traits in ({"accuracy": 0.9}, {"ability": 3}):
        runs = _each_seed(partial(_against_itself, thinking=2000, **traits))
        tokens = [it.tokens for _, it in runs]
        verdicts, recording = tally(it.launch.verdict for _, it in runs), spread(it for it, _ in runs)
        print(f"{traits}: {verdicts}, in {spread(tokens)} tokens, at most {max(tokens):,}; recording {recording}")


def replayed(rng, noise, factor):
    """One check, where each length varies by this much in its logarithm."""
    replay = ThinkingReplay("plain")
    for _ in range(QUESTIONS):
        usual = rng.lognormvariate(7, 0.7)
        replay.add(*(round(usual * it * rng.lognormvariate(0, noise)) for it in (1, factor)))
        if replay.is_done:
            break
    return bool(replay.changed)


def noise():
    rng = Random(0)
    for each in (0.05, 0.15, 0.3, 0.5):
        shares = (fmean(replayed(rng, each, it) for _ in range(10_000)) for it in (1, 0.5, 0.25))
        print("Noise {}: {:.2%} false, {:.0%} of halvings, {:.0%} of quarterings".format(each, *shares))


async def _like_an_8b(seed, path):
    traits = {"ability": 1, "wordiness": 200}
    recording, found = await _against_itself(seed, path, **traits)
    async with Simulation(settings(probes={"seed": seed}), caller := able.model(seed, **traits)) as pod:
        pod.monitor.pin(load_baselines(path))
        to_pass = await pod.until(lambda: pod.canary() == "no_worse", 86_400)
        await pod.wait(7200)
        before, caller.mind.accuracy, caller.mind.faults = caller.tokens, 0.75, {"fingerprint"}
        to_page = await pod.until(pod.paged, 86_400)
    minutes = (math.inf if it is None else it / 60 for it in (to_pass, to_page))
    return recording, found.tokens, *minutes, caller.tokens - before


def realistic():
    names = "Tokens to record", "Tokens to launch", "Minutes for a canary", "Minutes to page for 75%", "Tokens to page"
    for name, figures in zip(names, zip(*_each_seed(_like_an_8b), strict=True), strict=True):
        print(f"{name}: {median(figures):,.1f}, at most {max(figures):,.1f}")


async def _real(url, trials):
    chosen = settings(upstream={"url": url}, probes={"timeout": 1800, "concurrency": 8})
    async with contextlib.aclosing(open_endpoint(chosen)) as endpoint:
        running = FindLimits(chosen, endpoint, time.time, axes_named(os.environ.get("AXES", ",".join(AXES)).split(",")))
        await running.run()
        session = running.session
        for found in running._climbs:
            print(f"{found.axis.words(found.limit)} ({found.search.tokens:,} tokens): {found.limit}", flush=True)
            even = Climb(session.client, found._model, found.axis, math.inf)
            sizes = found.search.sizes[: sum(it <= (found.limit.holds_to or 0) for it in found.search.sizes) + 2]
            even.search = LimitSearch(found.axis, sizes, sizes, math.inf)
            await session.work_through(found._model, in_turn(even._step(it) for it in sizes * trials))
            cells = (f"{it.size}: {it.right} of {it.trials}" for it in even.limit.curve)
            print(f"  Sweep ({even.search.tokens:,} tokens): {', '.join(cells)}", flush=True)


PARTS = {
    "staircase": staircase,
    "gate": gate,
    "thinking": thinking,
    "noise": noise,
    "realistic": realistic,
    "real": lambda: asyncio.run(_real(os.environ["UPSTREAM"], int(os.environ.get("TRIALS", 20)))),
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
