"""How soon a fault of the server pages, and on which path: python -m tests.bench.paths [PART ...]

RUNS sets the simulated runs. `real` takes about an hour on a CPU, and runs only the cases that begin with CASES. It
keeps its baselines in the folder KEEP, and gives the servers so many THREADS.

All parts take about two hours of CPU, with RUNS=5. `faults`, `fifth`: minutes from each fault of the simulated model's
server to a page on its own path, under a running pod at 200,000 tokens an hour. Figures are medians of 5 runs, with the
worst in brackets. The design was tuned on these faults, so they are not blind.

Fault                 Path                  Every reply spoilt (target: 15)  Tokens  A fifth (target: 120)
`end_token`           `path_plain`          1.0 (1.8)                        1,303   9 (131)
`stream_spaces`       `path_stream`         1.1 (2.0)                        1,356   40 (83)
`stream_cut`          `path_stream`         1.1 (2.0)                        1,380   45 (77)
`sampler`             `path_sampled_0.7`    1.1 (2.1)                        1,362   21 (88)
`stop`                `path_stop`           1.3 (2.2)                        1,627   13 (88)
`guided_json`         `path_json`           1.4 (2.4)                        1,656   21 (51)
`later_turn`          `path_later_turn`     1.6 (2.7)                        2,214   28 (96)
`tool_parser`         `path_tools`          1.7 (3.4)                        2,884   67 (88)
`stream_tool_parser`  `path_tools_stream`   2.0 (2.9)                        3,297   16 (52)
`tool_choice`         `path_tools_forced`   2.1 (3.0)                        4,491   11 (52)
`tool_result`         `path_tool_result`    2.3 (3.2)                        4,320   11 (21)
`long_output`         `path_long_output`    3.2 (6.5)                        8,181   63 (92)
`long_system`         `path_long_system`    3.1 (6.4)                        14,976  No page in 240
`prefix_cache`        `path_cached_prefix`  5.5 (6.7)                        27,728  No page in 240

At a fifth, the last two miss their target. Their 40 recorded questions can't tell such a fall from luck, and proof
takes some 200 trials of 900 or 1,750 tokens. Recording 200 of each costs 420,000 tokens more; in 3 runs `long_system`
then took 144 minutes, and `prefix_cache` still didn't page.

`reported` acts out 13 public bug reports against vLLM, SGLang, TensorRT-LLM, llama.cpp, Ollama and others, which
`tests/serving_faults.py` lists. They were looked up after the mechanism was built, and docs/benchmarks.md says how
many paged blind. The rest led to three more paths and stricter judging. All page on their own path, in medians of 1 to
6 minutes and at worst 7.8.

`real`: Granite 4.0 350M at Q8_0, on one thread, in one run each. llama.cpp, with its CPU kernels rebuilt for AVX2, is
asked through OpenAI's API, and Ollama through its own. The baseline has sums and every path, at 20 questions each.
Tokens are all that a new pod spent until the path paged. The questions' wording was tuned on this model.

Server     Case                                    Tokens  Critical alerts
llama.cpp  Healthy                                 50,008  None
           Wrong end token in the template         4,230   `path_later_turn`, arithmetic
           No tool parser (`--skip-chat-parsing`)  15,393  `path_tools`; before it `path_json`, which it breaks too
           Temperature 2, and no cut-off           2,656   `path_sampled_default`
Ollama     Healthy                                 50,071  None
           Wrong end token in the template         5,898   `path_tools`
           No tool parser                          5,758   `path_tools`
           Temperature 2, and no cut-off           2,685   `path_sampled_default`

On the healthy llama.cpp, `path_json_object` warns, since that server answers it in prose.
The model counts too badly for a level of `path_long_output` on Ollama, and gets 11 of 20 on llama.cpp.
"""

import math
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from sentinel.demo.serving import FAULTS
from tests import virtual_time
from tests.bench import simulated_regressions as simulated
from tests.bench.paging import RUNS, baselines
from tests.bench.parts import run_parts
from tests.bench.real_paths import real_faults
from tests.serving_faults import PATH_OF, REPORTED


async def timed(harm, path, patience, simulation):
    """Minutes and tokens until the fault's own path pages."""
    before = simulation.caller.tokens
    harm(simulation.caller)
    seconds = await simulation.until(lambda: any(it.slice == path for it in simulation.paged()), patience)
    return (math.inf,) * 2 if seconds is None else (seconds / 60, simulation.caller.tokens - before)


def _table(harms, minutes):
    """`harms` has, by name, what breaks the server and the path that is to page within so many `minutes`."""
    cases = [partial(timed, *each, 2 * 60 * minutes) for each in harms.values()]
    runs = [virtual_time.run(simulated.in_steady_running(*each, cases)) for each in enumerate(baselines())]
    print(f"| Fault | Path | Minutes | At most | Within {minutes}, of {RUNS} | Tokens |\n|---|---|---|---|---|---|")
    for (name, (_, path)), found in zip(harms.items(), zip(*runs, strict=True), strict=True):
        took, tokens = zip(*found, strict=True)
        figures = f"{median(took):.1f} | {max(took):.1f} | {sum(it <= minutes for it in took)} | {median(tokens):,.0f}"
        print(f"| {name} | `{path}` | {figures} |", flush=True)


def _break(name, share, caller):
    caller.mind.faults, caller.mind.fault_share = {name}, share


def faults(share=1.0, minutes=15):
    _table({f"`{name}`": (partial(_break, name, share), PATH_OF[name]) for name in FAULTS}, minutes)


def _respond_with(respond, caller):
    caller.respond = respond


def reported():
    _table({name: (partial(_respond_with, respond), path) for name, (respond, path) in REPORTED.items()}, 15)


def real():
    real_faults(Path(os.environ.get("KEEP") or tempfile.mkdtemp()))


PARTS = {"faults": faults, "reported": reported, "fifth": partial(faults, 0.2, 120), "real": real}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
