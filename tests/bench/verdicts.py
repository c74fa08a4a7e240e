"""How soon a recorded baseline gives a verdict: python -m tests.bench.verdicts [PART ...]

RUNS sets the orders of each tape, and SEEDS the simulated models. It takes about a quarter of an hour. A pair of
figures is the median and the 90th percentile. A target is for the median.

Real servers, from tape (`smollm2`, `granite`)
----------------------------------------------

Each server's replies were taped once on llama.cpp, with its CPU kernels rebuilt for AVX2, and are played to `sentinel
compare`. The reference is Q8_0, with a bank of 250 three-digit sums and 50 word problems. For the cut it also has 40
facts in 2,000 tokens, and the short replies are the restarted server's. The reference, the restart and the cut were
taped one request at a time, and the others eight at once unless the row says four. "Hidden" is without
log-probabilities, in the baseline too. `compare`'s tokens include the fingerprints.

The design was settled on the SmolLM2-360M tapes, so only the Granite 4.0 350M rows are blind. No GPU server has been
taped, so the floors under the noise are tested only on a CPU's.

SmolLM2's targets: a fault is seen as a change within 1,000 tokens, or 6,000 for cut prompts, and a restart, other
kernels or concurrent clients never are. A verdict takes 2,000 for a wrong template or a repetition penalty, 8,000 for
Q2_K or Q4_0, 20,000 for the RoPE base and 40,000 for cut prompts.

The gate in simulation
----------------------

- `gate`: a 10% limit and a new bank of 1,000 questions in each of 2,000 runs. Flips are answers that change for no
  reason.
- `simulated`: the default baseline of the simulated model at 90%. Each of the twelve families is halved in turn, on the
  same seed and on another.
- `zeroeval`: WildEval/ZeroEval's outcomes on GSM8K, in 200 shuffles. Llama 3.1 405B at three providers should pass in
  all six directions, and Llama 3 8B fail against 70B. It needs SHARED_DIR.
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
    runs = [
        await taped.compare(path, taped.config(name, seed=seed, concurrency=1), tape, **playing) for seed in range(RUNS)
    ]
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
    print("Targets: an equal server passes in 80 trials, or with flips in 250, and fails at most 6 times.")
    print("One at the limit passes at most 60 times. A fall from 92% to 80% fails in 300 trials.\n")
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
    print("Target: an identical server passes in 60,000 tokens\n")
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
