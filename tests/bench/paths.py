"""How soon a fault of the server pages, and on which path: python -m tests.bench.paths [PART ...]

RUNS sets the simulated runs. All parts take about two hours of CPU, with RUNS=5.

- `faults`, `fifth`: minutes from each fault of the simulated model's server to a page on its own path, under a running
  pod at 200,000 tokens an hour. The target is 15 when every reply is spoilt, and 120 when a fifth are. The design was
  tuned on these faults, so they are not blind.
- `reported`: the same for 13 public bug reports against vLLM, SGLang, TensorRT-LLM, llama.cpp, Ollama and others, which
  `tests/serving_faults.py` acts out. Some paths were written for them.
- `real`: Granite 4.0 350M at Q8_0, in one run of each case. llama.cpp is asked through OpenAI's API, and Ollama through
  its own. The baseline has sums and every path, at 20 questions each. Tokens are all that a new pod spent until the
  path paged. The questions were tuned on this model. It takes about an hour on a CPU, runs only the cases that begin
  with CASES, keeps its baselines in the folder KEEP, and gives the servers so many THREADS.
"""

import math
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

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
    _table({f"`{name}`": (partial(_break, name, share), PATH_OF[name]) for name in PATH_OF}, minutes)


def _respond_with(respond, caller):
    caller.respond = respond


def reported():
    _table({name: (partial(_respond_with, respond), path) for name, (respond, path) in REPORTED.items()}, 15)


def real():
    real_faults(Path(os.environ.get("KEEP") or tempfile.mkdtemp()))


PARTS = {"faults": faults, "reported": reported, "fifth": partial(faults, 0.2, 120), "real": real}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
