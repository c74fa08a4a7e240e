"""How cheaply the scheduler raises its first alert: python -m tests.bench.regressions [PART ...]"""

import os
import sys
from functools import cache

from tests.bench import simulated_regressions as simulated
from tests.bench.parts import run_parts

RUNS = int(os.environ.get("RUNS", 5))


@cache
def baselines():
    return [simulated.baseline(seed) for seed in range(RUNS)]


PARTS = {
    "scheduler": lambda: simulated.against_round_robin(baselines()),
    "hours": lambda: simulated.hours_to_detect(baselines()),
    "spend": simulated.spend,
    "week": simulated.quiet_week,
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
