"""How cheaply Sentinel catches regressions: python -m tests.bench.regressions [PART ...]

`drift` needs SHARED_DIR. `real` takes hours on a CPU; it passes LLAMA_FLAGS to the server, and runs only the
cases that match CASES, a regular expression.
"""

import os
import sys
from functools import cache
from pathlib import Path
from statistics import median

from tests.bench import simulated_regressions as simulated
from tests.bench.parts import run_parts
from tests.bench.real_regressions import real_faults
from tests.drift import trials_to_fire
from tests.processes import ROOT

RUNS = int(os.environ.get("RUNS", 5))


@cache
def baselines():
    return [simulated.baseline(seed) for seed in range(RUNS)]


def drift(shuffles=200):
    for model in ("gpt-4", "gpt-3.5-turbo"):
        fired = [trial for trial in trials_to_fire(Path(os.environ["SHARED_DIR"]), model, shuffles) if trial]
        print(f"{model}: fires in {len(fired)} of {shuffles} shuffles" + (f", median {median(fired)}" if fired else ""))


PARTS = {
    "drift": drift,
    "scheduler": lambda: simulated.against_round_robin(baselines()),
    "hours": lambda: simulated.hours_to_detect(baselines()),
    "rollout": lambda: simulated.rollouts(baselines()),
    "spend": simulated.spend,
    "month": simulated.quiet_month,
    "real": lambda: real_faults(ROOT / "build/real-regressions"),
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
