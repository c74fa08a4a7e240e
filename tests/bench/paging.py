"""How soon `sentinel run` pages, and how seldom falsely: python -m tests.bench.paging [PART ...]

RUNS sets the simulated runs, and ORDERS those of each tape. All parts take about three hours of CPU. They run the whole
monitor of `sentinel run` with the default rules, and all but `real` in virtual time. A pair of figures is the median
and the 90th percentile. The design was tuned on the SmolLM2 tapes and on the first seeds of the simulation, so only
the Granite rows and Q3_K_M are blind. `false_pages.py` describes `false` and `harmless`.

Real servers
------------

- `tapes` plays the tapes of `verdicts.py`. Tokens are all that was spent from the start to the page. A tape holds only
  the fingerprints and the bank, so any other request gets no score, and is charged the most that it could have cost.
  The targets for SmolLM2's medians are 2,000 tokens for a wrong template or a repetition penalty, 2,900 for Q2_K,
  8,000 for Q4_0, 4,818 for the RoPE base and 50,000 for cut prompts. A harmless server should never page.
- `real` is one live run of each server, with seed 1: SmolLM2-360M on conda-forge's llama.cpp, on one thread, against a
  new baseline from Q8_0. It takes over an hour on a CPU, passes LLAMA_FLAGS to the server, and runs only the cases that
  match CASES, a regular expression.
- `drift` records March's replies in lchen001/LLMDrift's primality set as a baseline of tasks, and plays June's as the
  server. GPT-4's fall should page in every shuffle, and GPT-3.5's rise in none. It needs SHARED_DIR.

The simulated model
-------------------

It is right nine times in ten, and as fast as an 8B model on a GPU. Its replies are short, so a real model spends more
tokens on the same trials. There is no traffic, and the baseline is pinned. A running pod has been healthy for two to
three hours. The rollback comes ten minutes after the page. With `PATHS=off` the families also have the fifth of the
budget that the paths take by default, and so page sooner.

- `rollout`: every family falls to 70%.
- `families`, `context`: one family falls to 60% under a running pod, and no fingerprint changes. The target for a
  page is twice the tokens that a rule with evidence of 10,000 takes to raise any alert, with `PATHS=off`.
- `learnt`: minutes from the start until a self-learnt baseline has each of its parts, at 200,000 tokens an hour.
"""

import asyncio
import math
import os
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from statistics import median

from sentinel.app.check import Check
from sentinel.baseline.file import BaselineFile
from tests import taped, virtual_time
from tests.bench import simulated_regressions as simulated
from tests.bench.false_pages import estimate, harmless_rollouts
from tests.bench.parts import run_parts
from tests.bench.real_regressions import real_faults
from tests.bench.simulated_regressions import DAY, HOUR
from tests.bench.verdicts import spread, tally
from tests.drift import trials_to_page
from tests.processes import ROOT
from tests.simulation import Simulation, settings

RUNS, ORDERS = int(os.environ.get("RUNS", 15)), int(os.environ.get("ORDERS", 100))
BUDGETS = 200_000, 20_000
MAX_TOKENS = 1_500_000
TARGET_TOKENS = {
    "arithmetic": 48_448,
    "composition": 56_858,
    "perturbation": 53_726,
    "procedure": 102_896,
    "noise": 121_392,
    "code": 46_278,
    "logic": 38_806,
    "language": 77_782,
    "tools": 303_000,
    "agents": 84_980,
    "spatial": 104_496,
    "context": 844_492,
}


@cache
def baselines():
    return [simulated.baseline(seed) for seed in range(RUNS)]


def on_tapes():
    print("| Model | Server | Pages | Tokens | Comparison |\n|---|---|---|---|---|")
    for model, name in [(model, name) for model, (_, names) in taped.MODELS.items() for name in names]:
        with tempfile.TemporaryDirectory() as folder:
            path, tape = Path(folder) / "baseline.json", taped.tapes(model, name, reference=False)
            asyncio.run(taped.record(path, taped.config(name), taped.tapes(model, name, reference=True)))
            runs = [virtual_time.run(taped.run(path, taped.config(name, seed=seed), tape)) for seed in range(ORDERS)]
        ends = tally(f"{run.comparison}{' and warns' * bool(run.firing)}" for run in runs if math.isinf(run.tokens))
        pages, tokens = sum(math.isfinite(run.tokens) for run in runs), spread(run.tokens for run in runs)
        print(f"| {model} | {taped.SERVERS[name].title} | {pages} | {tokens} | {ends} |", flush=True)


async def timed(harm, simulation):
    """Minutes and tokens to the page, and minutes to its end after a rollback ten minutes later."""
    mind, before = simulation.caller.mind, simulation.caller.tokens
    harm(mind)
    most = before + MAX_TOKENS
    seconds = await simulation.until(lambda: simulation.paged() or simulation.caller.tokens > most, 30 * DAY)
    if not simulation.paged():
        return (math.inf,) * 3
    tokens = simulation.caller.tokens - before
    await simulation.wait(600)
    is_held = "AccuracyDrop" in simulation.firing()
    mind.accuracy, mind.accuracy_by_family, mind.faults = simulated.HEALTHY, {}, set()
    to_end = await simulation.until(lambda: "AccuracyDrop" not in simulation.firing(), DAY)
    # A page that ended while the fault lasted has not resolved rightly.
    return seconds / 60, tokens, to_end / 60 if is_held and to_end is not None else math.inf


def to_70(faults, mind):
    mind.accuracy, mind.faults = 0.7, set(faults)


async def new_pod(seed, pinned, harm, budget):
    async with simulated.watched(seed, pinned, budget=budget) as simulation:
        return await timed(harm, simulation)


def rollouts():
    print("Target, at 200,000 tokens an hour: 15 minutes to page, and 15 to resolve\n")
    print("| Rollout | Budget | Minutes to page | Minutes to resolve |\n|---|---|---|---|")
    harms = {"new weights": partial(to_70, ["fingerprint"]), "no fingerprint changes": partial(to_70, [])}
    for budget in BUDGETS:
        cases, found = [partial(timed, harm) for harm in harms.values()], {}
        for seed, pinned in enumerate(baselines()):
            steady = virtual_time.run(simulated.in_steady_running(seed, pinned, cases, budget=budget))
            for (name, harm), run in zip(harms.items(), steady, strict=True):
                found.setdefault(f"A new pod, {name}", []).append(virtual_time.run(new_pod(seed, pinned, harm, budget)))
                found.setdefault(f"Under a running pod, {name}", []).append(run)
        for name, runs in found.items():
            cells = (f"{median(it):.1f}, at most {max(it):.1f}" for it in list(zip(*runs, strict=True))[::2])
            print(f"| {name} | {budget:,} | {' | '.join(cells)} |", flush=True)


def _families(names, pinned, budgets=BUDGETS, **options):
    cases = [partial(timed, partial(simulated.degrade, name)) for name in names]
    for budget in budgets:
        print(f"\nAt {budget:,} an hour. The targets, and one of 15 minutes to resolve, are for 200,000.\n")
        print("| Family | Minutes | Tokens | Minutes to resolve | Target tokens |\n|---|---|---|---|---|")
        for name, figures in zip(names, simulated.medians(pinned, cases, budget=budget, **options), strict=True):
            cells = " | ".join(f"{figure:,.0f}" for figure in (*figures, TARGET_TOKENS[name]))
            print(f"| {name} | {cells} |", flush=True)


def families():
    _families([name for name in simulated.families_of(baselines()[0]) if name != "context"], baselines())


async def _with_more_context(seed, pinned):
    check = Check(
        settings(probes={"seed": seed, "enabled": ["context"]}), simulated.caller(seed), virtual_time.clock, 200
    )
    await check.run(learn=True)
    levels = (*(it for it in pinned.models[0].levels if it.probe != "context"), *check.new_baseline().models[0].levels)
    return BaselineFile(version=2, models=(pinned.models[0].model_copy(update={"levels": levels}),))


def context():
    """The costliest family, on the first five baselines."""
    pinned = baselines()[:5]
    _families(["context"], pinned)
    for accuracy in (0.3, 0.0):
        harm = partial(timed, lambda mind, accuracy=accuracy: mind.accuracy_by_family.update(context=accuracy))
        (figures,) = simulated.medians(pinned, [harm])
        print(f"\nTo {accuracy:.0%}: {' | '.join(f'{figure:,.0f}' for figure in figures)}", flush=True)
    print("\nAfter a day")
    _families(["context"], pinned, BUDGETS[:1], warm_up=DAY)
    print("\nWith 200 questions")
    _families(["context"], [virtual_time.run(_with_more_context(*each)) for each in enumerate(pinned)], BUDGETS[:1])


async def _learning(seed):
    async def collapse():
        return await timed(lambda mind: setattr(mind, "accuracy", 0.1), simulation)

    async with Simulation(settings(probes=simulated.PROBES | {"seed": seed}), simulated.caller(seed)) as simulation:
        reference, began, found = simulation.reference(), virtual_time.clock(), []
        for condition in (lambda: reference.fingerprints, reference.levels):
            await simulation.until(condition, DAY)
            found.append((virtual_time.clock() - began) / 60)
        await simulation.wait(began + HOUR / 2 - virtual_time.clock())
        found.append((await virtual_time.in_a_copy(collapse))[0])
        for levels in (11, 12):
            await simulation.until(lambda levels=levels: len(reference.levels()) >= levels, 2 * DAY)
            found.append((virtual_time.clock() - began) / 60)
    return found


def self_learnt():
    names = "fingerprints", "first level", "page for a collapse at minute 30, from then", "11 levels", "12 levels"
    runs = [virtual_time.run(_learning(seed)) for seed in range(5)]
    print("Target: fingerprints within minutes, and the page by minute 120\n")
    for name, minutes in zip(names, zip(*runs, strict=True), strict=True):
        print(f"Minutes to {name}: {median(minutes):.1f}, at most {max(minutes):.1f}")


def drift(shuffles=100):
    for model in ("gpt-4", "gpt-3.5-turbo"):
        with tempfile.TemporaryDirectory() as folder:
            runs = trials_to_page(Path(os.environ["SHARED_DIR"]), model, shuffles, Path(folder) / "tasks.jsonl")
            paged = [trials for trials in virtual_time.run(runs) if trials is not None]
        print(f"{model}: pages in {len(paged)} of {shuffles} shuffles" + (f", {spread(paged)} trials" if paged else ""))


PARTS = {
    "false": estimate,
    "harmless": harmless_rollouts,
    "tapes": on_tapes,
    "rollout": rollouts,
    "families": families,
    "context": context,
    "learnt": self_learnt,
    "drift": drift,
    "real": lambda: real_faults(ROOT / "build/real-regressions"),
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
