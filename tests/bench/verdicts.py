"""How soon a recorded baseline gives a verdict: python -m tests.bench.verdicts [PART ...]

`zeroeval` needs SHARED_DIR. RUNS sets the orders of each tape, and SEEDS the simulated models.

It takes about a quarter of an hour. A pair of figures is the median and the 90th percentile. A target is for the
median. A * stands for a figure that docs/benchmarks.md has.

Real servers, from tape
-----------------------

Each server's replies were taped once on llama.cpp, with its CPU kernels rebuilt for AVX2, and are played to `sentinel
compare` in 100 orders. The reference is Q8_0, with a bank of 250 three-digit sums and 50 word problems. For the cut it
also has 40 facts in 2,000 tokens, and the short replies are the restarted server's. The reference, the restart and the
cut were taped one request at a time, and the others eight at once unless the row says four. "Hidden" is without
log-probabilities, in the baseline too. `compare`'s tokens include the traces.

The design was settled on these SmolLM2-360M tapes (`smollm2`), so its rows are not blind:

Server                           Right, whole bank  `ServerChanged`, right cause  Tokens         Hidden         Target
Wrong chat template              81% to 1%          100; hidden 100               * / 93         84 / 93        1,000
`--repeat-penalty 1.3`           to 6%              100; 96                       * / 359        419 / 475      1,000
Q2_K                             to 46%             100; 94                       * / 358        416 / 463      1,000
Q4_0                             to 21%             100; 95                       * / 361        418 / 434      1,000
RoPE base 10,000                 to 64%             100; 100                      * / 502        698 / 1,012    1,000
Prompts cut to 4,000 characters  to 75%             100; 100                      * / 1,151      1,143 / 1,188  6,000
Q5_K_M                           to 83%             95; 3                         851 / 1,266                   Either
A restart                        to 81%             Never raised                  204 / 214      206 / 251      Never
Other kernels (`-ub 4 -fa off`)  to 82%             Never raised                  204 / 214      292 / 499      Never
Four concurrent clients          to 81%             Never raised                  204 / 214      207 / 259      Never

Server                           `compare`, all 200  Tokens           Hidden           Target
Wrong chat template              Worse               * / 816          704 / 816        2,000
`--repeat-penalty 1.3`           Worse               * / 1,972        1,742 / 2,071    2,000
Q2_K                             Worse               * / 5,619        3,962 / 5,774    8,000
Q4_0                             Worse               * / 2,528        1,900 / 2,682    8,000
RoPE base 10,000                 Worse               * / 8,509        6,944 / 9,108    20,000
Prompts cut to 4,000 characters  Worse               * / 32,992       24,314 / 32,992  40,000
Q5_K_M                           No worse            7,122 / 9,446    7,314 / 9,645
A restart                        No worse            * / 5,759        5,332 / 5,780
Other kernels (`-ub 4 -fa off`)  No worse            5,886 / 7,483    6,005 / 7,609
Four concurrent clients          No worse            5,368 / 5,788    5,391 / 5,822

Every median meets its target. Two 90th percentiles with hidden log-probabilities are just over: the penalty's verdict
and the RoPE base's change. With them hidden, the penalty and the quantisations are always noticed, but `sampler` and
`numerics` are confused about one time in twenty.

Granite 4.0 350M (`granite`) was first played after the design was settled, so these are blind:

Server               Right, whole bank  `ServerChanged`, right cause  Tokens     Hidden
Wrong chat template  76% to 8%          100; hidden 100               40 / 49    40 / 49
Q2_K                 to 0%              100; 100                      240 / 257  386 / 406
A restart            to 76%             Never raised                  206 / 216  159 / 205

Server               `compare`, all 200  Tokens         Hidden
Wrong chat template  Worse               398 / 520      398 / 520
Q2_K                 Worse               1,122 / 1,321  1,264 / 1,463
A restart            No worse            6,220 / 6,740  6,212 / 6,740

SmolLM3-3B at Q4_K_M, with reasoning on and four requests at once, was recorded on ten tasks and compared with itself,
once and live. The traces showed no change. It kept nine, and reasoned past its allowance on one; ten tasks are too few
for a pass, so the verdict was undecided.

No GPU server has been taped, so the floors under the noise are tested only on a CPU's.

The gate in simulation
----------------------

`gate`: a 10% limit and a new bank of 1,000 questions in each of 2,000 runs. Flips are answers that change for no
reason.

Right before, now         Flips  No worse  Worse  Undecided  Trials     Target
92%, 92%                  0      2,000     0      0          58 / 62    80 trials: met
80%, 80%                  13%    1,998     *      0          153 / 341  250 trials, and at most 6 worse: met
92%, 82.8%: at the limit  0      30        1,970  0          128 / 179  At most 60 passes: met
The same                  5%     *         1,966  0          224 / 393  Met
80%, 72%: at the limit    13%    25        1,893  82         453 / 847  Met
92%, 80%                  5%     5         1,995  0          159 / 272  300 trials: met

`simulated`: the default baseline of the simulated model at 90%, for ten seeds. Recording takes * / 779,305
tokens, and the file 169 KiB. Each of the twelve families is halved in turn, on the same seed and on another.

Candidate                 Verdict            Tokens                                                Target
Identical                 10 of 10 no worse  58,950 / 59,148                                       60,000: met
Another seed              10 of 10 no worse  74,194 / 133,952
`context` halved          20 of 20 worse     158,420 / 189,877; on another seed 222,678 / 230,537
Any other family halved   218 of 220 worse   20,202 / 27,899; on another seed 27,490 / 41,869
Each fault of the server  140 of 140 worse   15,028 / 35,028

Both passes were luck. One family got its first ten right, and fails in 60 other orders. The other lost only about a
third of its recorded questions, which is less than a pass rules out, and fails in 54 of 60 orders.

`zeroeval`: WildEval/ZeroEval's outcomes on GSM8K, in 200 shuffles. Llama 3.1 405B at three providers passes every time
in all six directions, in medians of 56 to 64 trials. Llama 3 8B fails against 70B every time, in 115 / 201.
"""

import asyncio
import math
import os
import sys
import tempfile
from collections import Counter
from itertools import permutations, product
from pathlib import Path
from random import Random
from statistics import median

from sentinel.demo import serving
from sentinel.demo.mind import Mind
from sentinel.stats.pairs import Pairs
from sentinel.store.baselines import load_baselines
from tests import gates, taped, virtual_time
from tests.bench.parts import run_parts
from tests.bench.simulated_regressions import families_of
from tests.bench.taping import answer_all
from tests.simulation import SimulatedCaller, compared, recorded, settings

RUNS, SEEDS = int(os.environ.get("RUNS", 100)), int(os.environ.get("SEEDS", 10))


def spread(values):
    """The median and the 90th percentile."""
    ranked = sorted(values)
    figures = median(ranked), ranked[math.ceil(0.9 * len(ranked)) - 1]
    return " / ".join("never" if math.isinf(figure) else f"{figure:,.0f}" for figure in figures)


def tally(words):
    return ", ".join(f"{count:,} {word}" for word, count in Counter(words).most_common())


async def _taped_row(model, name, hidden, path):
    server, playing = taped.SERVERS[name], {"hide_logprobs": hidden}
    await taped.record(path, taped.config(name), taped.tapes(model, name, reference=True), **playing)
    tape, whole = taped.tapes(model, name, reference=False), Pairs()
    for before, now in await answer_all(path, taped.config(name), tape):
        whole.add(before, now)
    runs = [await taped.compare(path, taped.config(name, seed=seed), tape, **playing) for seed in range(RUNS)]
    # An order that misses the change, or names another cause, counts as never.
    noticed = [tokens if found.cause == server.cause else math.inf for found, tokens in runs]
    causes, verdicts = tally(found.cause or "none" for found, _ in runs), tally(found.verdict for found, _ in runs)
    bank = f"{whole.before / whole.trials:.0%} to {whole.now / whole.trials:.0%}"
    cells = (
        "hidden" if hidden else "given",
        causes,
        spread(noticed),
        verdicts,
        spread(it.tokens for it, _ in runs),
        bank,
    )
    print(f"| {server.title} | {' | '.join(cells)} |", flush=True)


def on_tapes(model):
    print(
        "| Server | Log-probabilities | Cause | Tokens | Verdict | Tokens | Whole bank |\n|---|---|---|---|---|---|---|"
    )
    for name, hidden in product(taped.MODELS[model][1], (False, True)):
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(_taped_row(model, name, hidden, Path(folder) / "baseline.json"))


def _gate_row(title, runs):
    print(f"| {title} | {tally(verdict for verdict, _ in runs)} | {spread(trials for _, trials in runs)} |", flush=True)


def gate():
    print("| Before, now, flips | Verdicts | Trials |\n|---|---|---|")
    cases = (
        (0.92, 0.92, 0),
        (0.8, 0.8, 0.13),
        (0.92, 0.828, 0),
        (0.92, 0.828, 0.05),
        (0.8, 0.72, 0.13),
        (0.92, 0.8, 0.05),
    )
    for case in cases:
        _gate_row(", ".join(f"{100 * share:g}%" for share in case), gates.simulated(*case, 2000))


def zeroeval():
    print("| Reference, candidate | Verdicts | Trials |\n|---|---|---|")
    for pair in (*permutations(gates.PROVIDERS, 2), ("llama-3-70b", "llama-3-8b")):
        _gate_row(", ".join(pair), gates.zeroeval(Path(os.environ["SHARED_DIR"]), *pair, 200))


async def _simulated_runs(seed, path):
    def caller(weights, **halved):
        return SimulatedCaller(Mind(Random(weights), set(), 0.9, halved, weights), keep_requests=False)

    reference = caller(seed)
    await recorded(path, settings(probes={"seed": seed}), reference)
    candidates = [("identical", caller(seed)), ("another seed", caller(seed + 1000))]
    for name, weights in product(families_of(load_baselines(path)), (seed, seed + 1000)):
        family = "context" if name == "context" else "one other family"
        candidates.append((f"{family} halved{', another seed' * (weights != seed)}", caller(weights, **{name: 0.45})))
    for fault in serving.FAULTS:
        candidates.append(("a fault of the server", caller(seed)))
        candidates[-1][1].mind.faults.add(fault)
    runs = [(name, await compared(path, settings(probes={"seed": seed + 2000}), each)) for name, each in candidates]
    return reference.tokens, path.stat().st_size, runs


def simulated():
    with tempfile.TemporaryDirectory() as folder:
        done = [virtual_time.run(_simulated_runs(seed, Path(folder) / f"{seed}.json")) for seed in range(SEEDS)]
    print(f"Recording: {spread(it[0] for it in done)} tokens, {max(it[1] for it in done):,} bytes at most.\n")
    print("| Candidate | Verdicts | Tokens | Most |\n|---|---|---|---|")
    for name in dict.fromkeys(name for name, _ in done[0][2]):
        found = [each for _, _, runs in done for title, each in runs if title == name]
        tokens = [each.tokens for each in found]
        print(f"| {name} | {tally(each.verdict for each in found)} | {spread(tokens)} | {max(tokens):,} |")


PARTS = {
    "smollm2": lambda: on_tapes("smollm2"),
    "granite": lambda: on_tapes("granite"),
    "gate": gate,
    "simulated": simulated,
    "zeroeval": zeroeval,
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
