"""False pages in 100 pod-years, for the default baseline of the simulated model and a harmless rollout every week.

These are the parts `false` and `harmless` of `paging.py`. Each rollout flips 13% of the answers. The table gives the
expected pages with their standard errors, and the target is fewer than one in all.

So rare an event can't be waited for, and these are estimates:

- A pod's are by importance sampling. Each run draws a luckier baseline than the truth and, from a random trial on,
  worse answers, so that the real detectors and controls do page. It then counts for its likelihood ratio. There are
  3,000 runs for `all` and 600 for each other series, at the start of a pod's week and again at a random age. A test
  checks the method against plain counting, at an evidence low enough to count. Its weights are heavy-tailed, so the
  errors are rough.
- The fleet's is a sum over every baseline that could have been recorded, with a normal tail for each hour's trials.
  Each of Prometheus's 60 looks an hour is taken as a new chance.
- Bank sizes and trial counts are those of the simulated model's default baseline, on a pod's first and busiest day. The
  whole bank is taken to be asked after each rollout, though the gate ends it sooner.
- The shapes are taken to be no more accurate than the families, and to flip as often. They get 300 runs each.
- Callers are taken to fill every pod's room for learnt shapes each week, half with cheap ones and half with large ones,
  which are asked as often as the least budget allows.
- A question is asked once for each server, so flips at random and flips for good give the same estimate.
- Pods are taken to be independent. Pods that share a bank and a greedy server tend to page together: the mean is the
  same, in fewer incidents. A fresh question is taken to be an independent draw at a steady accuracy.

`harmless` plays 40 such rollouts through the whole monitor for two hours, ten for each accuracy and kind of flip. None
should page, and all should prove no worse and stop warning.
"""

import math
from collections import Counter
from itertools import product
from random import Random

from sentinel.baseline.comparison import BUSY, LARGE, THRESHOLDS
from sentinel.demo.mind import Mind
from sentinel.experiments.shapes import MAX_LEARNT
from sentinel.probes.lookup import is_path
from tests import virtual_time
from tests.bench.simulated_regressions import DAY, HOUR
from tests.bench.verdicts import tally
from tests.loaded import BatchingServer, callers
from tests.rare_events import EVIDENCE, FLIPS, fleet_pages_in_a_life, pages_in_a_life
from tests.simulation import SimulatedCaller, Simulation, flipping, saved_baseline, settings

ACCURACIES = 0.8, 0.9
LIVES, WEEKS = 100 * 365.25 / 7, 365.25 / 7
RUNS, POOL_RUNS, ROLLOUTS = 600, 3000, 10
_FIRMING = 70_000
"""The most tokens an hour that a new pod gives to one thin level."""
_LEARNT = (40, 5000, 300), (12, 300, LARGE + 1)
"""A cheap shape and a large one: the questions on which it joins, those of a week, and their tokens."""


def _evidence(cost, busy):
    return EVIDENCE | {
        "fresh": THRESHOLDS[f"page {'large' if cost > LARGE else 'busy' if busy > BUSY else 'fresh'}"].odds
    }


def _server(accuracy, weights, *, for_good=True):
    respond = flipping(accuracy, FLIPS, for_good=for_good)
    return SimulatedCaller(Mind(Random(weights), seed=weights), respond, keep_requests=False)


def _recorded(accuracy):
    return virtual_time.run(saved_baseline(settings(), _server(accuracy, None)))


async def _pod(pinned, server, seconds):
    simulation, fresh = Simulation(settings(probes={"seed": server.mind.seed}), server), Counter()
    simulation.monitor.pin(pinned)
    simulation.monitor.on_observation.append(lambda it: fresh.update([it.slice] * bool(it.recorded)))
    async with simulation:
        await simulation.wait(seconds)
        return simulation, simulation.comparison(), fresh


async def _busy_day(pinned, accuracy, count):
    """Its first two hours, which are its busiest, are taken for all of them."""
    server = BatchingServer(Mind(Random(1), seed=1), flipping(accuracy, FLIPS, for_good=True), keep_requests=False)
    simulation, fresh = Simulation(settings(), server), Counter()
    simulation.monitor.pin(pinned)
    simulation.monitor.on_observation.append(lambda it: it.recorded and fresh.update({it.slice: 12}))
    async with simulation, callers(simulation, count):
        await simulation.wait(2 * HOUR)
    return fresh


def estimate(accuracies=ACCURACIES, busy=0):
    """With `busy`, the pods have so many callers."""
    print("Target: under 1 together\n")
    print("| Accuracy | Trials a week | Pool | Families | Shapes | Learnt | Fleet | Together |\n" + "|---" * 8 + "|")
    for accuracy in accuracies:
        pinned = _recorded(accuracy)
        # A pod's first day is its busiest, and is taken for all seven. A level that it never asked counts as once.
        day = (
            virtual_time.run(_busy_day(pinned, accuracy, busy))
            if busy
            else virtual_time.run(_pod(pinned, _server(accuracy, 1), DAY))[2]
        )
        parts = {
            level.probe: [(count.trials, 7 * max(day[level.probe], 1) / len(counts)) for count in counts]
            for level in pinned.models[0].levels
            if (counts := level.wordings or (level,))
        }
        costs = {level.probe: level.cost for level in pinned.models[0].levels}
        pooled = (part for name, each in parts.items() if not is_path(name) for part in each)
        pool = pages_in_a_life(*zip(*pooled, strict=True), accuracy, POOL_RUNS, evidence=_evidence(0, busy))
        # A level with wordings is counted whole, and again for each, since its questions can all go to one.
        series = [(each, costs[name]) for name, each in parts.items() if len(each) > 1] + [
            ([it], costs[name]) for name, each in parts.items() if not is_path(name) for it in each
        ]
        ways = [
            pages_in_a_life(*zip(*each, strict=True), accuracy, RUNS // 2, evidence=_evidence(costs[name], busy))
            for name, each in parts.items()
            if is_path(name)
        ]
        paths = sum(mean for mean, _ in ways), math.hypot(*(error for _, error in ways))
        own = [
            pages_in_a_life(*zip(*each, strict=True), accuracy, RUNS, evidence=_evidence(cost, busy))
            for each, cost in series
        ]
        learnt = [
            pages_in_a_life([size], [asked], accuracy, RUNS, evidence=_evidence(cost, busy))
            for size, asked, cost in _LEARNT
        ]
        # Twice, since a shape joins only if its first answers were good.
        own_shapes = [
            2 * MAX_LEARNT / len(_LEARNT) * it
            for it in (sum(mean for mean, _ in learnt), math.hypot(*(error for _, error in learnt)))
        ]
        # Twice, since the pool can page by itself while it is being asked one family's questions.
        families = 2 * sum(mean for mean, _ in own), 2 * math.hypot(*(error for _, error in own))
        fleet = WEEKS * sum(
            max(fleet_pages_in_a_life(size, hourly, accuracy) for hourly in (fresh / 168, _FIRMING / level.cost))
            for level in pinned.models[0].levels
            for size, fresh in parts[level.probe]
        )
        cells = [f"{LIVES * mean:.3f} ± {LIVES * error:.3f}" for mean, error in (pool, families, paths, own_shapes)]
        total = LIVES * (pool[0] + families[0] + paths[0] + own_shapes[0]) + fleet
        print(f"| {accuracy:.0%} | {7 * day['all']:,} | {' | '.join(cells)} | {fleet:.3f} | {total:.2f} |", flush=True)


def harmless_rollouts():
    """The whole monitor, through the two hours in which the bank is asked and its luck has yet to wash out."""
    print("| Accuracy | Flips | Pages | Comparison | Still warning |\n|---|---|---|---|---|")
    for accuracy, for_good in product(ACCURACIES, (False, True)):
        pinned = _recorded(accuracy)
        servers = (_server(accuracy, weights, for_good=for_good) for weights in range(1, ROLLOUTS + 1))
        pods = [virtual_time.run(_pod(pinned, server, 2 * HOUR)) for server in servers]
        pages = sum(bool(pod.paged()) for pod, _, _ in pods)
        warning = sum(bool(pod.server().change) for pod, _, _ in pods)
        cells = "for good" if for_good else "at random", pages, tally(end for _, end, _ in pods), warning
        print(f"| {accuracy:.0%} | {' | '.join(map(str, cells))} |", flush=True)
