"""The gate on answers that are known beforehand, simulated or published."""

import csv
from random import Random

from sentinel.baseline.comparison import Comparison, Limits, Slot


def run_gate(pairs, rng, limit=0.1):
    """The verdict, and the trials that it took."""
    gate, trials = Comparison([Slot("only", was_right=before) for before, _ in pairs], Limits(limit), rng), 0
    while not gate.failed and (index := gate.next()) is not None:
        gate.record(index, before=pairs[index][0], now=pairs[index][1])
        trials += 1
    return gate.verdict, trials


def simulated(before, now, flips, runs, size=1000):
    """`flips` is the share of answers that change for no reason, half of them each way."""
    lost, gained = before - now + flips / 2, flips / 2
    kinds = {
        (True, True): before - lost,
        (True, False): lost,
        (False, True): gained,
        (False, False): 1 - before - gained,
    }
    rng = Random(f"{before} {now} {flips}")
    return [run_gate(rng.choices(list(kinds), list(kinds.values()), k=size), rng) for _ in range(runs)]


def zeroeval(shared, reference, candidate, shuffles):
    with (shared / "data/zeroeval/gsm_outcomes.csv").open() as file:
        pairs = [(row[reference] == "1", row[candidate] == "1") for row in csv.DictReader(file)]
    return [run_gate(pairs, Random(seed)) for seed in range(shuffles)]


PROVIDERS = "llama-3.1-405b@hyperbolic", "llama-3.1-405b@sambanova", "llama-3.1-405b-fp8@together"
