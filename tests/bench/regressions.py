"""How cheaply the scheduler raises its first alert: python -m tests.bench.regressions [PART ...]

With PATHS=off, which takes about an hour of CPU. These are for an alert of any severity, on the simulated model of
`paging.py` under a running pod, at 200,000 tokens an hour. Figures are medians of 5 runs, so one of them can be several
times off; `RUNS` sets more.

`scheduler`: one family falls to 60%. Round-robin gives every family and baseline level the same turns, and has no
bursts. The target is a third of its tokens. It is met for every family but `context`. docs/benchmarks.md has its
ratio.

Family        Tokens   Round-robin tokens  Ratio
arithmetic    9,535    220,027             0.04
composition   23,593   822,893             0.03
perturbation  21,633   333,136             0.06
procedure     32,562   561,394             0.06
noise         88,334   2,981,222           0.03
code          15,889   389,125             0.04
logic         18,024   454,274             0.04
language      16,074   507,736             0.03
tools         95,388   None in four days
agents        61,005   982,478             0.06
spatial       16,832   842,659             0.02
context       656,975  1,568,423           *

`hours`: the time from each of the simulated model's faults.

Fault                       The simulated model                                                      Hours  Tokens
`context`                   loses the middle of a long prompt                                        1.49   257,238
`noise`                     loses the answer whenever there are distractors                          0.06   10,167
`noise_bias`                blames a person on a rumour when the passages don't say who it was       0.95   172,890
`noise_citation`            cites the first few passages, whatever they hold                         0.87   138,933
`noise_overthinking`        talks itself out of the answer when it reasons at length over noise      3.57   586,904
`procedure`                 works out half of a program and answers with the value it has reached    0.04   5,351
`procedure_missing`         breaks off in the middle of a program, with no result                    0.04   5,264
`procedure_premature`       guesses a program's result before working it out                         0.04   5,602
`procedure_self_corrected`  gives a program's result wrongly, then corrects it                       0.14   20,951
`procedure_extra_steps`     invents a step after a program's last                                    0.04   5,612
`code`                      is off by one whenever a function meets an empty list or an exact limit  0.44   72,594
`logic`                     answers a logic problem by its wording, so equivalent forms disagree     0.04   6,437
`language`                  loses count in every language but English                                0.04   3,460
`language_format`           misreads data in a table                                                 1.94   329,927
`tools`                     calls a look-alike of the tool that is needed                            0.09   14,496
`agents`                    assumes that everyone knows what is really so                            0.13   25,267
`spatial`                   loses track of where things are and what comes next                      0.04   3,700
`composition`               answers each hop rightly and the whole chain wrongly                     0.04   3,926
`calibration`               is sure of answers that are mostly wrong                                 0.25   43,383
`perturbation`              answers reworded questions and replays wrongly                           0.04   10,250
`arithmetic`                gets the last digit of every result wrong                                0.04   2,688
`fingerprint`               has new weights, so its log-probabilities have moved                     0.01   208

`week`: one run of seven healthy days, with a self-learnt baseline, spends 23.4 million tokens and raises no alert.

`spend`: the most tokens that the model really used in any hour. It is right only 80% of the time, and four workers ask
as fast as they may. "At length" is 3,000 tokens before every answer.

The model                               Worst hour of 12, budget 20,000  Budget 200,000
answers directly                        19,153                           196,381
reasons at length                       19,146                           196,881
reports no usage                        5,366                            51,150
reasons at length and reports no usage  13,404                           74,885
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
