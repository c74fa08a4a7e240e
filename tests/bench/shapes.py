"""How soon a fault that only some requests meet is found: python -m tests.bench.shapes [PART ...]

All parts use the simulated model of `paging.py`, its default baseline and the default budget, in virtual time. RUNS
sets the runs. They take about half an hour of CPU, with RUNS=5. Only the first run of `reports` was blind.

- `cost`: the tokens and bytes of a default baseline, and the tokens for `compare` to pass the same server. The targets
  are 2,000,000, 240 KiB and 250,000.
- `faults`: minutes to a page for each fault of a larger shape, which half of the traffic meets. The pod has been
  healthy for two to three hours, and has a request every five seconds.
- `long`: the same for a fault past 8,000 tokens, with half of the requests at 12,000. The target is 10 minutes. A new
  pod has the fault from its start.
- `hostile`: a day of callers who send random shapes and get garbage back, from a server that is sound, though only 80%
  right on shapes that its baseline lacks. Nothing should page.
- `reports`: ten public bug reports, which a model that had not seen the probes chose and acted out in `reports.py`.
  The target is that eight page or warn within half an hour. `CoverageLow` doesn't count.
"""

import math
import sys
import tempfile
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from sentinel.demo.mind import Mind
from sentinel.store.baselines import load_baselines
from tests import virtual_time
from tests.bench import simulated_regressions as simulated
from tests.bench.acting import alerts_for
from tests.bench.paging import RUNS, baselines
from tests.bench.parts import run_parts
from tests.bench.reports import REPORTS
from tests.bench.simulated_regressions import DAY, HOUR
from tests.live_traffic import LONG, MEETING, SHORT, odd_requests, traffic, unsure_of_odd_shapes
from tests.simulation import SimulatedCaller, compared, recorded, settings


def _greedy():
    """As `sentinel simulate` is."""
    return SimulatedCaller(Mind(Random(0), accuracy=simulated.HEALTHY, seed=0), keep_requests=False)


def cost():
    with tempfile.TemporaryDirectory() as folder:
        path = virtual_time.run(recorded(Path(folder) / "baseline.json", settings(), server := _greedy()))
        print(f"A baseline: {server.tokens:,} tokens and {path.stat().st_size:,} bytes")
        found = [virtual_time.run(compared(path, settings(probes={"seed": it}), _greedy())) for it in range(RUNS)]
    print(f"{found[0].launch.title}, in {median(it.tokens for it in found):,.0f} tokens: {found[0].covered.words}")


async def _minutes(seed, pinned, fault, gap, warm_up):
    async with simulated.watched(seed, pinned) as running, traffic(running, gap, SHORT, MEETING[fault]):
        await running.wait(warm_up and warm_up + Random(seed).uniform(0, HOUR))
        assert not running.paged()
        running.caller.mind.faults.add(fault)
        is_found = (lambda: "ShapeFailing" in running.firing()) if fault == "effort" else running.paged
        seconds = await running.until(is_found, 2 * HOUR)
    return math.inf if seconds is None else seconds / 60


def _spread(fault, gap, warm_up):
    took = [virtual_time.run(_minutes(*each, fault, gap, warm_up)) for each in enumerate(baselines())]
    return f"{median(took):.1f}, at most {max(took):.1f}"


def faults():
    print("| Fault | Minutes |\n|---|---|")
    for fault in (it for it in MEETING if MEETING[it] is not LONG):
        print(f"| `{fault}` | {_spread(fault, 5, simulated.WARM_UP)} |", flush=True)


def long_prompts():
    print("| Requests a second | A new pod | A running pod |\n|---|---|---|")
    for rate in (0.2, 2, 4):
        cells = map(partial(_spread, "long_prompt", 1 / rate), (0, HOUR))
        print(f"| {rate:g} | {' | '.join(cells)} |", flush=True)


async def _hostile_day(seed, pinned):
    async with simulated.watched(seed, pinned) as running, traffic(running, 10, *odd_requests(Random(seed), 500)):
        running.caller.respond = unsure_of_odd_shapes
        await running.wait(DAY)
    return running


def hostile():
    for seed, pinned in enumerate(baselines()):
        done = virtual_time.run(_hostile_day(seed, pinned))
        series, learnt = len(done.monitor.engine.series()), len(done.reference().shapes)
        warnings = sorted({it.rule for it in done.fired if it.severity == "warning"})
        print(f"{len(done.paged())} pages, {learnt} shapes learnt, {series} series; warnings: {warnings}", flush=True)


def reports():
    with tempfile.TemporaryDirectory() as folder:
        pinned = load_baselines(virtual_time.run(recorded(Path(folder) / "baseline.json", settings(), _greedy())))

    def named(alerts):
        return ", ".join(dict.fromkeys(f"{it.rule} ({it.slice})" for it in alerts if it.rule != "CoverageLow"))

    print("| Report | While sound | A running pod | A new pod |\n|---|---|---|---|")
    for report in REPORTS:
        sound, running = virtual_time.run(alerts_for(report, pinned, HOUR / 2, HOUR / 2))
        _, new = virtual_time.run(alerts_for(report, pinned, 0, HOUR / 2))
        print(f"| {report.source}: {report.what} | {' | '.join(map(named, (sound, running, new)))} |", flush=True)


PARTS = {"cost": cost, "faults": faults, "long": long_prompts, "hostile": hostile, "reports": reports}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
