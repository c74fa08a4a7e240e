"""How cheaply the scheduler raises its first alert: python -m tests.bench.regressions [PART ...]

Run it with PATHS=off, which takes about an hour of CPU. The figures are for an alert of any severity, on the simulated
model of `paging.py` under a running pod, at 200,000 tokens an hour. They are medians of 5 runs, so one of them can be
several times off; RUNS sets more.

- `scheduler`: one family falls to 60%. Round-robin gives every family and baseline level the same turns, and has no
  bursts. The target is a third of its tokens.
- `hours`: the time from each of the simulated model's faults.
- `week`: seven healthy days with a self-learnt baseline, which should raise no alert.
- `spend`: the most tokens that the model really used in any hour, which should be within the budget. It is right only
  80% of the time, and four workers ask as fast as they may. "At length" is 3,000 tokens before every answer.
"""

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
