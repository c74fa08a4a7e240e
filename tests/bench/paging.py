"""How soon `sentinel run` pages, and how seldom falsely: python -m tests.bench.paging [PART ...]

RUNS sets the simulated runs, and ORDERS those of each tape. `drift` needs SHARED_DIR. `real` takes over an hour on a
CPU; it passes LLAMA_FLAGS to the server, and runs only the cases that match CASES, a regular expression.

All parts take about three hours of CPU. `false_pages.py` has the figures of `false` and `harmless`. They run the whole
monitor of `sentinel run`, with the default rules. All but `real` run in virtual time. The design was tuned on the
SmolLM2 tapes and on the first seeds of the simulation, so only the Granite rows are blind.
A * stands for a figure that docs/benchmarks.md has.

Real servers (`tapes`, `real`)
------------------------------

`tapes` plays the tapes of `verdicts.py` in 100 orders. Tokens are all that was spent from the start to the page, as a
median and a 90th percentile. A tape holds only the traces and the bank, so any other request gets no score, and is
charged the most that it could have cost.

`real` is one run of each server, live, with seed 1: SmolLM2-360M on conda-forge's llama.cpp, on one thread. Its
baseline is a new one from Q8_0, with 194 of 250 sums and 25 of 50 word problems right. `CASES` picks rows.

                                                Pages, of                   Target for
Server                                          100        Tokens           the median   Live
Wrong chat template                             100        * / 818          2,000: met   762
`--repeat-penalty 1.3`                          100        * / 1,983        2,000: met   2,277
Q2_K                                            100        * / 8,844        8,000: met   8,090
Q4_0                                            100        * / 2,961        8,000: met
RoPE base 10,000                                100        * / 17,937       20,000: met  13,961
Prompts cut to 4,000 characters                 100        * / 30,304       50,000: met
A restart                                       0                           Never: met   No alert in 25,123
Q5_K_M, other kernels, four concurrent clients  0                           Never: met
Granite: wrong chat template                    100        * / 662
Granite: Q2_K                                   100        * / 1,283
Granite: a restart                              0

Every harmless server proves no worse in all 100 orders. Every live page came with `ServerChanged` and the right cause.
The live penalty and Q2_K runs are over the tapes' targets.

Published replies (`drift`)
---------------------------

March's replies in lchen001/LLMDrift's primality set are recorded as a baseline of tasks, and June's are the server. In
100 shuffles, GPT-4's fall pages every time, in * / 129 trials. GPT-3.5's rise never does. Both targets are met.

The simulated model
-------------------

It is right nine times in ten, and as fast as an 8B model on a GPU. Its replies are short, so a real model spends more
tokens on the same trials. There is no traffic, and the baseline is pinned. A running pod has been healthy for two to
three hours. The rollback comes ten minutes after the page. Figures are medians of 15 runs. With `PATHS=off` the
families also have the fifth of the budget that the paths take by default, so expect longer times than those.

`rollout`: every family falls to 70%. The figures are minutes, with the worst run in brackets. At 200,000 tokens an hour
the target for both is 15. Every median meets it, and every run but in the last row.

Rollout                          To page, at 200,000 an hour  To resolve  To page, at 20,000  To resolve
A new pod, new weights           1.2 (1.8)                    0.5 (0.6)   1.2 (2.3)           0.8 (2.4)
A running pod, new weights       * (2.3)                      0.4 (0.5)   * (94)              1.2 (2.4)
A new pod, no trace changes      1.3 (2.1)                    1.4 (9.1)   1.2 (61)            50 (125)
A running pod, no trace changes  8.4 (30)                     11.8 (40)   47 (105)            11 (40)

`families`, `context`, with `PATHS=off`: one family falls to 60% under a running pod, and no trace changes. The target
is twice the tokens that a rule with evidence of 10,000 took to raise any alert, a warning included. At 200,000 an hour
it is met, as are the 15 minutes to resolve, for every family but `context`.

                       Tokens, at 200,000    Minutes to                                    Minutes to
Family        Target   an hour               page        To resolve  Tokens, at 20,000     page        To resolve
arithmetic    48,448   6,453                 3           2           2,647                 19          23
composition   56,858   21,613                4           2           28,854                96          27
perturbation  53,726   10,260                3           1           14,746                48          21
procedure     102,896  32,562                8           3           47,587                159         48
noise         121,392  60,806                12          10          116,995               411         69
code          46,278   15,455                3           1           26,250                94          31
logic         38,806   17,802                3           2           15,197                53          33
language      77,782   19,680                4           1           27,886                75          42
tools         303,000  106,853               41          3           507,561               1,681       263
agents        84,980   40,499                14          6           74,514                250         84
spatial       104,496  28,674                8           2           45,737                148         40
context       844,492  No page in 1,500,000                          No page in 1,500,000

`context` misses its target. Its baseline has 40 questions of about 4,850 tokens, too few to tell 60% from luck at this
rate of false pages, and it gets about one fresh question an hour. Its figures are medians of 5 runs. There is no page
in 1,500,000 tokens after a healthy day either, or with 200 questions. Such a fall only warns, which does come within
the target. A fall to 30% pages in 279 minutes, and one to nothing in 74; both resolve in 127. A cut prompt shows in the
traces, and so pages far sooner.

A self-learnt baseline
----------------------

`learnt`, with `PATHS=off`: minutes from the start at 200,000 tokens an hour, in 5 runs.

Until                             Median  At most  Target
It has its traces                 0.6     0.6      Minutes: met
It has its first level            1.8     1.9
A collapse at minute 30 pages     30.9    31.0     120: met
It has every level but `context`  192     224
It has every level                488     522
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
    print("| Rollout | Budget | Minutes to page | Minutes to resolve |\n|---|---|---|---|")
    harms = {"new weights": partial(to_70, ["fingerprint"]), "no trace changes": partial(to_70, [])}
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
        print(f"\nAt {budget:,} an hour\n\n| Family | Minutes | Tokens | Minutes to resolve |\n|---|---|---|---|")
        for name, figures in zip(names, simulated.medians(pinned, cases, budget=budget, **options), strict=True):
            print(f"| {name} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |", flush=True)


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
        for condition in (lambda: reference.traces, reference.levels):
            await simulation.until(condition, DAY)
            found.append((virtual_time.clock() - began) / 60)
        await simulation.wait(began + HOUR / 2 - virtual_time.clock())
        found.append((await virtual_time.in_a_copy(collapse))[0])
        for levels in (11, 12):
            await simulation.until(lambda levels=levels: len(reference.levels()) >= levels, 2 * DAY)
            found.append((virtual_time.clock() - began) / 60)
    return found


def self_learnt():
    names = "traces", "first level", "page for a collapse at minute 30, from then", "11 levels", "12 levels"
    runs = [virtual_time.run(_learning(seed)) for seed in range(5)]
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
